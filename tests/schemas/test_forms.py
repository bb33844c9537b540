"""Each way to give data and a test is read in one way, or refused with the field that settles it."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from schemas.data import DATA
from schemas.wire.forms import InputForms
from tests.reference.data_types import log_bayes_factor

# For t = 2.1 and 40 subjects, under the default prior.
AS_TWO_GROUPS, AS_ONE_SAMPLE = 0.5278433500909916, 0.20298065448909375
X, Y = [5, 9, 4, 7, 2, 6], [6.5, 7, 8, 9, 5.5, 6]


def t_test(**fields):
    return {"type": "t_test", **fields}


def estimate(**fields):
    return {"type": "estimate", **fields}


def means(first, second):
    """The fields of two groups, from each one's mean, sd and size."""
    return dict(zip(("mean1", "sd1", "n1", "mean2", "sd2", "n2"), (*first, *second), strict=True))


def arms(treatment, control, **more):
    names = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
    return {"type": "two_proportions", **dict(zip(names, (*treatment, *control), strict=True)), **more}


def close(value):
    return approx(value, abs=1e-8)


def normal_factor(value, se, sd):
    """The log Bayes factor of a normal estimate, for a normal prior at 0 over a point there."""
    return stats.norm.logpdf(value, 0, math.hypot(se, sd)) - stats.norm.logpdf(value, 0, se)


PRESSURES = t_test(**means((132, 15, 40), (124, 15, 40)))
LOPSIDED = t_test(**means((12, 6, 10), (10, 1, 100)))
HAZARD = estimate(ratio=0.74, ci_lower=0.6, ci_upper=0.91)


@pytest.fixture
def factor(ask):
    def factor(data, **test):
        return ask({"data": data, "test": test})["comparisons"][0]["log_bayes_factor"]

    return factor


@pytest.fixture
def refusal(faults):
    """The full text of a 422 response, including its pointers."""

    def refusal(data, **test):
        return " ".join(f"{pointer} {detail}" for pointer, detail in faults({"data": data, "test": test}).items())

    return refusal


@pytest.mark.parametrize("kind", DATA.variants)
def test_a_type_with_forms_inherits_their_checks(kind):
    assert bool(kind.forms) == issubclass(kind, InputForms)


# The design and sizes of a t test


@pytest.mark.parametrize(
    ("fields", "design"),
    [
        ({"n1": 40}, "one_sample"),
        ({"n1": 40, "design": "paired"}, "paired"),
        ({"n": 40, "design": "one_sample"}, "one_sample"),
        ({"n": 40, "design": "within"}, "paired"),
        ({"df": 39, "design": "paired"}, "paired"),
        ({"n": 40, "df": 39}, "one_sample"),
        ({"n1": 40, "df": 39}, "one_sample"),
        ({"n1": 20, "n2": 20}, "two_groups"),
        ({"n": 40, "design": "between"}, "two_groups"),
        ({"df": 38, "design": "two_groups"}, "two_groups"),
        ({"n": 40, "df": 38}, "two_groups"),
        ({"n1": 20, "n2": 20, "n": 40, "df": 38, "design": "two_groups"}, "two_groups"),
    ],
)
def test_sizes_are_read_from_any_fields_that_settle_them(ask, fields, design):
    answer = ask({"data": t_test(t=2.1, **fields)})
    expected = AS_TWO_GROUPS if design == "two_groups" else AS_ONE_SAMPLE
    assert answer["comparisons"][0]["log_bayes_factor"] == close(expected)
    assert answer["data"]["design"] == design
    assert design in answer["read_as"]


@pytest.mark.parametrize("statistic", [{"t": 2.1}, {"d": 0.9}])
def test_an_odd_total_makes_groups_as_equal_as_can_be(factor, statistic):
    expected = log_bayes_factor({"data": t_test(**statistic, n1=4, n2=3)})
    assert factor(t_test(**statistic, n=7, design="two_groups")) == close(expected)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"df": 38}, "design"),
        ({"n": 40}, "design"),
        ({"n": 40, "df": 37}, "df"),
        ({"n": 40, "df": 40}, "df"),
        ({"n1": 40, "df": 38}, "df"),
        ({"n1": 20, "n2": 20, "df": 39}, "df"),
        ({"n1": 20, "n2": 20, "n": 41}, "/data/n "),
        ({"n": 40, "df": 39, "design": "two_groups"}, "df"),
        ({"n": 40, "df": 38, "design": "paired"}, "df"),
        ({"n1": 20, "n2": 25, "design": "paired"}, "n2"),
        ({"n1": 20, "n2": 20, "design": "one_sample"}, "n2"),
        ({"n1": 20, "design": "two_groups"}, "n2"),
        ({"df": 31.4, "design": "two_groups"}, "variances"),
        ({"df": 31.4, "n1": 20, "n2": 20}, "variances"),
        ({"n1": 20, "n2": 20, "variances": "unequal"}, "variances"),
    ],
)
def test_sizes_that_are_open_or_at_odds_are_refused(refusal, fields, named):
    assert named in refusal(t_test(t=2.1, **fields))


