"""A table that could mean two things is refused, and one that can mean only one says how it was read."""

import pytest
from pytest import approx

# Of t = 2.1 under the default prior, with two groups of 20 and with 40 pairs.
TWO_GROUPS, PAIRED = approx(0.52784335, abs=1e-7), approx(0.20298065, abs=1e-7)
RATE_TEST = 'null_value=2&prior={"type":"gamma","shape":2,"rate":1}'


@pytest.mark.parametrize(
    ("table", "query", "log_factor", "read_as"),
    [
        ("t,df,N\n2.1,38,40\n", "", TWO_GROUPS, "two_groups, 20 and 20"),
        ("t,df,N\n2.1,39,40\n", "", PAIRED, "one_sample, 40"),
        ("t,N\n2.1,40\n", "set.design=paired", PAIRED, "paired, 40 pairs"),
        ("t\n2.1\n", "set.n1=20&set.n2=20", TWO_GROUPS, "two_groups, 20 and 20"),
        ("t,N,Design\n2.1,40,Two groups\n", "", TWO_GROUPS, "two_groups, 20 and 20"),
        ("t,N,paired\n2.1,40,yes\n", "", PAIRED, "paired, 40 pairs"),
        ("t,N,design\n2.1,40,RCT\n", "set.design=between&column.design=", TWO_GROUPS, "two_groups, 20 and 20"),
        ("t,n1,control\n2.1,20,20\n", "column.n2=control", TWO_GROUPS, "two_groups, 20 and 20"),
        ("t,n1,year\n2.1,40,1999\n", "column.year=", PAIRED, "one_sample, 40"),
        ("t,n1,year\n2.1,40,1999\n", "set.design=one_sample", PAIRED, "one_sample, 40"),
        ('"","t","n1"\n"1",2.1,40\n', "", PAIRED, "one_sample, 40"),
        ("t,n1,Scale\n2.1,40,BDI\n", "column.scale=", PAIRED, "one_sample, 40"),
        ('\ufeff"n2","t","n1"\n20,2.1,20\n', "encoding=utf-8", TWO_GROUPS, "two_groups, 20 and 20"),
    ],
)
def test_a_table_with_one_meaning(rows, table, query, log_factor, read_as):
    (row,) = rows(table, query)
    assert (row["log_bayes_factor"], row["read_as"]) == (log_factor, f"t_test, {read_as}")


@pytest.mark.parametrize(
    ("kind", "table", "query", "words"),
    [
        ("t_test", "t,N\n2.1,40\n", "", "one group or two"),
        ("t_test", "t,n1\n2.1,40\n", "set.design=two_groups", "`n2`"),
        ("t_test", "mean1,sd1,n1,mean_control\n5.9,1.2,14,4.8\n", "", "numbers in 'mean_control'"),
        ("t_test", "t,n1,control\n" + "2,9,NA\n" * 500 + "2,9,9\n", "", "numbers in 'control'"),
        ("t_test", "mean1,se1,n1\n5.9,1.2,14\n", "", "As for 'se1'"),
        ("t_test", "mean1,sd1,n1\n5.9,1.2,14\n", "null_interval=-3,3", "units"),
        ("t_test", "t,n1,Alternative\n2,9,less\n", "", "column.alternative="),
        ("t_test", "t,n1\n2,9\n", "design=paired", "`set.design`"),
        ("t_test", "t,n1\n2,9\n", "sheet=Data", "Only an .xlsx"),
        ("t_test", "id,t,n1,n2\na,2.1,20,22\n\nid,n1,n2,t\nb,30,32,2\n", "", "Line 4 is a second header"),
        ("poisson", "events,person_years\n14,4.5\n", RATE_TEST, "`exposure`"),
        ("binomial", "successes,trials,null_value\n30,100,0.25\n", "", "each row's `null_value`"),
    ],
)
def test_a_table_that_leaves_the_question_open(send, kind, table, query, words):
    response = send(table, query, kind)
    assert (response.status_code, words in response.json["detail"]) == (422, True), response.json


@pytest.mark.parametrize(
    ("kind", "table", "query", "column"),
    [
        ("poisson", "events,exposure\n14,4.5\n14,NA\n", RATE_TEST, "exposure"),
        ("t_test", "t,n1,n2,paired\n2,9,9,no\n2,9,9,WAHR\n", "", "paired"),
        ("t_test", "t,n,design\n2,9,within\n2,9,crossed\n", "", "design"),
        ("t_test", "mean1,sd1,n1,mean2,sd2,n2\n5,1,9,4,1,9\n5,1,9,,,\n", "", "mean2"),
        ("binomial", "successes\ttrials\n1\t3\n1\t3.000\n", "", "trials"),
    ],
)
def test_a_row_that_leaves_it_open(rows, kind, table, query, column):
    good, bad = rows(table, query, kind=kind)
    assert (good["problem"], bad["log_bayes_factor"], bad["read_as"]) == (None, None, None)
    assert bad["problem"].startswith(f"Column '{column}'")


@pytest.mark.parametrize(
    ("kind", "table", "is_answered"),
    [
        ("correlation", "id,r,n\na,0.13,31\nb,0.22,44\nc,0.17,28\nTotal,0.52,103\n", False),
        ("correlation", "id,r,n\na,0.1,30\nb,0.2,40\nc,0.3,70\n", True),
        ("correlation", "id,r,n\na,0.1,30\nb,0.2,30\nTotal score,0.3,30\n", True),
        ("binomial", "id,successes,trials\na,1,30\nb,2,40\nTotal,3,70\n", True),
    ],
)
def test_a_row_of_totals_is_answered_only_where_sums_are_data(rows, kind, table, is_answered):
    *studies, last = (row["problem_code"] for row in rows(table, kind=kind))
    assert (set(studies), last) == ({None}, None if is_answered else "total_row")


def test_raw_units_follow_each_rows_spread(ask, rows):
    found = rows("mean1,sd1,n1,mean2,sd2,n2\n132,15,40,124,15,40\n3,4,9,2,5,9\n", "null_interval=-3,3&units=raw")
    for row in found:
        data = {"type": "t_test", **dict(list(row.items())[:6])}
        single = ask({"data": data, "test": {"null_interval": [-3, 3], "units": "raw"}})
        assert row["log_bayes_factor"] == approx(single["comparisons"][0]["log_bayes_factor"], abs=1e-9)


def test_columns_that_make_no_form_pass_through(send):
    answer = send("estimate,se,n1,n2\n1,0.5,9,9\n", "scale=1", "estimate", headers={"Accept": "application/json"}).json
    assert (answer["columns"]["passed_through"], answer["failed"]) == (["n1", "n2"], 0)
