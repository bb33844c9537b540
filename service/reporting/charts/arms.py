"""The rates and lifts of an experiment's arms, as a forest plot."""

from schemas.analyses.arms import ArmsAnswer, Quantiles
from service.reporting.charts.forest import ForestRow, forest_axis, forest_panel
from service.reporting.charts.parts import LONGEST_NAME, Chart, shorten
from service.reporting.numbers import level_text, percent_text


def _row(label: str, found: Quantiles) -> ForestRow:
    return ForestRow(label, 100 * found.median, [100 * end for end in found.interval])


def arms_chart(answer: ArmsAnswer) -> Chart:
    first, *others = answer.arms
    rates = [
        _row(f"{shorten(arm.name, 100)} ({percent_text(arm.probability_best)} best)", arm.rate) for arm in answer.arms
    ]
    lifts = [_row(arm.name, arm.lift) for arm in others]
    panels = [
        forest_panel("Rates", rates, forest_axis("Rate, in %", rates, None), None),
        forest_panel(
            f"Lifts over {shorten(first.name, LONGEST_NAME)}", lifts, forest_axis("Relative lift, in %", lifts)
        ),
    ]
    subtitle = (
        f"Posterior medians and {level_text(answer.level)} intervals if the arms differ, "
        f"which has a probability of {percent_text(answer.probability_differ)}."
    )
    return Chart("The rate and lift of each arm", panels, subtitle)
