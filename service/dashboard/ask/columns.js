// What a column's values show about it. Where they could mean two things, the result is undefined, and the page asks.

import { listOf, memo } from "../core/json.js";
import { conditionsOf } from "../state/table.js";

/** These follow docs/tables.md. They only decide what is offered: the service reads the cells itself. */
const MISSING = [".", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"];
const WRITTEN_NUMBER = /^[-+−]?[$€£¥]?\s?\d[\d.,]*\s?[%$€£¥]?$/;
const SUCCESSES = { 1: "0", true: "false", yes: "no", y: "n" };
const FEW_VALUES = 9;

const distinctOf = memo((cells) => [...new Set(cells)].filter((cell) => cell != null && !MISSING.includes(cell)));

const profileOf = (values, rows) => {
  const isNumeric =
    2 * values.filter((each) => typeof each === "number" || WRITTEN_NUMBER.test(each)).length > values.length;
  const numbers = values.filter((each) => typeof each === "number");
  const isWhole = numbers.length > 0 && numbers.every((each) => Number.isInteger(each) && each >= 0);
  return {
    values,
    isNumeric,
    isWhole,
    hasSmall: numbers.some((each) => each <= FEW_VALUES),
    repeats: values.length < rows,
  };
};

const NONE = Object.freeze([]);
const columnProfile = memo((cells) =>
  memo((codes) => {
    const isKept = (cell) => !codes.some((code) => String(code) === String(cell));
    const rows = cells.filter((cell) => cell != null && !MISSING.includes(cell) && isKept(cell)).length;
    return profileOf(distinctOf(cells).filter(isKept), rows);
  }),
);

const stackedProfile = (values) => profileOf([...new Set(values)], Infinity);
const outcomeProfile = memo((columns) =>
  memo((wide) =>
    memo((codes) =>
      stackedProfile(Object.keys(wide.columns).flatMap((name) => columnProfile(columns[name] ?? NONE)(codes).values)),
    ),
  ),
);

/** {values, isNumeric, isWhole, hasSmall, repeats} of a column, or of one that stacking makes. */
export function profile({ data: { wide, missing }, columns }, name) {
  const codes = missing == null ? NONE : listOf(missing);
  if (wide?.outcome === name) return outcomeProfile(columns)(wide)(codes);
  if (conditionsOf(wide).includes(name))
    return stackedProfile(Object.values(wide.columns).map((levels) => levels[name]));
  return columnProfile(columns[name] ?? NONE)(codes);
}

/** Three or more names or whole numbers, of which some repeat. This is asked of every column, so it stops early. */
export const couldNameSubjects = memo((cells) => {
  const seen = new Set();
  let repeats = false;
  for (const cell of cells) {
    if (typeof cell === "number" && !Number.isInteger(cell)) return false;
    repeats ||= seen.has(cell);
    if (cell != null) seen.add(cell);
    if (repeats && seen.size > 2) return true;
  }
  return false;
});

/** Small whole numbers may be amounts, counts or ratings, and several words may have an order or none. */
export function usualKind({ values, isNumeric, isWhole, hasSmall }) {
  if (values.length === 2) return "binomial";
  const isFew = values.length <= FEW_VALUES && values.every(Number.isInteger);
  return isNumeric && !(isWhole && hasSmall) && !(isFew && hasSmall) ? "gaussian" : undefined;
}

export function usualSuccess({ values }) {
  const texts = values.map((each) => String(each).toLowerCase());
  return values.find((_, at) => Object.hasOwn(SUCCESSES, texts[at]) && texts[1 - at] === SUCCESSES[texts[at]]);
}

export function statedRole({ factors, covariates, levels = {} }, name) {
  if (listOf(covariates).includes(name)) return "covariate";
  return listOf(factors).includes(name) || Object.hasOwn(levels, name) ? "factor" : undefined;
}

function usualRole({ values, isNumeric, repeats }) {
  if (!isNumeric || values.length <= 2) return "factor";
  return values.length <= FEW_VALUES && repeats ? undefined : "covariate";
}

export const roleOf = (study, name) => statedRole(study.data, name) ?? usualRole(profile(study, name));

const crossingOf = memo((groups) =>
  memo((values) => {
    const rows = [...groups.keys()].filter((row) => groups[row] != null && values[row] != null);
    const cells = new Set(rows.map((row) => `${groups[row]}\0${values[row]}`)).size;
    return { varies: cells > new Set(rows.map((row) => groups[row])).size, isOnce: cells === rows.length };
  }),
);

/** Whether a predictor `varies` within a subject, and whether each subject has each of its values only once. */
export function withinSubject({ data: { wide }, columns }, subject, name) {
  const conditions = conditionsOf(wide);
  if (conditions.includes(name)) {
    const hasOneRow = !columns[subject] || distinctOf(columns[subject]).length === columns[subject].length;
    return { varies: true, isOnce: hasOneRow && conditions.length === 1 };
  }
  if (!columns[subject] || !columns[name]) return { varies: false };
  const { varies, isOnce } = crossingOf(columns[subject])(columns[name]);
  return { varies, isOnce: isOnce && !wide };
}
