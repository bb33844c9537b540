"""The engine for generalised linear models. It turns terms, constraints and prior scales into integrals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from service.engines.frame import Frame, Term
from service.engines.linear import DesignError, Estimates, Scales, Submodel, UnresolvedError, one_by_one
from service.engines.sampled.columns import basis, prior_sd, term_columns, unit, width
from service.engines.sampled.cones import Confined
from service.engines.sampled.draws import Draws
from service.engines.sampled.families import Binomial, Family, RowFamily, group_rows
from service.engines.sampled.mixed import sample_mixed
from service.engines.sampled.ordinal import Ordinal
from service.engines.sampled.regression import Method, Regression
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, log_sum_of, stacked

MOST_COEFFICIENTS, MOST_ENTRIES = 60, 20_000_000
"""Of the fixed terms of one model, and of their columns."""
_ACCURACY = (2e-3, 0.02, 0.05)
"""Of a log Bayes factor with no random term, with one, and with more."""
_INTERCEPT = Term(())


class TooManyCoefficientsError(DesignError):
    code = "too_large"

    def __str__(self) -> str:
        return (
            f"The design is too large: with this family a model may have {MOST_COEFFICIENTS} fixed coefficients, and "
            f"{MOST_ENTRIES:,} rows times coefficients. Drop interactions, or make a factor of many levels a group."
        )


class SampledPosterior(NamedTuple):
    draws: Draws
    frame: Frame
    effects: Callable[[Term], Floats]
    intercept: float

    def estimates(self, term: Term, weights: Floats, probabilities: Sequence[float]) -> Estimates:
        origin = self.intercept * weights.sum(axis=1) if term == _INTERCEPT else 0.0
        mean, sd, quantiles, positive = self.draws.summaries(self.effects(term) @ weights.T, probabilities, origin)
        spread = unit(self.frame, term)
        return Estimates(mean / spread, sd / spread, quantiles / spread, positive)


@dataclass
class SampledEngine:
    frame: Frame
    fixed: Sequence[Term]
    random: Sequence[Term]
    family: Family
    intercept: float | None = None
    """The tested value of a binomial intercept, as a logit. The fixed term `Term(())` is the distance from it."""
    method: Method = "auto"

    def __post_init__(self) -> None:
        if self.intercept is not None:
            if not isinstance(self.family, Binomial):
                raise DesignError("Only a `gaussian` or `binomial` intercept can be tested. Leave `intercept` out.")
            self.family = replace(self.family, intercept=self.intercept)
        self._accuracy = _ACCURACY[min(len(self.random), 2)]
        self._tolerance = self._accuracy * (0.45 if self.random else 0.25)
        """For one integral. A Bayes factor has the errors of two."""
        self._columns: dict[Term, Floats] = {}
        self._last_mode: dict[Term | None, Floats] = {}
        """By term, with the family's parameters under None. The next model starts from it."""

    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        for each in (null, *models):
            self._engine_for(each)._terms(each.mask)  # refuses a large design before any work
        base, zero = self._log_marginal(null, scales), LogValue(*np.zeros((2, scales.size)))

        def against_null(at: int) -> LogValue:
            if (models[at].mask, models[at].constraints) == (null.mask, null.constraints):
                return zero
            found = zero.plus(self._log_marginal(models[at], scales).minus(base))
            if not np.all(found.error <= self._accuracy):
                raise UnresolvedError
            return found

        return one_by_one([each.mask for each in models], against_null)

    def posterior(self, mask: int, scales: Scales) -> SampledPosterior:
        terms = self._terms(mask)
        draws = self._integrate(self._regression(terms, scales), scales, 0.0, terms)
        if not draws.log_integral.error <= 5 * self._accuracy:
            raise UnresolvedError
        return SampledPosterior(draws, self.frame, partial(self._effects, terms), self.intercept or 0.0)

    def _engine_for(self, model: Submodel) -> "SampledEngine":
        constraints = model.constraints
        return replace(self, frame=constraints.merged(self.frame)) if constraints and constraints.merges else self

    @cached_property
    def _widths(self) -> dict[Term, int]:
        return {term: width(self.frame, term) for term in self.fixed}

    def _terms(self, mask: int) -> list[Term]:
        terms = [term for bit, term in enumerate(self.fixed) if mask >> bit & 1 and self._widths[term]]
        if sum(self._widths[term] for term in terms) > min(MOST_COEFFICIENTS, MOST_ENTRIES / self.frame.rows):
            raise TooManyCoefficientsError
        return terms

    def _effects(self, terms: Sequence[Term], term: Term) -> Floats:
        """Shape (coefficients of the model, cells of the term)."""
        own = basis(self.frame, term).T
        return np.vstack([own if each == term else np.zeros((self._widths[each], own.shape[1])) for each in terms])

    def _prior_sds(self, terms: Sequence[Term], scales: Scales) -> Floats:
        sds = np.array([prior_sd(self.frame, term, scales) for term in terms], dtype=float).ravel()
        return sds.repeat([self._widths[term] for term in terms])

    @cached_property
    def _codes(self) -> dict[str, Indices]:
        """Of each variable's distinct values."""
        codes = {name: np.unique(each, return_inverse=True)[1] for name, each in self.frame.covariates.items()}
        return codes | {name: each.codes for name, each in self.frame.factors.items()}

    def _regression(self, terms: Sequence[Term], scales: Scales) -> Regression:
        """Without random terms, equal rows are collapsed, unless a variable shows that most rows differ."""
        rows, family, sds = self.frame.rows, self.family, self._prior_sds(terms, scales)
        keys = [self._codes[name] for name in dict.fromkeys(name for term in terms for name in term.variables)]
        spend(3 * CALL + rows * (len(sds) + 5 * len(keys)))
        kept: Indices = slice(None)
        if not self.random and all(key.max() < 0.8 * rows for key in keys):
            family, kept = family.collapsed(group_rows(np.zeros(rows), *keys)[1])
        self._columns = {
            term: self._columns[term] if term in self._columns else term_columns(self.frame, term) for term in terms
        }
        columns = np.vstack([np.zeros((0, rows))[:, kept], *(each[kept].T for each in self._columns.values())])
        if not self.random and isinstance(family, Ordinal) and family.is_at_ceiling:
            # The mirror image is the same model, and its first parameter acts as an intercept.
            family, columns = replace(family, codes=family.size - family.codes), -columns
        return Regression(family, np.ascontiguousarray(columns).T, sds)

    def _integrate(
        self, regression: Regression, scales: Scales, tolerance: float, terms: Sequence[Term] | None
    ) -> Draws:
        """`terms` is None for a model that is confined to a cone. A tolerance of 0 asks for effects."""
        if self.random:
            return self._integrate_mixed(regression, float(np.squeeze(scales.random)), tolerance)
        allowed = self._accuracy * (0.45 if tolerance else 5)
        if terms is None:
            return regression.integrate(regression.mode(regression.start), tolerance, allowed, "adaptive")
        last, widths = self._last_mode, [self._widths[term] for term in terms]
        near = [last.get(term, np.zeros(size)) for term, size in zip(terms, widths, strict=True)]
        mode = regression.mode(regression.start, np.concatenate([*near, last.get(None, regression.family.start)]))
        last.update(zip([*terms, None], np.split(mode.point, np.cumsum(widths, dtype=int)), strict=True))
        return regression.integrate(mode, tolerance, allowed, self.method)

    def _integrate_mixed(self, regression: Regression, random_scale: float, tolerance: float) -> Draws:
        family, columns, sds = regression
        if not isinstance(self.family, RowFamily) or not isinstance(family, RowFamily):
            raise DesignError("A `cox` model takes no random terms. Use `strata` for the groups.")
        wanted, for_effects = tolerance or self._accuracy, not tolerance
        return Draws(*sample_mixed(family, columns, sds, self.frame, self.random, random_scale, wanted, for_effects))

    def _log_marginal(self, model: Submodel, scales: Scales) -> LogValue:
        """Inequalities give the integral over their region, divided by its prior probability."""
        engine, constraints = self._engine_for(model), model.constraints
        terms, tolerance = engine._terms(model.mask), self._tolerance if scales.size == 1 else self._accuracy / 4

        def whole(at: Scales) -> Draws:
            return engine._integrate(engine._regression(terms, at), at, tolerance, terms)

        if not constraints or not constraints.has_inequalities:
            return engine._curve(terms, scales, whole)
        (functions, cones), log_prior = constraints.region(
            lambda term: engine._effects(terms, term) / unit(engine.frame, term)
        )
        parts = [engine._curve(terms, scales, partial(engine._within, terms, cone @ functions.T)) for cone in cones]
        return log_sum_of(parts).minus(log_prior)

    def _within(self, terms: Sequence[Term], cone: Floats, scales: Scales) -> Draws:
        """The posterior where `cone @ coefficients > 0`."""
        regression = self._regression(terms, scales)
        # This mode ignores random terms. It sets only the units of the new parameters, and where they start.
        mode, count = regression.mode(regression.start), cone.shape[1]
        sds = np.linalg.norm(cone @ mode.root[:count], axis=1)
        confined = Confined.to(cone, regression, cone @ mode.point[:count], sds)
        draws = self._integrate(confined.regression, scales, self._tolerance, None)
        return draws._replace(points=confined.original(draws.points))

    def _curve(self, terms: Sequence[Term], scales: Scales, integrate: Callable[[Scales], Draws]) -> LogValue:
        """The log integral at each value of the scale. Points are reweighted for as long as that is accurate."""
        each = [Scales._make(float(np.squeeze(one)) for one in scales.take(at)) for at in range(scales.size)]
        found, anchor, draws = list[LogValue](), each[-1], integrate(each[-1])
        for own in reversed(each):  # from wide priors to narrow ones, so that the weights are bounded
            value = self._reweighted(draws, terms, anchor, own)
            if own != anchor and not value.error <= max(0.45 * self._accuracy, 1.05 * draws.log_integral.error):
                anchor, draws = own, integrate(own)
                value = draws.log_integral
            found.append(value)
        return stacked(found[::-1])

    def _reweighted(self, draws: Draws, terms: Sequence[Term], old: Scales, new: Scales) -> LogValue:
        if self.random and old.random != new.random:
            total = np.exp(draws.points[:, -len(self.random) :]).sum(axis=1)
            constant = len(self.random) * math.log(old.random / new.random)
            return draws.reweighted(constant + total * (1 / old.random - 1 / new.random))
        before, after = self._prior_sds(terms, old), self._prior_sds(terms, new)
        return draws.log_integral if np.array_equal(before, after) else draws.with_prior_sds(before, after)
