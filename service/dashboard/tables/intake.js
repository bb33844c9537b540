// What is pasted into a grid or dropped on it: the service reads it, and the user is asked where its columns go.
//
// An intake is {source, options, place, chosen, isAccepted, before}. It waits in `state.intakes` until it has been read
// and has a place. Then its cells go into the sheet, which keeps it as `reading`. `before` is the sheet that it went
// into, for reading it another way.

import { canRetry, retry } from "../core/answers.js";
import { button, el, picker } from "../core/dom.js";
import { formatOf, isAtHand } from "../core/files.js";
import { inTurn, merged, put, unlessEmpty, update, without } from "../core/json.js";
import { afterDraw, amend, edit } from "../core/store.js";
import { fold } from "../inputs/controls.js";
import { isQuestion, questions, sentenceOf } from "../inputs/doubts.js";
import { guessColumns, Misfit, withTable } from "./placing.js";
import { faultsIn, readingChoices, readingOf, readingSentence, withQueryCures } from "./reading.js";

const WANTED = ["header", "separator", "decimal", "encoding"];
const SAMPLE_ROWS = 3;

/** The table of observations is one grid for every type. Other grids belong to their type. */
const pathOf = ({ id, kind, state }) => ["intakes", kind === "free" ? id : `${state.request.data.type} ${id}`];
const queueOf = (grid) => (grid.state.intakes[pathOf(grid)[1]] ?? []).filter(({ source }) => isAtHand(source));
const setQueue = (grid, queue) => put(pathOf(grid), unlessEmpty(queue));
const changeFirst = (grid, first) => edit(setQueue(grid, [first, ...queueOf(grid).slice(1)]));

/** A second column may be pasted before the first has been read. One that is stuck at a question gives way. */
export function take(grid, intake) {
  const waits = isReading(grid) || queueOf(grid).length === 0;
  edit(
    update(pathOf(grid), (queue = []) => [
      ...(waits ? queue.filter(({ source }) => isAtHand(source)) : []),
      { options: {}, ...intake },
    ]),
  );
}

export function takePaste(grid, event, row, column) {
  const text = event.clipboardData.getData("text/plain");
  const isOneCell = !/[\t\r\n]/.test(text.replace(/[\r\n]+$/, ""));
  const hasSeveralNumbers = grid.sheet.columns[column].type === "number" && /[\s,;|]/.test(text.trim());
  const isList = grid.kind === "free" && /^([-\d.]+[,;]?\s+){2,}[-\d.]+$/.test(text.trim());
  if (!text.trim() || (isOneCell && !hasSeveralNumbers && !isList)) return;
  event.preventDefault();
  // A spreadsheet puts only tabs between cells, so its commas and spaces are within them.
  const isFromSheet = /<table/i.test(event.clipboardData.getData("text/html"));
  take(grid, { source: { text }, place: { row, column }, options: isFromSheet ? { separator: "tab" } : {} });
}

/** The table as the service reads it, which may take several requests. */
function tableOf({ id, kind, sheet }, { source, place, options }) {
  const { isText, isSheet } = formatOf(source);
  // A file of observations has names, even if some are years, unless all of them are numbers.
  const isWholeTable = kind === "free" && !place && (isText || isSheet);
  const query = { ...(isWholeTable && { header: true }), ...options, counts: kind === "matrix" };
  const result = readingOf(id, source, query);
  if (!result.value) return result;
  if (query.header === true && result.value.columns.every(({ name }) => /^[-\d.,]+( \(column \d+\))?$/.test(name)))
    return readingOf(id, source, without(query, ["header"]));
  if (query.counts || !sheet.columns.some(({ count }) => count)) return result;
  // In a count, 1.000 may be a thousand. Which columns will be counts is not known yet.
  const counts = readingOf(id, source, { ...query, counts: true });
  if (!counts.value) return counts;
  const columns = result.value.columns.map((column, at) => ({ ...column, asCounts: counts.value.columns[at] }));
  return { value: { ...result.value, columns } };
}

export const isReading = (grid) => queueOf(grid).length > 0 && Boolean(tableOf(grid, queueOf(grid)[0]).isPending);

const readAgain = (grid, { source, place, before }, options, isAgain) =>
  changeFirst(grid, { source, place, before, options, isAgain });

const asked = (grid, first, faults = []) =>
  questions(faults.map(withQueryCures), {
    onCure: ({ query }) => readAgain(grid, first, merged(first.options, query)),
  });

