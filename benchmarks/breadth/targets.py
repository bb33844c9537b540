"""How fast each line should be."""

from typing import NamedTuple

from benchmarks.breadth.lines import Line

REQUESTS, SECONDS, PEER = "requests", "s", "times as fast"
_MOST_REQUESTS_FOR_LOOKS = 150


class Target(NamedTuple):
    bound: float
    unit: str
    """`REQUESTS` for default requests, `SECONDS`, `PEER`, or the name of another line. Only `PEER` is a lower bound."""

    def __str__(self) -> str:
        return f"{self.bound:g} {self.unit}" if self.unit in (REQUESTS, SECONDS, PEER) else f"{self.bound:g}× its twin"


def _split_plot(within: str, groups: str) -> str:
    return f"linear_model (untidy: {within} within, {groups}), default, evidence, request"


_CROSSED = "linear_model (40 subjects × 24 items, slopes), default, {}, request"
_BIAS = "meta_analysis (publication bias, {} studies), default, evidence, request"

GOALS = {
    **{
        _split_plot(within, "unequal groups"): Target(25, _split_plot(within, "equal groups"))
        for within in ("2×2", "3×4", "2×2×2")
    },
    **{_split_plot(within, "5% missing"): Target(5, SECONDS) for within in ("2×2", "3×4")},
    _CROSSED.format("evidence"): Target(50, PEER),
    _CROSSED.format("robustness"): Target(2, _CROSSED.format("evidence")),
    _BIAS.format(20): Target(150, REQUESTS),
    _BIAS.format(200): Target(13, _BIAS.format(20)),
    # This is 0.9 s where a default request takes 1.6 ms.
    "anova (4 factors, 108 unequal cells), default, evidence, request": Target(560, REQUESTS),
    "binomial, default, sample size, request": Target(60, REQUESTS),
    "t_test, interval null, sample size, request": Target(60, REQUESTS),
    "t_test, interval null, sample size for H0, request": Target(60, REQUESTS),
    **{
        f"t_test (Welch), {prior}, 100,000 rows, batch": Target(2, PEER)
        for prior in ("one-sided", "informed one-sided", "interval null")
    },
    "t_test, default, 50,000 rows, workbook": Target(5, "t_test, default, 50,000 rows, batch"),
}
"""By the line's name, the targets for work that a researcher would otherwise wait for."""


def target_of(line: Line) -> Target | None:
    if line.name in GOALS:
        return GOALS[line.name]
    if line.target_ratio:
        return Target(line.target_ratio, PEER)
    if line.interface != "request" or not line.kind.is_ordinary or line.analysis == "design with 1,000 looks":
        return None
    most = _MOST_REQUESTS_FOR_LOOKS if line.analysis == "design with looks" else line.kind.most_requests
    return Target(most, REQUESTS)
