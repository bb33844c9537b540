"""A table once it has been read. This module does not load polars, so every request may import it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from service.engines.frame import Frame
from service.frames.formula import Formula
from service.numerics.arrays import Flags, Floats, Indices

if TYPE_CHECKING:
    from service.engines.sampled.families import Family
    from service.frames.source import Source


class Observations(NamedTuple):
    """The complete rows of a table, as a formula uses them."""

    formula: Formula
    frame: Frame
    outcome: Floats
    """Shape (rows,), or (rows, outcomes) in a batch. With a family, it is a proportion, a count, a rank or a time."""
    source: "Source"
    """The whole table, with the columns that the formula leaves out."""
    rows: Indices
    """Each complete row's index in `source`."""
    family: "Family | None" = None
    """The likelihood of the outcome, unless it is Gaussian."""
    order: Sequence[str] = ()
    """An ordinal outcome's values from the lowest, unless they are rising numbers."""

    @property
    def has_two_values(self) -> Flags:
        """For each outcome."""
        values = self.outcome
        return np.all((values == values.min(axis=0)) | (values == values.max(axis=0)), axis=0)

    @property
    def raw_covariates(self) -> dict[str, Floats]:
        """The covariates as the table has them, before any transformation: `len` in place of `log(len)`."""
        covariates = self.frame.covariates
        names = self.formula.columns_of(*covariates)
        return {name: covariates[name] if name in covariates else self._raw(name) for name in names}

    @property
    def raw_outcome(self) -> tuple[str | None, Floats]:
        """The outcome's column and its values, before any transformation."""
        name = self.formula.outcome
        if name is None or name not in self.formula.derived:
            return name, self.outcome
        (column,) = self.formula.columns_of(name)
        return column, self._raw(column).reshape(self.outcome.shape)

    def _raw(self, name: str) -> Floats:
        return self.source.amounts(name, "A transformed column")[self.rows]
