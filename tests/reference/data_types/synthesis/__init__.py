"""Meta-analysis with moderators, clusters or publication bias: every model is found alone, and then averaged."""

import math
from itertools import combinations

import numpy as np
from flint import arb
from scipy import special

from tests.reference.data_types.synthesis import biased, unbiased
from tests.reference.data_types.synthesis.requests import generate
from tests.reference.data_types.synthesis.review import review_of
from tests.reference.marginal import INCLUSION, Reference
from tests.reference.quadrature import ConvergenceError

__all__ = ["covers", "generate", "reference"]

PROMISED = 5e-3
STANDARD_ERRORS, TARGET_ERROR, MOST_BATCHES = 4, 1e-3, 256


def covers(data: dict) -> bool:
    return "moderators" in data or "publication_bias" in data or "cluster" in data["studies"][0]


def reference(request: dict) -> dict[str, Reference]:
    review = review_of(request)
    names = list(review.moderators)
    plain = unbiased.log_marginals(review, [each for n in range(len(names) + 1) for each in combinations(names, n)])
    biases = biased.BIASES if "publication_bias" in request["data"] else ()
    sampled = [biased.marginal(review, model, bias) for model in plain for bias in biases]
    models = [*plain, *(model for model in plain for _ in biases)]
    weights = np.array([1 / 2] * len(plain) + [bias.weight for bias in biases] * len(plain))
    effect, varies = np.array([model[:2] for model in models]).T
    hypotheses = {
        f"H{index} {name}": (effect == index) & (varies == (name == "random"))
        for name in ("fixed", "random")
        for index in (0, 1)
    }
    terms = {"effect": effect, "heterogeneity": varies}
    terms |= {"publication_bias": np.arange(len(models)) >= len(plain)} if biases else {}
    terms |= {name: np.array([name in model[2] for model in models]) for name in names}
    sets = np.array([*hypotheses.values(), *terms.values(), *(~each for each in terms.values())])
    logs, errors = _averages(list(plain.values()), sampled, sets * weights)
    found = iter(zip(logs, errors, strict=True))
    truth = {name: _reference(*next(found)) for name in hypotheses}
    for name, (top, error), (bottom, other) in zip(terms, [next(found) for _ in terms], found, strict=True):
        truth[INCLUSION + name] = _reference(top - bottom, math.hypot(error, other))
    return truth


def _reference(log: float, error: float) -> Reference:
    return Reference(arb(float(log)), False, float(error) + unbiased.GRID_ERROR, PROMISED)


def _averages(exact: list[float], sampled: list, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of each row's weighted mean, and its error. More points go to the model that adds most to an error."""
    with np.errstate(divide="ignore"):
        log_priors = np.log(weights / weights.sum(axis=1, keepdims=True))
    while True:
        logs = log_priors + np.append(exact, [each.log for each in sampled])
        parts = STANDARD_ERRORS * special.softmax(logs, axis=1)[:, len(exact) :] * [each.error for each in sampled]
        errors = parts.sum(axis=1)  # the models share their points, so their errors are not independent
        can_refine = np.array([len(each.estimates) < MOST_BATCHES for each in sampled], bool)
        wanted = parts[errors > TARGET_ERROR] * can_refine
        if not (wanted > TARGET_ERROR / 10).any():
            break
        sampled[wanted.max(axis=0).argmax()].refine()
    if not errors.max() < PROMISED:
        raise ConvergenceError("the importance weights are too uneven")
    return special.logsumexp(logs, axis=1), errors
