"""The models without publication bias, under any priors on μ and τ.

A lattice covers τ and ρ. At each node, each set of moderators reduces the studies to one normal estimate of μ.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import interpolate, special

from service.engines.meta.lattice import Rule, integrate_on_lattice
from service.engines.meta.mixtures import NormalCurves, Normals, thinned
from service.engines.meta.regression import Curves, MetaRegression
from service.engines.univariate.likelihoods.estimate import EstimateLikelihood
from service.engines.univariate.marginal import log_marginal
from service.engines.univariate.posterior import PosteriorDistribution
from service.numerics.arrays import Flags, Floats, Indices, count_rows, flattened
from service.numerics.budget import spend
from service.numerics.log_value import LogValue, log_sum, log_sum_exp, log_sum_of, stacked
from service.numerics.points import Landmark, Points
from service.priors.distribution import Atom, Density, Distribution

_STRETCH = 2.0
"""A coordinate is sinh of the lattice's, times this. Empirical: it affects only speed."""
_REACH = 30.0
"""Modes are sought this far from the prior's bulk, in log τ, and beyond wherever the integrand still rises."""
_VALUES_AT_ONCE = 2**17
_MOST_CURVES, _MOST_COMPONENTS = 2**11, 2**14
"""The sizes to which a posterior is thinned. Its quantiles then move by under 0.01 of its sd."""
_NEGLIGIBLE = 25.0
_SUBDIVISIONS = 16


@dataclass(frozen=True)
class _Span:
    """A point or one interval of the prior on τ, mapped to the whole line."""

    part: Atom | Density
    log_weight: Floats
    lower: float = 0.0
    upper: float = math.inf

    @cached_property
    def _placing(self) -> tuple[float, float]:
        """Where the prior's bulk is, and its width if narrow: on the log scale, or the logit if it is bounded."""
        assert isinstance(self.part, Density)
        length = self.upper - self.lower
        location, width = next((mark for mark in self.part.family.landmarks() if mark.width), (self.lower, 1.0))
        margin = min(width, length / 2)
        below = float(np.clip(location - self.lower, margin, length - margin))
        above = max(length - below, margin) if length < math.inf else 1.0
        return math.log(below) - math.log(above), _STRETCH * min(float(width) / below, 1.0)

    @property
    def reach(self) -> float:
        """The |u| within which to seek modes."""
        return 0.0 if isinstance(self.part, Atom) else math.asinh(_REACH / self._placing[1])

    def at(self, u: Floats) -> tuple[Floats, Floats]:
        """τ, and the log of the prior's density in u."""
        if isinstance(self.part, Atom):
            return np.full(len(u), self.part.value), np.full(len(u), self.log_weight)
        centre, width = self._placing
        x, log_slope = centre + width * np.sinh(u), np.log(width * np.cosh(u))
        if self.upper == math.inf:
            points = Points(np.full(len(u), self.lower), np.exp(x), x, x)
        else:
            log_offset = math.log(self.upper - self.lower) + special.log_expit(-abs(x))
            anchor, offset = np.where(x < 0, self.lower, self.upper), np.where(x < 0, 1, -1) * np.exp(log_offset)
            points = Points(anchor, offset, log_offset, log_offset + special.log_expit(abs(x)))
        return points.value, self.part.family.log_density(points) + log_slope + self.log_weight


def _spans(prior: Distribution) -> list[_Span]:
    found = []
    for part, log_weight in zip(prior.parts, prior.log_weights, strict=True):
        if isinstance(part, Atom):
            found.append(_Span(part, log_weight))
        else:
            found += [_Span(part, log_weight - part.log_mass.value, *map(float, ends)) for ends in part.intervals]
    return found


class _Components(NamedTuple):
    """The pairs of a node and a set of moderators that hold a posterior."""

    tau: Floats
    logit: Floats
    sets: Indices
    curves: Normals
    """Their likelihoods of μ, times their prior weights."""
    log_shares: Floats
    """Their posterior weights."""


