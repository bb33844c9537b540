// A meta-analysis's form: what its studies give, their grid, and the moderators and clusters among its columns.

import { checkbox, el, nameInput } from "../core/dom.js";
import { inTurn, listOf, merged, put, unlessEmpty, update } from "../core/json.js";
import { chosen, group } from "../inputs/controls.js";
import { field, fields } from "../inputs/form.js";
import { dataKind } from "../spec.js";
import { isExample } from "../state/state.js";
import { framed } from "../tables/grids.js";
import { namesOf, withColumn } from "../tables/sheet.js";
import { readExtraction } from "./extraction.js";
import { blankSheet, formIn, FORMS, furtherColumn, sheetAt, withSheet } from "./studies.js";

const SCHEMA = dataKind("meta_analysis");
/** Forms that can give only one measure. */
const MEASURE_OF = { r: "fisher_z", d: "smd" };
const ROLES = [
  ["factors", "Levels, with an effect of each"],
  ["covariates", "Amounts, with one slope"],
];

const write = (place, sheet) =>
  inTurn(
    update(place.path, (data) => withSheet(data, sheet)),
    place.within("studies").putDraft("sheet", sheet),
  );

function formPicker(place, sheet) {
  const form = formIn(sheet)?.name ?? "several";
  const choose = (name) => {
    const measure = MEASURE_OF[name] ?? (form in MEASURE_OF ? undefined : place.value.measure);
    const next = place.recall(`sheet ${name}`) ?? blankSheet(FORMS.find((each) => each.name === name));
    const swap = place.swap(["measure", "factors", "covariates", "levels"], form, name, { measure });
    place.edit(inTurn(place.shelve(`sheet ${form}`, sheet), swap, write(place, next)));
  };
  const hasSeveral = form === "several" || place.recall("sheet several");
  return chosen(
    { pointer: `${place.pointer}/studies-form`, value: form },
    { title: "Each study gives" },
    [...FORMS.map(({ name, title }) => [name, title]), ...(hasSeveral ? [["several", "One of several forms"]] : [])],
    { choose, size: "wide" },
  );
}

function studiesGrid(place, sheet) {
  const read = (...about) => {
    const found = readExtraction(...about);
    // An example's side of publication bias is about its own studies.
    const bias = isExample(place.state) && place.within("publication_bias").put(undefined);
    const measure = update(place.path, (data) => merged(data, found.fields));
    // The user has just chosen the measure, so it is no leftover even if the example had the same.
    const chosenMeasure = place.state.example && put(["example", "data", "measure"], undefined);
    return found && { ...found, change: inTurn(bias, measure, chosenMeasure) };
  };
  const own = place.within("studies");
  const grid = {
    id: own.pointer,
    kind: "fixed",
    noun: "study",
    sheet,
    blank: { columns: sheet.columns, rows: [] },
    write: (next) => write(place, next),
    edit: (change, typedIn) => place.edit(change, typedIn),
    read,
  };
  const at = (key) =>
    key === "cluster" ? sheet.columns.findIndex((each) => each.isCluster) : namesOf(sheet).indexOf(key);
  const about = {
    title: "Studies",
    description: "Drop or paste a whole extraction sheet, with its headers as they are.",
  };
  return framed(own, about, grid, ([row, key]) => [row, at(key)]);
}

function roleOf(place, name) {
  const role = ROLES.map(([key]) => key).find((key) => listOf(place.value[key]).includes(name));
  const choose = (next) => {
    const stated = (key) =>
      unlessEmpty([...listOf(place.value[key]).filter((each) => each !== name), ...(key === next ? [name] : [])]);
    const levels = unlessEmpty(merged(place.value.levels, { [name]: undefined }));
    place.set(merged(place.value, { factors: stated("factors"), covariates: stated("covariates"), levels }));
  };
  return chosen({ pointer: `${place.pointer}/role-${name}`, value: role }, { title: `“${name}” has` }, ROLES, {
    blank: "What its values suggest",
    choose,
  });
}

function moderators(place, sheet) {
  const own = place.within("moderators");
  const set = (at, column) => place.edit(write(place, withColumn(sheet, at, column)));
  const box = (column, at) =>
    column.isFurther &&
    checkbox(`${own.pointer}-${at}`, column.label, Boolean(column.isModerator), (isModerator) =>
      set(at, { ...column, isModerator }),
    );
  const add = (name) => set(sheet.columns.length, furtherColumn(name, sheet.columns));
  return group(
    own,
    { title: "Moderators", description: "Columns that may explain why the studies' effects differ." },
    el(
      "div",
      { class: "stack" },
      el("div", { class: "ticks" }, sheet.columns.map(box)),
      el(
        "div",
        { class: "fields" },
        listOf(own.value).map((name) => roleOf(place, name)),
      ),
      nameInput("", add, {
        id: `${own.pointer}-new`,
        placeholder: "Name a new column, and press Enter",
        "aria-label": "New column",
      }),
    ),
  );
}

function clusters(place, sheet) {
  const choose = (key) => {
    const columns = sheet.columns.map((each) => ({ ...each, isCluster: each.key === key }));
    place.edit(write(place, withColumn({ ...sheet, columns }, 0, columns[0])));
  };
  return chosen(
    { pointer: `${place.pointer}/cluster`, value: sheet.columns.find((each) => each.isCluster)?.key },
    { title: "Clusters", description: "The column that says which estimates share a paper or a lab." },
    sheet.columns.filter(({ key, isFurther }) => isFurther || key === "label").map(({ key, label }) => [key, label]),
    { blank: "None: all are independent", choose, size: "wide" },
  );
}

export function metaFields(place) {
  const sheet = sheetAt(place);
  const { measure, publication_bias: bias } = SCHEMA.properties;
  return el(
    "div",
    { class: "stack" },
    formPicker(place, sheet),
    studiesGrid(place, sheet),
    field(place.within("measure"), measure, { blank: "Another, whose unit you give under Hypotheses" }),
    moderators(place, sheet),
    clusters(place, sheet),
    field(place.within("publication_bias"), bias, { blank: "Not allowed for" }),
    fields(place, SCHEMA, {
      only: ["missing"],
      drawn: ["studies", "measure", "moderators", "publication_bias", "factors", "covariates"],
    }),
  );
}
