"""Cox's proportional hazards model, by Efron's partial likelihood."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from service.engines.sampled.families import Expansion, Family
from service.numerics.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Cox(Family):
    """It has no parameters: the baseline hazard of each stratum cancels."""

    time: Floats
    event: Flags
    strata: Indices
    """A code for each row. All are equal if the model has no strata."""

    cost = 3.0

    @property
    def start(self) -> Floats:
        return np.zeros(0)

    def log_prior(self, parameters: Floats) -> Floats:
        return np.zeros(parameters.shape[:-1])

    def log_likelihood(self, predictor: Floats, parameters: Floats) -> Floats:
        raise NotImplementedError

    def expansion(self, columns: Floats, predictor: Floats, parameters: Floats) -> Expansion:
        raise NotImplementedError

    def collapsed(self, patterns: Indices) -> tuple[Self, Indices]:
        return self, np.arange(len(patterns))
