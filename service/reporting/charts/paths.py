"""Line charts of a Bayes factor, against a prior parameter or against the look."""

import math

import numpy as np

from schemas.analyses.robustness import RobustnessAnswer
from schemas.analyses.sequential import SequentialAnswer
from service.reporting.charts.parts import (
    INK,
    LONGEST_NAME,
    Chart,
    factor_panel,
    layer,
    mark_point,
    shorten,
    table,
    x_axis,
)
from service.reporting.numbers import ratio_text, rounded_text
from service.reporting.plan_sentences import has_peak, varied_in_words
from service.reporting.words import capitalized


def robustness_chart(answer: RobustnessAnswer) -> Chart:
    found = answer.robustness
    # The maximum may lie between grid values, so add it to the line.
    values = np.append(found.values, found.maximum.value)
    values, first = np.unique(values, return_index=True)
    factors = np.append(found.log_bayes_factors, found.maximum.log_bayes_factor)[first]
    lower, upper = float(values[0]), float(values[-1])
    is_geometric = lower > 0 and upper > 300 * lower and np.median(values) < upper / 4
    title = capitalized(varied_in_words(found, answer.comparison))
    x = x_axis(title, lower, upper, log=bool(is_geometric))
    panel = factor_panel(x, values, factors, answer.comparison)
    peak, chosen = found.maximum, found.chosen
    if has_peak(found):
        mark_point(panel, peak.value, peak.log_bayes_factor, "")
    subtitle = answer.summary
    if chosen and lower <= chosen.value <= upper:
        mark_point(panel, chosen.value, chosen.log_bayes_factor, "as given")
        subtitle += (
            f" As given, at {rounded_text(chosen.value)}, the curve is at {ratio_text(chosen.log_bayes_factor)}."
        )
    return Chart("How the evidence depends on the prior", [panel], subtitle)


def sequential_chart(answer: SequentialAnswer) -> Chart:
    path = answer.sequential
    factors, crossing = path.log_bayes_factors, path.first_crossing
    margin = max(0.02 * len(factors), 0.25)
    x = x_axis("Look", 1 - margin, len(factors) + margin, whole=True)
    panel = factor_panel(x, np.arange(1, len(factors) + 1), factors, answer.comparison, reach=path.threshold)
    level, y = math.log10(path.threshold), panel["layer"][-1]["encoding"]["y"]
    rule = {"type": "rule", "color": INK, "strokeDash": [5, 4]}
    panel["layer"].insert(-1, layer(table(y=[-level, level]), rule, y=y))
    threshold = f"the threshold of {rounded_text(path.threshold)} (dashed)"
    if crossing is None:
        return Chart("The evidence at each look", [panel], f"No look reached {threshold}.")
    mark_point(panel, crossing.look, float(factors[crossing.look - 1]), f"look {crossing.look:,}")
    favored = shorten(answer.comparison.words_for(crossing.favors), LONGEST_NAME)
    subtitle = f"Look {crossing.look:,} first reached {threshold}, for {favored}."
    return Chart("The evidence at each look", [panel], subtitle)
