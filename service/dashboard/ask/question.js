// The researcher's answers about the table, and how they are read back from a request. Nothing here draws.
//
// A question is a model (see state/formula.js) with the outcome's `kind`, its `second` column, the `analysis`, and
// `isApart` if stacked columns are separate groups. It is a draft: it counts only while it writes the request's type,
// formula and family. Otherwise, as after a typed formula or a cure, it is read from them. Every other answer, such as
// `factors` or `success`, is a field of the data and is kept nowhere else.
//
// A study is {data, question, columns, labels}, where `labels` are the orders that a file gave its value labels.
// It has no question if its formula says more than the controls can.

import { listOf, memo, merged, picked, without } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { formulaOf, modelOf, NAME, namesIn } from "../state/formula.js";
import { conditionsOf, knownNames, tableOf } from "../state/table.js";
import { columnsOf, labelOrders } from "../tables/sheet.js";
import { ANALYSES, fieldsOf, KINDS } from "./analyses.js";
import { profile, roleOf, usualKind } from "./columns.js";

export const WRITTEN = ["type", "formula", "family"];
const NO_MODEL = { outcome: null, predictors: [], interactions: [], groups: [] };

/** The names at each N, if the text has this pattern. Spaces count for nothing. */
function namesAt(pattern, text) {
  const source = pattern
    .replace(/[()+|]/g, "\\$&")
    .replaceAll(" ", "\\s*")
    .replaceAll("N", `(${NAME})`);
  return text
    .match(new RegExp(`^\\s*${source}\\s*$`, "u"))
    ?.slice(1)
    .flatMap(namesIn);
}

export function unusedName({ data, columns }, wanted) {
  const isTaken = knownNames(data, Object.keys(columns)).includes(wanted);
  return isTaken ? unusedName({ data, columns }, `${wanted}_`) : wanted;
}

/** Columns side by side and `Pair` ask what these stacked columns do, with the same sign. An edit writes this form. */
function restated({ data, columns }) {
  const { type, formula, x, y, design, paired } = data;
  const pair = namesAt("Pair ( N , N ) ~ 1", formula ?? "");
  if (!pair && (formula != null || x == null)) return data;
  const rest = without(data, ["x", "y", "design", "paired", "controls"]);
  const written = (model) => formulaOf({ ...NO_MODEL, ...model });
  if (["correlation", "kendall"].includes(type)) return { ...rest, formula: written({ predictors: [x, y ?? x] }) };
  if (!pair && !columns[y]?.some((cell) => cell != null)) return { ...rest, formula: `${written({ outcome: x })} 1` };
  const isPaired = pair || paired || type === "signed_rank" || ["paired", "within"].includes(design);
  const [outcome, factor, subject] = ["outcome", isPaired ? "condition" : "group", "subject"].map((name) =>
    unusedName({ data, columns }, name),
  );
  const groups = pair ?? [x, y];
  const stacked = Object.fromEntries(groups.map((name) => [name, { [factor]: name }]));
  return {
    ...rest,
    groups,
    factors: [factor],
    wide: merged({ outcome, columns: stacked }, { subject: isPaired ? subject : undefined }),
    formula: `${outcome} ~ ${factor}${isPaired ? ` | ${subject}` : ""}`,
  };
}

/** {outcome, second, kind}, where a call implies the kind. */
function leftSideOf(text) {
  const [outcome, second, again] = namesAt("cbind ( N , N - N )", text) ?? [];
  if (outcome) return again === outcome ? { outcome, second, kind: "trials" } : undefined;
  const patterns = { failures: "cbind ( N , N )", cox: "Surv ( N , N )", "": "N" };
  for (const [kind, pattern] of Object.entries(patterns)) {
    const names = namesAt(pattern, text);
    if (names) return { outcome: names[0], second: names[1], kind: kind || undefined };
  }
}

const OFFSET = new RegExp(`\\+\\s*offset\\(\\s*log\\(\\s*(${NAME})\\s*\\)\\s*\\)`, "u");

function modelQuestion(study, left, right) {
  const { family } = study.data;
  const exposure = right.match(OFFSET)?.[1];
  const model = modelOf(`~${right.replace(OFFSET, "").replace(/^\s*1\s*(\+|$)/, "")}`);
  const isCount = ["poisson", "negative_binomial"].includes(family);
  if (!left || !model || (exposure && !isCount) || (!left.kind && family === "cox")) return undefined;
  const { isNumeric, values } = profile(study, left.outcome);
  // The service takes other numbers as normal, and asks about the rest.
  const kind = left.kind ?? (isCount ? "count" : (family ?? (isNumeric && values.length > 2 ? "gaussian" : undefined)));
  const second = exposure ? namesIn(exposure)[0] : left.second;
  return { ...model, ...left, kind, second, analysis: family === "poisson" ? "poisson" : "model" };
}

