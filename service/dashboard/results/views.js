// Each analysis's answer as tables. The first stands above the chart, and the rest below it.

import { el, hint, table } from "../core/dom.js";
import { biasModels, metaPosterior, questionsTable } from "../meta/views.js";
import { inColumn, magnitude, percent, rounded, spaced } from "../words.js";
import { effects } from "./effects.js";
import { beside, estimateCells, estimateHeadings, folded, intervalHeading, span, strength, titled } from "./tables.js";

const MOST_ROWS = 16;
const NEGLIGIBLE = 1e-6;

const atLeastOne = (log) => (log < Math.log(100) ? Math.exp(log).toPrecision(3) : magnitude(null, log, 3));
const factor = (log) => (log == null ? "–" : (log < 0 ? "1/" : "") + atLeastOne(Math.abs(log)));
const factorHeading = ({ numerator, denominator }) => `Bayes factor, ${numerator} over ${denominator}`;

function evidence(answer, request) {
  const { hypotheses, comparisons, inclusion, test, models_considered: count = hypotheses.length } = answer;
  const isLong = hypotheses.length > MOST_ROWS;
  const ordered = isLong
    ? hypotheses.toSorted((a, b) => b.posterior_probability - a.posterior_probability)
    : hypotheses;
  const models = (rows) =>
    table(
      ["Hypothesis", "Before", "After", "Marginal likelihood"],
      rows.map((each) => [
        [each.name, hint(each.description === each.name ? null : each.description)],
        percent(each.prior_probability),
        percent(each.posterior_probability),
        magnitude(each.marginal_likelihood, each.log_marginal_likelihood),
      ]),
    );
  const shown = ordered.slice(0, MOST_ROWS);
  const pairs =
    isLong && !request.compare
      ? comparisons.filter((each) => shown.some(({ name }) => name === each.numerator))
      : comparisons;
  const factors = table(
    ["Comparison", "Bayes factor", "Favors", "Strength"],
    pairs.map((each) => [
      `${each.numerator} over ${each.denominator}`,
      el("strong", {}, each.bayes_factor_text),
      each.favors ?? "neither",
      strength(each.strength),
    ]),
    { id: "comparisons" },
  );
  if (answer.data.type === "meta_analysis" && inclusion?.length) {
    const isOwn = request.hypotheses || request.compare;
    return [
      [isOwn && factors, questionsTable(answer, request)],
      folded("Each hypothesis", models(ordered), !isOwn && factors),
      biasModels(answer),
    ];
  }
  const isMatched = inclusion?.some((each) => each.matched_bayes_factor_text);
  const terms =
    inclusion?.length > 0 &&
    table(
      [
        test?.pairs ? "Pair" : "Term",
        ...(isMatched
          ? ["Matched Bayes factor", "Inclusion Bayes factor"]
          : [test?.pairs ? "Bayes factor for a difference" : "Bayes factor for including it"]),
        "Before",
        "After",
      ],
      inclusion.map((each) => [
        each.term,
        ...(isMatched
          ? [el("strong", {}, each.matched_bayes_factor_text ?? "–"), each.bayes_factor_text]
          : [el("strong", {}, each.bayes_factor_text)]),
        percent(each.prior_probability),
        percent(each.posterior_probability),
      ]),
      { id: "inclusion" },
    );
  return [
    terms || factors,
    titled(
      "Probability of each hypothesis",
      models(shown),
      isLong &&
        folded(
          `The next ${ordered.length - MOST_ROWS}, of ${count.toLocaleString("en-US")} in all`,
          models(ordered.slice(MOST_ROWS)),
        ),
    ),
    terms && titled("Comparisons", factors),
  ];
}

function posterior(answer) {
  const { posteriors, averaged, level, studies } = answer;
  const gains = ({ interval, support_intervals: ranges }) => {
    const show = beside(interval);
    return (
      ranges.map(([a, b]) => (a === b && a != null ? show(a) : `${show(a, "−∞")} to ${show(b, "∞")}`)).join("; ") || "–"
    );
  };
  const asked = posteriors.flatMap(({ name, at }) =>
    at.map((each) => [name, rounded(each.value, 6), magnitude(each.evidence_ratio, each.log_evidence_ratio)]),
  );
  const tables = [
    table(
      ["Hypothesis", ...estimateHeadings(level), "Gained belief"],
      [
        ...posteriors.map((each) => [each.name, ...estimateCells(each), gains(each)]),
        ["All, averaged", ...estimateCells(averaged), "–"],
      ],
    ),
    asked.length > 0 && table(["Hypothesis", "Value", "Evidence ratio"], asked),
  ];
  return studies ? metaPosterior(answer, tables) : tables;
}

function arms({ arms: all, level, probability_differ: differ }) {
  const cells = ({ median, interval }) => {
    const show = (value) => (value == null ? "–" : `${inColumn(100 * value, 100 * (interval[1] - interval[0]))}%`);
    return [show(median), span(interval, show)];
  };
  const heading = intervalHeading(level);
  return [
    table(
      ["Arm", "Rate", heading, `Lift over ${all[0].name}`, heading, "Chance of being best"],
      all.map((each, at) => [
        each.name,
        ...cells(each.rate),
        ...(at ? cells(each.lift) : ["–", "–"]),
        percent(each.probability_best),
      ]),
      { id: "arms" },
    ),
    hint(`These take it that the arms differ, which has a probability of ${percent(differ)}.`),
  ];
}

