"""What all charts share: the style, and the panel of Bayes factors."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from schemas.analyses.evidence import STRENGTH_THRESHOLDS
from schemas.hypotheses import Pair
from schemas.wire.fields import Json
from service.numerics.arrays import Floats

# Okabe and Ito's palette, which stays distinguishable under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
INK, GREY = "#222222", "#8A8A8A"
MAX_LINE_POINTS = 1500

_FACTOR_HEIGHT = 220
_PIXELS_PER_TICK = 55
# A label is drawn twice, first with a white outline, so that it stays legible over a line.
_HALO: tuple[Json, Json] = ({"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}, {})
_BAND_NAMES = ("bare mention", "substantial", "strong", "decisive")
_BAND_SHADES = (0.0, 0.07, 0.14, 0.22)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_JAVASCRIPT_KEY = re.compile(
    r"__\w+__|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
)
_FACTOR_LABEL = (
    "abs(datum.value) > 1e6 ? '10^' + format(datum.value, '.3~g')"
    " : abs(datum.value) > 4.5 ? '1e' + format(datum.value, 'd')"
    " : (datum.value < 0 ? '1/' : '') + format(pow(10, abs(datum.value)), ',.2~r')"
)
_CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "grid": False, "labelLimit": 0},
    "title": {"anchor": "start", "fontSize": 13, "subtitleColor": "#555555", "offset": 10},
}
# Vega truncates labels by UTF-16 code units and fails on half a surrogate pair, so we truncate them ourselves.
_LEGEND = {"orient": "top", "labelFontSize": 11, "title": None, "labelLimit": 0, "columnPadding": 16, "rowPadding": 4}
_LEGEND_SYMBOL = 34
"""The pixels that an entry takes beside its label."""
_LABEL_LINES = "split(datum.label, '\\n')"
"""Breaks a label into its lines. The expression treats the label as data."""
LONGEST_NAME = 200
"""A name that is wrapped, as in a title, is kept whole up to this length."""
_CAPTION = {"fontSize": 12, "fontWeight": "normal", "frame": "group"}


def printable(text: str) -> str:
    """XML cannot hold control characters, and Vega fails on values such as `constructor` from Object.prototype."""
    text = _UNPRINTABLE.sub(" ", text)
    return text + "\u2060" if _JAVASCRIPT_KEY.fullmatch(text) else text


def shorten(name: str, longest: int = 28) -> str:
    return printable(name if len(name) <= longest else name[: longest - 1] + "…")


def labels_for(names: Iterable[str], longest: int) -> dict[str, str]:
    """A truncated label for each name. Labels that would collide are numbered."""
    labels: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        label = shorten(name, longest)
        labels[name] = f"{label} ({number})" if label in labels.values() else label
    return labels


def _wrap(text: str, line: int) -> list[str]:
    """A column's name is one long word, which is left whole."""
    return textwrap.wrap(text, line, break_long_words=False, break_on_hyphens=False)


def wrapped_labels(names: Iterable[str], line: int = 36) -> dict[str, str]:
    """Labels for a legend or for rows, where `label_lines` breaks them."""
    labels = labels_for(names, LONGEST_NAME)
    return {name: "\n".join(_wrap(label, line)) or label for name, label in labels.items()}


def names_in_words(names: list[str], pair: Pair) -> dict[str, str]:
    """Only the compared two have phrases, so among others they keep their names too."""
    are_the_pair = set(names) == {pair.numerator, pair.denominator} and len(set(pair.words)) == 2
    return {name: pair.words_for(name) if are_the_pair else name for name in names}


def label_lines() -> Json:
    """The style of an axis whose labels are wrapped. The offset centres each on its row."""
    return {"labelExpr": _LABEL_LINES, "labelOffset": {"expr": f"-6 * (length({_LABEL_LINES}) - 1)"}}


class Chart(NamedTuple):
    title: str
    panels: Sequence[Json]
    subtitle: str | None = None


