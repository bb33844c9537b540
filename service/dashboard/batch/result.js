// The Bayes factors of a file, a text or a correlation matrix, in brief, and the download that has them all.

import { post, Problem } from "../api.js";
import { answerTo, cancel, shown } from "../core/answers.js";
import { button, el, hint, save } from "../core/dom.js";
import { fileOf, formatOf } from "../core/files.js";
import { unlessEmpty } from "../core/json.js";
import { outcomeOf, showOutcome } from "../inputs/controls.js";
import { sentenceOf } from "../inputs/doubts.js";
import { faultsIn } from "../tables/reading.js";
import { counted } from "../words.js";
import { batchSnippets } from "./code.js";
import { matrixRequest } from "./matrix.js";
import { problemView, rowProblem, rowQuestions } from "./problems.js";
import { baselineOf, batchQuery, previewOf, sourceIn } from "./question.js";
import { rowTables, verdictTable } from "./rows.js";

const SAVING = "Saving…";
const chartWidth = () => (innerWidth < 600 ? 260 : 520);
const FIRST_STEPS = {
  batch: "Choose a file to see a Bayes factor for each of its rows.",
  text: "Paste a text to see a Bayes factor for each result in it.",
  matrix: "Tick two or more columns of numbers to see a Bayes factor for each pair.",
};
const NOTES = {
  text: "A statistic whose design the text leaves open has a row for each design: use the one that the study had.",
  matrix: "Each pair uses the rows that have both of its values.",
};

/** `ask()` gives the response to save. */
function saver(state, text, name, ask, attributes) {
  const start = async () => {
    showOutcome(name, SAVING);
    try {
      save(await (await ask()).blob(), name);
      showOutcome(name, undefined);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      showOutcome(
        name,
        `Nothing was saved. ${faultsIn(problem)
          .map((fault) => sentenceOf(fault))
          .join(" ")}`,
      );
    }
  };
  const outcome = outcomeOf(state, name);
  return [
    button(text, start, { ...attributes, disabled: outcome === SAVING }),
    outcome && el("span", { class: outcome === SAVING ? "hint" : "grid-alarm", role: "status" }, outcome),
  ];
}

function answerName(state) {
  if (state.tab !== "batch") return state.tab === "matrix" ? "correlations.csv" : "results-evidence.csv";
  const { stem, answerEnding } = formatOf(state.file.source);
  return `${stem}-evidence${answerEnding}`;
}

function download(state, answer) {
  const ask = () =>
    state.tab === "matrix"
      ? post("v1/batch", matrixRequest(state), undefined, { Accept: "text/csv" })
      : post(`v1/batch?${batchQuery(state)}`, fileOf(sourceIn(state)), undefined, formatOf(sourceIn(state)).headers);
  const name = answerName(state);
  return el(
    "div",
    { class: "grid-tools" },
    saver(state, `Download ${name}`, name, ask, { class: "primary", id: "download" }),
    el("span", { class: "hint" }, `It has ${counted(answer.rows, "row")}, at full precision.`),
  );
}

function matrixChart(state, { summary }) {
  const body = matrixRequest(state);
  const result = answerTo("chart of a matrix", { path: `v1/batch?format=svg&width=${chartWidth()}`, body, as: "text" });
  const { value, problem } = shown(result);
  if (problem) return problemView(state, problem);
  const savers = ["svg", "png"].map((format) =>
    saver(
      state,
      `Save as ${format.toUpperCase()}`,
      `correlations.${format}`,
      () => post(`v1/batch?format=${format}&width=${chartWidth()}`, body),
      { class: "quiet" },
    ),
  );
  return el(
    "figure",
    { class: result.isPending && "stale" },
    value && [
      el("img", { src: `data:image/svg+xml,${encodeURIComponent(value)}`, alt: `A correlation matrix. ${summary}` }),
      el("figcaption", {}, savers),
    ],
  );
}

function detailOf(state, { comparison: { numerator, denominator } }) {
  const shared =
    state.tab === "batch"
      ? [unlessEmpty(baselineOf(state)) && "the baseline", batchQuery(state).has("given") && "the earlier data"].filter(
          Boolean,
        )
      : [];
  const using = shared.length ? `, with ${shared.join(" and ")} on this page` : "";
  return `Each row weighs ${numerator} against ${denominator}${using}. A factor between 1/3.2 and 3.2 says little. ${NOTES[state.tab] ?? ""}`;
}

function answerView(state, answer, isPending) {
  const { tab } = state;
  const hasResults = answer.rows > answer.failed;
  return el(
    "div",
    { class: `file-answer of-${tab}`, key: "answer", inert: isPending },
    el("div", {}, el("p", { id: "file-summary" }, answer.summary), hasResults && hint(detailOf(state, answer))),
    rowQuestions(state, answer.bad_rows),
    hasResults && tab === "matrix" && matrixChart(state, answer),
    hasResults && tab === "batch" && verdictTable(answer),
    hasResults && download(state, answer),
    rowTables(tab, answer, rowProblem(state)),
    hasResults && tab === "batch" && batchSnippets(state, state.file.source, answerName(state), batchQuery(state)),
  );
}

export function fileResult(state, unplaced) {
  const result = previewOf(state);
  const { isPending, problem } = result;
  const answer = shown(result).value;
  return el(
    "div",
    { id: "results-file", class: "results-file", "aria-busy": isPending && "true" },
    el(
      "div",
      { class: "file-result", "aria-live": "polite" },
      !unlessEmpty(result) && hint(FIRST_STEPS[state.tab]),
      isPending && hint(["Weighing the rows… ", button("Cancel", cancel, { class: "grid-link" })]),
      problem && problemView(state, problem, unplaced),
      answer && answerView(state, answer, isPending),
    ),
  );
}
