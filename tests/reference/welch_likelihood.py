"""The likelihood of δ for two normal groups whose variances may differ, with all else integrated out.

A flat grand mean leaves the difference D, normal around δ·σ with variance v = σ1²/n1 + σ2²/n2, and each
group's sum of squares. Here σ² = (n1·σ1² + n2·σ2²) / (n1 + n2). Write the precisions as y²·e^s / sd1² and
y² / sd2². Then the prior is dy / y, times ρ(1 − ρ) ds for the first group's share ρ of the precision. With
v and σ taken at y = 1, ν = ν1 + ν2 and S = ν1·e^s + ν2, rescaling y by √S gives

    L(δ) ∝ ∫ ρ(1 − ρ) e^(s·ν1/2) S^(−(ν+1)/2) v^(−1/2) G(D / √(vS), δ·σ / √v) ds,
    G(r, λ) = ∫ y^ν exp(−y²/2 − (ry − λ)²/2) dy, over y > 0.

G is its integrand's peak, which is elementary, times a factor near 1 that is tabulated from Arb's values.
The integral over s is in long double. It can have two modes, since either group may take the blame for a misfit.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from flint import arb, ctx

from tests.reference import extended
from tests.reference.charts import REAL, Point
from tests.reference.extended import Long, to_arb, to_long
from tests.reference.marginal import Likelihood
from tests.reference.noncentral_t import HERMITE_FROM_DF, log_m_by_hermite, log_m_by_hypergeometric

RELATIVE_NOISE = 1e-18  # ten roundings of a long double
# Beyond this, the log is below -1e25 for any valid data, and only needs to keep decreasing.
FARTHEST_EFFECT = 1e30
# The table's size is empirical: `test_the_tabulated_factor_matches_arb` holds it.
PANELS, NODES = 48, 12
Group = tuple[int, arb]  # a size and a sample variance


def likelihood(difference: arb, groups: list[Group]) -> Likelihood:
    """Relative to δ = 0."""
    # The model treats the groups alike, and with the smaller first the terms in s cancel least.
    (n1, variance1), (n2, variance2) = sorted(groups, key=lambda group: group[0])
    ratio, distance = to_long(variance1 / variance2), to_long(difference / variance2.sqrt())
    integrand = partial(_log_integrand, n1, n2, ratio, distance)
    # The integrand bends only where e^s equals a product of these, and its tails decay faster than e^-|s|.
    reach = 2 * abs(np.log(ratio)) + 2 * np.log(Long(n2)) + 2 * np.log1p(abs(distance)) + 50
    floor = extended.NOISE * (5 + (n1 + n2) ** 0.5 / 2)

    @cache
    def log_area(effect: Long) -> arb:
        return _log_area(partial(integrand, effect), reach + 2 * np.log1p(abs(effect)), floor)

    null = log_area(Long(0))

    def log_at(point: Point) -> arb:
        if abs(point.x) > FARTHEST_EFFECT:
            return -(point.x * point.x).mid()
        return log_area(to_long(point.x)) - null

    variance = (n1 * variance1 + n2 * variance2) / (n1 + n2)
    peak = difference / variance.sqrt()
    # The error of the difference, and that of σ itself.
    spread = sum((n * each / (n1 + n2) / variance) ** 2 / (2 * (n - 1)) for n, each in groups)
    width = ((variance1 / n1 + variance2 / n2) / variance + peak * peak * spread).sqrt()
    noise = floor + 2 * RELATIVE_NOISE * abs(float(null))
    return Likelihood(REAL, log_at, peak, width, noise=noise, relative_noise=RELATIVE_NOISE)


def _log_integrand(
    n1: int, n2: int, ratio: Long, distance: Long, effect: Long, s: np.ndarray, *, rough: bool = False
) -> np.ndarray:
    """In units of sd2, and less a constant. A rough value leaves out the tabulated factor, which is within 3% of 1."""
    df = n1 + n2 - 2
    power = Long(df + 1)
    first = ratio * np.exp(-s)
    growth = Long(n1 - 1) / df * np.expm1(s)
    v = first / n1 + Long(1) / n2
    scaled = v * (1 + growth)
    r = distance / np.sqrt(scaled * df)
    shift = effect * np.sqrt((n1 * first + n2) / (n1 + n2) / v)

    # The mode in log y solves (1 + r²)·y² − rλ·y = ν + 1.
    bend, pull = 1 + r * r, r * shift
    larger = abs(pull) + np.sqrt(pull * pull + 4 * bend * power)
    mode = np.where(pull > 0, larger / (2 * bend), 2 * power / larger)
    z, misfit, sharpness = mode / np.sqrt(power), r * mode - shift, bend * mode * mode
    log_peak = power * (np.log(z) - (z - 1) * (z + 1) / 2) - misfit * misfit / 2

    log_variances = ((n1 - 1) * s - df * np.log1p(growth)) / 2
    rest = first / ((1 + first) * (1 + first) * np.sqrt(scaled * (power + sharpness)))
    total = log_variances + log_peak + np.log(rest)
    return total if rough else total + tabulated_factor(df, sharpness / (power + sharpness))


def _log_area(f: Callable[..., np.ndarray], reach: Long, floor: float) -> arb:
    rough = partial(f, rough=True)
    grid = np.arange(-np.ceil(reach), reach, 0.5, dtype=Long)
    heights = rough(grid)
    rises = np.diff(heights) > 0
    tops = sorted(np.flatnonzero(rises[:-1] & ~rises[1:]) + 1, key=lambda index: -heights[index])
    # Rounding makes many spurious maxima where a huge log is flat. There are at most three true ones.
    summits = [_summit(rough, grid[index]) for index in tops[:4]]
    top = max((height for _, height, _ in summits), default=heights.max())
    noise = floor + RELATIVE_NOISE * abs(top)
    if noise > 0.01:
        return to_arb(top)
    knots = [at + extended.rungs(width, reach) for at, height, width in summits if height > top - 100]
    return extended.log_area(f, np.clip(np.concatenate(knots), grid[0], grid[-1]), noise)


def _summit(f: Callable[[np.ndarray], np.ndarray], at: Long) -> tuple[Long, Long, Long]:
    """The location, height and width of the maximum within half a unit of `at`."""
    step, offsets = Long(0.5), np.arange(-16, 17)
    for _ in range(12):
        step /= 16
        heights = f(at + step * offsets)
        at, top = at + step * offsets[heights.argmax()], heights.max()
        near = np.count_nonzero(heights > top - 2)
        if near > 2:
            break
    return at, top, step * near


def tabulated_factor(df: int, share: np.ndarray) -> np.ndarray:
    """`exact_factor`, by barycentric interpolation on Chebyshev nodes in each panel of 0 to 1."""
    nodes, weights, values = _table(df)
    panel = np.minimum((share * PANELS).astype(int), PANELS - 1)
    terms = weights / ((share * PANELS - panel)[..., None] - nodes)
    return (terms * values[panel]).sum(axis=-1) / terms.sum(axis=-1)


def exact_factor(df: int, share: arb) -> arb:
    """log of G over its Laplace approximation in log y. It depends only on B / (ν + 1 + B), for B = (1 + r²)·mode²."""
    power = df + 1
    sharpness = power * share / (1 - share)
    mode = sharpness.sqrt()
    x = ((sharpness - power) / mode).mid()
    log_m = (log_m_by_hermite if df >= HERMITE_FROM_DF else log_m_by_hypergeometric)(arb(df), x)
    return log_m - (power * mode.log() + x * mode - sharpness / 2) + ((power + sharpness) / (2 * arb.pi())).log() / 2


@lru_cache(maxsize=8)
def _table(df: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    with ctx.workprec(192):
        angles = [arb.pi() * (index + 0.5) / NODES for index in range(NODES)]
        nodes = [(1 + angle.cos()) / 2 for angle in angles]
        weights = [(-1) ** index * angle.sin() for index, angle in enumerate(angles)]
        values = [[to_long(exact_factor(df, (panel + node) / PANELS)) for node in nodes] for panel in range(PANELS)]
        return np.array([*map(to_long, nodes)]), np.array([*map(to_long, weights)]), np.array(values)
