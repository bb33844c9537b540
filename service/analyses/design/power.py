"""The chances of each conclusion from one study: critical outcomes first, and then the mass between them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from schemas.wire.faults import Fault, InvalidRequestError
from service.analyses.design.nodes import PriorPanels
from service.analyses.outcomes import Outcomes
from service.engines.univariate.posterior import PosteriorDistribution
from service.engines.univariate.sampling.base import LARGEST_COUNT, Sampling
from service.engines.verdict import Verdict, judge
from service.numerics.arrays import Flags, Floats, Indices, stack_rows
from service.numerics.cumulative import Cumulative
from service.numerics.curves import Curve, explore
from service.numerics.log_value import LogValue
from service.numerics.points import Points
from service.numerics.quadrature import integrate
from service.priors.distribution import Atom, Distribution
from service.reporting.sentences import TOO_ILL_CONDITIONED

_TAIL = 1e-9
"""The share of a truth's mass that is left out on each side."""
_POINTS_IN_A_PANEL = 5
# A `condition` at which the integrator stops at an error of about 1e-8, since chances are wanted only to 1e-6.
LOOSE = 1e7
_SURE = 1e-4
"""An error in a log Bayes factor that leaves its trend between grid points plain."""
_NO_SPREAD = "A point at an end of the range predicts an outcome that no summary can have. Move it inside."
_BEYOND_DOUBLES = (
    "The outcomes are too large for doubles to tell them apart. Check the units, or measure from the null value."
)


@dataclass(frozen=True)
class TrueDistribution:
    """A truth, with what does not depend on the study's size."""

    prior: Distribution

    @cached_property
    def distribution(self) -> PosteriorDistribution:
        return PosteriorDistribution.of(self.prior)

    @cached_property
    def extremes(self) -> Floats:
        return self.distribution.quantiles([_TAIL, 1 - _TAIL])


def extremes_of(truths: Sequence[TrueDistribution]) -> Floats:
    """The least and the greatest value under any of them."""
    return np.array([min(truth.extremes[0] for truth in truths), max(truth.extremes[1] for truth in truths)])


