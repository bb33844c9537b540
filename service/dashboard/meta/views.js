// A meta-analysis's answers: its questions, and the estimates that follow.

import { el, hint, table } from "../core/dom.js";
import { effectRows, estimatesTable } from "../results/effects.js";
import { beside, folded, intervalHeading, ratioCells, span, strength, titled } from "../results/tables.js";
import { wordsFor } from "../spec.js";
import { percent, rounded } from "../words.js";

const RATIOS = { log_odds_ratio: "Odds ratio", log_risk_ratio: "Risk ratio", log_hazard_ratio: "Hazard ratio" };

function effectQuestion({ test = {}, hypotheses }) {
  const { alternative, null_value: value, null_interval: interval, prior } = test;
  if (hypotheses || prior) return "Is there an effect, as your prior has it?";
  if (interval) return "Is the effect outside the null interval?";
  if (alternative === "greater") return value ? `Is the effect above ${value}?` : "Is there a positive effect?";
  if (alternative === "less") return value ? `Is the effect below ${value}?` : "Is there a negative effect?";
  return value ? `Does the effect differ from ${value}?` : "Is there an effect?";
}

export function questionsTable({ inclusion }, request) {
  const questions = new Map([
    ["effect", effectQuestion(request)],
    ["heterogeneity", "Do the studies' true effects differ?"],
    ["publication_bias", "Is there publication bias?"],
  ]);
  const rows = inclusion.map((each) => [
    questions.get(each.term) ?? `Does ${each.term} moderate the effect?`,
    el("strong", {}, each.bayes_factor_text),
    [
      each.posterior_probability > each.prior_probability ? "yes " : "no ",
      each.matched_bayes_factor_text === each.bayes_factor_text && strength(each.matched_strength),
    ],
    percent(each.prior_probability),
    percent(each.posterior_probability),
  ]);
  return table(["Question", "Bayes factor", "Favors", "Before", "After"], rows, { id: "inclusion" });
}

export const biasModels = ({ bias_models: models }) =>
  models &&
  folded(
    "The models of publication bias",
    table(
      ["Model", "Before", "After"],
      models.map((each) => [each.name, percent(each.prior_probability), percent(each.posterior_probability)]),
    ),
  );

/** The mean effect and the prediction interval, as ratios or correlations too where the measure is their transform. */
function summaryTable({ effect, prediction, heterogeneity, condition, measure, level }) {
  const plain = ({ median, interval }) => [beside(interval)(median), span(interval)];
  const asCorrelation = ({ median, interval }) =>
    plain({ median: Math.tanh(median), interval: interval.map(Math.tanh) });
  const [name, back] = measure === "fisher_z" ? ["Correlation r", asCorrelation] : [RATIOS[measure], ratioCells];
  const row = (title, estimate, isEffect = true) =>
    estimate && [title, ...(!name ? [] : isEffect ? back(estimate) : ["–", "–"]), ...plain(estimate)];
  const rows = [
    row(`The mean effect, ${condition}`, effect),
    row("Prediction: the true effect in a new study", prediction),
    row("Heterogeneity τ, given that there is some", heterogeneity?.probability > 0 && heterogeneity, false),
  ];
  const heading = intervalHeading(level);
  return table(
    ["", ...(name ? [name, heading] : []), measure ? wordsFor(measure) : "Median", heading],
    rows.filter(Boolean),
    { id: "heterogeneity" },
  );
}

/** `byHypothesis` are the tables that any posterior has. */
export function metaPosterior(answer, byHypothesis) {
  const { moderators = [], measure, level, studies } = answer;
  const ratio = measure in RATIOS && `Ratio of ${RATIOS[measure].toLowerCase()}s`;
  return [
    [
      summaryTable(answer),
      hint(`Each is a posterior median.${answer.publication_bias ? " They allow for publication bias." : ""}`),
      moderators.length > 0 &&
        titled(
          "Each moderator, given that it matters",
          estimatesTable("moderators", "Moderator", effectRows(moderators), level, ratio),
        ),
    ],
    folded("Under each hypothesis", byHypothesis),
    folded(
      "Each study",
      table(
        ["Study", measure ? wordsFor(measure) : "Estimate", "Standard error", intervalHeading(level)],
        studies.map((each) => [
          each.label,
          beside(each.interval)(each.estimate),
          rounded(each.se),
          span(each.interval),
        ]),
      ),
    ),
  ];
}
