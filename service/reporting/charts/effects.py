"""The effects and contrasts of a linear model, as a forest plot."""

from typing import NamedTuple

from schemas.analyses.effects import ContrastEstimate, EffectEstimate, EffectsAnswer
from schemas.wire.fields import Json
from service.frames.formula import parse
from service.reporting.charts.forest import MAX_ROWS, ForestRow, forest_axis, forest_panel, ratio_axis
from service.reporting.charts.parts import LONGEST_NAME, Chart, shorten
from service.reporting.intercept import Intercept, split_intercept
from service.reporting.numbers import level_text
from service.reporting.ratios import Ratios, contrasts_first, pair_of, ratios_of, reads_as_ratio

_MAX_PANELS = 12

_Estimate = EffectEstimate | ContrastEstimate


class _Units(NamedTuple):
    per: tuple[str, ...]
    """The covariates in the term. The panel's unit is the outcome's unit per unit of each covariate."""
    is_ratio: bool


def effects_chart(answer: EffectsAnswer) -> Chart:
    covariates, ratios = getattr(answer.data, "covariates", ()), ratios_of(answer.data)
    formula = getattr(answer.data, "formula", None)
    outcome = shorten(parse(formula).left[0], LONGEST_NAME) if formula else "the outcome"
    intercept, effects = split_intercept(answer.effects, answer.data, answer.test)
    estimates: list[_Estimate] = [*effects, *answer.contrasts]
    if ratios:
        estimates = contrasts_first(effects, answer.contrasts)
    panels: dict[str, list[_Estimate]] = {}
    for each in estimates:
        panels.setdefault(f"{_kind(each)} {each.term}", []).append(each)

    by_units: dict[_Units, list[tuple[str, list[ForestRow]]]] = {}
    for members in list(panels.values())[:_MAX_PANELS]:
        first = members[0]
        is_ratio = ratios is not None and all(ratios.comparison(each) and reads_as_ratio(each) for each in members)
        units = _Units(tuple(name for name in first.term.split(":") if name in covariates), is_ratio)
        title = f"{_kind(first)} {shorten(first.term, LONGEST_NAME)}"
        by_units.setdefault(units, []).append((title, [_row(each, is_ratio=is_ratio) for each in members]))

    # Panels with the same units are adjacent, and share an axis.
    drawn = []
    for units, group in by_units.items():
        x = _axis(units, ratios, outcome, [row for _, rows in group for row in rows[:MAX_ROWS]])
        drawn += [forest_panel(title, rows, x, 1.0 if units.is_ratio else 0.0) for title, rows in group]
    subtitle = f"Posterior medians and {level_text(answer.level)} intervals."
    if any(isinstance(each, EffectEstimate) and each.level is not None for each in estimates):
        subtitle += " A level's effect is its distance from the mean of its term's levels."
    if len(drawn) < len(panels):
        subtitle += f" These are the first {len(drawn)} of {len(panels)} panels."
    if intercept:
        drawn.insert(0, _intercept_panel(intercept))
    subject = (
        f"{ratios.name.capitalize()}s of {shorten(ratios.outcome, LONGEST_NAME)}," if ratios and effects else "Effects"
    )
    return Chart(f"{subject} in the model {shorten(' + '.join(answer.terms), LONGEST_NAME)}", drawn, subtitle)


def _intercept_panel(intercept: Intercept) -> Json:
    rows = [ForestRow("intercept", intercept.median, intercept.interval)]
    x = forest_axis(shorten(intercept.name[0].upper() + intercept.name[1:], LONGEST_NAME), rows, intercept.tested)
    return forest_panel("Intercept, against its tested value", rows, x, intercept.tested)


def _kind(estimate: _Estimate) -> str:
    if isinstance(estimate, ContrastEstimate):
        return "Contrasts in"
    return "Slope of" if estimate.level is None else "Effects of"


def _row(estimate: _Estimate, *, is_ratio: bool) -> ForestRow:
    label = estimate.name if isinstance(estimate, ContrastEstimate) else estimate.level or estimate.term
    if not (is_ratio and estimate.ratio):
        return ForestRow(label, estimate.median, estimate.interval)
    if isinstance(estimate, ContrastEstimate):
        label = pair_of(estimate) or label
    return ForestRow(label, estimate.ratio.median, estimate.ratio.interval)


def _axis(units: _Units, ratios: Ratios | None, outcome: str, rows: list[ForestRow]) -> Json:
    per = "".join(f", per unit of {shorten(name, LONGEST_NAME)}" for name in units.per)
    if ratios is None:
        return forest_axis(f"Effect on {outcome}{per}", rows)
    if units.is_ratio:
        return ratio_axis(f"{ratios.name.capitalize()}{per} (log scale)", rows)
    return forest_axis(f"Effect on the log {ratios.quantity}{per}", rows)
