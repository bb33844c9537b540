// The questions under the table, in the researcher's terms, and the analyses that fit the answers.

import { matrixOffer } from "../batch/matrix.js";
import { button, checkbox, el, hint, once, select } from "../core/dom.js";
import { inTurn, picked, without } from "../core/json.js";
import { edit } from "../core/store.js";
import { asOptions, chosen, typed } from "../inputs/controls.js";
import { dataKind, TABLE_TYPES } from "../spec.js";
import { namesIn } from "../state/formula.js";
import { withTableData } from "../state/state.js";
import { conditionsOf, tableOf } from "../state/table.js";
import { namesOf, rowsInUse } from "../tables/sheet.js";
import { KINDS, offersFor, wordsFor } from "./analyses.js";
import { couldNameSubjects, profile, roleOf, statedRole } from "./columns.js";
import { answer, levelOptions, list, order, section } from "./controls.js";
import { details, settings, stackedNames } from "./details.js";
import * as edits from "./edits.js";
import { isUsed, needsOrder, openQuestion, studyOf, withStatedRole } from "./question.js";

const SEVERAL = "`several`"; // No column can have backticks in a formula.
const MOST_TICKS = 200;
const ROLES = [
  ["factor", "Groups to compare"],
  ["covariate", "An amount"],
];

const unusedColumns = (study, names) => names.filter((name) => !isUsed(study, name));

function kindOptions({ values, isNumeric }) {
  const fits = (kind) =>
    kind === "binomial" ? values.length <= 2 : isNumeric || ["ordinal", "category"].includes(kind);
  return Object.entries(KINDS)
    .filter(([kind]) => fits(kind))
    .map(([kind, { title }]) => [kind, title]);
}

function measures(study, names) {
  const stacked = study.data.wide.columns;
  const ticks = names
    .filter((name, at) => Object.hasOwn(stacked, name) || (at < MOST_TICKS && name !== study.question.second))
    .map((name) =>
      checkbox(`ask-measure-${name}`, name, Object.hasOwn(stacked, name), (isOn) =>
        answer(edits.withMeasure(name, isOn)),
      ),
    );
  return [
    el("div", { class: "ticks", "data-pointer": "/data/wide" }, ticks),
    conditionsOf(study.data.wide).length > 0 && stackedNames(study),
  ];
}

function aboutOutcome(place, study, names) {
  const { outcome, kind, second } = study.question;
  const { second: label, needsSecond } = KINDS[kind] ?? {};
  const fitsSecond = (name) =>
    kind === "cox" || (kind === "count" ? profile(study, name).isNumeric : profile(study, name).isWhole);
  const seconds = label
    ? [...new Set([...unusedColumns(study, names).filter(fitsSecond), second])].filter(Boolean)
    : [];
  const counted = { binomial: outcome, cox: second }[kind];
  return [
    list("/data/family", "Kind of outcome", kindOptions(profile(study, outcome)), kind, edits.withKind),
    (needsSecond || seconds.length > 0) &&
      list("ask-second", label, asOptions(seconds), second, edits.withSecond, needsSecond ? {} : { blank: "None" }),
    counted &&
      study.data.type !== "contingency" &&
      list(
        "/data/success",
        kind === "cox" ? "Value that means it happened" : "Outcome that is counted",
        levelOptions(study, counted),
        study.data.success,
        (success) => edits.setting({ success }),
      ),
    (needsOrder(study) || (kind === "ordinal" && study.data.levels?.[outcome])) &&
      order(place, study, outcome, "Press the categories in turn, from the lowest up."),
  ];
}

function outcomeQuestion(place, study, names) {
  const { data, question } = study;
  const options = [...asOptions(names), [SEVERAL, "Several columns, such as before and after"]];
  const choose = (name) => answer(name === SEVERAL ? edits.withSeveralColumns : edits.withOutcome(name));
  const current = data.wide ? SEVERAL : (question.outcome ?? undefined);
  return section(
    "What is the outcome?",
    {},
    select(options, current, choose, { id: "ask-outcome", "aria-label": "Outcome", class: !current && "asked" }),
    data.wide && measures(study, names),
    question.outcome && profile(study, question.outcome).values.length > 0 && aboutOutcome(place, study, names),
  );
}

function predictorQuestion(study, names) {
  const { data, question } = study;
  const row = (name) => {
    const role = roleOf(study, name);
    const attributes = { id: `ask-role-${name}`, "aria-label": `What ${name} is`, class: !role && "asked" };
    const remove = once(() => answer(edits.withoutName(name)));
    return el(
      "div",
      { class: "predictor", key: name },
      el("strong", {}, name),
      profile(study, name).isNumeric || role === "covariate"
        ? select(
            role ? ROLES : [[undefined, "Groups, or an amount?"], ...ROLES],
            role,
            (next) => answer(edits.withRole(name, next)),
            attributes,
          )
        : el("span", { class: "hint" }, `${profile(study, name).values.length} groups`),
      !conditionsOf(data.wide).includes(name) &&
        button("Remove", remove, { class: "quiet", "aria-label": `Remove the predictor ${name}` }),
    );
  };
  const unused = [...conditionsOf(data.wide), ...names].filter((name) => !isUsed(study, name));
  const options = [
    [undefined, question.predictors.length ? "Add another column…" : "Choose a column…"],
    ...asOptions(unused),
  ];
  const add = (name) => name && answer(edits.withPredictor(name));
  return section(
    "What do you compare it by, or relate it to?",
    { "data-pointer": "/data/factors" },
    question.predictors.map(row),
    unused.length > 0 &&
      el("div", {}, select(options, undefined, add, { id: "ask-add", "aria-label": "Add a predictor" })),
  );
}

