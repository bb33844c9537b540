"""The paragraph for a paper says what was done, and agrees with the answer."""

import re

import pytest

from schemas import VERSION
from schemas.analyses.endpoints import ENDPOINTS
from schemas.analyses.evidence import EXAMPLES
from service.reporting import report_data

EVERY_EXAMPLE = [
    pytest.param(name, example, id=f"{name}: {title}")
    for name, endpoint in ENDPOINTS.items()
    for title, example in endpoint.request.examples.items()
]
MEANS = {"type": "t_test", "mean1": 132, "sd1": 15, "n1": 40, "mean2": 124, "sd2": 15, "n2": 40}


@pytest.fixture
def report(client):
    def report(request, analysis="evidence"):
        response = client.post(f"/v1/{analysis}?format=report", json=request)
        assert (response.status_code, response.content_type) == (200, "text/plain; charset=utf-8"), response.text
        return response.text

    return report


def example_of(tag):
    return next(each for each in EXAMPLES.values() if each["data"]["type"] == tag)


@pytest.mark.parametrize(("analysis", "request_"), EVERY_EXAMPLE)
def test_every_analysis_is_one_paragraph_with_its_result_and_the_version(report, ask, analysis, request_):
    text = report(request_, analysis)
    assert ask(request_, analysis)["summary"] in text
    assert text.endswith(f"bayes-evidence {VERSION}.\n")
    assert text.count("\n") == 1
    assert not re.search(r"\b(None|nan|undefined)\b|[{}\[]", text)


def test_a_t_test_has_its_design_prior_factor_and_estimate(report, ask):
    request = {"data": {"type": "t_test", "t": 2.1, "n": 40, "df": 38}}
    text = report(request)
    assert "two independent groups, taken to be of 20 and 20, t(38) = 2.1." in text
    assert "for the effect size, Cauchy (location 0, scale 0.707)" in text
    assert text.count(ask(request)["comparisons"][0]["bayes_factor_text"]) == 2
    assert ask(request, "posterior")["summary"] in text


def test_the_best_of_several_models_is_called_that_and_every_term_has_its_evidence(report, ask):
    request = example_of("anova")
    answer, text = ask(request), report(request)
    assert f"We compared all {answer['models_considered']} models" in text
    terms = answer["inclusion"]
    assert "the most probable has effects of drug and therapy" in text
    assert "Cauchy with scale 0.5;" in text
    assert all(f"{each['bayes_factor_text']} for {each['term'].replace(':', ' × ')}" in text for each in terms)
    assert "Cauchy with scale 0.5;" in report(request, "robustness")


def test_the_baseline_of_an_ab_test_is_a_prior_and_not_data(report):
    data, rest = report(example_of("two_proportions")).split(". ", 1)
    assert data.endswith("200 successes in 10,000 trials (2%) under control")
    assert "for the mean of the two groups' log odds, normal (mean 0, sd 10)" in rest


def test_only_a_correlation_has_its_beta_stretched(report):
    assert "stretched from -1 to 1" in report(example_of("correlation"))
    assert "stretched" not in report(example_of("binomial"))


def test_a_margin_is_given_in_the_units_in_which_it_was_set(report):
    text = report({"data": MEANS, "test": {"null_interval": [-3, 3], "units": "raw"}})
    assert "In the units of the data, the null interval ran from -3 to 3." in text
    assert "restricted to -0.2 to 0.2" in text


def test_welchs_model_and_missing_values_are_owned_up_to(report):
    data = {"type": "t_test", "x": [1, 2, None, 9], "y": [2, 2.5, 3, 3.5], "variances": "unequal"}
    text = report({"data": data})
    assert "groups of 3 and 4, after leaving out 1 missing value, with means of 4.00 (SD 4.36)" in text
    assert "Welch's t(2.07) = 0.493." in text
    assert "unequal variances" in text


def test_earlier_data_and_unequal_weights_are_stated(report):
    text = report(EXAMPLES["Replication"] | {"test": {"prior_odds": 3}})
    assert "updated with earlier data, which were two independent groups of 20 and 22" in text
    assert "odds of 3 to 1 for the alternative" in text


def test_looks_that_are_added_up_are_reported_as_their_total(report):
    looks = [{"type": "binomial", "successes": 7, "trials": 10}] * 3
    text = report({"looks": looks, "cumulative": False}, "sequential")
    assert text.startswith("We took 3 looks, and at the last the data were 21 successes in 30 trials (70%).")


def test_a_type_without_wording_is_given_as_it_was_read(report, ask, monkeypatch):
    monkeypatch.delitem(report_data._WORDING, "contingency")
    request = example_of("contingency")
    answer, text = ask(request), report(request)
    assert text.startswith(f"The data were read as {answer['read_as']}.")
    assert answer["summary"] in text


def test_a_refusal_is_still_a_problem(client):
    response = client.post("/v1/evidence?format=report", json={"data": {"type": "binomial", "successes": 3}})
    assert (response.status_code, response.mimetype) == (422, "application/problem+json")


def test_a_log_ratio_is_also_given_as_a_ratio(ask):
    """Under so wide a prior, the posterior is the interval that was sent."""
    data = {"type": "estimate", "ratio": 0.5, "ci_lower": 0.25, "ci_upper": 1}
    assert ask({"data": data, "test": {"scale": 1000}}, "posterior")["summary"].endswith("that is 0.50 (0.25 to 1.00).")
