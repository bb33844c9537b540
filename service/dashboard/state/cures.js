// A cure that the service offers for a fault, as one edit. Its `patch` is on the request that was sent, which is not
// quite the state: there the cells are in a sheet, and what a tab adds is among its options.

import { inTurn, isObject, listOf, mapped, merged, picked, put, same, update, without } from "../core/json.js";
import { dataKind, formOf } from "../spec.js";
import { namesOf, rowsInUse, withColumn, withExcluded } from "../tables/sheet.js";
import { openTab } from "./requests.js";
import { withTableData } from "./state.js";
import { dataOf, split, tableOf, usesTable } from "./table.js";

const OF_THE_QUESTION = ["given", "test", "hypotheses", "compare"];

/** RFC 7386. */
function patched(value, patch) {
  if (!isObject(patch) || Array.isArray(patch)) return patch ?? undefined;
  const old = isObject(value) && !Array.isArray(value) ? value : {};
  return merged(
    old,
    mapped(patch, (each, key) => patched(old[key], each)),
  );
}

const exclude = ({ sheet, write }, rows) =>
  write(
    withExcluded(
      sheet,
      rows.map((row) => rowsInUse(sheet)[row]),
    ),
  );

/** The rows that would have to go, for lists that run side by side to become those of the patch. */
function rowsDropped(data, patch) {
  const keys = Object.keys(patch).filter((key) => Array.isArray(patch[key]) && Array.isArray(data[key]));
  const rows = [];
  for (let row = 0; keys.some((key) => row < data[key].length); row++)
    if (!keys.every((key) => same(data[key][row], patch[key][row - rows.length]))) rows.push(row);
  return rows;
}

/** `cells` are those of the rows in use. */
function withCells(sheet, [key, cells]) {
  const at = namesOf(sheet).includes(key) ? namesOf(sheet).indexOf(key) : sheet.columns.length;
  const next = withColumn(sheet, at, sheet.columns[at] ?? { key, label: key });
  const byRow = new Map(rowsInUse(sheet).map((row, index) => [row, cells[index] ?? null]));
  const filled = (old, row) =>
    next.columns.map((_, column) => (column === at && byRow.has(row) ? byRow.get(row) : (old[column] ?? null)));
  return { ...next, rows: next.rows.map(filled) };
}

/** The data as the state would hold them after the patch, and their table if they have one. */
function partsAfter(state, patch) {
  const [sent, { data }] = [dataOf(state), state.request];
  if (!usesTable(state) || (patch.table && !sent.table)) return split(patched(sent, patch));
  const samples = Object.entries(picked(patch, ["x", "y"])).map(([key, cells]) => [data[key], cells]);
  return {
    data: patched(data, without(patch, ["table", ...Object.keys(picked(patch, ["x", "y"]))])),
    table: [...samples, ...Object.entries(patch.table ?? {})].reduce(withCells, tableOf(state)),
  };
}

const patchData = (patch, grids) => (state) => {
  // Where it only shortens lists, their rows are excluded, and so stay in sight.
  const [sent, rows] = [dataOf(state), rowsDropped(dataOf(state), patch)];
  const excluded = rows.length ? grids.map((grid) => exclude(grid, rows)(state)) : [];
  const kept = excluded.find((next) => same(dataOf(next), patched(sent, patch)));
  if (kept) return kept;
  const { data, table } = partsAfter(state, patch);
  const request = put(["request"], { ...state.request, data });
  if (table) return inTurn(withTableData(data), request, put(["table"], table))(state);
  // A field that is removed may give way to another form, as an estimate does to a ratio.
  return inTurn(
    request,
    Object.values(patch).includes(null) && put(["form"], formOf(dataKind(data.type), data)?.name),
  )(state);
};

/** `grids` are those on the page that hold the data. */
export const applyCure =
  ({ patch = {}, rows }, grids) =>
  (state) => {
    const { data, looks } = patch;
    // The data on the page are the last look.
    const last = looks && { ...mapped(dataOf(state), () => null), ...listOf(looks).at(-1) };
    const options = merged(without(patch, ["data", ...OF_THE_QUESTION]), { looks: looks?.slice(0, -1) });
    const question = without(patch, ["data", ...Object.keys(options)]);
    return inTurn(
      rows && exclude(grids[0], rows),
      (data ?? last) && patchData(data ?? last, grids),
      update(["request"], (request) => ({ test: {}, ...patched(request, question) })),
      update(["options", openTab(state)], (old) => patched(old, options)),
    )(state);
  };
