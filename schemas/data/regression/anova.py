import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any, ClassVar, TypeAlias

import numpy as np
from marshmallow import ValidationError

from schemas.data.listing import Listing, Purpose
from schemas.data.regression.linear import (
    MAX_CELLS,
    MAX_F,
    MAX_TOTAL,
    FactorialSummary,
    variances_field,
    variances_reading,
)
from schemas.data.summary import TextPieces
from schemas.hypotheses import ConstrainedHypothesis, FactorialTest
from schemas.wire.faults import MAX_FAULTS, Fault, quoted, suggestion
from schemas.wire.fields import Json, Many, Number, Numbers, Whole, faults_in, label, raw_value
from schemas.wire.loading import Nested
from schemas.wire.record import Record, needs, wire

LevelValue: TypeAlias = str | float | bool
_OWN_FIELDS = ("n", "mean", "sd")


class CellStatistics(Record):
    """One cell of the design. Give its level of each factor too, under that factor's name."""

    is_open = True

    n: int = wire(Whole(1), "The number of observations in the cell, which may not be empty.")
    mean: float = wire(raw_value(), "The mean of the cell.")
    sd: float | None = wire(Number(0, 1e100), "The cell's standard deviation. A cell of one needs none.", None)

    def check_sd(self) -> Iterator[Fault]:
        yield Fault(("sd",), "A cell of more than one needs `sd`: add it.", self.sd is None and self.n > 1)

    @property
    def levels(self) -> Mapping[str, LevelValue]:
        levels: Mapping[str, LevelValue] = vars(self)["_levels"]
        return levels

    def to_json(self) -> Json:
        return {**self.levels, **super().to_json()}


class _Cell(Nested):
    def read(self, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError("Give an object with the cell's levels, `n`, `mean` and `sd`.")
        levels = {key: item for key, item in value.items() if key not in (*_OWN_FIELDS, "_row") and item is not None}
        odd = (key for key, level in levels.items() if isinstance(level, list | dict))
        faults = [Fault((key,), "Give a level as text or a number.") for key in islice(odd, MAX_FAULTS)]
        try:
            cell = super().read({key: value.get(key) for key in _OWN_FIELDS})
        except ValidationError as error:
            faults += faults_in(error)
        if faults:
            raise ValidationError(faults)
        return cell.unchecked(vars(cell) | {"_levels": levels})


class AnovaData(FactorialSummary):
    """A factorial design with separate subjects in each cell, from each cell's size, mean and standard deviation."""

    tag = "anova"
    listing = Listing("ANOVA from cell means", Purpose.MEANS)
    has_posterior = True
    test_kind, hypothesis_kind = FactorialTest, ConstrainedHypothesis
    examples: ClassVar = {
        "ANOVA": {
            "data": {
                "type": "anova",
                "factors": ["drug", "therapy"],
                "cells": [
                    {"drug": "placebo", "therapy": "no", "n": 20, "mean": 10.1, "sd": 3.2},
                    {"drug": "placebo", "therapy": "yes", "n": 20, "mean": 11.4, "sd": 2.9},
                    {"drug": "active", "therapy": "no", "n": 20, "mean": 12.3, "sd": 3.1},
                    {"drug": "active", "therapy": "yes", "n": 20, "mean": 14.0, "sd": 3.3},
                ],
            }
        }
    }

    factors: Sequence[str] = wire(Many(label(), 1, 4), "The names of the factors.")
    cells: Sequence[CellStatistics] = wire(
        Many(_Cell(CellStatistics), 2, MAX_CELLS), "One row for each combination of levels."
    )
    variances: str | None = variances_field()

    @property
    def factor_names(self) -> Sequence[str]:
        return self.factors

    @cached_property
    def levels(self) -> list[list[LevelValue]]:
        """Each factor's levels, in order of first appearance."""
        return [list(dict.fromkeys(cell.levels[name] for cell in self.cells)) for name in self.factors]

    @cached_property
    def residual_squares(self) -> float:
        return math.fsum((cell.n - 1) * (cell.sd or 0) ** 2 for cell in self.cells)

    @property
    def reading(self) -> TextPieces:
        shape = " by ".join(str(len(levels)) for levels in self.levels)
        return f"between subjects, {shape}, ", self.running_totals["n"], " subjects" + variances_reading(self.variances)

    @property
    def running_totals(self) -> Mapping[str, Numbers]:
        return {"n": sum(cell.n for cell in self.cells)}

    def check_layout(self) -> Iterator[Fault]:
        faults = list(self.factor_name_faults([("factors", index) for index in range(len(self.factors))]))
        yield from faults
        if not faults:
            faults = list(islice(self._level_faults(), MAX_FAULTS))
            yield from faults or islice(self._crossing_faults(), MAX_FAULTS)

    def _level_faults(self) -> Iterator[Fault]:
        for index, cell in enumerate(self.cells):
            for name in self.factors:
                if name not in cell.levels:
                    yield Fault(("cells", index, name), f"Add this cell's level of {quoted(name)}.")
            for name in cell.levels:
                if name not in self.factors:
                    cure = suggestion(name, [*self.factors, *_OWN_FIELDS])
                    yield Fault(("cells", index, name), f"{quoted(name)} is not among `factors`. {cure}")

    def _crossing_faults(self) -> Iterator[Fault]:
        for index, levels in enumerate(self.levels):
            if len(levels) < 2:
                yield Fault(("factors", index), "This factor has only one level. Drop it, or add the other cells.")
        seen: set[tuple[LevelValue, ...]] = set()
        for index, cell in enumerate(self.cells):
            key = tuple(cell.levels[name] for name in self.factors)
            if key in seen:
                yield Fault(("cells", index), f"The cell {self._describe(key)} is given twice. Give it once.")
            seen.add(key)
        for key in islice((key for key in product(*self.levels) if key not in seen), 5):
            yield Fault(("cells",), f"The cell {self._describe(key)} is missing. Every combination needs a row.")

    def _describe(self, key: tuple[LevelValue, ...]) -> str:
        return ", ".join(f"{name} = {quoted(str(level))}" for name, level in zip(self.factors, key, strict=True))

    @needs("cells")
    def check_residual(self) -> Iterator[Fault]:
        sizes, means = np.array([(cell.n, cell.mean) for cell in self.cells]).T
        df = sizes.sum() - len(sizes)
        if sizes.sum() > MAX_TOTAL:
            yield Fault(("cells",), "The cells hold more than 1e9 observations, the limit.")
        elif df == 0:
            yield Fault(
                ("cells",), "There are no residual degrees of freedom. Some cell needs more than one observation."
            )
        elif self.residual_squares / df < 0.999e-200:
            yield Fault(
                ("cells",), "The residual is zero. Give cells whose values vary, with an `sd` of at least 1e-100."
            )
        else:
            deviations = (means - means[0]) - np.average(means - means[0], weights=sizes)
            f = np.sum(sizes * deviations**2) / (len(sizes) - 1) / (self.residual_squares / df)
            yield Fault(("cells",), "These means make F larger than 1e12, the limit. Check the units.", f > MAX_F)
