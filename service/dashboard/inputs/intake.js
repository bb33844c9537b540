// What is pasted into a grid or dropped on it: the service reads it, and the user is asked where its columns go.

import { button, el, fill } from "../dom.js";
import { copied, guessColumns, withTable } from "../state/sheet.js";
import { formatOf, messagesOf, picker, readingChoices, readingSentence, readTable } from "./tables.js";

export class Intake {
  constructor(grid) {
    this.grid = grid;
  }

  /** Stops the reading. Gives what `take` got, if that has no place in the grid yet. */
  drop() {
    const { unplaced } = this;
    this.reading?.abort();
    this.unplaced = undefined;
    return unplaced;
  }

  pasted(event, row, column) {
    const text = event.clipboardData.getData("text/plain");
    const isOneCell = !/[\t\r\n]/.test(text.replace(/[\r\n]+$/, ""));
    const hasSeveralNumbers = this.grid.sheet.columns[column].type === "number" && /[\s,;|]/.test(text.trim());
    if (!text.trim() || (isOneCell && !hasSeveralNumbers)) return;
    event.preventDefault();
    // A spreadsheet puts only tabs between cells, so its commas and spaces are within them.
    const isFromSheet = /<table/i.test(event.clipboardData.getData("text/html"));
    this.take(new Blob([text]), { row, column }, isFromSheet ? { separator: "tab" } : {});
  }

  /** In turn, since a second column may be pasted before the first has been read. */
  take(...how) {
    this.turn = this.grid.element.ariaBusy ? this.turn.then(() => this.read(...how)) : this.read(...how);
  }

  async read(source, place, options = {}, before = copied(this.grid.sheet), isAgain = false) {
    const { signal } = (this.reading = new AbortController());
    this.unplaced = [source, place, options];
    // A file of observations has names, even if some are years, unless all of them are numbers.
    const { isText, isSheet } = formatOf(source);
    const isWholeTable = this.grid.kind === "free" && !place && (isText || isSheet);
    const query = { ...(isWholeTable && { header: true }), ...options, counts: this.grid.kind === "matrix" };
    let table;
    const choices = (open) => {
      const onChange = (chosen) => this.take(source, place, chosen, before, true);
      const wanted = ["header", "separator", "decimal", "encoding"];
      const sheets = table?.read_as.sheets;
      const lists = readingChoices({ id: this.grid.id, source, options, sheets, wanted, onChange });
      return el("details", { open }, el("summary", {}, "Read it another way"), lists);
    };
    const use = (chosen) => {
      const placed = withTable(this.grid.kind, before, table, place, chosen);
      if (!placed) return fill(this.grid.note, this.chooser(before, table, use), choices(isAgain));
      const isDoubtful =
        table.read_as.sheets.length > 1 ||
        placed.sheet.rows.some((row) => row.some((cell) => cell?.detail?.includes("decimal mark")));
      if (!place) this.grid.top = this.grid.left = 0;
      this.grid.replace(
        placed.sheet,
        [readingSentence(table), placed.note].filter(Boolean).join(" "),
        choices(isAgain || isDoubtful),
        before,
      );
      if (place && !isAgain) this.grid.cellAt(place.row, place.column)?.focus();
    };
    const cancel = button("Cancel", () => this.grid.forget(), { class: "grid-link" });
    fill(this.grid.note, el("p", { class: "hint" }, `Reading ${source.name ?? "what you pasted"}… `, cancel));
    this.grid.element.setAttribute("aria-busy", "true");
    try {
      table = await readTable(source, query, signal);
      if (query.header === true && table.columns.every(({ name }) => /^[-\d.,]+( \(column \d+\))?$/.test(name)))
        table = await readTable(source, { ...query, header: false }, signal);
      // In a count, 1.000 may be a thousand. Which columns will be counts is not known yet.
      if (!query.counts && before.columns.some(({ count }) => count)) {
        const { columns } = await readTable(source, { ...query, counts: true }, signal);
        table.columns.forEach((column, at) => (column.asCounts = columns[at]));
      }
      await this.grid.onPage();
      if (!signal.aborted) use();
    } catch (problem) {
      if (signal.aborted) return;
      const message = `${messagesOf(problem).join(" ")} The table is as it was.`;
      fill(this.grid.note, el("p", { class: "grid-alarm", role: "alert" }, message), choices(true));
    } finally {
      this.grid.element.removeAttribute("aria-busy");
    }
  }

  chooser(sheet, table, use) {
    const chosen = guessColumns(sheet, table);
    const sample = (cells) =>
      cells
        .slice(0, 3)
        .map((cell) => cell ?? "blank")
        .join("; ");
    const choices = [
      ["-1", "None"],
      ...table.columns.map(({ name, cells }, at) => [String(at), `${name}: ${sample(cells)}…`]),
    ];
    const accept = button("Use these columns", () => use(chosen), { class: "primary" });
    const check = () => (accept.disabled = chosen.every((at) => at < 0));
    const pick = (at) => (value) => {
      chosen[at] = Number(value);
      check();
    };
    check();
    return el(
      "div",
      { class: "grid-chooser" },
      el("p", {}, `${readingSentence(table)} Which column is which?`),
      el(
        "div",
        { class: "pickers" },
        sheet.columns.map(({ label }, at) => picker(label, choices, String(chosen[at]), pick(at))),
      ),
      el(
        "div",
        { class: "grid-tools" },
        accept,
        button("Cancel", () => this.grid.forget()),
      ),
    );
  }
}
