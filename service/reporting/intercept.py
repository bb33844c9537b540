"""The estimate of a tested intercept, which is a level of the outcome and neither a slope nor a ratio."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from schemas.analyses.effects import EffectEstimate
from schemas.data.summary import Summary
from schemas.hypotheses import LinearModelTest, Test
from service.reporting.ratios import ratios_of

INTERCEPT = "intercept"


class Intercept(NamedTuple):
    """On the outcome's scale, as `test.intercept` is."""

    name: str
    median: float
    interval: Sequence[float]
    tested: float


def split_intercept(
    effects: Sequence[EffectEstimate], data: Summary, test: Test
) -> tuple[Intercept | None, Sequence[EffectEstimate]]:
    """The tested intercept, if the model has one, and the other effects."""
    found = next((each for each in effects if each.term == INTERCEPT), None)
    if found is None or not isinstance(test, LinearModelTest) or test.intercept is None:
        return None, effects
    name, values = "mean outcome", [found.median, *found.interval]
    if ratios := ratios_of(data):
        name, values = f"probability of {ratios.outcome}", expit(values).tolist()
    name += " at the mean of the predictors" * (len(effects) > 1)
    return Intercept(name, values[0], values[1:], test.intercept), [each for each in effects if each is not found]
