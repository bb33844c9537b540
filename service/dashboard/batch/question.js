// What is asked of a file with a result in each row, or of a text in which results are to be found.
//
// `state.file` has the file's source and reading options. `options.batch` has, for each type, {columns, set,
// pass_through}. Of the page's own data, the rows take only a baseline. `options.text` has {text, set}.

import { Problem } from "../api.js";
import { answerTo, shown, waiting } from "../core/answers.js";
import { isAtHand } from "../core/files.js";
import { filtered, inTurn, mapped, merged, picked, put, unlessEmpty, update, without } from "../core/json.js";
import { afterDraw, amend } from "../core/store.js";
import { dataKind, needsFormula, queryOf, resolve } from "../spec.js";
import { evidenceRequest } from "../state/evidence.js";
import { readingsOf } from "../state/parse.js";
import { chooseType } from "../state/state.js";
import { readingOf } from "../tables/reading.js";
import { plainName } from "../words.js";
import { matrixPreviewOf } from "./matrix.js";

export const TYPES = queryOf("batch", "type").enum.filter((type) => !needsFormula(type));
export const IGNORE = "-";
const FROM_THE_PAGE = ["baseline_mean", "baseline_sd"];
const FILE_OPTIONS = ["sheet", "decimal", "encoding"];
const SAMPLE_ROWS = 3;
const A_RESULT = /[=<>]\s*[-−]?\.?\d/;

