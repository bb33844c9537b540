"""Meta-regression with clusters: estimates ~ normal(μ + columns @ β, V), with β standard normal.

A cluster's block of V is diagonal plus rank one: seᵢ² + (1 − ρ)τ² on the diagonal, and ρτ² added everywhere.
Given τ and ρ, integrating out β leaves a normal curve in μ for each set of moderators.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from service.engines.meta.review import Review
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import EPSILON
from service.numerics.special import HALF_LOG_TWO_PI

_VALUES_AT_ONCE = 2**18
_MOST_CACHED = 2**21
_LARGEST = 1e140
"""Squares are finite below this, and under any prior allowed the likelihood is negligible above it."""


class Curves(NamedTuple):
    """Normal curves in μ: each is exp(`log_area`) times the density of normal(origin + `centre`, `sd`²)."""

    log_area: Floats
    centre: Floats
    sd: Floats
    rounding: Floats
    """An estimate of the rounding error in `log_area`."""


class MetaRegression:
    """Its methods take τ and logit ρ as 1-D arrays of nodes."""

    def __init__(self, review: Review) -> None:
        self.review, self.count = review, len(review.errors)
        # Centring on the most precise study avoids cancellation.
        self.origin = review.estimates[review.errors.argmin()]
        self._values = np.vstack([review.columns.T, np.ones(self.count), review.estimates - self.origin])
        self._size, self._known = len(self._values), dict[complex, Floats]()
        if (clusters := review.clusters) is not None:
            # Likewise within each cluster, where a column that is constant then becomes exactly 0.
            by_precision = np.lexsort((review.errors, clusters))
            self._anchors = self._values[:, by_precision[np.unique(clusters[by_precision], return_index=True)[1]]]
            self._values = self._values - self._anchors[:, clusters]
            members = sparse.csr_array((np.ones(self.count), (clusters, np.arange(self.count))))
            self._sum_by_cluster = sparse.vstack([members * each for each in (*self._values, np.ones(self.count))])

    def curves(self, tau: Floats, logit: Floats) -> Curves:
        """Each field has shape (sets, nodes). Hypotheses with one prior on τ share most nodes, so these are cached."""
        if len(self._known) * len(self.review.sets) > _MOST_CACHED:
            self._known.clear()
        nodes = (np.minimum(tau, _LARGEST) + 1j * logit).tolist()
        new = np.array([node for node in nodes if node not in self._known])
        for some in (new[block] for block in self._blocks(len(new))):
            self._known.update(zip(some.tolist(), np.moveaxis(self._curves(some.real, some.imag), 2, 0), strict=True))
        spend(len(nodes) * (30 + len(self.review.sets)))
        return Curves(*np.moveaxis(np.array([self._known[node] for node in nodes]), 0, 2))

    def coefficients(self, tau: Floats, logit: Floats, sets: Indices, weights: Floats) -> Floats:
        """Given μ, `weights` @ β is normal, with a mean that is linear in μ. Each node has its own set.

        Returns the mean at μ = `origin`, its slope in μ, and the sd, with shape (3, contrasts, nodes).
        """
        found = []
        for some in self._blocks(len(tau)):
            nodes, positions = np.unique(tau[some] + 1j * logit[some], return_inverse=True)
            products, has = self._products(nodes.real, nodes.imag)[0][positions], self.review.has_column[sets[some]]
            spend(len(has) * self._size**2 * (10 + self._size / 10))
            precision = products[:, :-2, :-2] * (has[:, :, None] & has[:, None]) + np.eye(self._size - 2)
            solved = np.linalg.solve(precision, weights.T * has[:, :, None])
            slope, mean = np.einsum("nck,ncj->jkn", solved, products[:, :-2, -2:])
            found.append([mean, -slope, np.sqrt(np.einsum("nck,kc->kn", solved, weights))])
        return np.concatenate(found, axis=2)

    def _blocks(self, nodes: int) -> list[slice]:
        step = _VALUES_AT_ONCE // (self._size * (self.count + self._size)) + 1
        return [slice(start, start + step) for start in range(0, nodes, step)]

    def _products(self, tau: Floats, logit: Floats) -> tuple[Floats, Floats]:
        """Z'V⁻¹Z, for Z = [columns, 1, estimates − origin], with shape (nodes, size, size); and log |V|."""
        spend(CALL + len(tau) * self.count * (1 + self._size / 2 + self._size**2 / 50))
        variance, has_clusters = np.minimum(tau, _LARGEST)[:, None] ** 2, self.review.clusters is not None
        own = variance * special.expit(-logit)[:, None] if has_clusters else variance
        weights = 1 / (self.review.errors**2 + own)
        products, log_determinant = (weights[:, None] * self._values) @ self._values.T, -np.log(weights).sum(axis=1)
        if not has_clusters:
            return products, log_determinant
        # The products about each cluster's weighted mean, plus those of the means, whose variance is 1/Σw + ρτ².
        sums = (self._sum_by_cluster @ weights.T).T.reshape(len(tau), self._size + 1, -1)
        sums, totals = sums[:, :-1], sums[:, -1:]
        shifts, shared = sums / totals, (variance * special.expit(logit)[:, None])[:, None]
        means, of_means = self._anchors + shifts, 1 / totals + shared
        products = (products - shifts @ sums.swapaxes(1, 2)) + (means / of_means) @ means.swapaxes(1, 2)
        return products, log_determinant + (np.log(totals) + np.log(of_means)).sum(axis=(1, 2))

    def _curves(self, tau: Floats, logit: Floats) -> Floats:
        """Each moderator in turn is left out or swept out, so the sets share their work and come in binary order."""
        products, log_determinant = self._products(tau, logit)
        spend(CALL + len(tau) * (8 * len(self.review.sets) + self._size**3))
        diagonal = iter(np.einsum("nii->in", products))
        left, log_determinant = np.moveaxis(products, 0, -1)[None], log_determinant[None]
        cancellation = self.count + products[:, -1, -1]
        for width in (columns.shape[1] for columns in self.review.moderators):
            swept, log_swept = left, log_determinant
            for _ in range(width):
                pivot = swept[:, :1, :1] + 1
                swept = swept[:, 1:, 1:] - swept[:, 1:, :1] * (swept[:, :1, 1:] / pivot)
                log_swept = log_swept + np.log(pivot[:, 0, 0])
                cancellation = cancellation + abs(next(diagonal) / pivot[-1, 0, 0])
            left, log_determinant = np.vstack([left[:, width:, width:], swept]), np.vstack([log_determinant, log_swept])
        sets = list(self.review.sets)
        (precision, product), (_, squares) = np.moveaxis(left[sets], 0, 2)
        centre = product / precision
        log_area = -0.5 * (log_determinant[sets] + np.log(precision) + squares - centre * product)
        rounding = 16 * EPSILON * (cancellation + abs(products[:, -2, -2] / precision) + abs(log_area))
        found = [log_area - (self.count - 1) * HALF_LOG_TWO_PI, centre, precision**-0.5, rounding]
        is_valid = np.isfinite(found).all(axis=0) & (tau < _LARGEST)
        return np.where(is_valid, found, np.array([-np.inf, 0, 1, np.inf])[:, None, None])
