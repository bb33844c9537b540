"""What the default hypotheses of a meta-analysis claim, in the words that sentences and charts use."""

from collections.abc import Sequence

from schemas.priors import Prior
from service.handlers.phrases import EFFECT, Wording, claim_of, with_article
from service.handlers.priors import PriorCandidate

_HETEROGENEITY = {"fixed": "no heterogeneity", "random": "heterogeneity"}


def phrase_for(hypotheses: Sequence[PriorCandidate], null: Prior, measure: str | None) -> str | None:
    """What these hypotheses have in common. None if that does not pick them out from the four."""
    effects, spreads = (set(each) for each in zip(*(each.name.split() for each in hypotheses), strict=True))
    if len(hypotheses) != len(effects) * len(spreads):
        return None
    first = hypotheses[0]
    claims = [claim_of(first.prior, null, first.parameter, _wording(measure))] if len(effects) == 1 else []
    claims += [_HETEROGENEITY[spreads.pop()]] if len(spreads) == 1 else []
    return " and ".join(claims) or None


def _wording(measure: str | None) -> Wording:
    if not (measure and measure.startswith("log_")):
        return EFFECT
    ratio = with_article(measure.removeprefix("log_").replace("_", " "))
    return Wording(ratio, EFFECT.zero, EFFECT.nonzero, is_log_ratio=True)
