// A batch in brief, as tables. The file's own cells stay as they are written.

import { el } from "../core/dom.js";
import { inPageWords } from "../tables/reading.js";
import { counted } from "../words.js";

const MOST_OTHER_COLUMNS = 2;

const verdictOf = ({ favors, strength }) =>
  favors
    ? `${strength === "bare_mention" ? "Barely" : strength[0].toUpperCase() + strength.slice(1)} for ${favors}`
    : "Even";

function tableOf(id, caption, columns, rows) {
  const head = el(
    "tr",
    {},
    columns.map(({ title, kind }) => el("th", { scope: "col", class: kind }, title)),
  );
  const line = (row) =>
    el(
      "tr",
      {},
      columns.map(({ cell, kind }) => el("td", { class: kind }, cell(row))),
    );
  const table = el("table", { id }, el("thead", {}, head), el("tbody", {}, rows.map(line)));
  return el(
    "section",
    {},
    el("h3", {}, caption),
    el("div", { class: "file-rows", tabindex: 0, role: "region", "aria-label": caption }, table),
  );
}

export function verdictTable({ verdicts, comparison }) {
  const most = Math.max(...verdicts.map(({ rows }) => rows));
  const line = (verdict) => {
    const style = { width: `${(100 * verdict.rows) / most}%` };
    const bar = el("div", { class: verdict.favors === comparison.numerator ? "bar for" : "bar", style });
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, verdictOf(verdict)),
      el("td", {}, String(verdict.rows)),
      el("td", { "aria-hidden": "true" }, bar),
    );
  };
  return el(
    "table",
    { class: "verdicts", "aria-label": "Rows by their evidence" },
    el("tbody", {}, verdicts.map(line)),
  );
}

export function rowTables({ names, columns, comparison, rows, failed, bad_rows: bad, good_rows: good }) {
  const used = columns.used.map((name) => name.trim());
  const own = (wanted) => wanted.map((name) => ({ title: name, cell: ({ cells }) => cells[names.indexOf(name)] }));
  const others = own(names.filter((name) => !used.includes(name)).slice(0, MOST_OTHER_COLUMNS));
  const fields = own(names.filter((name) => used.includes(name)));
  const line = { title: "Line", kind: "aside", cell: (row) => String(row.line) };
  const problem = { title: "Problem", kind: "problem", cell: (row) => inPageWords(row.problem) };
  const results = [
    {
      title: `Bayes factor, ${comparison.numerator} over ${comparison.denominator}`,
      kind: "factor",
      cell: (row) => row.bayes_factor_text,
    },
    { title: "Evidence", cell: verdictOf },
  ];
  const reading = { title: "Read as", kind: "aside", cell: (row) => row.read_as?.replaceAll("_", " ") };
  const some = (shown, all, what) =>
    `${shown.length < all ? `The first ${shown.length} of ` : ""}${counted(all, "row")} with ${what}`;
  return [
    failed > 0 && tableOf("bad-rows", some(bad, failed, "a problem"), [line, problem, ...others, ...fields], bad),
    rows > failed &&
      tableOf(
        "good-rows",
        some(good, rows - failed, "a result"),
        [line, ...others.slice(0, 1), ...results, ...fields, ...others.slice(1), reading],
        good,
      ),
  ];
}
