// A batch in brief, as tables. The file's own cells stay as they are written.

import { el } from "../core/dom.js";
import { counted, rounded } from "../words.js";

const MOST_OTHER_COLUMNS = 2;
const READING = { title: "Read as", kind: "aside", cell: (row) => row.read_as?.replaceAll("_", " ") };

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

/** The columns that say what a row is about: before its problem, before its result, and after either. */
function ownColumns(tab, { names, columns }) {
  const column = (name, title = name, more = {}) => ({
    title,
    cell: ({ cells }) => cells[names.indexOf(name)],
    ...more,
  });
  if (tab === "matrix") {
    const pair = { title: "Pair", kind: "words", cell: ({ cells: [x, y] }) => `${x} and ${y}` };
    const coefficient = { title: names[3] === "tau" ? "τ" : "r", cell: ({ cells }) => rounded(Number(cells[3])) };
    return { bad: [[pair], []], good: [[pair, column("n"), coefficient], []] };
  }
  if (tab === "text") {
    const cell = ({ cells: [text, sentence] }) => [text, el("p", { class: "hint" }, sentence)];
    const text = { title: "Statistic", kind: "words", cell };
    return { bad: [[text], []], good: [[text, { ...READING, kind: "words" }], []] };
  }
  const used = columns.used.map((name) => name.trim());
  const others = names
    .filter((name) => !used.includes(name))
    .slice(0, MOST_OTHER_COLUMNS)
    .map((name) => column(name));
  const fields = names.filter((name) => used.includes(name)).map((name) => column(name));
  const line = { title: "Line", kind: "aside", cell: (row) => String(row.line) };
  return {
    bad: [[line], [...others, ...fields]],
    good: [
      [line, ...others.slice(0, 1)],
      [...fields, ...others.slice(1), READING],
    ],
  };
}

/** `problemOf(row)` gives the words for a row that has no result. */
export function rowTables(tab, answer, problemOf) {
  const { comparison, rows, failed, bad_rows: bad, good_rows: good } = answer;
  const own = ownColumns(tab, answer);
  const problem = { title: "Problem", kind: "problem", cell: problemOf };
  const results = [
    {
      title: `Bayes factor, ${comparison.numerator} over ${comparison.denominator}`,
      kind: "factor",
      cell: (row) => row.bayes_factor_text,
    },
    { title: "Evidence", cell: verdictOf },
  ];
  const some = (shown, all, what) =>
    `${shown.length < all ? `The first ${shown.length} of ` : ""}${counted(all, tab === "matrix" ? "pair" : "row")} with ${what}`;
  const tables = [
    failed > 0 && tableOf("bad-rows", some(bad, failed, "a problem"), [...own.bad[0], problem, ...own.bad[1]], bad),
    rows > failed &&
      tableOf("good-rows", some(good, rows - failed, "a result"), [...own.good[0], ...results, ...own.good[1]], good),
  ];
  // In a file, the bad rows can be mended, and could be missed below many results.
  return tab === "batch" ? tables : tables.toReversed();
}
