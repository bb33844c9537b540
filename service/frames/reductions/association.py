"""Two columns of numbers, perhaps with others partialled out: the data of correlations."""

from collections.abc import Mapping

import numpy as np

from schemas.data.association.correlation import Pearson
from schemas.data.association.kendall import KendallStatistic
from schemas.data.summary import Names
from schemas.wire.faults import quoted
from service.frames.predictors import check_varies
from service.frames.reductions.selection import Reduction, Selection, refusal, wrong_formula
from service.numerics.arrays import Floats

# Below this share of a column's spread, a residual is mostly rounding error.
_LEAST_RESIDUAL = 1e-7


def correlation(selection: Selection) -> Reduction:
    columns, reduction = _columns(selection)
    controls = selection.formula.conditioning
    x, y = _residuals(columns) if controls else columns.values()
    found = Pearson.of(x, y)
    if abs(found.r) >= 1:
        raise refusal("table", f"The points of {reduction.words} lie on a line, so |r| is 1. The test needs scatter.")
    fields = {"r": float(found.r), "n": len(x)} | ({"controls": len(controls)} if controls else {})
    return reduction._replace(fields=fields, statistic=found)


def kendall(selection: Selection) -> Reduction:
    if selection.formula.conditioning:
        raise refusal("formula", "A partial τ has another distribution. For a partial correlation, use `correlation`.")
    columns, reduction = _columns(selection)
    found = KendallStatistic.of(*columns.values())
    return reduction._replace(fields={"tau": found.tau, "n": found.n}, statistic=found)


def _columns(selection: Selection) -> tuple[dict[str, Floats], Reduction]:
    """The two variables and then the controls, in complete rows."""
    formula = selection.formula
    if formula.left or len(formula.variables) != 2:
        raise wrong_formula(selection.form)
    (first, second), controls = formula.variables, formula.conditioning
    selection.drop_incomplete(formula.right)
    if len(selection.rows) < (least := 3 + len(controls)):
        raise refusal(
            "table", f"This correlation needs {least} complete rows, and has {len(selection.rows)}. Add rows."
        )
    columns = {name: selection.numbers(name) for name in formula.right}
    for name, values in columns.items():
        check_varies("The column", name, values)
    predictors = {name: values for name, values in columns.items() if name != second}
    words = f"{first} with {second}" + (f", controlling for {', '.join(controls)}" if controls else "")
    observations = selection.observations(second, columns[second], covariates=predictors)
    names = Names(variables=(first, second), controls=tuple(controls))
    return columns, Reduction({}, words, observations, selection.linear_formula(second, list(predictors)), names=names)


def _residuals(columns: Mapping[str, Floats]) -> tuple[Floats, Floats]:
    """Of the first two columns, regressed on the others."""
    names, values = list(columns), np.array(list(columns.values()))
    values -= values[:, :1]  # exact for values that share a large offset
    values -= values.mean(axis=1, keepdims=True)
    values /= abs(values).max(axis=1, keepdims=True)
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    basis, triangle = np.linalg.qr(values[2:].T)
    residuals = values[:2] - values[:2] @ basis @ basis.T
    lengths = np.concatenate([np.linalg.norm(residuals, axis=1), abs(triangle.diagonal())])
    if (is_determined := lengths < _LEAST_RESIDUAL).any():
        detail = f"{quoted(names[is_determined.argmax()])} is a linear function of the other columns after the `|`."
        raise refusal("formula", f"{detail} Take one of them out.")
    return residuals[0], residuals[1]
