"""The Python client, against real servers."""

import math
import pickle
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import bayesevidence as be
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bayesevidence.observations import prepared
from distributed import Client as Scheduler
from distributed import as_completed

from benchmarks.cluster import cluster
from benchmarks.harness import free_port, service

T_TEST = {"type": "t_test", "t": 2.8, "n1": 40, "n2": 40}


@pytest.fixture
def client(url):
    with be.Client(url) as client:
        yield client


def studies(count):
    rng = np.random.default_rng(4)
    return pd.DataFrame({"t": rng.normal(0, 2, count), "n1": rng.integers(5, 99, count), "n2": 30})


def observations():
    rng = np.random.default_rng(5)
    dose = np.tile([1, 2, 4], 10)
    return pd.DataFrame({"y": rng.normal(dose / 2), "z": rng.normal(size=30), "dose": pd.Categorical(dose)})


def test_a_binomial_factor_is_its_closed_form(client):
    uniform = {"prior": {"type": "beta", "alpha": 1, "beta": 1}}
    answer = client.evidence({"type": "binomial", "successes": np.int64(9), "trials": 10}, test=uniform)
    assert answer.comparisons[0].bayes_factor == answer["comparisons"][0]["bayes_factor"] == pytest.approx(1024 / 110)


def test_every_analysis_has_a_summary_a_report_and_a_chart(client):
    study = {"type": "t_test", "n1": 40, "n2": 40}
    answers = [ask(T_TEST) for ask in (client.evidence, client.posterior, client.robustness)]
    answers += [client.predictions(study), client.design(study), client.sequential([T_TEST, T_TEST | {"n1": 50}])]
    for answer in answers:
        assert repr(answer).startswith(answer.summary)
        assert "bayes-evidence" in answer.report()
    assert answers[0].chart().startswith(b"<svg")


def test_every_kind_of_missing_value_is_left_out(client):
    values = [1.5, None, 2.5, 4.0]
    for x in (values, np.array(values, dtype=float), pd.Series(values, dtype="Float64"), pl.Series(values)):
        assert client.evidence({"type": "t_test", "x": x}).data.dropped == 1


def test_a_number_that_is_not_one_is_refused_and_not_taken_as_absent(client):
    with pytest.raises(be.InvalidRequestError):
        client.evidence(T_TEST | {"n2": math.nan})


def test_errors_name_the_field_and_survive_pickling(client):
    with pytest.raises(be.InvalidRequestError) as raised:
        client.evidence(T_TEST | {"n1": -1})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.faults[0].pointer) == (422, "/data/n1")
    with pytest.raises(be.UnreachableError):
        be.Client(f"http://127.0.0.1:{free_port()}", retries=1).evidence(T_TEST)


def test_a_key_is_sent_and_never_stored_in_an_answer():
    key = "a-long-enough-key-for-a-test"
    with service(1, {"BAYES_EVIDENCE_API_KEYS": key}) as server:
        url = f"http://127.0.0.1:{server.port}"
        with pytest.raises(be.UnauthorizedError):
            be.Client(url).evidence(T_TEST)
        answer = be.Client(url, key).evidence(T_TEST)
    assert key.encode() not in pickle.dumps(answer)
    assert pickle.loads(pickle.dumps(answer)) == answer


