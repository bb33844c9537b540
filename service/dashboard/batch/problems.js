// Why a batch, or some of its rows, have no result, with a button for each cure.

import { canRetry, retry } from "../core/answers.js";
import { button, el, hint } from "../core/dom.js";
import { update } from "../core/json.js";
import { edit } from "../core/store.js";
import { isQuestion, questions, sentenceOf } from "../inputs/doubts.js";
import { faultsIn, withQueryCures } from "../tables/reading.js";
import { withMatrixCure } from "./matrix.js";
import { fieldsOf, typeOf, withQuery } from "./question.js";

const MOST_SENTENCES = 4;

const wordsOf = (state, fault) => sentenceOf(fault, (name) => fieldsOf(typeOf(state)).get(name)?.title);

export const rowProblem = (state) => (row) =>
  (row.errors ?? [{ detail: row.problem }]).map((fault) => wordsOf(state, fault)).join(" ");

const applicable = (state, faults) => (state.tab === "matrix" ? faults : faults.map(withQueryCures));

/** A confirmation holds for these data, read in this way. */
const asked = (state, faults) =>
  questions(faults, {
    onCure: (cure) => edit(state.tab === "matrix" ? withMatrixCure(cure) : withQuery(cure.query)),
    onConfirm: (code) => edit(update(["file", "confirm"], (old = []) => [...old, code])),
  });

/** The table of rows has every question. Here the first of each kind have their buttons. */
export function rowQuestions(state, rows) {
  const where = ({ line, cells }) => ({ batch: `Line ${line}: `, text: `${cells[0]}: `, matrix: "" })[state.tab];
  const placed = (row) => (row.errors ?? []).map((fault) => ({ ...fault, question: where(row) + fault.question }));
  const all = applicable(state, rows.flatMap(placed)).filter(isQuestion);
  const distinct = new Map(all.map((fault) => [fault.question, fault])).values();
  const faults = [...Map.groupBy(distinct, ({ code }) => code).values()].flatMap((alike) =>
    alike.slice(0, MOST_SENTENCES),
  );
  return (
    faults.length > 0 &&
    el(
      "div",
      { class: "file-result" },
      asked(state, faults),
      state.tab !== "matrix" && hint("An answer here holds for every row."),
    )
  );
}

/** `unplaced` are those of its faults that stand beside no field. */
export function problemView(state, problem, unplaced = problem.errors) {
  const faults = applicable(state, faultsIn(problem));
  const isMarked = (at) => at < problem.errors.length && !unplaced.includes(problem.errors[at]);
  const sentences = faults.map(
    (fault, at) => !isQuestion(fault) && (isMarked(at) ? "Fill in or mend what is marked." : wordsOf(state, fault)),
  );
  const others = [...new Set(sentences)].filter(Boolean).map((text) => el("p", {}, text));
  return [
    asked(state, faults),
    others.length > 0 &&
      el("div", { class: "file-problem", role: "alert" }, others, canRetry(problem) && button("Try again", retry)),
  ];
}