const parseOption = (text) => (/^([[{\d-]|true$|false$)/.test(text) ? JSON.parse(text) : text);

export const typeOf = ({ request: { data } }) => (TYPES.includes(data.type) ? data.type : "t_test");
export const hasFile = (state) => isAtHand(state.file?.source);

/** The fields that fit in a cell. */
export function fieldsOf(type) {
  const all = Object.entries(dataKind(type).properties).map(([name, each]) => [name, resolve(each)]);
  return new Map(
    all.filter(([name, each]) => !["type", "dropped"].includes(name) && !["array", "object"].includes(each.type)),
  );
}

const forgetColumns = update(["options", "batch"], (settings) => without(settings, ["columns", "set", "pass_through"]));

/** Settings belong to their file. A mended one keeps its sheet and columns, but may have been saved in another way. */
export const chooseFile = (source) => (state) => {
  const { source: old, options = {} } = state.file ?? {};
  const isOther = (old?.name ?? source.name) !== source.name;
  const kept = isOther ? {} : (old?.id ?? source.id) === source.id ? options : picked(options, ["sheet"]);
  return inTurn(
    put(["file"], { source, options: kept, isNew: true }),
    isOther && forgetColumns,
    isOther && update(["others"], (others) => mapped(others, forgetColumns)),
  )(state);
};

/** The file's columns and first rows. */
export function sampleOf(state) {
  if (state.tab !== "batch" || !hasFile(state)) return {};
  const { source, options } = state.file;
  return readingOf(`sample of ${source.id} ${options.sheet}`, source, { header: true, rows: SAMPLE_ROWS, ...options });
}

/** Choices about columns that this file lacks would be refused, and have no list in which to mend them. */
export function settingsOf(state) {
  const { columns, set = {}, pass_through: ignored = [] } = state.options[state.tab];
  const table = shown(sampleOf(state)).value;
  const has = (name) => table?.columns.some((column) => column.name === name);
  const chosen = filtered(columns, (_, name) => has(name));
  // Reported results are known by their cells, whatever their column is called.
  const found = filtered(
    table?.fits.find(({ type }) => type === typeOf(state))?.fields,
    (field, name) => plainName(field) !== plainName(name) && ![...ignored, ...Object.values(chosen)].includes(name),
  );
  return { columns: { ...found, ...chosen }, set, ignored: ignored.filter(has) };
}

/** The field that each column holds: as the user said, or else by its name. */
export function rolesOf(state) {
  const { columns, ignored } = settingsOf(state);
  const table = shown(sampleOf(state)).value;
  const fit = table?.fits.find(({ type }) => type === typeOf(state));
  const fields = fit ? Object.keys(fit.fields) : [...fieldsOf(typeOf(state)).keys()];
  const namesake = (name) => fields.find((field) => !columns[field] && plainName(field) === plainName(name)) ?? "";
  const roleOf = (name) =>
    Object.keys(columns).find((field) => columns[field] === name) ?? (ignored.includes(name) ? IGNORE : namesake(name));
  return new Map(table?.columns.map(({ name }) => [name, roleOf(name)]));
}

export const assign = (name, role) =>
  update(["options", "batch"], (settings) => {
    const columns = filtered(settings.columns, (_, each) => each !== name);
    const ignored = (settings.pass_through ?? []).filter((each) => each !== name);
    if (role === IGNORE) return { ...settings, columns, pass_through: [...ignored, name] };
    return { ...settings, columns: { ...columns, [role]: name }, pass_through: ignored };
  });

/** Applies a cure's options, each where the page keeps it. */
export function withQuery(query) {
  const change =
    ([option, value]) =>
    (state) => {
      const [, prefix, name] = option.match(/^(column|set)\.(.*)$/s) ?? [];
      if (prefix === "set") return put(["options", state.tab, "set", name], value)(state);
      if (FILE_OPTIONS.includes(option)) return put(["file", "options", option], value)(state);
      if (!prefix) return put(["request", "test", option], value && parseOption(value))(state);
      if (value) return assign(value, name)(state);
      const own = [...rolesOf(state).keys()].filter((each) => plainName(each) === plainName(name));
      return inTurn(...own.map((each) => assign(each, IGNORE)))(state);
    };
  return inTurn(...Object.entries(query).map(change));
}

export function baselineOf(state) {
  const taken = [...rolesOf(state).values(), ...Object.keys(settingsOf(state).set)];
  return picked(
    state.request.data,
    FROM_THE_PAGE.filter((name) => fieldsOf(typeOf(state)).has(name) && !taken.includes(name)),
  );
}

export function batchQuery(state) {
  const { test, hypotheses, given, compare } = evidenceRequest(state);
  const { columns, set, ignored } = settingsOf(state);
  const question = {
    test,
    hypotheses,
    given: state.tab === "batch" && state.options.batch.use_earlier_data !== false && given,
    compare: compare?.slice(0, 1),
  };
  const constants = without({ ...baselineOf(state), ...set }, [...rolesOf(state).values()]);
  // Left to itself, a batch may pass over a sheet for another, whose columns are not those on the page.
  const reading =
    state.tab === "text"
      ? { find: true }
      : merged(state.file.options, { sheet: shown(sampleOf(state)).value?.read_as.sheet ?? undefined });
  return new URLSearchParams([
    ["type", typeOf(state)],
    ...Object.entries(question)
      .filter(([, value]) => unlessEmpty(value))
      .map(([name, value]) => [name, JSON.stringify(value)]),
    ...(state.file?.confirm ? [["confirm", state.file.confirm.join(",")]] : []),
    ...ignored.map((name) => [`column.${name}`, ""]),
    ...Object.entries(columns).map(([field, name]) => [`column.${field}`, name]),
    ...Object.entries(constants).map(([field, value]) => [`set.${field}`, value]),
    ...Object.entries(reading),
  ]);
}

/** A new file changes the type if just one other fits its columns best. */
function takeFittingType(state, { fits }) {
  const size = (fit) => Object.keys(fit?.fields ?? {}).length;
  const isSettled = fits.some(({ type }) => type === typeOf(state)) || unlessEmpty(settingsOf(state).columns);
  return inTurn(
    put(["file", "isNew"], undefined),
    !isSettled && size(fits[0]) > size(fits[1]) && chooseType(fits[0].type),
  );
}

/** The file or the text. */
export const sourceIn = (state) => (state.tab === "text" ? { text: state.options.text.text } : state.file.source);

export function previewOf(state) {
  if (state.tab === "matrix") return matrixPreviewOf(state);
  const ask = (name) => answerTo(name, { path: `v1/batch/preview?${batchQuery(state)}`, source: sourceIn(state) });
  // What is set for every row goes to the service as text, in which 10.000 would be ten.
  const isOpen = ([name, value]) =>
    fieldsOf(typeOf(state)).get(name)?.type === "integer" && readingsOf(String(value), true);
  if (Object.entries(settingsOf(state).set).some(isOpen))
    return { problem: new Problem({ status: 422, detail: "Say which number is meant for every row." }) };
  if (state.tab === "text") return state.options.text.text?.trim() ? ask("preview of a text") : {};
  const sample = sampleOf(state);
  if (!sample.value && !sample.isPending) return sample;
  if (sample.value && [...rolesOf(state)].some(([name, role]) => role === "text" && A_RESULT.test(name))) {
    const detail = "The file's first line holds a result, which would be lost as a column's name. Add a line of names.";
    return { problem: new Problem({ status: 422, detail }) };
  }
  const { source, options, isNew } = state.file;
  const name = `preview of ${source.id} ${options.sheet}`;
  if (sample.value && isNew)
    afterDraw(() => amend((now) => (now.file.isNew ? takeFittingType(now, sample.value)(now) : now)));
  return sample.isPending || isNew ? waiting(name) : ask(name);
}
