"""The data types that the sweep covers."""

from typing import NamedTuple, Protocol

from tests.reference import comparisons
from tests.reference.data_types import given, meta_analysis, pooled, ranks, reported, synthesis, welch
from tests.reference.data_types.counts import chi_square, contingency, multinomial, proportions, risk_difference
from tests.reference.data_types.regression import (
    anova,
    anova_table,
    f_test,
    generalized,
    linear_model,
    one_way_anova,
    regression,
    regression_matrix,
    split_plot,
    unequal_variances,
)
from tests.reference.draw import Draw
from tests.reference.marginal import Reference


class DataType(Protocol):
    def generate(self, draw: Draw) -> dict:
        """A valid request for /v1/evidence."""

    def reference(self, request: dict) -> dict[str, Reference]:
        """The true log marginal likelihoods, by hypothesis or model name; or ConvergenceError."""


REGISTRY: dict[str, DataType] = {
    **pooled.STUDY_TYPES,
    "welch": welch,
    "mann_whitney": ranks.MannWhitney,
    "signed_rank": ranks.SignedRank,
    "pooled": pooled,
    "given": given,
    "meta_analysis": meta_analysis,
    "synthesis": synthesis,
    "risk_difference": risk_difference,
    "proportions": proportions,
    "multinomial": multinomial,
    "contingency": contingency,
    "one_way_anova": one_way_anova,
    "f_test": f_test,
    "chi_square": chi_square,
    "reported": reported,
    "regression": regression,
    "regression_matrix": regression_matrix,
    "anova": anova,
    "anova_table": anova_table,
    "linear_model": linear_model,
    "split_plot": split_plot,
    "unequal_variances": unequal_variances,
    **{f"{name}_family": family for name, family in generalized.FAMILIES.items()},
}


class Size(NamedTuple):
    """How many requests a type gets in the sweep, and in the tests. Slow references get fewer."""

    sweep: int
    sample: int


SIZES = dict.fromkeys(REGISTRY, Size(60, 3)) | {
    "binomial": Size(250, 25),
    "poisson": Size(250, 25),
    "t_test": Size(250, 25),
    "estimate": Size(250, 25),
    "correlation": Size(200, 10),
    "two_proportions": Size(50, 3),
    "kendall": Size(200, 12),
    "two_rates": Size(200, 12),
    "welch": Size(60, 2),
    "pooled": Size(60, 4),
    "given": Size(60, 4),
    "meta_analysis": Size(60, 2),
    "synthesis": Size(60, 0),  # the tests pick their quick cases by name
    "proportions": Size(60, 2),
    "multinomial": Size(150, 8),
    "contingency": Size(250, 20),
    "one_way_anova": Size(250, 20),
    "f_test": Size(250, 10),
    "chi_square": Size(250, 10),
    "reported": Size(120, 10),
    "regression": Size(250, 20),
    "regression_matrix": Size(250, 10),
    "anova": Size(200, 6),
    "anova_table": Size(80, 4),
    "linear_model": Size(120, 4),
    "split_plot": Size(100, 4),
    "unequal_variances": Size(100, 4),
    **{f"{name}_family": Size(50, 0) for name in generalized.FAMILIES},  # the tests pick their quick cases by name
}


def entry_for(request: dict) -> str:
    """The name in REGISTRY whose reference fits the request."""
    if request["data"].get("variances") == "unequal":
        return "welch" if request["data"]["type"] == "t_test" else "unequal_variances"
    if request["data"].get("family") in generalized.FAMILIES:
        return f"{request['data']['family']}_family"
    if request["data"].get("measure") == "risk_difference":
        return "risk_difference"
    if request["data"]["type"] == "meta_analysis" and synthesis.covers(request["data"]):
        return "synthesis"
    if "p" in request["data"]:
        return "reported"
    return "given" if request.get("given") else request["data"]["type"]


def reference(request: dict) -> dict[str, Reference]:
    return REGISTRY[entry_for(request)].reference(request)


def log_bayes_factor(request: dict, numerator: str = "H1", denominator: str = "H0") -> float:
    """The true value for a request. Either name may be several, joined by " or "."""
    truth = reference(request)
    top, bottom = (comparisons.side(name, request, truth).log for name in (numerator, denominator))
    return float(top - bottom)
