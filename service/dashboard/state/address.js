// A state as a link, and back. A link holds the open analysis after its #.
//
// It has `request`, `form`, `tab` and `options`. These keys are optional:
//   table    Where the request does not show the table as it is, with the columns that are `x` and `y`.
//   sheets   The drafts of the other grids that have excluded rows.
//   file_name, file_id, file_confirm   The file whose reading options are in `options.batch`, and a batch's `confirm`.

import { ask, Problem } from "../api.js";
import { filtered, mapped, memo, merged, picked, same, unlessEmpty, without } from "../core/json.js";
import { open } from "../core/store.js";
import { dataKind, examples } from "../spec.js";
import { namesOf } from "../tables/sheet.js";
import { LINK_VERSION, upgrade } from "./links.js";
import { firstState, TABS } from "./state.js";
import { dataOf, fitToTable, split, tableOf, usesTable } from "./table.js";

/** Mail and chat programs cut longer links. */
const LONGEST_LINK = 16_000;
const LONGEST_LIST_KEPT = 500;
const FILE_OPTIONS = ["sheet", "decimal", "encoding"];
const OLD_LINK = "This link was saved by an earlier version. What that version assumed is now written in the fields:";
const NO_TABLE = "This link's table or text was too large for it. Paste or drop it again; the settings are all here.";

const encoded = (saved, replacer) => `#${encodeURIComponent(JSON.stringify(saved, replacer))}`;

function tableBeside(state) {
  const [table, { data }] = [tableOf(state), state.request];
  const reopened = split(dataOf(state));
  const isPlain =
    !table.excluded?.length &&
    !table.columns.some(({ codes }) => codes) &&
    reopened.table &&
    same(namesOf(table), namesOf(reopened.table)) &&
    reopened.data.x === data.x &&
    reopened.data.y === data.y;
  return isPlain ? undefined : { ...picked(table, ["columns", "rows", "excluded"]), ...picked(data, ["x", "y"]) };
}

/** {hash, isWhole} */
export const linkOf = memo((state) => {
  const { form, tab, file } = state;
  const batch = { ...state.options.batch, ...file?.options };
  const options = filtered({ ...state.options, batch }, (name, each) => name === tab || unlessEmpty(each));
  const request = { ...state.request, data: dataOf(state) };
  const saved = {
    version: LINK_VERSION,
    request,
    form,
    tab,
    options,
    file_name: file?.source?.name,
    file_id: file?.source?.id,
    file_confirm: file?.confirm,
  };
  const withExcluded = filtered(state.drafts, (_, draft) => draft?.excluded?.length);
  const sheets = unlessEmpty(mapped(withExcluded, (sheet) => without(sheet, ["reading", "typed"])));
  const isHuge = usesTable(state) && tableOf(state).rows.length > LONGEST_LINK / 4;
  const whole = !isHuge && encoded({ ...saved, sheets, table: usesTable(state) ? tableBeside(state) : undefined });
  if (whole && whole.length <= LONGEST_LINK) return { hash: whole, isWhole: true };
  // Columns go together, since half of a pair would be other data.
  const isTable = (key, value) =>
    ["table", "x", "y"].includes(key) ||
    (["cells", "studies", "counts", "correlations", "looks", "text"].includes(key) &&
      JSON.stringify(value).length > LONGEST_LIST_KEPT);
  const hash = encoded({ ...saved, without_table: true }, (key, value) =>
    value && isTable(key, value) ? undefined : value,
  );
  return whole && whole.length <= hash.length ? { hash: whole, isWhole: true } : { hash, isWhole: false };
});

function stateOf(
  { request, form, tab, options = {}, table, sheets = {}, file_name: name, file_id: id, file_confirm: confirm },
  notes,
) {
  const state = firstState({
    request,
    form,
    tab,
    options: { ...options, batch: without(options.batch, FILE_OPTIONS) },
  });
  const data = table ? merged(state.request.data, { x: table.x, y: table.y }) : state.request.data;
  const opened = merged(state, {
    request: { ...state.request, data },
    table: table ? without(table, ["x", "y"]) : state.table,
    file: { source: name && { id, name }, options: picked(options.batch, FILE_OPTIONS), confirm },
    drafts: { ...state.drafts, ...sheets },
    notes,
  });
  return opened.table || data.formula ? opened : fitToTable(opened);
}

function exampleState(unopened) {
  const request = examples.get("Working memory");
  return { ...firstState({ request, example: request }), unopened };
}

/** A refusal will show beside its field once the link is open. Any other problem leaves the link for another try. */
const weigh = (request) =>
  ask("evidence", request).catch((problem) => {
    if (problem.status !== 422) throw problem;
  });

async function linkedState(hash) {
  try {
    const link = JSON.parse(decodeURIComponent(hash.slice(1)));
    if (link.version > LINK_VERSION)
      return exampleState({
        summary: "This link is from a newer version.",
        detail: "Open it on a newer service, or pick an example.",
      });
    if (!TABS.includes(link.tab ?? "evidence") || !dataKind(link.request.data.type)) throw new Error("not a link");
    const { saved, notes } = await upgrade(link, weigh);
    return stateOf(saved, saved.without_table ? [NO_TABLE] : notes.length ? [OLD_LINK, ...notes] : []);
  } catch (error) {
    if (error instanceof Problem)
      return exampleState({
        summary: "This link could not be opened.",
        detail: error.message,
        status: error.status,
        canRetry: true,
      });
    return exampleState({
      summary: "This link is damaged or cut short.",
      detail: "Ask for it again, or pick an example.",
    });
  }
}

export async function openAddress() {
  const { hash } = location;
  if (hash.length < 2) return open(exampleState());
  open(exampleState({ isPending: true }));
  const state = await linkedState(hash);
  if (location.hash === hash) open(state);
}
