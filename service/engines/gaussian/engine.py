"""The engine for normal errors. It picks the most exact method that each design and model allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.gaussian import average, subsets
from service.engines.gaussian.design import DesignMatrix, standardised
from service.engines.gaussian.effects import MixturePosterior, cost_of_effects
from service.engines.gaussian.equations import Equations
from service.engines.gaussian.fit import GaussianFit, Outcome
from service.engines.gaussian.one_g import log_one_way
from service.engines.gaussian.split_plot import SplitPlot
from service.engines.gaussian.strata import Strata
from service.engines.gaussian.submodels import Submodels, suits
from service.engines.linear import DesignError, Scales, Submodel, UnresolvedError, masks_of, one_by_one
from service.engines.orders import Region
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import expect
from service.numerics.log_value import EPSILON, LogValue, stacked

_MOST_SUBSET_TERMS = 16
_EXACT = 1e-9
"""The relative error up to which the all-subsets recursion is accepted."""
_COVARIATES = Scales._fields.index("covariate")
_ZERO = LogValue(np.zeros(1), np.zeros(1))


@dataclass
class GaussianEngine:
    frame: Frame
    fixed: Sequence[Term]
    random: Sequence[Term]
    values: Floats
    """The outcome in each row of the frame."""
    tolerance: float
    """The target error in the log Bayes factor of one model against the intercept alone."""
    allowed_error: float
    """A result with a larger error is refused."""
    within: float = 0.0
    """The within-cell sum of squares, where the rows are cell means."""
    method: average.Method = "auto"
    intercept: float | None = None
    """The intercept of the models without the term `Term(())`, which must then be in `fixed`. That term's effect is
    the intercept's distance from this value. With None, every model has a flat intercept."""

    def __post_init__(self) -> None:
        self._fits: dict[int, GaussianFit] = {}

    @cached_property
    def design(self) -> DesignMatrix:
        return DesignMatrix(self.frame, [*self.fixed, *self.random])

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.of(self.design, self.values, self.within, self.intercept)

    def _terms(self, mask: int) -> list[Term]:
        fixed = [term for bit, term in enumerate(self.fixed) if mask >> bit & 1]
        return [term for term in (*fixed, *self.random) if term in self.design.columns]

    def fit(self, mask: int) -> GaussianFit:
        """Only the last three are cached, since each may be large."""
        if mask not in self._fits:
            if len(self._fits) > 2:
                del self._fits[next(iter(self._fits))]
            self._fits[mask] = GaussianFit(Equations(self.design, self._terms(mask)), self.outcome)
        return self._fits[mask]

    def _require_residual(self) -> None:
        """Fitting the full model refuses an exact fit. Variation within cells already rules that out."""
        if not self.within:
            self.fit(2 ** len(self.fixed) - 1)

    def posterior(self, mask: int, scales: Scales) -> MixturePosterior:
        self._require_residual()
        fit = self.fit(mask)
        costs = [cost_of_effects(fit, term) for term in self._terms(mask) if not term.group]
        variances, masses = average.variance_posterior(fit, scales, self.tolerance, costs)
        expect(len(masses) * sum(costs))
        return MixturePosterior(fit, variances, masses)

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        self._require_residual()
        value, error = np.zeros((2, len(models), scales.size))
        is_free = np.array([not (each.constraints or null.constraints) for each in models])
        if is_free.any():
            value[is_free], error[is_free] = self._unconstrained(masks_of(models)[is_free], null.mask, scales)
        if others := [at for at, each in enumerate(models) if not is_free[at] and each != null]:
            base = self._constrained(null, scales)
            value[others], error[others] = stacked([self._constrained(models[at], scales).minus(base) for at in others])
        if not np.all(error <= self.allowed_error + 1e-13 * abs(value)):  # a huge log has a larger rounding error
            raise UnresolvedError
        return LogValue(value, error)

    def _constrained(self, model: Submodel, scales: Scales) -> LogValue:
        """Inequalities multiply the Bayes factor by their posterior probability over their prior probability."""
        mask, constraints = model.mask, model.constraints
        engine = replace(self, frame=constraints.merged(self.frame)) if constraints and constraints.merges else self
        if not constraints or not constraints.has_inequalities:
            return engine._against_intercept(mask, scales)
        effects, spread = engine.fit(mask).equations.effects, engine.design.spread
        region, log_prior = constraints.region(lambda term: effects(term) / spread(term))
        return engine._against_intercept(mask, scales, region).minus(log_prior)

    def _against_intercept(self, mask: int, scales: Scales, region: Region | None = None) -> LogValue:
        """Shape (values of the scale,), or (1,) if none of the model's terms uses the scale that varies."""
        terms = self._terms(mask)
        if not terms:
            return _ZERO
        first = terms[0]
        is_one_factor = len(first.variables) == (not first.group) and not self.design.columns[first].has_covariate
        has_closed_form = self.design.is_centred and not region
        if len(terms) == 1 and is_one_factor and has_closed_form:
            return self._one_way(first, np.atleast_1d(scales.random if first.group else scales.fixed))
        fit = self.fit(mask)
        kinds = {each.kind for each in fit.equations.components}
        if kinds == {_COVARIATES} and has_closed_form:
            return fit.log_regression_factor(np.atleast_1d(scales.covariate))
        scales = Scales._make(scale if kind in kinds else 1.0 for kind, scale in enumerate(scales))
        return average.log_bayes_factor(fit, scales, self.tolerance, region, self.method)

    def _one_way(self, term: Term, scales: Floats) -> LogValue:
        design, (values, within, _) = self.design, self.outcome
        indicators = design.matrix[:, design.columns[term].raw.ravel()]
        sizes = design.counts @ indicators
        means = (design.counts * values) @ indicators / sizes
        misfit = design.counts @ (values - indicators @ means) ** 2
        value, error = log_one_way(sizes, means, within + misfit, scales)
        # Floating-point error grows with the outcome's total spread, which matters where the residual is small.
        rounding = 4 * EPSILON * design.observations * (misfit**0.5 / (within + misfit) + (sizes @ means**2) ** 0.5)
        return LogValue(value, error + rounding)

    def _unconstrained(self, masks: Indices, null: int, scales: Scales) -> LogValue:
        distinct, positions = np.unique(np.append(masks, null), return_inverse=True)
        found = self._all_at_once(distinct, scales) if self.method == "auto" and self.design.is_centred else None
        value, error = (part[positions] for part in found or self._sampled(distinct, scales))
        return LogValue(value[:-1] - value[-1], np.where(masks[:, None] == null, 0.0, error[:-1] + error[-1]))

    def _sampled(self, masks: Indices, scales: Scales) -> LogValue:
        """Models of fixed factors are sampled together. Any that miss the tolerance are then taken one by one."""
        value, error = np.full((2, len(masks), scales.size), np.inf)
        if scales.size == 1 and self.method == "auto" and (shared := self._submodels(scales)):
            value[:, 0], error[:, 0] = shared.log_bayes_factors(masks, self.tolerance)
        if (left := ~(error[:, 0] <= self.tolerance)).any():
            value[left], error[left] = self._one_by_one(masks[left].tolist(), scales)
        return LogValue(value, error)

    def _submodels(self, scales: Scales) -> Submodels | None:
        if self.random or not suits(self.design, self.fixed):
            return None
        try:
            return Submodels.of(self.fit(2 ** len(self.fixed) - 1), scales)
        except DesignError:  # the full model fits exactly, but it may not have been asked for
            return None

    def _one_by_one(self, masks: Sequence[int], scales: Scales) -> LogValue:
        return one_by_one(masks, lambda at: self._against_intercept(masks[at], scales))

    @cached_property
    def _strata(self) -> Strata | SplitPlot | None:
        if not len(self.design.columns) == len(self.fixed) + len(self.random) > 1:
            return None
        return Strata.of(self.design, self.fixed, self.random) or SplitPlot.of(self.design, self.fixed, self.random)

    def _all_at_once(self, masks: Indices, scales: Scales) -> LogValue | None:
        """Exactly, for a multiple regression, a balanced design or complete repeated measures. None for any other."""
        columns = [self.design.columns.get(term) for term in self.fixed]
        are_slopes = all(each and each.has_covariate and each.size == 1 for each in columns)
        if self.random or len(columns) > _MOST_SUBSET_TERMS or not are_slopes:
            return self._strata.log_bayes_factors(self.outcome, scales, masks) if self._strata else None
        slopes = [self.design.matrix[:, each.raw] @ each.basis for each in columns if each]
        scores = standardised(np.column_stack([*slopes, self.outcome.values]), self.design.counts)[0]
        n = np.float64(self.design.observations)
        found = subsets.log_bayes_factors(scores.T @ scores / n, n, scales.covariate, masks, 8 * EPSILON)
        return found if np.all(found.error < _EXACT * np.maximum(1, abs(found.value))) else None
