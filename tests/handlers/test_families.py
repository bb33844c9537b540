"""Linear models with a `family`, from the request to the answer."""

import csv
import io
import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

ARM = ["old"] * 20 + ["new"] * 20
CURED = [1] * 6 + [0] * 14 + [1] * 13 + [0] * 7
TRIAL = {"cured": CURED, "arm": ARM}
SIX = {"a": ["u", "v"] * 3, "id": [1, 1, 2, 2, 3, 3], "t": [3.5, 1, 4, 2.5, 6, 5], "e": [1, 0, 1, 1, 0, 1]}
COUNTS = [3, 1, 4, 2, 5, 2]


def request(formula, table, family=None, test=None, **fields):
    data = {"type": "linear_model", "formula": formula, "table": table, "family": family, **fields}
    return {"data": data, "test": test}


def log_factor(answer):
    return answer["comparisons"][0]["log_bayes_factor"]


def as_csv(table):
    text = io.StringIO()
    csv.writer(text).writerows([list(table), *zip(*table.values(), strict=True)])
    return text.getvalue()


def batch(client, formula, rows, **fields):
    response = client.post("/v1/batch", json={"type": "linear_model", "formula": formula, "rows": rows, **fields})
    assert response.status_code == 200, response.json
    return response.json["rows"]


@pytest.mark.parametrize("scale", [None, 0.4])
def test_two_groups_equal_two_proportions(ask, scale):
    counts = {"treatment_successes": 13, "treatment_trials": 20, "control_successes": 6, "control_trials": 20}
    expected = log_factor(ask({"data": {"type": "two_proportions", **counts}, "test": {"scale": scale}}))
    rows = ask(request("cured ~ arm", TRIAL, "binomial", {"scale": scale}))
    assert log_factor(rows) == approx(expected, abs=2e-3)
    assert rows["read_as"] == "linear_model, binomial for cured = 1, 40 rows, arm (2 levels)"
    assert rows["test"]["scale"] == (scale or 1)
    table = {"yes": [6, 13, 0], "no": [14, 7, 0], "all": [20, 20, 0], "arm": ["old", "new", "new"]}
    for left in ("cbind(yes, no)", "cbind(yes, all - yes)"):
        totals = ask(request(f"{left} ~ arm", table, test={"scale": scale}))
        assert log_factor(totals) == approx(expected, abs=2e-3)
        assert (totals["data"]["family"], totals["data"]["dropped"]) == ("binomial", 1)


def test_counts_with_exposures_equal_a_binomial_given_their_total(ask):
    def chance(log_ratio):
        return stats.binom.pmf(12, 24, special.expit(log_ratio + math.log(2.5 / 6)))

    expected = math.log(integrate.quad(lambda x: chance(x) * stats.norm.pdf(x), -9, 9)[0] / chance(0))
    table = {"n": [12, 12], "years": [2.5, 6], "logs": np.log([2.5, 6]).tolist(), "arm": ["u", "v"]}
    for offset in ("log(years)", "logs"):
        answer = ask(request(f"n ~ arm + offset({offset})", table, "poisson"))
        assert log_factor(answer) == approx(expected, abs=2e-3)


def test_success_sets_the_direction(ask):
    table = {"state": ["well" if each else "ill" for each in CURED], "arm": ARM}
    well, ill = (
        ask(request("state ~ arm", table, "binomial", success=success), "posterior")["contrasts"][0]["mean"]
        for success in ("well", "ill")
    )
    assert well > 0.5
    assert ill == approx(-well, abs=0.02)


