// Why a batch, or some of its rows, have no result, with a button for each cure.

import { canRetry, retry } from "../core/answers.js";
import { button, el } from "../core/dom.js";
import { update } from "../core/json.js";
import { edit } from "../core/store.js";
import { dataKind } from "../spec.js";
import { faultsIn } from "../tables/reading.js";
import { counted, plain } from "../words.js";
import { withMatrixCure } from "./matrix.js";
import { fieldsOf, typeOf, withQuery } from "./question.js";

const MOST_QUESTIONS = 4;

/** The service names fields and types as a program would. Here they go by their labels. */
const labelled = (state, text) =>
  plain(
    text.replace(/`(\w+)`/g, (whole, name) => {
      const title = (fieldsOf(typeOf(state)).get(name) ?? dataKind(name))?.title;
      return title ? `“${title}”` : whole;
    }),
  );

export const rowProblem = (state) => (row) =>
  row.errors?.map(({ question }) => question).join(" ") ?? labelled(state, row.problem);

/** A confirmation holds for these data, read in this way. */
function answers(state, { code, is_doubt: isDoubt, cures = [] }) {
  const isMatrix = state.tab === "matrix";
  const confirm = () => edit(update(["file", "confirm"], (old = []) => [...old, code]));
  return [
    ...cures
      .filter((cure) => isMatrix || cure.query)
      .map((cure) => button(cure.label, () => edit(isMatrix ? withMatrixCure(cure) : withQuery(cure.query)))),
    ...(isDoubt ? [button("It is as I meant", confirm, { "data-confirms": code })] : []),
  ];
}

const asked = (words, buttons) => [el("p", {}, words), buttons.length > 0 && el("div", { class: "grid-tools" }, buttons)];

/** Rows that have the same answers are asked about once. */
export function rowQuestions(state, rows) {
  const faults = rows.flatMap(({ errors = [] }) => errors).filter((fault) => answers(state, fault).length);
  const groups = Map.groupBy(faults, ({ code, cures }) => JSON.stringify([code, cures]));
  const scope = state.tab === "matrix" ? "" : " Your answer holds for every row.";
  return [...groups.values()].slice(0, MOST_QUESTIONS).map(([first, ...others]) => {
    const more = others.length && scope ? ` ${counted(others.length, "more row is", "more rows are")} like it.` : "";
    return el("div", { class: "grid-chooser" }, asked(first.question + more + scope, answers(state, first)));
  });
}

export const problemView = (state, problem) =>
  el(
    "div",
    { class: "file-problem", role: "alert" },
    faultsIn(problem).map((fault) => asked(fault.question ?? labelled(state, fault.detail), answers(state, fault))),
    canRetry(problem) && button("Try again", retry),
  );
