"""One model with no random terms: its mode by Newton's method, and its integral by importance sampling.

With much data the posterior is close to normal, and a few points measure the difference. Any other posterior goes to
the adaptive sampler. Rare events have many rows and yet a skewed posterior, so a coreset stands for their rows.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from service.engines.sampled.coreset import coreset
from service.engines.sampled.draws import Draws
from service.engines.sampled.families import Expansion, Family, NegativeBinomial, RowFamily
from service.engines.sampled.funnel import Funnel
from service.engines.sampled.modes import LogDensity, Mode
from service.engines.sampled.ridge import Ridge
from service.engines.sampled.sampler import sample
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, rounded, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

Method: TypeAlias = Literal["auto", "adaptive"]
"""`adaptive` does without the normal control variate and the coreset."""
_Map: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""From points in other parameters to the model's, and the log of the Jacobian."""

_VALUES_AT_ONCE = 2**15
"""Arrays of this size stay in the processor's cache."""
_MOST_STEPS, _MOST_HALVINGS = 200, 60
# These are empirical. The engine's tests check that the errors which they give cover exact values.
_STANDARD_ERRORS, _ERROR_FLOOR = 5, 5e-5
_WIDENING = 1.5
"""The proposal's variance is 1 + this/√parameters times the normal's, since the difference lies in the tails."""
_MOST_PAIRS = 512
"""Of antithetic points, in each replicate."""
_PAIRS_BEFORE_RIDGE = 128
"""Beyond this many, it is cheaper to straighten the intercept's ridge."""
_EFFECT_NOISE = 6e-4
"""The standard error of a chance at which a 2.5% quantile is within 0.02 sds."""
_EFFORTS = (1, 3, 8)
"""The size of the coreset in each attempt, over its usual size."""
_CHECKS = (96, 256, 512)
"""The numbers of points at which a coreset may be compared with all the rows."""


