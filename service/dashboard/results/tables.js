// The parts that the tables of several analyses share.

import { el } from "../core/dom.js";
import { current } from "../core/store.js";
import { fold } from "../inputs/controls.js";
import { exactPercent, inColumn, magnitude, rounded } from "../words.js";

const STRENGTHS = { bare_mention: "bare mention" };

export const strength = (name) => el("span", { class: `strength ${name}` }, STRENGTHS[name] ?? name ?? "–");
export const titled = (title, ...content) => el("section", {}, el("h3", {}, title), content);
export const folded = (title, ...content) => fold(current(), `fold-${title.replaceAll(" ", "-")}`, title, content);

export const beside =
  ([lower, upper]) =>
  (value, open = "–") =>
    value == null ? open : inColumn(value, upper - lower);
export const span = (interval, show = beside(interval)) =>
  interval[0] === interval[1] ? show(interval[0]) : `${show(interval[0])} to ${show(interval[1])}`;
export const intervalHeading = (level) => `${exactPercent(level)} interval`;
export const estimateHeadings = (level) => ["Median", intervalHeading(level), "Mean", "SD"];

export function estimateCells({ mean, sd, median, interval }) {
  const show = beside(interval);
  return [show(median), span(interval), show(mean), rounded(sd)];
}

/** The ratio and its interval, from its log. One near 1, such as one for each day, needs more digits. */
export function ratioCells({ median, interval }) {
  const isNarrow = interval[1] - interval[0] < 1 && Math.abs(median) < 1;
  const show = (log) =>
    log == null ? "–" : isNarrow ? beside(interval.map(Math.exp))(Math.exp(log)) : magnitude(null, log, 3);
  return [show(median), span(interval, show)];
}
