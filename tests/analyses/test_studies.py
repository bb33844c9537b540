"""Predictions and designs, against simulations that draw raw data."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

DRAWS = 4000


def t_of_raw_data(rng, effects):
    return stats.ttest_ind(rng.normal(effects, size=(14, DRAWS)), rng.normal(size=(9, DRAWS))).statistic


def r_of_raw_data(rng, rho):
    x, noise = rng.normal(size=(2, 25, DRAWS))
    return stats.pearsonr(x, rho * x + np.sqrt(1 - rho**2) * noise).statistic


STUDIES = {
    "binomial": ({"trials": 60}, "successes", lambda rng, theta: rng.binomial(60, theta)),
    "poisson": ({"exposure": 40}, "events", lambda rng, rate: rng.poisson(40 * rate)),
    "t_test": ({"n1": 14, "n2": 9}, "t", t_of_raw_data),
    "estimate": ({"se": 0.1, "df": 5}, "estimate", lambda rng, value: value + 0.1 * rng.standard_t(5, DRAWS)),
    "correlation": ({"n": 25}, "r", r_of_raw_data),
}
HYPOTHESES = [
    {"name": "sharp", "prior": {"type": "point", "value": 0.2}},
    {"name": "vague", "prior": {"type": "uniform", "lower": 0.01, "upper": 0.95}},
]


@pytest.mark.parametrize("kind", STUDIES)
def test_predictions_sum_or_integrate_to_one(ask, kind):
    fields, statistic, _ = STUDIES[kind]
    found = ask({"study": {"type": kind, **fields}, "hypotheses": HYPOTHESES}, "predictions")["predictions"]
    for each in found["hypotheses"]:
        if found["kind"] == "probability":
            assert sum(each["values"]) == approx(1, abs=1e-8)
        else:
            assert integrate.simpson(each["values"], x=found["outcomes"]) == approx(1, abs=1e-4)
    single = ask({"data": {"type": kind, **fields, statistic: found["outcomes"][20]}, "hypotheses": HYPOTHESES})
    assert found["log_bayes_factors"][20] == approx(single["comparisons"][0]["log_bayes_factor"], abs=1e-9)


def test_predictions_of_d_are_a_scaled_t(ask):
    request = {"study": {"type": "t_test", "n1": 40, "n2": 40}, "statistic": "d", "outcomes": 0.3, "observed": -0.1}
    found = ask(request, "predictions")["predictions"]
    expected = stats.t.pdf([0.3, -0.1], 78, scale=20**-0.5)
    assert [*found["hypotheses"][0]["values"], found["observed"]["values"][0]] == approx(expected, rel=1e-12)


@pytest.mark.parametrize("kind", STUDIES)
def test_design_chances_agree_with_a_simulation(ask, rng, kind):
    fields, statistic, simulate = STUDIES[kind]
    design = ask({"study": {"type": kind, **fields}, "hypotheses": HYPOTHESES, "threshold": 2}, "design")["design"]
    for chances, values in zip(design["outcomes"], (np.full(DRAWS, 0.2), rng.uniform(0.01, 0.95, DRAWS)), strict=True):
        outcomes, counts = np.unique(np.round(simulate(rng, values), 2), return_counts=True)
        rows = [
            fields | {statistic: each}
            for each in np.clip(outcomes, -0.999 if kind == "correlation" else -99, 999).tolist()
        ]
        answers = ask({"type": kind, "hypotheses": HYPOTHESES, "rows": rows}, "batch")["rows"]
        factors = np.array([each["bayes_factor"] or math.inf for each in answers])
        for name, happened in (("for_numerator", factors >= 2), ("for_denominator", factors <= 0.5)):
            assert chances[name] == approx(counts[happened].sum() / DRAWS, abs=4 * math.sqrt(0.25 / DRAWS))


@pytest.mark.parametrize("kind", STUDIES)
@pytest.mark.parametrize("threshold", [1.5, 10, 1000])
def test_misleading_evidence_is_no_likelier_than_one_over_the_threshold(ask, kind, threshold):
    request = {"study": {"type": kind, **STUDIES[kind][0]}, "hypotheses": HYPOTHESES, "threshold": threshold}
    sharp, vague = ask(request, "design")["design"]["outcomes"]
    assert sharp["for_numerator"] <= vague["for_numerator"] / threshold + 1e-8
    assert vague["for_denominator"] <= sharp["for_denominator"] / threshold + 1e-8


def chances_by_summing(trials, truth, threshold):
    k = np.arange(trials + 1)
    factors = stats.betabinom.pmf(k, trials, 1, 1) / stats.binom.pmf(k, trials, 0.5)
    return stats.binom.pmf(k, trials, truth)[factors >= threshold * (1 - 1e-12)].sum()


COIN = {"study": {"type": "binomial", "trials": 7}, "test": {"prior": {"type": "beta", "alpha": 1, "beta": 1}}}


def expecting(value, **target):
    truths = [{"name": "it", "prior": {"type": "point", "value": value}}]
    return {"truths": truths} | ({"target": {"truth": "it", "favors": "H1", **target}} if target else {})


def test_a_factor_exactly_at_the_threshold_counts(ask):
    (found,) = ask(COIN | expecting(0.8) | {"threshold": 16}, "design")["design"]["outcomes"]
    assert found["for_numerator"] == approx(0.8**7 + 0.2**7, abs=1e-9)


@pytest.mark.parametrize(("truth", "probability"), [(0.75, 0.8), (0.62, 0.5), (0.97, 0.9)])
def test_the_size_for_counts_starts_a_run(ask, truth, probability):
    reaches = [chances_by_summing(trials, truth, 10) >= probability for trials in range(1, 300)]
    expected = next(start + 1 for start in range(289) if all(reaches[start : start + 11]))
    assert ask(COIN | expecting(truth, probability=probability), "design")["design"]["study"]["trials"] == expected


def test_a_run_on_one_tooth_is_not_stepped_over(ask):
    hypotheses = [
        {"name": name, "prior": {"type": "beta", "alpha": 20, "beta": b}} for name, b in (("a", 0.5), ("b", 3))
    ]

    def chance(trials):
        first, second = (stats.betabinom.pmf(np.arange(trials + 1), trials, 20, b) for b in (0.5, 3))
        return second[first >= 10.1 * second].sum()

    expected = next(start for start in range(1, 99) if min(map(chance, range(start, start + 11))) >= 0.0295)
    target = {"truth": "b", "favors": "a", "probability": 0.0295}
    request = {"study": COIN["study"], "hypotheses": hypotheses, "threshold": 10.1, "target": target}
    assert ask(request, "design")["design"]["study"]["trials"] == expected


@pytest.mark.parametrize("rate", [1e-4, 1e-9])
def test_the_exposure_for_rare_events(ask, rate):
    hypotheses = [{"name": str(times), "prior": {"type": "point", "value": times * rate}} for times in (1, 2)]
    request = {"study": {"type": "poisson"}, "hypotheses": hypotheses}
    found = ask(request | {"target": {"truth": "2", "favors": "2", "probability": 0.7}}, "design")["design"]["study"]
    # k events are compelling while the expected count under the lower rate is at most k·log 2 − log 10.
    needed = ((k, stats.gamma.ppf(0.7, k) / 2) for k in range(1, 99))
    expected = next(count for k, count in needed if count <= k * math.log(2) - math.log(10))
    assert found["exposure"] == approx(math.ceil(expected / rate), rel=1e-8)


def test_a_truth_with_very_heavy_tails(ask):
    heavy = {"type": "inverse_gamma", "shape": 0.5, "scale": 1}
    found = ask({"study": {"type": "t_test", "n1": 5}, "truths": [{"name": "it", "prior": heavy}]}, "design")
    null = ask({"study": {"type": "t_test", "n1": 5}} | expecting(0), "design")["design"]["outcomes"][0]
    critical, effects = stats.t.isf(null["for_numerator"] / 2, 4), stats.invgamma(0.5)

    effect, spread = np.linspace(1e-3, 25, 2501)[:, None], np.linspace(0, 5, 501)
    within = stats.norm.cdf(critical * spread - effect * 5**0.5) - stats.norm.cdf(-critical * spread - effect * 5**0.5)
    given_effect = integrate.simpson(within * stats.chi.pdf(spread, 4, scale=0.5), x=spread)
    expected = integrate.simpson(given_effect * effects.pdf(effect[:, 0]), x=effect[:, 0])
    assert found["design"]["outcomes"][0]["inconclusive"] == approx(expected, abs=1e-6)


def test_an_estimate_in_closed_form(ask):
    def chance(se):
        total = se**2 + 4
        critical = math.sqrt(math.log(100 * total / se**2) * se**2 * total / 4)
        return stats.norm.sf(critical, 1, se) + stats.norm.cdf(-critical, 1, se)

    request = {"study": {"type": "estimate", "se": 0.7}, "test": {"scale": 2}}
    assert ask(request | expecting(1), "design")["design"]["outcomes"][0]["for_numerator"] == approx(
        chance(0.7), abs=1e-7
    )
    assert chance(ask(request | expecting(1, probability=0.9), "design")["design"]["study"]["se"]) == approx(
        0.9, abs=1e-6
    )


def test_evidence_that_is_not_monotone_in_the_outcome(ask):
    # The numerator wins near -3 and near 3, and loses between and beyond them.
    parts = [{"weight": 1, "prior": {"type": "point", "value": value}} for value in (-3, 3)]
    hypotheses = [
        {"name": "wide", "prior": {"type": "normal", "sd": 9}},
        {"name": "either", "prior": {"type": "mixture", "components": parts}},
    ]
    x = np.linspace(-12, 12, 2_000_001)
    either, wide = (stats.norm.pdf(x, -3) + stats.norm.pdf(x, 3)) / 2, stats.norm.pdf(x, 0, 82**0.5)
    threshold = 0.999 * (either / wide).max()
    found = ask({"study": {"type": "estimate", "se": 1}, "hypotheses": hypotheses, "threshold": threshold}, "design")
    expected = [np.trapezoid(density * (either >= threshold * wide), x) for density in (wide, either)]
    assert [each["for_numerator"] for each in found["design"]["outcomes"]] == approx(expected, abs=1e-5)


def test_a_target_keeps_the_ratio_and_is_the_smallest(ask):
    request = {"study": {"type": "t_test", "n1": 20, "n2": 30}}
    design = ask(request | expecting(0.6, probability=0.8), "design")["design"]
    n1, n2 = design["study"]["n1"], design["study"]["n2"]
    smaller = ask({"study": {"type": "t_test", "n1": n1 - 2, "n2": n2 - 3}} | expecting(0.6), "design")["design"]
    assert 3 * n1 == 2 * n2
    assert smaller["outcomes"][0]["for_numerator"] < 0.8 <= design["outcomes"][0]["for_numerator"]


T_STUDY = {"study": {"type": "t_test", "n1": 9}}


@pytest.mark.parametrize(
    ("analysis", "request_", "pointer", "words"),
    [
        ("design", T_STUDY | expecting(0, probability=0.5), "/target/truth", "a large study will favor"),
        ("design", T_STUDY | expecting(1e-6, probability=0.5), "/target/probability", "No study"),
        ("design", T_STUDY | expecting(1, probability=0.5, favors="H2"), "/target/favors", "H1, H0"),
        ("design", {"study": {"type": "correlation", "n": 9}} | expecting(-1), "/study", "Move it inside"),
        ("design", COIN | expecting(2), "/truths/0/prior/value", "from 0 to 1"),
        ("design", {"study": {"type": "anova"}}, "/study/type", "binomial, poisson, t_test, estimate, correlation"),
        ("predictions", COIN | {"outcomes": [3, 8]}, "/outcomes/1", "from 0 to 7"),
        ("predictions", COIN | {"statistic": "d"}, "/statistic", "Only a t test"),
    ],
)
def test_bad_requests(faults, analysis, request_, pointer, words):
    assert words in faults(request_, analysis)[pointer]


def test_a_design_ends_where_rounding_blurs_its_critical_outcomes(ask):
    """With so narrow a prior, the log factor is (x·scale / se²)² / 2."""
    se, scale, spread = 0.0419, 1e-6, 1e6
    truth = {"name": "wide", "prior": {"type": "logistic", "location": 0, "scale": spread}}
    study = {"study": {"type": "estimate", "se": se}, "threshold": 1e100, "truths": [truth]}
    (chances,) = ask(study | {"test": {"scale": scale}}, "design")["design"]["outcomes"]
    critical = se**2 / scale * math.sqrt(2 * math.log(1e100))
    assert chances["for_numerator"] == pytest.approx(2 / (1 + math.exp(critical / spread)), abs=1e-6)
