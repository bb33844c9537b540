"""The average of a model's Bayes factor over its g's, where the terms are correlated and the integral does not nest.

A small lattice is summed whole. On a larger one, fixed Sobol points average the integrand's ratio to its proposals,
which is near 1. The scales of a curve share the lattice and the points.
"""

import math
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import block_diag

from service.engines.gaussian.equations import Equations
from service.engines.gaussian.fit import Fit
from service.engines.gaussian.integrand import Integrand, weighted_sums
from service.engines.gaussian.proposal import Proposals, proposals_for, tabulated_proposals
from service.engines.linear import Scales, UnresolvedError
from service.engines.orders import Region
from service.numerics.arrays import Floats, Indices, distinct_lines
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, log_sum_exp, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

Method: TypeAlias = Literal["auto", "sobol"]
"""`sobol` samples every integral over two or more g's, even where an exact method is available."""

_STANDARD_ERRORS = 6
"""The error that is reported, in standard errors of the replicates' mean."""
_UNPROBED = 4e-5
"""For places that neither the points nor the probes reach."""
_COSTLY_VARIANCE = 1e4
"""In squared scales."""
_CONFOUNDED = 0.05
"""The least eigenvalue of the correlations between terms."""
_FIRST_POINTS = 32
_POINTS_FOR_A_POSTERIOR = 64
_MOST_POINTS = 2**15
_MOST_SHARED_POINTS = 256
"""Scales that need more are better worked out by themselves, than with the proposals of all the others."""
_CELLS_IN_A_PLACE = 6
_SMALL_LATTICE = 3e6
"""A lattice that costs less, in the units of the budget, is summed whole."""
_MOST_WORK = 2e9
"""For one model, in the units of the budget."""
_COST_OF_A_DRAW = 30
"""For each proposal that weighs it."""
_ANCHOR_STEP = 2.5
"""How far apart the scales that have proposals of their own may be, in the least sd that a log variance can have."""
_FEW_ANCHORS, _MOST_ANCHORS = 3, 10
_MOST_FALL = 500
"""How far the log may fall between two scales that share a lattice, short of underflow."""


class _Integral(NamedTuple):
    total: LogValue
    """At each scale."""
    modes: Indices
    """Some points with much of the mass."""
    sample: Callable[[], tuple[Indices, Floats]]
    """Points and their shares, at the first scale."""


def lattice_error(equations: Equations) -> float:
    return 2e-12 if len(equations.sizes) == 1 else 1e-6


class _Average:
    """The running mean of the integrand over the mixture of proposals, in each replicate.

    Each proposal's own ratio to the mixture has mean 1. Regressing on those ratios weighs the proposals well. A scale
    with no proposals of its own has such controls too: those of the anchor below it, tilted to its own prior.
    """

    def __init__(self, integrand: Integrand, by_anchor: Mapping[int, Proposals]) -> None:
        self.integrand, lattice = integrand, integrand.lattice
        self.proposals = [proposal for own in by_anchor.values() for proposal in own.each]
        self.probes = np.vstack([own.probes for own in by_anchor.values()])
        anchors = [anchor for anchor, own in by_anchor.items() for _ in own.each]
        self.tilted = [
            (at, anchor, scales, np.log(self.proposals[at].means_of(lattice.tilts(anchor, scales)))[:, None])
            for anchor, following in pairwise(by_anchor)
            if len(scales := np.arange(anchor + 1, following))
            for at in range(anchors.index(anchor), anchors.index(following))
        ]
        self.controls = size = len(self.proposals) + sum(len(scales) for _, _, scales, _ in self.tilted)
        lines = size + lattice.scales
        self.probe_heights = integrand.log_values(self.probes)
        self.log_unit: Floats = None
        self.drawn: list[tuple[Indices, Floats]] = []
        self.count, self.sums, self.products = 0, np.zeros((REPLICATES, lines)), np.zeros((size, lines))

    @property
    def cost_of_a_draw(self) -> float:
        return _COST_OF_A_DRAW * len(self.proposals) + 5 * (self.sums.shape[1] - len(self.proposals) - 1)

    def double(self) -> None:
        stop, axes = max(2 * self.count, _FIRST_POINTS), len(self.integrand.lattice.shape) + 1
        for start in range(self.count, stop, 1024):
            uniforms = replicated_uniforms(start, min(start + 1024, stop), axes + self.integrand.extra_dimensions)
            spend(len(uniforms) * len(self.proposals) * self.cost_of_a_draw)
            # The dimensions of a region come first, since they vary the most.
            own, extra = uniforms[:, -axes:], uniforms[:, :-axes]
            points = np.concatenate([proposal.draw(own) for proposal in self.proposals])
            ratios = self._ratios(points, self.integrand.log_values(points, np.tile(extra, (len(self.proposals), 1))))
            self.sums += ratios.reshape(len(ratios), len(self.proposals), REPLICATES, -1).sum(axis=(1, 3)).T
            self.products += ratios[: self.controls] @ ratios.T
            self.drawn.append((points, ratios[self.controls].copy()))
        self.count = stop

    def _ratios(self, points: Indices, heights: Floats) -> Floats:
        """To the mixture: a line for each control, and then one for the integrand at each scale."""
        densities = np.array([each.log_density(points) for each in self.proposals])
        mixture = log_sum_exp(densities) - math.log(len(densities))
        if self.log_unit is None:
            self.log_unit = log_sum_exp(heights - mixture, axis=1)[:, None] - math.log(len(points))
        priors = self.integrand.lattice.log_prior(points) if self.tilted else heights
        tilted = [densities[at] + (priors[scales] - priors[anchor]) - mean for at, anchor, scales, mean in self.tilted]
        return np.exp(np.vstack([densities, *tilted, heights - self.log_unit]) - mixture)

    def _unseen(self, slopes: Floats, estimate: Floats) -> Floats:
        """The error that the replicates cannot show: from the places of probes that too few points have reached."""
        own, ratios = np.split(self._ratios(self.probes, self.probe_heights), [self.controls])
        heights = np.exp(self.probe_heights - self.probe_heights.max(axis=1, keepdims=True))
        masses = _CELLS_IN_A_PLACE * heights * estimate[:, None] / (ratios + 1e-300)
        visits = masses * self.count * REPLICATES * len(self.proposals)
        errors = masses * (ratios - slopes.T @ own) / estimate[:, None] * np.exp(-visits / 30)
        return np.linalg.norm(np.nan_to_num(errors), axis=1)

    def result(self) -> LogValue:
        size, means = self.controls, self.sums / (self.count * len(self.proposals))
        slopes = np.linalg.lstsq(self.products[:, :size], self.products[:, size:], rcond=1e-9)[0]
        estimates = means[:, size:] - (means[:, :size] - 1) @ slopes
        estimate = estimates.mean(axis=0)
        error = _STANDARD_ERRORS * np.std(estimates, axis=0, ddof=1) / abs(estimate) / math.sqrt(REPLICATES)
        value = self.log_unit[:, 0] + np.log(estimate)
        return LogValue(value, error + self._unseen(slopes, abs(estimate)) + _UNPROBED)

    def sample(self) -> tuple[Indices, Floats]:
        points, ratios = map(np.concatenate, zip(*self.drawn, strict=True))
        return points, ratios / ratios.sum()


