"""The forest plot and the report of a linear model."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from schemas.analyses.evidence import EXAMPLES

RANDOM = np.random.default_rng(5)
DOSES = ["low", "mid", "constructor"]
AGE = np.repeat(RANDOM.uniform(20, 60, 8), 6)
SCORE = np.tile([0, 4, 9], 16) + 0.2 * AGE + RANDOM.normal(0, 3, 48)
DATA = {
    "type": "linear_model",
    "formula": "score ~ dose + age + (1 + dose | id)",
    "table": {
        "score": [None, *SCORE[1:].tolist()],
        "dose": DOSES * 16,
        "age": AGE.tolist(),
        "id": np.repeat(range(8), 6).tolist(),
    },
    "covariates": ["age"],
}


def report(client, request, analysis="evidence"):
    response = client.post(f"/v1/{analysis}?format=report", json=request)
    assert response.status_code == 200, response.text
    return response.text


def test_the_forest_shows_each_estimate_and_shares_axes_only_within_units(client, ask):
    answer = ask({"data": DATA}, "posterior")
    panels = client.post("/v1/posterior?format=vega-lite", json={"data": DATA}).json["vconcat"]
    effects, contrasts, slope = (panel["layer"][2] for panel in panels)
    drawn = [row for layer in (effects, slope, contrasts) for row in layer["data"]["values"]]
    assert [[row["x"], row["lower"], row["upper"]] for row in drawn] == [
        [each["median"], *each["interval"]] for each in answer["effects"] + answer["contrasts"]
    ]
    assert effects["encoding"]["x"] == contrasts["encoding"]["x"]
    assert slope["encoding"]["x"]["title"].endswith("per unit of age")
    assert slope["encoding"]["x"]["scale"]["domain"][1] < 1 < effects["encoding"]["x"]["scale"]["domain"][1]


def test_a_long_forest_says_what_it_leaves_out_and_names_stay_text(client):
    table = {"y": SCORE.tolist(), "a": [f"<b>{at % 12}" for at in range(48)]}
    request = {"data": {"type": "linear_model", "formula": "y ~ a", "table": table}}
    words = "".join(ElementTree.fromstring(client.post("/v1/posterior?format=svg", json=request).data).itertext())
    assert "the first 40 of 66" in words
    assert "<b>1 − <b>0" in words


def test_h0_says_what_it_holds(ask):
    null = ask({"data": DATA, "test": {"keep": ["age"]}})["hypotheses"][0]
    assert null["description"] == "only the intercept, age, random intercepts for id and random slopes of dose for id"
    assert ask(EXAMPLES["Linear model"])["hypotheses"][0]["description"] == "only the intercept"


@pytest.mark.parametrize("analysis", ["evidence", "posterior", "robustness"])
def test_a_report_has_the_design_and_every_prior(client, analysis):
    request = {"data": DATA, "test": {"scale": 0.6, "covariate_scale": 0.3, "random_scale": 1.5}}
    text = report(client, request | ({"vary": {"values": [0.6]}} if analysis == "robustness" else {}), analysis)
    facts = [
        "47 observations of score",
        "leaving out 1 row",
        "factor dose (3 levels)",
        "covariate age",
        "id (8 levels)",
    ]
    facts += ["random slopes of dose for id", "scale 0.6", "scale 0.3", "scale 1.5"]
    assert [fact for fact in facts if fact not in text] == []


def test_a_report_has_pairs_kept_terms_and_estimates(client, ask):
    request = {"data": DATA | {"formula": "score ~ dose + age"}, "test": {"pairs": "dose", "keep": ["age"]}}
    text = report(client, request)
    facts = ["5 models, one for each way of merging the levels of dose", "also had age", "for low against mid in dose"]
    facts += [f"{each['bayes_factor_text']} for {each['term']}" for each in ask(request)["inclusion"]]
    assert [fact for fact in facts if fact not in text] == []


def test_a_report_has_the_constraints(client):
    assert "dose, where low < mid < high in dose" in report(client, EXAMPLES["Ordered doses"])


@pytest.mark.parametrize(("variances", "words"), [("equal", "equal variances"), ("unequal", "own error variance")])
def test_a_report_says_which_variances_were_assumed(client, rng, variances, words):
    table = {"y": rng.normal(size=18).tolist(), "g": list("abc") * 6}
    cells = [{"g": level, "n": 6, "mean": mean, "sd": 1} for level, mean in zip("abc", (0, 1, 2), strict=True)]
    for data in (
        {"type": "linear_model", "formula": "y ~ g", "table": table},
        {"type": "anova", "factors": ["g"], "cells": cells},
    ):
        assert words in client.post("/v1/evidence?format=report", json={"data": data | {"variances": variances}}).text
