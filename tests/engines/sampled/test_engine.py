"""Generalised linear models with no random terms, against quadrature on a grid and against the types for counts."""

from itertools import permutations

import numpy as np
import pytest
from pytest import approx
from scipy import linalg, special, stats

from service.engines.frame import Factor, Frame, Term
from service.engines.linear import Constraints, DesignError, Scales
from service.engines.orders import Order
from service.engines.sampled.coreset import coreset
from service.engines.sampled.cox import Cox
from service.engines.sampled.engine import SampledEngine
from service.engines.sampled.families import Binomial, NegativeBinomial, Poisson
from service.engines.sampled.ordinal import Ordinal
from service.engines.sampled.regression import Regression
from service.handlers.regression.space import ConstrainedCandidate

pytestmark = pytest.mark.usefixtures("log_scale")

ARM, SCALES = Term(("arm",)), Scales(1.0, 0.5, 1.0)
FAMILIES = ["binomial", "poisson", "negative_binomial", "ordinal", "cox"]


def model(mask, constraints=None):
    return ConstrainedCandidate("", 1.0, (), mask, constraints)


def arms(codes, family, **more):
    factor = Factor(np.array(codes), list("abcdef"[: max(codes) + 1]))
    return SampledEngine(Frame(len(codes), {"arm": factor}), [ARM], [], family, **more)


def against_null(engine, constraints=None, scales=SCALES):
    value, error = engine.log_marginals([model(1, constraints)], model(0), scales)
    return value[0], error[0]


def ordered(*levels):
    return Constraints((), {ARM: (list(levels), Order(len(levels), [(at, at + 1) for at in range(len(levels) - 1)]))})


def two_binomials(successes, trials, differences):
    """The log likelihood of each difference of log odds, with the intercept integrated out."""
    totals = np.sum(successes) + 0.5, np.sum(trials) - np.sum(successes) + 0.5
    intercepts = np.log(totals[0] / totals[1]) + np.linspace(-14, 14, 201)[:, None] * np.hypot(*np.power(totals, -0.5))
    logs = stats.norm.logpdf(intercepts, 0, 10)
    for sign, k, n in zip((-1, 1), successes, trials, strict=True):
        logits = intercepts + sign * differences / 2
        logs = logs + k * special.log_expit(logits) + (n - k) * special.log_expit(-logits)
    return special.logsumexp(logs, axis=0)


BINOMIALS = {
    "separated": ([0, 7], [7, 7], 8),
    "rare": ([0, 3], [40_000, 9_000], 8),
    "moderate": ([30, 50], [100, 110], 3),
    "large": ([2500, 2700], [50_000, 50_000], 0.4),
}


@pytest.mark.parametrize("method", ["auto", "adaptive"])
@pytest.mark.parametrize("name", BINOMIALS)
def test_evidence_orders_and_effects_of_two_binomials(name, method):
    successes, trials, reach = BINOMIALS[name]
    engine = arms([0, 1], Binomial(np.array(successes, float), np.array(trials, float)), method=method)
    step = reach / 2000
    differences, scales = (np.arange(-2000, 2000) + 0.5) * step, np.geomspace(0.1, 1.2, 12)
    logs = two_binomials(successes, trials, differences) - two_binomials(successes, trials, np.zeros(1))
    joint = logs + stats.norm.logpdf(differences, 0, scales[:, None]) + np.log(step)
    for constraints, weights in [
        (None, 1),
        (ordered(0, 1), 2 * (differences > 0)),
        (ordered(1, 0), 2 * (differences < 0)),
    ]:
        value, error = against_null(engine, constraints, Scales(scales))
        assert np.all(abs(value - special.logsumexp(joint, b=weights, axis=1)) < error)
        assert error.max() <= 2e-3

    masses, chances = special.softmax(joint[-1]), [0.025, 0.5, 0.975]
    mean = masses @ differences
    sd = np.sqrt(masses @ (differences - mean) ** 2)
    found = engine.posterior(1, Scales(scales[-1])).estimates(ARM, np.array([[-1.0, 1.0]]), chances)
    quantiles = np.interp(chances, np.cumsum(masses), differences + step / 2)
    assert np.r_[found.mean, found.sd, found.quantiles[:, 0]] == approx([mean, sd, *quantiles], abs=0.02 * sd)
    assert found.probability_positive == approx(masses[differences > 0].sum(), abs=2e-3)


