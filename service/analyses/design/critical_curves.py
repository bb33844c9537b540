"""An A/B study's critical counts are smooth in the control's count and in the study's size. Polynomials place them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from service.analyses.design.boundaries import Boundaries, find_boundaries
from service.analyses.design.power import Trial
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats

PILOTS = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2
"""Where among the lines those lie that are solved in full, from 0 to 1. The rest are interpolated."""
LEBESGUE = 3
"""The most by which a polynomial through the pilots can magnify their errors."""
_SLIGHT_CHANCE, SLIGHT_DOUBT = 2e-8, 2e-5
"""A table this improbable is not judged if its critical count is known to so many standard errors."""


class CriticalCurves(NamedTuple):
    """The treatment's critical counts as polynomials in the control's count, with a column for each."""

    sampling: TwoProportionsSampling
    pattern: Boundaries
    """One line, whose conclusions every line passes through."""
    ends: Floats
    """The control's counts at which the polynomials' variable is −1 and 1."""
    coefficients: Floats
    doubt: Floats
    """How far each may be out, in counts."""

    @classmethod
    def through(
        cls, sampling: TwoProportionsSampling, pilots: Floats, known: Boundaries, doubts: Floats
    ) -> "CriticalCurves | None":
        """None unless every pilot passes through the same conclusions, and skips none: another line might not."""
        pattern, ends = known.take([0]), pilots[[0, -1]]
        if not known.are_like(pattern) or np.any(abs(pattern.steps) > 1):
            return None
        x = np.interp(pilots, ends, [-1, 1])
        last_terms = np.linalg.solve(chebyshev.chebvander(x, len(x) - 1), known.critical)[-3:]
        doubt = 2 * abs(last_terms).sum(axis=0) + LEBESGUE * doubts.max(axis=0)
        return cls(sampling, pattern, ends, np.linalg.solve(np.vander(x), known.critical), doubt)

    @classmethod
    def between(
        cls, known: Sequence["CriticalCurves"], sampling: TwoProportionsSampling, ends: Floats
    ) -> "CriticalCurves":
        """From studies of other sizes, nearest first, that have one pattern and their groups in the same ratio."""
        rate, roots = sampling.control_rate, np.sqrt([each.sampling.upper / sampling.upper for each in known])
        # Distances from the counts that no effect would lead to grow with the root of the size, or nearly.
        distances = ends[0] + (ends[1] - ends[0]) * PILOTS - rate * sampling.control_trials
        scaled = [
            (each.at(rate * each.sampling.control_trials + root * distances) - rate * each.sampling.upper) / root
            for each, root in zip(known, roots, strict=True)
        ]
        weights, nearer = _lagrange(np.sqrt(roots) - 1), np.append(_lagrange(np.sqrt(roots[:-1]) - 1), 0)
        found, last_term = np.einsum("ws,slc->wlc", [weights, weights - nearer], scaled)
        doubt = 2 * abs(last_term).max(axis=0) + (abs(weights) / roots) @ [each.doubt for each in known]
        coefficients = np.linalg.solve(np.vander(2 * PILOTS - 1), rate * sampling.upper + found)
        return cls(sampling, known[0].pattern, ends, coefficients, doubt)

    def at(self, controls: Floats) -> Floats:
        first, last = self.ends
        return np.vander(2 * (controls - first) / (last - first) - 1, len(self.coefficients)) @ self.coefficients

    def within(self, controls: Floats, least: Floats, most: Floats) -> "CriticalCurves":
        """Without the curves that lie below the least count on every line, or above the greatest."""
        counts = self.at(controls).T
        is_below, is_above = (counts < least).all(axis=1), (counts > most).all(axis=1)
        is_kept = ~(is_below | is_above)
        first, (_, critical, steps) = self.pattern.bands[:, is_below.sum()], self.pattern
        pattern = Boundaries(first, critical[:, is_kept], steps[:, is_kept])
        return self._replace(pattern=pattern, coefficients=self.coefficients[:, is_kept], doubt=self.doubt[is_kept])

    def boundaries(self, trial: Trial, controls: Floats, chances: Floats, most: float = np.inf) -> Boundaries | None:
        """A line is judged itself only where a critical count may lie on either side of a whole number.

        None if more than `most` lines need that, or one breaks the pattern.
        """
        sampling, critical, doubt = self.sampling, self.at(controls), self.doubt
        sds = sampling.treatment.typical(np.clip(critical / sampling.upper, 0, 1)).width
        matters = (chances[:, None] / (np.sqrt(2 * np.pi) * sds) > _SLIGHT_CHANCE) | (doubt > SLIGHT_DOUBT * sds)
        (unsure,) = (matters & (abs(critical - np.round(critical)) <= doubt)).any(axis=1).nonzero()
        if len(unsure) > most:
            return None
        if len(unsure):
            beside = np.hstack([np.floor(critical - doubt), np.round(critical), np.ceil(critical + doubt)])[unsure]
            in_doubt = replace(trial, sampling=sampling.given(controls[unsure]))
            judged = find_boundaries(in_doubt, list(np.clip(beside, 0, sampling.upper)), with_turns=False)
            if not judged.are_like(self.pattern):
                return None
            critical[unsure] = judged.critical
        return self.pattern.take(np.zeros(len(critical), int))._replace(critical=critical)


def _lagrange(x: Floats) -> Floats:
    """The weights of values at these points in their polynomial's value at 0."""
    return np.divide(x, x - x[:, None], out=np.ones((len(x), len(x))), where=x != x[:, None]).prod(axis=1)
