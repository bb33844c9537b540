"""The posterior distribution of the parameter under each hypothesis, and averaged over them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from schemas import VERSION
from schemas.analyses.posterior import (
    EvidenceRatio,
    PointMass,
    Posterior,
    PosteriorAnswer,
    PosteriorCurve,
    PosteriorRequest,
    PosteriorSummary,
    PriorCurve,
)
from schemas.wire.codec import dump_json
from schemas.wire.faults import Fault, InvalidRequestError, quoted
from service.analyses.weighing import Weighing, resolved, weigh_one
from service.dispatch import Question
from service.engines.univariate.likelihood import Likelihood
from service.engines.univariate.posterior import Piece, PosteriorDistribution
from service.handlers.one_parameter import ParameterModel
from service.numerics.arrays import Floats
from service.numerics.budget import CALL, spend
from service.numerics.curves import explore
from service.numerics.points import Points
from service.priors.distribution import Atom, Distribution
from service.reporting.sentences import TOO_ILL_CONDITIONED, posterior_sentence

_LOG_TINY_OFFSET = -1000.0
"""An offset that changes no double, but keeps the log distance to an end of the support finite."""
_EMPTY = np.empty(0)
_UNDEFINED: dict[str, Any] = {"mean": math.nan, "sd": math.nan, "median": math.nan, "interval": (math.nan, math.nan)}


@dataclass(frozen=True)
class _Update:
    """One hypothesis's prior and posterior."""

    before: PosteriorDistribution
    after: PosteriorDistribution
    likelihood: Likelihood
    log_marginal: float

    def log_ratio(self, x: Floats) -> Floats:
        return self.likelihood.log_likelihood(Points.at(x)) - self.log_marginal if len(x) else _EMPTY


def describe(question: Question[ParameterModel[Any]], request: PosteriorRequest) -> PosteriorAnswer:
    return describe_weighed(question, request, weigh_one(question))


def describe_weighed(question: Question[Any], request: PosteriorRequest, weighing: Weighing) -> PosteriorAnswer:
    model, hypotheses = question.model, question.hypotheses
    spend(3 * CALL * len(hypotheses))
    posteriors, averaged = [], []
    # Hypotheses that differ only in a nuisance parameter share a prior.
    priors = {dump_json(each.prior): each.distribution for each in hypotheses}
    prior_curves = {key: _prior_and_curve(each, model.earlier, request.points) for key, each in priors.items()}
    for index, hypothesis in enumerate(hypotheses):
        before, curve = prior_curves[dump_json(hypothesis.prior)]
        log_marginal = weighing.marginals.value.item(index)
        after = PosteriorDistribution.of(hypothesis.distribution, model.joint_under(hypothesis).interpolated)
        require_resolved(after, hypothesis.name)
        update = _Update(before, after, model.likelihood_under(hypothesis).interpolated, log_marginal)
        found = _posterior(update, curve, request, hypothesis.name, weighing.probabilities.item(index))
        posteriors.append(found.phrased(question.side(index).phrase))
        if log_marginal > -math.inf:
            averaged += [(part, weight + weighing.log_joint.item(index)) for part, weight in after.weighted()]
    overall = PosteriorSummary(**summaries(PosteriorDistribution.normalised(averaged), request))
    return PosteriorAnswer(
        summary=posterior_sentence(posteriors, overall, model.parameter, request.level, model.data.names),
        hypotheses=resolved(question),
        parameter=model.parameter.name,
        level=request.level,
        posteriors=posteriors,
        averaged=overall,
        version=VERSION,
    )


def _prior_and_curve(
    prior: Distribution, earlier: Likelihood | None, points: int
) -> tuple[PosteriorDistribution, PriorCurve]:
    distribution = PosteriorDistribution.of(prior, earlier)
    bulk = _grid(distribution, points, tail=0.25, reach=2)
    return distribution, PriorCurve(x=bulk, density=np.exp(_log_density(distribution, bulk)))


def require_resolved(distribution: PosteriorDistribution, hypothesis: str) -> None:
    if not distribution.is_resolved:
        raise InvalidRequestError(Fault(("hypotheses",), f"For {quoted(hypothesis)}: {TOO_ILL_CONDITIONED}"))


def summaries(distribution: PosteriorDistribution, request: PosteriorRequest) -> dict[str, Any]:
    lower, median, upper = distribution.quantiles(request.probabilities).tolist()
    mean, sd = distribution.mean_and_sd()
    return {"mean": mean, "sd": sd, "median": median, "interval": (lower, upper)}


def _posterior(
    update: _Update, prior_curve: PriorCurve, request: PosteriorRequest, name: str, probability: float
) -> Posterior:
    is_possible = update.log_marginal > -math.inf
    at = np.array(request.at) if is_possible else _EMPTY
    ratios = update.log_ratio(at)
    return Posterior(
        name=name,
        probability=probability,
        **(summaries(update.after, request) if is_possible else _UNDEFINED),
        support_intervals=_support_intervals(update) if is_possible else [],
        at=[
            EvidenceRatio(value=value, evidence_ratio=ratio, log_evidence_ratio=log_ratio)
            for value, ratio, log_ratio in zip(at.tolist(), np.exp(ratios).tolist(), ratios.tolist(), strict=True)
        ],
        curve=_curve(update, _grid(update.after, request.points)),
        prior_curve=prior_curve,
        point_masses=_point_masses(update),
    )


