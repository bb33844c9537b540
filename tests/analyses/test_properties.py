"""Identities that hold for any data and any prior, on seeded random input."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from schemas.analyses.evidence import EvidenceRequest
from schemas.data import DATA
from schemas.wire.loading import load
from service.dispatch import resolve
from service.engines.univariate.marginal import log_marginal_of_part


def close(value):
    return approx(value, rel=1e-9, abs=1e-9)


def spread(rng, least, most):
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def t_test(rng, largest=1e4):
    data = {"type": "t_test", "t": rng.normal() * spread(rng, 0.1, largest / 300), "n1": int(spread(rng, 2, largest))}
    return data | ({"n2": int(spread(rng, 1, largest))} if rng.random() < 0.5 else {})


def binomial(rng, largest=1e4):
    trials = int(spread(rng, 1, largest))
    return {"type": "binomial", "successes": int(rng.integers(trials + 1)), "trials": trials}


def poisson(rng, largest=1e4):
    return {"type": "poisson", "events": int(spread(rng, 0.5, largest)), "exposure": spread(rng, 0.01, 100)}


def estimate(rng):
    return {"type": "estimate", "estimate": 5 * rng.normal(), "se": spread(rng, 0.01, 100)}


def prior_on_the_line(rng):
    """A prior, and the same distribution in SciPy."""
    location, scale, df = rng.normal(), spread(rng, 0.05, 5), spread(rng, 0.3, 50)
    return [
        ({"type": "normal", "mean": location, "sd": scale}, stats.norm(location, scale)),
        ({"type": "cauchy", "location": location, "scale": scale}, stats.cauchy(location, scale)),
        ({"type": "logistic", "location": location, "scale": scale}, stats.logistic(location, scale)),
        ({"type": "student_t", "location": location, "scale": scale, "df": df}, stats.t(df, location, scale)),
        ({"type": "gamma", "shape": df, "rate": scale}, stats.gamma(df, scale=1 / scale)),
        ({"type": "inverse_gamma", "shape": df, "scale": scale}, stats.invgamma(df, scale=scale)),
    ][rng.integers(6)]


def test_the_parts_of_a_prior_add_up_to_the_whole(log_marginals, rng):
    for index in range(60):
        if index % 3:
            data, (prior, twin) = (t_test, estimate)[index % 3 - 1](rng), prior_on_the_line(rng)
        else:
            shapes = spread(rng, 0.5, 50), spread(rng, 0.5, 50)
            data, prior, twin = (
                binomial(rng),
                {"type": "beta", "alpha": shapes[0], "beta": shapes[1]},
                stats.beta(*shapes),
            )
        a, b = twin.ppf(np.sort(rng.uniform(0.02, 0.98, 2))).tolist()
        cuts = [{}, {"upper": a}, {"lower": a, "upper": b}, {"lower": b}, {"lower": a, "upper": b, "outside": True}]
        whole, below, inside, above, outside = log_marginals(data, *(prior | cut for cut in cuts))
        masses = twin.cdf(a), twin.cdf(b) - twin.cdf(a), twin.sf(b)
        assert special.logsumexp([below, inside, above], b=masses) == close(whole)
        assert special.logsumexp([inside, outside], b=[masses[1], 1 - masses[1]]) == close(whole)


def test_a_mixture_is_the_weighted_mean_of_its_parts(log_marginals, rng):
    for _ in range(10):
        parts = [{"type": "point", "value": 0}, prior_on_the_line(rng)[0], prior_on_the_line(rng)[0] | {"lower": 0.1}]
        weights = rng.uniform(0.1, 9, 3)
        components = [{"weight": weight, "prior": prior} for weight, prior in zip(weights, parts, strict=True)]
        *each, mixed = log_marginals(t_test(rng), *parts, {"type": "mixture", "components": components})
        assert mixed == close(special.logsumexp(each, b=weights / weights.sum()))


def test_a_change_of_sign_changes_nothing(log_marginals, rng):
    for _ in range(30):
        data, location, scale, cut = t_test(rng, 1e8), rng.normal(), spread(rng, 1e-4, 1e3), rng.normal()
        student = {"type": "student_t", "scale": scale, "df": 3}
        gamma = {"type": "gamma", "shape": spread(rng, 0.01, 100), "rate": 1 / scale}
        plain = log_marginals(data, student | {"location": location, "lower": cut}, gamma)
        mirrored = student | {"location": -location, "upper": -cut}, gamma | {"negative": True}
        assert log_marginals(data | {"t": -data["t"]}, *mirrored) == close(plain)


@pytest.mark.parametrize("unit", [1e-95, 1e-7, 3e40, 1e95])
def test_a_change_of_units_changes_no_bayes_factor(log_marginals, rng, unit):
    def log_factors(data, unit):
        null, *others = log_marginals(
            data,
            {"type": "point", "value": 0.7 * unit},
            {"type": "cauchy", "scale": unit, "lower": 0.2 * unit},
            {"type": "gamma", "shape": 0.3, "rate": 2 / unit, "upper": 5 * unit},
            {"type": "inverse_gamma", "shape": 2, "scale": unit},
        )
        return [other - null for other in others]

    for _ in range(4):
        data = estimate(rng) | {"df": 4}
        scaled = data | {"estimate": data["estimate"] * unit, "se": data["se"] * unit}
        assert log_factors(scaled, unit) == close(log_factors(data, 1))
        data = poisson(rng)
        assert log_factors(data | {"exposure": data["exposure"] / unit}, unit) == close(log_factors(data, 1))


def test_a_binomials_predictions_sum_to_one(log_marginals):
    priors = [
        {"type": "point", "value": 0.3},
        {"type": "beta", "alpha": 0.01, "beta": 0.02, "upper": 0.9},
        {"type": "logit_logistic", "scale": 1e6},
        {"type": "logit_normal", "center": 0.01, "scale": 1e-6},
        {"type": "cauchy", "scale": 0.01, "lower": 0.2, "upper": 0.4, "outside": True},
        {"type": "inverse_gamma", "shape": 0.5, "scale": 30},
    ]
    logs = [log_marginals({"type": "binomial", "successes": k, "trials": 12}, *priors) for k in range(13)]
    assert np.exp(logs).sum(axis=0) == approx(1, abs=1e-10)


def test_a_closed_form_equals_the_general_integrator(rng, log_scale):
    for _ in range(40):
        cauchy = {"type": "cauchy", "scale": spread(rng, 1e-6, 1e6)}
        shape, other = spread(rng, 0.01, 1e9), spread(rng, 0.01, 1e9)
        for data, prior in [
            (t_test(rng, 5e7), cauchy),
            (estimate(rng), {"type": "normal", "sd": other, "lower": 0}),
            (binomial(rng, 1e9), {"type": "beta", "alpha": shape, "beta": other}),
            (poisson(rng, 1e9), {"type": "gamma", "shape": shape, "rate": other}),
            (estimate(rng), {"type": "normal", "mean": rng.normal(), "sd": other}),
        ]:
            hypotheses = [{"name": name, "prior": prior} for name in "ab"]
            question = resolve(load(EvidenceRequest, {"data": data, "hypotheses": hypotheses}))
            likelihood, (density,) = question.model.likelihood, question.hypotheses[0].distribution.parts
            quick, general = (
                likelihood.specialised_marginal(density),
                log_marginal_of_part(likelihood, density, method="adaptive"),
            )
            assert quick.value == close(general.value), (data, prior)
            assert abs(quick.value - general.value) <= quick.error + general.error, (data, prior)


ECHOED = [
    *(example for kind in DATA.variants for example in kind.examples.values()),
    {"data": {"type": "t_test", "x": [1.5, 2.25, 4], "y": 2}, "test": {"null_interval": [-0.1, 0.1], "units": "raw"}},
    {"data": {"type": "t_test", "mean1": 3, "sd1": 2, "n1": 9}, "test": {"alternative": "less"}},
    {"data": {"type": "estimate", "ci_lower": -1, "ci_upper": 4, "df": 7}, "test": {"scale": 2}},
    {
        "data": {"type": "binomial", "successes": 3, "trials": 9},
        "test": {"prior": {"type": "uniform"}, "null_interval": [0.4, 0.6]},
    },
]


@pytest.mark.parametrize("original", ECHOED)
def test_an_echoed_request_gives_the_same_answer(ask, original):
    first = ask(original)
    claims = ("name", "prior", "heterogeneity", "terms", "constraints", "proportions")
    hypotheses = [{key: each[key] for key in claims if key in each} for each in first["hypotheses"]]
    own = {"hypotheses": hypotheses} if len(hypotheses[0]) > 1 else {"test": first.get("test")}
    table = {"table": original["data"]["table"]} if first["data"]["type"] == "linear_model" else {}  # never echoed
    second = ask({"data": first["data"] | table, "given": first.get("given"), **own})
    assert second["data"] == first["data"]
    for before, after in zip(first["hypotheses"], second["hypotheses"], strict=True):
        assert (after.get("prior"), after["log_marginal_likelihood"]) == (
            before.get("prior"),
            before["log_marginal_likelihood"],
        )
    assert ask(original) == first
