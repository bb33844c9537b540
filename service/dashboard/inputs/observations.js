// A table of observations, the role of each column, and the formula that they make.
//
// observationsForm({data, onChange, keptAs}) returns an element that keeps its own state. `data` is a whole
// `linear_model`, `onChange` gets a new one, and `keptAs` is for its grid.
// element.showFaults(errors) takes a problem's `errors`, and shows those of /data.

import { button, el, fill } from "../dom.js";
import { dataKind, resolve } from "../spec.js";
import { crossings, formulaOf, isSameTerm, modelOf, namesIn, renamed } from "../state/formula.js";
import { parseNumbers } from "../state/parse.js";
import { grid } from "./grid.js";
import { counted, inPageWords, picker } from "./tables.js";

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
const MOST_CROSSED_FACTORS = 3;
const FEW_VALUES = 9;

export const observationsForm = (options) => new Observations(options).element;

const worded = (detail) =>
  inPageWords(
    detail
      .replace(/\bList (it|the column) in/, "Make it a")
      .replace(/\b(list (it|the column)|or) in(?= `)/g, (words) => (words === "or in" ? "or a" : "make it a"))
      .replace(/(?<= a )`(factor|covariate)s`/g, "$1"),
  );

function columnsOf(table = {}) {
  if (!Array.isArray(table)) return table;
  const names = new Set(table.flatMap(Object.keys));
  return Object.fromEntries([...names].map((name) => [name, table.map((row) => row[name] ?? null)]));
}

export function rowsOf(columns) {
  const entries = Object.entries(columns);
  const length = Math.max(0, ...entries.map(([, values]) => values.length));
  return Array.from({ length }, (_, row) => Object.fromEntries(entries.map(([name, values]) => [name, values[row]])));
}

const checkbox = (id, text, checked, onToggle) =>
  el(
    "label",
    { class: "tick" },
    el("input", { type: "checkbox", id, checked, onchange: ({ target }) => onToggle(target.checked) }),
    text,
  );

const section = (title, help, ...content) =>
  el("fieldset", {}, el("legend", {}, title), help && el("p", { class: "hint" }, help), content);

class Observations {
  constructor({ data, onChange, keptAs }) {
    const { formula = "", factors = [], covariates = [], wide, missing, levels = {}, variances, family, success } = data;
    Object.assign(this, { onChange, formula, wide: structuredClone(wide), table: columnsOf(data.table ?? {}) });
    Object.assign(this, { missing, variances, family, success, orders: structuredClone(levels) });
    this.stated = new Map([
      ...Object.keys(levels).map((name) => [name, "factor"]),
      ...[factors].flat().map((name) => [name, "factor"]),
      ...[covariates].flat().map((name) => [name, "covariate"]),
    ]);
    this.names = Object.keys(this.table);
    this.grid = grid({
      id: ID,
      keptAs,
      kind: "free",
      columns: this.names.length ? this.names.map((key) => ({ key })) : undefined,
      rows: rowsOf(this.table),
      onChange: (rows, names) => this.tableChanged(rows, names),
    });
    this.lists = el("div", { class: "roles" });
    this.faults = el("div", { id: `${ID}-faults`, class: "grid-alarm", "aria-live": "polite" });
    this.input = el("textarea", {
      id: "/data/formula",
      class: "formula",
      rows: 2,
      placeholder: "score ~ group + age",
      spellcheck: "false",
      autocomplete: "off",
      autocapitalize: "off",
      "aria-describedby": `${ID}-faults`,
      oninput: () => this.changed(this.input.value),
    });
    this.input.value = formula;
    const formulaField = el(
      "div",
      { class: "picker" },
      el("label", { for: "/data/formula" }, "Formula"),
      this.input,
      el("p", { class: "hint" }, "The lists write it, in lme4’s notation. You can also edit it."),
    );
    this.element = el("div", { class: "observations" }, this.grid, this.lists, formulaField, this.faults);
    this.element.showFaults = (errors) => this.showFaults(errors);
    this.draw();
  }

  get conditions() {
    return [...new Set(Object.values(this.wide?.columns ?? {}).flatMap(Object.keys))];
  }

  get hasRandomTerms() {
    return this.formula.replace(/`[^`]*`/g, "").includes("|");
  }

  get takesVariances() {
    return (this.family || "gaussian") === "gaussian" && !this.hasRandomTerms && !this.leftCall;
  }

  /** `cbind` and `Surv` imply their family. */
  get leftCall() {
    return this.formula.match(/^\s*(cbind|Surv)\s*\(/)?.[1];
  }

  get takesSuccess() {
    return this.leftCall ? this.leftCall === "Surv" : this.family === "binomial";
  }

  /** The outcome whose categories can be put in order. */
  get rating() {
    return this.family === "ordinal" && namesIn(this.formula.split("~")[0]).at(-1);
  }

  changed(formula = this.formula, redraws = true) {
    this.formula = formula;
    if (this.input.value !== formula) this.input.value = formula;
    const model = modelOf(formula);
    const used = model?.predictors ?? namesIn(formula).slice(1);
    const data = {
      type: "linear_model",
      ...(formula.trim() && { formula }),
      ...(this.wide && { wide: structuredClone(this.wide) }),
      ...(this.missing && { missing: this.missing }),
      ...(this.family && { family: this.family }),
      ...(this.takesSuccess && (this.success ?? "") !== "" && { success: this.success }),
      ...(this.variances && this.takesVariances && { variances: this.variances }),
    };
    const orders = Object.entries(this.orders).filter(
      ([name]) => name === this.rating || (used.includes(name) && this.stated.get(name) === "factor"),
    );
    if (orders.length) data.levels = Object.fromEntries(orders);
    for (const role of ["factor", "covariate"]) {
      const names = [...new Set(used)].filter((name) => this.stated.get(name) === role);
      if (names.length) data[`${role}s`] = names;
    }
    if (this.table[this.names[0]]?.length) data.table = this.table;
    if (redraws) this.draw();
    this.showFaults([]);
    this.onChange(data);
  }

  tableChanged(rows, names) {
    const [old, model] = [this.names, modelOf(this.formula)];
    const [gone, come] = [old.filter((name) => !names.includes(name)), names.filter((name) => !old.includes(name))];
    const table = Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])]));
    const isRenamed = gone.length === 1 && come.length === 1 && String(this.table[gone[0]]) === String(table[come[0]]);
    const newName = (name) => (!gone.includes(name) ? name : isRenamed ? come[0] : null);
    const had = this.table[old[0]]?.length;
    // A stated order has no field of its own, so it must not outlive the column that it lists.
    for (const name in this.orders) if (String(this.table[name]) !== String(table[name])) delete this.orders[name];
    Object.assign(this, { names, table });
    if (!gone.length) return this.changed(this.formula, come.length > 0 || !had || !rows.length);
    if (isRenamed && this.stated.has(gone[0])) this.stated.set(come[0], this.stated.get(gone[0]));
    // Without its outcome this is another table, in which a column's name may recur by chance.
    const isAnother = !isRenamed && come.length > 0 && gone.includes(model?.outcome);
    if (isAnother) this.family = this.success = undefined;
    let next = model && renamed(model, isAnother ? () => null : newName);
    if (this.wide) {
      const kept = Object.entries(this.wide.columns).filter(([name]) => newName(name));
      if (this.wide.subject) this.wide.subject = newName(this.wide.subject) ?? this.wide.subject;
      if (kept.length) this.wide.columns = Object.fromEntries(kept.map(([name, levels]) => [newName(name), levels]));
      else next = this.unstacked(next);
    }
    this.changed(next ? formulaOf(next) : this.formula);
  }

  showFaults(errors) {
    const [cells, others] = [[], []];
    for (const { pointer, detail } of errors.filter((each) => /^\/data(\/|$)/.test(each.pointer))) {
      const [, , field, ...place] = pointer.split("/").map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
      const [key, row] = this.names.includes(place[0]) ? place : place.toReversed();
      if (field === "table" && row)
        cells.push({ key, row: Number(row), detail: detail.replace(/^Row \d+, column .*?: /, "") });
      else if (field !== "formula" || this.formula.trim()) others.push(detail);
    }
    const model = modelOf(this.formula);
    const isUnfinished = model && !(model.outcome && model.predictors.length);
    this.grid.showFaults(cells.map((each) => ({ ...each, detail: worded(each.detail) })));
    fill(this.faults, isUnfinished ? [] : others.map((detail) => el("p", {}, worded(detail))));
  }

  // Roles

  /** For a predictor with no stated role, the one that the service gives it, unless it will ask. */
  roleOf(name, model) {
    if (Object.hasOwn(this.wide?.columns ?? {}, name)) return "measure";
    if (name === model.outcome) return "outcome";
    if (model.groups.some((group) => group.name === name)) return "group";
    if (!model.predictors.includes(name)) return "";
    if (this.stated.has(name)) return this.stated.get(name);
    const values = (this.table[name] ?? []).filter((value) => value != null);
    const numbers = values.filter((value) => typeof value === "number");
    const distinct = new Set(numbers).size;
    if (2 * numbers.length <= values.length || distinct <= 2) return "factor";
    return distinct <= FEW_VALUES && distinct < numbers.length ? "undecided" : "covariate";
  }

  setRole(name, role) {
    let model = modelOf(this.formula);
    const was = this.roleOf(name, model);
    const isPredictor = ["factor", "covariate"].includes(role);
    if (isPredictor) this.stated.set(name, role);
    if (isPredictor && model.predictors.includes(name)) return this.changed();
    model = renamed(model, (each) => (each === name ? null : each));
    if (was === "measure") delete this.wide.columns[name];
    if (this.wide && (role === "outcome" || !Object.keys(this.wide.columns).length)) model = this.unstacked(model);
    if (this.wide?.subject === name) {
      this.wide.subject = this.unusedName("subject");
      model.groups.push({ name: this.wide.subject, slopes: [] });
    }
    if (role === "outcome") [model.outcome, this.success] = [name, undefined];
    if (role === "group") this.addGroup(model, name);
    if (isPredictor) this.addPredictor(model, name, role);
    if (role === "measure") this.stack(model, name);
    this.changed(formulaOf(model));
  }

  /** As in an ANOVA, a few factors are crossed, unless the user has taken an interaction out. */
  addPredictor(model, name, role) {
    const factors = model.predictors.filter((each) => this.roleOf(each, model) === "factor");
    const has = (term) => model.interactions.some((each) => isSameTerm(each, term));
    if (role === "factor" && factors.length < MOST_CROSSED_FACTORS && crossings(factors).every(has))
      model.interactions.push(...crossings([...factors, name]).filter((term) => !has(term)));
    model.predictors.push(name);
  }

  /** In a wide table, a column that names each row's subject takes the place of the row's number. */
  addGroup(model, name) {
    const numbered = model.groups.find((each) => each.name === this.wide?.subject && !this.names.includes(each.name));
    if (numbered && new Set(this.table[name]).size === this.table[name].length)
      numbered.name = this.wide.subject = name;
    else model.groups.push({ name, slopes: [] });
  }

  unusedName(wanted) {
    return [...this.names, ...this.conditions].includes(wanted) ? this.unusedName(`${wanted}_`) : wanted;
  }

  stack(model, name) {
    if (this.wide) return (this.wide.columns[name] = Object.fromEntries(this.conditions.map((each) => [each, name])));
    const [outcome, condition] = ["value", "condition"].map((each) => this.unusedName(each));
    const own = model.groups.find(({ name }) => new Set(this.table[name]).size === this.table[name]?.length);
    this.wide = {
      outcome,
      subject: own?.name ?? this.unusedName("subject"),
      columns: { [name]: { [condition]: name } },
    };
    model.outcome = outcome;
    this.addPredictor(model, condition, "factor");
    if (!own) model.groups.push({ name: this.wide.subject, slopes: [] });
  }

  unstacked(model) {
    this.wide = undefined;
    return model && renamed(model, (name) => (this.names.includes(name) ? name : null));
  }

  // Drawing

  draw() {
    const [model, focused] = [
      modelOf(this.formula),
      this.lists.contains(document.activeElement) && document.activeElement.id,
    ];
    if (!this.table[this.names[0]]?.length) fill(this.lists);
    else if (!model) fill(this.lists, this.ownFormula());
    else
      fill(
        this.lists,
        this.roles(model),
        this.wide && this.levels(model),
        this.interactions(model),
        model.groups.map((group) => this.slopes(model, group)),
      );
    if (this.lists.hasChildNodes()) this.lists.append(this.assumptions());
    if (focused) document.getElementById(focused)?.focus();
  }

  assumptions() {
    const choices = [
      ["", "Not stated"],
      ["equal", "Equal"],
      ["unequal", "Unequal"],
    ];
    const families = Object.entries(resolve(dataKind("linear_model").properties.family)["x-words"]);
    const set = (field) => (value) => {
      this[field] = value;
      this.changed();
    };
    const setSuccess = ({ target }) => {
      this.success = target.value.trim();
      this.changed(this.formula, false);
    };
    const setOrder = ({ target }) => {
      const levels = target.value.split("\n").flatMap((line) => line.trim() || []);
      if (levels.length) this.orders[this.rating] = levels;
      else delete this.orders[this.rating];
      this.changed(this.formula, false);
    };
    const labelled = (label, control) => el("label", { class: "picker" }, el("span", {}, label), control);
    const oninput = ({ target }) => {
      this.missing = parseNumbers(target.value);
      this.changed(this.formula, false);
    };
    return el(
      "div",
      { class: "pickers" },
      picker("Kind of outcome", [choices[0], ...families], this.family ?? "", set("family"), { id: "/data/family" }),
      this.takesSuccess &&
        labelled(
          this.leftCall ? "Value that means an event" : "Outcome that is counted",
          el("input", { id: "/data/success", value: String(this.success ?? ""), oninput: setSuccess }),
        ),
      this.rating &&
        labelled(
          "Categories from the lowest up, one to a line",
          el("textarea", { id: "/data/levels", rows: 3, oninput: setOrder }, this.orders[this.rating]?.join("\n")),
        ),
      this.takesVariances &&
        picker("Variances of the groups", choices, this.variances ?? "", set("variances"), { id: "/data/variances" }),
      labelled(
        "Values that mean missing",
        el("input", { id: "/data/missing", value: [this.missing ?? []].flat().join("  "), oninput }),
      ),
      Object.entries(this.orders)
        .filter(([name]) => name !== this.rating)
        .map(([name, levels]) =>
          el("p", { class: "hint" }, `The levels of ${name} are in the order ${levels.join(", ")}.`),
        ),
    );
  }

  roleList(name, choices, role, onPick) {
    const all = role === "undecided" ? [[role, "Factor or covariate?"], ...choices] : choices;
    return picker(name, all, role, onPick, {
      id: `${ID}-role-${name}`,
      "aria-label": `Role of ${name}`,
      class: role && "in-use",
    });
  }

  roles(model) {
    const listed = this.names.filter((name, at) => at < MOST_LISTED_COLUMNS || this.roleOf(name, model));
    const lists = listed.map((name) =>
      this.roleList(name, Object.entries(ROLES), this.roleOf(name, model), (role) => this.setRole(name, role)),
    );
    const lacking = [!model.outcome && "an outcome", !model.predictors.length && "a factor or a covariate"].filter(
      Boolean,
    );
    const unlisted = this.names.length - listed.length;
    return section(
      "What each column is",
      HELP,
      el("div", { class: "pickers" }, lists),
      unlisted > 0 &&
        el("p", { class: "hint" }, `The formula can name any of the ${counted(unlisted, "other column")}.`),
      lacking.length > 0 && el("p", { class: "next-step" }, `Choose ${lacking.join(", and ")}.`),
    );
  }

  ownFormula() {
    const names = [...new Set(namesIn(this.formula).slice(1))].filter((name) => this.names.includes(name));
    const choices = [
      ["", "As its values show"],
      ["factor", ROLES.factor],
      ["covariate", ROLES.covariate],
    ];
    const state = (name) => (role) => {
      if (role) this.stated.set(name, role);
      else this.stated.delete(name);
      this.changed();
    };
    return section(
      "What each column is",
      "The lists cannot show this formula, so it stays as you wrote it.",
      el(
        "div",
        { class: "pickers" },
        names.map((name) => this.roleList(name, choices, this.stated.get(name) ?? "", state(name))),
      ),
      button("Start again from the lists", () => this.changed(this.unstacked(null) ?? "")),
    );
  }

  levels(model) {
    const { columns } = this.wide;
    const field = (label, id, value, onText) => {
      const onchange = ({ target }) => (target.value.trim() ? onText(target.value.trim()) : (target.value = value));
      return el(
        "label",
        { class: "picker" },
        el("span", {}, label),
        el("input", { id: `${ID}-${id}`, value, onchange }),
      );
    };
    const rename = (condition) => (wanted) => {
      const name = wanted === condition ? wanted : this.unusedName(wanted);
      const newName = (each) => (each === condition ? name : each);
      for (const column in columns)
        columns[column] = Object.fromEntries(
          Object.entries(columns[column]).map(([each, level]) => [newName(each), level]),
        );
      this.changed(formulaOf(renamed(model, newName)));
    };
    const add = () => {
      const name = this.unusedName("condition");
      for (const column in columns) columns[column][name] = column;
      this.addPredictor(model, name, "factor");
      this.changed(formulaOf(model));
    };
    const remove = (condition) => () => {
      for (const column in columns) delete columns[column][condition];
      this.changed(formulaOf(renamed(model, (each) => (each === condition ? null : each))));
    };
    const setLevel = (column, condition) => (level) => {
      columns[column][condition] = level;
      this.changed(this.formula, false);
    };
    const factor = (condition, at) =>
      el(
        "div",
        { class: "pickers" },
        field("Name of the factor", `condition-${at}`, condition, rename(condition)),
        Object.keys(columns).map((column) =>
          field(
            `Level of ${column}`,
            `level-${at}-${column}`,
            columns[column][condition] ?? "",
            setLevel(column, condition),
          ),
        ),
        at > 0 && button("Remove this factor", (event) => event.detail > 1 || remove(condition)()),
      );
    const help = `The columns are stacked into “${this.wide.outcome}”. Say what differs between them.`;
    return section(
      "Repeated measures",
      help,
      this.conditions.map(factor),
      Object.keys(columns).length > 3 && button("Add a factor", add),
    );
  }

  interactions(model) {
    const has = (term) => model.interactions.some((each) => isSameTerm(each, term));
    const isWithin = (term, other) => term.every((name) => other.includes(name));
    const isFew = model.predictors.length <= MOST_OFFERED_PREDICTORS;
    // A term is offered once those below it are in the model.
    const isOffered = (term) => has(term) || crossings(term).slice(0, -1).every(has);
    const terms = isFew ? crossings(model.predictors).filter(isOffered) : model.interactions;
    const toggle = (term) => (isOn) => {
      const interactions = isOn
        ? [...model.interactions, term]
        : model.interactions.filter((each) => !isWithin(term, each));
      this.changed(formulaOf({ ...model, interactions }));
    };
    const ticks = terms.map((term) =>
      checkbox(`${ID}-term-${term.join(":")}`, term.join(" × "), has(term), toggle(term)),
    );
    const help = !isFew && "With this many predictors, add one in the formula, as a:b.";
    return model.predictors.length > 1 && section("Interactions", help, el("div", { class: "ticks" }, ticks));
  }

  /** A slope needs a predictor that varies within the group's levels. */
  slopes(model, group) {
    const variesWithin = (name) => {
      const [groups, values, firsts] = [this.table[group.name], this.table[name], new Map()];
      if (!values || !groups) return !values;
      return groups.some(
        (level, row) =>
          values[row] != null &&
          (firsts.has(level) ? firsts : firsts.set(level, values[row])).get(level) !== values[row],
      );
    };
    const toggle = (name) => (isOn) => {
      group.slopes = isOn ? [...group.slopes, name] : group.slopes.filter((each) => each !== name);
      this.changed(formulaOf(model));
    };
    // With one row for each of a group's levels in each of a factor's, the slope cannot be told from the residual.
    const isResidual = (name) => {
      const [groups, values] = [this.table[group.name], this.table[name]];
      if (this.wide) return String(this.conditions) === name && group.name === this.wide.subject;
      if (!groups || !values || this.roleOf(name, model) !== "factor") return false;
      return new Set(groups.map((level, row) => `${level}\0${values[row]}`)).size === groups.length;
    };
    const names = model.predictors.filter(
      (name) => group.slopes.includes(name) || (variesWithin(name) && !isResidual(name)),
    );
    const ticks = names.map((name) =>
      checkbox(`${ID}-slope-${group.name}-${name}`, name, group.slopes.includes(name), toggle(name)),
    );
    const help = `Tick an effect that may differ from one ${group.name} to another.`;
    return ticks.length > 0 && section(`Random slopes by ${group.name}`, help, el("div", { class: "ticks" }, ticks));
  }
}
