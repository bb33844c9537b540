"""A quick sample of the accuracy sweep, and checks that its references and verdicts are sound."""

import json

import pytest
from flint import arb, ctx

from benchmarks.accuracy.data_types import REGISTRY
from benchmarks.accuracy.draw import Draw
from benchmarks.accuracy.marginal import Reference
from benchmarks.accuracy.noncentral_t import log_m_by_hermite, log_m_by_hypergeometric
from benchmarks.accuracy.quadrature import TOTAL_TOLERANCE
from benchmarks.accuracy.sweep import check, make_request
from benchmarks.accuracy.verdict import judge

SAMPLE_SIZE = 25
SHAPES = (0.01, 1e9)


@pytest.fixture
def many_bits():
    with ctx.workprec(2000):
        yield


def reference(data, prior):
    request = {"data": data, "hypotheses": [{"name": "H", "prior": prior}]}
    return REGISTRY[data["type"]].reference(request)["H"].log


def log_beta(a, b):
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


@pytest.mark.parametrize("index", range(SAMPLE_SIZE))
@pytest.mark.parametrize("data_type", REGISTRY)
def test_service_matches_the_reference(data_type, index):
    request = make_request(data_type, seed=0, index=index)
    assert check(request).faults == [], json.dumps(request)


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


def test_a_refusal_is_a_fault_unless_a_log_is_out_of_reach():
    assert judge({}, 422, {}, {"H0": Reference(arb(-2)), "H1": Reference(arb(-3))}).faults
    assert judge({}, 422, {}, {"H0": Reference(arb(-2)), "H1": Reference(arb(-1e301))}).refused


def test_reference_follows_a_tail_past_two_peaks_that_nearly_coincide(many_bits):
    data = {"type": "estimate", "estimate": 1e-70, "se": 1}
    exact = -(4 * arb.pi()).log() / 2
    assert abs(reference(data, {"type": "normal", "sd": 1}) - exact) < TOTAL_TOLERANCE
