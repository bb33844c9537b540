"""The rules that models and prior scales share, against routes that share nothing with them."""

from functools import reduce

import numpy as np
import pytest
from pytest import approx
from scipy import special

from service.engines.frame import Factor, Frame, Term
from service.engines.gaussian import average, balanced
from service.engines.gaussian.balanced import Stratum, SumOfSquares
from service.engines.gaussian.engine import GaussianEngine
from service.engines.gaussian.integrand import Integrand, MarginalIntegrand
from service.engines.gaussian.one_g import OneGLikelihood
from service.engines.gaussian.proposal import Proposal
from service.engines.linear import Scales
from service.numerics.budget import limited_to

pytestmark = pytest.mark.usefixtures("log_scale")

SCALES = 0.5 * np.exp(0.25 * np.arange(-14, 8))


def agree(first, second):
    return np.all(abs(first.value - second.value) <= first.error + second.error)


@pytest.mark.parametrize("shape", [0.5, 1, 3, 10, 40, 300, 1e4, 1e7])
def test_a_step_keeps_its_bound(shape):
    fall = special.loggamma(shape + 2j * np.pi / balanced._step(shape, 1)).real - special.gammaln(shape)
    assert 2 * np.exp(fall) < 4e-12


@pytest.mark.parametrize("seed", range(12))
def test_a_table_of_one_term_is_a_one_way_anova_at_every_scale(seed):
    rng = np.random.default_rng(seed)
    effects, size = int(10 ** rng.uniform(0, 2.7)), int(10 ** rng.uniform(0.4, 6))
    df, f = (effects + 1) * (size - 1), 10 ** rng.uniform(-2, 1 + seed / 2)
    table = Stratum(SumOfSquares(df, df), [SumOfSquares(effects, f * effects, size * SCALES**2, 1)])
    expected = OneGLikelihood(
        *np.float64([effects, effects + df, f * effects / df]), size * SCALES**2
    ).log_bayes_factor()
    assert agree(balanced.log_bayes_factors(table, [], np.array([1])), expected)


@pytest.mark.parametrize(("subjects", "ratio", "random_scale"), [(4, 1, 1), (30, 0.05, 3), (12, 400, 0.02)])
def test_a_term_within_a_stratum_equals_a_sum_over_both_gs(subjects, ratio, random_scale):
    df, multiplier = subjects - 1, 2 * random_scale**2
    residual, error, term = (
        SumOfSquares(df, df),
        SumOfSquares(df, ratio * df, multiplier),
        SumOfSquares(1, 9 * ratio, subjects / 2, 1),
    )
    u = np.arange(-8, 60, 0.1)
    log_prior, gain = -(u + np.exp(-u)) / 2 + np.log(0.1 / np.sqrt(2 * np.pi)), 1 + multiplier * np.exp(u)

    def log_likelihood(own, terms):
        """With σ² integrated out analytically."""
        squares = df + error.squares / own + term.squares / terms
        return -(df * np.log(own) + np.log(terms) + (2 * df + 1) * np.log(squares)) / 2

    both = log_likelihood(gain[:, None], np.add.outer(gain, term.multiplier * np.exp(u))) + np.add.outer(
        log_prior, log_prior
    )
    expected = special.logsumexp(both) - special.logsumexp(log_likelihood(gain, gain) + log_prior)
    found = balanced.log_bayes_factors(Stratum(residual, []), [Stratum(error, [term])], np.array([1]))
    assert abs(found.value - expected) <= found.error < 1e-9


def test_models_and_scales_with_peaks_far_apart_get_the_answers_that_they_get_alone():
    n, scales = 20_000, np.array([1e-3, 0.1, 1, 30])

    def table(scale, models):
        terms = [SumOfSquares(1, n * 3.0**bit, n, 1 << bit) for bit in range(4)]
        stratum = Stratum(SumOfSquares(n, 5.0 * n, 2 * scale**2), terms[3:])
        return balanced.log_bayes_factors(Stratum(SumOfSquares(n, n), terms[:3]), [stratum], np.array(models))

    together = table(scales, range(16))
    for model, at in [(1, 0), (6, 3), (9, 1), (15, 2), (12, 0)]:
        assert agree(table(scales[at], [model]), type(together)(*(each[model, at] for each in together)))