function subjectQuestion(study, names) {
  const { data, question } = study;
  const repeating = unusedColumns(study, names).filter((name) => couldNameSubjects(study.columns[name]));
  const column = (name, at) => {
    const isFirst = at === 0 && !data.wide;
    const blank = isFirst
      ? "Nobody: one row for each subject"
      : name
        ? "None"
        : "Add a grouping, such as item or school…";
    const options = [...(name ? [name] : []), ...repeating].map((each) => [each, `Rows with the same “${each}”`]);
    return (
      (isFirst || options.length > 0) &&
      select([[undefined, blank], ...options], name, (next) => answer(edits.withGroup(at, next)), {
        id: `ask-subject-${at}`,
        "aria-label": isFirst ? "Subject" : `Grouping ${at + 1}`,
      })
    );
  };
  const rows = [
    [true, "Everyone: each row is one subject"],
    [false, "Nobody: the columns are separate groups"],
  ];
  const isRepeated = data.wide?.subject ? true : question.isApart ? false : undefined;
  const attributes = {
    id: "ask-rows",
    "aria-label": "Subjects of the columns",
    class: isRepeated === undefined && "asked",
  };
  return section(
    "Who was measured more than once?",
    {},
    data.wide && select(rows, isRepeated, (next) => answer(edits.withRowSubjects(next)), attributes),
    [...question.groups, {}].map(({ name }, at) => (!name || name !== data.wide?.subject) && column(name, at)),
  );
}

function noOffer({ question: { kind, predictors, groups } }) {
  if (!predictors.length) return "Choose what to compare the outcome by, or relate it to.";
  if (kind === "cox" && groups.length) return "A time to an event can be analysed only with one row for each subject.";
  return "Categories, and counted cases, can be compared only by one column of groups, with each subject counted once.";
}

function analysisQuestion(study) {
  const { analysis, kind, predictors } = study.question;
  const open = openQuestion(study);
  const offers = open && !(analysis && kind) ? [] : offersFor(study);
  const choice = (id, at) => {
    const [title, about] = wordsFor(study, id);
    const onchange = () => edit(edits.answered(inTurn(), id));
    return el(
      "label",
      { class: "offer", key: id },
      el("input", { type: "radio", name: "analysis", id: `ask-analysis-${id}`, checked: id === analysis, onchange }),
      el("strong", {}, title, at === 0 && offers.length > 1 && predictors.length > 0 && el("em", {}, " suggested")),
      el("span", {}, about),
    );
  };
  const all = [...new Set([...offers, ...(analysis && kind ? [analysis] : [])])];
  const step = open ?? (all.length ? "Choose a column to compare by, or one of these." : noOffer(study));
  const next =
    !analysis && el("p", { class: "next-step" }, all.length && predictors.length ? "Choose one of these." : step);
  return all.length ? section("Which analysis?", { "data-pointer": "/data/type" }, next, all.map(choice)) : next;
}

function ownFormula(place, { data, columns }) {
  const names = [...new Set(namesIn(data.formula ?? "").slice(1))].filter((name) => Object.hasOwn(columns, name));
  const role = (name) =>
    chosen({ pointer: `ask-role-${name}`, value: statedRole(data, name) }, { title: name }, ROLES, {
      blank: "As its values show",
      choose: (next) => place.set(withStatedRole(place.value, name, next)),
    });
  const types = TABLE_TYPES.map((type) => [type, dataKind(type).title]);
  const restart = () => edit(withTableData({ type: "linear_model", ...picked(data, ["missing"]) }));
  return section(
    "Your own formula",
    {},
    hint("The questions cannot show this formula, so it stays as you wrote it."),
    chosen(place.within("type"), { title: "Analysis" }, types, {
      choose: (type) => edit(withTableData({ ...data, type })),
    }),
    el("div", { class: "fields", "data-pointer": "/data/factors" }, names.map(role)),
    button("Start again from the questions", restart),
  );
}

/** An empty formula is still about the table, which is what the form "raw" says. */
function formulaField(place, { data }) {
  const write = (formula) => (state) => ({
    ...place.put(formula == null ? without(data, ["formula"]) : { ...data, formula })(state),
    form: "raw",
  });
  const about = { title: "Formula", description: "Your answers write it. You can also edit it." };
  const parse = (text) => (text.trim() ? text : undefined);
  return typed(place.within("formula"), about, { parse, write, rows: 1, size: "wide formula" });
}

/** `sampleFields()` draws the settings of columns side by side, which have no formula. */
export function askForm(place, sampleFields) {
  const [study, table] = [studyOf(place.state), tableOf(place.state)];
  const [{ question }, names, { formula, x }] = [study, namesOf(table), place.value];
  if (!rowsInUse(table).length) return formula != null && formulaField(place, study);
  const matrix = matrixOffer(place.state);
  const isSideBySide = formula == null && x != null;
  return el(
    "div",
    { class: "ask" },
    question
      ? [
          outcomeQuestion(place, study, names),
          question.outcome && [predictorQuestion(study, names), subjectQuestion(study, names), analysisQuestion(study)],
        ]
      : ownFormula(place, study),
    isSideBySide ? sampleFields() : formula != null && settings(place, study),
    matrix && el("div", {}, matrix),
    !isSideBySide && [formulaField(place, study), details(place, study)],
  );
}
