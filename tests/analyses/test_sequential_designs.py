"""Designs with looks, against simulations from raw data and exact sums."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from schemas.analyses.design import DesignRequest
from schemas.analyses.evidence import EvidenceRequest
from schemas.wire.loading import load
from service.analyses.design import design
from service.dispatch import resolve
from service.numerics.paths import count_quantiles

DRAWS = 4000
POINT = {"name": "point", "prior": {"type": "point", "value": 0.3}}
SLIGHT = {"type": "point", "value": 0.1}
SPREAD = {"name": "spread", "prior": {"type": "uniform", "lower": 0.1, "upper": 0.7}}


def two_groups(rng, effect, looks):
    x, y = rng.normal(effect, size=(looks[-1], DRAWS)), rng.normal(size=(looks[-1], DRAWS))
    sizes = [(n, round(n * 41 / 60)) for n in looks]
    return [{"t": stats.ttest_ind(x[:n1], y[:n2]).statistic, "n1": n1, "n2": n2} for n1, n2 in sizes]


def one_sample(rng, effect, looks):
    x = rng.normal(effect, size=(looks[-1], DRAWS))
    return [{"t": stats.ttest_1samp(x[:n], 0).statistic, "n1": n} for n in looks]


def pairs(rng, rho, looks):
    x, noise = rng.normal(size=(2, looks[-1], DRAWS))
    y = rho * x + np.sqrt(1 - rho**2) * noise
    return [{"r": stats.pearsonr(x[:n], y[:n]).statistic, "n": n} for n in looks]


def events(rng, rate, looks):
    counts = rng.poisson(np.diff(looks, prepend=0)[:, None] * rate, (len(looks), DRAWS)).cumsum(axis=0)
    return [{"events": count, "exposure": look} for count, look in zip(counts, looks, strict=True)]


def two_arms(rng, effect, looks):
    added, shape = np.diff(looks, prepend=0)[:, None], (len(looks), DRAWS)
    treatment = rng.binomial(added, special.expit(special.logit(0.7) + effect), shape).cumsum(axis=0)
    control = rng.binomial(2 * added, 0.7, shape).cumsum(axis=0)
    return [
        {"treatment_successes": first, "treatment_trials": n, "control_successes": second, "control_trials": 2 * n}
        for first, second, n in zip(treatment, control, looks, strict=True)
    ]


RATE_TEST = {"null_value": 0.25, "prior": {"type": "gamma", "shape": 2, "rate": 4}}
ARMS = {"type": "two_proportions", "treatment_trials": 600, "control_trials": 1200, "control_rate": 0.7}
PLANS = [
    ({"type": "t_test", "n1": 60, "n2": 41}, {}, [15, 16, 30, 45, 60], two_groups),
    ({"type": "t_test", "n1": 20}, {"alternative": "greater"}, [3, 4, 9, 20], one_sample),
    ({"type": "correlation", "n": 50}, {}, [5, 6, 25, 50], pairs),
    ({"type": "poisson", "exposure": 150.5}, RATE_TEST, [7.5, 40, 150.5], events),
    (ARMS, {}, [300, 450, 600], two_arms),
]


def log_factors(kind, test, columns):
    first = {name: np.ravel(column)[0].item() for name, column in columns.items()}
    request = load(EvidenceRequest, {"data": {"type": kind, **first}, "test": test})
    data = request.subject.replace(**{name: column + np.zeros(DRAWS) for name, column in columns.items()})
    with np.errstate(all="ignore"):
        question = resolve(request, data)
        null, alternative = question.model.log_marginals(question.hypotheses).value
    return alternative - null


def by_look(outcome):
    return np.array([[stop["for_numerator"], stop["for_denominator"]] for stop in outcome["by_look"]])


@pytest.mark.parametrize(("study", "test", "looks", "simulate"), PLANS)
def test_many_looks_agree_with_raw_data(ask, rng, study, test, looks, simulate):
    request = {"study": study, "test": test, "looks": looks, "threshold": 3, "truths": [POINT, SPREAD]}
    outcomes = ask(request, "design")["design"]["outcomes"]
    for outcome, values in zip(outcomes, (0.3, rng.uniform(0.1, 0.7, DRAWS)), strict=True):
        going, sizes, stops = np.ones(DRAWS, bool), np.zeros(DRAWS), []
        for look, columns in zip(looks, simulate(rng, values, looks), strict=True):
            factors = log_factors(study["type"], test, columns)
            stops.append([np.mean(going & (side * factors >= math.log(3))) for side in (1, -1)])
            sizes[going] = look
            going &= abs(factors) < math.log(3)
        found = by_look(outcome)
        assert np.all(abs(found - stops) < 4 * np.sqrt(found * (1 - found) / DRAWS) + 1e-3)
        assert outcome["expected_size"] == approx(sizes.mean(), abs=4 * sizes.std() / math.sqrt(DRAWS))
        assert [outcome["for_numerator"], outcome["for_denominator"]] == approx(found.sum(axis=0))
        assert outcome["inconclusive"] == approx(1 - found.sum())


@pytest.mark.parametrize(("study", "test", "looks"), [plan[:3] for plan in PLANS])
def test_one_look_is_the_fixed_design(ask, study, test, looks):
    request = {"study": study, "test": test, "threshold": 3, "truths": [POINT]}
    (fixed,) = ask(request, "design")["design"]["outcomes"]
    stop = {"size": looks[-1], "for_numerator": fixed["for_numerator"], "for_denominator": fixed["for_denominator"]}
    (once,) = ask(request | {"looks": looks[-1:]}, "design")["design"]["outcomes"]
    assert once == fixed | {"expected_size": approx(looks[-1]), "by_look": [stop]}


def test_binomial_looks_agree_with_an_exact_sum(ask):
    looks, test = [5, 30, 130, 200], {"prior": {"type": "uniform"}}
    parts = [{"weight": 1, "prior": {"type": "point", "value": value}} for value in (0.5, 0.62)]
    truths = [{"name": "either", "prior": {"type": "mixture", "components": parts}}]
    request = {
        "study": {"type": "binomial", "trials": 200},
        "test": test,
        "looks": looks,
        "threshold": 5,
        "truths": truths,
    }
    exact = np.zeros((len(looks), 2))
    for rate in (0.5, 0.62):
        going = np.array([0.5])
        for at, (trials, added) in enumerate(zip(looks, np.diff(looks, prepend=0), strict=True)):
            going = np.convolve(going, stats.binom.pmf(np.arange(added + 1), added, rate))
            factors = 1 / ((trials + 1) * stats.binom.pmf(np.arange(trials + 1), trials, 0.5))
            exact[at] += going[factors >= 5].sum(), going[factors <= 1 / 5].sum()
            going *= (factors < 5) & (factors > 1 / 5)
    answer = ask(request, "design")
    assert by_look(answer["design"]["outcomes"][0]) == approx(exact, abs=2e-4)
    assert ask(request, "design") == answer


def test_a_thousand_binomial_looks_agree_with_an_exact_sum(ask):
    truths = [{"name": "slight", "prior": {"type": "point", "value": 0.54}}]
    request = {"study": {"type": "binomial", "trials": 1000}, "test": {"prior": {"type": "uniform"}}, "truths": truths}
    going, exact = np.ones(1), []
    for trials in range(1, 1001):
        going = np.convolve(going, [0.46, 0.54])
        factors = 1 / ((trials + 1) * stats.binom.pmf(np.arange(trials + 1), trials, 0.5))
        exact.append([going[factors >= 11.3].sum(), going[factors <= 1 / 11.3].sum()])
        going *= (factors < 11.3) & (factors > 1 / 11.3)
    (outcome,) = ask(request | {"looks": list(range(1, 1001)), "threshold": 11.3}, "design")["design"]["outcomes"]
    assert by_look(outcome).cumsum(axis=0) == approx(np.cumsum(exact, axis=0), abs=2e-4)


def test_a_thousand_looks_at_t_agree_with_raw_data(ask, rng):
    """Under a normal prior the Bayes factor has a closed form."""
    looks, draws = list(range(3, 1003)), 40_000
    test, truths = {"prior": {"type": "normal", "mean": 0, "sd": 1}}, [{"name": "slight", "prior": SLIGHT}]
    request = {"study": {"type": "t_test", "n1": 1002}, "test": test, "looks": looks, "truths": truths}
    first = rng.normal(0.1, size=(2, draws))
    sums, squares, stops = first.sum(axis=0), (first**2).sum(axis=0), []
    for n in looks:
        new = rng.normal(0.1, size=len(sums))
        sums, squares = sums + new, squares + new**2
        logs = -np.log1p(n) / 2 - n / 2 * np.log1p(-(sums**2) / ((n + 1) * squares))
        stops.append([np.sum(side * logs >= math.log(10)) / draws for side in (1, -1)])
        sums, squares = sums[abs(logs) < math.log(10)], squares[abs(logs) < math.log(10)]
    found = by_look(ask(request, "design")["design"]["outcomes"][0]).cumsum(axis=0)
    assert np.all(abs(found - np.cumsum(stops, axis=0)) < 4 * np.sqrt(found * (1 - found) / draws) + 2e-4)


@pytest.mark.parametrize(
    ("study", "test", "looks"),
    [
        ({"type": "t_test", "n1": 90, "n2": 61}, {}, [20, 21, 50, 90]),
        ({"type": "correlation", "n": 120}, {}, [25, 40, 70, 120]),
        ({"type": "correlation", "n": 30}, {}, list(range(4, 31))),
        (ARMS | {"treatment_trials": 40, "control_trials": 20}, {}, list(range(30, 41))),
        ({"type": "binomial", "trials": 90_000}, {}, [5000, 30_000, 31_000, 90_000]),
        ({"type": "poisson", "exposure": 900}, RATE_TEST, [22.5, 100, 400, 900]),
        (ARMS, {"alternative": "less"}, [100, 300, 450, 600]),
    ],
)
def test_the_recursions_agree_with_the_paths(study, test, looks):
    request = load(DesignRequest, {"study": study, "test": test, "looks": looks, "threshold": 4})
    with np.errstate(all="ignore"):
        designs = [design(request, method=method).design for method in ("recursion", "simulation")]
    recursive, simulated = (
        np.array([[[stop.for_numerator, stop.for_denominator] for stop in each.by_look] for each in found.outcomes])
        for found in designs
    )
    assert 0 < abs(recursive - simulated).max() < 2e-3


@pytest.mark.parametrize(("mean", "rate"), [(0.01, 0), (15, 0), (16, 0), (4, 0.5), (32, 0.5), (20, 0.1), (1e6, 0.02)])
def test_counts_have_their_distribution(mean, rate):
    shares = (np.arange(20_000) + 0.5) / 20_000
    with np.errstate(all="ignore"):
        counts = count_quantiles(special.ndtri(shares), np.array([mean * 1.0]), np.array([rate * 1.0]))
    exact = stats.binom(round(mean / rate), rate) if rate else stats.poisson(mean)
    values, numbers = np.unique(counts, return_counts=True)
    assert numbers.cumsum() / len(shares) == approx(exact.cdf(values), abs=2e-4)


@pytest.mark.parametrize(
    ("more", "pointer", "words"),
    [
        ({"looks": [10, 30]}, "/looks/1", "could end at 40 or at 30"),
        ({"looks": [20, 20, 40]}, "/looks/1", "must rise"),
        ({"looks": [10.5, 40]}, "/looks/0", "`n1`"),
        ({"looks": [1, 40]}, "/looks/0", "degree of freedom"),
        ({"looks": [40], "target": {"truth": "H1", "favors": "H1", "probability": 0.8}}, "/target", "`target` alone"),
        ({"looks": [1], "study": {"type": "estimate", "se": 1}}, "/looks", "no size"),
    ],
)
def test_refusals(faults, more, pointer, words):
    assert words in faults({"study": {"type": "t_test", "n1": 40, "n2": 40}} | more, "design")[pointer]


def test_the_report_and_the_chart_tell_of_the_looks(client):
    request = {"study": {"type": "t_test", "n1": 40, "n2": 40}, "looks": [20, 30, 40]}
    report = client.post("/v1/design?format=report", json=request).text
    assert "the group size was to be 20, 30 and 40" in report and "The group size at the end is" in report
    assert client.post("/v1/design?format=svg", json=request).text.count("it ends on average at") >= 2
