// The tabs, and the output of the one that is open.

import { post, Problem } from "../api.js";
import { shown } from "../core/answers.js";
import { button, byId, el, hint, save } from "../core/dom.js";
import { put } from "../core/json.js";
import { edit, focusAfterDraw } from "../core/store.js";
import { outcomeOf, showOutcome } from "../inputs/controls.js";
import { isQuestion } from "../inputs/doubts.js";
import { inLabels, questionOf } from "../spec.js";
import { knownOf } from "../state/evidence.js";
import { analysisAs, analysisOf, analysisRequest, hasEffects, openTab, tabsOnOffer } from "../state/requests.js";
import { inWords, retryButton } from "./verdict.js";
import { viewOf } from "./views.js";

const ROOM_FOR_LABELS = 150;
const WIDTH_STEP = 20;

const titleOf = (state, tab) =>
  tab === "posterior" && hasEffects(state) ? "Effects" : tab[0].toUpperCase() + tab.slice(1);

function tabList(state) {
  const [tabs, current] = [tabsOnOffer(state), openTab(state)];
  const open = (tab) => {
    edit(put(["tab"], tab));
    focusAfterDraw(`tab-${tab}`);
  };
  const onkeydown = (event) => {
    const at = tabs.indexOf(current);
    const next = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    open(tabs.at(next % tabs.length));
  };
  const buttons = tabs.map((tab) =>
    button(titleOf(state, tab), () => open(tab), {
      role: "tab",
      id: `tab-${tab}`,
      "aria-selected": String(tab === current),
      "aria-controls": "panel",
      tabindex: tab === current ? 0 : -1,
      onkeydown,
    }),
  );
  return el("div", { id: "tabs", role: "tablist", "aria-label": "Analyses" }, buttons);
}

/** `chart` names one of several that an analysis has. */
function figure(state, sentence, chart) {
  const which = chart ? `&chart=${chart}` : "";
  const room = Math.min(Math.max((byId("panel")?.clientWidth ?? 0) - ROOM_FOR_LABELS, 200), 560);
  const result = analysisAs(state, "svg", `&width=${room - (room % WIDTH_STEP)}${which}`, chart);
  const { value, problem } = shown(result);
  if (problem) return [hint(`There is no chart. ${inLabels(problem.message)}`), retryButton(problem)];
  const tab = openTab(state);
  const download = (format) => async () => {
    showOutcome(`chart${which}`, undefined);
    try {
      save(
        await (await post(`v1/${tab}?format=${format}${which}`, analysisRequest(state))).blob(),
        `${chart ?? tab}.${format}`,
      );
    } catch (failure) {
      if (!(failure instanceof Problem)) throw failure;
      showOutcome(`chart${which}`, `The chart was not saved. ${inLabels(failure.message)}`);
    }
  };
  const buttons = ["svg", "png"].map((format) =>
    button(`Save as ${format.toUpperCase()}`, download(format), { class: "quiet", disabled: result.isPending }),
  );
  const failure = outcomeOf(state, `chart${which}`);
  return el(
    "figure",
    { class: result.isPending && "stale" },
    value && [
      el("img", {
        src: `data:image/svg+xml,${encodeURIComponent(value)}`,
        alt: `${chart ? `A ${chart} plot` : "A chart"}. ${sentence}`,
      }),
      el("figcaption", {}, buttons, failure && el("span", { class: "error", role: "alert" }, failure)),
    ],
  );
}

/** Where a tab's question is not quite that of the rest of the page. */
function caveats(state, request) {
  const { data = {} } = knownOf(state).answer ?? {};
  return [
    state.request.given && !request.given && "This analysis leaves out the earlier data.",
    request.study && data.variances === "unequal" && "This study is taken to have equal variances.",
    request.study && data.ratio != null && "This study's estimate and standard error are those of the ratio's log.",
    state.request.hypotheses &&
      !request.hypotheses &&
      "These effects are those of one model, without the constraints of your hypotheses.",
  ].map(hint);
}

function refusal(problem, unplaced) {
  if (problem.errors.some(isQuestion)) return null;
  const isMarked = unplaced.length < problem.errors.length;
  const message = isMarked
    ? `Fill in or mend what is marked to see this result. ${inWords(unplaced)}`
    : inWords(unplaced) || inLabels(problem.message);
  return el("p", { class: "error", role: "alert" }, message.trim());
}

function output(state, result, { unplaced, ask }) {
  const { value: answer, problem } = shown(result);
  if (problem) return [refusal(problem, unplaced), ask(result.problem?.errors), retryButton(result.problem)];
  if (!answer) return null;
  const [tab, request] = [openTab(state), analysisRequest(state)];
  const [main, ...rest] = viewOf(tab, answer, request);
  return [
    tab !== "evidence" && el("p", { id: "lead" }, answer.summary),
    caveats(state, request),
    main,
    (answer.studies ? ["forest", "funnel"] : [undefined]).map((chart) => figure(state, answer.summary, chart)),
    rest,
  ];
}

export function analysesCard(state, options, marks) {
  const [tab, result] = [openTab(state), analysisOf(state)];
  const title = titleOf(state, tab);
  return el(
    "section",
    { id: "analyses", class: "card" },
    tabList(state),
    el(
      "div",
      { id: "panel", role: "tabpanel", tabindex: 0, "aria-label": title },
      el("p", { id: "question", class: "hint" }, title === "Effects" ? "How large is each effect?" : questionOf(tab)),
      options,
      el("div", { id: "output", key: tab, class: result.isPending && "stale" }, output(state, result, marks)),
    ),
  );
}
