"""A planned study with its decision rule, and the probability of each conclusion for a continuous outcome."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import numpy as np

from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.outcomes import Outcomes
from service.engines.univariate.posterior import PosteriorDistribution
from service.engines.univariate.sampling.base import LARGEST_COUNT, LogFactors, Sampling
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.engines.verdict import Verdict, judge
from service.numerics.arrays import Flags, Floats, Indices, stack_rows
from service.numerics.cumulative import Cumulative
from service.numerics.curves import Curve, explore
from service.numerics.log_value import LogValue
from service.numerics.points import Points
from service.numerics.quadrature import integrate
from service.priors.distribution import Atom, Distribution
from service.reporting.sentences import TOO_ILL_CONDITIONED

Method: TypeAlias = Literal["auto", "enumeration", "recursion", "simulation"]
"""The numerical route. "auto" chooses it, and the others let a test force it.

"enumeration" classifies every 2 × 2 table that it can, instead of interpolating critical counts. For a design with
looks, "recursion" gives NaN where recursive integration fails, and "simulation" does not try it.
"""
_S_co = TypeVar("_S_co", bound=Sampling, covariant=True)

_TAIL = 1e-9
"""The probability that is ignored in each tail of a truth."""
_POINTS_PER_PANEL = 5
# With this `condition` the integrator stops at an error of about 1e-8. Probabilities are promised to 1e-6.
LOOSE = 1e7
_RELIABLE_ERROR = 1e-4
"""A log Bayes factor with a smaller error than this is trusted to show a trend between grid points."""
_NO_SPREAD = "A point at an end of the range predicts an outcome that no summary can have. Move it inside."
_BEYOND_DOUBLES = (
    "The outcomes are too large for doubles to tell them apart. Check the units, or measure from the null value."
)


@dataclass(frozen=True)
class TrueDistribution:
    """A design prior. It caches what does not depend on the sample size."""

    prior: Distribution

    @cached_property
    def distribution(self) -> PosteriorDistribution:
        return PosteriorDistribution.of(self.prior)

    @cached_property
    def extremes(self) -> Floats:
        return self.distribution.quantiles([_TAIL, 1 - _TAIL])


def extremes_of(truths: Sequence[TrueDistribution]) -> Floats:
    """The range of the parameter that covers all the truths, but for their ignored tails."""
    return np.array([min(truth.extremes[0] for truth in truths), max(truth.extremes[1] for truth in truths)])


@dataclass(frozen=True)
class Plan(Generic[_S_co]):
    """A study's sampling distribution, the two priors that it compares (numerator first), and the threshold."""

    sampling: _S_co
    priors: list[Distribution]
    panels: list[PriorPanels]
    """Quadrature panels for those priors, shared by studies of every size."""
    threshold: float
    quadrature: LogFactors | None = None
    """Tried before the adaptive integrator. See `Sampling.shared_quadrature`."""
    method: Method = "auto"
    sole_conclusion: int = 0
    """If 1 or −1, the opposite conclusion is reported as 0, which saves finding its critical values."""

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.sampling)

    def _verdict(self, x: Floats) -> tuple[Verdict, Flags]:
        """The Bayes factors of these outcomes, and a mask of those that are lost to rounding error."""
        numerator, denominator = map(LogValue, *self.outcomes.log_predictive(self.priors, Points.at(x)))
        verdict = judge(numerator, denominator)
        return verdict, np.isnan(verdict.error) | (~verdict.is_sound & (abs(verdict.log_bayes_factor) < np.inf))

    def classify(self, x: Floats) -> tuple[Floats, Indices]:
        """The log Bayes factors of these outcomes, and their conclusions."""
        if self.quadrature:
            logs = self.quadrature(self.sampling, x)
            conclusions = (logs > math.log(self.threshold)) * 1 - (logs < -math.log(self.threshold))
            if len(rows := np.isnan(logs).nonzero()[0]):
                in_full = replace(self, sampling=self.sampling.take(rows), quadrature=None)
                logs[rows], conclusions[rows] = in_full.classify(x[rows])
            return logs, self.masked(conclusions)
        verdict, ill_conditioned = self._verdict(x)
        if ill_conditioned.any():
            raise InvalidRequestError(Fault(("study",), TOO_ILL_CONDITIONED))
        log_factors = verdict.log_bayes_factor
        return np.where(np.isnan(log_factors), 0, log_factors), self.masked(verdict.conclusion(self.threshold))

    def _without_ill_conditioned_tails(self, grid: Floats) -> Floats:
        """Far from both priors, the marginal likelihoods are tiny and their ratio is lost to rounding error.

        If the evidence is compelling and still growing where that begins, the tail takes the same conclusion.
        """
        locations = [mark.location for mark in self.outcomes.landmarks(self.priors)]
        verdict, ill_conditioned = self._verdict(grid)
        (kept,) = (~ill_conditioned & (verdict.error < _RELIABLE_ERROR)).nonzero()
        if (
            len(kept) < 3
            or grid[kept[0]] > max(min(locations), grid[0])
            or grid[kept[-1]] < min(max(locations), grid[-1])
        ):
            return grid
        size, is_compelling = abs(verdict.log_bayes_factor), verdict.reaches(self.threshold)
        first, last = (
            end if ill_conditioned[outermost] and is_compelling[end] and size[end] >= size[inner] else outermost
            for outermost, end, inner in ((0, kept[0], kept[1]), (len(grid) - 1, kept[-1], kept[-2]))
        )
        return grid[first : last + 1]

    @property
    def levels(self) -> list[float]:
        """The log Bayes factors at which the conclusion changes."""
        return [side * math.log(self.threshold) for side in (-1, 1) if side != -self.sole_conclusion]

    def masked(self, conclusions: Indices) -> Indices:
        return conclusions * (conclusions != -self.sole_conclusion) if self.sole_conclusion else conclusions

    def _curve(self, grid: Floats) -> tuple[Curve, Floats]:
        """The log Bayes factor as a function of the outcome, and its critical values."""
        curve = explore(lambda x: self.classify(x)[0], grid, self.levels)
        return curve, np.array([crossing.x for crossing in curve.crossings])

    def require_spread(self, truths: Sequence[TrueDistribution]) -> None:
        """Refuse a point prior under which the outcome has no variance, such as a correlation of 1."""
        parts = (part for prior in (*self.priors, *(truth.prior for truth in truths)) for part in prior.parts)
        if any(isinstance(part, Atom) and not self.sampling.centre_and_spread(part.value).width for part in parts):
            raise InvalidRequestError(Fault(("study",), _NO_SPREAD))

    def grid(self, lower: Floats, upper: Floats, per_panel: int) -> Floats:
        """Outcomes that are dense enough to bracket every local extremum of the Bayes factor."""
        sampling, grid = self.sampling, self.outcomes.grid(self.priors, lower, upper, per_panel)
        if sampling.landmarks():  # the density is not defined at a singular end
            grid = np.clip(grid, np.nextafter(sampling.lower, 0), np.nextafter(sampling.upper, 0))
        # Each predictive distribution must be far wider than the spacing of floating-point numbers.
        locations, widths = np.array(self.outcomes.landmarks(self.priors)).T
        is_cut_short = sampling.is_count and upper >= LARGEST_COUNT and max(locations + widths) >= LARGEST_COUNT / 1000
        if is_cut_short or np.any((widths > 0) & (widths < 1e4 * np.spacing(abs(locations)))):
            raise InvalidRequestError(Fault(("study",), _BEYOND_DOUBLES))
        return grid

    def probs(self, truths: Sequence[TrueDistribution]) -> list[Floats]:
        """For a continuous outcome: under each truth, the probability of each conclusion."""
        ranges = [self.outcomes.range_of(*truth.extremes) for truth in truths]
        grid = self.grid(np.min(ranges), np.max(ranges), _POINTS_PER_PANEL)
        locations, widths = np.array(self.outcomes.landmarks(self.priors)).T
        try:
            curve, roots = self._curve(grid)
        except InvalidRequestError:
            curve, roots = self._curve(self._without_ill_conditioned_tails(grid))
        details = (abs(roots[:, None] - locations) + np.where(widths > 0, widths, np.inf)).min(axis=1)
        if not np.all(np.spacing(abs(roots)) < 1e-7 * details):
            raise InvalidRequestError(Fault(("study",), _BEYOND_DOUBLES))
        conclusions = curve.bands(self.levels) - 1
        if len(roots) and conclusions[0] == conclusions[-1]:
            # Both tails have one conclusion, so their mass is the remainder and they need not be integrated.
            ranges = [(max(lower, roots[0]), min(upper, roots[-1])) for lower, upper in ranges]
        masses = [
            self._masses(truth, roots, *ends, tails_agree=conclusions[0] == conclusions[-1])
            for truth, ends in zip(truths, ranges, strict=True)
        ]
        return [totals(mass, conclusions) for mass in masses]

    def _masses(
        self, truth: TrueDistribution, cuts: Floats, lower: Floats, upper: Floats, *, tails_agree: bool
    ) -> Floats:
        """The predictive probability of each region between the critical values `cuts`."""
        if not len(cuts) or (tails_agree and lower >= upper):
            return np.append(1.0, np.zeros(len(cuts)))

        def log_density(points: Points, _: Indices) -> Floats:
            value = self.outcomes.log_predictive([truth.prior], points.flat()).value.reshape(points.offset.shape)
            return value + points.log_unit

        found = integrate(log_density, self.outcomes.landmarks([truth.prior]), lower, upper, 1, LOOSE)
        total = math.exp(found.total.value[0])
        inside = total * Cumulative(found)(cuts) if total > _TAIL else np.zeros(len(cuts))
        below = 0.0 if tails_agree else (1 - total) * self._share_below(truth, 1 - total)
        return np.diff([0, *(inside + below), 1])

    def _share_below(self, truth: TrueDistribution, missing: float) -> float:
        """The fraction of the `missing` mass that lies in the lower tail.

        A very heavy-tailed truth has mass beyond the computable outcomes. It is split as the truth's own tails are.
        """
        if abs(missing) < 1e-7:
            return 0.5
        left, right = self.sampling.parameter_limits
        below, above = truth.distribution.cdf(np.array([left, right])) * [1, -1] + [0, 1]
        if not 0 < missing < 10 * (below + above):
            raise InvalidRequestError(Fault(("study",), TOO_ILL_CONDITIONED))
        return float(below / (below + above))


def joint_sampling(plans: Sequence[Plan[Sampling]]) -> Any:
    """One sampling distribution, with a row for each plan."""
    return stack_rows([plan.sampling for plan in plans])


def totals(masses: Floats, conclusions: Indices) -> Floats:
    """Sum the masses of regions by their conclusion."""
    totals = np.maximum(np.bincount(conclusions % 3, masses, 3), 0)
    return totals / totals.sum()
