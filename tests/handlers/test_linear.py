from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import special

from schemas.data.regression.anova import AnovaData
from schemas.data.regression.anova_table import AnovaTableData
from schemas.data.regression.regression_matrix import RegressionMatrixData

(CELLS,), (TABLE,), (MATRIX,) = (
    [example["data"] for example in kind.examples.values()]
    for kind in (AnovaData, AnovaTableData, RegressionMatrixData)
)


def close(value):
    return approx(value, rel=1e-9, abs=1e-9)


def logs(answer):
    return {each["name"]: each["log_marginal_likelihood"] for each in answer["hypotheses"]}


def matrix_data(rng, predictors, n=60):
    sample = rng.normal(size=(predictors + 1, n))
    sample[0] += sample[1] + sample[2] / 2
    names = ["y", *(f"x{index}" for index in range(predictors))]
    data = {"n": n, "variables": names, "outcome": "y", "correlations": np.corrcoef(sample).tolist()}
    return {"type": "regression_matrix", **data}, sample


def test_a_subset_equals_the_regression_on_it(ask, rng):
    data, sample = matrix_data(rng, 4)
    found = logs(ask({"data": data}))
    assert list(found)[:7] == ["H0", "x0", "x1", "x2", "x3", "x0 + x1", "x0 + x2"]

    def r_squared(*columns):
        design = np.column_stack([np.ones(60), *(sample[column + 1] for column in columns)])
        return 1 - np.linalg.lstsq(design, sample[0])[1][0] / (60 * sample[0].var())

    full = {"type": "regression", "n": 60, "predictors": 3, "r_squared": r_squared(0, 1, 3)}
    assert logs(ask({"data": full}))["H1"] == close(found["x0 + x1 + x3"])
    nested = full | {"null_predictors": 1, "null_r_squared": r_squared(3)}
    assert logs(ask({"data": nested}))["H1"] == close(found["x0 + x1 + x3"] - found["x3"])


def test_many_models_are_all_counted_and_the_likeliest_kept(ask, rng):
    data, _ = matrix_data(rng, 9)
    worst = " + ".join(f"x{index}" for index in range(2, 9))
    compare = [{"numerator": worst, "denominator": "H0"}]
    answer = ask({"data": data, "compare": compare, "test": {"model_prior": "beta_binomial"}})
    kept = answer["hypotheses"]
    assert (answer["models_considered"], len(kept), kept[0]["prior_probability"]) == (512, 257, approx(0.1))
    assert [len(each["terms"]) for each in kept] == sorted(len(each["terms"]) for each in kept)
    assert sum(each["posterior_probability"] for each in kept) == approx(1, abs=1e-4)
    assert [each["prior_probability"] for each in answer["inclusion"]] == approx([0.5] * 9)


def test_inclusion_sums_over_models(ask):
    answer = ask({"data": CELLS})
    null, a, b, both, full = (each["marginal_likelihood"] for each in answer["hypotheses"])
    drug, _, interaction = answer["inclusion"]
    assert drug["bayes_factor"] == close((a + both + full) / (null + b) / 1.5)
    assert drug["matched_log_bayes_factor"] == close(np.log((a + both) / (null + b)))
    assert interaction["matched_log_bayes_factor"] == close(np.log(full / both))


def test_own_models_may_leave_a_term_with_no_rival(ask):
    hypotheses = [{"name": "one", "terms": "drug"}, {"name": "all", "terms": ["therapy:drug", "therapy", "drug"]}]
    answer = ask({"data": CELLS, "hypotheses": hypotheses, "test": {"scale": "wide"}})
    assert answer["hypotheses"][1]["terms"] == ["drug", "therapy", "drug:therapy"]
    assert [each["log_bayes_factor"] is None for each in answer["inclusion"]] == [True, False, False]
    assert logs(answer)["one"] == close(logs(ask({"data": CELLS, "test": {"scale": "wide"}}))["drug"])


def test_four_routes_to_two_groups_agree(ask):
    cells = [{"g": 1, "n": 12, "mean": 3, "sd": 2}, {"g": 2, "n": 12, "mean": 5, "sd": 2}]
    table = {"subjects": 24, "factors": [{"name": "g", "levels": 2}], "sums_of_squares": {"g": 24, "residual": 88}}
    routes = [
        {"type": "t_test", "d": 1, "n1": 12, "n2": 12},
        {"type": "one_way_anova", "f": 6, "df1": 1, "df2": 22},
        {"type": "anova", "factors": "g", "cells": cells},
        {"type": "anova_table", **table},
    ]
    first, *others = (ask({"data": data})["comparisons"][0]["log_bayes_factor"] for data in routes)
    assert others == close([first] * 3)


