"""Rouder et al.'s (2012) Bayes factor given the g's, for balanced and unequal designs, and its prior mean."""

import math
from collections.abc import Sequence
from itertools import product
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from flint import arb, arb_mat

from tests.reference.extended import Long, to_arb, to_long
from tests.reference.linear import log_mean_over_g, log_prior
from tests.reference.linear_cubature import Integrand, find_modes, log_cubature
from tests.reference.quadrature import ConvergenceError


class Design(Protocol):
    # The error to aim for in a product rule, by number of dimensions.
    goals: ClassVar[dict[int, float]]

    def log_factor(self, gs: Sequence[arb]) -> arb:
        """The log Bayes factor against the intercept-only model, given the g's."""

    def change_from(self, centre: Sequence[arb]) -> Integrand:
        """The change in `log_factor` from its value at these g's, as a function of the steps in log g."""


def log_mean(design: Design, squares: Sequence[arb]) -> tuple[arb, float]:
    """The log Bayes factor against the intercept, and its error, given each g's squared scale."""
    if not squares:
        return arb(0), 0.0
    if len(squares) == 1:
        return log_mean_over_g(lambda g: design.log_factor([g]), squares[0]), 0.0

    def exact(us: Sequence[float]) -> arb:
        priors = sum(log_prior(arb(u), square) for u, square in zip(us, squares, strict=True))
        return priors + design.log_factor([arb(u).exp() for u in us])

    def around(us: Sequence[float]) -> Integrand:
        gs = [arb(u).exp() for u in us]
        change, rates = design.change_from(gs), [to_long(square / g) for square, g in zip(squares, gs, strict=True)]
        return lambda steps: change(steps) - sum((d + r * np.expm1(-d)) / 2 for d, r in zip(steps, rates, strict=True))

    # The large value at the mode is computed in Arb, and only the differences from it in long double.
    modes = find_modes(around([0.0] * len(squares)), np.log([float(square) for square in squares]))
    summit = modes[0]
    f = around(summit)
    fall = float(exact(summit + 0.5) - exact(summit))
    if not math.isclose(f([np.array([0.5], Long)] * len(squares))[0], fall, rel_tol=1e-7, abs_tol=1e-7):
        raise ConvergenceError("long doubles and Arb disagree on the integrand")
    log, error = log_cubature(f, modes - summit, design.goals.get(len(squares)))
    return exact(summit) + to_arb(log), error


class Line(NamedTuple):
    """A line of an ANOVA table. Its variance is 1 + the sum of weight times g, by index of g."""

    df: int
    squares: arb
    weights: dict[int, int]


class Balanced:
    goals: ClassVar = {2: 1e-15, 3: 1e-11, 4: 1e-7}

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.df = sum(line.df for line in lines)

    def log_factor(self, gs: Sequence[arb]) -> arb:
        pairs = list(zip(self.lines, self._variances(gs), strict=True))
        left = sum(line.squares / variance for line, variance in pairs) / sum(line.squares for line in self.lines)
        return -(sum(line.df * variance.log() for line, variance in pairs) + self.df * left.log()) / 2

    def change_from(self, centre: Sequence[arb]) -> Integrand:
        pairs = list(zip(self.lines, self._variances(centre), strict=True))
        left = sum(line.squares / variance for line, variance in pairs)
        fixed = to_long(sum((line.squares for line in self.lines if not line.weights), arb(0)) / left)
        parts = [
            (
                line.df,
                to_long(line.squares / variance / left),
                to_long(1 / variance),
                {index: to_long(weight * centre[index] / variance) for index, weight in line.weights.items()},
            )
            for line, variance in pairs
            if line.weights
        ]

        def change(steps: Sequence[np.ndarray]) -> np.ndarray:
            gains, ratios = [np.expm1(each) for each in steps], [np.exp(each) for each in steps]
            determinant, left_gain, left_ratio = 0, 0, fixed
            for df, share, floor, weights in parts:
                gain = sum(weight * gains[index] for index, weight in weights.items())
                ratio = floor + sum(weight * ratios[index] for index, weight in weights.items())
                determinant = determinant + df * _log(ratio, gain)
                left_gain, left_ratio = left_gain - share * gain / ratio, left_ratio + share / ratio
            return -(determinant + self.df * _log(left_ratio, left_gain)) / 2

        return change

    def _variances(self, gs: Sequence[arb]) -> list[arb]:
        return [sum((weight * gs[index] for index, weight in line.weights.items()), arb(1)) for line in self.lines]


