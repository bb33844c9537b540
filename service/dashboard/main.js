// Every edit is kept in the history, asks the service again, and redraws the results.

import { canUndo, readLink, remember, remembered } from "./state/address.js";
import { ask, Problem, storedKey, storeKey } from "./api.js";
import { drawData, drawStarts, missingFields } from "./inputs/data.js";
import { byId, el, fill, keepingFocus } from "./dom.js";
import { confirmButtons, isDoubt } from "./inputs/doubts.js";
import { showFaults } from "./inputs/faults.js";
import { drawHypotheses } from "./inputs/hypotheses.js";
import { leftovers } from "./state/leftovers.js";
import { LINK_VERSION, upgrade } from "./state/links.js";
import { drawOptions, earlierDataSwitch } from "./inputs/options.js";
import { drawOutput, drawTabs } from "./results/panel.js";
import { asOnPage, hasPriors, openTab, requestFor } from "./state/requests.js";
import { chooseFile, leaveFile, resultsFile } from "./results/results.js";
import { drawShare, fetchParagraph } from "./results/share.js";
import { drawPriors } from "./inputs/sketch.js";
import { examples, needsFormula, requestOf } from "./spec.js";
import { chooseStart, chooseType, confirm, currentStart, dropStaleConfirmations, known, restore, work } from "./state/state.js";
import { learnTerms } from "./state/vocabulary.js";
import { plain, spaced } from "./words.js";

const TYPING_PAUSE_MS = 200;
const RESULTS = ["output", "share"].map(byId);
const FIRST = { request: examples.get("Working memory"), isExample: true };
const OLD_LINK = "This link was saved by an earlier version. What that version assumed is now written in the fields:";
const NO_TABLE = "This link's table was too large for it. Paste or drop the table again; the settings are all here.";
let timer, running, fileView;
/** What the lists on the page were drawn from, and the data whose terms are known. */
let drawnFrom, termsFor;
/** False until the page shows the link in the address, which must stay as it is until then. */
let isLinkOpen = false;

const setState = (name) => (document.body.dataset.state = name);
const listsNow = () => {
  const { answer, type, hypotheses, terms } = known;
  const { request, options } = work;
  const { study, observed } = options[openTab()];
  const priors = openTab() === "robustness" && hypotheses.map(({ prior }) => Object.keys(prior ?? {}));
  const { factors, cells, labels, variables } = request.data;
  const followed = options[openTab()].follows_data && [study, observed];
  const names = hypotheses.map(({ name }) => name);
  return JSON.stringify([
    type,
    Object.keys(known.test ?? {}),
    names,
    terms,
    answer?.comparison,
    priors,
    followed,
    factors,
    cells,
    labels,
    variables,
    Object.keys(request.data),
  ]);
};

function drawQuestion() {
  drawHypotheses(changed);
  drawTabs(changed);
  if (work.tab === "batch") fill(byId("options"));
  else drawOptions(changed);
  drawnFrom = listsNow();
}

function drawForms() {
  const [first, ...others] = work.notes;
  fill(
    byId("notes"),
    el("p", {}, first),
    others.length > 0 &&
      el(
        "ul",
        {},
        others.map((note) => el("li", {}, note)),
      ),
  ).hidden = !first;
  document.body.dataset.start = currentStart();
  leaveFile();
  fileView = undefined;
  fill(byId("many"));
  drawStarts(changed);
  drawData(changed);
  drawQuestion();
}

function stop() {
  running?.abort();
  clearTimeout(timer);
}

function refresh(pause) {
  isLinkOpen = true;
  stop();
  byId("undo").disabled = !canUndo();
  byId("again").hidden = true;
  fill(byId("doubts"));
  for (const section of RESULTS) section.classList.add("stale");
  setState("working");
  timer = setTimeout(compute, pause);
}

/** `redraw` is true for a step that changes the form's shape, and "keep text" if it was made by typing. */
function changed(redraw, pointer) {
  dropStaleConfirmations();
  remember(redraw === true || (pointer ?? true));
  if (redraw) keepingFocus(drawForms, redraw !== true);
  refresh(redraw === true ? 0 : TYPING_PAUSE_MS);
}

function announce(summary, detail, failed) {
  byId("summary").textContent = summary;
  byId("verdict-detail").textContent = detail;
  byId("verdict").classList.toggle("failed", failed);
}

