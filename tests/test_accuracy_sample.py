"""A quick sample of the accuracy sweep, and checks that its references and verdicts are sound."""

import json
from itertools import product

import numpy as np
import pytest
from flint import acb, arb, ctx
from scipy import special, stats

from tests.reference import comparisons, extended, lattice, welch_likelihood
from tests.reference.data_types import REGISTRY, SIZES, log_bayes_factor
from tests.reference.data_types.regression.generalized import FAMILIES, MIXED_CASES
from tests.reference.draw import Draw
from tests.reference.linear_designs import Balanced, Line, Unequal, log_mean
from tests.reference.marginal import Reference
from tests.reference.noncentral_t import log_m_by_hermite, log_m_by_hypergeometric
from tests.reference.normal_convolution import convolution
from tests.reference.quadrature import TOTAL_TOLERANCE
from tests.reference.sweep import check, make_request
from tests.reference.verdict import judge

SHAPES = (0.01, 1e9)
TOO_SLOW = {("given", 1)}  # 148 A/B studies, which are near the limit on work
# These are too ill-conditioned for doubles. They are listed so that no other refusal can pass as an answer.
REFUSED = {("estimate", 13), ("two_proportions", 2), ("pooled", 3)}
SAMPLE = [(name, index) for name in REGISTRY for index in range(SIZES[name].sample) if (name, index) not in TOO_SLOW]

needs_long_double = pytest.mark.skipif(not extended.AVAILABLE, reason="long double is no longer than double here")


@pytest.fixture
def many_bits():
    with ctx.workprec(2000):
        yield


def reference(data, prior):
    request = {"data": data, "hypotheses": [{"name": "H", "prior": prior}]}
    return REGISTRY[data["type"]].reference(request)["H"].log


def log_beta(a, b):
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


@pytest.mark.parametrize(("data_type", "index"), SAMPLE)
def test_service_matches_the_reference(data_type, index):
    request = make_request(data_type, seed=0, index=index)
    verdict = check(request)
    if verdict.unconverged and not extended.AVAILABLE:
        pytest.skip("this reference needs a long double")
    assert verdict.faults == [], json.dumps(request)
    assert not verdict.refused or (data_type, index) in REFUSED, json.dumps(request)


@pytest.mark.parametrize(
    ("family", "case"),
    [
        *product(FAMILIES, ["ordinary", "separation"]),
        *product(["binomial", "poisson", "ordinal", "cox"], ["rare events", "heavy ties"]),
        *product(["binomial"], MIXED_CASES),
        ("poisson", "sd near 0"),
        ("ordinal", "two rows each"),
        ("binomial", "many rows"),
        ("poisson", "nested"),
        ("ordinal", "crossed"),
        ("binomial", "crossed slopes"),
    ],
)
def test_a_family_matches_its_reference(family, case):
    verdict = check(FAMILIES[family].generate(Draw(f"{family} {case} 0"), case))
    assert verdict.faults == []
    assert not verdict.refused


def test_the_lattice_integrates_a_skewed_and_correlated_density():
    def log_density(points, step):
        first, second = points.T
        return 0.7 * first - np.exp(first) - (second - 3 * first) ** 2 / 2

    value, error = lattice.log_integral(log_density, 2, 1e-4)
    assert abs(value - special.gammaln(0.7) - np.log(2 * np.pi) / 2) < error + 1e-5


@pytest.mark.parametrize("index", range(10))
def test_reference_matches_the_beta_binomial(many_bits, index):
    draw = Draw(f"beta {index}")
    data = REGISTRY["binomial"].generate(draw)["data"]
    a, b = (draw.size((0.5, 30), SHAPES) for _ in range(2))
    k, rest = arb(data["successes"]), arb(data["trials"] - data["successes"])
    exact = log_beta(a + k, b + rest) - log_beta(arb(a), arb(b))
    exact -= log_beta(k + 1, rest + 1) + (k + rest + 1).log()
    assert abs(reference(data, {"type": "beta", "alpha": a, "beta": b}) - exact) < TOTAL_TOLERANCE


@pytest.mark.parametrize("index", range(10))
def test_reference_matches_the_negative_binomial(many_bits, index):
    draw = Draw(f"gamma {index}")
    data = REGISTRY["poisson"].generate(draw)["data"]
    shape, rate = draw.size((0.5, 30), SHAPES), draw.size((0.1, 10), (1e-100, 1e100))
    k, exposure = arb(data["events"]), arb(data.get("exposure", 1))
    exact = (k + shape).lgamma() - (k + 1).lgamma() - arb(shape).lgamma()
    exact -= k * (rate / exposure).log1p() + shape * (exposure / rate).log1p()
    prior = {"type": "gamma", "shape": shape, "rate": rate}
    assert abs(reference(data, prior) - exact) < TOTAL_TOLERANCE


