"""The doubts about totals, codes and the units of priors, and the field `missing`."""

import numpy as np
import pytest

from schemas.wire.faults import InvalidRequestError
from service.analyses.run import request_for
from service.doubts.missing_code import codes_in
from service.doubts.total_row import total_rows

AGE = [24, 30, 53, 39, 37, 23, 48, 46, 31, 55]
SCORE = [6.6, 5.6, 6.3, 5.5, 5.8, 5.9, 5.6, 6.0, 5.8, 6.5]
MEANS = {"type": "t_test", "mean1": 132, "sd1": 15, "n1": 50, "mean2": 124, "sd2": 15, "n2": 50}
UNEVEN = MEANS | {"n1": 10, "sd1": 40}
TRIALS = {"type": "two_proportions", "treatment_trials": 1000, "control_trials": 1000}
DIFFERENCE = TRIALS | {"treatment_successes": 30, "control_successes": 20, "measure": "risk_difference"}
STUDIES = [(0.42, 0.18), (0.11, 0.14), (0.35, 0.21), (0.28, 0.1)]
SCATTERED = [(0.9, 0.1), (0.1, 0.1), (0.5, 0.1), (-0.3, 0.1)]


def raised(request, analysis="evidence"):
    try:
        request_for(analysis, request)
    except InvalidRequestError as error:
        return [(fault.code, fault.pointer) for fault in error.faults]
    return []


def model(**table):
    return {"type": "linear_model", "formula": "score ~ age", "table": table}


def meta(*pairs):
    return {"type": "meta_analysis", "measure": "smd", "studies": [{"estimate": y, "se": se} for y, se in pairs]}


def contingency(table):
    return {"type": "contingency", "sampling": "joint", "table": table}


def arms(*counts):
    return {"type": "proportions", "arms": [{"name": str(k), "successes": k, "trials": n} for k, n in counts]}


@pytest.mark.parametrize(
    ("data", "code", "pointer"),
    [
        ({"type": "t_test", "x": [*SCORE, 59.6], "y": SCORE[:4]}, "total_row", "/data/x/10"),
        ({"type": "signed_rank", "x": [59.6, *SCORE]}, "total_row", "/data/x/0"),
        ({"type": "kendall", "x": [*AGE, 38.6], "y": [*SCORE, 5.96]}, "total_row", "/data/x/10"),
        (model(age=[*AGE, 386], score=[*SCORE, 59.6]), "total_row", "/data/table/score/10"),
        (model(age=[None, *AGE[1:], 362], score=[*SCORE, 59.6]), "total_row", "/data/table/score/10"),
        (contingency([[12, 30], [25, 14], [37, 44]]), "total_row", "/data/table/2"),
        (contingency([[42, 12, 30], [39, 25, 14]]), "total_row", "/data/table"),
        ({"type": "multinomial", "counts": [5, 9, 14], "labels": ["a", "b", "Summe"]}, "total_row", "/data/counts/2"),
        ({"type": "mann_whitney", "counts": [[2, 4, 7, 13], [5, 8, 8, 21]]}, "total_row", "/data/counts"),
        (arms((20, 100), (31, 100), (51, 200)), "total_row", "/data/arms/2"),
        # The weights 1/se² sum to 204.56, and the weighted estimates to 54.51.
        (meta(*STUDIES, (0.27, 0.07)), "total_row", "/data/studies/4"),
        # With equal errors, the random-effects estimate is the mean, and its error is the sd over √4.
        (meta(*SCATTERED, (0.3, 0.26)), "total_row", "/data/studies/4"),
        (meta(*STUDIES, (0.27, 0.07), *SCATTERED), "total_row", "/data/studies/4"),
        ({"type": "t_test", "x": SCORE, "y": [0, 1] * 5 + [None]}, "group_codes", "/data/y"),
        ({"type": "mann_whitney", "x": [1, 1, 1, 2, 2, 2, 3, 3, 3], "y": SCORE[:9]}, "group_codes", "/data/x"),
        (contingency([[1, 2], [2, 2], [2, 1], [1, 1]] * 4), "group_codes", "/data/table"),
        ({"type": "t_test", "x": [*AGE, 999], "y": AGE * 4}, "missing_code", "/data/x"),
        (model(age=[-99, *AGE[1:]], score=SCORE), "missing_code", "/data/table"),
        (model(age=AGE, score=[99, *SCORE[1:]]), "missing_code", "/data/table"),
        (meta((-999, 0.1), *STUDIES), "missing_code", "/data/studies/0/estimate"),
        (arms((20, 1000), (31, 1000)) | {"baseline_mean": 0.02}, "baseline_rate", "/data/baseline_mean"),
    ],
)
def test_a_mistake_in_the_data_raises_its_doubt(data, code, pointer):
    assert raised({"data": data}) == [(code, pointer)]
    assert code not in dict(raised({"data": data, "confirm": [code]}))