def vega_lite_spec(chart: Chart, width: int) -> Json:
    """The Vega-Lite spec, with its titles and legends fitted to its panels' width."""

    def lines(text: str, character_width: float, room: int = width + 60) -> list[str]:
        return _wrap(printable(text), int(room / character_width))

    def fitted(view: Json) -> Json:
        encoding = dict(view.get("encoding", {}))
        if title := encoding.get("x", {}).get("title"):
            axis = encoding["x"]["axis"]
            axis = axis | {"tickCount": min(axis["tickCount"], width // _PIXELS_PER_TICK)}
            wrapped = lines(title, 5.8, width)
            encoding["x"] = encoding["x"] | {"title": wrapped if len(wrapped) > 1 else title, "axis": axis}
        if (colour := encoding.get("color")) and (legend := colour.get("legend", {})) is not None:
            longest = max(len(line) for label in colour["scale"]["domain"] for line in label.split("\n"))
            columns = max(int((width + 60) / (5.5 * longest + _LEGEND_SYMBOL)), 1)
            columns = min(columns, legend.get("columns", columns))
            encoding["color"] = colour | {"legend": legend | {"columns": columns, "labelExpr": _LABEL_LINES}}
        layers = {"layer": [fitted(each) for each in view["layer"]]} if "layer" in view else {}
        return view | layers | ({"encoding": encoding} if encoding else {})

    def sized(panel: Json) -> Json:
        caption = {"title": {"text": lines(panel["title"], 5.8), **_CAPTION}} if "title" in panel else {}
        return fitted(panel) | {"width": width} | caption

    subtitle = {"subtitle": lines(chart.subtitle, 5.8)} if chart.subtitle else {}
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": lines(chart.title, 7), **subtitle},
        "description": printable(chart.title),
        "params": [{"name": "panelWidth", "value": width}],
        "vconcat": [sized(panel) for panel in chart.panels],
        "resolve": {"scale": {"color": "independent", "strokeDash": "independent"}},
        "spacing": 14,
        "padding": 10,
        "background": "white",
        "config": _CONFIG | {"legend": _LEGEND},
    }


def table(**columns: Any) -> list[Json]:
    """Rows of chart data from columns. A scalar is repeated down its column."""
    lists = {name: each.tolist() if isinstance(each, np.ndarray) else each for name, each in columns.items()}
    size = max((len(each) for each in lists.values() if isinstance(each, list)), default=1)
    filled = [each if isinstance(each, list) else [each] * size for each in lists.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*filled, strict=True)]


def layer(rows: Sequence[Json], mark: Json, **channels: Json | str) -> Json:
    """One mark with its inline data. A channel is an encoding, or just the name of a field."""
    encoding = {name: {"field": each} if isinstance(each, str) else each for name, each in channels.items()}
    return {"data": {"values": rows}, "mark": mark, "encoding": encoding}


def number(field: str, title: str | None = None, **more: Any) -> Json:
    return {"field": field, "type": "quantitative"} | ({"title": title} if title else {}) | more


def x_axis(title: str, lower: float, upper: float, *, whole: bool = False, log: bool = False) -> Json:
    """An x encoding over a range, with labels that have as many digits as it takes to tell them apart."""
    if lower == upper:
        lower, upper = (
            lower - max(abs(lower) * 1e-9, whole or not lower),
            upper + max(abs(upper) * 1e-9, whole or not upper),
        )
    size = max(abs(lower), abs(upper))
    digits = min(max(math.ceil(math.log10(size / (upper - lower))), 0) + 3, 16)
    style = f".{digits - 1}~e" if not 1e-4 < size < 1e10 else f",.{digits}~r"
    axis = {
        "format": style,
        "tickCount": 8 if digits < 6 and "r" in style else 4,
        "labelOverlap": "greedy",
        "labelSeparation": 6,
    }
    scale = {"domain": [lower, upper], "nice": False} | ({"type": "log"} if log else {"zero": False})
    return number("x", printable(title), scale=scale, axis=axis | ({"tickMinStep": 1} if whole else {}))


def max_height(x: Floats, heights: Floats) -> float:
    """The top of a density axis. Heights near the ends are capped, since a density can be infinite there."""
    heights = np.nan_to_num(heights, posinf=0)
    inner = abs(x - (x[0] + x[-1]) / 2) <= 0.485 * (x[-1] - x[0])
    return float(min(heights.max(), 1.5 * heights[:, inner].max(initial=0) or np.inf)) or 1.0


def height_axis(title: str, top: float) -> Json:
    style = "~r" if 1e-4 < top < 1e5 else ".2~e"
    scale = {"domain": [0, top * 1.06], "nice": False}
    return number("y", title, scale=scale, axis={"format": style, "tickCount": 5}, stack=None)


def colour_scale(labels: Iterable[str], colours: Sequence[str] = COLOURS) -> Json:
    """Users' names must first go through `labels_for` or `wrapped_labels`."""
    domain = list(labels)
    return {"field": "name", "type": "nominal", "scale": {"domain": domain, "range": list(colours[: len(domain)])}}


def _label_alignment(x: Json, at: float, gap: int) -> Json:
    """Aligns a label so that it extends away from the nearer edge of the panel."""
    lower, upper = x["scale"]["domain"]
    middle = math.sqrt(lower * upper) if x["scale"].get("type") == "log" else (lower + upper) / 2
    return {"align": "right", "dx": -gap} if at > middle else {"align": "left", "dx": gap}


def labelled_rule(x: Json, at: float, text: str, line: int = 0) -> list[Json]:
    """A labelled vertical rule."""
    side = _label_alignment(x, at, 5)
    data = table(x=at, text=printable(text))
    label = {"type": "text", "baseline": "top", "y": 2 + 13 * line, "fontSize": 11, "color": INK} | side
    return [
        layer(data, {"type": "rule", "color": INK, "strokeDash": [2, 2]}, x=x),
        layer(data, label, x=x, text="text"),
    ]


