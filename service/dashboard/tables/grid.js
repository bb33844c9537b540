// A table to type in, paste into or drop a file on.
//
// A grid is {state, id, kind, noun, sheet, blank, faults, write, edit}.
//   kind      "fixed", "matrix" or "free". See sheet.js.
//   noun      What a row is, as in "Add study".
//   blank     The sheet that "Clear" leaves.
//   faults    [{row, column, detail}]. `row` counts the rows in use, and a whole row has the column -1.
//   write     Gives the edit that puts a new sheet in the state. `rename(at, name)` gives that for a column's name.
//   edit      Makes an edit a step, as the store's does.
//   read      Optional: its own way to place a whole table. See meta/extraction.js.

import { button, checkbox, el, hint, nameInput, once } from "../core/dom.js";
import { focusAfterDraw, show } from "../core/store.js";
import { fold } from "../inputs/controls.js";
import { readingsOf } from "../state/parse.js";
import { counted, plain } from "../words.js";
import { intake, isReading, take, takePaste } from "./intake.js";
import { fileButton, takesDrops } from "./reading.js";
import {
  countColumn,
  freeColumn,
  isBlank,
  rowsInUse,
  textOf,
  unreadCells,
  withCodesShown,
  withColumn,
  withExcluded,
  withoutColumn,
  withoutRow,
  withRows,
  withTyped,
  withValue,
} from "./sheet.js";

const PAGE = { rows: 50, columns: 25 };
const LISTED_FAULTS = 4;

const labelOf = ({ sheet }, at) => sheet.columns[at].label ?? `Column ${at + 1}`;
const cellId = ({ id, sheet }, row, column) => `${id}/${row}/${sheet.columns[column].key ?? column}`;
const change = (grid, sheet, field) => grid.edit(grid.write(sheet), field);

function sizeOf({ sheet, kind }, edge) {
  const least = kind === "matrix" ? 2 : sheet.rows.every(isBlank) ? 3 : 1;
  return edge === "rows" ? Math.max(sheet.rows.length, least) : sheet.columns.length;
}

const pageStart = (edge, at) => at - (at % PAGE[edge]);

/** The rows or the columns on the page that is shown. */
function inSight(grid, edge) {
  const size = sizeOf(grid, edge);
  const start = pageStart(edge, Math.min(grid.state.view[`${grid.id} ${edge}`] ?? 0, size - 1));
  return Array.from({ length: Math.min(PAGE[edge], size - start) }, (_, at) => start + at);
}

function focus(grid, row, column) {
  show(`${grid.id} rows`, row);
  show(`${grid.id} columns`, column);
  focusAfterDraw(cellId(grid, row, column));
}

function pager(grid, edge) {
  const [size, step, [start]] = [sizeOf(grid, edge), PAGE[edge], inSight(grid, edge)];
  if (size <= step) return null;
  const turn = (sign, name, to) =>
    button(sign, () => show(`${grid.id} ${edge}`, to), {
      id: `${grid.id}-${name}-${edge}`,
      "aria-label": `${name} ${edge}`,
      disabled: to === start || to < 0 || to >= size,
    });
  return el(
    "div",
    {},
    el("span", {}, `${edge === "rows" ? "Rows" : "Columns"} ${start + 1}–${Math.min(start + step, size)} of ${size}`),
    turn("«", "First", 0),
    turn("‹", "Earlier", start - step),
    turn("›", "Later", start + step),
    turn("»", "Last", pageStart(edge, size - 1)),
  );
}

function pressed(grid, event, row, column) {
  const { key, shiftKey, target } = event;
  const { sheet } = grid;
  const [lastRow, lastColumn] = [sizeOf(grid, "rows") - 1, sheet.columns.length - 1];
  const isFar = event.ctrlKey || event.metaKey;
  const to = {
    ArrowUp: [isFar ? 0 : row - 1, column],
    ArrowDown: [isFar ? lastRow : row + 1, column],
    Enter: [shiftKey ? row - 1 : row + 1, column],
    PageUp: [row - 10, column],
    PageDown: [Math.min(row + 10, lastRow), column],
    ArrowLeft: target.selectionStart === 0 && !shiftKey && column > 0 && [row, column - 1],
    ArrowRight: target.selectionEnd === target.value.length && !shiftKey && column < lastColumn && [row, column + 1],
    Tab: !shiftKey && column === lastColumn && sheet.typed?.row === row && [row + 1, 0],
  }[key];
  if (!to || event.isComposing || event.altKey) return;
  event.preventDefault();
  const grows = to[0] > lastRow && !isBlank(sheet.rows[lastRow] ?? []);
  if (grows) change(grid, withRows(sheet, lastRow + 2));
  focus(grid, Math.min(Math.max(to[0], 0), lastRow + Number(grows)), to[1]);
}

