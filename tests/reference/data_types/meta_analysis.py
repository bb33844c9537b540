"""Estimates around a mean effect. At each heterogeneity they reduce to one normal estimate of the mean."""

import math
from collections import defaultdict
from collections.abc import Iterator

from flint import arb, ctx

from tests.reference import extended, normal_convolution, priors
from tests.reference.charts import POSITIVE, REAL
from tests.reference.draw import Draw, clamp
from tests.reference.hypotheses import RAW, WEIGHTS, Setting, any_prior, draw_hypotheses, point_prior
from tests.reference.marginal import Likelihood, Reference, bits_for, expand, marginal

UNITS = {"smd": 1, "fisher_z": 0.5, "log_odds_ratio": math.pi / math.sqrt(3)}
MOST_STUDIES = 5000
FIXED = {"type": "point", "value": 0}
# The count, mean and sum of squared deviations of the estimates that share each variance.
Groups = list[tuple[arb, int, arb, arb]]


def generate(draw: Draw) -> dict:
    shorthand = draw.chance(0.4)
    unit = 0.2 if shorthand and draw.chance(0.7) else draw.size((0.05, 20), RAW.scale)
    size = round(draw.size((2, 30), (1, MOST_STUDIES)))
    # The reference's cost grows with the number of distinct standard errors, so long lists reuse a few.
    errors = [clamp(unit * draw.size((0.4, 2.5), (1e-6, 1e6)), RAW.scale) for _ in range(min(size, 12))]
    if draw.extreme(0.5):
        errors = [clamp(unit * draw.log_uniform(0.4, 2.5), RAW.scale) for _ in errors]
    mean = draw.sign() * unit * draw.size((0.1, 4), (1e-6, 1e9))
    spread = 0 if draw.chance(0.3) else unit * draw.size((0.2, 3), (1e-3, 1e6))
    studies = [
        {"estimate": clamp(draw.gauss(mean, math.hypot(se, spread)), (-RAW.location, RAW.location)), "se": se}
        for se in (errors * size)[:size]
    ]
    data = {"type": "meta_analysis", "studies": studies}
    effect = Setting(REAL, RAW, mean, math.hypot(unit, spread) / math.sqrt(size), 4 * unit, default_scales=())
    if shorthand:
        return {"data": data | {"measure": draw.choice(list(UNITS))}, "test": _test(draw, effect)}
    heterogeneity = Setting(POSITIVE, RAW, spread or unit, (spread or unit) / math.sqrt(size), 2 * unit)
    hypotheses = [{"name": f"H{index}", **_hypothesis(draw, effect, heterogeneity)} for index in range(2)]
    return {"data": data, "hypotheses": hypotheses}


def _test(draw: Draw, effect: Setting) -> dict:
    while True:
        test = draw_hypotheses(draw, effect).get("test")
        if test and normal_convolution.covers(test.get("prior", FIXED)):
            odds = {"prior_odds": draw.size((0.1, 10), WEIGHTS)} if draw.chance(0.4) else {}
            return {name: value for name, value in test.items() if name != "scale" or draw.chance(0.4)} | odds


def _hypothesis(draw: Draw, effect: Setting, heterogeneity: Setting) -> dict:
    prior = (point_prior if draw.chance(0.3) else any_prior)(draw, effect)
    if normal_convolution.covers(prior) and draw.chance(0.85):
        return {"prior": prior, "heterogeneity": any_prior(draw, heterogeneity)}
    return {"prior": prior, "heterogeneity": point_prior(draw, heterogeneity) if draw.chance(0.7) else FIXED}


def reference(request: dict) -> dict[str, Reference]:
    hypotheses = _hypotheses(request)
    with ctx.workprec(bits_for([request["data"], list(map(list, hypotheses.values()))]) + 64):
        groups = _groups(request["data"]["studies"])
        return {name: _marginal(groups, *pair) for name, pair in hypotheses.items()}


def _hypotheses(request: dict) -> dict[str, tuple[dict, dict]]:
    if request.get("hypotheses"):
        return {each["name"]: (each["prior"], each["heterogeneity"]) for each in request["hypotheses"]}
    unit = UNITS[request["data"]["measure"]]

    def default_prior(null: float, scale: float | str) -> dict:
        return {"type": "cauchy", "location": null, "scale": unit * math.sqrt(2) / 2 if scale == "medium" else scale}

    effects = expand({"null_value": 0, **(request.get("test") or {})}, default_prior)
    models = {"fixed": FIXED, "random": {"type": "inverse_gamma", "shape": 1, "scale": 0.15 * unit}}
    return {f"{name} {model}": (effects[name], models[model]) for model in models for name in effects}


def _groups(studies: list[dict]) -> Groups:
    by_error = defaultdict(list)
    for each in studies:
        by_error[each["se"]].append(arb(each["estimate"]))
    means = {se: sum(values) / len(values) for se, values in by_error.items()}
    return [
        (arb(se) * se, len(values), means[se], sum((value - means[se]) * (value - means[se]) for value in values))
        for se, values in by_error.items()
    ]


def _reduced(groups: Groups, tau: arb) -> tuple[arb, arb, arb]:
    """A log factor that does not depend on the mean effect, the weighted mean, and its standard error."""
    rows = [(1 / (variance + tau * tau), *rest) for variance, *rest in groups]
    precision = sum(weight * count for weight, count, _, _ in rows)
    mean = (sum(weight * count * centre for weight, count, centre, _ in rows) / precision).mid()
    two_pi = 2 * arb.pi()
    twice_log = (two_pi / precision).log() + sum(
        count * (weight / two_pi).log() - weight * (squares + count * (centre - mean) * (centre - mean))
        for weight, count, centre, squares in rows
    )
    return twice_log / 2, mean, 1 / precision.sqrt()


def _marginal(groups: Groups, prior: dict, heterogeneity: dict) -> Reference:
    def at_one_value(tau: float) -> Reference:
        factor, mean, se = _reduced(groups, arb(tau))
        density = priors.shifted(priors.normal(), mean, se).log_density
        return marginal(Likelihood(REAL, lambda point: factor + density(point), mean, se), prior)

    if heterogeneity["type"] == "point":
        return at_one_value(heterogeneity["value"])
    convolution = normal_convolution.convolution(prior)

    def log_at(tau: arb) -> arb:
        factor, mean, se = _reduced(groups, tau)
        return factor + convolution(mean, se)

    _, mean, se = _reduced(groups, arb(0))
    size = sum(count for _, count, _, _ in groups)
    squares = sum(squares + count * (centre - mean) * (centre - mean) for _, count, centre, squares in groups)
    spread = (se * se + squares / size).mid().sqrt()
    # A prior that puts the mean far from the estimates adds a mode at that distance.
    farthest = max([spread.mid(), *(abs(mean - place).mid() for place in _places(prior))])
    likelihood = Likelihood(
        POSITIVE,
        lambda point: log_at(point.x),
        spread,
        spread / math.sqrt(2 * size),
        lambda end: log_at(arb(0)),
        other_peaks=((arb(0), se), (farthest, farthest)),
        noise=extended.NOISE,
    )
    found = marginal(likelihood, heterogeneity)
    return found._replace(ill_conditioned=found.ill_conditioned or at_one_value(float(spread)).ill_conditioned)


def _places(prior: dict) -> Iterator[float]:
    for each in prior.get("components", ()):
        yield from _places(each["prior"])
    yield from (end for piece in prior.get("pieces", ()) for end in piece if math.isfinite(end))
    yield from (prior[name] for name in ("value", "mean", "location", "lower", "upper") if prior.get(name) is not None)
