"""The eight models of publication bias of Bartoš et al. (2023): six selection models, PET and PEESE."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from service.engines.meta.bias_density import BiasDensity, Piece, Priors, SmallStudyEffect
from service.engines.meta.bias_integral import LEAST_POINTS, MOST_POINTS, BiasIntegral
from service.engines.meta.review import Draws, Review
from service.engines.meta.selection import Selection
from service.engines.meta.spline_likelihood import SplineLikelihood
from service.engines.univariate.likelihood import Likelihood
from service.numerics.arrays import Floats, Indices, count_rows, take
from service.numerics.budget import CALL, expect
from service.numerics.log_value import LogValue, log_sum, log_sum_exp, stacked
from service.priors.distribution import Distribution

_SELECTIONS = {
    "two-sided selection at .05": Selection((0.05,), is_two_sided=True),
    "two-sided selection at .05 and .1": Selection((0.1, 0.05), is_two_sided=True),
    "one-sided selection at .05": Selection((0.05,), is_two_sided=False),
    "one-sided selection at .025 and .05": Selection((0.05, 0.025), is_two_sided=False),
    "one-sided selection at .05 and .5": Selection((0.5, 0.05), is_two_sided=False),
    "one-sided selection at .025, .05 and .5": Selection((0.5, 0.05, 0.025), is_two_sided=False),
}
BIAS_MODELS: Mapping[str, float] = dict.fromkeys(_SELECTIONS, 1 / 24) | {"PET": 1 / 8, "PEESE": 1 / 8}
"""Their prior probabilities. The other half belongs to no bias."""
_LOG_WEIGHTS = np.log(2 * np.array(list(BIAS_MODELS.values())))

_ALLOWED_ERROR = 4.8e-3
"""A little under 5e-3, since each further sum rounds an error up."""
_ERROR_FOR_REUSE = 3e-3
"""Points that are reweighted, or that give a posterior's tails, must be more accurate than their total needs."""
_PILOT_COST = 3000
"""The least work for each study in each integral. Empirical."""
_MOST_GROWTH = 16


class _Hypothesis(NamedTuple):
    effect: Distribution
    heterogeneity: Distribution

    def pieces(self) -> list[Priors]:
        pairs = product(Piece.all_of(self.effect), Piece.all_of(self.heterogeneity))
        return [Priors(*each) for each in pairs]


def _planned(errors: Floats, counts: Indices, tolerance: float) -> list[int]:
    """The numbers of points that would meet the tolerance if each doubling halved an error, which is the best case.

    The growth in one round is limited, since an error from few points may be far too large.
    """
    errors, planned = errors.copy(), counts.copy()
    while errors.sum() > tolerance:
        at = np.argmax(errors / planned * (planned < MOST_POINTS))
        if planned[at] >= min(_MOST_GROWTH * counts[at], MOST_POINTS):
            break
        errors[at], planned[at] = errors[at] / 2, planned[at] * 2
    return list(map(int, planned))


