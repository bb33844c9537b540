"""Meta-analysis with moderators, clusters and publication bias, through the API."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, special, stats

POINT = {"type": "point", "value": 0}
NORMAL = {"type": "normal", "sd": 0.5}
UNIFORM = {"type": "uniform", "lower": 0, "upper": 0.6}


def review(count=12, moderators=("dose", "site"), clusters=4, seed=1, **more):
    random, studies = np.random.default_rng(seed), []
    shared = random.normal(0, 0.2, count)
    for at in range(count):
        se, dose = random.uniform(0.08, 0.3), random.uniform(10, 50)
        fields = {"dose": dose, "site": "abc"[at % 3]}
        estimate = 0.01 * dose + shared[at % (clusters or count)] + random.normal(0, se)
        study = {"estimate": estimate, "se": se} | {name: fields[name] for name in moderators}
        studies.append(study | ({"cluster": f"lab {at % clusters}"} if clusters else {}))
    return {"type": "meta_analysis", "measure": "smd", "studies": studies, "moderators": list(moderators), **more}


def changed(data, change):
    return data | {"studies": [study | change(study) for study in data["studies"]]}


def factors(answer):
    return [each["log_bayes_factor"] for each in (*answer["comparisons"], *answer["inclusion"])]


def hypotheses(*pairs):
    return [{"name": f"H{at}", "prior": mu, "heterogeneity": tau} for at, (mu, tau) in enumerate(pairs)]


def test_clusters_of_one_study_give_the_plain_answer(ask):
    alone, plain = ({"data": review(moderators=(), clusters=clusters)} for clusters in (12, 0))
    assert factors(ask(alone)) == factors(ask(plain))


@pytest.mark.parametrize("alternative", [("two-sided", "two-sided"), ("greater", "less")])
def test_changing_every_sign_changes_no_factor(ask, alternative):
    data = review()
    mirrored = changed(data, lambda study: {"estimate": -study["estimate"]})
    one, other = (
        factors(ask({"data": each, "test": {"alternative": side}}))
        for each, side in zip((data, mirrored), alternative, strict=True)
    )
    assert one == pytest.approx(other, abs=1e-8)


def test_changing_every_sign_and_the_favored_side_changes_no_factor(ask):
    data = review(8, ("dose",), 0, publication_bias="positive")
    mirrored = changed(data, lambda study: {"estimate": -study["estimate"]}) | {"publication_bias": "negative"}
    answer = ask({"data": data})
    assert factors(answer) == pytest.approx(factors(ask({"data": mirrored})), abs=5e-3)
    assert [each["term"] for each in answer["inclusion"]] == ["effect", "heterogeneity", "publication_bias", "dose"]
    none, *biased = answer["bias_models"]
    assert (none["name"], none["prior_probability"], len(biased)) == ("none", 0.5, 8)
    assert 1 - none["posterior_probability"] == pytest.approx(answer["inclusion"][2]["posterior_probability"])


def test_units_and_orders_change_nothing(ask):
    data = review()
    other = changed(data, lambda study: {"dose": 7 - 1000 * study["dose"]})
    other |= {"studies": other["studies"][::-1], "levels": {"site": ["b", "c", "a"]}}
    assert factors(ask({"data": other})) == pytest.approx(factors(ask({"data": data})), abs=1e-8)
    before, after = (
        {each.get("level"): each for each in ask({"data": one}, "posterior")["moderators"]} for one in (data, other)
    )
    for level, factor in ((None, -1000), *product("abc", [1])):
        assert after[level]["median"] * factor == pytest.approx(before[level]["median"], abs=0.01 * before[level]["sd"])


class Dense:
    """Under a normal prior on μ and a uniform one on τ: dense matrices, on a Gauss rule over τ and ρ."""

    def __init__(self, data):
        y, se, dose, site, lab = (
            np.array([each[name] for each in data["studies"]]) for name in ("estimate", "se", "dose", "site", "cluster")
        )
        # The parameters are μ, the slope, and the three levels' effects, which sum to 0.
        design = np.column_stack([np.ones(len(y)), dose - dose.mean(), site[:, None] == np.array(list("abc"))])
        nodes, weights = np.polynomial.legendre.leggauss(24)
        rule, rows = list(zip((nodes + 1) / 2, weights / 2, strict=True)), []
        for has_dose, has_site, (fraction, first), (rho, second) in product((0, 1), (0, 1), rule, rule):
            prior, tau = np.diag([0.25, has_dose * 0.25**2 / dose.var(), 0, 0, 0]), 0.6 * fraction
            prior[2:, 2:] = has_site * 0.5**2 / 2 * (np.eye(3) - 1 / 3)
            total = (
                np.diag(se**2 + (1 - rho) * tau**2) + rho * tau**2 * (lab[:, None] == lab) + design @ prior @ design.T
            )
            inverse = np.linalg.inv(total)
            gain, density = prior @ design.T @ inverse, np.exp(-y @ inverse @ y / 2)
            mass = first * second / 4 * density / np.sqrt(np.linalg.det(2 * np.pi * total))
            rows.append([mass, has_dose, has_site, tau, *(gain @ y), *np.diag(prior - gain @ design @ prior)])
        self.mass, self.has_dose, self.has_site, self.tau, *rest = np.transpose(rows)
        self.means, self.variances = rest[:5], rest[5:]

    def quantiles(self, parameter, given=True, added_variance=0):
        kept = (self.mass * given) > 0
        weights, sds = (
            self.mass[kept] / self.mass[kept].sum(),
            np.sqrt((self.variances[parameter] + added_variance)[kept]),
        )

        def excess(x, level):
            return weights @ special.ndtr((x - self.means[parameter][kept]) / sds) - level

        return [optimize.brentq(excess, -9, 9, args=(level,)) for level in (0.025, 0.5, 0.975)]


def test_the_evidence_and_the_posterior_agree_with_dense_matrices(ask):
    data = review()
    request, dense = {"data": data, "hypotheses": hypotheses((NORMAL, UNIFORM), (NORMAL, UNIFORM))}, Dense(data)
    evidence, posterior = ask(request), ask(request, "posterior")
    first = evidence["hypotheses"][0]
    assert abs(first["log_marginal_likelihood"] - np.log(dense.mass.sum())) < first["numerical_error"] < 5e-3
    expected = [np.log(dense.mass @ has / (dense.mass @ (1 - has))) for has in (dense.has_dose, dense.has_site)]
    assert [each["log_bayes_factor"] for each in evidence["inclusion"]] == pytest.approx(expected, abs=1e-4)
    wanted = [dense.quantiles(0), dense.quantiles(0, added_variance=dense.tau**2), dense.quantiles(1, dense.has_dose)]
    wanted += [dense.quantiles(at, dense.has_site) for at in (2, 3, 4)]
    for found, own in zip(
        [posterior["effect"], posterior["prediction"], *posterior["moderators"]], wanted, strict=True
    ):
        lower, upper = found["interval"]
        assert [lower, found["median"], upper] == pytest.approx(own, abs=0.01 * (own[2] - own[0]) / 4)
    assert posterior["heterogeneity"]["mean"] == pytest.approx(np.average(dense.tau, weights=dense.mass), abs=2e-4)


@pytest.mark.parametrize(
    ("effect", "heterogeneity"),
    [
        ({"type": "cauchy", "scale": 0.7, "lower": 0}, {"type": "inverse_gamma", "shape": 1, "scale": 0.15}),
        ({"type": "point", "value": 40}, {"type": "cauchy", "scale": 0.01}),
        ({"type": "student_t", "location": 2, "scale": 0.01, "df": 30}, {"type": "gamma", "shape": 0.05, "rate": 1}),
        ({"type": "uniform", "lower": -1, "upper": 0}, {"type": "normal", "mean": 0.3, "sd": 1e-5}),
        (NORMAL, {"type": "point", "value": 0.2}),
        (NORMAL, {"type": "normal", "sd": 0.3, "lower": 0.5, "upper": 0.7}),
        (
            {"type": "mixture", "components": [{"weight": 1, "prior": POINT}, {"weight": 3, "prior": NORMAL}]},
            {"type": "mixture", "components": [{"weight": 2, "prior": POINT}, {"weight": 1, "prior": UNIFORM}]},
        ),
    ],
)
def test_a_moderator_with_no_scale_leaves_the_plain_answer_under_any_priors(ask, effect, heterogeneity):
    """The plain answer comes from nested quadrature, which shares nothing with the lattice."""
    common = {"hypotheses": hypotheses((POINT, POINT), (effect, heterogeneity))}
    plain = {"data": review(moderators=(), clusters=0), **common}
    moderated = {"data": review(moderators=("dose",), clusters=0), "test": {"moderator_scale": 1e-9}, **common}
    found, exact = (ask(each)["hypotheses"][1] for each in (moderated, plain))
    assert abs(found["log_marginal_likelihood"] - exact["log_marginal_likelihood"]) < found["numerical_error"] + 1e-9
    found, exact = (ask(each | {"at": [0.1, 5]}, "posterior")["posteriors"][1] for each in (moderated, plain))
    for one, other in ((found, exact), (found["heterogeneity"], exact["heterogeneity"])):
        numbers, wanted = ([each["mean"], each["sd"], each["median"], *each["interval"]] for each in (one, other))
        assert numbers == pytest.approx(wanted, abs=0.01 * other["sd"] + 1e-9)
    assert [each["log_evidence_ratio"] for each in found["at"]] == pytest.approx(
        [each["log_evidence_ratio"] for each in exact["at"]], abs=1e-3
    )


@pytest.mark.parametrize("shape", [20, 30, 36, 40, 60, 90])
def test_a_second_mode_far_from_the_prior_on_heterogeneity_is_found(ask, shape):
    """The prior holds τ near 0, and the data put it near 0.2. As the shape rises, the weight passes between them."""
    studies = [{"estimate": estimate, "se": 0.04} for estimate in (-0.4, 0.5, 0.9)]
    tau = {"type": "inverse_gamma", "shape": shape, "scale": 0.003}
    plain = {
        "data": {"type": "meta_analysis", "studies": studies},
        "hypotheses": hypotheses((POINT, tau), (NORMAL, tau)),
    }
    data = changed(plain["data"], lambda study: {"dose": study["estimate"]}) | {"moderators": ["dose"]}
    found, exact = ask(plain | {"data": data, "test": {"moderator_scale": 1e-12}}), ask(plain)
    for one, other in zip(found["hypotheses"], exact["hypotheses"], strict=True):
        assert abs(one["log_marginal_likelihood"] - other["log_marginal_likelihood"]) < one["numerical_error"]


def test_the_effect_leaves_out_a_spike_and_gives_ratios(ask):
    data = review(moderators=(), clusters=0, measure="log_odds_ratio")
    spiked = {"type": "mixture", "components": [{"weight": 50, "prior": POINT}, {"weight": 1, "prior": NORMAL}]}
    answer = ask({"data": data, "hypotheses": hypotheses((POINT, POINT), (spiked, POINT))}, "posterior")
    y, se = np.array([[each["estimate"], each["se"]] for each in data["studies"]]).T
    precision = 4 + np.sum(se**-2)
    interval = stats.norm(np.sum(y / se**2) / precision, precision**-0.5).interval(0.95)
    assert answer["effect"]["interval"] == pytest.approx(interval)
    assert answer["effect"]["ratio"]["interval"] == pytest.approx(np.exp(interval))
    assert answer["prediction"]["interval"] == pytest.approx(interval, abs=0.005 * precision**-0.5)


def test_own_hypotheses_get_inclusion_only_where_the_other_prior_is_the_same_on_both_sides(ask):
    def terms(*pairs):
        return [each["term"] for each in ask({"data": review(), "hypotheses": hypotheses(*pairs)})["inclusion"]]

    assert terms((POINT, UNIFORM), (NORMAL, UNIFORM)) == ["effect", "dose", "site"]
    assert terms((POINT, POINT), (NORMAL, UNIFORM)) == ["dose", "site"]


@pytest.mark.parametrize("field", ["scale", "moderator_scale"])
def test_robustness_follows_the_evidence(ask, field):
    values = [0.03, 0.4, 1.9]
    curve = ask({"data": review(), "vary": {"field": field, "values": values}}, "robustness")["robustness"]
    expected = [factors(ask({"data": review(), "test": {field: value}}))[0] for value in values]
    assert curve["log_bayes_factors"] == pytest.approx(expected, abs=1e-3)


def test_a_curve_over_the_moderator_scale_allows_for_bias(ask):
    data = review(5, ("dose",), 0, publication_bias="positive")
    given = {"data": data, "hypotheses": hypotheses((POINT, POINT), (NORMAL, POINT))}
    curve = ask(given | {"vary": {"field": "moderator_scale", "values": [0.6, 0.75]}}, "robustness")["robustness"]
    expected = [factors(ask(given | {"test": {"moderator_scale": value}}))[0] for value in (0.6, 0.75)]
    assert curve["log_bayes_factors"] == pytest.approx(expected, abs=5e-3)


def test_sampling_that_does_not_converge_is_refused_with_its_cause(faults, monkeypatch):
    monkeypatch.setattr("service.engines.meta.bias.MOST_POINTS", 16)
    found = faults({"data": review(8, ("dose",), 0, publication_bias="positive")})
    assert "did not converge" in found["/data/publication_bias"]


def test_each_look_is_the_evidence_so_far_even_before_a_moderator_varies(ask):
    data = review()
    looks = [data | {"studies": data["studies"][:count]} for count in (1, 7, 12)]
    first = {"type": "meta_analysis", "measure": "smd", "studies": review(moderators=(), clusters=0)["studies"][:1]}
    expected = [factors(ask({"data": each}))[0] for each in (first, *looks[1:])]
    assert ask({"looks": looks}, "sequential")["sequential"]["log_bayes_factors"] == pytest.approx(expected, abs=1e-4)
