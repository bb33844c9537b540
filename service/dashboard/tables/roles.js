// The role of each column in a linear model, and the edits that change one. Nothing here draws.

import { listOf, memo, merged, unlessEmpty, without } from "../core/json.js";
import { crossings, formulaOf, isSameTerm, modelOf, renamed } from "../state/formula.js";
import { conditionsOf } from "../state/table.js";

const MOST_CROSSED_FACTORS = 3;
const FEW_VALUES = 9;

/** The role that the service gives a predictor with none stated, unless it will ask. */
const usualRole = memo((cells) => {
  const values = cells.filter((value) => value != null);
  const numbers = values.filter((value) => typeof value === "number");
  const distinct = new Set(numbers).size;
  if (2 * numbers.length <= values.length || distinct <= 2) return "factor";
  return distinct <= FEW_VALUES && distinct < numbers.length ? "undecided" : "covariate";
});

export function statedRole({ factors, covariates, levels = {} }, name) {
  if (listOf(covariates).includes(name)) return "covariate";
  return listOf(factors).includes(name) || Object.hasOwn(levels, name) ? "factor" : "";
}

export function withStatedRole(data, name, role) {
  const listed = (kind) =>
    unlessEmpty([...listOf(data[`${kind}s`]).filter((each) => each !== name), ...(role === kind ? [name] : [])]);
  const levels = role === "factor" ? data.levels : unlessEmpty(without(data.levels, [name]));
  return merged(data, { factors: listed("factor"), covariates: listed("covariate"), levels });
}

export function roleOf(data, columns, model, name) {
  if (Object.hasOwn(data.wide?.columns ?? {}, name)) return "measure";
  if (name === model.outcome) return "outcome";
  if (model.groups.some((group) => group.name === name)) return "group";
  if (!model.predictors.includes(name)) return "";
  return statedRole(data, name) || usualRole(columns[name] ?? []);
}

export const hasTerm = (model, term) => model.interactions.some((each) => isSameTerm(each, term));
export const withModel = (data, model) => merged(data, { formula: formulaOf(model) || undefined });

export function unusedName(data, columns, wanted) {
  const isTaken = Object.hasOwn(columns, wanted) || conditionsOf(data.wide).includes(wanted);
  return isTaken ? unusedName(data, columns, `${wanted}_`) : wanted;
}

/** As in an ANOVA, a few factors are crossed, unless the user has taken an interaction out. */
export function withPredictor(data, columns, model, name, role) {
  const factors = model.predictors.filter((each) => roleOf(data, columns, model, each) === "factor");
  const crosses =
    role === "factor" &&
    factors.length < MOST_CROSSED_FACTORS &&
    crossings(factors).every((term) => hasTerm(model, term));
  const added = crosses ? crossings([...factors, name]).filter((term) => !hasTerm(model, term)) : [];
  return { ...model, predictors: [...model.predictors, name], interactions: [...model.interactions, ...added] };
}

export function withRole(data, columns, name, role) {
  const isPredictor = ["factor", "covariate"].includes(role);
  const stated = isPredictor ? withStatedRole(data, name, role) : data;
  let model = modelOf(data.formula ?? "");
  if (isPredictor && model.predictors.includes(name)) return stated;
  model = renamed(model, (each) => (each === name ? null : each));
  let wide = data.wide && { ...data.wide, columns: without(data.wide.columns, [name]) };
  const fresh = (wanted) => unusedName(data, columns, wanted);
  const isColumn = (each) => Object.hasOwn(columns, each);
  const namesEachRow = (each) => isColumn(each) && new Set(columns[each]).size === columns[each].length;
  const addGroup = (each) => model.groups.push({ name: each, slopes: [] });

  if (wide && (role === "outcome" || !unlessEmpty(wide.columns)))
    [wide, model] = [undefined, renamed(model, (each) => (isColumn(each) ? each : null))];
  if (wide?.subject === name) addGroup((wide.subject = fresh("subject")));
  if (role === "outcome") model.outcome = name;
  if (isPredictor) model = withPredictor(stated, columns, model, name, role);
  if (role === "group") {
    // In a wide table, a column that names each row's subject takes the place of the row's number.
    const numbered = model.groups.find((each) => each.name === wide?.subject && !isColumn(each.name));
    if (numbered && namesEachRow(name)) numbered.name = wide.subject = name;
    else addGroup(name);
  }
  if (role === "measure" && wide)
    wide.columns[name] = Object.fromEntries(conditionsOf(wide).map((each) => [each, name]));
  else if (role === "measure") {
    const own = model.groups.find((each) => namesEachRow(each.name));
    wide = {
      outcome: fresh("value"),
      subject: own?.name ?? fresh("subject"),
      columns: { [name]: { [fresh("condition")]: name } },
    };
    model = withPredictor(data, columns, { ...model, outcome: wide.outcome }, fresh("condition"), "factor");
    if (!own) addGroup(wide.subject);
  }
  return withModel(merged(stated, { wide, success: role === "outcome" ? undefined : data.success }), model);
}
