"""What the default hypotheses about a parameter claim, in the words that sentences and charts use."""

import math
from collections.abc import Callable
from typing import NamedTuple

from schemas.data.ranks.rank_tests import SignedRankData
from schemas.data.summary import Names, ParameterSummary
from schemas.parameter import Parameter
from schemas.priors import ContinuousPrior, MixturePrior, PointPrior, Prior
from schemas.wire.fields import short, to_shown_digits

_LARGEST_LOG_RATIO = 50
_SIDES = ("higher", "lower")


class Wording(NamedTuple):
    """Noun phrases for the claims about one parameter. Without one, a claim is put in terms of `quantity`."""

    quantity: str
    """Such as "an odds ratio", which is followed by "above 1" or "between 0.8 and 1.25"."""
    zero: str | None = None
    nonzero: str | None = None
    positive: str | None = None
    negative: str | None = None
    is_log_ratio: bool = False
    """Whether `quantity` is the exponential of the parameter."""
    offset: float = 0.0
    """The value of `quantity` where the parameter is 0."""
    about: str = ""
    """The columns and groups, to follow a claim in terms of `quantity`."""


EFFECT = Wording("an effect", "no effect", "an effect", "a positive effect", "a negative effect")


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def wording_of(data: ParameterSummary) -> Wording:
    parameter, names = data.parameter, data.names
    quantity = with_article(parameter.name.removeprefix("log "))
    about = f" for {names.outcome}" if names.outcome else ""
    if parameter.name.endswith("correlation"):
        pair = " and ".join(names.variables)
        named = parameter.name + (pair and f" between {pair}")
        signed = f"a positive {named}", f"a negative {named}"
        return Wording(quantity, f"no {parameter.name}", f"a {named}", *signed, about=pair and f" for {pair}")
    if parameter.null_value != 0:
        return Wording(quantity, about=about)
    if isinstance(data, SignedRankData) and data.mu:
        return _around(quantity, "a median" if data.y is None else "a median difference", data.mu, about)
    if names.groups:
        found = _between_groups(quantity, names, is_rate=data.tag == "two_proportions")
        return found._replace(is_log_ratio=parameter.is_log_ratio)
    if parameter.is_log_ratio:
        return Wording(quantity, EFFECT.zero, EFFECT.nonzero, is_log_ratio=True)
    if names.outcome:
        return _around(quantity, "a median" if isinstance(data, SignedRankData) else "a mean", 0, about)
    return EFFECT._replace(quantity="an effect" if parameter.raw_units else quantity)


def _around(quantity: str, centre: str, value: float, about: str) -> Wording:
    """For one sample, whose effect size is 0 where its centre is at `value`."""
    shown = short(to_shown_digits(value))
    other, above, below = (f"{centre} {side} {shown}{about}" for side in ("other than", "above", "below"))
    return Wording(quantity, f"{centre} of {shown}", other, above, below, about=about)


def _between_groups(quantity: str, names: Names, *, is_rate: bool) -> Wording:
    first, second = names.groups
    about = f" for {first} against {second}"
    if names.outcome:
        outcome = f"rate of {names.outcome}" if is_rate else names.outcome
        higher, lower = (f"{'a ' * is_rate}{side} {outcome} for {first} than for {second}" for side in _SIDES)
        within, about = f" in {'the ' * is_rate}{outcome}", f" in {names.outcome}{about}"
    else:
        higher, lower = (f"{side} values of {first} than of {second}" for side in _SIDES)
        within = ""
    some = f"a difference{within} between {first} and {second}"
    return Wording(quantity, "no difference", some, higher, lower, about=about)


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


def _open_range(prior: Prior, parameter: Parameter) -> tuple[float, float]:
    """An end that is only the parameter's own limit claims nothing, and counts as infinite."""
    lower, upper = _range(prior)
    if lower == upper:
        return lower, upper
    return -math.inf if lower <= parameter.lower else lower, math.inf if upper >= parameter.upper else upper


def claim_of(prior: Prior, null: Prior, parameter: Parameter, wording: Wording) -> str:
    """A one-sided prior names its side, and an interval its ends. The bounds of a log ratio are given as ratios."""
    (lower, upper), (null_lower, null_upper) = _open_range(prior, parameter), _open_range(null, parameter)
    ends = [each for each in (lower, upper, null_lower, null_upper) if math.isfinite(each)]
    if wording.is_log_ratio and any(abs(each) >= _LARGEST_LOG_RATIO for each in ends):
        wording = EFFECT
    scale: Callable[[float], float] = math.exp if wording.is_log_ratio else wording.offset.__add__

    def claim(words: str, *values: float, of_zero: str | None = None) -> str:
        if of_zero and not any(values):
            return of_zero
        numbers = (short(to_shown_digits(scale(each))) for each in values)
        # The null is always named beside the alternative, so only one of them needs the columns.
        return f"{wording.quantity} {words.format(*numbers)}{wording.about * (prior is not null)}"

    if lower == upper:
        return claim("of {}", lower, of_zero=wording.zero)
    if lower < null_lower and upper > null_upper:
        if null_lower < null_upper:
            return claim("outside {} to {}", null_lower, null_upper)
        if math.isinf(lower) and math.isinf(upper):
            return claim("other than {}", null_lower, of_zero=wording.nonzero)
    if math.isfinite(lower) and math.isfinite(upper):
        return claim("between {} and {}", lower, upper)
    if math.isfinite(lower):
        return claim("above {}", lower, of_zero=wording.positive)
    return claim("below {}", upper, of_zero=wording.negative) if math.isfinite(upper) else claim("of any size")
