"""The eight models of publication bias. Nothing is integrated in closed form: every parameter is sampled.

Each parameter is its prior's quantile at Φ(z), so that z has a standard normal prior.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from tests.reference.data_types.synthesis.review import TAU_SCALE, Review
from tests.reference.data_types.synthesis.unbiased import Model
from tests.reference.mixture_sampling import SampledMean


class Bias(NamedTuple):
    weight: float
    cuts: tuple[float, ...] = ()
    sides: int = 1
    power: int = 0  # of the standard error that is added to the mean


BIASES = (
    *(Bias(1 / 24, cuts, sides=2) for cuts in ((0.05,), (0.05, 0.1))),
    *(Bias(1 / 24, cuts) for cuts in ((0.05,), (0.025, 0.05), (0.05, 0.5), (0.025, 0.05, 0.5))),
    Bias(1 / 8, power=1),
    Bias(1 / 8, power=2),
)


def marginal(review: Review, model: Model, bias: Bias) -> SampledMean:
    effect, varies, names = model
    # Studies with the same standard error and moderators differ only in their estimates.
    rows = np.column_stack([review.errors, review.columns(names)])
    rows, group, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    errors, columns, group = rows[:, 0], rows[:, 1:], group.ravel()
    centres = np.bincount(group, review.estimates) / counts
    squares = np.bincount(group, (review.estimates - centres[group]) ** 2)
    critical = -special.ndtri(np.array(bias.cuts) / bias.sides)
    scores = review.estimates / review.errors
    misses = ((abs(scores) if bias.sides == 2 else scores)[:, None] <= critical).sum(axis=0)
    sizes = [effect, varies, columns.shape[1], bias.power > 0, len(bias.cuts)]

    def log_likelihood(points: np.ndarray) -> np.ndarray:
        mu, tau, slopes, b, steps = np.split(points, np.cumsum(sizes[:-1]), axis=1)
        means = slopes @ columns.T
        if effect:
            means += review.scale * (mu if review.prior == "normal" else np.sign(mu) / _tan(2 * special.ndtr(-abs(mu))))
        if bias.power:
            means += (1 if bias.power == 1 else 5 / review.unit) * _tan(special.ndtr(b)) * errors**bias.power
        variances = errors**2 + ((TAU_SCALE * review.unit / special.log_ndtr(tau)) ** 2 if varies else 0)
        deviance = counts * np.log(2 * math.pi * variances) + (squares + counts * (centres - means) ** 2) / variances
        if not bias.cuts:
            return -deviance.sum(axis=1) / 2
        # Running sums of a Dirichlet(1) are ordered uniforms. Each is the last times the largest of those left.
        log_ratios = special.log_ndtr(steps) / np.arange(len(bias.cuts), 0, -1)
        log_chances = np.cumsum(log_ratios, axis=1)
        rises = np.exp(log_chances - log_ratios) * -np.expm1(log_ratios)
        expected, sds = np.exp(log_chances[:, -1:]), np.sqrt(variances)
        for rise, cut in zip(rises.T, critical, strict=True):
            for side in (1, -1)[: bias.sides]:
                expected = expected + rise[:, None] * special.ndtr((side * means - cut * errors) / sds)
        return log_ratios @ misses - np.log(expected) @ counts - deviance.sum(axis=1) / 2

    return SampledMean(log_likelihood, sum(sizes))


def _tan(share: np.ndarray) -> np.ndarray:
    """The half-Cauchy's quantile."""
    return np.tan(math.pi / 2 * share)
