"""Each doubt's example gets the same code by every route that can carry it, and is answered once it is confirmed."""

import csv
import io
import json
from pathlib import Path

import bayesevidence as be
import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect

from service.cli import main
from service.doubts.review import DOUBTS
from tests.clients.commands import run

EXAMPLES = {code: doubt.example for code, doubt in DOUBTS.items() if doubt.example}
TABLES = [code for code, example in EXAMPLES.items() if "formula" in example["data"]]
ROWS = [
    code
    for code, example in EXAMPLES.items()
    if not any(isinstance(each, list | dict) for each in example["data"].values())
]
CSV = {"Content-Type": "text/csv"}


def codes_in(response):
    assert response.status_code == 422, response.text
    return {each["code"] for each in response.json()["errors"]}


def command(arguments):
    """Its exit status."""
    try:
        return main(arguments)
    except SystemExit as stop:
        return stop.code


def frame_and_options(code):
    """An example as a table and the flat options that go with a file."""
    example = EXAMPLES[code]
    data = dict(example["data"])
    others = {name: each for name, each in example.items() if name != "data"}
    if code in TABLES:
        return pd.DataFrame(data.pop("table")), data | others
    return pd.DataFrame([data]).drop(columns="type"), {"type": data["type"]} | others


def as_query(options):
    return {name: each if isinstance(each, str) else json.dumps(each) for name, each in options.items()}


def as_flags(options):
    return [f"--{name.replace('_', '-')}={each}" for name, each in as_query(options).items()]


@pytest.mark.parametrize("code", EXAMPLES)
def test_json_the_command_and_python(code, url, tmp_path, capfd):
    example, file = EXAMPLES[code], tmp_path / "request.json"
    assert codes_in(httpx.post(f"{url}/v1/evidence", json=example)) == {code}

    file.write_text(json.dumps(example))
    assert command(["evaluate", str(file)]) != 0
    assert f"[{code}]" in "".join(capfd.readouterr())

    with be.Client(url) as client:
        with pytest.raises(be.InvalidRequestError) as raised:
            client.evidence(**example)
        assert raised.value.codes == [code]
        assert client.evidence(**example, confirm=[code]).confirmed == [code]


@pytest.mark.parametrize("code", TABLES)
def test_a_file_and_a_frame_of_observations(code, url, tmp_path, capfd):
    frame, options = frame_and_options(code)
    del options["type"]
    file = tmp_path / "table.csv"
    frame.to_csv(file, index=False)
    response = httpx.post(f"{url}/v1/evidence", content=file.read_bytes(), params=as_query(options), headers=CSV)
    assert codes_in(response) == {code}

    assert command(["evaluate", str(file), *as_flags(options)]) != 0
    assert f"[{code}]" in "".join(capfd.readouterr())
    assert command(["evaluate", str(file), *as_flags(options), "--confirm", code]) == 0

    with be.Client(url) as client:
        with pytest.raises(be.InvalidRequestError) as raised:
            client.linear_model(frame, **options)
        assert raised.value.codes == [code]
        assert client.linear_model(frame, **options, confirm=[code]).confirmed == [code]


@pytest.mark.parametrize("code", [*TABLES, *ROWS])
def test_a_batch(code, url, tmp_path):
    frame, options = frame_and_options(code)
    if code in TABLES:
        outcome, _, predictors = options["formula"].partition("~")
        options |= {"formula": f"~{predictors}", "outcomes": [outcome.strip(" `")]}
    file, output = tmp_path / "table.csv", tmp_path / "results.csv"
    frame.to_csv(file, index=False)
    response = httpx.post(f"{url}/v1/batch", content=file.read_bytes(), params=as_query(options), headers=CSV)
    status = command(["batch", str(file), "-o", str(output), "--jobs=1", *as_flags(options)])
    with be.Client(url) as client:
        if response.is_success:
            for text in (response.text, output.read_text()):
                assert {row["problem_code"] for row in csv.DictReader(io.StringIO(text))} == {code}
            assert set(client.batch(frame, **options)["problem_code"]) == {code}
        else:  # the doubt is about what all the rows share
            assert (codes_in(response), status) == ({code}, 2)
            with pytest.raises(be.InvalidRequestError) as raised:
                client.batch(frame, **options)
            assert raised.value.codes == [code]
        assert client.batch(frame, **options, confirm=[code])["problem"].isna().all()


