"""From a table and a formula to the usual data of a type, such as a t test's means or a contingency table."""

from collections.abc import Callable, Mapping

import numpy as np

from schemas.data.reducible import ReducibleTable
from schemas.data.summary import Origin, Summary
from schemas.wire.faults import Fault, InvalidRequestError
from schemas.wire.loading import load
from service.frames.files import TableFile
from service.frames.formula import Formula
from service.frames.predictors import parsed
from service.frames.reductions import association, counts, samples
from service.frames.reductions.selection import Reduction, Selection, Variables, wrong_formula
from service.frames.source import TABLE, Source
from service.frames.spelling import with_file
from service.numerics.arrays import Indices

_REDUCTIONS: Mapping[str, Callable[[Selection], Reduction]] = {
    "t_test": samples.t_test,
    "mann_whitney": samples.mann_whitney,
    "signed_rank": samples.signed_rank,
    "correlation": association.correlation,
    "kendall": association.kendall,
    "contingency": counts.contingency,
    "binomial": counts.binomial,
    "multinomial": counts.multinomial,
    "two_proportions": counts.two_proportions,
    "proportions": counts.proportions,
}


def reduce_table(form: ReducibleTable, file: TableFile | None = None) -> Summary:
    formula = parsed(form)
    if not formula.columns:
        raise wrong_formula(form)
    if file:
        form = with_file(form, formula, file.open_for(form, formula).whole())
    return Reducer(form, Source(form, formula)).reduce(formula)


class Reducer:
    """Reduces a table for any number of formulas and subsets of its rows, and reads each column only once."""

    def __init__(self, form: ReducibleTable, source: Source) -> None:
        self._form, self._variables = form, Variables(form, source)

    @np.errstate(all="ignore")
    def reduce(self, formula: Formula, rows: Indices | None = None) -> Summary:
        """Valid data of the form's type, with an `origin`. `rows` are rising indices into the source."""
        form = self._form
        if formula.random or any(len(term.variables) > 1 for term in formula.fixed):
            raise wrong_formula(form)
        selection = Selection(form, formula, self._variables, rows)
        found = _REDUCTIONS[str(form.tag)](selection)
        data = _validated(form, found)
        echo = {name: value for name, value in form.to_json().items() if value != () and name != "summary"}
        echo |= {name: value for name in form.setting_names() if (value := getattr(data, name)) is not None}
        echo |= {"dropped": selection.dropped, **found.chosen}
        if "x" not in found.fields:  # ranks have no summary that is shorter than the values
            echo["summary"] = found.fields
        origin = Origin(
            found.words,
            echo,
            found.observations,
            found.linear_formula,
            found.is_ordered,
            selection.has_counts,
            found.names,
        )
        return data.unchecked(vars(data) | {"origin": origin})


def _validated(form: ReducibleTable, found: Reduction) -> Summary:
    """The type's own checks run, so a table meets the same limits as its summary."""
    kind, settings = form.reduces_to, form.settings
    try:
        if found.statistic is None:
            lists = {name: list(value) for name, value in settings.items() if isinstance(value, tuple)}
            return load(kind, settings | lists | found.fields)
        data = kind.blank(**settings, **found.fields, statistic=found.statistic)
        if faults := list(data.faults()):
            raise InvalidRequestError(*faults)
        return data.unchecked(vars(data.completed()) | {"statistic": found.statistic})
    except InvalidRequestError as error:

        def placed(fault: Fault) -> Fault:
            if fault.path[0] in found.fields:
                return fault._replace(path=TABLE, cures=()).after(f"The table was read as {found.words}.")
            return fault.under("data")

        raise InvalidRequestError(*map(placed, error.faults)) from None
