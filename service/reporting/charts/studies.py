"""The studies of a meta-analysis and their mean effect, as a forest plot."""

from schemas.analyses.posterior import PosteriorAnswer
from service.reporting.charts.forest import MAX_ROWS, ForestRow, forest_axis, forest_panel
from service.reporting.charts.parts import Chart
from service.reporting.numbers import level_text

_AXES: dict[str | None, str] = {
    "smd": "Standardised mean difference",
    "fisher_z": "Fisher's z",
    "log_odds_ratio": "Log odds ratio",
}


def studies_chart(answer: PosteriorAnswer) -> Chart:
    studies = [ForestRow(each.label, each.estimate, each.interval) for each in answer.studies or ()]
    effects: list[ForestRow] = []
    spreads: list[ForestRow] = []
    for found in answer.posteriors:
        for rows, summary in ((effects, found), (spreads, found.heterogeneity)):
            if summary and summary.interval[0] < summary.interval[1]:
                rows.append(ForestRow(found.name, summary.median, summary.interval, is_overall=True))
    x = forest_axis(_AXES.get(answer.measure, "Effect"), studies[:MAX_ROWS] + effects)
    panels = [forest_panel("Studies, and the mean effect" if effects else "Studies", studies + effects, x)]
    if spreads:
        panels.append(forest_panel("Heterogeneity", spreads, forest_axis("Standard deviation of effects", spreads)))
    level = level_text(answer.level)
    subtitle = (
        f"Circles are estimates, with {level} confidence intervals. Diamonds are posterior medians, with credible ones."
    )
    return Chart("Meta-analysis", panels, subtitle)