def downsample(*columns: Floats) -> list[Floats]:
    """Downsamples a line, keeping the minimum and maximum of the last column in each bin."""
    count = len(columns[0])
    if count <= MAX_LINE_POINTS:
        return list(columns)
    stretches = np.array_split(np.arange(count), MAX_LINE_POINTS // 2)
    heights = np.nan_to_num(columns[-1])
    kept = np.unique(
        [0, count - 1, *(each[pick(heights[each])] for each in stretches for pick in (np.argmin, np.argmax))]
    )
    return [column[kept] for column in columns]


def log_axis(title: str, lower: float, upper: float) -> Json:
    """A log axis for Bayes factors. The data are base-10 logs, since the factors themselves can overflow."""
    span = upper - lower
    if span < 5:
        ticks = [sign * math.log10(each) for each in (1, 3.2, 10, 32, 100, 1000, 1e4) for sign in (-1, 1)]
    else:
        power = 10 ** math.floor(math.log10(span / 5))
        step = next(each * power for each in (1, 2, 5, 10) if span / (each * power) <= 8)
        ticks = [float(step * each) for each in range(math.ceil(lower / step), math.floor(upper / step) + 1)]
    axis = {
        "values": sorted({tick + 0.0 for tick in ticks if lower <= tick <= upper}),
        "labelExpr": _FACTOR_LABEL,
        "labelOverlap": "greedy",
    }
    return number("y", title, scale={"domain": [lower, upper], "nice": False, "zero": False}, axis=axis)


def factor_panel(
    x: Json, xs: Floats, log_factors: Floats, pair: Pair, *, reach: float = 10.0, most_digits: float = math.inf
) -> Json:
    """Bayes factors over bands of strength. The axis covers 1/`reach` to `reach`, and at most 10^±`most_digits`."""
    xs, digits = downsample(xs, np.asarray(log_factors) / math.log(10))
    finite = np.clip(digits[np.isfinite(digits)], -most_digits, most_digits)
    lower, upper = float(finite.min(initial=-math.log10(reach))), float(finite.max(initial=math.log10(reach)))
    lower, upper = lower - 0.08 * (upper - lower), upper + 0.14 * (upper - lower)
    top, bottom = (shorten(each, LONGEST_NAME) for each in pair.words)
    caption = {} if _has_short_names(pair) else {"title": f"Bayes factor for {top} over {bottom}"}
    y = log_axis("Bayes factor" if caption else f"Bayes factor, {top} over {bottom}", lower, upper)
    line = {"type": "line", "color": INK, "point": {"color": INK, "size": 22} if len(xs) <= 25 else False, "clip": True}
    # The line leaves the panel where the factor is off the scale, or a hypothesis is ruled out.
    heights = np.clip(digits, 2 * lower - upper, 2 * upper - lower)
    return caption | {
        "height": _FACTOR_HEIGHT,
        "layer": [*_bands(y, lower, upper, pair), layer(table(x=xs, y=heights), line, x=x, y=y)],
    }


def _has_short_names(pair: Pair) -> bool:
    return max(map(len, pair.words)) <= 10


def _bands(y: Json, lower: float, upper: float, pair: Pair) -> list[Json]:
    edges = [0.0, *map(math.log10, STRENGTH_THRESHOLDS), math.inf]
    layers, labels = [], []
    names = map(shorten, pair.words) if _has_short_names(pair) else ("for", "against")
    for sign, name, colour in zip((1, -1), names, (COLOURS[1], COLOURS[0]), strict=True):
        for band, shade, near, far in zip(_BAND_NAMES, _BAND_SHADES, edges, edges[1:], strict=False):
            start, stop = sorted(min(max(sign * edge, lower), upper) for edge in (near, far))
            if start < stop:
                mark = {"type": "rect", "color": colour, "opacity": shade}
                layers.append(layer(table(y=start, y2=stop), mark, y=y, y2="y2"))
            if (stop - start) / (upper - lower) * _FACTOR_HEIGHT > 11:
                labels.append({"y": (start + stop) / 2, "text": f"{band}, {name}"})
    text = {"type": "text", "align": "left", "x": "width", "dx": 6, "fontSize": 10, "color": "#555555"}
    return [*layers, unit_rule(y), layer(labels, text, y=y, text="text")]


def unit_rule(y: Json) -> Json:
    """The horizontal line at a ratio of 1 on a log axis."""
    return layer(table(y=0.0), {"type": "rule", "color": GREY}, y=y)


def mark_point(panel: Json, at: float, log_factor: float, text: str) -> None:
    """Mark one point of a panel of Bayes factors."""
    x, y = (panel["layer"][-1]["encoding"][channel] for channel in "xy")
    if math.isnan(log_factor):
        return
    lower, upper = y["scale"]["domain"]
    height = min(max(log_factor / math.log(10), lower), upper)
    side = _label_alignment(x, at, 7)
    above = height < upper - 0.07 * (upper - lower)
    data = table(x=at, y=height, text=printable(text))
    label = {"type": "text", "fontSize": 11, "color": INK, "dy": -9 if above else 11} | side
    point = {"type": "point", "filled": True, "size": 70, "color": "white", "opacity": 1}
    panel["layer"] += [layer(data, label | halo, x=x, y=y, text="text") for halo in _HALO]
    panel["layer"].append(layer(data, point | {"stroke": INK, "strokeWidth": 2}, x=x, y=y))
