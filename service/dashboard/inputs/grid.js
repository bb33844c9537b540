// A table to type in, paste into or drop a file on.
//
// grid({id, columns, rows, onChange, kind, noun, keptAs}) returns an element that keeps its own state.
//   columns   [{key, label, type: "number" | "text", count}]. A "matrix" of counts has none; a "free" table needs none.
//   rows      Objects by key, or lists for a matrix. Null is a blank.
//   onChange  Gets (rows, keys), without the rows that are wholly blank. What is no number stays as its text.
//   noun      What a row is, as in "Add study".
//   keptAs    A name under which the grid outlives redraws of the page, with all that its rows do not hold: a paste
//             that is being read or asked about, the labels of counts, and its Undo.
// element.showFaults([{row, key, detail}]) marks cells. `row` counts the rows that onChange gave, and `key` is a
// column's key, its place in a matrix, or absent for a whole row.

import { button, el, fill } from "../dom.js";
import { Intake } from "./intake.js";
import { copied, countColumn, freeColumn, isBlank, sheetOf, unread, valueOf } from "../state/sheet.js";
import { counted, fileButton, inPageWords, messagesOf, readTable, takeDrops } from "./tables.js";

const PAGE_ROWS = 50;
const PAGE_COLUMNS = 25;
const LISTED_FAULTS = 4;
const MOST_CELLS_AT_EACH_KEY = 20_000;
const TYPING_PAUSE = 350;
// Anything else, such as 1,5 or 1 200, is for the service to read.
const PLAIN_NUMBER = /^-?(0|[1-9]\d{0,14})?(\.\d+)?(?<=\d)(e[+-]?\d{1,2})?$/i;
const PERHAPS_THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;

/** After a removal, the next row's button slides under a double click's second half. */
const once = (action) => (event) => event.detail > 1 || action();

const kept = new Map();

export function grid(options) {
  const own = kept.get(options.keptAs)?.resume(options) ?? new Grid(options);
  if (options.keptAs) kept.set(options.keptAs, own);
  return own.element;
}

class Grid {
  constructor({ id, columns, rows, onChange, kind, noun = "row" }) {
    Object.assign(this, {
      id,
      onChange,
      kind,
      noun,
      top: 0,
      left: 0,
      marks: [],
      onReturn: [],
      intake: new Intake(this),
      hasOwnColumns: ["matrix", "free"].includes(kind),
    });
    this.sheet = sheetOf(kind, columns, rows ?? []);
    this.frame = el("div", { class: "grid-frame" });
    this.pager = el("div", { class: "grid-pager hint" });
    this.faults = el("ul", { class: "grid-faults", "aria-live": "polite" });
    this.note = el("div", { class: "grid-note", role: "status" });
    const tools = el(
      "div",
      { class: "grid-tools" },
      button(`Add ${noun}`, () => this.addRow()),
      this.hasOwnColumns && button("Add column", () => this.addColumn()),
      fileButton("Open a file", (file) => this.intake.take(file), { id: `${id}-file` }),
      button("Clear", () =>
        this.replace(sheetOf(kind, this.hasOwnColumns ? undefined : this.sheet.columns, []), "Cleared."),
      ),
    );
    const help = el("p", { class: "hint" }, "Type, paste from a spreadsheet, or drop a file.");
    this.element = el(
      "div",
      { id, class: `data-grid ${kind ?? "fixed"}` },
      help,
      this.frame,
      this.pager,
      this.faults,
      tools,
      this.note,
    );
    this.element.showFaults = (faults) => this.showFaults(faults);
    for (const [name, handle] of Object.entries({
      input: this.typed,
      keydown: this.pressed,
      paste: (...how) => this.intake.pasted(...how),
      focusin: this.entered,
    }))
      this.frame.addEventListener(name, (event) => {
        const { row, column } = event.target.dataset;
        if (row) handle.call(this, event, Number(row), Number(column));
      });
    // What is typed while a paste is being read would be overwritten by it.
    this.frame.addEventListener("beforeinput", (event) => this.element.ariaBusy && event.preventDefault());
    this.frame.addEventListener("focusout", () => this.untold && this.changed());
    takeDrops(this.element, (file) => this.intake.take(file));
    this.draw();
  }

