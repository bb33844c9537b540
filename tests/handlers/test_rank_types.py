import math

import numpy as np
import pytest

X, Y = [1.2, 3.4, 2.2, 5.1, 3.4, 0.7], [0.3, 2.2, 1.1, 0.9, 2.8]


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def groups(x=X, y=Y, **rest):
    return {"data": {"type": "mann_whitney", "x": list(x), "y": list(y)}, **rest}


def test_a_monotone_change_of_the_data_changes_nothing(ask):
    assert log_factor(ask(groups(np.exp(X), np.exp(Y)))) == log_factor(ask(groups()))


def test_swapping_the_groups_swaps_the_side(ask):
    greater, less = groups(test={"alternative": "greater"}), groups(Y, X, test={"alternative": "less"})
    assert log_factor(ask(greater)) == pytest.approx(log_factor(ask(less)), abs=1e-6)


def test_one_pair_has_a_normal_chance(ask):
    hypotheses = [{"name": str(value), "prior": {"type": "point", "value": value}} for value in (0, 1.3, -7)]
    found = [each["marginal_likelihood"] for each in ask(groups([2], [1], hypotheses=hypotheses))["hypotheses"]]
    assert found == pytest.approx([math.erfc(-value / 2) / 2 for value in (0, 1.3, -7)], rel=1e-6)


def test_counts_are_their_values(ask):
    counted = ask({"data": {"type": "mann_whitney", "counts": [[1, 0, 2, 3], [3, 0, 2, 0]]}})
    assert log_factor(counted) == log_factor(ask(groups([1, 3, 3, 4, 4, 4, None], [1, 1, 1, 3, 3])))


def test_differences_tie_as_they_were_written(ask):
    pairs = {"type": "signed_rank", "x": [100000.3, 0.5, 0.3, 0.1 + 0.2, 7], "y": [100000.1, 0.7, 0.3, 0.3, None]}
    answer = ask({"data": pairs})
    assert answer["read_as"] == "signed_rank, paired, 4 pairs: 1 above, 1 below and 2 equal"
    assert log_factor(answer) == log_factor(ask({"data": {"type": "signed_rank", "x": [2, -2, 0, 0]}}))


def test_earlier_ranks_update_the_prior(ask):
    first, second = groups()["data"], groups([4, 6, 3], [1, 5])["data"]
    both = log_factor(ask({"data": {"type": "pooled", "studies": [first, second]}}))
    in_turn = log_factor(ask({"data": first})) + log_factor(ask({"data": second, "given": first}))
    assert both == pytest.approx(in_turn, abs=3e-6)


@pytest.mark.parametrize(
    ("request_", "pointer", "word"),
    [
        (groups(test={"null_interval": [-3, 3]}), "/test/units", "latent"),
        (groups(test={"prior": {"type": "normal", "mean": 50, "sd": 0.5}}), "/hypotheses", "standard deviations"),
        (groups([None], Y), "/data/x", "no value"),
        (
            {"data": {"type": "mann_whitney", "counts": [[1, 2, 3, 6], [2, 2, 1, 5]]}},
            "/data/counts",
            "sum of the other",
        ),
        ({"data": {"type": "mann_whitney", "x": X, "y": X, "paired": True}}, "/data/paired", "signed_rank"),
        ({"data": {"type": "signed_rank", "x": X, "y": Y}}, "/data/y", "mann_whitney"),
    ],
)
def test_what_could_mean_something_else_is_refused(faults, request_, pointer, word):
    assert word in faults(request_)[pointer]


@pytest.mark.parametrize("kind", ["mann_whitney", "t_test"])
def test_codes_of_groups_are_not_taken_for_a_group(ask, faults, kind):
    outcome, codes = [21.0, 22.8, 18.7, 18.1, 14.3, 24.4, 19.2, 17.8], [1, 1, 0, 0, 0, 1, 0, 0]
    assert "codes" in faults({"data": {"type": kind, "x": outcome, "y": codes}})["/data/y"]
    assert "codes" in faults({"data": {"type": kind, "x": codes, "y": outcome}})["/data/x"]
    assert "8 and 8" in ask({"data": {"type": kind, "x": outcome, "y": codes}, "confirm": ["group_codes"]})["read_as"]


def test_priors_with_most_of_their_mass_too_near_0_for_a_double(ask):
    gamma = {"type": "gamma", "shape": 0.01, "rate": 1e6, "negative": True}
    wide = gamma | {"rate": 1e-6}
    priors = {"H0": {"type": "point", "value": 0}, "H1": gamma, "H2": wide}
    data = {"type": "mann_whitney", "x": [12, 31, 18, 44, 27, 95, 23], "y": [9, 14, 11, 25, 8, 16]}
    answer = ask({"data": data, "hypotheses": [{"name": name, "prior": each} for name, each in priors.items()]})
    narrow, spread = (each["bayes_factor"] for each in answer["comparisons"])
    assert narrow == pytest.approx(1, abs=1e-6)
    # The data speak against every δ below 0, and (1e-6·x)^0.01 / Γ(1.01) of the wide prior lies within x of 0.
    assert 0.99 * 1e-9**0.01 / math.gamma(1.01) < spread < 1e-5**0.01 / math.gamma(1.01)


def test_a_point_null_gains_no_support_from_its_own_data(ask):
    data = {"type": "signed_rank", "x": [7, 9, 6, 8, 10, 7, 12, 8], "y": [5, 6, 6, 9, 6, 4, 7, 7]}
    assert ask({"data": data}, "posterior")["posteriors"][0]["support_intervals"] == []