def test_r(r, url, tmp_path):
    (tmp_path / "examples.json").write_text(json.dumps(EXAMPLES))
    script = f"""
    codes_of <- function(condition) condition$codes
    examples <- jsonlite::read_json("{tmp_path / "examples.json"}", TRUE, simplifyDataFrame = FALSE)
    for (code in names(examples)) {{
      data <- examples[[code]]$data
      others <- examples[[code]][names(examples[[code]]) != "data"]
      arguments <- c(list(data), others)
      if (!is.null(data$formula)) {{
        options <- data[!names(data) %in% c("type", "formula", "table")]
        arguments <- c(list(as.formula(data$formula), data = as.data.frame(data$table)), options, others)
      }}
      raised <- tryCatch(do.call(evidence, arguments), bayesevidence_invalid = codes_of)
      cat(code, raised, do.call(evidence, c(arguments, confirm = code))$confirmed, "\\n")
      if (code %in% strsplit("{" ".join(ROWS)}", " ")[[1]]) {{
        arguments <- c(list(as.data.frame(data)), others)
        raised <- tryCatch(do.call(evidence_batch, arguments), error = codes_of, warning = codes_of)
        stopifnot(identical(raised, code), is.na(do.call(evidence_batch, c(arguments, confirm = code))$problem))
      }}
    }}"""
    assert [line.split() for line in r(script, url).splitlines()] == [[code] * 3 for code in EXAMPLES]


def test_javascript(url, tmp_path):
    package = Path(__file__).parents[2] / "clients/js/src/index.js"
    (tmp_path / "script.mjs").write_text(f"""
    import {{ Client }} from "{package.as_uri()}";
    const client = new Client("{url}");
    for (const [code, example] of Object.entries({json.dumps(EXAMPLES)})) {{
      const {{ codes }} = await client.evidence(example).catch((error) => error);
      const {{ confirmed }} = await client.evidence({{ ...example, confirm: [code] }});
      console.log(code, ...codes, ...confirmed);
    }}""")
    lines = run(["node", "script.mjs"], tmp_path).splitlines()
    assert [line.split() for line in lines] == [[code] * 3 for code in EXAMPLES]


def test_the_dashboard(board, ask):
    buttons = board.page.locator("[data-confirms]")
    for code, example in EXAMPLES.items():
        board.show(example)
        expect(buttons).to_have_attribute("data-confirms", code)
        buttons.click()
        expect(board.summary).to_have_text(ask(example | {"confirm": [code]})["summary"])
        expect(buttons).to_have_count(0)


def test_the_dashboard_drops_a_confirmation_when_the_data_change(board):
    data = {"type": "estimate", "ratio": 1.019, "ci_lower": 1.001, "ci_upper": 1.037}
    board.show({"data": data, "confirm": ["per_unit"]})
    expect(board.detail).to_contain_text("You set aside 1 doubt about these data.")
    board.type("/data/ci_upper", "1.0371")
    expect(board.page.locator("[data-confirms=per_unit]")).to_be_visible()


def test_the_dashboard_can_answer_the_question_of_variances(board, ask):
    table = {"y": [*[-0.1, 0.1] * 20, -9, 4, 12, -3, 8], "g": [*"a" * 20, *"b" * 20, *"c" * 5]}
    cells = [{"g": "a", "n": 40, "mean": 0, "sd": 1}, {"g": "b", "n": 6, "mean": 3, "sd": 9}]
    for data in (
        {"type": "linear_model", "formula": "y ~ g", "table": table},
        {"type": "anova", "factors": ["g"], "cells": cells},
    ):
        board.show({"data": data})
        expect(board.summary).to_have_text("Check this before you see the result.")
        expect(board.page.locator("[data-confirms]")).to_have_count(0)
        board.choose("/data/variances", "Unequal")
        expect(board.summary).to_have_text(ask({"data": data | {"variances": "unequal"}})["summary"])
