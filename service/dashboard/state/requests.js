// From the work on the page to the request of each analysis.

import { listOf } from "../inputs/controls.js";
import { dataKind, needsFormula, requestOf, typesFor } from "../spec.js";
import { ANALYSES, known, testedType, work } from "./state.js";

/** Numbers that are part of the question, and so are the same at every look. */
export const SETTINGS = ["baseline_mean", "baseline_sd", "concentration", "mu", "controls", "ci_level"];

export function tabsOnOffer() {
  const { data } = work.request;
  const isRefused = (tab) =>
    (tab === "sequential" && needsFormula(data.type)) ||
    (tab === "predictions" && data.type === "two_proportions") ||
    ("study" in requestOf(tab).properties && data.measure === "risk_difference");
  return ANALYSES.filter((tab) => typesFor(tab).includes(testedType()) && !isRefused(tab));
}

/** The open tab is kept while data that it does not take are on the page. */
export const openTab = () => (tabsOnOffer().includes(work.tab) ? work.tab : "evidence");

/** An answer's hypotheses, as a request would spell them out with these fields. */
export function spelledOut(hypotheses, keys) {
  return hypotheses.map((each) => {
    const weight = Number((each.prior_probability / hypotheses[0].prior_probability).toPrecision(14));
    const own = keys.filter((key) => key in each).map((key) => [key, structuredClone(each[key])]);
    return { name: each.name, ...Object.fromEntries(own), ...(weight && weight !== 1 && { prior_weight: weight }) };
  });
}

/** In a grid, the shorter of two separate groups ends in blanks, which are not missing values. */
function trimmed(data) {
  if (data?.type === "pooled") return { ...data, studies: data.studies?.map(trimmed) };
  const isPaired = data?.paired || ["paired", "within"].includes(data?.design);
  if (!["t_test", "mann_whitney"].includes(data?.type) || isPaired) return data;
  const trim = (values) =>
    Array.isArray(values) ? values.slice(0, values.findLastIndex((each) => each != null) + 1) : values;
  return { ...data, x: trim(data.x), y: trim(data.y) };
}

/** A row of the grid of looks has only numbers. Its type and settings are those of the data. */
function wholeLook(look, data) {
  if (look.type) return trimmed(look);
  const settings = Object.entries(data).filter(
    ([key, value]) => SETTINGS.includes(key) || ["string", "boolean"].includes(typeof value),
  );
  return { ...Object.fromEntries(settings), ...look };
}

const membersOf = (side) => known.hypotheses.filter(({ name }) => name === side || side.split(" or ").includes(name));

/** The hypothesis whose prior is varied, and the numbers in that prior. None where the service has its own scale. */
export function variedPrior() {
  const { request, options } = work;
  if (!(request.hypotheses || request.test.prior) || !known.answer) return { numbers: {} };
  const numbersOf = (prior = {}, path = "") =>
    Object.entries(prior).flatMap(([key, value]) =>
      typeof value === "number"
        ? [[path + key, value]]
        : typeof value === "object" && value
          ? numbersOf(value, key === "prior" ? path : `${path}${key}/`)
          : [],
    );
  const { numerator, denominator } = known.answer.comparison;
  const compared = [...membersOf(numerator), ...membersOf(denominator)].filter(({ prior }) => prior);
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
function wholeVary(vary = {}) {
  const { hypothesis, numbers } = variedPrior();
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
    vary.hypothesis == null && known.answer.comparison.numerator !== hypothesis && testedType() === "meta_analysis";
  return { ...(!hasRange && { from, to }), ...range, field, hypothesis: isOfSet ? undefined : hypothesis };
}

const truthName = ({ name, prior }, at) =>
  name ??
  (prior?.type === "point" && prior.value != null ? `an effect of ${prior.value}` : `spread of effects ${at + 1}`);

/** The hypotheses, for the chance of misleading evidence, and then the user's truths. The last leads the answer. */
export function truthsOf() {
  const own = listOf(work.options.design.truths).map((truth, at) => ({ ...truth, name: truthName(truth, at) }));
  const { numerator = "", denominator = "" } = known.answer?.comparison ?? {};
  const compared = [...membersOf(denominator), ...membersOf(numerator)].filter(
    ({ name }) => !own.some((truth) => truth.name === name),
  );
  return { own, all: [...compared.map(({ name, prior }) => ({ name, prior })), ...own] };
}

/** A fault of a request, with its pointer to the page, whose list of truths has only the user's own. */
export function asOnPage(fault) {
  const { own, all } = truthsOf();
  return { ...fault, pointer: fault.pointer.replace(/(?<=^\/truths\/)\d+/, (at) => at - (all.length - own.length)) };
}

function wholeDesign({ target }) {
  const { own, all } = truthsOf();
  const { numerator } = known.answer?.comparison ?? {};
  return {
    truths: own.length ? all : undefined,
    target: target && { truth: own.at(-1)?.name ?? numerator, favors: numerator, ...target },
  };
}

export function requestFor(tab) {
  const { given, test, hypotheses, compare, confirm } = work.request;
  const data = trimmed(work.request.data);
  const options = work.options[tab];
  const takes = tab === "batch" ? requestOf("evidence").properties : requestOf(tab).properties;
  const whole = {
    data,
    given: options.use_earlier_data === false ? undefined : trimmed(given),
    hypotheses,
    test: Object.keys(test).length ? test : undefined,
    compare,
    confirm,
    ...options,
  };
  // A planned study has no sd and is no ratio, so it takes the priors that the test came to for these data.
  if ("study" in takes && known.answer && (test.units || known.answer.data.ratio != null))
    Object.assign(whole, { test: undefined, hypotheses: spelledOut(known.answer.hypotheses, ["prior"]) });
  if (tab === "sequential") whole.looks = [...listOf(options.looks).map((look) => wholeLook(look, data)), data];
  if (tab === "robustness") whole.vary = wholeVary(options.vary);
  if (tab === "design") Object.assign(whole, wholeDesign(options));
  if (tab === "posterior" && hasEffects())
    Object.assign(whole, { hypotheses: undefined, compare: undefined, test: scalesOf(test) });
  return JSON.parse(JSON.stringify(Object.fromEntries(Object.entries(whole).filter(([key]) => key in takes))));
}

export const hasEffects = () => /ConstrainedHypothesis$/.test(dataKind(testedType())["x-hypothesis"]);
export const hasPriors = () => /(Prior|Meta)Hypothesis$/.test(dataKind(testedType())["x-hypothesis"]);

/** Effects are estimated within one model, so of the test only the scales of its priors count. */
function scalesOf(test) {
  const scales = Object.entries(test).filter(([key]) => key.endsWith("scale"));
  return scales.length ? Object.fromEntries(scales) : undefined;
}
