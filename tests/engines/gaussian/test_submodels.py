"""Submodels that are sampled together, against a direct sum over the g's and against the general method."""

from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import linalg, special, stats

from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.engine import GaussianEngine
from service.engines.gaussian.submodels import Submodels
from service.engines.linear import Scales
from service.numerics.budget import OverBudgetError, limited_to

pytestmark = pytest.mark.usefixtures("log_scale")

TOLERANCE = 5e-4


def engine_of(rng, levels, order, least, most, effect):
    """Unequal cells, with all terms up to this order. About half of the terms have no effect."""
    cells = np.array(list(product(*map(range, levels))))
    codes = dict(zip("abcdefghijkl", cells.repeat(rng.integers(least, most + 1, len(cells)), axis=0).T, strict=False))
    factors = {name: Factor(own, tuple(map(str, range(own.max() + 1)))) for name, own in codes.items()}
    terms = [Term(names) for size in range(1, order + 1) for names in combinations(codes, size)]
    frame = Frame(len(codes["a"]), factors, {})
    values = rng.normal(size=frame.rows)
    for own in (columns_of(frame, term) for term in terms):
        values += own @ rng.normal(size=own.shape[1]) * effect * rng.integers(2)
    return GaussianEngine(frame, terms, (), values, TOLERANCE, 1e-3)


def columns_of(frame, term):
    factors = [frame.factors[name] for name in term.variables]
    each = [linalg.null_space(np.ones((1, len(own.levels))))[own.codes] for own in factors]
    return reduce(lambda left, right: (left[:, :, None] * right[:, None]).reshape(len(left), -1), each)


def direct_sum(engine, scale):
    """The trapezoid rule in log g, for the full model."""
    blocks = [columns_of(engine.frame, term) for term in engine.fixed]
    x, y = np.hstack(blocks), engine.values - engine.values.mean()
    x, logs = x - x.mean(axis=0), 2 * np.log(scale) + np.arange(-3.5, 13, 0.7)
    points = np.exp(np.array(list(product(logs, repeat=len(blocks)))))
    variances = points.repeat([each.shape[1] for each in blocks], axis=1)
    precisions = x.T @ x + np.eye(x.shape[1]) / variances[:, None]
    residuals = 1 - np.linalg.solve(precisions, x.T @ y) @ (x.T @ y) / (y @ y)
    log_dets = np.linalg.slogdet(precisions)[1] + np.log(variances).sum(axis=1)
    priors = (stats.invgamma.logpdf(points, 0.5, scale=scale**2 / 2) + np.log(0.7 * points)).sum(axis=1)
    return special.logsumexp(priors - log_dets / 2 - (len(y) - 1) / 2 * np.log(residuals))


def together(engine, masks, scale):
    full = engine.fit(2 ** len(engine.fixed) - 1)
    return Submodels.of(full, Scales(scale)).log_bayes_factors(np.array(masks), TOLERANCE)


@pytest.mark.parametrize(("seed", "effect", "scale"), [(0, 0, 0.5), (1, 0.5, 0.5), (2, 2, 1)])
def test_four_terms_are_within_their_error_of_a_direct_sum(seed, effect, scale):
    engine = engine_of(np.random.default_rng(seed), (2, 3, 2, 2), 1, 1, 5, effect)
    (value,), (error,) = together(engine, [15], scale)
    assert abs(value - direct_sum(engine, scale)) <= error <= TOLERANCE


@pytest.mark.parametrize("seed", range(8))
def test_submodels_agree_with_the_general_method(seed):
    rng = np.random.default_rng(seed)
    engine = engine_of(rng, rng.integers(2, 4, 3), 3, 2, 9, 10 ** rng.uniform(-1, 1))
    masks, scale = [15, 27, 31, 63, 127], 10 ** rng.uniform(-0.7, 0.3)
    models = [SimpleNamespace(mask=mask, constraints=None) for mask in (0, *masks)]
    found, expected = (
        each.log_marginals(models[1:], models[0], Scales(scale)) for each in (engine, replace(engine, method="sobol"))
    )
    assert np.all(found.error <= TOLERANCE)
    # The engine takes over any model that misses the tolerance, but its error must cover the value even then.
    for value, error in (found, np.array(together(engine, masks, scale))[..., None]):
        assert np.all(np.isfinite(error))
        assert np.all(abs(value - expected.value) <= error + expected.error)


def test_a_model_does_not_depend_on_the_others_in_its_stack():
    engine = engine_of(np.random.default_rng(0), (2, 2, 2), 3, 2, 9, 0.5)
    assert together(engine, range(128), 0.5).value[31] == pytest.approx(together(engine, [31], 0.5).value[0], abs=1e-11)


def test_confounded_terms_are_left_to_the_general_method():
    engine = engine_of(np.random.default_rng(0), (2, 2, 2, 2), 1, 2, 9, 0.5)
    factors = engine.frame.factors
    engine = replace(engine, frame=Frame(engine.frame.rows, {**factors, "d": factors["a"]}, {}))
    assert Submodels.of(engine.fit(15), Scales(0.5)) is None


def test_too_many_models_are_refused_with_the_number_that_fit():
    engine = engine_of(np.random.default_rng(0), (2,) * 10, 1, 0, 1, 0.5)
    with limited_to(1e7), pytest.raises(OverBudgetError) as caught:
        together(engine, range(1024), 0.5)
    assert 0 < caught.value.fitting.number < 1024
