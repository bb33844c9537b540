// The effects of a linear model's terms, or of a meta-analysis's moderators.

import { hint, table } from "../core/dom.js";
import { percent, rounded } from "../words.js";
import { beside, estimateCells, estimateHeadings, intervalHeading, ratioCells, titled } from "./tables.js";

const RATIOS = {
  binomial: "Odds ratio",
  ordinal: "Odds ratio",
  poisson: "Rate ratio",
  negative_binomial: "Rate ratio",
  cox: "Hazard ratio",
};

function times(estimate, factor) {
  const scaled = (value) => value && value * factor;
  const { median, mean, sd, interval } = estimate;
  return { ...estimate, median: scaled(median), mean: scaled(mean), sd: scaled(sd), interval: interval.map(scaled) };
}

/** Across a factor of two levels, effects mirror each other. So each such pair is one row, with its difference. */
function rowsOfTerm(term, estimates, byTerm) {
  // A column's own name may have a colon.
  const parts = term.split(":").every((name) => byTerm.has(name)) ? term.split(":") : [term];
  const levelsOf = (name) => byTerm.get(name).flatMap(({ level }) => level ?? []);
  const factors = parts.filter((name) => levelsOf(name).length).map((name) => levelsOf(name));
  const cells = factors.reduce((all, levels) => all.flatMap((cell) => levels.map((each) => [...cell, each])), [[]]);
  const title = parts.join(" × ");
  const byLevel = new Map(estimates.map((each) => [each.level, each]));
  if (!factors.length || !cells.every((cell) => byLevel.has(cell.join(":"))))
    return estimates.map((each) => ({
      ...each,
      name: each.level != null ? `${title}: ${each.level}` : term === "intercept" ? term : `${title} (slope)`,
    }));
  const isPair = factors.map((levels) => levels.length === 2);
  const against = (level, at) => `${level} against ${isPair[at] ? factors[at][0] : "the mean of the levels"}`;
  return cells
    .filter((cell) => cell.every((level, at) => !isPair[at] || level === factors[at][1]))
    .map((cell) => ({
      ...times(byLevel.get(cell.join(":")), 2 ** isPair.filter(Boolean).length),
      name: `${title}${parts.length > factors.length ? " (slope)" : ""}: ${cell.map(against).join(", by ")}`,
    }));
}

export function effectRows(effects) {
  const byTerm = Map.groupBy(effects, ({ term }) => term);
  return [...byTerm].flatMap(([term, estimates]) => rowsOfTerm(term, estimates, byTerm));
}

/** `ratio` names the exponential of estimates that are on a log scale. */
export function estimatesTable(id, heading, rows, level, ratio) {
  const headings = ratio
    ? [ratio, intervalHeading(level), "Median of its log", "SD of its log", "Chance above 1"]
    : [...estimateHeadings(level), "Chance above 0"];
  const cells = (each) =>
    ratio ? [...ratioCells(each), beside(each.interval)(each.median), rounded(each.sd)] : estimateCells(each);
  return table(
    [heading, ...headings],
    rows.map((each) => [each.name, ...cells(each), percent(each.probability_positive)]),
    { id },
  );
}

export function effects({ effects: all, contrasts, level, data }, request) {
  const ratio = all.some((each) => each.ratio) && (RATIOS[data.family] ?? "Ratio");
  // The usual contrast of two levels is already among the effects.
  const isRepeated = ({ term }) => !request.contrasts && all.filter((each) => each.term === term).length === 2;
  const others = contrasts.filter((each) => !isRepeated(each));
  const notes = [
    !ratio && "They are in the outcome's units, and a slope is for one unit of its predictor.",
    ratio && "A slope's ratio is for one unit of its predictor.",
    ratio && all.some(({ term }) => term.includes(":")) && "An interaction is a ratio of such ratios.",
    data.family === "ordinal" && "The odds are those of a higher rating.",
    data.variances === "unequal" && "Each group has a variance of its own.",
  ];
  return [
    [estimatesTable("effects", "Effect", effectRows(all), level, ratio), hint(notes.filter(Boolean).join(" "))],
    others.length > 0 && titled("Contrasts", estimatesTable("contrasts", "Contrast", others, level, ratio)),
  ];
}
