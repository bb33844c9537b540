"""From an answer to the bytes of its chart."""

import re
import sys
import threading
from collections.abc import Callable
from typing import Any, get_type_hints

import numpy as np

from schemas.analyses.endpoints import CHART_WIDTH
from schemas.analyses.posterior import PosteriorAnswer
from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.record import Record
from service.reporting.charts.arms import arms_chart
from service.reporting.charts.bars import design_chart, evidence_chart
from service.reporting.charts.effects import effects_chart
from service.reporting.charts.funnel import funnel_chart
from service.reporting.charts.parts import Chart, vega_lite_spec
from service.reporting.charts.paths import robustness_chart, sequential_chart
from service.reporting.charts.posterior import posterior_chart
from service.reporting.charts.predictions import predictions_chart
from service.reporting.charts.studies import studies_chart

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
_CHARTS_OF_STUDIES = {"forest": studies_chart, "funnel": funnel_chart}
_PNG_PIXELS_PER_INCH = 216
_LEAST_ADDRESS_SPACE_GB = 80
"""The renderer's JavaScript engine, V8, reserves 64 GB that it never fills. The rest is for the process itself."""
_renderer = threading.Lock()


def _require_address_space() -> None:
    """V8 aborts the whole process if its reservation fails, so the limit is checked first."""
    if sys.platform == "linux":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY and limit < _LEAST_ADDRESS_SPACE_GB * 2**30:
            detail = (
                f"An SVG or PNG chart needs {_LEAST_ADDRESS_SPACE_GB} GB of address space, though little memory, and "
                f"`ulimit -v` allows this process {limit / 2**30:.3g} GB. Ask for the chart as Vega-Lite, or have the "
                "memory capped with `ulimit -d` or a container's limit in its place."
            )
            raise InvalidRequestError(Fault((), detail, code="not_computable"))


def _chart_of(answer: Record, chart_type: str | None) -> Chart:
    if chart_type is None:
        return _CHARTS[type(answer)](answer)
    if not (isinstance(answer, PosteriorAnswer) and answer.studies):
        detail = (
            f"A {chart_type} plot is drawn from the `posterior` of a `meta_analysis`. Ask for that analysis, or name "
            "no plot to get this answer's own chart."
        )
        raise InvalidRequestError(Fault(("chart",), detail))
    return _CHARTS_OF_STUDIES[chart_type](answer)


def draw(answer: Record, chart_format: str, width: int = CHART_WIDTH, chart_type: str | None = None) -> bytes:
    with np.errstate(all="ignore"):
        return render(_chart_of(answer, chart_type), chart_format, width)


def render(chart: Chart, chart_format: str, width: int = CHART_WIDTH) -> bytes:
    spec = dump_json(vega_lite_spec(chart, width))
    if chart_format == "vega-lite":
        return spec
    _require_address_space()
    # Imported here because it is large, and its threads must not start before a fork.
    import vl_convert

    with _renderer:
        if chart_format == "svg":
            return _with_clips_from_1(vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])).encode()
        return vl_convert.vegalite_to_png(spec.decode(), ppi=_PNG_PIXELS_PER_INCH, allowed_base_urls=[])


def _with_clips_from_1(svg: str) -> str:
    """Vega goes on numbering clipping paths from one chart to the next, so the same chart would differ each time."""
    numbers: dict[str, int] = {}
    clip = r'(?:(?<= clip-path="url\(#clip)|(?<=<clipPath id="clip))\d+'
    return re.sub(clip, lambda found: str(numbers.setdefault(found[0], len(numbers) + 1)), svg)
