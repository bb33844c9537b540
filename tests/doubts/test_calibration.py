"""A small run of `benchmarks.calibration`."""

import pytest
from scipy import stats

from benchmarks.calibration.shapes import SHAPES
from benchmarks.calibration.user import MOST_CLAIMS, MOST_QUESTIONS, tally

SAMPLES = 30


def most(rate):
    """The count that a true rate on the target exceeds in one run of a hundred."""
    return stats.binom.isf(0.01, SAMPLES, rate)


@pytest.mark.parametrize("shape", [each for each in SHAPES if not each.has_effect], ids=lambda shape: shape.name)
def test_no_effect_is_claimed(shape):
    found = tally(shape, SAMPLES, seed=1)
    assert found.claims <= most(MOST_CLAIMS), found
    if shape.is_sound:
        assert found.questioned <= most(MOST_QUESTIONS), found
    assert found.unanswered == 0, found
