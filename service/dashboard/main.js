// Starts the page, and listens for what is meant for no one control.

import { chooseFile } from "./batch/question.js";
import { sourceOf } from "./core/files.js";
import { inTurn } from "./core/json.js";
import { current, edit, redo, run, undo } from "./core/store.js";
import { page } from "./page.js";
import { linkOf, openAddress } from "./state/address.js";
import { evidenceOf } from "./state/evidence.js";
import { afterEdit, chooseStart, currentStart } from "./state/state.js";

// A grid takes a file that is dropped on it. Left alone elsewhere, the browser would open it in place of the page.
const hasFile = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
addEventListener("drop", async (event) => {
  if (!hasFile(event) || event.defaultPrevented) return;
  event.preventDefault();
  if (currentStart(current()) === "observations") return;
  edit(inTurn(chooseStart("file"), chooseFile(await sourceOf(event.dataTransfer.files[0]))));
});

addEventListener("keydown", (event) => {
  const action = { z: event.shiftKey ? redo : undo, y: event.ctrlKey && redo }[event.key?.toLowerCase()];
  if (!action || !(event.ctrlKey || event.metaKey) || event.altKey || event.target.id === "key-input") return;
  event.preventDefault();
  // A name that is still being typed becomes a step first, so that it is what is undone.
  if (event.target.matches("input:not([type])")) event.target.onchange?.(event);
  action();
});

run({
  view: page,
  isWorking: (state) => state.unopened?.isPending || evidenceOf(state).isPending,
  addressOf: (state) => !state.unopened && linkOf(state).hash,
  afterEdit,
  openAddress,
});
