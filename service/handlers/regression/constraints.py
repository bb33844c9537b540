"""Reads a hypothesis's constraints, and checks them against its terms and levels."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import NoReturn

import numpy as np

from schemas.constraints import MAX_ORDERED, Constraint, as_steps
from schemas.data.regression.linear import term_key
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from service.engines.frame import Frame, Term
from service.engines.linear import Constraints
from service.engines.orders import MOST_CONES, ContradictionError, Order, TooManyConesError

_AS_FACTOR = re.compile(r"^factor\((.*)\)$")
_SIGNS = {"positive": 1, "negative": -1}


def _refuse(path: Path, detail: str) -> NoReturn:
    raise InvalidRequestError(Fault(path, detail))


def find_term(name: str, terms: Sequence[Term]) -> Term | None:
    """Variables may come in any order, and bare or as the formula writes them."""
    written = name.split(":")
    bare = [_AS_FACTOR.sub(r"\1", part.strip()).strip("`") for part in written]
    readings = (written, bare, [name])
    return next((term for each in readings for term in terms if term_key(term.variables) == term_key(each)), None)


def position_of(level: str, levels: Sequence[str], path: Path) -> int:
    """A numeric level matches in any spelling, such as 1 and 1.0."""
    if level in levels:
        return levels.index(level)
    found = []
    for at, known in enumerate(levels):
        with suppress(ValueError):
            found += [at] * (float(known) == float(level))
    if len(found) != 1:
        _refuse(path, f"There is no level {quoted(level)}. {suggestion(level, levels[:256])}")
    return found[0]


def constraints_of(given: Sequence[Constraint], frame: Frame, terms: Sequence[Term]) -> Constraints:
    """`terms` are those of the hypothesis. The paths of faults are relative to its list of constraints."""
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
                _refuse((at, "equal"), "With all its levels equal, the factor has no effect. Leave it out of `terms`.")
        elif each.sign and signs.setdefault(term, _SIGNS[each.sign]) != _SIGNS[each.sign]:
            _refuse((at, "sign"), "A slope cannot have both signs. Drop one of the two constraints.")
    pairs: dict[Term, list[tuple[int, int]]] = {}
    for at, each, term in named:
        if each.increasing:
            factor = frame.factors[term.name]
            merged = merges.get(term.name, range(len(factor.levels)))
            steps = [
                [merged[position_of(level, factor.levels, (at, "increasing"))] for level in step]
                for step in as_steps(each.increasing)
            ]
            pairs.setdefault(term, []).extend(pair for both in pairwise(steps) for pair in product(*both))
    return Constraints(tuple(sorted(merges.items())), _orders_of(pairs), signs)


def _orders_of(pairs: Mapping[Term, Sequence[tuple[int, int]]]) -> dict[Term, tuple[list[int], Order]]:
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
