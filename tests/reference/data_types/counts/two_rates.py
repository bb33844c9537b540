"""Two Poisson counts, conditional on their total."""

import math

from flint import arb

from tests.reference import units
from tests.reference.charts import REAL, Point
from tests.reference.data_types.counts.two_proportions import GROUPS, default_prior
from tests.reference.draw import Draw, clamp
from tests.reference.hypotheses import RAW, STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    if draw.chance(0.08):
        return {"data": data, "test": {"null_value": 1, "units": draw.choice(("log", "raw"))}}
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    data = {"type": "two_rates"}
    for group in GROUPS:
        data[f"{group}_events"] = 0 if draw.chance(0.12) else draw.count((1, 500), least=1)
        data[f"{group}_exposure"] = draw.size((0.1, 1000), RAW.scale)
    if draw.chance(0.6):
        ratio = (data["control_events"] + 0.5) / (data["treatment_events"] + 0.5) * draw.log_uniform(0.5, 2)
        data["control_exposure"] = clamp(data["treatment_exposure"] * ratio, RAW.scale)
    return data, Setting(REAL, STANDARDISED, *_peak(data), 1, default_scales=())


def reference(request: dict) -> dict[str, Reference]:
    return units.references(*units.in_logs(request), likelihood, default_prior)


def likelihood(data: dict) -> Likelihood:
    counts = [arb(data[f"{group}_events"]) for group in GROUPS]
    exposures = [arb(data[f"{group}_exposure"]).log() for group in GROUPS]
    total = sum(counts)
    constant = (total + 1).lgamma() - sum((count + 1).lgamma() for count in counts)

    def log_at(point: Point) -> arb:
        """The factors e^(−mean) cancel, and so does the larger mean."""
        gap = (exposures[0] + point.x - exposures[1]).mid()
        smaller = counts[1] if gap > 0 else counts[0]
        return constant - smaller * abs(gap) - total * (-abs(gap)).exp().log1p()

    return Likelihood(REAL, log_at, *map(arb, _peak(data)))


def _peak(data: dict) -> tuple[float, float]:
    first, second = (math.log((data[f"{group}_events"] + 0.5) / data[f"{group}_exposure"]) for group in GROUPS)
    return first - second, math.sqrt(sum(1 / (data[f"{group}_events"] + 0.5) for group in GROUPS))
