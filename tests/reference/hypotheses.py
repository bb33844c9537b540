"""Random hypotheses, or the `test` shorthand, for data with one parameter."""

import math
from collections.abc import Callable
from typing import NamedTuple

from tests.reference.charts import REAL, SIGNED, UNIT, Chart
from tests.reference.draw import Draw, clamp
from tests.reference.marginal import expand, kept_pieces, log_mass
from tests.reference.priors import FAMILIES
from tests.reference.quadrature import ConvergenceError

SHAPES = (0.01, 1e9)
WEIGHTS = (1e-100, 1e100)
SMALLEST_POINT = 1e-150
BELOW_ONE = math.nextafter(1, 0)
NAMED_SCALES = ("medium", "wide", "ultrawide")


class Limits(NamedTuple):
    location: float
    scale: tuple[float, float]
    rate: tuple[float, float]


STANDARDISED = Limits(1e6, (1e-6, 1e6), (1e-6, 1e15))
RAW = Limits(1e100, (1e-100, 1e100), (1e-100, 1e100))


class Setting(NamedTuple):
    """The likelihood's location and spread (`peak`, `width`), and the scale of a typical prior."""

    chart: Chart
    limits: Limits
    peak: float
    width: float
    unit: float
    default_scales: tuple[str, ...] | None = NAMED_SCALES  # None: no default prior at all
    largest_scale: float = math.inf  # of the default prior


# A value of the parameter at which the prior's log density has fallen by about `depth`.
Locator = Callable[[int, float], float]


def draw_hypotheses(draw: Draw, setting: Setting) -> dict:
    """The `hypotheses` or `test` part of a request."""
    if draw.chance(0.3):
        return {"test": _test(draw, setting)}
    priors = [point_prior(draw, setting) if draw.chance(0.6) else any_prior(draw, setting)]
    priors += [any_prior(draw, setting) for _ in range(draw.choice((1, 1, 1, 2)))]
    hypotheses = [{"name": f"H{index}", "prior": prior} for index, prior in enumerate(priors)]
    if draw.chance(0.2):
        hypotheses[-1]["prior_weight"] = draw.size((0.1, 10), WEIGHTS)
    if len(hypotheses) > 2 and draw.chance(0.6):
        return {"hypotheses": hypotheses, "compare": [_sets(draw, [each["name"] for each in hypotheses])]}
    return {"hypotheses": hypotheses}


def _sets(draw: Draw, names: list[str]) -> dict:
    alone = draw.choice(names)
    sides = [alone if draw.chance(0.7) else [alone], [name for name in names if name != alone]]
    return dict(zip(("numerator", "denominator"), draw.sample(sides, 2), strict=True))


def _test(draw: Draw, setting: Setting) -> dict:
    chart = setting.chart
    test = {"alternative": draw.choice(("two-sided", "two-sided", "greater", "less"))}
    null = 0.5 if chart is UNIT else 0.0
    if setting.default_scales is None or draw.chance(0.3):
        null = test["null_value"] = _inner_value(draw, setting)
    if setting.default_scales is None or draw.chance(0.25):
        families = ["normal", "cauchy", "logistic", "student_t"]
        test["prior"] = _shifted(draw, setting, draw.choice(families), null)[0]
    elif not setting.default_scales or draw.chance(0.4):
        test["scale"] = min(_scale(draw, setting), setting.largest_scale)
    elif draw.chance(0.5):
        test["scale"] = draw.choice(setting.default_scales)
    if draw.chance(0.3):
        room = min(null - chart.lower, chart.upper - null, setting.unit)
        low, high = (_allowed(null + side * room * draw.size((0.02, 0.5), (1e-12, 0.99)), setting) for side in (-1, 1))
        if chart.lower < low < null < high < chart.upper:
            test["null_interval"] = [low, high]
    return _with_own_cut(draw, setting, test, null) if "prior" in test and draw.chance(0.6) else test


def _with_own_cut(draw: Draw, setting: Setting, test: dict, null: float) -> dict:
    """The test with its prior truncated too, if bounds are found that leave each hypothesis some mass."""
    chart = setting.chart
    room = min(null - chart.lower, chart.upper - null, setting.unit)
    for _ in range(10):
        ends = (null + draw.sign() * room * draw.size((0.05, 0.99), (1e-9, 0.99)) for _ in range(2))
        lower, upper = sorted(_allowed(end, setting) for end in ends)
        both = {"lower": lower, "upper": upper}
        cuts = (both, both, {"lower": lower}, {"upper": upper})
        prior = {"type": "uniform", **both} if draw.chance(0.4) else test["prior"] | draw.choice(cuts)
        cut = test | {"prior": prior}
        parts = expand({"null_value": null} | cut, None).values()
        if chart.lower < lower < upper < chart.upper and all(kept_pieces(part, chart) for part in parts):
            return test if _is_lopsided(expand({"null_value": null} | cut, None)["H1"], chart) else cut
    return test


