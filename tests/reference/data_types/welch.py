"""Two groups, as means or raw data, with `variances` unequal."""

import math

from tests.reference import units, welch_likelihood
from tests.reference.charts import REAL
from tests.reference.data_types import t_test
from tests.reference.data_types.given import MOST_CANCELLATION
from tests.reference.draw import Draw, clamp
from tests.reference.hypotheses import RAW, STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference

# Priors stay within this many standard errors of 0. Beyond it a long double keeps too few decimals of the log.
FARTHEST_PRIOR = 1e7


def generate(draw: Draw) -> dict:
    while True:
        sd1 = draw.size((0.1, 50), (1e-90, 1e80))
        sds = (sd1, sd1 * draw.size((0.1, 10), (1e-6, 1e6)))
        raw = draw.chance(0.2)
        sizes = [round(draw.size((4, 30), (2, 60))) if raw else draw.count((4, 500), least=2) for _ in sds]
        se = math.sqrt(sum(sd * sd / n for sd, n in zip(sds, sizes, strict=True)))
        t = 0 if draw.chance(0.04) else draw.sign() * draw.size((0.2, 8), (1e-3, 0.99 * t_test.LARGEST_T))
        origin = draw.sign() * min(sds) * draw.size((0.1, 20), (1e-3, 1e9))
        mu = draw.gauss(0, 3 * se) if draw.chance(0.3) else 0
        means = (origin + mu + t * se, origin)
        data = _raw_data(draw, means, sds, sizes) if raw else _means(means, sds, sizes)
        data |= {"mu": mu} if mu else {}
        if _is_within_limits(data):
            break
    sd = math.sqrt(sum(n * sd * sd for sd, n in zip(sds, sizes, strict=True)) / sum(sizes))
    limits = STANDARDISED._replace(location=min(STANDARDISED.location, FARTHEST_PRIOR * se / sd))
    peak = clamp(t * se / sd, (-limits.location, limits.location))
    setting = Setting(REAL, limits, peak, math.hypot(se / sd, peak / math.sqrt(2 * sum(sizes))), 1)
    data = {"type": "t_test", **data, "variances": "unequal"}
    return t_test.with_units(draw, {"data": data, **draw_hypotheses(draw, setting)})


def _means(means: tuple[float, float], sds: tuple[float, float], sizes: list[int]) -> dict:
    fields = {"mean": means, "sd": sds, "n": sizes}
    return {f"{name}{index + 1}": pair[index] for index in range(2) for name, pair in fields.items()}


def _raw_data(draw: Draw, means: tuple[float, float], sds: tuple[float, float], sizes: list[int]) -> dict:
    return {
        name: draw.with_gaps([draw.gauss(mean, sd) for _ in range(n)])
        for name, mean, sd, n in zip("xy", means, sds, sizes, strict=True)
    }


def _is_within_limits(data: dict) -> bool:
    """The limit on t applies to both Welch's statistic and the pooled one."""
    groups = t_test.groups_of(data)
    if not all(squares > 0 and abs(mean) < RAW.location for _, mean, squares in groups):
        return False
    se = sum(squares / (n * (n - 1)) for n, _, squares in groups).sqrt()
    return all(abs(t) < t_test.LARGEST_T for t in (t_test.difference_of(data) / se, t_test.statistic_of(data)[0]))


def reference(request: dict) -> dict[str, Reference]:
    found = units.references(*t_test.in_sd_units(request), likelihood, t_test.default_prior)
    own = _own_log_at_zero(request["data"])
    return {
        name: each._replace(ill_conditioned=True)
        if each.log is not None and own > MOST_CANCELLATION * max(1, abs(float(each.log)))
        else each
        for name, each in found.items()
    }


def _own_log_at_zero(data: dict) -> float:
    """The rough size of the log likelihood at δ = 0, where one group's variance must absorb the whole difference."""
    difference = t_test.difference_of(data)
    return min(float(n / 2 * (1 + n * difference**2 / squares).log()) for n, _, squares in t_test.groups_of(data))


def likelihood(data: dict) -> Likelihood:
    groups = [(n, squares / (n - 1)) for n, _, squares in t_test.groups_of(data)]
    return welch_likelihood.likelihood(t_test.difference_of(data), groups)