def test_the_design_says_whether_raw_data_are_pairs(factor, refusal):
    as_pairs = t_test(t=stats.ttest_rel(X, Y).statistic, n1=6)
    as_groups = t_test(t=stats.ttest_ind(X, Y).statistic, n1=6, n2=6)
    assert factor(t_test(x=X, y=Y, design="paired")) == close(log_bayes_factor({"data": as_pairs}))
    assert factor(t_test(x=X, y=Y, design="between")) == close(log_bayes_factor({"data": as_groups}))
    assert "design" in refusal(t_test(x=X, y=Y, design="two_groups", paired=True))
    assert "design" in refusal(t_test(x=X, y=Y, design="one_sample"))
    assert "df" in refusal(t_test(x=X, y=Y, df=5))


# Variances


def test_variances_are_asked_for_exactly_where_the_rule_says(client, rng):
    seen = set()
    for _ in range(150):
        n1, n2 = rng.integers(2, rng.choice([8, 60]), 2).tolist()
        sd1 = math.exp(rng.normal(0, 0.8))
        pooled = ((n1 - 1) * sd1**2 + n2 - 1) / (n1 + n2 - 2) * (1 / n1 + 1 / n2)
        matters = abs(math.log(pooled / (sd1**2 / n1 + 1 / n2))) / 2 > math.log(1.25)
        tail = stats.f.cdf(sd1**2, n1 - 1, n2 - 1)
        shows = bool(2 * min(tail, 1 - tail) < 0.1)
        data = t_test(**means((1, sd1, n1), (0, 1, n2)))
        response = client.post("/v1/evidence", json={"data": data})
        assert response.status_code == (422 if matters and shows else 200), data
        seen.add((matters, shows))
    assert len(seen) == 4


def test_the_question_about_variances_gives_both_readings(refusal):
    raw = t_test(x=[-20, 3, 25], y=[0.1, 0.4, -0.3, 0.2, 0, -0.5, 0.6, -0.1, 0.3])
    for data in (LOPSIDED, raw):
        said = refusal(data)
        assert "variances" in said
        assert "unequal" in said
        assert "equal" in said.replace("unequal", "")


def test_stated_equal_variances_are_pooled(factor):
    assert factor(LOPSIDED | {"variances": "equal"}) == close(2.5082491305646504)


@pytest.mark.parametrize(
    ("groups", "alternative", "expected"),
    [
        (((12, 6, 10), (10, 1, 100)), "two-sided", -0.20938990020005122),
        (((3, 1.7, 10), (2.5, 2.2, 15)), "two-sided", -0.872784993231214),
        (((51, 9, 120), (48, 16, 90)), "less", -2.713863855572413),
    ],
)
def test_unequal_variances_are_relative_to_no_effect(ask, groups, alternative, expected):
    answer = ask({"data": t_test(**means(*groups), variances="unequal"), "test": {"alternative": alternative}})
    assert answer["marginal_likelihood_kind"] == "relative"
    assert [each["log_marginal_likelihood"] for each in answer["hypotheses"]] == close([0, expected])


@pytest.mark.parametrize(
    "fields",
    [
        {"mean1": 1, "sd1": 2, "n1": 10},
        {"x": X, "y": Y, "paired": True},
        {"x": X, "y": [4]},
        {"x": X, "y": [4, 4, 4]},
    ],
)
def test_unequal_variances_need_two_groups_that_each_vary(faults, fields):
    found = faults({"data": t_test(**fields, variances="unequal")})
    assert all(pointer.startswith("/data") for pointer in found)


# Nulls in raw data