def test_a_busy_service_is_asked_again():
    statuses = [503, 503, 200, 503, 503]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(statuses.pop(0))
            self.send_header("Content-Type", "application/problem+json")
            self.end_headers()
            self.wfile.write(b'{"summary": "done", "detail": "busy"}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert be.Client(url).evidence(T_TEST).summary == "done"
        with pytest.raises(be.BusyError):
            be.Client(url, retries=1).evidence(T_TEST)
        server.shutdown()


def test_names_stay_text_in_a_notebook(client):
    hypotheses = [{"name": f"<b>{value}", "prior": {"type": "point", "value": value}} for value in (0, 1)]
    page = client.evidence(T_TEST, hypotheses=hypotheses)._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;1" in page


def test_a_batch_keeps_the_frame_and_adds_what_single_requests_get(client):
    frame = studies(7).rename(columns={"t": "statistic"}).set_axis(list("aabcdef"))
    frame["notes"], frame["when"] = [[1], "x", 3, None, {}, 2.5, "y"], pd.period_range("2020", periods=7)
    frame["n2"] = [30, 30, "thirty", 30, 30, 30, 30]
    options = {"type": "t_test", "columns": {"t": "statistic"}, "null_interval": (-0.1, 0.1)}
    found = client.batch(frame, block_rows=3, **options)
    pd.testing.assert_frame_equal(found[frame.columns], frame)
    assert found["problem"].notna().tolist() == [False, False, True, False, False, False, False]
    last = {"type": "t_test", "t": frame["statistic"].iloc[-1], "n1": frame["n1"].iloc[-1], "n2": 30}
    single = client.evidence(last, test={"null_interval": (-0.1, 0.1)})
    assert found["log_bayes_factor"].iloc[-1] == pytest.approx(single.comparisons[0].log_bayes_factor, rel=1e-12)


def test_polars_comes_back_as_polars_and_no_rows_as_no_rows(client):
    frame = studies(5)
    found = client.batch(pl.from_pandas(frame).with_columns(extra=pl.lit([1, 2])), type="t_test")
    expected = client.batch(frame, type="t_test")
    assert found["bayes_factor"].to_list() == expected["bayes_factor"].to_list()
    assert client.batch(frame.head(0), type="t_test").dtypes.equals(expected.dtypes)


def test_a_batch_can_be_mended_and_sent_again(client):
    frame = studies(2).assign(n1=[-1, 20])
    first = client.batch(frame, type="t_test")
    assert first["problem_code"].notna().tolist() == [True, False]
    expected = client.batch(frame.assign(n1=20), type="t_test")
    pd.testing.assert_frame_equal(client.batch(first.assign(n1=20), type="t_test"), expected)
    again = client.batch(pl.from_pandas(first.assign(n1=20)), type="t_test")
    assert again["bayes_factor"].to_list() == expected["bayes_factor"].to_list()


def test_a_categorical_column_of_numbers_is_a_factor(client):
    frame = observations()
    answer = client.linear_model(frame, "y ~ dose")
    groups = [frame["y"][frame["dose"] == level] for level in (1, 2, 4)]
    cells = [{"dose": at, "n": 10, "mean": each.mean(), "sd": each.std()} for at, each in enumerate(groups)]
    expected = client.evidence({"type": "anova", "factors": ["dose"], "cells": cells}).comparisons[0].log_bayes_factor
    assert answer.comparisons[0].log_bayes_factor == pytest.approx(expected)
    assert len(client.linear_model(frame, "y ~ dose", analysis="posterior", level=0.9).contrasts) == 3
    many = client.batch(frame, type="linear_model", formula="~ dose", outcomes=["y", "z"])
    assert many.set_index("outcome")["log_bayes_factor"]["y"] == pytest.approx(expected)


def test_columns_that_the_model_leaves_out_are_sent_as_codes():
    frame = pd.DataFrame({"Y": [1.5, 2, 3], "a": [*"uvu"], "name": ["Ann", None, "Ann"], "age": [71.0, 30, np.nan]})
    for each in (frame, pl.from_pandas(frame)):
        sent = prepared(each, {"formula": "y ~ a"})[0].to_pydict()
        assert sent == {"Y": [1.5, 2, 3], "a": [*"uvu"], "name": [1, None, 1], "age": [1, 2, None]}
    sent = prepared(frame, {"formula": "~ a", "outcomes": "ag*", "by": ["name"]})[0].to_pydict()
    assert (sent["Y"], sent["name"][0], sent["age"][0]) == ([1, 2, 3], "Ann", 71)


def test_the_columns_of_transformations_pairs_and_controls_are_sent_as_values():
    frame = pd.DataFrame({"a": [7.5, 9], "b": [3.0, 5], "c": pd.Categorical([4, 8]), "log": [6.0, 2]})
    for formula in ("log(a) ~ I(b^2) + c", "Pair(a, b) ~ c", "~ log(a) + b | c"):
        sent = prepared(frame, {"type": "correlation", "formula": formula})[0].to_pydict()
        assert sent == {"a": [7.5, 9], "b": [3, 5], "c": [4, 8], "log": [1, 2]}


def trial():
    rng = np.random.default_rng(6)
    arm = pd.Categorical(["old", "new"] * 20, ["old", "new"])
    frame = pd.DataFrame({"y": rng.lognormal(arm.codes / 2, 0.4), "z": rng.normal(size=40), "arm": arm})
    rating = pd.cut(frame["y"], [0, 1, 1.6, 99], labels=["poor", "fair", "good"])
    return frame.assign(id=pd.Categorical(np.arange(40) // 2), bought=frame["y"] > 1.2, rating=rating)


def formula_cases():
    frame = trial()
    new, old = (frame[frame["arm"] == arm].reset_index() for arm in ("new", "old"))
    groups, rows, equal = {"groups": ["new", "old"]}, {"sampling": "rows"}, {"variances": "equal"}
    arms = [{"name": each["arm"][0], "successes": each["bought"].sum(), "trials": 20} for each in (old, new)]
    two_arms = {"treatment_successes": arms[1]["successes"], "control_successes": arms[0]["successes"]}
    return [
        ("t_test", "log(y) ~ arm", groups | equal, {"x": np.log(new["y"]), "y": np.log(old["y"]), **equal}),
        ("t_test", "y ~ arm | id", groups, {"x": new["y"], "y": old["y"], "paired": True}),
        ("signed_rank", "Pair(y, z) ~ 1", {}, {"x": frame["y"], "y": frame["z"]}),
        ("mann_whitney", "rating ~ arm", groups, {"x": new["rating"].cat.codes, "y": old["rating"].cat.codes}),
        ("correlation", "~ sqrt(y) + z", {}, {"r": np.sqrt(frame["y"]).corr(frame["z"]), "n": 40}),
        ("kendall", "~ y + z", {}, {"x": frame["y"], "y": frame["z"]}),
        ("contingency", "~ arm + rating", rows, {"table": pd.crosstab(frame["arm"], frame["rating"]), **rows}),
        ("binomial", "~ bought", {"success": False}, {"successes": (~frame["bought"]).sum(), "trials": 40}),
        ("multinomial", "~ rating", {}, {"counts": frame["rating"].value_counts()}),
        ("two_proportions", "bought ~ arm", groups, {**two_arms, "treatment_trials": 20, "control_trials": 20}),
        ("proportions", "bought ~ arm", {}, {"arms": arms}),
    ]


@pytest.mark.parametrize(("kind", "formula", "fields", "summary"), formula_cases())
def test_a_frame_and_a_formula_give_the_result_of_their_summary(client, kind, formula, fields, summary):
    test = None if kind in ("contingency", "multinomial", "proportions") else {"alternative": "greater"}
    expected = client.evidence({"type": kind, **summary}, test=test).comparisons[0].log_bayes_factor
    frame = trial()[[name for name in trial() if re.search(rf"\b{name}\b", formula)]]
    ratings = pl.col("^rating$").cast(pl.String).cast(pl.Enum(["poor", "fair", "good"]))
    for table in (frame, pl.from_pandas(frame).with_columns(ratings)):
        answer = client.evidence({"type": kind, "formula": formula, "table": table, **fields}, test=test)
        assert answer.comparisons[0].log_bayes_factor == pytest.approx(expected)


@pytest.mark.parametrize(("kind", "formula"), [("mann_whitney", "rating ~ arm"), ("kendall", "~ rating + z")])
def test_categories_with_no_order_are_never_ranked(client, kind, formula):
    frame = trial().astype({"rating": str}).astype({"rating": "category"})
    with pytest.raises(be.InvalidRequestError, match="rating"):
        client.evidence({"type": kind, "formula": formula, "table": frame})


def test_labelled_proportions_are_matched_to_the_categories_of_a_frame(client):
    frame = pd.DataFrame({"rating": pd.Categorical(["good"] * 9 + ["poor"] * 2, ["poor", "fair", "good"])})
    data = {
        "type": "multinomial",
        "formula": "~ rating",
        "expected": pd.Series({"good": 0.7, "poor": 0.1, "fair": 0.2}),
    }
    expected = client.evidence({"type": "multinomial", "counts": [2, 0, 9], "expected": [0.1, 0.2, 0.7]})
    found = client.evidence(data | {"table": frame})
    assert found.comparisons[0].log_bayes_factor == pytest.approx(expected.comparisons[0].log_bayes_factor)
    with pytest.raises(ValueError, match="categorical"):
        client.evidence(data | {"table": frame.astype(str)})


@pytest.mark.parametrize("formula", ["cbind(a, b - a) ~ c", "Surv(a, b) ~ strata(c)", "a ~ c + offset(log(b))"])
def test_the_columns_inside_a_familys_calls_are_sent_as_values(formula):
    frame = pd.DataFrame({"a": [7, 5], "b": [9, 8], "c": ["p", "q"], "other": ["x", "y"]})
    assert prepared(frame, {"formula": formula})[0].to_pydict() == frame.to_dict("list") | {"other": [1, 2]}


def test_a_logistic_model_is_two_proportions_and_prints_its_ratio(client):
    frame = pd.DataFrame({"end": ["well"] * 8 + ["ill"] * 22 + ["well"] * 19 + ["ill"] * 11})
    frame["arm"] = ["old"] * 30 + ["new"] * 30
    counts = {"treatment_successes": 19, "treatment_trials": 30, "control_successes": 8, "control_trials": 30}
    expected = client.evidence({"type": "two_proportions", **counts}).comparisons[0].log_bayes_factor
    found = client.linear_model(frame, "end ~ arm", family="binomial", success="well")
    assert found.comparisons[0].log_bayes_factor == pytest.approx(expected, abs=2e-3)
    effects = client.linear_model(frame, "end ~ arm", family="binomial", success="well", analysis="posterior")
    ratio = f"{math.exp(effects.contrasts[0].median):.4g} ("
    assert f"ratio {ratio}" in repr(effects)
    assert ratio in effects._repr_html_()


def test_ratings_have_an_order_only_where_their_categorical_does(client):
    scores, labels = [0, 0, 1, 0, 2, 1, 2, 2, 1, 2], ["low", "mid", "high"]
    frame = pd.DataFrame({"y": scores, "arm": list("aaaaabbbbb")})
    expected = client.linear_model(frame, "y ~ arm", family="ordinal").comparisons[0].log_bayes_factor
    frame["y"] = pd.Categorical.from_codes(scores, labels, ordered=True)
    found = client.linear_model(frame, "y ~ arm", family="ordinal")
    assert found.comparisons[0].log_bayes_factor == pytest.approx(expected)
    frame["y"] = frame["y"].astype(str).astype("category")
    with pytest.raises(be.InvalidRequestError, match="levels"):
        client.linear_model(frame, "y ~ arm", family="ordinal")


def test_a_batch_takes_outcomes_and_groups_of_rows(client):
    frame = trial()[["y", "z", "arm"]].assign(site=[*"aabb"] * 10)
    options = {"groups": ["new", "old"], "variances": "equal", "alternative": "greater"}
    rows = client.batch(frame, type="t_test", formula="~ arm", outcomes="*", by="site", **options)
    x, y = (frame.query("site == 'b' and arm == @arm", local_dict={"arm": arm})["z"] for arm in ("new", "old"))
    expected = client.evidence(
        {"type": "t_test", "x": x, "y": y, "variances": "equal"}, test={"alternative": "greater"}
    )
    found = rows.set_index(["outcome", "site"])["log_bayes_factor"]
    assert (len(found), found["z", "b"]) == (4, pytest.approx(expected.comparisons[0].log_bayes_factor))


def test_a_batch_gives_a_correlation_matrix(client):
    frame = observations()[["y", "z"]].assign(w=np.arange(30.0) ** 2)
    rows = client.batch(frame, type="correlation", outcomes="*")
    assert list(rows["x"] + rows["y"]) == ["yz", "yw", "zw"]
    assert list(rows["r"]) == pytest.approx(frame.corr().to_numpy()[np.triu_indices(3, 1)])
    assert b"<svg" in client.batch(frame, type="correlation", outcomes="*", format="svg")


def test_a_batch_finds_the_results_in_a_text(client):
    rows = client.batch("A paired test gave t(19) = 2.5. Table 2 shows r(38) = .12.", type="reported", find=True)
    summaries = [{"type": "t_test", "t": 2.5, "n1": 20}, {"type": "correlation", "r": 0.12, "n": 40}]
    expected = [client.evidence(each).comparisons[0].log_bayes_factor for each in summaries]
    assert [row.log_bayes_factor for row in rows] == pytest.approx(expected)


def test_a_categorical_keeps_its_order_and_its_level_na(client):
    order, cells = ["NA", "EU", "AS"], ["AS", "EU", "NA"] * 10
    frame = observations().assign(region=pd.Categorical(cells, [*order, "unused"]))
    for each in (frame, pl.DataFrame({"y": frame["y"], "region": pl.Series(cells, dtype=pl.Enum(order))})):
        answer = client.linear_model(each, "y ~ region", analysis="posterior")
        assert [effect.level for effect in answer.effects] == order


def test_intervals_are_levels_and_do_no_harm_when_unused(client):
    frame = observations()
    cut = frame.assign(band=pd.cut(frame["z"], [-9, 0, 9]))
    assert client.linear_model(cut, "y ~ dose") == client.linear_model(frame, "y ~ dose")
    effects = client.linear_model(cut, "y ~ band", analysis="posterior").effects
    assert [effect.level for effect in effects] == ["(-9, 0]", "(0, 9]"]
    assert client.batch(studies(30).assign(band=cut["band"]), type="t_test")["problem"].isna().all()


def test_missing_and_variances_reach_the_service(client):
    frame = observations()
    coded = frame.assign(y=frame["y"].mask(frame.index == 4, -99))
    expected = client.linear_model(frame.drop(4), "y ~ dose", variances="unequal").comparisons[0].log_bayes_factor
    options = {"missing": [-99], "variances": "unequal"}
    assert client.linear_model(coded, "y ~ dose", **options).comparisons[0].log_bayes_factor == pytest.approx(expected)
    many = client.batch(coded, type="linear_model", formula="~ dose", outcomes=["y"], **options)
    assert many["log_bayes_factor"][0] == pytest.approx(expected, abs=5e-3)


def test_the_matched_factor_of_a_term_is_printed_first(client):
    answer = client.linear_model(observations(), "y ~ dose * z")
    row = answer.inclusion[-1]
    line = (
        f"dose:z: matched Bayes factor {row.matched_bayes_factor_text}, inclusion Bayes factor {row.bayes_factor_text}"
    )
    assert line in repr(answer)


def test_the_manual_runs(url):
    text = (Path(__file__).parents[2] / "docs" / "python.md").read_text().replace("http://127.0.0.1:8000", url)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    assert names["answer"].summary in text
    assert names["spread"].compute(scheduler="threads")["problem"].isna().all()


def test_dask_loses_no_row_when_a_replica_is_killed():
    frame = studies(60_000)
    with (
        cluster() as running,
        Scheduler(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as scheduler,
    ):
        client, options = be.Client(f"http://127.0.0.1:{running.nginx.port}"), {"type": "t_test", "alternative": "less"}
        meta = client.batch(frame.head(0), **options)
        parts = scheduler.compute(
            dd.from_pandas(frame, npartitions=120).map_partitions(client.batch, meta=meta, **options).to_delayed()
        )
        for done, _ in enumerate(as_completed(parts)):
            if done == 20:
                running.replicas[0].kill()
                assert not all(each.done() for each in parts)
        found, expected = pd.concat(scheduler.gather(parts)), client.batch(frame, **options)
    assert found.index.equals(frame.index)
    np.testing.assert_array_equal(found["log_bayes_factor"], expected["log_bayes_factor"])


def test_labelled_proportions_are_matched_to_their_counts(client):
    data, shares = {"type": "multinomial", "counts": pd.Series([3] * 8 + [5] * 2).value_counts()}, {5: 0.2, 3: 0.8}
    for expected in (shares, pd.Series(shares), [0.8, 0.2]):
        answer = client.evidence(data | {"expected": expected})
        assert answer.comparisons[0].bayes_factor == pytest.approx(1 / 11 / (45 * 0.8**8 * 0.2**2))
    fixed = [{"name": "even", "proportions": [1, 1]}, {"name": "uneven", "proportions": pd.Series(shares)}]
    assert client.evidence(data, hypotheses=fixed).comparisons[0].bayes_factor == pytest.approx(1.6**8 * 0.4**2)
    with pytest.raises(ValueError, match="labels of `expected`"):
        client.evidence(data | {"expected": {3: 0.8, 4: 0.2}})


def test_series_whose_labels_disagree_are_not_paired(client):
    x, y = pd.Series([1.0, 2, 3, 4, 5]), pd.Series([2.0, 9, 1, 7, 4])
    with pytest.raises(ValueError, match="by label or by position"):
        client.evidence({"type": "kendall", "x": x, "y": y.sort_values()})
    assert "5 pairs" in client.evidence({"type": "signed_rank", "x": x, "y": y.set_axis(range(5, 10))}).read_as
    assert "5 and 5" in client.evidence({"type": "mann_whitney", "x": x, "y": y.sort_values()}).read_as


def test_a_frame_may_hold_records_or_a_table_of_counts(client):
    meta, rows = {"type": "meta_analysis", "measure": "smd"}, [{"yi": 0.2, "vi": 0.02}, {"estimate": 0.4, "se": 0.2}]
    for frame in (pd.DataFrame(rows), pl.DataFrame(rows)):
        assert client.evidence(meta | {"studies": frame}) == client.evidence(meta | {"studies": rows})
    sizes = pd.DataFrame({"yi": [0.2, 0.4], "vi": [0.02, 0.04]})
    assert client.evidence(meta | {"studies": sizes.assign(n=40)}) == client.evidence(meta | {"studies": sizes})
    counts, crossed = {"type": "contingency", "sampling": "rows"}, pd.crosstab([[*"aaabb"]], [[*"uvvuu"]])
    assert client.evidence(counts | {"table": crossed}) == client.evidence(counts | {"table": [[1, 2], [2, 0]]})


REVIEW = {
    "study": [*"ABCDEF"],
    "yi": [0.42, 0.11, 0.35, 0.28, 0.6, -0.05],
    "vi": [0.03, 0.02, 0.04, 0.01, 0.08, 0.015],
    "lab": [*"ppqqrr"],
    "dose": [20, 5, 20, 5, 20, 5],
    "year": [2001, 2004, 2003, 2011, 1999, 2020],
}


@pytest.mark.parametrize("options", [{"cluster": "lab", "moderators": ["dose"]}, {"publication_bias": "positive"}])
def test_a_frame_of_studies_gives_the_answer_of_its_records(client, options):
    studies = [{"label": label, "yi": yi, "vi": vi} for label, yi, vi, *_ in zip(*REVIEW.values(), strict=True)]
    data = {"type": "meta_analysis", "measure": "smd"}
    confirm = None if "cluster" in options else ["independence"]  # the labs repeat
    if "cluster" in options:
        more = zip(studies, REVIEW["lab"], REVIEW["dose"], strict=True)
        studies = [each | {"cluster": lab, "dose": dose} for each, lab, dose in more]
        expected = client.evidence(data | {"studies": studies, "moderators": ["dose"], "levels": {"dose": [5, 20]}})
    else:
        expected = client.evidence(data | options | {"studies": studies})
    assert len(expected.inclusion) == 3
    polars = pl.DataFrame(REVIEW).with_columns(pl.col("dose").cast(str).cast(pl.Enum(["5", "20"])))
    for frame in (pd.DataFrame(REVIEW).astype({"dose": "category"}), polars):
        assert client.meta_analysis(frame, measure="smd", confirm=confirm, **options).inclusion == expected.inclusion
        assert client.evidence(data | options | {"studies": frame}).inclusion == expected.inclusion
    with pytest.raises(ValueError, match="no column 'site'"):
        client.evidence(data | {"studies": polars, "cluster": "site"})


def test_a_meta_analysis_has_a_funnel_plot(client):
    frame = pd.DataFrame(REVIEW).drop(columns="lab").rename(columns={"vi": "v g"})
    answer = client.meta_analysis(frame, measure="log_odds_ratio", columns={"vi": "v g"}, analysis="posterior")
    assert answer.effect.ratio.median == pytest.approx(math.exp(answer.effect.median))
    assert b"standard error" in answer.chart(chart="funnel").lower()
    assert answer.chart(chart="funnel") != answer.chart() == answer.chart(chart="forest")
