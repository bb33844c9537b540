"""A generic forest plot: one row for each estimate, with its interval."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schemas.wire.fields import Json
from service.reporting.charts.parts import COLOURS, GREY, INK, layer, number, table, wrapped_labels, x_axis
from service.reporting.numbers import estimate_text

MAX_ROWS = 40
_ROW_HEIGHT, _LINE_HEIGHT = 20, 12
_MOST_TICKS = 8
_NEARLY_LINEAR = 4
"""A log axis whose ends are within this factor has ticks at equal steps."""


class ForestRow(NamedTuple):
    label: str
    estimate: float
    interval: Sequence[float]
    is_overall: bool = False
    """Whether it is a summary of the other rows, drawn as a diamond."""
    area: float = 50
    """Of its point, in square pixels."""
    decimals: int | None = None
    """By default, as many as its own interval warrants."""

    @classmethod
    def heading(cls, label: str) -> "ForestRow":
        return cls(label, math.nan, (math.nan, math.nan))

    @property
    def is_heading(self) -> bool:
        return math.isnan(self.estimate) and not self.is_overall

    @property
    def text(self) -> str:
        """An overall row with no estimate is an interval alone."""
        if self.is_heading:
            return ""
        is_alone = math.isnan(self.estimate)
        estimate, form = (self.interval[0], "[{1}, {2}]") if is_alone else (self.estimate, "{} [{}, {}]")
        if self.decimals is None:
            return estimate_text(estimate, self.interval, form)
        return form.format(*(f"{each:z.{self.decimals}f}" for each in (estimate, *self.interval)))


def forest_axis(title: str, rows: Iterable[ForestRow], null: float | None = 0.0) -> Json:
    """An axis that covers these rows and the null value. Only panels with the same units may share it."""
    values = [value for row in rows for value in (row.estimate, *row.interval) if math.isfinite(value)]
    values += [] if null is None else [null]
    lower, upper = min(values, default=0.0), max(values, default=0.0)
    margin = 0.04 * (upper - lower)
    return x_axis(title, lower - margin, upper + margin)


def ratio_axis(title: str, rows: Iterable[ForestRow]) -> Json:
    """A log axis that covers these ratios and 1."""
    logs = [0.0, *(math.log(end) for row in rows for end in row.interval)]
    margin = 0.04 * (max(logs) - min(logs))
    lower, upper = math.exp(min(logs) - margin), math.exp(max(logs) + margin)
    x = x_axis(title, lower, upper, log=True)
    x["axis"]["values"] = [tick for tick in _ratio_ticks(lower, upper) if lower <= tick <= upper]
    return x


def _ratio_ticks(lower: float, upper: float) -> list[float]:
    """Round values that include 1. Vega's own ticks leave a narrow log axis with hardly a label."""
    if upper < _NEARLY_LINEAR * lower:
        power = 10.0 ** math.floor(math.log10((upper - lower) / _MOST_TICKS))
        step = next(each * power for each in (1, 2, 5, 10) if (upper - lower) / (each * power) <= _MOST_TICKS)
        return [1 + step * each for each in range(-_MOST_TICKS, _MOST_TICKS + 1)]
    decades = math.log10(upper / lower)
    stride = math.ceil(decades / _MOST_TICKS)
    leading = (1, 1.5, 2, 3, 5, 7) if decades < 1.2 else (1, 2, 5) if decades < 3 else (1,)
    return [each * 10.0 ** (stride * power) for power in range(-_MOST_TICKS, _MOST_TICKS + 1) for each in leading]


def null_rule(null: float, x: Json) -> Json:
    return layer(table(x=null), {"type": "rule", "color": GREY, "strokeDash": [3, 3]}, x=x)


def forest_panel(
    title: str | None,
    rows: Sequence[ForestRow],
    x: Json,
    null: float | None = 0.0,
    *,
    most_rows: int = MAX_ROWS,
    longest: int = 36,
) -> Json:
    """Draws the first `most_rows` rows and any overall rows. The title says when rows are left out.

    Labels are wrapped at `longest` characters.
    """
    shown = [row for at, row in enumerate(rows) if at < most_rows or row.is_overall]
    if len(shown) < len(rows):
        title = f"{title} (the first {most_rows} of {sum(not row.is_overall for row in rows):,})"
    # Rows are positioned by index, since labels may repeat.
    names = wrapped_labels(dict.fromkeys(row.label for row in shown), longest)
    breaks = max((label.count("\n") for label in names.values()), default=0)
    start, stop = x["scale"]["domain"]
    data = table(
        row=list(range(len(shown))),
        label=[names[row.label] for row in shown],
        x=[row.estimate for row in shown],
        lower=[max(row.interval[0], start) for row in shown],
        upper=[min(row.interval[1], stop) for row in shown],
        text=[row.text for row in shown],
        shape=["diamond" if row.is_overall else "circle" for row in shown],
        size=[150 if row.is_overall else row.area for row in shown],
    )
    y = {"field": "row", "type": "ordinal", "axis": None}
    shape = {"field": "shape", "type": "nominal", "scale": None}
    point = {"type": "point", "filled": True, "color": COLOURS[0], "opacity": 1}
    words = {"type": "text", "fontSize": 11, "color": INK}
    lift = f"-{_LINE_HEIGHT / 2} * (length(split(datum.label, '\\n')) - 1)"  # centres a wrapped label on its row
    label = words | {
        "align": "right",
        "x": 0,
        "dx": -8,
        "lineBreak": "\n",
        "lineHeight": _LINE_HEIGHT,
        "dy": {"expr": lift},
    }
    bold = [each for each, row in zip(data, shown, strict=True) if row.is_heading or row.is_overall]
    layers = [
        layer(data, {"type": "rule", "color": COLOURS[0], "strokeWidth": 2}, y=y, x=x | {"field": "lower"}, x2="upper"),
        layer(data, point, y=y, x=x, shape=shape, size=number("size", scale=None)),
        layer([each for each in data if each not in bold], label, y=y, text="label"),
        layer(data, words | {"align": "left", "x": "width", "dx": 8}, y=y, text="text"),
    ]
    if bold:
        layers.append(layer(bold, label | {"fontWeight": "bold"}, y=y, text="label"))
    if null is not None:
        layers.insert(0, null_rule(null, x))
    height = (_ROW_HEIGHT + _LINE_HEIGHT * breaks) * len(shown)
    return ({"title": title} if title else {}) | {"height": height, "layer": layers}
