"""A generalized linear model as a weighted linear one, so that the same F tests serve every family.

At the penalized quasi-likelihood fit (Breslow and Clayton, 1993), sums of squares of the working response are score
statistics. They allow for the link, and for each row's exposure, trials or censoring.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import expit, logit

from service.doubts.variance_components import codes_of, design_of
from service.engines.frame import Frame, Term
from service.engines.sampled.cox import Cox
from service.engines.sampled.families import Binomial, Family, NegativeBinomial, Poisson
from service.engines.sampled.ordinal import Ordinal
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import spend

# The penalties are normal priors with these sds. They keep a cell with no events from a weight of 0.
_FIXED_SD, _RANDOM_SD = 5.0, 1.0
_MOST_STEPS, _LONGEST_STEP, _TOLERANCE = 25, 3.0, 1e-3
_LEAST_WEIGHT = 1e-12


class Moments(NamedTuple):
    """Of each row, at some value of the linear predictor."""

    residuals: Floats
    """Observed less expected. This is also the score."""
    variances: Floats
    skews: Floats | float = 1
    """The third cumulant over the variance."""


QuasiLikelihood = Callable[[Floats], Moments]
"""Its argument is the linear predictor, which is 0 where every row has the overall rate."""


def quasi_likelihood(family: Family) -> QuasiLikelihood:
    match family:
        case Binomial():
            return _binomial(family.successes, family.trials)
        case Poisson():
            return _poisson(family.counts, family.offset)
        case NegativeBinomial():
            return _negative_binomial(family.counts, family.offset)
        case Ordinal():  # the logit of the share of the scale allows for floor and ceiling, as cumulative logits do
            return _binomial(family.codes.astype(float), np.full(len(family.codes), float(family.codes.max())))
        case Cox():
            return _cox(family.time, family.event.astype(float), codes_of(family.strata))
    raise TypeError(family)


def _binomial(successes: Floats, trials: Floats) -> QuasiLikelihood:
    overall = logit((successes.sum() + 0.5) / (trials.sum() + 1))

    def moments(eta: Floats) -> Moments:
        p, q = expit(overall + eta), expit(-overall - eta)
        return Moments(successes - trials * p, trials * p * q, q - p)

    return moments


def _poisson(counts: Floats, log_exposure: Floats) -> QuasiLikelihood:
    exposure = np.exp(log_exposure - log_exposure.max())
    overall = exposure * counts.sum() / exposure.sum()

    def moments(eta: Floats) -> Moments:
        means = overall * np.exp(eta)
        return Moments(counts - means, means)

    return moments


def _negative_binomial(counts: Floats, log_exposure: Floats) -> QuasiLikelihood:
    """φ² is estimated by moments. It only weighs the rows against each other, since an F test has its own scale."""
    as_poisson = _poisson(counts, log_exposure)

    def moments(eta: Floats) -> Moments:
        residuals, means, _ = as_poisson(eta)
        excess = max((residuals**2 / means - 1).sum() / means.sum(), 0)
        return Moments(residuals / (1 + excess * means), means / (1 + excess * means))

    return moments


def _cox(times: Floats, events: Floats, strata: Indices) -> QuasiLikelihood:
    """Martingale residuals, with Breslow's baseline hazard.

    Their variance is a row's chance of an event. The fitted hazard at its own time would also estimate that, but
    would give an early event a weight near 0, and so make an outlier of it.
    """
    keys, places = np.unique(strata * len(times) + codes_of(times), return_inverse=True)
    of_stratum = keys // len(times)
    first, end = (np.searchsorted(of_stratum, of_stratum, side) for side in ("left", "right"))
    deaths = np.bincount(places, events)
    typical_hazard = -np.log1p(-(np.bincount(strata, events) + 0.5) / (np.bincount(strata) + 1))[strata]

    def moments(eta: Floats) -> Moments:
        risks = np.exp(eta - eta.mean())
        leaving = np.bincount(places, risks)
        later = np.append(np.cumsum(leaving[::-1])[::-1], 0)
        hazard = np.append(0, np.cumsum(deaths / np.maximum(later[:-1] - later[end], leaving)))
        return Moments(events - risks * (hazard[1:] - hazard[first])[places], -np.expm1(-typical_hazard * risks))

    return moments


class Working(NamedTuple):
    response: Floats
    """Shape (rows, 1)."""
    weights: Floats
    moments: Moments


def working_response(family: Family, frame: Frame, terms: Sequence[Term]) -> Working:
    """By Fisher scoring. Conjugate gradients keep the time of a step linear in the number of levels."""
    moments_at = quasi_likelihood(family)
    blocks = {term: design_of(frame, [term]) for term in (Term(()), *terms)}
    design = sparse.hstack(list(blocks.values()), format="csr")
    penalty = np.concatenate(
        [np.full(block.shape[1], (_RANDOM_SD if term.group else _FIXED_SD) ** -2) for term, block in blocks.items()]
    )
    effects, eta = np.zeros(len(penalty)), np.zeros(frame.rows)
    for _ in range(_MOST_STEPS):
        spend(design.nnz * len(blocks) / 10)
        residuals, variances, _skews = moments_at(eta)
        information = design.T @ (sparse.diags_array(variances) @ design) + sparse.diags_array(penalty)
        gradient = design.T @ residuals - penalty * effects
        step = cg(information, gradient, maxiter=200, M=sparse.diags_array(1 / information.diagonal()))[0]
        length = np.abs(design @ step).max()
        effects += step / max(length / _LONGEST_STEP, 1)
        eta = design @ effects
        if length < _TOLERANCE:
            break
    moments = moments_at(eta)
    weights = np.maximum(moments.variances, _LEAST_WEIGHT)
    return Working((eta + moments.residuals / weights)[:, None], weights, moments)
