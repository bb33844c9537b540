"""The Bayes factors of a design's models, each by the most exact route that it has."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.gaussian import average, subsets
from service.engines.gaussian.design import Design, standardised
from service.engines.gaussian.equations import Equations, Scales
from service.engines.gaussian.fit import Fit, Outcome
from service.engines.gaussian.one_g import log_one_way
from service.engines.gaussian.strata import Strata
from service.engines.orders import Region
from service.numerics.arrays import Floats, Indices, floats
from service.numerics.budget import Items, first_of
from service.numerics.log_value import EPSILON, LogValue, stacked

_MOST_SUBSETS = 16
_MODELS_IN_A_SAMPLE = 10
_EXACT = 1e-9
"""The relative error up to which the formula for all subsets is accepted."""
_COVARIATES = Scales._fields.index("covariate")
_ZERO = LogValue(np.zeros(1), np.zeros(1))


class Models:
    """Each has all the random terms, and fixed term i where it has bit i."""

    def __init__(
        self, frame: Frame, fixed: Sequence[Term], random: Sequence[Term], outcome: Floats, within: float = 0.0
    ) -> None:
        self.design, self.fixed = Design(frame, [*fixed, *random]), fixed
        self.random = [term for term in random if term in self.design.columns]
        self.outcome = Outcome.of(self.design, outcome, within)
        self._fits: dict[int, Fit] = {}
        self._averages: dict[tuple[object, ...], LogValue] = {}

    def terms(self, model: int) -> list[Term]:
        fixed = [term for bit, term in enumerate(self.fixed) if model >> bit & 1 and term in self.design.columns]
        return fixed + self.random

    def fit(self, model: int) -> Fit:
        """Only the last few are kept, since each may be large."""
        if model not in self._fits:
            if len(self._fits) > 2:
                del self._fits[next(iter(self._fits))]
            self._fits[model] = Fit(Equations(self.design, self.terms(model)), self.outcome)
        return self._fits[model]

    def log_bayes_factor(self, model: int, scales: Scales, tolerance: float, region: Region | None = None) -> LogValue:
        """Against the intercept alone: at each scale, or just once if none of its terms has the one that varies."""
        terms = self.terms(model)
        if not terms:
            return _ZERO
        (raw, _, has_covariate), only = self.design.columns[terms[0]], terms[0]
        if region or len(terms) > 1 or has_covariate or len(only.variables) != (not only.group):
            fit = self.fit(model)
            kinds = {each.kind for each in fit.equations.components}
            scales = Scales._make(scale if kind in kinds else 1.0 for kind, scale in enumerate(scales))
            if region:
                return average.log_bayes_factor(fit, scales, tolerance, region)
            if kinds == {_COVARIATES}:
                return fit.log_regression_factor(np.atleast_1d(scales.covariate))
            if (key := (model, tolerance, *(floats(each).tobytes() for each in scales))) not in self._averages:
                self._averages[key] = average.log_bayes_factor(fit, scales, tolerance)
            return self._averages[key]
        design, (values, within, _), indicators = self.design, self.outcome, self.design.matrix[:, raw.ravel()]
        sizes = design.counts @ indicators
        means = (design.counts * values) @ indicators / sizes
        misfit = design.counts @ (values - indicators @ means) ** 2
        scale = np.atleast_1d(scales.random if only.group else scales.fixed)
        value, error = log_one_way(sizes, means, within + misfit, scale)
        # Each value is rounded at the scale of the whole outcome, which matters where the residual is small.
        rounding = 4 * EPSILON * design.observations * (misfit**0.5 / (within + misfit) + (sizes @ means**2) ** 0.5)
        return LogValue(value, error + rounding)

    def log_bayes_factors(self, models: Indices, base: int, scales: Scales, tolerance: float) -> LogValue:
        """Against the model `base`: a line for each model, and a column for each scale."""
        every, positions = np.unique(np.append(models, base), return_inverse=True)
        found = self._together(every, scales)
        if found is None:
            # The largest is the likeliest to be out of reach. Then a few of all sizes show whether the work can fit.
            largest, *rest = sorted(every.tolist(), key=int.bit_count, reverse=True)
            step, each = len(rest) // _MODELS_IN_A_SAMPLE + 1, dict[int, LogValue]()
            sample = rest[step // 2 :: step]
            for some in ([largest], sample, rest):
                with first_of(Items("hypotheses", len(every), "models"), len(sample) * (some is sample and step > 1)):
                    for model in (model for model in some if model not in each):
                        each[model] = self.log_bayes_factor(model, scales, tolerance)
                        if not each[model].error.max() < np.inf:
                            return LogValue(*np.full((2, len(models), scales.size), np.nan))
            found = stacked([each[model] for model in every.tolist()])
        value, error = (np.asarray(part)[positions] for part in found)
        return LogValue(value[:-1] - value[-1], np.where(models[:, None] == base, 0.0, error[:-1] + error[-1]))

    @cached_property
    def _strata(self) -> Strata | None:
        is_whole = len(self.design.columns) == len(self.fixed) + len(self.random) > 1
        return Strata.of(self.design, self.fixed, self.random) if is_whole else None

    def _together(self, models: Indices, scales: Scales) -> LogValue | None:
        """The exact routes that serve all models at once."""
        columns = [self.design.columns.get(term) for term in self.fixed]
        if (
            self.random
            or len(columns) > _MOST_SUBSETS
            or not all(each and each.has_covariate and each.size == 1 for each in columns)
        ):
            return self._strata.log_bayes_factors(self.outcome, scales, models) if self._strata else None
        slopes = [self.design.matrix[:, each.raw] @ each.basis for each in columns if each]
        scores = standardised(np.column_stack([*slopes, self.outcome.values]), self.design.counts)[0]
        n = np.float64(self.design.observations)
        found = subsets.log_bayes_factors(scores.T @ scores / n, n, scales.covariate, models, 8 * EPSILON)
        return found if np.all(found.error < _EXACT * np.maximum(1, abs(found.value))) else None
