"""Bayes factors from marginal likelihoods, with a check of their numerical accuracy."""

import math
from typing import NamedTuple

from service.numerics.arrays import Flags, Floats, Indices
from service.numerics.log_value import LogValue

_LARGEST_RELATIVE_ERROR = 1e-3
# A factor of exactly 10 must not fall short of that threshold through rounding.
_TIE = 1e-12


class Verdict(NamedTuple):
    """One comparison of two hypotheses, or arrays of comparisons."""

    log_bayes_factor: Floats
    """±inf where one hypothesis is ruled out, and NaN where both are."""
    error: Floats
    is_sound: Flags
    direction: Indices
    """1 for the numerator, −1 for the denominator, 0 for neither."""

    def reaches(self, threshold: float) -> Flags:
        return abs(self.log_bayes_factor) >= math.log(threshold) - _TIE

    def conclusion(self, threshold: float) -> Indices:
        """1 where the Bayes factor is at least the threshold, −1 where it is at most its inverse, and else 0."""
        return self.direction * self.reaches(threshold)


def _is_accurate(value: Floats, error: Floats, allowed: float) -> Flags:
    return ((error <= allowed) | (error <= _LARGEST_RELATIVE_ERROR * abs(value))) & (error < math.inf)


def judge(numerator: LogValue, denominator: LogValue, allowed: float = _LARGEST_RELATIVE_ERROR) -> Verdict:
    """Uses only operators, so that it accepts both arrays and Python floats, which are faster for one request."""
    value, error = numerator.minus(denominator)
    both_ruled_out = value != value
    sound = _is_accurate(*numerator, allowed) & _is_accurate(*denominator, allowed)
    sound &= _is_accurate(value, error, allowed) | both_ruled_out
    return Verdict(value, error * (abs(value) < math.inf), sound, (value > error) * 1 - (value < -error) * 1)