def _is_lopsided(prior: dict, chart: Chart) -> bool:
    """Whether the weights of its two pieces would exceed their limit, so that the test must be one-sided."""
    pieces = kept_pieces(prior, chart)
    if len(pieces) < 2 or prior["type"] == "uniform":
        return False
    try:
        first, second = (log_mass(FAMILIES[prior["type"]](prior), chart, [piece]) for piece in pieces)
    except ConvergenceError:  # a piece lies too far out in a tail to be weighed
        return True
    return bool(abs(first - second) > math.log(WEIGHTS[1]) - 1)


def any_prior(draw: Draw, setting: Setting) -> dict:
    if not draw.chance(0.12):
        return _continuous(draw, setting)
    size = 32 if draw.extreme(0.02) else draw.randint(2, 3)
    components = [
        {
            "weight": draw.size((0.1, 10), WEIGHTS),
            "prior": (_continuous if index == 0 or draw.chance(1 / size) else point_prior)(draw, setting),
        }
        for index in range(size)
    ]
    return {"type": "mixture", "components": components}


def point_prior(draw: Draw, setting: Setting) -> dict:
    chart = setting.chart
    ends = [end for end in (chart.lower, chart.upper) if math.isfinite(end)]
    if ends and draw.extreme(0.1):
        return {"type": "point", "value": draw.choice(ends)}
    at_zero = chart in (REAL, SIGNED) and draw.chance(0.4)
    return {"type": "point", "value": 0 if at_zero else _inner_value(draw, setting)}


def _allowed(value: float, setting: Setting) -> float:
    size = clamp(abs(value), (SMALLEST_POINT, setting.limits.location))
    return math.copysign(size, value) if value else 0.0


def _inner_value(draw: Draw, setting: Setting) -> float:
    """A value strictly inside the parameter's range: near the data, or anywhere."""
    chart = setting.chart
    while True:
        if not draw.extreme(0.4):
            value = setting.peak + draw.gauss(0, 2) * draw.choice((setting.width, setting.unit / 4))
        elif chart is UNIT and draw.chance(0.5):
            value = 1 - draw.size((1e-6, 0.5), (1 - BELOW_ONE, 0.5))
        elif chart is SIGNED and draw.chance(0.5):
            value = draw.sign() * (1 - draw.size((1e-6, 0.5), (1 - BELOW_ONE, 0.5)))
        else:
            largest = min(setting.limits.location, chart.upper)
            value = draw.sign() * draw.size((1e-3, largest), (SMALLEST_POINT, largest))
        value = _allowed(value, setting)
        if chart.lower < value < chart.upper:
            return value


def _scale(draw: Draw, setting: Setting) -> float:
    return draw.size((setting.unit / 20, setting.unit * 3), setting.limits.scale)


def _continuous(draw: Draw, setting: Setting) -> dict:
    chart = setting.chart
    families = ["uniform", "normal", "cauchy", "logistic", "student_t", "gamma", "inverse_gamma"]
    if chart is UNIT:
        families += ["beta", "beta", "beta", "logit_normal", "logit_logistic"]
    elif chart is SIGNED:
        families += ["beta", "beta", "cosine", "cosine"]
    family = draw.choice(families)
    if family == "uniform":
        return _uniform(draw, setting)
    prior, locate = _BUILDERS.get(family, _shifted)(draw, setting, family)
    if not draw.chance(0.55):
        return prior
    low, high = chart.lower, chart.upper
    if "gamma" in family:
        low, high = (low, 0) if prior.get("negative") else (0, high)
    for _ in range(10):
        cut = _cut(draw, setting, locate)
        ends = [cut[name] for name in ("lower", "upper") if name in cut]
        if all(low < end < high for end in ends) and len(set(ends)) == len(ends):
            return prior | cut
    return prior


def _cut(draw: Draw, setting: Setting, locate: Locator) -> dict:
    side, depth = draw.sign(), draw.size((0.01, 4), (1e-3, 9_980))
    edge = _inner_value(draw, setting) if draw.chance(0.15) else locate(side, depth)
    edge = _allowed(edge, setting)
    kind = draw.choice(("tail", "tail", "body", "between", "narrow", "outside"))
    if kind in ("tail", "body"):
        return {"lower" if (side > 0) == (kind == "tail") else "upper": edge}
    if kind != "narrow":
        other = locate(draw.sign() if kind == "between" else -side, depth * draw.uniform(0.3, 1))
    elif draw.extreme(0.15):
        other = math.nextafter(edge, math.inf)
    else:
        other = edge * (1 + draw.size((1e-3, 0.1), (1e-15, 0.1)))
    lower, upper = sorted((edge, _allowed(other, setting)))
    return {"lower": lower, "upper": upper} | ({"outside": True} if kind == "outside" else {})


