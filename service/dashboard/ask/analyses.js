// The analyses of a table: which questions each one fits, and the formula that it writes. See question.js.

import { merged } from "../core/json.js";
import { formulaOf, quoted } from "../state/formula.js";
import { profile, roleOf, withinSubject } from "./columns.js";

/** The kinds of outcome. `second` is the label of a further column, which some kinds need. */
const CASES = "Column that counts each row’s cases";
export const KINDS = {
  gaussian: { title: "Numbers, such as a score or a time", family: "gaussian" },
  binomial: { title: "Yes or no", family: "binomial", second: CASES },
  trials: { title: "Successes out of trials", family: "binomial", second: "Number of trials", needsSecond: true },
  failures: {
    title: "Successes, beside failures",
    family: "binomial",
    second: "Number of failures",
    needsSecond: true,
  },
  count: { title: "A count of events", family: "negative_binomial", second: "Exposure, such as the time observed" },
  ordinal: { title: "A rating, or ordered categories", family: "ordinal" },
  cox: {
    title: "A time to an event",
    family: "cox",
    second: "Column that says whether it happened",
    needsSecond: true,
  },
  category: { title: "Categories with no order", second: CASES },
};

function leftSide({ kind, outcome, second }) {
  const [y, other] = [outcome, second ?? ""].map(quoted);
  const calls = {
    trials: `cbind(${y}, ${other} - ${y})`,
    failures: `cbind(${y}, ${other})`,
    cox: `Surv(${y}, ${other})`,
  };
  return calls[kind] ?? y;
}

function modelFormula(question) {
  const terms = formulaOf({ ...question, outcome: null }).slice(2);
  const offset = question.kind === "count" && question.second && `offset(log(${quoted(question.second)}))`;
  const parts = [!question.predictors.length && "1", terms, offset];
  return `${leftSide(question)} ~ ${parts.filter(Boolean).join(" + ")}`;
}

const alone = (question) => `${leftSide(question)} ~ 1`;
const byGroup = (question) => `${leftSide(question)} ~ ${quoted(question.predictors[0])}`;
const inPairs = (question) => `${byGroup(question)} | ${quoted(question.groups[0].name)}`;
const tallied = ({ second, predictors, outcome }) =>
  `${second ? `${quoted(second)} ` : ""}~ ${[...predictors, outcome].map(quoted).join(" + ")}`;

function related({ outcome, predictors }) {
  const [first, ...controls] = predictors.map(quoted);
  return `~ ${quoted(outcome)} + ${first}${controls.length ? ` | ${controls.join(" + ")}` : ""}`;
}

/** The facts on which the choice of an analysis turns. */
function designOf(study) {
  const { kind, outcome, second, predictors, groups } = study.question;
  const roles = predictors.map((name) => roleOf(study, name));
  const levels = String(roles) === "factor" ? profile(study, predictors[0]).values.length : 0;
  const within = levels > 0 && groups.length === 1 && withinSubject(study, groups[0].name, predictors[0]);
  const isIndependent = groups.length === 0;
  const { isNumeric, values } = profile(study, outcome);
  const isRanked = ["gaussian", "ordinal", "count"].includes(kind) && !second;
  return {
    kind,
    roles,
    levels,
    isIndependent,
    isRanked,
    hasDifferences: isRanked && isNumeric,
    isNumbers: kind === "gaussian",
    isRate: ["trials", "failures"].includes(kind) || (kind === "binomial" && !second),
    isCategories: ["binomial", "ordinal", "category"].includes(kind),
    isTallied: kind === "category" || (kind === "binomial" && Boolean(second)),
    outcomes: values.length,
    isAlone: isIndependent && roles.length === 0,
    isGrouped: isIndependent && levels > 1,
    isPaired: levels > 1 && Boolean(within?.varies && within.isOnce),
    amounts: isIndependent && roles.every((role) => role === "covariate") ? roles.length : 0,
  };
}

function modelTitle({ kind, roles, isIndependent }) {
  const named = { ordinal: "Ordinal regression", cox: "Cox regression", count: "Negative binomial regression" };
  const [hasFactor, hasAmount] = ["factor", "covariate"].map((role) => roles.includes(role));
  if (kind !== "gaussian") return `${named[kind] ?? "Logistic regression"}${isIndependent ? "" : ", mixed model"}`;
  if (!isIndependent) return hasFactor && !hasAmount ? "Repeated-measures ANOVA, as a mixed model" : "Mixed model";
  return hasFactor ? (hasAmount ? "ANCOVA" : "ANOVA") : "Linear regression";
}

const MODEL_ABOUT = {
  gaussian: "Weighs the effect of each predictor on the mean.",
  count: "Gives rate ratios, and lets counts vary more than chance alone would make them.",
  ordinal: "Uses only the order of the categories.",
  cox: "Gives hazard ratios, and allows for those who never had the event.",
};

const fitsModel = ({ kind, roles, isTallied, isIndependent, isNumbers, isRate }) =>
  !isTallied &&
  (kind !== "cox" || isIndependent) &&
  (roles.length > 0 || (isIndependent ? ["trials", "failures"].includes(kind) : isNumbers || isRate));

/**
 * In order of preference, but those that `lead` come before the rest. A `title` or `about` may depend on the design.
 * `role` is what the analysis takes every predictor to be.
 */
