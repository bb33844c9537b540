// What each answer does to a study (see question.js), and the one edit that puts a study into the state.

import { filtered, inTurn, listOf, mapped, merged, same, unlessEmpty, without } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { crossings, isSameTerm, renamed } from "../state/formula.js";
import { withTableData } from "../state/state.js";
import { conditionsOf } from "../state/table.js";
import { fieldsOf, offersFor } from "./analyses.js";
import { profile, roleOf, usualKind, usualSuccess } from "./columns.js";
import { openQuestion, studyOf, unusedName, withStatedRole, WRITTEN } from "./question.js";

const MOST_CROSSED_FACTORS = 3;
/** Settings that are about particular columns, and would be wrong for others. */
const OF_THE_COMPARISON = ["groups", "mu", "variances", "sampling", "expected"];

export const asking = (fields) => (study) => ({ ...study, question: merged(study.question, fields) });
export const setting = (fields) => (study) => ({ ...study, data: merged(study.data, fields) });

const offers = (study) => (openQuestion(study) ? [] : offersFor(study));

/** An analysis that was preferred to the best one stays while it fits. With nothing to compare, none is assumed. */
function analysisAfter(before, after) {
  const [{ analysis }, fitting] = [before.question, offers(after)];
  const wasPreferred = analysis !== offers(before)[0] || !before.question.predictors.length;
  if (wasPreferred && fitting.includes(analysis)) return analysis;
  return after.question.predictors.length ? fitting[0] : undefined;
}

const comparisonOf = ({ question: { outcome, predictors }, data }) => [outcome, predictors, data.wide?.columns];

/** The edit of the state for a change of the study. It takes `analysis` if that is given, and else what fits. */
export const answered = (change, analysis) => (state) => {
  const before = studyOf(state);
  const after = change(before);
  const question = merged(after.question, { analysis: analysis ?? analysisAfter(before, after) });
  const fields = fieldsOf(question);
  const outdated = same(comparisonOf(before), comparisonOf(after)) ? [] : OF_THE_COMPARISON;
  // Two groups that were picked for another test would leave the other groups out of this one, and the reverse.
  const changesArms = (fields.type === "proportions") !== (before.data.type === "proportions");
  const data = { ...without(after.data, [...WRITTEN, ...outdated, changesArms && "groups"]), ...fields };
  return inTurn(withTableData(data), requestPlace(state).within("data").putDraft("question", question))(state);
};

export const withOrder = (name, order) => (study) =>
  setting({ levels: unlessEmpty(merged(study.data.levels, { [name]: order })) })(study);

const withRenamed = (newName) => (study) => asking(renamed(study.question, newName))(study);
export const withoutName = (name) => withRenamed((each) => (each === name ? null : each));

export const withKind = (kind) => (study) => {
  const { outcome } = study.question;
  const success = kind === "binomial" ? usualSuccess(profile(study, outcome)) : undefined;
  return inTurn(asking({ kind, second: undefined }), setting({ success }), withOrder(outcome, undefined))(study);
};

const withUsualKind = (study) => withKind(usualKind(profile(study, study.question.outcome)))(study);

const unstacked = (study) =>
  inTurn(
    withRenamed((name) => (Object.hasOwn(study.columns, name) ? name : null)),
    asking({ isApart: undefined }),
    setting({ wide: undefined }),
  )(study);

export const withOutcome = (outcome) =>
  inTurn(
    unstacked,
    withoutName(outcome),
    asking({ outcome }),
    (study) => ({ ...study, data: withStatedRole(study.data, outcome) }),
    withUsualKind,
  );

/** Which value of an event's column is the event is always asked, since a 1 may as well mean censored. */
export const withSecond = (second) => (study) =>
  inTurn(asking({ second }), study.question.kind === "cox" && setting({ success: undefined }))(study);

export const hasTerm = ({ interactions }, term) => interactions.some((each) => isSameTerm(each, term));

