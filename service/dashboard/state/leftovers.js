// What is left of an example among the user's own data, where it would quietly change the question.

import { isObject, listOf, same } from "../core/json.js";
import { dataKind, resolve } from "../spec.js";
import { columnsOf } from "../tables/sheet.js";
import { dataOf, exampleTable, tableOf, usesTable } from "./table.js";

const MOST_ROWS_IN_AN_EXAMPLE = 100;

const keptKeys = (example = {}, own = {}) => Object.keys(example).filter((key) => same(example[key], own[key]));

function firstRows(columns) {
  const length = Math.min(Math.max(0, ...columns.map(([, cells]) => listOf(cells).length)), MOST_ROWS_IN_AN_EXAMPLE);
  return Array.from({ length }, (_, row) =>
    Object.fromEntries(columns.map(([name, cells]) => [name, listOf(cells)[row]])),
  );
}

/** The rows of the table that a field is, or is a column of. */
function rowsAt(data, key) {
  const value = data[key];
  if (!isObject(value)) return [];
  if (!Array.isArray(value)) return firstRows(Object.entries(value));
  // Everyone's correlations have the same diagonal.
  if (key === "correlations") return value.map((row, at) => row.map((cell, column) => (column === at ? null : cell)));
  if (value.some(isObject)) return value;
  return firstRows(Object.entries(data).filter(([, each]) => Array.isArray(each)));
}

const cellsOf = (row) => Object.entries(row).filter(([, cell]) => cell != null);

/** A column that was renamed, or that has no name and may have moved, is known only by its values. */
const sharedCells = (example, own) =>
  cellsOf(own).filter(([column, cell]) =>
    column in example && !Array.isArray(own) ? example[column] === cell : Object.values(example).includes(cell),
  );

/**
 * Pairs of a column and a value. Rows move up by as many as were removed. From further down only a whole row counts,
 * since small numbers recur by chance.
 */
function keptCells(example, own) {
  const removed = Math.max(example.length - own.length, 0);
  return own.slice(0, example.length).flatMap((row, at) =>
    example.slice(at).flatMap((source, moved) => {
      const shared = sharedCells(source, row);
      return moved <= removed || shared.length >= cellsOf(source).length ? shared : [];
    }),
  );
}

/** The columns of a table that was edited in part, each with the values that were left in it. */
function keptColumns(example, own, key) {
  const { properties } = dataKind(own.type);
  const { title, items = {} } = resolve(properties[key]);
  const rows = rowsAt(own, key);
  const isColumn = Array.isArray(own[key]) && !own[key].some(isObject);
  const isPooled = own.type === "pooled";
  const fields = isPooled ? dataKind(rows[0].type) : resolve(items);
  const columns = new Map();
  for (const [column, cell] of keptCells(rowsAt(example, key), rows)) {
    if (isColumn ? column !== key : isPooled && column === "type") continue;
    const name = isColumn || Array.isArray(rows[0]) ? title : (fields.properties?.[column]?.title ?? column);
    columns.set(name, new Set(columns.get(name)).add(cell));
  }
  return [...columns].map(([name, cells]) => `“${name}” (${[...cells].join(", ")})`);
}

function keptInTable(state) {
  const rowsOf = (sheet) => (sheet ? firstRows(Object.entries(columnsOf(sheet))) : []);
  const cells = Map.groupBy(keptCells(rowsOf(exampleTable(state.example)), rowsOf(tableOf(state))), ([name]) => name);
  return [...cells].map(([name, own]) => `“${name}” (${[...new Set(own.map(([, cell]) => cell))].join(", ")})`);
}

/** A sentence that names the fields and cells which still hold the example's values, if there are any. */
export function leftovers(state) {
  const { example } = state;
  if (!example) return undefined;
  const request = { ...state.request, data: dataOf(state) };
  const { properties } = dataKind(request.data.type);
  const [parts, whole] = [keptKeys(example, request), keptKeys(example.data, request.data)];
  const names = [
    ...(usesTable(state) ? keptInTable(state) : []),
    ...Object.keys(example.data)
      .filter((key) => key !== "type" && !usesTable(state))
      .flatMap((key) =>
        whole.includes(key) ? `“${properties[key].title}”` : keptColumns(example.data, request.data, key),
      ),
    parts.includes("given") && "the earlier data",
    parts.includes("hypotheses") && "the hypotheses",
    keptKeys(example.test, request.test).length > 0 && "settings under Hypotheses",
  ].filter(Boolean);
  return names.length > 0 ? `Still as in the example: ${names.join(", ")}.` : undefined;
}
