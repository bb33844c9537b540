// A meta-analysis's own controls.

import { inTurn, listOf } from "../core/json.js";
import { dataKind, formsOf, resolve } from "../spec.js";
import { formAt } from "../state/evidence.js";
import { columnOf, rowsTable } from "../tables/grids.js";
import { chosen } from "./controls.js";
import { fields } from "./form.js";

const inForm = (place, form) => place.wrapped((change) => inTurn(change, place.putDraft("form", form)));

function metaStudies(place, schema) {
  const study = resolve(schema.items);
  const rows = listOf(place.value);
  const form = formAt(place, study, rows[0] ?? {});
  const keys = new Set([
    "label",
    ...formsOf(study).find(({ name }) => name === form).required,
    ...rows.flatMap(Object.keys),
  ]);
  const choose = (name) => {
    const measure = { r: "fisher_z", d: "smd" }[name] ?? place.parent.value.measure;
    const swap = place.parent.swap(["studies", "measure"], `studies as ${form}`, `studies as ${name}`, {
      studies: [],
      measure,
    });
    place.edit(inTurn(swap, place.putDraft("form", name)));
  };
  const columns = [...keys].filter((key) => key in study.properties).map((key) => columnOf(key, study.properties[key]));
  return [
    chosen(
      { pointer: `${place.pointer}-form`, value: form },
      { title: "Each study gives" },
      formsOf(study).map(({ name, title }) => [name, title]),
      { choose, size: "wide" },
    ),
    rowsTable(inForm(place, form), schema, columns, "study"),
  ];
}

export const metaFields = (place) =>
  fields(place, dataKind("meta_analysis"), {
    pinned: ["measure"],
    each: { studies: { draw: metaStudies }, measure: { size: "wide" } },
  });
