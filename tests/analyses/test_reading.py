"""Every analysis answers the question that was asked, and says how it read it."""

import math

import numpy as np
import pytest
from flint import arb, ctx
from pytest import approx
from scipy import optimize, special, stats

from tests.reference import extended
from tests.reference.charts import Point
from tests.reference.data_types import log_bayes_factor, reference, welch

STUDIES = [
    {"estimate": estimate, "se": se}
    for estimate, se in [(0.85, 0.12), (-0.2, 0.1), (0.6, 0.15), (0.05, 0.09), (0.7, 0.14)]
]
META = {"type": "meta_analysis", "measure": "smd", "studies": STUDIES}
EFFECT = {"numerator": "H1 fixed or H1 random", "denominator": "H0 fixed or H0 random"}
T_TEST = {"type": "t_test", "t": 2.3, "n1": 20, "n2": 25}
WELCH = {"type": "t_test", "mean1": 12, "sd1": 6, "n1": 10, "mean2": 10, "sd2": 1, "n2": 100, "variances": "unequal"}
NULL = {"name": "H0", "prior": {"type": "point", "value": 0}}

needs_long_double = pytest.mark.skipif(not extended.AVAILABLE, reason="long double is no longer than double here")


def close(value):
    return approx(value, abs=1e-7)


def first_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def all_said(found):
    return " ".join(f"{pointer} {detail}" for pointer, detail in found.items())


def coin(successes, trials):
    return {"type": "binomial", "successes": successes, "trials": trials}


def arms(*counts):
    names = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
    return {"type": "two_proportions", **dict(zip(names, counts, strict=True))}


def matrix(n):
    """The outcome follows the second predictor alone."""
    correlations = [[1, 0.05, 0.5], [0.05, 1, 0.1], [0.5, 0.1, 1]]
    names = {"variables": ["score", "sleep", "practice"], "outcome": "score"}
    return {"type": "regression_matrix", "n": n, "correlations": correlations, **names}


# The summary, and how the data were read


def test_the_answer_leads_with_a_sentence_and_says_how_it_read_the_data(ask):
    answer = ask({"data": {"type": "t_test", "t": 2.1, "df": 38, "design": "two_groups"}})
    assert answer["read_as"] == "t_test, two_groups, 20 and 20"
    assert "1.695" in answer["summary"] or "1.70" in answer["summary"]  # e^0.52784


def test_with_many_models_the_summary_names_the_most_probable(ask):
    summary = ask({"data": matrix(80)})["summary"]
    assert "the most probable has an effect of practice." in summary
    assert "4 models" in summary


def test_with_many_models_paths_follow_the_most_probable(ask):
    best = {"numerator": "practice", "denominator": "H0"}
    answer = ask({"data": matrix(80), "vary": {"values": [0.2]}}, "robustness")
    assert answer["comparison"] == best
    expected = log_bayes_factor({"data": matrix(80), "test": {"scale": 0.2}}, **best)
    assert answer["robustness"]["log_bayes_factors"] == close([expected])

    # At the first look H0 leads, so the reported model must be chosen at the last look.
    looks = [matrix(5), matrix(80)]
    answer = ask({"looks": looks}, "sequential")
    assert answer["comparison"] == best
    expected = [log_bayes_factor({"data": look}, **best) for look in looks]
    assert answer["sequential"]["log_bayes_factors"] == close(expected)


# Sets of hypotheses


def test_a_set_is_the_weighted_average_of_its_members(ask, rng):
    for _ in range(25):
        names = np.array(list("abcde"))
        values, weights = rng.uniform(0.05, 0.95, 5), np.exp(rng.normal(0, 3, 5))
        trials = int(rng.integers(1, 3000))
        successes = int(rng.integers(trials + 1))
        top, bottom = np.split(rng.permutation(5)[: rng.integers(3, 6)], [rng.integers(1, 3)])
        request = {
            "data": coin(successes, trials),
            "hypotheses": [
                {"name": name, "prior": {"type": "point", "value": value}, "prior_weight": weight}
                for name, value, weight in zip(names, values, weights, strict=True)
            ],
            "compare": [{"numerator": names[top].tolist(), "denominator": names[bottom].tolist()}],
        }
        [found] = ask(request)["comparisons"]
        logs = stats.binom.logpmf(successes, trials, values)
        above, below = (special.logsumexp(logs[side], b=weights[side] / weights[side].sum()) for side in (top, bottom))
        odds = weights[top].sum() / weights[bottom].sum()
        assert (found["numerator"], found["denominator"]) == (" or ".join(names[top]), " or ".join(names[bottom]))
        assert found["log_bayes_factor"] == close(above - below)
        assert found["prior_odds"] == approx(odds)
        assert found["log_posterior_odds"] == close(above - below + math.log(odds))