@pytest.mark.parametrize("index", range(10))
def test_reference_matches_the_sum_of_two_normals(many_bits, index):
    draw = Draw(f"normal {index}")
    estimate, se, sd = (draw.size((0.1, 10), (1e-100, 1e100)) for _ in range(3))
    variance = arb(se) ** 2 + arb(sd) ** 2
    exact = -(arb(estimate) ** 2 / variance + (2 * arb.pi() * variance).log()) / 2
    data = {"type": "estimate", "estimate": estimate, "se": se}
    assert abs(reference(data, {"type": "normal", "sd": sd}) - exact) < TOTAL_TOLERANCE


@pytest.mark.parametrize("df", [150, 1001])
@pytest.mark.parametrize("x", [-1e6, -30, -2, 0, 0.5, 40, 1e6])
def test_the_two_forms_of_the_noncentral_t_agree(df, x):
    with ctx.workprec(256):
        gap = log_m_by_hermite(arb(df), arb(x)) - log_m_by_hypergeometric(arb(df), arb(x))
    assert abs(gap) < 1e-20


@pytest.mark.parametrize(
    ("log", "claimed", "fault"),
    [(-2 + 1e-8, 1e-7, "over the allowed"), (-2 + 1e-12, 1e-13, "over the claimed"), (None, 0, "")],
)
def test_a_wrong_answer_is_a_fault(log, claimed, fault):
    entry = {"name": "H", "log_marginal_likelihood": log, "numerical_error": claimed}
    answer = {"hypotheses": [entry], "comparisons": []}
    [found] = judge({}, 200, answer, {"H": Reference(arb(-2))}).faults
    assert fault in found


def test_a_set_is_held_to_its_weighted_average():
    request = {
        "hypotheses": [{"name": "a"}, {"name": "b", "prior_weight": 3}, {"name": "c"}],
        "compare": [{"numerator": ["b", "c"], "denominator": "a"}],
    }
    truth = {"a": Reference(arb(-2)), "b": Reference(arb(-1)), "c": Reference(None)}
    assert abs(comparisons.side("b or c", request, truth).log - (np.log(3 / 4) - 1)) < 1e-15

    def faults(numerator, log):
        logs = {"a": -2, "b": -1, "c": None}
        hypotheses = [{"name": name, "log_marginal_likelihood": logs[name], "numerical_error": 0} for name in logs]
        comparison = {"numerator": numerator, "denominator": "a", "log_bayes_factor": log, "numerical_error": 1e-14}
        return judge(request, 200, {"hypotheses": hypotheses, "comparisons": [comparison]}, truth).faults

    assert faults("b or c", 1 + np.log(3 / 4)) == []
    assert "over the allowed" in faults("b or c", 1 + np.log(1 / 2))[0]
    assert "should be" in faults("b", 1)[0]


def test_a_refusal_is_a_fault_unless_a_log_is_out_of_reach():
    assert judge({}, 422, {}, {"H0": Reference(arb(-2)), "H1": Reference(arb(-3))}).faults
    assert judge({}, 422, {}, {"H0": Reference(arb(-2)), "H1": Reference(arb(-1e301))}).refused


def test_reference_follows_a_tail_past_two_peaks_that_nearly_coincide(many_bits):
    data = {"type": "estimate", "estimate": 1e-70, "se": 1}
    exact = -(4 * arb.pi()).log() / 2
    assert abs(reference(data, {"type": "normal", "sd": 1}) - exact) < TOTAL_TOLERANCE


@needs_long_double
@pytest.mark.parametrize(("r", "rho"), [(0.3, 0.5), (-1 + 1e-15, 1 - 1e-15), (1 - 1e-15, 1 - 1e-12)])
def test_reference_matches_the_elementary_correlation_of_three_pairs(many_bits, r, rho):
    x = arb(r) * rho
    integral = (1 + x * (-x).acos() / (1 - x * x).sqrt()) / (1 - x * x)
    exact = ((1 - arb(rho) ** 2) / (1 - arb(r) ** 2).sqrt() * integral / arb.pi()).log()
    found = reference({"type": "correlation", "r": r, "n": 3}, {"type": "point", "value": rho})
    assert abs(found - exact) < TOTAL_TOLERANCE


