// A link is a stored format: every version opens for ever, and asks the question that it asked when it was saved.

import { hasRandomTerms, modelOf, namesIn } from "./formula.js";

/** Raise this, and add a step to `upgrade`, whenever a default changes. Links of 0.1.0 have no number: they are 1. */
export const LINK_VERSION = 3;

const NOTES = {
  baseline: "baseline sd is 1; the default is now 10, which suits rare events.",
  variances: "variances are equal; choose unequal if the groups differ in spread.",
  family: "family is gaussian; choose another for an outcome that is yes or no, a count or a rating.",
  estimate: "estimate is the middle of the interval; if that is a ratio's interval, give the ratio in its place.",
  sd: "units are sd; choose raw if the null is in the units of the data.",
  log: "units are log; choose raw if the null value is a ratio.",
  compare: "The comparisons are each hypothesis over the first; remove them to get today's default.",
  given: "The earlier data are left out of this tab; it can now use them.",
  heterogeneity: "heterogeneity is a point at 0 in each hypothesis that had none: one fixed effect.",
  levels: "The levels are listed as the rows have them; numbers, amounts and dates would now be read another way.",
  ties: "Kendall's test now allows for ties, so these data give less evidence for a correlation than they did.",
};

const NO_LEVEL = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "."];
const NUMBER = /^\s*[+−-]?[\d.,\s]+(e[+-]?\d+)?\s*$/i;
const TOTAL = /^\s*((grand |sub-?)?totals?|sum|all|n|overall|pooled|summary|combined)\s*($|[(:]|effect|estimate)/i;
const RANKS = new Map(Object.entries({ false: 0, true: 1, no: 0, yes: 1 }));

const isNumber = (value) => typeof value === "number";
const studiesIn = (data) => (data?.type === "pooled" ? [data.studies ?? []].flat() : [data]).filter(Boolean);
const overFirst = ([first, ...others]) => others.map((numerator) => ({ numerator, denominator: first }));

/**
 * A saved state as today's version, and a note on each thing that was written into it. Nothing is taken out.
 * `weigh(request)` gives the answer of /v1/evidence, or undefined for a request that it refuses.
 */
export async function upgrade(link, weigh) {
  if (link.version >= LINK_VERSION) return { saved: link, notes: [] };
  const saved = { ...structuredClone(link), version: LINK_VERSION };
  const notes = new Set();
  const assume = (owner, field, value, note) => {
    if (owner[field] != null) return;
    owner[field] = value;
    notes.add(NOTES[note]);
  };
  // The later step goes first, because the earlier one asks today's service, which must accept the request.
  assumeVersion2(saved, assume);
  if ([saved.request.data, saved.request.given].flatMap(studiesIn).some(hasTiedRanks)) notes.add(NOTES.ties);
  if (link.version == null) await assumeVersion1(saved, assume, weigh);
  return { saved, notes: [...notes] };
}

/** The one arrangement of group codes that 0.2.0 asked about. */
function hadGroupCodes({ x, y }) {
  const distinct = (values) => [...new Set(values)].filter((each) => each != null).sort();
  const isCodes = (codes, outcome) => ["0,1", "1,2"].includes(String(distinct(codes))) && distinct(outcome).length > 7;
  return x.length === y.length && (isCodes(x, y) || isCodes(y, x));
}

/** The totals that 0.2.0 asked about: both margins of a table, a last count with no label, or a total by name. */
function hadTotal({ type, table, counts, labels, expected, arms, studies }) {
  const endsInSum = (values) => values.length > 2 && 2 * values.at(-1) === values.reduce((sum, each) => sum + each);
  if (type === "contingency" && table?.length)
    return [...table, ...table[0].map((_, at) => table.map((row) => row[at]))].every(endsInSum);
  if (type === "multinomial" && counts && !labels && !expected) return endsInSum(counts) && counts.at(-1) > 20;
  return (labels ?? (arms ?? studies ?? []).map(({ name, label }) => name ?? label)).some((name) => TOTAL.test(name));
}

/** No field brings the earlier number back, so such a link can only say why it differs. */
function hasTiedRanks({ type, x, y }) {
  const hasTies = (values) => new Set(values).size < values.length;
  return type === "kendall" && [x, y].some((values = []) => hasTies(values.filter(isNumber)));
}

/** The doubts that 0.2.0 did not raise about such data. Confirming one that does not arise changes nothing. */
function laterDoubts(data) {
  const { type, x, y, mean1 } = data;
  const isTable = type === "linear_model";
  const isRaw = isTable || x != null;
  const applies = {
    total_row:
      isRaw || (["contingency", "multinomial", "proportions", "meta_analysis"].includes(type) && !hadTotal(data)),
    missing_code: isRaw || type === "meta_analysis",
    group_codes: type === "contingency" || (Array.isArray(x) && Array.isArray(y) && !hadGroupCodes(data)),
    independence: isTable || type === "meta_analysis",
    random_slopes: isTable,
    log_scale: type === "meta_analysis",
    per_unit: ["estimate", "reported"].includes(type),
    raw_prior: type === "t_test" && (isRaw || mean1 != null),
    baseline_rate: data.baseline_mean != null && data.baseline_sd != null,
  };
  return Object.keys(applies).filter((code) => applies[code]);
}

/** Any text was a level. Now 10%, a date or <NA> is something else, and "A 1" beside "A1" is a question. */
function isNoLongerLevels(levels) {
  if (levels.some((level) => typeof level !== "string" || NUMBER.test(level))) return false;
  const unspaced = new Set(levels.map((level) => level.replace(/\s/g, "")));
  return (
    levels.some((level) => /^\P{L}/u.test(level.trim())) ||
    unspaced.size < new Set(levels.map((each) => each.trim())).size
  );
}

/** In order of first appearance in the complete rows, for each factor whose levels would now be others. */
function levelsAsTheyCame({ formula = "", table = {}, factors = [], covariates = [], wide }) {
  const cellsOf = (name) => (Array.isArray(table) ? table.map((row) => row[name]) : table[name]);
  const isGiven = (cell) => cell != null && !NO_LEVEL.includes(String(cell).trim());
  const isStacked = (name) => Object.values(wide?.columns ?? {}).some((levels) => name in levels);
  const used = namesIn(formula).filter((name) => !isStacked(name) && name !== wide?.outcome);
  const columns = used.map(cellsOf).filter((cells) => cells?.some(isGiven));
  const asFactors = [...formula.matchAll(/\bfactor\s*\(([^)]*)\)/g)].flatMap(([, inner]) => namesIn(inner));
  const predictors = modelOf(formula)?.predictors ?? namesIn(formula.replace(/\|[^)]*/g, "")).slice(1);
  const orders = [...new Set(predictors)].flatMap((name) => {
    const cells = isStacked(name) ? Object.values(wide.columns).map((levels) => levels[name]) : (cellsOf(name) ?? []);
    const complete = cells.filter((_, row) => isStacked(name) || columns.every((column) => isGiven(column[row])));
    const levels = [...new Set([...complete, ...cells].filter(isGiven))];
    const isStated = [factors, asFactors].flat().includes(name);
    const ranks = levels.map((level) => RANKS.get(String(level).trim().toLowerCase()) ?? Number(level));
    const isFactor = isStated || (levels.length === 2 && ![covariates].flat().includes(name));
    const isReordered = !ranks.some(Number.isNaN) && ranks.some((rank, at) => rank < ranks[at - 1]);
    return (isFactor && isReordered) || isNoLongerLevels(levels) ? [[name, levels]] : [];
  });
  return orders.length ? Object.fromEntries(orders) : undefined;
}

