"""The critical treatment counts of an A/B test, with a row for each control count.

A small study has all its 2 × 2 tables classified. In a large one, the critical counts are found for a few control
counts (the nodes) and interpolated for the rest. A row's pattern is its sequence of conclusions.

The constants that have no derivation are empirical. tests/analyses/test_ab_designs.py holds them against enumeration.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial

from service.analyses.design.boundaries import POINTS_PER_PANEL, Boundaries, extrema_near_a_level, find_boundaries
from service.analyses.design.counts import counts_beyond
from service.analyses.design.critical_curves import CONTROL_NODES, LEBESGUE, NEGLIGIBLE_ERROR, CriticalCurves
from service.analyses.design.plan import Plan
from service.analyses.outcomes import Outcomes
from service.engines.univariate.sampling.base import TAIL_SCORE
from service.engines.univariate.sampling.table_sums import TableSums
from service.engines.univariate.sampling.two_proportions import TwoProportionsSampling
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue

_SIDES = np.array([-1, 1])
_END_FRACTIONS = np.linspace(0, 1, 6)
"""Candidate ends for a row, from the last probable effect (0) to the end of the range (1)."""
_MAX_TABLES, _MAX_TABLES_IF_IRREGULAR = 12_000, 100_000
"""Up to so many tables are enumerated: as the first choice, and where interpolation has failed."""
_MAX_COLUMNS = 1000
_MAX_AMBIGUOUS_TABLES = 25
"""Per row. A search along one row integrates about this many tables, so beyond it the shared sums save nothing."""
_MAX_AMBIGUOUS_ROWS = 30
"""The expected number of rows to recheck (error bound × rows) beyond which searching the nodes is quicker."""
_FEW_EVENTS = 3
"""With fewer successes or failures than this, critical counts are not smooth in the control count."""
_WINDOW = 13
"""The shared sums cover so many standard errors of the effect on each side of the narrowest prior."""
_KNOT_SPACING = 0.18
"""In standard errors of the effect."""
_STENCIL = np.arange(6)
_TO_POWERS = np.linalg.inv(polynomial.polyvander(_STENCIL - 2.5, 5))
"""From six equally spaced values to the coefficients of their quintic, centred between the middle two."""
_LAST_TERM = 3.0
"""Midway, the sixth knot adds 0.25 × 2.25 × 2.5 = 1.4 times the leading coefficient. The error bound doubles that."""
_MAX_CHI_SQUARE = 44
"""Tables further from the truths than this χ² on 2 df are negligible: together they have exp(−44 / 2) = 3e-10."""


class ConditionalBoundaries:
    """For these control counts with their probabilities, and for true effects between two extremes."""

    def __init__(self, plan: Plan[TwoProportionsSampling], controls: Floats, probs: Floats, extremes: Floats) -> None:
        sampling = plan.sampling
        self._plan, self._sampling, self._controls, self._probs = plan, sampling, controls, probs
        self.curves: CriticalCurves | None = None
        """Set by `boundaries`, if the same polynomials gave the critical counts of every row."""
        self._level, self._rates = math.log(plan.threshold), sampling.treatment_rate(extremes)
        reached = counts_beyond(sampling.treatment, self._rates, TAIL_SCORE)
        self._ends = np.clip(np.round(reached) + 2 * _SIDES, 0, sampling.upper)
        self._effects = sampling.as_observed(controls[[-1, 0]]).effect_at(self._ends)
        self._counts = np.array([0, sampling.upper])
        self._narrow_to_window()
        treatments = np.array(self._enumerable(controls) or self._span(controls))
        self._sums = TableSums.of(sampling, plan.panels, plan.threshold, treatments, controls[[0, -1]], self._effects)

    def _probable_range(self, controls: Floats) -> Floats:
        """For each control count, the least and the greatest treatment count that is not negligible."""
        control, stabilised = self._sampling.control, self._sampling.control.stabilised
        squares = control.size * (stabilised(controls / control.size) - stabilised(self._sampling.control_rate)) ** 2
        room = np.sqrt(np.maximum(_MAX_CHI_SQUARE - squares, 0))
        return counts_beyond(self._sampling.treatment, self._rates, room[:, None])

    @cached_property
    def _errors(self) -> Floats:
        """The standard errors of the treatment's and the control's log odds, under no effect."""
        sampling = self._sampling
        trials = np.array([sampling.upper, sampling.control_trials])
        return (trials * sampling.control_rate * (1 - sampling.control_rate) + 0.25) ** -0.5

    def _narrow_to_window(self) -> None:
        """Drop the tails of a wide range of effects, if the first and last rows have no critical count there."""
        sampling, effects, reach = self._sampling, self._effects, _WINDOW * math.hypot(*self._errors)
        if self._enumerable(self._controls) or effects[1] - effects[0] <= 2 * reach:
            return
        middle, outer = sampling.as_observed(self._controls[len(self._controls) // 2]), self._controls[[0, -1], None]
        sharpest = min(Outcomes(middle).landmarks(self._plan.priors), key=lambda mark: mark.width)
        centre = np.clip(middle.effect_at(sharpest.location), effects[0] + reach, effects[1] - reach)
        window, rows = centre + reach * _SIDES, sampling.as_observed(outer)
        # With few events the same effects span far more standard errors of the count.
        counts = counts_beyond(sampling.treatment, rows.treatment_rate(centre)[:, 0], reach / self._errors[0]).round()
        edges, grid = np.clip(rows.expected(window), *counts), rows.expected(self._grid(middle, effects))
        below, above = np.minimum(grid, edges[:, :1]), np.maximum(grid, edges[:, 1:])
        tables = np.round([[edges[:, :1] + 0 * grid, below], [edges[:, 1:] + 0 * grid, above]]).clip(0, sampling.upper)
        distinct, places = np.unique((outer + 1j * tables).ravel(), return_inverse=True)
        plan = replace(self._plan, sampling=sampling.given(distinct.real.copy()))
        conclusions = plan.classify(distinct.imag.copy())[1][places].reshape(tables.shape)
        if np.array_equal(conclusions[:, 0], conclusions[:, 1]):
            self._effects, self._counts = window, counts

    def _grid(self, row: TwoProportionsSampling, effects: Floats) -> Floats:
        """Observed effects that bracket every local extremum of the Bayes factor."""
        span = np.floor(row.expected(effects[0])), np.ceil(row.expected(effects[1]))
        return row.effect_at(Outcomes(row).grid(self._plan.priors, *span, POINTS_PER_PANEL))

    def _span(self, controls: Floats) -> Floats:
        """The least and the greatest treatment count that these rows need."""
        least, most = self._sampling.as_observed(controls[[0, -1]]).expected(self._effects)
        return np.clip([np.floor(least), np.ceil(most)], *self._counts)

    def _enumerable(self, controls: Floats, most_tables: float = _MAX_TABLES) -> tuple[float, float] | None:
        """The range of treatment counts, or None if it makes too many tables to enumerate."""
        least, most = np.clip(self._ends, *self._span(controls))
        if min(controls[0], self._sampling.control_trials - controls[-1]) < _FEW_EVENTS:
            most_tables = max(most_tables, _MAX_TABLES_IF_IRREGULAR)
        return (least, most) if most - least < min(most_tables / len(controls), _MAX_COLUMNS) else None

    def _rows(self, controls: Floats) -> Plan[TwoProportionsSampling]:
        return replace(self._plan, sampling=self._sampling.given(controls), quadrature=self._sums)

    def boundaries(self) -> Boundaries:
        return self._solved(self._controls)

    def _solved(self, controls: Floats) -> Boundaries:
        """Enumerate if the tables are few, or else interpolate. If that fails, split the rows in two and recurse."""
        most_tables = math.inf if self._plan.method == "enumeration" else _MAX_TABLES
        if self._sums and (counts := self._enumerable(controls, most_tables)):
            return self._enumerated(controls, np.arange(counts[0], counts[1] + 1))
        nodes = np.unique(np.round(controls[0] + (controls[-1] - controls[0]) * CONTROL_NODES))
        is_long = len(controls) > 2 * len(CONTROL_NODES)
        quick = self._interpolated(nodes) if is_long else None
        if quick and (found := self._from_nodes(nodes, *quick, controls)):
            return found
        if self._sums and (counts := self._enumerable(controls, _MAX_TABLES_IF_IRREGULAR)):
            return self._enumerated(controls, np.arange(counts[0], counts[1] + 1))
        if not is_long:
            return self._searched(controls)
        if not quick and (found := self._from_nodes(nodes, *self._searched_with_errors(nodes), controls)):
            return found
        return Boundaries.joined([self._solved(half) for half in np.array_split(controls, 2)])

    def _from_nodes(
        self, nodes: Floats, known: Boundaries, error_bounds: Floats, controls: Floats
    ) -> Boundaries | None:
        """Interpolate the critical counts that are known at the nodes to all the control counts."""
        if not (curves := CriticalCurves.through(self._sampling, nodes, known, error_bounds)):
            return None
        found = curves.boundaries(self._rows(controls), controls, self._probs[self._controls.searchsorted(controls)])
        if found and len(controls) == len(self._controls):
            self.curves = curves
        return found

    def _searched_with_errors(self, nodes: Floats) -> tuple[Boundaries, Floats]:
        """A search interpolates linearly between two whole counts, so its error grows with the curvature.

        Empirically it is below 0.2 divided by the count's sd, or by the gap between critical counts if that is less.
        """
        known = self._searched(nodes)
        sds = np.sqrt(np.maximum(np.minimum(known.critical, self._sampling.upper - known.critical), 1))
        return known, 0.2 / np.hstack([sds, np.diff(known.critical)]).min(axis=1, initial=np.inf, keepdims=True)

    def _searched(self, controls: Floats) -> Boundaries:
        """By a root search along each row, which works for any range. The rows share one grid of observed effects."""
        spend(10 * CALL)
        sampling = self._sampling
        effects = sampling.as_observed(controls[[-1, 0]]).effect_at(self._ends)
        grid = self._grid(sampling.as_observed(controls[len(controls) // 2]), effects)
        whole = np.column_stack(
            [np.tile(self._ends, (len(controls), 1)), sampling.as_observed(controls[:, None]).expected(grid)]
        )
        return find_boundaries(self._rows(controls), list(np.clip(whole, 0, sampling.upper)))

    def _log_factor_table(self, controls: Floats, treatments: Floats) -> tuple[LogValue, Indices] | None:
        """Log Bayes factors of shape (controls, treatments), and the column from which each was taken.

        Outside its range of effects, and in negligible tails, a row repeats its nearest value. If the shared sums leave
        too many tables ambiguous, they are discarded and the result is None.
        """
        assert self._sums
        sampling, (logs, errors) = self._sampling, self._sums.table(controls, treatments)
        places = treatments.searchsorted(sampling.as_observed(controls[:, None]).expected(self._effects)).T[:, :, None]
        columns = np.arange(len(treatments))
        is_wanted = (places[0] - 1 <= columns) & (columns <= places[1])
        if (is_ambiguous := np.isnan(logs) & is_wanted).any():
            least, most = self._probable_range(controls).T[:, :, None]
            is_wanted &= ~is_ambiguous | ((least - 2 <= treatments) & (treatments <= most + 2))
            is_wanted[:, len(columns) // 2] |= ~is_wanted.any(axis=1)
        kept = np.clip(
            columns, is_wanted.argmax(axis=1)[:, None], columns[-1] - is_wanted[:, ::-1].argmax(axis=1)[:, None]
        )
        rows, at = (np.isnan(logs) & (kept == columns)).nonzero()
        if len(rows) > _MAX_AMBIGUOUS_TABLES * min(len(controls), 2 * len(CONTROL_NODES)):
            self._sums = None
            return None
        if len(rows):
            exact, conclusions = replace(self._rows(controls[rows]), quadrature=None).classify(treatments[at])
            # A tie with the threshold counts.
            logs[rows, at] = np.where(conclusions, conclusions * np.maximum(abs(exact), self._level), exact)
            errors[rows, at] = 0
        return LogValue(*(np.take_along_axis(each, kept, axis=1) for each in (logs, errors))), kept

    def _conclusions(self, logs: Floats) -> Indices:
        return self._plan.masked((logs >= self._level).astype(np.int8) - (logs <= -self._level))

    def _enumerated(self, controls: Floats, treatments: Floats) -> Boundaries:
        if not (classified := self._log_factor_table(controls, treatments)):
            return self._solved(controls)
        conclusions = self._conclusions(classified[0].value)
        steps = np.diff(conclusions)
        rows, at = steps.nonzero()
        return Boundaries.of(conclusions[:, 0], rows, treatments[at] + 0.5, steps[rows, at])

    def _matching_ends(self, controls: Floats, knots: Floats, conclusions: Indices) -> Indices:
        """Each row's first and last column: in the negligible tails and, if possible, with one conclusion in all rows.

        Otherwise an irrelevant critical count could be in range for only some rows, and break their common pattern.
        """
        rows = self._sampling.as_observed(controls[:, None])
        likely = rows.effect_at(self._probable_range(controls))
        inner = np.clip([likely[:, 0].min(), likely[:, 1].max()], *self._effects)
        ends = []
        for side, (near, far) in enumerate(zip(inner, self._effects, strict=True)):
            columns = knots.searchsorted(rows.expected(near + (far - near) * _END_FRACTIONS)) + side - 1
            columns = np.clip(columns, 0, len(knots) - 1)
            found = np.take_along_axis(conclusions, columns, axis=1)
            ends.append(columns[:, (found == found[0]).all(axis=0).argmax(), None])
        return np.array(ends)

    def _interpolated(self, controls: Floats) -> tuple[Boundaries, Floats] | None:
        """Critical counts and their error bounds, or None where the bounds are too wide.

        The log Bayes factor is tabulated on a subgrid of treatment counts, equally spaced on the arcsine scale. Each
        crossing is then the root of a local quintic, by Newton's method.
        """
        if not self._sums:
            return None
        trials = self._sampling.upper
        first, last = self._sampling.treatment.stabilised(self._span(controls) / trials)
        spacing = _KNOT_SPACING * math.hypot(*self._errors) / (self._errors[0] * math.sqrt(trials))
        angles, spacing = np.linspace(first, last, int((last - first) / spacing) + len(_STENCIL), retstep=True)
        if len(angles) > _MAX_COLUMNS:
            return None
        knots = np.clip(trials * np.sin(angles / 2) ** 2, *self._sums.treatments)
        if not (classified := self._log_factor_table(controls, knots)):
            return None
        (logs, errors), kept = classified
        conclusions = self._conclusions(logs)
        used = np.clip(kept, *self._matching_ends(controls, knots, conclusions))
        conclusions, columns = np.take_along_axis(conclusions, used, axis=1), used.ravel()
        steps = np.diff(conclusions)
        rows, at = steps.nonzero()
        if abs(steps).max() > 1 or len(
            extrema_near_a_level(columns, logs.ravel(), np.diff(columns) == 1, self._plan.levels)
        ):
            return None
        starts = np.maximum(np.clip(at - 2, kept[rows, 0], kept[rows, -1] + 1 - len(_STENCIL)), 0)
        crossed = self._level * (conclusions[rows, at] + conclusions[rows, at + 1])
        stencils = rows, starts + _STENCIL[:, None]
        powers = _TO_POWERS @ (logs[stencils] - crossed)
        slopes, left = powers[1:] * _STENCIL[1:, None], at - starts - 2.5
        place = left + (crossed - logs[rows, at]) / (logs[rows, at + 1] - logs[rows, at])
        for _ in range(3):
            slope = polynomial.polyval(place, slopes, tensor=False)
            move = polynomial.polyval(place, powers, tensor=False) / slope
            place = np.clip(place - move, left, left + 1)
        error = errors[rows, at] + errors[rows, at + 1] + _LAST_TERM * abs(powers[-1]) * (1 + left**2)
        angle = first + spacing * (starts + 2.5 + place)
        in_se = (abs(move) + error / abs(slope)) * spacing * math.sqrt(trials)
        error_bounds = in_se * (trials * np.sin(angle) / 2 + 1) / math.sqrt(trials)
        is_good = (LEBESGUE * in_se < NEGLIGIBLE_ERROR) | (
            error_bounds * (controls[-1] - controls[0]) < _MAX_AMBIGUOUS_ROWS
        )
        if not np.all(is_good & (error_bounds < 1)):
            return None
        found, of_errors = (
            Boundaries.of(conclusions[:, 0], rows, each, steps[rows, at])
            for each in (trials * np.sin(angle / 2) ** 2, error_bounds)
        )
        return found, of_errors.critical
