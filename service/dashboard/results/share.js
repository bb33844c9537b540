// The analysis in forms to take away.

import { isLinkWhole } from "../state/address.js";
import { addressOf, Problem, report, storedKey } from "../api.js";
import { button, byId, el, fill, hint, keepingFocus, switcher } from "../dom.js";
import { hasEffects, hasPriors, openTab, requestFor } from "../state/requests.js";
import { SNIPPETS } from "./snippets.js";
import { plain } from "../words.js";

const PROSE = "Paragraph";
let form = PROSE;

/** The part of an answer that holds its numbers. */
const fieldOf = (analysis) =>
  ({ evidence: "comparisons", posterior: hasEffects() ? "effects" : hasPriors() ? "posteriors" : "arms" })[analysis] ??
  analysis;

export async function fetchParagraph(signal) {
  try {
    return (await report(openTab(), requestFor(openTab()), signal)).trim();
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    return `There is no paragraph. ${plain(problem.message)}`;
  }
}

function textOf(paragraph) {
  if (form === PROSE) return paragraph;
  if (form === "Link") return location.href;
  const analysis = openTab();
  return SNIPPETS[form](addressOf(`v1/${analysis}`), requestFor(analysis), fieldOf(analysis), Boolean(storedKey()));
}

export function drawShare(paragraph) {
  const choose = (name) => {
    form = name;
    drawShare(paragraph);
  };
  const text = el("pre", { id: "snippet", tabindex: 0, class: form === PROSE && "prose" }, textOf(paragraph));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(text);
    // There is no clipboard API on plain HTTP beyond this machine, and the selection then has to do.
    const done = await navigator.clipboard?.writeText(text.textContent).then(
      () => true,
      () => false,
    );
    target.textContent = done ? "Copied" : "Selected: now copy it";
  };
  const forms = [PROSE, "Link", ...Object.keys(SNIPPETS)].map((name) => [name, name]);
  const copier = button("Copy", copy, { class: "primary", id: "copy", "aria-live": "polite" });
  keepingFocus(() =>
    fill(
      byId("share"),
      el("div", { class: "heading" }, el("h2", {}, "Take it with you"), switcher("share", "As", forms, form, choose)),
      !isLinkWhole() && hint("The table is too large for a link, and is left out of it. Send its file with the link."),
      text,
      el("div", { class: "buttons" }, copier),
    ),
  );
}
