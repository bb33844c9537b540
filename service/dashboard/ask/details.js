// What an analysis of the table needs beyond its columns: its settings, and in a fold the finer points of a model.

import { button, checkbox, el, hint, nameInput, once } from "../core/dom.js";
import { listOf } from "../core/json.js";
import { fold, ticked, typed } from "../inputs/controls.js";
import { fields } from "../inputs/form.js";
import { tableKind } from "../spec.js";
import { crossings, namesIn } from "../state/formula.js";
import { parseNumber } from "../state/parse.js";
import { conditionsOf, settingsOf } from "../state/table.js";
import { profile, roleOf, withinSubject } from "./columns.js";
import { answer, levelOptions, list, optionFor, order, section } from "./controls.js";
import { asking, hasTerm, setting, withCondition, withLevel, withStackedName } from "./edits.js";

const MOST_OFFERED_PREDICTORS = 6;
const MOST_ORDERED_LEVELS = 12;
const OF_THE_TABLE = [
  "formula",
  "table",
  "factors",
  "covariates",
  "wide",
  "missing",
  "levels",
  "level_order",
  "n",
  "dropped",
  "summary",
];
const ASKED = ["family", "success", "groups"];

/** The effect is the first group less the second. */
function groupLists(place, study) {
  const { data, question } = study;
  const levels = levelOptions(study, question.predictors[0]);
  if (data.type === "proportions")
    return (
      data.groups &&
      ticked(
        place.within("groups"),
        { title: "Groups to compare" },
        levels.map(([level]) => level),
      )
    );
  const groups = listOf(data.groups).map((level) => optionFor(levels, level));
  const change = (at) => (level) => {
    const other = groups[1 - at];
    const partner = other != null && other !== level ? other : levels.find(([each]) => each !== level)?.[0];
    return setting({ groups: level === undefined ? undefined : at ? [partner, level] : [level, partner] });
  };
  const options = levels.length > 2 ? {} : { blank: "Either way round" };
  return el(
    "div",
    { class: "side-by-side" },
    list("/data/groups", "The effect is this group", levels, groups[0], change(0), options),
    list("/data/groups/1", "minus this group", levels, groups[1], change(1), options),
  );
}

/** The fields of the open type that no question above has set, such as its variances or its test value. */
export function settings(place, study) {
  const { data, question } = study;
  const schema = tableKind(data.type);
  const isOneSample = question?.predictors.length === 0;
  const hasFactor = question?.predictors.some((name) => roleOf(study, name) === "factor") ?? true;
  const { takesVariances, takesSuccess } = settingsOf(data);
  const drawn = [
    ...OF_THE_TABLE,
    ...(question ? ASKED : ["groups"]),
    !takesSuccess && "success",
    !(takesVariances && (hasFactor || data.variances)) && "variances",
  ];
  const each = {
    variances: {
      title: "Variances of the groups",
      description: "",
      blank: "Equal, unless the data show otherwise",
      size: "wide",
    },
    sampling: { size: "wide", description: "" },
    family: { description: "", size: "wide" },
    mu: { description: isOneSample ? "The value to compare with." : "The difference if there is no effect." },
  };
  const pinned = ["variances", "family", "success", "expected", isOneSample && "mu"];
  return [
    question?.predictors.length === 1 && "groups" in schema.properties && groupLists(place, study),
    !question && data.groups && ticked(place.within("groups"), { title: "Groups to compare" }, []),
    fields(place, schema, { drawn, pinned, each }),
  ];
}

const named = (label, id, value, change) =>
  el(
    "label",
    { class: "picker" },
    el("span", {}, label),
    nameInput(value, (text) => answer(change(text)), { id: `ask-${id}` }),
  );

export const stackedNames = ({ data: { wide } }) =>
  el(
    "div",
    { class: "side-by-side" },
    named("What they measure", "measure", wide.outcome, (name) => withStackedName(wide.outcome, name)),
    conditionsOf(wide).map((old, at) =>
      named("What differs between them", `condition-${at}`, old, (name) => withStackedName(old, name)),
    ),
  );