def unbalanced(rng, fixed, random, effect=0.6, rows=150):
    codes = {name: rng.permutation(rows) % levels for name, levels in {"a": 2, "b": 3, "id": 25, "item": 20}.items()}
    frame = Frame(rows, {name: Factor(own, [*map(str, range(own.max() + 1))]) for name, own in codes.items()})
    y = effect * codes["a"] + rng.normal(size=25)[codes["id"]] / 2 + rng.normal(size=rows)
    return GaussianEngine(frame, fixed, random, y, 1.2e-3, 5e-3).fit(2 ** len(fixed) - 1)


A, B, SUBJECTS, ITEMS = Term(("a",)), Term(("b",)), Term((), ("id",)), Term((), ("item",))


@pytest.mark.parametrize(("fixed", "random"), [([A, B, Term(("a", "b"))], []), ([A, B], [SUBJECTS, ITEMS])])
def test_a_sweep_and_single_points_equal_the_covariance_of_the_outcome(rng, fixed, random):
    fit = unbalanced(rng, fixed, random)
    design, y = fit.equations.design, fit.outcome.values
    variances = [10 ** rng.uniform(-3, 3, 2 + axis % 2) for axis in range(len(fit.equations.sizes))]
    points = np.stack(np.meshgrid(*variances, indexing="ij"), axis=-1).reshape(-1, len(variances))
    kernels = []
    for each in fit.equations.components:
        x = design.matrix[:, each.raw.ravel()] @ (np.eye(each.size) if each.basis is None else each.basis)
        kernels.append((x - x.mean(axis=0)) @ (x - x.mean(axis=0)).T)
    covariances = np.eye(len(y)) + np.tensordot(points, kernels, 1)
    expected = -(np.linalg.slogdet(covariances)[1] + fit.df * np.log(np.linalg.solve(covariances, y) @ y)) / 2
    assert fit.swept_log_factors(variances).ravel() == approx(expected, abs=1e-8)
    assert fit.log_factor(fit.at(points)) == approx(expected, abs=1e-8)


@pytest.mark.parametrize("effect", [0.3, 8])
@pytest.mark.parametrize(
    ("fixed", "scales"), [([A], Scales(SCALES)), ([A, B], Scales(SCALES)), ([A], Scales(0.5, random=2 * SCALES[8:]))]
)
def test_a_sampled_curve_is_within_its_errors_of_the_whole_grid(rng, fixed, scales, effect):
    fit = unbalanced(rng, fixed, [SUBJECTS] if len(fixed) > 1 else [SUBJECTS, ITEMS], effect)
    value, error = average.log_bayes_factor(fit, scales, 1.2e-3, method="sobol")
    assert np.all(error <= 1.2e-3)

    u = np.arange(-15, 16, 0.125)
    logs = [u[:: 4 if each.size < 3 else 2] for each in fit.equations.components]
    table = fit.swept_log_factors([np.exp(each) for each in logs])
    for at in range(0, scales.size, 5):
        own = scales.take(at)
        shifted = (each - 2 * np.log(own[one.kind]) for each, one in zip(logs, fit.equations.components, strict=True))
        priors = [-(x + np.exp(-x)) / 2 + np.log((x[1] - x[0]) / np.sqrt(2 * np.pi)) for x in shifted]
        assert abs(value[at] - special.logsumexp(table + reduce(np.add.outer, priors))) <= error[at]


