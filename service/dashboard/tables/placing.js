// Where a table that the service has read goes among a sheet's cells.

import { merged } from "../core/json.js";
import { counted, plainName } from "../words.js";
import { countColumn, freeColumn, isBlank, unread } from "./sheet.js";

const TOTAL = /^(grand |row |column )?(totals?|sums?|all)$/i;

export class Misfit extends Error {}

/** The functions here write into this copy. */
const copied = (sheet) => ({
  ...sheet,
  typed: undefined,
  columns: [...sheet.columns],
  rows: sheet.rows.map((row) => [...row]),
});

/** The [code, label] pairs of a column with value labels, in the file's order. */
function codesOf({ levels, cells, values }) {
  if (!levels || !values || !cells.some((cell, row) => cell != null && Number(cell) !== values[row])) return undefined;
  const labels = new Map(values.map((code, row) => [code, cells[row]]).filter(([code]) => code != null));
  return [...labels].toSorted(([, one], [, other]) => levels.indexOf(one) - levels.indexOf(other));
}

/** A column that the service read, as cells of the grid's column `target`. */
export function cellsOf(column, target) {
  const source = (target.count && column.asCounts) || column;
  const isFree = !target.type;
  if (target.type === "text" || (isFree && source.kind !== "number")) return source.cells;
  if (!source.values) return source.cells.map((text) => text && unread(text));
  const details = new Map(source.problems.map(({ row, question, detail }) => [row, question ?? detail]));
  // Among observations, `none` may be a dose. So a word for a missing value stays, for the model to judge.
  return source.values.map((value, row) =>
    typeof value === "string" ? unread(value, details.get(row)) : (value ?? (isFree ? source.cells[row] : null)),
  );
}

/** The row of each of a paste's rows. The reader leaves empty lines out, but here they keep pairs in line. */
function offsetsOf({ lines, columns, read_as: how }) {
  const offsets = [];
  let [next, offset] = [(how.header_line ?? 0) + 1, 0];
  lines.forEach((line, row) => {
    offset += line - next;
    offsets.push(offset++);
    next = columns.reduce((sum, { cells }) => sum + (cells[row]?.match(/\n/g)?.length ?? 0), line + 1);
  });
  return offsets;
}

/** `sources` has, for each column of the sheet, the column that goes into it or nothing. From the top, it replaces. */
function write(sheet, sources, offsets, top) {
  sources.forEach((source, at) => {
    if (!source) return;
    const end = top === 0 && offsets.length > 1 ? sheet.rows.length : top + offsets.at(-1) + 1;
    for (const row of sheet.rows.slice(top, end)) row[at] = null;
    cellsOf(source, sheet.columns[at]).forEach((cell, row) => {
      while (sheet.rows.length <= top + offsets[row]) sheet.rows.push([]);
      sheet.rows[top + offsets[row]][at] = cell;
    });
  });
  // What was excluded is not what now stands in its row.
  sheet.excluded &&= sheet.excluded.filter(
    (row) => row < top || (row > top + offsets.at(-1) && (top > 0 || offsets.length === 1)),
  );
  while (sheet.rows.length && isBlank(sheet.rows.at(-1))) sheet.rows.pop();
  return sheet;
}

const shifted = (columns, left) => [...Array(left), ...columns];
const inOrder = (table) => table.lines.map((_, row) => row);

/** For each of the grid's columns, the place of the table's column that has its name, or -1. */
function namesakes(sheet, table) {
  const names = table.columns.map(({ name }) => plainName(name));
  return sheet.columns.map(({ key, label }) => names.findIndex((name) => [key, label].map(plainName).includes(name)));
}

/** A first guess at `chosen`, for a table that the user must be asked about. */
export function guessColumns(sheet, table) {
  const chosen = namesakes(sheet, table);
  const label = sheet.columns.findIndex(({ type }, at) => type === "text" && chosen[at] < 0);
  if (label >= 0) chosen[label] = table.columns.findIndex(({ kind }, at) => kind === "text" && !chosen.includes(at));
  return chosen;
}

/** One line of more values than a pair of samples has columns. */
const isList = ({ columns }, table) =>
  columns.length <= 2 &&
  columns.every(({ type }) => type !== "text") &&
  table.rows === 1 &&
  table.columns.length > 2 &&
  !table.read_as.has_names;

function downColumn(sheet, { columns }, { row = 0, column = 0 } = {}) {
  const cells = columns.map((each) => each.cells[0]);
  const list = { kind: "number", cells, values: columns.map((each) => (each.values ?? each.cells)[0]), problems: [] };
  const note = `The row of ${cells.length} values went down the column “${sheet.columns[column].label}”.`;
  return { sheet: write(sheet, shifted([list], column), [...cells.keys()], row), note };
}

