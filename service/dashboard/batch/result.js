// The Bayes factors of a file's rows, in brief, and the download that has them all.

import { post, Problem } from "../api.js";
import { cancel, canRetry, retry, shown } from "../core/answers.js";
import { button, el, hint, save } from "../core/dom.js";
import { fileOf, formatOf } from "../core/files.js";
import { unlessEmpty, update } from "../core/json.js";
import { edit } from "../core/store.js";
import { outcomeOf, showOutcome } from "../inputs/controls.js";
import { questions } from "../inputs/doubts.js";
import { messagesOf } from "../tables/reading.js";
import { counted } from "../words.js";
import { batchSnippets } from "./code.js";
import { baselineOf, batchQuery, hasFile, previewOf } from "./question.js";
import { rowTables, verdictTable } from "./rows.js";

const SAVING = "Saving…";

/** A confirmation holds for this file, read in this way. */
const offerToConfirm = (faults) =>
  questions(
    faults.filter((each) => each.is_doubt).map((each) => ({ ...each, cures: [] })),
    { onConfirm: (code) => edit(update(["file", "confirm"], (old = []) => [...old, code])) },
  );

function download(state, answer, name, query) {
  const { source } = state.file;
  const start = async () => {
    showOutcome("download", SAVING);
    try {
      save(await (await post(`v1/batch?${query}`, fileOf(source), undefined, formatOf(source).headers)).blob(), name);
      showOutcome("download", undefined);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      showOutcome("download", `Nothing was saved. ${messagesOf(problem).join(" ")}`);
    }
  };
  const outcome = outcomeOf(state, "download");
  return el(
    "div",
    { class: "grid-tools" },
    button(`Download ${name}`, start, { class: "primary", id: "download", disabled: outcome === SAVING }),
    el(
      "span",
      { class: outcome && outcome !== SAVING ? "grid-alarm" : "hint", role: "status" },
      outcome ?? `All ${counted(answer.rows, "row")}, at full precision.`,
    ),
  );
}

function answerView(state, answer, isPending) {
  const [{ source }, query] = [state.file, batchQuery(state)];
  const { stem, answerEnding } = formatOf(source);
  const name = `${stem}-evidence${answerEnding}`;
  const shared = [unlessEmpty(baselineOf(state)) && "the baseline", query.has("given") && "the earlier data"].filter(
    Boolean,
  );
  const { numerator, denominator } = answer.comparison;
  const using = shared.length ? `, with ${shared.join(" and ")} on this page` : "";
  const detail = `Each row weighs ${numerator} against ${denominator}${using}. A factor between 1/3.2 and 3.2 says little.`;
  const hasResults = answer.rows > answer.failed;
  return el(
    "div",
    { class: "file-answer", key: "answer", inert: isPending },
    el("div", {}, el("p", { id: "file-summary" }, answer.summary), hasResults && hint(detail)),
    hasResults && [verdictTable(answer), download(state, answer, name, query)],
    offerToConfirm(answer.bad_rows.flatMap((row) => row.errors)),
    rowTables(answer),
    hasResults && batchSnippets(state, source, name, query),
  );
}

const problemView = (problem) =>
  el(
    "div",
    { class: "file-problem", role: "alert" },
    messagesOf(problem).map((text) => el("p", {}, text)),
    offerToConfirm(problem.errors),
    canRetry(problem) && button("Try again", retry),
  );

export function fileResult(state) {
  const result = previewOf(state);
  const { isPending, problem } = result;
  const answer = shown(result).value;
  return el(
    "div",
    { id: "results-file", class: "results-file", "aria-busy": isPending && "true" },
    el(
      "div",
      { class: "file-result", "aria-live": "polite" },
      !hasFile(state) && hint("Choose a file to see a Bayes factor for each of its rows."),
      isPending &&
        hint([`Weighing the rows of ${state.file.source.name}… `, button("Cancel", cancel, { class: "grid-link" })]),
      problem && problemView(problem),
      answer && answerView(state, answer, isPending),
    ),
  );
}