function conditions({ data: { wide } }) {
  const factor = (name, at) =>
    section(
      `Levels of ${name}`,
      {},
      el(
        "div",
        { class: "pickers" },
        Object.entries(wide.columns).map(([column, levels]) =>
          named(column, `level-${at}-${column}`, String(levels[name] ?? ""), (text) => withLevel(column, name, text)),
        ),
        at > 0 &&
          button(
            "Remove this factor",
            once(() => answer(withStackedName(name))),
          ),
      ),
    );
  return [
    conditionsOf(wide).map(factor),
    Object.keys(wide.columns).length > 3 &&
      button("The columns differ in another way too", () => answer(withCondition), { class: "quiet" }),
  ];
}

function interactions({ question }) {
  const has = (term) => hasTerm(question, term);
  const isFew = question.predictors.length <= MOST_OFFERED_PREDICTORS;
  // A term is offered once those below it are in the model.
  const isOffered = (term) => has(term) || crossings(term).slice(0, -1).every(has);
  const terms = isFew ? crossings(question.predictors).filter(isOffered) : question.interactions;
  const toggle = (term) => (isOn) => {
    const others = question.interactions.filter((each) => !term.every((name) => each.includes(name)));
    answer(asking({ interactions: isOn ? [...question.interactions, term] : others }));
  };
  const ticks = terms.map((term) => checkbox(`ask-term-${term.join(":")}`, term.join(" × "), has(term), toggle(term)));
  const help = !isFew && "With this many predictors, add one in the formula, as a:b.";
  return (
    question.predictors.length > 1 && section("Interactions", {}, hint(help), el("div", { class: "ticks" }, ticks))
  );
}

function slopes(study, group) {
  const { predictors, groups, kind } = study.question;
  // With one row for each subject at each level of a factor, its slope cannot be told from a normal residual.
  const canVary = (name) => {
    const { varies, isOnce } = withinSubject(study, group.name, name);
    return varies && !(isOnce && kind === "gaussian" && roleOf(study, name) === "factor");
  };
  const toggle = (name) => (isOn) => {
    const next = { ...group, slopes: isOn ? [...group.slopes, name] : group.slopes.filter((each) => each !== name) };
    answer(asking({ groups: groups.map((each) => (each === group ? next : each)) }));
  };
  const ticks = predictors
    .filter((name) => group.slopes.includes(name) || canVary(name))
    .map((name) => checkbox(`ask-slope-${group.name}-${name}`, name, group.slopes.includes(name), toggle(name)));
  const help = hint(`Tick an effect that may differ from one ${group.name} to another.`);
  return ticks.length > 0 && section(`Random slopes by ${group.name}`, {}, help, el("div", { class: "ticks" }, ticks));
}

function orders(place, study) {
  const { data, question } = study;
  const isOrdered = (name) =>
    data.levels?.[name] ||
    (!("groups" in tableKind(data.type).properties) &&
      roleOf(study, name) === "factor" &&
      profile(study, name).values.length <= MOST_ORDERED_LEVELS);
  const names = [...question.predictors.filter(isOrdered), ...(question.kind === "category" ? [question.outcome] : [])];
  return names.map((name) => order(place, study, name, `To set the order of ${name}, press its levels in turn.`));
}

function missingCodes(place) {
  const parse = (text) => {
    const codes = text.split(/\s*;\s*|,\s+/).filter((each) => each.trim());
    const read = (code) => (typeof parseNumber(code) === "number" ? parseNumber(code) : code.trim());
    return codes.length ? codes.map(read) : undefined;
  };
  const about = { title: "Values that mean missing", description: "With semicolons between, such as -99; refused" };
  return typed(place.within("missing"), about, { parse, format: (codes) => listOf(codes).join("; "), size: "wide" });
}

export function details(place, study) {
  const { data, question } = study;
  const isModel = data.type === "linear_model" && question?.analysis;
  const terms = isModel ? [interactions(study), ...question.groups.map((group) => slopes(study, group))] : [];
  const ordered = question
    ? orders(place, study)
    : Object.entries(data.levels ?? {})
        .filter(([name]) => namesIn(data.formula ?? "").includes(name))
        .map(([name, levels]) => hint(`The levels of ${name} are in the order ${levels.join(", ")}.`));
  const topics = [
    terms[0] && "Interactions",
    terms.slice(1).some(Boolean) && "Random slopes",
    (ordered.length > 0 || data.wide) && "Levels",
    "Missing values",
  ];
  const content = [terms, question && data.wide && conditions(study), ordered, missingCodes(place)];
  const title = topics.filter(Boolean).join(" · ");
  return fold(place.state, "ask-more", title, el("div", { class: "ask" }, content), { isOpen: data.missing != null });
}
