"""Mixed models against brute-force integrals, which are written from the model's definition alone."""

import tracemalloc

import numpy as np
import pytest
from scipy import special, stats

from service.engines.frame import Factor, Frame, Term
from service.engines.linear import DesignError, UnresolvedError
from service.engines.sampled.draws import Draws
from service.engines.sampled.families import Binomial, NegativeBinomial, Poisson
from service.engines.sampled.mixed import sample_mixed
from service.engines.sampled.mixed_rules import Rule, smallest_rule
from service.engines.sampled.ordinal import Ordinal
from service.numerics.budget import OverBudgetError, limited_to, spent

INTERCEPTS, SLOPES, ITEMS = Term((), ("g",)), Term(("x",), ("g",)), Term((), ("item",))


def frame_of(**codes):
    factors = {name: Factor(each, list(map(str, range(each.max() + 1)))) for name, each in codes.items()}
    return Frame(len(codes["g"]), factors)


def without_terms(family, frame, random=(INTERCEPTS,), scale=1.0, tolerance=0.009):
    return sample_mixed(family, np.zeros((frame.rows, 0)), np.zeros(0), frame, random, scale, tolerance)


def by_trapezoids(group_logs, repeats, log_intercept_prior, centre, scale, step):
    """The log integral and the mean log sd with one random intercept. `group_logs` takes a group's whole intercept."""
    spacing = min(0.2, 2.5 / np.sqrt(repeats.sum()))
    steps, log_sds = np.linspace(-5, 5, 101), np.arange(-9, 3.6, spacing) + np.log(scale)
    intercepts, widths = centre + 0.5 * np.sinh(steps), 0.5 * np.cosh(steps) * (steps[1] - steps[0])
    grid = centre + np.arange(-25, 25, min(step, 0.2))
    logs = []
    for sd in np.exp(log_sds):
        if sd < 4:
            z = np.linspace(-7, 7, 21 + int(14 * sd / step))
            effects, weights = intercepts[:, None] + sd * z, stats.norm.pdf(z) * (z[1] - z[0])
        else:  # the grid's ends take the normal's tails, where the likelihood is flat
            below = special.ndtr(((grid[:-1] + grid[1:]) / 2 - intercepts[:, None]) / sd)
            effects, weights = grid[None], np.diff(below, prepend=0, append=1)
        each = group_logs(effects)
        top = each.max(axis=-1, keepdims=True)
        groups = np.log((np.exp(each - top) * weights).sum(axis=-1) + 1e-300) + top[..., 0]
        joint = repeats @ groups + log_intercept_prior(intercepts) + np.log(widths)
        logs.append(special.logsumexp(joint) + np.log(spacing * sd / scale) - sd / scale)
    return special.logsumexp(logs), special.softmax(logs) @ log_sds


@pytest.mark.parametrize(
    ("trials", "groups_by_successes", "scale"),
    [
        pytest.param(2, {0: 30, 1: 35, 2: 35}, 1, id="two binary rows"),
        pytest.param(2, {0: 24, 1: 52, 2: 24}, 1, id="sd near 0"),
        pytest.param(2, {0: 45, 1: 3, 2: 52}, 1, id="large sd"),
        pytest.param(2, {0: 20, 2: 20}, 2, id="no subject varies"),
        pytest.param(2, {0: 400, 1: 200, 2: 400}, 1, id="many subjects"),
        pytest.param(10, {0: 57, 1: 2, 3: 1}, 1, id="rare events"),
        pytest.param(5, {0: 38, 1: 1, 4: 1}, 1, id="rare and clustered"),
        pytest.param(10, {0: 29, 1: 1}, 1, id="one event"),
        pytest.param(200, {80: 1, 100: 1, 125: 1}, 1, id="three groups"),
        pytest.param(200, {99: 1, 104: 1}, 1, id="two alike groups"),
        pytest.param(8, {1: 5, 4: 5, 7: 5}, 0.05, id="narrow prior"),
    ],
)
def test_a_binomial_random_intercept_matches_quadrature(trials, groups_by_successes, scale):
    kinds, repeats = map(np.array, zip(*groups_by_successes.items(), strict=True))
    successes = (np.arange(trials) < kinds.repeat(repeats)[:, None]).ravel() * 1.0
    frame = frame_of(g=np.arange(repeats.sum()).repeat(trials))

    def group_logs(logits):
        return np.multiply.outer(kinds, logits) + trials * special.log_expit(-logits)

    centre = special.logit(successes.mean())
    exact, mean = by_trapezoids(group_logs, repeats, stats.norm(0, 10).logpdf, centre, scale, 1 / np.sqrt(trials))
    found = without_terms(Binomial(successes, np.ones(frame.rows)), frame, scale=scale)
    assert abs(found.log_integral.value - exact) <= found.log_integral.error <= 0.01
    assert found.weights @ found.points[:, -1] == pytest.approx(mean, abs=0.03)


