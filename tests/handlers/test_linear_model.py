from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from pytest import approx
from scipy import linalg, special, stats

from service.analyses.run import request_for
from service.dispatch import resolve


def request(formula, table, **more):
    columns = {name: np.asarray(column).tolist() for name, column in table.items()}
    return {"data": {"type": "linear_model", "formula": formula, "table": columns}, **more}


def logs(answer):
    return np.array([each["log_marginal_likelihood"] for each in answer["hypotheses"]])


def errors(answer):
    return np.array([each["numerical_error"] for each in answer["hypotheses"]])


def agree(first, second):
    return np.all(abs(logs(first) - logs(second)) <= errors(first) + errors(second) + 1e-12)


def layout(rng, dropped=0, **levels):
    rows = [*product(*([f"{name}{at}" for at in range(size)] for name, size in levels.items()))]
    kept = np.sort(rng.permutation(len(rows))[dropped:])
    return dict(zip(levels, np.array(rows)[kept].T, strict=True))


def indicators(column):
    return (column[:, None] == np.unique(column)).astype(float)


def zero_sum(size):
    return linalg.null_space(np.ones((1, size)))


def coded(column):
    return indicators(column) @ zero_sum(len(set(column)))


def products(first, second):
    return (first[:, :, None] * second[:, None]).reshape(len(first), -1)


def study(rng, dropped=5, effect=0.5):
    table = layout(rng, dropped, id=5, a=3, b=2)
    table["x"] = rng.normal(50, 9, len(table["a"]))
    noise = rng.normal(size=len(table["a"])) + indicators(table["id"]) @ rng.normal(size=5)
    return table | {"y": noise + indicators(table["a"]) @ [0, effect, 2 * effect] + table["x"] / 20}


def cells_of(table):
    keys = sorted(set(zip(table["a"].tolist(), table["b"].tolist(), strict=True)))
    groups = [table["y"][(table["a"] == a) & (table["b"] == b)] for a, b in keys]
    cells = [
        {"a": a, "b": b, "n": len(y), "mean": y.mean(), "sd": y.std(ddof=1)}
        for (a, b), y in zip(keys, groups, strict=True)
    ]
    return {"type": "anova", "factors": ["a", "b"], "cells": cells}


def constrained(terms, *lists):
    free = {"name": "free", "terms": terms}
    return [free, *(free | {"name": f"C{at}", "constraints": each} for at, each in enumerate(lists))]


def dense_posterior(y, blocks, step=0.5):
    """On a grid of g's, for blocks of columns and their scales: log weights, and the coefficients' t's."""
    x, y = np.hstack([columns for columns, _ in blocks]), y - y.mean()
    x, u = x - x.mean(axis=0), np.array([*product(np.arange(-3.5, 13, step), repeat=len(blocks))])
    g = np.repeat(np.exp(u) * [scale**2 for _, scale in blocks], [each.shape[1] for each, _ in blocks], axis=1)
    covariance = np.linalg.inv(x.T @ x + np.eye(x.shape[1]) / g[:, None])
    means, df = covariance @ (x.T @ y), len(y) - 1
    left = y @ y - means @ (x.T @ y)
    log = np.linalg.slogdet(covariance)[1] - np.log(g).sum(axis=1) - df * np.log(left) - (u + np.exp(-u)).sum(axis=1)
    return special.log_softmax(log / 2), means, covariance * (left / df)[:, None, None], df


def log_chance_of_two(posterior, weights):
    """That two sums of the first coefficients are positive. Given the first, the second is a t too."""
    log_weights, means, shapes, df = posterior
    size = weights.shape[1]
    means, shapes = means[:, :size] @ weights.T, weights @ shapes[:, :size, :size] @ weights.T
    sds = np.sqrt(shapes.diagonal(axis1=1, axis2=2))
    lower, rho = -means / sds, shapes[:, 0, 1] / sds.prod(axis=1)

    def by_nodes(rows, count):
        nodes, shares = special.roots_legendre(count)
        nodes, low, r = (nodes + 1) / 2, lower[rows], rho[rows, None]
        tail = special.stdtr(df, -low[:, :1])
        t = -special.stdtrit(df, tail * nodes**6)
        second = special.stdtr(df + 1, (r * t - low[:, 1:]) / np.sqrt((1 - r * r) * (df + t * t) / (df + 1)))
        return log_weights[rows] + np.log(tail * second @ (3 * nodes**5 * shares))

    rough = by_nodes(slice(None), 2)
    return special.logsumexp(by_nodes(rough > rough.max() - 16, 24))


