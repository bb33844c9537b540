"""The prior predictive distributions, above a panel of the Bayes factor at each outcome."""

import math

import numpy as np

from schemas.analyses.predictions import Predictions, PredictionsAnswer
from service.numerics.arrays import Floats
from service.reporting.charts import parts
from service.reporting.charts.parts import COLOURS, Chart, colour_scale, factor_panel, layer, mark_point, table, x_axis
from service.reporting.numbers import ratio_text
from service.reporting.plan_sentences import outcome_name, outcome_text
from service.reporting.words import capitalized

_MAX_DOTS = 110


def _range_to_show(found: Predictions, outcomes: Floats, lines: list[Floats]) -> tuple[float, float]:
    """The x range: nearly all of a light-tailed distribution, and the bulk of a heavy-tailed one."""
    ends = [] if found.observed is None else [found.observed.outcome]
    if len(outcomes) <= 25:
        return float(min([outcomes[0], *ends])), float(max([outcomes[-1], *ends]))
    bulks = []
    for heights in lines:
        masses = np.cumsum(np.nan_to_num(heights, posinf=0) * np.gradient(outcomes))
        first, low, high, last = outcomes[masses.searchsorted(masses[-1] * np.array([5e-4, 0.25, 0.75, 1 - 5e-4]))]
        bulks.append((max(first, low - 1.9 * (high - low)), min(last, high + 1.9 * (high - low))))
    # A diffuse distribution may be clipped at the sides, so that a narrow one stays visible.
    start, stop = min(bulks, key=lambda bulk: bulk[1] - bulk[0])
    room = 2 * (stop - start) + 30 * (found.kind == "probability")
    for low, high in bulks:
        is_vague = high - low > 2.5 * room and low < stop and start < high
        ends += [max(low, start - room), min(high, stop + room)] if is_vague else [low, high]
    margin = 0.04 * (max(ends) - min(ends)) + (found.kind == "probability")
    lower, upper = max(min(ends) - margin, outcomes[0]), min(max(ends) + margin, outcomes[-1])
    return float(min([lower, *ends])), float(max([upper, *ends]))


def predictions_chart(answer: PredictionsAnswer) -> Chart:
    found, pair, observed = answer.predictions, answer.comparison, answer.predictions.observed
    outcomes, order = np.unique(np.asarray(found.outcomes, dtype=float), return_index=True)
    # The two compared hypotheses come first, so that their colours match their bands.
    rank = {pair.denominator: 0, pair.numerator: 1}
    shown = sorted(found.hypotheses, key=lambda each: rank.get(each.name, 2))[: len(COLOURS)]
    lines = [np.asarray(each.values)[order] for each in shown]
    lower, upper = _range_to_show(found, outcomes, lines)
    first, last = max(int(outcomes.searchsorted(lower, "right")) - 1, 0), int(outcomes.searchsorted(upper)) + 1
    within, is_count = slice(first, last), found.kind == "probability"
    margin = 0.5 * is_count
    x = x_axis(capitalized(outcome_name(found)), lower - margin, upper + margin, whole=is_count)

    visible = np.array([line[within] for line in lines])
    top = float(visible.max()) if is_count else parts.max_height(outcomes[within], visible)
    y = parts.height_axis(found.kind.capitalize(), 1.08 * top or 1)
    words = parts.names_in_words([each.name for each in shown], pair)
    values, labels = [], parts.wrapped_labels(words.values())
    for each, heights in zip(shown, lines, strict=True):
        xs, ys = parts.downsample(outcomes[within], np.minimum(heights[within], 2 * top))
        values += table(x=xs, y=ys, name=labels[words[each.name]])
    has_dots = (is_count and last - first <= _MAX_DOTS) or len(outcomes) <= 25
    style = {"strokeWidth": 1, "point": {"size": 22}} if has_dots else {"strokeWidth": 2, "point": False}
    layers = [layer(values, {"type": "line", "clip": True, **style}, x=x, y=y, color=colour_scale(labels.values()))]
    # Limit the axis, since extreme outcomes give Bayes factors that would flatten the bands.
    seen = 0.0 if observed is None else float(np.nan_to_num(abs(observed.log_bayes_factor), posinf=0)) / math.log(10)
    log_factors = np.asarray(found.log_bayes_factors)[order][within]
    factors = factor_panel(x, outcomes[within], log_factors, pair, most_digits=max(3.0, 1.2 * seen))
    subtitle = None
    if observed is not None:
        layers += parts.labelled_rule(x, observed.outcome, f"observed: {outcome_text(found, observed.outcome)}")
        mark_point(factors, observed.outcome, observed.log_bayes_factor, ratio_text(observed.log_bayes_factor))
    if len(found.hypotheses) > len(shown):
        subtitle = f"{len(shown)} of {len(found.hypotheses)} hypotheses"
    title = "What each hypothesis predicts, and the evidence that each outcome gives"
    return Chart(title, [{"height": 190, "layer": layers}, factors], subtitle)
