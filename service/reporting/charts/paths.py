"""Line charts of a Bayes factor, against a prior parameter or against the look."""

import math

import numpy as np

from schemas.analyses.robustness import RobustnessAnswer
from schemas.analyses.sequential import SequentialAnswer
from schemas.wire.fields import short
from service.reporting.charts.parts import INK, Chart, factor_panel, layer, mark_point, shorten, table, x_axis
from service.reporting.numbers import ratio_text
from service.reporting.plan_sentences import varied_in_words


def robustness_chart(answer: RobustnessAnswer) -> Chart:
    found = answer.robustness
    # The maximum may lie between grid values, so add it to the line.
    values = np.append(found.values, found.maximum.value)
    values, first = np.unique(values, return_index=True)
    factors = np.append(found.log_bayes_factors, found.maximum.log_bayes_factor)[first]
    lower, upper = float(values[0]), float(values[-1])
    is_geometric = lower > 0 and upper > 300 * lower and np.median(values) < upper / 4
    title = f"Prior {found.field} under {shorten(found.hypothesis, 70)}"
    if answer.comparison.has_phrases:
        title = varied_in_words(found, answer.comparison).capitalize()
    x = x_axis(title, lower, upper, log=bool(is_geometric))
    panel = factor_panel(x, values, factors, answer.comparison)
    peak, chosen = found.maximum, found.chosen
    mark_point(panel, peak.value, peak.log_bayes_factor, "")
    subtitle = f"Largest Bayes factor: {ratio_text(peak.log_bayes_factor)} at {peak.value:.3g}."
    if chosen and lower <= chosen.value <= upper:
        mark_point(panel, chosen.value, chosen.log_bayes_factor, "as given")
        subtitle += f" As given: {ratio_text(chosen.log_bayes_factor)} at {chosen.value:.3g}."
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
    threshold = f"the threshold of {short(path.threshold)} (dashed)"
    if crossing is None:
        return Chart("The evidence at each look", [panel], f"No look reached {threshold}.")
    mark_point(panel, crossing.look, float(factors[crossing.look - 1]), f"look {crossing.look:,}")
    favored = shorten(answer.comparison.words_for(crossing.favors), 70)
    subtitle = f"Look {crossing.look:,} first reached {threshold}, for {favored}."
    return Chart("The evidence at each look", [panel], subtitle)
