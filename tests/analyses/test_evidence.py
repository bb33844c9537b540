import math

import numpy as np
import pytest
from pytest import approx

from service.reporting.numbers import factor_text

TOAST = {"type": "binomial", "successes": 30, "trials": 50}
T = {"type": "t_test", "t": 2.9, "n1": 60}


def point(value):
    return {"type": "point", "value": value}


def named(**priors):
    return [{"name": name, "prior": prior} for name, prior in priors.items()]


def test_the_toast_figures_printed_by_morey_romeijn_and_rouder(ask):
    beta = {"type": "beta", "alpha": 4, "beta": 4}
    pairs = [("fair", "biased"), ("murphy", "fair"), ("murphy", "contrary")]
    answer = ask(
        {
            "data": TOAST,
            "hypotheses": named(
                fair=point(0.5), biased=beta, murphy=beta | {"lower": 0.5}, contrary=beta | {"upper": 0.5}
            ),
            "compare": [{"numerator": top, "denominator": bottom} for top, bottom in pairs],
        }
    )
    factors = [comparison["bayes_factor"] for comparison in answer["comparisons"]]
    assert (round(factors[0], 2), round(factors[1], 3), round(factors[2], 2)) == (1.15, 1.585, 9.82)
    assert answer["comparisons"][1]["summary"] == "The data are 1.58 times as probable under murphy as under fair."


def test_prior_weights_move_the_odds_and_not_the_bayes_factor(ask):
    hypotheses = [{"name": "a", "prior": point(0.5)}, {"name": "b", "prior": point(0.6), "prior_weight": 3}]
    answer = ask({"data": TOAST, "hypotheses": hypotheses})
    factor = 1.2**30 * 0.8**20
    (comparison,) = answer["comparisons"]
    assert comparison["bayes_factor"] == approx(factor, rel=1e-12)
    assert (comparison["prior_odds"], comparison["posterior_odds"]) == (3, approx(3 * factor, rel=1e-12))
    assert [each["prior_probability"] for each in answer["hypotheses"]] == [0.25, 0.75]
    assert answer["hypotheses"][0]["posterior_probability"] == approx(1 / (1 + 3 * factor), rel=1e-12)


def test_ruled_out_hypotheses(ask):
    pairs = [("open", "always"), ("always", "open"), ("never", "always")]
    answer = ask(
        {
            "data": TOAST,
            "hypotheses": named(always=point(1), never=point(0), open={"type": "uniform"}),
            "compare": [{"numerator": top, "denominator": bottom} for top, bottom in pairs],
        }
    )
    always = answer["hypotheses"][0]
    assert (always["marginal_likelihood"], always["posterior_probability"]) == (0, 0)
    assert always["log_marginal_likelihood"] is None
    fields = ("bayes_factor", "log_bayes_factor", "favors", "strength")
    assert [tuple(each[name] for name in fields) for each in answer["comparisons"]] == [
        (None, None, "open", "decisive"),
        (0, None, "open", "decisive"),
        (None, None, None, None),
    ]


def test_all_ruled_out_is_refused(faults):
    assert "impossible" in faults({"data": TOAST, "hypotheses": named(a=point(0), b=point(1))})["/hypotheses"]


def test_a_log_too_large_for_a_double_is_refused_and_not_called_impossible(faults):
    data = {"type": "estimate", "estimate": 1e100, "se": 1e-100}
    assert "Doubles" in faults({"data": data, "hypotheses": named(a=point(0), b=point(1e100))})["/hypotheses"]


def test_overflow_keeps_the_log_and_prints_it(ask):
    (comparison,) = ask({"data": {"type": "t_test", "t": 1000, "n1": 100, "n2": 100}})["comparisons"]
    assert comparison["bayes_factor"] is None
    assert comparison["log_bayes_factor"] == approx(836.0536069786742, rel=1e-10)
    assert "1.2e363 times" in comparison["summary"]


def test_a_tie_favors_neither(ask):
    priors = named(flat={"type": "uniform"}, same={"type": "beta", "alpha": 1, "beta": 1})
    (comparison,) = ask({"data": TOAST, "hypotheses": priors})["comparisons"]
    assert (comparison["favors"], comparison["strength"]) == (None, "bare_mention")