class BiasModels:
    """`side` is 1 or −1, the sign that journals favor. `unit` is one standard deviation on the measure's scale."""

    def __init__(self, review: Review, side: int, unit: float) -> None:
        self._review, self._side = review, side
        self._models: list[Selection | SmallStudyEffect] = [*_SELECTIONS.values()]
        self._models += [SmallStudyEffect(1, 1.0), SmallStudyEffect(2, 5 / unit)]
        self._integrals: dict[str, list[BiasIntegral]] = {}
        has = review.has_moderator.T
        self._sums = [each for each in (np.ones(len(review.sets), bool), *has, *~has) if each.any()]
        """The sets of moderators whose sums must be accurate: all, and those with and without each moderator."""

    def log_marginals(self, effect: Distribution, heterogeneity: Distribution) -> LogValue:
        """Shape (models, sets, rows), without the models' prior weights. A model of little weight may be rough.

        Either prior may have rows. A row reweights the points of the row before it, where that is accurate.
        """
        count = max(count_rows(effect, heterogeneity), 1)
        tolerance = _ALLOWED_ERROR if count == 1 else _ERROR_FOR_REUSE
        rows, integrals = list[LogValue](), list[BiasIntegral]()
        # Scales usually rise along the rows, and the points of a wide prior cover a narrower one.
        for row in reversed(range(count)):
            hypothesis = _Hypothesis(*take((effect, heterogeneity), row))
            found = self._reweighted(integrals, hypothesis.pieces())
            if found is None:
                integrals = self._refined(hypothesis, tolerance)
                found = stacked([each.sample.log_integral for each in integrals])
            rows.append(log_sum(LogValue(*(self._shaped(each) for each in found))))
        return LogValue(*(np.moveaxis(each, 0, -1) for each in stacked(rows[::-1])))

    def draws(self, effect: Distribution, heterogeneity: Distribution) -> Draws:
        """Of the posterior over the models and the sets. The weights sum to the marginal likelihood."""
        integrals, review = self._refined(_Hypothesis(effect, heterogeneity), _ERROR_FOR_REUSE), self._review
        parts = []
        for (_, model, own), integral in zip(self._indices(len(integrals)), integrals, strict=True):
            (log_integral, _), _, weights = integral.sample
            at, kept = integral.unpacked()[0], weights > 0
            coefficients = np.zeros((len(weights), review.columns.shape[1]))
            coefficients[:, review.has_column[own]] = at.coefficients.T
            logs = np.log(weights) + log_integral + _LOG_WEIGHTS[model] - math.log(len(review.sets))
            fields = np.broadcast_arrays(logs, at.effect.value, at.heterogeneity.value, np.array(own))
            parts.append([each[kept] for each in (*fields, coefficients)])
        return Draws(*map(np.concatenate, zip(*parts, strict=True)))

    def likelihood(self, effect: Distribution, heterogeneity: Distribution) -> Likelihood:
        """Of μ, averaged over the models, the sets and τ. It is accurate where the posterior has mass."""
        draws = self.draws(effect, heterogeneity)
        return SplineLikelihood.fitted(draws.effect, draws.log_weights, effect)

    def _indices(self, count: int) -> list[tuple[int, ...]]:
        """The piece of the priors, the model and the set of each of so many integrals."""
        return list(np.ndindex(self._shaped(np.empty(count)).shape))

    def _shaped(self, values: Floats) -> Floats:
        return values.reshape(-1, len(self._models), len(self._review.sets))

    def _contributions(self, found: LogValue) -> Floats:
        """What each integral adds to the error of the least accurate sum."""
        values, errors = self._shaped(found.value) + _LOG_WEIGHTS[:, None], self._shaped(found.error)
        logs = [np.where(each, values, -np.inf) for each in self._sums]
        shares = [np.exp(np.minimum(each + errors - log_sum_exp(each.ravel()), 0)) for each in logs]
        return max((each * errors for each in shares), key=np.sum).ravel()

    def _refined(self, hypothesis: _Hypothesis, tolerance: float) -> list[BiasIntegral]:
        """Further points go wherever they remove the most error for their cost."""
        review, key = self._review, repr(hypothesis)
        if key not in self._integrals:
            cases = list(product(hypothesis.pieces(), self._models, review.has_column))
            expect(len(cases) * (10 * CALL + _PILOT_COST * len(review.errors)))
            new = [
                BiasIntegral(
                    BiasDensity(review.estimates, review.errors, review.columns[:, has], self._side, model, priors)
                )
                for priors, model, has in cases
            ]
            parts = self._contributions(stacked([each.forecast for each in new]))
            for integral, count in zip(new, _planned(parts, np.full(len(new), LEAST_POINTS), tolerance), strict=True):
                integral.begin(count)
            self._integrals[key] = new
        integrals = self._integrals[key]
        while True:
            parts = self._contributions(stacked([each.sample.log_integral for each in integrals]))
            counts = np.array([each.count for each in integrals])
            if not parts.sum() > tolerance or parts[counts < MOST_POINTS].sum() < tolerance / 4:
                return integrals
            for integral, count in zip(integrals, _planned(parts, counts, tolerance), strict=True):
                if count > integral.count:
                    integral.refine(count)

    def _reweighted(self, integrals: Sequence[BiasIntegral], pieces: Sequence[Priors]) -> LogValue | None:
        if len(integrals) != len(pieces) * len(self._models) * len(self._review.sets):
            return None
        indices = self._indices(len(integrals))
        found = stacked([each.under(pieces[at[0]]) for each, at in zip(integrals, indices, strict=True)])
        is_accurate = np.isfinite(found.error).all() and self._contributions(found).sum() <= _ALLOWED_ERROR
        return found if is_accurate else None