function testQuestion(study, left, right) {
  const { type } = study.data;
  const names = namesIn(right);
  const plain = (outcome, predictors, more) => ({ ...NO_MODEL, outcome, predictors, analysis: type, ...more });
  const rankedKind = (name) => {
    if (["t_test", "correlation"].includes(type)) return "gaussian";
    return profile(study, name).isNumeric ? "gaussian" : "ordinal";
  };
  if (["correlation", "kendall"].includes(type)) {
    const controls = type === "correlation" ? names.slice(2).map(() => "N") : [];
    const fits = namesAt(`N + N${controls.length ? ` | ${controls.join(" + ")}` : ""}`, right);
    return fits && !left && plain(names[0], names.slice(1), { kind: rankedKind(names[0]) });
  }
  if (["contingency", "binomial", "multinomial"].includes(type)) {
    const outcome = names.at(-1);
    if (!namesAt(type === "contingency" ? "N + N" : "N", right) || left?.kind) return undefined;
    const isBinary =
      type === "binomial" || (type === "contingency" && usualKind(profile(study, outcome)) === "binomial");
    return plain(outcome, names.slice(0, -1), { kind: isBinary ? "binomial" : "category", second: left?.outcome });
  }
  if (!left) return undefined;
  if (type.endsWith("proportions"))
    return namesAt("N", right) && plain(left.outcome, names, { ...left, kind: left.kind ?? "binomial" });
  const [analysis] =
    Object.entries(
      {
        t_test: { t_test: "N", paired_t: "N | N", one_t: "1" },
        mann_whitney: { mann_whitney: "N" },
        signed_rank: { signed_rank: "N | N", one_rank: "1" },
      }[type] ?? {},
    ).find(([, pattern]) => namesAt(pattern, right)) ?? [];
  const groups = names.slice(1).map((name) => ({ name, slopes: [] }));
  return (
    analysis &&
    !left.kind &&
    plain(left.outcome, names.slice(0, 1), { kind: rankedKind(left.outcome), groups, analysis })
  );
}

function questionIn(study) {
  const { type, formula, wide } = study.data;
  if (formula == null) {
    const groups = listOf(wide?.subject).map((name) => ({ name, slopes: [] }));
    return wide ? { ...NO_MODEL, outcome: wide.outcome, predictors: conditionsOf(wide), groups } : NO_MODEL;
  }
  const [, before, right] = formula.match(/^((?:`[^`]*`|[^`~])*)~(.*)$/s) ?? [];
  const left = before?.trim() ? leftSideOf(before) : null;
  if (right === undefined || left === undefined) return undefined;
  const question = (type === "linear_model" ? modelQuestion : testQuestion)(study, left, right);
  return question ? { ...question, isApart: Boolean(wide) && !wide.subject } : undefined;
}

const namesOf = ({ outcome, second, predictors, groups }) =>
  [outcome, second, ...predictors, ...groups.map(({ name }) => name)].filter((name) => name != null);

export const isUsed = ({ question, data }, name) =>
  namesOf(question).includes(name) || Object.hasOwn(data.wide?.columns ?? {}, name);

export function withStatedRole(data, name, role) {
  const listed = (kind) => {
    const names = [...listOf(data[`${kind}s`]).filter((each) => each !== name), ...(role === kind ? [name] : [])];
    return names.length ? names : undefined;
  };
  const levels = role === "factor" || !data.levels ? data.levels : without(data.levels, [name]);
  return merged(data, { factors: listed("factor"), covariates: listed("covariate"), levels });
}

export const studyOf = memo((state) => {
  const place = requestPlace(state).within("data");
  const [columns, labels] = [columnsOf(tableOf(state)), labelOrders(tableOf(state))];
  const data = restated({ data: place.value, columns });
  const known = knownNames(data, Object.keys(columns));
  const fitsTable = (question) => namesOf(question).every((name) => known.includes(name));
  const drafted = place.draft("question", (each) => fitsTable(each) && fieldsOf(each), picked(place.value, WRITTEN));
  if (drafted) return { data, columns, labels, question: drafted };
  const question = questionIn({ data, columns });
  if (!question || !fitsTable(question)) return { data, columns, labels };
  // A t test's predictor is a factor, whatever its values look like, and stays one in the next analysis.
  const { role } = ANALYSES[question.analysis] ?? {};
  const unstated = question.predictors.filter((name) => role && roleOf({ data, columns }, name) !== role);
  return { data: unstated.reduce((next, name) => withStatedRole(next, name, role), data), columns, labels, question };
});

export const needsOrder = (study) =>
  study.question.kind === "ordinal" && !profile(study, study.question.outcome).isNumeric;

/** The first thing that the user has yet to say, if there is one. */
export function openQuestion(study) {
  const { data, question } = study;
  const { outcome, kind, second, predictors, isApart } = question;
  if (!outcome) return "Choose the outcome.";
  if (data.wide && Object.keys(data.wide.columns).length < 2) return "Tick at least two columns.";
  if (!kind) return "Say what kind of outcome it is.";
  if (KINDS[kind].needsSecond && !second) return "Choose the outcome’s second column.";
  if (kind === "cox" && data.success == null) return "Say which value means that the event happened.";
  if (needsOrder(study) && !data.levels?.[outcome] && !study.labels[outcome]) return "Put the categories in order.";
  const undecided = predictors.find((name) => !roleOf(study, name));
  if (undecided) return `Say whether “${undecided}” names groups or is an amount.`;
  if (data.wide && !data.wide.subject && !isApart) return "Say whether the columns are of the same subjects.";
}
