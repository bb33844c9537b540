"""From an answer to the bytes of its chart."""

import threading
from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np

from schemas.analyses.endpoints import CHART_WIDTH
from schemas.wire.codec import dump_json
from schemas.wire.record import Record
from service.reporting.charts.arms import arms_chart
from service.reporting.charts.bars import design_chart, evidence_chart
from service.reporting.charts.effects import effects_chart
from service.reporting.charts.parts import Chart, vega_lite_spec
from service.reporting.charts.paths import robustness_chart, sequential_chart
from service.reporting.charts.posterior import posterior_chart
from service.reporting.charts.predictions import predictions_chart

_CHARTS: dict[type[Record], Callable[[Any], Chart]] = {
    get_type_hints(chart)["answer"]: chart
    for chart in (
        evidence_chart,
        posterior_chart,
        effects_chart,
        arms_chart,
        predictions_chart,
        robustness_chart,
        sequential_chart,
        design_chart,
    )
}
_PNG_PIXELS_PER_INCH = 216
_renderer = threading.Lock()


def draw(answer: Record, chart_format: str, width: int = CHART_WIDTH) -> bytes:
    with np.errstate(all="ignore"):
        spec = dump_json(vega_lite_spec(_CHARTS[type(answer)](answer), width))
    if chart_format == "vega-lite":
        return spec
    # Imported here because it is large, and its threads must not start before a fork.
    import vl_convert

    with _renderer:
        if chart_format == "svg":
            return vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[]).encode()
        return vl_convert.vegalite_to_png(spec.decode(), ppi=_PNG_PIXELS_PER_INCH, allowed_base_urls=[])
