// The names that lists offer for the data in hand: terms, levels, and families of priors.

import { needsFormula } from "../spec.js";
import { listOf } from "../inputs/controls.js";
import { known, testedType, work } from "./state.js";

const subsetsOf = (names) =>
  names
    .reduce((sets, name) => [...sets, ...sets.map((set) => [...set, name])], [[]])
    .slice(1)
    .toSorted((a, b) => a.length - b.length);

/** Only the service parses a formula, so the terms of a linear model are those of its effects. */
export function termsOf() {
  const { type, factors, variables, outcome } = work.request.data;
  if (needsFormula(type)) return Object.keys(known.terms);
  if (type === "regression_matrix") return listOf(variables).filter((name) => name !== outcome);
  return subsetsOf(
    listOf(factors)
      .map((each) => each.name ?? each)
      .slice(0, 6),
  ).map((set) => set.join(":"));
}

export function levelsOf(term = "") {
  const { type, cells } = work.request.data;
  if (type !== "anova") return Object.hasOwn(known.terms, term) ? known.terms[term] : [];
  return [
    ...new Set(
      listOf(cells).map((cell) =>
        term
          .split(":")
          .map((factor) => cell[factor])
          .join(":"),
      ),
    ),
  ].filter(Boolean);
}

export const factorsOf = () => termsOf().filter((term) => !term.includes(":") && levelsOf(term).length > 0);

export function learnTerms({ terms, effects }) {
  const levels = (term) => effects.filter((each) => each.term === term && each.level != null).map(({ level }) => level);
  known.terms = Object.fromEntries(terms.map((term) => [term, levels(term)]));
}

/** Whether a family of priors suits the parameter. */
export function familiesFor(family, about) {
  const { data } = work.request;
  const study = data.type === "pooled" ? (data.studies?.[0] ?? {}) : { ...data, type: testedType() };
  const type = about === "heterogeneity" ? about : study.type;
  if (family.startsWith("logit_")) return type === "binomial";
  if (family === "cosine") return ["correlation", "kendall"].includes(type) || study.measure === "risk_difference";
  if (family === "beta") return type === "binomial" || familiesFor("cosine", about);
  return true;
}
