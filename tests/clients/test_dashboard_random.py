"""Random edits, after each of which the page must equal a fresh page on the same state.

For a longer search: DASHBOARD_SEEDS="5 6 7" DASHBOARD_STEPS=100 pytest tests/clients/test_dashboard_random.py
A failure lists the steps that led to it.
"""

import difflib
import os
import random
import re

import pytest

from tests.clients.conftest import Dashboard

SEEDS = [int(seed) for seed in os.environ.get("DASHBOARD_SEEDS", "1 2 3").split()]
STEPS = int(os.environ.get("DASHBOARD_STEPS", "12"))

KEYS = [*"0112234579", *"0123", ".", ",", "-", "a", " ", "Backspace", "Backspace", "Backspace"]
WORDS = ["0.5", "1,5", "12", "10.000", "", "H0", "t(28) = 2.4, p = .023"]
TABLES = [
    "4\n7\n5\n9\n",
    "3\t8\r\n6\t2\r\n9\t5\r\n",
    "2019\t2020\n1,5\t2,5\n3,5\t\n4,1\t2,2\n",
    "t;n1\n2,5;20\n1,1;35\n",
    "study,estimate,se\nA,0.3,0.1\nB,0.1,0.2\nC,0.5,0.15\n",
    "id\tarm\tscore\tage\tcured\n"
    + "".join(f"{n}\t{'ab'[n % 2]}\t{n * 7 % 11}.5\t{20 + n * 5 % 13}\t{int(n % 3 == 0)}\n" for n in range(12)),
]

# Whatever can be used, with a name for it. What saves or copies is left out: it ends after the page has settled.
CONTROLS = """() => {
  const nameOf = (each) => each.id || each.ariaLabel || each.labels?.[0]?.textContent || each.textContent;
  window.controls = [...document.querySelectorAll("input, textarea, select, button, summary")].filter((each) =>
    each.checkVisibility({ visibilityProperty: true }) && !each.disabled && !each.readOnly &&
    !["undo", "redo"].includes(each.id) && !(each.matches("button") && /^(Save|Copy|Download)/.test(each.textContent)));
  return controls.map((each) => ({
    name: nameOf(each), type: each.type ?? "button", isCell: "row" in each.dataset, options: each.options?.length,
  }));
}"""

# The whole page, a line for each node, with what its controls now hold. Only Undo and Redo depend on the past.
PAGE = """() => {
  const lines = (node) => {
    if (!node.tagName) return [node.data];
    if (["undo", "redo"].includes(node.id)) return [];
    const shown = (value) => (value.startsWith("data:") ? decodeURIComponent(value).replaceAll("><", ">\\n<") : value);
    const attributes = [...node.attributes].map(({ name, value }) => `${name}=${shown(value)}`).sort();
    const held = node.matches("input, textarea, select") ? [node.value, node.checked, node.selectedIndex] : [];
    return [[node.tagName, ...attributes, ...held].join(" "), ...[...node.childNodes].flatMap(lines)];
  };
  return lines(document.body).join("\\n");
}"""
RESULT = """() => ["summary", "output", "many"].map((id) => document.getElementById(id)?.textContent)"""


def page_of(board):
    board.settle()
    return board.page.evaluate(PAGE)


def expect_page(board, expected, what):
    changes = list(difflib.unified_diff(expected.split("\n"), page_of(board).split("\n"), n=1, lineterm=""))
    if changes:
        pytest.fail("\n".join([f"{what} differs:", *(line[:200] for line in changes[2:16])]))


def edits_in(state):
    return {key: value for key, value in state.items() if key != "view"}


def focus_any_control(board, rng):
    """First a kind of control is drawn, so that a grid's many cells count as one."""
    kinds = {}
    for at, control in enumerate(board.page.evaluate(CONTROLS)):
        kind = "cell" if control["isCell"] else re.sub(r"\d+|(?<=^tab-).*|(?<=^share-).*", "", control["name"])
        kinds.setdefault(kind, []).append((at, control))
    at, control = rng.choice(kinds[rng.choice([*kinds, *["cell"] * 3 * ("cell" in kinds)])])
    element = board.page.evaluate_handle("at => controls[at]", at).as_element()
    element.focus()
    return element, control


