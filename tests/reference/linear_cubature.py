"""Integrals of exp(f) over several log g's, in long doubles, each with an estimate of its error.

Few dimensions take two products of Gauss-Legendre panels, of different orders. More take
scrambled Halton points. Either way, a Gibbs sampler started at every mode shows where the mass is.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.stats import qmc

from tests.reference.extended import Long, to_long
from tests.reference.quadrature import ConvergenceError, legendre_rule

# Takes one array for each dimension. They broadcast together.
Integrand = Callable[[Sequence[np.ndarray]], np.ndarray]
Rule = tuple[np.ndarray, np.ndarray]

REACH = 90
CHAINS = 32
ORDERS = (1, 2, 3, 4, 6, 8, 10, 12, 14, 17, 20)
BLOCK = 2**14
REPLICATES = 10
STANDARD_ERRORS = 5
LARGEST_ERROR = 0.02


def find_modes(f: Integrand, lows: np.ndarray) -> np.ndarray:
    """The non-negligible local maxima, highest first. Each g starts at the prior's mode or far above it."""
    size = len(lows)
    flags = np.vstack([np.zeros(size), np.ones(size), np.eye(size), 1 - np.eye(size)])
    points = np.where(flags, 45.0, lows)
    for sweep in range(40):
        before = _at(f, points)
        for axis in range(size):
            # Small first steps keep each start within the basin of its own mode.
            span = 8.0
            while span > 1e-6:
                grid = points[:, [axis]] + np.linspace(-span, span, 17)
                points[:, axis] = grid[np.arange(len(grid)), _slices(f, points, axis, grid).argmax(axis=1)]
                span /= 8
        points = points[np.unique(points.round(1), axis=0, return_index=True)[1]] if sweep else points
        if len(points) == len(before) and abs(np.sort(_at(f, points)) - np.sort(before)).max() < 1e-3:
            break
    heights = _at(f, points)
    return points[[index for index in np.argsort(-heights) if heights[index] > heights.max() - 50]]


def log_cubature(f: Integrand, modes: np.ndarray, goal: float | None) -> tuple[Long, float]:
    """The log integral and its error, by a product rule if given an error goal. The maximum of f must be near 0."""
    size = modes.shape[1]
    edges = [_edges(f, modes, axis) for axis in range(size)]
    bins = [np.interp(np.arange(8 * len(each) - 7) / 8, np.arange(len(each)), each) for each in edges]
    chains, shares = _gibbs(f, modes, bins)
    if goal is None:
        totals = np.array([_halton(f, bins, shares, seed) for seed in range(REPLICATES)])
        total, gap = totals.mean(), STANDARD_ERRORS * totals.std(ddof=1) / REPLICATES**0.5
    else:
        panels = [_panels(f, chains, axis, edges[axis], bins[axis], goal) for axis in range(size)]
        coarse, total = (_product(f, [_rule(each, extra) for each in panels]) for extra in (0, 2))
        gap = abs(total - coarse) + goal * total
    if not gap < LARGEST_ERROR * total:
        raise ConvergenceError(f"a cubature in {size} dimensions is unsure by {float(gap / total):.1e}")
    return np.log(total), float(gap / total)


def _at(f: Integrand, points: np.ndarray) -> np.ndarray:
    return f(list(points.astype(Long).T))


def _slices(f: Integrand, points: np.ndarray, axis: int, grid: np.ndarray) -> np.ndarray:
    """Slices of f along one axis. Shape (points, nodes)."""
    return f([(grid if each == axis else points[:, [each]]).astype(Long) for each in range(points.shape[1])])


def _edges(f: Integrand, modes: np.ndarray, axis: int) -> np.ndarray:
    """Panel edges that double in spacing away from each mode, until every slice is negligible."""
    steps = 2.0 ** np.arange(-17, 1)
    found: list[float] = []
    for mode in modes:
        heights = _slices(f, mode[None], axis, mode[axis] + np.array([-steps, 0 * steps, steps]))
        width = steps[(2 * heights[1] - heights[0] - heights[2] < 8).sum() - 1]
        for distance in width * 2.0 ** np.arange(np.log2(REACH / width) + 1):
            ends = (mode[axis] - distance, mode[axis] + distance)
            found += [end for end in ends if all(abs(end - other) > distance / 3 for other in found)]
    edges = np.sort(found)
    high = np.flatnonzero(_slices(f, modes, axis, edges[None]).max(axis=0) > -300)
    return edges[max(high[0] - 1, 0) : high[-1] + 2]


