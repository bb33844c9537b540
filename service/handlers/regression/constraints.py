"""A hypothesis's constraints, as merged levels and a region of the coefficients."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import NoReturn, TypeAlias

import numpy as np

from schemas.constraints import MAX_ORDERED, Constraint, as_steps
from schemas.data.regression.linear import term_key
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.equations import Equations
from service.engines.orders import MOST_CONES, ContradictionError, Order, Region, TooManyConesError, joint_cones
from service.numerics.log_value import LogValue
from service.numerics.orthant import log_centred_orthant

_SIGNS = {"positive": 1, "negative": -1}

Merges: TypeAlias = tuple[tuple[str, tuple[int, ...]], ...]
"""For some factors, the new position of each level."""


def _refuse(path: Path, detail: str) -> NoReturn:
    raise InvalidRequestError(Fault(path, detail))


def find_term(name: str, terms: Sequence[Term]) -> Term | None:
    """Each variable may be named as the formula writes it."""
    written = name.split(":")
    bare = [part.strip().removeprefix("factor(").removesuffix(")").strip("`") for part in written]
    return next(
        (term for parts in (written, bare) for term in terms if term_key(term.variables) == term_key(parts)), None
    )


def position_of(level: str, levels: Sequence[str], path: Path) -> int:
    """A number names a level however it is written."""
    if level in levels:
        return levels.index(level)
    found = []
    for at, known in enumerate(levels):
        with suppress(ValueError):
            found += [at] * (float(known) == float(level))
    if len(found) != 1:
        _refuse(path, f"There is no level {quoted(level)}. {suggestion(level, levels[:256])}")
    return found[0]


def merged(frame: Frame, merges: Merges) -> Frame:
    factors = dict(frame.factors)
    for name, positions in merges:
        codes, levels = factors[name]
        names = [levels[positions.index(new)] for new in range(max(positions) + 1)]
        factors[name] = Factor(np.array(positions)[codes], names)
    return replace(frame, factors=factors)


def partitions(size: int) -> Iterator[tuple[int, ...]]:
    """Every way to merge some levels, starting with all of them as one."""
    if size == 1:
        yield (0,)
        return
    for earlier in partitions(size - 1):
        yield from ((*earlier, new) for new in range(max(earlier) + 2))


@dataclass(frozen=True)
class Constraints:
    merges: Merges = ()
    orders: Mapping[Term, tuple[list[int], Order]] = field(default_factory=dict)
    """The merged levels that are ordered, and their order."""
    signs: Mapping[Term, int] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Sequence[Constraint], frame: Frame, terms: Sequence[Term]) -> "Constraints":
        """`terms` are the hypothesis's own. Faults point into its list of constraints."""
        named = [(at, each, _term_of(each, frame, terms, at)) for at, each in enumerate(given)]
        merges: dict[str, tuple[int, ...]] = {}
        signs: dict[Term, int] = {}
        for at, each, term in named:
            if each.equal:
                factor = frame.factors[term.name]
                old = merges.get(term.name, range(len(factor.levels)))
                joined = {old[position_of(level, factor.levels, (at, "equal"))] for level in each.equal}
                new = [min(joined) if position in joined else position for position in old]
                merges[term.name] = tuple(np.unique(new, return_inverse=True)[1].tolist())
                if not any(merges[term.name]):
                    _refuse(
                        (at, "equal"), "With all its levels equal, the factor has no effect. Leave it out of `terms`."
                    )
            elif each.sign and signs.setdefault(term, _SIGNS[each.sign]) != _SIGNS[each.sign]:
                _refuse((at, "sign"), "A slope cannot have both signs. Drop one of the two constraints.")
        pairs: dict[Term, list[tuple[int, int]]] = {}
        for at, each, term in named:
            if each.increasing:
                factor = frame.factors[term.name]
                places = merges.get(term.name, range(len(factor.levels)))
                steps = [
                    [places[position_of(level, factor.levels, (at, "increasing"))] for level in step]
                    for step in as_steps(each.increasing)
                ]
                pairs.setdefault(term, []).extend(pair for both in pairwise(steps) for pair in product(*both))
        return cls(tuple(sorted(merges.items())), orders_of(pairs), signs)

    def region(self, equations: Equations) -> tuple[Region, LogValue]:
        """With the log of its chance before the data."""
        columns = equations.design.columns
        ordered = [columns[term].raw[levels] for term, (levels, _) in self.orders.items()]
        functions = equations.effects(np.concatenate([*ordered, *(columns[term].raw for term in self.signs)]))
        parts = [order.cones for _, order in self.orders.values()]
        log_prior = LogValue(math.fsum(order.log_prior_chance() for _, order in self.orders.values()), 0.0)
        if self.signs:
            parts.append([np.diag(list(self.signs.values()))])
            slopes = functions[:, -len(self.signs) :] * list(self.signs.values())
            log_prior = log_prior.plus(log_centred_orthant(slopes.T @ slopes))
        return Region(functions, joint_cones(parts)), log_prior


def orders_of(pairs: Mapping[Term, Sequence[tuple[int, int]]]) -> dict[Term, tuple[list[int], Order]]:
    levels = {term: sorted({level for pair in each for level in pair}) for term, each in pairs.items()}
    if sum(map(len, levels.values())) > MAX_ORDERED:
        _refuse((), f"A hypothesis can order at most {MAX_ORDERED} levels in all. Order fewer.")
    try:
        orders = {
            term: (own, Order(len(own), [(own.index(low), own.index(high)) for low, high in pairs[term]]))
            for term, own in levels.items()
        }
        if math.prod(len(order.cones) for _, order in orders.values()) > MOST_CONES:
            raise TooManyConesError
    except ContradictionError:
        _refuse((), "No effects can meet all of these: a level would lie below itself. Drop or mend one.")
    except TooManyConesError:
        _refuse((), "These leave too many orders open to be summed. Use shorter inner lists.")
    return orders


def _term_of(constraint: Constraint, frame: Frame, terms: Sequence[Term], at: int) -> Term:
    term = find_term(constraint.term, terms)
    if term is None:
        cure = f"Add it to `terms`, or name another. {suggestion(constraint.term, [term.name for term in terms])}"
        _refuse((at, "term"), f"This hypothesis has no term {quoted(constraint.term)}. {cure}")
    factors = [name for name in term.variables if name in frame.factors]
    if constraint.sign and factors:
        _refuse((at, "sign"), f"{quoted(factors[0])} is a factor, with no slope. Order its levels with `increasing`.")
    if not constraint.sign and not factors:
        _refuse(
            (at, "term"), f"{quoted(term.name)} has a slope, and no levels. Give its `sign`, or list it in `factors`."
        )
    if not constraint.sign and len(term.variables) > 1:
        _refuse(
            (at, "term"),
            "An interaction's levels cannot be constrained. Name one factor, or join the factors into one column.",
        )
    return term