def _may_hide_modes(integrand: Integrand) -> bool:
    """Where terms can stand in for each other and the prior makes each costly, every choice of them is a mode of
    its own, far from the rest. The probes cannot promise to find them all."""
    fit, equations = integrand.fit, integrand.fit.equations
    smallest = min(np.min(integrand.scales[each.kind]) for each in equations.components)
    if equations.has_random_terms or max(fit.signal.max(), 1) < _COSTLY_VARIANCE * smallest**2:
        return False
    products, order = equations.dense(), np.argsort(equations.owners, kind="stable")
    centred = (products[:-1, :-1] - np.outer(products[-1, :-1], products[-1, :-1]) / products[-1, -1])[order][:, order]
    whiten = []
    for axis in range(len(equations.sizes)):
        own = equations.owners[order] == axis
        values, vectors = np.linalg.eigh(centred[own][:, own])
        is_kept = values > 1e-12 * values[-1]
        whiten.append(vectors[:, is_kept] / np.sqrt(values[is_kept]))
    basis = block_diag(*whiten)
    return bool(np.linalg.eigvalsh(basis.T @ centred @ basis)[0] < _CONFOUNDED)


def _anchors(equations: Equations, scales: Scales) -> list[int]:
    """The positions of the scales that get proposals: the first, the last, and enough between to cover them all."""
    if scales.size == 1:
        return [0]
    log_squares, shape = _spread(equations, scales)
    places = log_squares * math.sqrt(shape) / _ANCHOR_STEP
    wanted = np.linspace(0, places[-1], math.ceil(places[-1]) + 1)
    return sorted(set(abs(places - wanted[:, None]).argmin(axis=1).tolist()))


def _spread(equations: Equations, scales: Scales) -> tuple[Floats, float]:
    """The log of each squared scale over the first, and the most that the log Bayes factor can fall with that."""
    varied = [each for each in equations.components if np.size(scales[each.kind]) > 1]
    values = scales[varied[0].kind]
    return 2 * np.log(values / values[0]), sum(each.size + 1 for each in varied) / 2


def _can_share(equations: Equations, scales: Scales) -> bool:
    log_squares, shape = _spread(equations, scales)
    return len(_anchors(equations, scales)) <= _MOST_ANCHORS and log_squares[-1] * shape < _MOST_FALL


def _by_lattice(integrand: Integrand, tolerance: float) -> _Integral:
    lattice = integrand.lattice
    if integrand.region:
        return _by_sobol_points(integrand, tabulated_proposals, tolerance, _MOST_WORK, 0)
    logs = integrand.everywhere(0)
    modes = (
        [logs.argmax()] if lattice.scales == 1 else [logs.argmax(), integrand.everywhere(lattice.scales - 1).argmax()]
    )
    top = logs.flat[modes[0]]
    shares = np.exp(logs - top)
    totals = weighted_sums(shares, lattice.tilts(0, np.arange(lattice.scales)))
    return _Integral(
        LogValue(top + np.log(totals), np.zeros(lattice.scales)),
        np.column_stack(np.unravel_index(modes, lattice.shape)),
        lambda: (lattice.every_point(), shares.ravel() / shares.sum()),
    )