@pytest.mark.parametrize("counts", [[0, 0, 0, 1, 0, 9], [40, 55, 90], [0, 3, 20, 61, 1, 7, 0, 12]])
def test_a_poisson_random_intercept_matches_quadrature(counts):
    counts = np.array(counts, dtype=float)

    def group_logs(log_means):
        return np.multiply.outer(counts, log_means) - np.exp(log_means)

    exact = by_trapezoids(group_logs, np.ones(len(counts)), np.zeros_like, np.log(counts.mean()), 1, 0.08)[0]
    found = without_terms(Poisson(counts, 0 * counts), frame_of(g=np.arange(len(counts)))).log_integral
    assert abs(found.value - exact) <= found.error <= 0.01


ROW = np.arange(12)
X = ROW % 2
CONTRAST = (1 - 2 * X) / np.sqrt(2)
OUTCOME = np.array([0, 1, 0, 2, 1, 2, 1, 2, 0, 1, 1, 0])


def outcome_logs(name, predictor, uniforms):
    """The family, and the log likelihood times the importance weight of the family's own parameters."""
    normal = special.ndtri(uniforms[:, :1])
    if name == "ordinal":  # sorted uniforms are the running sums of a Dirichlet(1)
        cuts = np.pad(special.logit(np.sort(uniforms)), ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        chances = special.expit(cuts[:, OUTCOME + 1] - predictor) - special.expit(cuts[:, OUTCOME] - predictor)
        return Ordinal(OUTCOME), np.log(chances + 1e-300).sum(axis=1)
    intercept = 0.5 * np.sinh(normal) - predictor.mean(axis=1, keepdims=True)
    log_weights = (np.log(0.5 * np.cosh(normal)) - stats.norm.logpdf(normal))[:, 0]
    linear = np.minimum(intercept + predictor, 30)
    if name == "binomial":
        logs = (OUTCOME * linear + 2 * special.log_expit(-linear)).sum(axis=1) + stats.norm(0, 10).logpdf(intercept)[
            :, 0
        ]
        return Binomial(OUTCOME * 1.0, np.full(12, 2.0)), logs + log_weights
    if name == "poisson":
        return Poisson(OUTCOME * 1.0, np.zeros(12)), (OUTCOME * linear - np.exp(linear)).sum(axis=1) + log_weights
    squared, means = np.log(uniforms[:, 1:]) ** 2, np.exp(linear)
    logs = special.xlogy(OUTCOME, means) - (OUTCOME + 1 / squared) * np.log1p(squared * means)
    logs += (OUTCOME == 2) * np.log((1 + squared) / 2)
    return NegativeBinomial(OUTCOME * 1.0, np.zeros(12)), logs.sum(axis=1) + log_weights


@pytest.mark.parametrize(
    ("name", "groups", "items", "random"),
    [
        pytest.param("ordinal", ROW // 4, X, [INTERCEPTS], id="ordinal"),
        pytest.param("negative_binomial", ROW // 4, X, [INTERCEPTS], id="negative binomial"),
        pytest.param("binomial", ROW // 4, X, [SLOPES], id="slopes alone"),
        pytest.param("poisson", ROW // 4, X, [INTERCEPTS, SLOPES], id="slopes"),
        pytest.param("binomial", ROW // 4, ROW % 3, [INTERCEPTS, SLOPES, ITEMS], id="crossed"),
        pytest.param("ordinal", ROW // 4, ROW % 3, [ITEMS, INTERCEPTS], id="crossed ordinal"),
        pytest.param("negative_binomial", ROW // 2, ROW // 4, [ITEMS, INTERCEPTS], id="nested"),
        pytest.param("binomial", ROW // 2, ROW // 8, [INTERCEPTS, ITEMS], id="unequal nests"),
        pytest.param("poisson", ROW // 6, ROW % 3, [INTERCEPTS, Term(("item",), ("g",))], id="three-level slopes"),
        pytest.param(
            "binomial", ROW // 4, ROW // 2 % 2, [INTERCEPTS, Term((), ("g", "item")), ITEMS], id="three groups"
        ),
    ],
)
def test_small_designs_match_an_average_over_the_prior(name, groups, items, random):
    codes = {"g": groups, "item": items, "x": X}
    blocks = []
    for term in random:
        levels = np.unique(np.column_stack([codes[each] for each in term.group]), axis=0, return_inverse=True)[1]
        covariance = 1.0 * (levels[:, None] == levels)
        for each in term.variables:  # orthonormal contrasts project off the mean over the levels
            covariance *= (codes[each][:, None] == codes[each]) - 1 / (codes[each].max() + 1)
        values, vectors = np.linalg.eigh(covariance)
        blocks.append(vectors[:, values > 1e-9] * np.sqrt(values[values > 1e-9]))
    sizes = [each.shape[1] for each in blocks]
    uniforms = (
        np.vstack([stats.qmc.Sobol(3 + len(random) + sum(sizes), seed=at).random(2**15) for at in range(8)]) + 2.0**-31
    )
    own, coefficient, sds, effects = np.split(uniforms, np.cumsum([2, 1, len(random)]), axis=1)
    effects = special.ndtri(effects) * -0.5 * np.log(sds).repeat(sizes, axis=1)
    coefficient = 0.6 * special.ndtri(coefficient)
    family, logs = outcome_logs(name, coefficient * CONTRAST + effects @ np.hstack(blocks).T, own)
    weights = special.softmax(logs)
    noise = 2.5 * stats.sem(8 * weights.reshape(8, -1).sum(axis=1))

    found = sample_mixed(family, CONTRAST[:, None], np.array([0.6]), frame_of(**codes), random, 0.5, 0.009)
    assert noise < 0.04
    assert found.log_integral.error <= 0.01
    exact = special.logsumexp(logs) - np.log(len(logs))
    assert found.log_integral.value == pytest.approx(exact, abs=found.log_integral.error + noise)
    assert found.weights @ found.points[:, 0] == pytest.approx(weights @ coefficient[:, 0], abs=0.02)
    assert found.weights @ np.exp(found.points[:, -len(random) :]) == pytest.approx(
        weights @ (-0.5 * np.log(sds)), abs=0.03
    )


def test_large_crossed_counts_match_the_normal_model_of_their_logs():
    """The counts fit the model exactly, so each cell's likelihood is normal in its log mean, to about 1 / count."""
    groups, items = np.divmod(np.arange(24), 4)
    column = (1 - 2 * (groups % 2)) / np.sqrt(2)
    counts = np.exp(10 + np.array([0.9, -1.1, 0.2, 0.4, 1.5, -0.3])[groups] + np.linspace(-0.6, 0.6, 4)[items]).round()
    log_sds = np.stack(np.meshgrid(*[np.arange(-3.5, 3, 0.1)] * 2), axis=-1).reshape(-1, 2)
    same = np.array([each[:, None] == each for each in (groups, items)])
    # An intercept with an sd of 100 stands for the flat one.
    covariances = np.tensordot(np.exp(2 * log_sds), same, 1) + np.diag(1 / counts) + np.outer(column, column) + 100**2
    precisions, centred = np.linalg.inv(covariances), np.log(counts) - 10
    logs = -(np.linalg.slogdet(covariances)[1] + precisions @ centred @ centred) / 2
    logs += (log_sds - np.exp(log_sds) + np.log(0.1)).sum(axis=1) + np.log(100 * np.sqrt(2 * np.pi))
    exact = special.logsumexp(logs) + ((counts - 0.5) * np.log(counts) - counts).sum()
    coefficient = stats.norm(precisions @ centred @ column, np.sqrt(1 - precisions @ column @ column))
    grid = np.linspace(-3, 4, 351)
    quantiles = np.interp([0.025, 0.5, 0.975], coefficient.cdf(grid[:, None]) @ special.softmax(logs), grid)

    family, frame = Poisson(counts, 0 * counts), frame_of(g=groups, item=items)
    found = sample_mixed(family, column[:, None], np.ones(1), frame, [INTERCEPTS, ITEMS], 1, 0.02, for_effects=True)
    assert abs(found.log_integral.value - exact) <= found.log_integral.error <= 0.02
    estimates = Draws(*found).summaries(np.ones((1, 1)), [0.025, 0.5, 0.975])
    assert estimates.quantiles.ravel() == pytest.approx(quantiles, abs=0.02 * estimates.sd[0])


def simulated(subjects, items):
    generator = np.random.default_rng(3)
    groups, item = np.divmod(np.arange(subjects * items), items)
    logits = generator.normal(size=subjects)[groups] + np.linspace(-1, 1, items)[item]
    successes = generator.binomial(1, special.expit(logits)) * 1.0
    return Binomial(successes, np.ones(len(groups))), frame_of(g=groups, item=item)


def test_the_same_input_gives_the_same_sample():
    one, other = (without_terms(*simulated(8, 4), [INTERCEPTS, ITEMS], tolerance=0.02) for _ in range(2))
    assert one.log_integral == other.log_integral
    assert np.array_equal(one.points, other.points)


def test_work_is_charged_and_grows_no_faster_than_the_subjects():
    costs = []
    for subjects in (10, 100):
        with limited_to(1e12):
            without_terms(*simulated(subjects, 6), [INTERCEPTS, ITEMS], tolerance=0.02)
            costs.append(spent())
    assert costs[0] < costs[1] < 13 * costs[0]
    with pytest.raises(OverBudgetError), limited_to(costs[0] / 2):
        without_terms(*simulated(10, 6), [INTERCEPTS, ITEMS], tolerance=0.02)


@pytest.mark.parametrize("random", [[INTERCEPTS, ITEMS], [Term(("item",), ("g",))]])
def test_a_design_that_is_too_large_is_refused_before_memory_is_taken(random):
    rows = np.arange(20_000)
    frame = frame_of(g=rows // 4, item=rows % 4999)
    tracemalloc.start()
    with pytest.raises(DesignError, match="too large"):
        without_terms(Binomial(rows % 2 * 1.0, np.ones(len(rows))), frame, random)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_an_error_that_cannot_be_reached_is_refused():
    with pytest.raises(UnresolvedError):
        without_terms(*simulated(6, 4), tolerance=1e-7)
    with pytest.raises(UnresolvedError):
        smallest_rule(lambda _: np.array([[-5.0], [5.0]]), 3, 0.01)


@pytest.mark.parametrize(("dimensions", "rule"), [(1, Rule(5, 2.5)), (2, Rule(8, 1.9)), (4, Rule(5, 1.1, True))])
def test_a_rule_is_unbiased_for_a_skewed_density(dimensions, rule):
    density = stats.skewnorm(3, -0.8, 1.2)
    nodes = rule.nodes((20_000, dimensions), np.random.default_rng(0).random)
    estimates = sum(np.exp(density.logpdf(node).sum(axis=1) + log_weights) for node, log_weights in nodes)
    estimates *= (2 * np.pi) ** (dimensions / 2)
    assert estimates.mean() == pytest.approx(1, abs=4 * stats.sem(estimates))
