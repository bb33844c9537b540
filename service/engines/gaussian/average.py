"""The integral over the g's of an unbalanced design, where it does not factor into one-dimensional integrals.

A small grid is summed in full. A large one is importance sampled, with fixed, scrambled Sobol points.
All the scales of a robustness curve share the grid and the points. Those that have their own proposals are "anchors".
Where the varied scale belongs to one small component, its g is summed in full and only the others are sampled.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import block_diag

from service.engines.gaussian.equations import Equations
from service.engines.gaussian.fit import GaussianFit
from service.engines.gaussian.integrand import Integrand, MarginalIntegrand, weighted_sums
from service.engines.gaussian.proposal import Proposal, Proposals, proposals_for, tabulated_proposals
from service.engines.linear import Scales, UnresolvedError
from service.engines.orders import Region
from service.numerics.arrays import Floats, Indices, unique_rows
from service.numerics.budget import CALL, expect, spend, spent
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

Method: TypeAlias = Literal["auto", "sobol"]
"""`sobol` samples every integral over two or more g's, even where an exact method is available."""

# The error estimate. These are empirical: `test_a_sampled_curve_is_within_its_errors_of_the_whole_grid` checks
# that the errors which they give cover the exact values.
_STANDARD_ERRORS = 6
"""The reported error, in standard errors of the mean of the replicates."""
_ERROR_FLOOR = 4e-5
"""Allows for mass that neither the sample nor the probes reach."""
_NODES_PER_PROBE = 6
"""How many grid nodes each probe stands for."""
_DRAWS_TO_COVER = 30
"""The error charged to a probe decays as exp(−draws / this), in the expected number of draws near it."""

# When the posterior may be multimodal. Both are empirical.
_COSTLY_VARIANCE = 1e4
"""A sum of squared estimates, over the squared prior scale, that is far out in the prior's tail."""
_CONFOUNDED = 0.05
"""Terms are nearly collinear where their canonical correlation matrix has an eigenvalue below this."""

# Limits on work. These are empirical, and were set for speed: the error is estimated whatever they are.
_FIRST_POINTS, _POINTS_FOR_A_POSTERIOR, _MOST_POINTS = 32, 64, 2**15
_USUAL_POINTS, _POINTS_IF_SATURATED = 256, 2**14
"""Forecasts of the distinct points of an integral. With more coefficients than observations, the random variances are
confounded with the residual's, and their posterior is a long ridge."""
_MOST_SHARED_POINTS = 256
"""A scale that needs more points is cheaper to integrate by itself."""
_SMALL_GRID_COST, _MOST_COST_OF_A_MODEL, _COST_OF_A_PROPOSAL_DENSITY = 3e6, 2e9, 30
_ANCHOR_STEP = 2.5
"""The spacing of anchors in log r², in units of the smallest posterior sd that a log variance can have."""
_FEW_ANCHORS, _MOST_ANCHORS = 3, 10
_MOST_SUMMED_COLUMNS = 8
_MOST_LOG_RANGE = 500
"""How far the log Bayes factor may vary over scales that share a grid. Doubles underflow at exp(−745)."""


class _Integral(NamedTuple):
    total: LogValue
    """Shape (scales,)."""
    modes: Indices
    """Grid points at or near the posterior modes."""
    sample: Callable[[], tuple[Indices, Floats]]
    """Returns grid points and their normalised importance weights, at the first scale."""


def grid_error(equations: Equations) -> float:
    """The target error of the trapezoid rule on each axis. With only one g, a fine rule is cheap."""
    return 2e-12 if len(equations.sizes) == 1 else 1e-6


