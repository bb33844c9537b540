"""Polynomial interpolation of an A/B test's critical counts, in the control count and in the sample size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from service.analyses.design.boundaries import Boundaries, find_boundaries
from service.analyses.design.plan import Plan
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats

CONTROL_NODES = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2
"""Chebyshev–Lobatto nodes on [0, 1], which is mapped to the range of control counts."""
LEBESGUE = 3
"""Bounds the factor by which interpolation magnifies errors at the nodes: (2/π)·log 12 + 1 = 2.6."""
_NEGLIGIBLE_PROB, NEGLIGIBLE_ERROR = 2e-8, 2e-5
"""An ambiguous table is not rechecked if its probability is below the first of these, and its critical count is known
to within the second, in standard deviations. They are empirical: test_ab_designs.py holds the resulting error.
"""


class CriticalCurves(NamedTuple):
    """The critical treatment counts as polynomials in the control count, with a column for each."""

    sampling: TwoProportionsSampling
    pattern: Boundaries
    """One row, whose sequence of conclusions all rows share."""
    ends: Floats
    """The control counts that are mapped to −1 and 1."""
    coefficients: Floats
    error_bound: Floats
    """For each polynomial, in counts."""

    @classmethod
    def through(
        cls, sampling: TwoProportionsSampling, nodes: Floats, known: Boundaries, error_bounds: Floats
    ) -> "CriticalCurves | None":
        """None unless all nodes have one pattern, and none skips the inconclusive region: another row might not."""
        pattern, ends = known.take([0]), nodes[[0, -1]]
        if not known.has_pattern_of(pattern) or np.any(abs(pattern.steps) > 1):
            return None
        x = np.interp(nodes, ends, [-1, 1])
        last_terms = np.linalg.solve(chebyshev.chebvander(x, len(x) - 1), known.critical)[-3:]
        error_bound = 2 * abs(last_terms).sum(axis=0) + LEBESGUE * error_bounds.max(axis=0)
        return cls(sampling, pattern, ends, np.linalg.solve(np.vander(x), known.critical), error_bound)

    @classmethod
    def between(
        cls, known: Sequence["CriticalCurves"], sampling: TwoProportionsSampling, ends: Floats
    ) -> "CriticalCurves":
        """Interpolate from other sample sizes, nearest first, that have the same pattern and allocation ratio."""
        rate, roots = sampling.control_rate, np.sqrt([each.sampling.upper / sampling.upper for each in known])
        # Deviations from the counts expected under no effect grow roughly as √n, so they are interpolated after
        # scaling.
        distances = ends[0] + (ends[1] - ends[0]) * CONTROL_NODES - rate * sampling.control_trials
        scaled = [
            (each.at(rate * each.sampling.control_trials + root * distances) - rate * each.sampling.upper) / root
            for each, root in zip(known, roots, strict=True)
        ]
        weights, nearer = _lagrange(np.sqrt(roots) - 1), np.append(_lagrange(np.sqrt(roots[:-1]) - 1), 0)
        found, last_term = np.einsum("ws,slc->wlc", [weights, weights - nearer], scaled)
        error_bound = 2 * abs(last_term).max(axis=0) + (abs(weights) / roots) @ [each.error_bound for each in known]
        coefficients = np.linalg.solve(np.vander(2 * CONTROL_NODES - 1), rate * sampling.upper + found)
        return cls(sampling, known[0].pattern, ends, coefficients, error_bound)

    def at(self, controls: Floats) -> Floats:
        first, last = self.ends
        return np.vander(2 * (controls - first) / (last - first) - 1, len(self.coefficients)) @ self.coefficients

    def boundaries(
        self, plan: Plan[TwoProportionsSampling], controls: Floats, probs: Floats, most: float = np.inf
    ) -> Boundaries | None:
        """Evaluate the polynomials, and recheck each row in which a whole number lies within the error bound.

        None if more than `most` rows need that, or if one of them breaks the pattern.
        """
        sampling, critical, error_bound = self.sampling, self.at(controls), self.error_bound
        sds = sampling.treatment.centre_and_spread(np.clip(critical / sampling.upper, 0, 1)).width
        matters = (probs[:, None] / (np.sqrt(2 * np.pi) * sds) > _NEGLIGIBLE_PROB) | (
            error_bound > NEGLIGIBLE_ERROR * sds
        )
        (ambiguous,) = (matters & (abs(critical - np.round(critical)) <= error_bound)).any(axis=1).nonzero()
        if len(ambiguous) > most:
            return None
        if len(ambiguous):
            beside = np.hstack([np.floor(critical - error_bound), np.round(critical), np.ceil(critical + error_bound)])[
                ambiguous
            ]
            ambiguous_rows = replace(plan, sampling=sampling.given(controls[ambiguous]))
            classified = find_boundaries(ambiguous_rows, list(np.clip(beside, 0, sampling.upper)), with_extrema=False)
            if not classified.has_pattern_of(self.pattern):
                return None
            critical[ambiguous] = classified.critical
        return self.pattern.take(np.zeros(len(critical), int))._replace(critical=critical)


def _lagrange(x: Floats) -> Floats:
    """The Lagrange weights at 0 for nodes `x`."""
    return np.divide(x, x - x[:, None], out=np.ones((len(x), len(x))), where=x != x[:, None]).prod(axis=1)