@pytest.mark.parametrize("effect", [0, 2, 300])
@pytest.mark.parametrize("term", [A, B])
def test_a_marginal_integrand_is_the_sum_of_the_integrand_over_one_axis(rng, term, effect):
    fit = unbalanced(rng, [term], [SUBJECTS, ITEMS, Term(term.variables, ("id",))], effect)
    whole, marginal = Integrand(fit, Scales(SCALES), 1e-6), MarginalIntegrand(fit, Scales(SCALES), 1e-6, 0)
    points = rng.integers(0, [1, 30, 30, 30], (5, 4))
    for point, found in zip(points, marginal.log_values(points).T, strict=True):
        line = point + np.outer(np.arange(whole.grid.shape[0]), [1, 0, 0, 0])
        assert found == approx(special.logsumexp(whole.log_values(line), axis=1), abs=1e-6, rel=1e-12)


def test_a_model_without_the_varied_scale_is_integrated_once(rng):
    fit = unbalanced(rng, [], [SUBJECTS, ITEMS])
    first = average.log_bayes_factor(fit, Scales(1.0), 1.2e-3)
    with limited_to(1):
        assert average.log_bayes_factor(fit, Scales(1.0), 1.2e-3) == first
    assert not agree(average.log_bayes_factor(fit, Scales(1.0, random=0.3), 1.2e-3), first)


def test_an_expansion_has_exact_slices_and_most_of_the_interactions(rng):
    integrand = Integrand(unbalanced(rng, [A, B], [SUBJECTS]), Scales(0.5), 1e-6)
    centre = np.array([np.searchsorted(each, 0.3) for each in integrand.grid.variances])
    proposal = Proposal(integrand, centre, 0)

    def misfit(moves):
        points = np.vstack([centre, centre + moves])
        gaps = integrand.log_values(points)[0] - proposal.log_density(points)
        return gaps[1:] - gaps[0]

    assert misfit(np.vstack([step * np.eye(3, dtype=int) for step in (-4, 1, 9)])) == approx(0, abs=1e-8)
    moves = rng.integers(-1, 2, (40, 3))
    left = misfit(moves) - proposal.interactions(centre + moves).sum(axis=0)
    assert np.linalg.norm(left) < 0.1 * np.linalg.norm(misfit(moves))


def test_the_mean_interaction_equals_a_sum_over_the_whole_grid(rng):
    integrand = Integrand(unbalanced(rng, [A, B], [SUBJECTS]), Scales(np.array([0.3, 0.5, 0.9])), 1e-6)
    grid, points = integrand.grid, integrand.grid.every_point()
    proposal = Proposal(integrand, np.array(grid.shape) // 3, 0)
    masses = special.softmax(proposal.log_density(points) + grid.log_prior(points) - grid.log_prior(points)[0], axis=1)
    expected = masses @ proposal.interactions(points).sum(axis=0)
    assert proposal.mean_interaction(grid.prior_ratios(0, np.arange(3))) == approx(expected, abs=1e-9)


def test_repeated_measures_with_missing_rows_take_little_work(rng):
    subject, a, b = np.indices((41, 2, 2)).reshape(3, -1)[:, rng.random(164) > 0.05]
    y = 0.3 * a + rng.normal(size=41)[subject] + rng.normal(size=(41, 2))[subject, a] + rng.normal(size=len(a))
    codes = {"id": subject, "g": subject % 2, "a": a, "b": b}
    frame = Frame(len(y), {name: Factor(own, [*map(str, range(own.max() + 1))]) for name, own in codes.items()})
    fixed = [Term(tuple(names)) for names in ("g", "a", "b", "ga", "gb", "ab", "gab")]
    fit = GaussianEngine(frame, fixed, [SUBJECTS, *(Term((name,), ("id",)) for name in "ab")], y, 1.2e-3, 5e-3).fit(127)
    with limited_to(2e8):
        assert average.log_bayes_factor(fit, Scales(0.5), 1.2e-3).error[0] <= 1.2e-3
