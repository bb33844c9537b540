// A file with a result in each row: its type, its columns, and a Bayes factor for each.
//
// resultsFile({question, type, onType, settings, onSettings, onResult, onProblem}) returns an element.
//   question   The page's {test, hypotheses, compare, given, data}. Of `data`, the rows take only a baseline.
//   type       The rows' data type. `onType` gets another, if the user picks it or only it fits a new file.
//   settings   {columns, set, pass_through, sheet, decimal, encoding}. `onSettings` gets them when they change.
//   onResult   Gets each answer of /v1/batch/preview, and `onProblem` each refusal, such as a 401.
// element.inputs, which holds the file and its lists, may be moved elsewhere on the page.
// element.update({question, type}) weighs the rows again. The file outlives the element; `chooseFile` gives a new one.

import { button, el, fill, save } from "../dom.js";
import { confirmButtons } from "../inputs/doubts.js";
import { batchSnippets } from "./results_code.js";
import { rowTables, verdictTable } from "./results_view.js";
import { named, needsFormula, queryOf, resolve } from "../spec.js";
import {
  counted,
  fileButton,
  formatOf,
  messagesOf,
  picker,
  plainName,
  readingChoices,
  readingSentence,
  readTable,
  sendTable,
  takeDrops,
} from "../inputs/tables.js";
import { plain, spaced } from "../words.js";

const ID = "results-file";
const TYPES = queryOf("batch", "type").enum.filter((type) => !needsFormula(type));
const FILE_OPTIONS = ["sheet", "decimal", "encoding"];
const FROM_THE_PAGE = ["baseline_mean", "baseline_sd"];
const IGNORE = "-";
const SAMPLE_ROWS = 3;

const chosen = { file: null, table: null, isNew: false, confirm: [] };
let mounted;

export function chooseFile(file) {
  Object.assign(chosen, { file, table: null, isNew: true, confirm: [] });
  if (mounted?.element.isConnected) mounted.run();
}

/** For a page that leaves the file, whose late answer would otherwise change the type of other data. */
export const leaveFile = () => mounted?.work?.abort();

export const resultsFile = (options) => (mounted = new ResultsFile(options)).element;

const schemaOf = (type) => resolve({ $ref: named("Data")["x-variants"][type] });
const titleOf = (type) => schemaOf(type).title ?? spaced(type);
const picked = (from, names) =>
  Object.fromEntries(names.filter((name) => from?.[name] != null).map((name) => [name, from[name]]));

/** The fields that fit in a cell. */
function fieldsOf(type) {
  const all = Object.entries(schemaOf(type).properties).map(([name, each]) => [name, resolve(each)]);
  return new Map(
    all.filter(([name, each]) => !["type", "dropped"].includes(name) && !["array", "object"].includes(each.type)),
  );
}

class ResultsFile {
  constructor({ question = {}, type, settings = {}, ...listeners }) {
    mounted?.work?.abort();
    Object.assign(this, listeners, { question, type: TYPES.includes(type) ? type : "t_test" });
    this.settings = { columns: {}, set: {}, pass_through: [], ...structuredClone(settings) };
    this.source = el("div", { class: "drop-zone" });
    this.form = el("div", { class: "roles" });
    this.result = el("div", { class: "file-result", "aria-live": "polite" });
    this.inputs = el("div", { class: "results-file" }, this.source, this.form);
    this.element = el("div", { id: ID, class: "results-file" }, this.inputs, this.result);
    this.element.inputs = this.inputs;
    this.element.update = ({ question = this.question, type = this.type }) => {
      const before = String(this.query());
      this.question = question;
      if (type !== this.type && TYPES.includes(type)) this.takeType(type);
      if (String(this.query()) !== before || this.hasFailed) this.run();
    };
    for (const node of [this.element, this.inputs]) takeDrops(node, chooseFile);
    this.run();
  }

  // What is asked

  takeType(type) {
    this.type = type;
    chosen.confirm = [];
    Object.assign(this.settings, { columns: {}, set: {}, pass_through: [] });
  }

  setType(type) {
    this.takeType(type);
    this.question = {}; // until the page says what it asks of this type
    // The page is not told of the emptied settings: it keeps the old ones with the old type.
    this.onType?.(type);
  }

  change(edit) {
    chosen.confirm = [];
    edit(this.settings);
    this.onSettings?.(structuredClone(this.settings));
    if (mounted === this) this.run();
  }

  /** A confirmation holds for this file, read in this way. */
  offerToConfirm(codes) {
    return confirmButtons(codes, (code) => {
      chosen.confirm.push(code);
      this.run();
    });
  }