class Unequal:
    """Cells of any sizes. Each has its level of every factor, and each term is a set of factors, by index."""

    goals: ClassVar = {2: 1e-9, 3: 1e-6}

    def __init__(
        self,
        cells: Sequence[tuple[Sequence[int], int, arb]],
        within_squares: arb,
        terms: Sequence[Sequence[int]],
    ) -> None:
        places, sizes, means = zip(*cells, strict=True)
        counts = [max(column) + 1 for column in zip(*places, strict=True)]
        self.owners, columns = [], []
        for index, term in enumerate(terms):
            for orders in product(*(range(1, counts[factor]) for factor in term)):
                self.owners.append(index)
                pairs = list(zip(term, orders, strict=True))
                columns.append([math.prod(_helmert(order, at[factor]) for factor, order in pairs) for at in places])

        def centred(values: Sequence[arb]) -> list[arb]:
            mean = sum(n * value for n, value in zip(sizes, values, strict=True)) / sum(sizes)
            return [arb(n).sqrt() * (value - mean) for n, value in zip(sizes, values, strict=True)]

        x, y = arb_mat([centred(column) for column in columns]), arb_mat([centred(means)]).transpose()
        self.xx, self.xy = x * x.transpose(), x * y
        self.total = within_squares + (y.transpose() * y)[0, 0]
        self.df = sum(sizes) - 1

    def log_factor(self, gs: Sequence[arb]) -> arb:
        precision = arb_mat(self.xx)
        for column, owner in enumerate(self.owners):
            precision[column, column] += 1 / gs[owner]
        explained = (self.xy.transpose() * precision.solve(self.xy))[0, 0]
        determinant = precision.det() * math.prod(gs[owner] for owner in self.owners)
        return -(determinant.log() + self.df * (-explained / self.total).log1p()) / 2

    def change_from(self, centre: Sequence[arb]) -> Integrand:
        # By Woodbury's identity the residual is a sum of squares, which avoids cancellation.
        inverse = self.xx.inv()
        effects = inverse * self.xy
        left = self.total - (self.xy.transpose() * effects)[0, 0]
        size = len(self.owners)
        covariance = [[to_long(inverse[i, j]) for j in range(i + 1)] for i in range(size)]
        estimates = [to_long(effects[i, 0] / left.sqrt()) for i in range(size)]
        centres = [to_long(g) for g in centre]

        def log_factor(steps: Sequence[np.ndarray]) -> np.ndarray:
            gs = [g * np.exp(step) for g, step in zip(centres, steps, strict=True)]
            matrix, rest = [list(row) for row in covariance], list(estimates)
            determinant, squares = 1, 0
            for k, owner in enumerate(self.owners):
                pivot = matrix[k][k] + gs[owner]
                determinant, squares = determinant * pivot, squares + rest[k] ** 2 / pivot
                for i in range(k + 1, size):
                    multiple = matrix[i][k] / pivot
                    rest[i] = rest[i] - multiple * rest[k]
                    for j in range(k + 1, i + 1):
                        matrix[i][j] = matrix[i][j] - multiple * matrix[j][k]
            return -(np.log(determinant) + self.df * np.log1p(squares)) / 2

        at_centre = log_factor([Long(0)] * len(centre))
        return lambda steps: log_factor(steps) - at_centre


def _helmert(order: int, level: int) -> arb:
    """An entry of the orthonormal contrast of level `order` with those before it."""
    return (1 if level < order else -order if level == order else 0) / arb(order * (order + 1)).sqrt()


def _log(ratio: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """The log of a ratio that also equals 1 + gain, computed from whichever form is more accurate."""
    small = ratio < 0.5
    logs = np.log1p(gain, where=~small, out=np.empty_like(ratio))
    return np.log(ratio, where=small, out=logs)