@pytest.mark.parametrize(
    ("gaps", "rest", "dropped"),
    [
        (t_test(x=[None, *X, None]), t_test(x=X), 2),
        (t_test(x=[*X, None], y=[None, *Y]), t_test(x=X, y=Y), 2),
        (t_test(x=[None, *X, 3], y=[1, *Y, None], paired=True), t_test(x=X, y=Y, paired=True), 2),
        (t_test(x=[None, *X], y=[None, *Y], design="paired"), t_test(x=X, y=Y, paired=True), 1),
        ({"type": "correlation", "x": [None, *X, 3], "y": [1, *Y, None]}, {"type": "correlation", "x": X, "y": Y}, 2),
    ],
)
def test_a_null_drops_its_value_or_its_pair(ask, gaps, rest, dropped):
    answer = ask({"data": gaps})
    assert answer["data"]["dropped"] == dropped
    assert answer["comparisons"][0]["log_bayes_factor"] == close(log_bayes_factor({"data": rest}))


@pytest.mark.parametrize(
    "data",
    [
        t_test(x=[None, None, 1]),
        t_test(x=X, y=[None, None]),
        t_test(x=[1, None, 3], y=[None, 2, 5], paired=True),
        t_test(x=X, y=[None, *Y], paired=True),
        {"type": "correlation", "x": [1, 2, None, 4], "y": [2, None, 3, 1]},
    ],
)
def test_what_nulls_leave_must_still_be_enough_and_in_pairs(faults, data):
    assert all(pointer.startswith("/data") for pointer in faults({"data": data}))


# Estimates


@pytest.mark.parametrize(
    ("value", "low", "high"),
    [
        (1.85, 0.2, 3.5),
        (1.8, 0.2, 3.5),  # the middle, 1.85, shown to one decimal
        (1.9, 0.2, 3.4),  # one whole unit of the last decimal from the middle
        (10.15, 0.001, 20.001),  # within a fiftieth of the half-width
        (-1.85, -3.5, -0.2),
    ],
)
def test_an_interval_gives_its_estimate_a_standard_error(factor, value, low, high):
    expected = normal_factor(value, (high - low) / 2 / stats.norm.ppf(0.975), 2)
    assert factor(estimate(estimate=value, ci_lower=low, ci_upper=high), scale=2) == close(expected)


@pytest.mark.parametrize(("low", "high"), [(-0.2, 3.5), (0, 3.5), (-3.5, -0.2)])
def test_an_interval_that_no_ratio_could_have_stands_alone(factor, low, high):
    expected = normal_factor((low + high) / 2, (high - low) / 2 / stats.norm.ppf(0.95), 2)
    assert factor(estimate(ci_lower=low, ci_upper=high, ci_level=0.9), scale=2) == close(expected)


@pytest.mark.parametrize(
    "fields",
    [
        {"ci_lower": 0.85, "ci_upper": 1.18},
        {"estimate": 1.0, "ci_lower": 0.85, "ci_upper": 1.18},
        {"estimate": 1.0, "ci_lower": 0.5, "ci_upper": 2.0},
        {"estimate": 10.25, "ci_lower": 0.001, "ci_upper": 20.001},
    ],
)
def test_an_interval_that_could_be_a_ratios_is_refused(refusal, fields):
    assert "ratio" in refusal(estimate(**fields), scale=0.5)


@pytest.mark.parametrize(
    ("ratio", "low", "high", "level"), [(0.74, 0.6, 0.91, 0.95), (1.0, 0.85, 1.18, 0.95), (2.5, 1.1, 5.7, 0.9)]
)
def test_a_ratio_is_weighed_on_the_log_scale(factor, ratio, low, high, level):
    se = math.log(high / low) / 2 / stats.norm.ppf((1 + level) / 2)
    data = estimate(ratio=ratio, ci_lower=low, ci_upper=high, ci_level=level)
    assert factor(data) == close(normal_factor(math.log(ratio), se, 1))
    assert factor(data, scale=0.5) == close(normal_factor(math.log(ratio), se, 0.5))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"ratio": 1.25, "ci_lower": 0.51, "ci_upper": 1.99}, "ratio"),  # the middle on the raw scale
        ({"ratio": 0.5, "ci_lower": -0.1, "ci_upper": 1.1}, "ci_lower"),
        ({"ratio": 0.74, "se": 0.1}, "ratio"),
        ({"ratio": 0.74, "estimate": 0.74, "ci_lower": 0.6, "ci_upper": 0.91}, "ratio"),
        ({"estimate": 4.2, "t": -2.1}, "sign"),
        ({"estimate": 4.2, "t": 0}, "/data/t"),
    ],
)
def test_an_estimate_whose_parts_do_not_fit_is_refused(refusal, fields, named):
    assert named in refusal(estimate(**fields), scale=1)