class Regression(NamedTuple):
    """Its parameters are the coefficients, and then the family's."""

    family: Family
    columns: Floats
    prior_sds: Floats

    @property
    def start(self) -> Floats:
        return np.append(np.zeros(len(self.prior_sds)), self.family.start)

    def _over_rows(self, function: Callable[[Floats, Floats], Floats], points: Floats) -> Floats:
        """A function of the linear predictor and the family's parameters, at each point."""
        rows, count = self.columns.shape
        spend(CALL / 2 + len(points) * (rows * (self.family.cost + count / 30) + 5 * points.shape[1]))
        found, step = np.empty(len(points)), _VALUES_AT_ONCE // rows + 1
        for some in (slice(start, start + step) for start in range(0, len(points), step)):
            found[some] = function(points[some, :count] @ self.columns.T, points[some, count:])
        return found

    def log_density(self, points: Floats) -> Floats:
        count, sds = len(self.prior_sds), self.prior_sds
        logs = self.family.log_prior(points[:, count:]) - np.log(math.sqrt(2 * math.pi) * sds).sum()
        return logs - points[:, :count] ** 2 @ sds**-2 / 2 + self._over_rows(self.family.log_likelihood, points)

    def _derivatives(self, point: Floats) -> Expansion:
        (rows, count), precisions = self.columns.shape, self.prior_sds**-2
        spend(CALL + rows * (self.family.cost * (3 + count / 2) + count**2 / 50) + len(point) ** 3 / 5)
        gradient, information = self.family.expansion(self.columns, self.columns @ point[:count], point[count:])
        gradient[:count] -= precisions * point[:count]
        information[range(count), range(count)] += precisions
        return Expansion(gradient, information)

    def mode(self, *starts: Floats) -> Mode:
        """Newton's method with step halving, from the best of the starts."""
        count, logs = len(self.prior_sds), self.log_density(np.array(starts))
        point, height = starts[logs.argmax()], logs.max()
        for _ in range(_MOST_STEPS):
            gradient, information = self._derivatives(point)
            # Away from the mode, the information on log φ may be negative.
            units = np.sqrt(np.maximum(abs(information.diagonal()), 1e-12))
            values, vectors = np.linalg.eigh(information / units / units[:, None])
            root = vectors / np.sqrt(np.maximum(abs(values), 1e-15)) @ vectors.T / units[:, None]
            newton = gradient @ root
            if newton @ newton < 1e-10 + rounding_error(height):
                break
            step = root @ newton
            step /= max(1, abs(step[count:]).max(initial=0) / 3)
            for _ in range(_MOST_HALVINGS):
                if (reached := self.log_density((point + step)[None])[0]) > height:
                    break
                step /= 2
            else:
                break
            point, height = point + step, reached
        return Mode(point, height, root)

    def integrate(self, mode: Mode, tolerance: float, allowed_error: float, method: Method) -> Draws:
        """A tolerance of 0 asks for points that are enough for effects."""
        if not len(mode.point):
            return Draws(rounded(mode.log_density), np.zeros((REPLICATES, 0)), np.full(REPLICATES, 1 / REPLICATES))
        if method == "auto" and (found := self._by_coreset(mode, tolerance, allowed_error)):
            return found
        return self._by_all_rows(mode, tolerance, allowed_error, method)

    def _by_coreset(self, mode: Mode, tolerance: float, allowed_error: float) -> Draws | None:
        """The integral of a coreset's density, times the mean ratio of the true density to it."""
        if not isinstance(self.family, RowFamily):
            return None
        coefficients, parameters = np.split(mode.point, [len(self.prior_sds)])
        at_mode = self.family.row_derivatives(self.columns @ coefficients, parameters)
        root = mode.root[: len(coefficients)]
        whitened = self.columns @ np.linalg.qr(root.T).R.T
        for effort in _EFFORTS:
            if not (chosen := coreset(at_mode, whitened, effort)):
                break
            small = Regression(self.family.weighted(*chosen), self.columns[chosen[0]], self.prior_sds)
            draws = small._by_all_rows(small.mode(mode.point), tolerance, 0.75 * allowed_error, "auto")
            for count in _CHECKS:
                points, weights = draws.resampled(count)
                logs = self.log_density(points) - small.log_density(points)
                log_ratio = special.logsumexp(logs, b=weights)
                noise = _STANDARD_ERRORS * np.linalg.norm(weights * np.expm1(logs - log_ratio))
                if (error := draws.log_integral.error + noise) <= allowed_error:
                    return draws._replace(log_integral=LogValue(draws.log_integral.value + log_ratio, error))
                if noise * math.sqrt(count / _CHECKS[-1]) > allowed_error / 2:
                    break
        return None

    def _by_all_rows(self, mode: Mode, tolerance: float, allowed_error: float, method: Method) -> Draws:
        most_pairs = _PAIRS_BEFORE_RIDGE if self.family.has_intercept and tolerance else _MOST_PAIRS
        if method == "auto" and (found := _near_normal(self.log_density, mode, tolerance, most_pairs)):
            return found
        if not self.family.has_intercept:
            return Draws(*sample(self.log_density, mode.point[None], _widths(mode), tolerance, allowed_error))
        ridge = Ridge(self.family, mode, partial(self._over_rows, self.family.to_best_intercept))
        if not isinstance(self.family, NegativeBinomial):
            return _through(ridge.original, self.log_density, ridge.mode, tolerance, allowed_error, method)
        on_ridge, size = partial(_mapped, ridge.original, self.log_density), len(mode.point)
        funnel = Funnel.around(ridge.mode, on_ridge, partial(ridge.expansion, self._derivatives))
        # The funnel's axes mix the parameters. Turned back, each keeps its own skew, which a proposal can then follow.
        left, _, right = np.linalg.svd(funnel.axes / np.linalg.norm(funnel.axes, axis=1, keepdims=True))
        turn, standard = np.eye(size), Mode(np.zeros(size), 0.0, np.eye(size))
        turn[:-1, :-1] = left @ right
        draws = _through(
            lambda each: funnel.original(each @ turn), on_ridge, standard, tolerance, allowed_error, method
        )
        return draws._replace(points=ridge.original(draws.points)[0])


