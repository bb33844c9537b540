// The lists that give each column of the table its role in a linear model, and the formula that they write.

import { button, checkbox, el, hint, nameInput, once, picker } from "../core/dom.js";
import { listOf, mapped, memo, unlessEmpty, update, without } from "../core/json.js";
import { typed } from "../inputs/controls.js";
import { field } from "../inputs/form.js";
import { dataKind } from "../spec.js";
import { crossings, modelOf, namesIn, renamed } from "../state/formula.js";
import { parseNumbers } from "../state/parse.js";
import { conditionsOf, settingsOf, tableOf } from "../state/table.js";
import { counted } from "../words.js";
import {
  hasTerm,
  roleOf,
  statedRole,
  unusedName,
  withModel,
  withPredictor,
  withRole,
  withStatedRole,
} from "./roles.js";
import { columnsOf, rowsInUse } from "./sheet.js";

const ID = "observations";
const ROLES = {
  "": "Not used",
  outcome: "Outcome",
  factor: "Factor",
  covariate: "Covariate",
  group: "Random group",
  measure: "Repeated measure",
};
const HELP =
  "A factor has levels, such as drug and placebo. A covariate is an amount, such as age. A random group, such as a " +
  "subject, has several rows. If each row is a subject with a column for each condition, mark those as repeated measures.";
const MOST_LISTED_COLUMNS = 60;
const MOST_OFFERED_PREDICTORS = 6;

const section = (title, help, ...content) => el("fieldset", {}, el("legend", {}, title), hint(help), content);
const pickers = (...content) => el("div", { class: "pickers" }, content);

function roleList(name, choices, role, choose) {
  const all = role === "undecided" ? [[role, "Factor or covariate?"], ...choices] : choices;
  return picker(name, all, role, choose, {
    id: `${ID}-role-${name}`,
    "aria-label": `Role of ${name}`,
    class: role && "in-use",
  });
}

function roles(place, columns, model) {
  const [data, names] = [place.value, Object.keys(columns)];
  const role = (name) => roleOf(data, columns, model, name);
  const listed = names.filter((name, at) => at < MOST_LISTED_COLUMNS || role(name));
  const lacking = [!model.outcome && "an outcome", !model.predictors.length && "a factor or a covariate"].filter(
    Boolean,
  );
  const unlisted = names.length - listed.length;
  return section(
    "What each column is",
    HELP,
    pickers(
      listed.map((name) =>
        roleList(name, Object.entries(ROLES), role(name), (next) => place.set(withRole(data, columns, name, next))),
      ),
    ),
    unlisted > 0 && hint(`The formula can name any of the ${counted(unlisted, "other column")}.`),
    lacking.length > 0 && el("p", { class: "next-step" }, `Choose ${lacking.join(", and ")}.`),
  );
}

function ownFormula(place, columns) {
  const data = place.value;
  const names = [...new Set(namesIn(data.formula).slice(1))].filter((name) => Object.hasOwn(columns, name));
  const choices = [
    ["", "As its values show"],
    ["factor", ROLES.factor],
    ["covariate", ROLES.covariate],
  ];
  return section(
    "What each column is",
    "The lists cannot show this formula, so it stays as you wrote it.",
    pickers(
      names.map((name) =>
        roleList(name, choices, statedRole(data, name), (role) => place.set(withStatedRole(data, name, role))),
      ),
    ),
    button("Start again from the lists", () => place.set(without(data, ["formula", "wide"]))),
  );
}

function repeatedMeasures(place, columns, model) {
  const { value: data } = place;
  const stacked = place.within("wide").within("columns");
  const named = (label, id, value, rename) =>
    el("label", { class: "picker" }, el("span", {}, label), nameInput(value, rename, { id: `${ID}-${id}` }));
  const set = (next, changeLevels) =>
    place.set(withModel(data, next), stacked.put(mapped(stacked.value, changeLevels)));
  /** With no new name, the factor is removed. */
  const rename = (condition, name = null) => {
    const newName = (each) => (each === condition ? name : each);
    set(renamed(model, newName), (levels) =>
      Object.fromEntries(
        Object.entries(levels)
          .map(([each, level]) => [newName(each), level])
          .filter(([each]) => each),
      ),
    );
  };
  const add = () => {
    const name = unusedName(data, columns, "condition");
    set(withPredictor(data, columns, model, name, "factor"), (levels, column) => ({ ...levels, [name]: column }));
  };
  const factor = (condition, at) =>
    pickers(
      named("Name of the factor", `condition-${at}`, condition, (name) =>
        rename(condition, unusedName(data, columns, name)),
      ),
      Object.keys(stacked.value).map((column) => {
        const level = stacked.within(column).within(condition);
        return named(`Level of ${column}`, `level-${at}-${column}`, String(level.value ?? ""), (text) =>
          level.set(text),
        );
      }),
      at > 0 &&
        button(
          "Remove this factor",
          once(() => rename(condition)),
        ),
    );
  const help = `The columns are stacked into “${data.wide.outcome}”. Say what differs between them.`;
  return section(
    "Repeated measures",
    help,
    conditionsOf(data.wide).map(factor),
    Object.keys(stacked.value).length > 3 && button("Add a factor", add),
  );
}

