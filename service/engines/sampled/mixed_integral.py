"""The likelihood with the random effects integrated out, for many values of the other parameters at once."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from service.engines.sampled.families import RowFamily
from service.engines.sampled.mixed_design import Effects, RandomDesign
from service.engines.sampled.mixed_rules import Rule, Uniforms
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import log_sum_exp

_MOST_STEPS = 60
_JITTER = 1 + 1e-10
"""Inflates diagonals, so that rounding cannot make them indefinite. It moves the nodes, but not the integral."""
_MOST_CURVATURE = 1e100
_WIDEST_SMOOTHING = 1.5


class Given(NamedTuple):
    """What the integral is conditional on. The first axis is the points."""

    predictor: Floats
    parameters: Floats
    inner_precisions: Floats
    outer_precisions: Floats

    def take(self, some: Indices) -> "Given":
        return Given._make(each[some] for each in self)


class Values(NamedTuple):
    """A number for each random effect, at each point."""

    inner: Floats
    outer: Floats


def _times(matrices: Floats, vectors: Floats) -> Floats:
    """For many tiny matrices, a sum of columns is several times as fast as a matrix product."""
    if 0 < vectors.shape[-1] <= 2:
        return reduce(np.add, (matrices[..., at] * vectors[..., at, None] for at in range(vectors.shape[-1])))
    return (matrices @ vectors[..., None])[..., 0]


def _inverse_root(matrices: Floats) -> Floats:
    """The upper triangular R for which RR′ is the inverse."""
    size = matrices.shape[-1]
    if size > 8:  # NumPy has no triangular inverse, and its general one is five times as slow
        factors = np.linalg.cholesky(matrices).reshape(-1, size, size)
        return np.array([lapack.dtrtri(each.T)[0] for each in factors]).reshape(matrices.shape)
    # LAPACK's overhead for each small matrix is far more than this, which is Gram–Schmidt on all of them at once.
    roots = np.zeros_like(matrices)
    roots[..., 0:1, 0:1] = matrices[..., 0:1, 0:1] ** -0.5
    for at in range(1, size):
        overlaps = _times(roots[..., :at, :at].mT, matrices[..., at, :at])
        scales = (matrices[..., at, at] - np.einsum("...i,...i->...", overlaps, overlaps)) ** -0.5
        roots[..., :at, at], roots[..., at, at] = -_times(roots[..., :at, :at], overlaps) * scales[..., None], scales
    return roots


def _information(effects: Effects, curvature: Floats, precisions: Floats) -> Floats:
    size = precisions.shape[-1]
    matrices, diagonal = effects.products.totals(curvature).reshape(*precisions.shape, size), np.arange(size)
    matrices[..., diagonal, diagonal] = (matrices[..., diagonal, diagonal] + precisions) * _JITTER
    return matrices


class Covariance(NamedTuple):
    """Outer effects are `outer`·y, and inner ones are `inner`·(z − `coupling`·`outer`·y), for standard normal y, z."""

    inner: Floats
    outer: Floats
    coupling: Floats
    """Shape (points, clusters, blocks × inner effects, outer effects)."""

    def times(self, gradient: Values) -> Values:
        whitened = _times(self.inner.mT, gradient.inner)
        left = gradient.outer - _times(self.coupling.mT, whitened.reshape(self.coupling.shape[:-1]))
        outer = _times(self.outer, _times(self.outer.mT, left))
        return Values(_times(self.inner, whitened - _times(self.coupling, outer).reshape(whitened.shape)), outer)


class Approximation(NamedTuple):
    """A normal approximation to the conditional posterior of the random effects."""

    given: Given
    centre: Values
    covariance: Covariance


def _log_constant(roots: Floats, precisions: Floats) -> Floats:
    """The log of the nodes' Jacobian times the prior's normalising constant, but for its powers of 2π."""
    return np.log(np.einsum("...ii->...i", roots) ** 2 * precisions).sum(axis=-1) / 2


def _log_prior(effects: Floats, precisions: Floats) -> Floats:
    return np.einsum("...i,...i->...", effects * precisions, effects) / -2


@dataclass(frozen=True)
class RandomIntegral:
    family: RowFamily
    design: RandomDesign

    def given(self, predictor: Floats, parameters: Floats, log_sds: Floats) -> Given:
        # Beyond the clip, the likelihood no longer changes or the prior is 0.
        precisions = np.column_stack([np.exp(-2 * np.clip(log_sds, -30, 15)), np.ones(len(log_sds))])
        return Given(
            predictor, parameters, precisions[:, self.design.inner.terms], precisions[:, self.design.outer.terms]
        )

    def _spend_on_rows(self, points: int) -> None:
        spend(CALL / 2 + points * (self.design.rows * (1 + self.family.cost) / 2 + 3 * self.design.inner.terms.size))

    def _random_part(self, effects: Values) -> Floats:
        inner = self.design.inner.columns.to_rows(effects.inner)
        return inner + self.design.outer.columns.to_rows(effects.outer) if effects.outer.size else inner

    def _covariance(self, given: Given, curvature: Floats) -> Covariance:
        design, curvature = self.design, np.minimum(curvature, _MOST_CURVATURE)
        points, clusters, blocks, width = given.inner_precisions.shape
        size = given.outer_precisions.shape[-1]
        self._spend_on_rows(2 * points)
        spend(2 * CALL + points * design.size * (1 + size / 200))
        inner = _inverse_root(_information(design.inner, curvature, given.inner_precisions))
        cross = design.cross_products.totals(curvature).reshape(points, clusters, blocks, width, size)
        coupling = (inner.mT @ np.ascontiguousarray(cross)).reshape(points, clusters, blocks * width, size)
        schur_complement = _information(design.outer, curvature, given.outer_precisions) - coupling.mT @ coupling
        return Covariance(inner, _inverse_root(schur_complement), coupling)

    def _step(self, at: Approximation, slope: Floats) -> tuple[Values, Floats]:
        """Newton's step from the centre, and the largest change that it would make to a row's predictor."""
        given, (inner, outer), covariance = at
        gradient = Values(
            self.design.inner.columns.totals(slope).reshape(inner.shape) - given.inner_precisions * inner,
            self.design.outer.columns.totals(slope).reshape(outer.shape) - given.outer_precisions * outer,
        )
        step = covariance.times(gradient)
        changes = abs(self._random_part(step)).max(axis=1)
        # In every family, the log of a row's curvature changes no faster than its predictor. So a step that is
        # shortened like this always climbs, and needs no line search.
        lengths = (1 + np.log(np.maximum(changes, 1))) / np.maximum(changes, 1)
        return Values(inner + (step.inner.T * lengths).T, outer + (step.outer.T * lengths).T), changes

    def approximation(self, given: Given, start: Values, last_change: float) -> Approximation:
        """Newton's method goes from `start` until no predictor moves by `last_change`. The last covariance is kept."""
        found, active = self._newton(given, start, last_change)
        for _ in range(_MOST_STEPS):
            if not len(active):
                break
            effects = Values._make(each[active] for each in found.centre)
            some, far = self._newton(given.take(active), effects, last_change)
            for whole, part in zip((*found.centre, *found.covariance), (*some.centre, *some.covariance), strict=True):
                whole[active] = part
            active = active[far]
        predictor = given.predictor + self._random_part(found.centre)
        slope, curvature = self.family.row_derivatives(predictor, given.parameters)
        if start.outer.size:
            slope = self._expected_slope(found, predictor, curvature)
        return found._replace(centre=self._step(found, slope)[0])

    def _newton(self, given: Given, effects: Values, last_change: float) -> tuple[Approximation, Indices]:
        """One step, and the points that need another."""
        rows = self.family.row_derivatives(given.predictor + self._random_part(effects), given.parameters)
        here = Approximation(given, effects, self._covariance(given, rows.curvature))
        centre, changes = self._step(here, rows.slope)
        # A further step with this covariance leaves an error of about changes³/2, which must be within an effect's sd.
        is_far = changes > np.minimum(last_change, (1 + rows.curvature.sum(axis=1)) ** (-1 / 6))
        return here._replace(centre=centre), np.flatnonzero(is_far)

    def _expected_slope(self, at: Approximation, predictor: Floats, curvature: Floats) -> Floats:
        """Each row's slope, averaged over its predictor's mode ± sd. A step on it goes from the mode towards the mean.

        With many blocks, the outer effects' joint mode lies several sds from their mean.
        """
        self._spend_on_rows(3 * len(predictor))
        inner, outer, _ = at.covariance
        variances = self.design.inner.products.to_rows(inner @ inner.mT)
        variances += self.design.outer.products.to_rows(outer @ outer.mT)
        # That sum omits the two parts' negative covariance, which nearly cancels it where a row has much information.
        variances /= 1 + variances * curvature
        sds = np.sqrt(np.clip(variances, 0, _WIDEST_SMOOTHING**2))
        above, below = (self.family.row_derivatives(predictor + each, at.given.parameters) for each in (sds, -sds))
        return (above.slope + below.slope) / 2

    def block_logs(self, at: Approximation, shift: Floats, rule: Rule, uniforms: Uniforms) -> Floats:
        """Each block's log integral, with the outer effects at their centre plus `shift`."""
        (given, centre, covariance), design, logs = at, self.design, []
        predictor, shape = given.predictor, centre.inner.shape
        moved = centre.inner
        if shift.size:
            predictor = predictor + design.outer.columns.to_rows(centre.outer + shift)
            moved = moved - _times(covariance.inner, _times(covariance.coupling, shift).reshape(shape))
        for node, log_weights in rule.nodes(shape, uniforms):
            self._spend_on_rows(len(predictor))
            effects = moved + _times(covariance.inner, node)
            rows = self.family.row_logs(predictor + design.inner.columns.to_rows(effects), given.parameters)
            totals = design.membership.totals(rows).reshape(shape[:-1])
            logs.append(totals + _log_prior(effects, given.inner_precisions) + log_weights)
        return log_sum_exp(np.array(logs)) + _log_constant(covariance.inner, given.inner_precisions)

    def cluster_logs(self, at: Approximation, inner: Rule, outer: Rule, uniforms: Uniforms) -> Floats:
        """The log of an unbiased estimate of each cluster's integral. Shape (points, clusters)."""
        (given, centre, covariance), logs = at, []
        for node, log_weights in outer.nodes(centre.outer.shape, uniforms):
            shift = _times(covariance.outer, node)
            blocks = self.block_logs(at, shift, inner, uniforms).sum(axis=-1)
            logs.append(blocks + _log_prior(centre.outer + shift, given.outer_precisions) + log_weights)
        return log_sum_exp(np.array(logs)) + _log_constant(covariance.outer, given.outer_precisions)
