"""Each cure is applied as a program would apply it. The answer must be that of a request written without the fault."""

import math
import re
from copy import deepcopy

import pytest

from service.doubts.review import DOUBTS

SCORE = [6.6, 5.6, 6.3, 5.5, 5.8, 5.9, 5.6, 6.0, 5.8, 6.5, 7.1, 6.2]
AGE = [24, 30, 53, 39, 37, 23, 48, 46, 31, 55, 61, 28]
ARM = ["old"] * 6 + ["new"] * 6
MEANS = {"type": "t_test", "mean1": 132, "sd1": 15, "n1": 50, "mean2": 124, "sd2": 15, "n2": 50}
RATIO = {"type": "estimate", "ratio": 0.81, "ci_lower": 0.67, "ci_upper": 0.98}
MICE = DOUBTS["independence"].example["data"]["table"]
STUDIES = [{"yi": y, "vi": v} for y, v in ((0.42, 0.03), (0.11, 0.02), (0.35, 0.04), (0.28, 0.01))]


def merged(document, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    fields = dict(document) if isinstance(document, dict) else {}
    for key, value in patch.items():
        if value is None:
            fields.pop(key, None)
        else:
            fields[key] = merged(fields.get(key), value)
    return fields


def cured(request, cure):
    request = merged(deepcopy(request), cure.get("patch", {}))
    if rows := cure.get("rows"):

        def kept(items):
            return [item for row, item in enumerate(items) if row not in rows]

        key = "studies" if "studies" in request["data"] else "table"
        table = request["data"][key]
        request["data"][key] = kept(table) if isinstance(table, list) else {k: kept(v) for k, v in table.items()}
    return request


def of(data, **rest):
    return {"data": data, **rest}


def with_data(request, **fields):
    return request | {"data": request["data"] | fields}


def varied(request, *changes):
    """A case whose clean requests each differ in some fields of the data."""
    return request, *(with_data(request, **each) for each in changes)


def model(formula, **table):
    return of({"type": "linear_model", "formula": formula, "table": table})


def meta(studies, measure="smd"):
    return of({"type": "meta_analysis", "measure": measure, "studies": studies})


def example(code):
    return DOUBTS[code].example


def with_test(request, *changes):
    return request, *(request | {"test": request["test"] | each} for each in changes)


NONE, SOME = example("null_ratio")["hypotheses"]
BY_GROUP = {"y": example("group_codes")["data"]["x"], "g": example("group_codes")["data"]["y"]}
TWO_GROUPS = {"type": "t_test", "formula": "score ~ arm", "table": {"score": SCORE, "arm": ARM}}
PAIRS = {"y": [10, 20, 30, 40, 50, 60, 11, 22, 31, 43, 51, 62], "arm": ARM, "id": [*range(6)] * 2}

# The faulty request, and then the clean request for each of its first fault's cures.
CASES = {
    "alpha_as_level": varied(example("alpha_as_level"), {"ci_level": 0.95}),
    "baseline_rate": varied(example("baseline_rate"), {"baseline_mean": -math.log(49)}),
    "dispersion": varied(example("dispersion"), {"family": "negative_binomial"}),
    "group_codes": (example("group_codes"), of({"type": "t_test", "formula": "y ~ g", "table": BY_GROUP})),
    "independence": varied(example("independence"), {"formula": "size ~ diet + (1 | mouse)"}),
    "log_scale": (example("log_scale"),),
    "missing_code": varied(example("missing_code"), {"x": [44, 52, 38, 47, 61, 55], "y": [39, 54, 52, 60, 41, 48]}),
    "null_ratio": (
        example("null_ratio"),
        of(RATIO, hypotheses=[NONE | {"prior": {"type": "point", "value": 0}}, SOME]),
    ),
    "per_unit": (example("per_unit"),),
    "percentage_points": with_test(example("percentage_points"), {"scale": 0.05}),
    "random_slopes": varied(example("random_slopes"), {"formula": "time ~ cue + (1 + cue | id)"}),
    "raw_prior": (example("raw_prior"),),
    "total_row": varied(example("total_row"), {"x": example("total_row")["data"]["x"][:-1]}),
    "a total under a table": (
        model("score ~ age", score=[*SCORE, 72.9], age=[*AGE, 475]),
        model("score ~ age", score=SCORE, age=AGE),
    ),
    "a total under pairs": varied(
        of({"type": "correlation", "x": [*SCORE, 72.9], "y": [*AGE, 475]}), {"x": SCORE, "y": AGE}
    ),
    "a total column": varied(
        of({"type": "contingency", "sampling": "joint", "table": [[12, 30, 42], [25, 14, 39]]}),
        {"table": [[12, 30], [25, 14]]},
    ),
    "a total among counts": varied(
        of({"type": "multinomial", "counts": [14, 27, 41], "labels": ["a", "b", "all"]}),
        {"counts": [14, 27], "labels": ["a", "b"]},
    ),
    "a second code": varied(
        with_data(model("score ~ age", score=SCORE, age=[*AGE[:-2], -1, 999]), missing=-1), {"missing": [-1, 999]}
    ),
    "a code in a pooled study": (
        of({"type": "pooled", "studies": [{"type": "t_test", "x": SCORE}, {"type": "t_test", "x": [*AGE, -999]}]}),
        of({"type": "pooled", "studies": [{"type": "t_test", "x": SCORE}, {"type": "t_test", "x": AGE}]}),
    ),
    "a t test of nested rows": (
        of({"type": "t_test", "formula": "size ~ diet", "table": MICE, "variances": "equal"}, test={"scale": 1}),
        model("size ~ diet + (1 | mouse)", **MICE),
    ),
    "a t test of pairs": varied(
        of({"type": "t_test", "formula": "y ~ arm", "table": PAIRS}), {"formula": "y ~ arm | id"}
    ),
    "ratios as estimates": tuple(
        meta(
            [{name: each, "ci_lower": each * 0.95, "ci_upper": each / 0.95} for each in (0.9, 1.3, 1.6)],
            "log_odds_ratio",
        )
        for name in ("estimate", "ratio")
    ),
    "a ratio as an estimate": (
        of({"type": "estimate", "estimate": 2.01, "ci_lower": 1.02, "ci_upper": 3.96}),
        of({"type": "estimate", "ratio": 2.01, "ci_lower": 1.02, "ci_upper": 3.96}),
    ),
    "ratios near the middle of their intervals": tuple(
        meta(
            [
                {name: each, "ci_lower": round(each - 0.1, 1), "ci_upper": round(each + 0.1, 1)}
                for each in (0.9, 1.3, 1.6)
            ],
            "log_odds_ratio",
        )
        for name in ("estimate", "ratio")
    ),
    "repeated labels": (
        meta([each | {"label": name} for each, name in zip(STUDIES, "AaBC", strict=True)]),
        meta([each | {"cluster": name} for each, name in zip(STUDIES, "1123", strict=True)]),
    ),
    "design": varied(
        of({"type": "t_test", "t": 2.1, "df": 38}),
        *({"design": each} for each in ("two_groups", "paired", "one_sample")),
    ),
    "the design of an F": varied(
        of({"type": "reported", "text": "F(2, 38) = 4.1"}), {"design": "between"}, {"design": "within"}
    ),
    "a p that does not fit": varied(
        of({"type": "reported", "text": "t(38) = 2.1, p = .4", "design": "paired"}), {"text": "t(38) = 2.1"}
    ),
    "units": with_test(of(MEANS, test={"null_interval": [-0.2, 0.2]}), {"units": "sd"}, {"units": "raw"}),
    "ratios or logs": with_test(of(RATIO, test={"null_value": 1.2}), {"units": "raw"}, {"units": "log"}),
    "variances": varied(of(MEANS | {"n1": 10, "sd1": 40}), {"variances": "unequal"}, {"variances": "equal"}),
    "family": varied(
        model("y ~ age", y=[0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0], age=AGE),
        {"family": "binomial"},
        {"family": "gaussian"},
    ),
    "success": varied(
        of(
            {"type": "binomial", "formula": "~ side", "table": {"side": ["left"] * 9 + ["right"] * 3}},
            test={"null_value": 0.3},
        ),
        {"success": "left"},
        {"success": "right"},
    ),
    "direction": varied(
        of(TWO_GROUPS, test={"alternative": "greater"}), {"groups": ["old", "new"]}, {"groups": ["new", "old"]}
    ),
    "three groups": varied(
        of(TWO_GROUPS | {"table": {"score": SCORE, "arm": [*"abc"] * 4}, "variances": "equal"}),
        *({"groups": [*pair]} for pair in ("ab", "ac", "bc")),
    ),
    "factor or covariate": varied(
        with_data(model("score ~ dose + arm", score=SCORE, dose=[1, 2, 3] * 4, arm=ARM), factors=["arm"]),
        {"factors": ["arm", "dose"]},
        {"covariates": ["dose"]},
    ),
    "level or gap": varied(
        with_data(model("score ~ dose", score=SCORE, dose=[10, 20, "none"] * 4), variances="equal"),
        {"factors": ["dose"]},
        {"missing": ["none"]},
    ),
    "an exposure as an offset": varied(
        with_data(model("n ~ arm + offset(days)", n=[2, 3, 4, 3, 2, 3] * 2, arm=ARM, days=AGE), family="poisson"),
        {"formula": "n ~ arm + offset(log(days))"},
    ),
}


def factors_in(answer):
    return [each["log_bayes_factor"] for each in answer["comparisons"]]


def test_every_example_is_a_case():
    assert {code for code, doubt in DOUBTS.items() if doubt.example} <= CASES.keys()


@pytest.mark.parametrize("name", CASES)
def test_each_cure_gives_the_answer_of_the_clean_request(client, ask, name):
    faulty, *clean = CASES[name]
    fault = client.post("/v1/evidence", json=faulty).json["errors"][0]
    cures = fault.get("cures", [])
    assert fault["is_doubt"] == (fault["code"] in DOUBTS)
    assert not re.search(r"[`_{\[=~]", " ".join([fault["question"], *(cure["label"] for cure in cures)]))
    for cure, request in zip(cures, clean, strict=True):
        assert factors_in(ask(cured(faulty, cure))) == pytest.approx(factors_in(ask(request)), abs=1e-9)


def test_no_mixed_model_is_offered_that_would_bring_back_a_group_that_was_left_out(client):
    table = {name: [*column, *column[:4]] for name, column in MICE.items()} | {"diet": MICE["diet"] + ["other"] * 4}
    data = {"type": "t_test", "formula": "size ~ diet", "table": table, "groups": ["rich", "plain"]}
    (fault,) = client.post("/v1/evidence", json=of(data)).json["errors"]
    assert fault["code"] == "independence" and "cures" not in fault


def post_file(client, path, text, **query):
    query = {name: value for name, value in query.items() if value is not None}
    return client.post(path, data=text, content_type="text/csv", query_string=query).json


def test_a_file_is_cured_in_its_query(client, ask):
    rows = zip(SCORE, [*AGE[:-2], -1, 999], strict=True)
    text = "score,age\n" + "".join(f"{score},{age}\n" for score, age in rows)
    query = {"formula": "score ~ age", "missing": "-1"}
    (cure,) = post_file(client, "/v1/evidence", text, **query)["errors"][0]["cures"]
    answer = post_file(client, "/v1/evidence", text, **query | cure["query"])
    assert factors_in(answer) == pytest.approx(factors_in(ask(model("score ~ age", score=SCORE[:-2], age=AGE[:-2]))))


def test_each_decimal_mark_is_offered(client):
    text = "a\tb\n1,250\tx\n2,500\ty\n"
    cures = post_file(client, "/v1/table", text, separator="tab")["columns"][0]["problems"][0]["cures"]
    tables = [post_file(client, "/v1/table", text, separator="tab", **cure["query"]) for cure in cures]
    assert [table["columns"][0]["values"] for table in tables] == [[1250, 2500], [1.25, 2.5]]


def test_a_row_of_a_preview_is_cured_for_every_row(client, ask):
    text, query = 'text,n\n"t(38) = 2.1, p = .4",40\n', {"type": "reported"}
    (cure,) = post_file(client, "/v1/batch/preview", text, **query)["bad_rows"][0]["errors"][0]["cures"]
    (row,) = post_file(client, "/v1/batch/preview", text, **query | cure["query"])["good_rows"]
    assert [row["log_bayes_factor"]] == pytest.approx(
        factors_in(ask(of({"type": "t_test", "t": 2.1, "n1": 20, "n2": 20})))
    )


@pytest.mark.parametrize(
    ("text", "query", "sizes"),
    [
        ("t,n1,N1\n2,20,30\n", {"set.design": "one_sample"}, [20, 30]),
        ("t,n1\n2,20\n", {"set.n1": "30"}, [20, 30]),
        ("t,n1,scale\n2,20,1\n", {}, [20]),
        ("t,n1,year\n2,20,2019\n", {}, [20]),
    ],
)
def test_the_columns_of_a_batch_are_settled_in_its_query(client, text, query, sizes):
    query = query | {"type": "t_test"}
    cures = post_file(client, "/v1/batch/preview", text, **query)["errors"][0]["cures"]
    for cure, size in zip(cures, sizes, strict=True):
        (row,) = post_file(client, "/v1/batch/preview", text, **query | cure["query"])["good_rows"]
        assert row["read_as"] == f"t_test, one_sample, {size}"


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        ({"mean1": "high"}, "Give a number, not 'high'."),
        ({"mean1": 1e200}, "Give a number of at most 1e100, not 1e+200."),
        ({"mean1": -1e200}, "Give a number of at least -1e100, not -1e+200."),
        ({"n1": 2.5}, "Give a whole number of 1 or more, not 2.5."),
    ],
)
def test_a_guard_against_overflow_is_named_only_when_it_is_broken(client, change, detail):
    assert client.post("/v1/evidence", json=of(MEANS | change)).json["errors"][0]["detail"] == detail
