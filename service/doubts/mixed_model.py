"""A table's model as the doubts about its random terms see it: what it lacks, and the formula that would mend it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from schemas.analyses.request import Request
from schemas.data.summary import Summary
from service.doubts.samples import observations_of
from service.doubts.variance_components import (
    Squares,
    cells_of,
    is_constant_within,
    p_value,
    residual_squares,
    values_of,
)
from service.doubts.working_response import Moments, working_response
from service.engines.frame import Frame, Term
from service.engines.sampled.families import Family
from service.frames.formula_tokens import written
from service.frames.observed import Observations
from service.numerics.arrays import Floats, Indices

ALPHA = 0.035
"""How often slopes may be asked about by chance. It leaves some of the 5% that is allowed to the other doubts."""
LEAST_RATIO = 1.2
"""F estimates by how much a term's variance is understated. Less than this is harmless, however significant."""
# Once a formula must change, it takes any slope with a hint of variance: a needless one costs little.
_ALPHA_TO_ADD = 0.2
# With few groups, the test of a variance has little power. So its level is raised, up to this factor, where a term is
# significant only if that variance is taken as zero. More would question too many sound data with a real effect.
_LENIENCY = 2.5
_FEW_DF = 9
_SIGNIFICANT, _NOT_SIGNIFICANT = 0.005, 0.05
_BRACKET_OR_BAR = re.compile(r"`[^`]*`|[()|]")


class Absent(NamedTuple):
    """A random term that a model lacks, with its F test."""

    term: Term
    squares: Squares
    p: Floats
    """For each outcome."""


@dataclass(frozen=True)
class MixedModel:
    frame: Frame
    fixed: tuple[Term, ...]
    tested: tuple[Term, ...]
    random: tuple[Term, ...]
    outcomes: Floats
    """Shape (rows, outcomes). With a family, the working response of one outcome."""
    family: Family | None = None
    weights: Floats | None = None
    moments: Moments | None = None

    def refitted(self) -> Self:
        """With the working response of its own terms. A test of a further term keeps that of the model without it."""
        if self.family is None:
            return self
        response, weights, moments = working_response(self.family, self.frame, self.fixed + self.random)
        return replace(self, outcomes=response, weights=weights, moments=moments)

    @property
    def groups(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(term.group for term in self.random))

    @cached_property
    def residual(self) -> Squares:
        return residual_squares(self.frame, self.fixed + self.random, self.outcomes, self.weights)

    def adding(self, *terms: Term) -> Self:
        return replace(self, random=self.random + terms)

    @cached_property
    def slopes(self) -> list[Absent]:
        """The slopes that it lacks and that could be estimated, with sequential F tests, lowest order first."""
        model, added = self, {}
        for term in self._absent_slopes():
            larger = model.adding(term)
            if 0 < larger.residual.df < model.residual.df and not larger.residual.is_zero.all():
                model, added[term] = larger, model.residual.less(larger.residual)
        return [Absent(term, squares, p_value(squares, model.residual, LEAST_RATIO)) for term, squares in added.items()]

    def _absent_slopes(self) -> list[Term]:
        present = {frozenset(term.variables + term.group) for term in self.fixed + self.random}
        absent = {}
        for group in self.groups:
            for slope in self._parts_within(cells_of(self.frame, group)).values():
                if slope and (key := frozenset(slope + group)) not in present:
                    absent[key] = Term(slope, group)
        return sorted(absent.values(), key=lambda term: len(term.variables))

    def _parts_within(self, cells: Indices) -> dict[Term, tuple[str, ...]]:
        """For each tested term, those of its variables that vary within the cells."""
        within = {name for name in self.tested_variables if not is_constant_within(self.values(name), cells)}
        return {term: tuple(name for name in term.variables if name in within) for term in self.tested}

    def shows_variance(self, absent: Absent, cells: Indices, level: float) -> Any:
        """For each outcome, whether to ask about a random term that it lacks, whose group has these cells."""
        is_shown = absent.p < level
        is_hinted = ~is_shown & (absent.p < _LENIENCY * level)
        if absent.squares.df > _FEW_DF or not is_hinted.any():
            return is_shown
        # These are the terms that a classical ANOVA would test against the absent term's mean square.
        terms = (term for term, part in self._parts_within(cells).items() if set(part) == set(absent.term.variables))
        are_decided = [
            (p_value(effect, self.residual) < _SIGNIFICANT) & (p_value(effect, absent.squares) > _NOT_SIGNIFICANT)
            for effect in map(self._squares_of, terms)
        ]
        return is_shown | is_hinted & np.any(are_decided, axis=0)

    def _squares_of(self, term: Term) -> Squares:
        """Type II: after all the terms that do not contain it."""
        others = tuple(each for each in self.fixed if not set(term.variables) <= set(each.variables))
        return replace(self, fixed=others).residual.less(replace(self, fixed=(*others, term)).residual)

    @property
    def tested_variables(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.tested for name in term.variables))

    def values(self, name: str) -> Any:
        return values_of(self.frame, name)

    def suggests(self, slope: Absent) -> Any:
        """For each outcome, with Bonferroni's correction."""
        return self.shows_variance(slope, cells_of(self.frame, slope.term.group), ALPHA / len(self.slopes))

    def with_slopes(self) -> Self:
        hinted = [slope.term for slope in self.slopes if (slope.p < _ALPHA_TO_ADD).any()]
        margins = {
            (frozenset(part), term.group)
            for term in hinted
            for size in range(len(term.variables))
            for part in combinations(term.variables, size + 1)
        }
        terms = (slope.term for slope in self.slopes)
        return self.adding(*(term for term in terms if (frozenset(term.variables), term.group) in margins))

    def only(self, is_chosen: Any) -> Self:
        """The same model of some of the outcomes."""
        return self if is_chosen.all() else replace(self, outcomes=self.outcomes[:, is_chosen])


