"""One-sample, paired and two-sample t tests, in each of their input forms."""

import math

from flint import arb, ctx
from scipy import stats

from tests.reference import units
from tests.reference.charts import REAL
from tests.reference.draw import LARGEST_COUNT, Draw, clamp
from tests.reference.hypotheses import RAW, SMALLEST_POINT, STANDARDISED, Setting, draw_hypotheses
from tests.reference.marginal import Likelihood, Reference, bits_for
from tests.reference.noncentral_t import log_density_given_noncentrality

SCALES = {"medium": math.sqrt(2) / 2, "wide": 1, "ultrawide": math.sqrt(2)}
LARGEST_T = 1e6
LARGEST_SCALE_BESIDE_RAW = 2


def generate(draw: Draw) -> dict:
    data, setting = study(draw)
    return with_units(draw, {"data": data, **draw_hypotheses(draw, setting)})


def study(draw: Draw) -> tuple[dict, Setting]:
    while True:
        data = _raw_data(draw) if draw.chance(0.2) else _summary(draw)
        t, size, df = statistic_of(data)
        values = [*data.get("x", ()), *data.get("y", ()), data.get("mean1", 0), data.get("mu", 0)]
        # Rounding may carry a derived t over the limit, so it stays just inside.
        in_range = "t" in data or abs(t) < LARGEST_T * (1 - 1e-12)
        if in_range and max(abs(value or 0) for value in values) <= RAW.location:
            break
    peak, width = map(float, _peak(t, size, df))
    setting = Setting(REAL, STANDARDISED, peak, width, 1)
    if has_raw_units(data) and len(groups_of(data)) == 2 and (_variances_may_differ(data) or draw.chance(0.2)):
        data["variances"] = "equal"
    return {"type": "t_test", **(_by_design(draw, data) if draw.chance(0.5) else data)}, setting


def has_raw_units(data: dict) -> bool:
    return data.get("type", "t_test") == "t_test" and ("x" in data or "mean1" in data)


def _variances_may_differ(data: dict) -> bool:
    """The rule under which `variances` must be stated, with a margin for rounding."""
    groups = groups_of(data)
    (n1, _, squares1), (n2, _, squares2) = groups
    if min(n1, n2) < 2:
        return False
    first, second = squares1 / (n1 - 1), squares2 / (n2 - 1)
    ratio = (first / n1 + second / n2) / (_pooled_variance(groups) * (n1 + n2) / (n1 * n2))
    f = stats.f(n1 - 1, n2 - 1)
    p = 2 * min(f.cdf(float(first / second)), f.sf(float(first / second)))
    return abs(ratio.log()) / 2 > math.log(1.249) and p < 0.101


def _by_design(draw: Draw, data: dict) -> dict:
    """The same data with `design`, `n` or `df`, given with the group sizes or, where equivalent, in their place."""
    sizes = [count for count, _, _ in groups_of(data)]
    if len(sizes) == 2:
        designs = ("two_groups", "between")
    elif "x" in data:
        designs = ("paired", "within") if "y" in data else ("one_sample",)
    else:
        designs = ("one_sample", "paired", "within")
    stated = {"design": draw.choice(designs), "n": sum(sizes), "df": sum(sizes) - len(sizes)}
    if "x" in data or sum(sizes) > LARGEST_COUNT:
        return {name: value for name, value in data.items() if name != "paired"} | {"design": stated["design"]}
    # With means, an odd total would leave it ambiguous which group is larger.
    if max(sizes) - min(sizes) <= (0 if "mean1" in data else 1) and draw.chance(0.8):
        rest = {name: value for name, value in data.items() if name not in ("n1", "n2")}
        if "sd2" in data:  # spreads that differ would call for the sizes
            rest["variances"] = "equal"
        return rest | dict(draw.sample(list(stated.items()), draw.randint(2, 3)))
    return data | dict(draw.sample(list(stated.items()), draw.randint(1, 3)))


def with_units(draw: Draw, request: dict) -> dict:
    """The request, with units where its test needs them. Sometimes `mu` and the null interval are made raw."""
    data, test = request["data"], request.get("test")
    if test is None or not has_raw_units(data):
        return request
    if not test.keys() & {"prior", "null_value"} and draw.chance(0.6):
        null, sd = data.get("mu", 0), float(_pooled_variance(groups_of(data)).sqrt())
        ends = [null + end * sd for end in test.get("null_interval", ())]
        raw = ({"null_value": null} if null else {}) | ({"null_interval": ends} if ends else {})
        scale = test.get("scale", 1)
        is_default = isinstance(scale, str) or scale <= LARGEST_SCALE_BESIDE_RAW
        if raw and is_default and all(end != null and SMALLEST_POINT < abs(end) < RAW.location for end in ends):
            rest = {name: value for name, value in data.items() if name != "mu"}
            return {"data": rest, "test": test | raw | {"units": "raw"}}
    return request | {"test": test | {"units": "sd"}} if units.are_needed(test) else request


