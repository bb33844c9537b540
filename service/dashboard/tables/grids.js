// The table of observations, and the fields of a request that are tables, each in a grid.

import {
  filtered,
  inTurn,
  listOf,
  mapped,
  memo,
  merged,
  picked,
  put,
  same,
  unlessEmpty,
  update,
} from "../core/json.js";
import { edit } from "../core/store.js";
import { group } from "../inputs/controls.js";
import { sentenceOf } from "../inputs/doubts.js";
import { isNumeric } from "../inputs/form.js";
import { resolve } from "../spec.js";
import { faultsOf } from "../state/requests.js";
import { blankTable, fitToTable, tableOf, usesTable, withColumnName } from "../state/table.js";
import { gridView } from "./grid.js";
import { columnsOf, countColumn, namesOf, rowsInUse, sheetOf, sheetOfColumns, valueOf, withColumn } from "./sheet.js";

export function columnOf(key, rawSchema) {
  const schema = resolve(rawSchema);
  const cell = schema.items ? resolve(schema.items) : schema;
  return { key, label: schema.title, type: isNumeric(cell) ? "number" : "text", count: cell.type === "integer" };
}

/** `locate(steps)` turns the steps of a pointer below `place` into [row, column], if it is about a cell. */
export function framed(place, schema, grid, locate) {
  const cellOf = (pointer) => {
    if (!pointer.startsWith(`${place.pointer}/`)) return undefined;
    const steps = pointer
      .slice(place.pointer.length + 1)
      .split("/")
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const [row, column] = locate(steps) || [];
    return row < rowsInUse(grid.sheet).length ? { row: Number(row), column } : undefined;
  };
  const faults = faultsOf(place.state)
    .filter(({ pointer }) => cellOf(pointer))
    .map((fault) => ({ ...cellOf(fault.pointer), detail: sentenceOf(fault) }));
  const view = gridView({ state: place.state, noun: "row", faults, ...grid });
  return { ...group({ pointer: grid.pointer ?? grid.id }, schema, view), takes: cellOf, grid };
}

/** A column's new name reaches every analysis of the table. */
const renameColumn = (sheet) => (at, column) => {
  const follow = (analysis) =>
    usesTable(analysis)
      ? update(["request", "data"], (data) => withColumnName(data, sheet.columns[at].key, column.key))(analysis)
      : analysis;
  return inTurn(
    put(["table"], withColumn(sheet, at, column)),
    follow,
    update(["others"], (others) => mapped(others, follow)),
  );
};

export function observationsTable(place) {
  const { state, value: data } = place;
  const sheet = tableOf(state);
  const names = namesOf(sheet);
  const write = (next) => {
    const isReshaped = !same(namesOf(next), names) || next.exampleOf !== sheet.exampleOf;
    // A stated order of a factor has no field of its own, so it must not outlive the cells that it lists.
    const holds = (name, levels) =>
      columnsOf(next)[name]?.every((cell) => cell == null || levels.map(String).includes(String(cell))) ?? true;
    const dropOrders = update(place.within("levels").path, (orders) => unlessEmpty(filtered(orders, holds)));
    return inTurn(put(["table"], next), isReshaped && fitToTable, !next.typed && dropOrders);
  };
  const locate = ([field, first, second]) => {
    if (field === "table")
      return names.includes(first) ? [second, names.indexOf(first)] : [first, names.indexOf(second)];
    return ["x", "y"].includes(field) && [first, names.indexOf(data[field])];
  };
  const grid = {
    id: "observations",
    pointer: "/data/table",
    kind: "free",
    sheet,
    blank: blankTable(state),
    write,
    rename: renameColumn(sheet),
    edit,
  };
  return framed(place, {}, grid, locate);
}

/**
 * A grid whose sheet is a draft of a field. `fresh()` makes a sheet from `value`, `meaningOf(sheet)` is the way back,
 * and `store(value)` gives the edit.
 */