def test_balanced_rows_equal_their_table_of_squares(ask, rng):
    table = layout(rng, id=9, a=3, b=2)
    cube = rng.normal(size=(9, 3, 2)) + rng.normal(size=(9, 3, 1)) + np.arange(2)
    squares = {}
    for has in [*product((False, True), repeat=3)][1:]:
        part = cube
        for axis, is_in in enumerate(has):
            part = part - part.mean(axis, keepdims=True) if is_in else part.mean(axis, keepdims=True)
        squares[":".join(np.array(["subject", "a", "b"])[list(has)])] = np.mean(part**2) * cube.size
    factors = [{"name": name, "levels": size, "within": True} for name, size in (("a", 3), ("b", 2))]
    summary = ask({"data": {"type": "anova_table", "subjects": 9, "factors": factors, "sums_of_squares": squares}})
    found = ask(request("y ~ a * b + (1 + a + b | id)", table | {"y": cube.ravel()}))
    assert logs(found) == approx(logs(summary), abs=1e-9)


def test_covariates_alone_equal_their_correlations(ask, rng):
    table = dict(zip("yuvw", rng.normal(size=(4, 4)) @ rng.normal(size=(4, 30)), strict=True))
    matrix = {"variables": list(table), "outcome": "y", "correlations": np.corrcoef([*table.values()]).tolist()}
    summary = ask({"data": {"type": "regression_matrix", "n": 30, **matrix}})
    assert logs(ask(request("y ~ u + v + w", table))) == approx(logs(summary), abs=1e-9)


def test_two_groups_equal_the_t_test_on_one_side_too(ask, rng):
    x, y = rng.normal(0.8, size=9), rng.normal(size=14)
    table, data = {"y": [*x, *y], "a": ["x"] * 9 + ["y"] * 14}, {"type": "t_test", "x": x.tolist(), "y": y.tolist()}
    hypotheses = constrained(["a"], [{"term": "a", "increasing": ["y", "x"]}])
    found = ask(request("y ~ a", table, hypotheses=hypotheses))
    for at, side in enumerate(("two-sided", "greater")):
        [test] = ask({"data": data | {"variances": "equal"}, "test": {"alternative": side}})["comparisons"]
        assert logs(found)[at] == approx(test["log_bayes_factor"], abs=errors(found)[at] + 1e-9)


@pytest.mark.parametrize("formula", ["y ~ a * b", "y ~ a + b + (1 + a | id)", "y ~ a + x + (1 | id)"])
@pytest.mark.usefixtures("log_scale")
def test_sampling_agrees_with_the_exact_routes(rng, formula):
    question = resolve(request_for("evidence", request(formula, study(rng, dropped=0))))
    model = question.model
    exact = model.log_marginals(question.hypotheses)
    model.engine = replace(model.engine, method="sobol")
    sampled = model.log_marginals(question.hypotheses)
    assert exact.error[-1] < sampled.error[-1] < 5e-3
    assert np.all(abs(exact.value - sampled.value) <= exact.error + sampled.error)


def test_row_order_level_names_and_units_change_nothing(ask, rng):
    table, formula = study(rng), "y ~ a * x + (1 + x | id)"
    order = rng.permutation(len(table["y"]))
    other = table | {"y": 7e9 - 1e8 * table["y"], "x": table["x"] * 1e-20, "a": np.char.add("the ", table["a"])}
    assert agree(ask(request(formula, table)), ask(request(formula, {name: other[name][order] for name in other})))


@pytest.mark.parametrize("formula", ["y ~ a", "y ~ a + (1 + a | id)"])
def test_the_chances_of_all_orders_sum_to_one(ask, rng, formula):
    orders = [[{"term": "a", "increasing": list(each)}] for each in permutations(["a0", "a1", "a2"])]
    found = ask(request(formula, study(rng), hypotheses=constrained(["a"], *orders)))
    assert np.exp(logs(found)[1:] - logs(found)[0]).mean() == approx(1, abs=2 * errors(found).max())