const hasTwoSpreads = ({ type, mean2, y, paired, design = "two_groups" }) =>
  type === "t_test" && (mean2 != null || y != null) && !paired && design === "two_groups";

function assumeVersion2({ request, options }, assume) {
  const { data, given, hypotheses } = request;
  const studies = [data, given, ...(options?.sequential?.looks ?? [])].flatMap(studiesIn);
  for (const study of studies) {
    const isTable = study.type === "linear_model";
    const levels = isTable && levelsAsTheyCame(study);
    if (study.type === "anova" || hasTwoSpreads(study) || (isTable && !hasRandomTerms(study.formula)))
      assume(study, "variances", "equal", "variances");
    if (isTable) assume(study, "family", "gaussian", "family");
    if (levels) assume(study, "levels", levels, "levels");
  }
  if (data.type === "meta_analysis")
    for (const each of hypotheses ?? []) assume(each, "heterogeneity", { type: "point", value: 0 }, "heterogeneity");
  const doubts = [...new Set(studies.flatMap(laterDoubts))];
  // These need no note: the answer names any that arises.
  if (doubts.length) request.confirm = doubts;
}

async function assumeVersion1(saved, assume, weigh) {
  const { request, tab } = saved;
  const { data, test, hypotheses } = request;
  const options = ((saved.options ??= {})[tab ?? "evidence"] ??= {});
  const studies = [data, request.given, ...(options.looks ?? [])].flatMap(studiesIn);
  for (const study of studies) {
    const { type, ci_lower: lower, ci_upper: upper } = study;
    if (type === "two_proportions") assume(study, "baseline_sd", 1, "baseline");
    if (type === "estimate" && isNumber(lower) && isNumber(upper) && lower > 0)
      assume(study, "estimate", Number((lower / 2 + upper / 2).toPrecision(15)), "estimate");
  }
  if (tab === "batch" && data.type === "two_proportions") assume((options.set ??= {}), "baseline_sd", 1, "baseline");

  // A link does not hold its file, whose rows may be means.
  const hasUnits = ({ type, mean1, x }) => type === "t_test" && (mean1 != null || x != null || tab === "batch");
  const isLogRatio = ({ type, measure }) => type === "two_proportions" || measure === "log_odds_ratio";
  if ((test?.null_value || test?.null_interval) && studies.some(hasUnits)) assume(test, "units", "sd", "sd");
  if (test?.null_value === 1 && studies.some(isLogRatio)) assume(test, "units", "log", "log");

  if (request.given && ["sequential", "batch"].includes(tab)) assume(options, "use_earlier_data", false, "given");

  if (hypotheses?.length > 2 && !hypotheses.some(({ terms }) => terms))
    assume(request, "compare", overFirst(hypotheses.map(({ name }) => name)), "compare");
  if (data.type === "meta_analysis" && !hypotheses && !request.compare) {
    // Version 1 led with the most probable of these, and its other tabs followed that one.
    const pairs = overFirst(["H0 fixed", "H1 fixed", "H0 random", "H1 random"]);
    const weighed = (await weigh(request))?.hypotheses;
    const chance = ({ numerator }) => weighed?.find(({ name }) => name === numerator).posterior_probability ?? 0;
    const inOrder = pairs.toSorted((a, b) => chance(b) - chance(a));
    assume(request, "compare", inOrder, "compare");
  }
}
