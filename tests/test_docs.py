"""The docs' examples are run.

A `json` block, or the body of a `curl` command, is a request: to `/v1/evidence`, or to the analysis named after
`json` in its fence. A `json answer` block after it is part of its answer, rounded as printed.
In the README and the walk-throughs, a command that shows lines after `#>` is run too. They are part of its output.
"""

import json
import re
import runpy
import shlex
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from schemas import VERSION
from schemas.data import DATA
from service.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples():
    for page in PAGES:
        found = []
        for language, label, text in re.findall(r"```(\w+) ?(\w*)\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
            curl = re.search(r"curl .*?/v1/(\w+).*?'(\{.*\})'", text, re.S)
            if label == "answer":
                found[-1][2] = json.loads(text, parse_float=Decimal)
            elif language == "json" and label != "log":
                found.append([label or "evidence", json.loads(text), {}])
            elif curl:
                found.append([curl[1], json.loads(curl[2]), {}])
        yield from (pytest.param(*each, id=f"{page.name} {index}") for index, each in enumerate(found))


def assert_part_of(printed, actual):
    if isinstance(printed, dict):
        for key, value in printed.items():
            assert_part_of(value, actual[key])
    elif isinstance(printed, list):
        assert len(printed) <= len(actual)
        for value, found in zip(printed, actual, strict=False):
            assert_part_of(value, found)
    elif isinstance(printed, Decimal):
        assert Decimal(actual).quantize(printed) == printed
    else:
        assert actual == printed


@pytest.mark.parametrize(("analysis", "request_", "printed"), list(examples()))
def test_example(client, analysis, request_, printed):
    response = client.post(f"/v1/{analysis}", json=request_)
    assert response.status_code == printed.get("status", 200), response.json
    assert_part_of(printed, response.json)


COMMANDS = [
    found
    for page in ("README.md", "docs/linear-models.md", "docs/review.md", "docs/families/generalized.md")
    for found in re.findall(
        r"```sh\nbayes-evidence ([^`]*?)\n#> (.*?)\n```", (ROOT / page).read_text(encoding="utf-8"), re.S
    )
]


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=range(len(COMMANDS)))
def test_command(command, shown, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "docs/data", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "docs/data", tmp_path / "docs/data")
    monkeypatch.chdir(tmp_path)
    main(shlex.split(command))
    output = capfd.readouterr().out
    assert [line for line in shown.split("\n#> ") if line not in output] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_index_of_families_offers_every_type():
    index = (ROOT / "docs/families/README.md").read_text(encoding="utf-8")
    assert [kind.tag for kind in DATA.variants if f"[`{kind.tag}`](" not in index] == []


def test_the_lists_of_fields_are_current():
    written = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "docs/fields").glob("*.md")}
    assert written == runpy.run_path(str(ROOT / "docs/list_fields.py"))["pages"](), "Run `make fields`."


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("CHANGELOG.md", r"^## (\d.*)"),
        ("clients/r/DESCRIPTION", r"^Version: (.*)"),
        ("clients/js/package.json", r'"version": "(.*)"'),
        ("clients/python/pyproject.toml", r'^version = "(.*)"'),
    ],
)
def test_one_version(path, pattern):
    assert re.search(pattern, (ROOT / path).read_text(encoding="utf-8"), re.M)[1] == VERSION
