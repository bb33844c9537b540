"""A few arms, by a dense grid over all their log odds at once."""

import math

import numpy as np
from flint import arb, ctx
from scipy import special

from tests.reference.draw import Draw
from tests.reference.marginal import Reference
from tests.reference.quadrature import ConvergenceError

TOLERANCE = 1e-8
NODES = {1: 20001, 2: 601, 3: 101}


def generate(draw: Draw) -> dict:
    rate, arms = draw.size((0.02, 0.9), (1e-4, 0.999)), []
    for name in "abc"[: draw.choice((2, 3, 3))]:
        trials = round(draw.size((30, 1e5), (3, 1e9)))
        expected = trials * rate * math.exp(draw.gauss(0, 0.1))
        successes = min(max(round(draw.gauss(expected, expected**0.5)), 1), trials - 1)
        arms.append({"name": name, "successes": successes, "trials": trials})
    data = {"type": "proportions", "arms": arms}
    if draw.chance(0.6):
        data |= {"baseline_mean": draw.uniform(-4, 1), "baseline_sd": draw.size((0.1, 3), (0.01, 1e6))}
    return {"data": data, "test": {"scale": draw.size((0.05, 3), (1e-6, 20))}}


def reference(request: dict) -> dict[str, Reference]:
    scale = (request.get("test") or {}).get("scale", 1)
    found = {}
    for name, spread in (("H0", 0), ("H1", scale)):
        with ctx.workprec(128):
            logs = grid(request["data"], spread)
        total = special.logsumexp(logs)
        coarse = special.logsumexp(logs[(slice(None, None, 2),) * logs.ndim]) + logs.ndim * math.log(2)
        # Halving the step squares the trapezoid rule's error.
        if abs(coarse - total) > TOLERANCE**0.5 / 3:
            raise ConvergenceError("the grid is too coarse")
        found[name] = Reference(arb(total), tolerance=TOLERANCE + 1e-14 * abs(total))
    return found


def grid(data: dict, scale: float) -> np.ndarray:
    """The log mass at each grid node."""
    k, n = (np.array([arm[field] for arm in data["arms"]], dtype=float) for field in ("successes", "trials"))
    mean, sd = data.get("baseline_mean", 0), data.get("baseline_sd", 1 if "baseline_mean" in data else 10)
    # The log odds are the mean plus `loadings` times standard normals.
    contrasts = np.linalg.svd(np.ones((1, len(k))))[2][1:].T * scale / math.sqrt(2)
    loadings = np.column_stack([np.full(len(k), sd), *(contrasts.T if scale else ())])
    size = loadings.shape[1]
    z = np.linalg.lstsq(loadings, np.full(len(k), special.logit((k.sum() + 0.5) / (n.sum() + 1)) - mean))[0]
    for _ in range(300):
        p = special.expit(mean + loadings @ z)
        curvature = np.eye(size) + loadings.T * (n * p * (1 - p)) @ loadings
        step = np.linalg.solve(curvature, loadings.T @ (k - n * p) - z)
        z += step / max(1, abs(loadings @ step).max())
    root, peak = np.linalg.cholesky(np.linalg.inv(curvature)), mean + loadings @ z
    u, step = np.linspace(-2.4, 2.4, NODES[size], retstep=True)
    axes = np.stack(np.meshgrid(*[u] * size, indexing="ij"), axis=-1)
    moves = 6 * np.sinh(axes) @ root.T
    shifts = moves @ loadings.T
    ways = [arb(b + 1).lgamma() - arb(a + 1).lgamma() - arb(b - a + 1).lgamma() for a, b in zip(k, n, strict=True)]
    height = sum(way + arb(x) * a - arb(x).exp().log1p() * b for way, a, b, x in zip(ways, k, n, peak, strict=True))
    rises = k * shifts - n * np.log1p(special.expit(peak) * np.expm1(np.minimum(shifts, 700)))
    logs = rises.sum(axis=-1) + (np.log(6 * step * np.cosh(axes)) - ((z + moves) ** 2 + math.log(2 * math.pi)) / 2).sum(
        -1
    )
    return logs + float(height) + np.log(root.diagonal()).sum()