def test_ordered_text_equals_its_ranks_and_a_wide_table_its_long_form(ask, rng):
    words, ranks = np.array(["low", "mid", "high"]), np.minimum(rng.integers(3, size=40) + (np.arange(40) > 29), 2)
    rising = {"name": "rising", "terms": ["arm"], "constraints": [{"term": "arm", "increasing": ["old", "new"]}]}
    asked = {"hypotheses": [{"name": "none", "terms": []}, rising]}
    expected = log_factor(ask(request("y ~ arm", {"y": (ranks**3).tolist(), "arm": ARM}, "ordinal") | asked))
    text, levels = words[ranks].tolist(), {"y": ["none", *words]}
    found = ask(request("y ~ arm", {"y": text, "arm": ARM}, "ordinal", levels=levels) | asked)
    assert log_factor(found) == approx(expected, abs=1e-9)
    assert "ordinal for y (low < mid < high)" in found["read_as"]
    wide = {"outcome": "y", "columns": {"first": {"arm": "old"}, "second": {"arm": "new"}}}
    table = {"first": text[:20], "second": text[20:]}
    found = ask(request("y ~ arm", table, "ordinal", levels=levels, wide=wide) | asked)
    assert log_factor(found) == approx(expected, abs=1e-9)


def test_strata_and_event_codes_against_the_partial_likelihood(ask, rng):
    time, x, site = rng.exponential(size=30), rng.normal(size=30), np.arange(30) % 3
    status = np.arange(30) % 4 % 3
    z = (x - x.mean()) / x.std()

    def partial(slope):
        risks = np.exp(slope * z)
        at_risk = (time >= time[:, None]) & (site == site[:, None])
        return np.prod((risks / (at_risk @ risks))[status == 2])

    expected = math.log(integrate.quad(lambda b: partial(b) / partial(0) * stats.norm.pdf(b, 0, 0.5), -5, 5)[0])
    table = {"time": time.tolist(), "status": status.tolist(), "x": x.tolist(), "site": site.tolist()}
    answer = ask(request("Surv(time, status) ~ x + strata(site)", table, success=2, levels={"status": [0, 1, 2]}))
    assert log_factor(answer) == approx(expected, abs=2e-3)
    assert answer["read_as"] == "linear_model, cox for time until status = 2, strata of site, 30 rows, x (covariate)"


def test_a_binomial_intercept_against_a_probability(ask):
    def chance(distance):
        return stats.binom.pmf(19, 40, special.expit(special.logit(0.25) + distance))

    expected = math.log(integrate.quad(lambda x: chance(x) * stats.norm.pdf(x), -9, 9)[0] / chance(0))
    answer = ask(request("cured ~ 1", {"cured": CURED}, "binomial", {"intercept": 0.25}))
    assert [each["name"] for each in answer["hypotheses"]] == ["H0", "intercept"]
    assert log_factor(answer) == approx(expected, abs=2e-3)


def test_a_gaussian_intercept_equals_the_t_test(ask, client):
    expected = log_factor(ask({"data": {"type": "t_test", "x": SIX["t"], "mu": 2}}))
    assert log_factor(ask(request("t ~ 1", SIX, test={"intercept": 2}))) == approx(expected, abs=5e-3)
    (row,) = batch(client, "~ 1", {"t": SIX["t"]}, outcomes=["t"], test={"intercept": 2})
    assert (row["term"], row["log_bayes_factor"]) == ("intercept", approx(expected, abs=5e-3))


def test_the_intercept_is_a_term_like_any_other(ask):
    def names(**test):
        answer = ask(request("t ~ a", SIX, test={"intercept": 2, **test}))
        return [each["name"] for each in answer["hypotheses"]]

    assert names() == ["H0", "intercept", "a", "intercept + a"]
    assert names(keep=["a"]) == ["H0", "intercept"]
    assert names(keep=["intercept"]) == ["H0", "a"]


def test_an_answers_data_can_be_sent_again_and_a_file_gives_the_same(ask, client):
    table = {"Cured": ["Yes" if each else "No" for each in CURED], "arm": ARM}
    answer = ask(request("Cured ~ arm", table, "binomial"))
    assert answer["data"]["success"] == "Yes"
    assert ask({"data": answer["data"] | {"table": table}}) == answer
    query = {"formula": "cured ~ arm", "family": "binomial", "success": "yes"}
    from_file = client.post("/v1/evidence", query_string=query, data=as_csv(table), content_type="text/csv")
    assert log_factor(from_file.json) == log_factor(answer)


