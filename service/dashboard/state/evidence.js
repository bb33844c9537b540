// The request for the evidence, on which every other depends, and what its answer tells the forms.

import { answerTo, shown } from "../core/answers.js";
import { listOf, memo, merged, unlessEmpty } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { dataKind, formOf, formsOf } from "../spec.js";
import { rowsInUse } from "../tables/sheet.js";
import { dataOf, tableOf, trimmed, usesTable } from "./table.js";

export const ANSWERS = "your answers to the questions under the table";

export const evidenceRequest = memo((state) => {
  const { given, test } = state.request;
  return merged(state.request, { data: dataOf(state), given: trimmed(given), test: unlessEmpty(test) });
});

/** The form that was picked for data within the request, as long as their `fields` all belong to it. */
export function pickedForm(place, schema, fields = place.value) {
  const fieldsOf = ({ required, optional }) => [...required, ...optional];
  const given = formsOf(schema)
    .flatMap(fieldsOf)
    .filter((key) => fields[key] != null);
  const fits = (name) =>
    formsOf(schema).some((form) => form.name === name && given.every((key) => fieldsOf(form).includes(key)));
  return place.draft("form", fits, true);
}

export const formAt = (place, schema, fields = place.value) =>
  pickedForm(place, schema, fields) ?? formOf(schema, fields)?.name;

function lacking(data, formName) {
  const schema = dataKind(data.type);
  const { required = [] } = formsOf(schema).find(({ name }) => name === formName) ?? {};
  return required.filter((key) => listOf(data[key]).length === 0).map((key) => schema.properties[key].title);
}

function lackingInTable({ formula, table, x }, stated, hasRows) {
  if (stated.x != null && formula == null) return x ? [] : [`values in “${stated.x}”`];
  if (!hasRows) return ["a table"];
  return formula && table ? [] : [ANSWERS];
}

/** The labels of what the chosen forms still need. Sent without it, the data could be read as another form. */
export const missingFields = memo((state) => {
  const [data, given] = ["data", "given"].map((key) => requestPlace(state).within(key));
  const studies = (place) => listOf(place.value?.studies).map((_, at) => place.within("studies").within(at));
  const inner = [given, ...studies(data), ...studies(given)].filter(({ value }) => dataKind(value?.type));
  const labels = [
    usesTable(state)
      ? lackingInTable(dataOf(state), data.value, rowsInUse(tableOf(state)).length > 0)
      : lacking(data.value, state.form),
    ...inner.map((place) => lacking(place.value, pickedForm(place, dataKind(place.value.type)))),
  ];
  return [...new Set(labels.flat())];
});

/** A result with neither a value nor a problem means that there is nothing to ask yet. */
export function evidenceOf(state) {
  if (state.unopened || missingFields(state).length) return {};
  return answerTo(`evidence of ${state.request.data.type}`, { path: "v1/evidence", body: evidenceRequest(state) });
}

/** For lists and labels. While `isPending` it is the earlier answer, so that they do not flicker. */
export function knownOf(state) {
  // Many reported results are of many types, so the single one, which is hidden, says nothing about them.
  const isHidden = state.request.data.type === "reported" && ["text", "batch"].includes(state.tab);
  const result = isHidden ? {} : evidenceOf(state);
  const answer = shown(result).value;
  return { answer, hypotheses: answer?.hypotheses ?? [], isPending: result.isPending };
}

/** A reported result is tested as the type that it was read into. */
export function testedType(state) {
  const { type } = state.request.data;
  return (type === "reported" && knownOf(state).answer?.data.type) || type;
}