def _through(
    original: _Map, log_density: LogDensity, mode: Mode, tolerance: float, allowed_error: float, method: Method
) -> Draws:
    """Integrates in other parameters, in which `mode` is roughly the mode."""
    mapped = partial(_mapped, original, log_density)
    mode = mode._replace(log_density=mapped(mode.point[None])[0])
    if method == "auto" and (found := _near_normal(mapped, mode, tolerance)):
        # The control variate is not normal in the model's parameters, so points stand for it too.
        normals = _normals(0, _MOST_PAIRS // 2 if tolerance else 4 * _MOST_PAIRS, len(mode.point))
        integral, points = found.log_integral, np.vstack([found.points, mode.point + normals @ mode.root.T])
        weights = np.append(found.weights, np.full(len(normals), found.normal_mass / len(normals)))
    else:
        integral, points, weights = sample(mapped, mode.point[None], _widths(mode), tolerance, allowed_error)
    return Draws(integral, original(points)[0], weights)


def _mapped(original: _Map, log_density: LogDensity, points: Floats) -> Floats:
    spend(CALL + 5 * points.size)
    parameters, log_volume = original(points)
    return log_density(parameters) + log_volume


def _widths(mode: Mode) -> Floats:
    return 1 / np.linalg.norm(np.linalg.inv(mode.root), axis=0)


def _normals(start: int, stop: int, size: int) -> Floats:
    """These antithetic pairs of each replicate. Point i belongs to replicate i mod `REPLICATES`."""
    spend(CALL + 20 * REPLICATES * (stop - start) * size)
    normals = special.ndtri(replicated_uniforms(start, stop, size)).reshape(REPLICATES, -1, size)
    return np.concatenate([normals, -normals], axis=1).swapaxes(0, 1).reshape(-1, size)


def _near_normal(log_density: LogDensity, mode: Mode, tolerance: float, most_pairs: int = _MOST_PAIRS) -> Draws | None:
    """The Laplace approximation, plus the sampled integral of the difference. None if that needs many points.

    Antithetic pairs cancel the skew, so what is left shrinks in proportion to the number of observations.
    """
    size, done = len(mode.point), 0
    variance = 1 + _WIDENING / math.sqrt(size)
    laplace = mode.log_density + np.linalg.slogdet(mode.root)[1] + size * math.log(2 * math.pi) / 2
    points, differences = np.zeros((0, size)), np.zeros(0)
    for pairs in (2**power for power in range(1, most_pairs.bit_length())):
        normals = _normals(done, pairs, size)
        new, halves = mode.point + math.sqrt(variance) * normals @ mode.root.T, (normals**2).sum(axis=1) / 2
        log_proposal = -halves - size * math.log(variance) / 2
        logs = np.minimum(log_density(new) - mode.log_density - log_proposal, 50)
        differences = np.append(differences, np.exp(logs) - np.exp(-variance * halves - log_proposal))
        points, done = np.vstack([points, new]), pairs
        means = differences.reshape(-1, REPLICATES).mean(axis=0)
        if not (total := 1 + means.mean()) > 0.5:
            return None
        weights = differences / (total * len(differences))
        noise = _STANDARD_ERRORS * means.std(ddof=1) / total / math.sqrt(REPLICATES)
        noise *= 1 + 2 / pairs  # a few points tend to understate their own variance
        excess = noise / (tolerance - _ERROR_FLOOR) if tolerance else np.linalg.norm(weights) / _EFFECT_NOISE
        if excess <= 1:
            error = noise + _ERROR_FLOOR + rounding_error(laplace)
            return Draws(LogValue(laplace + math.log(total), error), points, weights, mode, 1 / total)
        if excess > (most_pairs / pairs) ** (0.8 if tolerance else 0.5):  # the best rate that is likely
            return None
    return None
