"""What the default hypotheses of a meta-analysis claim, in the words that sentences and charts use."""

import math
from collections.abc import Sequence

from schemas.priors import ContinuousPrior, MixturePrior, PointPrior, Prior
from schemas.wire.fields import short
from service.handlers.priors import PriorCandidate

_HETEROGENEITY = {"fixed": "no heterogeneity", "random": "heterogeneity"}
_LARGEST_LOG_RATIO = 50


def phrase_for(hypotheses: Sequence[PriorCandidate], null: Prior, measure: str | None) -> str | None:
    """What these hypotheses have in common. None if that does not pick them out from the four."""
    effects, spreads = (set(each) for each in zip(*(each.name.split() for each in hypotheses), strict=True))
    if len(hypotheses) != len(effects) * len(spreads):
        return None
    claims = [_effect(hypotheses[0].prior, null, measure)] if len(effects) == 1 else []
    claims += [_HETEROGENEITY[spreads.pop()]] if len(spreads) == 1 else []
    return " and ".join(claims) or None


def _range(prior: Prior) -> tuple[float, float]:
    if isinstance(prior, MixturePrior):
        lowers, uppers = zip(*(_range(each.prior) for each in prior.components), strict=True)
        return min(lowers), max(uppers)
    if isinstance(prior, PointPrior):
        return float(prior.value), float(prior.value)
    assert isinstance(prior, ContinuousPrior)
    lower, upper = prior.support
    if prior.keeps_outside:
        return lower, upper
    lower = lower if prior.lower is None else max(lower, float(prior.lower))
    return lower, upper if prior.upper is None else min(upper, float(prior.upper))


def _effect(prior: Prior, null: Prior, measure: str | None) -> str:
    """A one-sided prior names its side. The bounds of a log ratio are given as ratios."""
    (lower, upper), (null_lower, null_upper) = _range(prior), _range(null)
    ends = [each for each in (lower, upper, null_lower, null_upper) if math.isfinite(each)]
    noun, is_ratio = "an effect", False
    if measure and measure.startswith("log_") and all(abs(each) < _LARGEST_LOG_RATIO for each in ends):
        name = measure.removeprefix("log_").replace("_", " ")
        noun, is_ratio = f"{'an' if name[0] in 'aeiou' else 'a'} {name}", True

    def shown(value: float) -> str:
        """A bound that is short enough to have been typed keeps its digits."""
        value = math.exp(value) if is_ratio else value
        return short(value if math.isclose(float(f"{value:.6g}"), value) else float(f"{value:.3g}"))

    if lower == upper:
        return f"{noun} of {shown(lower)}" if lower else "no effect"
    if lower < null_lower and upper > null_upper:
        if null_lower < null_upper:
            return f"{noun} outside {shown(null_lower)} to {shown(null_upper)}"
        if math.isinf(lower) and math.isinf(upper):
            return f"{noun} other than {shown(null_lower)}" if null_lower else "an effect"
    if math.isfinite(lower) and math.isfinite(upper):
        return f"{noun} between {shown(lower)} and {shown(upper)}"
    bound, side, sign = (lower, "above", "positive") if math.isfinite(lower) else (upper, "below", "negative")
    if math.isinf(bound):
        return "an effect of any size"
    return f"{noun} {side} {shown(bound)}" if bound or is_ratio else f"a {sign} effect"
