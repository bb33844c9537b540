// The analysis in forms to take away.

import { addressOf, storedKey } from "../api.js";
import { shown } from "../core/answers.js";
import { el, hint, switcher } from "../core/dom.js";
import { show } from "../core/store.js";
import { copyButton } from "../inputs/controls.js";
import { inLabels } from "../spec.js";
import { linkOf } from "../state/address.js";
import { analysisAs, analysisRequest, hasEffects, hasPriors, openTab } from "../state/requests.js";
import { tableOf, usesTable } from "../state/table.js";
import { counted } from "../words.js";
import { SNIPPETS } from "./snippets.js";
import { retryButton } from "./verdict.js";

const PROSE = "Paragraph";
const FORMS = [PROSE, "Link", ...Object.keys(SNIPPETS)].map((name) => [name, name]);

/** The part of an answer that holds its numbers. */
function fieldOf(state, tab) {
  if (tab === "posterior") return hasEffects(state) ? "effects" : hasPriors(state) ? "posteriors" : "arms";
  return tab === "evidence" ? "comparisons" : tab;
}

function textOf(state, form, { value, problem }) {
  if (form === PROSE) return value?.trim() ?? `There is no paragraph. ${inLabels(problem.message)}`;
  if (form === "Link") return new URL(linkOf(state).hash, location.href).href;
  const tab = openTab(state);
  const request = JSON.parse(JSON.stringify(analysisRequest(state)));
  return SNIPPETS[form](addressOf(`v1/${tab}`), request, fieldOf(state, tab), Boolean(storedKey()));
}

export function shareCard(state) {
  const result = analysisAs(state, "report");
  const paragraph = shown(result);
  if (!paragraph.value && !paragraph.problem) return null;
  const form = state.view.share ?? PROSE;
  const excluded = form === PROSE && usesTable(state) ? (tableOf(state).excluded?.length ?? 0) : 0;
  return el(
    "section",
    { id: "share", class: result.isPending ? "card stale" : "card" },
    el(
      "div",
      { class: "heading" },
      el("h2", {}, form === PROSE ? "A paragraph for your paper" : "Take it with you"),
      switcher("share", "As", FORMS, form, (name) => show("share", name)),
    ),
    !linkOf(state).isWhole &&
      hint("The table is too large for a link, and is left out of it. Send its file with the link."),
    excluded > 0 && hint(`You excluded ${counted(excluded, "row")}. Add that to the paragraph, with your reason.`),
    el("pre", { id: "snippet", tabindex: 0, class: form === PROSE && "prose" }, textOf(state, form, paragraph)),
    el(
      "div",
      { class: "buttons" },
      retryButton(result.problem),
      copyButton(state, "snippet", form, { class: "primary", id: "copy", disabled: result.isPending }),
    ),
  );
}
