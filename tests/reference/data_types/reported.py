"""Reported results and p values, checked against the references of the types that they are converted to."""

import math
import re

from flint import arb, ctx
from scipy import stats

from tests.reference.data_types import correlation, estimate, t_test
from tests.reference.data_types.counts import chi_square
from tests.reference.data_types.regression import f_test
from tests.reference.draw import Draw
from tests.reference.marginal import Reference


def generate(draw: Draw) -> dict:
    df, value = round(draw.size((4, 500), (2, 1e6))), draw.size((0.2, 8), (0.01, 1000))
    effects, design = draw.randint(2, 9), draw.choice(("between", "within"))
    if draw.chance(0.25):
        return {"data": {"type": "t_test", "p": draw.size((1e-4, 1), (1e-11, 1)), "df": df, "design": design}}
    ratio, reach = draw.uniform(0.5, 2), draw.uniform(1.1, 2)
    texts = (
        f"t({df}) = {draw.sign() * value:.2f}",
        f"F({draw.choice((1, effects))}, {df}) = {value:.2f}",
        f"r({df}) = {draw.uniform(-0.99, 0.99):.2f}",
        f"χ²({effects}, N = {df}) = {value:.2f}",
        f"HR {ratio:.2f} (95% CI {ratio / reach:.2f} to {ratio * reach:.2f})",
    )
    return {"data": {"type": "reported", "text": draw.choice(texts), "design": design}}


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    design = data["design"]
    if "p" in data:
        return t_test.reference({"data": {"t": _t_of(data["p"], data["df"]), "df": data["df"], "design": design}})
    match data["text"][0], *(float(each) for each in re.findall(r"-?[\d.]+", data["text"])):
        case "t", df, t:
            return t_test.reference({"data": {"t": t, "df": int(df), "design": design}})
        case "F", 1, df, f:
            return t_test.reference({"data": {"t": math.sqrt(f), "df": int(df), "design": design}})
        case "F", df1, df2, f:
            return f_test.reference({"data": {"f": f, "df1": df1, "df2": df2, "design": design}})
        case "r", df, r:
            return correlation.reference({"data": {"r": r, "n": int(df) + 2}})
        case "χ", df, n, statistic:
            return chi_square.reference({"data": {"chi_square": statistic, "df": df, "n": n}})
        case "H", ratio, _, lower, upper:
            return estimate.reference({"data": {"ratio": ratio, "ci_lower": lower, "ci_upper": upper}})
    raise ValueError(data)


def _t_of(p: float, df: int) -> float:
    """SciPy's quantile as a start, and then Newton's steps on the exact tail."""
    if p == 1:
        return 0.0
    t = float(stats.t.isf(p / 2, df))
    with ctx.workprec(4000):
        for _ in range(3):
            tail = (df / (df + arb(t) ** 2)).beta_lower(arb(df) / 2, 0.5, regularized=True)
            t += float(tail - p) / (2 * float(stats.t.pdf(t, df)))
    return t
