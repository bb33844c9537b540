import numpy as np
import pytest

from service.cli import main

_RANDOM = np.random.default_rng(3)
_SIZE = 80
_TABLE = {
    "site": ["u"] * 40 + ["v"] * 40,
    "id": np.repeat(np.arange(40), 2).tolist(),
    "arm": ["new", "old"] * 40,
    "age": _RANDOM.normal(40, 9, _SIZE).tolist(),
    **{f"gene{at}": [None] * at + _RANDOM.normal(at / 4, 1, _SIZE - at).tolist() for at in range(3)},
    **{f"item{at}": _RANDOM.choice(["yes", "no"], _SIZE).tolist() for at in range(3)},
}
_ARMS = {"groups": ["old", "new"]}
_LESS = {"alternative": "less"}
_CASES = [
    ("t_test", "~ arm", "{} ~ arm", _ARMS, _LESS),
    ("t_test", "~ arm", "{} ~ arm", {"variances": "unequal"}, {}),
    ("t_test", "~ arm | id", "{} ~ arm | id", _ARMS, {"null_interval": [-0.1, 0.1], "units": "raw"}),
    ("t_test", "~ 1", "{} ~ 1", {"mu": 0.2}, {}),
    ("mann_whitney", "~ arm", "{} ~ arm", _ARMS, _LESS),
    ("signed_rank", "~ 1", "{} ~ 1", {}, {}),
    ("correlation", "~ age", "~ age + {}", {}, _LESS),
    ("correlation", "~ age | id", "~ age + {} | id", {}, {}),
    ("kendall", "~ age", "~ age + {}", {}, {}),
    ("contingency", "~ arm", "~ arm + {}", {"sampling": "rows"}, {}),
    ("binomial", "~ 1", "~ {}", {"success": "no"}, _LESS),
    ("multinomial", "~ 1", "~ {}", {}, {}),
    ("two_proportions", "~ arm", "{} ~ arm", _ARMS, _LESS),
    ("proportions", "~ arm", "{} ~ arm", {}, {}),
]


def _assert_equals_single(client, row, data, **request):
    single = client.post("/v1/evidence", json={"data": data, **request}).json
    if "errors" in single:
        assert (row["problem_code"], row["problem"]) == (single["errors"][0]["code"], single["errors"][0]["detail"])
    else:
        assert row["log_bayes_factor"] == pytest.approx(single["comparisons"][0]["log_bayes_factor"], abs=1e-6)
        assert row["read_as"].startswith(data["type"])


@pytest.mark.parametrize(("kind", "formula", "whole", "options", "test"), _CASES)
def test_each_row_equals_its_single_request(client, kind, formula, whole, options, test):
    stem = "item" if kind.endswith(("nomial", "proportions", "contingency")) else "gene"
    asked = {"test": test, "confirm": ["independence"]}
    batch = {"type": kind, "formula": formula, "outcomes": [f"{stem}*"], "by": ["site"], "rows": _TABLE}
    answer = client.post("/v1/batch", json=batch | options | asked).json
    assert answer.get("failed") == 0, answer
    assert [(row["outcome"], row["site"]) for row in answer["rows"]] == [
        (f"{stem}{at}", site) for at in range(3) for site in "uv"
    ]
    for row in answer["rows"]:
        table = {name: cells[:40] if row["site"] == "u" else cells[40:] for name, cells in _TABLE.items()}
        data = {"type": kind, "formula": whole.format(row["outcome"]), "table": table} | options
        _assert_equals_single(client, row, data, **asked)


def test_doubts_and_the_question_about_variances_are_their_rows_problems(client):
    random = np.random.default_rng(4)
    sound = random.normal(10, 1, 60).round(2)
    table = {
        "arm": ["a"] * 12 + ["b"] * 48,
        "sound": sound.tolist(),
        "coded": [*sound[:30].tolist(), -999, *sound[31:].tolist()],
        "uneven": np.r_[random.normal(3, 8, 12), random.normal(0, 1, 48)].tolist(),
        "flat": [1] * 60,
    }
    rows = client.post("/v1/batch", json={"type": "t_test", "formula": "~arm", "outcomes": ["*"], "rows": table})
    assert [row["problem_code"] for row in rows.json["rows"]] == [None, "missing_code", "ambiguous", "invalid"]
    assert rows.json["rows"][0]["mean1"] == pytest.approx(sound[:12].mean())
    for row in rows.json["rows"]:
        _assert_equals_single(client, row, {"type": "t_test", "formula": f"{row['outcome']} ~ arm", "table": table})


@pytest.mark.parametrize(
    ("options", "pointer"),
    [({"test": _LESS}, "/groups"), ({"sampling": "rows"}, "/sampling"), ({"formula": "~ arm + site"}, "/formula")],
)
def test_a_wrong_option_refuses_the_whole_batch(client, options, pointer):
    batch = {"type": "t_test", "formula": "~ arm", "outcomes": ["gene*"], "rows": _TABLE}
    assert client.post("/v1/batch", json=batch | options).json["errors"][0]["pointer"] == pointer


def test_a_file_and_the_command_agree_with_json(client, send, rows, tmp_path):
    lines = [_TABLE, *zip(*_TABLE.values(), strict=True)]
    text = "\n".join(",".join("" if cell is None else str(cell) for cell in line) for line in lines)
    batch = {"type": "t_test", "formula": "gene1 ~ arm", "by": ["site"], "rows": _TABLE} | _ARMS
    query = "formula=gene1 ~ arm&by=site&groups=old,new"
    assert rows(text, query) == client.post("/v1/batch", json=batch).json["rows"]
    (tmp_path / "in.csv").write_text(text)
    options = ["--type", "t_test", "--formula", "gene1 ~ arm", "--by", "site", "--groups", "old,new"]
    assert main(["batch", str(tmp_path / "in.csv"), *options, "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_bytes() == send(text, query).data
