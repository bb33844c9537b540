// The fields of a request that are tables, each in a grid.

import { group, listOf } from "./controls.js";
import { isNumeric } from "./form.js";
import { grid } from "./grid.js";
import { resolve } from "../spec.js";
import { shelfLabel } from "../state/state.js";
import { plain } from "../words.js";

export function columnOf(key, rawSchema) {
  const schema = resolve(rawSchema);
  const cell = schema.items ? resolve(schema.items) : schema;
  return { key, label: schema.title, type: isNumeric(cell) ? "number" : "text", count: cell.type === "integer" };
}

/** `locate(steps)` turns the steps of a pointer below `place` into a row and a column, if it is about a cell. */
function mounted(place, schema, options, locate, pointer = place.pointer) {
  const table = grid({ id: pointer, keptAs: shelfLabel(pointer), ...options });
  const cellOf = (at) =>
    at.startsWith(`${place.pointer}/`) ? locate(at.slice(place.pointer.length + 1).split("/")) : undefined;
  return Object.assign(group({ pointer }, schema, table), {
    takes: (at) => cellOf(at) !== undefined,
    takeFaults: (faults) =>
      table.showFaults(faults.map(({ pointer: at, detail }) => ({ ...cellOf(at), detail: plain(detail) }))),
  });
}

const withoutBlanks = (row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell != null));

/** A list of objects. */
export function rowsTable(place, schema, columns, noun) {
  const onChange = (rows) => place.set(rows.map(withoutBlanks));
  const rows = listOf(place.value).map((row) => Object.fromEntries(columns.map(({ key }) => [key, row[key] ?? null])));
  const locate = ([row, key]) =>
    row < listOf(place.value).length
      ? { row: Number(row), key: columns.find((each) => each.key === key)?.key }
      : undefined;
  return mounted(place, schema, { columns, rows, noun, onChange }, locate);
}

/** A list of lists. */
export const matrixTable = (place, schema) =>
  mounted(
    place,
    schema,
    { kind: "matrix", rows: listOf(place.value), onChange: (rows) => place.set(rows) },
    ([row, key]) => ({
      row: Number(row),
      key: key && Number(key),
    }),
  );

/** Lists of one object that run side by side, such as `x` and `y`. A column with nothing in it is left out. */
export function columnsTable(place, schema, columns) {
  const data = place.value;
  const length = Math.max(...columns.map(({ key }) => listOf(data[key]).length));
  const rows = Array.from({ length }, (_, at) =>
    Object.fromEntries(columns.map(({ key }) => [key, listOf(data[key])[at] ?? null])),
  );
  const onChange = (next) => {
    for (const { key } of columns) {
      if (next.some((row) => row[key] != null)) data[key] = next.map((row) => row[key] ?? null);
      else delete data[key];
    }
    place.changed(false, `${place.pointer}/${columns[0].key}`);
  };
  const locate = ([key, row]) =>
    row && columns.some((each) => each.key === key) ? { row: Number(row), key } : undefined;
  return mounted(place, schema, { columns, rows, onChange }, locate, `${place.pointer}/${columns[0].key}`);
}

/** Numbers by name. A name that comes twice gets both values, so that it is refused. */
export function namedTable(place, schema, nameLabel, valueLabel) {
  const columns = [
    { key: "name", label: nameLabel, type: "text" },
    { key: "value", label: valueLabel, type: "number" },
  ];
  const onChange = (rows) => {
    const pairs = new Map();
    for (const { name, value } of rows)
      pairs.set(name ?? "", pairs.has(name) ? `${pairs.get(name)} and ${value}` : value);
    place.set(Object.fromEntries(pairs));
  };
  const rows = Object.entries(place.value ?? {}).map(([name, value]) => ({ name, value }));
  return mounted(place, schema, { columns, rows, onChange }, () => undefined);
}
