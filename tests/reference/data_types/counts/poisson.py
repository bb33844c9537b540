"""Events in a known exposure."""

import math

from flint import arb

from tests.reference.charts import POSITIVE
from tests.reference.draw import Draw
from tests.reference.hypotheses import RAW, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, one_parameter_references


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    events = 0 if draw.chance(0.12) else draw.count((1, 500), least=1)
    data = {"type": "poisson", "events": events}
    if draw.chance(0.8):
        data["exposure"] = draw.size((0.1, 1000), RAW.scale)
    exposure = data.get("exposure", 1)
    peak, width = (events + 0.5) / exposure, math.sqrt(events + 1) / exposure
    setting = Setting(POSITIVE, RAW, peak, width, peak, default_scales=None)
    return data, setting


def reference(request: dict) -> dict[str, Reference]:
    return one_parameter_references(request, likelihood)


def likelihood(data: dict) -> Likelihood:
    k, exposure = arb(data["events"]), arb(data.get("exposure", 1))
    constant = k * exposure.log() - (k + 1).lgamma()
    return Likelihood(
        POSITIVE,
        lambda point: constant + k * point.log_size - exposure * point.x,
        (k + 0.5) / exposure,
        (k + 1).sqrt() / exposure,
        lambda end: arb(0) if k == 0 else None,
    )
