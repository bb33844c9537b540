"""A table and a formula give the same answer as the summary that a person would work out from them."""

import json
from collections import Counter

import numpy as np
import pytest

from schemas.data.reducible import TABLE_FORMS
from schemas.wire.codec import dump_json
from schemas.wire.faults import InvalidRequestError
from service.analyses.report import report_on
from service.analyses.run import answer_to, request_for
from service.doubts.review import DOUBTS

GROUPS = {"groups": ["new", "old"]}


def answer(data, name="evidence", **rest):
    return json.loads(dump_json(answer_to(name, request_for(name, {"data": data, **rest}))))


def log_factor(data, **rest):
    return answer(data, confirm=list(DOUBTS), **rest)["comparisons"][0]["log_bayes_factor"]


def fault(data, **rest):
    with pytest.raises(InvalidRequestError) as raised:
        answer(data, **rest)
    return raised.value.faults[0]


def rows_of(seed, subjects=14):
    """Each subject has a row in each arm."""
    rng = np.random.default_rng(seed)
    return [
        {
            "id": f"s{subject}",
            "arm": arm,
            "y": round(rng.normal(arm == "new"), 1),
            "x": round(rng.normal(), 1),
            "z": rng.normal(),
            "won": ["no", "yes"][int(rng.random() < 0.4)],
            "size": "SML"[(subject + rng.integers(2)) % 3],
            "k": int(rng.integers(9)),
            "m": int(rng.integers(1, 9)),
        }
        for subject in range(subjects)
        for arm in ("old", "new")
    ]


def cases(rows):
    def column(name, arm=None):
        return [row[name] for row in rows if arm in (None, row["arm"])]

    def arms(successes, trials):
        return [{"name": arm, "successes": successes(arm), "trials": trials(arm)} for arm in ("new", "old")]

    def flat(two):
        roles = zip(("treatment", "control"), two, strict=True)
        return {f"{role}_{count}": arm[count] for role, arm in roles for count in ("successes", "trials")}

    x, y, z = map(column, "xyz")
    split, both = {"x": column("y", "new"), "y": column("y", "old")}, {"x": x, "y": y}
    inverse = np.linalg.inv(np.corrcoef([x, y, z]))
    partial = {"r": float(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])), "n": len(x), "controls": 1}
    cells, weights = Counter((row["size"], row["arm"]) for row in rows), Counter()
    for row in rows:
        weights[row["size"], row["arm"]] += row["k"]
    crossed, weighted = ([[each[a, b] for b in ("new", "old")] for a in "SML"] for each in (cells, weights))
    trials = arms(lambda arm: column("won", arm).count("yes"), lambda arm: len(column("won", arm)))
    counted = arms(lambda arm: sum(column("k", arm)), lambda arm: sum(column("k", arm) + column("m", arm)))
    by_rows, expected, unequal = {"sampling": "rows"}, {"expected": [1, 2, 3]}, {"variances": "unequal"}
    sizes = {"levels": {"size": list("SML")}}
    return [
        ("t_test", "y ~ arm", GROUPS, split),
        ("t_test", "y ~ arm", GROUPS | unequal, split | unequal),
        ("t_test", "y ~ 1", {"mu": 0.2}, {"x": y, "mu": 0.2}),
        ("t_test", "y ~ arm | id", GROUPS, split | {"paired": True}),
        ("t_test", "Pair(x, y) ~ 1", {}, both | {"paired": True}),
        ("mann_whitney", "y ~ arm", GROUPS, split),
        ("signed_rank", "y ~ 1", {"mu": 0.2}, {"x": y, "mu": 0.2}),
        ("signed_rank", "y ~ arm | id", GROUPS, split),
        ("signed_rank", "Pair(x, y) ~ 1", {}, both),
        ("correlation", "~ x + y", {}, both),
        ("correlation", "~ x + y | z", {}, partial),
        ("kendall", "~ x + y", {}, both),
        ("contingency", "~ size + arm", by_rows, by_rows | {"table": crossed}),
        ("contingency", "k ~ size + arm", by_rows, by_rows | {"table": weighted}),
        ("binomial", "~ won", {}, {"successes": column("won").count("yes"), "trials": len(x)}),
        ("binomial", "k ~ arm", {"success": "new"}, {"successes": sum(column("k", "new")), "trials": sum(column("k"))}),
        ("multinomial", "~ size", sizes | expected, expected | {"counts": list(map(sum, crossed))}),
        ("multinomial", "k ~ size", {}, {"counts": list(map(sum, weighted))}),
        ("two_proportions", "won ~ arm", GROUPS, flat(trials)),
        ("two_proportions", "cbind(k, m) ~ arm", GROUPS, flat(counted)),
        ("proportions", "won ~ arm", {}, {"arms": trials}),
        ("proportions", "cbind(k, m) ~ arm", {}, {"arms": counted}),
    ]