class _ImportanceSampler:
    """Importance sampling from an equal mixture of proposals, with control variates.

    Each proposal's density over the mixture's has mean 1, and so is a control variate. A scale between anchors gets
    more of them: the proposals of the anchor below it, reweighted by the ratio of the two priors.
    Each anchor's main proposal, at each of its scales, gives one more: itself times the interactions that it omits.
    """

    def __init__(self, integrand: Integrand, by_anchor: Mapping[int, Proposals]) -> None:
        self.integrand, grid = integrand, integrand.grid
        self.proposals = [proposal for own in by_anchor.values() for proposal in own.each]
        self.probes = np.vstack([own.probes for own in by_anchor.values()])
        anchors = [anchor for anchor, own in by_anchor.items() for _ in own.each]
        self.reweighted = [
            (at, anchor, scales, np.log(self.proposals[at].expectations(grid.prior_ratios(anchor, scales)))[:, None])
            for anchor, following in pairwise(by_anchor)
            if len(scales := np.arange(anchor + 1, following)) and not isinstance(integrand, MarginalIntegrand)
            for at in range(anchors.index(anchor), anchors.index(following))
        ]
        rows = [(at, anchor) for at, anchor in enumerate(anchors)]
        rows += [(at, scale) for at, _, scales, _ in self.reweighted for scale in scales.tolist()]
        self.interacting: list[tuple[Proposal, Indices, Floats]] = []
        for anchor in by_anchor:
            if isinstance(main := self.proposals[anchors.index(anchor)], Proposal) and main.expansion:
                own, scales = np.array([(row, s) for row, (at, s) in enumerate(rows) if self.proposals[at] is main]).T
                self.interacting.append((main, own, main.mean_interaction(grid.prior_ratios(anchor, scales))[:, None]))
        self.controls = size = len(rows) + sum(len(own) for _, own, _ in self.interacting)
        columns = size + grid.scales
        self.probe_logs = integrand.log_values(self.probes)
        self.log_unit: Floats = None
        self.drawn: list[tuple[Indices, Floats]] = []
        self.count, self.sums, self.products = 0, np.zeros((REPLICATES, columns)), np.zeros((size, columns))

    @property
    def cost_of_a_draw(self) -> float:
        densities = _COST_OF_A_PROPOSAL_DENSITY * len(self.proposals)
        interactions = len(self.interacting) * len(self.integrand.grid.shape) ** 2 / 2
        return densities + interactions + 5 * (self.sums.shape[1] - len(self.proposals) - 1)

    def double(self) -> None:
        """Doubles the number of points in each replicate."""
        stop, axes = max(2 * self.count, _FIRST_POINTS), len(self.integrand.grid.shape) + 1
        for start in range(self.count, stop, 1024):
            uniforms = replicated_uniforms(start, min(start + 1024, stop), axes + self.integrand.extra_dimensions)
            spend(len(uniforms) * len(self.proposals) * self.cost_of_a_draw)
            # The first Sobol dimensions are the most uniform, so they go to the region, which varies the most.
            own, extra = uniforms[:, -axes:], uniforms[:, :-axes]
            points = np.concatenate([proposal.draw(own) for proposal in self.proposals])
            ratios = self._ratios(points, self.integrand.log_values(points, np.tile(extra, (len(self.proposals), 1))))
            self.sums += ratios.reshape(len(ratios), len(self.proposals), REPLICATES, -1).sum(axis=(1, 3)).T
            self.products += ratios[: self.controls] @ ratios.T
            self.drawn.append((points, ratios[self.controls].copy()))
        self.count = stop

    def _ratios(self, points: Indices, logs: Floats) -> Floats:
        """The control variates and then the importance weights. Shape (controls + scales, points)."""
        densities = np.array([each.log_density(points) for each in self.proposals])
        mixture = log_sum_exp(densities) - math.log(len(densities))
        if self.log_unit is None:
            self.log_unit = log_sum_exp(logs - mixture, axis=1)[:, None] - math.log(len(points))
        priors = self.integrand.grid.log_prior(points) if self.reweighted else logs
        reweighted = [
            densities[at] + (priors[scales] - priors[anchor]) - mean for at, anchor, scales, mean in self.reweighted
        ]
        ratios = np.exp(np.vstack([densities, *reweighted]) - mixture)
        corrected = [
            ratios[own] * (1 + each.interactions(points).sum(axis=0) - mean) for each, own, mean in self.interacting
        ]
        return np.vstack([ratios, *corrected, np.exp(logs - self.log_unit - mixture)])

    def _unvisited_error(self, slopes: Floats, estimate: Floats) -> Floats:
        """The relative error from probes that few draws have come near, which the replicates cannot show."""
        own, ratios = np.split(self._ratios(self.probes, self.probe_logs), [self.controls])
        relative = np.exp(self.probe_logs - self.probe_logs.max(axis=1, keepdims=True))
        masses = _NODES_PER_PROBE * relative * estimate[:, None] / (ratios + 1e-300)
        draws = masses * self.count * REPLICATES * len(self.proposals)
        errors = masses * (ratios - slopes.T @ own) / estimate[:, None] * np.exp(-draws / _DRAWS_TO_COVER)
        return np.linalg.norm(np.nan_to_num(errors), axis=1)

    def result(self) -> LogValue:
        size, means = self.controls, self.sums / (self.count * len(self.proposals))
        slopes = np.linalg.lstsq(self.products[:, :size], self.products[:, size:], rcond=1e-9)[0]
        estimates = means[:, size:] - (means[:, :size] - 1) @ slopes
        estimate = estimates.mean(axis=0)
        error = _STANDARD_ERRORS * np.std(estimates, axis=0, ddof=1) / abs(estimate) / math.sqrt(REPLICATES)
        value = self.log_unit[:, 0] + np.log(estimate)
        return LogValue(value, error + self._unvisited_error(slopes, abs(estimate)) + _ERROR_FLOOR)

    def sample(self) -> tuple[Indices, Floats]:
        points, ratios = map(np.concatenate, zip(*self.drawn, strict=True))
        return points, ratios / ratios.sum()