export const ANALYSES = {
  model: {
    type: "linear_model",
    title: modelTitle,
    about: ({ kind }) => MODEL_ABOUT[kind] ?? "Gives odds ratios for each predictor.",
    fits: fitsModel,
    write: modelFormula,
  },
  poisson: {
    type: "linear_model",
    family: "poisson",
    title: ({ isIndependent }) => `Poisson regression${isIndependent ? "" : ", mixed model"}`,
    about: "Gives rate ratios, for counts that vary only by chance.",
    fits: (design) => design.kind === "count" && fitsModel(design),
    write: modelFormula,
  },
  t_test: {
    type: "t_test",
    role: "factor",
    title: "t test",
    about: "Compares the means of two groups.",
    fits: ({ isNumbers, isGrouped }) => isNumbers && isGrouped,
    leads: ({ levels }) => levels === 2,
    write: byGroup,
  },
  paired_t: {
    type: "t_test",
    role: "factor",
    title: "Paired t test",
    about: "Compares two measurements of each subject.",
    fits: ({ isNumbers, isPaired }) => isNumbers && isPaired,
    leads: ({ levels }) => levels === 2,
    write: inPairs,
  },
  one_t: {
    type: "t_test",
    title: "One-sample t test",
    about: "Compares the mean with a value that you give.",
    fits: ({ isNumbers, isAlone }) => isNumbers && isAlone,
    write: alone,
  },
  mann_whitney: {
    type: "mann_whitney",
    role: "factor",
    title: "Mann–Whitney test",
    about: "Compares two groups by their ranks, so outliers count for little.",
    fits: ({ isRanked, isGrouped }) => isRanked && isGrouped,
    leads: ({ levels, kind }) => levels === 2 && kind !== "count",
    write: byGroup,
  },
  signed_rank: {
    type: "signed_rank",
    role: "factor",
    title: "Signed-rank test",
    about: "Compares two measurements of each subject, by the ranks of their differences.",
    fits: ({ hasDifferences, isPaired }) => hasDifferences && isPaired,
    leads: ({ levels, isNumbers }) => levels === 2 && isNumbers,
    write: inPairs,
  },
  one_rank: {
    type: "signed_rank",
    title: "One-sample signed-rank test",
    about: "Compares the values with one that you give, by ranks.",
    fits: ({ hasDifferences, isAlone }) => hasDifferences && isAlone,
    write: alone,
  },
  correlation: {
    type: "correlation",
    role: "covariate",
    title: ({ amounts }) => (amounts > 1 ? "Partial correlation" : "Correlation"),
    about: ({ amounts }) =>
      amounts > 1
        ? "Relates the outcome to the first predictor, with the others held constant."
        : "Pearson’s r, for a straight line.",
    fits: ({ isNumbers, amounts }) => isNumbers && amounts > 0,
    leads: ({ amounts }) => amounts === 1,
    write: related,
  },
  kendall: {
    type: "kendall",
    role: "covariate",
    title: "Rank correlation",
    about: "Kendall’s τ, for any steady rise or fall.",
    fits: ({ isRanked, amounts }) => isRanked && amounts === 1,
    leads: ({ kind }) => kind !== "count",
    write: related,
  },
  two_proportions: {
    type: "two_proportions",
    role: "factor",
    title: "Two proportions",
    about: "Compares the rates of two groups, as in an A/B test.",
    fits: ({ isRate, isGrouped }) => isRate && isGrouped,
    leads: ({ levels }) => levels === 2,
    write: byGroup,
  },
  proportions: {
    type: "proportions",
    role: "factor",
    title: "Several proportions",
    about: "Compares the rates of all the groups.",
    fits: ({ isRate, isGrouped, levels }) => isRate && isGrouped && levels > 2,
    leads: () => true,
    write: byGroup,
  },
  contingency: {
    type: "contingency",
    role: "factor",
    title: "Contingency table",
    about: "Asks whether the two columns are related. The predictor gives the rows.",
    fits: ({ isCategories, isGrouped }) => isCategories && isGrouped,
    write: tallied,
  },
  binomial: {
    type: "binomial",
    title: "One proportion",
    about: "Compares the rate with a value that you give.",
    fits: ({ kind, isAlone }) => kind === "binomial" && isAlone,
    write: tallied,
  },
  multinomial: {
    type: "multinomial",
    title: "Proportions of the categories",
    about: "Compares them with equal shares, or with those that you expect.",
    fits: ({ kind, isCategories, isAlone }) => isCategories && kind !== "binomial" && isAlone,
    write: tallied,
  },
};

/** The ids of the analyses that fit, the best first. */
export function offersFor(study) {
  const design = designOf(study);
  const leads = (id) => Boolean(ANALYSES[id].leads?.(design));
  return Object.keys(ANALYSES)
    .filter((id) => ANALYSES[id].fits(design))
    .toSorted((one, other) => leads(other) - leads(one));
}

export function wordsFor(study, id) {
  const design = designOf(study);
  return [ANALYSES[id].title, ANALYSES[id].about].map((text) => (typeof text === "function" ? text(design) : text));
}

/** The fields of the data that a question sets. Until it has an analysis there is no formula, and nothing is sent. */
export function fieldsOf(question) {
  const { type = "linear_model", family = KINDS[question.kind]?.family, write } = ANALYSES[question.analysis] ?? {};
  return merged({ type }, { formula: write?.(question), family: type === "linear_model" ? family : undefined });
}