def _uniform(draw: Draw, setting: Setting) -> dict:
    if setting.chart in (UNIT, SIGNED) and draw.chance(0.3):
        return {"type": "uniform"}
    while True:
        edge = _inner_value(draw, setting)
        other = edge * (1 + draw.log_uniform(1e-15, 1e-3))
        other = _allowed(other, setting) if draw.extreme(0.3) else _inner_value(draw, setting)
        if edge != other and setting.chart.lower <= other <= setting.chart.upper:
            return {"type": "uniform", "lower": min(edge, other), "upper": max(edge, other)}


def _distance(family: str, depth: float, df: float = 1) -> float:
    if family.endswith("normal"):
        return math.sqrt(2 * depth)
    if family.endswith("logistic"):
        return depth
    return math.sqrt(df * math.expm1(min(2 * depth / (df + 1), 600)))


def _shifted(draw: Draw, setting: Setting, family: str, centre: float | None = None) -> tuple[dict, Locator]:
    scale = _scale(draw, setting)
    df = draw.size((1, 50), SHAPES) if family == "student_t" else 1
    if centre is None:
        centre = 0 if draw.chance(0.25) else _inner_value(draw, setting)
        if setting.chart is not REAL and draw.extreme(0.15):
            # The parameter's range then truncates the prior far out in a tail.
            distance = _distance(family, draw.log_uniform(1, 9_900), df)
            centre = _allowed(-scale * distance, setting)
    names = ("mean", "sd") if family == "normal" else ("location", "scale")
    prior = {"type": family, names[0]: centre, names[1]: scale}
    if family == "student_t":
        prior["df"] = df
    return prior, lambda side, depth: centre + side * scale * _distance(family, depth, df)


def _expit(u: float) -> float:
    return 1 / (1 + math.exp(-clamp(u, (-700, 700))))


def _logit_family(draw: Draw, setting: Setting, family: str) -> tuple[dict, Locator]:
    center, scale = _inner_value(draw, setting), draw.size((0.1, 3), setting.limits.scale)
    middle = math.log(center) - math.log1p(-center)
    prior = {"type": family, "center": center, "scale": scale}
    return prior, lambda side, depth: _expit(middle + side * scale * _distance(family, depth))


def _offset(fall: Callable[[float], float], side: int, depth: float) -> float:
    """The offset from a mode, on the log or logit scale, at which `fall` reaches `depth`."""
    near, far = 0.0, side * 400.0
    for _ in range(50):
        middle = (near + far) / 2
        near, far = (middle, far) if fall(middle) < depth else (near, middle)
    return near


def _beta(draw: Draw, setting: Setting, family: str) -> tuple[dict, Locator]:
    a, b = draw.size((0.5, 30), SHAPES), draw.size((0.5, 30), SHAPES)
    low = setting.chart.lower
    if draw.chance(0.3):
        centre = _inner_value(draw, setting)
        b = clamp(a * (1 - centre) / (centre - low), SHAPES)

    def fall(offset: float) -> float:
        return (a + b) * math.log1p(a / (a + b) * math.expm1(offset)) - a * offset

    prior = {"type": family, "alpha": a, "beta": b}
    return prior, lambda side, depth: low + (1 - low) * _expit(math.log(a / b) + _offset(fall, side, depth))


def _cosine(draw: Draw, setting: Setting, family: str) -> tuple[dict, Locator]:
    alpha = draw.choice((0.5, 1, 3, 40)) if draw.chance(0.3) else draw.size((0.5, 30), SHAPES)
    return {
        "type": family,
        "alpha": alpha,
    }, lambda side, depth: side * math.acos(math.exp(-depth / (2 * alpha))) * 2 / math.pi


def _gamma_family(draw: Draw, setting: Setting, family: str) -> tuple[dict, Locator]:
    shape, target = draw.size((0.5, 30), SHAPES), _inner_value(draw, setting) or setting.unit
    prior = {"type": family, "shape": shape}

    def aimed(value: float, limits: tuple[float, float]) -> float:
        return draw.size((value, value), limits) if draw.chance(0.4) else clamp(value, limits)

    if family == "gamma":
        prior["rate"] = aimed(shape / abs(target), setting.limits.rate)
        mode, direction = math.copysign(shape / prior["rate"], target), 1
        if target < 0:
            prior["negative"] = True
    else:
        prior["scale"] = aimed(shape * abs(target), setting.limits.scale)
        mode, direction = prior["scale"] / shape, -1

    def fall(offset: float) -> float:
        return shape * (math.expm1(direction * offset) - direction * offset)

    def locate(side: int, depth: float) -> float:
        return mode * math.exp(_offset(fall, side if mode > 0 else -side, depth))

    return prior, locate


_BUILDERS = {
    "beta": _beta,
    "cosine": _cosine,
    "gamma": _gamma_family,
    "inverse_gamma": _gamma_family,
    "logit_normal": _logit_family,
    "logit_logistic": _logit_family,
}
