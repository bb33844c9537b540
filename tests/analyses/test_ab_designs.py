"""Designs of A/B tests, against every table evaluated one by one."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import signal, special, stats

from schemas.analyses.design import DesignRequest
from schemas.analyses.evidence import EvidenceRequest
from schemas.wire.loading import load
from service.analyses.design import design
from service.analyses.design.plan import Plan, TrueDistribution
from service.analyses.design.two_counts import TwoCountPowerBySize, two_count_powers
from service.dispatch import resolve
from service.engines.univariate.sampling.prior_nodes import PriorPanels
from service.engines.univariate.sampling.table_sums import TableSums
from service.handlers.priors import distribution_of

PARTS = {"type": "normal", "mean": 0.3, "sd": 0.3}, {"type": "student_t", "location": 0.3, "scale": 0.02, "df": 3}
MIXTURE = {"type": "mixture", "components": [{"weight": 1, "prior": each} for each in PARTS]}


def point(value):
    return {"name": str(value), "prior": {"type": "point", "value": value}}


def study(treatment, control, rate):
    return {"type": "two_proportions", "treatment_trials": treatment, "control_trials": control, "control_rate": rate}


def log_factors(test, treatment, treatment_trials, control, control_trials):
    """Of columns of tables, as /v1/evidence weighs them."""
    names = "treatment_successes", "treatment_trials", "control_successes", "control_trials"
    request = load(EvidenceRequest, {"data": {"type": "two_proportions", **dict.fromkeys(names, 1)}, "test": test})
    columns = np.broadcast_arrays(treatment, treatment_trials, control, control_trials)
    data = request.subject.replace(**{name: each.ravel() * 1.0 for name, each in zip(names, columns, strict=True)})
    with np.errstate(all="ignore"):
        question = resolve(request, data)
        null, alternative = question.model.log_marginals(question.hypotheses).value
    return (alternative - null).reshape(columns[0].shape)


@pytest.mark.parametrize(
    ("sizes", "rate", "most", "test"),
    [
        ((12, 9), 0.3, (12, 9), {}),
        ((25, 30), 0.9, (25, 30), {"alternative": "less"}),
        ((30, 30), 0.5, (30, 30), {"null_interval": [-0.3, 0.3], "units": "log"}),
        ((3000, 4500), 0.02, (170, 155), {}),
    ],
)
def test_chances_are_sums_over_every_table(ask, sizes, rate, most, test):
    truths = [point(0), point(0.4), {"name": "spread", "prior": {"type": "uniform", "lower": -0.6, "upper": 0.5}}]
    request = {"study": study(*sizes, rate), "test": test, "threshold": 3, "truths": truths}
    treatment, control = np.arange(most[0] + 1), np.arange(most[1] + 1)
    factors = log_factors(test, treatment[:, None], sizes[0], control, sizes[1])
    nodes, weights = np.polynomial.legendre.leggauss(60)
    effects = [([0], [1]), ([0.4], [1]), (0.55 * nodes - 0.05, weights / 2)]
    for found, (values, shares) in zip(ask(request, "design")["design"]["outcomes"], effects, strict=True):
        rates = special.expit(special.logit(rate) + np.array(values))
        chances = np.outer(
            stats.binom.pmf(treatment[:, None], sizes[0], rates) @ shares, stats.binom.pmf(control, sizes[1], rate)
        )
        assert found["for_numerator"] == approx(chances[factors >= math.log(3)].sum(), abs=1e-6)
        assert found["for_denominator"] == approx(chances[factors <= -math.log(3)].sum(), abs=1e-6)


def test_the_size_found_starts_the_first_run(ask):
    request = {"threshold": 3, "truths": [point(0.3)]}
    target = {"truth": "0.3", "favors": "H1", "probability": 0.7}
    found = ask(request | {"study": study(5, 5, 0.35), "target": target}, "design")["design"]["study"]
    size = found["control_trials"]
    assert found == study(size, size, 0.35)
    reaches = [
        ask(request | {"study": study(n, n, 0.35)}, "design")["design"]["outcomes"][0]["for_numerator"] >= 0.7
        for n in range(size - 12, size + 11)
    ]
    assert all(reaches[12:]) and not reaches[11]


def test_refusals_name_a_cure(faults):
    assert "a design analysis" in faults({"study": study(50, 50, 0.2)}, "predictions")["/study/type"]
    rate_for_odds = study(5000, 5000, 0.02) | {"baseline_mean": 0.02}
    assert "log odds" in faults({"study": rate_for_odds}, "design")["/study/baseline_mean"]


def test_a_truth_beside_a_null_in_ratios_is_not_taken_for_a_log(ask, faults):
    request = {"study": study(30, 30, 0.3), "test": {"null_interval": [0.9, 1.1], "units": "raw"}}
    assert "1.2 is 0.1823" in faults(request | {"truths": [point(1.2)]}, "design")["/truths/0/prior/value"]
    in_logs = request | {"test": {"null_interval": [math.log(0.9), math.log(1.1)], "units": "log"}}
    one, other = (
        ask(each | {"truths": [point(0.18)]}, "design")["design"]["outcomes"][0] for each in (request, in_logs)
    )
    assert one["inconclusive"] == approx(other["inconclusive"])


@pytest.mark.parametrize(
    ("sizes", "rate", "test"),
    [
        ((900, 700), 0.3, {"prior": MIXTURE}),
        ((1500, 500), 0.8, {"null_interval": [-0.2, 0.2], "units": "log"}),
        ((40_000, 40_000), 0.005, {"alternative": "greater"}),
        ((6, 5), 0.5, {"prior": {"type": "cauchy", "scale": 0.5}}),
    ],
)
def test_the_shared_sums_agree_with_single_tables(rng, sizes, rate, test):
    request = load(DesignRequest, {"study": study(*sizes, rate), "test": test})
    ranges = [np.array(stats.binom.interval(1 - 1e-6, size, rate)) for size in sizes]
    treatments, controls = (np.unique([*ends, *np.round(rng.uniform(*ends, 4))]) for ends in ranges)
    with np.errstate(all="ignore"):
        question = resolve(request)
        priors = [PriorPanels(each.distribution) for each in question.hypotheses[::-1]]
        sums = TableSums.of(question.model.sampling(request.study), priors, 3, *ranges, np.array([-9.0, 9.0]))
        logs, errors = sums.table(controls, treatments)
    exact, is_sure = log_factors(test, treatments, sizes[0], controls[:, None], sizes[1]), ~np.isnan(logs)
    is_separated = abs(treatments / sizes[0] - controls[:, None] / sizes[1]) == 1
    assert np.array_equal(is_sure, ~is_separated)
    assert np.all(abs(logs - exact)[is_sure] <= errors[is_sure])


@pytest.mark.parametrize("test", [{}, {"prior": {"type": "normal", "mean": 0.3, "sd": 0.3}, "alternative": "greater"}])
def test_interpolated_critical_counts_agree_with_enumeration(test):
    request = load(DesignRequest, {"study": study(2500, 2000, 0.3), "test": test, "threshold": 4})
    with np.errstate(all="ignore"):
        found, exact = (design(request, method=method).design.outcomes for method in ("auto", "enumeration"))
    for one, other in zip(found, exact, strict=True):
        assert [one.for_numerator, one.inconclusive] == approx([other.for_numerator, other.inconclusive], abs=1e-8)


def test_an_inconclusive_band_narrower_than_one_count_is_not_skipped(ask):
    sizes, effect, level = (30_000, 30_700), 6 / 30_000**0.5, math.log(1.001)
    request = {"study": study(*sizes, 0.4), "threshold": 1.001, "truths": [point(effect)]}
    control = np.arange(11_800, 12_760)
    # By bisection for each control count: the last count with evidence for H0, and the last without evidence for H1.
    last, levels = np.round([control * sizes[0] / sizes[1]] * 2), np.array([[-level], [level]])
    for step in 2 ** np.arange(8, -1, -1):
        last += step * (log_factors({}, last + step, sizes[0], control, sizes[1]) < levels)
    below = stats.binom.cdf(last, sizes[0], special.expit(special.logit(0.4) + effect))
    exact = (below[1] - below[0]) @ stats.binom.pmf(control, sizes[1], 0.4)
    assert ask(request, "design")["design"]["outcomes"][0]["inconclusive"] == approx(exact, abs=2e-8)


@pytest.mark.parametrize(
    ("sizes", "rate", "effect", "conclusion", "test"),
    [
        ((1, 1), 0.02, 0.3, 1, {"prior": {"type": "normal", "mean": 0.3, "sd": 0.3}}),
        ((2, 1), 0.9, 0, -1, {"prior": {"type": "normal", "sd": 0.5}, "alternative": "less"}),
    ],
)
def test_power_interpolated_between_sizes_is_that_of_each_alone(sizes, rate, effect, conclusion, test):
    request = load(DesignRequest, {"study": study(*sizes, rate), "test": test, "truths": [point(effect)]})
    with np.errstate(all="ignore"):
        question = resolve(request)
        priors = [each.distribution for each in question.hypotheses[::-1]]
        panels, truth = [*map(PriorPanels, priors)], request.truths[0].prior
        truth = TrueDistribution(distribution_of(truth, question.model.parameter))

        def plan(size):
            return Plan(
                question.model.sampling(request.study.resized(size)), priors, panels, 4, sole_conclusion=conclusion
            )

        power, between = TwoCountPowerBySize(plan, truth), range(9001, 9100, 7)
        for size in (7000, 12_000, 10_000, 9000, 9100, *between):
            (alone,) = two_count_powers(plan(size), [truth])
            assert power(size).by_conclusion == approx(alone.by_conclusion, abs=5e-8)
    assert len(set(between) - set(power.solved)) > 10


def test_looks_agree_with_an_exact_sum(ask):
    looks, rate = [60, 130, 200], 0.4
    request = {"study": study(200, 100, rate), "looks": looks, "threshold": 3, "truths": [point(0.4)]}
    (found,) = ask(request, "design")["design"]["outcomes"]
    going, rates = np.ones((1, 1)), (special.expit(special.logit(rate) + 0.4), rate)
    for size, added, stop in zip(looks, np.diff(looks, prepend=0), found["by_look"], strict=True):
        steps = [stats.binom.pmf(np.arange(n + 1), n, p) for n, p in zip((added, added // 2), rates, strict=True)]
        going = signal.fftconvolve(going, np.outer(*steps))
        treatment, control = (going > 1e-9).nonzero()
        factors = np.zeros(going.shape)
        factors[treatment, control] = log_factors({}, treatment, size, control, size // 2)
        assert stop["for_numerator"] == approx(going[factors >= math.log(3)].sum(), abs=2e-4)
        assert stop["for_denominator"] == approx(going[factors <= -math.log(3)].sum(), abs=2e-4)
        going *= abs(factors) < math.log(3)
