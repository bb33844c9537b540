"""Shared quadrature, bounds and interpolation in designs, against independent formulas and the integrator."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from schemas.analyses.design import DesignRequest
from schemas.wire.loading import load
from service.analyses.outcomes import Outcomes
from service.dispatch import resolve
from service.engines.univariate.sampling.one_count import CountSums
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.numerics.points import Points


def sampling_and_priors(study, test):
    request = load(DesignRequest, {"study": study, "test": test})
    question = resolve(request)
    return Outcomes(question.model.sampling(request.study)), [each.distribution for each in question.hypotheses[::-1]]


@pytest.mark.parametrize("size", [3, 170, 9000, 4_000_000])
@pytest.mark.parametrize(("kind", "field"), [("binomial", "trials"), ("poisson", "exposure")])
@pytest.mark.parametrize(
    "test",
    [
        {"prior": {"type": "student_t", "location": 0.35, "scale": 0.002, "df": 1}, "alternative": "greater"},
        {"prior": {"type": "normal", "mean": 0.28, "sd": 0.01}, "null_interval": [0.299, 0.301]},
        {"prior": {"type": "gamma", "shape": 0.3, "rate": 0.6}},
    ],
)
def test_shared_nodes_put_counts_on_the_right_side(kind, field, size, test):
    with np.errstate(all="ignore"):
        outcomes, priors = sampling_and_priors({"type": kind, field: size}, test | {"null_value": 0.3})
        counts = np.unique(np.clip(np.round(0.3 * size + np.linspace(-2.5, 2.5, 31) * size**0.5), 0, size))
        quick = CountSums([PriorPanels(each) for each in priors], 3)(outcomes.sampling, counts)
        exact = np.subtract(*outcomes.log_predictive(priors, Points.at(counts)).value)
    assert quick == approx(exact, abs=1e-5)


def test_counts_whose_likelihoods_nearly_underflow_are_classified_correctly(ask):
    trials = np.arange(7000, 8000)
    counts = np.round(0.388 * trials)
    null, other = (stats.binom.logpmf(counts, trials, rate) for rate in (0.2, 0.6))
    at = abs(null - np.log(9e-300)).argmin()
    hypotheses = [{"name": str(rate), "prior": {"type": "point", "value": rate}} for rate in (0.2, 0.6, 0.388)]
    request = {
        "study": {"type": "binomial", "trials": int(trials[at])},
        "hypotheses": hypotheses[:2],
        "truths": hypotheses[2:],
        "threshold": np.exp(other[at] - null[at]) / 1.02,
    }
    (found,) = ask(request, "design")["design"]["outcomes"]
    assert found["for_numerator"] == approx(stats.binom.sf(counts[at] - 1, trials[at], 0.388), abs=1e-9)


@pytest.mark.parametrize(
    ("study", "outcomes", "values"),
    [
        ({"type": "binomial", "trials": 30}, np.arange(31.0), (0.2, 0.5)),
        ({"type": "poisson", "exposure": 9}, np.arange(80.0), (1, 2.2)),
        ({"type": "t_test", "n1": 30, "n2": 20}, np.linspace(-9, 14, 400), (0, 0.7)),
        ({"type": "correlation", "n": 40}, np.linspace(-0.99, 0.99, 400), (0.1, 0.5)),
        ({"type": "estimate", "se": 0.3, "df": 8}, np.linspace(-20, 20, 2000), (0, 0.6)),
    ],
)
def test_bhattacharyya_coefficients_are_close_lower_bounds(study, outcomes, values):
    with np.errstate(all="ignore"):
        sampling = sampling_and_priors(study, {"null_value": 0.3, "prior": {"type": "normal", "sd": 1}})[0].sampling
        likelihood, values = sampling.likelihood(Points.at(outcomes)), np.array(values, float)
        roots = np.exp(sum(likelihood.log_likelihood(Points.at(value)) for value in values) / 2)
    exact = roots.sum() if sampling.is_count else np.trapezoid(roots, outcomes)
    assert 0.85 * exact < sampling.bhattacharyya(*values) <= exact + 1e-12


def test_thousands_of_counts_are_predicted_as_one_would_be(ask, rng):
    prior = {"type": "student_t", "location": 2.4, "scale": 0.1, "df": 3}
    request = {"study": {"type": "poisson", "exposure": 39}, "test": {"null_value": 2, "prior": prior}}
    found, rates = ask(request, "predictions")["predictions"], stats.t(3, 2.4, 0.1)
    assert len(found["outcomes"]) > 2000
    for count in (30, 97, 160, *rng.integers(200, 2000, 3).tolist()):
        exact, _ = integrate.quad(
            lambda rate, count=count: stats.poisson.pmf(count, 39 * rate) * rates.pdf(rate),
            *(0, 2 * count / 39 + 5),
            points=[count / 39, 2.4],
            epsabs=0,
            epsrel=1e-11,
        )
        assert found["hypotheses"][1]["values"][count] == approx(exact / rates.sf(0), rel=1e-9, abs=0)
