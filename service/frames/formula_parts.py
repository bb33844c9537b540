"""A formula once it has been parsed."""

from itertools import chain
from typing import NamedTuple

from service.engines.frame import Term
from service.frames.formula_tokens import written
from service.frames.transformations import Transformation


class Response(NamedTuple):
    """A left side of two columns."""

    function: str
    """`cbind`, `Pair` or `Surv`."""
    columns: tuple[str, ...]


class Formula(NamedTuple):
    outcome: str | None
    """None where the left side is empty, or is a `response`."""
    fixed: tuple[Term, ...]
    random: tuple[Term, ...]
    variables: tuple[str, ...]
    """The predictors and groups, in the order in which they are first named."""
    as_factors: frozenset[str]
    """Those written as `factor(x)`."""
    response: Response | None = None
    conditioning: tuple[str, ...] = ()
    """The names after a `|` that is outside all brackets, as in y ~ time | id."""
    offset: str | None = None
    """What offset() holds, such as `log(exposure)`."""
    strata: tuple[str, ...] = ()
    transformations: tuple[Transformation, ...] = ()
    """Any name above may be one of these, in place of a column."""

    @property
    def derived(self) -> dict[str, Transformation]:
        return {each.name: each for each in self.transformations}

    @property
    def left(self) -> tuple[str, ...]:
        """The names before the `~`."""
        return (self.outcome,) if self.outcome else self.response.columns if self.response else ()

    @property
    def right(self) -> tuple[str, ...]:
        return (*self.variables, *self.conditioning, *filter(None, [self.offset]), *self.strata)

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the table must supply."""
        return self.columns_of(*self.left, *self.right)

    def columns_of(self, *names: str) -> tuple[str, ...]:
        """The table's columns behind some names: `len` for `log(len)`."""
        derived = self.derived
        found = (self.columns_of(*derived[name].arguments) if name in derived else (name,) for name in names)
        return tuple(dict.fromkeys(chain.from_iterable(found)))

    def written(self, name: str) -> str:
        """A variable as a formula must write it."""
        if name in self.derived:
            return name
        return f"factor({written(name)})" if name in self.as_factors else written(name)

    @property
    def groups(self) -> frozenset[str]:
        return frozenset(name for term in self.random for name in term.group)