  /** Back on the page. If the page now has other rows or columns, a paste that has no place yet is tried in those. */
  resume({ columns, rows, onChange }) {
    const sheet = sheetOf(this.kind, columns, rows ?? []);
    const content = (each) => JSON.stringify([this.hasOwnColumns || each.columns, this.rowsIn(each)]);
    if (content(sheet) !== content(this.sheet)) {
      const unplaced = this.intake.drop();
      this.forget();
      Object.assign(this, { sheet, marks: [] });
      this.draw();
      if (unplaced) this.intake.take(...unplaced);
    }
    this.onChange = onChange;
    for (const goOn of this.onReturn.splice(0)) goOn();
    return this;
  }

  /** What is read while other data are on the page must not change them, so it waits. */
  async onPage() {
    if (!this.element.isConnected) await new Promise((goOn) => this.onReturn.push(goOn));
  }

  // What the page is told

  /** A blank row or column is one that has yet to be filled in, and is no part of the data. */
  inUse({ rows, columns } = this.sheet) {
    return {
      rows: [...rows.keys()].filter((row) => !isBlank(rows[row])),
      columns: [...columns.keys()].filter((at) => this.kind !== "matrix" || rows.some((row) => row[at] != null)),
    };
  }

  rowsIn(sheet) {
    const { rows, columns } = this.inUse(sheet);
    const values = rows.map((row) => columns.map((at) => valueOf(sheet.rows[row][at])));
    const byKey = (row) => Object.fromEntries(row.map((value, at) => [sheet.columns[at].key, value]));
    return this.kind === "matrix" ? values : values.map(byKey);
  }

  changed() {
    this.untold = clearTimeout(this.untold);
    const keys = this.sheet.columns.map(({ key }) => key);
    this.marks = [];
    this.mark();
    this.onChange(this.rowsIn(this.sheet), keys);
  }

  showFaults(faults) {
    const { rows, columns } = faults.length ? this.inUse() : {};
    const columnOf = (key) =>
      this.kind === "matrix" ? (columns[key] ?? -1) : this.sheet.columns.findIndex((each) => each.key === key);
    this.marks = faults
      .filter(({ row }) => row in rows)
      .map(({ row, key, detail }) => ({ row: rows[row], column: columnOf(key), detail: inPageWords(detail) }));
    this.mark();
  }

  // Drawing

  labelOf(at) {
    return this.sheet.columns[at].label ?? `Column ${at + 1}`;
  }

  cellAt(row, column) {
    return this.frame.querySelector(`input[data-row="${row}"][data-column="${column}"]`);
  }

