"""The positive orthant probability of a multivariate t, with small relative error even far in the tail.

Genz's separation of variables draws each coordinate from its truncated conditional. Botev's minimax exponential tilting
shifts those draws to reduce the variance, and the t's scale is tilted too. Any tilt gives an unbiased estimate.
"""

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend

_NEWTON_STEPS = 30


def _hazard(x: Floats) -> Floats:
    """φ(x) / (1 − Φ(x)), which is E[Z | Z > x]."""
    return np.sqrt(2 / np.pi) / special.erfcx(x / np.sqrt(2))


def _saddle_point(means: Floats, coupling: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The tilted bounds t that solve t + coupling·hazard(t) + means = 0, and their hazards."""
    bounds, identity = start.copy(), np.eye(means.shape[1])
    rows = np.arange(len(means))
    for _ in range(_NEWTON_STEPS):
        spend(CALL / 2 + 60 * len(rows) * len(identity))
        t = bounds[rows]
        hazard = _hazard(t)
        slope = np.where(t > 1e3, 1 - t**-2.0, np.clip(hazard * (hazard - t), 0, 1))
        residual = t + (coupling[rows] @ hazard[..., None])[..., 0] + means[rows]
        step = np.linalg.solve(identity + coupling[rows] * slope[:, None, :], residual[..., None])[..., 0]
        bounds[rows] = t - step
        rows = rows[(abs(step) > 1e-2).any(axis=1)]
        if not len(rows):
            break
    return bounds, _hazard(bounds)


def log_orthant(means: Floats, shapes: Floats, df: float, which: Indices, uniforms: Floats) -> Floats:
    """One log importance weight per row of `uniforms`, shape (draws, dimensions). `which` indexes each draw's t."""
    size = means.shape[1]
    roots = np.linalg.cholesky(shapes * (1 + 1e-13 * np.eye(size)))
    diagonal = roots.diagonal(axis1=1, axis2=2)
    means, roots = means / diagonal, roots / diagonal[..., None]
    coupling = roots @ roots.transpose(0, 2, 1) - np.eye(size)

    # t = normal / s, with df·s² chi-square. The log probability is about linear in s², with slope −`distance` / 2.
    bounds, multipliers = _saddle_point(means, coupling, -means)
    distance = np.maximum(-(multipliers * means).sum(axis=1), 0)
    typical = np.sqrt(df / (df + distance))[:, None]
    multipliers = _saddle_point(means * typical, coupling, bounds * typical)[1]
    tilts = np.einsum("nij,ni->nj", roots - np.eye(size), multipliers)

    spend(CALL + (200 + 60 * size) * len(which))
    gamma = special.gammaincinv(df / 2, uniforms[:, 0]) / (df / 2)
    logs = (df * np.log(typical[:, 0]))[which] + gamma * (distance * typical[:, 0] ** 2 / 2)[which]
    relative = np.sqrt(gamma)[:, None]
    lowers, tilts, roots = -(means * typical)[which] * relative, tilts[which] * relative, roots[which]
    for axis in range(size):
        log_tail = special.log_ndtr(tilts[:, axis] - lowers[:, axis])
        logs += log_tail
        if axis < size - 1:
            draw = tilts[:, axis] - special.ndtri_exp(log_tail + np.log(uniforms[:, axis + 1]))
            logs += tilts[:, axis] * (tilts[:, axis] / 2 - draw)
            lowers = lowers - roots[:, :, axis] * draw[:, None]
    return logs
