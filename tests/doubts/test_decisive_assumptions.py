"""Weak evidence of a mistake is asked about only where the conclusion rests on it."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.calibration.user import follow


@pytest.mark.parametrize(("f", "reasons"), [(1, []), (11, ["independence"]), (60, [])])
def test_six_animals_that_hardly_cluster(f, reasons):
    """The animals' F(4, 54) is 2.3, with a p of 0.07. `f` is the diet's sum of squares, over the error variance."""
    animal = np.repeat(np.arange(6), 10)
    y = np.tile([-1, 1], 30) * 0.9**0.5 + (animal % 3 - 1) * 0.23**0.5 + (animal // 3) * (f / 15) ** 0.5
    table = {"y": y.tolist(), "diet": ["a"] * 30 + ["b"] * 30, "animal": (animal + 1).tolist()}
    assert follow({"type": "linear_model", "formula": "y ~ diet", "table": table})[1] == reasons


@pytest.mark.parametrize(("shift", "reasons"), [(0.5, []), (2.2, ["variances"])])
def test_a_group_of_three_as_a_t_test_and_as_a_formula(shift, reasons):
    x, y = [shift - 1.2, shift, shift + 1.2], stats.norm.ppf((np.arange(40) + 0.5) / 40).tolist()
    table = {"y": x + y, "group": ["a"] * 3 + ["b"] * 40}
    assert follow({"type": "t_test", "x": x, "y": y})[1] == reasons
    assert follow({"type": "linear_model", "formula": "y ~ group", "table": table})[1] == reasons
