// The whole page, as a function of the state and of the service's answers.

import { storeKey } from "./api.js";
import { fileForm, textForm } from "./batch/form.js";
import { matrixForm } from "./batch/matrix.js";
import { previewOf } from "./batch/question.js";
import { fileResult } from "./batch/result.js";
import { retry, shown } from "./core/answers.js";
import { button, byId, el } from "./core/dom.js";
import { canRedo, canUndo, redo, undo } from "./core/store.js";
import { dataCard, earlierData, exampleList, starts } from "./inputs/data.js";
import { markFaults, questionsAbout } from "./inputs/faults.js";
import { hypothesesCard } from "./inputs/hypotheses.js";
import { earlierDataSwitch, optionsForm } from "./inputs/options.js";
import { analysesCard } from "./results/panel.js";
import { shareCard } from "./results/share.js";
import { verdict } from "./results/verdict.js";
import { openAddress } from "./state/address.js";
import { evidenceOf } from "./state/evidence.js";
import { faultsOf } from "./state/requests.js";
import { isBatch } from "./state/state.js";

const BATCH_FORMS = {
  batch: (state) => [fileForm(state), earlierData(state), earlierDataSwitch(state, "batch")],
  text: textForm,
  matrix: matrixForm,
};

const card = (id, content) => el("section", { id, class: "card" }, content);

const header = () =>
  el(
    "header",
    {},
    el("h1", {}, "bayes-evidence"),
    el("p", {}, "How strongly do the data favor one hypothesis over another?"),
    exampleList(),
    button("Undo", undo, { id: "undo", disabled: !canUndo(), "aria-keyshortcuts": "Control+Z" }),
    button("Redo", redo, { id: "redo", disabled: !canRedo(), "aria-keyshortcuts": "Control+Shift+Z" }),
    el("a", { href: "docs" }, "API"),
  );

function keyForm(state) {
  const onsubmit = (event) => {
    event.preventDefault();
    storeKey(byId("key-input").value.trim());
    if (state.unopened) openAddress();
    else retry();
  };
  return el(
    "form",
    { id: "key", class: "card", onsubmit },
    el("label", { for: "key-input" }, "This service needs a key"),
    el("input", {
      id: "key-input",
      type: "password",
      autocomplete: "off",
      autofocus: true,
      "aria-describedby": "key-note",
    }),
    el("button", { class: "primary" }, "Use this key"),
    el("p", { id: "key-note", class: "hint" }, "It is kept in this tab only, and never in a link."),
  );
}

function notes([first, ...others]) {
  const items = others.map((note) => el("li", {}, note));
  return (
    first &&
    el(
      "section",
      { id: "notes", class: "card", role: "note" },
      el("p", {}, first),
      items.length > 0 && el("ul", {}, items),
    )
  );
}

export function page(state) {
  const isFile = isBatch(state);
  const fileProblem = isFile ? shown(previewOf(state)).problem : undefined;
  const needsKey = [state.unopened, shown(evidenceOf(state)).problem, fileProblem].some((each) => each?.status === 401);
  const data = (BATCH_FORMS[state.tab] ?? dataCard)(state);
  const editor = el("div", { id: "editor" }, card("data", data), card("hypotheses", hypothesesCard(state)));
  const options = el("div", { id: "options" }, !isFile && optionsForm(state));
  const unplaced = markFaults([editor, options], fileProblem?.errors ?? faultsOf(state));
  const marks = { unplaced, ask: (faults) => questionsAbout([editor], faults) };
  const results = isFile
    ? card("many", fileResult(state, unplaced))
    : [analysesCard(state, options, marks), shareCard(state)];
  return [
    header(),
    el(
      "main",
      {},
      starts(state),
      needsKey && keyForm(state),
      notes(state.notes),
      verdict(state, marks, isFile && !needsKey),
      editor,
      el("div", { id: "results" }, results),
    ),
  ];
}
