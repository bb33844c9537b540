"""Studies as they are published, with moderators and clusters: in JSON, in extraction sheets and over looks.

The studies are made up. Their estimates and variances are from `escalc` in metafor, with `drop00 = TRUE`.
"""

import math

import numpy as np
import pytest

COUNTS = ("treatment_successes", "treatment_trials", "control_successes", "control_trials")
MEANS = ("mean1", "sd1", "n1", "mean2", "sd2", "n2")
RATIO = ("ratio", "ci_lower", "ci_upper")
TABLES = [(12, 80, 23, 77), (0, 31, 4, 29), (20, 20, 14, 22), (0, 25, 0, 24), (15, 15, 18, 18)]
MOMENTS = [(24.1, 5.2, 40, 21.3, 6.6, 31), (3, 1, 2, 5.5, 2, 3)]
RATIOS = [(0.45, 0.21, 0.96), (0.62, 0.39, 0.99), (1.2, 0.8, 1.8)]
OR = "log_odds_ratio"


def studies(fields, rows):
    return [dict(zip(fields, row, strict=True)) for row in rows]


def meta(studies, measure=OR, **more):
    return {"data": {"type": "meta_analysis", "measure": measure, "studies": studies, **more}}


def review(**columns):
    plain = {"yi": [0.1, 0.35, 0.2, 0.6, -0.1, 0.4], "vi": [0.02, 0.03, 0.05, 0.04, 0.06, 0.025]} | columns
    return studies(plain, zip(*plain.values(), strict=True))


def sheet(header, rows, layout=None):
    layout = layout or ",".join(["{}"] * len(rows[0]))
    return "\n".join([header, *(layout.format(*row) for row in rows)])


@pytest.fixture
def send(client):
    def send(text, measure=OR, **query):
        query = {"type": "meta_analysis", "measure": measure} | query
        return client.post("/v1/evidence", query_string=query, data=text, content_type="text/csv").json

    return send


@pytest.fixture
def error(client):
    return lambda request: client.post("/v1/evidence", json=request).json["errors"][0]


@pytest.mark.parametrize(
    ("measure", "given", "expected"),
    [
        (
            OR,
            studies(COUNTS, TABLES),
            [(-0.881111224753, 0.160035995074), (-2.408533671, 2.29318394024), (3.17948958077, 2.23539306387)],
        ),
        (
            "log_risk_ratio",
            studies(COUNTS, TABLES),
            [(-0.688808778961, 0.101324581216), (-2.26176309847, 2.15763888889), (0.437248014924, 0.0266486965576)],
        ),
        ("smd", studies(MEANS, MOMENTS), [(0.473407106711, 0.0588363341547), (-1.04442844776, 0.942416411583)]),
        ("mean_difference", studies(MEANS, MOMENTS), [(2.8, 2.08116129032), (-2.5, 1.83333333333)]),
        (
            "log_hazard_ratio",
            [
                {"ratio": 2, "ci_lower": 1, "ci_upper": 4},
                {"estimate": -0.2, "ci_lower": -0.5, "ci_upper": 0.1, "ci_level": 0.9},
            ],
            [(math.log(2), (math.log(2) / 1.95996398454) ** 2), (-0.2, (0.3 / 1.64485362695) ** 2)],
        ),
    ],
)
def test_each_form_gives_its_estimate_and_variance(ask, measure, given, expected):
    found = [(each["estimate"], each["se"] ** 2) for each in ask(meta(given, measure), "posterior")["studies"]]
    assert np.array(found) == pytest.approx(np.array(expected), rel=1e-10)


def test_the_answer_counts_what_was_left_out_and_can_be_sent_again(ask):
    given = studies((*COUNTS, "dose"), [(*row, dose) for row, dose in zip(TABLES, [5, 20, 40, None, 5], strict=True)])
    answer = ask(meta(given, moderators=["dose"]))
    assert answer["data"]["dropped"] == 2
    assert all(words in answer["read_as"] for words in ("3 studies", "2 more left out", "each cell of 2"))
    assert ask({"data": answer["data"]}) == answer


def test_a_mean_difference_has_the_pooled_sd_as_its_unit(ask):
    request = meta(studies(MEANS, MOMENTS), "mean_difference")
    pooled = math.sqrt((39 * 5.2**2 + 30 * 6.6**2 + 1 + 2 * 4) / 72)
    assert ask(request)["hypotheses"][1]["prior"]["scale"] == pytest.approx(pooled / math.sqrt(2))
    assert ask(request | {"test": {"unit": 3}})["hypotheses"][1]["prior"]["scale"] == pytest.approx(3 / math.sqrt(2))


