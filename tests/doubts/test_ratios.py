"""The doubts about ratios: their unit, their scale, their null value and their interval's level."""

import math

import numpy as np
import pytest

from schemas.wire.faults import InvalidRequestError
from service.analyses.run import request_for
from service.doubts.review import DOUBTS
from service.reporting.report import DOUBTS_IN_WORDS

PER_UNIT = [
    "HR 1.019 per year (95% CI 1.001 to 1.037)",
    "OR 1.50 per SD (95% CI 1.10 to 2.05)",
    "HR per 10 years, 1.50; 95% CI 1.10-2.05",
    "HR (per 5 kg/m²) = 1.50 [1.10, 2.05]",
    "OR 1.50 (1.10-2.05) per drink",
    "OR for each additional child, 1.50 (1.10-2.05)",
    "Each 1-point increase raised the risk (HR 1.50, 95% CI 1.10 to 2.05)",
]
OF_GROUPS = [
    "In the per-protocol analysis, HR 1.50 (1.10-2.05)",
    "HR per protocol 1.50 (1.10-2.05)",
    "Rates were 15 and 10 per 1000 person-years (HR 1.50, 95% CI 1.10 to 2.05)",
    "With 10 mg per day, OR 1.50 (1.10-2.05)",
]


@pytest.fixture
def codes(client):
    return lambda request: [each["code"] for each in client.post("/v1/evidence", json=request).json.get("errors", [])]


def meta(studies):
    return {"data": {"type": "meta_analysis", "measure": "log_odds_ratio", "studies": studies}}


@pytest.mark.parametrize("code", ["per_unit", "log_scale", "null_ratio", "alpha_as_level"])
def test_a_confirmed_doubt_is_answered_and_reported(ask, client, codes, code):
    assert codes(DOUBTS[code].example) == [code]
    request = DOUBTS[code].example | {"confirm": [code]}
    assert ask(request)["confirmed"] == [code]
    assert DOUBTS_IN_WORDS[code] in client.post("/v1/evidence?format=report", json=request).text


@pytest.mark.parametrize("text", PER_UNIT)
def test_a_ratio_per_unit_needs_its_own_scale(ask, codes, text):
    request = {"data": {"type": "reported", "text": text}}
    assert codes(request) == ["per_unit"]
    assert ask(request | {"test": {"scale": 0.05}})["data"]["ratio"] in (1.019, 1.5)


@pytest.mark.parametrize("text", OF_GROUPS)
def test_another_use_of_per_is_no_doubt(ask, text):
    assert ask({"data": {"type": "reported", "text": text}})["data"]["ratio"] == 1.5


def test_ratios_are_doubted_and_their_logs_are_not(ask, codes):
    ratios = [0.91, 1.12, 1.03]
    assert codes(meta([{"estimate": each, "se": 0.2} for each in ratios])) == ["log_scale"]
    cured = ask(meta([{"yi": math.log(each), "vi": 0.04} for each in ratios]))
    assert cured["comparisons"][0]["bayes_factor"] < 1
    assert codes(meta([{"yi": each, "vi": 0.04} for each in ratios])) == []
    assert codes(meta([{"estimate": each, "se": 0.2} for each in (0.1, 0.3, 0.7)])) == []


def test_sound_log_ratios_are_seldom_doubted(rng):

    def is_doubted(estimates, errors):
        studies = [{"estimate": y, "se": se} for y, se in zip(estimates.tolist(), errors.tolist(), strict=True)]
        try:
            request_for("evidence", meta(studies))
        except InvalidRequestError as error:
            return error.faults[0].code == "log_scale"
        return False

    logs, ratios = [], []
    for _ in range(1000):
        errors = rng.uniform(0.1, 0.6, rng.integers(3, 15))
        estimates = rng.normal(rng.normal(0, 0.35), np.hypot(errors, 0.2))
        logs.append(is_doubted(estimates, errors))
        ratios.append(is_doubted(np.exp(estimates), errors))
    assert np.mean(logs) <= 0.05
    assert np.mean(ratios) >= 0.85


def test_only_the_rows_of_a_batch_that_are_per_unit_are_doubted(ask):
    texts = [PER_UNIT[1], "OR 1.50 (1.10-2.05)", "HR 0.984 (0.973-0.995)"]
    batch = {"type": "reported", "rows": [{"text": text} for text in texts]}
    assert ["`per_unit`" in (row["problem"] or "") for row in ask(batch, "batch")["rows"]] == [True, False, True]
    for cure in ({"test": {"scale": 0.1}}, {"confirm": ["per_unit"]}):
        assert [row["problem"] for row in ask(batch | cure, "batch")["rows"]] == [None] * 3