function withdraw(summary, detail) {
  announce(summary, detail, true);
  for (const section of RESULTS) fill(section);
}

const inWords = (faults) => faults.map(({ detail }) => plain(detail)).join(" ");

const offerToConfirm = (faults) =>
  confirmButtons(
    faults.map(({ code }) => code),
    (code) => {
      confirm(code);
      changed(true);
    },
  );

/** The answer, or undefined if the service refuses. For what the page can do without. */
const askIfPossible = (analysis, request, signal) =>
  ask(analysis, request, signal).catch((problem) => {
    if (problem.status !== 422) throw problem;
  });

async function learnVocabulary(signal) {
  const { data, confirm } = work.request;
  const key = needsFormula(data.type) && JSON.stringify(data);
  if (!key || (key === termsFor && Object.keys(known.terms).length)) return;
  const effects = await askIfPossible("posterior", { data, confirm }, signal);
  if (effects) learnTerms(effects);
  termsFor = key;
}

/** Predictions and designs start from the study that gave the data, which only the service can work out. */
async function followData(signal) {
  const tab = openTab();
  const options = work.options[tab];
  if (!("study" in requestOf(tab).properties) || (options.study && !options.follows_data)) return;
  const { study, observed } = await ask("study", { data: requestFor("evidence").data }, signal);
  Object.assign(options, { study, follows_data: true }, tab === "predictions" && { observed, statistic: undefined });
  remember();
}

function updateLists() {
  if (listsNow() !== drawnFrom) keepingFocus(drawQuestion, true);
}

async function weigh(signal) {
  const missing = missingFields();
  if (missing.length) {
    known.answer = undefined;
    showFaults([byId("editor")], []);
    return withdraw("Enter your data to see the result.", `Still needed: ${missing.join(", ")}.`);
  }
  try {
    const answer = await ask("evidence", requestFor("evidence"), signal);
    signal.throwIfAborted();
    Object.assign(known, { answer, type: answer.data.type, hypotheses: answer.hypotheses, test: answer.test });
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    known.answer = undefined;
    if (problem.status === 401) return askForKey();
    if (problem.status === 422) await learnVocabulary(signal);
    updateLists();
    const homeless = showFaults([byId("editor")], problem.errors);
    const isMarked = homeless.length < problem.errors.length;
    byId("again").hidden = problem.status === 422;
    fill(byId("doubts"), offerToConfirm(problem.errors));
    const doubts = problem.errors.filter(({ code }) => isDoubt(code));
    if (doubts.length) return withdraw("Check this before you see the result.", inWords(doubts));
    return withdraw(
      isMarked ? "Fill in or mend what is marked to see the result." : "There is no result.",
      problem.errors.length ? inWords(homeless) : problem.message,
    );
  }
  updateLists();
  showFaults([byId("editor")], []);
  announce(known.answer.summary, detailOf(known.answer), false);
  setState("analysing");
}