@pytest.mark.parametrize(
    ("study", "measure", "words"),
    [
        ({"ratio": 1.9, "ci_lower": 0.5, "ci_upper": 1.5}, OR, "does not hold"),
        ({"ratio": 1.3, "ci_lower": 0.5, "ci_upper": 1.51}, OR, "middle of its interval"),
        ({"estimate": 0.45, "ci_lower": 0.21, "ci_upper": 0.96}, OR, "give it as `ratio`"),
        (studies(COUNTS, [(90, 80, 3, 70)])[0], OR, "more events (90) than participants (80)"),
        (studies(COUNTS, TABLES)[0], "log_hazard_ratio", "`log_odds_ratio` or `log_risk_ratio`"),
        (studies(MEANS, [(1, 0, 5, 2, 0, 5)])[0], "smd", "Both standard deviations"),
        ({"yi": 0.1, "vi": 0.1, "dose": 3}, "smd", "list it in `moderators`"),
    ],
)
def test_a_fault_names_the_study_and_the_cure(error, study, measure, words):
    detail = error(meta([study | {"label": "Lee"}], measure))["detail"]
    assert "'Lee'" in detail
    assert words in detail


@pytest.mark.parametrize(
    ("values", "more", "levels"),
    [
        ([1999, 2001, 2001, 2005, 1999, 2005], {}, None),
        ([1, 0, 1, 1, 0, 0], {}, ["0", "1"]),
        (["yes", "no", "yes", "no", "no", "no"], {}, ["no", "yes"]),
        ([3, 1, 2, 1, 2, 3], {"factors": ["x"]}, ["1", "2", "3"]),
        ([3, 1, 2, 1, 2, 3], {"covariates": ["x"]}, None),
        (list("bcabca"), {"levels": {"x": ["a", "b", "c"]}}, ["a", "b", "c"]),
    ],
)
def test_a_moderator_has_one_role_in_json_and_in_a_file(ask, send, values, more, levels):
    rows = review(x=values)
    answer = ask(meta(rows, "smd", moderators=["x"], **more))
    assert answer["data"].get("levels", {}).get("x") == levels
    if "levels" not in more:
        text = sheet("yi,vi,X", [[*row.values()] for row in rows])
        assert send(text, "smd", moderators="x", **dict.fromkeys(more, "x")) == answer


@pytest.mark.parametrize(
    ("values", "code", "words"),
    [
        ([3, 1, 2, 1, 2, 3], "ambiguous", "`covariates`"),
        ([10, 20, None, 15, 12, 30], "required", "Study 3 has no value"),
        (["a", "b", "NA", "a", "b", "a"], "required", "Study 3 has no value"),
        (["a"] * 6, "invalid", "constant"),
        (["a", "b", "A", "a", "b", "a"], "ambiguous", "one level or two"),
        ([10, 20, "1O", 15, 12, 30], "unreadable", "not a number"),
        ([10, 20, -99, 15, 12, 30], "missing_code", "Study 3"),
    ],
)
def test_a_moderator_that_cannot_be_used(error, values, code, words):
    found = error(meta(review(x=values), "smd", moderators=["x"]))
    assert (found["code"], words in found["detail"]) == (code, True)


def test_the_limits_of_clusters_and_bias(error):
    bias = {"publication_bias": "positive"}
    assert error(meta(review(cluster=list("aabbcc")), **bias))["pointer"] == "/data/publication_bias"
    assert error(meta(review(), moderators=list("wxyz"), **bias))["code"] == "too_large"
    assert error(meta(review(cluster=[1, 1, None, 2, 3, 3])))["pointer"] == "/data/studies/2/cluster"
    assert error(meta(review(cluster=["Lab A", "lab a", *"bbcc"])))["code"] == "ambiguous"


def test_repeated_labels_and_labs_ask_for_clusters(ask, error, send):
    assert "`cluster`" in error(meta(review(label=list("aabbcc"))))["detail"]
    answer = ask(meta(review(cluster=list("aabbcc"), label=list("aabbcc"))))
    text = sheet("yi,vi,Lab", [[*row.values()] for row in review(lab=list("aabbcc"))])
    assert "`cluster=Lab`" in send(text)["errors"][0]["detail"]
    assert send(text, confirm="independence")["confirmed"] == ["independence"]
    assert send(text, cluster="lab") == send(text, **{"column.cluster": "Lab"})
    assert send(text, cluster="lab")["comparisons"] == answer["comparisons"]


def test_a_name_that_repeats_in_other_years_is_another_study(send):
    answer = send("study,year,yi,vi\nLee,1990,0.1,0.1\nLee,1995,0.3,0.2\nChen,1995,0,0.1")
    assert [each["label"] for each in answer["data"]["studies"]] == ["Lee 1990", "Lee 1995", "Chen 1995"]


