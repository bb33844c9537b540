"""Unequal variances among groups, and the question that asks for `variances`."""

from itertools import combinations, product

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from schemas.data.means.pooling import brown_forsythe
from schemas.data.regression.linear_model import LinearModelData
from schemas.hypotheses import LinearModelTest
from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.many import ManyOutcomesEngine
from service.engines.linear import Scales
from service.frames.formula import parse
from service.handlers.regression.linear_model import LinearModelModel
from service.handlers.regression.space import ModelSpace
from service.handlers.regression.variances import questions, unequal_engine
from tests.reference.data_types import log_bayes_factor

pytestmark = pytest.mark.usefixtures("log_scale")

NOISY = [(8, 12.4, 4.0), (60, 10.1, 1.05), (55, 10.0, 0.95)]
PAIR = [(7, 3.9, 3.0), (30, 1.2, 0.8)]


def anova(cells, variances="unequal", **more):
    rows = [{"g": f"g{at}", "n": n, "mean": mean, "sd": sd} for at, (n, mean, sd) in enumerate(cells)]
    return {"data": {"type": "anova", "factors": ["g"], "cells": rows, "variances": variances}, **more}


def raw(rng, cells, variances="unequal", formula="y ~ g"):
    """Observations with exactly these summaries."""
    scores = [(z - z.mean()) / z.std(ddof=1) for z in (rng.normal(size=n) for n, *_ in cells)]
    y = np.concatenate([mean + sd * z for z, (_, mean, sd) in zip(scores, cells, strict=True)])
    table = {"y": y.tolist(), "g": [f"g{at}" for at, (n, *_) in enumerate(cells) for _ in range(n)]}
    if "x" in formula:
        table["x"] = rng.normal(size=len(y)).tolist()
    if "id" in formula:
        table["id"] = [f"s{at % 5}" for at in range(len(y))]
    return {"data": {"type": "linear_model", "formula": formula, "table": table, "variances": variances}}


def t_test(cells, **test):
    fields = {
        f"{name}{at}": value for at in (1, 2) for name, value in zip(("n", "mean", "sd"), cells[at - 1], strict=True)
    }
    return {"data": {"type": "t_test", "variances": "unequal", **fields}, "test": test}


def logs(answer):
    return np.array([(each["log_marginal_likelihood"], each["numerical_error"]) for each in answer["hypotheses"]]).T


def space_of(sizes, shape=None):
    shape = shape or [len(sizes)]
    names, codes = "ab"[: len(shape)], np.repeat([*product(*map(range, shape))], sizes, axis=0)
    factors = {name: Factor(codes[:, at], [*map(str, range(shape[at]))]) for at, name in enumerate(names)}
    return ModelSpace(
        [Term(each) for size in (1, 2) for each in combinations(names, size)], (), Frame(len(codes), factors)
    )


@pytest.mark.parametrize(
    "cells", [PAIR, [(20, 0, 1), (20, 3, 1.2)], [(2, 0, 1), (3, 40, 0.1)], [(10**6, 0, 1), (10**5, 0.03, 3)]]
)
def test_two_groups_equal_the_t_test(ask, cells):
    (_, value), (_, error) = logs(ask(anova(cells)))
    assert abs(value - ask(t_test(cells))["comparisons"][0]["log_bayes_factor"]) < error < 5e-3


@pytest.mark.parametrize(("order", "alternative"), [(["g1", "g0"], "greater"), (["g0", "g1"], "less")])
def test_an_order_of_two_groups_is_a_one_sided_t_test(ask, order, alternative):
    ordered = {"name": "ordered", "terms": ["g"], "constraints": [{"term": "g", "increasing": order}]}
    (_, value), (_, error) = logs(ask(anova(PAIR, hypotheses=[{"name": "none", "terms": []}, ordered])))
    assert abs(value - ask(t_test(PAIR, alternative=alternative))["comparisons"][0]["log_bayes_factor"]) < error


def test_raw_data_and_summaries_match_the_reference(ask, rng):
    exact = log_bayes_factor(anova(NOISY, hypotheses=[{"name": "H0", "terms": []}, {"name": "H1", "terms": ["g"]}]))
    for request in anova(NOISY), raw(rng, NOISY):
        answer = ask(request)
        (_, value), (_, error) = logs(answer)
        assert abs(value - exact) < error
        assert answer["read_as"].endswith("unequal variances")
        assert ask(request) == answer


