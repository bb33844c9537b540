// The table of observations, which is in the state once, and the data that an analysis takes from it.
//
// In the state, such data hold no cells. They have a `formula`, or their `x` and `y` are names of columns.

import { filtered, listOf, mapped, memo, merged, picked, same, unlessEmpty, without } from "../core/json.js";
import { needsFormula, startOf } from "../spec.js";
import { columnsOf, labelOrders, namesOf, sheetOfColumns } from "../tables/sheet.js";
import { formulaOf, hasRandomTerms, modelOf, namesIn, renamed, withName } from "./formula.js";

const SAMPLES = { x: "First", y: "Second" };
const NO_SAMPLES = sheetOfColumns({ First: [], Second: [] });
const NO_TABLE = sheetOfColumns({ A: [], B: [], C: [] });

export const usesTable = ({ request: { data }, form }) =>
  data.formula != null || startOf(data.type, form) === "observations";

export const blankTable = ({ request }) => (needsFormula(request.data.type) ? NO_TABLE : NO_SAMPLES);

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

const exampleTable = memo(({ data }) => split(data).table && { ...split(data).table, exampleOf: data.type });

/** Until the user has a table, each analysis shows that of its example. */
export const tableOf = (state) => state.table ?? (state.example && exampleTable(state.example)) ?? blankTable(state);

const withoutLastBlanks = memo((values) => values.slice(0, values.findLastIndex((each) => each != null) + 1));

/** In a grid, the shorter of two separate groups ends in blanks, which are not missing values. */
export function trimmed(data) {
  if (data?.type === "pooled") return { ...data, studies: data.studies?.map(trimmed) };
  const isPaired = data?.paired || ["paired", "within"].includes(data?.design);
  if (!["t_test", "mann_whitney"].includes(data?.type) || isPaired) return data;
  const trim = (values) => (Array.isArray(values) ? withoutLastBlanks(values) : values);
  return merged(data, { x: trim(data.x), y: trim(data.y) });
}

/** Which of a linear model's settings apply. `cbind` and `Surv` imply their family. */
export function settingsOf({ formula = "", family = "gaussian" }) {
  const call = formula.match(/^\s*(cbind|Surv)\s*\(/)?.[1];
  return {
    call,
    outcome: namesIn(formula.split("~")[0]).at(-1),
    takesSuccess: call ? call === "Surv" : family === "binomial",
    takesVariances: family === "gaussian" && !call && !hasRandomTerms(formula),
  };
}

/** A setting that does not apply has no field. It stays in the state, for when it applies again, but is not sent. */
function applicable(data) {
  const { outcome, takesSuccess, takesVariances } = settingsOf(data);
  const names = namesIn(data.formula ?? "");
  const used = (stated) =>
    stated?.length ? unlessEmpty(listOf(stated).filter((name) => names.includes(name))) : stated;
  const hasLevels = (name) =>
    names.includes(name) && (name !== outcome || ["ordinal", "binomial"].includes(data.family));
  return merged(data, {
    success: takesSuccess ? data.success : undefined,
    variances: takesVariances ? data.variances : undefined,
    factors: used(data.factors),
    covariates: used(data.covariates),
    levels: unlessEmpty(filtered(data.levels, hasLevels)),
  });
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
  if (needsFormula(data.type)) return merged(applicable(data), { table });
  if (data.formula != null) return merged(data, { table });
  const cellsOf = (name) => (columns[name]?.some((cell) => cell != null) ? columns[name] : undefined);
  return trimmed(merged(data, mapped(picked(data, ["x", "y"]), cellsOf)));
});

/** The names of the factors that stacking makes. */
export const conditionsOf = (wide) => [...new Set(Object.values(wide?.columns ?? {}).flatMap(Object.keys))];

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

/** The data without the columns that the table lacks. A formula that the lists cannot show stays as it was written. */
function withinColumns(data, names) {
  const has = (name) => names.includes(name);
  if (!needsFormula(data.type)) {
    if (data.formula == null && data.x == null && same(names, Object.values(SAMPLES))) return { ...data, ...SAMPLES };
    const used = [...namesIn(data.formula?.replace(/\w+\(/g, "(") ?? ""), ...Object.values(picked(data, ["x", "y"]))];
    return used.every(has) ? data : without(data, ["formula", "groups", "levels", "x", "y"]);
  }
  const columns = unlessEmpty(filtered(data.wide?.columns, has));
  const wide = columns && { ...data.wide, columns };
  const isKnown = (name) => has(name) || (wide && [wide.outcome, wide.subject, ...conditionsOf(wide)].includes(name));
  const model = modelOf(data.formula ?? "");
  if (!model || namesIn(data.formula ?? "").every(isKnown)) return merged(data, { wide });
  // Without its outcome this is another table, in which a column's name may recur by chance.
  if (model.outcome && !isKnown(model.outcome)) return { type: data.type };
  return merged(data, {
    wide,
    formula: formulaOf(renamed(model, (name) => (isKnown(name) ? name : null))) || undefined,
  });
}

/** An example's formula and hypotheses are about its own table, even if another has columns of the same names. */
function withoutExample(state) {
  const { example, request } = state;
  const own = filtered(request, (key, value) => !same(value, example[key]));
  const data = request.data.formula === example.data.formula ? { type: request.data.type } : request.data;
  return merged(state, { example: undefined, request: { test: {}, ...own, data } });
}

/** Fits the open analysis to the table, when either has been exchanged for another. */
export function fitToTable(state) {
  if (!usesTable(state)) return state;
  const table = tableOf(state);
  const isForeign = state.example && exampleTable(state.example) && table.exampleOf !== state.example.data.type;
  const next = isForeign ? withoutExample(state) : state;
  return { ...next, request: { ...next.request, data: withinColumns(next.request.data, namesOf(table)) } };
}
