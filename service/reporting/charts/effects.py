"""The effects and contrasts of a linear model, as a forest plot."""

from typing import NamedTuple

from schemas.analyses.effects import EffectsAnswer
from service.reporting.charts.forest import MAX_ROWS, ForestRow, forest_axis, forest_panel
from service.reporting.charts.parts import Chart, shorten
from service.reporting.numbers import level_text

_MAX_PANELS = 12


class _Panel(NamedTuple):
    title: str
    per: tuple[str, ...]
    """The covariates in the term. The panel's unit is the outcome's unit per unit of each covariate."""


def effects_chart(answer: EffectsAnswer) -> Chart:
    covariates = getattr(answer.data, "covariates", ())

    def panel(kind: str, term: str) -> _Panel:
        return _Panel(f"{kind} {shorten(term, 60)}", tuple(name for name in term.split(":") if name in covariates))

    panels: dict[_Panel, list[ForestRow]] = {}
    for effect in answer.effects:
        key = panel("Slope of" if effect.level is None else "Effects of", effect.term)
        panels.setdefault(key, []).append(ForestRow(effect.level or effect.term, effect.median, effect.interval))
    for contrast in answer.contrasts:
        key = panel("Contrasts in", contrast.term)
        panels.setdefault(key, []).append(ForestRow(contrast.name, contrast.median, contrast.interval))

    # Panels with the same units are adjacent, and share an axis.
    units = list(dict.fromkeys(key.per for key in panels))
    shown = sorted(list(panels)[:_MAX_PANELS], key=lambda key: units.index(key.per))
    axes = {
        per: forest_axis(
            "Outcome's units" + "".join(f", per unit of {shorten(name)}" for name in per),
            (row for key in shown if key.per == per for row in panels[key][:MAX_ROWS]),
        )
        for per in units
    }
    subtitle = f"Posterior medians and {level_text(answer.level)} intervals."
    if any(effect.level is not None for effect in answer.effects):
        subtitle += " A level's effect is its distance from the mean of its term's levels."
    if len(shown) < len(panels):
        subtitle += f" These are the first {len(shown)} of {len(panels)} panels."
    drawn = [forest_panel(key.title, panels[key], axes[key.per]) for key in shown]
    return Chart(f"Effects in the model {shorten(' + '.join(answer.terms), 120)}", drawn, subtitle)