class UnbiasedModels:
    """A `group` flags some of the sets of moderators. Its marginal likelihood is their mean."""

    def __init__(self, regression: MetaRegression, effect: Distribution, heterogeneity: Distribution) -> None:
        self.regression, self.effect, self._spans = regression, effect, _spans(heterogeneity)
        self._all = np.ones(len(regression.review.sets), dtype=bool)

    @cached_property
    def log_marginal(self) -> LogValue:
        """Over all the sets, for each row of the prior on μ."""
        return _totals(self._rules_of_all)

    def log_marginals(self, groups: Flags) -> LogValue:
        """For each of several groups, where the prior on μ has no rows."""
        return _totals(self._rules(groups))

    def posterior(self, group: Flags | None = None) -> "UnbiasedPosterior":
        rules = self._rules_of_all if group is None else self._rules(group[None])
        group, parts = self._all if group is None else group, []
        for span, (rule,) in zip(self._spans, rules, strict=True):
            if len(rule.nodes):
                tau, logit, log_prior = self._place(span, rule.nodes)
                curves = Curves(*np.array(self.regression.curves(tau, logit))[:, group])
                log_areas = curves.log_area + log_prior + rule.log_cell - math.log(group.sum())
                log_shares = log_areas + self._over_effect(curves, self.effect).value[0]
                fields = tau, logit, np.flatnonzero(group)[:, None], log_areas, curves.centre, curves.sd, log_shares
                parts.append(np.reshape(np.broadcast_arrays(*fields), (len(fields), -1)))
        table = np.hstack(parts)
        tau, logit, sets, *own, log_shares = table[:, table[-1] >= table[-1].max() - _NEGLIGIBLE]
        components = _Components(tau, logit, sets.astype(np.intp), Normals(*own), log_shares)
        return UnbiasedPosterior(self.regression, self.effect, components, _totals(rules))

    def heterogeneity(self) -> Normals:
        """The posterior of τ. Its log density is interpolated between the lattice's lines."""
        parts = []
        for span, (rule,) in zip(self._spans, self._rules_of_all, strict=True):
            u, lines = np.unique(rule.nodes.real, return_inverse=True)
            if len(u) == 1:
                parts.append((Normals.points(np.zeros(1), span.at(u)[0]), rule.total.value))
            elif len(u):
                log_density = np.log(np.bincount(lines, special.softmax(rule.log_terms)))
                fine = np.interp(np.arange(0, len(u) - 1, 1 / _SUBDIVISIONS), np.arange(len(u)), u)
                log_weights = interpolate.Akima1DInterpolator(u, log_density)(fine) + np.log(np.gradient(fine))
                tau = span.at(fine)[0]
                room = np.minimum(tau - span.lower, span.upper - tau)  # no component may spill over a bound
                parts.append((Normals(log_weights, tau, np.minimum(np.gradient(tau) / 2, room / 6)), rule.total.value))
        return Normals.pooled(parts)

    @cached_property
    def _rules_of_all(self) -> list[list[Rule]]:
        return self._rules(self._all[None])

    def _rules(self, groups: Flags) -> list[list[Rule]]:
        """For each span of τ, a rule for each group, or for each row of the prior on μ."""
        return [self._rules_on(span, groups) for span in self._spans]

    def _rules_on(self, span: _Span, groups: Flags) -> list[Rule]:
        rows, log_weights = count_rows(self.effect), np.log(groups / groups.sum(axis=1, keepdims=True)).T

        def in_block(nodes: Floats, wanted: Indices) -> LogValue:
            tau, logit, log_prior = self._place(span, nodes)
            curves = self.regression.curves(tau, logit)
            value, error = self._over_effect(curves, self.effect.take(wanted) if rows else self.effect)
            value, error = np.swapaxes([value + curves.log_area + log_prior, error + curves.rounding], 1, 2)
            value = np.fmax(value + (log_weights if rows else log_weights[:, wanted])[:, :, None], -np.inf)
            return log_sum(LogValue(value, np.where(value > -np.inf, error, 0)))

        def log_integrands(nodes: Floats, wanted: Indices) -> LogValue:
            size = len(nodes) * len(wanted) * len(self._all)
            spend(3 * size)
            blocks = np.array_split(nodes, min(size // _VALUES_AT_ONCE + 1, len(nodes)))
            return LogValue(*np.concatenate([in_block(each, wanted) for each in blocks], axis=2))

        return integrate_on_lattice(log_integrands, rows or len(groups), self._axes(span), span.reach)

    def _axes(self, span: _Span) -> tuple[bool, bool]:
        is_point = isinstance(span.part, Atom)
        is_zero = isinstance(span.part, Atom) and span.part.value == 0
        return not is_point, self.regression.review.clusters is not None and not is_zero

    def _place(self, span: _Span, nodes: Floats) -> tuple[Floats, Floats, Floats]:
        """τ and logit ρ at the nodes, and their prior's log density there. ρ is uniform."""
        (tau, log_prior), logit = span.at(nodes.real), _STRETCH * np.sinh(nodes.imag)
        if self._axes(span)[1]:
            log_prior += special.log_expit(logit) + special.log_expit(-logit) + np.log(_STRETCH * np.cosh(nodes.imag))
        return tau, logit, log_prior

    def _over_effect(self, curves: Curves, effect: Distribution) -> LogValue:
        """Each curve's integral over the prior on μ, as a share of its area. Shape (rows, sets, nodes)."""
        shape = (max(count_rows(effect), 1), *curves.centre.shape)
        centre, sd = (np.broadcast_to(each, shape).ravel() for each in (curves.centre, curves.sd))
        spend(10 * len(sd))
        if count_rows(effect):
            effect = flattened(effect.take(np.arange(shape[0])[:, None, None]), shape)
        mean = Points(self.regression.origin, centre, np.nan)
        value, error = log_marginal(EstimateLikelihood(mean.value, mean.remainder, sd), effect)
        return LogValue(value.reshape(shape), error.reshape(shape))


def _totals(rules: Sequence[Sequence[Rule]]) -> LogValue:
    return log_sum_of([stacked([rule.total for rule in each]) for each in rules])


@dataclass(frozen=True)
class UnbiasedPosterior:
    regression: MetaRegression
    effect: Distribution
    components: _Components
    log_marginal: LogValue

    @cached_property
    def likelihood(self) -> NormalCurves:
        """Of μ. It is accurate where the posterior has mass, and too small far beyond."""
        return self._likelihood_of(self.components.curves)

    def prediction(self) -> Normals:
        """Of the true effect in a new study, where the moderators are at their means."""
        log_weights, effects, at = self._joint
        return Normals(log_weights, effects.means, np.hypot(effects.sds, self.components.tau[at]))

    def contrasts(self, weights: Floats) -> list[Normals]:
        """Of `weights` @ coefficients, where `weights` has shape (contrasts, columns)."""
        (log_weights, effects, at), (tau, logit, sets, _, _) = self._joint, self.components
        used, positions = np.unique(at, return_inverse=True)
        found = self.regression.coefficients(tau[used], logit[used], sets[used], weights)[:, :, positions]
        from_origin = effects.means - self.regression.origin
        return [
            Normals(log_weights, mean + slope * from_origin, np.hypot(sd, slope * effects.sds))
            for mean, slope, sd in zip(*found, strict=True)
        ]

    def _likelihood_of(self, curves: Normals) -> NormalCurves:
        origin, (_, means, sds) = self.regression.origin, self.components.curves
        likeliest = self.components.log_shares.argmax()
        return NormalCurves(origin, curves, Landmark(origin + means[likeliest], sds[likeliest]))

    @cached_property
    def _joint(self) -> tuple[Floats, Normals, Indices]:
        """Pairs of a bin of μ and a component: their log weights, their bins, and their indices in `components`."""
        (log_areas, means, sds), log_shares = self.components.curves, self.components.log_shares
        kept, log_kept = thinned(log_shares, _MOST_CURVES)
        likelihood = self._likelihood_of(Normals(log_areas[kept] + log_kept - log_shares[kept], means[kept], sds[kept]))
        bins = Normals.binned(PosteriorDistribution.of(self.effect, likelihood))
        terms = likelihood.log_terms(bins.means - likelihood.origin)
        terms = np.fmax(terms + (bins.log_weights - log_sum_exp(terms, axis=1))[:, None], -np.inf)
        pairs, log_weights = thinned(terms.ravel(), _MOST_COMPONENTS)
        return log_weights, Normals(*np.array(bins)[:, pairs // len(kept)]), kept[pairs % len(kept)]
