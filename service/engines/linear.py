"""What the analyses of linear models ask of an engine, whatever its likelihood and its numerical method."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from service.engines.frame import Factor, Frame, Term
from service.engines.orders import Order, Region, joint_cones
from service.numerics.arrays import Floats, Indices
from service.numerics.budget import Items, first_of, share_of
from service.numerics.log_value import LogValue, stacked

Merges: TypeAlias = tuple[tuple[str, tuple[int, ...]], ...]
"""For some factors, the index of each level after some are merged."""
_MODELS_IN_A_PILOT = 10
_MARGIN = 1.5
"""Empirical: a few models cost far more than the rest, and a small pilot usually misses them."""


class DesignError(Exception):
    """The engine has no answer for this design. The message gives the user the cause and a cure."""

    code = "invalid"


class CollinearError(Exception):
    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms


class UnresolvedError(Exception):
    """An integral did not reach the allowed error."""


class Scales(NamedTuple):
    """The prior scale of each kind of term. One of them may be an increasing array, for a robustness curve."""

    fixed: Floats
    covariate: Floats = 1.0
    random: Floats = 1.0

    @property
    def size(self) -> int:
        return max(map(np.size, self))

    def take(self, some: Indices) -> "Scales":
        return Scales._make(each[some] if np.size(each) > 1 else each for each in self)


class SlopeOrder(NamedTuple):
    """A partial order of 0, which has index 0, and some standardised slopes. A sign compares a slope with 0."""

    spreads: Mapping[Term, float]
    """What each term's slope is multiplied by to standardise it."""
    order: Order


class Constraints(NamedTuple):
    """Equality constraints, which merge levels, and inequality constraints, which truncate the prior."""

    merges: Merges
    orders: Mapping[Term, tuple[list[int], Order]] = {}
    """For each factor, the levels that are ordered (indexed after merging) and their partial order."""
    slopes: SlopeOrder | None = None

    @property
    def has_inequalities(self) -> bool:
        return bool(self.orders or self.slopes)

    def merged(self, frame: Frame) -> Frame:
        factors = dict(frame.factors)
        for name, positions in self.merges:
            codes, levels = factors[name]
            names = [levels[positions.index(new)] for new in range(max(positions) + 1)]
            factors[name] = Factor(np.array(positions)[codes], names)
        return replace(frame, factors=factors, unmerged=frame.factors)

    def region(self, effects: Callable[[Term], Floats]) -> tuple[Region, LogValue]:
        """The region where the inequalities hold, and the log of its prior probability.

        `effects` gives a term's effects in the data's units, as a matrix of shape (coefficients, cells), for
        coefficients that are iid in the prior.
        """
        functions = [effects(term)[:, levels] for term, (levels, _) in self.orders.items()]
        parts = [order.cones for _, order in self.orders.values()]
        log_prior = LogValue(math.fsum(order.log_prior_probability() for _, order in self.orders.values()), 0.0)
        if self.slopes:
            slopes = np.hstack([effects(term) * spread for term, spread in self.slopes.spreads.items()])
            cones = [cone[:, 1:] for cone in self.slopes.order.cones]
            functions.append(slopes)
            parts.append(cones)
            # Slopes may be correlated in the prior, so that their orders are not equally likely.
            log_prior = log_prior.plus(Region(slopes, cones).log_prior_probability())
        return Region(np.hstack(functions), joint_cones(parts)), log_prior


class Submodel(Protocol):
    """Some of the fixed terms, with all of the random terms."""

    @property
    def mask(self) -> int:
        """Bit i is set if the model has fixed term i."""

    @property
    def constraints(self) -> Constraints | None: ...


class Estimates(NamedTuple):
    """Posterior summaries, of shape (contrasts,)."""

    mean: Floats
    sd: Floats
    quantiles: Floats
    """Shape (probabilities, contrasts)."""
    probability_positive: Floats


class Posterior(Protocol):
    def estimates(self, term: Term, weights: Floats, probabilities: Sequence[float]) -> Estimates:
        """Of linear combinations of a term's effects, in the data's units. `weights` has shape (contrasts, cells)."""


class Engine(Protocol):
    def log_marginals(self, models: Sequence[Submodel], null: Submodel, scales: Scales) -> LogValue:
        """Relative to that of `null`. Shape (models, values of the scale)."""


class EffectsEngine(Engine, Protocol):
    """An engine that has observations, and so can estimate effects."""

    def posterior(self, mask: int, scales: Scales) -> Posterior: ...


def one_by_one(masks: Sequence[int], log_marginal: Callable[[int], LogValue]) -> LogValue:
    """`log_marginal` of each index into `masks`, for an engine whose models share no work.

    To refuse early, a pilot of models of all sizes predicts the total cost. The rest then go from the largest down.
    A model of the pilot is also taken to cost no more than each of the models that contain it, or twice the mean.
    The pilot's smallest and largest models go first, since they say the most about the total.
    """
    order = sorted(range(len(masks)), key=lambda at: masks[at].bit_count(), reverse=True)
    step, found = len(order) // _MODELS_IN_A_PILOT + 1, dict[int, LogValue]()
    models, pilot = Items("hypotheses", len(order), "models"), order[step // 2 :: step]

    def compute(at: int) -> None:
        found[at] = log_marginal(at)
        if not found[at].error.max() < np.inf:
            raise UnresolvedError

    with first_of(models, len(pilot), _MARGIN):
        for at in pilot[-1:] + pilot[:-1]:
            larger = sum(mask & masks[at] == masks[at] != mask for mask in masks)
            with share_of(models, min(1 / (1 + larger), 2 / len(order))):
                compute(at)
    with share_of(models, 1):
        for at in (at for at in order if at not in found):
            compute(at)
    return stacked([found[at] for at in range(len(masks))])


def masks_of(models: Sequence[Submodel], terms: int = 0) -> Indices:
    """Python integers if a mask, or the bit of one of this many terms, would overflow a signed 64-bit integer."""
    masks = [each.mask for each in models]
    return np.array(masks, dtype=object if max(terms, max(masks, default=0).bit_length()) > 63 else np.int64)
