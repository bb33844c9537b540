// The work lives in the browser's history, so that Back undoes and a reload keeps it. A link holds it after the #.

import { LINK_VERSION } from "./links.js";
import { dataKind } from "../spec.js";
import { TABS, work } from "./state.js";

/** Mail and chat programs cut longer links. */
const LONGEST_LINK = 16_000;
const LONGEST_LIST_KEPT = 500;
let lastEdited;

const encoded = (saved, replacer) => `#${encodeURIComponent(JSON.stringify(saved, replacer))}`;

function link() {
  const { request, form, tab } = work;
  const options = Object.fromEntries(
    Object.entries(work.options).filter(([name, each]) => name === tab || Object.keys(each).length),
  );
  const saved = { version: LINK_VERSION, request, form, tab, options };
  const whole = encoded(saved);
  if (whole.length <= LONGEST_LINK) return { hash: whole, isWhole: true };
  // Columns go together, since half of a pair would be other data.
  const isTable = (key, value) =>
    ["table", "x", "y"].includes(key) ||
    (["cells", "studies", "counts", "correlations", "looks"].includes(key) &&
      JSON.stringify(value).length > LONGEST_LIST_KEPT);
  const hash = encoded({ ...saved, without_table: true }, (key, value) =>
    value && isTable(key, value) ? undefined : value,
  );
  return hash.length < whole.length ? { hash, isWhole: false } : { hash: whole, isWhole: true };
}

export const isLinkWhole = () => history.state?.isWhole ?? true;
export const canUndo = () => history.state?.depth > 0;

/** Keep the work. An edit is a new step, unless it goes on typing in the same field. With no edit, the step is mended. */
export function remember(edited) {
  const copy = JSON.parse(JSON.stringify(work));
  const isChanged = JSON.stringify(history.state?.work) !== JSON.stringify(copy);
  const isStep = isChanged && edited !== undefined && (edited === true || edited !== lastEdited);
  if (edited !== undefined) lastEdited = edited;
  const { hash, isWhole } = link();
  const depth = (history.state?.depth ?? 0) + Number(isStep);
  try {
    history[isStep ? "pushState" : "replaceState"]({ version: LINK_VERSION, work: copy, depth, isWhole }, "", hash);
  } catch {
    // Browsers limit how large a step is, and how fast steps come. The edit still counts; a later step will hold it.
  }
}

/** The work of this step of the history, if the page has been here before. */
export function remembered() {
  lastEdited = undefined;
  return history.state?.version === LINK_VERSION ? history.state.work : undefined;
}

/** The saved state in the address, of any version. Throws where the address holds something else. */
export function readLink() {
  const saved = JSON.parse(decodeURIComponent(location.hash.slice(1)));
  if (saved.version > LINK_VERSION) return saved;
  if (!TABS.includes(saved.tab ?? "evidence") || !dataKind(saved.request.data.type))
    throw new Error("not a saved state");
  return saved;
}
