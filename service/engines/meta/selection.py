"""Selection models, in which a study's chance of publication is a step function of its p value.

The cuts divide the studies into classes, from the least to the most favored. The chances are running sums of a
Dirichlet(1), so the ratio of the jth chance to the next is beta(j, 1), and the ratios are independent. The parameters
are the ratios' negative log odds.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from service.numerics.arrays import Floats, Indices
from service.numerics.log_value import log_sum_exp

_LEAST_LOG_CHANCE = -600
"""Above this, a tail area that underflows is negligible beside the least chance of publication."""
_LEAST_SHARE = 1e-12
_STRETCH = 0.35
"""Empirical. A sinh of this steepness turns the exponential tails of log odds into about normal ones."""


@dataclass(frozen=True)
class Selection:
    p_values: tuple[float, ...]
    """The cuts, from the largest."""
    is_two_sided: bool

    @cached_property
    def cuts(self) -> Floats:
        return -special.ndtri(np.array(self.p_values) / (2 if self.is_two_sided else 1))

    def counts(self, z: Floats) -> Indices:
        """The number of studies in each class. `z` is positive on the favored side."""
        classes = np.searchsorted(self.cuts, abs(z) if self.is_two_sided else z, side="right")
        return np.bincount(classes, minlength=len(self.cuts) + 1)

    def log_factor(self, counts: Indices, means: Floats, errors: Floats, scores: Floats) -> Floats:
        """The log of what selection multiplies the normal likelihood by, plus the log prior density of `scores`.

        `means` and `errors` are in units of each study's total sd, with shape (studies, points). `scores` has shape
        (cuts, points). Each measures a parameter from its rough conditional mode, which straightens the posterior.
        """
        limits = self.cuts[:, None, None] * errors
        tails = special.ndtr(means - limits)
        if self.is_two_sided:
            tails += special.ndtr(-means - limits)
        log_odds = _log_odds(np.sinh(_STRETCH * scores) / _STRETCH, counts, tails.sum(axis=1) / tails.shape[1])
        log_ratios = -np.logaddexp(0, log_odds)
        log_chances = np.cumsum(log_ratios[::-1], axis=0)[::-1]
        log_rises = log_chances + log_odds
        chances = np.exp(log_chances[0]) + np.einsum("csp,cp->sp", tails, np.exp(log_rises))
        log_expected = np.log(chances).sum(axis=0)
        if (far := log_chances[0] < _LEAST_LOG_CHANCE).any():
            means, limits = (np.broadcast_to(each, (*each.shape[:-1], len(far)))[..., far] for each in (means, limits))
            logs = special.log_ndtr(means - limits)
            if self.is_two_sided:
                logs = np.logaddexp(logs, special.log_ndtr(-means - limits))
            logs = log_sum_exp(logs + log_rises[:, None, far])
            log_expected[far] = np.logaddexp(log_chances[0, far], logs).sum(axis=0)
        shapes = np.arange(1, len(counts))
        log_prior = np.log(shapes).sum() + shapes @ log_ratios + (log_ratios + log_odds).sum(axis=0)
        return log_prior + np.log(np.cosh(_STRETCH * scores)).sum(axis=0) + counts[:-1] @ log_chances - log_expected


def _log_odds(offsets: Floats, counts: Indices, tails: Floats) -> Floats:
    """A ratio of chances is about the observed odds of a class against those below, over the odds without that step."""
    shares = abs(np.concatenate([1 - tails[:1], tails[:-1] - tails[1:], tails[-1:]])) + _LEAST_SHARE
    below, log_odds = shares[0], np.empty_like(offsets)
    for at, observed in enumerate((counts[1:] + 1) / np.cumsum(counts[:-1] + 1)):
        log_odds[at] = offsets[at] + np.log1p(observed * below / shares[at + 1])
        below = below * special.expit(-log_odds[at]) + shares[at + 1]
    return log_odds