@pytest.mark.parametrize(
    ("fields", "rows", "header", "layout"),
    [
        (RATIO, RATIOS, "OR,95% CI lower,95% CI upper", None),
        (RATIO, RATIOS, "or,or.lb,or.ub", None),
        (RATIO, RATIOS, "Odds ratio,95% CI", "{},{} to {}"),
        (RATIO, RATIOS, "OR (95% CI),Notes", '"{} [{}, {}]",'),
        (COUNTS, TABLES, "ai,n1i,ci,n2i", None),
        (COUNTS, TABLES, "event.e,n.e,event.c,n.c", None),
        (COUNTS, TABLES, "Events (treatment),Total (treatment),Events (control),Total (control)", None),
        (COUNTS, TABLES, "Placebo deaths,Placebo N,Intervention deaths,Intervention N", "{2},{3},{0},{1}"),
        (COUNTS, TABLES, "Treatment n/N,Control n/N", "{}/{},{}/{}"),
        (MEANS, MOMENTS, "m1i,sd1i,n1i,m2i,sd2i,n2i", None),
        (MEANS, MOMENTS, "mean.e,sd.e,n.e,mean.c,sd.c,n.c", None),
        (MEANS, MOMENTS, "Treatment mean (SD),Treatment n,Control mean (SD),Control n", "{} ({}),{},{} ± {},{}"),
    ],
)
def test_an_extraction_sheet_equals_its_json(ask, send, fields, rows, header, layout):
    measure = "smd" if fields is MEANS else OR
    assert send(sheet(header, rows, layout), measure) == ask(meta(studies(fields, rows), measure))


def test_a_sheet_may_mix_forms_count_non_events_and_state_a_level(ask, send):
    text = "ai,bi,ci,di,OR,Lower 90% CI,Upper 90% CI\n12,68,23,54,,,\nNR,NR,NR,NR,0.62,0.39,0.99"
    given = [*studies(COUNTS, TABLES[:1]), *studies((*RATIO, "ci_level"), [(*RATIOS[1], 0.9)])]
    assert send(text, missing="NR") == ask(meta(given, missing="NR"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("OR,Adjusted OR,lower,upper\n0.5,0.45,0.21,0.96", ("'OR'", "'Adjusted OR'")),
        ("RR,lower,upper\n0.45,0.21,0.96", ("log_risk_ratio", OR)),
        ("OR,SE\n0.45,0.3", ("'SE'", "its log")),
        ("Study,Events,Total,Events,Total\nA,12,80,23,77", ("Columns 2 and 4",)),
        ("Study,n (treatment),N (treatment),n (control),N (control)\nA,12,80,23,77", ("Columns 2 and 3",)),
    ],
)
def test_a_header_with_two_meanings_is_asked_about(send, text, names):
    (found,) = send(text)["errors"]
    assert found["code"] == "ambiguous"
    assert all(name in found["detail"] for name in names)


def test_counts_and_a_ratio_that_differ_have_cures_that_work(ask, send):
    text = "Treatment n/N,Control n/N,OR,95% CI\n12/80,23/77,0.62,0.39-0.99"
    cures = send(text)["errors"][0]["detail"].split("`")[1::2]
    for cure, given in zip(cures, (studies(COUNTS, TABLES[:1]), studies(RATIO, RATIOS[1:2])), strict=True):
        assert send(text, **dict(each.split("=") for each in cure.split("&"))) == ask(meta(given))


@pytest.mark.parametrize(
    ("given", "code", "pointer"),
    [
        (studies(COUNTS, [*TABLES[:4], (32, 156, 41, 152)]), "total_row", "/data/studies/4"),
        (studies(COUNTS, [*TABLES[:2], (12, 111, 27, 106), TABLES[2]]), "total_row", "/data/studies/2"),
        (studies(RATIO, [*RATIOS, (0.82, 0.62, 1.09)]), "total_row", "/data/studies/3"),
        (studies(COUNTS, [*TABLES[:3], (3, 9999, 5, 40)]), "missing_code", "/data/studies/3/treatment_trials"),
        (studies(("estimate", *RATIO[1:]), [(0.5, 0.45, 0.55), (0.4, 0.35, 0.46)]), "log_scale", "/data/studies"),
        (studies(RATIO, [(1.02, 1.01, 1.03), (1.03, 1.01, 1.05)]), "per_unit", "/test/scale"),
    ],
)
def test_the_doubts_cover_every_form(error, given, code, pointer):
    found = error(meta(given))
    assert (found["code"], found["pointer"]) == (code, pointer)


@pytest.mark.parametrize(
    ("columns", "more"),
    [
        ({"x": list("aaabbc"), "year": [1990, 1990, 1990, 1995, 2000, 2003]}, {"moderators": ["x", "year"]}),
        ({"cluster": list("aaabbc")}, {}),
        ({"x": list("aaabbc")}, {"moderators": ["x"], "publication_bias": "positive"}),
    ],
)
def test_each_look_is_the_review_so_far(ask, columns, more):
    """A moderator that is still constant explains nothing."""
    looks = [meta(review(**columns)[:size], "smd", **more)["data"] for size in (3, 6)]
    first = looks[0]
    if "moderators" in more:
        first = meta(review()[:3], "smd", publication_bias=more.get("publication_bias"))["data"]
    expected = [ask({"data": data})["comparisons"][0]["log_bayes_factor"] for data in (first, looks[1])]
    assert ask({"looks": looks}, "sequential")["sequential"]["log_bayes_factors"] == pytest.approx(expected, abs=5e-3)


def test_every_look_has_the_same_design(faults):
    looks = [meta(review()[:3])["data"], meta(review(cluster=list("aabbcc")))["data"]]
    assert "/looks/1" in faults({"looks": looks}, "sequential")
