"""Why no study reaches a target, and what to change."""

import numpy as np

from schemas.analyses.design import DesignRequest
from schemas.analyses.studies import Study
from schemas.hypotheses import Pair
from schemas.wire.faults import Fault
from service.analyses.design.plan import TrueDistribution
from service.priors.distribution import Atom, Distribution
from service.reporting.numbers import percent_text, rounded_text
from service.reporting.plan_sentences import study_in_words, truth_in_words
from service.reporting.words import capitalized


def _support(prior: Distribution) -> list[tuple[float, float]]:
    pieces = (((part.value, part.value),) if isinstance(part, Atom) else part.intervals for part in prior.parts)
    return [(float(np.min(lower)), float(np.max(upper))) for piece in pieces for lower, upper in piece]


def _distance(value: float, prior: Distribution) -> float:
    return min(max(lower - value, value - upper, 0) for lower, upper in _support(prior))


def contradiction(
    request: DesignRequest, pair: Pair, truth: TrueDistribution, favored: Distribution, rival: Distribution
) -> Fault | None:
    """The fault of a target that was not reached, if its truth is at odds with the side that it is to favor."""
    target, parameter = request.target, request.study.blank_data.parameter
    assert target is not None
    side = pair.words_for(target.favors)
    start = f"{capitalized(truth_in_words(target.truth, request, pair))}, no study reaches this chance of evidence for"
    allowed, rivals = np.array(_support(favored)), np.array(_support(rival))
    for sign, beyond, within in ((1, "below", "above"), (-1, "above", "below")):
        edge = (sign * allowed).min()
        # Too little of the truth lies on the allowed side of the edge to make up the target's chance.
        (value,) = truth.distribution.quantiles([0.5 - sign * (target.probability - 0.5)])
        if sign * value < edge < (sign * allowed).max() and (sign * rivals).min() <= edge:
            bound = rounded_text(sign * edge + 0.0)
            wrong, right = (f"{beyond} {bound}", f"{within} {bound}") if edge else ("negative", "positive")[::sign]
            often = "" if truth.extremes[0] == truth.extremes[1] else "too often "
            detail = (
                f"{start} {side}. The {parameter.name} is then {often}{wrong}, and that hypothesis says that it is "
                f"{right}. Change the direction of the test, or of the effect that you plan for."
            )
            return Fault(("target", "truth"), detail)
    value, largest = truth.extremes
    is_rivals_own = bool((rivals == value).all())
    if value == largest and (is_rivals_own or _distance(value, rival) < _distance(value, favored)):
        other = pair.words[target.favors == pair.numerator]
        detail = (
            f"{start} {side}, since a large study will favor {other}. Plan for another value of the {parameter.name}, "
            "or for evidence for the other side."
        )
        return Fault(("target", "truth"), detail)
    return None


def too_unlikely(best: Study, chance: float) -> Fault:
    detail = (
        f"No study of a size that can be planned reaches this chance. The best found was {percent_text(chance)}, with "
        f"{study_in_words(best)}. Lower `probability` or `threshold`."
    )
    return Fault(("target", "probability"), detail)


def too_many_sizes(near: Study) -> Fault:
    detail = (
        f"This needs a study with about {study_in_words(near)}. At that size the chance rises and falls too often to "
        "find the very smallest. Ask about that study without a `target`, or ask for less."
    )
    return Fault(("target", "probability"), detail, code="too_large")
