"""The critical counts of an A/B study: each count of the control's is a line, with its own for the treatment."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial

from service.analyses.design.boundaries import POINTS_IN_A_PANEL, Boundaries, find_boundaries, turns_near_a_level
from service.analyses.design.counts import counts_beyond
from service.analyses.design.critical_curves import LEBESGUE, PILOTS, SLIGHT_DOUBT, CriticalCurves
from service.analyses.design.power import Trial
from service.analyses.design.table_sums import TableSums
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.base import TAIL_SCORE
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue

_SIDES = np.array([-1, 1])
_TRIED_ENDS = np.linspace(0, 1, 6)
"""From the last effect that can occur to the end of the range."""
_MOST_TABLES, _MOST_IF_UNLIKE = 12_000, 100_000
"""Up to so many are all judged: at once, and where the pilots do not pass through the same conclusions."""
_MOST_COLUMNS = 1000
_MOST_LOST = 25
"""On a line: about the tables that it takes to explore one."""
_MOST_UNSURE = 30
"""A doubt times the number of lines. Past this, exploring the pilots is quicker than judging the doubtful lines."""
_FEW_EVENTS = 3
_WINDOW = 13
"""The sums reach so many standard errors of the effect from the sharpest prior's place."""
_KNOT_SPACING = 0.18
"""In those standard errors."""
_STENCIL = np.arange(6)
_TO_POWERS = np.linalg.inv(polynomial.polyvander(_STENCIL - 2.5, 5))
_LAST_TERM = 3.0
"""Times the highest power's coefficient, this is about twice what the stencil's last knot adds in the middle."""
_UNLIKELY = 44
"""A table whose squared distance from the truths exceeds this, in standard errors, has no chance to speak of."""


