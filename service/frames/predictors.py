"""The role of each variable in a formula, and the frame of any set of rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from schemas.data.regression.linear import name_faults
from schemas.data.regression.linear_model import LinearModelData
from schemas.data.table import MAX_GROUP_LEVELS, MAX_LEVELS, TableForm
from schemas.wire.faults import Fault, InvalidRequestError, Path, quoted
from service.engines.frame import Factor, Frame, Term
from service.frames.formula import Formula, FormulaError, parse
from service.frames.source import TABLE, Source
from service.numerics.arrays import Floats, Indices
from service.tables.columns import Levels

LEAST_SPREAD = 1e-100
_FORMULA: Path = ("data", "formula")


def parsed(data: TableForm) -> Formula:
    """A formula of any shape, but without the terms that only a model with a `family` takes."""
    formula = any_formula(data)
    if formula.offset:
        detail = "offset() needs a `linear_model` with a `family` for counts. Subtract any other from the outcome."
        raise InvalidRequestError(Fault(_FORMULA, detail))
    if formula.strata:
        detail = "strata() needs a `linear_model` with the `family` cox. For other data, name the column alone."
        raise InvalidRequestError(Fault(_FORMULA, detail))
    return formula


def any_formula(data: TableForm) -> Formula:
    try:
        return parse(data.formula)
    except FormulaError as error:
        raise InvalidRequestError(Fault(_FORMULA, str(error))) from None


def check_formula(data: TableForm, formula: Formula) -> None:
    if faults := list(_formula_faults(data, formula)):
        raise InvalidRequestError(*faults)


def _formula_faults(data: TableForm, formula: Formula) -> Iterator[Fault]:
    yield from name_faults(formula.variables, [_FORMULA] * len(formula.variables))
    for name in formula.variables:
        if ":" in name:
            yield Fault(_FORMULA, f"Rename {quoted(name)}: with its colon, it could be taken for an interaction.")
    for index, name in enumerate(data.covariates):
        if name in formula.groups or name in formula.as_factors:
            detail = f"The formula makes {quoted(name)} a factor. Take it out of `covariates`, or change the formula."
            yield Fault(("data", "covariates", index), detail)


class Predictors:
    """Whether a column is a factor or a covariate is judged from all its rows, so every outcome gets the same."""

    def __init__(self, data: LinearModelData, formula: Formula, source: Source) -> None:
        check_formula(data, formula)  # again, since a file's headers may have shown two spellings to be one name
        self._formula = formula
        # These have no residual variance, so a random term with a level for each row is how they allow for one.
        self._takes_row_effects = data.family == "poisson" or (data.family == "binomial" and bool(formula.response))
        self._factors: dict[str, Levels] = {}
        self._ranks: dict[str, Floats | None] = {}
        self._covariates: dict[str, Floats] = {}
        self.is_complete = np.ones(source.rows, dtype=bool)
        faults: list[Fault] = []
        for name in formula.variables:
            try:
                self._read(name, data, source)
            except InvalidRequestError as error:
                faults += error.faults
        if faults := faults or list(self._slope_faults()):
            raise InvalidRequestError(*faults)

    def _read(self, name: str, data: TableForm, source: Source) -> None:
        column, cells = source.predictor(name)
        is_group = name in self._formula.groups
        is_stated = name in data.factors or name in self._formula.as_factors
        if is_stated or is_group or (name not in data.covariates and column.is_factor()):
            levels = column.levels(is_stated=is_stated, is_group=is_group)
            self._factors[name], self._ranks[name] = Levels(levels.names, levels.codes[cells]), column.ranks(levels)
            is_given = levels.codes[cells] >= 0
        else:
            self._covariates[name] = column.amounts("A covariate")[cells]
            is_given = ~np.isnan(self._covariates[name])
        if not is_given.any():
            raise InvalidRequestError(Fault(TABLE, f"{quoted(name)} has no values. Take it out of the formula."))
        self.is_complete &= is_given

    def _slope_faults(self) -> Iterator[Fault]:
        """In lme4, (0 + a | id) gives each level of a factor an effect, and so holds the intercept after all."""
        for term in self._formula.random:
            of_factors = term.variables and all(name in self._factors for name in term.variables)
            if of_factors and Term((), term.group) not in self._formula.random:
                slope, group = ":".join(term.variables), ":".join(term.group)
                detail = (
                    f"With a factor, (0 + {slope} | {group}) could mean two models. Write (1 + {slope} | {group}) "
                    f"for an intercept and a slope, or (1 | {term.name}) for an effect of each combination."
                )
                yield Fault(_FORMULA, detail)

    def frame(self, rows: Indices) -> Frame:
        """The predictors in some complete rows. Refuses rows in which a term cannot be estimated."""
        if len(rows) < 2:
            detail = f"{'Only one' if len(rows) else 'No'} row has a value in every column that the formula uses."
            raise InvalidRequestError(Fault(TABLE, f"{detail} Add rows, or drop a column with many gaps."))
        factors = {
            name: _factor(names, codes[rows], self._ranks[name]) for name, (names, codes) in self._factors.items()
        }
        frame = Frame(len(rows), factors, {name: values[rows] for name, values in self._covariates.items()})
        for name, values in frame.covariates.items():
            check_varies("The covariate", name, values)
        if faults := list(self._level_faults(frame)):
            raise InvalidRequestError(*faults)
        return frame

    def _level_faults(self, frame: Frame) -> Iterator[Fault]:
        formula = self._formula
        with_effects = {name for term in formula.fixed + formula.random for name in term.variables}
        for name, (_, levels) in frame.factors.items():
            if len(levels) == 1:
                detail = (
                    f"{quoted(name)} is constant: it has only one level, {quoted(levels[0])}, in the complete rows."
                )
                yield Fault(TABLE, f"{detail} Take it out of the formula, or add rows with another.")
            elif name in with_effects and len(levels) > MAX_LEVELS:
                detail = f"{quoted(name)} has {len(levels):,} levels, and a factor may have {MAX_LEVELS:,} at most."
                yield Fault(TABLE, f"{detail} If they are subjects or items, write (1 | {name}).")
        for group in dict.fromkeys(term.group for term in formula.random):
            name, count = quoted(":".join(group)), _combinations([frame.factors[each] for each in group])
            if count == frame.rows and not self._takes_row_effects:
                detail = f"The group {name} has one row for each level, so it cannot be told from the residual."
                yield Fault(_FORMULA, f"{detail} Take its term out, or send each level's repeated observations.")
            elif count > MAX_GROUP_LEVELS:
                detail = f"The group {name} has {count:,} levels, and the limit is {MAX_GROUP_LEVELS:,}."
                yield Fault(TABLE, f"{detail} Send a sample of its levels.")


def check_varies(role: str, name: str, values: Floats) -> None:
    spread = np.ptp(values)
    if spread == 0:
        detail = f"{role} {quoted(name)} is constant in the complete rows. Use a column that varies."
        raise InvalidRequestError(Fault(TABLE, detail))
    if spread < LEAST_SPREAD:
        raise InvalidRequestError(Fault(TABLE, f"{role} {quoted(name)} varies by less than 1e-100. Change its units."))


def echo_of(data: LinearModelData, frame: Frame, rows_sent: int) -> LinearModelData:
    return data.replace(
        factors=tuple(frame.factors),
        covariates=tuple(frame.covariates),
        n=frame.rows,
        dropped=rows_sent - frame.rows,
        levels={name: len(factor.levels) for name, factor in frame.factors.items()},
        level_order=data.stated_levels or None,
    )


def in_order_of_appearance(codes: Indices) -> tuple[Indices, Indices]:
    """New codes that count from 0, and the old code of each."""
    present, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return np.argsort(order)[places], present[order]


def _factor(names: Sequence[str], codes: Indices, ranks: Floats | None) -> Factor:
    codes, present = in_order_of_appearance(codes)
    if ranks is not None:
        order = np.argsort(ranks[present], kind="stable")
        codes, present = np.argsort(order)[codes], present[order]
    return Factor(codes, [names[code] for code in present.tolist()])


def _combinations(factors: Sequence[Factor]) -> int:
    codes = factors[0].codes
    for factor in factors[1:]:
        codes = np.unique(codes * len(factor.levels) + factor.codes, return_inverse=True)[1]
    return int(codes.max()) + 1
