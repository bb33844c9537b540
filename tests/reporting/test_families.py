"""Ratios, forest plots and reports of the generalized families, and of a tested intercept."""

import math
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from service.reporting.charts.forest import ForestRow, ratio_axis

RANDOM = np.random.default_rng(8)
TREATED = np.tile([0, 1], 30)
TABLE = {
    "arm": ["old", "new"] * 30,
    "sex": ["f", "f", "m", "m"] * 15,
    "dose": ["low", "mid", "high"] * 20,
    "age": RANDOM.uniform(30, 70, 60).round(1).tolist(),
    "cured": ["no", "yes"] * 20 + ["yes", "yes"] * 6 + ["no", "no"] * 4,
    "visits": RANDOM.poisson(2 + 3 * TREATED).tolist(),
    "misses": RANDOM.poisson(4, 60).tolist(),
    "years": RANDOM.uniform(0.9, 1.1, 60).round(2).tolist(),
    "pain": ["bad", "mild", "none", "mild", "none", "none"] * 10,
    "time": RANDOM.exponential(5 + 10 * TREATED).round(2).tolist(),
    "status": ["dead"] * 45 + ["alive"] * 15,
    "score": RANDOM.normal(103, 4, 60).round(1).tolist(),
}
ORDER = {"pain": ["none", "mild", "bad"]}
CASES = {
    "binomial": (
        {"formula": "cured ~ arm + age", "family": "binomial"},
        "odds ratio of cured = yes",
        ["cured = yes, which occurred in 32 of them", "logistic regression", "(mean 0, sd 10)", "only the intercept"],
    ),
    "cbind": (
        {"formula": "cbind(visits, misses) ~ arm + age"},
        "odds ratio of visits",
        [f"{sum(TABLE['visits'])} successes in {sum(TABLE['visits'] + TABLE['misses'])} trials"],
    ),
    "poisson": (
        {"formula": "visits ~ arm + age + offset(log(years))", "family": "poisson"},
        "rate ratio of visits",
        [f"totalled {sum(TABLE['visits'])}", "Poisson regression", "offset log(years)", "intercept, flat"],
    ),
    "negative_binomial": (
        {"formula": "visits ~ arm + age", "family": "negative_binomial"},
        "rate ratio of visits",
        ["negative binomial regression", "φ²μ², exponential with mean 1"],
    ),
    "ordinal": (
        {"formula": "pain ~ arm + age", "family": "ordinal", "levels": ORDER},
        "odds ratio of a higher value of pain",
        ["none (n = 30), mild (n = 20) and bad (n = 10)", "proportional-odds", "Dirichlet", "only the cutpoints"],
    ),
    "cox": (
        {"formula": "Surv(time, status) ~ arm + age + strata(sex)", "success": "dead"},
        "hazard ratio of status = dead",
        ["45 ended in the event", "15 were right-censored", "Efron", "level of sex", "only the baseline hazard"],
    ),
}
LOGISTIC = CASES["binomial"][0]


def data_of(fields, **columns):
    used = {name: values for name, values in (TABLE | columns).items() if name in fields["formula"]}
    return {"type": "linear_model", "table": used, **fields}


def post(client, analysis, output, **request):
    response = client.post(f"/v1/{analysis}?format={output}", json=request)
    assert response.status_code == 200, response.text
    return response


@pytest.mark.parametrize("case", CASES)
def test_each_estimate_has_its_exponential_and_the_sentence_names_it(ask, case):
    fields, ratio, _ = CASES[case]
    answer = ask({"data": data_of(fields)}, "posterior")
    for each in answer["effects"] + answer["contrasts"]:
        logs = np.log([each["ratio"]["median"], *each["ratio"]["interval"]])
        assert logs == pytest.approx([each["median"], *each["interval"]], abs=1e-12)
    assert answer["summary"].startswith(f"The {ratio}, for new against old in arm, has a median of")


def test_the_ratio_runs_in_the_direction_that_its_words_say(ask):
    # 26 of 30 were cured in the new arm, and 6 of 30 in the old. A wide prior leaves their odds ratio of 26.
    request = {"data": data_of(LOGISTIC | {"formula": "cured ~ arm"}), "test": {"scale": 10}}
    assert ask(request, "posterior")["contrasts"][0]["ratio"]["median"] == pytest.approx(26, rel=0.15)
    request["data"]["success"] = "no"
    answer = ask(request, "posterior")
    assert answer["contrasts"][0]["ratio"]["median"] == pytest.approx(1 / 26, rel=0.15)
    assert "cured = no, for new against old" in answer["summary"]


def test_a_gaussian_estimate_has_no_ratio(ask):
    assert "ratio" not in ask({"data": data_of({"formula": "score ~ arm"})}, "posterior")["contrasts"][0]


