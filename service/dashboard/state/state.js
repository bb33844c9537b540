// What the user has made. No step here throws work away: what leaves the page goes on the shelf.

import { dataKind, exampleOf, formOf, formsOf, named, startOf, variantsOf } from "../spec.js";

export const ANALYSES = ["evidence", "posterior", "robustness", "sequential", "predictions", "design"];
export const TABS = [...ANALYSES, "batch"];

/**
 * `request` is for /v1/evidence, `form` names the form of its data, and `options` has what each other tab adds.
 * `notes` say how a link was opened, and `example` is the request that the work began as, if it began as an example.
 * All of it is JSON, and is one step of the browser's history.
 */
export const work = {
  request: {},
  form: undefined,
  tab: "evidence",
  options: {},
  shelf: {},
  notes: [],
  isExample: false,
  example: undefined,
};

/** What the service has said of that work: the last answer, the type as it was read, and the names for lists. */
export const known = { answer: undefined, type: undefined, test: undefined, hypotheses: [], terms: {} };

/** A reported result is tested as the type that it was read into. */
export const testedType = () => (work.request.data.type === "reported" && known.type) || work.request.data.type;
export const currentStart = () => (work.tab === "batch" ? "file" : startOf(work.request.data.type, work.form));

let confirmedData;
const dataAsText = () => JSON.stringify([work.request.data, work.request.given, work.options.sequential.looks]);

/** Answers a doubt: the data are as the user meant. */
export function confirm(code) {
  work.request.confirm = [...new Set([...(work.request.confirm ?? []), code])];
  confirmedData = dataAsText();
}

/** A confirmation is about the data that the user saw, and must not excuse others. */
export function dropStaleConfirmations() {
  if (work.request.confirm && dataAsText() !== confirmedData) delete work.request.confirm;
}

export function restore(saved) {
  const {
    request,
    form,
    tab = "evidence",
    options = {},
    shelf = {},
    notes = [],
    isExample = false,
    example = isExample ? structuredClone(request) : undefined,
  } = structuredClone(saved);
  request.test ??= {};
  for (const name of TABS) options[name] ??= {};
  Object.assign(work, { request, tab, options, shelf, notes, isExample, example });
  confirmedData = request.confirm && dataAsText();
  work.form = form ?? formOf(dataKind(request.data.type), request.data)?.name;
  Object.assign(known, { answer: undefined, type: undefined, test: undefined, hypotheses: [], terms: {} });
}

function shelve() {
  const { request, form, options, isExample, example, shelf } = work;
  shelf[request.data.type] = { request, form, options, isExample, example };
  shelf[`start ${currentStart()}`] = { type: request.data.type, form };
}

export function showExample(request) {
  shelve();
  restore({ request, tab: work.tab === "batch" ? "evidence" : work.tab, shelf: work.shelf, isExample: true });
}

/** The sizes and settings that the new form also has come along. */
export function chooseForm(name) {
  const { request, form, shelf } = work;
  if (name === form) return;
  const { type } = request.data;
  const forms = formsOf(dataKind(type));
  const fieldsOf = ({ required, optional }) => [...required, ...optional];
  const own = fieldsOf(forms.find((each) => each.name === name));
  const foreign = [...forms.flatMap(fieldsOf).filter((key) => !own.includes(key)), "variances", "sign_known", "paired"];
  const carried = Object.fromEntries(Object.entries(request.data).filter(([key]) => !foreign.includes(key)));
  shelf[`${type} as ${form}`] = { data: request.data, isExample: work.isExample };
  const { data, isExample } = shelf[`${type} as ${name}`] ?? {
    data: work.isExample ? { type } : carried,
    isExample: false,
  };
  request.data = data;
  Object.assign(work, { form: name, isExample });
}

export function chooseType(type, start = currentStart()) {
  if (type !== work.request.data.type) {
    shelve();
    const { shelf, tab } = work;
    // An example's hypotheses are about its own data, and not about the rows of a file.
    const example = exampleOf(type);
    const request = start === "file" ? { data: example.data } : example;
    restore({ ...(shelf[type] ?? { request, isExample: true }), tab, shelf });
  }
  if (start !== "file" && startOf(type, work.form) !== start)
    chooseForm(formsOf(dataKind(type)).find(({ name }) => startOf(type, name) === start).name);
}

export function typesAt(start) {
  const starts = (type) => [startOf(type), ...formsOf(dataKind(type)).map(({ name }) => startOf(type, name))];
  return variantsOf(named("Data")).filter((type) => starts(type).includes(start));
}

const FIRST_TYPES = { observations: "linear_model", summary: "t_test", paper: "reported" };

export function chooseStart(start) {
  if (start === currentStart()) return;
  shelve();
  if (start === "file") {
    work.tab = "batch";
    if (!fileTypes().includes(work.request.data.type)) chooseType("t_test", start);
    return;
  }
  if (work.tab === "batch") work.tab = "evidence";
  if (start === currentStart()) return;
  const { type = FIRST_TYPES[start], form } = work.shelf[`start ${start}`] ?? {};
  chooseType(type, start);
  if (form) chooseForm(form);
}

const fileTypes = () => named("BatchRequest").properties.type.enum;

/** Each type of data has its own things put by. */
export const shelfLabel = (name) => `${work.request.data.type}: ${name}`;

/** Put a value on the shelf under `from`, and give what is under `to`, if anything. */
function exchange(value, from, to) {
  work.shelf[shelfLabel(from)] = value;
  return structuredClone(work.shelf[shelfLabel(to)]);
}

/** When a list changes its choice: keeps the value of this place, and gives the one it had under the new choice. */
export const recall = ({ value, pointer }, from, to) => exchange(value, `${pointer} as ${from}`, `${pointer} as ${to}`);

/** Put these fields of an object on the shelf under `from`, and take up those under `to`, or else `first`. */
export function swap(owner, keys, from, to, first = {}) {
  const fields = Object.fromEntries(keys.filter((key) => key in owner).map((key) => [key, owner[key]]));
  for (const key of keys) delete owner[key];
  Object.assign(owner, exchange(fields, from, to) ?? structuredClone(first));
}
