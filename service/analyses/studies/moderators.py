"""A meta-analysis's moderators, which are read by the rules for a linear model's predictors."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from schemas.constraints import level_label
from schemas.data.meta.meta_analysis import MAX_MODERATOR_LEVELS, MetaAnalysisData
from schemas.data.meta.study import name_of
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from schemas.wire.fields import Json
from service.frames.categories import shown
from service.frames.column import Column
from service.frames.predictors import LEAST_SPREAD
from service.tables.objects import table_of_columns
from service.tables.options import Limits, ReadOptions
from service.tables.table import Block

_LARGEST_USUAL_CODE = 9


class Moderator(NamedTuple):
    cells: list[Any]
    """Each study's number or level, or None where it is missing."""
    levels: Sequence[str] | None
    """None for a covariate."""


def moderator_in(block: Block, position: int, name: str, data: MetaAnalysisData) -> Moderator:
    """Of the `data`, only the fields that say how to read a moderator are used."""
    stated = (data.levels or {}).get(name)
    column = Column(name, block, position, lambda row: ("data", "studies", row, name), data.missing or (), stated)
    is_stated = name in (data.factors or ()) or stated is not None
    if name in (data.covariates or ()) or not (is_stated or _is_factor(column)):
        return Moderator([None if math.isnan(each) else each for each in column.amounts("A covariate").tolist()], None)
    names, codes = levels = column.levels(is_stated=is_stated, is_group=False)
    ranks = column.ranks(levels)
    ordered = names if ranks is None else [names[at] for at in np.argsort(ranks, kind="stable")]
    return Moderator([None if code < 0 else names[code] for code in codes.tolist()], ordered)


def _is_factor(column: Column) -> bool:
    """A review has few rows, so years or doses often take few values. Only numbers that look like codes are doubted."""
    try:
        values = column.amounts("A covariate")
    except InvalidRequestError:
        return column.is_factor()
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= 2 or column.position in column.block.categories:
        return column.is_factor()
    codes = np.arange(max(_LARGEST_USUAL_CODE, len(distinct)) + 1)
    if len(distinct) < len(values) and np.isin(distinct, codes).all():
        listed = shown([level_label(each) for each in distinct.tolist()])
        raise column.factor_or_covariate(f"has only the values {listed}, which could be codes or amounts.")
    return False


def roles_of(moderators: Mapping[str, Moderator]) -> Json:
    """The fields of the data that state how these were read."""
    levels = {name: list(each.levels) for name, each in moderators.items() if each.levels}
    covariates = [name for name, each in moderators.items() if each.levels is None]
    return {"factors": list(levels) or None, "covariates": covariates or None, "levels": levels or None}


def with_moderators(data: MetaAnalysisData, last_look: MetaAnalysisData | None = None) -> MetaAnalysisData:
    """The data with each moderator's role stated, and its values as numbers or as the labels of levels.

    An earlier look takes the roles from the `last_look`, and its moderators need not vary yet.
    """
    cells = {name: [study.moderators[name] for study in data.studies] for name in data.moderators or ()}
    block = table_of_columns(cells, ReadOptions(Limits(len(cells)))).whole()
    moderators, faults = {}, list[Fault]()
    for position, name in enumerate(cells):
        try:
            moderators[name] = moderator_in(block, position, name, last_look or data)
        except InvalidRequestError as error:
            faults += error.faults
            continue
        lacking = list(_missing_faults(data, name, moderators[name]))
        faults += lacking if lacking or last_look else _variation_faults(data, name, moderators[name])
    if faults:
        raise InvalidRequestError(*faults)
    studies = tuple(
        study.replace(moderators={name: each.cells[row] for name, each in moderators.items()})
        for row, study in enumerate(data.studies)
    )
    return data.replace(studies=studies, **roles_of(moderators))


def _missing_faults(data: MetaAnalysisData, name: str, moderator: Moderator) -> Iterator[Fault]:
    """Leaving such studies out unasked would change the mean effect too."""
    lacking = [row for row in data.used_rows if moderator.cells[row] is None]
    if len(lacking) == len(data.used) > 1:
        detail = f"No study has a value of {quoted(name)}. Check its spelling, or take it out of `moderators`."
        yield Fault(("data", "moderators"), detail, code="required")
    elif lacking:
        others = f", nor {'has' if len(lacking) == 2 else 'have'} {len(lacking) - 1:,} more" if lacking[1:] else ""
        detail = (
            f"{name_of(data.studies[lacking[0]], lacking[0])} has no value of {quoted(name)}{others}. Fill it in, "
            "leave such studies out, or take it out of `moderators`."
        )
        yield Fault(("data", "studies", lacking[0], name), detail, code="required")


def _variation_faults(data: MetaAnalysisData, name: str, moderator: Moderator) -> Iterator[Fault]:
    values, path = {moderator.cells[row] for row in data.used_rows}, ("data", "moderators")
    if len(values) == 1:
        detail = f"{quoted(name)} is constant: it is {quoted(level_label(*values))} in every study that is used."
        yield Fault(path, f"{detail} It can explain nothing, so take it out of `moderators`.")
    elif moderator.levels is None and max(values) - min(values) < LEAST_SPREAD:
        yield Fault(path, f"{quoted(name)} varies by less than 1e-100. Change its units.")
    elif moderator.levels and len(values) > MAX_MODERATOR_LEVELS:
        detail = f"{quoted(name)} has {len(values):,} levels, and a moderator may have {MAX_MODERATOR_LEVELS}."
        yield Fault(path, f"{detail} If they are papers or labs, give each as a `cluster`.", code="too_large")
