"""Ratios sent to a meta-analysis in place of their logs."""

from collections.abc import Iterator
from statistics import median

from schemas.analyses.request import Request
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.meta.study import AS_RATIOS
from schemas.data.summary import Summary
from schemas.wire.faults import Fault, ask
from service.doubts.doubt import Doubt, Stage

_LEAST_MEDIAN = 0.6
"""Empirical: ratios seldom have a lower median, and their logs seldom a higher one."""

_EFFECT = "Read as a log, a ratio of 1 is a large effect, and a ratio below 1 has the wrong direction."
_CURE = (
    "Give each ratio as `ratio`, with `ci_lower` and `ci_upper`; in a file, name its column with `column.ratio=NAME`. "
    "Or give its natural log as `yi`, and the squared standard error of that log as `vi`."
)


def _find(data: Summary, _request: Request) -> Iterator[Fault]:
    if not (isinstance(data, MetaAnalysisData) and data.parameter.is_log_ratio):
        return
    estimates = [study.estimate for study in data.studies if study.estimate is not None]
    lower_ends = [study.ci_lower or 0 for study in data.studies if study.estimate is not None]
    if estimates and min(estimates) > 0 and (median(estimates) >= _LEAST_MEDIAN or min(lower_ends) > 0):
        seen = (
            f"Every estimate is positive, with a median of {median(estimates):.3g}, so they could be ratios, not logs."
        )
        # A standard error beside a ratio could be the ratio's or its log's, so only intervals are converted.
        cures = [AS_RATIOS] if min(lower_ends) > 0 else []
        yield ask(("data", "studies"), f"{seen} {_EFFECT}", _CURE, *cures)


DOUBT = Doubt(
    code="log_scale",
    stage=Stage.VALUES,
    find=_find,
    arises=(
        f"In a meta-analysis of a log ratio, every `estimate` is positive and their median is {_LEAST_MEDIAN} or "
        "more, or every interval lies above 0. They could be the ratios themselves."
    ),
    effect=_EFFECT,
    cure=_CURE,
    example={
        "data": {
            "type": "meta_analysis",
            "measure": "log_odds_ratio",
            "studies": [{"estimate": 0.91, "se": 0.2}, {"estimate": 1.12, "se": 0.15}, {"estimate": 1.03, "se": 0.3}],
        }
    },
)