def test_t_gives_an_estimate_its_standard_error(factor):
    assert factor(estimate(estimate=4.2, t=2.1, df=62), scale=2) == close(0.7235414054627292)
    assert factor(estimate(estimate=-4.2, t=-2.1), scale=3) == close(normal_factor(-4.2, 2, 3))


def test_means_give_a_difference_with_welchs_error_and_df(factor, log_marginals):
    data = LOPSIDED | {"type": "estimate"}
    assert factor(data, scale=3) == close(-0.1971808140009892)
    variance = 36 / 10 + 1 / 100
    df = variance**2 / (3.6**2 / 9 + 0.01**2 / 99)
    assert log_marginals(data, {"type": "point", "value": -5}) == close([stats.t.logpdf(2, df, -5, variance**0.5)])


# Units


@pytest.mark.parametrize(
    ("data", "test", "readings"),
    [
        (PRESSURES, {"null_interval": [-3, 3]}, ("sd", "raw")),
        (t_test(mean1=4, sd1=1.5, n1=30), {"null_value": 4}, ("sd", "raw")),
        (t_test(x=X), {"null_value": 5}, ("sd", "raw")),
        (HAZARD, {"null_interval": [0.8, 1.25]}, ("log", "raw")),
        (HAZARD, {"null_value": 1}, ("log", "raw")),
        (arms((25, 100), (12, 100)), {"null_value": 1}, ("log", "raw")),
    ],
)
def test_a_null_that_could_be_in_either_units_is_refused(refusal, data, test, readings):
    said = refusal(data, **test)
    assert [word for word in ("units", *readings) if word not in said] == []


@pytest.mark.parametrize(
    ("data", "test"),
    [
        (PRESSURES, {"null_value": 0}),
        (HAZARD, {"null_value": 0}),
        (t_test(t=2.1, n1=40), {"null_value": 0.2, "null_interval": [0.1, 0.3]}),
        (estimate(estimate=2, se=1), {"null_value": 1, "scale": 2}),
    ],
)
def test_a_null_with_one_reading_needs_no_units(factor, data, test):
    assert factor(data, **test) == close(log_bayes_factor({"data": data, "test": test}))


@pytest.mark.parametrize(
    ("data", "test", "expected"),
    [
        (PRESSURES, {"null_interval": [-3, 3], "units": "raw"}, 0.5994132708644551),
        (PRESSURES, {"null_interval": [-0.2, 0.2], "units": "sd"}, 0.5994132708644551),
        (PRESSURES | {"mean1": 142}, {"null_value": 10, "null_interval": [7, 13], "units": "raw"}, 0.5994132708644551),
        (t_test(mean1=4, sd1=1.5, n1=30), {"null_value": 4, "units": "raw"}, -1.6379157462242688),
        (t_test(mean1=4, sd1=1.5, n1=30, mu=1), {"null_value": 3, "units": "raw"}, -1.6379157462242688),
        (HAZARD, {"null_interval": [0.8, 1.25], "units": "raw"}, -0.38749923594621705),
        (HAZARD, {"null_interval": [math.log(0.8), math.log(1.25)], "units": "log"}, -0.38749923594621705),
        (HAZARD, {"null_value": 1, "units": "raw"}, 1.7227989505202874),
    ],
)
def test_stated_units_are_converted(factor, data, test, expected):
    assert factor(data, **test) == close(expected)


@pytest.mark.parametrize(("units", "log"), [("raw", 0), ("log", 1)])
def test_an_odds_ratio_of_one_is_told_from_a_log_of_one(factor, units, log):
    data = arms((25, 100), (12, 100))
    expected = log_bayes_factor({"data": data, "test": {"null_value": log}})
    assert factor(data, null_value=1, units=units) == close(expected)