function choices(grid, first, sheets, isOpen) {
  const { source, options } = first;
  const onChange = (chosen) => readAgain(grid, first, chosen, true);
  const lists = readingChoices({ id: grid.id, source, options, sheets, wanted: WANTED, onChange });
  return fold(grid.state, `${grid.id}-reading`, "Read it another way", lists, { isOpen });
}

function chooser(grid, first, table, cancel) {
  const chosen = first.chosen?.length === grid.sheet.columns.length ? first.chosen : guessColumns(grid.sheet, table);
  const sample = (cells) =>
    cells
      .slice(0, SAMPLE_ROWS)
      .map((cell) => cell ?? "blank")
      .join("; ");
  const options = [[-1, "None"], ...table.columns.map(({ name, cells }, at) => [at, `${name}: ${sample(cells)}…`])];
  const lists = grid.sheet.columns.map(({ label }, at) =>
    picker(label, options, chosen[at], (value) => changeFirst(grid, { ...first, chosen: chosen.with(at, value) })),
  );
  const accept = () => changeFirst(grid, { ...first, chosen, isAccepted: true });
  return el(
    "div",
    { class: "grid-chooser" },
    el("p", {}, `${readingSentence(table)} Which column is which?`),
    el("div", { class: "pickers" }, lists),
    el(
      "div",
      { class: "grid-tools" },
      button("Use these columns", accept, { class: "primary", disabled: chosen.every((at) => at < 0) }),
      button("Cancel", cancel),
    ),
  );
}

function lastReading(grid) {
  const { reading } = grid.sheet;
  if (!reading?.sentence) return reading && el("p", { class: "hint" }, `From ${reading.source.name}, with your edits.`);
  return [
    el("p", { class: "hint" }, reading.sentence),
    isAtHand(reading.source) && [
      asked(grid, reading, reading.faults),
      choices(grid, reading, reading.sheets, reading.isDoubtful),
    ],
  ];
}

/** The note under a grid. */
export function intake(grid) {
  const [first, ...rest] = queueOf(grid);
  if (!first) return lastReading(grid);
  const cancel = () => edit(setQueue(grid, []));
  const link = (text, action) => button(text, action, { class: "grid-link" });
  const { value: table, problem, isPending } = tableOf(grid, first);
  const alarm = (faults) => {
    const others = faults.filter((fault) => !isQuestion(withQueryCures(fault))).map((fault) => `${sentenceOf(fault)} `);
    return [
      asked(grid, first, faults),
      el(
        "p",
        others.length ? { class: "grid-alarm", role: "alert" } : { class: "hint" },
        others,
        "The table is as it was. ",
        canRetry(problem) && [link("Try again", retry), " "],
        link("Dismiss", cancel),
      ),
      choices(grid, first, table?.read_as.sheets, others.length > 0),
    ];
  };
  if (isPending)
    return el("p", { class: "hint" }, `Reading ${first.source.name ?? "what you pasted"}… `, link("Cancel", cancel));
  if (problem) return alarm(faultsIn(problem));
  if (table.questions.length) return alarm(table.questions);
  const before = first.before ?? without(grid.sheet, ["reading"]);
  let placed = grid.read?.(first, table, { change: (next) => changeFirst(grid, next), cancel });
  if (placed?.view) return placed.view;
  try {
    placed ??= withTable(grid.kind, before, table, first.place, first.isAccepted && first.chosen);
  } catch (misfit) {
    if (!(misfit instanceof Misfit)) throw misfit;
    return alarm(faultsIn(misfit));
  }
  if (!placed) return [chooser(grid, first, table, cancel), choices(grid, first, table.read_as.sheets, first.isAgain)];
  const { sheets } = table.read_as;
  const faults = table.columns.flatMap((column) => (column.asCounts ?? column).problems.slice(0, 1));
  const isDoubtful = first.isAgain || sheets.length > 1 || faults.some(({ cures }) => !cures);
  const sentence = [readingSentence(table), placed.note].filter(Boolean).join(" ");
  const reading = {
    ...first,
    before: first.place ? before : { columns: before.columns, rows: [] },
    sentence,
    sheets,
    faults,
    isDoubtful,
  };
  afterDraw(() =>
    amend(
      inTurn(
        grid.write({ ...placed.sheet, reading }),
        placed.change,
        setQueue(grid, rest),
        !first.place && put(["view", `${grid.id} rows`], 0),
      ),
    ),
  );
  return null;
}