  draw() {
    const { rows, columns } = this.sheet;
    while (rows.length < (this.kind === "matrix" ? 2 : rows.every(isBlank) ? 3 : 1)) rows.push([]);
    this.top = Math.min(this.top, rows.length - 1 - ((rows.length - 1) % PAGE_ROWS));
    this.left = Math.min(this.left, columns.length - 1 - ((columns.length - 1) % PAGE_COLUMNS));
    const shown = [...columns.keys()].slice(this.left, this.left + PAGE_COLUMNS);
    const head = el(
      "tr",
      {},
      el("td"),
      shown.map((at) => this.heading(at)),
      el("td"),
    );
    const body = rows.slice(this.top, this.top + PAGE_ROWS).map((_, at) => this.line(this.top + at, shown));
    const { scrollTop, scrollLeft } = this.frame;
    fill(this.frame, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
    Object.assign(this.frame, { scrollTop, scrollLeft });
    fill(
      this.pager,
      this.pages("top", "Rows", PAGE_ROWS, rows.length),
      this.pages("left", "Columns", PAGE_COLUMNS, columns.length),
    );
    this.tabThrough(this.top);
    this.mark();
  }

  heading(at) {
    const label = this.labelOf(at);
    const name =
      this.kind === "free"
        ? el("input", {
            value: label,
            size: Math.min(Math.max(label.length - 3, 1), 20),
            "aria-label": `Name of column ${at + 1}`,
            onchange: ({ target }) => this.rename(at, target),
          })
        : el("span", {}, label);
    const remove =
      this.hasOwnColumns &&
      this.sheet.columns.length > 1 &&
      button(
        "×",
        once(() => this.removeColumn(at)),
        { class: "grid-remove", "aria-label": `Remove column ${at + 1}` },
      );
    const isNumbers = this.sheet.rows.slice(0, PAGE_ROWS).some((row) => typeof row[at] === "number");
    return el(
      "th",
      { scope: "col", class: this.sheet.columns[at].type ?? (isNumbers && "number") },
      el("div", {}, name, remove),
    );
  }

  line(row, shown) {
    const cell = (column) => {
      const value = valueOf(this.sheet.rows[row][column]);
      const input = el("input", {
        id: `${this.id}/${row}/${this.sheet.columns[column].key ?? column}`,
        value: value ?? "",
        size:
          typeof value === "string"
            ? Math.min(Math.max(value.length - 3, 1), 16)
            : Math.max(String(value).length - 4, 1),
        autocomplete: "off",
        spellcheck: "false",
        class: this.sheet.columns[column].type ?? (typeof value === "string" ? "text" : "number"),
        "aria-label": `${this.labelOf(column)}, ${this.noun} ${row + 1}`,
        "data-row": row,
        "data-column": column,
      });
      return el("td", {}, input);
    };
    const remove = button(
      "×",
      once(() => this.removeRow(row)),
      { class: "grid-remove", "aria-label": `Remove ${this.noun} ${row + 1}` },
    );
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, this.sheet.labels[row] ?? String(row + 1)),
      shown.map(cell),
      el("td", {}, remove),
    );
  }

  pages(edge, title, step, size) {
    if (size <= step) return null;
    const [start, noun] = [this[edge], title.toLowerCase()];
    const turn = (sign, name, to) => {
      const id = `${this.id}-${name}-${noun}`;
      const onclick = () => {
        this[edge] = to;
        this.draw();
        this.frame[edge === "top" ? "scrollTop" : "scrollLeft"] = 0;
        document.getElementById(id).focus();
      };
      return button(sign, onclick, {
        id,
        "aria-label": `${name} ${noun}`,
        disabled: to === start || to < 0 || to >= size,
      });
    };
    return el(
      "div",
      {},
      el("span", {}, `${title} ${start + 1}–${Math.min(start + step, size)} of ${size}`),
      turn("«", "First", 0),
      turn("‹", "Earlier", start - step),
      turn("›", "Later", start + step),
      turn("»", "Last", size - 1 - ((size - 1) % step)),
    );
  }

  /** Tab passes through one row and then leaves, however long the table is. */
  tabThrough(row) {
    this.frame.querySelectorAll("tbody tr").forEach((line, at) => {
      for (const each of line.querySelectorAll("input, button")) each.tabIndex = this.top + at === row ? 0 : -1;
    });
  }

  mark() {
    const faults = [];
    this.sheet.rows.forEach((cells, row) =>
      cells.forEach((cell, column) => cell?.detail && faults.push({ row, column, detail: cell.detail })),
    );
    for (const each of this.marks) if (!this.sheet.rows[each.row][each.column]?.detail) faults.push(each);
    for (const input of this.frame.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
    for (const { row, column } of faults.filter(({ row }) => row >= this.top && row < this.top + PAGE_ROWS))
      for (const at of column < 0 ? this.sheet.columns.keys() : [column])
        this.cellAt(row, at)?.setAttribute("aria-invalid", "true");
    const item = ({ row, column, detail }) => {
      const place = `${this.noun} ${row + 1}${column < 0 ? "" : `, ${this.labelOf(column)}`}`;
      return el(
        "li",
        {},
        button(place[0].toUpperCase() + place.slice(1), () => this.focus(row, Math.max(column, 0))),
        `: ${detail}`,
      );
    };
    faults.sort((one, other) => one.row - other.row);
    const more = faults.length - LISTED_FAULTS;
    fill(
      this.faults,
      faults.slice(0, LISTED_FAULTS).map(item),
      more > 0 && el("li", {}, `And ${counted(more, "more cell")}.`),
    );
  }

  focus(row, column) {
    if (!this.cellAt(row, column)) {
      [this.top, this.left] = [row - (row % PAGE_ROWS), column - (column % PAGE_COLUMNS)];
      this.draw();
    }
    this.cellAt(row, column).focus();
    this.cellAt(row, column).select();
  }

  // The keyboard

  entered(_, row) {
    if (row !== this.editedRow) this.editedRow = null;
    this.tabThrough(row);
  }

  pressed(event, row, column) {
    const { key, shiftKey, target, isComposing } = event;
    const [lastRow, lastColumn] = [this.sheet.rows.length - 1, this.sheet.columns.length - 1];
    const [atStart, atEnd] = [target.selectionStart === 0, target.selectionEnd === target.value.length];
    const isFar = event.ctrlKey || event.metaKey;
    const to = {
      ArrowUp: [isFar ? 0 : row - 1, column],
      ArrowDown: [isFar ? lastRow : row + 1, column],
      Enter: [shiftKey ? row - 1 : row + 1, column],
      PageUp: [row - 10, column],
      PageDown: [Math.min(row + 10, lastRow), column],
      ArrowLeft: atStart && !shiftKey && column > 0 && [row, column - 1],
      ArrowRight: atEnd && !shiftKey && column < lastColumn && [row, column + 1],
      Tab: !shiftKey && column === lastColumn && this.editedRow === row && [row + 1, 0],
    }[key];
    if (!to || isComposing || event.altKey) return;
    event.preventDefault();
    if (to[0] > lastRow && !isBlank(this.sheet.rows[lastRow])) this.sheet.rows.push([]);
    this.focus(Math.min(Math.max(to[0], 0), this.sheet.rows.length - 1), to[1]);
  }

  typed({ target }, row, column) {
    const [cells, { type, count }, text] = [this.sheet.rows[row], this.sheet.columns[column], target.value.trim()];
    const isPlain = type !== "text" && PLAIN_NUMBER.test(text) && !(count && PERHAPS_THOUSANDS.test(text));
    const isAmongNumbers = type
      ? type === "number"
      : /\d[ ,]\d/.test(text) && this.sheet.rows.some((each) => typeof each[column] === "number");
    const cell = !text ? null : isPlain ? Number(text) : isAmongNumbers ? { text } : text;
    cells[column] = cell;
    this.editedRow = row;
    this.forget();
    clearTimeout(this.untold);
    if (this.sheet.rows.length * this.sheet.columns.length <= MOST_CELLS_AT_EACH_KEY) this.changed();
    else this.untold = setTimeout(() => this.changed(), TYPING_PAUSE);
    if (cell?.text) setTimeout(() => this.readCell(cells, column, cell, count), TYPING_PAUSE);
  }

  async readCell(cells, column, cell, counts = false) {
    if (cells[column] !== cell) return;
    const options = { header: false, separator: "tab", counts };
    const read = await readTable(new Blob([cell.text]), options).then(
      (table) => table.columns[0],
      (problem) => ({ problems: [{ detail: `This could not be read. ${messagesOf(problem)[0]}` }] }),
    );
    await this.onPage();
    if (cells[column] !== cell) return;
    const value = read.values ? read.values[0] : cell.text;
    cells[column] =
      typeof value === "string"
        ? unread(value, read.problems?.[0]?.detail.replace(/, or set the option .*/, "."))
        : value;
    this.changed();
  }

  // Rows and columns

  addRow() {
    this.sheet.rows.push([]);
    this.focus(this.sheet.rows.length - 1, 0);
  }

  addColumn() {
    const { columns } = this.sheet;
    columns.push(this.kind === "matrix" ? countColumn() : freeColumn(`column ${columns.length + 1}`, columns));
    this.focus(0, columns.length - 1);
    if (this.kind === "free") this.changed();
  }

  rename(at, input) {
    const { columns } = this.sheet;
    columns[at] = freeColumn(input.value.trim() || columns[at].key, columns.toSpliced(at, 1));
    input.value = columns[at].key;
    this.forget();
    this.changed();
  }

  removeRow(row) {
    const { rows, labels } = this.sheet;
    this.replace(
      { ...this.sheet, rows: rows.toSpliced(row, 1), labels: labels.toSpliced(row, 1) },
      `Removed ${this.noun} ${row + 1}.`,
    );
    this.cellAt(Math.min(row, this.sheet.rows.length - 1), this.left)
      ?.closest("tr")
      .querySelector("button")
      .focus();
  }

  removeColumn(at) {
    const { rows, columns } = this.sheet;
    const sheet = { ...this.sheet, columns: columns.toSpliced(at, 1), rows: rows.map((row) => row.toSpliced(at, 1)) };
    this.replace(sheet, `Removed “${this.labelOf(at)}”.`);
  }

  show(sheet) {
    Object.assign(this, { sheet, marks: [] });
    this.draw();
    this.changed();
  }

  replace(sheet, sentence, more, before = copied(this.sheet)) {
    const undo = () => {
      this.forget();
      this.show(before);
    };
    this.forget();
    this.show(sheet);
    fill(
      this.note,
      el("p", { class: "hint" }, `${sentence} `, button("Undo", once(undo), { class: "grid-link" })),
      more,
    );
  }

  /** To undo a paste, or read it in another way, would now lose what was typed since. */
  forget() {
    this.intake.drop();
    fill(this.note);
  }
}