  /** The field that each column holds: as the user said, or else by its name. */
  roles() {
    const { columns, pass_through: ignored } = this.settings;
    const fit = chosen.table?.fits.find(({ type }) => type === this.type);
    const fields = fit ? Object.keys(fit.fields) : [...fieldsOf(this.type).keys()];
    const roleOf = (name) =>
      Object.keys(columns).find((field) => columns[field] === name) ??
      (ignored.includes(name)
        ? IGNORE
        : (fields.find((field) => !columns[field] && plainName(field) === plainName(name)) ?? ""));
    return new Map(chosen.table?.columns.map(({ name }) => [name, roleOf(name)]));
  }

  baseline() {
    const taken = [...this.roles().values(), ...Object.keys(this.settings.set)];
    return picked(
      this.question.data,
      FROM_THE_PAGE.filter((name) => fieldsOf(this.type).has(name) && !taken.includes(name)),
    );
  }

  query() {
    const { test, hypotheses, given, compare } = this.question;
    const { columns, set, pass_through: ignored } = this.settings;
    const query = new URLSearchParams({ type: this.type });
    for (const [name, value] of Object.entries({ test, hypotheses, given, compare: compare?.slice(0, 1) }))
      if (value && Object.keys(value).length) query.set(name, JSON.stringify(value));
    if (chosen.confirm.length) query.set("confirm", chosen.confirm.join(","));
    for (const name of ignored) query.set(`column.${name}`, "");
    for (const [field, name] of Object.entries(columns)) query.set(`column.${field}`, name);
    for (const [field, value] of Object.entries({ ...this.baseline(), ...set })) query.set(`set.${field}`, value);
    for (const [name, value] of Object.entries(picked(this.settings, FILE_OPTIONS))) query.set(name, value);
    return query;
  }

  /** Choices about columns that this file lacks would be refused, and have no list in which to mend them. */
  dropStrayChoices() {
    const { settings } = this;
    const has = (name) => chosen.table.columns.some((column) => column.name === name);
    settings.columns = Object.fromEntries(Object.entries(settings.columns).filter(([, name]) => has(name)));
    settings.pass_through = settings.pass_through.filter(has);
    for (const field of this.roles().values()) delete settings.set[field];
  }

  takeFittingType() {
    const { fits } = chosen.table;
    const size = (fit) => Object.keys(fit?.fields ?? {}).length;
    const isSettled = fits.some(({ type }) => type === this.type) || Object.keys(this.settings.columns).length > 0;
    if (!isSettled && size(fits[0]) > size(fits[1])) this.setType(fits[0].type);
    else this.onSettings?.(structuredClone(this.settings));
  }

  async run() {
    this.work?.abort();
    const { signal } = (this.work = new AbortController());
    const { file } = chosen;
    this.hasFailed = false;
    if (chosen.table) this.dropStrayChoices();
    this.draw();
    if (!file)
      return fill(this.result, el("p", { class: "hint" }, "Choose a file to see a Bayes factor for each of its rows."));
    this.pending(`Weighing the rows of ${file.name}…`);
    try {
      if (!chosen.table) await this.read(file, signal);
      signal.throwIfAborted();
      const query = this.query();
      const answer = await (await sendTable("v1/batch/preview", file, query, signal)).json();
      this.show(answer, file, query);
      this.onResult?.(answer);
    } catch (problem) {
      if (signal.aborted) return;
      this.hasFailed = true;
      this.settled(
        el(
          "div",
          { class: "file-problem", role: "alert" },
          messagesOf(problem).map((text) => el("p", {}, text)),
          this.offerToConfirm(problem.errors?.map(({ code }) => code)),
        ),
      );
      this.onProblem?.(problem);
    }
  }

  async read(file, signal) {
    if (chosen.isNew) {
      delete this.settings.sheet;
      if (!formatOf(file).isText) delete this.settings.encoding;
    }
    const table = await readTable(
      file,
      { header: true, rows: SAMPLE_ROWS, ...picked(this.settings, FILE_OPTIONS) },
      signal,
    );
    Object.assign(chosen, { table, sheets: table.read_as.sheets, isNew: false });
    this.dropStrayChoices();
    this.takeFittingType();
    this.draw();
  }

  // The form

