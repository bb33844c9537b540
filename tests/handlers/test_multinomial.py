import math
from itertools import permutations

import pytest
from scipy import special

from tests.reference.data_types.counts.multinomial import rising_chance


def ordered(counts, *orders, **more):
    data = {"type": "multinomial", "counts": counts, "labels": list(range(len(counts))), **more}
    claims = [{"name": f"order {at}", "constraints": [{"increasing": list(each)}]} for at, each in enumerate(orders)]
    return {"data": data, "hypotheses": [{"name": "free"}, *claims]}


def factors(answer):
    return [each["log_bayes_factor"] for each in answer["comparisons"]]


@pytest.mark.parametrize("concentration", [0.05, 1, 1e9])
@pytest.mark.parametrize("counts", [[3, 0, 0, 7], [50, 61, 48, 55], [10**9, 10**9 - 30_000, 5, 4]])
def test_the_chances_of_all_orders_sum_to_one(ask, counts, concentration):
    answer = ask(ordered(counts, *permutations(range(4)), concentration=concentration))
    assert special.logsumexp(factors(answer)) == pytest.approx(math.log(24), abs=1e-7)


@pytest.mark.parametrize("counts", [[60, 30, 8], [5000, 300, 4000, 0], [900, 0, 0, 0, 1]])
def test_a_contradicted_order_gets_its_own_small_number(ask, counts):
    expected = (rising_chance([count + 1 for count in counts]) * math.factorial(len(counts))).log()
    assert expected < -20
    assert factors(ask(ordered(counts, range(len(counts))))) == pytest.approx([float(expected)], abs=1e-6)


def test_a_billion_observations_against_an_order(ask):
    """A gamma variable of shape n + 1 lies below an exponential one with chance 2^−(n + 1)."""
    assert factors(ask(ordered([10**9, 0], [0, 1]))) == pytest.approx([-(10**9) * math.log(2)], rel=1e-13)


def test_one_of_many_is_the_rarest_and_one_the_commonest(ask):
    counts = [0, 0, *(3 + at % 5 for at in range(11))]
    others = [[each for each in range(13) if each != at] for at in range(13)]
    for orders in ([[at, rest] for at, rest in enumerate(others)], [[rest, at] for at, rest in enumerate(others)]):
        answer = ask(ordered(counts, *orders, concentration=0.4))
        assert special.logsumexp(factors(answer)) == pytest.approx(math.log(13), abs=1e-7)


def test_expected_may_be_in_any_unit(ask):
    found = [
        factors(ask({"data": {"type": "multinomial", "counts": [30, 8, 2], "expected": expected}}))
        for expected in ([0.75, 0.2, 0.05], [75, 20, 5], [30, 8, 2])
    ]
    ways = math.comb(40, 30) * math.comb(10, 8)
    truth = -math.log(math.comb(42, 2) * ways * 0.75**30 * 0.2**8 * 0.05**2)
    assert found == [pytest.approx([truth])] * 3


def test_doubtful_input_is_refused(ask, faults):
    data = {"type": "multinomial", "counts": [20, 15, 9, 44]}
    assert "sum of the others" in faults({"data": data})["/data/counts/3"]
    assert "sum of the others" in faults({"data": data | {"labels": [*"abc", "Total"]}})["/data/counts/3"]
    assert ask({"data": data, "confirm": ["total_row"]})["read_as"] == "multinomial, 88 observations in 4 categories"
    assert "`proportions`" in faults(ordered([4, 5], [0, 1], expected=[1, 3]))["/hypotheses"]
    assert "No label" in faults(ordered([4, 5], [1, 2]))["/hypotheses/1/constraints"]
    circle = ordered([4, 5], [0, 1])
    circle["hypotheses"][1]["constraints"].append({"increasing": [1, 0]})
    assert "contradict" in faults(circle)["/hypotheses/1/constraints"]
    tangle = ordered([1] * 40, [list(range(20)), list(range(20, 40))])
    assert "too many" in faults(tangle)["/hypotheses/1/constraints"]