def _may_hide_modes(integrand: Integrand) -> bool:
    """Where nearly collinear terms have effects far out in the prior's tail, each choice of the terms that carry the
    effect is a separate mode. The probes may miss some, so sampling is not safe."""
    fit, equations = integrand.fit, integrand.fit.equations
    smallest = min(np.min(integrand.scales[each.kind]) for each in equations.components)
    if equations.has_random_terms or max(fit.signal.max(), 1) < _COSTLY_VARIANCE * smallest**2:
        return False
    products, order = equations.dense(), np.argsort(equations.component_of, kind="stable")
    centred = (products[:-1, :-1] - np.outer(products[-1, :-1], products[-1, :-1]) / products[-1, -1])[order][:, order]
    whiten = []
    for axis in range(len(equations.sizes)):
        own = equations.component_of[order] == axis
        values, vectors = np.linalg.eigh(centred[own][:, own])
        is_kept = values > 1e-12 * values[-1]
        whiten.append(vectors[:, is_kept] / np.sqrt(values[is_kept]))
    basis = block_diag(*whiten)
    return bool(np.linalg.eigvalsh(basis.T @ centred @ basis)[0] < _CONFOUNDED)


def _anchors(equations: Equations, scales: Scales) -> list[int]:
    """The indices of the anchors: the first scale, the last, and evenly spaced ones between them."""
    if scales.size == 1:
        return [0]
    log_squares, shape = _log_range(equations, scales)
    distances = log_squares * math.sqrt(shape) / _ANCHOR_STEP
    wanted = np.linspace(0, distances[-1], math.ceil(distances[-1]) + 1)
    return sorted(set(abs(distances - wanted[:, None]).argmin(axis=1).tolist()))


def _log_range(equations: Equations, scales: Scales) -> tuple[Floats, float]:
    """log(r² / the first r²) at each scale, and a bound on the log Bayes factor's slope in that."""
    varied = [each for each in equations.components if np.size(scales[each.kind]) > 1]
    values = scales[varied[0].kind]
    return 2 * np.log(values / values[0]), sum(each.size + 1 for each in varied) / 2


