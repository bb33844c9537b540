"""A number in a request that can be turned: it gives the same question at other values."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from marshmallow import ValidationError

from schemas.data.summary import ParameterSummary
from schemas.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from schemas.fields import Number, faults_in
from schemas.hypotheses import Hypothesis, Test
from schemas.priors import NormalPrior
from schemas.record import Nested, Record, declarations
from service.dispatch import handler_for
from service.handlers.handler import Question
from service.numerics.arrays import Floats

_SCALE = declarations(Test)["scale"].field


@dataclass(frozen=True)
class Knob(ABC):
    question: Question[Any]
    """It has just the two hypotheses that are compared."""
    index: int
    """The one that varies."""

    @property
    @abstractmethod
    def value(self) -> float | None:
        """As the request has it."""

    @property
    def takes_columns(self) -> bool:
        return True

    @abstractmethod
    def turned_to(self, values: Floats) -> Question[Any]: ...

    @abstractmethod
    def faults_at(self, value: float) -> list[Fault]: ...

    def _with(self, hypothesis: Hypothesis) -> Question[Any]:
        hypotheses = [hypothesis if at == self.index else each for at, each in enumerate(self.question.hypotheses)]
        return replace(self.question, hypotheses=hypotheses)


@dataclass(frozen=True)
class _ModelScale(Knob):
    """The scale that all of a linear design's models share."""

    @property
    def value(self) -> float | None:
        scale = handler_for(self.question.data).scale(self.question.test)
        return None if scale is None else float(scale)

    def turned_to(self, values: Floats) -> Question[Any]:
        return replace(self.question, test=self.question.test.replace(scale=values))

    def faults_at(self, value: float) -> list[Fault]:
        return _range_faults(_SCALE, value) or list(self.question.data.test_faults(Test(scale=value)))


@dataclass(frozen=True)
class _DefaultScale(_ModelScale):
    """The shorthand's scale, where the prior has no such field but is derived from it."""

    def turned_to(self, values: Floats) -> Question[Any]:
        data, name = self.question.data, self.question.hypotheses[self.index].name
        expanded = handler_for(data).expand(data, self.question.test.replace(scale=values))
        return self._with(next(each for each in expanded if each.name == name))


@dataclass(frozen=True)
class _PriorField(Knob):
    path: Path

    def _owner(self, hypothesis: Any) -> Any:
        for key in self.path[:-1]:
            hypothesis = hypothesis[key] if isinstance(key, int) else getattr(hypothesis, key)
        return hypothesis

    @property
    def value(self) -> float | None:
        value = getattr(self._owner(self.question.hypotheses[self.index]), str(self.path[-1]))
        return None if value is None else float(value)

    @property
    def takes_columns(self) -> bool:
        return self.path[0] == "prior" and self.path[-1] != "weight"

    def turned_to(self, values: Floats) -> Question[Any]:
        return self._with(_replaced(self.question.hypotheses[self.index], self.path, values))

    def faults_at(self, value: float) -> list[Fault]:
        hypothesis = self.turned_to(value).hypotheses[self.index]
        owner = self._owner(hypothesis)
        faults = _range_faults(declarations(type(owner))[str(self.path[-1])].field, value)
        return faults or list(owner.faults()) or list(self.question.data.hypothesis_faults(hypothesis))


def _range_faults(field: Any, value: float) -> list[Fault]:
    try:
        field.read(value)
    except ValidationError as error:
        return faults_in(error)
    return []


def _replaced(node: Any, path: Path, value: Floats) -> Any:
    if not path:
        return value
    key, rest = path[0], path[1:]
    if isinstance(key, int):
        return [_replaced(item, rest, value) if at == key else item for at, item in enumerate(node)]
    return node.replace(**{key: _replaced(getattr(node, key), rest, value)})


def _numeric_fields(node: Any, path: Path) -> Iterator[Path]:
    if isinstance(node, Record):
        for name, (field, _, _) in declarations(type(node)).items():
            if isinstance(field, Number):
                yield *path, name
            elif not isinstance(field, Nested):
                yield from _numeric_fields(getattr(node, name), (*path, name))
    elif isinstance(node, Sequence) and not isinstance(node, str):
        for index, item in enumerate(node):
            yield from _numeric_fields(item, (*path, index))


def _plain(path: Path) -> str:
    return "/".join(str(key) for key in path if key != "prior")


def find_knob(question: Question[Any], index: int, field: str) -> Knob:
    hypothesis = question.hypotheses[index]
    if not isinstance(question.data, ParameterSummary):
        if field != "scale":
            raise InvalidRequestError(Fault(("vary", "field"), "For this data only `scale` can vary."))
        return _ModelScale(question, index)
    paths = {_plain(path): path for path in _numeric_fields(hypothesis, ()) if len(path) > 1}
    wanted = _plain(tuple(re.split(r"[./]", field.strip("/"))))
    if wanted == "scale" and isinstance(hypothesis.prior, NormalPrior):
        wanted = "sd"
    if wanted in paths:
        return _PriorField(question, index, paths[wanted])
    if wanted == "scale" and "lower" in paths and question.is_shorthand and question.test.prior is None:
        return _DefaultScale(question, index)
    detail = f"The prior of {quoted(hypothesis.name)} has no {quoted(field)} to vary. {suggestion(wanted, paths)}"
    raise InvalidRequestError(Fault(("vary", "field"), detail))