function interactions(place, model) {
  const has = (term) => hasTerm(model, term);
  const isFew = model.predictors.length <= MOST_OFFERED_PREDICTORS;
  // A term is offered once those below it are in the model.
  const isOffered = (term) => has(term) || crossings(term).slice(0, -1).every(has);
  const terms = isFew ? crossings(model.predictors).filter(isOffered) : model.interactions;
  const toggle = (term) => (isOn) => {
    const others = model.interactions.filter((each) => !term.every((name) => each.includes(name)));
    place.set(withModel(place.value, { ...model, interactions: isOn ? [...model.interactions, term] : others }));
  };
  const ticks = terms.map((term) =>
    checkbox(`${ID}-term-${term.join(":")}`, term.join(" × "), has(term), toggle(term)),
  );
  const help = !isFew && "With this many predictors, add one in the formula, as a:b.";
  return model.predictors.length > 1 && section("Interactions", help, el("div", { class: "ticks" }, ticks));
}

/** How many combinations of a group's level and a predictor's value there are, and how many levels. */
const crossingOf = memo((groups) =>
  memo((values) => {
    const rows = [...groups.keys()].filter((row) => values[row] != null);
    return {
      cells: new Set(rows.map((row) => `${groups[row]}\0${values[row]}`)).size,
      levels: new Set(rows.map((row) => groups[row])).size,
    };
  }),
);

function slopes(place, columns, model, group) {
  const { value: data } = place;
  // A slope needs a predictor that varies within the group's levels. With one row for each of those in each of a
  // factor's levels, it cannot be told from the residual.
  const canVary = (name) => {
    const [groups, values] = [columns[group.name], columns[name]];
    if (!values) return !(String(conditionsOf(data.wide)) === name && group.name === data.wide.subject);
    if (!groups) return false;
    const { cells, levels } = crossingOf(groups)(values);
    return cells > levels && (data.wide || cells < groups.length || roleOf(data, columns, model, name) !== "factor");
  };
  const toggle = (name) => (isOn) => {
    const next = { ...group, slopes: isOn ? [...group.slopes, name] : group.slopes.filter((each) => each !== name) };
    place.set(withModel(data, { ...model, groups: model.groups.map((each) => (each === group ? next : each)) }));
  };
  const ticks = model.predictors
    .filter((name) => group.slopes.includes(name) || canVary(name))
    .map((name) => checkbox(`${ID}-slope-${group.name}-${name}`, name, group.slopes.includes(name), toggle(name)));
  const help = `Tick an effect that may differ from one ${group.name} to another.`;
  return ticks.length > 0 && section(`Random slopes by ${group.name}`, help, el("div", { class: "ticks" }, ticks));
}

function ratingOrder(place, name) {
  const parse = (text) => unlessEmpty(text.split("\n").flatMap((line) => line.trim() || []));
  const write = (order) =>
    update(place.path, (levels) => unlessEmpty({ ...without(levels, [name]), ...(order && { [name]: order }) }));
  const own = Object.assign(place.within(name), { pointer: place.pointer });
  return typed(
    own,
    { title: "Categories from the lowest up, one to a line" },
    { parse, write, format: (order) => order.join("\n"), rows: 3, size: "wide" },
  );
}

function assumptions(place) {
  const { family, levels = {}, type } = place.value;
  const { call, outcome, takesSuccess, takesVariances } = settingsOf(place.value);
  const choice = (key, title) =>
    field(place.within(key), dataKind(type).properties[key], { title, description: "", size: "wide" });
  const rating = family === "ordinal" && outcome;
  const orders = Object.entries(levels).filter(([name]) => name !== outcome);
  return el(
    "div",
    { class: "fields" },
    choice("family", "Kind of outcome"),
    takesSuccess &&
      typed(
        place.within("success"),
        { title: call ? "Value that means an event" : "Outcome that is counted" },
        { parse: (text) => text.trim() || undefined },
      ),
    rating && ratingOrder(place.within("levels"), rating),
    takesVariances && choice("variances", "Variances of the groups"),
    typed(
      place.within("missing"),
      { title: "Values that mean missing" },
      { parse: parseNumbers, format: (values) => listOf(values).join("  "), size: "wide" },
    ),
    orders.map(([name, order]) =>
      el("p", { class: "hint wide" }, `The levels of ${name} are in the order ${order.join(", ")}.`),
    ),
  );
}

export function modelForm(place) {
  const table = tableOf(place.state);
  const [columns, model] = [columnsOf(table), modelOf(place.value.formula ?? "")];
  const lists = () => [
    roles(place, columns, model),
    place.value.wide && repeatedMeasures(place, columns, model),
    interactions(place, model),
    model.groups.map((group) => slopes(place, columns, model, group)),
  ];
  const about = { title: "Formula", description: "The lists write it, in lme4’s notation. You can also edit it." };
  const parse = (text) => (text.trim() ? text : undefined);
  return [
    rowsInUse(table).length > 0 &&
      el("div", { class: "roles" }, model ? lists() : ownFormula(place, columns), assumptions(place)),
    typed(place.within("formula"), about, { parse, rows: 2, size: "wide formula", placeholder: "score ~ group + age" }),
  ];
}
