"""The studies of a meta-analysis against their standard errors, as a funnel plot with contours of significance."""

import numpy as np
from scipy import special

from schemas.analyses.posterior import PosteriorAnswer
from service.reporting.charts.forest import ForestRow, forest_axis, ratio_axis
from service.reporting.charts.parts import COLOURS, Chart, colour_scale, layer, number, table
from service.reporting.meta import Scale, measure_name
from service.reporting.numbers import estimate_text
from service.reporting.words import capitalized

_CONTOURS = (("p .01 to .05", 0.01, "#C4C4C4"), ("p .05 to .10", 0.05, "#9C9C9C"), ("p above .10", 0.1, "#FFFFFF"))
"""Each region's name, the two-sided p at its outer edge, and its shade. Each is drawn over the one before."""
_BEYOND = ("p below .01", "#ECECEC")


def funnel_chart(answer: PosteriorAnswer) -> Chart:
    estimates, errors = np.array([(each.estimate, each.se) for each in answer.studies or ()]).T
    bottom = 1.08 * float(errors.max())
    reaches = [-float(special.ndtri(p / 2)) * bottom for _, p, _ in _CONTOURS]
    centres = [answer.effect.median] if answer.effect else []
    ends = [min(-reaches[0], estimates.min(), *centres), max(reaches[0], estimates.max(), *centres)]
    scale = Scale.of(answer.measure, ends)
    if scale.kind == "correlation":  # the standard errors are those of z
        scale = Scale(measure_name(answer.measure))
    span, title = [ForestRow("", *scale.estimate(0.0, ends))], capitalized(scale.name)
    x = ratio_axis(f"{title} (log scale)", span) if scale.kind == "ratio" else forest_axis(title, span)
    y = number(
        "y",
        f"Standard error{' of the log' * (scale.kind == 'ratio')}",
        scale={"domain": [0, bottom], "reverse": True, "nice": False},
        axis={"tickCount": 6, "format": "~g"},
    )
    shade = colour_scale(
        [_BEYOND[0], *(name for name, _, _ in _CONTOURS)], [_BEYOND[1], *(colour for _, _, colour in _CONTOURS)]
    ) | {"legend": {"symbolType": "square", "symbolStrokeColor": "#555555", "symbolStrokeWidth": 0.5}}
    left, right = x["scale"]["domain"]
    regions = [table(y=[0, bottom], x=left, x2=right, name=_BEYOND[0])]
    for (name, _, _), reach in zip(_CONTOURS, reaches, strict=True):
        lower, upper = ([scale.shown(0), scale.shown(side * reach)] for side in (-1, 1))
        regions.append(table(y=[0, bottom], x=lower, x2=upper, name=name))
    area = {"type": "area", "orient": "horizontal", "opacity": 1}
    layers = [layer(region, area, x=x, x2="x2", y=y, color=shade) for region in regions]
    subtitle = "Shading gives a study's two-sided p value. A gap where p is large suggests unpublished studies."
    if answer.effect:
        line = {"type": "rule", "color": COLOURS[1], "strokeWidth": 1.5, "strokeDash": [5, 3]}
        layers.append(layer(table(x=scale.shown(answer.effect.median)), line, x=x))
        effect = estimate_text(*scale.estimate(answer.effect.median, answer.effect.interval))
        adjusted = f"{'not ' * (not answer.publication_bias)}adjusted for publication bias"
        subtitle += f" The dashed line is the overall {scale.name} {answer.condition}, {effect}, {adjusted}."
    size = 45 if len(errors) <= 100 else 14
    point = {"type": "point", "filled": True, "color": COLOURS[0], "opacity": 0.8, "size": size}
    layers.append(layer(table(x=[scale.shown(each) for each in estimates.tolist()], y=errors), point, x=x, y=y))
    return Chart("Funnel plot", [{"height": 320, "layer": layers}], subtitle)
