"""The slopes, level effects and contrasts of one linear model, in the outcome's units or on its link's scale."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any, NamedTuple, cast

import numpy as np

from schemas import VERSION
from schemas.analyses.effects import Contrast, ContrastEstimate, EffectEstimate, EffectsAnswer, Ratio
from schemas.analyses.posterior import PosteriorRequest
from schemas.hypotheses import LinearModelTest
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from service.dispatch import Question
from service.engines.frame import Frame, Term
from service.engines.linear import EffectsEngine
from service.handlers.regression.constraints import position_of
from service.handlers.regression.space import INTERCEPT, ModelSpace
from service.handlers.regression.terms import TermsModel
from service.numerics.arrays import Floats
from service.numerics.budget import Items, share_of
from service.reporting.ratios import ratios_of
from service.reporting.report_effects import effects_sentence

_MOST_LEVELS_TO_PAIR = 50


class _Combination(NamedTuple):
    """A linear combination of one term's effects, with a weight for some of its cells."""

    name: str
    term: Term
    weights: dict[int, float]


def describe(question: Question[TermsModel[EffectsEngine]], request: PosteriorRequest) -> EffectsAnswer:
    model, space = question.model, question.model.space
    terms = _terms(space, request.terms)
    labels = {term: _cells(term, space.frame) for term in terms}
    sums = _pairs(terms, space.frame) if request.contrasts is None else _asked(space, request.contrasts, terms)
    items = Items("terms", len(terms), "terms")
    with model.refusing(model.scales, "Give fewer `terms`"), share_of(items, 1):
        posterior = model.engine.posterior(space.mask([term.name for term in terms]), model.scales)

    effects, contrasts, with_ratio = [], {}, ratios_of(model.data) is not None
    counts = [len(levels) + sum(each.term == term for each in sums) for term, levels in labels.items()]
    for done, (term, levels) in enumerate(labels.items()):
        own = [at for at, each in enumerate(sums) if each.term == term]
        weights = np.vstack([np.eye(len(levels)), np.zeros((len(own), len(levels)))])
        for row, at in enumerate(own, len(levels)):
            weights[row, list(sums[at].weights)] = list(sums[at].weights.values())
        sizes = abs(weights).max(axis=1)  # normalised, so that the squares of extreme weights stay in range
        # A term costs no more than a later one that has as many estimates.
        with share_of(items, 1 / sum(count >= counts[done] for count in counts[done:])):
            found = posterior.estimates(term, weights / sizes[:, None], request.probabilities)
        if term == INTERCEPT and not with_ratio:  # the Gaussian engine estimates its distance from the tested value
            tested = cast(LinearModelTest, model.test).intercept or 0.0
            found = found._replace(mean=found.mean + tested, quantiles=found.quantiles + tested)
        numbers = np.vstack([np.vstack([found.mean, found.sd, found.quantiles]) * sizes, found.probability_positive])
        fields = [_fields(column, with_ratio=with_ratio) for column in numbers.T]
        effects += [
            EffectEstimate(term=term.name, level=level, **each) for level, each in zip(levels, fields, strict=False)
        ]
        for at, each in zip(own, fields[len(levels) :], strict=True):
            named = {str(levels[level]): weight for level, weight in sums[at].weights.items()}
            contrasts[at] = ContrastEstimate(name=sums[at].name, term=term.name, weights=named, **each)
    in_order = [contrasts[at] for at in range(len(sums))]
    return EffectsAnswer(
        summary=effects_sentence(effects, in_order, request.level, model.data, model.settings),
        read_as=model.data.read_as,
        data=model.data,
        test=model.settings,
        terms=[term.name for term in terms],
        level=request.level,
        effects=effects,
        contrasts=in_order,
        version=VERSION,
    )


def _fields(numbers: Floats, *, with_ratio: bool) -> dict[str, Any]:
    mean, sd, lower, median, upper, positive = numbers.tolist()
    fields = {"mean": mean, "sd": sd, "median": median, "interval": (lower, upper), "probability_positive": positive}
    if with_ratio:
        with np.errstate(over="ignore"):
            median, *interval = np.exp([median, lower, upper]).tolist()
        fields["ratio"] = Ratio(median=median, interval=interval)
    return fields


def _terms(space: ModelSpace, names: Sequence[str] | None) -> Sequence[Term]:
    if names is None:
        return space.fixed
    return space.with_kept({space.term_named(name, ("terms", at)).name for at, name in enumerate(names)})


def _cells(term: Term, frame: Frame) -> Sequence[str | None]:
    levels = [frame.factors[name].levels for name in term.variables if name in frame.factors]
    return [":".join(cell) for cell in product(*levels)] if levels else [None]


def _pairs(terms: Sequence[Term], frame: Frame) -> list[_Combination]:
    """All pairwise differences of each factor's levels, the later minus the earlier."""
    found = []
    for term in terms:
        levels = frame.factors[term.name].levels if term.name in frame.factors else ()
        if len(levels) > _MOST_LEVELS_TO_PAIR:
            detail = f"{quoted(term.name)} has too many levels to pair. Give `contrasts`, or [] for none."
            raise InvalidRequestError(Fault(("contrasts",), detail))
        pairs = combinations(range(len(levels)), 2)
        found += [
            _Combination(f"{levels[later]} − {levels[first]}", term, {later: 1.0, first: -1.0})
            for first, later in pairs
        ]
    return found


def _asked(space: ModelSpace, contrasts: Sequence[Contrast], terms: Sequence[Term]) -> list[_Combination]:
    found = []
    for index, contrast in enumerate(contrasts):
        term, path = space.term_named(contrast.term, ("contrasts", index, "term")), ("contrasts", index)
        cells = _cells(term, space.frame)
        if term not in terms or len(cells) == 1:
            detail = "Add this term to `terms`." if len(cells) > 1 else "A slope has no levels. It is in `effects`."
            raise InvalidRequestError(Fault((*path, "term"), detail))
        if contrast.term != term.name:
            detail = f"Write this term as {quoted(term.name)}, and each cell's levels in that order."
            raise InvalidRequestError(Fault((*path, "term"), detail))
        levels = [str(cell) for cell in cells]
        weights = {
            position_of(level, levels, (*path, "weights", level)): each for level, each in contrast.weights.items()
        }
        if len(weights) < len(contrast.weights):
            raise InvalidRequestError(Fault((*path, "weights"), "A level is written in two ways. Give it once."))
        found.append(_Combination(contrast.name, term, weights))
    return found
