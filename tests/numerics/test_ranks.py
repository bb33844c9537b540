"""The chance of an order, against sums and closed forms that share nothing with the chain."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import integrate, special, stats

from service.numerics.budget import limited_to
from service.numerics.ranks.chain import log_chances
from service.numerics.ranks.ranking import Ranking

SHIFTS = np.array([-6, -1.5, 0.2, 3])
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def ranking(plus, minus, **rest):
    return Ranking(np.array(plus), np.array(minus), **rest)


@pytest.mark.parametrize("is_folded", [False, True])
@pytest.mark.parametrize(("size", "distinct"), [(30, 10**6), (2000, 10**6), (300, 40), (2000, 6), (60, 3)])
def test_without_a_shift_every_order_is_as_likely(rng, size, distinct, is_folded):
    _, places = np.unique(rng.integers(distinct, size=size), return_inverse=True)
    is_plus = rng.random(size) < 0.4
    counts = [np.bincount(places[kind], minlength=places.max() + 1) for kind in (is_plus, ~is_plus)]
    expected = special.gammaln(sum(counts) + 1).sum() - special.gammaln(size + 1) - is_folded * size * np.log(2)
    assert log_chances(ranking(*counts, is_folded=is_folded), np.zeros(1)) == pytest.approx([expected], abs=3e-8)


def test_the_chances_of_all_orders_sum_to_one():
    orders = (np.isin(np.arange(6), places) * 1 for places in combinations(range(6), 2))
    total = sum(np.exp(log_chances(ranking(each, 1 - each), SHIFTS)) for each in orders)
    assert total * 2 * 24 == pytest.approx(1, abs=1e-9)


def test_the_chances_of_all_signs_sum_to_one():
    signs = (np.array(each) for each in product((0, 1), repeat=3))
    total = sum(np.exp(log_chances(ranking(each, 1 - each, is_folded=True, unseen=2), SHIFTS)) for each in signs)
    assert total * 120 / 2 == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize(("low", "high"), [((3, 9), (8, 2)), ((0, 300), (500, 0)), ((200, 310), (290, 180))])
def test_two_blocks_are_one_integral(low, high):
    """Over the highest value of the lower block."""
    x = np.linspace(-16, 16, 200_001)
    for shift in SHIFTS:
        kinds = [(count, stats.norm(mean)) for count, mean in zip(low, (shift, -shift), strict=True) if count]
        hazard = np.logaddexp.reduce([np.log(count) + each.logpdf(x) - each.logcdf(x) for count, each in kinds])
        logs = hazard + sum(count * each.logcdf(x) for count, each in kinds)
        logs += high[0] * stats.norm.logsf(x, shift) + high[1] * stats.norm.logsf(x, -shift)
        expected = logs.max() + np.log(integrate.trapezoid(np.exp(logs - logs.max()), x))
        found = log_chances(ranking(*zip(low, high, strict=True)), np.array([shift]))
        assert found == pytest.approx([expected], abs=1e-7)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ((49_999, 1), (1, 49_999)),
        ((30_000, 20_000), (9_000, 41_000)),
        ((17_864, 6_222), (67_168, 7_747)),
        ((17_580, 26_785), (12_629, 42_008)),
    ],
)
def test_two_huge_blocks_are_one_integral_and_little_work(low, high):
    x = np.linspace(-8, 8, 40_001)
    for shift in (-3.5, -0.4, 0.1, 1.5):
        kinds = list(zip(low, high, (stats.norm(shift), stats.norm(-shift)), strict=True))
        logs = np.logaddexp(*(np.log(below) + each.logpdf(x) - each.logcdf(x) for below, _, each in kinds))
        logs += sum(below * each.logcdf(x) + above * each.logsf(x) for below, above, each in kinds)
        expected = special.logsumexp(logs) + np.log(16 / 40_000)
        with limited_to(3e7):
            found = log_chances(ranking(*zip(low, high, strict=True)), np.array([shift]))
        assert found == pytest.approx([expected], abs=1e-7)


def test_a_long_run_is_a_tie_of_one_kind():
    """The run goes value by value, and the tie in one step."""
    tied = log_chances(ranking([2, 150, 0, 3], [1, 0, 120, 1]), SHIFTS)
    runs = log_chances(ranking([2, *[1] * 150, *[0] * 120, 3], [1, *[0] * 150, *[1] * 120, 1]), SHIFTS)
    assert runs + special.gammaln([151, 121]).sum() == pytest.approx(tied, abs=1e-7)


def test_a_tie_that_holds_nearly_all_the_values_is_its_run():
    tied = log_chances(ranking([2, 4, 0, 6], [5, 1, 1200, 2]), SHIFTS)
    runs = log_chances(ranking([2, 4, *[0] * 1200, 6], [5, 1, *[1] * 1200, 2]), SHIFTS)
    assert runs + special.gammaln(1201) == pytest.approx(tied, abs=1e-7)
