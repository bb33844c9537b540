"""Doubts about a meta-analysis that only its file, or its studies' sizes, can show."""

PATH = "/v1/evidence?type=meta_analysis&measure=log_odds_ratio"


def post(client, text, query=""):
    return client.post(PATH + query, data=text, content_type="text/csv").json


def test_a_column_named_as_logs_is_not_doubted(client):
    rows = "0.9,0.3\n1.2,0.4\n0.8,0.25\n"
    assert post(client, "estimate,se\n" + rows)["errors"][0]["code"] == "log_scale"
    confirmed = post(client, "estimate,se\n" + rows, "&confirm=log_scale")
    assert post(client, "yi,sei\n" + rows)["summary"] == confirmed["summary"]


def test_estimates_that_equal_a_column_of_ratios(client):
    text = "estimate,se,OR\n0.4,0.3,0.4\n0.5,0.4,0.5\n0.3,0.25,0.3\n"
    assert post(client, text)["errors"][0]["code"] == "log_scale"
    assert post(client, text, "&confirm=log_scale")["confirmed"] == ["log_scale"]


def test_a_row_with_all_the_subjects_is_a_total(faults):
    studies = [{"r": r, "n": n} for r, n in [(0.24, 90), (0.31, 240), (0.05, 180), (0.47, 70), (0.24, 580)]]
    found = faults({"data": {"type": "meta_analysis", "measure": "fisher_z", "studies": studies}})
    assert "total_row" in found["/data/studies/4"]


def test_tiny_units_do_not_make_a_total(client):
    assert "errors" not in post(client, "yi,sei\n3e-40,1e-40\n5.5e-40,2e-40\n1e-40,1.5e-40\n")
