"""A question about the data has a button for each cure, and a cure is one edit."""

import pytest
from playwright.sync_api import expect

from service.doubts.review import DOUBTS

SCORES = [6.6, 5.6, 6.3, 5.5, 5.8, 5.9, 6.1]
TABLE = {"y": [*SCORES, 41.8], "x": [3.5, 1.5, 4, 1, 5, 9, 2, 26]}
MICE = DOUBTS["independence"].example["data"]["table"]
STUDIES = [{"label": f"S{at}", "estimate": at / 10, "se": 0.2} for at in range(4)]
CASES = {code: doubt.example for code, doubt in DOUBTS.items() if doubt.example} | {
    "a table's total": {"data": {"type": "linear_model", "formula": "y ~ x", "table": TABLE}},
    "a total of counts": {"data": {"type": "multinomial", "labels": [*"abc", "Total"], "counts": [12, 30, 7, 49]}},
    "a pooled row": {
        "data": {
            "type": "meta_analysis",
            "measure": "smd",
            "studies": [*STUDIES, {"label": "Total", "estimate": 0.15, "se": 0.1}],
        }
    },
    "another type": {
        "data": {"type": "t_test", "formula": "size ~ diet", "groups": sorted(set(MICE["diet"])), "table": MICE}
    },
    "another form": {"data": {"type": "estimate", "estimate": 0.5, "ci_lower": 0.2, "ci_upper": 1.25}},
}
LEAVE_OUT = {"total_row", "a table's total", "a total of counts", "a pooled row"}


def patched(value, patch):
    if not isinstance(patch, dict):
        return patch
    value = value if isinstance(value, dict) else {}
    fields = value | {key: patched(value.get(key), each) for key, each in patch.items()}
    return {key: each for key, each in fields.items() if each is not None}


def cured(request, cure):
    def kept(items):
        return [each for row, each in enumerate(items) if row not in cure["rows"]]

    data = request["data"]
    if "rows" not in cure:
        return patched(request, cure["patch"])
    if "studies" in data:
        return patched(request, {"data": {"studies": kept(data["studies"])}})
    return patched(request, {"data": {"table": {name: kept(cells) for name, cells in data["table"].items()}}})


@pytest.mark.parametrize("case", CASES)
def test_a_cure_asks_what_the_service_proposed_and_undo_takes_it_back(board, client, case):
    request = CASES[case]
    fault = client.post("/v1/evidence", json=request).json["errors"][0]
    board.show(request)
    question = board.page.locator("#doubts .question").first
    expect(question).to_contain_text(fault["question"])
    expect(question.locator("[data-confirms]")).to_have_count(int(fault["is_doubt"]))
    before = board.request()
    for cure in fault.get("cures", []):
        board.press(cure["label"])
        expect(board.summary).to_have_text(client.post("/v1/evidence", json=cured(request, cure)).json["summary"])
        expect(board.page.locator("tr.excluded")).to_have_count(int(case in LEAVE_OUT))
        board.press("Undo")
        assert board.request() == before
        expect(question).to_be_visible()


def test_a_doubt_that_was_confirmed_can_be_asked_again(board):
    board.show(CASES["per_unit"])
    expect(board.field("/test/scale")).to_have_attribute("aria-invalid", "true")
    board.press("It is as I meant")
    expect(board.summary).to_contain_text("times as probable")
    board.press("Ask me again")
    expect(board.page.locator("#doubts")).to_contain_text("one unit of a predictor")
