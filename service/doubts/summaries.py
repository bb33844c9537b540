"""Finding rows that summarise the others, from their numbers alone.

A value can equal the others' sum or mean by coincidence, as ratings often do. So each match is weighed by its chance
in sound data, and rows are reported only where the chance is small. The limits are empirical, and are held by the
simulations in tests/doubts/test_false_alarms.py.
"""

import math

import numpy as np
from numpy.typing import NDArray

from service.numerics.arrays import Floats, Indices

Mask = NDArray[np.bool_]

_MOST_SUMMARIES = 6
_LARGEST_CHANCE = 0.002
_LARGEST_CHANCE_IN_COUNTS = 0.048
_WEAKEST_MATCH = 0.1
"""Likelier matches count for nothing, since in correlated columns they come together."""
_SAMPLED_ROWS = 200
_SAMPLED_COLUMNS = 50
_UNITS = 10.0 ** -np.arange(12)


def last_place(values: Floats) -> Floats:
    """The place of each value's last digit, from 1 down to 1e-12: 0.01 for 2.75, and 1 for 300 or NaN."""
    scaled = values[..., None] / _UNITS
    return 10.0 ** -(np.abs(scaled - np.rint(scaled)) > 1e-14 * np.abs(scaled)).sum(axis=-1)


@np.errstate(all="ignore")
def total_rows(values: Floats) -> Mask:
    """Which rows hold the sum, mean or sd of the others. `values` has shape (rows, columns), with NaN where missing.

    Summaries are a block of rows at the bottom or the top. One row of sums is also found in between.
    """
    found = np.zeros(len(values), dtype=bool)
    values = values[:, :: values.shape[1] // _SAMPLED_COLUMNS + 1]
    is_filled = np.isfinite(values)
    rows = np.flatnonzero(is_filled.any(axis=1))
    if len(rows) < 3:
        return found
    values = np.where(is_filled, values, np.nan)
    # A column in tiny units has digits beyond those that `last_place` sees, so its decimal point is moved.
    sizes = np.fmax.reduce(np.abs(values))
    values /= np.where((sizes > 1e-300) & (sizes < 1e-6), 10 ** np.floor(np.log10(sizes)), 1)
    # Each order puts its candidates last, and has a penalty for being a rarer place for them.
    orders = [(rows, _MOST_SUMMARIES, 1), (rows[::-1], _MOST_SUMMARIES, 4)]
    largest = np.bincount(np.fmax(np.abs(values[rows]), -1).argmax(axis=0)).argmax()
    could_be_sum = np.abs(np.nansum(values, axis=0) / values[rows[largest]] - 2) < 0.1
    if 0 < largest < len(rows) - 1 and could_be_sum.any():
        orders.append((np.append(np.delete(rows, largest), rows[largest]), 1, len(rows)))
    best = math.log(_LARGEST_CHANCE)
    for order, most, penalty in orders:
        for size, log_chance in _last_blocks(values[order], min(most, len(rows) - 2)).items():
            if (penalised := log_chance + math.log(penalty * size**3)) < best:
                best = penalised
                found[:] = False
                found[order[-size:]] = True
    return found


def _last_blocks(values: Floats, most: int) -> dict[int, float]:
    """For each size of a final block in which some row matches the rows above the block, the match's log chance."""
    statistics, counts = _statistics_above(values, most)
    last = values[-most:]
    place = last_place(last)
    # Shape (blocks, statistics, last rows, columns). A sum of rounded values also gathers their rounding errors.
    gaps = np.abs(last - statistics[:, :, None])
    slack = np.ones_like(statistics)
    slack[:, 0] = np.where(place[0] < 1, np.sqrt(counts), 1)
    is_match = gaps <= place * slack[:, :, None] / 2 + 1e-7 * np.abs(last)
    filled, matched = np.isfinite(last).sum(axis=1), is_match.any(axis=1)
    # A few columns, such as a subject's number, may hold something else. A row with no new value tells nothing.
    is_new = (values[:-most][-_SAMPLED_ROWS:, None] != last).all(axis=0)
    is_mostly_matched = matched.sum(axis=-1) >= np.maximum(filled / 2, np.minimum(filled - 2, 0.8 * filled))
    is_candidate = np.triu(is_mostly_matched & (matched & is_new).any(axis=-1))
    found: dict[int, float] = {}
    for block, row in np.argwhere(is_candidate).tolist():
        columns = is_match[block, :, row].any(axis=0)
        gap = np.where(is_match[block, :, row], gaps[block, :, row], np.inf).min(axis=0)[columns]
        _, mean, sd = statistics[block][:, columns]
        above = values[: len(values) - most + block][-_SAMPLED_ROWS:, columns]
        chances = _chances(last[row, columns], gap, above, mean, sd)
        telling = np.unique(chances[chances < _WEAKEST_MATCH])  # a repeated column counts once
        log_chance = np.log(telling).sum() + math.log(math.comb(int(filled[row]), len(telling)))
        found[most - block] = found.get(most - block, 0.0) + min(float(log_chance), 0.0)
    return found


def _statistics_above(values: Floats, most: int) -> tuple[Floats, Floats]:
    """The sum, mean and sd of the rows above each of the last `most`, of shape (most, 3, columns), and their counts."""
    is_filled = ~np.isnan(values)
    centre = values[is_filled.argmax(axis=0), np.arange(values.shape[1])]
    shifted = np.where(is_filled, values - centre, 0.0)
    powers = np.array([is_filled, shifted, shifted**2])
    start = powers[:, :-most].sum(axis=1, keepdims=True)
    counts, sums, squares = np.concatenate([start, powers[:, -most:-1]], axis=1).cumsum(axis=1)
    counts = np.where(counts < 2, np.nan, counts)
    sd = np.sqrt(np.maximum(squares - sums**2 / counts, 0) / (counts - 1))
    return np.stack([sums + counts * centre, sums / counts + centre, sd], axis=1), counts


def _chances(value: Floats, gap: Floats, above: Floats, mean: Floats, sd: Floats) -> Floats:
    """In each column, the chance that one more observation would lie within `gap` of the statistic."""
    together = np.nan_to_num(np.vstack([above, value]))
    places = last_place(together)
    place = places.min(axis=0)
    # The step of the column's values, such as 25 for doses of 25, 50 and 75.
    whole = np.rint(together / place)
    step = place * np.gcd.reduce(np.where(np.abs(whole) < 2**53, whole, 1).astype(np.int64), axis=0)
    width, scale = np.maximum(2 * gap, step), np.maximum(sd, step)
    count = np.isfinite(above).sum(axis=0) + 1
    # The density has a Cauchy's tails, which allow for skewed data.
    chance = width / (2 * scale * (1 + ((value - mean) / scale) ** 2))
    has_more_digits = places[-1] < places[:-1].min(axis=0)
    ties = (above == value).sum(axis=0) / count
    return np.maximum(np.where(has_more_digits, chance / count, chance), ties)


def margin_row(counts: Floats) -> int | None:
    """The row of a table of counts that is exactly the sum of the others, unless that could well be chance."""
    totals = counts.sum(axis=0)
    (matches,) = (2 * counts == totals).all(axis=1).nonzero()
    if len(matches) != 1:
        return None
    row, totals = int(matches[0]), totals[totals > 0]
    # For the last row, all ways to share out a column are taken as equally likely. Elsewhere the match must be
    # unlikely even where half is expected, as in a ratio of 1:2:1.
    if row == len(counts) - 1:
        chance = np.prod(row * 2.0 ** (1 - row) / (totals + 1))
    else:
        chance = np.prod(np.sqrt(2 / (math.pi * totals))) * (2 * len(counts) if row else 2)
    return row if chance < _LARGEST_CHANCE_IN_COUNTS else None


def pooled_rows(estimates: Floats, errors: Floats, units: Floats) -> Mask:
    """Which rows of a meta-analysis pool others: all those above, a subgroup just above, or all those below.

    `units` is each row's rounding unit where it was converted from other numbers, and is otherwise 0.
    """
    size = len(estimates)
    found = np.zeros(size, dtype=bool)
    start, smallest = 0, math.inf
    for row, error in enumerate(errors.tolist()):
        # Before the last rows, only a new smallest standard error is worth the test.
        if row >= 2 and (row >= size - 2 or error < 0.9 * smallest):
            above = np.flatnonzero(~found[:row])
            found[row] = any(
                _pools(row, rows, estimates, errors, units[row]) for rows in (above, above[above >= start])
            )
        start, smallest = (row + 1, math.inf) if found[row] else (start, min(smallest, error))
    found[0] = not found.any() and size > 3 and _pools(0, np.arange(1, size), estimates, errors, units[0])
    return found


def _pools(row: int, others: Indices, estimates: Floats, errors: Floats, unit: float) -> bool:
    """Whether a row has the others' pooled estimate and error, under a fixed effect, DerSimonian-Laird or REML."""
    if len(others) < 2:
        return False
    values, variances, stated = estimates[others], errors[others] ** 2, np.array([estimates[row], errors[row]])
    rounding = min(unit or last_place(stated).min(), errors[row] / 4)
    weights = 1 / variances
    total = weights.sum()
    q = weights @ (values - weights @ values / total) ** 2
    reml = moments = max((q - len(others) + 1) / (total - weights @ weights / total), 0.0)
    for _ in range(10):
        weights = 1 / (variances + reml)
        excess = (values - weights @ values / weights.sum()) ** 2 - variances
        reml = max(weights**2 @ excess / (weights @ weights) + 1 / weights.sum(), 0.0)
    weights = 1 / (variances + np.array([[0.0], [moments], [reml]]))
    pooled = np.column_stack([weights @ values / weights.sum(axis=1), weights.sum(axis=1) ** -0.5])
    return bool((np.abs(pooled - stated) <= rounding / 2 + 0.03 * errors[row]).all(axis=1).any())
