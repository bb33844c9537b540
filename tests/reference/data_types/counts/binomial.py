"""Successes in a fixed number of trials."""

import math

from flint import arb

from tests.reference.charts import UNIT
from tests.reference.draw import Draw
from tests.reference.hypotheses import STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, one_parameter_references

SCALES = {"medium": 0.5, "wide": math.sqrt(2) / 2, "ultrawide": 1}


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    trials = draw.count((5, 2000), least=1)
    successes = draw.randint(0, trials)
    if draw.extreme(0.4):
        rare = draw.choice((0, 1, round(draw.log_uniform(1, trials))))
        successes = draw.choice((rare, trials - rare))
    elif draw.chance(0.3):
        successes = min(max(round(draw.gauss(trials / 2, math.sqrt(trials))), 0), trials)
    peak = (successes + 0.5) / (trials + 1)
    setting = Setting(UNIT, STANDARDISED, peak, math.sqrt(peak * (1 - peak) / trials), 0.5)
    data = {"type": "binomial", "successes": successes, "trials": trials}
    return data, setting


def reference(request: dict) -> dict[str, Reference]:
    return one_parameter_references(request, likelihood, default_prior, null_value=0.5)


def default_prior(null: float, scale: float | str) -> dict:
    return {"type": "logit_logistic", "center": null, "scale": SCALES.get(scale, scale)}


def likelihood(data: dict) -> Likelihood:
    k, n = arb(data["successes"]), arb(data["trials"])
    log_choices = (n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()
    peak = (k + 0.5) / (n + 1)
    return Likelihood(
        UNIT,
        lambda point: log_choices + k * point.log_size + (n - k) * point.log_complement,
        peak,
        (peak * (1 - peak) / n).sqrt(),
        lambda end: arb(0) if k == end * n else None,
    )
