"""Every kind of chart, with long names, as a browser lays it out."""

import math
import xml.etree.ElementTree as ElementTree
from itertools import combinations

import pytest

LONG = "participants who slept for a whole night before the test recall more of the words"
OTHER = "Participants Who Stayed Awake Recall Just As Many Words As The Others"
OUTCOME, GROUP = "number_of_words_recalled_after_one_week", "condition_to_which_the_participant_was_assigned"
LEVELS = ("slept for the whole night at home", "stayed awake in the laboratory", "took a short nap after lunch")
NAMED = {
    "hypotheses": [
        {"name": OTHER, "prior": {"type": "point", "value": 0}},
        {"name": LONG, "prior": {"type": "normal", "mean": 0.3, "sd": 0.4}},
    ]
}
T_TEST, STUDY = {"type": "t_test", "t": 2.4, "n1": 40}, {"type": "t_test", "n1": 60, "n2": 60}
TABLE = {
    OUTCOME: [round(20 + at % 3 + 3 * math.sin(at * at), 1) for at in range(36)],
    GROUP: [LEVELS[at % 3] for at in range(36)],
    "hours_of_sleep_in_the_week_before": [round(7 + math.cos(at * at), 2) for at in range(36)],
    "age_at_the_first_session": [round(40 + 9 * math.cos(at**3), 1) for at in range(36)],
}
MODEL = {"type": "linear_model", "table": TABLE, "formula": f"{OUTCOME} ~ {GROUP} + hours_of_sleep_in_the_week_before"}
GROUPS = {"type": "t_test", "table": TABLE, "formula": f"{OUTCOME} ~ {GROUP}", "groups": list(LEVELS[:2])}
REVIEW = {
    "type": "meta_analysis",
    "measure": "smd",
    "studies": [{"label": f"{OTHER} {at}", "estimate": 0.1 * at, "se": 0.2 + at / 50} for at in range(5)],
}
ARMS = {
    "type": "proportions",
    "arms": [{"name": name, "successes": 40 + 9 * at, "trials": 400} for at, name in enumerate(LEVELS)],
}
ROWS = [{name: column[at] for name, column in TABLE.items() if name != GROUP} for at in range(36)]
CHARTS = {
    "evidence": ("evidence?", {"data": T_TEST} | NAMED),
    "groups": ("evidence?", {"data": GROUPS}),
    "models": ("evidence?", {"data": MODEL}),
    "posterior": ("posterior?", {"data": GROUPS}),
    "named posterior": ("posterior?", {"data": T_TEST} | NAMED),
    "effects": ("posterior?", {"data": MODEL}),
    "arms": ("posterior?", {"data": ARMS}),
    "forest": ("posterior?", {"data": REVIEW}),
    "funnel": ("posterior?chart=funnel&", {"data": REVIEW}),
    "predictions": ("predictions?", {"study": STUDY, "observed": 2.123456789} | NAMED),
    "robustness": ("robustness?", {"data": GROUPS}),
    "sequential": ("sequential?", {"looks": [T_TEST, T_TEST | {"t": 3.5, "n1": 60}]} | NAMED),
    "design": ("design?", {"study": STUDY, "looks": [20, 40, 60], "threshold": 3} | NAMED),
    "matrix": ("batch?", {"type": "correlation", "outcomes": ["*"], "rows": ROWS}),
}
# The box of each line of visible text, and of each legend's symbols, relative to the picture.
MEASURE = """() => {
  const frame = document.querySelector("svg").getBoundingClientRect();
  const boxes = [...document.querySelectorAll("text:not(:has(tspan)), tspan, .role-legend-symbol path")]
    .filter(node => node.tagName == "path" || node.textContent.trim() && !node.closest("[opacity='0'], [stroke=white]"))
    .map(node => {
      const {left, right, top, bottom} = node.getBoundingClientRect();
      return {
        text: node.textContent, role: node.closest("g").getAttribute("class").split(" ")[1],
        isSlanted: /rotate\\(315/.test(node.getAttribute("transform")),
        left: left - frame.left, right: right - frame.left, top: top - frame.top, bottom: bottom - frame.top,
      };
    });
  return [frame.width, frame.height, boxes];
}"""


@pytest.fixture(scope="module")
def blank_page(browser):
    page = browser.new_page()
    yield page
    page.close()


def are_apart(one, other):
    across = max(one["left"] - other["right"], other["left"] - one["right"])
    down = max(one["top"] - other["bottom"], other["top"] - one["bottom"])
    is_next_entry = one["role"] == "role-legend-label" and other["role"] == "role-legend-symbol"
    # A line's box is taller than its letters.
    return down > -2.5 or across >= (8 if is_next_entry and other["left"] > one["left"] else 0)


@pytest.mark.parametrize("width", [160, 200, 340, 560, 1200])
@pytest.mark.parametrize("kind", CHARTS)
def test_no_text_is_cut_or_covered(client, blank_page, kind, width):
    route, request = CHARTS[kind]
    response = client.post(f"/v1/{route}format=svg&width={width}", json=request)
    assert response.status_code == 200, response.text
    blank_page.set_content(response.text)
    right, bottom, boxes = blank_page.evaluate(MEASURE)
    assert len(boxes) > 8
    cut = [
        each["text"]
        for each in boxes
        if min(each["left"], each["top"], right - each["right"], bottom - each["bottom"]) < 0
        or ("title" in each["role"] and "…" in each["text"])
    ]
    level = [each for each in boxes if not each["isSlanted"]]
    touching = [
        (one["text"], other["text"])
        for one, other in combinations(level, 2)
        if not (are_apart(one, other) and are_apart(other, one))
    ]
    assert (cut, touching) == ([], [])


@pytest.mark.parametrize("kind", ["groups", "posterior", "effects", "robustness"])
def test_a_tables_names_reach_the_chart(client, kind):
    route, request = CHARTS[kind]
    picture = client.post(f"/v1/{route}format=svg&width=1200", json=request).text
    picture = " ".join(ElementTree.fromstring(picture).itertext())
    assert OUTCOME in picture
    assert LEVELS[0] in picture