@needs_long_double
@pytest.mark.parametrize("sd", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("k", "n"), [(0, 1), (3, 20), (0, 10**9), (3 * 10**8, 10**9)])
def test_two_equal_proportions_are_one_binomial(many_bits, k, n, sd):
    counts = {"treatment_successes": k, "treatment_trials": n, "control_successes": 0, "control_trials": 1}
    request = {
        "data": {"type": "two_proportions", **counts, "baseline_sd": sd},
        "hypotheses": [{"name": "H", "prior": {"type": "point", "value": 0}}],
    }
    found = REGISTRY["two_proportions"].reference(request)["H"]
    joined = reference({"type": "binomial", "successes": k, "trials": n + 1}, {"type": "logit_normal", "scale": sd})
    assert abs(found.log - joined - (arb(n + 1 - k) / (n + 1)).log()) < found.tolerance


@needs_long_double
@pytest.mark.parametrize("scale", [1e-30, 0.7, 1e30])
@pytest.mark.parametrize("estimate", [0, 3, -12, 1e20])
def test_convolution_matches_the_voigt_profile(many_bits, estimate, scale):
    z = acb(scale, -estimate) / arb(2).sqrt()
    exact = ((z * z).hypgeom_u(0.5, 0.5).real / arb.pi() / arb(2).sqrt()).log()
    assert abs(convolution({"type": "cauchy", "scale": scale})(arb(estimate), arb(1)) - exact) < extended.NOISE


@needs_long_double
@pytest.mark.parametrize("cut", [{}, {"lower": 30}, {"lower": -2, "upper": 1e4, "outside": True}])
@pytest.mark.parametrize(
    "prior",
    [{"type": "normal", "sd": 2}, {"type": "logistic", "scale": 0.1}, {"type": "student_t", "scale": 0.1, "df": 100}],
)
def test_convolution_matches_quadrature_in_arb(many_bits, prior, cut):
    exact = reference({"type": "estimate", "estimate": 25, "se": 1.5}, prior | cut)
    assert abs(convolution(prior | cut)(arb(25), arb(1.5)) - exact) < 10 * extended.NOISE


@needs_long_double
@pytest.mark.parametrize("df", [2, 3, 30, 10**9])
def test_the_tabulated_factor_matches_arb(df):
    shares = np.array([1e-20, 1e-3, 0.1, 0.49, 0.5, 0.9, 0.999, 1 - 1e-15], dtype=extended.Long)
    with ctx.workprec(256):
        for share, found in zip(shares, welch_likelihood.tabulated_factor(df, shares), strict=True):
            exact = welch_likelihood.exact_factor(df, extended.to_arb(share))
            assert abs(extended.to_arb(found) - exact) < extended.NOISE


@needs_long_double
@pytest.mark.parametrize("effect", [-1.5, 0.8])
def test_welch_reference_matches_a_grid_over_the_model_as_defined(effect):
    x, y = [1.9, 0.2, 3.1, 1.4, -0.6], [0.3, -0.4, 0.9, 0.1, 0.5, -0.2, 0.6, 0.0]
    # A flat grand mean is a flat second mean. Its grid widens with the scale, to follow both the peak and the tails.
    steps, log_scale, logit = np.ix_(np.arange(-5, 5, 0.1), np.arange(-2.5, 4, 0.1), np.arange(-9, 9, 0.25))
    scale, share = np.exp(log_scale), special.expit(logit)
    mean2, jacobian = 0.5 + scale * np.sinh(steps), scale * np.cosh(steps) * share * (1 - share)
    sd1, sd2 = scale / np.sqrt(share), scale / np.sqrt(1 - share)
    sd = np.sqrt((len(x) * sd1**2 + len(y) * sd2**2) / (len(x) + len(y)))

    def area(delta):
        logs = sum(stats.norm.logpdf(value, mean2 + delta * sd, sd1) for value in x)
        logs += sum(stats.norm.logpdf(value, mean2, sd2) for value in y)
        return (np.exp(logs) * jacobian).sum()

    request = {
        "data": {"type": "t_test", "x": x, "y": y, "variances": "unequal"},
        "test": {"prior": {"type": "point", "value": effect}},
    }
    assert log_bayes_factor(request) == pytest.approx(np.log(area(effect) / area(0)), abs=1e-6)