function heading(grid, at) {
  const { sheet, kind } = grid;
  const label = labelOf(grid, at);
  const rename = (name) =>
    grid.edit(grid.rename(at, { ...sheet.columns[at], ...freeColumn(name, sheet.columns.toSpliced(at, 1)) }));
  const size = Math.min(Math.max(label.length - 3, 1), 20);
  const remove = once(() => change(grid, withoutColumn(sheet, at)));
  const isNumbers = sheet.rows.slice(0, PAGE.rows).some((row) => typeof row[at] === "number");
  return el(
    "th",
    { scope: "col", class: sheet.columns[at].type ?? (isNumbers && "number") },
    el(
      "div",
      {},
      kind === "free"
        ? nameInput(label, rename, { size, "aria-label": `Name of column ${at + 1}` })
        : el("span", {}, label),
      kind !== "fixed" &&
        sheet.columns.length > 1 &&
        button("×", remove, { class: "grid-remove", "aria-label": `Remove column ${at + 1}` }),
    ),
  );
}

/** Tab passes through one row and then leaves, however long the table is. So only that row has a `tabindex` of 0. */
function line(grid, row, columns, faults, tabindex) {
  const { sheet, noun } = grid;
  const cell = (column) => {
    const [id, value] = [cellId(grid, row, column), textOf(sheet, row, column)];
    const isText = typeof sheet.rows[row]?.[column] === "string";
    const input = el("input", {
      id,
      key: column,
      value,
      tabindex,
      size: Math.min(Math.max(value.length, 1), 16),
      autocomplete: "off",
      spellcheck: "false",
      class: sheet.columns[column].type ?? (isText ? "text" : "number"),
      "aria-label": `${labelOf(grid, column)}, ${noun} ${row + 1}`,
      "aria-invalid": faults.some((each) => each.row === row && [column, -1].includes(each.column)) && "true",
      "data-row": row,
      "data-column": column,
      oninput: ({ target }) => change(grid, withTyped(sheet, row, column, target.value), id),
      onkeydown: (event) => pressed(grid, event, row, column),
      onpaste: (event) => takePaste(grid, event, row, column),
      onfocus: () => tabindex && show(`${grid.id} rows`, row),
    });
    return el("td", {}, input);
  };
  const isExcluded = Boolean(sheet.excluded?.includes(row));
  const exclude = button(isExcluded ? "+" : "−", () => change(grid, withExcluded(sheet, [row], !isExcluded)), {
    class: "grid-exclude",
    tabindex,
    title: isExcluded ? "Include it again" : "Exclude it, and keep it in sight",
    "aria-label": `${isExcluded ? "Include" : "Exclude"} ${noun} ${row + 1}`,
  });
  const remove = button(
    "×",
    once(() => change(grid, withoutRow(sheet, row))),
    { class: "grid-remove", tabindex, "aria-label": `Remove ${noun} ${row + 1}` },
  );
  return el(
    "tr",
    { key: row, class: isExcluded && "excluded" },
    el("th", { scope: "row" }, sheet.labels?.[row] ?? row + 1),
    columns.map(cell),
    el(
      "td",
      {},
      el(
        "div",
        { class: "grid-row-tools" },
        (grid.kind === "free" || noun === "study" || isExcluded) && exclude,
        remove,
      ),
    ),
  );
}

function faultsIn({ sheet, faults }) {
  const refused = faults
    .map((fault) => ({ ...fault, row: rowsInUse(sheet)[fault.row] }))
    .filter(({ row, column }) => row != null && !sheet.rows[row][column]?.detail);
  return [...unreadCells(sheet), ...refused].sort((one, other) => one.row - other.row);
}

