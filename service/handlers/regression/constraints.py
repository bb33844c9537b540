"""Reads a hypothesis's constraints, and checks them against its terms and levels."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import NoReturn

import numpy as np

from schemas.constraints import MAX_ORDERED, Constraint, as_steps, repeat_faults
from schemas.data.regression.linear import term_key
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted, suggestion
from service.engines.frame import Frame, Term
from service.engines.gaussian.design import standardised
from service.engines.linear import Constraints, SlopeOrder
from service.engines.orders import MOST_CONES, ContradictionError, Order, TooManyConesError

_AS_FACTOR = re.compile(r"^factor\((.*)\)$")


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
    named = [(at, each, _term_of(each, frame, terms, at)) for at, each in enumerate(given) if not each.slopes]
    merges: dict[str, tuple[int, ...]] = {}
    for at, each, term in named:
        if each.equal:
            factor = frame.factors[term.name]
            old = merges.get(term.name, range(len(factor.levels)))
            joined = {old[position_of(level, factor.levels, (at, "equal"))] for level in each.equal}
            new = [min(joined) if position in joined else position for position in old]
            merges[term.name] = tuple(np.unique(new, return_inverse=True)[1].tolist())
            if not any(merges[term.name]):
                _refuse((at, "equal"), "With all its levels equal, the factor has no effect. Leave it out of `terms`.")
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
    slopes = _slope_order(given, frame, terms)
    return Constraints(tuple(sorted(merges.items())), _orders_of(pairs, slopes), slopes)


def _slope_order(given: Sequence[Constraint], frame: Frame, terms: Sequence[Term]) -> SlopeOrder | None:
    indices: dict[Term, int] = {}
    pairs: list[tuple[int, int]] = []
    for at, each in enumerate(given):
        if each.slopes:
            chain = [_covariate(name, frame, terms, (at, "slopes", own)) for own, name in enumerate(each.slopes)]
            for fault in repeat_faults("slopes", [term.name for term in chain]):
                raise InvalidRequestError(fault.under(at))
            pairs += pairwise(indices.setdefault(term, len(indices) + 1) for term in chain)
        elif each.sign:
            index = indices.setdefault(_term_of(each, frame, terms, at), len(indices) + 1)
            pairs.append((0, index) if each.sign == "positive" else (index, 0))
            if pairs[-1][::-1] in pairs:
                _refuse((at, "sign"), "A slope cannot have both signs. Drop one of the two constraints.")
    if not pairs:
        return None
    if len(indices) > MAX_ORDERED:
        _refuse((), f"A hypothesis can constrain at most {MAX_ORDERED} slopes in all. Order fewer.")
    try:
        order = Order(len(indices) + 1, pairs)
    except ContradictionError:
        _refuse((), "No slopes can meet all of these: one would lie below itself. Drop or mend a constraint.")
    counts = np.ones(frame.rows) if frame.counts is None else frame.counts
    sds = {name: float(standardised(values, counts)[1]) for name, values in frame.covariates.items()}
    return SlopeOrder({term: math.prod(sds[name] for name in term.variables) for term in indices}, order)


def _orders_of(
    pairs: Mapping[Term, Sequence[tuple[int, int]]], slopes: SlopeOrder | None
) -> dict[Term, tuple[list[int], Order]]:
    levels = {term: sorted({level for pair in each for level in pair}) for term, each in pairs.items()}
    if sum(map(len, levels.values())) > MAX_ORDERED:
        _refuse((), f"A hypothesis can order at most {MAX_ORDERED} levels in all. Order fewer.")
    try:
        orders = {
            term: (own, Order(len(own), [(own.index(low), own.index(high)) for low, high in pairs[term]]))
            for term, own in levels.items()
        }
        cones = math.prod(len(order.cones) for _, order in orders.values())
        if cones * (len(slopes.order.cones) if slopes else 1) > MOST_CONES:
            raise TooManyConesError
    except ContradictionError:
        _refuse((), "No effects can meet all of these: a level would lie below itself. Drop or mend one.")
    except TooManyConesError:
        _refuse((), "These leave too many orders open to be summed. Use shorter inner lists, or fewer constraints.")
    return orders


def _term_named(name: str, terms: Sequence[Term], path: Path) -> Term:
    term = find_term(name, terms)
    if term is None:
        cure = f"Add it to `terms`, or name another. {suggestion(name, [term.name for term in terms])}"
        _refuse(path, f"This hypothesis has no term {quoted(name)}. {cure}")
    if not term.variables:
        _refuse(path, "The intercept takes no constraint. Name a factor or a covariate.")
    return term


def _covariate(name: str, frame: Frame, terms: Sequence[Term], path: Path) -> Term:
    term = _term_named(name, terms, path)
    if len(term.variables) > 1:
        _refuse(path, f"{quoted(term.name)} is an interaction. Name a covariate, or add the product as a column.")
    if term.name in frame.factors:
        _refuse(path, f"{quoted(term.name)} is a factor, with no slope. Order its levels with `increasing`.")
    return term


def _term_of(constraint: Constraint, frame: Frame, terms: Sequence[Term], at: int) -> Term:
    term = _term_named(constraint.term or "", terms, (at, "term"))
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