  draw() {
    const { file, table } = chosen;
    const focused = this.inputs.contains(document.activeElement) && document.activeElement.id;
    const opened = [...this.form.querySelectorAll("details[open]")].map(({ id }) => id);
    const folded = (name, title, isOpen, content) =>
      el(
        "details",
        { id: `${ID}-${name}`, open: isOpen || opened.includes(`${ID}-${name}`) },
        el("summary", {}, title),
        content,
      );
    fill(
      this.source,
      el(
        "div",
        {},
        el("p", {}, file ? el("strong", {}, file.name) : "Drop a file here, with a result in each row."),
        el("p", { class: "hint" }, table ? readingSentence(table) : "CSV, TSV, Excel, SPSS, Stata, Parquet or Arrow."),
      ),
      fileButton(file ? "Choose again" : "Choose a file", chooseFile, { id: "file" }),
    );
    fill(
      this.form,
      this.typeList(),
      table && this.columnLists(),
      table &&
        folded(
          "set",
          "The same in every row",
          Object.keys({ ...this.baseline(), ...this.settings.set }).length > 0,
          this.constants((name) => name !== "design"),
        ),
      file && folded("reading", "Read it another way", table?.read_as.sheets.length > 1, this.readingLists()),
    );
    if (focused) document.getElementById(focused)?.focus();
  }

  typeList() {
    const fitting = chosen.table?.fits.map(({ type }) => type) ?? [];
    const choices = TYPES.map((type) => [type, titleOf(type) + (fitting.includes(type) ? " (fits the columns)" : "")]);
    const choose = (type) => {
      this.setType(type);
      if (mounted === this) this.run();
    };
    const others = fitting.slice(0, fitting.includes(this.type) ? fitting.indexOf(this.type) : undefined);
    const schema = schemaOf(this.type);
    const fields = fieldsOf(this.type);
    const forms = schema["x-forms"]?.map(({ required }) => required) ?? [
      schema.required.filter((name) => name !== "type"),
    ];
    const needs = forms
      .filter((names) => names.length && names.every((name) => fields.has(name)))
      .map((names) => new Intl.ListFormat("en-GB").format(names.map((name) => `“${fields.get(name).title ?? name}”`)));
    return el(
      "div",
      { class: "roles-part" },
      picker("Each row is", choices, this.type, choose, { id: `${ID}-type` }),
      !fitting.includes(this.type) &&
        needs.length > 0 &&
        el("p", { class: "hint" }, `It needs ${needs.join("; or ")}.`),
      others.length > 0 &&
        el(
          "div",
          { class: "grid-tools" },
          el("span", { class: "hint" }, "The columns suggest"),
          others.map((type) => button(titleOf(type), () => choose(type))),
        ),
    );
  }

  assign(name, role) {
    this.change((settings) => {
      settings.columns = Object.fromEntries(Object.entries(settings.columns).filter(([, each]) => each !== name));
      settings.pass_through = settings.pass_through.filter((each) => each !== name);
      if (role === IGNORE) settings.pass_through.push(name);
      else settings.columns[role] = name;
      delete settings.set[role];
    });
  }

  columnLists() {
    const [roles, fields] = [this.roles(), fieldsOf(this.type)];
    const choices = [[IGNORE, "Ignore"], ...[...fields].map(([name, { title }]) => [name, title ?? spaced(name)])];
    const line = ({ name, cells }) => {
      const role = roles.get(name);
      const list = picker(
        `Column ${name}`,
        role ? choices : [["", "Not used"], ...choices],
        role,
        (picked) => this.assign(name, picked),
        {
          id: `${ID}-column-${name}`,
          class: fields.has(role) && "in-use",
        },
      );
      const sample = el("span", { class: "hint" }, cells.map((cell) => cell ?? "blank").join(" · "));
      const meaning = fields.has(role) && el("span", { class: "hint" }, plain(fields.get(role).description));
      return el("li", {}, el("div", {}, el("strong", {}, name), sample), list.lastChild, meaning);
    };
    // The service knows a column only by a name of its own.
    const columns = chosen.table.columns.filter(({ name }) => !/\(column \d+\)$/.test(name));
    return el(
      "fieldset",
      {},
      el("legend", {}, "What each column holds"),
      el("ul", { class: "column-list" }, columns.map(line)),
      this.rivalForms(roles),
      this.constants((name) => name === "design"),
    );
  }

  /** Such as `t` beside `d`. A row with both is refused, since they may differ. */
  rivalForms(roles) {
    const columnOf = new Map([...roles].map(([name, role]) => [role, name]));
    const forms = (schemaOf(this.type)["x-forms"] ?? []).filter(
      ({ required }) => required.length && required.every((name) => columnOf.has(name)),
    );
    const takes = (form, name) => [...form.required, ...form.optional].includes(name);
    const rivals = (form) => forms.flatMap(({ required }) => required).filter((name) => !takes(form, name));
    if (!forms.length || forms.some((form) => !rivals(form).length)) return null;
    const use = (form) => () =>
      this.change((settings) => {
        for (const name of new Set(rivals(form))) {
          delete settings.columns[name];
          settings.pass_through.push(columnOf.get(name));
        }
      });
    const choices = forms.map((form) =>
      button(`Use ${form.required.map((name) => columnOf.get(name)).join(", ")}`, use(form)),
    );
    return el(
      "div",
      { class: "grid-chooser" },
      el("p", {}, "The columns give a result in more than one way. A row may use only one."),
      el("div", { class: "grid-tools" }, choices),
    );
  }

