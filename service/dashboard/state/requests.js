// From the state to the request of each analysis, and its result.

import { answerTo, shown, waiting } from "../core/answers.js";
import { listOf, merged, picked, unlessEmpty, filtered } from "../core/json.js";
import { dataKind, requestOf, typesFor } from "../spec.js";
import { exactPercent } from "../words.js";
import { evidenceOf, evidenceRequest, knownOf, testedType } from "./evidence.js";
import { ANALYSES, isBatch } from "./state.js";
import { trimmed } from "./table.js";

/** Numbers that are part of the question, and so are the same at every look. */
export const SETTINGS = ["baseline_mean", "baseline_sd", "concentration", "mu", "controls", "ci_level"];

export function tabsOnOffer(state) {
  const { data } = state.request;
  const isRefused = (tab) =>
    (tab === "sequential" && data.formula != null) ||
    (tab === "predictions" && data.type === "two_proportions") ||
    ("study" in requestOf(tab).properties && data.measure === "risk_difference");
  return ANALYSES.filter((tab) => typesFor(tab).includes(testedType(state)) && !isRefused(tab));
}

/** The open tab is kept while data that it does not take are on the page. */
export const openTab = (state) => (tabsOnOffer(state).includes(state.tab) ? state.tab : "evidence");

/** An answer's hypotheses, as a request would spell them out with these fields. */
export function spelledOut(hypotheses, keys) {
  return hypotheses.map((each) => {
    const weight = Number((each.prior_probability / hypotheses[0].prior_probability).toPrecision(14));
    const own = keys.filter((key) => key in each).map((key) => [key, each[key]]);
    return { name: each.name, ...Object.fromEntries(own), ...(weight && weight !== 1 && { prior_weight: weight }) };
  });
}

/** A row of the grid of looks has only numbers. Its type and settings are those of the data. */
function wholeLook(look, data) {
  if (look.type) return trimmed(look);
  const settings = Object.entries(data).filter(
    ([key, value]) => SETTINGS.includes(key) || ["string", "boolean"].includes(typeof value),
  );
  return { ...Object.fromEntries(settings), ...look };
}

const membersOf = (state, side) =>
  knownOf(state).hypotheses.filter(({ name }) => name === side || side.split(" or ").includes(name));

/** The hypothesis whose prior is varied, and the numbers in that prior. None where the service has its own scale. */
export function variedPrior(state) {
  const { request, options } = state;
  if (!(request.hypotheses || request.test.prior) || !knownOf(state).answer) return { numbers: {} };
  const numbersOf = (prior = {}, path = "") =>
    Object.entries(prior).flatMap(([key, value]) =>
      typeof value === "number"
        ? [[path + key, value]]
        : typeof value === "object" && value
          ? numbersOf(value, key === "prior" ? path : `${path}${key}/`)
          : [],
    );
  const { numerator, denominator } = knownOf(state).answer.comparison;
  const compared = [...membersOf(state, numerator), ...membersOf(state, denominator)].filter(({ prior }) => prior);
  const hypothesis =
    compared.find(({ name }) => name === options.robustness.vary?.hypothesis) ??
    compared.find(({ prior }) => prior.type !== "point") ??
    compared[0];
  const numbers = Object.fromEntries([
    ...numbersOf(hypothesis?.prior),
    ...numbersOf(hypothesis?.heterogeneity, "heterogeneity/"),
  ]);
  return { names: compared.map(({ name }) => name), hypothesis: hypothesis?.name, numbers };
}

/** What the user left open follows the prior as it now is, so that no range outlives the family that it was for. */
function wholeVary(state, vary = {}) {
  const { hypothesis, numbers } = variedPrior(state);
  const keys = Object.keys(numbers);
  if (!keys.length) return Object.keys(vary).length ? vary : undefined;
  const find = (pattern) => keys.find((key) => pattern.test(key));
  const isStale = vary.field && !keys.includes(vary.field);
  const { field = find(/(scale|sd)$/) ?? find(/(alpha|shape|value)$/) ?? keys[0], ...range } = isStale ? {} : vary;
  const value = numbers[field];
  const hasRange =
    range.values || range.from != null || range.to != null || /(scale|sd|alpha|beta|shape|rate|df|weight)$/.test(field);
  const [from, to] = value ? [value / 2, value].toSorted((a, b) => a - b) : [0, 0.5];
  const isOfSet =
    vary.hypothesis == null &&
    knownOf(state).answer.comparison.numerator !== hypothesis &&
    testedType(state) === "meta_analysis";
  return { ...(!hasRange && { from, to }), ...range, field, hypothesis: isOfSet ? undefined : hypothesis };
}

function truthName({ name, prior, treatment_rate: rate }, at) {
  if (name != null) return name;
  if (typeof rate === "number") return `a treatment rate of ${exactPercent(rate)}`;
  return prior?.type === "point" && prior.value != null ? `an effect of ${prior.value}` : `spread of effects ${at + 1}`;
}

