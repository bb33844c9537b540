"""The studies of a meta-analysis, their overall effect and its prediction interval, as a forest plot."""

import math
from collections.abc import Sequence

from schemas.analyses.posterior import PosteriorAnswer, StudyInterval
from schemas.wire.fields import Json
from service.reporting.charts.forest import ForestRow, forest_axis, forest_panel, null_rule, ratio_axis
from service.reporting.charts.parts import COLOURS, Chart, layer, number, table
from service.reporting.meta import Scale, heterogeneity_sentences
from service.reporting.numbers import level_text
from service.reporting.words import capitalized

_MAX_LABELLED = 100
"""More studies than this are ranked in a panel of fixed height, without their labels."""
_LONGEST_LABEL = 60


def studies_chart(answer: PosteriorAnswer) -> Chart:
    studies, level = answer.studies or (), level_text(answer.level)
    intervals = [each.interval for each in (*studies, answer.effect, answer.prediction) if each]
    scale = Scale.of(answer.measure, (end for interval in intervals for end in interval))
    rows, overall = _study_rows(studies, scale), _overall_rows(answer, scale)
    drawn = [row for row in rows + overall if not row.is_heading]
    decimals = _shared_decimals(drawn, scale)
    rows, overall = ([row._replace(decimals=decimals) for row in each] for each in (rows, overall))
    title, null = capitalized(scale.name), scale.shown(0)
    x = ratio_axis(f"{title} (log scale)", drawn) if scale.kind == "ratio" else forest_axis(title, drawn)
    if len(studies) <= _MAX_LABELLED:
        rows += [ForestRow.heading(""), *overall] if overall else []
        panels = [forest_panel(None, rows, x, null, most_rows=len(rows), longest=_LONGEST_LABEL)]
    else:
        panels = [_ranked_panel([row for row in rows if not row.is_heading], x, null)]
        panels += [forest_panel(None, overall, x, null)] if overall else []
    notes = [f"Studies have {level} confidence intervals."]
    if answer.effect:
        notes.append(
            f"The diamond is the posterior median {answer.condition}, with its {level} credible interval. "
            f"It is {'not ' * (not answer.publication_bias)}adjusted for publication bias."
        )
    return Chart("Forest plot", panels, " ".join([*notes, *heterogeneity_sentences(answer)]))


def _shared_decimals(rows: Sequence[ForestRow], scale: Scale) -> int | None:
    """Enough for two digits of the narrowest interval's width. None where the numbers need exponents.

    A ratio's interval can be wide while the ratio is near 0, so ratios also keep two digits of their own.
    """
    narrowest = min(row.interval[1] - row.interval[0] for row in rows)
    if scale.kind == "ratio":
        narrowest = min(narrowest, 0.1, *(row.estimate for row in rows if not math.isnan(row.estimate)))
    if narrowest > 1e-4 and all(abs(end) < 1e6 for row in rows for end in row.interval):
        return max(1 - math.floor(math.log10(narrowest)), 0)
    return None


def _label(text: str) -> str:
    """A long label keeps its end, where the year or the number of the experiment is."""
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 21]}…{text[-20:]}"


def _study_rows(studies: Sequence[StudyInterval], scale: Scale) -> list[ForestRow]:
    """Each cluster's studies go together, under its name. A point's area grows with the study's precision."""
    clusters: dict[str | None, list[ForestRow]] = {}
    least = min(each.se for each in studies)
    for each in studies:
        row = ForestRow(
            _label(each.label), *scale.estimate(each.estimate, each.interval), area=20 + 90 * (least / each.se) ** 2
        )
        clusters.setdefault(each.cluster, []).append(row)
    rows = []
    for name, members in clusters.items():
        rows += members if name is None else [ForestRow.heading(_label(f"Cluster: {name}")), *members]
    return rows


def _overall_rows(answer: PosteriorAnswer, scale: Scale) -> list[ForestRow]:
    rows = []
    if effect := answer.effect:
        rows.append(
            ForestRow(f"Overall {scale.name}", *scale.estimate(effect.median, effect.interval), is_overall=True)
        )
    if prediction := answer.prediction:
        interval = scale.estimate(prediction.median, prediction.interval)[1]
        rows.append(ForestRow("Prediction interval", math.nan, interval, is_overall=True))
    return rows


def _ranked_panel(rows: Sequence[ForestRow], x: Json, null: float) -> Json:
    ranked = sorted(rows, key=lambda row: row.estimate)
    data = table(
        y=list(range(len(ranked))),
        x=[row.estimate for row in ranked],
        lower=[row.interval[0] for row in ranked],
        upper=[row.interval[1] for row in ranked],
    )
    y = number("y", axis=None, scale={"domain": [len(ranked), -1], "nice": False})
    rule = {"type": "rule", "color": COLOURS[0], "opacity": 0.35, "strokeWidth": min(1, 420 / len(ranked))}
    layers = [
        layer(data, rule, y=y, x=x | {"field": "lower"}, x2="upper"),
        layer(data, {"type": "point", "filled": True, "color": COLOURS[0], "opacity": 1, "size": 6}, y=y, x=x),
        null_rule(null, x),
    ]
    return {"title": f"All {len(ranked):,} studies, in order of their estimates", "height": 420, "layer": layers}