CASES = cases(rows_of(0))


def test_every_type_has_a_case():
    assert {tag for tag, *_ in CASES} == set(TABLE_FORMS)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", range(len(CASES)), ids=[f"{tag}: {formula}" for tag, formula, *_ in CASES])
def test_a_table_in_any_order_gives_the_answer_of_its_summary(case, seed):
    rows = rows_of(seed)
    tag, formula, options, summary = cases(rows)[case]
    test = {} if tag in ("contingency", "multinomial", "proportions") else {"alternative": "greater"}
    untidy = [*rows, dict.fromkeys(rows[0])]
    np.random.default_rng(seed).shuffle(untidy)
    data = {"type": tag, "formula": formula, "table": untidy, **options}
    found = answer(data, test=test, confirm=list(DOUBTS))
    wanted = log_factor({"type": tag, **summary}, test=test)
    assert found["comparisons"][0]["log_bayes_factor"] == pytest.approx(wanted, abs=1e-6)
    assert found["data"]["dropped"] == 1
    assert "table" not in found["data"]
    assert log_factor(found["data"] | {"table": rows}, test=test) == pytest.approx(wanted, abs=1e-6)
    if "groups" in options:
        mirrored = log_factor(data | {"groups": ["old", "new"]}, test={"alternative": "less"})
        assert mirrored == pytest.approx(wanted, abs=2e-5)


def t_test(formula, rows=None, **fields):
    return {"type": "t_test", "formula": formula, "table": rows or rows_of(0), **fields}


@pytest.mark.parametrize(
    "rest",
    [
        {"test": {"alternative": "less"}},
        {"test": {"null_interval": [-0.1, 0.3]}},
        {"test": {"prior": {"type": "normal", "mean": 0.3, "sd": 0.1}}},
        {"given": {"type": "t_test", "t": 2, "n1": 20, "n2": 20}},
    ],
)
def test_a_question_with_a_direction_needs_groups(rest):
    found = fault(t_test("y ~ arm"), **rest)
    assert (found.pointer, found.code) == ("/data/groups", "required")


@pytest.mark.parametrize(
    ("data", "field"),
    [
        (t_test("y ~ size"), "groups"),
        (t_test("y ~ arm", groups=["new", "odd"]), "groups"),
        (t_test("y ~ 1", **GROUPS), "groups"),
        (t_test("y ~ arm + size"), "formula"),
        (t_test("y ~ arm + (1 | id)"), "formula"),
        (t_test("y ~ arm", t=2), "t"),
        (t_test("y ~ 1", variances="equal"), "variances"),
        (t_test("~ arm", type="binomial"), "success"),
        (t_test("~ won", type="binomial", success="maybe"), "success"),
        (t_test("~ size", type="multinomial", expected=[1, 2, 3]), "levels"),
        (t_test("y ~ size", type="multinomial"), "table"),
        (t_test("size ~ arm", type="two_proportions"), "table"),
    ],
)
def test_a_fault_names_its_field(data, field):
    assert fault(data).path[:2] == ("data", field)


def test_an_unpaired_subject_is_counted_and_a_repeated_one_is_refused():
    rows = rows_of(0)
    found = answer(t_test("y ~ arm | id", rows[1:], **GROUPS))
    assert (found["data"]["dropped"], found["data"]["summary"]["n1"]) == (1, 13)
    assert fault(t_test("y ~ arm | id", [*rows, rows[3]])).pointer == "/data/table/28/id"