def use(board, element, control, rng, log):
    keyboard = board.page.keyboard
    if control["options"]:
        index = rng.randrange(control["options"])
        log(f"option {index}")
        element.select_option(index=index)
    elif control["type"] == "file":
        text = rng.choice(TABLES)
        log(f"file {text!r}")
        element.set_input_files({"name": "own.csv", "mimeType": "text/csv", "buffer": text.encode()})
        board.page.wait_for_function("input => input.files.length === 0", arg=element)
    elif control["type"] in ("button", "submit", "checkbox", "radio"):
        log("press")
        keyboard.press("Space")
    elif rng.random() < (0.5 if control["isCell"] else 0.25):
        text = rng.choice(TABLES if control["isCell"] else WORDS)
        log(f"paste {text!r}")
        board.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        keyboard.press("Control+a")
        keyboard.press("Control+v")
    else:
        keys = [rng.choice(["Home", "End", "End", "Control+a"]), *rng.choices(KEYS, k=rng.randint(1, 3))]
        log(f"keys {keys}")
        for key in keys:
            keyboard.press(key)
            if rng.random() < 0.2:
                board.settle()
    # A name counts once its field is left.
    board.page.evaluate("document.activeElement.blur()")


def check_undo_and_redo(board, before):
    after = page_of(board)
    board.page.keyboard.press("Control+z")
    expect_page(board, before, "the page after Undo")
    board.page.keyboard.press("Control+Shift+z")
    expect_page(board, after, "the page after Redo")


def check_against(fresh, board):
    expected = page_of(board)
    fresh.page.evaluate("entry => history.replaceState(entry, '', '/')", board.page.evaluate("history.state"))
    fresh.page.reload()
    expect_page(fresh, expected, "a fresh page on the same state")

    fresh.page.evaluate(
        "link => new Promise(done => { addEventListener('hashchange', () => done()); location.hash = link })",
        # The address is the same already, so the link needs one character written in another way.
        board.page.evaluate("location.hash").replace("%7B", "%7b", 1),
    )
    fresh.settle()
    assert "example" not in fresh.state(), "the link did not open"
    if board.page.locator("#verdict:not(.failed)").count():
        assert fresh.page.evaluate(RESULT) == board.page.evaluate(RESULT), "the link gives another result"
    assert fresh.request() == board.request(), "the link asks another question"


@pytest.fixture
def fresh(profile, url):
    other = Dashboard(profile.new_page(), url)
    other.open(url)
    yield other
    other.page.close()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_page_depends_on_its_state_alone(board, fresh, seed):
    rng, last = random.Random(seed), None
    board.open(board.url)
    examples = board.field("example").locator("option").evaluate_all("all => all.map(each => each.value)")
    example = rng.choice([each for each in examples if each])
    print(f"example {example}")
    board.example(example)
    for _ in range(STEPS):
        board.page.bring_to_front()
        if rng.random() < 0.12:
            key, last = rng.choice(["Control+z", "Control+z", "Control+Shift+z"]), None
            print(key)
            board.page.keyboard.press(key)
        else:
            element, control = focus_any_control(board, rng)
            name, before, state = control["name"], page_of(board), board.state()
            use(board, element, control, rng, lambda action, name=name: print(f"{name}: {action}"))
            board.settle()
            if edits_in(board.state()) != edits_in(state):
                # More keys in the same field belong to the step before.
                if name != last and rng.random() < 0.5:
                    check_undo_and_redo(board, before)
                last = name
        check_against(fresh, board)
        assert board.errors + fresh.errors == []


def test_an_open_fold_of_the_results_is_part_of_the_state(board, fresh):
    board.open(board.url)
    board.example("Meta-analysis")
    board.page.locator("summary", has_text="Each hypothesis").click()
    board.page.wait_for_function("() => history.state.state.view['fold-Each-hypothesis']")
    check_against(fresh, board)
