// The state, and the edits that change which analysis is open. No edit throws work away: what leaves the page is kept.
//
// The open analysis:
//   request   For /v1/evidence, but with no cells of the table. See table.js.
//   form      The name of its data's form.
//   options   What each tab adds to the request.
//   drafts    What was entered, by pointer: a half-typed number, or a grid with its blank rows. See core/place.js.
//   shelf     What was entered under choices that were then left.
//   example   The request that it began as, if it began as an example.
// The rest:
//   tab       The open tab, or "batch" for a file of results, "text" for a Results section, or "matrix".
//   table     The table of observations, as a sheet, once the user has one.
//   file      The file of results: {source, options, confirm, isNew}.
//   others    The other analyses. A type's analysis of the table is apart from that of its summary numbers.
//             `starts` has the type and form last seen under each start.
//   intakes   Pastes and files that have no place in their grid yet.
//   notes     Sentences above the result, such as how a link was opened.
//   view      Open folds, the pages of grids and the like, on which no request depends.
//   unopened  Why the link in the address is not on the page.

import { inTurn, mapped, merged, picked, put, same, update, without } from "../core/json.js";
import { dataKind, exampleOf, formOf, formsOf, named, startOf, variantsOf } from "../spec.js";
import { dataOf, fitToTable, split, tableOf, usesTable, withoutExample } from "./table.js";

export const ANALYSES = ["evidence", "posterior", "robustness", "sequential", "predictions", "design"];
const BATCHES = ["batch", "text", "matrix"];
export const TABS = [...ANALYSES, ...BATCHES];
const OF_AN_ANALYSIS = ["request", "form", "options", "drafts", "shelf", "example"];
const FIRST_TYPES = { observations: "linear_model", summary: "t_test", paper: "reported" };

export const isBatch = (state) => BATCHES.includes(state.tab);

export function currentStart(state) {
  if (state.tab === "batch") return "file";
  return usesTable(state) ? "observations" : startOf(state.request.data.type, state.form);
}

export const isExample = (state) =>
  Boolean(state.example) && (usesTable(state) ? !state.table : same(dataOf(state), state.example.data));

function analysisOf({ request, form, options = {}, example }) {
  const { type, formula } = request.data;
  return {
    request: { ...request, data: split(request.data).data, test: request.test ?? {} },
    form: formula == null ? (form ?? formOf(dataKind(type), request.data)?.name) : "raw",
    options: Object.fromEntries(TABS.map((tab) => [tab, options[tab] ?? {}])),
    drafts: {},
    shelf: {},
    example,
  };
}

/** A whole state, from a request with its `form`, `tab` and `options`. */
export function firstState({ tab = "evidence", ...saved }) {
  const table = saved.example ? undefined : split(saved.request.data).table;
  return { ...analysisOf(saved), tab, table, others: {}, starts: {}, intakes: {}, notes: [], view: {} };
}

const leaveStart = (state) =>
  put(["starts", currentStart(state)], { type: state.request.data.type, form: state.form })(state);

const nameOf = (type, isOfTable) => (isOfTable ? `${type} of the table` : type);
const nameOfAnalysis = (analysis) => nameOf(analysis.request.data.type, usesTable(analysis));

const openAnalysis = (analysis) => (state) => ({
  ...without(leaveStart(state), OF_AN_ANALYSIS),
  ...analysis,
  others: without({ ...state.others, [nameOfAnalysis(state)]: picked(state, OF_AN_ANALYSIS) }, [
    nameOfAnalysis(analysis),
  ]),
});

/** Opens the table's analysis for these data, which hold no cells. Each type keeps its own hypotheses and options. */
export const withTableData = (data) => (state) => {
  const name = nameOf(data.type, true);
  if (name === nameOfAnalysis(state)) return { ...state, form: "raw", request: { ...state.request, data } };
  const example = usesTable(state) ? state.example : undefined;
  const kept = state.others[name] ?? analysisOf({ request: { data } });
  const own = kept.example && !same(kept.example, example) ? withoutExample(kept) : kept;
  const request = merged(own.request, { data, confirm: undefined });
  return openAnalysis(merged(own, { request, example, form: "raw" }))(state);
};

const leaveFile = update(["tab"], (tab) => (BATCHES.includes(tab) ? "evidence" : tab));

export const showExample = (request) =>
  inTurn(
    openAnalysis(analysisOf({ request, example: request })),
    split(request.data).table && put(["table"], undefined),
    leaveFile,
  );