def test_one_factor_with_unequal_groups_equals_the_t_test(ask):
    cells = [{"g": "a", "n": 1, "mean": 3}, {"g": "b", "n": 10**8, "mean": 9, "sd": 2}]
    t_test = ask({"data": {"type": "t_test", "d": 3, "n1": 1, "n2": 10**8}})["comparisons"][0]["log_bayes_factor"]
    assert logs(ask({"data": {"type": "anova", "factors": ["g"], "cells": cells}}))["g"] == close(t_test)


def by_product_rule(y, designs, scales):
    """Rouder et al.'s (2012) marginal likelihood from raw data, with a trapezoid rule over each log g."""
    u = np.arange(-4.4, 26, 0.4)
    grid = np.array(list(product(u, repeat=len(designs))))
    x = np.hstack([np.empty((len(y), 0)), *designs])
    x, y = x - x.mean(axis=0), y - y.mean()
    g = np.repeat(np.exp(grid) * np.square(scales), [each.shape[1] for each in designs], axis=1)
    precision = x.T @ x + np.eye(x.shape[1]) / g[:, None]
    fitted = np.linalg.solve(precision, x.T @ y) @ (x.T @ y)
    log_determinant = np.linalg.slogdet(precision)[1] + np.log(g).sum(axis=1)
    log_prior = (np.log(0.4 / np.sqrt(2 * np.pi)) - (grid + np.exp(-grid)) / 2).sum(axis=1)
    return special.logsumexp(log_prior - log_determinant / 2 - (len(y) - 1) / 2 * np.log1p(-fitted / (y @ y)))


@pytest.mark.parametrize("sizes", [(5, 5, 5, 5), (3, 11, 6, 2), (60, 1, 1, 60)])
def test_two_factors_against_raw_data(ask, rng, sizes):
    a, b = (np.repeat(signs, sizes) for signs in ([1, 1, -1, -1], [1, -1, 1, -1]))
    y = rng.normal(a + b / 2)
    groups = {(i, j): y[(a == i) & (b == j)] for i, j in product((1, -1), repeat=2)}
    cells = [
        {"a": i, "b": j, "n": len(values), "mean": values.mean(), "sd": values.std(ddof=1) if len(values) > 1 else None}
        for (i, j), values in groups.items()
    ]
    additive = ask({"data": {"type": "anova", "factors": ["a", "b"], "cells": cells}})["hypotheses"][3]
    expected = by_product_rule(y, [a[:, None] / 2**0.5, b[:, None] / 2**0.5], [0.5, 0.5])
    assert abs(additive["log_marginal_likelihood"] - expected) < max(additive["numerical_error"], 1e-8) < 1e-3


def test_repeated_measures_against_raw_data(ask, rng):
    y = rng.normal(size=(6, 1)) + rng.normal([0, 1], size=(6, 2))
    squares = {"a": 12 * y.mean(axis=0).var(), "subject": 12 * y.mean(axis=1).var()}
    squares["subject:a"] = 12 * y.var() - sum(squares.values())
    factors = [{"name": "a", "levels": 2, "within": True}]
    data = {"type": "anova_table", "subjects": 6, "factors": factors, "sums_of_squares": squares}
    subject, a = np.repeat(np.eye(6), 2, axis=0), np.tile([[1], [-1]], (6, 1)) / 2**0.5
    expected = by_product_rule(y.ravel(), [subject, a], [1, 0.5]) - by_product_rule(y.ravel(), [subject], [1])
    assert logs(ask({"data": data}))["a"] == approx(expected, abs=1e-8)


def test_a_large_effect_that_is_left_out_costs_no_digits(ask):
    cells = [{"a": a, "b": b, "n": 10**8, "mean": 50 * a, "sd": 1} for a in (0, 1) for b in (0, 1)]
    hypotheses = [{"name": "none", "terms": []}, {"name": "b", "terms": ["b"]}]
    answer = ask({"data": {"type": "anova", "factors": ["a", "b"], "cells": cells}, "hypotheses": hypotheses})
    assert logs(answer)["b"] == close(-9.0895581543409365)  # from the accuracy sweep's reference