def test_pairs_taken_for_groups_are_cured_by_the_formula_that_is_offered():
    rows = [{"id": row["id"], "arm": row["arm"], "y": row["y"] + 2 * int(row["id"][1:])} for row in rows_of(0)]
    found = fault(t_test("y ~ arm", rows))
    assert found.code == "independence"
    assert "`y ~ arm | id`" in found.detail
    assert "14 pairs" in answer(t_test("y ~ arm | id", rows))["read_as"]
    assert fault(t_test("y ~ 1", rows)).code == "independence"


def test_doubts_read_the_table():
    values = [6.6, 5.6, 6.3, 5.5, 5.8, 5.9, 6.1]
    assert fault(t_test("y ~ 1", {"y": [*values, 41.8]})).code == "total_row"
    assert fault(t_test("y ~ 1", {"y": [-99, *values]})).code == "missing_code"
    assert answer(t_test("y ~ 1", {"y": [-99, *values]}, missing=[-99]))["data"]["dropped"] == 1
    counts = {"kind": ["a", "b", "c", "Total"], "n": [315, 101, 108, 524]}
    assert fault(t_test("n ~ kind", counts, type="multinomial")).code == "total_row"


def test_the_report_and_the_reading_name_the_direction():
    request = request_for("evidence", {"data": t_test("y ~ arm", **GROUPS), "confirm": ["independence"]})
    found = answer_to("evidence", request)
    assert "y by arm, new less old" in found.read_as
    assert "the effect size (new minus old)" in report_on("evidence", request, found)


def test_tables_serve_as_looks_and_as_pooled_studies():
    rows = [{name: row[name] for name in "xy"} for row in rows_of(0)]
    tables = [t_test("~ x + y", rows[:size], type="kendall") for size in (12, 28)]
    looks = answer_to("sequential", request_for("sequential", {"looks": tables}))
    assert list(looks.sequential.log_bayes_factors) == pytest.approx(list(map(log_factor, tables)))
    assert log_factor({"type": "pooled", "studies": tables[1:]}) == pytest.approx(log_factor(tables[1]))


def test_numbered_subjects_pair_as_named_ones_do():
    numbered = [row | {"id": int(row["id"][1:])} for row in rows_of(0)]
    named = log_factor(t_test("y ~ arm | id"))
    assert log_factor(t_test("y ~ arm | id", numbered)) == named
    assert fault(t_test("y ~ arm | id", [*numbered, numbered[3]])).pointer == "/data/table/28/id"


def test_a_null_in_raw_units_keeps_the_direction():
    found = answer(t_test("y ~ arm | id", **GROUPS), test={"null_value": 0.5, "units": "raw"})
    assert "new less old" in found["read_as"]
    assert found["comparisons"][0]["log_bayes_factor"] == pytest.approx(
        log_factor(t_test("y ~ arm | id", mu=0.5, **GROUPS))
    )


def test_a_report_rounds_what_the_table_gave_and_says_that_ties_count():
    table = {"x": [1, 2, 2, 3, 5, 4, 7], "y": [2, 1, 4, 4, 6, 9, 8]}
    request = request_for("evidence", {"data": t_test("~ x + y", table, type="kendall")})
    text = report_on("evidence", request, answer_to("evidence", request))
    assert "tau-b of 0.65 between x and y in" in text
    assert "allowing for ties" in text


def test_the_blank_end_of_a_shorter_sample_is_no_missing_value():
    table = {"new": [5.1, None, 6.2, 5.5, 6.4, 5.9], "old": [4.2, 5.0, 4.4, 5.3, None, None]}
    wide = {"outcome": "y", "columns": {name: {"arm": name} for name in table}}
    found = answer({"type": "t_test", "table": table, "wide": wide, "formula": "y ~ arm", "variances": "equal"})
    assert found["data"]["dropped"] == 1
    samples = {"type": "t_test", "x": [5.1, 6.2, 5.5, 6.4, 5.9], "y": [4.2, 5.0, 4.4, 5.3], "variances": "equal"}
    assert found["comparisons"][0]["log_bayes_factor"] == pytest.approx(log_factor(samples))
