// The names that lists offer for the data in hand: terms, levels, and families of priors.

import { answerTo, shown } from "../core/answers.js";
import { listOf } from "../core/json.js";
import { needsFormula } from "../spec.js";
import { missingFields, testedType } from "./evidence.js";
import { dataOf } from "./table.js";

/** Only the service parses a formula, so the terms and levels of a linear model are those of its effects. */
function effectsOf(state) {
  const body = { data: dataOf(state), confirm: state.request.confirm };
  const result = missingFields(state).length ? {} : answerTo("terms", { path: "v1/posterior", body });
  return shown(result).value ?? { terms: [], effects: [] };
}

const subsetsOf = (names) =>
  names
    .reduce((sets, name) => [...sets, ...sets.map((set) => [...set, name])], [[]])
    .slice(1)
    .toSorted((a, b) => a.length - b.length);

export function termsOf(state) {
  const { type, factors, variables, outcome } = state.request.data;
  if (needsFormula(type)) return effectsOf(state).terms;
  if (type === "regression_matrix") return listOf(variables).filter((name) => name !== outcome);
  return subsetsOf(
    listOf(factors)
      .map((each) => each.name ?? each)
      .slice(0, 6),
  ).map((set) => set.join(":"));
}

export function levelsOf(state, term = "") {
  const { type, cells } = state.request.data;
  if (needsFormula(type))
    return effectsOf(state)
      .effects.filter((each) => each.term === term && each.level != null)
      .map(({ level }) => level);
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

export const factorsOf = (state) =>
  termsOf(state).filter((term) => !term.includes(":") && levelsOf(state, term).length > 0);

/** Whether a family of priors suits the parameter. */
export function familiesFor(state, family, about) {
  const { data } = state.request;
  const study = data.type === "pooled" ? (data.studies?.[0] ?? {}) : { ...data, type: testedType(state) };
  const type = about === "heterogeneity" ? about : study.type;
  if (family.startsWith("logit_")) return type === "binomial";
  if (family === "cosine") return ["correlation", "kendall"].includes(type) || study.measure === "risk_difference";
  if (family === "beta") return type === "binomial" || familiesFor(state, "cosine", about);
  return true;
}
