// A grid's cells. Nothing here draws, and every function gives a new sheet.
//
// A sheet is {columns, rows}. A column is {key, label, type, count}, and a row is a list of cells: null, a number, a
// text, or {text, detail} for what should be a number and is not. A column of an SPSS or Stata file also
// has `codes`, its [code, label] pairs in order, and `showsCodes`. A sheet may also have:
//   labels    The names of a matrix's rows.
//   excluded  The rows that stay in sight but are no part of the data.
//   typed     The {row, column, text} of the last cell that was typed in.
//   reading   The paste or file that it came from: {source, options}, and until it is edited what is needed to read it
//             again. See intake.js.
//
// A "fixed" sheet has the columns that it is given, a "matrix" has unnamed counts, and a "free" one has any columns.

import { memo, merged, picked } from "../core/json.js";
import { commaDoubt, parseNumber, readingsOf } from "../state/parse.js";

const NOT_A_NUMBER = "This is not a number. Give one, or leave the cell empty.";
// With a leading zero or more digits, it is a code.
const PLAIN_NUMBER = /^-?(0|[1-9]\d{0,14})?(\.\d+)?(?<=\d)(e[+-]?\d{1,2})?$/i;

export const unread = (text, detail = NOT_A_NUMBER) => ({ text, detail });
export const valueOf = (cell) => cell?.text ?? cell ?? null;
export const isBlank = (row) => row.every((cell) => cell == null);
export const countColumn = (label) => ({ label, type: "number", count: true });
export const namesOf = (sheet) => sheet.columns.map(({ key }) => key);

export function freeColumn(wanted, columns) {
  let key = wanted;
  for (let number = 2; columns.some((each) => each.key === key); number++) key = `${wanted} ${number}`;
  return { key, label: key };
}

/** `rows` are lists of values. */
export function sheetOf(columns, rows) {
  const cell = (value, { type }) => (type === "number" && typeof value === "string" ? unread(value) : (value ?? null));
  return { columns, rows: rows.map((row) => columns.map((column, at) => cell(row[at], column))) };
}

/** From lists of values by name. */
export function sheetOfColumns(byName, columns = Object.keys(byName).map((key) => ({ key, label: key }))) {
  const lists = columns.map(({ key }) => byName[key] ?? []);
  const length = Math.max(0, ...lists.map((values) => values.length));
  return sheetOf(
    columns,
    Array.from({ length }, (_, row) => lists.map((values) => values[row])),
  );
}

/** The sheet's row for each row of the data. A blank row has yet to be filled in, and is no part of them. */
export const rowsInUse = memo(({ rows, excluded }) => {
  const isExcluded = new Set(excluded);
  return [...rows.keys()].filter((row) => !isBlank(rows[row]) && !isExcluded.has(row));
});

/** The data, as lists of values by name. */
export const columnsOf = memo((sheet) =>
  Object.fromEntries(
    sheet.columns.map(({ key }, at) => [key, rowsInUse(sheet).map((row) => valueOf(sheet.rows[row][at]))]),
  ),
);

export const unreadCells = memo((sheet) =>
  rowsInUse(sheet).flatMap((row) =>
    sheet.rows[row].flatMap((cell, column) => (cell?.detail ? [{ row, column, detail: cell.detail }] : [])),
  ),
);

function cellOf(typed, { type, count }, isAmongNumbers) {
  const text = typed.trim();
  if (!text || type === "text") return text || null;
  if (count && readingsOf(text, true)) return unread(text, `This could be ${readingsOf(text, true).join(" or ")}.`);
  if (PLAIN_NUMBER.test(text)) return Number(text);
  if (!type && !(isAmongNumbers && /[ ,.−]/.test(text) && !/\p{L}/u.test(text))) return text;
  const value = parseNumber(text);
  return typeof value === "number" ? value : type || commaDoubt(text) ? unread(text, commaDoubt(text)) : text;
}

/** To read the source again would now lose an edit, so only its name and options are kept. */
function edited(sheet, fields) {
  const { source, options } = sheet.reading ?? {};
  const reading = source?.name ? { source: picked(source, ["name"]), options } : undefined;
  return merged(sheet, { typed: undefined, reading, ...fields });
}

export const withRows = (sheet, count) => ({
  ...sheet,
  rows: sheet.rows.concat(Array.from({ length: count - sheet.rows.length }, () => [])),
});

export function withTyped(sheet, row, column, text) {
  const { rows, columns } = withRows(sheet, row + 1);
  const cell = cellOf(
    text,
    columns[column],
    rows.some((each, at) => at !== row && typeof each[column] === "number"),
  );
  const cells = columns.map((_, at) => (at === column ? cell : (rows[row][at] ?? null)));
  return edited(sheet, { rows: rows.with(row, cells), typed: { row, column, text } });
}

export const withValue = (sheet, row, column, value) =>
  edited(sheet, { rows: sheet.rows.with(row, sheet.rows[row].with(column, value)) });

export function textOf({ rows, typed }, row, column) {
  return typed?.row === row && typed.column === column ? typed.text : String(valueOf(rows[row]?.[column]) ?? "");
}

export const withoutRow = (sheet, row) =>
  edited(sheet, {
    rows: sheet.rows.toSpliced(row, 1),
    labels: sheet.labels?.toSpliced(row, 1),
    excluded: sheet.excluded?.filter((each) => each !== row).map((each) => (each > row ? each - 1 : each)),
  });

/** `rows` are the sheet's own. `rowsInUse` gives them for rows of the data. */
export function withExcluded(sheet, rows, isExcluded = true) {
  const others = (sheet.excluded ?? []).filter((row) => !rows.includes(row));
  return edited(sheet, { excluded: isExcluded ? [...others, ...rows].toSorted((a, b) => a - b) : others });
}

export const withColumn = (sheet, at, column) => edited(sheet, { columns: sheet.columns.toSpliced(at, 1, column) });

/** Exchanges a column's value labels for their codes, or back. */
export function withCodesShown(sheet, at, showsCodes) {
  const column = sheet.columns[at];
  const swapped = new Map(column.codes.map((pair) => (showsCodes ? pair.toReversed() : pair)));
  const rows = sheet.rows.map((row) => (swapped.has(row[at]) ? row.with(at, swapped.get(row[at])) : row));
  return edited(sheet, { rows, columns: sheet.columns.with(at, { ...column, showsCodes }) });
}

/** The order of each column that shows value labels, as long as it has no other cells. */
export const labelOrders = memo((sheet) => {
  const orders = sheet.columns.flatMap(({ key, codes, showsCodes }) => {
    if (!codes || showsCodes) return [];
    const present = new Set(columnsOf(sheet)[key].filter((cell) => cell != null));
    const labels = [...new Set(codes.map(([, label]) => label))].filter((label) => present.has(label));
    return labels.length === present.size ? [[key, labels]] : [];
  });
  return Object.fromEntries(orders);
});

export const withoutColumn = (sheet, at) =>
  edited(sheet, { columns: sheet.columns.toSpliced(at, 1), rows: sheet.rows.map((row) => row.toSpliced(at, 1)) });
