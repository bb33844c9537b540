"""Repeated measures in unequal groups, against methods that do not rotate onto strata."""

from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian.balanced import Grid
from service.engines.gaussian.correlated import CorrelatedTerms
from service.engines.gaussian.engine import GaussianEngine
from service.engines.gaussian.split_plot import SplitPlot
from service.engines.gaussian.strata import Strata
from service.engines.linear import Scales
from tests.reference.data_types.regression import split_plot
from tests.reference.sweep import check, make_request

pytestmark = pytest.mark.usefixtures("log_scale")

SCALES = Scales(0.5, 0.35, 1.0)
CURVE = 0.5 * np.exp(np.arange(-4.0, 3, 3))


class Model(NamedTuple):
    mask: int
    constraints: None = None


def crossed(names):
    return [Term(each) for size in range(1, len(names) + 1) for each in combinations(names, size)]


def engine_of(sizes, levels, fixed, slopes, effect=0.5, replicates=1, seed=0):
    """`sizes` has an axis for each of the factors g and h, and `levels` an entry for each of a, b and c."""
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    groups = [cell for cell in np.ndindex(sizes.shape) for _ in range(sizes[cell])]
    rows = [(at, *group, *cell) for at, group in enumerate(groups) for cell in product(*map(range, levels))]
    codes = rng.permutation(rows * replicates).T
    names = ["id", *"gh"[: sizes.ndim], *"abc"[: len(levels)]]
    factors = {name: Factor(own, list(map(str, range(own.max() + 1)))) for name, own in zip(names, codes, strict=True)}
    values = rng.normal(size=codes.shape[1]) + rng.normal(size=len(groups))[codes[0]]
    values += effect * (codes[1] * codes[-1] + codes[-1])
    has_x = any("x" in term.variables for term in fixed)
    frame = Frame(len(values), factors, {"x": rng.normal(size=len(groups))[codes[0]]} if has_x else {})
    return GaussianEngine(frame, fixed, [Term(tuple(each), ("id",)) for each in slopes], values, 1e-3, 5e-3)


def by_strata(engine, masks, scales=SCALES, method=SplitPlot):
    return method.of(engine.design, engine.fixed, engine.random).log_bayes_factors(engine.outcome, scales, masks)


def agree(first, second):
    return np.all(abs(first.value - second.value) <= first.error + second.error)


@pytest.mark.parametrize("effect", [0, 30])
@pytest.mark.parametrize(
    ("sizes", "levels", "names", "slopes", "replicates"),
    [
        ([9, 9], [2, 2, 2], "gabc", ["", "a", "b", "c", "ab", "ac", "bc"], 1),
        ([4, 4, 4], [3, 2], "gab", ["", "a", "b", "ab"], 2),
        ([500, 500], [2, 3], "gab", ["b"], 1),
        ([[5, 5], [5, 5]], [2], "gha", [""], 1),
        ([3] * 8, [6], "ga", [""], 1),
    ],
)
def test_equal_groups_match_their_anova_table(sizes, levels, names, slopes, replicates, effect):
    engine = engine_of(sizes, levels, crossed(names), slopes, effect, replicates)
    full = 2 ** len(engine.fixed) - 1
    masks = np.append(np.random.default_rng(0).integers(full, size=12), full)
    found = by_strata(engine, masks)
    assert agree(found, by_strata(engine, masks, method=Strata))
    assert found.error.max() < 2e-4


@pytest.mark.parametrize(
    ("sizes", "levels", "fixed", "slopes"),
    [
        ([12, 5, 7], [3, 4], crossed("ga"), ["", "a"]),
        ([[9, 4, 3], [3, 7, 5], [2, 4, 6]], [3], crossed("gha")[2:], [""]),
        ([12, 5, 8], [3], [*crossed("ga"), Term(("x",))], [""]),
        ([12, 5, 8], [3], [*crossed("ga"), Term(("g", "a", "x"))], [""]),
    ],
)
def test_unequal_groups_match_importance_sampling(sizes, levels, fixed, slopes):
    engine = engine_of(sizes, levels, fixed, slopes)
    full = 2 ** len(fixed) - 1
    sampled = replace(engine, method="sobol").log_marginals([Model(full)], Model(0), SCALES)
    assert agree(by_strata(engine, np.array([full])), sampled)


@pytest.mark.parametrize("index", [6, 8, 11, 18, 45, 52, 75])
def test_the_error_covers_the_gap_to_a_fine_grid_over_the_model_as_defined(index):
    assert check(make_request("split_plot", 1, index), partial(split_plot.reference, fineness=2)).faults == []


def test_three_correlated_terms_match_a_sum_over_their_covariance():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 4)) + 1
    columns, scores = {1: x[:, :1], 2: x[:, 1:3], 4: x[:, 3:]}, 3 * rng.normal(size=(4, 2))
    u = np.array(list(product(np.arange(-5.5, 15, 0.45), repeat=3)))
    covariances = np.eye(4) + np.einsum("pt,tij->pij", 0.3 * np.exp(u), [each @ each.T for each in columns.values()])
    squares = np.einsum("ij,pij->p", scores, np.linalg.solve(covariances, scores[None]))
    log_priors = (np.log(0.45 / np.sqrt(2 * np.pi)) - (u + np.exp(-u)) / 2).sum(axis=1)
    expected = special.logsumexp(log_priors - np.linalg.slogdet(covariances)[1] - (squares - np.sum(scores**2)) / 2)
    terms = CorrelatedTerms(columns, scores, 0.3)
    found = terms.log_kernel_in(7, Grid(np.zeros(1), np.ones(1), np.zeros((1, 1)), 1.0, 1.0), 0.0)
    assert abs(found - expected) < terms.error(np.array([7]))


@pytest.mark.parametrize("field", Scales._fields)
def test_a_curve_equals_its_points(field):
    fixed = crossed("gab") + [Term(("x",))] * (field == "covariate")
    engine, masks = engine_of([11, 6], [2, 2], fixed, ["", "a"], effect=3), np.arange(1, 2 ** len(fixed), 9)
    curve = by_strata(engine, masks, SCALES._replace(**{field: CURVE}))
    for at, scale in enumerate(CURVE):
        alone = by_strata(engine, masks, SCALES._replace(**{field: scale}))
        assert agree(alone, curve._make(part[:, [at]] for part in curve))


def test_incomplete_subjects_and_empty_groups_are_left_to_the_general_method():
    engine = engine_of([5, 3], [2, 2], crossed("gab"), [""])
    codes, levels = engine.frame.factors["a"]
    relabelled = Factor(np.append(1 - codes[0], codes[1:]), levels)
    engine = replace(engine, frame=replace(engine.frame, factors={**engine.frame.factors, "a": relabelled}))
    assert SplitPlot.of(engine.design, engine.fixed, engine.random) is None
    assert by_strata(engine_of([[5, 3], [4, 0]], [2], crossed("gha"), [""]), np.array([1])) is None
