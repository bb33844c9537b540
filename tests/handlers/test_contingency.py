from itertools import product

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import stats

TABLES = [np.reshape(cells, (2, 2)) for cells in product(range(5), repeat=4) if sum(cells) == 4]
FIXED = {
    "joint": lambda table: True,
    "rows": lambda table: table[0].sum() == 1,
    "columns": lambda table: table[:, 0].sum() == 0,
    "hypergeometric": lambda table: table[0].sum() == table[:, 0].sum() == 2,
}


def marginals(ask, table, sampling, concentration):
    data = {"type": "contingency", "table": table.tolist(), "sampling": sampling, "concentration": concentration}
    return np.array([each["marginal_likelihood"] for each in ask({"data": data})["hypotheses"]])


@pytest.mark.parametrize("concentration", [1, 2.5, 1e9])
@pytest.mark.parametrize("sampling", FIXED)
def test_the_tables_that_a_plan_allows_sum_to_one(ask, sampling, concentration):
    total = sum(marginals(ask, table, sampling, concentration) for table in filter(FIXED[sampling], TABLES))
    assert total == approx(1, abs=1e-12)


@pytest.mark.parametrize("concentration", [1 + 1e-9, 7.3, 640053.17, 1e9])
@pytest.mark.parametrize(
    "table", [[[1, 4], [8, 1215]], [[0, 1], [1, 999_998]], [[3, 990_000], [70, 2]], [[900, 20], [5, 700]]]
)
def test_a_lopsided_table_with_fixed_margins_keeps_its_digits(ask, table, concentration):
    (a, b), (c, d) = table
    with mpmath.workdps(50):
        shape = mpmath.mpf(concentration)
        weights = {
            move: mpmath.fprod(mpmath.rf(shape, y) / mpmath.fac(y) for y in (a + move, b - move, c - move, d + move))
            for move in range(-min(a, d), min(b, c) + 1)
        }
        expected = float(mpmath.log(weights[0] / mpmath.fsum(weights.values())))
    data = {"type": "contingency", "table": table, "sampling": "hypergeometric", "concentration": concentration}
    found = ask({"data": data})["hypotheses"][1]
    assert abs(found["log_marginal_likelihood"] - expected) <= found["numerical_error"] < 1e-12 * max(1, -expected)


def test_poisson_sampling_adds_a_negative_binomial_total(ask):
    table = np.array([[4, 9, 0], [8, 2, 7]])
    rate = 6 * 1.5 / 30
    expected = stats.nbinom.pmf(30, [6 * 1.5 - 2, 6 * 1.5], rate / (1 + rate))
    assert marginals(ask, table, "poisson", 1.5) / marginals(ask, table, "joint", 1.5) == approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"table": [[0, 0], [0, 0]]}, "/data/table", "no data"),
        ({"table": [[1, 2], [3, 4, 5]]}, "/data/table/1", "as many"),
        ({"table": [[1, 2, 3], [4, 5, 6]], "sampling": "hypergeometric"}, "/data/sampling", "2×2"),
        (
            {"table": [[10**6, 1], [1, 1]], "sampling": "hypergeometric", "concentration": 2},
            "/data/concentration",
            "1e6",
        ),
        ({"sampling": None}, "/data/sampling", "required"),
    ],
)
def test_impossible_tables(faults, change, pointer, words):
    data = {"type": "contingency", "table": [[1, 2], [3, 4]], "sampling": "rows"}
    assert words in faults({"data": data | change})[pointer]


@pytest.mark.parametrize("sampling", ["joint", "rows", "columns", "poisson", "hypergeometric"])
def test_a_curve_over_the_concentration_equals_single_requests(ask, sampling):
    table, values = np.array([[14, 0], [5, 21]]), [1, 1.5, 40]
    data = {"type": "contingency", "table": table.tolist(), "sampling": sampling}
    curve = ask({"data": data, "vary": {"values": values}}, "robustness")["robustness"]["log_bayes_factors"]
    assert curve == approx([np.diff(np.log(marginals(ask, table, sampling, each)))[0] for each in values], abs=1e-12)
