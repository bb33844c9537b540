// The correlation matrix of the table of observations. `options.matrix` has {outcomes, missing, from}.
// `from` is the type of the analysis that was open before it.

import { answerTo } from "../core/answers.js";
import { button, checkbox, el, picker } from "../core/dom.js";
import { inTurn, memo, merged, picked, put, unlessEmpty } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { edit } from "../core/store.js";
import { chooseType } from "../state/state.js";
import { tableOf } from "../state/table.js";
import { observationsTable } from "../tables/grids.js";
import { columnsOf, rowsInUse, withExcluded } from "../tables/sheet.js";

const COEFFICIENTS = { correlation: "Pearson's r", kendall: "Kendall's τ" };

/** The columns in which most cells are numbers. */
const numericIn = memo((sheet) =>
  Object.entries(columnsOf(sheet))
    .filter(([, cells]) => 2 * cells.filter(Number.isFinite).length > cells.filter((cell) => cell != null).length)
    .map(([name]) => name),
);

/** At first, all but a column that only numbers the rows. */
function outcomesOf(state) {
  const sheet = tableOf(state);
  const { outcomes } = state.options.matrix;
  const isCounter = (name) =>
    columnsOf(sheet)[name].every((cell, row, cells) => !row || (cell != null && cell - cells[row - 1] === 1));
  return numericIn(sheet).filter((name) => (outcomes ? outcomes.includes(name) : !isCounter(name)));
}

/** An example's table comes along, since the other type's example has its own. */
export const chooseMatrix = (type) => (state) =>
  inTurn(
    put(["table"], tableOf(state)),
    chooseType(type, "observations"),
    state.tab === "matrix"
      ? put(["options", "matrix"], state.options.matrix)
      : put(["options", "matrix", "from"], state.request.data.type),
    put(["tab"], "matrix"),
  )(state);

const leaveMatrix = (state) =>
  inTurn(
    put(["tab"], "evidence"),
    chooseType(state.options.matrix.from ?? state.request.data.type, "observations"),
  )(state);

export function matrixOffer(state) {
  const { type } = state.request.data;
  const open = () => edit(chooseMatrix(type in COEFFICIENTS ? type : "correlation"));
  return (
    numericIn(tableOf(state)).length > 2 &&
    button("Correlate every pair of columns", open, { class: "quiet", id: "matrix" })
  );
}

export const matrixRequest = memo((state) => {
  const { data, test, hypotheses, compare } = state.request;
  const outcomes = outcomesOf(state);
  return merged(
    { type: data.type, outcomes, rows: picked(columnsOf(tableOf(state)), outcomes) },
    {
      missing: state.options.matrix.missing,
      test: unlessEmpty(test),
      hypotheses,
      compare: compare?.slice(0, 1),
      confirm: state.file?.confirm,
    },
  );
});

export function matrixPreviewOf(state) {
  const body = matrixRequest(state);
  return body.outcomes.length < 2 ? {} : answerTo("preview of a matrix", { path: "v1/batch/preview", body });
}

export const withMatrixCure =
  ({ patch: { missing, test } = {}, rows }) =>
  (state) => {
    const sheet = tableOf(state);
    return inTurn(
      missing && put(["options", "matrix", "missing"], missing),
      test && put(["request", "test"], merged(state.request.test, test)),
      rows &&
        put(
          ["table"],
          withExcluded(
            sheet,
            rows.map((row) => rowsInUse(sheet)[row]),
          ),
        ),
    )(state);
  };

export function matrixForm(state) {
  const place = requestPlace(state).within("data");
  const [names, outcomes, { missing }] = [numericIn(tableOf(state)), outcomesOf(state), state.options.matrix];
  const toggle = (name) => (isOn) =>
    edit(
      put(
        ["options", "matrix", "outcomes"],
        names.filter((each) => (each === name ? isOn : outcomes.includes(each))),
      ),
    );
  const boxes = names.map((name, at) => checkbox(`matrix-column-${at}`, name, outcomes.includes(name), toggle(name)));
  const useCodes = button("Use them as values", () => edit(put(["options", "matrix", "missing"], undefined)), {
    class: "grid-link",
  });
  return [
    el("h2", {}, "Data"),
    el(
      "div",
      { class: "observations" },
      observationsTable(place),
      el(
        "div",
        { class: "roles" },
        el("fieldset", {}, el("legend", {}, "Correlate every pair of"), el("div", { class: "ticks" }, boxes)),
        missing && el("p", { class: "hint" }, `Treated as missing: ${missing.join(", ")}. `, useCodes),
        picker("Coefficient", Object.entries(COEFFICIENTS), place.value.type, (type) => edit(chooseMatrix(type)), {
          id: "matrix-type",
        }),
        el(
          "div",
          {},
          button("Ask something else of this table", () => edit(leaveMatrix), { class: "quiet" }),
        ),
      ),
    ),
  ];
}