def log_factor_on_a_grid(log_joint, *axes):
    """`log_joint` takes the difference between two arms, and then the parameters on these axes."""
    differences = np.linspace(-5, 5, 51)
    logs = np.array([special.logsumexp(log_joint(each, *np.ix_(*axes))) for each in differences])
    return special.logsumexp(logs + stats.norm.logpdf(differences)) + np.log(0.2) - logs[25]


@pytest.mark.parametrize("counts", [[0, 2, 14, 1, 9, 30, 4, 22], [3, 4, 3, 4, 6, 5, 6, 7]])
def test_negative_binomial(counts):
    def log_joint(difference, intercept, log_phi):
        shape, logs = np.exp(-2 * log_phi), log_phi - np.exp(log_phi)
        for at, count in enumerate(counts):
            mean = np.exp(intercept + (at // 4 - 0.5) * difference)
            choices = sum(np.log(shape + k) for k in range(count))
            logs = logs + choices + count * np.log(mean / (mean + shape)) - shape * np.log1p(mean / shape)
        return logs

    value, error = against_null(arms(np.arange(8) // 4, NegativeBinomial(np.array(counts, float), np.zeros(8))))
    assert abs(value - log_factor_on_a_grid(log_joint, np.arange(-4, 20, 0.12), np.arange(-14, 3, 0.2))) < error


@pytest.mark.parametrize("counts", [[[5, 3, 0], [1, 4, 6]], [[3, 3, 3], [1, 1, 8]]])
def test_ordinal(counts):
    table = np.array(counts)

    def log_joint(difference, low, log_gap):
        cuts = [-np.inf, low, low + np.exp(log_gap), np.inf]
        logs = stats.logistic.logpdf(cuts[1]) + stats.logistic.logpdf(cuts[2]) + log_gap
        for (arm, value), count in np.ndenumerate(table):
            below, above = (special.expit(cut - (arm - 0.5) * difference) for cut in cuts[value : value + 2])
            logs = logs + special.xlogy(count, above - below)
        return logs

    arm, codes = np.divmod(np.repeat(np.arange(6), table.ravel()), 3)
    value, error = against_null(arms(arm, Ordinal(codes)))
    assert abs(value - log_factor_on_a_grid(log_joint, np.arange(-7, 4, 0.15), np.arange(-4, 2.6, 0.1))) < error


def test_ratings_at_the_ceiling_keep_their_direction_under_a_wide_prior():
    engine = arms([0, 1, 0, 0], Ordinal(np.array([2, 2, 0, 1]), np.array([1000.0, 1000, 1, 1])))
    assert against_null(engine, scales=Scales(10.0))[1] <= 2e-3
    # In the limit of rare ratings and a flat prior, the logistic of the difference is Beta(3, 1).
    found = engine.posterior(1, Scales(10.0)).estimates(ARM, np.array([[-1.0, 1.0]]), [0.5])
    assert found.probability_positive == approx(7 / 8, abs=5e-3)


def test_cox_where_one_arm_dies_first():
    def log_joint(difference):
        return sum(np.log(1 / (left + 5 * np.exp(difference))) for left in range(1, 6))

    value, error = against_null(arms(np.arange(10) // 5, Cox(np.arange(10.0), np.full(10, True), np.zeros(10, int))))
    assert abs(value - log_factor_on_a_grid(log_joint)) < error


def test_a_tested_intercept():
    family = Binomial(np.array([14.0]), np.array([20.0]))
    engine = SampledEngine(Frame(1, {}), [Term(())], [], family, intercept=-0.5)
    value, error = against_null(engine)
    assert abs(value - log_factor_on_a_grid(lambda d: stats.binom.logpmf(14, 20, special.expit(d - 0.5)))) < error


def family_of(name, y):
    zeros = np.zeros(len(y), dtype=int)
    return {
        "binomial": Binomial(y * 1.0, zeros + 3.0),
        "poisson": Poisson(y * 1.0, zeros * 1.0),
        "negative_binomial": NegativeBinomial(y * 1.0, zeros * 1.0),
        "ordinal": Ordinal(y),
        "cox": Cox(y * 1.0, y < 3, zeros),
    }[name]


@pytest.mark.parametrize("name", FAMILIES)
def test_the_chances_of_all_orders_sum_to_1(name):
    engine = arms(np.arange(15) // 5, family_of(name, np.array([0, 0, 1, 0, 2, 3, 1, 2, 3, 3, 1, 0, 2, 3, 1])))
    found = np.array([against_null(engine, ordered(*each))[0] for each in permutations(range(3))])
    assert np.exp(found - against_null(engine)[0]).mean() == approx(1, abs=2e-3)


@pytest.mark.parametrize("levels", [2, 3])
def test_one_event_under_a_wide_prior(levels):
    axis = np.arange(-42, 42, 0.7)
    grid = np.stack(np.meshgrid(*[axis] * (levels - 1)), axis=-1).reshape(-1, levels - 1)
    intercepts = np.arange(-50, 5, 0.5)[:, None, None]

    def log_likelihoods(effects):
        logits = intercepts + effects
        logs = logits[..., 0] + 20 * special.log_expit(-logits).sum(axis=-1) - intercepts[..., 0] ** 2 / 200
        return special.logsumexp(logs, axis=0)

    log_priors = (stats.norm.logpdf(grid, 0, 10 / np.sqrt(2)) + np.log(0.7)).sum(axis=1)
    joint = log_likelihoods(grid @ linalg.null_space(np.ones((1, levels))).T) + log_priors
    engine = arms(np.arange(levels), Binomial(np.eye(levels)[0], np.full(levels, 20.0)))
    value, error = against_null(engine, scales=Scales(10.0))
    assert abs(value - special.logsumexp(joint) + log_likelihoods(np.zeros((1, levels)))) < error


def test_a_coreset_keeps_an_outlier_that_is_negligible_at_the_mode():
    x = stats.zscore(np.random.default_rng(5).lognormal(size=8000))
    counts = 1.0 * (np.arange(8000) == np.argsort(x)[200])
    engine = SampledEngine(Frame(8000, {}, {"x": x}), [Term(("x",))], [], Poisson(counts, np.zeros(8000)))
    steps = np.arange(-7.5, 4, 0.02)
    slopes = np.sinh(steps) / 20
    logs = slopes * (x @ counts) - np.log([np.exp(each * x).mean() for each in slopes])
    exact = special.logsumexp(logs + stats.norm.logpdf(slopes, 0, 5), b=np.cosh(steps) / 1000)
    value, error = against_null(engine, scales=Scales(1.0, 5.0))
    assert abs(value - exact) < error


def test_one_rating_above_the_floor_under_a_wide_prior():
    """With two values, the Dirichlet prior makes the cutpoint standard logistic."""
    engine = arms([0, 0, 1], Ordinal(np.array([1, 0, 0]), np.array([1.0, 999, 1000])))
    differences, cuts = np.arange(-200, 200) * 0.25, np.arange(-5, 45, 0.25)[:, None]
    first, second = cuts + differences / 2, cuts - differences / 2
    logs = stats.logistic.logpdf(cuts) - first + 1000 * (special.log_expit(first) + special.log_expit(second))
    logs = special.logsumexp(logs, axis=0)
    value, error = against_null(engine, scales=Scales(10.0))
    assert abs(value - special.logsumexp(logs + stats.norm.logpdf(differences, 0, 10), b=0.25) + logs[200]) < error


@pytest.mark.parametrize("count", [1, 5])
def test_a_negative_binomial_with_a_single_nonzero_count(count):
    def log_joint(difference, intercept, log_phi):
        shape, first, second = np.exp(-2 * log_phi), intercept - difference / 2, intercept + difference / 2
        own, other = (np.logaddexp(0, each + 2 * log_phi) for each in (first, second))
        choices = sum(np.log1p(k / shape) for k in range(count))
        return log_phi - np.exp(log_phi) + choices + count * (first - own) - 10 * shape * (own + other)

    intercepts, log_phis = np.arange(-20, 120, 0.4), np.arange(-14, 3, 0.25)
    value, error = against_null(arms(np.arange(20) % 2, NegativeBinomial(count * np.eye(20)[0], np.zeros(20))))
    assert abs(value - log_factor_on_a_grid(log_joint, intercepts, log_phis)) < error


@pytest.mark.parametrize("name", ["binomial", "poisson", "negative_binomial", "ordinal"])
def test_a_coreset_has_the_likelihood_of_all_the_rows(rng, name):
    columns = np.column_stack([rng.normal(size=20_000), stats.zscore(rng.lognormal(size=20_000))])
    family = family_of(name, np.append([1, 1, 2, 1, 1], np.zeros(19_995, dtype=int)))
    whole = Regression(family, columns, np.full(2, 0.5))
    mode = whole.mode(whole.start)
    at_mode = family.row_derivatives(columns @ mode.point[:2], mode.point[2:])
    rows, weights = coreset(at_mode, columns @ np.linalg.cholesky(mode.root[:2] @ mode.root[:2].T), 3)
    small = Regression(family.weighted(rows, weights), columns[rows], whole.prior_sds)
    points = mode.point + rng.uniform(-1.5, 1.5, (20, len(mode.point))) @ mode.root.T
    assert len(rows) < 1200
    assert small.log_density(points) == approx(whole.log_density(points), abs=2e-3)


@pytest.mark.parametrize("draw", ["normal", "lognormal"])
def test_rare_counts_in_many_distinct_rows(rng, draw):
    """A flat intercept integrates out exactly, and leaves the multinomial chances of the events' rows."""
    x, counts = stats.zscore(getattr(rng, draw)(size=8000)), np.append(np.ones(4), np.zeros(7996))
    engine = SampledEngine(Frame(8000, {}, {"x": x}), [Term(("x",))], [], Poisson(counts, np.zeros(8000)))
    slopes, scales = np.arange(-3, 3, 0.01), np.array([0.2, 0.35, 0.5])
    logs = slopes * x[:4].sum() - 4 * np.log([np.exp(each * x).mean() for each in slopes])
    exact = special.logsumexp(logs + stats.norm.logpdf(slopes, 0, scales[:, None]), b=0.01, axis=1)
    for scale, expected in [(0.5, exact[-1]), (scales, exact)]:
        value, error = against_null(engine, scales=Scales(1.0, scale))
        assert np.all(abs(value - expected) < error)
    masses = special.softmax(logs + stats.norm.logpdf(slopes, 0, 0.5))
    found = engine.posterior(1, SCALES).estimates(Term(("x",)), np.ones((1, 1)), [0.025, 0.975])
    quantiles = np.interp([0.025, 0.975], np.cumsum(masses), slopes + 0.005)
    assert found.quantiles[:, 0] == approx(quantiles, abs=0.02 * found.sd[0])


def test_merged_levels_equal_pooled_rows():
    merged = arms([0, 1, 2], Binomial(np.array([3.0, 9, 5]), np.full(3, 12.0)))
    pooled = arms([0, 1], Binomial(np.array([8.0, 9]), np.array([24.0, 12])))
    assert against_null(merged, Constraints((("arm", (0, 1, 0)),)))[0] == approx(against_null(pooled)[0], abs=1e-6)


def test_too_many_coefficients_are_refused():
    frame = Frame(100, {"arm": Factor(np.arange(100), list(map(str, range(100))))})
    with pytest.raises(DesignError, match="too large"):
        against_null(SampledEngine(frame, [ARM], [], Poisson(np.ones(100), np.zeros(100))))


@pytest.fixture
def log_factor(ask):
    return lambda **data: ask({"data": data})["comparisons"][0]["log_bayes_factor"]


def test_groups_equal_the_types_for_counts(log_factor):
    def regression(formula, family, **table):
        return approx(log_factor(type="linear_model", formula=formula, family=family, table=table), abs=2e-3)

    two = {"treatment_successes": 25, "treatment_trials": 90, "control_successes": 11, "control_trials": 80}
    totals = regression("cbind(s, f) ~ arm", "binomial", s=[25, 11], f=[65, 69], arm=["a", "b"])
    assert log_factor(type="two_proportions", **two) == totals
    rows = {"y": np.repeat([1, 0, 1, 0], [25, 65, 11, 69]).tolist(), "arm": ["a"] * 90 + ["b"] * 80}
    assert regression("y ~ arm", "binomial", **rows).expected == approx(totals.expected, abs=1e-9)

    several = [{"name": name, "successes": k, "trials": 50} for name, k in zip("abc", [4, 9, 17], strict=True)]
    table = {"s": [4, 9, 17], "f": [46, 41, 33], "arm": list("abc")}
    assert log_factor(type="proportions", arms=several) == regression("cbind(s, f) ~ arm", "binomial", **table)

    rates = {"treatment_events": 18, "treatment_exposure": 1210, "control_events": 37, "control_exposure": 1185}
    table = {"y": [18, 37], "t": [1210, 1185], "arm": ["a", "b"]}
    assert log_factor(type="two_rates", **rates) == regression("y ~ arm + offset(log(t))", "poisson", **table)


@pytest.mark.parametrize("name", FAMILIES)
def test_row_order_level_order_and_units_change_nothing(rng, name):
    codes, x, y = np.arange(60) % 3, rng.normal(size=60), rng.integers(0, 4, 60)

    def answer(rows, levels, covariate):
        family = family_of(name, y[rows])
        frame = Frame(60, {"arm": Factor(levels[rows], "abc")}, {"x": covariate[rows]})
        return SampledEngine(frame, [ARM, Term(("x",))], [], family).log_marginals([model(3)], model(0), SCALES)

    first, other_levels = answer(np.arange(60), codes, x), answer(np.arange(60), (codes + 1) % 3, x)
    assert answer(rng.permutation(60), codes, 1e6 * x + 3e7).value == approx(first.value, abs=1e-5)
    assert abs(other_levels.value - first.value) < first.error + other_levels.error


def test_reweighted_curves_and_orders_agree_with_a_mixed_model(rng):
    codes, groups = np.arange(12) % 2, np.arange(12) // 2
    frame = Frame(12, {"arm": Factor(codes, "ab"), "id": Factor(groups, "uvwxyz")})
    family = Poisson(rng.poisson(np.exp(1.5 + codes / 2 + groups / 4)) * 1.0, np.zeros(12))
    engine = SampledEngine(frame, [ARM], [Term((), ("id",))], family)
    whole = against_null(engine)[0]
    halves = [against_null(engine, ordered(*each))[0] for each in permutations(range(2))]
    assert np.exp(halves - whole).mean() == approx(1, abs=0.02)
    for name in ("fixed", "random"):
        curve = against_null(engine, scales=SCALES._replace(**{name: np.array([1, 1.1, 1.2])}))[0]
        assert curve[0] == approx(whole[0], abs=0.02)


def test_many_poisson_counts_as_a_negative_binomial_agree_by_both_methods(rng):
    codes, scales = np.arange(4000) % 2, Scales(np.geomspace(0.05, 1, 6))
    family = NegativeBinomial(rng.poisson(3 + codes / 10) * 1.0, np.zeros(4000))
    engines = [arms(codes, family, method=method) for method in ("auto", "adaptive")]
    (fast, fast_error), (slow, slow_error) = (against_null(each, scales=scales) for each in engines)
    assert np.all(abs(fast - slow) < fast_error + slow_error)
    one, other = (each.posterior(1, SCALES).estimates(ARM, np.eye(2), [0.025, 0.975]) for each in engines)
    assert one.quantiles == approx(other.quantiles, abs=0.02 * other.sd[0])
