"""A ratio for one unit of a predictor, tested with the prior for two groups."""

from collections.abc import Iterator
from statistics import median

from schemas.analyses.request import Request
from schemas.data.means.estimate import EstimateData
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.summary import Summary
from schemas.hypotheses import ParameterTest
from schemas.wire.faults import Fault, ask
from service.doubts.doubt import Doubt, Stage

_SMALLEST_SE = 0.02
"""Two equal groups need 10,000 events for a log hazard ratio this precise."""

_EFFECT = "The default prior is for two groups. It is far too wide for one year or one point, and so favors no effect."
_OWN_SCALE = "The prior needs a scale that suits one unit."
_CURE = (
    "Give `test.scale`: the size of log ratio that H1 expects for one unit. For a predictor whose standard deviation "
    "is s units, 0.5 / s matches the default. For two very large groups, the default is 1."
)


def _has_default_prior(request: Request) -> bool:
    test = request.test
    has_own = isinstance(test, ParameterTest) and (test.scale is not None or test.prior is not None)
    return request.hypotheses is None and not has_own


def _find(data: Summary, request: Request) -> Iterator[Fault]:
    if isinstance(data, MetaAnalysisData) and _has_default_prior(request):
        errors = [study.statistic.se for study in data.studies if study.ratio is not None]
        if errors and median(errors) < _SMALLEST_SE:
            seen = "Most of these ratios are so precise that they are probably for one unit of a predictor."
            yield ask(("test", "scale"), f"{seen} {_EFFECT} {_OWN_SCALE}", _CURE)
    if not (isinstance(data, EstimateData) and data.ratio is not None and _has_default_prior(request)):
        return
    if data.per_unit:
        yield ask(("test", "scale"), f"This ratio is for one unit of a predictor. {_EFFECT} {_OWN_SCALE}", _CURE)
    elif data.per_unit is None:
        seen = "This ratio is so precise that it is probably for one unit of a predictor."
        yield ask(("test", "scale"), f"{seen} {_EFFECT} {_OWN_SCALE}", _CURE, where=data.statistic.se < _SMALLEST_SE)


DOUBT = Doubt(
    code="per_unit",
    stage=Stage.MODEL,
    find=_find,
    arises=(
        f'A ratio is "per" some unit, or its log has a standard error under {_SMALLEST_SE}, '
        "and the default prior is used."
    ),
    effect=_EFFECT,
    cure=_CURE,
    example={"data": {"type": "estimate", "ratio": 1.019, "ci_lower": 1.001, "ci_upper": 1.037}},
)