def _by_sobol_points(
    integrand: Integrand, propose: Callable[[Integrand, int], Proposals], tolerance: float, most_work: float, least: int
) -> _Integral:
    anchors = _anchors(integrand.fit.equations, integrand.scales)
    average = _Average(integrand, {anchor: propose(integrand, anchor) for anchor in anchors})
    before, each = integrand.evaluations, average.cost_of_a_draw + integrand.cost_of_bounds()
    while True:
        average.double()
        result = average.result()
        error, work = result.error.max(), each * average.count * REPLICATES * len(average.proposals)
        work += (integrand.evaluations - before) * integrand.fit.equations.cost_of_a_point()
        # At best, the error falls in proportion to the points.
        is_hopeless = 50 * CALL + work * min(max(2, error / tolerance), 30) > most_work
        if np.any(result.error <= tolerance) and len(anchors) > _FEW_ANCHORS:
            # Go on only for a scale that more points can still settle.
            is_hopeless |= not np.any(
                (result.error > tolerance) & (result.error * average.count < tolerance * _MOST_SHARED_POINTS)
            )
        if (error <= tolerance and average.count >= least) or average.count == _MOST_POINTS or is_hopeless:
            modes = average.probes[np.unique(average.probe_heights.argmax(axis=1))]
            return _Integral(result, modes, average.sample)


def _integrate(integrand: Integrand, tolerance: float, method: Method, least: int = 0) -> _Integral:
    """The error may be above the tolerance, where that is out of reach."""
    equations, goal = integrand.fit.equations, 0.97 * tolerance
    whole = min(integrand.cost_of_a_sweep(), integrand.cost_of_every_point()) if method == "auto" else math.inf
    anchors = len(_anchors(equations, integrand.scales))
    if whole < _SMALL_LATTICE * anchors or len(equations.sizes) == 1:
        found = _by_lattice(integrand, goal)
    elif _may_hide_modes(integrand):
        # With a region, each anchor keeps its own table of the lattice.
        if whole * (anchors if integrand.region else 1) > _MOST_WORK:
            nothing = np.empty((0, len(equations.sizes)), dtype=int)
            unknown = LogValue(*np.outer([math.nan, math.inf], np.ones(integrand.lattice.scales)))
            return _Integral(unknown, nothing, lambda: (nothing, np.empty(0)))
        found = _by_lattice(integrand, goal)
    else:
        found = _by_sobol_points(integrand, proposals_for, goal, min(whole, _MOST_WORK), least)
        if integrand.lattice.scales == 1 and not found.total.error[0] <= goal and whole < _MOST_WORK:
            found = _by_lattice(integrand, goal)
    value, error = found.total
    truncation = 10 * lattice_error(equations)
    rounding = integrand.fit.rounding_error(integrand.lattice.variances_at(found.modes), truncation).max()
    return found._replace(total=LogValue(value, error + truncation + rounding + rounding_error(value)))


def log_bayes_factor(
    fit: Fit, scales: Scales, tolerance: float, region: Region | None = None, method: Method = "auto"
) -> LogValue:
    """Against the intercept alone, at each scale. With a region, times its posterior chance.

    A scale that none of the model's terms has is a single number.
    """

    if scales.size > 1 and not _can_share(fit.equations, scales):
        halves = np.array_split(np.arange(scales.size), 2)
        return LogValue(
            *np.hstack([log_bayes_factor(fit, scales.take(half), tolerance, region, method) for half in halves])
        )
    value, error = _integrate(Integrand(fit, scales, lattice_error(fit.equations), region), tolerance, method).total
    if scales.size > 1:
        # Neighbouring scales are hard for one reason, so they try again together.
        (unsettled,) = (~(error <= tolerance)).nonzero()
        for some in [unsettled] if 0 < len(unsettled) < scales.size else unsettled[:, None]:
            value[some], error[some] = log_bayes_factor(fit, scales.take(some), tolerance, region, method)
            if not error[some].max() < np.inf:
                break
    return LogValue(value, error)


def variance_posterior(fit: Fit, scales: Scales, tolerance: float) -> tuple[Floats, Floats]:
    """A weighted sample of the prior variances: shapes (points, components) and (points,)."""
    integrand = Integrand(fit, scales, 1e-6)
    total, _, sample = _integrate(integrand, tolerance, "auto", _POINTS_FOR_A_POSTERIOR)
    if not total.error[0] < 3 * tolerance:
        raise UnresolvedError
    points, shares = sample()
    points, positions = distinct_lines(points)
    shares = np.bincount(positions, shares)
    order = np.argsort(shares)
    kept = order[np.cumsum(shares[order]) > 1e-8]
    return integrand.lattice.variances_at(points[kept]), shares[kept] / shares[kept].sum()