@pytest.mark.parametrize(
    "data",
    [
        {"type": "multinomial", "counts": [98, 200, 102], "expected": [1, 2, 1]},
        arms((51, 200), (20, 100), (31, 100)),
        {"type": "t_test", "x": [1, 5, 3, 2, 4, 3]},
        {"type": "t_test", "x": [0, 1] * 10, "y": [1, 1, 1, 0] * 5},
        {"type": "correlation", "x": SCORE, "y": [0, 1] * 5},
        {"type": "t_test", "x": [71, 85, 99, 64, 92, 88, 77]},
    ],
)
def test_a_likely_coincidence_raises_none(data):
    assert raised({"data": data}) == []


def test_a_block_of_summaries_is_found_whole():
    values = np.array([AGE, SCORE], dtype=float).T
    summaries = [[10, 10], values.mean(axis=0).round(2), values.std(axis=0, ddof=1).round(2), [np.nan, 59.6]]
    assert np.flatnonzero(total_rows(np.vstack([values, summaries]))).tolist() == [10, 11, 12, 13]


def test_several_codes_are_named_but_not_a_real_value_like_one():
    assert codes_in(np.array([*AGE, 77, 998, 999, -9999, np.nan])) == [-9999, 998, 999]


@pytest.mark.parametrize("kind", ["t_test", "mann_whitney", "signed_rank", "correlation", "kendall"])
def test_missing_values_count_as_nulls(ask, kind):
    coded = ask({"data": {"type": kind, "x": [999, *AGE], "y": [*AGE[::-1], -99], "missing": [999, -99]}})
    blank = ask({"data": {"type": kind, "x": [None, *AGE], "y": [*AGE[::-1], None]}})
    assert coded["comparisons"] == blank["comparisons"]
    assert coded["data"]["dropped"] == 2


def test_missing_needs_raw_data():
    assert raised({"data": {"type": "correlation", "r": 0.3, "n": 20, "missing": [9]}}) == [
        ("invalid", "/data/missing")
    ]


def test_a_prior_in_other_units_is_doubted_once():
    pooled, prior = {"type": "pooled", "studies": [MEANS, MEANS]}, {"type": "normal", "mean": 8, "sd": 1}
    assert raised({"data": pooled, "test": {"prior": prior}}) == [("raw_prior", "/test/prior/mean")]
    mixture = {"type": "mixture", "components": [{"weight": 1, "prior": prior | {"mean": mean}} for mean in (0, 8)]}
    assert raised({"data": MEANS, "test": {"prior": mixture}}) == [("raw_prior", "/test/prior/components/1/prior/mean")]
    assert raised({"data": {"type": "t_test", "t": 2, "n1": 9}, "test": {"prior": prior}}) == []
    assert raised({"data": DIFFERENCE, "test": {"scale": 5}}) == [("percentage_points", "/test/scale")]


def test_a_planned_study_doubts_its_baseline():
    request = {"study": TRIALS | {"control_rate": 0.02, "baseline_mean": 0.02}}
    assert raised(request, "design") == [("baseline_rate", "/study/baseline_mean")]


def test_the_question_of_variances_follows_the_doubts_everywhere():
    data = {"type": "t_test", "x": [*AGE, 999], "y": AGE * 12}
    assert [code for code, _ in raised({"data": data})] == ["missing_code"]
    assert raised({"data": data, "confirm": ["missing_code"]}) == [("ambiguous", "/data/variances")]
    assert raised({"data": UNEVEN, "confirm": ["ambiguous"]}) == [("invalid", "/confirm/0")]
    assert raised({"data": MEANS, "given": UNEVEN}) == [("ambiguous", "/given/variances")]
    assert raised({"data": {"type": "pooled", "studies": [MEANS, UNEVEN]}}) == [
        ("ambiguous", "/data/studies/1/variances")
    ]
    assert raised({"looks": [UNEVEN, MEANS]}, "sequential") == [("ambiguous", "/looks/0/variances")]


def test_general_faults_have_codes():
    assert raised({"data": {"type": "binomial", "successes": 5.7, "trails": 50}}) == [
        ("invalid", "/data/successes"),
        ("required", "/data/trials"),
        ("unknown_field", "/data/trails"),
    ]
    assert raised({"data": {"type": "signed_rank", "x": [1] * 10_001}}) == [("too_large", "/data/x")]
    with pytest.raises(InvalidRequestError, match=r"\[required\]$"):
        request_for("evidence", {})
