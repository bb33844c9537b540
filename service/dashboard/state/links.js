// A link is a stored format: every version opens for ever, and asks the question that it asked when it was saved.

/** Raise this, and add a step to `upgrade`, whenever a default changes. Links of 0.1.0 have no number: they are 1. */
export const LINK_VERSION = 2;

const NOTES = {
  baseline: "baseline sd is 1; the default is now 10, which suits rare events.",
  variances: "variances are equal; choose unequal if the groups differ in spread.",
  estimate: "estimate is the middle of the interval; if that is a ratio's interval, give the ratio in its place.",
  sd: "units are sd; choose raw if the null is in the units of the data.",
  log: "units are log; choose raw if the null value is a ratio.",
  compare: "The comparisons are each hypothesis over the first; remove them to get today's default.",
  given: "The earlier data are left out of this tab; it can now use them.",
};

const isNumber = (value) => typeof value === "number";
const studiesIn = (data) => (data?.type === "pooled" ? [data.studies ?? []].flat() : [data]).filter(Boolean);
const overFirst = ([first, ...others]) => others.map((numerator) => ({ numerator, denominator: first }));

/**
 * A saved state as today's version, and a note on each thing that was written into it. Nothing is taken out.
 * `weigh(request)` gives the answer of /v1/evidence, or undefined for a request that it refuses.
 */
export async function upgrade(link, weigh) {
  if (link.version != null) return { saved: link, notes: [] };
  const saved = { ...structuredClone(link), version: LINK_VERSION };
  const { request, tab } = saved;
  const { data, test, hypotheses } = request;
  const options = ((saved.options ??= {})[tab ?? "evidence"] ??= {});
  const notes = new Set();
  const assume = (owner, field, value, note) => {
    if (owner[field] != null) return;
    owner[field] = value;
    notes.add(NOTES[note]);
  };

  const studies = [data, request.given, ...(options.looks ?? [])].flatMap(studiesIn);
  for (const study of studies) {
    const { type, mean2, y, paired, ci_lower: lower, ci_upper: upper } = study;
    if (type === "two_proportions") assume(study, "baseline_sd", 1, "baseline");
    if (type === "t_test" && (mean2 != null || (y != null && !paired)))
      assume(study, "variances", "equal", "variances");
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
  return { saved, notes: [...notes] };
}