function intoFixed(sheet, table, place, chosen) {
  const { row = 0, column = 0 } = place ?? {};
  const { columns } = table;
  const named = namesakes(sheet, table);
  if (!chosen && columns.length > 1 && named.filter((at) => at >= 0).length === columns.length) chosen = named;
  if (chosen) {
    const kept = row ? sheet : { columns: sheet.columns, rows: [] };
    return {
      sheet: write(
        kept,
        chosen.map((at) => columns[at]),
        offsetsOf(table),
        row,
      ),
    };
  }
  const fits = column + columns.length <= sheet.columns.length;
  // Columns with names of their own may be in any order, or be an id and a score.
  if (!fits || (columns.length > 1 && table.read_as.has_names)) return null;
  const isWhole = !place || (!row && columns.length === sheet.columns.length && table.rows > 1);
  return {
    sheet: write(
      isWhole ? { columns: sheet.columns, rows: [] } : sheet,
      shifted(columns, column),
      offsetsOf(table),
      row,
    ),
  };
}

function intoMatrix(sheet, table, place) {
  const { row = 0, column = 0 } = place ?? {};
  const hasLabels = table.columns[0].kind === "text";
  const labels = hasLabels ? table.columns[0].cells : [];
  const all = table.columns.slice(hasLabels ? 1 : 0);
  // A correlation matrix may have a variable called "total".
  const isCounts = all.every(({ values }) => !values?.some((value) => value % 1));
  const isTotal = (name) => isCounts && TOTAL.test(name);
  const columns = all.filter(({ name, kind }) => !isTotal(name) && !(kind === "empty" && table.read_as.has_names));
  if (hasLabels && !labels[0] && !table.read_as.has_names)
    throw new Misfit("The first row has no label, so it could be the columns' names or counts. Choose which it is.");
  if (row || column || (place && table.rows === 1 && !hasLabels)) {
    while (sheet.columns.length < column + columns.length) sheet.columns.push(countColumn());
    return { sheet: write(sheet, shifted(columns, column), inOrder(table), row) };
  }
  const heads = columns.map(({ name }) => countColumn(table.read_as.has_names ? name : undefined));
  const whole = write({ columns: heads, rows: [] }, columns, inOrder(table), 0);
  const isKept = (_, at) => !isTotal(labels[at] ?? "");
  const hasTotals = all.some(({ name }) => isTotal(name)) || !labels.every(isKept);
  return {
    sheet: { columns: heads, rows: whole.rows.filter(isKept), labels: labels.filter(isKept) },
    note: hasTotals && "The totals were left out.",
  };
}

function intoFree(sheet, table, place) {
  const { row = 0, column = 0 } = place ?? {};
  const { has_names: hasNames } = table.read_as;
  if (!place || (!row && !column && hasNames && table.columns.length > 1)) sheet = { columns: [], rows: [] };
  table.columns.forEach((source, index) => {
    const { name } = source;
    const [at, own] = [column + index, sheet.columns[column + index]];
    if (own && hasNames && row && own.key !== name)
      throw new Misfit(`The column “${name}” would go below “${own.key}”. Give the columns the same names and order.`);
    const others = sheet.columns.filter((each) => each !== own);
    if (hasNames || !own)
      sheet.columns[at] = merged(freeColumn(hasNames ? name : `column ${at + 1}`, others), {
        codes: source.kind === "text" ? codesOf(source) : undefined,
      });
  });
  return { sheet: write(sheet, shifted(table.columns, column), place ? offsetsOf(table) : inOrder(table), row) };
}

/**
 * {sheet, note} with the table in it, or null if the user must choose which column is which, as `chosen`.
 * `place` is the {row, column} of a paste. A file has none, and replaces everything.
 */
export function withTable(kind, sheet, table, place, chosen) {
  if (table.problems.length) throw new Misfit(`Line ${table.problems[0].line}: ${table.problems[0].detail}`);
  if (!table.rows) throw new Misfit("There are names, and no rows below them.");
  if (kind !== "matrix" && isList(sheet, table)) return downColumn(copied(sheet), table, place);
  const { hidden } = table;
  if (kind === "matrix" && hidden.length) throw new Misfit("The workbook hides some rows. Show or delete them first.");
  const placed = ({ matrix: intoMatrix, free: intoFree }[kind] ?? intoFixed)(copied(sheet), table, place, chosen);
  if (!placed || !hidden.length) return placed;
  // Only a file has hidden rows, and it fills the grid from the top.
  const offsets = kind === "free" ? inOrder(table) : offsetsOf(table);
  return {
    sheet: { ...placed.sheet, excluded: hidden.map((row) => offsets[row]) },
    note: `The workbook hides ${counted(hidden.length, "row")}, which can be included again with +.`,
  };
}