/** The sizes and settings that the new form also has come along. */
export const chooseForm = (name) => (state) => {
  const { request, form, shelf } = state;
  if (name === form) return state;
  const { type } = request.data;
  const forms = formsOf(dataKind(type));
  const fieldsOf = ({ required, optional }) => [...required, ...optional];
  const own = fieldsOf(forms.find((each) => each.name === name));
  const foreign = [...forms.flatMap(fieldsOf).filter((key) => !own.includes(key)), "variances", "sign_known", "paired"];
  const carried = isExample(state) ? { type } : without(request.data, foreign);
  const data = shelf[`form ${name}`] ?? carried;
  return fitToTable({
    ...state,
    form: name,
    request: { ...request, data },
    shelf: { ...shelf, [`form ${form}`]: request.data },
  });
};

const formAtStart = (type, start) => formsOf(dataKind(type)).find(({ name }) => startOf(type, name) === start)?.name;

function firstAnalysis(type, start) {
  // An example's hypotheses are about its own data, and not about the rows of a file.
  const request = start === "file" ? { data: exampleOf(type).data } : exampleOf(type);
  const analysis = analysisOf({ request, example: request });
  if (usesTable(analysis) === (start === "observations")) return analysis;
  return analysisOf({
    request: { data: { type } },
    form: start === "observations" ? "raw" : formAtStart(type, "summary"),
  });
}

/** A file's settings are in the analysis of its type that was open last, which may be the table's. */
function nameForFile(state, type) {
  const fits = ({ request: { data } }) => data.type === type && !data.formula;
  const last = [...Object.values(state.others), state].findLast(fits);
  return last ? nameOfAnalysis(last) : nameOf(type, false);
}

export const chooseType = (type, wantedStart) => (state) => {
  const start = wantedStart ?? currentStart(state);
  const name = start === "file" ? nameForFile(state, type) : nameOf(type, start === "observations");
  if (name !== nameOfAnalysis(state))
    state = fitToTable(openAnalysis(state.others[name] ?? firstAnalysis(type, start))(state));
  if (["file", "observations"].includes(start) || startOf(type, state.form) === start) return state;
  return formAtStart(type, start) ? chooseForm(formAtStart(type, start))(state) : state;
};

export function typesAt(start) {
  const starts = (type) => [startOf(type), ...formsOf(dataKind(type)).map(({ name }) => startOf(type, name))];
  return variantsOf(named("Data")).filter((type) => starts(type).includes(start));
}

export const chooseStart = (start) => (state) => {
  if (start === currentStart(state)) return state;
  if (start === "file") {
    const takesType =
      named("BatchRequest").properties.type.enum.includes(state.request.data.type) && !state.request.data.formula;
    return inTurn(leaveStart, !takesType && chooseType("t_test", start), put(["tab"], "batch"))(state);
  }
  const next = leaveStart(leaveFile(state));
  if (start === currentStart(next)) return next;
  const { type = FIRST_TYPES[start], form } = next.starts[start] ?? {};
  return inTurn(chooseType(type, start), form && start !== "observations" && chooseForm(form))(next);
};

/** Answers a doubt: the data are as the user meant. */
export const confirm = (code) => update(["request", "confirm"], (codes = []) => [...new Set([...codes, code])]);

const unconfirmed = put(["request", "confirm"], undefined);
const cellsOf = (table) => picked(table, ["columns", "rows", "excluded"]);
const confirmedPart = (state) => [
  state.request.data,
  state.request.given,
  state.options.sequential.looks,
  usesTable(state) && cellsOf(tableOf(state)),
];
const fileQuestion = ({ file, options, request, tab, table }) => [
  file?.source,
  file?.options,
  tab,
  options[tab],
  request.data.type,
  tab === "matrix" && cellsOf(table),
];

/** What follows from any edit. A confirmation is about the data that the user saw, and must not excuse others. */
export function afterEdit(before, after) {
  const isSameAnalysis = nameOfAnalysis(before) === nameOfAnalysis(after);
  const isStale =
    isSameAnalysis &&
    before.request.confirm === after.request.confirm &&
    !same(confirmedPart(before), confirmedPart(after));
  return inTurn(
    isStale && unconfirmed,
    before.table !== after.table &&
      update(["others"], (others) => mapped(others, (each) => (usesTable(each) ? unconfirmed(each) : each))),
    !same(fileQuestion(before), fileQuestion(after)) && put(["file", "confirm"], undefined),
    put(["view", "outcome"], undefined),
  )(merged(after, { unopened: undefined }));
}
