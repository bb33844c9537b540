"""A χ² statistic: the ratio of a scaled central density to the unscaled one, averaged over g."""

from flint import arb, ctx

from tests.reference.draw import Draw
from tests.reference.linear import ANOVA_SQUARES, BITS, LARGEST_F, draw_f, draw_test, log_mean_over_g, squared_scale
from tests.reference.marginal import Reference


def generate(draw: Draw) -> dict:
    df = draw.count((1, 12), least=1)
    data = {"chi_square": min(df * draw_f(draw, df), LARGEST_F), "df": df, "n": draw.count((20, 2000), least=1)}
    return {"data": {"type": "chi_square", **data}, "test": draw_test(draw)}


def reference(request: dict) -> dict[str, Reference]:
    with ctx.workprec(BITS):
        statistic, df, n = (arb(request["data"][name]) for name in ("chi_square", "df", "n"))

        def log_factor(g: arb) -> arb:
            stretch = 1 + n / (df + 1) * g
            return (statistic - statistic / stretch - df * stretch.log()) / 2

        log = log_mean_over_g(log_factor, squared_scale(request, ANOVA_SQUARES))
    return {"H0": Reference(arb(0)), "H1": Reference(log)}