def test_a_member_that_the_data_rule_out_still_takes_its_share(ask):
    points = {"fair": 0.5, "never": 0, "often": 0.7}
    hypotheses = [{"name": name, "prior": {"type": "point", "value": value}} for name, value in points.items()]
    compare = [{"numerator": ["never", "often"], "denominator": "fair"}]
    answer = ask({"data": coin(3, 4), "hypotheses": hypotheses, "compare": compare})
    assert first_factor(answer) == close(math.log(0.7**3 * 0.3 / 2 / 0.5**4))


@pytest.mark.parametrize("numerator", [[], ["H1", "H2"], ["H1", "H1"]])
def test_a_set_needs_distinct_names_that_exist(faults, numerator):
    found = faults({"data": T_TEST, "compare": [{"numerator": numerator, "denominator": "H0"}]})
    assert all(pointer.startswith("/compare/0") for pointer in found)


def test_a_meta_analysis_leads_with_whether_there_is_an_effect(ask):
    answer = ask({"data": META})
    names = [(each["numerator"], each["denominator"]) for each in answer["comparisons"]]
    assert names == [
        tuple(EFFECT.values()),
        ("H1 fixed", "H0 fixed"),
        ("H1 random", "H0 random"),
        ("H0 random or H1 random", "H0 fixed or H1 fixed"),
    ]
    assert first_factor(answer) == close(0.10863928606772283)
    assert "1.11" in answer["summary"]
    assert "decisive" not in answer["summary"].lower()


def test_the_paths_of_a_meta_analysis_follow_the_effect(ask):
    answer = ask({"data": META, "vary": {"values": [0.2, 1.0]}}, "robustness")
    assert answer["comparison"] == EFFECT
    assert answer["robustness"]["log_bayes_factors"] == close([0.4249617330684064, -0.11783034610279333])
    answer = ask({"looks": [META | {"studies": STUDIES[:2]}, META]}, "sequential")
    assert answer["comparison"] == EFFECT
    assert answer["sequential"]["log_bayes_factors"] == close([-0.6639089607121279, 0.10863928606772283])


def test_robustness_moves_the_scale_in_both_effects_of_a_meta_analysis(ask):
    # These studies agree, so the fixed-effect model carries weight too.
    data = META | {"studies": [{"estimate": 0.3, "se": 0.1}, {"estimate": 0.25, "se": 0.12}]}
    expected = log_bayes_factor({"data": data, "test": {"scale": 0.2}}, **EFFECT)
    found = ask({"data": data, "vary": {"values": [0.2]}}, "robustness")["robustness"]
    assert found["log_bayes_factors"] == close([expected])


# Unequal variances in the other analyses


def welch_likelihood(data, effects):
    with ctx.workprec(128):
        log_at = welch.likelihood(data).log_at
        return np.exp([float(log_at(Point(arb(effect)))) for effect in effects])


@needs_long_double
def test_unequal_variances_have_a_posterior(ask):
    effects = np.linspace(-7, 7, 141)
    likelihood = welch_likelihood(WELCH, effects)
    joint = likelihood * stats.norm.pdf(effects)
    mean = np.average(effects, weights=joint)
    answer = ask({"data": WELCH, "test": {"prior": {"type": "normal", "sd": 1}}, "at": [0]}, "posterior")
    found = answer["posteriors"][1]
    assert found["mean"] == approx(mean, abs=1e-6)
    assert found["sd"] == approx(math.sqrt(np.average((effects - mean) ** 2, weights=joint)), abs=1e-6)
    assert found["at"][0]["log_evidence_ratio"] == close(-math.log(np.trapezoid(joint, effects)))