def test_orders_sum_to_one_where_a_covariate_can_take_a_huge_effect(ask, rng):
    table = layout(rng, a=2, id=20)
    x = (table["a"] == "a1") + rng.normal(0, 0.01, 40)
    table |= {"x": x, "y": 100 * x + rng.normal(size=40)}
    orders = [[{"term": "a", "increasing": list(each)}] for each in permutations(["a0", "a1"])]
    found = ask(request("y ~ a + x", table, hypotheses=constrained(["a", "x"], *orders)))
    assert np.exp(logs(found)[1:] - logs(found)[0]).mean() == approx(1, abs=2 * errors(found).max())


@pytest.mark.parametrize("has_slopes", [False, True])
def test_a_contradicted_order_gets_its_small_chance(ask, rng, has_slopes):
    table = study(rng, effect=6)
    a, subjects = coded(table["a"]), indicators(table["id"])
    blocks = [(a, 0.5), (subjects, 1), (products(a, subjects), 1)][: 3 if has_slopes else 1]
    expected = log_chance_of_two(dense_posterior(table["y"], blocks, 0.75), -np.diff(zero_sum(3), axis=0))
    hypotheses = constrained(["a"], [{"term": "a", "increasing": ["a2", "a1", "a0"]}])
    found = ask(request("y ~ a" + " + (1 + a | id)" * has_slopes, table, hypotheses=hypotheses))
    assert expected < -10
    assert np.diff(logs(found))[0] == approx(expected + np.log(6), abs=errors(found).sum())


@pytest.mark.parametrize("gap", [0.3, -4])
def test_a_partial_order_equals_an_integral_over_independent_means(ask, gap):
    n, means = 15, np.array([-0.2, 0.2, gap - 0.1, gap + 0.1]) - gap / 2
    u, log_sd, z = np.ix_(np.arange(-9, 12, 0.4), np.arange(-0.8, 2, 0.04), np.arange(-25, 25, 0.25))
    gain, sd = 1 + n * np.exp(u) / 4, np.exp(log_sd)
    log = -(u + np.exp(-u) + 3 * np.log(gain) + (4 * n - 4 + n * means @ means / gain) / sd**2) / 2
    log = special.log_softmax(log - (4 * n - 1) * log_sd)
    a, b, c, d = (z - mean * np.sqrt(n * (1 - 1 / gain)) / sd for mean in means)
    higher = np.logaddexp(stats.norm.logpdf(a) + special.log_ndtr(b), stats.norm.logpdf(b) + special.log_ndtr(a))
    expected = special.logsumexp(log + higher + special.log_ndtr(-c) + special.log_ndtr(-d)) + np.log(0.25 * 6)
    cells = [{"g": name, "n": n, "mean": mean, "sd": 1} for name, mean in zip("abcd", means, strict=True)]
    hypotheses = constrained(["g"], [{"term": "g", "increasing": [["a", "b"], ["c", "d"]]}])
    found = ask({"data": {"type": "anova", "factors": ["g"], "cells": cells}, "hypotheses": hypotheses})
    assert np.diff(logs(found))[0] == approx(expected, abs=errors(found).sum())


def whitened(columns):
    """Also the map from these columns' coefficients to the slopes."""
    to_slopes = np.linalg.inv(np.linalg.cholesky(np.cov(columns.T, bias=True))).T
    return columns @ to_slopes, to_slopes


def test_two_signs_are_weighed_against_their_correlated_prior(ask, rng):
    u, v, y = np.array([[1, 0, 0], [0.8, 0.6, 0], [1, -0.5, 1]]) @ rng.normal(size=(3, 30))
    columns, to_slopes = whitened(np.column_stack([u, v]))
    signs = [{"term": "u", "sign": "negative"}, {"term": "v", "sign": "positive"}]
    expected = log_chance_of_two(dense_posterior(y, [(columns, 8**-0.5)]), to_slopes * [[-1], [1]])
    prior = 1 / 4 + np.arcsin(np.corrcoef(u, v)[0, 1]) / (2 * np.pi)
    found = ask(request("y ~ u + v", {"y": y, "u": u, "v": v}, hypotheses=constrained(["u", "v"], signs)))
    assert np.diff(logs(found))[0] == approx(expected - np.log(prior), abs=errors(found).sum())


