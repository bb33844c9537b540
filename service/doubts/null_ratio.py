"""A null ratio of 1, given where priors are on the log of the ratio."""

from collections.abc import Iterator

from schemas.analyses.request import Request
from schemas.data.means.estimate import EstimateData
from schemas.data.summary import Summary
from schemas.hypotheses import PriorHypothesis
from schemas.wire.faults import Cure, Fault, ask
from service.doubts.doubt import Doubt, Stage

_EFFECT = "Priors are on the log of the ratio, where no effect is 0, not 1. A point at 1 is a ratio of 2.72."
_CURE = "For no effect, give a `value` of 0."


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if isinstance(data, EstimateData) and data.ratio is not None:
        for index, hypothesis in enumerate(request.hypotheses or ()):
            if isinstance(hypothesis, PriorHypothesis) and hypothesis.prior.parameters() == {"value": 1}:
                yield ask(("hypotheses", index, "prior", "value"), _EFFECT, _CURE, Cure("Test no effect", {"value": 0}))


DOUBT = Doubt(
    code="null_ratio",
    stage=Stage.MODEL,
    find=_find,
    arises="A hypothesis about an estimate's `ratio` is a point at 1.",
    effect=_EFFECT,
    cure=_CURE,
    example={
        "data": {"type": "estimate", "ratio": 0.81, "ci_lower": 0.67, "ci_upper": 0.98},
        "hypotheses": [
            {"name": "none", "prior": {"type": "point", "value": 1}},
            {"name": "some", "prior": {"type": "normal", "sd": 0.5}},
        ],
    },
)
