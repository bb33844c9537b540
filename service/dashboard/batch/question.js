// What is asked of a file with a result in each row.
//
// `state.file` has the file's source and reading options. `options.batch` has, for each type, {columns, set,
// pass_through}. Of the page's own data, the rows take only a baseline.

import { answerTo, shown, waiting } from "../core/answers.js";
import { isAtHand } from "../core/files.js";
import { filtered, inTurn, picked, put, unlessEmpty, update, without } from "../core/json.js";
import { afterDraw, amend } from "../core/store.js";
import { dataKind, needsFormula, queryOf, resolve } from "../spec.js";
import { evidenceRequest } from "../state/evidence.js";
import { chooseType } from "../state/state.js";
import { readingOf } from "../tables/reading.js";
import { plainName } from "../words.js";

export const TYPES = queryOf("batch", "type").enum.filter((type) => !needsFormula(type));
export const IGNORE = "-";
const FROM_THE_PAGE = ["baseline_mean", "baseline_sd"];
const SAMPLE_ROWS = 3;

export const typeOf = ({ request: { data } }) => (TYPES.includes(data.type) ? data.type : "t_test");
export const hasFile = (state) => isAtHand(state.file?.source);

/** The fields that fit in a cell. */
export function fieldsOf(type) {
  const all = Object.entries(dataKind(type).properties).map(([name, each]) => [name, resolve(each)]);
  return new Map(
    all.filter(([name, each]) => !["type", "dropped"].includes(name) && !["array", "object"].includes(each.type)),
  );
}

/** Reading options belong to their file: another is read afresh, and the same one, chosen again, keeps them. */
export const chooseFile = (source) =>
  update(["file"], (old) => {
    const isSame = (old?.source?.name ?? source.name) === source.name;
    return { source, options: (isSame && old?.options) || {}, isNew: true };
  });

/** The file's columns and first rows. */
export function sampleOf(state) {
  if (!hasFile(state)) return {};
  const { source, options } = state.file;
  return readingOf(`sample of ${source.id}`, source, { header: true, rows: SAMPLE_ROWS, ...options });
}

/** Choices about columns that this file lacks would be refused, and have no list in which to mend them. */
export function settingsOf(state) {
  const { columns, set = {}, pass_through: ignored = [] } = state.options.batch;
  const has = (name) => shown(sampleOf(state)).value?.columns.some((column) => column.name === name);
  return { columns: filtered(columns, (_, name) => has(name)), set, ignored: ignored.filter(has) };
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
    given: state.options.batch.use_earlier_data !== false && given,
    compare: compare?.slice(0, 1),
  };
  const constants = without({ ...baselineOf(state), ...set }, [...rolesOf(state).values()]);
  return new URLSearchParams([
    ["type", typeOf(state)],
    ...Object.entries(question)
      .filter(([, value]) => unlessEmpty(value))
      .map(([name, value]) => [name, JSON.stringify(value)]),
    ...(state.file.confirm ? [["confirm", state.file.confirm.join(",")]] : []),
    ...ignored.map((name) => [`column.${name}`, ""]),
    ...Object.entries(columns).map(([field, name]) => [`column.${field}`, name]),
    ...Object.entries(constants).map(([field, value]) => [`set.${field}`, value]),
    ...Object.entries(state.file.options),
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

export function previewOf(state) {
  const sample = sampleOf(state);
  if (!sample.value && !sample.isPending) return sample;
  const { source, isNew } = state.file;
  const name = `preview of ${source.id}`;
  if (sample.value && isNew)
    afterDraw(() => amend((now) => (now.file.isNew ? takeFittingType(now, sample.value)(now) : now)));
  if (sample.isPending || isNew) return waiting(name);
  return answerTo(name, { path: `v1/batch/preview?${batchQuery(state)}`, source });
}