def test_robustness_varies_the_scale_on_the_link(ask):
    curve = ask(request("cured ~ arm", TRIAL, "binomial") | {"vary": {"values": [0.3, 2]}}, "robustness")
    expected = [log_factor(ask(request("cured ~ arm", TRIAL, "binomial", {"scale": each}))) for each in (0.3, 2)]
    assert curve["robustness"]["log_bayes_factors"] == approx(expected, abs=4e-3)


def test_a_batch_equals_single_requests_and_a_bad_outcome_is_its_own_problem(ask, client):
    table = {
        "y1": CURED,
        "y2": [None, *("yes" if each else "no" for each in CURED[:0:-1])],
        "y3": [0, 1] * 20,
        "y4": [1, 2] * 20,
        "arm": ARM,
        "site": ["p", "q"] * 20,
    }
    rows = batch(client, "~ arm", table, family="binomial", outcomes=["y*"], by=["site"])
    assert [row["n"] for row in rows[:4]] == [20, 20, 19, 20]
    for row in rows[:4]:
        own = {name: table[name][row["site"] == "q" :: 2] for name in (row["outcome"], "arm")}
        single = ask(request(f"{row['outcome']} ~ arm", own, "binomial"))
        assert (row["log_bayes_factor"], row["read_as"]) == (approx(log_factor(single)), single["read_as"])
    assert all("never varies" in row["problem"] for row in rows[4:6])
    assert all("`success`" in row["problem"] for row in rows[6:])
    (row,) = batch(client, "Surv(t, e) ~ a", SIX)
    assert row["log_bayes_factor"] == approx(log_factor(ask(request("Surv(t, e) ~ a", SIX))))


def test_two_values_need_a_family_on_every_route(ask, client):
    for outcome in (CURED, [bool(each) for each in CURED], ["well" if each else "ill" for each in CURED]):
        (error,) = client.post("/v1/evidence", json=request("y ~ arm", {"y": outcome, "arm": ARM})).json["errors"]
        assert (error["pointer"], error["code"]) == ("/data/family", "ambiguous")
    assert ask(request("cured ~ arm", TRIAL, "gaussian"))["read_as"] == "linear_model, 40 rows, arm (2 levels)"
    asked, answered = batch(client, "~ a", SIX, outcomes=["e", "t"])
    assert (asked["problem_code"], answered["problem"]) == ("ambiguous", None)
    assert "`family`" in asked["problem"]


def test_counts_may_have_a_random_effect_for_each_row(faults):
    table = {"y": COUNTS, "row": list(range(6)), **SIX}
    refused = faults(request("y ~ a + (1 | row)", table, "poisson", {"keep": ["a"]}) | {"confirm": ["independence"]})
    assert list(refused) == ["/test/keep"]
    assert "one row for each level" in faults(request("e ~ a + (1 | row)", table, "binomial"))["/data/formula"]