/** A count in full, and any other outcome with enough digits to tell it from its neighbour. */
function outcomeText(outcome, neighbour = 0) {
  if (Number.isInteger(outcome)) return rounded(outcome, 16);
  const orderOf = (value) => Math.floor(Math.log10(Math.abs(value)));
  return rounded(outcome, Math.min(Math.max(orderOf(outcome) - orderOf(outcome - neighbour) + 1, 3), 16));
}

function predictions({
  comparison,
  predictions: { observed, hypotheses, kind, statistic, outcomes, log_bayes_factors: logs },
}) {
  const peaks = hypotheses.map(({ values }) => Math.max(...values));
  // A value that a double cannot hold comes as 0. Only an outcome that is ruled out has no Bayes factor.
  const value = (number, log) => (number !== 0 ? rounded(number) : log == null ? "0" : "< 1e-308");
  return [
    observed &&
      table(
        ["Hypothesis", `The ${kind} it gave to ${spaced(statistic)} = ${outcomeText(observed.outcome)}`],
        hypotheses.map(({ name }, at) => [name, value(observed.values[at], observed.log_bayes_factor)]),
        { id: "observed" },
      ),
    folded(
      "The chart's numbers",
      table(
        [spaced(statistic), ...hypotheses.map(({ name }) => name), factorHeading(comparison)],
        outcomes.map((outcome, at) => [
          outcomeText(outcome, outcomes[at + 1] ?? outcomes[at - 1]),
          ...hypotheses.map(({ values }, of) =>
            values[at] > 0 && values[at] < NEGLIGIBLE * peaks[of] ? "≈ 0" : value(values[at], logs[at]),
          ),
          factor(logs[at]),
        ]),
      ),
    ),
  ];
}

function robustness({
  comparison,
  robustness: { regions, field, crossings, threshold, values, log_bayes_factors: logs },
}) {
  return [
    table(
      [`Range of ${spaced(field)}`, "Favors", "Strength"],
      regions.map((each) => [
        `${rounded(each.from)} to ${rounded(each.to)}`,
        each.favors ?? "neither",
        strength(each.strength),
      ]),
      { id: "regions" },
    ),
    crossings.length > 0 &&
      table(
        [`Passes ${threshold} at ${spaced(field)}`, "For"],
        crossings.map((each) => [rounded(each.value), each.favors]),
        { id: "crossings" },
      ),
    folded(
      "The chart's numbers",
      table(
        [spaced(field), factorHeading(comparison)],
        values.map((value, at) => [rounded(value, 4), factor(logs[at])]),
      ),
    ),
  ];
}

function sequential(
  { comparison, sequential: { crossings, threshold, log_bayes_factors: logs, posterior_probabilities: chances } },
  request,
) {
  const crossing = (at) => crossings.find(({ look }) => look === at + 1);
  return [
    table(
      ["Look", factorHeading(comparison), `Probability of ${comparison.numerator}`, `Reaches ${threshold}`],
      logs.map((log, at) => [
        String(at + 1),
        factor(log),
        percent(chances[at]),
        crossing(at) ? `for ${crossing(at).favors}` : "",
      ]),
      { id: "path" },
    ),
    request.cumulative === false &&
      hint("Your data are the last look's own counts. This tab adds up all looks, and the headline does not."),
  ];
}

function design({ design: { outcomes }, comparison: { numerator, denominator }, hypotheses }) {
  const hasLooks = outcomes[0].by_look != null;
  const isNull = (truth) =>
    truth === denominator && hypotheses.find(({ name }) => name === truth)?.prior?.type === "point";
  const chance = (value, isMisleading) => [
    percent(value),
    isMisleading && el("span", { class: "hint" }, " misleading"),
  ];
  return [
    table(
      [
        "If the truth is",
        `Compelling for ${numerator}`,
        "Inconclusive",
        `Compelling for ${denominator}`,
        ...(hasLooks ? ["Expected size"] : []),
      ],
      outcomes.map((each) => [
        isNull(each.truth) ? `no effect (${each.truth})` : each.truth,
        chance(each.for_numerator, each.truth === denominator),
        percent(each.inconclusive),
        chance(each.for_denominator, each.truth === numerator),
        ...(hasLooks ? [rounded(each.expected_size, 4)] : []),
      ]),
      { id: "chances" },
    ),
    hasLooks &&
      titled(
        "Where it stops",
        table(
          ["If the truth is", "At size", `Stops for ${numerator}`, `Stops for ${denominator}`],
          outcomes.flatMap(({ truth, by_look: stops }) =>
            stops.map((stop, at) => [
              at ? "" : truth,
              rounded(stop.size, 10),
              percent(stop.for_numerator),
              percent(stop.for_denominator),
            ]),
          ),
          { id: "stops" },
        ),
      ),
  ];
}

const VIEWS = { evidence, posterior, predictions, robustness, sequential, design };

export const viewOf = (tab, answer, request) =>
  (answer.effects ? effects : answer.arms ? arms : VIEWS[tab])(answer, request);