@needs_long_double
def test_unequal_variances_are_pooled_and_learned_from(ask):
    other = WELCH | {"mean1": 11, "sd1": 1, "n1": 30, "sd2": 3, "n2": 12}
    effects = np.linspace(-7, 7, 141)
    earlier = welch_likelihood(WELCH, effects) * stats.norm.pdf(effects)
    before, both = (math.log(np.trapezoid(earlier * more, effects)) for more in (1, welch_likelihood(other, effects)))
    test = {"prior": {"type": "normal", "sd": 1}}
    assert first_factor(ask({"data": {"type": "pooled", "studies": [WELCH, other]}, "test": test})) == close(both)
    assert first_factor(ask({"data": other, "given": WELCH, "test": test})) == close(both - before)


def test_unequal_variances_have_paths(ask):
    expected = -0.20938990020005122
    found = ask({"data": WELCH, "test": {"scale": 3}, "vary": {"values": [math.sqrt(0.5)]}}, "robustness")
    assert found["robustness"]["log_bayes_factors"] == close([expected])
    found = ask({"looks": [WELCH | {"n2": 50}, WELCH]}, "sequential")
    assert found["sequential"]["log_bayes_factors"][1] == close(expected)


# Sequential looks

DAYS = [arms(210, 10_000, 200, 10_000), arms(230, 10_000, 190, 10_000), arms(225, 10_000, 185, 10_000)]
RATE_TEST = {"null_value": 2, "prior": {"type": "gamma", "shape": 2, "rate": 1}}


def counted(events, exposure):
    return {"type": "poisson", "events": events, "exposure": exposure}


@pytest.mark.parametrize(
    "looks",
    [
        [T_TEST, T_TEST | {"n1": 19, "n2": 40}],
        [T_TEST, T_TEST | {"t": 2.5}],
        [{"type": "t_test", "t": 2, "df": df, "design": "paired"} for df in (40, 30)],
        [{"type": "t_test", "x": x} for x in ([1, 2, 4], [1, 2, None, None])],
        [{"type": "correlation", "r": 0.3, "n": n} for n in (30, 50, 40)],
        [coin(5, 10), coin(4, 20)],
        [coin(5, 10), coin(9, 12)],  # the failures fall
        [coin(5, 10), coin(5, 10)],
        [arms(5, 10, 5, 10), arms(6, 20, 9, 12)],
        [counted(5, 2), counted(4, 3)],
        [counted(5, 2), counted(6, 1)],
        [matrix(80), matrix(40)],
        [META, META | {"studies": STUDIES[:2]}],
        [{"type": "contingency", "table": [[5, 6], [7, last]], "sampling": "joint"} for last in (8, 7)],
    ],
)
def test_looks_that_fall_or_stand_still_are_refused(faults, looks):
    test = RATE_TEST if looks[0]["type"] == "poisson" else {}
    assert all(pointer.startswith("/looks") for pointer in faults({"looks": looks, "test": test}, "sequential"))


def test_one_rising_size_is_enough_and_an_estimate_has_none(ask):
    estimates = [{"type": "estimate", "estimate": 1, "se": se} for se in (0.5, 0.6, 0.6)]
    for looks in ([T_TEST, T_TEST | {"n2": 26}], [coin(5, 10), coin(5, 11)], estimates):
        found = ask({"looks": looks, "test": {"scale": 1}}, "sequential")["sequential"]["log_bayes_factors"]
        assert found == close([log_bayes_factor({"data": look, "test": {"scale": 1}}) for look in looks])


def test_daily_counts_are_refused_until_they_are_to_be_added(ask, faults):
    assert "cumulative" in all_said(faults({"looks": DAYS}, "sequential"))
    found = ask({"looks": DAYS, "cumulative": False}, "sequential")["sequential"]
    assert found["log_bayes_factors"][2] == close(0.4701530347413197)


@pytest.mark.parametrize(
    ("looks", "total", "test"),
    [
        ([coin(5, 10), coin(9, 12), coin(1, 3)], coin(15, 25), {}),
        ([counted(5, 2), counted(0, 1.5)], counted(5, 3.5), RATE_TEST),
    ],
)
def test_counts_are_added_up(ask, looks, total, test):
    found = ask({"looks": looks, "test": test, "cumulative": False}, "sequential")["sequential"]["log_bayes_factors"]
    expected = [log_bayes_factor({"data": data, "test": test}) for data in (looks[0], total)]
    assert [found[0], found[-1]] == close(expected)


def test_only_counts_can_be_added_up(faults):
    assert "cumulative" in all_said(faults({"looks": [T_TEST, T_TEST], "cumulative": False}, "sequential"))


