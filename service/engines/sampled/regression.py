"""One model with no random terms: its mode by Newton's method, and its integral by importance sampling.

With much data the posterior is close to normal, and a few points measure the difference. Any other posterior goes to
the adaptive sampler.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from service.engines.sampled.draws import Draws
from service.engines.sampled.families import Expansion, Family, NegativeBinomial
from service.engines.sampled.funnel import Funnel
from service.engines.sampled.modes import LogDensity, Mode
from service.engines.sampled.sampler import sample
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.log_value import LogValue, rounded, rounding_error
from service.numerics.sobol import REPLICATES, replicated_uniforms

Method: TypeAlias = Literal["auto", "adaptive"]
"""`adaptive` does without the normal control variate."""

_VALUES_AT_ONCE = 2**15
"""Arrays of this size stay in the processor's cache."""
_MOST_STEPS, _MOST_HALVINGS = 200, 60
# These are empirical. The engine's tests check that the errors which they give cover exact values.
_STANDARD_ERRORS, _ERROR_FLOOR = 5, 5e-5
_WIDENING = 1.5
"""The proposal's variance is 1 + this/√parameters times the normal's, since the difference lies in the tails."""
_MOST_PAIRS = 512
"""Of antithetic points, in each replicate."""
_EFFECT_NOISE = 6e-4
"""The standard error of a chance at which a 2.5% quantile is within 0.02 sds."""


class Regression(NamedTuple):
    """Its parameters are the coefficients, and then the family's."""

    family: Family
    columns: Floats
    prior_sds: Floats

    @property
    def start(self) -> Floats:
        return np.append(np.zeros(len(self.prior_sds)), self.family.start)

    def log_density(self, points: Floats) -> Floats:
        (rows, count), sds = self.columns.shape, self.prior_sds
        spend(CALL / 2 + len(points) * (rows * (self.family.cost + count / 30) + 5 * points.shape[1]))
        coefficients, parameters, step = points[:, :count], points[:, count:], _VALUES_AT_ONCE // rows + 1
        logs = self.family.log_prior(parameters) - np.log(math.sqrt(2 * math.pi) * sds).sum()
        logs -= coefficients**2 @ sds**-2 / 2
        for some in (slice(start, start + step) for start in range(0, len(points), step)):
            logs[some] += self.family.log_likelihood(coefficients[some] @ self.columns.T, parameters[some])
        return logs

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
        if method == "auto" and (found := _near_normal(self.log_density, mode, tolerance)):
            return found
        if isinstance(self.family, NegativeBinomial):
            return self._non_centred(mode, tolerance, allowed_error, method)
        widths = 1 / np.linalg.norm(np.linalg.inv(mode.root), axis=0)
        return Draws(*sample(self.log_density, mode.point[None], widths, tolerance, allowed_error))

    def _non_centred(self, mode: Mode, tolerance: float, allowed_error: float, method: Method) -> Draws:
        funnel, size = Funnel.around(mode, self.log_density, self._derivatives), len(mode.point)

        def log_density(points: Floats) -> Floats:
            spend(CALL + 5 * points.size)
            original, log_volume = funnel.original(points)
            return self.log_density(original) + log_volume

        origin = np.zeros((1, size))
        standard = Mode(origin[0], log_density(origin)[0], np.eye(size))
        if method == "auto" and (found := _near_normal(log_density, standard, tolerance)):
            # The control variate is not normal in the model's parameters, so points stand for it too.
            normals = _normals(0, _MOST_PAIRS // 2 if tolerance else 4 * _MOST_PAIRS, size)
            integral, points = found.log_integral, np.vstack([found.points, normals])
            weights = np.append(found.weights, np.full(len(normals), found.normal_mass / len(normals)))
        else:
            integral, points, weights = sample(log_density, origin, np.ones(size), tolerance, allowed_error)
        return Draws(integral, funnel.original(points)[0], weights)


def _normals(start: int, stop: int, size: int) -> Floats:
    """These antithetic pairs of each replicate. Point i belongs to replicate i mod `REPLICATES`."""
    spend(CALL + 20 * REPLICATES * (stop - start) * size)
    normals = special.ndtri(replicated_uniforms(start, stop, size)).reshape(REPLICATES, -1, size)
    return np.concatenate([normals, -normals], axis=1).swapaxes(0, 1).reshape(-1, size)


def _near_normal(log_density: LogDensity, mode: Mode, tolerance: float) -> Draws | None:
    """The Laplace approximation, plus the sampled integral of the difference. None if that needs many points.

    Antithetic pairs cancel the skew, so what is left shrinks in proportion to the number of observations.
    """
    size, done = len(mode.point), 0
    variance = 1 + _WIDENING / math.sqrt(size)
    laplace = mode.log_density + np.linalg.slogdet(mode.root)[1] + size * math.log(2 * math.pi) / 2
    points, differences = np.zeros((0, size)), np.zeros(0)
    for pairs in (2**power for power in range(1, _MOST_PAIRS.bit_length())):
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
        if excess > (_MOST_PAIRS / pairs) ** (0.8 if tolerance else 0.5):  # the best rate that is likely
            return None
    return None