class ControlLines:
    """For these counts of the control's, with their chances, and for true effects between two extremes."""

    def __init__(self, trial: Trial, controls: Floats, chances: Floats, extremes: Floats) -> None:
        sampling = trial.sampling
        assert isinstance(sampling, TwoProportionsSampling)
        self._trial, self._sampling, self._controls, self._chances = trial, sampling, controls, chances
        self.curves: CriticalCurves | None = None
        """Set by `boundaries`, if one polynomial placed each critical count on every line."""
        self._level, self._rates = math.log(trial.threshold), sampling.treatment_rate(extremes)
        reached = counts_beyond(sampling.treatment, self._rates, TAIL_SCORE)
        self._ends = np.clip(np.round(reached) + 2 * _SIDES, 0, sampling.upper)
        self._effects = sampling.as_observed(controls[[-1, 0]]).effect_at(self._ends)
        self._counts = np.array([0, sampling.upper])
        self._narrow_to_window()
        treatments = np.array(self._few(controls) or self._span(controls))
        self._sums = TableSums.of(sampling, trial.panels, trial.threshold, treatments, controls[[0, -1]], self._effects)

    def _likely(self, controls: Floats) -> Floats:
        """For each line, the least and the greatest count of the treatment's with any chance to speak of."""
        control, stabilised = self._sampling.control, self._sampling.control.stabilised
        squares = control.size * (stabilised(controls / control.size) - stabilised(self._sampling.control_rate)) ** 2
        room = np.sqrt(np.maximum(_UNLIKELY - squares, 0))
        return counts_beyond(self._sampling.treatment, self._rates, room[:, None])

    @cached_property
    def _errors(self) -> Floats:
        """The standard errors of the treatment's log odds and of the control's, were there no effect."""
        sampling = self._sampling
        trials = np.array([sampling.upper, sampling.control_trials])
        return (trials * sampling.control_rate * (1 - sampling.control_rate) + 0.25) ** -0.5

    def _narrow_to_window(self) -> None:
        """Leave out the far ends of a long range, if the outermost lines show no change of conclusion there."""
        sampling, effects, reach = self._sampling, self._effects, _WINDOW * math.hypot(*self._errors)
        if self._few(self._controls) or effects[1] - effects[0] <= 2 * reach:
            return
        middle, outer = sampling.as_observed(self._controls[len(self._controls) // 2]), self._controls[[0, -1], None]
        sharpest = min(Outcomes(middle).landmarks(self._trial.rivals), key=lambda mark: mark.width)
        centre = np.clip(middle.effect_at(sharpest.location), effects[0] + reach, effects[1] - reach)
        window, lines = centre + reach * _SIDES, sampling.as_observed(outer)
        # With few events the same effects span far more standard errors of the count.
        counts = counts_beyond(sampling.treatment, lines.treatment_rate(centre)[:, 0], reach / self._errors[0]).round()
        edges, grid = np.clip(lines.expected(window), *counts), lines.expected(self._grid(middle, effects))
        below, above = np.minimum(grid, edges[:, :1]), np.maximum(grid, edges[:, 1:])
        tables = np.round([[edges[:, :1] + 0 * grid, below], [edges[:, 1:] + 0 * grid, above]]).clip(0, sampling.upper)
        distinct, places = np.unique((outer + 1j * tables).ravel(), return_inverse=True)
        trial = replace(self._trial, sampling=sampling.given(distinct.real.copy()))
        conclusions = trial.judge(distinct.imag.copy())[1][places].reshape(tables.shape)
        if np.array_equal(conclusions[:, 0], conclusions[:, 1]):
            self._effects, self._counts = window, counts

    def _grid(self, line: TwoProportionsSampling, effects: Floats) -> Floats:
        """Observed effects that show every turn of the Bayes factor."""
        span = np.floor(line.expected(effects[0])), np.ceil(line.expected(effects[1]))
        return line.effect_at(Outcomes(line).grid(self._trial.rivals, *span, POINTS_IN_A_PANEL))

    def _span(self, controls: Floats) -> Floats:
        """The treatment's counts that these lines need."""
        least, most = self._sampling.as_observed(controls[[0, -1]]).expected(self._effects)
        return np.clip([np.floor(least), np.ceil(most)], *self._counts)

    def _few(self, controls: Floats, most_tables: int = _MOST_TABLES) -> tuple[float, float] | None:
        """The treatment's counts that can occur, if they make few enough tables."""
        least, most = np.clip(self._ends, *self._span(controls))
        if min(controls[0], self._sampling.control_trials - controls[-1]) < _FEW_EVENTS:
            most_tables = _MOST_IF_UNLIKE  # critical counts are not smooth there
        return (least, most) if most - least < min(most_tables / len(controls), _MOST_COLUMNS) else None

    def _lines(self, controls: Floats) -> Trial:
        return replace(self._trial, sampling=self._sampling.given(controls), shortcut=self._sums)

    def boundaries(self) -> Boundaries:
        return self._solved(self._controls)

    def _solved(self, controls: Floats) -> Boundaries:
        """Few tables are all judged. Otherwise pilot lines place the rest, and failing that the lines are halved."""
        if self._sums and (few := self._few(controls)):
            return self._of_every_table(controls, np.arange(few[0], few[1] + 1))
        pilots = np.unique(np.round(controls[0] + (controls[-1] - controls[0]) * PILOTS))
        is_long = len(controls) > 2 * len(PILOTS)
        quick = self._interpolated(pilots) if is_long else None
        if quick and (found := self._between(pilots, *quick, controls)):
            return found
        if self._sums and (few := self._few(controls, _MOST_IF_UNLIKE)):
            return self._of_every_table(controls, np.arange(few[0], few[1] + 1))
        if not is_long:
            return self._explored(controls)
        if not quick and (found := self._between(pilots, *self._with_doubts(pilots), controls)):
            return found
        return Boundaries.joined([self._solved(half) for half in np.array_split(controls, 2)])

    def _between(self, pilots: Floats, known: Boundaries, doubts: Floats, controls: Floats) -> Boundaries | None:
        if not (curves := CriticalCurves.through(self._sampling, pilots, known, doubts)):
            return None
        found = curves.boundaries(self._lines(controls), controls, self._chances[self._controls.searchsorted(controls)])
        if found and len(controls) == len(self._controls):
            self.curves = curves.within(controls, *(self._likely(controls) + 2 * _SIDES).T)
        return found

    def _with_doubts(self, pilots: Floats) -> tuple[Boundaries, Floats]:
        """An explored critical count is on a straight line between two whole ones, but the curve bends."""
        known = self._explored(pilots)
        sds = np.sqrt(np.maximum(np.minimum(known.critical, self._sampling.upper - known.critical), 1))
        return known, 0.2 / np.hstack([sds, np.diff(known.critical)]).min(axis=1, initial=np.inf, keepdims=True)

    def _explored(self, controls: Floats) -> Boundaries:
        """By a search along each line, which serves any range. The middle line's grid moves with the control's odds."""
        spend(10 * CALL)
        sampling = self._sampling
        effects = sampling.as_observed(controls[[-1, 0]]).effect_at(self._ends)
        grid = self._grid(sampling.as_observed(controls[len(controls) // 2]), effects)
        whole = np.column_stack(
            [np.tile(self._ends, (len(controls), 1)), sampling.as_observed(controls[:, None]).expected(grid)]
        )
        return find_boundaries(self._lines(controls), list(np.clip(whole, 0, sampling.upper)))

    def _judged(self, controls: Floats, treatments: Floats) -> tuple[LogValue, Indices] | None:
        """A line for each control count, and the column that each value comes from.

        Past its range of effects, and in tails that cannot occur, a line repeats the nearest value.
        None where the sums leave so much in doubt that they are given up.
        """
        assert self._sums
        sampling, (logs, errors) = self._sampling, self._sums.table(controls, treatments)
        places = treatments.searchsorted(sampling.as_observed(controls[:, None]).expected(self._effects)).T[:, :, None]
        columns = np.arange(len(treatments))
        is_wanted = (places[0] - 1 <= columns) & (columns <= places[1])
        if (is_lost := np.isnan(logs) & is_wanted).any():
            least, most = self._likely(controls).T[:, :, None]
            is_wanted &= ~is_lost | ((least - 2 <= treatments) & (treatments <= most + 2))
            is_wanted[:, len(columns) // 2] |= ~is_wanted.any(axis=1)
        kept = np.clip(
            columns, is_wanted.argmax(axis=1)[:, None], columns[-1] - is_wanted[:, ::-1].argmax(axis=1)[:, None]
        )
        lines, at = (np.isnan(logs) & (kept == columns)).nonzero()
        if len(lines) > _MOST_LOST * min(len(controls), 2 * len(PILOTS)):
            self._sums = None
            return None
        if len(lines):
            exact, conclusions = replace(self._lines(controls[lines]), shortcut=None).judge(treatments[at])
            # A tie with the threshold counts.
            logs[lines, at] = np.where(conclusions, conclusions * np.maximum(abs(exact), self._level), exact)
            errors[lines, at] = 0
        return LogValue(*(np.take_along_axis(each, kept, axis=1) for each in (logs, errors))), kept

    def _conclusions(self, logs: Floats) -> Indices:
        return self._trial.sought((logs >= self._level).astype(np.int8) - (logs <= -self._level))

    def _of_every_table(self, controls: Floats, treatments: Floats) -> Boundaries:
        if not (judged := self._judged(controls, treatments)):
            return self._solved(controls)
        conclusions = self._conclusions(judged[0].value)
        steps = np.diff(conclusions)
        lines, at = steps.nonzero()
        return Boundaries.of(conclusions[:, 0], lines, treatments[at] + 0.5, steps[lines, at])

    def _like_ends(self, controls: Floats, knots: Floats, conclusions: Indices) -> Indices:
        """Each line's first and last column. Those lie where no table can occur, if possible with one conclusion.

        Otherwise a critical count that matters to no line could be in range on only some of them.
        """
        lines = self._sampling.as_observed(controls[:, None])
        likely = lines.effect_at(self._likely(controls))
        inner = np.clip([likely[:, 0].min(), likely[:, 1].max()], *self._effects)
        ends = []
        for side, (near, far) in enumerate(zip(inner, self._effects, strict=True)):
            columns = knots.searchsorted(lines.expected(near + (far - near) * _TRIED_ENDS)) + side - 1
            columns = np.clip(columns, 0, len(knots) - 1)
            found = np.take_along_axis(conclusions, columns, axis=1)
            ends.append(columns[:, (found == found[0]).all(axis=0).argmax(), None])
        return np.array(ends)

    def _interpolated(self, controls: Floats) -> tuple[Boundaries, Floats] | None:
        """From polynomials through knots, with how far each critical count may be out. None where that fails."""
        if not self._sums:
            return None
        trials = self._sampling.upper
        first, last = self._sampling.treatment.stabilised(self._span(controls) / trials)
        spacing = _KNOT_SPACING * math.hypot(*self._errors) / (self._errors[0] * math.sqrt(trials))
        angles, spacing = np.linspace(first, last, int((last - first) / spacing) + len(_STENCIL), retstep=True)
        if len(angles) > _MOST_COLUMNS:
            return None
        knots = np.clip(trials * np.sin(angles / 2) ** 2, *self._sums.treatments)
        if not (judged := self._judged(controls, knots)):
            return None
        (logs, errors), kept = judged
        conclusions = self._conclusions(logs)
        used = np.clip(kept, *self._like_ends(controls, knots, conclusions))
        conclusions, columns = np.take_along_axis(conclusions, used, axis=1), used.ravel()
        steps = np.diff(conclusions)
        lines, at = steps.nonzero()
        if abs(steps).max() > 1 or len(
            turns_near_a_level(columns, logs.ravel(), np.diff(columns) == 1, self._trial.levels)
        ):
            return None
        starts = np.maximum(np.clip(at - 2, kept[lines, 0], kept[lines, -1] + 1 - len(_STENCIL)), 0)
        crossed = self._level * (conclusions[lines, at] + conclusions[lines, at + 1])
        stencils = lines, starts + _STENCIL[:, None]
        powers = _TO_POWERS @ (logs[stencils] - crossed)
        slopes, left = powers[1:] * _STENCIL[1:, None], at - starts - 2.5
        place = left + (crossed - logs[lines, at]) / (logs[lines, at + 1] - logs[lines, at])
        for _ in range(3):
            slope = polynomial.polyval(place, slopes, tensor=False)
            move = polynomial.polyval(place, powers, tensor=False) / slope
            place = np.clip(place - move, left, left + 1)
        error = errors[lines, at] + errors[lines, at + 1] + _LAST_TERM * abs(powers[-1]) * (1 + left**2)
        angle = first + spacing * (starts + 2.5 + place)
        in_errors = (abs(move) + error / abs(slope)) * spacing * math.sqrt(trials)
        doubts = in_errors * (trials * np.sin(angle) / 2 + 1) / math.sqrt(trials)
        is_good = (LEBESGUE * in_errors < SLIGHT_DOUBT) | (doubts * (controls[-1] - controls[0]) < _MOST_UNSURE)
        if not np.all(is_good & (doubts < 1)):
            return None
        found, of_doubts = (
            Boundaries.of(conclusions[:, 0], lines, each, steps[lines, at])
            for each in (trials * np.sin(angle / 2) ** 2, doubts)
        )
        return found, of_doubts.critical
