// The tabs, and the output of the one that is open.

import { ask, drawChart, Problem } from "../api.js";
import { button, byId, el, fill, hint, save } from "../dom.js";
import { hasEffects, openTab, requestFor, tabsOnOffer } from "../state/requests.js";
import { questionOf } from "../spec.js";
import { known, work } from "../state/state.js";
import { viewOf } from "./views.js";
import { plain } from "../words.js";

const ROOM_FOR_LABELS = 150;

const titleOf = (tab) => (tab === "posterior" && hasEffects() ? "Effects" : tab[0].toUpperCase() + tab.slice(1));

export function drawTabs(changed) {
  const [tabs, current] = [tabsOnOffer(), openTab()];
  const open = (tab) => {
    work.tab = tab;
    changed(true);
    byId(`tab-${tab}`).focus();
  };
  const onkeydown = (event) => {
    const at = tabs.indexOf(current);
    const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    open(tabs.at(next % tabs.length));
  };
  const buttons = tabs.map((tab) =>
    button(titleOf(tab), () => open(tab), {
      role: "tab",
      id: `tab-${tab}`,
      "aria-selected": String(tab === current),
      "aria-controls": "panel",
      tabindex: tab === current ? 0 : -1,
      onkeydown,
    }),
  );
  fill(byId("tabs"), buttons);
  byId("panel").setAttribute("aria-label", titleOf(current));
  byId("question").textContent = titleOf(current) === "Effects" ? "How large is each effect?" : questionOf(current);
}

function figure(tab, request, picture, sentence) {
  const src = URL.createObjectURL(picture);
  const image = el("img", { src, alt: `A chart. ${sentence}`, onload: () => URL.revokeObjectURL(src) });
  const failure = el("span", { class: "error", role: "alert", hidden: true });
  const download = (format) => async () => {
    failure.hidden = true;
    try {
      save(await drawChart(tab, request, format), `${tab}.${format}`);
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      fill(failure, `The chart was not saved. ${plain(problem.message)}`).hidden = false;
    }
  };
  const buttons = ["svg", "png"].map((format) =>
    button(`Save as ${format.toUpperCase()}`, download(format), { class: "quiet" }),
  );
  return el("figure", {}, image, el("figcaption", {}, buttons, failure));
}

/** Where a tab's question is not quite that of the rest of the page. */
function caveats(request) {
  const { data } = known.answer;
  return [
    work.request.given && !request.given && "This analysis leaves out the earlier data.",
    request.study && data.variances === "unequal" && "This study is taken to have equal variances.",
    request.study && data.ratio != null && "This study's estimate and standard error are those of the ratio's log.",
    work.request.hypotheses &&
      !request.hypotheses &&
      "These effects are those of one model, without the constraints of your hypotheses.",
  ].map((text) => hint(text || null));
}

export async function drawOutput(signal) {
  const [tab, output] = [openTab(), byId("output")];
  const request = requestFor(tab);
  const answer = tab === "evidence" ? known.answer : await ask(tab, request, signal);
  signal.throwIfAborted();
  // The numbers come first. The old chart holds the new one's place, so that the page does not jump.
  const place = (output.dataset.tab === tab && output.querySelector("figure")) || el("figure");
  place.classList.add("stale");
  const lead = tab !== "evidence" && el("p", { id: "lead" }, answer.summary);
  const [main, ...rest] = viewOf(tab, answer, request);
  fill(output, lead, caveats(request), main, place, rest).classList.remove("stale");
  output.dataset.tab = tab;
  const width = Math.round(Math.min(Math.max(output.clientWidth - ROOM_FOR_LABELS, 200), 560));
  try {
    const picture = await drawChart(tab, request, "svg", width, signal);
    signal.throwIfAborted();
    place.replaceWith(figure(tab, request, picture, answer.summary));
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    place.replaceWith(hint(`There is no chart. ${plain(problem.message)}`));
  }
}