function detailOf({ read_as: reading, data, confirmed }) {
  return [
    work.isExample ? "These are example data: replace them with yours." : leftovers(),
    `Read as: ${reading.replace(/^\w+|\b(t_test|two_groups|one_sample)\b/g, spaced)}.`,
    data.dropped && `Left out for a gap: ${data.dropped}.`,
    confirmed?.length && `Answered despite a doubt: ${confirmed.map(spaced).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Says whether the open tab has a result. */
async function analyse(signal) {
  // The cure for a tab's refusal may lie among the hypotheses.
  const forms = [byId("options"), byId("hypotheses")];
  try {
    await followData(signal);
    updateLists();
    showFaults(forms, []);
    await drawOutput(signal);
    await learnVocabulary(signal);
    updateLists();
    return true;
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    const homeless = showFaults(forms, problem.errors.map(asOnPage));
    const message = [
      homeless.length < problem.errors.length && "Fill in or mend what is marked to see this result.",
      problem.errors.length ? inWords(homeless) : plain(problem.message),
    ];
    fill(
      byId("output"),
      el("p", { class: "error", role: "alert" }, message.filter(Boolean).join(" ")),
      offerToConfirm(problem.errors),
    ).classList.remove("stale");
    return false;
  }
}

async function share(signal) {
  const paragraph = await fetchParagraph(signal);
  signal.throwIfAborted();
  drawShare(paragraph);
  byId("share").classList.remove("stale");
}

async function sketchPriors(signal) {
  try {
    drawPriors(
      hasPriors() ? (await ask("posterior", { ...requestFor("evidence"), points: 121 }, signal)).posteriors : [],
    );
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    drawPriors([]);
  }
}

/** The file has its own headline and snippets. The page's own data serve only to spell out the hypotheses. */
async function showFile(signal) {
  const question = requestFor("batch");
  const { type } = question.data;
  const { use_earlier_data: _, ...settings } = work.options.batch;
  const onSettings = (next) => {
    work.options.batch = { use_earlier_data: work.options.batch.use_earlier_data, ...next };
    remember(true);
    byId("undo").disabled = !canUndo();
  };
  const onType = (next) => {
    chooseType(next);
    changed(true);
  };
  const onProblem = (problem) =>
    problem.status === 401 ? askForKey() : showFaults([byId("editor")], problem.errors ?? []);
  const onResult = () => showFaults([byId("editor")], []);
  if (fileView) fileView.update({ question, type });
  else {
    fileView = resultsFile({ question, type, onType, settings, onSettings, onResult, onProblem });
    fill(byId("many"), fileView);
    fill(
      byId("data"),
      el("h2", {}, "File"),
      fileView.inputs,
      [...byId("data").children],
      earlierDataSwitch("batch", changed),
    );
  }
  known.answer = await ask("evidence", question, signal).catch(() => signal.throwIfAborted());
  known.hypotheses = known.answer?.hypotheses ?? [];
  updateLists();
}

async function compute() {
  const { signal } = (running = new AbortController());
  try {
    if (work.tab === "batch") await showFile(signal);
    else {
      await weigh(signal);
      if (known.answer) {
        const hasResult = await analyse(signal);
        if (!hasResult) fill(byId("share"));
        await Promise.all([sketchPriors(signal), hasResult && share(signal)]);
      }
    }
    if (!signal.aborted) setState("done");
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

function askForKey() {
  withdraw(storedKey() ? "The service did not accept that key." : "Enter the key to see the result.", "");
  byId("key").hidden = false;
  byId("key-input").focus();
}

function failToOpen(summary, detail) {
  restore(FIRST);
  drawForms();
  withdraw(summary, detail);
  setState("done");
}

function open(saved) {
  restore(saved);
  remember();
  drawForms();
  refresh(0);
}

async function openAddress() {
  const address = location.hash;
  const before = remembered();
  if (before || address.length < 2) return open(before ?? FIRST);
  isLinkOpen = false;
  stop();
  setState("working");
  try {
    // A refusal will show beside its field once the link is open. Any other problem leaves the link for another try.
    const { saved, notes } = await upgrade(readLink(), (request) => askIfPossible("evidence", request));
    if (location.hash !== address) return;
    if (saved.version > LINK_VERSION)
      return failToOpen("This link is from a newer version.", "Open it on a newer service, or pick an example.");
    const { request, form, tab, options } = saved;
    open({
      request,
      form,
      tab,
      options,
      notes: saved.without_table ? [NO_TABLE] : notes.length ? [OLD_LINK, ...notes] : [],
    });
  } catch (error) {
    if (!(error instanceof Problem)) {
      history.replaceState(null, "", location.pathname);
      return failToOpen("This link is damaged or cut short.", "Ask for it again, or pick an example.");
    }
    failToOpen("This link could not be opened. Reload to try again.", error.message);
    if (error.status === 401) askForKey();
  }
}

byId("key").addEventListener("submit", (event) => {
  event.preventDefault();
  storeKey(byId("key-input").value.trim());
  byId("key").hidden = true;
  if (isLinkOpen) refresh(0);
  else openAddress();
});
byId("undo").addEventListener("click", () => history.back());
byId("again").addEventListener("click", () => refresh(0));
byId("cancel").addEventListener("click", () => {
  stop();
  if (document.body.dataset.state === "working") withdraw("Cancelled. There is no result for these data yet.", "");
  for (const section of RESULTS) if (section.classList.contains("stale")) fill(section);
  byId("again").hidden = false;
  setState("done");
});

// A grid takes a file that is dropped on it. Left alone elsewhere, the browser would open it in place of the page.
const hasFile = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!hasFile(event) || event.defaultPrevented) return;
  event.preventDefault();
  if (currentStart() === "observations") return;
  chooseFile(event.dataTransfer.files[0]);
  chooseStart("file");
  changed(true);
});

addEventListener("popstate", openAddress);
openAddress();
