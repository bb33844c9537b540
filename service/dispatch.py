"""A request is resolved into a question, once: a model of its data, its hypotheses and its comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, Self, TypeVar

from schemas.analyses.request import SET_JOINER, Request, comparison_faults, members_of
from schemas.data.summary import Summary
from schemas.hypotheses import Pair, PhrasedPair, Sides
from schemas.wire.faults import InvalidRequestError
from service.handlers.model import Model
from service.handlers.registry import model_for

M = TypeVar("M", bound=Model[Any])


class Side(NamedTuple):
    """One hypothesis, or the weighted average of several."""

    name: str
    members: tuple[int, ...]
    phrase: str | None = None
    """What it claims, as a noun phrase that sentences use in place of its name."""


class Comparison(NamedTuple):
    numerator: Side
    denominator: Side

    @property
    def names(self) -> Pair:
        top, bottom = self
        if top.phrase and bottom.phrase:
            return PhrasedPair(numerator=top.name, denominator=bottom.name, phrases=(top.phrase, bottom.phrase))
        return Pair(numerator=top.name, denominator=bottom.name)

    @property
    def members(self) -> list[int]:
        return sorted({*self.numerator.members, *self.denominator.members})

    def favored(self, direction: int) -> str | None:
        return (None, self.numerator.name, self.denominator.name)[direction]


@dataclass(frozen=True)
class Question(Generic[M]):
    model: M
    hypotheses: Sequence[Any]
    """The model's own kind of `Candidate`."""
    comparisons: Sequence[Comparison]
    """If empty, each later hypothesis is compared with the first."""
    is_shorthand: bool

    def against_first(self, index: int) -> Comparison:
        return Comparison(self.side(index), self.side(0))

    def side(self, index: int) -> Side:
        hypothesis = self.hypotheses[index]
        return Side(hypothesis.name, (index,), self.model.phrase([hypothesis]) if self.is_shorthand else None)

    @property
    def first_comparison(self) -> Comparison:
        return self.comparisons[0] if self.comparisons else self.against_first(1)

    def narrowed_to(self, comparison: Comparison) -> Self:
        """With one comparison, and no hypothesis but those in it."""
        kept = comparison.members
        sides = (side._replace(members=tuple(map(kept.index, side.members))) for side in comparison)
        return replace(self, hypotheses=[self.hypotheses[at] for at in kept], comparisons=[Comparison(*sides)])


def resolve(request: Request, data: Summary | None = None) -> Question[Any]:
    """`data` replaces the request's own, with some of its sequential looks or some rows of its batch."""
    data = data or request.subject
    model = model_for(data)(data, request.test or data.test_kind.blank(), request.earlier)
    return question_of(model, request)


def question_of(model: M, request: Request) -> Question[M]:
    if request.hypotheses is None:
        hypotheses, compare = model.default_hypotheses(), request.compare or model.default_comparisons()
    else:
        hypotheses, compare = model.candidates(request.hypotheses), request.compare or ()
    comparisons = _comparisons(compare, [each.name for each in hypotheses]) if compare else ()
    if request.hypotheses is None:
        comparisons = [
            Comparison(*(side._replace(phrase=model.phrase([hypotheses[at] for at in side.members])) for side in each))
            for each in comparisons
        ]
    return Question(model, hypotheses, comparisons, is_shorthand=request.hypotheses is None)


def _comparisons(compare: Sequence[Sides], names: Sequence[str]) -> list[Comparison]:
    positions = {name: index for index, name in enumerate(names)}
    if faults := list(comparison_faults(compare, positions)):
        raise InvalidRequestError(*faults)

    def side(given: Sequence[str]) -> Side:
        members = members_of(given, positions)
        return Side(SET_JOINER.join(members), tuple(positions[name] for name in members))

    return [Comparison(side(each.numerator), side(each.denominator)) for each in compare]
