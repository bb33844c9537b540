// Doubts: refusals of data that are valid, which the user may confirm.

import { button, el } from "../core/dom.js";
import { spaced } from "../words.js";

/** Every other code is a doubt's. */
const GENERAL_CODES = [
  "invalid",
  "required",
  "unknown_field",
  "ambiguous",
  "unreadable",
  "too_large",
  "not_computable",
];

export const isDoubt = (code) => code != null && !GENERAL_CODES.includes(code);

/** A button for each doubt among these codes, or nothing. */
export function confirmButtons(codes, onConfirm) {
  const buttons = [...new Set(codes)]
    .filter(isDoubt)
    .map((code) => button(`It is as I meant (${spaced(code)})`, () => onConfirm(code), { "data-confirms": code }));
  return buttons.length > 0 && el("div", { class: "grid-tools" }, buttons);
}
