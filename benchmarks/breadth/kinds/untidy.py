"""Data as studies really give them: unequal groups, dropouts, extreme effects and many factors."""

from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from benchmarks.breadth.kind import Json, Kind, tests_around
from benchmarks.breadth.kinds.linear_models import SLOPES, crossed
from benchmarks.breadth.kinds.one_parameter import count


def _model(formula: str, table: Json, kept: np.ndarray | slice = slice(None)) -> Json:
    return {"formula": formula, "table": {name: column[kept].tolist() for name, column in table.items()}}


def _labels(codes: np.ndarray) -> np.ndarray:
    return np.array(list("pqrstu"))[codes]


def split_plot(
    random: Random, _: int, within: tuple[int, ...], *, is_equal: bool = False, missing: float = 0, effect: float = 0.3
) -> Json:
    """About 40 subjects in two groups, measured at each combination of the within factors' levels."""
    rng, names = np.random.default_rng(random.getrandbits(32)), "abc"[: len(within)]
    first = 20 if is_equal else random.randint(21, 26)
    subject, *factors = np.indices((first + 20, *within)).reshape(len(within) + 1, -1)
    group = (subject >= first).astype(int)
    y = effect * (group + factors[0]) + rng.normal(size=first + 20)[subject] + rng.normal(size=len(subject))
    for codes, levels in zip(factors, within, strict=True):
        y += rng.normal(0, 0.4, (first + 20, levels))[subject, codes]
    table = {"y": y.round(4), "id": subject, "g": _labels(group)} | dict(zip(names, map(_labels, factors), strict=True))
    slopes = "a + b" if len(within) == 2 else "a + b + c + a:b + a:c + b:c"
    kept = rng.permutation(len(y)) >= round(missing * len(y))
    return _model(f"y ~ g * {' * '.join(names)} + (1 + {slopes} | id)", table, kept)


def factorial(random: Random, _: int, factors: int, joint: str, effect: float = 0.3, sd_ratio: float = 1) -> Json:
    """300 subjects, who fall at random into the cells of two-level factors."""
    rng, names = np.random.default_rng(random.getrandbits(32)), "abcdefghij"[:factors]
    codes = rng.integers(2, size=(factors, 300))
    y = effect * codes[0] + rng.normal(size=300) * sd_ratio ** codes[0]
    table = {"y": y.round(4)} | dict(zip(names, map(_labels, codes), strict=True))
    return _model(f"y ~ {f' {joint} '.join(names)}", table)


def separated(random: Random, n: int, formula: str) -> Json:
    """A binary outcome that the factor `a` predicts perfectly."""
    rng = np.random.default_rng(random.getrandbits(32))
    a = rng.permutation(n) % 2
    table = {"y": a, "a": _labels(a), "x": rng.normal(size=n).round(3), "id": np.arange(n) % 10}
    return _model(formula, table) | {"family": "binomial", "success": 1}


def unequal_variances(random: Random, n: int) -> Json:
    """The small group has much the larger variance."""
    small = {"mean1": round(random.gauss(1, 2), 3), "sd1": round(random.uniform(3, 10), 3), "n1": random.randint(4, 12)}
    return small | {"mean2": 0, "sd2": 1, "n2": n, "variances": "unequal"}


def rare_events(random: Random, n: int) -> Json:
    trials = {"treatment_trials": 10 * n, "control_trials": 10 * n, "measure": "risk_difference"}
    return trials | {f"{group}_successes": count(random, 10 * n, 0.003) for group in ("treatment", "control")}


def all_or_none(_: Random, n: int) -> Json:
    return {"treatment_successes": n, "treatment_trials": n, "control_successes": 0, "control_trials": n}


_MODELS: dict[str, Callable[[Random, int], Json]] = {
    **{
        f"{'×'.join(map(str, within))} within, {name}": partial(split_plot, within=within, **options)
        for within in ((2, 2), (3, 4), (2, 2, 2))
        for name, options in dict[str, Json](
            {"equal groups": {"is_equal": True}, "unequal groups": {}, "5% missing": {"missing": 0.05}}
        ).items()
    },
    "2×2 within, huge effects": partial(split_plot, within=(2, 2), effect=30),
    "2×2 within, no effects": partial(split_plot, within=(2, 2), effect=0),
    "40 subjects × 24 items, half missing": lambda random, _: crossed(random, SLOPES, 40, 24, 0.5),
    "3 two-level factors": partial(factorial, factors=3, joint="*"),
    "3 two-level factors, a huge effect": partial(factorial, factors=3, joint="*", effect=30),
    "3 two-level factors, no effect": partial(factorial, factors=3, joint="*", effect=0),
    "3 two-level factors, unequal variances": partial(factorial, factors=3, joint="*", sd_ratio=5),
    "4 two-level factors": partial(factorial, factors=4, joint="*"),
    "8 additive factors": partial(factorial, factors=8, joint="+"),
    "complete separation": partial(separated, formula="y ~ a + x"),
    "complete separation, a random intercept": partial(separated, formula="y ~ a + x + (1 | id)"),
}
_ONE_SIDED: dict[str, Json] = {"default": {}, "one-sided": {"alternative": "greater"}}
_untidy = partial(Kind, analyses=("evidence",))

KINDS = [
    *(_untidy(f"linear_model (untidy: {name})", draw, is_ordinary=False) for name, draw in _MODELS.items()),
    _untidy("t_test (untidy: a huge effect)", lambda random, n: {"t": random.gauss(0, 40), "n1": n}, _ONE_SIDED),
    _untidy(
        "t_test (untidy: unequal variances and groups)",
        unequal_variances,
        _ONE_SIDED | {"informed one-sided": tests_around(0, 0.35)["informed one-sided"]},
    ),
    _untidy("two_proportions (untidy: complete separation)", all_or_none, _ONE_SIDED),
    _untidy("two_proportions (untidy: a difference of rare risks)", rare_events, {"default": {"scale": 0.01}}),
]
