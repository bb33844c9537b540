"""An F statistic: the ratio of a scaled central density to the unscaled one, averaged over g."""

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.linear import ANOVA_SQUARES, BITS, draw_f, draw_test, log_mean_over_g, squared_scale
from tests.reference.marginal import Reference


def generate(draw: Draw) -> dict:
    df1, df2 = draw.count((1, 8), least=1), draw.count((4, 500), least=1)
    data = {"f": draw_f(draw, df1), "df1": df1, "df2": df2, "design": draw.choice(("between", "within"))}
    return {"data": {"type": "f_test", **data}, "test": draw_test(draw)}


def reference(request: dict) -> dict[str, Reference]:
    data = request["data"]
    with ctx.workprec(BITS):
        f, df1, df2 = (arb(data[name]) for name in ("f", "df1", "df2"))
        c = df2 / df1 + 1 if data["design"] == "within" else (df1 + df2 + 1) / (df1 + 1)

        def log_density(stretch: arb) -> arb:
            """Omits the terms that do not depend on the scale factor."""
            return -df1 / 2 * stretch.log() - (df1 + df2) / 2 * (df1 * f / (df2 * stretch)).log1p()

        null = log_density(arb(1))
        log = log_mean_over_g(lambda g: log_density(1 + c * g) - null, squared_scale(request, ANOVA_SQUARES))
    return {"H0": Reference(arb(0)), "H1": Reference(log)}
