"""The observations and the terms that a linear model is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from service.numerics.arrays import Floats, Indices


class Factor(NamedTuple):
    codes: Indices
    """Each row's index into `levels`."""
    levels: Sequence[str]
    """In the factor's order. Each occurs."""


class Term(NamedTuple):
    """The product of some variables. A random term varies between the levels of its group."""

    variables: tuple[str, ...]
    group: tuple[str, ...] = ()
    """The factors whose combinations are its levels."""

    @property
    def name(self) -> str:
        return ":".join(self.variables + self.group)


@dataclass(frozen=True)
class Frame:
    """The predictors of complete rows."""

    rows: int
    factors: Mapping[str, Factor]
    covariates: Mapping[str, Floats] = field(default_factory=dict)
    counts: Floats | None = None
    """The number of observations in each row, where the rows are cell means."""
    unmerged: Mapping[str, Factor] | None = None
    """The factors as they were observed, where `factors` has merged levels."""

    def factors_for(self, term: Term) -> Mapping[str, Factor]:
        """Merging applies to fixed terms only, so that it compares average effects."""
        return self.unmerged if term.group and self.unmerged else self.factors
