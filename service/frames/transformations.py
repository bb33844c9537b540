"""The functions that a formula may apply to a column."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from service.numerics.arrays import Floats

SCALE, POWER, DIFFERENCE = "scale", "I", "-"
MAX_POWER = 9


class _Function(NamedTuple):
    apply: Callable[[Floats], Floats]
    domain: str


_FUNCTIONS = {
    "log": _Function(np.log, "above 0"),
    "log10": _Function(np.log10, "above 0"),
    "log2": _Function(np.log2, "above 0"),
    "log1p": _Function(np.log1p, "above -1"),
    "sqrt": _Function(np.sqrt, "of 0 or more"),
}
CALLS = (*_FUNCTIONS, SCALE, POWER)


class Transformation(NamedTuple):
    name: str
    """As a formula writes it, with standard spacing: `log(len)`, `I(x^2)`, `total - yes`."""
    function: str
    arguments: tuple[str, ...]
    """Columns, or other transformations. Only a difference has two."""
    power: int = 1

    @np.errstate(all="ignore")
    def apply(self, values: Floats, subtracted: Floats | None = None) -> Floats:
        """NaN or infinite outside the function's domain. Not for `scale`, which depends on other rows."""
        if subtracted is not None:  # a count of failures
            return np.where(values >= subtracted, values - subtracted, np.nan)
        return values**self.power if self.function == POWER else _FUNCTIONS[self.function].apply(values)

    def why_undefined(self, value: float, subtracted: float | None = None) -> str:
        mend = "Mend the cell, or list its value in `missing` if it is a code."
        if subtracted is not None:
            return f"{self.name} is a count, but {value:.12g} is less than {subtracted:.12g}. {mend}"
        if self.function == POWER:
            return f"{self.name} is beyond 1e100 for {value:.12g}. Change the column's units."
        return (
            f"{self.name} needs values {_FUNCTIONS[self.function].domain}, and here it gets {value:.12g}. {mend} "
            f"If it is a true value, use {'log1p(), sqrt() or ' * (value == 0)}no transformation."
        )


def mean_and_sd(values: Floats) -> tuple[float, float]:
    """The sd of a constant is given as 1, so that it stays a constant and is refused as one."""
    if len(values) < 2:
        return 0.0, 1.0
    return float(values.mean()), float(values.std(ddof=1)) or 1.0
