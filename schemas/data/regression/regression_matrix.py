from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import TermsSummary, name_faults
from schemas.data.regression.regression import no_residual_df
from schemas.data.summary import TextPieces
from schemas.hypotheses import SubsetsTest
from schemas.wire.faults import Fault, quoted, suggestion
from schemas.wire.fields import Many, Number, Whole, label
from schemas.wire.record import needs, wire

_MAX_VARIABLES = 17
# A computed correlation matrix may miss symmetry, and a unit diagonal, by this much rounding error.
_ROUNDING = 1e-12
_SMALLEST_EIGENVALUE = 1e-14


class RegressionMatrixData(TermsSummary):
    """A correlation matrix, from which every subset of up to 16 predictors is compared."""

    tag = "regression_matrix"
    listing = Listing("Regression from a correlation matrix", Purpose.RELATIONS)
    size_fields = ("n",)
    design_attributes = ("outcome", "terms")
    test_kind = SubsetsTest
    examples: ClassVar = {
        "All subsets of predictors": {
            "data": {
                "type": "regression_matrix",
                "n": 80,
                "variables": ["score", "sleep", "practice", "coffee"],
                "outcome": "score",
                "correlations": [[1, 0.35, 0.5, 0.05], [0.35, 1, 0.2, -0.3], [0.5, 0.2, 1, 0.1], [0.05, -0.3, 0.1, 1]],
            }
        }
    }

    n: int = wire(Whole(1), "The number of observations.")
    variables: Sequence[str] = wire(Many(label(), 2, _MAX_VARIABLES), "The names of the matrix's rows, in order.")
    correlations: Sequence[Sequence[float]] = wire(
        Many(Many(Number(-1 - _ROUNDING, 1 + _ROUNDING), 2, _MAX_VARIABLES), 2, _MAX_VARIABLES),
        "The full correlation matrix, row by row.",
    )
    outcome: str = wire(label(), "The variable to predict. The others are the predictors.")

    @cached_property
    def terms(self) -> Sequence[str]:
        return [name for name in self.variables if name != self.outcome]

    @property
    def reading(self) -> TextPieces:
        return self.n, f" observations of {self.outcome}, predictors: ", len(self.terms)

    @needs("variables", "outcome")
    def check_names(self) -> Iterator[Fault]:
        yield from name_faults(self.variables, [("variables", index) for index in range(len(self.variables))])
        if self.outcome not in self.variables:
            detail = f"{quoted(self.outcome)} is not among `variables`. {suggestion(self.outcome, self.variables)}"
            yield Fault(("outcome",), detail)

    @needs("n", "variables")
    def check_size(self) -> Iterator[Fault]:
        yield no_residual_df(self.n, len(self.variables) - 1)

    @needs("variables", "correlations")
    def check_matrix(self) -> Iterator[Fault]:
        size = len(self.variables)
        if {len(self.correlations), *map(len, self.correlations)} != {size}:
            yield Fault(("correlations",), f"Give {size} rows of {size} numbers, one for each of `variables`.")
            return
        matrix = np.array(self.correlations)
        faults = [
            Fault(("correlations", index, index), "A variable's correlation with itself is 1.")
            for index in np.flatnonzero(abs(matrix.diagonal() - 1) > _ROUNDING).tolist()
        ] + [
            Fault(("correlations", row, column), f"The matrix must be symmetric: make this equal to [{column}][{row}].")
            for row, column in np.argwhere(np.tril(abs(matrix - matrix.T) > _ROUNDING)).tolist()
        ]
        yield from faults
        if not faults and np.linalg.eigvalsh(matrix)[0] < _SMALLEST_EIGENVALUE:
            yield Fault(
                ("correlations",),
                "The matrix is not positive definite: it is singular, or no data could give it. Drop any variable that "
                "the others determine, use complete cases only, and give more digits.",
            )
