"""The parameters that hypotheses are about."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from schemas.wire.faults import Fault
from schemas.wire.fields import Number, Numbers, short

_SMALLEST_VALUE = 1e-150


@dataclass(frozen=True)
class Parameter:
    """A parameter and its range. Raw units are arbitrary, so they allow far larger and smaller numbers."""

    name: str
    lower: float = -math.inf
    upper: float = math.inf
    raw_units: bool = False
    null_value: float | None = 0.0
    is_log_ratio: bool = False
    largest_scale: float = math.inf
    """A prior scale above this is assumed to be in the wrong units."""

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.upper - self.lower)

    @property
    def range_text(self) -> str:
        if self.is_bounded:
            return f"from {short(self.lower)} to {short(self.upper)}"
        return f"from {short(self.lower)} up" if math.isfinite(self.lower) else "over all numbers"

    def size_faults(self, field: str, value: Numbers) -> Iterator[Fault]:
        """Faults in the magnitude of a prior's location or truncation bound."""
        size = abs(value)
        if not self.raw_units and size > 1e6:
            yield Fault((field,), f"The {self.name} is standardised: give a number no further from 0 than a million.")
        if 0 < size < _SMALLEST_VALUE:
            yield Fault((field,), f"Give 0, or a number of size {short(_SMALLEST_VALUE)} or more.")

    def range_faults(self, field: str, value: Numbers) -> Iterator[Fault]:
        """Faults in a value that must lie in the parameter's range."""
        if self.lower <= value <= self.upper:
            yield from self.size_faults(field, value)
        else:
            yield Fault((field,), f"The {self.name} runs {self.range_text}: give a value in that range.")

    def scale_faults(self, field: str, value: Numbers, standardised: Number) -> Iterator[Fault]:
        if not self.raw_units and not standardised.accepts(value):
            yield Fault((field,), f"The {self.name} is standardised: give {standardised.wanted}.")