def test_cells_take_constraints_and_pairs_as_their_rows_do(ask, rng):
    table = study(rng)
    hypotheses = constrained(
        ["a", "b"], [{"term": "a", "increasing": ["a0", ["a1", "a2"]]}], [{"term": "a", "equal": ["a0", "a1"]}]
    )
    rows = {name: column[np.argsort(table["a"], kind="stable")] for name, column in table.items()}
    for more in ({"hypotheses": hypotheses}, {"test": {"pairs": "a"}}):
        assert agree(ask({"data": cells_of(table), **more}), ask(request("y ~ a * b", rows, **more)))


def test_equal_levels_are_one_level(ask, rng):
    table = study(rng)
    joined = table | {"a": np.where(table["a"] == "a1", "a0", table["a"])}
    found = ask(request("y ~ a", table, hypotheses=constrained(["a"], [{"term": "a", "equal": ["a0", "a1"]}])))
    assert logs(found)[1] == approx(logs(ask(request("y ~ a", joined)))[1], abs=1e-9)
    pairs = ask(request("y ~ a", table, test={"pairs": "a"}))
    assert len(pairs["hypotheses"]) == 5
    assert abs(logs(pairs) - logs(found)[1]).min() < 1e-9


def assert_posterior(entry, posterior, weights):
    log_weights, means, shapes, df = posterior
    shares, means, scales = np.exp(log_weights), means @ weights, np.sqrt(weights @ shapes @ weights)
    mean = shares @ means
    sd = np.sqrt(shares @ ((means - mean) ** 2 + scales**2 * df / (df - 2)))
    assert (entry["mean"], entry["sd"]) == approx((mean, sd), abs=0.01 * sd)
    assert entry["probability_positive"] == approx(shares @ special.stdtr(df, means / scales), abs=2e-3)
    for value, tail in zip((entry["median"], *entry["interval"]), (0.5, 0.025, 0.975), strict=True):
        below, above = (shares @ special.stdtr(df, (value + side * 0.01 * sd - means) / scales) for side in (-1, 1))
        assert below < tail < above


def test_slopes_and_their_interactions_are_in_the_units_of_the_data(ask, rng):
    table = layout(rng, id=6, a=3, b=2)
    table = {name: np.delete(column, [7, 8, 20]) for name, column in table.items()}
    table["x"] = rng.normal(500, 90, 33)
    table["y"] = 30 * (rng.normal(size=33) + (table["a"] == "a1") * table["x"] / 200)
    a, x = coded(table["a"]), table["x"][:, None] - table["x"].mean()
    columns, to_slopes = whitened(np.hstack([x, a * x]))
    posterior = dense_posterior(table["y"], [(a, 0.5), (columns, 8**-0.5), (indicators(table["id"]), 1)], 0.8)
    weights = linalg.block_diag(zero_sum(3), linalg.block_diag(1, zero_sum(3)) @ to_slopes, np.zeros((0, 6)))
    found = ask(request("y ~ a * x + (1 | id)", table), "posterior")
    for entry, line in zip(found["effects"], weights, strict=True):
        assert_posterior(entry, posterior, line)
    assert_posterior(found["contrasts"][0], posterior, weights[1] - weights[0])


def test_the_cells_of_an_interaction_have_their_posteriors(ask, rng):
    table = study(rng)
    a, b = coded(table["a"]), coded(table["b"])
    posterior = dense_posterior(table["y"], [(a, 0.5), (b, 0.5), (products(a, b), 0.5)], 0.8)
    weights = linalg.block_diag(zero_sum(3), zero_sum(2), np.kron(zero_sum(3), zero_sum(2)))
    for entry, line in zip(ask({"data": cells_of(table)}, "posterior")["effects"], weights, strict=True):
        assert_posterior(entry, posterior, line)


@pytest.mark.parametrize("formula", ["~ a + x", "~ a + (1 | id)"])
def test_many_outcomes_equal_single_requests(ask, client, rng, formula):
    table = study(rng)
    noise = rng.normal(size=len(table["y"]))
    table |= {"g0": noise, "g1": table["y"], "g2": noise + 1e3 * (table["a"] == "a1")}
    text = "\n".join(",".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)])
    query = {"type": "linear_model", "formula": formula, "outcomes": "g*"}
    response = client.post("/v1/batch", query_string=query, data=text, content_type="text/csv")
    header, *rows = (line.split(",") for line in response.text.splitlines())
    found = [float(row[header.index("log_bayes_factor")]) for row in rows]
    alone = [ask(request(f"g{at} {formula}", table))["inclusion"] for at in range(3)]
    assert found == approx([each["log_bayes_factor"] for terms in alone for each in terms], abs=2e-3)


