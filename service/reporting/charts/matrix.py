"""A correlation matrix, with each pair coloured by its evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from schemas.analyses.evidence import STRENGTHS
from schemas.hypotheses import Pair
from schemas.wire.fields import Json
from service.reporting.charts.parts import INK, LONGEST_NAME, Chart, labels_for, layer, shorten
from service.reporting.numbers import ratio_text

# Tints of the two sides' colours in the other charts, from substantial to decisive.
_FOR, _AGAINST = ("#F7DCC7", "#EDB085", "#E07F33"), ("#CFE4F1", "#94C4DF", "#4D9CC9")
_UNDECIDED, _NO_RESULT = "#F2F2F2", "#BBBBBB"
_PIXELS_FOR_COEFFICIENT, _PIXELS_FOR_FACTOR, _PIXELS_FOR_LABEL = 28, 56, 9


class Cell(NamedTuple):
    x: str
    y: str
    coefficient: float | None
    log_bayes_factor: float | None
    favors: str | None
    strength: str | None


def matrix_chart(
    symbol: str, names: Sequence[str], groups: Mapping[str, Sequence[Cell]], pair: Pair, width: int
) -> Chart:
    """`groups` has the cells of each panel under its caption, which is empty if there is only one."""
    side = width / (len(names) - 1)
    shown = ""
    if side >= _PIXELS_FOR_COEFFICIENT:
        shown = f" Each cell shows {symbol}" + (", and below it that factor." if side >= _PIXELS_FOR_FACTOR else ".")
    top, bottom = (shorten(each, LONGEST_NAME) for each in pair.words)
    subtitle = f"The colour is the Bayes factor for {top} over {bottom}.{shown}"
    panels = [_panel(names, cells, pair, side) | ({"title": title} if title else {}) for title, cells in groups.items()]
    return Chart("The evidence for each correlation", panels, subtitle)


def _panel(names: Sequence[str], cells: Sequence[Cell], pair: Pair, side: float) -> Json:
    labels, sides = labels_for(names, 24), {pair.numerator: "for", pair.denominator: "against"}
    colours = {
        f"{strength}, {name}": colour
        for name, tints in zip(sides.values(), (_FOR, _AGAINST), strict=True)
        for strength, colour in zip(STRENGTHS[:0:-1], tints[::-1], strict=True)
    } | {"bare mention": _UNDECIDED}
    rows = []
    for cell in cells:
        row = {"x": labels[cell.x], "y": labels[cell.y], "evidence": "no result", "coefficient": "", "factor": ""}
        if cell.coefficient is None or cell.log_bayes_factor is None:
            colours["no result"] = _NO_RESULT
        else:
            verdict = f"{cell.strength}, {sides.get(cell.favors or '')}"
            row["evidence"] = verdict if verdict in colours else "bare mention"
            row["coefficient"] = f"{cell.coefficient:z.2f}".replace("-", "−")
            row["factor"] = ratio_text(cell.log_bayes_factor)
        rows.append(row)

    def axis(field: str, domain: list[str], angle: int) -> Json:
        step = -int(-_PIXELS_FOR_LABEL // side)
        style = {"title": None, "domain": False, "ticks": step > 1, "labelAngle": angle, "values": domain[::step]}
        return {"field": field, "type": "nominal", "scale": {"domain": domain}, "axis": style | {"labelPadding": 4}}

    order = list(labels.values())
    place = {"x": axis("x", order[:-1], -45 if side >= _PIXELS_FOR_COEFFICIENT else -90), "y": axis("y", order[1:], 0)}
    scale = {"domain": list(colours), "range": list(colours.values())}
    colour = {"field": "evidence", "type": "nominal", "scale": scale, "legend": {"columns": 3}}
    edge = {"stroke": "white", "strokeWidth": 1} if side >= _PIXELS_FOR_LABEL else {}
    layers = [layer(rows, {"type": "rect"} | edge, **place, color=colour)]
    text = {"type": "text", "color": INK}
    if side >= _PIXELS_FOR_FACTOR:
        layers.append(layer(rows, text | {"fontSize": 13, "dy": -7}, **place, text="coefficient"))
        layers.append(layer(rows, text | {"fontSize": 10, "dy": 9}, **place, text="factor"))
    elif side >= _PIXELS_FOR_COEFFICIENT:
        layers.append(layer(rows, text | {"fontSize": 10}, **place, text="coefficient"))
    return {"height": min(side, _PIXELS_FOR_FACTOR) * (len(names) - 1), "layer": layers}
