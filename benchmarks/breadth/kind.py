"""What the benchmark needs to know of a data type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

OF_MODELS = ("evidence", "robustness", "sequential")
OF_A_PARAMETER = (*OF_MODELS, "posterior")


@dataclass(frozen=True)
class Kind:
    name: str
    """The data's `type`, and after a space whatever sets this entry apart."""
    draw: Callable[[Random, int], Json]
    """The fields of random data with about this many observations. Batches are timed if each fits in a cell."""
    tests: Mapping[str, Json] = field(default_factory=lambda: {"default": {}})
    """A request's `test`, for each kind of prior."""
    analyses: tuple[str, ...] = OF_A_PARAMETER
    adds_up: bool = False
    """Whether the looks of a sequence are counts to be added."""
    study: tuple[Json, float] | None = None
    """The fields of a planned study, and a true value. With them, predictions and designs are timed too."""
    pingouin: Mapping[str, Callable[[Json], object]] = field(default_factory=dict)
    """By kind of prior, the same test of one row. Other batches are set beside pingouin's default t test."""
    targets: Mapping[str, float] = field(default_factory=dict)
    """By kind of prior, how many times as fast as pingouin a batch of 100,000 rows should be."""
    in_r: Mapping[str, str] = field(default_factory=dict)
    """By analysis, BayesFactor's code for a default request of the same size."""
    most_requests: int = 60
    """The target for an ordinary request, in default requests."""
    is_ordinary: bool = True
    """False for a request that is large or hard by nature, to which `most_requests` does not apply."""

    @property
    def type(self) -> str:
        return self.name.split()[0]

    def data(self, random: Random, size: int | None = None) -> Json:
        return {"type": self.type, **self.draw(random, size or random.randint(20, 200))}


def tests_around(null: float, width: float, base: Json | None = None) -> dict[str, Json]:
    """The kinds of prior for a parameter whose plausible values lie within a few widths of the null."""
    normal = {"type": "normal", "mean": null + width, "sd": width}
    student = {"type": "student_t", "location": null + width, "scale": width / 3, "df": 3}
    mixture = {"type": "mixture", "components": [{"weight": 1, "prior": each} for each in (normal, student)]}
    tests: dict[str, Json] = {
        "default": {},
        "one-sided": {"alternative": "greater"},
        "normal": {"prior": normal},
        "informed one-sided": {"prior": student, "alternative": "greater"},
        "interval null": {"null_interval": [null - width / 3.5, null + width / 3.5]},
        "mixture": {"prior": mixture},
    }
    return {name: (base or {}) | test for name, test in tests.items()}
