"""The data types that the sweep covers."""

from typing import Protocol

from benchmarks.accuracy.data_types import binomial, estimate, poisson, t_test
from benchmarks.accuracy.draw import Draw
from benchmarks.accuracy.marginal import Reference


class DataType(Protocol):
    def generate(self, draw: Draw) -> dict:
        """A valid request for /v1/evidence."""

    def reference(self, request: dict) -> dict[str, Reference]:
        """The true log marginal likelihoods, by hypothesis or model name; or ConvergenceError."""


REGISTRY: dict[str, DataType] = {
    "binomial": binomial,
    "poisson": poisson,
    "t_test": t_test,
    "estimate": estimate,
}
