"""A robustness curve from a few of its points, for marginal likelihoods that are costly and have only a few digits.

The log marginals are smooth in the log of a positive hyperparameter. They are computed on a grid through its own
value, and a quintic joins the six nearest points. Where a cubic disagrees with it, the grid is refined.
"""

from dataclasses import replace

import numpy as np

from service.handlers.model import Sensitivity
from service.numerics.arrays import Floats
from service.numerics.log_value import LogValue

_STEPS = (1 / 2, 1 / 4, 1 / 8, 1 / 16)
_TOLERANCE = 2e-3
"""For the difference between the quintic and the cubic, which is far above the quintic's error."""
_OFFSETS = np.arange(-2, 4)


def interpolated(sensitivity: Sensitivity) -> Sensitivity:
    """It is unchanged if its curve may have a peak that a grid would miss."""
    own, known = sensitivity.value, dict[float, Floats]()
    if own is None or own <= 0 or sensitivity.peaks or sensitivity.component_alone:
        return sensitivity

    def exact(values: Floats) -> Floats:
        """Shape (2, hypotheses, *values.shape). NaN where the prior does not allow a value."""
        new = sorted({own, *values.ravel().tolist()} - known.keys())
        if allowed := [value for value in new if not sensitivity.faults_at(value)]:
            logs = np.array(sensitivity.log_marginals(np.array(allowed)))
            known.update(zip(allowed, np.moveaxis(logs, 2, 0), strict=True))
        found = [known.setdefault(value, np.nan * known[own]) for value in values.ravel().tolist()]
        return np.stack(found, axis=-1).reshape(*known[own].shape, *values.shape)

    def at_values(values: Floats, level: int = 0) -> Floats:
        if level == len(_STEPS) or values.min() <= 0:
            return exact(values)
        cells, fractions = np.divmod(np.log(values / own) / _STEPS[level], 1)
        logs, errors = exact(own * np.exp((cells[:, None] + _OFFSETS) * _STEPS[level]))
        quintic = (logs * _lagrange(_OFFSETS, fractions)).sum(axis=2)
        difference = abs(quintic - (logs[:, :, 1:-1] * _lagrange(_OFFSETS[1:-1], fractions)).sum(axis=2))
        found = np.array([quintic, errors[:, :, 2:4].max(axis=2) + difference])
        if (is_rough := ~(difference <= _TOLERANCE).all(axis=0)).any():
            found[:, :, is_rough] = at_values(values[is_rough], level + 1)
        return found

    return replace(sensitivity, log_marginals=lambda values: LogValue(*at_values(values)))


def _lagrange(nodes: Floats, x: Floats) -> Floats:
    """The weights that interpolate a polynomial through the nodes at each x. Shape (x, nodes)."""
    return np.vander(x, len(nodes)) @ np.linalg.inv(np.vander(nodes))
