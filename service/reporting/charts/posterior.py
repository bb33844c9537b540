"""The prior and posterior densities, above a panel of their ratio."""

import math

import numpy as np

from schemas.analyses.posterior import Posterior, PosteriorAnswer
from schemas.wire.fields import Json
from service.reporting.charts import parts
from service.reporting.charts.parts import COLOURS, GREY, INK, Chart, colour_scale, layer, shorten, table, x_axis
from service.reporting.charts.studies import studies_chart
from service.reporting.numbers import estimate_text, level_text

_MAX_PANELS = 3
_STAGES = ("prior", "posterior")


def _density_panel(answer: PosteriorAnswer, found: Posterior, x: Json) -> Json:
    curve, (lower, upper) = found.curve, found.interval
    heights = np.array([curve.prior, curve.posterior])
    top = 1.1 * parts.max_height(curve.x, heights)
    y, heights = parts.height_axis("Density", top), np.minimum(heights, 2 * top)
    inside = np.array([lower, *curve.x[(curve.x > lower) & (curve.x < upper)], upper])
    inside = inside[(inside >= curve.x[0]) & (inside <= curve.x[-1])]
    shade = {"type": "area", "color": COLOURS[0], "opacity": 0.15, "clip": True}
    values = table(x=curve.x, y=heights[0], name="prior") + table(x=curve.x, y=heights[1], name="posterior")
    dashes = {"field": "name", "type": "nominal", "scale": {"domain": list(_STAGES), "range": [[5, 4], [1, 0]]}}
    colour = colour_scale(_STAGES, [GREY, COLOURS[0]])
    layers = [
        layer(table(x=inside, y=np.interp(inside, curve.x, heights[1])), shade, x=x, y=y),
        layer(values, {"type": "line", "clip": True}, x=x, y=y, color=colour, strokeDash=dashes),
    ]
    # Mark this hypothesis's point masses, and any point hypotheses, that fall within the range.
    notes = [
        (each.value, f"point mass: {each.prior_probability:.2g} → {each.posterior_probability:.2g}")
        for each in found.point_masses
    ]
    notes += [
        (rival.point_masses[0].value, shorten(rival.words))
        for rival in answer.posteriors
        if len(rival.point_masses) == 1 and not len(rival.curve.x)
    ]
    for line, (value, text) in enumerate([note for note in notes if curve.x[0] <= note[0] <= curve.x[-1]][:4]):
        layers += parts.labelled_rule(x, value, text, line)
    form = f"median {{}}, {level_text(answer.level)} interval (shaded) {{}} to {{}}"
    title = f"{shorten(found.words, parts.LONGEST_NAME)}: {estimate_text(found.median, found.interval, form)}"
    if sum(len(each.curve.x) > 0 for each in answer.posteriors) == 1:  # the subtitle then gives its estimate
        title = f"The {level_text(answer.level)} credible interval is shaded"
    return {"title": title, "height": 170, "layer": layers}


def _ratio_panel(found: Posterior, x: Json) -> Json:
    digits = np.asarray(found.curve.log_evidence_ratio) / math.log(10)
    upper = max(float(digits[np.isfinite(digits)].max(initial=0)), 0.5) * 1.15
    lower = -max(min(-float(np.nanmin(digits)), max(upper, 2)), 0.55)
    y = parts.log_axis("Evidence ratio", lower, upper)
    start, stop = x["scale"]["domain"]
    gains = [{"x": max(a, start), "x2": min(b, stop)} for a, b in found.support_intervals if b > start and a < stop]
    shade = {"type": "rect", "color": COLOURS[2], "opacity": 0.14}
    line = table(x=found.curve.x, y=np.clip(digits, 3 * lower, 2 * upper))
    curve = layer(line, {"type": "line", "color": INK, "clip": True}, x=x, y=y)
    layers = [layer(gains, shade, x=x, x2="x2"), parts.unit_rule(y), curve]
    return {"title": "Values whose ratio exceeds 1 (shaded) gained belief", "height": 110, "layer": layers}


def _points_panel(answer: PosteriorAnswer) -> Json:
    """Prior and posterior probabilities as bars, for when every prior is discrete."""
    masses: dict[tuple[float, str], float] = {}
    for hypothesis, found in zip(answer.hypotheses, answer.posteriors, strict=True):
        for each in found.point_masses:
            chances = (
                hypothesis.prior_probability * each.prior_probability,
                found.probability * each.posterior_probability,
            )
            for stage, chance in zip(_STAGES, chances, strict=True):
                masses[each.value, stage] = masses.get((each.value, stage), 0) + chance
    lower, upper = min(masses)[0], max(masses)[0]
    x = x_axis(answer.parameter.capitalize(), lower - (upper - lower) / 4, upper + (upper - lower) / 4)
    y, colour = parts.height_axis("Probability", 1), colour_scale(_STAGES, ["#B8B8B8", COLOURS[0]])
    layers = []
    for stage, offset in zip(_STAGES, (-7, 7), strict=True):
        rows = [{"x": value, "y": mass, "name": name} for (value, name), mass in masses.items() if name == stage]
        layers.append(layer(rows, {"type": "bar", "width": 14, "xOffset": offset}, x=x, y=y, color=colour))
    return {"height": 200, "layer": layers}


def posterior_chart(answer: PosteriorAnswer) -> Chart:
    if answer.studies:
        return studies_chart(answer)
    continuous = [each for each in answer.posteriors if len(each.curve.x)]
    likeliest = sorted(continuous, key=lambda each: -each.probability)[:_MAX_PANELS]
    panels = []
    for found in (each for each in continuous if each in likeliest):
        x = x_axis(answer.parameter.capitalize(), float(found.curve.x[0]), float(found.curve.x[-1]))
        panels += [_density_panel(answer, found, x), _ratio_panel(found, x)]
    title = f"Belief about the {answer.parameter}, before and after the data"
    subtitle = answer.summary
    if len(continuous) > len(likeliest):
        subtitle += f" These are the {len(likeliest)} most probable of {len(continuous)} hypotheses."
    return Chart(title, panels or [_points_panel(answer)], subtitle)
