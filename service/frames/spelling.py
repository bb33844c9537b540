"""Matching a request's names to a file's headers, whatever their case or spacing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from schemas.data.table import TableForm
from schemas.wire.faults import InvalidRequestError
from schemas.wire.record import triggered_faults
from service.frames.formula import Formula
from service.tables.names import plain_name
from service.tables.table import Block

Data = TypeVar("Data", bound=TableForm)


def with_file(data: Data, formula: Formula, block: Block) -> Data:
    """The data with a file's table, and with one spelling of each column's name: the formula's, or else the file's."""
    wide = data.wide
    made = [wide.outcome, *wide.conditions] if wide else []
    used = [name for name in formula.columns if name not in made]
    renamed = dict(zip(spelled_as(block.names, used), used, strict=True))
    headers = [renamed.get(name, name) for name in block.names]
    names = [*made, *headers]
    if wide:
        columns = dict(zip(spelled_as(headers, wide.columns), wide.columns.values(), strict=True))
        wide = wide.replace(columns=columns, subject=wide.subject and spelled_as(headers, [wide.subject])[0])
    levels = data.stated_levels
    data = data.replace(
        table=replace(block, names=headers),
        wide=wide,
        factors=spelled_as(names, data.factors),
        covariates=spelled_as(names, data.covariates),
        levels=dict(zip(spelled_as(names, levels), levels.values(), strict=True)),
        level_order=None,
    )
    if faults := triggered_faults([*data.check_roles(), *data.check_levels()]):
        raise InvalidRequestError(*(fault.under("data") for fault in faults))
    return data


def spelled_as(headers: Sequence[str], names: Iterable[str]) -> list[str]:
    """Each name as its header has it. A name stays as it is if it fits several headers, or another name's header."""
    spelled, exact = list(names), set(headers)
    if exact.issuperset(spelled):
        return spelled
    alike: dict[str, set[str]] = {}
    for header in exact:
        alike.setdefault(plain_name(header), set()).add(header)
    taken = set(spelled)
    for index, name in enumerate(spelled):
        found = alike.get(plain_name(name), set())
        if len(found) == 1 and taken.isdisjoint(found):
            (spelled[index],) = found
            taken |= found
    return spelled