def test_confounded_factors_under_a_tiny_scale_are_summed_or_refused(ask, faults):
    def request(names):
        cells = [
            dict(zip(names, key, strict=True)) | {"n": 1000 if key[0] == key[1] else 1, "mean": key[0] / 4, "sd": 1}
            for key in product((0, 1), repeat=len(names))
        ]
        return {"data": {"type": "anova", "factors": list(names), "cells": cells}, "test": {"scale": 1e-6}}

    # Either factor alone explains the data, and the cost of a second is a millionfold, so the two modes just add.
    found = logs(ask(request("ab")))
    assert np.exp(found["a + b"]) == approx(np.exp(found["a"]) + np.exp(found["b"]) - 1, rel=1e-4)
    assert "nearer its default" in faults(request("abc"))["/data/cells"]


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


FIT = {"type": "regression", "n": 50, "predictors": 3, "r_squared": 0.3}
SQUARES = TABLE["sums_of_squares"]
IMPOSSIBLE = [[1, 0.9, 0.9, 0], [0.9, 1, -0.9, 0], [0.9, -0.9, 1, 0], [0, 0, 0, 1]]


@pytest.mark.parametrize(
    ("data", "pointer", "words"),
    [
        ({"type": "one_way_anova", "f": 1, "groups": 10, "n_per_group": 1}, "/n_per_group", "no residual"),
        (FIT | {"r_squared": 1}, "/r_squared", "no residual"),
        (FIT | {"n": 4}, "/n", "no residual"),
        (FIT | {"null_predictors": 1, "null_r_squared": 0.4}, "/null_r_squared", "cannot fit better"),
        (FIT | {"null_predictors": 1}, "/null_r_squared", "add it"),
        (MATRIX | {"correlations": IMPOSSIBLE}, "/correlations", "not positive definite"),
        (MATRIX | {"correlations": np.triu(IMPOSSIBLE).tolist()}, "/correlations/1/0", "symmetric"),
        (MATRIX | {"outcome": "scores"}, "/outcome", "'score'"),
        (CELLS | {"cells": CELLS["cells"][:3]}, "/cells", "drug = 'active', therapy = 'yes' is missing"),
        (CELLS | {"cells": CELLS["cells"] * 2}, "/cells/4", "twice"),
        (CELLS | {"cells": [cell | {"sd": 0} for cell in CELLS["cells"]]}, "/cells", "residual is zero"),
        (CELLS | {"cells": [cell | {"n": 1} for cell in CELLS["cells"]]}, "/cells", "no residual degrees"),
        (CELLS | {"cells": [cell | {"n": 0} for cell in CELLS["cells"]]}, "/cells/0/n", "1 or more"),
        (CELLS | {"factors": ["drug", "subject"]}, "/factors/1", "Rename"),
        (TABLE | {"subjects": 25}, "/subjects", "do not divide"),
        (TABLE | {"subjects": 2}, "/subjects", "no residual"),
        (TABLE | {"sums_of_squares": without(SQUARES, "group:time")}, "/sums_of_squares/group:time", "missing"),
        (TABLE | {"sums_of_squares": SQUARES | {"time:subject": 1}}, "/sums_of_squares/time:subject", "twice"),
        (TABLE | {"sums_of_squares": SQUARES | {"residual": 0}}, "/sums_of_squares", "residual is zero"),
    ],
)
def test_impossible_summaries(faults, data, pointer, words):
    assert words in faults({"data": data})[f"/data{pointer}"]


@pytest.mark.parametrize(
    ("request_", "pointer", "words"),
    [
        ({"data": FIT, "test": {"alternative": "less"}}, "/test/alternative", "no side"),
        ({"data": FIT, "hypotheses": [{"name": "a"}, {"name": "b"}]}, "/hypotheses", "two fixed models"),
        ({"data": CELLS, "test": {"prior_odds": 2}}, "/test/prior_odds", "two models"),
        ({"data": CELLS, "hypotheses": [{"name": "a", "terms": ["drugs"]}] * 2}, "/hypotheses/0/terms/0", "'drug'"),
    ],
)
def test_options_that_do_not_apply(faults, request_, pointer, words):
    assert words in faults(request_)[pointer]