@dataclass(frozen=True)
class Trial:
    """A study and the comparison that it is to decide."""

    sampling: Sampling
    rivals: list[Distribution]
    panels: list[PriorPanels]
    """The rivals' again, which studies of every size share."""
    threshold: float
    shortcut: Callable[[Sampling, Floats], Floats] | None = None
    """To log Bayes factors that are only sure to be on the right side of the thresholds, or else NaN."""
    only: int = 0
    """For two counts, 1 or −1 seeks that conclusion alone, and takes the other for no conclusion."""
    is_rough: bool = False
    """Critical outcomes are then only interpolated, which moves a chance by far less than half a normal score."""

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.sampling)

    def _verdict(self, x: Floats) -> tuple[Verdict, Flags]:
        """With the outcomes for which doubles cannot carry it."""
        numerator, denominator = map(LogValue, *self.outcomes.log_predictions(self.rivals, Points.at(x)))
        verdict = judge(numerator, denominator)
        return verdict, np.isnan(verdict.error) | (~verdict.is_sound & (abs(verdict.log_bayes_factor) < np.inf))

    def judge(self, x: Floats) -> tuple[Floats, Indices]:
        """The log Bayes factors of these outcomes, and their conclusions."""
        if self.shortcut:
            logs = self.shortcut(self.sampling, x)
            conclusions = (logs > math.log(self.threshold)) * 1 - (logs < -math.log(self.threshold))
            if len(rows := np.isnan(logs).nonzero()[0]):
                in_full = replace(self, sampling=self.sampling.take(rows), shortcut=None)
                logs[rows], conclusions[rows] = in_full.judge(x[rows])
            return logs, self.sought(conclusions)
        verdict, lost = self._verdict(x)
        if lost.any():
            raise InvalidRequestError(Fault(("study",), TOO_ILL_CONDITIONED))
        log_factors = verdict.log_bayes_factor
        return np.where(np.isnan(log_factors), 0, log_factors), self.sought(verdict.conclusion(self.threshold))

    def _without_lost_tails(self, grid: Floats) -> Floats:
        """Far past every prior, both marginal likelihoods are tiny and their ratio is lost to rounding.

        Where the evidence is compelling and still growing as that begins, the tail takes the same conclusion.
        """
        locations = [mark.location for mark in self.outcomes.landmarks(self.rivals)]
        verdict, lost = self._verdict(grid)
        (kept,) = (~lost & (verdict.error < _SURE)).nonzero()
        if (
            len(kept) < 3
            or grid[kept[0]] > max(min(locations), grid[0])
            or grid[kept[-1]] < min(max(locations), grid[-1])
        ):
            return grid
        size, is_compelling = abs(verdict.log_bayes_factor), verdict.reaches(self.threshold)
        first, last = (
            end if lost[outermost] and is_compelling[end] and size[end] >= size[inner] else outermost
            for outermost, end, inner in ((0, kept[0], kept[1]), (len(grid) - 1, kept[-1], kept[-2]))
        )
        return grid[first : last + 1]

    @property
    def levels(self) -> list[float]:
        return [side * math.log(self.threshold) for side in (-1, 1) if side != -self.only]

    def sought(self, conclusions: Indices) -> Indices:
        return conclusions * (conclusions != -self.only) if self.only else conclusions

    def _curve(self, grid: Floats, resolution: float = 0.0) -> tuple[Curve, Floats]:
        """The log Bayes factor over the outcomes, and the outcomes at which it crosses a threshold."""
        curve = explore(lambda x: self.judge(x)[0], grid, self.levels, resolution=resolution, is_rough=self.is_rough)
        return curve, np.array([crossing.x for crossing in curve.crossings])

    def require_spread(self, truths: Sequence[TrueDistribution]) -> None:
        parts = (part for prior in (*self.rivals, *(truth.prior for truth in truths)) for part in prior.parts)
        if any(isinstance(part, Atom) and not self.sampling.typical(part.value).width for part in parts):
            raise InvalidRequestError(Fault(("study",), _NO_SPREAD))

    def grid(self, lower: Floats, upper: Floats, per_panel: int) -> Floats:
        """Outcomes that show every turn of the Bayes factor."""
        sampling, grid = self.sampling, self.outcomes.grid(self.rivals, lower, upper, per_panel)
        if sampling.landmarks():  # the density is not defined at a singular end
            grid = np.clip(grid, np.nextafter(sampling.lower, 0), np.nextafter(sampling.upper, 0))
        # Doubles must show the detail of each prior's predictions, and be far finer than it at a critical outcome.
        locations, widths = np.array(self.outcomes.landmarks(self.rivals)).T
        is_cut_short = sampling.is_count and upper >= LARGEST_COUNT and max(locations + widths) >= LARGEST_COUNT / 1000
        if is_cut_short or np.any((widths > 0) & (widths < 1e4 * np.spacing(abs(locations)))):
            raise InvalidRequestError(Fault(("study",), _BEYOND_DOUBLES))
        return grid

    def rough_critical_counts(self, truth: TrueDistribution) -> tuple[Floats, Indices]:
        """The ends of the truth's counts with the critical ones between them, and the conclusion in each stretch.

        They are not whole numbers, so a stretch shows even where it holds no count.
        """
        lower, upper = np.round(self.outcomes.range_of(*truth.extremes))
        curve, roots = replace(self, is_rough=True)._curve(np.round(self.grid(lower, upper, _POINTS_IN_A_PANEL)), 0.5)
        return np.array([lower, *roots, upper]), curve.bands(self.levels) - 1

    def chances(self, truths: Sequence[TrueDistribution]) -> list[Floats]:
        """For a continuous outcome. Each is indexed by the conclusion: 0, 1 for the numerator, or −1."""
        ranges = [self.outcomes.range_of(*truth.extremes) for truth in truths]
        grid = self.grid(np.min(ranges), np.max(ranges), _POINTS_IN_A_PANEL)
        locations, widths = np.array(self.outcomes.landmarks(self.rivals)).T
        try:
            curve, roots = self._curve(grid)
        except InvalidRequestError:
            curve, roots = self._curve(self._without_lost_tails(grid))
        details = (abs(roots[:, None] - locations) + np.where(widths > 0, widths, np.inf)).min(axis=1)
        if not np.all(np.spacing(abs(roots)) < 1e-7 * details):
            raise InvalidRequestError(Fault(("study",), _BEYOND_DOUBLES))
        conclusions = curve.bands(self.levels) - 1
        if len(roots) and conclusions[0] == conclusions[-1]:
            # The two tails need not be told apart, and the far tails are the costly part.
            ranges = [(max(lower, roots[0]), min(upper, roots[-1])) for lower, upper in ranges]
        masses = [
            self._masses(truth, roots, *ends, tails_agree=conclusions[0] == conclusions[-1])
            for truth, ends in zip(truths, ranges, strict=True)
        ]
        return [totals(mass, conclusions) for mass in masses]

    def _masses(
        self, truth: TrueDistribution, cuts: Floats, lower: Floats, upper: Floats, *, tails_agree: bool
    ) -> Floats:
        if not len(cuts) or (tails_agree and lower >= upper):
            return np.append(1.0, np.zeros(len(cuts)))

        def log_density(points: Points, _: Indices) -> Floats:
            value = self.outcomes.log_predictions([truth.prior], points.flat()).value.reshape(points.offset.shape)
            return value + points.log_unit

        found = integrate(log_density, self.outcomes.landmarks([truth.prior]), lower, upper, 1, LOOSE)
        total = math.exp(found.total.value[0])
        inside = total * Cumulative(found)(cuts) if total > _TAIL else np.zeros(len(cuts))
        below = 0.0 if tails_agree else (1 - total) * self._share_below(truth, 1 - total)
        return np.diff([0, *(inside + below), 1])

    def _share_below(self, truth: TrueDistribution, missing: float) -> float:
        """A very heavy tail has mass beyond the outcomes that can be worked out. It goes by the truth's own tails."""
        if abs(missing) < 1e-7:
            return 0.5
        left, right = self.sampling.farthest_values
        below, above = truth.distribution.cdf(np.array([left, right])) * [1, -1] + [0, 1]
        if not 0 < missing < 10 * (below + above):
            raise InvalidRequestError(Fault(("study",), TOO_ILL_CONDITIONED))
        return float(below / (below + above))


def joint_sampling(trials: Sequence[Trial]) -> Any:
    """One sampling, with a row for each trial."""
    return stack_rows([trial.sampling for trial in trials])


def totals(masses: Floats, conclusions: Indices) -> Floats:
    totals = np.maximum(np.bincount(conclusions % 3, masses, 3), 0)
    return totals / totals.sum()
