"""Rows tallied by their levels: the data of contingency tables, proportions and counts in categories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from schemas.constraints import MAX_CATEGORIES
from schemas.data.counts.contingency import MAX_CELLS
from schemas.data.counts.proportions import MAX_ARMS
from schemas.data.summary import Names, group_names
from schemas.wire.faults import quoted
from schemas.wire.fields import Json
from service.engines.frame import Factor
from service.frames.categories import shown, success_level
from service.frames.reductions.selection import Reduction, Selection, refusal, wrong_formula
from service.numerics.arrays import Floats

_MOST_COUNT = 1e9


def contingency(selection: Selection) -> Reduction:
    weights, factors = _weighted_factors(selection, 2)
    (first, rows), (second, columns) = factors.items()
    shape = len(rows.levels), len(columns.levels)
    if shape[0] * shape[1] > MAX_CELLS:
        detail = f"{quoted(first)} and {quoted(second)} make {shape[0]:,} by {shape[1]:,} cells, and {MAX_CELLS:,} is"
        raise refusal("table", f"{detail} the limit. If they hold amounts, use a `correlation`.", "too_large")
    table = _tally(rows.codes * shape[1] + columns.codes, weights, shape[0] * shape[1])
    words = f"{first} ({_some(rows.levels)}) in rows by {second} ({_some(columns.levels)}) in columns"
    fields = {"table": np.reshape(table, shape).tolist()}
    names = Names(
        variables=(first, second), levels=(group_names(first, rows.levels), group_names(second, columns.levels))
    )
    for outcome, predictor in ((second, first), (first, second)):
        if weights is None and len(factors[outcome].levels) == 2:
            return _of_trials(
                selection, fields, words, outcome, factors[outcome].codes, {predictor: factors[predictor]}
            )._replace(names=names)
    return Reduction(fields, words, selection.observations(None, np.zeros(len(rows.codes)), factors), names=names)


def multinomial(selection: Selection) -> Reduction:
    weights, factors = _weighted_factors(selection, 1)
    ((name, (codes, levels)),) = factors.items()
    if len(levels) > MAX_CATEGORIES:
        detail = f"{quoted(name)} has {len(levels):,} levels, and the limit is {MAX_CATEGORIES:,}. Merge some."
        raise refusal("table", detail, "too_large")
    return Reduction(
        {"counts": _tally(codes, weights, len(levels)), "labels": list(levels)},
        f"{name} ({_some(levels)})",
        selection.observations(None, np.zeros(len(codes)), factors),
        is_ordered=selection.categories(name).has_order,
        names=Names(variables=(name,)),
    )


def binomial(selection: Selection) -> Reduction:
    weights, factors = _weighted_factors(selection, 1, least_levels=1)
    (name,) = factors
    success, is_success = _successes(selection, name)
    failures, successes = _tally(is_success.astype(np.intp), weights, 2)
    fields, words = {"successes": successes, "trials": successes + failures}, f"{name} = {success}"
    reduction = _of_trials(selection, fields, words, name, is_success, {})
    reduction = reduction._replace(chosen={"success": success}, names=Names(words))
    return reduction if weights is None else reduction._replace(linear_formula=None)


def two_proportions(selection: Selection) -> Reduction:
    arms, reduction = _arms(selection, only_two=True)
    fields = {
        f"{role}_{count}": getattr(arm, count)
        for role, arm in zip(("treatment", "control"), arms, strict=True)
        for count in ("successes", "trials")
    }
    return reduction._replace(
        fields=fields,
        words=f"{reduction.words}, with {arms[0].name} as treatment and {arms[1].name} as control",
        is_ordered=selection.option("groups") is not None,
    )


def proportions(selection: Selection) -> Reduction:
    arms, reduction = _arms(selection, only_two=False)
    words = f"{reduction.words} ({_some([arm.name for arm in arms])})"
    return reduction._replace(fields={"arms": [arm._asdict() for arm in arms]}, words=words)


class _Arm(NamedTuple):
    name: str
    successes: int
    trials: int


def _arms(selection: Selection, *, only_two: bool) -> tuple[list[_Arm], Reduction]:
    formula = selection.formula
    is_counted = formula.response is not None and formula.response.function == "cbind"
    if len(formula.variables) != 1 or formula.conditioning or not (formula.outcome or is_counted):
        raise wrong_formula(selection.form)
    (arm,) = formula.variables
    groups = selection.pick_groups(arm, only_two=only_two)
    if len(groups) > MAX_ARMS:
        detail = f"{quoted(arm)} has {len(groups):,} levels, and the limit is {MAX_ARMS}. Pick some with `groups`."
        raise refusal("groups", detail, "too_large")
    if formula.outcome:
        selection.drop_incomplete(factors=formula.left)
        success, yes = _successes(selection, formula.outcome)
        no, factor = 1 - yes, selection.among(arm, groups)
        reduction = _of_trials(
            selection, {}, f"{formula.outcome} = {success} by {arm}", formula.outcome, yes, {arm: factor}
        )
        reduction = reduction._replace(chosen={"groups": groups, "success": success})
        outcome = f"{formula.outcome} = {success}"
    else:
        selection.refuse_option("success", "The first column in cbind() counts the successes.")
        selection.drop_incomplete(formula.left)
        (yes, no), factor = (_counts(selection, name) for name in formula.left), selection.among(arm, groups)
        observations = selection.observations(None, np.zeros(len(yes)), {arm: factor})
        reduction = Reduction({}, f"{' against '.join(formula.left)} by {arm}", observations, None, {"groups": groups})
        outcome = formula.left[0]
    successes, trials = (_tally(factor.codes, each, len(groups)) for each in (yes, yes + no))
    return list(map(_Arm, groups, successes, trials)), reduction._replace(
        names=Names(outcome, group_names(arm, groups))
    )


def _of_trials(
    selection: Selection,
    fields: Json,
    words: str,
    outcome: str,
    values: Floats,
    factors: dict[str, Factor],
) -> Reduction:
    """Where each row is one trial, with an outcome of 0 or 1."""
    occurring = {name: selection.factor(name) for name in factors}
    observations = selection.observations(outcome, values.astype(float), occurring)
    return Reduction(fields, words, observations, selection.linear_formula(outcome, list(factors)))


def _weighted_factors(
    selection: Selection, count: int, least_levels: int = 2
) -> tuple[Floats | None, dict[str, Factor]]:
    """For `~ a + b`, and for `count ~ a + b`, whose left side gives each row's weight."""
    formula = selection.formula
    if len(formula.variables) != count or formula.response or formula.conditioning:
        raise wrong_formula(selection.form)
    selection.drop_incomplete(formula.left, formula.variables)
    factors = {name: selection.factor(name, keeps_listed=True) for name in formula.variables}
    for name, (_, levels) in factors.items():
        if len(levels) < least_levels:
            detail = f"{quoted(name)} has only one level, {shown(levels)}, in the complete rows."
            raise refusal("table", f"{detail} If others were possible, list them all in `levels`.")
    return _counts(selection, formula.outcome) if formula.outcome else None, factors


