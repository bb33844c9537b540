"""The doubts about outcomes that are not Gaussian."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration import families
from benchmarks.calibration.user import CURES, MOST_QUESTIONS, formula_in
from service.analyses.run import request_for
from service.doubts.dispersion import DOUBT, pearson_test
from service.doubts.mixed_model import model_of
from service.doubts.working_response import quasi_likelihood
from service.engines.sampled.cox import Cox
from tests.doubts.test_independence import doubts, drawn, with_columns

SPREAD_SUCCESSES = drawn(families.arms, outcome=families.successes, rows=20, sd=1.5)


def table(formula, family=None, **columns):
    return with_columns({"type": "linear_model", "formula": formula, "table": {}}, **columns) | (
        {"family": family} if family else {}
    )


def codes(data, **more):
    return [fault.code for fault in doubts(data, **more)]


def test_overdispersed_counts_are_led_to_the_negative_binomial(ask):
    data = DOUBT.example["data"]
    (fault,) = doubts(data)
    assert (fault.code, fault.pointer) == ("dispersion", "/data/family")
    assert "confirmed" not in ask({"data": CURES["dispersion"](data, fault)})
    assert ask({"data": data, "confirm": ["dispersion"]})["confirmed"] == ["dispersion"]


@pytest.mark.parametrize(
    ("data", "code", "formula"),
    [
        (SPREAD_SUCCESSES, "dispersion", "cbind(yes, no) ~ arm + (1 | row)"),
        (
            with_columns(SPREAD_SUCCESSES, id=np.arange(20) // 2) | {"formula": "cbind(yes, no) ~ arm + (1 | id)"},
            "dispersion",
            "cbind(yes, no) ~ arm + (1 | id) + (1 | arm:id)",
        ),
        (drawn(families.clinics, outcome=families.binary), "independence", "y ~ arm + (1 | clinic)"),
        (drawn(families.clinics, outcome=families.ratings), "independence", "y ~ arm + (1 | clinic)"),
        (
            drawn(families.clinics, outcome=families.counts),
            "independence",
            "y ~ arm + offset(log(years)) + (1 | clinic)",
        ),
        (
            drawn(families.clinics, outcome=families.survival),
            "independence",
            "died ~ arm + offset(log(days)) + (1 | clinic)",
        ),
        (
            drawn(families.clinics, outcome=families.survival, is_within=True),
            "independence",
            "Surv(days, died) ~ arm + strata(clinic)",
        ),
        (
            drawn(families.trials, outcome=families.counts, sd=0.6, repeats=6),
            "random_slopes",
            "y ~ cue + offset(log(years)) + (1 + cue | id)",
        ),
    ],
)
def test_the_cure_is_written_out_and_answered(data, code, formula, ask):
    (fault,) = doubts(data)
    assert (fault.code, formula_in(fault.detail)) == (code, formula)
    assert "confirmed" not in ask({"data": CURES[code](data, fault)})


@pytest.mark.parametrize(
    ("kind", "formula", "values"),
    [
        ("two_proportions", "y ~ arm", ["died", "lived"]),
        ("proportions", "y ~ arm", [0, 1]),
        ("binomial", "~ y", [0, 1]),
        ("t_test", "y ~ 1", None),
    ],
)
def test_the_cures_of_simpler_tests_are_answered(kind, formula, values, ask):
    columns = drawn(families.clinics, outcome=families.binary if values else families.ratings, sd=2)["table"]
    columns["y"] = [values[each] for each in columns["y"]] if values else columns["y"]
    data = {"table": columns} | ({"success": "died"} if "died" in columns["y"] else {})
    (fault,) = doubts(data | {"type": kind, "formula": formula})
    assert ("`success`" in fault.detail) == bool(values)
    test = {"test": {"intercept": 0.5}} if "`intercept`" in fault.detail else {}
    cured = CURES["independence"](data | {"type": "linear_model"}, fault)
    assert len(ask({"data": cured} | test)["inclusion"]) == 1


def test_the_ratio_is_pearsons_chi_square_over_its_df():
    arm, years = np.arange(12) % 2, np.linspace(1, 4, 12)
    y = np.array([112, 140, 131, 260, 190, 315, 301, 390, 288, 530, 344, 605])
    data = table("y ~ factor(arm) + offset(log(years))", "poisson", y=y, arm=arm, years=years)
    request = request_for("evidence", {"data": data, "confirm": ["dispersion"]})
    expected = years * (np.bincount(arm, y) / np.bincount(arm, years))[arm]
    statistic = ((y - expected) ** 2 / expected).sum()
    ratio, p = pearson_test(model_of(request.data.table, request), np.full(12, np.inf))
    assert ratio == pytest.approx(statistic / 10, rel=1e-3)
    assert p == pytest.approx(stats.chi2.sf(statistic, 10), rel=0.02)


def test_survival_residuals_are_events_less_the_hazard_of_each_stratum():
    rng = np.random.default_rng(1)
    time, event, strata = rng.integers(1, 9, 40).astype(float), rng.random(40) < 0.6, rng.integers(3, size=40)
    eta = rng.normal(size=40)
    is_at_risk = (time[:, None] >= time) & (strata[:, None] == strata)
    shares = is_at_risk * np.exp(eta)[:, None]
    expected = (shares / shares.sum(axis=0)) @ event
    assert quasi_likelihood(Cox(time, event, strata))(eta).residuals == pytest.approx(event - expected)


def test_exposures_trials_and_follow_up_that_differ_between_clinics_are_not_clustering():
    rng = np.random.default_rng(2)
    clinic = np.repeat(np.arange(12), 15)
    size, design = 5 * (1 + clinic), {"arm": np.array(["a", "b"])[clinic % 2], "clinic": clinic}
    yes, death = rng.binomial(size, 0.3), rng.exponential(60, 180)
    assert codes(table("y ~ arm + offset(log(n))", "poisson", y=rng.poisson(size), n=size, **design)) == []
    assert codes(table("cbind(yes, no) ~ arm", yes=yes, no=size - yes, **design)) == []
    assert codes(table("Surv(t, died) ~ arm", t=np.minimum(death, size), died=death < size, **design)) == []


@pytest.mark.parametrize(
    ("outcome", "column"),
    [
        (families.counts, "y"),
        (families.counts, "years"),
        (families.successes, "yes"),
        (families.successes, "no"),
        (families.survival, "days"),
        (families.ratings, "y"),
    ],
)
def test_a_code_in_any_column_of_the_outcome(outcome, column):
    data = drawn(families.arms, outcome=outcome)
    data["table"][column][7] = 9999
    (fault,) = doubts(data)
    assert (fault.code, f"'{column}'" in fault.detail) == ("missing_code", True)
    assert codes(data | {"missing": [9999]}) == []


def test_a_long_time_or_a_large_count_is_not_a_code():
    arm, times = ["a", "b"] * 6, [12, 999, 30, 45, 587, 80, 110, 7, 231, 392, 54, 18]
    assert codes(table("Surv(t, died) ~ arm", t=times, died=[1, 1, 0] * 4, arm=arm)) == []
    assert codes(table("y ~ arm", "negative_binomial", y=[1, 3, 2, 9, 5, 1, 2, 4, 1, 1, 3, 2], arm=arm)) == []


@pytest.mark.parametrize(
    "data",
    [
        table("cbind(yes, no) ~ arm", yes=[12, 19, 31], no=[38, 31, 69], arm=["a", "b", "all"]),
        table("cbind(yes, n - yes) ~ arm", yes=[12, 19, 31], n=[50, 50, 100], arm=["a", "b", "all"]),
        table(
            "y ~ arm + offset(log(years))",
            "poisson",
            y=[14, 22, 9, 31, 76],
            years=[120.5, 160.2, 99.1, 210.4, 590.2],
            arm=["a", "b", "a", "b", "all"],
        ),
    ],
)
def test_a_row_of_totals(data):
    assert codes(data) == ["total_row"]


@pytest.mark.parametrize("shape", [each for each in families.FAMILY_SHAPES if each.is_sound], ids=lambda s: s.name)
def test_sound_data_are_seldom_questioned(shape):
    draw = partial(shape.draw, np.random.default_rng(1))
    assert sum(bool(doubts(draw())) for _ in range(20)) <= stats.binom.isf(0.01, 20, MOST_QUESTIONS)


def test_a_slope_in_noisy_rows_mostly_raises_its_own_doubt():
    draws = (families.trials(np.random.default_rng(seed), families.ratings) for seed in range(40))
    faults = [fault for data in draws for fault in doubts(data)]
    slopes = [fault.detail for fault in faults if fault.code == "random_slopes"]
    assert len(slopes) > len(faults) / 2
    assert {formula_in(detail) for detail in slopes} == {"y ~ cue + (1 + cue | id)"}
    assert any("use `y ~ cue + (1 | cue:id)`" in detail for detail in slopes)