def _summary(draw: Draw) -> dict:
    data = {"n1": draw.count((4, 500), least=2)}
    size = data["n1"]
    if draw.chance(0.5):
        other = size - draw.randint(0, 1) if draw.chance(0.35) else draw.count((4, 500), least=1)
        n1, n2 = draw.sample((size, other), 2)
        data, size = {"n1": n1, "n2": n2}, n1 * n2 / (n1 + n2)
    t = 0 if draw.chance(0.04) else draw.sign() * draw.size((0.2, 8), (1e-3, LARGEST_T))
    form = draw.choice(("t", "t", "d", "means"))
    if form == "t":
        return data | {"t": t}
    d = t * (1 - 1e-9) / math.sqrt(size)
    if form == "d":
        return data | {"d": d}
    sd = data["sd1"] = draw.size((0.1, 50), RAW.scale)
    origin = clamp(_origin(draw, sd), (-RAW.location, RAW.location))
    data["mean1"] = d * sd
    if "n2" in data:
        data |= {"mean2": origin, "sd2": clamp(sd * draw.size((0.5, 2), (1e-6, 1e6)), RAW.scale)}
        data["mean1"] += origin
    if draw.chance(0.4):
        data["mu"] = _origin(draw, sd)
        data["mean1"] += data["mu"]
    return data


def _origin(draw: Draw, sd: float) -> float:
    return draw.sign() * sd * draw.size((0.1, 20), (1e-3, 1e12))


def _raw_data(draw: Draw) -> dict:
    sd = draw.size((0.1, 50), (1e-98, 1e99))
    origin, effect = _origin(draw, sd), draw.sign() * sd * draw.size((0.05, 2), (1e-3, 1e5))

    def sample(mean: float, size: int) -> list[float]:
        return [draw.gauss(mean, sd) for _ in range(size)]

    x = sample(origin + effect, round(draw.size((4, 30), (2, 60))))
    form = draw.choice(("one sample", "paired", "two samples"))
    if form == "one sample":
        return {"x": draw.with_gaps(x), "mu": origin}
    data = {"mu": draw.gauss(0, sd)} if draw.chance(0.3) else {}
    if form == "paired":
        return data | draw.pairs_with_gaps(x, sample(origin, len(x))) | {"paired": True}
    y = sample(origin, round(draw.size((4, 30), (1, 60))))
    return data | {"x": draw.with_gaps(x), "y": draw.with_gaps(y)}


def reference(request: dict) -> dict[str, Reference]:
    return units.references(*in_sd_units(request), likelihood, default_prior)


def in_sd_units(request: dict) -> tuple[dict, bool]:
    """The request with a raw null value moved into `mu` and a raw interval in sds, and whether it had raw units."""
    data, test = request["data"], dict(request.get("test") or {})
    if test.get("units") != "raw":
        return request, False
    null = test.pop("null_value", 0)
    if "null_interval" in test:
        with ctx.workprec(bits_for(request)):
            sd = _pooled_variance(groups_of(data)).sqrt()
            test["null_interval"] = [float((arb(end) - null) / sd) for end in test["null_interval"]]
    return request | {"data": data | {"mu": data.get("mu", 0) + null}, "test": test}, True


def default_prior(null: float, scale: float | str) -> dict:
    return {"type": "cauchy", "location": null, "scale": SCALES.get(scale, scale)}


def likelihood(data: dict) -> Likelihood:
    t, size, df = statistic_of(data)
    log_density, root = log_density_given_noncentrality(t, df), size.sqrt()
    return Likelihood(REAL, lambda point: log_density(point.x * root), *_peak(t, size, df))


def _peak(t: arb, size: arb, df: int) -> tuple[arb, arb]:
    return t / size.sqrt(), ((1 + t * t / (2 * df)) / size).sqrt()


def statistic_of(data: dict) -> tuple[arb, arb, int]:
    """t, the effective sample size and the degrees of freedom."""
    groups = groups_of(data)
    counts = [count for count, _, _ in groups]
    size, df = 1 / sum(1 / arb(count) for count in counts), sum(counts) - len(counts)
    if "t" in data:
        return arb(data["t"]), size, df
    if "d" in data:
        return data["d"] * size.sqrt(), size, df
    return difference_of(data) * (size / _pooled_variance(groups)).sqrt(), size, df


def difference_of(data: dict) -> arb:
    first, *others = (mean for _, mean, _ in groups_of(data))
    return first - sum(others) - data.get("mu", 0)


def _pooled_variance(groups: list[tuple[int, arb, arb]]) -> arb:
    return sum(squares for _, _, squares in groups) / sum(count - 1 for count, _, _ in groups)


def groups_of(data: dict) -> list[tuple[int, arb, arb]]:
    """Each group's size, mean and sum of squared deviations."""
    if "x" not in data:
        return [
            (n, arb(data.get(f"mean{i}", 0)), (n - 1) * arb(data.get(f"sd{i}", 0)) ** 2)
            for i, n in enumerate(_sizes(data), start=1)
        ]
    if data.get("paired") or data.get("design") in ("paired", "within"):
        samples = [[arb(x) - y for x, y in zip(data["x"], data["y"], strict=True) if None not in (x, y)]]
    else:
        samples = [[arb(value) for value in data[name] if value is not None] for name in ("x", "y") if name in data]
    means = [sum(sample) / len(sample) for sample in samples]
    return [
        (len(sample), mean, sum((value - mean) * (value - mean) for value in sample))
        for sample, mean in zip(samples, means, strict=True)
    ]


def _sizes(data: dict) -> list[int]:
    if "n1" in data:
        return [data[name] for name in ("n1", "n2") if name in data]
    groups = 1 + (data["design"] in ("two_groups", "between")) if "design" in data else data["n"] - data["df"]
    n = data["n"] if "n" in data else data["df"] + groups
    return [n] if groups == 1 else [n - n // 2, n // 2]