def _counts(selection: Selection, name: str) -> Floats:
    values, selection.has_counts = selection.numbers(name), True
    if (is_wrong := (values < 0) | (values > _MOST_COUNT) | (values != np.floor(values))).any():
        row = int(is_wrong.argmax())
        detail = f"{values[row]:.12g} is not a count. Left of the `~`, give whole numbers from 0 to 1e9."
        raise selection.row_refusal(name, row, detail)
    return values


def _tally(codes: Floats, weights: Floats | None, size: int) -> list[int]:
    counts: list[int] = np.bincount(codes, weights, size).astype(np.int64).tolist()
    return counts


def _successes(selection: Selection, name: str) -> tuple[str, Floats]:
    """The level that is counted, and 1 for each row that has it."""
    (codes, levels, _), asked = selection.categories(name), selection.option("success")
    occurring = selection.factor(name).levels
    if len(occurring) > 2:
        detail = (
            f"{quoted(name)} has {len(occurring):,} values, {shown(occurring)}, where a trial has two. If one means "
            "missing, list it in `missing`. Several categories are a `multinomial` or a `contingency` table."
        )
        raise refusal("table", detail)
    success = success_level(name, levels, occurring, asked)
    return success, np.array([level == success for level in levels], dtype=float)[codes]


def _some(levels: Sequence[str]) -> str:
    return ", ".join(levels) if len(levels) <= 6 else f"{', '.join(levels[:3])} and {len(levels) - 3:,} more"