@pytest.mark.parametrize("name", ["H0", "H1"])
@pytest.mark.parametrize(
    ("sampling", "fixed"),
    [
        ("joint", lambda w, x, y, z: True),
        ("rows", lambda w, x, y, z: w + x == 2),
        ("columns", lambda w, x, y, z: w + y == 2),
        ("hypergeometric", lambda w, x, y, z: w + x == 2 and w + y == 3),
    ],
)
def test_the_tables_that_a_plan_allows_have_probability_one(many_bits, sampling, fixed, name):
    tables = [[cells[:2], cells[2:]] for cells in product(range(6), repeat=4) if sum(cells) == 5 and fixed(*cells)]
    requests = [{"data": {"table": table, "sampling": sampling, "concentration": 2.5}} for table in tables]
    total = sum(REGISTRY["contingency"].reference(request)[name].log.exp() for request in requests)
    assert abs(total - 1) < TOTAL_TOLERANCE


@needs_long_double
@pytest.mark.parametrize(("n", "scale"), [(2, 0.5), (30, 1e-6), (10**8, 1)])
def test_equal_cells_give_one_value_by_matrices_and_by_sums_of_squares(n, scale):
    with ctx.workprec(256):
        within, squares = arb(4 * n - 4), [arb(scale) ** 2] * 2
        cells = [((a, b), n, arb(2 * a + b)) for a, b in product(range(2), repeat=2)]
        lines = [Line(1, arb(4 * n), {0: 2 * n}), Line(1, arb(n), {1: 2 * n}), Line(4 * n - 3, within, {})]
        first, first_error = log_mean(Unequal(cells, within, [(0,), (1,)]), squares)
        second, second_error = log_mean(Balanced(lines), squares)
        assert abs(first - second) < first_error + second_error < 1e-8


@needs_long_double
@pytest.mark.parametrize(("idle", "allowed"), [(1, 1e-14), (2, 1e-10), (4, 1e-3)])
def test_a_g_that_the_data_do_not_touch_integrates_to_one(idle, allowed):
    with ctx.workprec(256):
        design = Balanced([Line(3, arb(90), {0: 10}), Line(36, arb(36), {})])
        exact, _ = log_mean(design, [arb(1e-8)])
        found, error = log_mean(design, [arb(1e-8)] + [arb(1)] * idle)
        assert abs(found - exact) < error < allowed


def test_far_more_effects_than_residuals_keep_their_digits():
    assert (
        check({"data": {"type": "one_way_anova", "f": 1e12, "df1": 10**9, "df2": 1}, "test": {"scale": 0.74}}).faults
        == []
    )


@needs_long_double
def test_small_effects_beside_a_huge_one_keep_their_digits():
    """Hundreds of equal cells, where one factor's means are 100,000 standard deviations apart."""
    request = make_request("anova", seed=102, index=171)
    assert check(request | {"hypotheses": request["hypotheses"][:2]}).faults == []


@pytest.mark.parametrize("index", [49, 99], ids=["one factor with a huge F", "a huge effect under a tiny scale"])
def test_a_linear_model_that_leaves_little_keeps_its_digits(index):
    assert check(make_request("linear_model", seed=101, index=index)).faults == []


@pytest.mark.parametrize("index", [28, 56], ids=["a huge random scale", "a tiny covariate scale"])
def test_a_slope_that_its_random_slopes_can_stand_in_for(index):
    assert check(make_request("linear_model", seed=102, index=index)).faults == []


def test_a_factor_that_its_far_wider_random_slopes_can_stand_in_for():
    assert check(make_request("linear_model", seed=401, index=94)).faults == []


def test_covariates_that_are_nearly_one_keep_their_digits():
    """They correlate at 0.99999994."""
    assert check(make_request("linear_model", seed=401, index=14)).faults == []


def test_earlier_data_with_a_huge_t_and_one_degree_of_freedom():
    given = {"type": "t_test", "t": 6285, "n1": 2}
    priors = [{"type": "point", "value": 0}, {"type": "uniform", "lower": -3.7, "upper": 3600}]
    hypotheses = [{"name": f"H{at}", "prior": prior} for at, prior in enumerate(priors)]
    assert (
        check({"data": {"type": "t_test", "t": -40, "n1": 126}, "given": given, "hypotheses": hypotheses}).faults == []
    )


@needs_long_double
def test_a_polynomial_whose_last_coefficients_are_small_by_chance_is_not_trusted():
    counts = {"treatment_trials": 7, "treatment_successes": 0, "control_trials": 1000, "control_successes": 165}
    test = {"scale": 0.00255, "alternative": "greater", "null_value": 0.807}
    assert (
        check({"data": {"type": "two_proportions", "measure": "risk_difference", **counts}, "test": test}).faults == []
    )
