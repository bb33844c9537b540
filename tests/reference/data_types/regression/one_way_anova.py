"""The F of equal groups."""

from flint import arb, ctx

from tests.reference.draw import LARGEST_COUNT, Draw
from tests.reference.linear import ANOVA_SQUARES, BITS, draw_f, draw_test, log_one_term, squared_scale
from tests.reference.marginal import Reference


def generate(draw: Draw) -> dict:
    if draw.chance(0.5):
        design = {"df1": draw.count((1, 8), least=1), "df2": draw.count((4, 500), least=1)}
    else:
        groups = draw.count((2, 8), least=2)
        design = {"groups": groups, "n_per_group": round(draw.size((3, 100), (2, LARGEST_COUNT // groups + 1)))}
    f = draw_f(draw, _degrees_of_freedom(design)[0])
    return {"data": {"type": "one_way_anova", "f": f, **design}, "test": draw_test(draw)}


def reference(request: dict) -> dict[str, Reference]:
    df1, df2 = _degrees_of_freedom(request["data"])
    with ctx.workprec(BITS):
        unexplained = df2 / (df2 + df1 * arb(request["data"]["f"]))
        group_size = arb(df1 + df2 + 1) / (df1 + 1)
        log = log_one_term(df1, df2, unexplained, group_size, squared_scale(request, ANOVA_SQUARES))
    return {"H0": Reference(arb(0)), "H1": Reference(log)}


def _degrees_of_freedom(data: dict) -> tuple[int, int]:
    if "df1" in data:
        return data["df1"], data["df2"]
    return data["groups"] - 1, data["groups"] * (data["n_per_group"] - 1)
