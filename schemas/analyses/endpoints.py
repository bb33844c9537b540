"""The table of analyses, from which the routes, the spec and the command line are built."""

from collections.abc import Iterator
from typing import NamedTuple

from schemas.analyses.arms import ArmsAnswer
from schemas.analyses.design import DesignAnswer, DesignRequest
from schemas.analyses.effects import EffectsAnswer
from schemas.analyses.evidence import EvidenceAnswer, EvidenceRequest
from schemas.analyses.posterior import PosteriorAnswer, PosteriorRequest
from schemas.analyses.predictions import PredictionsAnswer, PredictionsRequest
from schemas.analyses.request import Request
from schemas.analyses.robustness import RobustnessAnswer, RobustnessRequest
from schemas.analyses.sequential import SequentialAnswer, SequentialRequest
from schemas.wire.faults import Fault
from schemas.wire.fields import Choice, Whole
from schemas.wire.record import Record, wire

CHART_FORMATS = {"svg": "image/svg+xml", "png": "image/png", "vega-lite": "application/json"}
"""The media type of each chart format."""
CHART_WIDTH = 480
CHART_TYPES = ("forest", "funnel")
"""The charts of a meta-analysis's posterior. Every other answer has only one chart."""
REPORT_MEDIA_TYPE = "text/plain"


class AnalysisQuery(Record):
    """The query parameters of an analysis."""

    format: str = wire(
        Choice("json", "report", *CHART_FORMATS),
        "The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.",
        "json",
    )
    width: int = wire(Whole(160, 1200), "The width of the chart's panels, in pixels.", CHART_WIDTH)
    chart: str | None = wire(
        Choice(*CHART_TYPES), "For the posterior of a meta-analysis, which plot to draw. Default: `forest`.", None
    )

    def check_chart(self) -> Iterator[Fault]:
        if self.chart and self.format not in CHART_FORMATS:
            yield Fault(("format",), f"`chart` needs a chart's format: {', '.join(CHART_FORMATS)}. Add one.")


class Endpoint(NamedTuple):
    name: str
    summary: str
    request: type[Request]
    answer: type[Record]
    other_answers: tuple[type[Record], ...] = ()
    """The answers that some data types give instead."""

    @property
    def path(self) -> str:
        return f"/v1/{self.name}"

    @property
    def takes_tables(self) -> bool:
        """Whether its data may be a table file."""
        return self.name in ("evidence", "posterior", "robustness")


ENDPOINTS = {
    endpoint.name: endpoint
    for endpoint in (
        Endpoint("evidence", "How strongly do the data favor each hypothesis?", EvidenceRequest, EvidenceAnswer),
        Endpoint(
            "posterior",
            "Which values of the parameter gained belief?",
            PosteriorRequest,
            PosteriorAnswer,
            (EffectsAnswer, ArmsAnswer),
        ),
        Endpoint("predictions", "What did each hypothesis predict?", PredictionsRequest, PredictionsAnswer),
        Endpoint("robustness", "Does the conclusion survive another prior?", RobustnessRequest, RobustnessAnswer),
        Endpoint("sequential", "Can we stop collecting?", SequentialRequest, SequentialAnswer),
        Endpoint("design", "How many subjects do we need?", DesignRequest, DesignAnswer),
    )
}