function faultList(grid, faults) {
  const item = ({ row, column, detail }) => {
    const place = `${grid.noun} ${row + 1}${column < 0 ? "" : `, ${labelOf(grid, column)}`}`;
    const goThere = () => focus(grid, row, Math.max(column, 0));
    const text = grid.sheet.rows[row][column]?.text;
    const readings = (text && readingsOf(text, grid.sheet.columns[column].count)) || [];
    const use = (value) => button(`Use ${value}`, () => change(grid, withValue(grid.sheet, row, column, value)));
    return el(
      "li",
      {},
      button(place[0].toUpperCase() + place.slice(1), goThere),
      `: ${plain(detail)}`,
      readings.map((each) => [" ", use(each)]),
    );
  };
  const more = faults.length - LISTED_FAULTS;
  return el(
    "ul",
    { class: "grid-faults", "aria-live": "polite" },
    faults.slice(0, LISTED_FAULTS).map(item),
    more > 0 && el("li", {}, `And ${counted(more, "more cell")}.`),
  );
}

function tools(grid) {
  const { sheet, kind, id } = grid;
  const addRow = () => {
    change(grid, withRows(sheet, sizeOf(grid, "rows") + 1));
    focus(grid, sizeOf(grid, "rows"), 0);
  };
  const addColumn = () => {
    const at = sheet.columns.length;
    const next = withColumn(
      sheet,
      at,
      kind === "matrix" ? countColumn() : freeColumn(`column ${at + 1}`, sheet.columns),
    );
    change(grid, next);
    focus({ id, sheet: next }, 0, at);
  };
  return el(
    "div",
    { class: "grid-tools" },
    button(`Add ${grid.noun}`, addRow),
    kind !== "fixed" && button("Add column", addColumn),
    fileButton("Open a file", (source) => take(grid, { source }), `${id}-file`),
    button("Clear", () => change(grid, grid.blank)),
  );
}

/** Labels name the groups of a factor, and codes are the scores of a rating. */
function codeSwitches(grid) {
  const { sheet, id } = grid;
  const box = ({ codes, label, showsCodes = false }, at) =>
    codes && checkbox(`${id}-codes-${at}`, label, showsCodes, (isOn) => change(grid, withCodesShown(sheet, at, isOn)));
  const boxes = sheet.columns.map(box).filter(Boolean);
  return (
    boxes.length > 0 &&
    fold(grid.state, `${id}-codes`, "Use codes in place of value labels", el("div", { class: "ticks" }, boxes))
  );
}

export function gridView(grid) {
  const [rows, columns, faults] = [inSight(grid, "rows"), inSight(grid, "columns"), faultsIn(grid)];
  const faultsInSight = faults.filter(({ row }) => row >= rows[0] && row <= rows.at(-1));
  const tabbed = Math.min(grid.state.view[`${grid.id} rows`] ?? 0, rows.at(-1));
  const head = el(
    "tr",
    {},
    el("td"),
    columns.map((at) => heading(grid, at)),
    el("td"),
  );
  const body = rows.map((row) => line(grid, row, columns, faultsInSight, row === tabbed ? 0 : -1));
  const isBusy = isReading(grid);
  const excluded = grid.sheet.excluded?.length;
  // What is typed while a paste is being read would be overwritten by it.
  const onbeforeinput = (event) => void (isBusy && event.preventDefault());
  return el(
    "div",
    {
      id: grid.id,
      class: `data-grid ${grid.kind}`,
      "aria-busy": isBusy && "true",
      ...takesDrops((source) => take(grid, { source })),
    },
    hint("Type, paste from a spreadsheet, or drop a file."),
    el(
      "div",
      { class: "grid-frame", key: `page ${rows[0]} ${columns[0]}`, onbeforeinput },
      el("table", {}, el("thead", {}, head), el("tbody", {}, body)),
    ),
    el(
      "div",
      { class: "grid-pager hint" },
      pager(grid, "rows"),
      pager(grid, "columns"),
      excluded > 0 && `${counted(excluded, "row")} excluded.`,
    ),
    faultList(grid, faults),
    tools(grid),
    el("div", { class: "grid-note", role: "status" }, intake(grid), codeSwitches(grid)),
  );
}
