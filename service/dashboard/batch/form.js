// A file with a result in each row: its type, what each column holds, and how it is read.

import { shown } from "../core/answers.js";
import { button, el, hint, picker, select, switcher } from "../core/dom.js";
import { inTurn, put, unlessEmpty } from "../core/json.js";
import { Place } from "../core/place.js";
import { edit } from "../core/store.js";
import { fold, typed } from "../inputs/controls.js";
import { dataKind, formsOf } from "../spec.js";
import { chooseType } from "../state/state.js";
import { fileButton, readingChoices, readingSentence, takesDrops } from "../tables/reading.js";
import { plain, spaced } from "../words.js";
import {
  assign,
  baselineOf,
  chooseFile,
  fieldsOf,
  hasFile,
  IGNORE,
  rolesOf,
  sampleOf,
  settingsOf,
  typeOf,
  TYPES,
} from "./question.js";

const ID = "results-file";
const YES_OR_NO = { true: "Yes", false: "No" };

const titleOf = (type) => dataKind(type).title;
const takeFile = (source) => edit(chooseFile(source));

function dropZone(state, table) {
  const name = state.file?.source?.name;
  const title = hasFile(state)
    ? el("strong", {}, name)
    : name
      ? `Choose the file ${name}. The settings here are for it alone.`
      : "Drop a file here, with a result in each row.";
  return el(
    "div",
    { class: "drop-zone" },
    el(
      "div",
      {},
      el("p", {}, title),
      hint(table ? readingSentence(table) : "CSV, TSV, Excel, SPSS, Stata, Parquet or Arrow."),
    ),
    fileButton(hasFile(state) ? "Choose again" : "Choose a file", takeFile, "file"),
  );
}

function typeList(current, table) {
  const fitting = table?.fits.map(({ type }) => type) ?? [];
  const choices = TYPES.map((type) => [type, titleOf(type) + (fitting.includes(type) ? " (fits the columns)" : "")]);
  const choose = (type) => edit(chooseType(type));
  const others = fitting.slice(0, fitting.includes(current) ? fitting.indexOf(current) : undefined);
  const [schema, fields] = [dataKind(current), fieldsOf(current)];
  const forms = schema["x-forms"]?.map(({ required }) => required) ?? [
    schema.required.filter((name) => name !== "type"),
  ];
  const needs = forms
    .filter((names) => names.length && names.every((name) => fields.has(name)))
    .map((names) => new Intl.ListFormat("en-GB").format(names.map((name) => `“${fields.get(name).title ?? name}”`)));
  const offers = others.map((type) => button(titleOf(type), () => choose(type)));
  return el(
    "div",
    { class: "roles-part" },
    picker("Each row is", choices, current, choose, { id: `${ID}-type` }),
    !fitting.includes(current) && needs.length > 0 && hint(`It needs ${needs.join("; or ")}.`),
    offers.length > 0 &&
      el("div", { class: "grid-tools" }, el("span", { class: "hint" }, "The columns suggest"), offers),
  );
}

