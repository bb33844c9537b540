"""One sample, pairs or two groups: the data of t tests and rank tests."""

from typing import NamedTuple

import numpy as np

from schemas.data.means.moments import Moments
from schemas.data.means.t_test import TStatistic
from schemas.data.ranks.rank_tests import MAX_CATEGORIES, MAX_COUNTED, MAX_RANKED, TieCounts
from schemas.data.summary import Names, group_names
from schemas.wire.faults import quoted
from service.frames.reductions.selection import Reduction, Selection, refusal, wrong_formula
from service.numerics.arrays import Floats

_NO_GROUPS = "This formula has no groups to choose from."


class _Samples(NamedTuple):
    design: str
    x: Floats
    y: Floats | None
    reduction: Reduction
    """All but its fields."""


def t_test(selection: Selection) -> Reduction:
    design, x, y, reduction = _samples(selection)
    mu = selection.option("mu") or 0.0
    if design == "two_groups":
        assert y is not None
        moments = Moments.of_groups(x, y, mu)
        parts = [(x.mean(), moments.squares1, len(x)), (y.mean(), moments.squares2, len(y))]
    else:
        moments = Moments.of_sample(x, y, mu)
        parts = [(moments.difference + mu, moments.squares1, len(x))]
    if moments.sizes.df < 1:
        raise refusal("table", "Too few complete rows are left to estimate a standard deviation. Add rows.")
    fields: dict[str, object] = {"design": design}
    for number, (mean, squares, size) in enumerate(parts, 1):
        sd = float(np.sqrt(squares / max(size - 1, 1)))
        fields |= {f"mean{number}": float(mean), f"sd{number}": sd, f"n{number}": size}
    return reduction._replace(fields=fields, statistic=TStatistic.of(moments))


def mann_whitney(selection: Selection) -> Reduction:
    if len(selection.formula.variables) != 1 or selection.formula.conditioning:
        raise wrong_formula(selection.form)
    _, x, y, reduction = _samples(selection)
    assert y is not None
    if (size := len(x) + len(y)) <= MAX_RANKED:
        return reduction._replace(fields={"x": x.tolist(), "y": y.tolist()})
    if size <= MAX_COUNTED and len((counts := TieCounts.of(x, y)).first) <= MAX_CATEGORIES:
        return reduction._replace(fields={"counts": [each.tolist() for each in counts]})
    limits = f"{MAX_RANKED:,} values at most, or {MAX_COUNTED:,} that have up to {MAX_CATEGORIES} distinct values"
    raise refusal("table", f"This test takes {limits}. For these {size:,}, use a `t_test`.", "too_large")


def signed_rank(selection: Selection) -> Reduction:
    if selection.formula.variables and not selection.formula.conditioning:
        detail = "`signed_rank` is for pairs: name the subjects, as in y ~ time | id. For groups, use `mann_whitney`."
        raise refusal("formula", detail)
    _, x, y, reduction = _samples(selection)
    if len(x) > MAX_RANKED:
        detail = f"This test takes {MAX_RANKED:,} values or pairs at most. For these {len(x):,}, use a `t_test`."
        raise refusal("table", detail, "too_large")
    return reduction._replace(fields={"x": x.tolist(), "y": None if y is None else y.tolist()})


def _samples(selection: Selection) -> _Samples:
    formula = selection.formula
    match formula.outcome, formula.response, formula.variables, formula.conditioning:
        case str(outcome), None, (), ():
            return _one_sample(selection, outcome)
        case str(outcome), None, (group,), ():
            return _two_groups(selection, outcome, group)
        case str(outcome), None, (time,), (subject,):
            return _pairs_of_rows(selection, outcome, time, subject)
        case None, ("Pair", (first, second)), (), ():
            return _pairs_of_columns(selection, first, second)
    raise wrong_formula(selection.form)


def _one_sample(selection: Selection, outcome: str) -> _Samples:
    selection.refuse_option("groups", _NO_GROUPS)
    selection.drop_incomplete([outcome])
    x = selection.numbers(outcome)
    observations = selection.observations(outcome, x)
    return _Samples(
        "one_sample", x, None, Reduction({}, outcome, observations, selection.form.formula, names=Names(outcome))
    )


def _two_groups(selection: Selection, outcome: str, group: str) -> _Samples:
    groups = selection.pick_groups(group)
    selection.drop_incomplete([outcome])
    values, factor = selection.numbers(outcome), selection.among(group, groups)
    reduction = Reduction(
        {},
        f"{outcome} by {group}, {groups[0]} less {groups[1]}",
        selection.observations(outcome, values, {group: factor}),
        selection.form.formula,
        {"groups": groups},
        names=Names(outcome, group_names(group, groups)),
        is_ordered=selection.option("groups") is not None,
    )
    return _Samples("two_groups", values[factor.codes == 0], values[factor.codes == 1], reduction)


def _pairs_of_columns(selection: Selection, first: str, second: str) -> _Samples:
    selection.refuse_option("groups", f"{_NO_GROUPS} Its effect is the first column less the second.")
    selection.drop_incomplete([first, second])
    x, y = selection.numbers(first), selection.numbers(second)
    observations = selection.observations(first, x, covariates={second: y})
    return _Samples(
        "paired", x, y, Reduction({}, f"{first} less {second}", observations, names=Names(groups=(first, second)))
    )


def _pairs_of_rows(selection: Selection, outcome: str, time: str, subject: str) -> _Samples:
    groups = selection.pick_groups(time)
    selection.drop_incomplete([outcome])
    selection.drop(selection.categories(subject, is_subject=True).codes < 0)
    times, (subjects, labels, _) = selection.among(time, groups).codes, selection.categories(subject, is_subject=True)
    cells = 2 * subjects + times
    counts = np.bincount(cells, minlength=2 * len(labels))
    if counts.max() > 1:
        repeat = int(np.flatnonzero(cells == cells[np.argmax(counts[cells] > 1)])[1])
        detail = (
            f"{quoted(labels[subjects[repeat]])} has an earlier row with {quoted(groups[times[repeat]])} in "
            f"{quoted(time)} too. A pair has one row for each. If these are two subjects, give each its own label. "
            "If they are repeated trials, average them, or use a `linear_model` with a random slope."
        )
        raise selection.row_refusal(subject, repeat, detail)
    is_paired = (counts[::2] > 0) & (counts[1::2] > 0)
    if not is_paired.any():
        detail = f"No level of {quoted(subject)} has a value for both {quoted(groups[0])} and {quoted(groups[1])}."
        raise refusal("formula", f"{detail} For independent groups, leave out the `|` and what follows it.")
    pairs = np.empty(len(counts))
    pairs[cells] = selection.numbers(outcome)
    x, y = pairs.reshape(-1, 2)[is_paired].T
    selection.drop(~is_paired[subjects])
    reduction = Reduction(
        {},
        f"{outcome} by {time}, {groups[0]} less {groups[1]} within each {subject}",
        selection.observations(outcome, selection.numbers(outcome), {time: selection.among(time, groups)}),
        chosen={"groups": groups},
        names=Names(outcome, group_names(time, groups)),
        is_ordered=selection.option("groups") is not None,
    )
    return _Samples("paired", x, y, reduction)
