import pytest
from pytest import approx
from scipy import stats

X = [12.1, 9.8, 11.4, 13.0, 10.2, 12.7]
Y = [11.0, 9.9, 10.1, 12.2, 9.1, 10.4]
GROUPS = {"mean1": 5.9, "sd1": 1.2, "n1": 14, "mean2": 4.8, "sd2": 2.1, "n2": 33}


@pytest.mark.parametrize(
    ("form", "t", "sizes"),
    [
        ({"x": X, "mu": 11}, stats.ttest_1samp(X, 11).statistic, {"n1": 6}),
        ({"x": X, "y": Y[:4]}, stats.ttest_ind(X, Y[:4]).statistic, {"n1": 6, "n2": 4}),
        ({"x": X, "y": Y, "paired": True}, stats.ttest_rel(X, Y).statistic, {"n1": 6}),
        ({"x": [1e15 + 1, 1e15 + 2, 1e15 + 4], "mu": 1e15}, stats.ttest_1samp([1, 2, 4], 0).statistic, {"n1": 3}),
        (GROUPS, stats.ttest_ind_from_stats(*GROUPS.values()).statistic, {"n1": 14, "n2": 33}),
        ({"mean1": 7, "n1": 1, "mean2": 4, "sd2": 2, "n2": 3}, 1.5 * 0.75**0.5, {"n1": 1, "n2": 3}),
        ({"mean1": 104, "sd1": 12, "n1": 36, "mu": 100}, 2, {"n1": 36}),
        ({"d": 0.5, "n1": 32, "n2": 32}, 2, {"n1": 32, "n2": 32}),
    ],
)
def test_every_form_comes_down_to_t(ask, form, t, sizes):
    def log_factor(data):
        answer = ask({"data": {"type": "t_test", **data}, "test": {"alternative": "greater"}})
        return answer["comparisons"][0]["log_bayes_factor"]

    assert log_factor(form) == approx(log_factor({"t": float(t), **sizes}), abs=1e-12)


@pytest.mark.parametrize(
    ("data", "test", "expected"),
    [
        # High-precision quadrature over the effect size. BayesFactor 0.9.12-4.4 is wrong past |t| = 5.
        ({"t": 5.665639387, "n1": 100}, {"alternative": "less"}, -4.038787743495611),
        ({"t": 2, "n1": 51080, "n2": 51079}, {}, -2.9536243725653737),
        ({"t": 2, "n1": 30, "n2": 30}, {"scale": 0.33}, 0.48792535190862063),
        ({"t": 3.7027, "n1": 24}, {}, 3.4173201227337318),
    ],
)
def test_reference_values(ask, data, test, expected):
    (comparison,) = ask({"data": {"type": "t_test", **data}, "test": test})["comparisons"]
    assert comparison["log_bayes_factor"] == approx(expected, abs=1e-10)
