"""The sentences, reports and charts of a meta-analysis."""

import json
import math
import re
import xml.etree.ElementTree as ElementTree

import pytest

from service.cli import main

TRIALS = [(-0.9, 0.4), (-0.5, 0.2), (-0.6, 0.3), (-0.2, 0.15), (-0.7, 0.25)]
STUDIES = [{"yi": estimate, "vi": se**2} for estimate, se in TRIALS]
NULL = [{"yi": estimate, "vi": 0.01} for estimate in (0.02, -0.03, 0.01)]


def review(studies=STUDIES, measure="log_odds_ratio", **fields):
    return {"data": {"type": "meta_analysis", "measure": measure, "studies": studies, **fields}}


def marks(spec, kind):
    layers = [layer for panel in spec["vconcat"] for layer in panel["layer"] if layer["mark"]["type"] == kind]
    return [row for layer in layers for row in layer["data"]["values"]]


@pytest.mark.parametrize(
    ("request_", "ending"),
    [
        (review(), "with an effect as with none."),
        (review(NULL), "with no effect as with an effect."),
        (review(measure="smd") | {"test": {"alternative": "less"}}, "with a negative effect as with none."),
        (review() | {"test": {"alternative": "less"}}, "with an odds ratio below 1 as with no effect."),
        (
            review(NULL, "log_risk_ratio") | {"test": {"null_interval": [0.8, 1.25], "units": "raw"}},
            "with a risk ratio between 0.8 and 1.25 as with a risk ratio outside 0.8 to 1.25.",
        ),
        (
            review(NULL, "smd") | {"test": {"null_value": 0.5}},
            "with an effect other than 0.5 as with an effect of 0.5.",
        ),
        (
            review() | {"compare": [{"numerator": ["H1 fixed", "H0 random"], "denominator": ["H0 fixed"]}]},
            "under H1 fixed or H0 random as under H0 fixed.",
        ),
    ],
)
def test_the_headline_says_what_was_compared(client, request_, ending):
    assert client.post("/v1/evidence", json=request_).json["summary"].endswith(ending)


def test_the_comparison_can_be_sent_back(client):
    answer = client.post("/v1/evidence", json=review()).json
    again = client.post("/v1/evidence", json=review() | {"compare": [answer["comparison"]]}).json
    assert again["summary"] == answer["summary"]


@pytest.mark.parametrize("analysis", ["evidence", "posterior", "robustness", "sequential"])
def test_every_analysis_speaks_plainly_and_owns_up_to_bias(client, analysis):
    def ask(count, query=""):
        request = review((STUDIES * 2)[:count])
        request = {"looks": [request["data"]]} if analysis == "sequential" else request
        response = client.post(f"/v1/{analysis}{query}", json=request)
        assert response.status_code == 200, response.json
        return response

    summary, report = ask(10).json["summary"], ask(10, "?format=report").text
    picture = "".join(ElementTree.fromstring(ask(10, "?format=svg").data).itertext())
    assert not re.search("H[01]|_", summary + report + picture)
    assert summary.endswith("not adjusted for publication bias.")
    assert "not adjusted for publication bias" in report
    assert "bias" not in ask(9).json["summary"]


@pytest.mark.parametrize(("measure", "shown"), [("log_odds_ratio", math.exp), ("fisher_z", math.tanh), ("smd", float)])
def test_the_effect_leads_on_the_reader_s_scale(client, measure, shown):
    request = review(measure=measure)
    answer = client.post("/v1/posterior", json=request).json
    effect = [shown(each) for each in (answer["effect"]["median"], *answer["effect"]["interval"])]
    assert answer["summary"].startswith("Given an effect, the overall")
    assert [float(each) for each in re.findall(r"-?\d\.\d+", answer["summary"])[:3]] == pytest.approx(effect, abs=0.005)
    spec = client.post("/v1/posterior?format=vega-lite", json=request).json
    rows = {row["label"]: row for row in marks(spec, "point")}
    overall = next(row for label, row in rows.items() if label.startswith("Overall"))
    assert [overall[key] for key in ("x", "lower", "upper")] == pytest.approx(effect)
    assert rows["Prediction interval"]["lower"] == pytest.approx(shown(answer["prediction"]["interval"][0]))
    assert rows["Study 1"]["upper"] == pytest.approx(shown(-0.9 + 1.959964 * 0.4))
    assert ('"type":"log"' in json.dumps(spec, separators=(",", ":"))) == (measure == "log_odds_ratio")


