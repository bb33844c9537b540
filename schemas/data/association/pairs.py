"""What the correlations share: raw pairs of values, and the scale of their default priors."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from schemas.data.means.moments import complete_cases, missing_codes, observations
from schemas.data.summary import ParameterSummary
from schemas.hypotheses import ParameterTest
from schemas.wire.faults import Fault
from schemas.wire.fields import Echoed
from schemas.wire.record import needs, wire


class PairsSummary(ParameterSummary):
    x: Sequence[float | None] | None = wire(observations(3), "The first variable. A null drops its pair.", None)
    y: Sequence[float | None] | None = wire(observations(3), "The second variable, in the same order as `x`.", None)
    missing: Sequence[float] | None = missing_codes()
    dropped: int | None = wire(Echoed(), "In an answer, how many pairs were left out as missing.", None)

    @cached_property
    def pairs(self) -> list[list[float]]:
        return complete_cases(self.x or (), self.y or (), missing=self.missing)

    @needs("x", "missing")
    def check_missing(self) -> Iterator[Fault]:
        if self.missing is not None and self.x is None:
            yield Fault(("missing",), "`missing` is for raw data in `x` and `y`. Drop it.")

    def pair_faults(self) -> list[Fault]:
        if len(self.x or ()) != len(self.y or ()):
            return [Fault(("y",), "Give as many values in `y` as in `x`, with a missing value (null) for a gap.")]
        if len(self.pairs[0]) < 3:
            return [Fault(("x",), "A correlation needs at least 3 pairs with no missing value.")]
        return [
            Fault((name,), "These values do not vary, so they have no correlation.")
            for name, values in zip("xy", self.pairs, strict=True)
            if min(values) == max(values)
        ]

    def completed(self) -> Self:
        if self.x is None:
            return self
        derived = {name: value for name, value in vars(self).items() if name in ("pairs", "statistic")}
        return self.replace(dropped=len(self.x) - len(self.pairs[0]), **derived)

    def test_faults(self, test: ParameterTest) -> Iterator[Fault]:
        if isinstance(test.scale, float) and test.scale > 100:
            yield Fault(("scale",), "The prior's shapes are 1 / scale, and at least 0.01: give a scale up to 100.")
        else:
            yield from super().test_faults(test)
