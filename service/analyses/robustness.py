"""The Bayes factor as a function of one hyperparameter."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from schemas import VERSION
from schemas.analyses.evidence import STRENGTH_THRESHOLDS, STRENGTHS
from schemas.analyses.robustness import (
    CurvePoint,
    Region,
    Robustness,
    RobustnessAnswer,
    RobustnessRequest,
    ThresholdCrossing,
    Vary,
)
from schemas.hypotheses import Pair
from schemas.parameter import Parameter
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted
from service.analyses.weighing import Weighing, comparison_to_follow, resolved
from service.dispatch import Question, Side, resolve
from service.handlers.model import Sensitivity, Variation
from service.numerics.arrays import Floats
from service.numerics.budget import Items, first_of
from service.numerics.curves import Curve, explore
from service.reporting.numbers import rounded_text
from service.reporting.plan_sentences import robustness_sentence
from service.reporting.sentences import TOO_ILL_CONDITIONED

_LEVELS = sorted([0.0, *(sign * math.log(threshold) for threshold in STRENGTH_THRESHOLDS for sign in (-1, 1))])
_DEFAULT_POINTS = 100
_LEAST_POINTS = 25
"""The range is searched in at least so many steps."""
_VALUES_IN_A_SAMPLE = 128
"""A longer curve starts with a pilot of this size, to refuse at once if it would exceed the budget."""
_MOST_PEAKS = 40
_SCALE_FIELDS = ("scale", "sd")
_POSITIVE_FIELDS = (*_SCALE_FIELDS, "rate", "shape", "df", "alpha", "beta", "weight", "concentration")


def robustness(request: RobustnessRequest) -> RobustnessAnswer:
    whole, vary = resolve(request), request.vary or Vary()
    followed = comparison_to_follow(whole)
    question = whole.narrowed_to(followed)
    comparison = question.first_comparison
    name, members, _ = _varied(question, vary)
    variation = Variation(vary.field, members, question.is_shorthand and vary.hypothesis is None)
    sensitivity = question.model.sensitivity(question.hypotheses, variation)
    values = _values(vary, sensitivity, question.model.parameter)
    own = [] if sensitivity.value is None else [sensitivity.value]
    # In the denominator, a peak of the marginal likelihood is a trough of the factor.
    sign = 1 if members[0] in comparison.numerator.members else -1
    factors, grid = (
        _Factors(question, sensitivity),
        _with_peaks(_with_enough_points(values), question, sensitivity, sign),
    )
    if len(values) > _VALUES_IN_A_SAMPLE:
        with first_of(Items("vary", len(values), "values"), _VALUES_IN_A_SAMPLE):
            factors(values[np.linspace(0, len(values) - 1, _VALUES_IN_A_SAMPLE).astype(int)])
    factors(np.concatenate([grid, own]))
    curve = explore(factors, grid, _LEVELS, with_maximum=True)
    best, level = int(curve.y.argmax()), math.log(request.threshold)
    found = Robustness(
        hypothesis=name,
        field=sensitivity.field,
        values=values,
        log_bayes_factors=factors(values),
        chosen=CurvePoint(value=own[0], log_bayes_factor=float(factors(np.array(own))[0])) if own else None,
        maximum=CurvePoint(value=float(curve.x[best]), log_bayes_factor=float(curve.y[best])),
        regions=_regions(curve, comparison.names),
        threshold=request.threshold,
        crossings=[
            ThresholdCrossing(value=crossing.x, favors=comparison[1 - crossing.level].name)
            for crossing in explore(factors, curve.x, [-level, level]).crossings
        ],
    )
    return RobustnessAnswer(
        summary=robustness_sentence(found, comparison.names, float(curve.y.min())),
        hypotheses=resolved(whole, followed.members),
        comparison=comparison.names,
        robustness=found,
        version=VERSION,
    )


def _varied(question: Question[Any], vary: Vary) -> Side:
    sides = question.first_comparison
    if vary.hypothesis is None:
        names = ("H1", "H1 fixed or H1 random") if question.is_shorthand else ("H1",)
        return next((side for side in sides if side.name in names), sides.numerator)
    choices = {side.name: side for side in sides} | {
        each.name: Side(each.name, (at,)) for at, each in enumerate(question.hypotheses)
    }
    if vary.hypothesis not in choices:
        detail = (
            f"Only {' and '.join(quoted(side.name) for side in sides)} are compared. Vary one, or change `compare`."
        )
        raise InvalidRequestError(Fault(("vary", "hypothesis"), detail))
    return choices[vary.hypothesis]


class _Factors:
    """The log Bayes factor as a cached function. A value within its numerical error of 0 is returned as 0."""

    def __init__(self, question: Question[Any], sensitivity: Sensitivity) -> None:
        self._question, self._sensitivity = question, sensitivity
        self._known: dict[float, float] = {}

    def __call__(self, values: Floats) -> Floats:
        wanted = values.tolist()
        new = [value for value in dict.fromkeys(wanted) if value not in self._known]
        if new:
            weighing = Weighing(self._question, self._sensitivity.log_marginals(np.array(new)))
            verdict, _ = weighing.row_verdicts(self._question.first_comparison)
            if not verdict.is_sound.all() or np.isnan(verdict.log_bayes_factor).any():
                at = rounded_text(new[(~verdict.is_sound | np.isnan(verdict.log_bayes_factor)).argmax()])
                cause = TOO_ILL_CONDITIONED if not verdict.is_sound.all() else "The data rule out both hypotheses."
                raise InvalidRequestError(Fault(("vary",), f"At {at}: {cause}"))
            found = np.broadcast_to(np.where(verdict.direction, verdict.log_bayes_factor, 0), len(new))
            self._known.update(zip(new, found.tolist(), strict=True))
        return np.array([self._known[value] for value in wanted])


def _values(vary: Vary, sensitivity: Sensitivity, parameter: Parameter | None) -> Floats:
    count = vary.points or _DEFAULT_POINTS
    ends: list[tuple[Path, float]]
    if vary.values is not None:
        values = np.array(vary.values)
        ends = [(("vary", "values", int(at)), float(values[at])) for at in {values.argmin(), values.argmax()}]
    elif vary.start is not None and vary.stop is not None:
        values = np.linspace(vary.start, vary.stop, count)
        ends = [(("vary", "from"), vary.start), (("vary", "to"), vary.stop)]
    elif sensitivity.value is not None and sensitivity.field.endswith(_POSITIVE_FIELDS):
        largest = parameter.largest_scale if parameter and sensitivity.field.endswith(_SCALE_FIELDS) else math.inf
        # Near a limit of the prior's family, the range stops at the prior's own value.
        lower, upper = (
            end if not sensitivity.faults_at(end) else sensitivity.value
            for end in (sensitivity.value / 20, min(sensitivity.value * 3, largest))
        )
        return np.linspace(lower, upper, count)
    else:
        raise InvalidRequestError(
            Fault(("vary",), "This setting of the prior has no default range. Add `from` and `to`, or `values`.")
        )
    # Every limit on one field is an interval, so where both ends are valid, all values between are.
    faults = [
        Fault(path, f"At {rounded_text(value)}: {fault.detail}")
        for path, value in ends
        for fault in sensitivity.faults_at(value)
    ]
    if faults:
        raise InvalidRequestError(*faults)
    return values


def _with_enough_points(values: Floats) -> Floats:
    """Fills in a sparse grid, since the maximum and the regions refer to the whole continuous range."""
    values = np.unique(values)
    lower, upper = values[[0, -1]]
    on_log_scale = lower > 0 and upper > 8 * lower
    places = np.log(values) if on_log_scale else values
    step = (places[-1] - places[0]) / _LEAST_POINTS
    extra = [
        np.linspace(left, right, math.ceil((right - left) / step) + 1)[1:-1]
        for left, right in zip(places[:-1][np.diff(places) > step], places[1:][np.diff(places) > step], strict=True)
    ]
    return np.concatenate([values, *(map(np.exp, extra) if on_log_scale else extra)])


def _with_peaks(grid: Floats, question: Question[Any], sensitivity: Sensitivity, sign: int) -> Floats:
    """Adds points that close in geometrically on each known peak. A coarse grid would miss a narrow one where heavy
    tails, or a mixture's other components, keep the curve flat around it."""
    peaks, lower, upper = list(sensitivity.peaks), grid.min(), grid.max()
    if part := sensitivity.component_alone:
        factors = _Factors(question, part)
        curve = explore(lambda x: sign * factors(x), _with_peaks(grid, question, part, sign), [], with_maximum=True)
        peaks = [curve.x[curve.y.argmax()], *peaks]
    steps = (upper - lower) * 0.25 ** np.arange(2, 18)
    ladders = np.add.outer(peaks[:_MOST_PEAKS], [0, *steps, *-steps]).ravel()
    return np.concatenate([grid, ladders[(ladders > lower) & (ladders < upper)]])


def _regions(curve: Curve, comparison: Pair) -> list[Region]:
    middle = len(_LEVELS) // 2
    bands = curve.bands(_LEVELS).tolist()
    edges = [float(curve.x[0]), *(crossing.x for crossing in curve.crossings), float(curve.x[-1])]
    regions = []
    for (start, stop), band in zip(pairwise(edges), bands, strict=True):
        inside = curve.y[(curve.x > start) & (curve.x < stop)] if len(curve.x) > 1 else curve.y
        is_tie = band == middle and len(inside) > 0 and not inside.any()
        if start < stop or len(bands) == 1:
            favors = None if is_tie else comparison.numerator if band > middle else comparison.denominator
            strength = STRENGTHS[band - middle - 1 if band > middle else middle - band]
            regions.append(Region(start=start, stop=stop, favors=favors, strength=strength))
    return regions