def test_a_report_gives_the_data_then_the_findings_then_the_priors(client):
    studies = [each | {"cluster": "abcab"[at], "age": "young" if at % 2 else "old"} for at, each in enumerate(STUDIES)]
    empty = {"treatment_successes": 0, "treatment_trials": 9, "control_successes": 0, "control_trials": 9}
    request = review([*studies, empty | {"cluster": "d", "age": "old"}], moderators=["age"])
    report = client.post("/v1/evidence?format=report", json=request).text
    parts = ("5 estimates", "3 clusters", "leaving out 1 study", "as probable with", "overall odds ratio", "τ")
    places = [report.index(each) for each in (*parts, "prediction interval", "moderation by age", "The priors were")]
    assert places == sorted(places)
    assert not re.search(r"_|\.0*[1-9]\d{3}", report)
    levels = {each["level"]: each["median"] for each in client.post("/v1/posterior", json=request).json["moderators"]}
    ratio, first, second = re.search(r"multiplied by (\S+) \(.*?\) from (\w+) to (\w+)", report).groups()
    assert float(ratio) == pytest.approx(math.exp(levels[second] - levels[first]), abs=0.005)


def test_a_forest_plot_keeps_clusters_together_and_labels_as_text(client):
    labels = ["constructor", "<b>\x01", "x" * 70 + " (2020)", "x" * 70 + " (2021)", "e"]
    studies = [each | {"cluster": "ab"[at % 2], "label": labels[at]} for at, each in enumerate(STUDIES)]
    spec = client.post("/v1/posterior?format=vega-lite", json=review(studies)).json
    ends = [row["label"].strip("\u2060 ")[-3:] for row in marks(spec, "point")[:7]]
    assert ends == [": a", "tor", "20)", "e", ": b", "<b>", "21)"]
    assert ElementTree.fromstring(client.post("/v1/posterior?format=svg", json=review(studies)).data) is not None


def test_a_wide_ratio_keeps_its_decimals(client):
    request = review([{"ratio": 3, "ci_lower": 0.3, "ci_upper": 30}])
    assert "3.00 [0.30, 30.00]" in client.post("/v1/posterior?format=vega-lite", json=request).text


def test_a_forest_plot_shows_every_one_of_hundreds_of_studies(client):
    studies = [{"yi": math.sin(at) / 3, "vi": 0.02 + at / 5000} for at in range(1, 301)]
    spec = client.post("/v1/posterior?format=vega-lite", json=review(studies, "smd")).json
    assert [row["x"] for row in marks(spec, "point")[:300]] == sorted(each["yi"] for each in studies)
    assert sum(panel["height"] for panel in spec["vconcat"]) < 600


def test_a_funnel_plot_has_the_studies_and_the_contours(client):
    spec = client.post("/v1/posterior?format=vega-lite&chart=funnel", json=review()).json
    points = [(math.log(row["x"]), row["y"]) for row in marks(spec, "point")]
    assert points == [pytest.approx(each) for each in TRIALS]
    scores = [math.log(row["x2"]) / row["y"] for row in marks(spec, "area")[2:] if row["y"]]
    assert scores == pytest.approx([2.5758, 1.9600, 1.6449], abs=1e-4)


def test_a_funnel_plot_comes_from_a_file_and_from_the_command(client, tmp_path):
    table = "yi,vi\n" + "".join(f"{each['yi']},{each['vi']}\n" for each in STUDIES)
    path = "/v1/posterior?type=meta_analysis&measure=smd&format=vega-lite&chart=funnel"
    spec = client.post(path, data=table, content_type="text/csv").json
    assert spec["description"] == "Funnel plot"
    (tmp_path / "studies.csv").write_text(table)
    options = "--type meta_analysis --measure smd --analysis posterior --chart-type funnel --chart"
    assert main(["evaluate", str(tmp_path / "studies.csv"), *options.split(), str(tmp_path / "funnel.json")]) == 0
    assert json.loads((tmp_path / "funnel.json").read_text()) == spec


@pytest.mark.parametrize(
    ("path", "request_", "cure"),
    [
        ("evidence?format=svg&chart=funnel", review(), "`posterior`"),
        ("posterior?format=svg&chart=funnel", {"data": {"type": "t_test", "t": 2, "n1": 20}}, "`meta_analysis`"),
        ("posterior?chart=funnel", review(), "svg"),
        ("posterior?format=svg&chart=pie", review(), "funnel"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_refused(client, path, request_, cure):
    response = client.post(f"/v1/{path}", json=request_)
    assert (response.status_code, cure in response.json["detail"]) == (422, True)
