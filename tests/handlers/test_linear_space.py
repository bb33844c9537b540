"""The model space by itself, and beside an engine that knows nothing of normal errors."""

import math
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from service.analyses.posterior import effects
from service.analyses.run import request_for
from service.analyses.weighing import weigh_one
from service.dispatch import resolve
from service.engines.frame import Factor, Frame, Term
from service.engines.linear import Estimates
from service.handlers.regression.space import ModelSpace
from service.numerics.log_value import LogValue


def factorial(names):
    return [Term(each) for size in range(1, len(names) + 1) for each in combinations(names, size)]


@pytest.mark.parametrize(("names", "count"), [("a", 2), ("ab", 5), ("abc", 19), ("abcd", 167)])
def test_the_models_that_respect_marginality_are_a_dedekind_number_less_one(names, count):
    models = ModelSpace(factorial(names)).default_hypotheses(None)
    assert len({each.mask for each in models}) == len(models) == count


@pytest.mark.parametrize(("levels", "count"), [(2, 2), (3, 5), (4, 15), (6, 203)])
def test_the_post_hoc_models_are_a_bell_number(levels, count):
    frame = Frame(levels, {"a": Factor(np.arange(levels), [*"uvwxyz"[:levels]])})
    space = ModelSpace(factorial("a"), frame=frame, pairs="a")
    models = space.default_hypotheses(None)
    assert len(models) == count
    assert models[0] == space.null
    assert len(space.inclusions(models)) == math.comb(levels, 2)


def test_a_kept_term_is_in_every_model_and_matched_models_differ_in_one_term():
    space = ModelSpace(factorial("ab"), keep=["b"])
    models = space.default_hypotheses(None)
    assert [(each.name, each.mask) for each in models] == [("H0", 0b010), ("a", 0b011), ("a + a:b", 0b111)]
    matched = {each.term: [side.nonzero()[0].tolist() for side in each.matched] for each in space.inclusions(models)}
    assert matched == {"a": [[1], [0]], "a:b": [[2], [1]]}


class StubEngine:
    """Each term doubles the marginal likelihood, and the effect of cell i is exactly i."""

    def log_marginals(self, models, null, scales):
        logs = np.log(2) * np.array([[each.mask.bit_count() - null.mask.bit_count()] for each in models])
        return LogValue(logs, np.zeros_like(logs))

    def posterior(self, mask, scales):
        return self

    def estimates(self, term, weights, probabilities):
        means = weights @ np.arange(weights.shape[1])
        return Estimates(means, 0 * means, np.tile(means, (len(probabilities), 1)), (means > 0) * 1.0)


def test_another_engine_gets_the_same_weighing_and_contrasts():
    table = {"y": [1, 2, 4, 3, 7, 5], "a": [*"uuvvww"], "x": [0.1, 0.5, 0.2, 0.9, 0.4, 0.3]}
    request = request_for("posterior", {"data": {"type": "linear_model", "formula": "y ~ a + x", "table": table}})
    question = resolve(request)
    question.model.engine = StubEngine()
    assert weigh_one(question).probabilities[:, 0] == approx(np.array([1, 2, 2, 4]) / 9)
    contrasts = effects.describe(question, request).contrasts
    assert {each.name: each.mean for each in contrasts} == {"v − u": 1, "w − u": 2, "w − v": 1}
