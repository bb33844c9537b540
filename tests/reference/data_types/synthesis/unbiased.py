"""The models with no publication bias, on a grid of log τ and logit ρ.

At each ρ, one eigendecomposition of the dense covariance serves every τ. The moderators' coefficients and the mean
are then integrated in closed form.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special, stats

from tests.reference.data_types.synthesis.review import TAU_SCALE, Review

GRID_ERROR = 1e-6
# Whether there is an effect, whether there is heterogeneity, and the moderators.
Model = tuple[bool, bool, tuple[str, ...]]


def log_marginals(review: Review, subsets: list[tuple[str, ...]]) -> dict[Model, float]:
    step, scale = min(0.15, 0.5 / math.sqrt(len(review.errors))), TAU_SCALE * review.unit
    widest = max(scale, abs(review.estimates).max(), review.errors.max())
    taus = np.exp(np.arange(math.log(scale) - 7, math.log(widest) + 10, step))
    log_weights = np.log(step * scale / taus) - scale / taus
    fixed, random = [], []
    for log_weight, rotation, eigenvalues in _shares(review, min(0.2, 6 * step)):
        precisions = 1 / (1 + np.append(0, taus)[:, None] ** 2 * eigenvalues)
        common = np.log(precisions).sum(axis=1) / 2 - np.log(math.sqrt(2 * math.pi) * review.errors).sum()
        logs = common + np.array([_given_variances(review, names, rotation, precisions) for names in subsets])
        fixed = logs[..., 0]
        random.append(log_weight + special.logsumexp(logs[..., 1:] + log_weights, axis=-1))
    found = {False: fixed, True: special.logsumexp(random, axis=0)}
    return {
        (effect, varies, names): float(found[varies][at][int(effect)])
        for varies in found
        for at, names in enumerate(subsets)
        for effect in (False, True)
    }


def _shares(review: Review, step: float) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each ρ: its log weight, and a map under which the covariance is 1 + τ²·eigenvalues."""
    inverse = np.diag(1 / review.errors)
    if review.clusters is None:
        yield 0.0, inverse, review.errors**-2
        return
    for node in np.arange(-8, 8, step):
        logit = 3 * math.sinh(node / 3)
        shared, own = special.expit(logit), special.expit(-logit)
        rotation, eigenvalues = np.zeros_like(inverse), np.zeros(len(inverse))
        for cluster in np.unique(review.clusters):
            (rows,) = np.nonzero(review.clusters == cluster)
            # Singular values of a square root keep the small eigenvalues accurate.
            root = np.column_stack([math.sqrt(own) * np.eye(len(rows)), np.full(len(rows), math.sqrt(shared))])
            vectors, singular, _ = np.linalg.svd(root / review.errors[rows, None], full_matrices=False)
            rotation[rows[:, None], rows], eigenvalues[rows] = vectors.T / review.errors[rows], singular**2
        yield math.log(step * math.cosh(node / 3) * shared * own), rotation, eigenvalues


def _given_variances(review: Review, names: tuple[str, ...], rotation: np.ndarray, precisions: np.ndarray) -> list:
    """The logs with no effect and with one, at each τ, less the terms that all models share."""
    columns = np.column_stack([review.columns(names), np.ones(len(rotation)), review.estimates])
    size = columns.shape[1] - 2
    # The coefficients' prior is a further row for each. Two rows of zeros keep the triangle square.
    prior = np.tile(np.diag([1.0] * size + [0, 0]), (len(precisions), 1, 1))
    triangle = np.linalg.qr(np.hstack([np.sqrt(precisions)[..., None] * (rotation @ columns), prior]), mode="r")
    diagonal = abs(triangle.diagonal(axis1=1, axis2=2))
    mean, se = triangle[:, -2, -1] / triangle[:, -2, -2], 1 / diagonal[:, -2]
    at_best = -np.log(diagonal[:, :size]).sum(axis=1) - diagonal[:, -1] ** 2 / 2
    if review.prior == "cauchy":
        convolved = np.log(special.voigt_profile(mean, se, review.scale))
    else:
        convolved = stats.norm.logpdf(mean, 0, np.hypot(se, review.scale))
    return [at_best - (mean / se) ** 2 / 2, at_best + np.log(math.sqrt(2 * math.pi) * se) + convolved]