function fieldGrid(
  place,
  { columns, fresh, meaningOf, value = place.value, store = (next) => place.put(next), ...grid },
) {
  const meaningHere = (draft) =>
    !columns || same(draft.columns, columns) ? (unlessEmpty(meaningOf(draft)) ?? null) : false;
  return {
    id: place.pointer,
    kind: columns ? "fixed" : "matrix",
    sheet: place.draft("sheet", meaningHere, unlessEmpty(value) ?? null) ?? fresh(),
    blank: sheetOf(columns ?? [countColumn(), countColumn()], []),
    write: (sheet) => inTurn(store(meaningOf(sheet)), place.putDraft("sheet", sheet)),
    edit: (change, field) => place.edit(change, field),
    ...grid,
  };
}

const objectsOf = memo((sheet) =>
  rowsInUse(sheet).map((row) =>
    Object.fromEntries(
      namesOf(sheet)
        .map((key, at) => [key, valueOf(sheet.rows[row][at])])
        .filter(([, value]) => value != null),
    ),
  ),
);

/** A list of objects. */
export function rowsTable(place, schema, columns, noun) {
  const keys = columns.map(({ key }) => key);
  const fresh = () =>
    sheetOf(
      columns,
      listOf(place.value).map((row) => keys.map((key) => row[key])),
    );
  const grid = fieldGrid(place, { columns, noun, fresh, meaningOf: objectsOf });
  return framed(place, schema, grid, ([row, key]) => [row, keys.indexOf(key)]);
}

/** A list of lists. A blank column has yet to be filled in, and is no part of it. */
export function matrixTable(place, schema) {
  const rows = listOf(place.value);
  const inUse = (sheet) => [...sheet.columns.keys()].filter((at) => sheet.rows.some((row) => row[at] != null));
  const fresh = () =>
    sheetOf(
      Array.from({ length: Math.max(2, ...rows.map((row) => row.length)) }, () => countColumn()),
      rows,
    );
  const meaningOf = (sheet) => {
    const columns = inUse(sheet);
    return rowsInUse(sheet).map((row) => columns.map((at) => valueOf(sheet.rows[row][at])));
  };
  const grid = fieldGrid(place, { fresh, meaningOf });
  return framed(place, schema, grid, ([row, at]) => [row, inUse(grid.sheet)[at] ?? -1]);
}

/** Lists of one object that run side by side, such as `x` and `y`. A column with nothing in it is left out. */
export function columnsTable(place, schema, columns) {
  const keys = columns.map(({ key }) => key);
  const value = mapped(picked(place.value, keys), listOf);
  const grid = fieldGrid(place.within(keys[0]), {
    columns,
    value,
    fresh: () => sheetOfColumns(value, columns),
    meaningOf: (sheet) => filtered(columnsOf(sheet), (_, cells) => cells.some((cell) => cell != null)),
    store: (lists) =>
      update(place.path, (data) => merged(data, Object.fromEntries(keys.map((key) => [key, lists[key]])))),
  });
  return framed(place, schema, grid, ([key, row]) => keys.includes(key) && [row, keys.indexOf(key)]);
}

/** Numbers by name. A name that comes twice gets both values, so that it is refused. */
export function namedTable(place, schema, nameLabel, valueLabel) {
  const columns = [
    { key: "name", label: nameLabel, type: "text" },
    { key: "value", label: valueLabel, type: "number" },
  ];
  const meaningOf = (sheet) => {
    const pairs = new Map();
    for (const { name = "", value = null } of objectsOf(sheet))
      pairs.set(name, pairs.has(name) ? `${pairs.get(name)} and ${value}` : value);
    return Object.fromEntries(pairs);
  };
  const grid = fieldGrid(place, {
    columns,
    meaningOf,
    fresh: () => sheetOf(columns, Object.entries(place.value ?? {})),
  });
  return framed(place, schema, grid, () => undefined);
}