def _can_share(equations: Equations, scales: Scales) -> bool:
    log_squares, shape = _log_range(equations, scales)
    return len(_anchors(equations, scales)) <= _MOST_ANCHORS and log_squares[-1] * shape < _MOST_LOG_RANGE


def _marginalised(integrand: Integrand) -> Integrand:
    """Summed over the g whose scale varies, if there is only one and its update is cheap."""
    equations, grid = integrand.fit.equations, integrand.grid
    varied = [axis for axis, each in enumerate(grid.log_priors) if len(each) > 1]
    if integrand.region or len(varied) != 1 or equations.sizes[varied[0]] > _MOST_SUMMED_COLUMNS:
        return integrand
    return MarginalIntegrand(integrand.fit, integrand.scales, grid_error(equations), varied[0])


def _by_full_sum(integrand: Integrand, tolerance: float) -> _Integral:
    """Evaluates every node. A region's probability has no closed form, so it is then sampled from that table."""
    grid = integrand.grid
    if integrand.region:
        return _by_sobol_points(integrand, tabulated_proposals, tolerance, _MOST_COST_OF_A_MODEL, 0)
    logs = integrand.log_table(0)
    modes = [logs.argmax()] if grid.scales == 1 else [logs.argmax(), integrand.log_table(grid.scales - 1).argmax()]
    top = logs.flat[modes[0]]
    weights = np.exp(logs - top)
    totals = weighted_sums(weights, grid.prior_ratios(0, np.arange(grid.scales)))
    return _Integral(
        LogValue(top + np.log(totals), np.zeros(grid.scales)),
        np.column_stack(np.unravel_index(modes, grid.shape)),
        lambda: (grid.every_point(), weights.ravel() / weights.sum()),
    )


def _by_sobol_points(
    integrand: Integrand, propose: Callable[[Integrand, int], Proposals], tolerance: float, most_work: float, least: int
) -> _Integral:
    anchors = _anchors(integrand.fit.equations, integrand.scales)
    if isinstance(integrand, MarginalIntegrand):
        anchors = sorted({anchors[0], anchors[-1]})
    equations = integrand.fit.equations
    is_saturated = sum(equations.sizes) >= equations.design.observations
    expect(integrand.cost_of_points(_POINTS_IF_SATURATED if is_saturated else _USUAL_POINTS))
    expect(_USUAL_POINTS * sum(integrand.reuses))
    sampler = _ImportanceSampler(integrand, {anchor: propose(integrand, anchor) for anchor in anchors})
    before, each = integrand.evaluations, sampler.cost_of_a_draw + integrand.cost_of_bounds()
    start = spent()
    while True:
        sampler.double()
        result = sampler.result()
        error, work = result.error.max(), each * sampler.count * REPLICATES * len(sampler.proposals)
        work += (integrand.evaluations - before) * integrand.fit.equations.cost_of_a_point()
        # Quasi-Monte Carlo error falls about as 1 / points at best, which gives a low forecast of the cost.
        is_hopeless = 50 * CALL + work * min(max(2, error / tolerance), 30) > most_work
        if np.any(result.error <= tolerance) and len(anchors) > _FEW_ANCHORS:
            # Continue only if some scale can still reach the tolerance within the shared points.
            is_hopeless |= not np.any(
                (result.error > tolerance) & (result.error * sampler.count < tolerance * _MOST_SHARED_POINTS)
            )
        if (error <= tolerance and sampler.count >= least) or sampler.count == _MOST_POINTS or is_hopeless:
            modes = sampler.probes[np.unique(sampler.probe_logs.argmax(axis=1))]
            return _Integral(result, modes, sampler.sample)
        # The estimated error is noisy, and later draws repeat some points, so this forecast is lower still.
        growth = max(1.5, min(error / tolerance, 30, _MOST_POINTS / sampler.count) / 2)
        so_far, points = spent() - start, integrand.evaluations - before
        later = sum(max(so_far / 2, points * cost) for cost in integrand.reuses)
        expect(growth * (so_far + later) - so_far)