@pytest.mark.parametrize(
    ("formula", "y", "fields", "pointer", "words"),
    [
        ("y ~ a", [3, -1, 4, 2, 5, 2], {"family": "poisson"}, "/table/y/1", "Row 2, column 'y': -1 is negative"),
        ("y ~ a", [3, 1, 4.5, 2, 5, 2], {"family": "negative_binomial"}, "/table/y/2", "4.5 is not a whole number"),
        ("y ~ a", [3, 1, 4, 2e9, 5, 2], {"family": "poisson"}, "/table/y/3", "1e9"),
        ("cbind(e, y) ~ a", [3, 1, 4, 2, -5, 2], {}, "/table/y/4", "negative"),
        ("cbind(e, y - e) ~ a", [3, 1, 0, 2, 5, 2], {}, "/table/e/2", "1 is more than the row's trials"),
        ("cbind(e, y) ~ a", [0] * 6, {}, "/table", "never varies"),
        ("cbind(e, y) ~ a", COUNTS, {"success": 1}, "/success", "first column"),
        ("cbind(e, y) ~ a", COUNTS, {"family": "gaussian"}, "/family", "is for the family binomial"),
        ("y ~ a", ["ill"] * 6, {"family": "binomial"}, "/table", "never varies"),
        ("y ~ a", [0] * 6, {"family": "poisson"}, "/table", "never varies"),
        ("y ~ a", [2] * 6, {"family": "ordinal"}, "/table", "never varies"),
        ("y ~ a", [None] * 6, {"family": "ordinal"}, "/table", "no values"),
        ("y ~ a", COUNTS, {"family": "binomial"}, "/table", "cbind(successes, failures)"),
        ("y ~ a", [1, 2, 2] * 2, {"family": "binomial"}, "/success", "Name the one to count"),
        ("e ~ a", COUNTS, {"family": "binomial", "success": "won"}, "/success", "No row has 'won'"),
        ("e ~ a", COUNTS, {"success": 1}, "/family", "binomial"),
        ("y ~ a", COUNTS, {"family": "poisson", "success": 1}, "/success", "Drop it"),
        ("Surv(t, y) ~ a", [0] * 6, {}, "/table", "no events"),
        ("Surv(t, y) ~ a", [1, 2, 2] * 2, {}, "/success", "Name the one to count"),
        ("Surv(t, y) ~ a", [1] * 6, {"levels": {"y": [1, 2]}}, "/success", "Name the one to count"),
        ("Surv(t, y) ~ a", [0, 1, 9] * 2, {"success": 1}, "/table", "`missing`"),
        ("Surv(y, e) ~ a", [3, 1, 4, 2, 5, -2], {}, "/table/y/5", "negative"),
        ("Surv(t, e) ~ a + (1 | id)", COUNTS, {}, "/formula", "strata(id)"),
        ("t ~ a", COUNTS, {"family": "cox"}, "/formula", "Surv(time, event)"),
        ("t ~ a + strata(id)", COUNTS, {}, "/formula", "`family` cox"),
        ("y ~ a + offset(log(e))", COUNTS, {"family": "poisson"}, "/table/e/1", "0 is not an exposure"),
        ("y ~ a + offset(id)", COUNTS, {"family": "poisson"}, "/formula", "offset(log(id))"),
        ("y ~ a + offset(log10(t))", COUNTS, {"family": "poisson"}, "/formula", "natural log"),
        ("e ~ a + offset(log(t))", COUNTS, {"family": "binomial"}, "/formula", "poisson"),
        ("y ~ a", ["low", "mid", "high"] * 2, {"family": "ordinal"}, "/levels", "lowest to the highest"),
        ("y ~ a", COUNTS, {"family": "poisson", "variances": "equal"}, "/variances", "gaussian"),
        ("t ~ (1 | id)", COUNTS, {}, "/formula", "`test.intercept`"),
    ],
)
def test_refusals(faults, formula, y, fields, pointer, words):
    assert words in faults(request(formula, {**SIX, "y": y}, **fields))["/data" + pointer]


def test_ordinal_takes_thirty_values(faults):
    assert "takes 30" in faults(request("y ~ arm", {"y": list(range(40)), "arm": ARM}, "ordinal"))["/data/table"]


@pytest.mark.parametrize(
    ("family", "test", "words"),
    [
        ("binomial", {"scale": "wide"}, "for the default, 1."),
        ("ordinal", {"covariate_scale": "medium"}, "for the default, 0.5."),
        ("binomial", {"intercept": 50}, "between 0 and 1"),
        ("poisson", {"intercept": 1}, "not poisson"),
    ],
)
def test_a_test_must_suit_the_family(faults, family, test, words):
    assert words in faults(request("cured ~ arm", TRIAL, family, test))[f"/test/{next(iter(test))}"]
