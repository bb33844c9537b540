// The table of observations, which is in the state once, and the data that an analysis takes from it.
//
// In the state, such data hold no cells. They have a `formula`, or their `x` and `y` are names of columns.

import { filtered, listOf, mapped, memo, merged, picked, same, unlessEmpty, without } from "../core/json.js";
import { needsFormula, startOf, tableKind } from "../spec.js";
import { columnsOf, labelOrders, namesOf, sheetOfColumns } from "../tables/sheet.js";
import { formulaOf, hasRandomTerms, modelOf, namesIn, renamed, withName } from "./formula.js";

const SAMPLES = { x: "First", y: "Second" };
const NO_TABLE = sheetOfColumns({ A: [], B: [], C: [] });

export const usesTable = ({ request: { data }, form }) =>
  data.formula != null || startOf(data.type, form) === "observations";

export const blankTable = () => NO_TABLE;

/** A request's data as the state holds them, and their table if they have one. */
export const split = memo((data) => {
  const { table, x, y } = data;
  if (x != null) {
    const columns = { [SAMPLES.x]: listOf(x), [SAMPLES.y]: listOf(y) };
    return { data: { ...data, ...SAMPLES }, table: sheetOfColumns(columns) };
  }
  if (!table || !(data.formula != null || needsFormula(data.type))) return { data };
  const names = Array.isArray(table) && [...new Set(table.flatMap(Object.keys))];
  const columns = names ? Object.fromEntries(names.map((name) => [name, table.map((row) => row[name])])) : table;
  return { data: without(data, ["table"]), table: sheetOfColumns(columns) };
});

export const exampleTable = memo(({ data }) => split(data).table && { ...split(data).table, exampleOf: data.type });

/** Until the user has a table, each analysis shows that of its example. */
export const tableOf = (state) => state.table ?? (state.example && exampleTable(state.example)) ?? NO_TABLE;

const withoutLastBlanks = memo((values) => values.slice(0, values.findLastIndex((each) => each != null) + 1));

/** In a grid, the shorter of two separate groups ends in blanks, which are not missing values. */
export function trimmed(data) {
  if (data?.type === "pooled") return { ...data, studies: data.studies?.map(trimmed) };
  const isPaired = data?.paired || ["paired", "within"].includes(data?.design);
  if (!["t_test", "mann_whitney"].includes(data?.type) || isPaired) return data;
  const trim = (values) => (Array.isArray(values) ? withoutLastBlanks(values) : values);
  return merged(data, { x: trim(data.x), y: trim(data.y) });
}

