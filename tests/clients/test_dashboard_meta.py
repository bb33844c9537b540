"""A meta-analysis in the dashboard, from an extraction sheet to its plots."""

import pytest
from playwright.sync_api import expect

from schemas.data.meta.meta_analysis import MetaAnalysisData

SHEET = """\
Author,Year,OR (95% CI),Dose,Lab
Abe,2001,0.50 (0.25 to 1.00),low,north
Bell,2002,0.60 (0.40 to 0.90),high,north
Cho,2004,0.80 (0.50 to 1.28),low,south
Diaz,2009,0.70 (0.50 to 0.98),high,east
"""
BIASED = MetaAnalysisData.examples["Meta-analysis of odds ratios, allowing for publication bias"]


def open_sheet(board, text, measure):
    board.open(board.url)
    board.example("Meta-analysis")
    board.field("/data/studies-file").set_input_files(
        {"name": "s.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    board.choose("sheet-measure", measure)


def answer_to_file(client, text, query, analysis="evidence"):
    return client.post(f"/v1/{analysis}?type=meta_analysis&{query}", data=text, content_type="text/csv").json


def test_an_extraction_sheet_gives_the_answer_that_its_file_does(board, client):
    open_sheet(board, SHEET, "log_odds_ratio")
    board.press("Cluster the estimates that share a value of 'Lab'")
    query = "measure=log_odds_ratio&cluster=Lab"
    expect(board.summary).to_have_text(answer_to_file(client, SHEET, query)["summary"])
    board.page.get_by_role("checkbox", name="Dose").check()
    board.settle()
    query += "&moderators=Dose"
    rows = board.page.locator("#inclusion tbody tr")
    expect(rows).to_contain_text(["Is there an effect?", "true effects differ?", "Does Dose moderate"])
    factors = [each["bayes_factor_text"] for each in answer_to_file(client, SHEET, query)["inclusion"]]
    expect(rows.locator("strong")).to_have_text(factors)

    board.press("Posterior", "tab")
    answer = answer_to_file(client, SHEET, query, "posterior")
    for row, field in enumerate(("effect", "prediction")):
        shown = board.page.locator("#heterogeneity tbody tr").nth(row).locator("td").nth(2).inner_text()
        assert [*map(float, shown.split(" to "))] == pytest.approx(answer[field]["ratio"]["interval"], abs=0.006)
    expect(board.page.locator("#moderators tbody tr")).to_have_count(1)
    plots = [board.page.get_by_role("img", name=f"A {name} plot").get_attribute("src") for name in ("forest", "funnel")]
    assert plots[0] != plots[1]


def test_a_pasted_sheet_is_asked_its_measure_and_its_pooled_row_can_be_excluded(board, ask):
    board.show(BIASED)
    text = "study\tyi\tvi\nA\t-0.5\t0.04\nB\t0.1\t0.09\nC\t-0.3\t0.01\nD\t-0.2\t0.05\nTotal\t-0.29\t0.0065\n"
    board.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    board.page.locator(".grid-frame tbody input").first.press("Control+v")
    board.choose("sheet-measure", "smd")
    board.page.locator("#doubts .cure").click()
    board.choose("/data/publication_bias", "Not allowed for")
    studies = [{"yi": yi, "vi": vi} for yi, vi in ((-0.5, 0.04), (0.1, 0.09), (-0.3, 0.01), (-0.2, 0.05))]
    expected = ask({"data": {"type": "meta_analysis", "measure": "smd", "studies": studies}})
    expect(board.summary).to_have_text(expected["summary"])
    expect(board.page.locator("tr.excluded")).to_have_count(1)


def test_a_sheet_with_unknown_headers_can_be_placed_by_hand(board):
    open_sheet(board, "who,first,second\nA,0.5,0.2\nB,0.1,0.3\n", "smd")
    expect(board.page.locator(".grid-chooser")).to_contain_text("The first line is")
    board.press("Choose the columns myself")
    for label, column in (("Estimate", "1"), ("Standard error", "2")):
        board.page.locator(".grid-chooser").get_by_label(label, exact=True).select_option(column)
    board.press("Use these columns")
    assert board.request()["data"]["studies"][1] == {"label": "B", "estimate": 0.1, "se": 0.3}


def test_another_form_keeps_the_studies_of_the_first(board):
    board.show(MetaAnalysisData.examples["Meta-analysis of counts, with a moderator"])
    before = board.request()
    board.choose("/data/studies-form", "r")
    assert board.request()["data"] == {"type": "meta_analysis", "measure": "fisher_z", "studies": []}
    board.choose("/data/studies-form", "counts")
    assert board.request() == before


def test_a_moderator_can_be_typed_into_a_new_column(board, ask):
    request = MetaAnalysisData.examples["Meta-analysis"]
    board.show(request)
    board.page.get_by_label("New column").fill("age")
    board.page.keyboard.press("Enter")
    ages = [21.5, 34, 48, 60]
    for row, age in enumerate(ages):
        board.page.get_by_label(f"age, study {row + 1}").fill(str(age))
    board.page.get_by_role("checkbox", name="age", exact=True).check()
    studies = [each | {"age": age} for each, age in zip(request["data"]["studies"], ages, strict=True)]
    expected = ask({"data": request["data"] | {"studies": studies, "moderators": ["age"]}})
    factors = [each["bayes_factor_text"] for each in expected["inclusion"]]
    expect(board.page.locator("#inclusion strong")).to_have_text(factors)


def test_an_incomplete_study_arrives_with_its_gap_marked(board, client):
    sheet = "Study,M1,SD1,N1,M2,SD2,N2\nA,5.2,2.1,30,4.1,2,31\nB,5.5,{},40,4.9,1.9,42\nC,4.8,2.4,25,4.4,2.2,24\n"
    open_sheet(board, sheet.format(""), "smd")
    study = {"label": "B", "mean1": 5.5, "n1": 40, "mean2": 4.9, "sd2": 1.9, "n2": 42}
    assert board.request()["data"]["studies"][1] == study
    board.page.locator(".data-grid input[aria-invalid=true]").fill("2.3")
    board.settle()
    expect(board.summary).to_have_text(answer_to_file(client, sheet.format(2.3), "measure=smd")["summary"])
    expect(board.detail).not_to_contain_text("example")