@pytest.mark.parametrize(
    ("data", "test"),
    [
        (PRESSURES, {"null_interval": [-3, 3], "units": "raw", "prior": {"type": "normal", "sd": 5}}),
        (t_test(t=2.1, n1=40), {"null_interval": [-3, 3], "units": "raw"}),
        (t_test(d=0.3, n1=40), {"null_value": 3, "units": "raw"}),
        (PRESSURES, {"null_value": 3, "units": "log"}),
        (HAZARD, {"null_value": 0.5, "units": "sd"}),
        (HAZARD, {"null_interval": [-0.2, 0.2], "units": "raw"}),
        (HAZARD, {"null_value": 0, "units": "raw"}),
    ],
)
def test_units_that_cannot_apply_are_refused(faults, data, test):
    assert all(pointer.startswith("/test") for pointer in faults({"data": data, "test": test}))


# Cuts


@pytest.mark.parametrize(
    ("test", "null", "pieces"),
    [
        ({"alternative": "greater"}, None, [(0, 2)]),
        ({"alternative": "less"}, None, [(-1, 0)]),
        ({"null_interval": [-0.2, 0.3]}, (-0.2, 0.3), [(-1, -0.2), (0.3, 2)]),
        ({"null_interval": [-0.2, 0.3], "alternative": "greater"}, (-0.2, 0.3), [(0.3, 2)]),
        ({"null_interval": [-1.5, 0.3]}, (-1, 0.3), [(0.3, 2)]),
    ],
)
@pytest.mark.parametrize("family", [{"type": "uniform"}, {"type": "normal", "sd": 1}])
def test_the_cuts_of_a_test_intersect_with_the_priors_own(factor, family, test, null, pieces):
    value, se = 0.6, 0.5

    def mass(distribution, pieces):
        return np.diff(distribution.cdf(pieces)).sum()

    def marginal(pieces):
        if family["type"] == "uniform":
            return mass(stats.norm(value, se), pieces) / np.diff(pieces).sum()
        variance = 1 + se * se
        posterior = stats.norm(value / variance, se / math.sqrt(variance))
        return stats.norm.pdf(value, 0, math.sqrt(variance)) * mass(posterior, pieces) / mass(stats.norm, pieces)

    expected = marginal(pieces) / (marginal([null]) if null else stats.norm.pdf(value, 0, se))
    found = factor(estimate(estimate=value, se=se), prior=family | {"lower": -1, "upper": 2}, **test)
    assert found == close(math.log(expected))


@pytest.mark.parametrize("test", [{"alternative": "less"}, {"null_interval": [-1, 3]}, {"null_interval": [-0.1, 0.1]}])
def test_cuts_that_leave_a_hypothesis_nothing_are_refused(refusal, test):
    assert "/test" in refusal(t_test(t=2.1, n1=40), prior={"type": "uniform", "lower": 0.5, "upper": 2}, **test)


# A/B tests


@pytest.mark.parametrize(
    ("data", "baseline_sd", "expected"),
    [
        (arms((0, 1000), (0, 20_000)), 10, -0.0026059475095590017),
        (arms((1, 10_000), (100, 1_000_000)), 10, -0.3539023493277913),
        (arms((3, 10_000), (90, 90_000)), 10, 1.782717249054559),
        (arms((25, 10_000), (12, 10_000), baseline_mean=-6), 1, 0.9636496648303241),
        (arms((25, 10_000), (12, 10_000), baseline_mean=0), 1, 0.6233495302952617),
        (arms((25, 10_000), (12, 10_000), baseline_sd=1), 1, 0.6233495302952617),
    ],
)
def test_the_baseline_is_wide_unless_it_is_placed(ask, data, baseline_sd, expected):
    answer = ask({"data": data})
    assert answer["data"]["baseline_sd"] == baseline_sd
    assert answer["comparisons"][0]["log_bayes_factor"] == close(expected)


@pytest.mark.parametrize("groups", [((0, 0), (7, 9)), ((7, 9), (0, 0))])
def test_with_one_arm_empty_the_other_is_a_binomial(factor, groups):
    # Its log odds are the baseline's, with variance 1, plus half of an effect with variance 1.
    priors = {"H0": 1, "H1": math.sqrt(1 + 1 / 4)}
    hypotheses = [{"name": name, "prior": {"type": "logit_normal", "scale": sd}} for name, sd in priors.items()]
    expected = log_bayes_factor({"data": {"type": "binomial", "successes": 7, "trials": 9}, "hypotheses": hypotheses})
    assert factor(arms(*groups, baseline_sd=1)) == close(expected)


@pytest.mark.parametrize("groups", [((0, 0), (0, 0)), ((1, 0), (7, 9))])
def test_there_must_be_trials_for_every_success_and_in_some_arm(refusal, groups):
    assert "trials" in refusal(arms(*groups))