/** Which settings apply. `cbind` and `Surv` imply their family. */
export function settingsOf({ type, formula = "", family = "gaussian" }) {
  const call = formula.match(/^\s*(cbind|Surv)\s*\(/)?.[1];
  const isModel = needsFormula(type);
  const hasGroups = !hasRandomTerms(formula) && !/~\s*1\s*$/.test(formula);
  return {
    outcome: namesIn(formula.split("~")[0]).at(-1),
    takesSuccess: call ? call === "Surv" : !isModel || family === "binomial",
    takesVariances: (!isModel || family === "gaussian") && !call && hasGroups,
  };
}

/** A setting that does not apply has no field. It stays in the state, for when it applies again, but is not sent. */
function applicable(data) {
  const { outcome, takesSuccess, takesVariances } = settingsOf(data);
  const names = namesIn(data.formula ?? "");
  const used = (stated) =>
    stated?.length ? unlessEmpty(listOf(stated).filter((name) => names.includes(name))) : stated;
  const hasLevels = (name) =>
    names.includes(name) &&
    (name !== outcome || !needsFormula(data.type) || ["ordinal", "binomial"].includes(data.family));
  const all = merged(data, {
    success: takesSuccess ? data.success : undefined,
    variances: takesVariances ? data.variances : undefined,
    factors: used(data.factors),
    covariates: used(data.covariates),
    levels: unlessEmpty(filtered(data.levels, hasLevels)),
  });
  return tableKind(data.type) ? picked(all, Object.keys(tableKind(data.type).properties)) : data;
}

/** Value labels keep their file's order, unless another is stated. */
function withLabelOrders(data, table) {
  return merged(data, {
    levels: unlessEmpty({ ...picked(labelOrders(table), namesIn(data.formula ?? "")), ...data.levels }),
  });
}

/** The data as the service takes them. */
export const dataOf = memo((state) => {
  if (!usesTable(state)) return trimmed(state.request.data);
  const data = withLabelOrders(state.request.data, tableOf(state));
  const columns = columnsOf(tableOf(state));
  const table = Object.values(columns)[0]?.length ? columns : undefined;
  if (needsFormula(data.type) || data.formula != null) return merged(applicable(data), { table });
  const cellsOf = (name) => (columns[name]?.some((cell) => cell != null) ? columns[name] : undefined);
  return trimmed(merged(data, mapped(picked(data, ["x", "y"]), cellsOf)));
});

/** The names of the factors that stacking makes. */
export const conditionsOf = (wide) => [...new Set(Object.values(wide?.columns ?? {}).flatMap(Object.keys))];

/** The names that a formula may use: those of the columns, and those that stacking makes. */
export const knownNames = ({ wide }, names) => [
  ...names,
  ...listOf(wide?.outcome),
  ...listOf(wide?.subject),
  ...conditionsOf(wide),
];

/** The data, after a column was given another name. */
export function withColumnName(data, old, name) {
  const follow = (each) => (each === old ? name : each);
  const followKeys = (object) =>
    object && Object.fromEntries(Object.entries(object).map(([key, value]) => [follow(key), value]));
  const { formula, wide, levels } = data;
  return merged(data, {
    ...mapped(picked(data, ["x", "y"]), follow),
    ...mapped(picked(data, ["factors", "covariates"]), (names) => listOf(names).map(follow)),
    formula: formula && withName(formula, old, name),
    levels: followKeys(levels),
    wide: wide && merged(wide, { subject: follow(wide.subject), columns: followKeys(wide.columns) }),
  });
}

/** The data without the columns that the table lacks. */
function withinColumns(data, names) {
  const has = (name) => names.includes(name);
  if (data.formula == null && data.x != null)
    return Object.values(picked(data, ["x", "y"])).every(has) ? data : { type: data.type };
  const columns = unlessEmpty(filtered(data.wide?.columns, has));
  const kept = merged(data, { wide: columns && { ...data.wide, columns } });
  const isKnown = (name) => knownNames(kept, names).includes(name);
  const used = namesIn(data.formula?.replace(/`[^`]*`|\w+\s*\(/g, (text) => (text[0] === "`" ? text : "(")) ?? "");
  if (used.every(isKnown)) return kept;
  // Without its outcome this is another table, in which a column's name may recur by chance.
  if (!isKnown(used[0])) return { type: data.type };
  const model = needsFormula(data.type) && modelOf(data.formula);
  // Any other formula stays as it was written, and the service names the column that it lacks.
  return model ? { ...kept, formula: formulaOf(renamed(model, (name) => (isKnown(name) ? name : null))) } : kept;
}

/** An example's formula and hypotheses are about its own table, even if another has columns of the same names. */
export function withoutExample(state) {
  const { example, request } = state;
  const own = filtered(request, (key, value) => !same(value, example[key]));
  const data = { type: request.data.type };
  return merged(state, { example: undefined, form: "raw", drafts: {}, request: { test: {}, ...own, data } });
}

/** Fits the open analysis to the table, when either has been exchanged for another. */
export function fitToTable(state) {
  if (!usesTable(state)) return state;
  const table = tableOf(state);
  const isForeign = state.example && exampleTable(state.example) && table.exampleOf !== state.example.data.type;
  const next = isForeign ? withoutExample(state) : state;
  return { ...next, form: "raw", request: { ...next.request, data: withinColumns(next.request.data, namesOf(table)) } };
}
