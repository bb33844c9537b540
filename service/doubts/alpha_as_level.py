"""A significance level given as a confidence level."""

from collections.abc import Iterator

from schemas.analyses.request import Request
from schemas.data.means.estimate import EstimateData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, ask
from service.doubts.doubt import Doubt, Stage

_EFFECT = "The standard error would be far too large, and the evidence would vanish."
_CURE = "Give the interval's level, such as 0.95, and not α."


def _find(data: Summary, _request: Request) -> Iterator[Fault]:
    if isinstance(data, EstimateData) and data.ratio is not None and data.ci_level is not None:
        cure = Cure("Take it as α, and the level as 1 − α", {"ci_level": _complement})
        question = f"A level below 0.5 is probably α. {_EFFECT}"
        yield ask(("data", "ci_level"), question, _CURE, cure, where=data.ci_level < 0.5)


def _complement(alpha: float | None) -> float | None:
    """None where the level came from a text."""
    return alpha and round(1 - alpha, 12)


DOUBT = Doubt(
    code="alpha_as_level",
    stage=Stage.VALUES,
    find=_find,
    arises="A ratio's `ci_level` is below 0.5, so it is probably a significance level.",
    effect=_EFFECT,
    cure=_CURE,
    example={"data": {"type": "estimate", "ratio": 0.81, "ci_lower": 0.67, "ci_upper": 0.98, "ci_level": 0.05}},
)