/** The hypotheses, for the chance of misleading evidence, and then the user's truths. The last leads the answer. */
export function truthsOf(state) {
  const own = listOf(state.options.design.truths).map((truth, at) => ({ ...truth, name: truthName(truth, at) }));
  const { numerator = "", denominator = "" } = knownOf(state).answer?.comparison ?? {};
  const compared = [...membersOf(state, denominator), ...membersOf(state, numerator)].filter(
    ({ name }) => !own.some((truth) => truth.name === name),
  );
  return { own, all: [...compared.map(({ name, prior }) => ({ name, prior })), ...own] };
}

/** A fault of a request, with its pointer to the page, whose list of truths has only the user's own. */
function asOnPage(state, fault) {
  const { own, all } = truthsOf(state);
  const [, field, index, part] = fault.pointer.split("/");
  if (field !== "truths" || index === undefined) return fault;
  const at = index - (all.length - own.length);
  const pointer = fault.pointer.replace(index, at);
  // A truth that has no prior is given as a rate.
  return {
    ...fault,
    pointer: part === "prior" && own[at] && !own[at].prior ? `/truths/${at}/treatment_rate` : pointer,
  };
}

function wholeDesign(state, { target }) {
  const { own, all } = truthsOf(state);
  const { numerator } = knownOf(state).answer?.comparison ?? {};
  return {
    truths: own.length ? all : undefined,
    target: target && { truth: own.at(-1)?.name ?? numerator, favors: numerator, ...target },
  };
}

export const hasEffects = (state) => /ConstrainedHypothesis$/.test(dataKind(testedType(state))["x-hypothesis"]);
export const hasPriors = (state) => /(Prior|Meta)Hypothesis$/.test(dataKind(testedType(state))["x-hypothesis"]);

/** Predictions and designs start from the study that gave the data, until the user edits it. */
export function followsData(state) {
  const tab = openTab(state);
  const { study, follows_data: follows } = state.options[tab];
  return "study" in requestOf(tab).properties && Boolean(follows || !study);
}

/** Only the service can work out that study. */
function studyOf(state) {
  if (!followsData(state) || !knownOf(state).answer) return {};
  return answerTo("study", { path: "v1/study", body: { data: evidenceRequest(state).data } });
}

/** The open tab's options, with the study that it takes from the data. */
export function optionsOf(state) {
  const tab = openTab(state);
  if (!followsData(state)) return state.options[tab];
  const { study, observed } = shown(studyOf(state)).value ?? {};
  return merged(state.options[tab], { study, ...(tab === "predictions" && { observed, statistic: undefined }) });
}

/** The open tab's request. It is whole only once `analysisOf` has a value. */
export function analysisRequest(state) {
  const [tab, options, question] = [openTab(state), optionsOf(state), evidenceRequest(state)];
  const { data, test } = question;
  const { answer } = knownOf(state);
  const takes = requestOf(tab).properties;
  const whole = { ...question, ...options };
  if (options.use_earlier_data === false) delete whole.given;
  // A planned study has no sd and is no ratio, so it takes the priors that the test came to for these data.
  if ("study" in takes && answer && (test?.units || answer.data.ratio != null))
    Object.assign(whole, { test: undefined, hypotheses: spelledOut(answer.hypotheses, ["prior"]) });
  if (tab === "sequential") whole.looks = [...listOf(options.looks).map((look) => wholeLook(look, data)), data];
  if (tab === "robustness") whole.vary = wholeVary(state, options.vary);
  if (tab === "design") Object.assign(whole, wholeDesign(state, options));
  if (tab === "posterior" && hasEffects(state)) {
    // Effects are estimated within one model, so of the test only the scales of its priors count.
    const scales = unlessEmpty(filtered(test, (key) => key.endsWith("scale")));
    Object.assign(whole, { hypotheses: undefined, compare: undefined, test: scales });
  }
  return picked(whole, Object.keys(takes));
}

/** The open tab's result. It has neither a value nor a problem while the data have no evidence. */
export function analysisOf(state) {
  const [tab, evidence, study] = [openTab(state), evidenceOf(state), studyOf(state)];
  const name = `${tab} tab of ${state.request.data.type}`;
  if (isBatch(state) || !(evidence.value || evidence.isPending)) return {};
  if (evidence.isPending || study.isPending) return waiting(name);
  return study.problem ? study : answerTo(name, { path: `v1/${tab}`, body: analysisRequest(state) });
}

/** The open tab's answer in another format, which is asked for once that answer has come. */
export function analysisAs(state, format, query = "", chart = "") {
  const [tab, { value, isPending }] = [openTab(state), analysisOf(state)];
  const name = `${tab} ${chart} ${format} of ${state.request.data.type}`;
  if (!value) return isPending ? waiting(name) : {};
  return answerTo(name, { path: `v1/${tab}?format=${format}${query}`, body: analysisRequest(state), as: "text" });
}

/** The faults of the data, or else of the open tab, with pointers to the page's fields. */
export function faultsOf(state) {
  if (isBatch(state)) return [];
  const { problem } = shown(evidenceOf(state));
  return problem?.errors ?? shown(analysisOf(state)).problem?.errors.map((fault) => asOnPage(state, fault)) ?? [];
}