/** As in an ANOVA, a few factors are crossed, unless the user has taken an interaction out. */
const crossedIn = (name) => (study) => {
  const { question } = study;
  const others = question.predictors.filter((each) => each !== name && roleOf(study, each) === "factor");
  const crosses =
    roleOf(study, name) === "factor" &&
    others.length < MOST_CROSSED_FACTORS &&
    crossings(others).every((term) => hasTerm(question, term));
  const added = crosses ? crossings([...others, name]).filter((term) => !hasTerm(question, term)) : [];
  return asking({ interactions: [...question.interactions, ...added] })(study);
};

export const withPredictor = (name) => (study) =>
  inTurn(asking({ predictors: [...study.question.predictors, name] }), crossedIn(name))(study);

export const withRole = (name, role) => (study) =>
  crossedIn(name)({ ...study, data: withStatedRole(study.data, name, role) });

/** Puts a column in place of the random group at `at`. With no `name`, that group is removed. */
export const withGroup = (at, name) => (study) =>
  asking({ groups: study.question.groups.toSpliced(at, 1, ...listOf(name && { name, slopes: [] })) })(study);

const withStacked = (change) => (study) =>
  setting({ wide: { ...study.data.wide, columns: change(study.data.wide.columns) } })(study);

/** A condition is a factor until the user says otherwise, even if its levels are numbers such as 0, 24 and 48. */
export const withCondition = (study) => {
  const name = unusedName(study, "condition");
  return inTurn(
    withStacked((columns) => mapped(columns, (levels, column) => ({ ...levels, [name]: column }))),
    (next) => ({ ...next, data: withStatedRole(next.data, name, "factor") }),
    withPredictor(name),
  )(study);
};

export const withSeveralColumns = (study) => {
  const outcome = unusedName(study, "outcome");
  return inTurn(setting({ wide: { outcome, columns: {} } }), asking({ outcome }), withKind(undefined))(study);
};

/** Stacks a column, or leaves it out again. The kind of outcome follows the values until the user has chosen it. */
export const withMeasure = (column, isOn) => (study) => {
  const { data, question } = study;
  const conditions = conditionsOf(data.wide);
  const levels = Object.fromEntries(conditions.map((name) => [name, column]));
  const stack = (columns) => {
    const all = merged(columns, { [column]: isOn ? levels : undefined });
    return mapped(
      filtered(study.columns, (name) => Object.hasOwn(all, name)),
      (_, name) => all[name],
    );
  };
  const isLast = !isOn && Object.keys(data.wide.columns).length === 1;
  return inTurn(
    withoutName(column),
    withStacked(stack),
    ...conditions.map((name) => inTurn(withOrder(name, undefined), isLast && withoutName(name))),
    conditions.length === 0 && withCondition,
    question.kind === usualKind(profile(study, question.outcome)) && withUsualKind,
  )(study);
};

/** Whether each row of stacked columns is one subject. If so, the row's number stands for the subject. */
export const withRowSubjects = (isRepeated) => (study) => {
  const { wide } = study.data;
  const subject = isRepeated ? unusedName(study, "subject") : undefined;
  return inTurn(withoutName(wide.subject), setting({ wide: merged(wide, { subject }) }), (next) =>
    asking({
      isApart: !isRepeated,
      groups: [...listOf(subject && { name: subject, slopes: [] }), ...next.question.groups],
    })(next),
  )(study);
};

export const withLevel = (column, condition, level) =>
  inTurn(
    withStacked((columns) => ({ ...columns, [column]: { ...columns[column], [condition]: level } })),
    withOrder(condition, undefined),
  );

/** Renames the stacked outcome or a condition. With no new name, the condition is removed. */
export const withStackedName = (old, wanted) => (study) => {
  const name = wanted ? unusedName(study, wanted.replaceAll("`", "'")) : null;
  const newName = (each) => (each === old ? name : each);
  const rekeyed = (object = {}) =>
    Object.fromEntries(Object.entries(object).flatMap(([key, value]) => (newName(key) ? [[newName(key), value]] : [])));
  const { wide, factors, covariates, levels } = study.data;
  return inTurn(
    withRenamed(newName),
    setting({
      wide: { ...wide, outcome: newName(wide.outcome), columns: mapped(wide.columns, rekeyed) },
      levels: unlessEmpty(rekeyed(levels)),
      ...mapped({ factors, covariates }, (names) => unlessEmpty(listOf(names).map(newName).filter(Boolean))),
    }),
  )(study);
};