@pytest.mark.parametrize(
    ("formula", "field"),
    [
        *product(["y ~ a + x + (1 | id)"], ["scale", "covariate_scale", "random_scale"]),
        ("y ~ a * x + (1 + b | id)", "scale"),
    ],
)
def test_robustness_agrees_with_single_requests(ask, rng, formula, field):
    body = request(formula, study(rng), hypotheses=[{"name": "H0", "terms": []}, {"name": "H1", "terms": ["a", "x"]}])
    curve = ask(body | {"vary": {"field": field, "from": 0.2, "to": 1.5, "points": 3}}, "robustness")
    for value, log in zip(curve["robustness"]["values"], curve["robustness"]["log_bayes_factors"], strict=True):
        [alone] = ask(body | {"test": {field: value}})["comparisons"]
        assert log == approx(alone["log_bayes_factor"], abs=2 * alone["numerical_error"])


def test_robustness_varies_a_scale_that_the_compared_models_have(ask, faults, rng):
    def body(null, alternative):
        hypotheses = [{"name": "H0", "terms": null}, {"name": "H1", "terms": alternative}]
        return request("y ~ a + x", table, hypotheses=hypotheses)

    table = study(rng)
    pairs = [([], ["x"]), (["a"], ["a", "x"]), (["x"], ["a", "x"]), ([], ["a", "x"])]
    fields = [ask(body(*pair), "robustness")["robustness"]["field"] for pair in pairs]
    assert fields == ["covariate_scale", "covariate_scale", "scale", "scale"]
    assert "have none" in faults(body([], ["x"]) | {"vary": {"field": "scale"}}, "robustness")["/vary/field"]


def test_designs_that_cannot_be_weighed_are_refused(faults, rng):
    table = study(rng, dropped=0)
    many = {f"x{at}": rng.normal(size=30) for at in range(16)}
    wide = {"y": rng.normal(size=5000), "a": np.char.add("a", (np.arange(5000) % 50).astype(str))}
    wide["b"] = np.char.add("b", (np.arange(5000) // 100).astype(str))
    for formula, columns, words in [
        ("y ~ x + z", table | {"z": 3 - 2 * table["x"]}, "collinear"),
        ("y ~ a * b * id", table, "no residual"),
        ("y ~ a + x", table | {"y": table["x"] + (table["a"] == "a1")}, "exactly"),
        ("y ~ " + " + ".join(many), table | many, "more than can be weighed"),
        ("y ~ a * b", wide, "too large"),
    ]:
        assert words in "".join(faults(request(formula, columns)).values())


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ([{"term": "a", "increasing": ["a0", "a9"]}], "no level"),
        ([{"term": "b", "increasing": ["b0", "b1"]}], "has no term"),
        ([{"term": "a", "sign": "positive"}], "is a factor"),
        ([{"term": "x", "increasing": ["a0", "a1"]}], "has a slope"),
        ([{"term": "a", "equal": ["a0", "a1", "a2"]}], "no effect"),
        ([{"term": "x", "sign": "positive"}, {"term": "x", "sign": "negative"}], "both signs"),
        ([{"term": "a", "increasing": ["a0", "a1"]}, {"term": "a", "increasing": ["a1", "a0"]}], "below itself"),
        ([{"term": "a", "increasing": ["a0", "a1"]}, {"term": "a", "equal": ["a1", "a0"]}], "below itself"),
    ],
)
def test_a_constraint_that_cannot_hold_is_refused(faults, rng, constraints, words):
    body = request("y ~ a + b + x", study(rng), hypotheses=constrained(["a", "x"], constraints))
    [(pointer, detail)] = faults(body).items()
    assert "/hypotheses/1/constraints" in pointer
    assert words in detail


def test_a_term_may_be_named_as_the_formula_writes_it(ask):
    table = {"y": [1.0, 2.5, 3.1, 1.4, 2.2, 3.9], "dose": [1, 2, 3] * 2}
    hypotheses = [{"name": "none", "terms": []}, {"name": "some", "terms": ["factor(dose)"]}]
    answer = ask(
        {"data": {"type": "linear_model", "formula": "y ~ factor(dose)", "table": table}, "hypotheses": hypotheses}
    )
    assert answer["hypotheses"][1]["terms"] == ["dose"]
