// The one state, the list of its steps, and the loop that draws it. Each step is also an entry of the browser's history.

import { collectWanted, hasPending, onAnswer, startWanted } from "./answers.js";
import { byId, patch } from "./dom.js";
import { frozen, put, same } from "./json.js";

const TYPING_PAUSE_MS = 200;
/** Raise this when the state's shape changes. A history entry of another shape is opened from its link. */
const SHAPE = 1;

let app, steps, at, typedIn, pause, saved;
/** Entries that carry `visit` belong to `steps`. `position` counts entries, so that a move in them has a size. */
let visit, position;
let isScheduled = false;
let afterDrawing = [];

export const current = () => steps[at];
export const canUndo = () => at > 0;
export const canRedo = () => at < steps.length - 1;

function writeEntry(method, state, address) {
  try {
    history[method]({ shape: SHAPE, visit, position, state }, "", address);
    return true;
  } catch {
    return false; // Browsers limit how large entries are and how fast they come. Undo does not depend on them.
  }
}

function saveEntry() {
  const address = saved !== current() && app.addressOf(current());
  if (address && !writeEntry("replaceState", current(), address)) writeEntry("replaceState", undefined, address);
  saved = current();
}

function draw() {
  isScheduled = false;
  patch(
    document.body,
    collectWanted(() => app.view(current())),
  );
  for (const action of afterDrawing.splice(0)) action();
  if (isScheduled) return;
  if (!pause) {
    startWanted();
    saveEntry();
  }
  document.body.dataset.state = app.isWorking(current()) ? "working" : pause || hasPending() ? "analysing" : "done";
}

function redraw() {
  if (!isScheduled) queueMicrotask(draw);
  isScheduled = true;
}

/** Does this once the page is next drawn. A view uses it to turn a table that has been read into an `amend`. */
export const afterDraw = (action) => void afterDrawing.push(action);

export const focusAfterDraw = (id) =>
  afterDraw(() => {
    byId(id)?.focus();
    byId(id)?.select?.();
  });

function setPause(isTyping) {
  clearTimeout(pause);
  pause = isTyping && setTimeout(() => setPause(false), TYPING_PAUSE_MS);
  redraw();
}

/** Makes a step. Keys typed into one `field` are one step, and the service is asked when they pause. */
export function edit(change, field) {
  const next = change(current());
  if (same(next, current())) return redraw();
  if (!field || field !== typedIn) {
    saveEntry();
    position++;
    if (!writeEntry("pushState")) position--;
    steps = [...steps.slice(0, ++at), steps[at - 1]];
  }
  steps[at] = frozen(app.afterEdit(current(), next));
  typedIn = field;
  setPause(Boolean(field));
}

/** Completes the present step, with no step of its own. */
export function amend(change) {
  steps[at] = frozen(app.afterEdit(current(), change(current())));
  redraw();
}

/** Sets something in `state.view`, such as a fold or a grid's page. That is no step, and changes no request. */
export function show(name, value) {
  steps[at] = frozen(put(["view", name], value)(current()));
  redraw();
}

function move(count) {
  at = Math.min(Math.max(at + count, 0), steps.length - 1);
  typedIn = saved = undefined;
  setPause(false);
}

export const undo = () => move(-1);
export const redo = () => move(1);

/** Begins a list of steps. */
export function open(state) {
  [steps, at, visit, position] = [[frozen(state)], 0, Math.random(), history.state?.position ?? 0];
  move(0);
}

function followHistory() {
  const entry = history.state?.shape === SHAPE ? history.state : {};
  if (!visit || entry.visit !== visit) return entry.state ? open(entry.state) : app.openAddress();
  move(entry.position - position);
  position = entry.position;
}

/**
 * `view(state)` gives the page's nodes, and `isWorking(state)` says whether its headline is pending.
 * `afterEdit(before, after)` adds what follows from any edit. `addressOf(state)` gives its link, if it has one, and
 * `openAddress()` must `open` the state of the link in the address.
 */
export function run(application) {
  app = application;
  onAnswer(redraw);
  addEventListener("popstate", followHistory);
  addEventListener("beforeunload", saveEntry);
  followHistory();
}
