// An extraction sheet, as people have it. The service knows its headers, and says which studies it holds when it is
// sent the file. The sheet's other columns come along, as possible moderators and clusters.

import { answerTo, canRetry, retry } from "../core/answers.js";
import { button, el, hint, picker } from "../core/dom.js";
import { mapped, merged, picked, same } from "../core/json.js";
import { isQuestion, questions, sentenceOf } from "../inputs/doubts.js";
import { dataKind } from "../spec.js";
import { cellsOf } from "../tables/placing.js";
import { readingSentence } from "../tables/reading.js";
import { furtherColumn, sheetOfStudies } from "./studies.js";

const OTHER = "other";
const MEASURES = [
  ...Object.entries(dataKind("meta_analysis").properties.measure["x-words"]),
  [OTHER, "Another measure"],
];

/** Other doubts are about the studies, and are asked once those are in the grid, where a cure can reach them. */
const isAboutTheFile = ({ pointer, code }) => pointer === "/columns" || code === "hidden_rows";

function answerFor({ source, options, query }, confirm = []) {
  const { measure } = query;
  const parameters = merged(query, {
    ...picked(options, ["decimal", "encoding", "sheet"]),
    type: "meta_analysis",
    measure: measure === OTHER ? undefined : measure,
    // Only the studies are wanted, so any prior will do.
    unit: [OTHER, "mean_difference"].includes(measure) ? 1 : undefined,
    confirm: confirm.length ? confirm.join() : undefined,
  });
  const result = answerTo("extraction sheet", { path: `v1/evidence?${new URLSearchParams(parameters)}`, source });
  const later = result.problem?.errors.filter((each) => each.is_doubt && !isAboutTheFile(each)) ?? [];
  const codes = [...new Set([...confirm, ...later.map(({ code }) => code)])];
  return codes.length > confirm.length ? answerFor({ source, options, query }, codes) : result;
}

const leavingOut = (rows, cells) => cells.filter((_, row) => !rows.includes(row));

/** The rows that lack a value, if that is all that is wrong. */
function incompleteRows(problem) {
  const rowOf = ({ code, pointer }) => code === "required" && pointer?.match(/^\/data\/studies\/(\d+)/)?.[1];
  const rows = problem?.errors.map(rowOf) ?? [];
  return rows.every(Boolean) ? [...new Set(rows.map(Number))] : [];
}

/**
 * The service refuses a sheet with an incomplete study, so it is asked about the others. An incomplete study then takes
 * each field from the columns in which the others have it. If those disagree, the field stays blank.
 */
function withIncomplete(intake, table, gaps) {
  const lines = table.columns.map(({ name, cells }) => [name, ...leavingOut(gaps, cells)]);
  const quoted = (cell) => `"${String(cell ?? "").replaceAll('"', '""')}"`;
  const text = lines[0].map((_, row) => lines.map((column) => quoted(column[row])).join("\t")).join("\n");
  const options = merged({}, { decimal: table.read_as.decimal ?? undefined });
  const { value, isPending } = answerFor({ source: { text }, options, query: intake.query }, intake.confirm);
  if (value?.data.studies.length !== table.rows - gaps.length) return { isPending };
  const complete = value.data.studies;
  const columns = table.columns.flatMap((source) => [cellsOf(source, {}), source.cells]);
  const cellAt = (row, key) => {
    const known = complete.map((study) => study[key] ?? null);
    const cells = new Set(columns.filter((each) => same(leavingOut(gaps, each), known)).map((each) => each[row]));
    return cells.size === 1 ? [...cells][0] : null;
  };
  const [keys, rest] = [[...new Set(complete.flatMap(Object.keys))], complete.values()];
  const studies = Array.from({ length: table.rows }, (_, row) =>
    gaps.includes(row) ? Object.fromEntries(keys.map((key) => [key, cellAt(row, key)])) : rest.next().value,
  );
  return { data: { ...value.data, studies }, complete };
}

function sheetFrom({ studies, measure }, table, complete = studies) {
  const sheet = sheetOfStudies({ studies: complete });
  const columns = [...sheet.columns];
  const cells = columns.map(({ key, isCluster }) => studies.map((study) => study[isCluster ? "cluster" : key] ?? null));
  for (const source of table.rows === studies.length ? table.columns : []) {
    const own = cellsOf(source, {});
    const twin = cells.slice(0, sheet.columns.length).findIndex((each) => same(each, own) || same(each, source.cells));
    if (columns[twin]?.isCluster) columns[twin] = { ...furtherColumn(source.name, columns), isCluster: true };
    if (twin >= 0 || own.every((cell) => cell == null)) continue;
    columns.push(furtherColumn(source.name, columns));
    cells.push(own);
  }
  const rows = studies.map((_, row) => cells.map((column) => column[row]));
  const used = sheet.columns.filter(({ type }) => type === "number").map(({ label }) => `“${label}”`);
  return {
    sheet: { columns, rows },
    note: `The studies give ${new Intl.ListFormat("en-GB").format(used)}.`,
    fields: { measure },
  };
}

/**
 * Gives the `sheet`, or the `view` to show until there is one, or nothing for cells that are no whole sheet.
 * `change(intake)` puts another intake in this one's place.
 */
export function readExtraction(intake, table, { change, cancel }) {
  const { place: { row = 0, column = 0 } = {}, query = {}, confirm = [] } = intake;
  if (row || column || !table.read_as.has_names || table.columns.length < 2 || intake.isByHand) return undefined;
  // Headers such as "yi" do not tell the measure, and that of the studies which are being replaced may be another.
  const { value, problem, isPending } = query.measure ? answerFor(intake, confirm) : {};
  if (value) return sheetFrom(value.data, table);
  const gaps = incompleteRows(problem);
  const partial = gaps.length ? withIncomplete(intake, table, gaps) : {};
  if (partial.data) return sheetFrom(partial.data, table, partial.complete);
  const refusal = partial.isPending ? undefined : problem;
  const faults = refusal?.errors.length ? refusal.errors : refusal ? [{ detail: refusal.message }] : [];
  const onCure = (cure) =>
    change({
      ...intake,
      query: merged(
        query,
        mapped(cure.query, (text) => text ?? undefined),
      ),
    });
  const asked = faults.map((each) => ({ ...each, cures: each.cures?.filter((cure) => cure.query) }));
  const view = el(
    "div",
    { class: "grid-chooser" },
    el("p", {}, readingSentence(table)),
    picker(
      "What do these studies measure?",
      MEASURES,
      query.measure,
      (measure) => change({ ...intake, query: { measure } }),
      { id: "sheet-measure", autofocus: true },
    ),
    (isPending || partial.isPending) && hint("Finding the studies…"),
    questions(asked, { onCure, onConfirm: (code) => change({ ...intake, confirm: [...confirm, code] }) }),
    asked
      .filter((each) => !isQuestion(each))
      .slice(0, 3)
      .map((each) => el("p", { class: "grid-alarm", role: "alert" }, sentenceOf(each))),
    el(
      "div",
      { class: "grid-tools" },
      canRetry(problem) && button("Try again", retry),
      button("Choose the columns myself", () => change({ ...intake, isByHand: true })),
      button("Cancel", cancel),
    ),
  );
  return { view };
}