def test_the_first_look_may_have_an_empty_arm(ask):
    found = ask({"looks": [arms(0, 0, 1, 1), arms(1, 1, 1, 1), arms(3, 4, 2, 4)]}, "sequential")["sequential"]
    # One trial has probability 1/2 under any prior that is symmetric about even odds.
    assert found["log_bayes_factors"][::2] == close([0, -0.08155196484378176])


def test_looks_learn_from_earlier_data(ask):
    request = {"looks": [coin(5, 10), coin(14, 20)], "given": coin(8, 9)}
    answer = ask(request | {"test": {"prior": {"type": "uniform"}}}, "sequential")
    expected = [stats.betabinom.logpmf(k, n, 9, 2) - stats.binom.logpmf(k, n, 0.5) for k, n in [(5, 10), (14, 20)]]
    assert answer["sequential"]["log_bayes_factors"] == close(expected)


def test_every_entry_into_a_compelling_region_is_a_crossing(ask):
    # Each success multiplies the Bayes factor by 3 and each failure divides it, so it is 3^(successes − failures).
    leads = [0, 3, 4, 1, 3, -3, -4, 0]
    looks = [coin((20 * look + lead % 2 + lead) // 2, 20 * look + lead % 2) for look, lead in enumerate(leads, start=1)]
    test = {"null_value": 0.25, "prior": {"type": "point", "value": 0.75}}
    found = ask({"looks": looks, "test": test}, "sequential")["sequential"]
    assert found["log_bayes_factors"] == close([lead * math.log(3) for lead in leads])
    assert [(each["look"], each["favors"]) for each in found["crossings"]] == [(2, "H1"), (5, "H1"), (6, "H0")]
    assert ask({"looks": looks, "test": test, "threshold": 100}, "sequential")["sequential"]["crossings"] == []


# Robustness


@pytest.mark.parametrize("points", [2, 100])
def test_robustness_finds_where_the_factor_passes_the_threshold_or_its_inverse(ask, points):
    def excess(sd, level):
        return stats.norm.logpdf(2.6, 0, math.hypot(1, sd)) - stats.norm.logpdf(2.6) - level

    brackets = [(0.1, 2.4, math.log(3)), (2.4, 200, math.log(3)), (2.4, 200, -math.log(3))]
    expected = [optimize.brentq(excess, low, high, args=(level,)) for low, high, level in brackets]
    request = {"data": {"type": "estimate", "estimate": 2.6, "se": 1}, "test": {"scale": 1}, "threshold": 3}
    found = ask(request | {"vary": {"from": 0.1, "to": 200, "points": points}}, "robustness")["robustness"]
    assert [each["value"] for each in found["crossings"]] == approx(expected, rel=1e-5)
    assert [each["favors"] for each in found["crossings"]] == ["H1", "H1", "H0"]


def test_robustness_varies_the_concentration_of_a_table(ask):
    data = {"type": "contingency", "table": [[162, 196], [110, 247]], "sampling": "rows"}
    found = ask({"data": data, "vary": {"values": [1, 2.5, 40]}}, "robustness")["robustness"]
    assert found["field"] == "concentration"
    expected = [log_bayes_factor({"data": data | {"concentration": value}}) for value in (1, 2.5, 40)]
    assert found["log_bayes_factors"] == close(expected)


def test_a_cut_may_be_varied_where_it_cuts_nothing(ask):
    prior = {"type": "gamma", "shape": 2, "rate": 3, "lower": -0.1, "upper": 0.1, "outside": True}
    request = {"data": T_TEST, "hypotheses": [NULL, {"name": "H1", "prior": prior}]}
    found = ask(request | {"vary": {"field": "lower", "from": -0.5, "to": -0.1, "points": 3}}, "robustness")
    assert found["robustness"]["log_bayes_factors"] == close([1.976738725352874] * 3)


# Identities, on seeded input


def two_groups(rng, variances):
    data = {"type": "t_test", "variances": variances}
    for index in "12":
        n = int(rng.integers(2, 200))
        data |= {f"mean{index}": rng.normal(), f"sd{index}": math.exp(rng.normal()), f"n{index}": n}
    return data


def swapped(data):
    """The same data with the other group first, which changes the sign of the effect."""
    if "ratio" in data:
        return data | {"ratio": 1 / data["ratio"], "ci_lower": 1 / data["ci_upper"], "ci_upper": 1 / data["ci_lower"]}
    pairs = [(f"{name}1", f"{name}2") for name in ("mean", "sd", "n")]
    pairs += [(f"treatment_{name}", f"control_{name}") for name in ("successes", "trials")]
    other = dict(pairs) | {second: first for first, second in pairs}
    return {other.get(name, name): value for name, value in data.items()}


def contrasts(rng):
    """Data of each form that compares two groups, with the test fields that it needs for a null interval."""
    trials = rng.integers(1, 500, 2)
    successes = rng.binomial(trials, rng.uniform())
    ratio, spread = math.exp(rng.normal()), math.exp(rng.uniform(0.1, 2))
    means = {name: value for name, value in two_groups(rng, None).items() if value is not None}
    return [
        (two_groups(rng, "equal"), {"units": "raw"}),
        (two_groups(rng, "unequal"), {"units": "sd"}),
        (means | {"type": "estimate"}, {"scale": 2}),
        (
            {"type": "estimate", "ratio": ratio, "ci_lower": ratio / spread, "ci_upper": ratio * spread},
            {"units": "log"},
        ),
        (arms(*np.column_stack([successes, trials]).ravel().tolist()), {}),
    ]


def test_swapping_the_groups_mirrors_the_answer(ask, rng):
    for data, test in [pair for _ in range(4) for pair in contrasts(rng)]:
        low, high = -rng.uniform(0.01, 0.5), rng.uniform(0.01, 0.5)
        one = ask({"data": data, "test": test | {"alternative": "greater", "null_interval": [low, high]}})
        other = ask({"data": swapped(data), "test": test | {"alternative": "less", "null_interval": [-high, -low]}})
        assert first_factor(one) == close(first_factor(other)), data


def test_an_echoed_request_gives_the_same_numbers(ask, rng):
    x, y = ([*rng.normal(size=8), None] for _ in range(2))
    margin = {"null_value": 0.3, "null_interval": [-0.2, 0.6]}
    own_cut = {"prior": {"type": "normal", "sd": 1, "lower": -1, "upper": 2}}
    requests = [(data, test | margin) for _ in range(2) for data, test in contrasts(rng)] + [
        ({"type": "t_test", "t": 2.1, "df": 39, "design": "between"}, own_cut | margin),
        (
            {"type": "t_test", "d": 0.4, "n": 40, "df": 39},
            {"prior": {"type": "uniform", "lower": -1, "upper": 2}} | margin,
        ),
        ({"type": "t_test", "x": x, "y": y[::-1], "design": "within", "mu": 0.1}, margin | {"units": "raw"}),
        ({"type": "t_test", "x": x, "y": y, "variances": "unequal"}, margin | {"units": "raw"}),
        ({"type": "t_test", "x": x, "y": y}, {}),
        ({"type": "correlation", "x": x, "y": y[::-1]}, {}),
        ({"type": "estimate", "estimate": 1.8, "ci_lower": 0.2, "ci_upper": 3.5}, {"scale": 2}),
        ({"type": "estimate", "ci_lower": -0.2, "ci_upper": 3.5, "df": 12}, {"scale": 2}),
        ({"type": "estimate", "estimate": 4.2, "t": 2.1, "df": 62}, {"scale": 2}),
        (arms(0, 0, 3, 9), {"alternative": "less"}),
        (arms(2, 7, 3, 9) | {"baseline_mean": -1}, {}),
        (META, {"prior_odds": 3}),
    ]
    for data, test in requests:
        answer = ask({"data": data, "test": test})
        kept = ("name", "prior", "heterogeneity")
        hypotheses = [{name: each[name] for name in kept if name in each} for each in answer["hypotheses"]]
        again = ask({"data": answer["data"], "hypotheses": hypotheses})
        before, after = ([each["log_marginal_likelihood"] for each in one["hypotheses"]] for one in (answer, again))
        assert after == approx(before, abs=1e-12), (data, test)


@pytest.mark.parametrize("variances", ["equal", "unequal"])
def test_raw_units_are_sd_units_after_scaling(ask, rng, variances):
    for _ in range(4):
        data = two_groups(rng, variances)
        sd = math.sqrt(np.average([data["sd1"] ** 2, data["sd2"] ** 2], weights=[data["n1"] - 1, data["n2"] - 1]))
        null, ends, unit = rng.normal(), rng.uniform(0.05, 0.5, 2) * [-1, 1], 10 ** rng.uniform(-6, 9)
        in_sds = {"data": data | {"mu": null}, "test": {"null_interval": ends.tolist(), "units": "sd"}}
        raw = {
            "data": data | {name: unit * data[name] for name in ("mean1", "sd1", "mean2", "sd2")},
            "test": {"null_value": unit * null, "null_interval": (unit * (null + sd * ends)).tolist(), "units": "raw"},
        }
        assert first_factor(ask(raw)) == close(first_factor(ask(in_sds))), raw


def test_raw_units_hold_in_every_analysis(ask):
    first = {"type": "t_test", "mean1": 130, "sd1": 9, "n1": 15, "mean2": 126, "sd2": 10, "n2": 15}
    last = {"type": "t_test", "mean1": 133, "sd1": 15, "n1": 40, "mean2": 124, "sd2": 15, "n2": 40}
    test = {"null_value": 1, "null_interval": [-2, 4], "units": "raw"}
    # Each look has its own sd, so one raw margin is a different standardised margin at each look.
    expected = [log_bayes_factor({"data": look, "test": test}) for look in (first, last)]
    found = ask({"looks": [first, last], "test": test}, "sequential")["sequential"]
    assert found["log_bayes_factors"] == close(expected)
    found = ask({"data": last, "test": test, "vary": {"values": [math.sqrt(0.5)]}}, "robustness")["robustness"]
    assert found["log_bayes_factors"] == close(expected[1:])
    found = ask({"data": last, "test": test}, "posterior")["posteriors"]
    assert found[1]["probability"] == close(special.expit(expected[1]))


# Requests that once failed


def test_a_long_name_is_shortened_between_characters(client):
    # The chart's renderer counts in UTF-16, in which each of these mathematical letters is two units.
    name = "Informed prior on the effect size: 𝛿 ∼ 𝒩(0.35, 0.10²)"
    request = {"data": T_TEST, "hypotheses": [NULL, {"name": name, "prior": {"type": "normal", "sd": 1}}]}
    response = client.post("/v1/evidence?format=svg", json=request)
    assert (response.status_code, response.mimetype) == (200, "image/svg+xml")
    assert "Informed prior" in response.text


def test_a_curve_is_finite_where_two_halves_of_a_prior_meet(ask):
    halves = [
        {"weight": 1, "prior": {"type": "gamma", "shape": 2, "rate": 3, "negative": side}} for side in (True, False)
    ]
    request = {"data": T_TEST, "hypotheses": [NULL, {"name": "H1", "prior": {"type": "mixture", "components": halves}}]}
    found = ask(request, "posterior")["posteriors"][1]
    curve, whole = found["curve"], found["prior_curve"]
    for x, density in [(curve["x"], curve["prior"]), (whole["x"], whole["density"])]:
        assert density == approx(stats.gamma.pdf(np.abs(x), 2, scale=1 / 3) / 2, abs=1e-6)
    likelihood = stats.nct.pdf(2.3, 43, np.array(curve["x"]) * math.sqrt(20 * 25 / 45))
    marginal = float(reference(request)["H1"].log.exp())
    assert curve["posterior"] == approx(curve["prior"] * likelihood / marginal, abs=1e-6)


def correlation_design(null_value, n):
    hypotheses = [
        {"name": "H0", "prior": {"type": "point", "value": null_value}},
        {"name": "H1", "prior": {"type": "student_t", "location": 1, "scale": 1e-06, "df": 0.5}},
    ]
    return {"study": {"type": "correlation", "n": n}, "threshold": 30, "hypotheses": hypotheses}


def test_a_design_whose_outcomes_doubles_cannot_resolve_is_refused(faults):
    assert "tell them apart" in faults(correlation_design(0.999999999999999, 10**9), "design")["/study"]


def test_the_chance_of_misleading_evidence_is_bounded(ask):
    under_null, under_effect = ask(correlation_design(0.9, 10), "design")["design"]["outcomes"]
    # Markov's inequality: under either hypothesis, the Bayes factor for the other has a mean of 1.
    assert 0 < under_null["for_numerator"] <= 1 / 30
    assert 0 < under_effect["for_denominator"] <= 1 / 30