# The latest model of each source, so that the two doubts share its fits.
_LATEST: WeakKeyDictionary[object, tuple[Floats, MixedModel]] = WeakKeyDictionary()


def model_of(table: Observations, request: Request) -> MixedModel:
    kept = [set(name.split(":")) for name in getattr(getattr(request, "test", None), "keep", None) or ()]
    fixed, outcomes = table.formula.fixed, table.outcome.reshape(table.frame.rows, -1)
    tested = tuple(term for term in fixed if set(term.variables) not in kept)
    outcome, model = _LATEST.get(table.source, (None, None))
    if model is None or outcome is not table.outcome or model.frame is not table.frame or model.tested != tested:
        model = MixedModel(table.frame, fixed, tested, table.formula.random, outcomes, table.family).refitted()
        _LATEST[table.source] = table.outcome, model
    return model


def table_of(data: Summary) -> Observations | None:
    """The observations, where a linear model of them asks what the request asks."""
    return None if data.origin and not data.origin.linear_formula else observations_of(data)


def for_fault(table: Observations, arises: Any) -> Any:
    """A fault's `where`, from a value for each outcome."""
    return arises if table.outcome.ndim > 1 else bool(arises[0])


def formula_with(data: Any, random: Iterable[Term], text: str | None = None) -> str:
    """The formula as the user wrote it, or `text`, with these random terms in place of its own."""
    table, own = (data.origin.observations, data.origin.linear_formula) if data.origin else (data.table, data.formula)
    slopes: dict[tuple[str, ...], list[str]] = {}
    for term in sorted(random, key=lambda term: len(term.variables)):
        names = map(table.formula.written, term.variables)
        slopes.setdefault(term.group, ["0"] if term.variables else []).append(":".join(names) or "1")
    outcome, _, right = re.split(r"(~)(?=(?:[^`]*`[^`]*`)*[^`]*$)", text or own, maxsplit=1)
    parts = [part for piece in _outside_random_terms(right) if (part := piece.strip().strip("+").strip())]
    parts += [f"({' + '.join(each)} | {':'.join(map(written, group))})" for group, each in slopes.items()]
    return f"{outcome.strip()} ~ {' + '.join(parts)}".strip()


def _outside_random_terms(text: str) -> Iterator[str]:
    depth = start = opened = 0
    has_bar = False
    for sign in _BRACKET_OR_BAR.finditer(text):
        if sign[0] == "(" and not depth:
            opened, has_bar = sign.start(), False
        depth += (sign[0] == "(") - (sign[0] == ")")
        has_bar |= sign[0] == "|"
        if sign[0] == ")" and not depth and has_bar:
            yield text[start:opened]
            start = sign.end()
    yield text[start:]