def _bin_masses(f: Integrand, chains: np.ndarray, axis: int, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each chain's conditional distribution over the bins, and its log normalising constant."""
    logs = _slices(f, chains, axis, (bins[None, 1:] + bins[:-1]) / 2).astype(float) + np.log(np.diff(bins))
    totals = np.logaddexp.reduce(logs, axis=1, keepdims=True)
    return np.exp(logs - totals), totals


def _gibbs(f: Integrand, modes: np.ndarray, bins: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Gibbs samples from exp(f), and each axis's marginal distribution over the bins."""
    random = np.random.default_rng(0)
    chains = modes[np.arange(CHAINS) % len(modes)]
    shares = [np.zeros(len(each) - 1) for each in bins]
    for sweep in range(2 if len(bins) < 4 else 6):
        for axis, edges in enumerate(bins):
            masses, _ = _bin_masses(f, chains, axis, edges)
            shares[axis] += sweep * masses.sum(axis=0)
            chosen = (masses.cumsum(axis=1)[:, :-1] < random.random((CHAINS, 1))).sum(axis=1)
            chains[:, axis] = random.uniform(edges[chosen], edges[chosen + 1])
    return np.vstack([chains[: CHAINS // 2], modes]), shares


def _halton(f: Integrand, bins: list[np.ndarray], shares: list[np.ndarray], seed: int) -> Long:
    uniforms = qmc.Halton(len(bins), seed=seed).random(2 * BLOCK).T
    points, weights = [], 1.0
    for uniform, edges, share in zip(uniforms, bins, shares, strict=True):
        # Heavier tails than the marginal's keep the weights bounded.
        masses = share**0.9 * np.diff(edges) ** 0.1
        masses = masses / masses.sum() + 1e-3 * share**0.2 / (share**0.2).sum() + 1e-9
        steps = np.concatenate([[0], masses.cumsum()]) / masses.sum()
        points.append(np.interp(uniform, steps, edges).astype(Long))
        weights = weights * (np.diff(edges) / np.diff(steps))[np.searchsorted(steps[1:-1], uniform)]
    return (np.exp(f(points)) * weights).mean()


def _panels(
    f: Integrand, chains: np.ndarray, axis: int, edges: np.ndarray, bins: np.ndarray, goal: float
) -> list[tuple[float, float, int]]:
    """Each panel with the lowest order that integrates the chains' slices well enough."""
    _, totals = _bin_masses(f, chains, axis, bins)
    waiting, panels = list(pairwise(edges)), []
    while waiting:
        a, b = waiting.pop()
        nodes, weights = _rule([(a, b, order) for order in (*ORDERS, 28)], 0)
        values = np.exp(_slices(f, chains, axis, nodes[None]) - totals) * weights
        sums = np.add.reduceat(values, np.cumsum((0, *ORDERS)), axis=1)
        errors = abs(sums[:, :-1] - sums[:, -1:]).mean(axis=0)
        enough = np.maximum.accumulate(errors[::-1])[::-1] < goal / 4
        if enough.any() or len(panels) > 40:
            panels.append((a, b, ORDERS[enough.argmax() if enough.any() else -1]))
        else:
            waiting += [(a, (a + b) / 2), ((a + b) / 2, b)]
    return panels


def _rule(panels: list[tuple[float, float, int]], extra: int) -> Rule:
    parts = [(Long(a), (Long(b) - a) / 2, *_legendre(order + extra)) for a, b, order in panels]
    return (
        np.concatenate([a + half * (1 + nodes) for a, half, nodes, _ in parts]),
        np.concatenate([half * weights for _, half, _, weights in parts]),
    )


def _product(f: Integrand, rules: list[Rule]) -> Long:
    (nodes, weights), *rest = rules
    rows = max(1, BLOCK // int(np.prod([len(each) for each, _ in rest])))
    total = Long(0)
    for start in range(0, len(nodes), rows):
        logs = f(np.ix_(nodes[start : start + rows], *(each for each, _ in rest)))
        values = np.exp(logs, where=logs > -70, out=np.zeros_like(logs))
        for _, inner in reversed(rest):
            values = values @ inner
        total += values @ weights[start : start + rows]
    return total


@cache
def _legendre(order: int) -> Rule:
    nodes, weights = (np.array([to_long(each) for each in part]) for part in legendre_rule(order))
    return nodes, weights
