"""Bar charts of hypotheses' probabilities, and of a design's outcomes."""

import heapq
import textwrap
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from schemas.analyses.design import Chances, DesignAnswer
from schemas.analyses.evidence import EvidenceAnswer
from schemas.wire.fields import Json, short
from service.reporting.charts.parts import (
    COLOURS,
    GREY,
    INK,
    Chart,
    colour_scale,
    labels_for,
    layer,
    number,
    shorten,
    x_axis,
)
from service.reporting.plan_sentences import mean_size_text, study_in_words
from service.reporting.words import term_in_words

_MAX_BARS = 12
_MAX_PANELS = 4


def _row_labels(names: Iterable[str]) -> dict[str, str]:
    return {name: "\n".join(textwrap.wrap(label, 44)) or label for name, label in labels_for(names, 125).items()}


def _rows(labels: Mapping[str, str]) -> Json:
    # The expression treats the label as data. The offset centres a wrapped label on its bar.
    lines = "split(datum.label, '\\n')"
    axis = {
        "ticks": False,
        "labelPadding": 6,
        "maxExtent": 400,
        "labelExpr": lines,
        "labelOffset": {"expr": f"-6 * (length({lines}) - 1)"},
    }
    scale = {"domain": list(labels.values()), "paddingInner": 0.25}
    return {"field": "row", "type": "nominal", "scale": scale, "axis": axis}


def _probability(value: float) -> str:
    return "< 0.001" if 0 < value < 0.0005 else "> 0.999" if 0.9995 < value < 1 else f"{value:.3f}"


class _Claim(NamedTuple):
    name: str
    prior_probability: float
    posterior_probability: float


def _claims(answer: EvidenceAnswer) -> list[_Claim]:
    """Hypotheses that go by phrases are shown through the terms that they combine."""
    if answer.comparison.has_phrases and answer.inclusion:
        return [
            _Claim(term_in_words(each.term), each.prior_probability, each.posterior_probability)
            for each in answer.inclusion
        ]
    return [_Claim(each.name, each.prior_probability, each.posterior_probability) for each in answer.hypotheses]


def evidence_chart(answer: EvidenceAnswer) -> Chart:
    hypotheses = _claims(answer)
    likeliest = heapq.nlargest(_MAX_BARS, range(len(hypotheses)), key=lambda at: hypotheses[at].posterior_probability)
    shown = [hypotheses[at] for at in (sorted(likeliest) if len(hypotheses) <= _MAX_BARS else likeliest)]
    labels = _row_labels(each.name for each in shown)
    stages = ["before the data", "after the data"]
    values = [
        {"row": labels[each.name], "name": stage, "x": value, "text": _probability(value)}
        for each in shown
        for stage, value in zip(stages, (each.prior_probability, each.posterior_probability), strict=True)
    ]
    highest = max(max(each.posterior_probability, each.prior_probability) for each in shown)
    top = 1 if len(hypotheses) <= _MAX_BARS else highest
    encoding = {
        "y": _rows(labels) | {"title": "Hypothesis"},
        "yOffset": {"field": "name", "type": "nominal", "scale": {"domain": stages}},
        "x": number("x", "Probability", scale={"domain": [0, top]}, axis={"tickCount": 5}),
    }
    bars = {"mark": "bar", "encoding": {"color": colour_scale(stages, ["#B8B8B8", COLOURS[0]])}}
    text = {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "color": INK}
    panel = {
        "height": 42 * len(shown),
        "data": {"values": values},
        "encoding": encoding,
        "layer": [bars, {"mark": text, "encoding": {"text": {"field": "text"}}}],
    }
    count = answer.models_considered or len(hypotheses)
    subtitle = f"The {len(shown)} most probable of {count:,}" if count > len(shown) else None
    return Chart(answer.summary, [panel], subtitle)


def _stopping_panel(chances: Chances, size_field: str, kinds: list[str], colour: Json) -> Json:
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
    area, x = {"type": "area", "interpolate": "step-after"}, x_axis(size_field, 0, end)
    title = f"If {shorten(chances.truth, 60)} is true, it ends on average at {mean_size_text(chances)}"
    return {"title": title, "height": 120} | layer(values, area, x=x, y=y, y2="y2", color=colour | {"legend": None})


def design_chart(answer: DesignAnswer) -> Chart:
    design, pair = answer.design, answer.comparison
    kinds = [f"favors {shorten(pair.denominator)} ", "inconclusive", f"favors {shorten(pair.numerator)}"]
    shown, values = design.outcomes[:_MAX_BARS], []
    labels = _row_labels(each.truth for each in shown)
    for each in shown:
        start = 0.0
        for kind, chance in zip(kinds, (each.for_denominator, each.inconclusive, each.for_numerator), strict=True):
            text = f"{chance:.1%}" if chance > 0.075 else ""
            place = {"x": start, "x2": start + chance, "middle": start + chance / 2}
            values.append({"row": labels[each.truth], "name": kind, "text": text, **place})
            start += chance
    x = number("x", "Chance of each conclusion", scale={"domain": [0, 1]}, axis={"format": "%", "tickCount": 5})
    colour = colour_scale(kinds, [COLOURS[0], GREY, COLOURS[1]])
    text_mark = {"type": "text", "color": "white", "fontSize": 11, "fontWeight": "bold"}
    panel = {
        "height": 40 * len(shown),
        "data": {"values": values},
        "encoding": {"y": _rows(labels) | {"title": "Truth"}},
        "layer": [
            {"mark": "bar", "encoding": {"x": x, "x2": {"field": "x2"}, "color": colour}},
            {"mark": text_mark, "encoding": {"x": x | {"field": "middle"}, "text": {"field": "text"}}},
        ],
    }
    stopping = [
        _stopping_panel(each, design.study.size_fields[0], kinds, colour)
        for each in shown[:_MAX_PANELS]
        if len(each.by_look or ()) > 1
    ]
    subtitle = f"Compelling evidence is a Bayes factor of {short(design.threshold)} or more, either way."
    return Chart(f"What a study with {study_in_words(design.study)} may show", [panel, *stopping], subtitle)