def test_the_null_of_24_cells_matches_a_double_integral(rng):
    """Given the mean μ, and λ in (Στ)^−K = ∫ λ^(K − 1)·exp(−λ·Στ) dλ / Γ(K), each precision is a gamma integral."""
    sizes = rng.integers(4, 15, 24)
    y = np.repeat(rng.choice([-2, 2], 24), sizes) + rng.normal(size=sizes.sum()) * np.repeat(
        rng.uniform(0.5, 2, 24), sizes
    )
    fit = unequal_engine(space_of(sizes), y)._fit(0)
    value, error = fit.sample(Scales(0.5), 2e-3).log_integral
    mean, log_rate = np.arange(-8, 8, 0.01)[:, None], np.arange(-6, 6, 0.05)
    grid = 24 * log_rate - special.gammaln(24)
    for each in np.split(fit.outcome.values, np.cumsum(sizes)[:-1]):
        rate = np.exp(log_rate) + ((each - mean) ** 2).sum(axis=1, keepdims=True) / 2
        grid = grid + special.gammaln(1 + len(each) / 2) - (1 + len(each) / 2) * np.log(rate)
    # The engine leaves out these constants, which every model shares.
    shared = np.log(2 * np.pi) / 2 + special.gammaln(fit.df / 2) - special.gammaln(fit.df / 2 + 24)
    assert abs(value + shared - special.logsumexp(grid) - np.log(0.01 * 0.05)) < error


def test_all_the_orders_of_three_groups_average_to_the_free_model(ask):
    orders = [["g0", ["g1", "g2"]], ["g1", ["g0", "g2"]], ["g2", ["g0", "g1"]]]
    hypotheses = [{"name": "free", "terms": ["g"]}] + [
        {"name": order[0], "terms": ["g"], "constraints": [{"term": "g", "increasing": order}]} for order in orders
    ]
    values, errors = logs(ask(anova(NOISY, hypotheses=hypotheses)))
    assert abs(special.logsumexp(values[1:]) - np.log(3) - values[0]) < 2 * errors.max()


def test_pairs_keep_each_cells_variance(ask):
    (*_, merged), (_, free) = (logs(ask(anova(NOISY, test=test)))[0] for test in ({"pairs": "g"}, {}))
    assert merged == approx(free, abs=1e-9)


def test_the_posterior_contrast_matches_the_t_test(ask):
    (contrast,) = ask(anova(PAIR), "posterior")["contrasts"]
    both, one = (
        ask(t_test(PAIR, alternative=each))["comparisons"][0]["bayes_factor"] for each in ("two-sided", "less")
    )
    assert contrast["probability_positive"] == approx(one / both / 2, abs=1e-3)


def test_large_cells_give_welchs_standard_error(ask):
    (contrast,) = ask(anova([(2000, 10, 30), (40000, 20, 5)]), "posterior")["contrasts"]
    assert (contrast["mean"], contrast["sd"]) == approx((10, (900 / 2000 + 25 / 40000) ** 0.5), rel=0.01)


def test_a_curve_of_scales_matches_the_t_test(ask, rng):
    space, scales = space_of([7, 30]), np.array([0.1, 0.5, 2])
    engine = unequal_engine(space, np.array(raw(rng, PAIR)["data"]["table"]["y"]))
    (_, values), (_, errors) = engine.log_marginals(space.default_hypotheses(None), space.null, Scales(scales))
    exact = [ask(t_test(PAIR, scale=each * 2**0.5))["comparisons"][0]["log_bayes_factor"] for each in scales]
    assert np.all(abs(values - exact) < errors)


def test_misleading_variances_must_be_stated(ask, faults, rng):
    for request in anova(NOISY, None), anova(PAIR, None), raw(rng, NOISY, None), raw(rng, NOISY, None, "y ~ g + x"):
        assert "`unequal`" in faults(request)["/data/variances"]
        assert "unequal" not in ask({"data": request["data"] | {"variances": "equal"}})["read_as"]