def _point_masses(update: _Update) -> list[PointMass]:
    masses: dict[float, Floats] = {}
    weights = np.nan_to_num(np.exp([update.before.log_weights, update.after.log_weights])).T
    for part, both in zip(update.after.components, weights, strict=True):
        if isinstance(part, Atom):
            masses[float(part.value)] = np.minimum(masses.get(float(part.value), 0) + both, 1)
    return [
        PointMass(value=value, prior_probability=float(before), posterior_probability=float(after))
        for value, (before, after) in sorted(masses.items())
    ]


def _support_intervals(update: _Update) -> list[list[float]]:
    found = []
    if len(update.after.components) == 1 and isinstance(update.after.components[0], Atom):
        return []  # its ratio is exactly 1, which interpolation error could tip either way
    for part, _ in update.after.weighted():
        if isinstance(part, Atom):
            if update.log_ratio(np.array([part.value]))[0] > 1e-12 * max(1, abs(update.log_marginal)):
                found.append([float(part.value)] * 2)
            continue
        curve = explore(update.log_ratio, part.nodes, [0.0])
        ends = [float(part.lower)] * bool(curve.y[0] > 0) + [crossing.x for crossing in curve.crossings]
        ends += [float(part.upper)] * (len(ends) % 2)
        found += [ends[start : start + 2] for start in range(0, len(ends), 2)]
    merged: list[list[float]] = []
    for lower, upper in sorted(found):
        if merged and lower <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], upper)
        else:
            merged.append([lower, upper])
    return merged


def _grid(distribution: PosteriorDistribution, count: int, tail: float = 0.05, reach: float = 6) -> Floats:
    """A plotting grid, whose spacing averages three grids: uniform, quantiles, and the quadrature nodes.

    It extends beyond the `tail` quantiles by at most about `reach` times the distance between them.
    """
    weighted = [(part, weight) for part, weight in distribution.weighted() if isinstance(part, Piece)]
    if not weighted:
        return _EMPTY
    pieces, continuous = [piece for piece, _ in weighted], PosteriorDistribution.normalised(weighted)
    first, low, high, last = np.clip(continuous.quantiles([1e-4, tail, 1 - tail, 1 - 1e-4], within=1e-6), -1e300, 1e300)
    span = high - low
    lower = max(max(first, low - reach * span) - span / 4, min(piece.lower for piece in pieces))
    upper = min(min(last, high + reach * span) + span / 4, max(piece.upper for piece in pieces))
    nodes, margin = np.concatenate([piece.nodes for piece in pieces[:4]]), (upper - lower) / 1e4
    nodes = np.unique([lower, upper, *nodes[(nodes > lower + margin) & (nodes < upper - margin)]])
    knots = np.union1d(nodes, np.linspace(lower, upper, 400))
    # Quadrature nodes are geometrically spaced, so they cover the scales between a narrow peak and a wide range.
    progress = np.maximum.accumulate(continuous.cdf(knots)) + np.interp(knots, nodes, np.linspace(0, 1, len(nodes)))
    progress += (knots - lower) / max(upper - lower, 1e-300)
    x = np.interp(np.linspace(progress[0], progress[-1], count), progress, knots)
    # Put a point on each side of a truncation bound, so that the density's jump is drawn.
    for end, outwards in {
        (float(end), side) for piece in pieces for end, side in ((piece.lower, -1), (piece.upper, 1))
    }:
        after = int(x.searchsorted(end))
        if 1 < after < count - 1:
            x[after - 1 : after + 1] = sorted([end, np.nextafter(end, outwards * np.inf)])
    # A density may be infinite at an end of its range.
    singular = [mark.location for piece in pieces for mark in piece.density.family.landmarks() if not mark.width]
    for at, inner in ((0, 1), (-1, -2)):
        if x[at] in singular:
            x[at] += (x[inner] - x[at]) / 1000
    return np.sort(x)


def _log_density(distribution: PosteriorDistribution, x: Floats) -> Floats:
    # At an end of the support the density is a limit, so each point is offset infinitesimally.
    points, terms = Points(x, np.float64(0), np.float64(_LOG_TINY_OFFSET)), [np.full(len(x), -np.inf)]
    starts = [part.lower for part, _ in distribution.weighted() if isinstance(part, Piece)]
    known: dict[int, Floats] = {}
    for part, log_weight in distribution.weighted():
        if isinstance(part, Piece) and len(x):
            if id(part.likelihood) not in known:
                known[id(part.likelihood)] = part.likelihood.log_likelihood(points)
            joint = known[id(part.likelihood)] + part.density.family.log_density(points)
            inside = (x >= part.lower) & ((x < part.upper) if part.upper in starts else (x <= part.upper))
            terms.append(np.where(inside, (joint - part.quadrature.total.value[0]) + log_weight, -np.inf))
    return np.logaddexp.reduce(terms)


def _curve(update: _Update, x: Sequence[float] | Floats) -> PosteriorCurve:
    log_ratio = update.log_ratio(x)
    return PosteriorCurve(
        x=x,
        prior=np.exp(_log_density(update.before, x)),
        posterior=np.exp(_log_density(update.after, x)),
        evidence_ratio=np.exp(log_ratio),
        log_evidence_ratio=log_ratio,
    )
