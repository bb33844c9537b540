"""Bar charts of hypotheses' probabilities, and of a design's outcomes."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple

from schemas.analyses.design import Chances, DesignAnswer
from schemas.analyses.evidence import EvidenceAnswer
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.regression.linear import NULL_MODEL
from schemas.wire.fields import Json
from service.reporting.charts.parts import (
    COLOURS,
    GREY,
    INK,
    LONGEST_NAME,
    Chart,
    colour_scale,
    label_lines,
    layer,
    names_in_words,
    number,
    shorten,
    wrapped_labels,
    x_axis,
)
from service.reporting.numbers import percent_text, rounded_text
from service.reporting.plan_sentences import mean_size_text, size_name, study_in_words
from service.reporting.words import capitalized, term_in_words

_MAX_BARS = 12
_MAX_PANELS = 4
_ROW_CHARACTERS = 28


def _rows(labels: Mapping[str, str], least_height: int) -> tuple[Json, int]:
    """The y encoding, and the panel's height. The labels speak for themselves, so the axis has no title."""
    axis = {"ticks": False, "labelPadding": 6, "title": None} | label_lines()
    scale = {"domain": list(labels.values()), "paddingInner": 0.25}
    height = max(least_height, *(13 * label.count("\n") + 22 for label in labels.values()))
    return {"field": "row", "type": "nominal", "scale": scale, "axis": axis}, height * len(labels)


def _probability(value: float) -> str:
    return "< 0.001" if 0 < value < 0.0005 else "> 0.999" if 0.9995 < value < 1 else f"{value:.3f}"


class _Claim(NamedTuple):
    name: str
    prior_probability: float
    posterior_probability: float


def _claims(answer: EvidenceAnswer) -> list[_Claim]:
    """The default models of a meta-analysis are shown through the terms that they combine."""
    if isinstance(answer.data, MetaAnalysisData) and answer.comparison.has_phrases and answer.inclusion:
        return [
            _Claim(term_in_words(each.term), each.prior_probability, each.posterior_probability)
            for each in answer.inclusion
        ]
    words = names_in_words([each.name for each in answer.hypotheses], answer.comparison)
    if answer.comparison.has_phrases and len(words) > 2:  # the default models, which are named by their terms
        words = {name: "null model" if name == NULL_MODEL else term_in_words(name) for name in words}
    return [_Claim(words[each.name], each.prior_probability, each.posterior_probability) for each in answer.hypotheses]


def evidence_chart(answer: EvidenceAnswer) -> Chart:
    hypotheses = _claims(answer)
    likeliest = heapq.nlargest(_MAX_BARS, range(len(hypotheses)), key=lambda at: hypotheses[at].posterior_probability)
    shown = [hypotheses[at] for at in (sorted(likeliest) if len(hypotheses) <= _MAX_BARS else likeliest)]
    labels = wrapped_labels((each.name for each in shown), _ROW_CHARACTERS)
    rows, height = _rows(labels, 42)
    stages = ["before the data", "after the data"]
    values = [
        {"row": labels[each.name], "name": stage, "x": value, "text": _probability(value)}
        for each in shown
        for stage, value in zip(stages, (each.prior_probability, each.posterior_probability), strict=True)
    ]
    highest = max(max(each.posterior_probability, each.prior_probability) for each in shown)
    top = 1 if len(hypotheses) <= _MAX_BARS else highest
    encoding = {
        "y": rows,
        "yOffset": {"field": "name", "type": "nominal", "scale": {"domain": stages}},
        "x": number("x", "Probability", scale={"domain": [0, top]}, axis={"tickCount": 5}),
    }
    bars = {"mark": "bar", "encoding": {"color": colour_scale(stages, ["#B8B8B8", COLOURS[0]])}}
    text = {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "color": INK}
    panel = {
        "height": height,
        "data": {"values": values},
        "encoding": encoding,
        "layer": [bars, {"mark": text, "encoding": {"text": {"field": "text"}}}],
    }
    count = answer.models_considered or len(hypotheses)
    subtitle = f"The {len(shown)} most probable of {count:,}" if count > len(shown) else None
    return Chart(answer.summary, [panel], subtitle)


def _stopping_panel(chances: Chances, truth: str, size_title: str, kinds: list[str], colour: Json) -> Json:
    """Cumulative stopping probabilities, stacked from below for the denominator and from above for the numerator."""
    stops = chances.by_look or ()
    # Extend the axis past the last look, so that its step is visible.
    end = stops[-1].size * 1.04
    values, below, above = [], 0.0, 1.0
    for size, stop in [(0.0, None), *((stop.size, stop) for stop in stops), (end, None)]:
        if stop:
            below, above = below + stop.for_denominator, above - stop.for_numerator
        bands = zip(kinds, (0, below, above), (below, above, 1), strict=True)
        values += [{"x": size, "name": kind, "y": lower, "y2": upper} for kind, lower, upper in bands]
    y = number("y", "Share of studies", scale={"domain": [0, 1]}, axis={"format": "%", "tickCount": 4})
    area, x = {"type": "area", "interpolate": "step-after"}, x_axis(size_title, 0, end)
    title = f"Given {shorten(truth, LONGEST_NAME)}, it ends on average at {mean_size_text(chances)}"
    return {"title": title, "height": 120} | layer(values, area, x=x, y=y, y2="y2", color=colour | {"legend": None})


def design_chart(answer: DesignAnswer) -> Chart:
    design, pair = answer.design, answer.comparison
    kinds = list(wrapped_labels([f"favors {pair.words[1]}", "inconclusive", f"favors {pair.words[0]}"]).values())
    shown, values = design.outcomes[:_MAX_BARS], []
    truths = names_in_words([each.truth for each in shown], pair)
    labels = dict(zip(truths, wrapped_labels(truths.values(), _ROW_CHARACTERS).values(), strict=True))
    rows, height = _rows(labels, 40)
    for each in shown:
        start = 0.0
        for kind, chance in zip(kinds, (each.for_denominator, each.inconclusive, each.for_numerator), strict=True):
            text = percent_text(chance)
            place = {"x": start, "x2": start + chance, "middle": start + chance / 2}
            values.append({"row": labels[each.truth], "name": kind, "text": text, "chance": chance, **place})
            start += chance
    x = number(
        "x",
        "Chance of each conclusion",
        scale={"domain": [0, 1]},
        axis={"format": "%", "tickCount": 5},
    )
    colour = colour_scale(kinds, [COLOURS[0], GREY, COLOURS[1]])
    # A chance is written only where it fits within its bar.
    fits = {"expr": "datum.chance * panelWidth > 6.5 * length(datum.text) + 2 ? 1 : 0"}
    text_mark = {"type": "text", "color": "white", "fontSize": 11, "fontWeight": "bold", "opacity": fits}
    panel = {
        "height": height,
        "data": {"values": values},
        "encoding": {"y": rows},
        "layer": [
            {"mark": "bar", "encoding": {"x": x, "x2": {"field": "x2"}, "color": colour}},
            {"mark": text_mark, "encoding": {"x": x | {"field": "middle"}, "text": {"field": "text"}}},
        ],
    }
    stopping = [
        _stopping_panel(each, truths[each.truth], capitalized(size_name(design.study)), kinds, colour)
        for each in shown[:_MAX_PANELS]
        if len(each.by_look or ()) > 1
    ]
    threshold = rounded_text(design.threshold)
    subtitle = f"Each row is taken to be true. A study favors a side at a Bayes factor of {threshold} or more."
    return Chart(f"What a study with {study_in_words(design.study)} may show", [panel, *stopping], subtitle)