@pytest.mark.parametrize("cells", [[*NOISY, (1, 10, 0)], [*NOISY, (3, 10, 0)], [*NOISY, *[(5, 10, 1)] * 22]])
def test_what_cannot_be_given_is_refused_and_not_asked_for(ask, faults, cells):
    ask(anova(cells, None))
    assert "`equal`" in faults(anova(cells))["/data/variances"]


@pytest.mark.parametrize(("formula", "cause"), [("y ~ g + (1 | id)", "random terms"), ("y ~ x", "has none")])
def test_a_formula_without_cells_of_its_own(faults, rng, formula, cause):
    data = raw(rng, [(20, 0, 1), (20, 0, 1)], formula=formula)["data"]
    data["table"] = {name: column for name, column in data["table"].items() if name in formula}
    assert cause in faults({"data": data})["/data/variances"]


def test_each_outcome_of_a_batch_is_asked_and_weighed_alone(ask, rng):
    space, even = space_of([8, 60, 55]), [(n, mean, 1) for n, mean, _ in NOISY]
    outcomes = np.array([raw(rng, cells)["data"]["table"]["y"] for cells in (even, NOISY)]).T

    def weighed(variances):
        formula, data = parse("y ~ a"), LinearModelData.blank(variances=variances)
        model = LinearModelModel.for_outcomes(formula, space.frame, outcomes, LinearModelTest.blank(), data=data)
        return model.log_marginals(model.default_hypotheses()).value[1], list(model.faults)

    values, asked = weighed(None)
    assert asked == [1] and np.isnan(values).tolist() == [False, True]
    assert weighed("unequal") == (approx([logs(ask(anova(cells)))[0, 1] for cells in (even, NOISY)], abs=5e-3), [])


@pytest.mark.parametrize(
    ("sizes", "sds", "shape"),
    [
        ([8, 60, 55], [4, 1, 1], None),
        ([8, 60, 55], [2, 1, 1], None),
        ([10] * 12, [6] + [1] * 11, None),
        ([6, 30, 30, 30], [3, 1, 1, 1], [2, 2]),
    ],
)
def test_false_claims_are_rare_where_nothing_is_asked(rng, sizes, sds, shape):
    space, outcomes = space_of(sizes, shape), rng.normal(size=(sum(sizes), 1000)) * np.repeat(sds, sizes)[:, None]
    engine = ManyOutcomesEngine(space.frame, space.fixed, (), outcomes)
    claims = engine.log_marginals(space.default_hypotheses(None), space.null, Scales(0.5)).value.max(axis=0) > np.log(
        10
    )
    assert np.delete(claims, list(questions(space, outcomes))).sum() <= 30 < claims.sum()


@pytest.mark.parametrize("sizes", [[8, 60, 55], [4, 30, 30], [5] * 6, [10] * 24])
def test_sound_data_are_seldom_asked(rng, sizes):
    size = sum(sizes), 1000
    ratings = rng.choice(5, size, p=[0.03, 0.05, 0.12, 0.3, 0.5]).astype(float)
    for outcomes in rng.normal(size=size), ratings, rng.exponential(size=size), rng.standard_t(4, size):
        assert len(questions(space_of(sizes), outcomes)) <= 20


def test_merging_leaves_a_random_slope_every_level(ask, rng):
    """Merging all the levels is then the model without the fixed term."""
    ids, doses = np.array([*product(range(8), range(3), range(2))]).T[:2]
    y = rng.normal(size=(8, 3))[ids, doses] * 2 + rng.normal(size=48)
    table = {"y": y.tolist(), "dose": [f"d{each}" for each in doses], "id": [f"s{each}" for each in ids]}
    data = {"type": "linear_model", "formula": "y ~ dose + (1 + dose | id)", "table": table}
    (values, errors), (plain, _) = logs(ask({"data": data, "test": {"pairs": "dose"}})), logs(ask({"data": data}))
    assert values[-1] == approx(plain[-1], abs=errors[-1] + 1e-6)


def test_brown_forsythe_matches_scipy(rng):
    groups = [rng.exponential(size=size) for size in (8, 60, 15)]
    assert brown_forsythe(groups) == approx(stats.levene(*groups, center="median").pvalue)