def _integrate(integrand: Integrand, tolerance: float, method: Method, least: int = 0) -> _Integral:
    """Chooses between the full sum and sampling. The error may exceed a tolerance that is out of reach."""
    equations, goal = integrand.fit.equations, 0.97 * tolerance
    full_cost = min(integrand.cost_of_a_sweep(), integrand.cost_of_points()) if method == "auto" else math.inf
    anchors = len(_anchors(equations, integrand.scales))
    if full_cost < _SMALL_GRID_COST * anchors or len(equations.sizes) == 1:
        found = _by_full_sum(integrand, goal)
    elif _may_hide_modes(integrand):
        # With a region, each anchor tabulates the whole grid.
        if full_cost * (anchors if integrand.region else 1) > _MOST_COST_OF_A_MODEL:
            nothing = np.empty((0, len(equations.sizes)), dtype=int)
            unknown = LogValue(*np.outer([math.nan, math.inf], np.ones(integrand.grid.scales)))
            return _Integral(unknown, nothing, lambda: (nothing, np.empty(0)))
        found = _by_full_sum(integrand, goal)
    else:
        integrand = _marginalised(integrand)
        found = _by_sobol_points(integrand, proposals_for, goal, min(full_cost, _MOST_COST_OF_A_MODEL), least)
        if integrand.grid.scales == 1 and not found.total.error[0] <= goal and full_cost < _MOST_COST_OF_A_MODEL:
            found = _by_full_sum(integrand, goal)
    value, error = found.total
    truncation = 10 * grid_error(equations)
    rounding = integrand.fit.rounding_error(integrand.grid.variances_at(found.modes)).max()
    return found._replace(total=LogValue(value, error + truncation + rounding + rounding_error(value)))


def log_bayes_factor(
    fit: GaussianFit, scales: Scales, tolerance: float, region: Region | None = None, method: Method = "auto"
) -> LogValue:
    """Against the intercept alone, times the posterior probability of any region. Shape (scales,)."""
    if scales.size == 1 and not region:
        if (key := (*np.hstack(scales).tolist(), tolerance, method)) not in fit.integrals:
            fit.integrals[key] = _integrate(Integrand(fit, scales, grid_error(fit.equations)), tolerance, method).total
        return fit.integrals[key]
    if scales.size > 1 and not _can_share(fit.equations, scales):
        halves = np.array_split(np.arange(scales.size), 2)
        return LogValue(
            *np.hstack([log_bayes_factor(fit, scales.take(half), tolerance, region, method) for half in halves])
        )
    value, error = _integrate(Integrand(fit, scales, grid_error(fit.equations), region), tolerance, method).total
    if scales.size > 1:
        # Retry the scales that missed the tolerance together, or one at a time if all of them did.
        (unresolved,) = (~(error <= tolerance)).nonzero()
        for some in [unresolved] if 0 < len(unresolved) < scales.size else unresolved[:, None]:
            value[some], error[some] = log_bayes_factor(fit, scales.take(some), tolerance, region, method)
            if not error[some].max() < np.inf:
                break
    return LogValue(value, error)


def variance_posterior(
    fit: GaussianFit, scales: Scales, tolerance: float, reuses: Sequence[float] = ()
) -> tuple[Floats, Floats]:
    """A weighted sample of the prior variances: shapes (points, components) and (points,). See `Integrand.reuses`."""
    integrand = Integrand(fit, scales, 1e-6)
    integrand.reuses = reuses
    total, _, sample = _integrate(integrand, tolerance, "auto", _POINTS_FOR_A_POSTERIOR)
    if not total.error[0] < 3 * tolerance:
        raise UnresolvedError
    points, weights = sample()
    points, positions = unique_rows(points)
    weights = np.bincount(positions, weights)
    order = np.argsort(weights)
    # The lightest points are dropped, up to a total weight of 1e-8.
    kept = order[np.cumsum(weights[order]) > 1e-8]
    return integrand.grid.variances_at(points[kept]), weights[kept] / weights[kept].sum()