@pytest.mark.parametrize("case", CASES)
def test_a_report_has_the_family_and_nothing_of_the_gaussian_model(client, case):
    fields, ratio, facts = CASES[case]
    hypotheses = [{"name": "none", "terms": []}, {"name": "both", "terms": ["arm", "age"]}]
    request = {"data": data_of(fields), "hypotheses": hypotheses, "test": {"scale": 0.8, "covariate_scale": 0.3}}
    text = post(client, "evidence", "report", **request).text
    facts = [*facts, ratio, "for new against old in arm", "per unit of age", "an sd of 0.8", "and sd 0.3"]
    assert [fact for fact in facts if fact not in text] == []
    assert [
        word for word in ("Cauchy", "normal errors", "variances", "Jeffreys", "None", "units") if word in text
    ] == []


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ({"low": 1, "high": -1}, "odds ratio of cured = yes, for low against high in dose,"),
        ({"low": -1, "mid": 0.5, "high": 0.5}, "odds ratio of cured = yes, for the contrast mine in dose,"),
        ({"low": -2, "mid": 1, "high": 1}, "On the scale of the log odds of cured = yes, the contrast mine"),
    ],
)
def test_only_a_difference_of_means_is_called_a_ratio(ask, weights, words):
    contrasts = [{"name": "mine", "term": "dose", "weights": weights}]
    request = {"data": data_of(LOGISTIC | {"formula": "cured ~ dose"}), "contrasts": contrasts}
    assert words in ask(request, "posterior")["summary"]


def test_the_forest_leads_with_ratios_between_groups_on_a_log_axis(client, ask):
    data = data_of(LOGISTIC | {"formula": "cured ~ age + arm * sex"})
    contrast = ask({"data": data}, "posterior")["contrasts"][0]
    panels = post(client, "posterior", "vega-lite", data=data).json["vconcat"]
    null, _, points, *_ = panels[0]["layer"]
    (row,) = points["data"]["values"]
    assert (row["label"], row["x"]) == ("new against old", contrast["ratio"]["median"])
    assert null["data"]["values"] == [{"x": 1}]
    axes = [panel["layer"][2]["encoding"]["x"] for panel in panels]
    assert [each["scale"].get("type") for each in axes] == ["log", "log", "log", None]
    assert axes[-1]["title"] == "Effect on the log odds"


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_ratio_that_cannot_be_read_is_given_as_its_log(client, ask, unit):
    data = data_of(LOGISTIC | {"formula": "cured ~ age"}, age=[unit * each for each in TABLE["age"]])
    assert ask({"data": data}, "posterior")["summary"].startswith("The log odds ratio of cured = yes, per unit of age,")
    words = "".join(ElementTree.fromstring(post(client, "posterior", "svg", data=data).data).itertext())
    assert "Effect on the log odds, per unit of age" in words


def test_a_log_axis_of_any_width_has_a_few_ticks_and_one_at_1(rng):
    for width in 10 ** rng.uniform(-7, 1.6, 300):
        ends = np.exp(np.sort(rng.uniform(-width, width, 2))).tolist()
        ticks = ratio_axis("", [ForestRow("", math.sqrt(math.prod(ends)), ends)])["axis"]["values"]
        assert 1 in ticks
        assert 3 <= len(ticks) <= 10


@pytest.mark.parametrize(
    ("fields", "value", "estimate", "words"),
    [
        ({"formula": "score ~ 1"}, 100, np.mean(TABLE["score"]), "100"),
        (LOGISTIC | {"formula": "cured ~ 1"}, 0.4, 32 / 60, "a probability of 0.4"),
    ],
)
def test_a_tested_intercept_is_shown_on_the_scale_of_its_value(client, ask, fields, value, estimate, words):
    request = {"data": data_of(fields), "test": {"intercept": value}}
    assert ask(request)["hypotheses"][0]["description"] == f"only the intercept fixed at {words}"
    text = post(client, "evidence", "report", **request).text
    assert f"The intercept's null value was {words}." in text
    assert [word for word in ("slope", "Slope", "ratio", "factors", "sd 10") if word in text] == []
    assert 0.95 < ask(request, "posterior")["effects"][0]["probability_positive"] <= 1
    (panel,) = post(client, "posterior", "vega-lite", **request).json["vconcat"]
    assert panel["layer"][0]["data"]["values"] == [{"x": value}]
    assert panel["layer"][2]["data"]["values"][0]["x"] == pytest.approx(estimate, abs=0.1 * abs(estimate - value))


def test_estimates_without_the_tested_intercept_say_that_it_was_fixed(client):
    request = {"data": data_of({"formula": "score ~ age"}), "test": {"intercept": 100}, "terms": ["age"]}
    assert "That model had its intercept fixed at 100." in post(client, "posterior", "report", **request).text


def test_a_mixed_report_has_the_random_priors_and_conditional_ratios(client):
    data = data_of(LOGISTIC | {"formula": "cured ~ arm + (1 | ward)"}, ward=[at % 5 for at in range(60)])
    text = post(client, "evidence", "report", data=data, test={"random_scale": 0.7}).text
    facts = ["random intercepts for ward", "exponential with mean 0.7", "conditional on the random effects"]
    assert [fact for fact in facts if fact not in text] == []


def test_a_robustness_report_says_what_was_varied(client):
    text = post(client, "robustness", "report", data=data_of(LOGISTIC | {"formula": "cured ~ age"})).text
    assert "That scale is the prior sd of the terms with a covariate" in text


def test_an_order_among_slopes_is_described(client):
    hypotheses = [
        {"name": "any", "terms": ["age", "time"]},
        {"name": "ordered", "terms": ["age", "time"], "constraints": [{"slopes": ["time", "age"]}]},
    ]
    text = post(
        client, "evidence", "report", data=data_of({"formula": "score ~ age + time"}), hypotheses=hypotheses
    ).text
    assert "where the standardised slopes rise as time < age" in text
    assert "the same priors restricted to the effects that satisfy it" in text