  constants(isWanted) {
    const [taken, baseline] = [[...this.roles().values()], this.baseline()];
    const control = ([name, { title = spaced(name), type, enum: words, "x-words": worded }]) => {
      const [id, value] = [`${ID}-set-${name}`, String(this.settings.set[name] ?? "")];
      const set = (text) => this.change(({ set }) => (text ? (set[name] = text) : delete set[name]));
      const label = name === "design" ? "Design of every row" : title;
      const options =
        type === "boolean"
          ? [
              ["true", "Yes"],
              ["false", "No"],
            ]
          : worded
            ? Object.entries(worded)
            : words?.map((word) => [word, spaced(word)]);
      if (options) return picker(label, [["", "Not stated"], ...options], value, set, { id });
      // The keyboard has yet to reach the next field when this one changes, and a redraw would lose its place.
      const onchange = ({ target }) => setTimeout(() => set(target.value.trim()));
      return el(
        "label",
        { class: "picker" },
        el("span", {}, label),
        el("input", { id, value, placeholder: baseline[name], onchange }),
      );
    };
    const fields = [...fieldsOf(this.type)].filter(([name]) => isWanted(name) && !taken.includes(name));
    return fields.length > 0 && el("div", { class: "pickers" }, fields.map(control));
  }

  readingLists() {
    const onChange = (options) =>
      this.change((settings) => {
        for (const name of FILE_OPTIONS) settings[name] = options[name];
        chosen.table = null;
      });
    const options = picked(this.settings, FILE_OPTIONS);
    return readingChoices({
      id: ID,
      source: chosen.file,
      options,
      sheets: chosen.sheets,
      wanted: ["decimal", "encoding"],
      onChange,
    });
  }

  // The answer

  pending(text) {
    const cancel = () => {
      this.work.abort();
      this.settled(
        el(
          "p",
          { class: "hint" },
          "Cancelled. ",
          button("Try again", () => this.run(), { class: "grid-link" }),
        ),
      );
    };
    this.element.setAttribute("aria-busy", "true");
    const old = this.result.querySelector(".file-answer");
    old?.setAttribute("inert", "");
    fill(this.result, el("p", { class: "hint" }, `${text} `, button("Cancel", cancel, { class: "grid-link" })), old);
  }

  settled(...content) {
    this.element.removeAttribute("aria-busy");
    fill(this.result, content);
  }

  show(answer, file, query) {
    const { stem, answerEnding } = formatOf(file);
    const name = `${stem}-evidence${answerEnding}`;
    const status = el(
      "span",
      { class: "hint", role: "status" },
      `All ${counted(answer.rows, "row")}, at full precision.`,
    );
    const download = async ({ target }) => {
      target.disabled = true;
      try {
        save(await (await sendTable("v1/batch", file, query)).blob(), name);
      } catch (problem) {
        fill(status, el("span", { class: "grid-alarm" }, `Nothing was saved. ${messagesOf(problem).join(" ")}`));
      }
      target.disabled = false;
    };
    const shared = [
      Object.keys(this.baseline()).length > 0 && "the baseline",
      query.has("given") && "the earlier data",
    ].filter(Boolean);
    const { numerator, denominator } = answer.comparison;
    const detail = `Each row weighs ${numerator} against ${denominator}${shared.length ? `, with ${shared.join(" and ")} on this page` : ""}. A factor between 1/3.2 and 3.2 says little.`;
    const hasResults = answer.rows > answer.failed;
    this.settled(
      el(
        "div",
        { class: "file-answer" },
        el(
          "div",
          {},
          el("p", { id: "file-summary" }, answer.summary),
          hasResults && el("p", { class: "hint" }, detail),
        ),
        hasResults && verdictTable(answer),
        hasResults &&
          el(
            "div",
            { class: "grid-tools" },
            button(`Download ${name}`, download, { class: "primary", id: "download" }),
            status,
          ),
        this.offerToConfirm(answer.bad_rows.map((row) => row.problem_code)),
        rowTables(answer),
        hasResults && batchSnippets(file, name, query),
      ),
    );
  }
}