@pytest.mark.parametrize(
    ("low", "strength"), [(0.32, "bare_mention"), (0.3125, "substantial"), (0.1, "strong"), (0.01, "decisive")]
)
def test_a_band_begins_at_its_threshold(ask, low, strength):
    data = {"type": "binomial", "successes": 1, "trials": 1}
    assert ask({"data": data, "hypotheses": named(a=point(1), b=point(low))})["comparisons"][0]["strength"] == strength


@pytest.mark.parametrize(
    ("factor", "text"),
    [(1.004, "1.00"), (9.996, "10.0"), (99.97, "100"), (12345, "12,300"), (999_900, "1.0e6"), (9.97e20, "1.0e21")],
)
def test_factors_in_words(factor, text):
    assert factor_text(math.log(factor)) == text


@pytest.mark.parametrize(
    ("test", "null", "alternative"),
    [
        ({"alternative": "greater", "null_value": 0.3}, {"value": 0.3}, {"location": 0.3, "lower": 0.3}),
        ({"alternative": "less", "scale": "wide"}, {"value": 0}, {"scale": 1, "upper": 0}),
        ({"null_interval": [-0.1, 0.2]}, {"lower": -0.1, "upper": 0.2}, {"lower": -0.1, "upper": 0.2, "outside": True}),
        ({"null_interval": [-0.1, 0.2], "alternative": "greater"}, {"lower": -0.1, "upper": 0.2}, {"lower": 0.2}),
        ({"null_interval": [-0.1, 0.2], "alternative": "less"}, {"lower": -0.1, "upper": 0.2}, {"upper": -0.1}),
        ({"null_interval": ["-Inf", 0]}, {"upper": 0}, {"lower": 0}),
    ],
)
def test_the_shorthand_expands(ask, test, null, alternative):
    priors = [each["prior"] for each in ask({"data": T, "test": test})["hypotheses"]]
    for prior, expected in zip(priors, (null, alternative), strict=True):
        assert expected.items() <= prior.items()
        assert {"lower", "upper"} & prior.keys() <= expected.keys()


def test_a_uniform_prior_around_a_null_interval(ask):
    data = {"type": "binomial", "successes": 1, "trials": 1}
    answer = ask({"data": data, "test": {"prior": {"type": "uniform"}, "null_interval": [0.2, 0.6]}})
    means = [0.4, (0.2 * 0.1 + 0.4 * 0.8) / 0.6]
    assert [each["marginal_likelihood"] for each in answer["hypotheses"]] == approx(means, rel=1e-10)


def test_a_term_is_weighed_across_matched_models(ask, client, rng):
    a, b = [0, 0, 1, 1] * 6, [0, 1] * 12
    table = {"y": (2 * np.add(a, b) + rng.normal(size=24)).tolist(), "a": a, "b": b}
    request = {"data": {"type": "linear_model", "formula": "y ~ a * b", "table": table, "factors": ["a", "b"]}}
    answer = ask(request)
    marginal = {each["name"]: each["marginal_likelihood"] for each in answer["hypotheses"]}
    expected = [
        (marginal["a"] + marginal["a + b"]) / (marginal["H0"] + marginal["b"]),
        (marginal["b"] + marginal["a + b"]) / (marginal["H0"] + marginal["a"]),
        marginal["a + b + a:b"] / marginal["a + b"],
    ]
    assert [each["matched_bayes_factor"] for each in answer["inclusion"]] == pytest.approx(expected)
    labels = ["bare_mention", "substantial", "strong", "decisive"]
    report = client.post("/v1/evidence?format=report", json=request).text
    matched = report[report.index("Across matched models") : report.index("Over all models")]
    for each, factor in zip(answer["inclusion"], expected, strict=True):
        assert each["matched_strength"] == labels[np.searchsorted([3.2, 10, 100], max(factor, 1 / factor))]
        assert f"{each['matched_bayes_factor_text']} for {each['term'].replace(':', ' × ')}" in matched


def test_a_term_with_no_matched_models_has_no_matched_factor(ask, rng):
    table = {name: rng.normal(size=12).tolist() for name in "yab"}
    models = [{"name": "none", "terms": []}, {"name": "both", "terms": ["a", "b"]}]
    answer = ask({"data": {"type": "linear_model", "formula": "y ~ a + b", "table": table}, "hypotheses": models})
    assert [(each["matched_bayes_factor"], each["matched_strength"]) for each in answer["inclusion"]] == [
        (None, None)
    ] * 2