/** Such as `t` beside `d`. A row with both is refused, since they may differ. */
function rivalForms(type, roles) {
  const columnOf = new Map([...roles].map(([name, role]) => [role, name]));
  const forms = formsOf(dataKind(type)).filter(
    ({ required }) => required.length && required.every((name) => columnOf.has(name)),
  );
  const takes = (form, name) => [...form.required, ...form.optional].includes(name);
  const rivals = (form) => forms.flatMap(({ required }) => required).filter((name) => !takes(form, name));
  if (!forms.length || forms.some((form) => !rivals(form).length)) return null;
  const use = (form) => () => edit(inTurn(...rivals(form).map((name) => assign(columnOf.get(name), IGNORE))));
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

/** Fields for what is the same in every row. */
function constants(state, isWanted) {
  const [taken, baseline] = [[...rolesOf(state).values()], baselineOf(state)];
  const control = ([name, { title = spaced(name), type, enum: words, "x-words": worded }]) => {
    const place = new Place(state, ["options", state.tab, "set", name], `${ID}-set-${name}`);
    const options =
      type === "boolean" || worded ? Object.entries(worded ?? YES_OR_NO) : words?.map((word) => [word, spaced(word)]);
    if (!options)
      return typed(
        place,
        { title, type },
        { parse: type === "string" ? (text) => text.trim() || undefined : undefined, placeholder: baseline[name] },
      );
    const label = name === "design" ? "Design of every row" : title;
    return picker(
      label,
      [["", "Not stated"], ...options],
      String(place.value ?? ""),
      (value) => place.set(value || undefined),
      { id: place.pointer },
    );
  };
  const fields = [...fieldsOf(typeOf(state))].filter(([name]) => isWanted(name) && !taken.includes(name));
  return fields.length > 0 && el("div", { class: "pickers" }, fields.map(control));
}

function columnLists(state, table) {
  const [roles, fields] = [rolesOf(state), fieldsOf(typeOf(state))];
  const choices = [[IGNORE, "Ignore"], ...[...fields].map(([name, { title }]) => [name, title ?? spaced(name)])];
  const line = ({ name, cells }) => {
    const role = roles.get(name);
    const attributes = {
      id: `${ID}-column-${name}`,
      "aria-label": `Column ${name}`,
      class: fields.has(role) && "in-use",
    };
    return el(
      "li",
      {},
      el(
        "div",
        {},
        el("strong", {}, name),
        el("span", { class: "hint" }, cells.map((cell) => cell ?? "blank").join(" · ")),
      ),
      select(role ? choices : [["", "Not used"], ...choices], role, (next) => edit(assign(name, next)), attributes),
      fields.has(role) && el("span", { class: "hint" }, plain(fields.get(role).description)),
    );
  };
  // The service knows a column only by a name of its own.
  const columns = table.columns.filter(({ name }) => !/\(column \d+\)$/.test(name));
  return el(
    "fieldset",
    {},
    el("legend", {}, "What each column holds"),
    el("ul", { class: "column-list" }, columns.map(line)),
    rivalForms(typeOf(state), roles),
    constants(state, (name) => name === "design"),
  );
}

function reading(state, table) {
  const { source, options } = state.file;
  const sheets = table?.read_as.sheets ?? [];
  const onChange = (next) => edit(put(["file", "options"], next));
  const lists = readingChoices({ id: ID, source, options, sheets, wanted: ["decimal", "encoding"], onChange });
  return fold(state, `${ID}-reading`, "Read it another way", lists, {
    isOpen: sheets.length > 1 || Boolean(unlessEmpty(options)),
  });
}

/** Under "A result from a paper". */
export const paperSwitch = (state) =>
  state.request.data.type === "reported" &&
  switcher(
    "paper",
    "How many results",
    [
      ["evidence", "One result"],
      ["text", "A Results section"],
    ],
    state.tab === "text" ? "text" : "evidence",
    (tab) => edit(put(["tab"], tab)),
  );

export function textForm(state) {
  const place = new Place(state, ["options", "text", "text"], "results-text");
  const about = { title: "Text", description: "Each t, z, F, r, χ² and ratio in it gets a row." };
  const options = {
    parse: (text) => text || undefined,
    rows: 12,
    size: "wide",
    placeholder: "Paste a Results section here.",
  };
  const isOpen = Boolean(unlessEmpty(settingsOf(state).set));
  return [
    el("h2", {}, "Data"),
    el(
      "div",
      { class: "stack results-file" },
      paperSwitch(state),
      typed(place, about, options),
      fold(
        state,
        "results-text-set",
        "The same for every result",
        constants(state, (name) => name !== "text"),
        { isOpen },
      ),
    ),
  ];
}

export function fileForm(state) {
  const table = shown(sampleOf(state)).value;
  const isOnTop = table?.read_as.sheets.length > 1;
  const isOpen = Boolean(unlessEmpty({ ...baselineOf(state), ...settingsOf(state).set }));
  return [
    el("h2", {}, "File"),
    el(
      "div",
      { class: "results-file", ...takesDrops(takeFile) },
      dropZone(state, table),
      el(
        "div",
        { class: "roles" },
        hasFile(state) && isOnTop && reading(state, table),
        typeList(typeOf(state), table),
        table && columnLists(state, table),
        table &&
          fold(
            state,
            `${ID}-set`,
            "The same in every row",
            constants(state, (name) => name !== "design"),
            { isOpen },
          ),
        hasFile(state) && !isOnTop && reading(state, table),
      ),
    ),
  ];
}
