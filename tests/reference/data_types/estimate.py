"""An estimate, normal or Student t: with its standard error, interval or t, as a ratio, or from two means."""

import math

from flint import arb
from scipy import special

from tests.reference import priors, units
from tests.reference.charts import REAL, Point
from tests.reference.draw import LARGEST_COUNT, Draw, clamp
from tests.reference.hypotheses import RAW, SHAPES, STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, log_mass
from tests.reference.quadrature import ConvergenceError

LEVELS = (0.01, 0.999999999)
LARGEST_T = 1e6
VALUES = (-RAW.location, RAW.location)


def generate(draw: Draw) -> dict:
    if draw.chance(0.25):
        return _ratio_request(draw)
    data, setting = study(draw)
    return {"data": data, **draw_hypotheses(draw, setting)}


def study(draw: Draw) -> tuple[dict, Setting]:
    se = draw.size((0.01, 100), RAW.scale)
    value = 0 if draw.chance(0.04) else draw.sign() * se * draw.size((0.1, 6), (1e-9, 1e12))
    value = clamp(value, VALUES)
    data = {"df": draw.size((2, 200), SHAPES)} if draw.chance(0.5) else {}
    interval = _interval(draw, value, se, data.get("df")) if draw.chance(0.35) else None
    if not interval and draw.extreme(0.1):
        value = draw.sign() * draw.size((1, 1e9), RAW.scale)
    if interval:
        # Without an estimate, an interval with two positive ends is ambiguous: it could be a ratio's.
        data |= interval | ({"estimate": value} if interval["ci_lower"] > 0 or draw.chance(0.4) else {})
    elif 0 < abs(value) < LARGEST_T * se and 1e-99 < se < 1e99 and draw.chance(0.2):
        data |= {"estimate": value, "t": value / se}
    elif 1e-90 < se < 1e80 and abs(value) < 1e90 and draw.chance(0.25):
        data = _means(draw, value, se)
    else:
        data |= {"estimate": value, "se": se}
    setting = Setting(REAL, RAW, value, se, 4 * se, default_scales=())
    return {"type": "estimate", **data}, setting


def _means(draw: Draw, value: float, se: float) -> dict:
    # Welch's df is at most the two sizes together, and has the same limit as each.
    n1, n2 = (min(draw.count((4, 500), least=2), LARGEST_COUNT // 2) for _ in range(2))
    ratio = draw.size((0.2, 5), (1e-6, 1e6))
    sd1 = se / math.sqrt(1 / n1 + ratio * ratio / n2)
    origin = draw.sign() * se * draw.size((0.1, 20), (1e-3, 1e12))
    return {"mean1": origin + value, "sd1": sd1, "n1": n1, "mean2": origin, "sd2": sd1 * ratio, "n2": n2}


def _ratio_request(draw: Draw) -> dict:
    se = draw.size((0.02, 1), (1e-6, 5))
    log = clamp(draw.sign() * se * draw.size((0.1, 6), (1e-3, 1e6)), (-150, 150))
    interval = _interval(draw, log, se, None)
    while interval.get("ci_level", 1) < 0.5:
        interval = _interval(draw, log, se, None)
    ratios = {"ratio": log, "ci_lower": interval["ci_lower"], "ci_upper": interval["ci_upper"]}
    ratios = {name: math.exp(each) for name, each in ratios.items()}
    printed = {name: round(ratio, 2) for name, ratio in ratios.items()}
    if draw.chance(0.5) and 0.1 < printed["ci_lower"] < printed["ratio"] < printed["ci_upper"] < 100:
        ratios = printed
    part = draw_hypotheses(draw, Setting(REAL, STANDARDISED, log, se, 1, default_scales=()))
    if "test" in part:
        test = {name: value for name, value in part["test"].items() if name != "scale" or draw.chance(0.5)}
        part = {"test": units.for_ratio(draw, test)}
    return {"data": {"type": "estimate", **interval, **ratios}, **part, "confirm": ["per_unit"]}


def _interval(draw: Draw, value: float, se: float, df: float | None) -> dict | None:
    """The same data as an interval, unless that would pass a limit."""
    level = draw.choice((0.9, 0.95, 0.95, 0.99))
    if draw.extreme(0.6):
        level = draw.choice((*LEVELS, draw.uniform(*LEVELS), 1 - draw.log_uniform(2e-9, 0.1)))
    half = se * _rough_quantile(level, df)
    if not (1e-99 < se < 1e99 and abs(value) + half < RAW.location and half < 1e100 * se):
        return None
    interval = {"ci_lower": value - half, "ci_upper": value + half}
    return interval if level == 0.95 else interval | {"ci_level": level}


def _rough_quantile(level: float, df: float | None) -> float:
    tail = (1 - level) / 2
    return float(-special.ndtri(tail) if df is None else -special.stdtrit(df, tail))


def reference(request: dict) -> dict[str, Reference]:
    return units.references(*units.in_logs(request), likelihood, default_prior)


def default_prior(null: float, scale: float | str) -> dict:
    return {"type": "normal", "mean": null, "sd": 1 if scale == "medium" else scale}


def likelihood(data: dict) -> Likelihood:
    value, se, df = _from_means(data) if "mean1" in data else (*_value_and_se(data), data.get("df"))
    return Likelihood(REAL, priors.shifted(_shape(df), value, se).log_density, value, se)


def _shape(df: float | arb | None) -> priors.Symmetric:
    return priors.normal() if df is None else priors.student_t(df)


def _from_means(data: dict) -> tuple[arb, arb, arb]:
    """The difference, with Welch's standard error and degrees of freedom."""
    parts = [(arb(data[f"sd{i}"]) ** 2 / data[f"n{i}"], data[f"n{i}"] - 1) for i in (1, 2)]
    variance = sum(part for part, _ in parts)
    df = variance * variance / sum(part * part / degrees for part, degrees in parts)
    return arb(data["mean1"]) - data["mean2"], variance.sqrt(), df


def _value_and_se(data: dict) -> tuple[arb, arb]:
    if "ci_lower" not in data:
        value = arb(data["estimate"])
        return value, arb(data["se"]) if "se" in data else value / data["t"]
    low, high = arb(data["ci_lower"]), arb(data["ci_upper"])
    if "ratio" in data:
        value, low, high = arb(data["ratio"]).log(), low.log(), high.log()
    else:
        value = arb(data.get("estimate", (low + high) / 2))
    return value, (high - low) / 2 / _quantile(_shape(data.get("df")), data.get("ci_level", 0.95), data.get("df"))


def _quantile(shape: priors.Symmetric, level: float, df: float | None) -> arb:
    """Newton's method on the log tail, against the log of the quantile."""
    log_target = ((1 - arb(level)) / 2).log()
    quantile = arb(_rough_quantile(level, df))
    for _ in range(30):
        moved = priors.shifted(shape, -quantile, 1)
        log_tail = log_mass(moved, REAL, [(0, math.inf)])
        slope = quantile * (moved.log_density(Point(arb(0))) - log_tail).exp()
        step = (log_tail - log_target) / slope
        quantile = (quantile * step.exp()).mid()
        if abs(step) < 1e-18:
            return quantile
    raise ConvergenceError("the quantile of the confidence interval did not settle")
