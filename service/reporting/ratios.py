"""The effects of a generalized linear model as ratios: what each is a ratio of, and of what against what."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from schemas.analyses.effects import ContrastEstimate, EffectEstimate, Estimate
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.summary import Summary
from service.frames.formula import parse
from service.reporting.numbers import estimate_text
from service.reporting.report_families import FAMILY_WORDING
from service.reporting.sentences import LARGEST_LOG_RATIO, estimate_sentence

_SMALLEST_LOG_RATIO = 1e-8
"""A ratio nearer to 1 than this would print as a row of zeros."""
_THIRDS = 0.011
"""How far a contrast's positive weights may be from summing to 1, so that a third can be written as 0.33."""


class Ratios(NamedTuple):
    """How one model's ratios are named."""

    quantity: str
    """Odds, rate or hazard."""
    outcome: str
    """What the odds, the rate or the hazard is of."""

    @property
    def name(self) -> str:
        return f"{self.quantity} ratio"

    def comparison(self, estimate: EffectEstimate | ContrastEstimate) -> str | None:
        """Of what against what the exponential is a ratio. None if it is no plain ratio, as in an interaction."""
        term = estimate.term
        if ":" in term:
            return None
        if isinstance(estimate, EffectEstimate):
            if estimate.level is not None:
                return f"for {estimate.level} against the mean of the levels of {term}"
            return f"per unit of {term}"
        if pair := pair_of(estimate):
            return f"for {pair} in {term}"
        weight = math.fsum(each for each in estimate.weights.values() if each > 0)
        return f"for the contrast {estimate.name} in {term}" if abs(weight - 1) <= _THIRDS else None


def ratios_of(data: Summary) -> Ratios | None:
    """None where effects are in the outcome's units."""
    if not isinstance(data, LinearModelData) or data.family not in FAMILY_WORDING:
        return None
    formula = parse(data.formula)
    outcome = formula.left[-1 if data.family == "cox" else 0]
    if data.family == "ordinal":
        outcome = f"a higher value of {outcome}"
    elif data.success is not None:
        outcome = f"{outcome} = {data.success}"
    return Ratios(FAMILY_WORDING[data.family].quantity, outcome)


def contrasts_first(
    effects: Sequence[EffectEstimate], contrasts: Sequence[ContrastEstimate]
) -> list[EffectEstimate | ContrastEstimate]:
    """A level's effect is no ratio between groups, so it gives way to its term's contrasts."""
    contrasted = {each.term for each in contrasts}
    return [*contrasts, *(each for each in effects if each.term not in contrasted)]


def pair_of(contrast: ContrastEstimate) -> str | None:
    """The two levels of a plain difference, as `new against old`."""
    levels = sorted((weight, level) for level, weight in contrast.weights.items() if weight)
    return f"{levels[1][1]} against {levels[0][1]}" if [weight for weight, _ in levels] == [-1, 1] else None


def reads_as_ratio(estimate: Estimate) -> bool:
    """False for a slope whose covariate has such large or small units that only the log can be read."""
    return _SMALLEST_LOG_RATIO < max(map(abs, estimate.interval)) < LARGEST_LOG_RATIO


def ratio_estimate_text(estimate: Estimate) -> str:
    if estimate.ratio and reads_as_ratio(estimate):
        return estimate_text(estimate.ratio.median, estimate.ratio.interval)
    return estimate_text(estimate.median, estimate.interval, "exp({}) (exp({}) to exp({}))")


def estimate_name(estimate: EffectEstimate | ContrastEstimate) -> str:
    if isinstance(estimate, ContrastEstimate):
        return f"contrast {estimate.name} in {estimate.term}"
    return f"slope of {estimate.term}" if estimate.level is None else f"effect of {estimate.level} in {estimate.term}"


def ratio_sentence(ratios: Ratios, estimate: EffectEstimate | ContrastEstimate, level: float) -> str:
    comparison, shown = ratios.comparison(estimate), estimate.ratio if reads_as_ratio(estimate) else None
    if comparison is None:
        subject = f"On the scale of the log {ratios.quantity} of {ratios.outcome}, the {estimate_name(estimate)}"
        exponential = f" Its exponential is {ratio_estimate_text(estimate)}." if shown else ""
        return estimate_sentence(subject, estimate.median, estimate.interval, level) + exponential
    subject = f"The {'' if shown else 'log '}{ratios.name} of {ratios.outcome}, {comparison},"
    return estimate_sentence(subject, (shown or estimate).median, (shown or estimate).interval, level)
