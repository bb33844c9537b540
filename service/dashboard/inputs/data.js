// The data: what the user has, which test it is for, the form that it takes, and that form's fields.

import { askForm } from "../ask/form.js";
import { paperSwitch } from "../batch/form.js";
import { button, el, select, switcher } from "../core/dom.js";
import { inTurn, listOf, merged, update } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { edit } from "../core/store.js";
import { dataKind, examples, formsOf, named, resolve, startOf, variantsOf } from "../spec.js";
import { formAt, testedType } from "../state/evidence.js";
import { chooseForm, chooseStart, chooseType, currentStart, showExample, typesAt } from "../state/state.js";
import { usesTable } from "../state/table.js";
import { columnOf, columnsTable, matrixTable, namedTable, observationsTable, rowsTable } from "../tables/grids.js";
import { asOptions, chosen, group, nameList, remover } from "./controls.js";
import { fields, list } from "./form.js";
import { metaFields } from "../meta/form.js";

const STARTS = [
  ["observations", "A table of observations", "Paste or drop your raw data"],
  ["summary", "Summary numbers", "Means, counts, a t or an r"],
  ["paper", "A result from a paper", "Such as t(38) = 2.1"],
  ["file", "A file of many results", "A Bayes factor for each row"],
];
const SIDE_BY_SIDE = [
  ["x", "y"],
  ["labels", "counts", "expected"],
];

export function starts(state) {
  const cards = STARTS.map(([start, title, text]) =>
    button([el("strong", {}, title), el("span", {}, text)], () => edit(chooseStart(start)), {
      id: `start-${start}`,
      "aria-pressed": String(start === currentStart(state)),
    }),
  );
  return el("nav", { id: "starts", "aria-label": "What do you have?" }, cards);
}

export function exampleList() {
  const options = [...examples].map(([title, { data }]) => [title, title, dataKind(data.type)["x-purpose"]]);
  const choose = (title) => title && edit(showExample(examples.get(title)));
  return select([[undefined, "Examples"], ...options], undefined, choose, { id: "example", "aria-label": "Examples" });
}

function typeOptions(types) {
  const purposes = [...new Set(["t_test", "correlation", ...types].map((type) => dataKind(type)["x-purpose"]))];
  return types
    .map((type) => [type, dataKind(type).title, dataKind(type)["x-purpose"]])
    .toSorted((a, b) => purposes.indexOf(a[2]) - purposes.indexOf(b[2]));
}

/** A form is told from its fields, and must stay when an edit empties them. */
const inForm = (place, form) => place.wrapped((change) => inTurn(change, place.putDraft("form", form)));

function cells(place, schema) {
  const factors = listOf(place.parent.value.factors).map((key) => ({ key, label: key, type: "text" }));
  const statistics = Object.entries(resolve(schema.items).properties).map((entry) => columnOf(...entry));
  return rowsTable(place, schema, [...factors, ...statistics], "cell");
}

function factorNames(place, schema) {
  const moved = (cell, old, name) => merged(cell, { [old]: undefined, ...(name && { [name]: cell[old] }) });
  const follow = (old, name) =>
    update(place.parent.within("cells").path, (all) => all?.map((cell) => moved(cell, old, name)));
  return nameList(place, schema, { noun: "factor", reserved: Object.keys(named("CellStatistics").properties), follow });
}

function variableNames(place, schema) {
  const follow = (old, name) =>
    update(place.parent.within("outcome").path, (outcome) => (outcome === old ? name : outcome));
  return nameList(place, schema, { noun: "variable", follow });
}

function pooledStudies(place, schema) {
  const type = listOf(place.value)[0]?.type ?? "t_test";
  const choose = (next) =>
    place.edit(
      place.parent.swap(["studies"], `studies of ${type}`, `studies of ${next}`, { studies: [{ type: next }] }),
    );
  const types = typeOptions(variantsOf(resolve(schema.items)));
  return [
    chosen({ pointer: `${place.pointer}-type`, value: type }, { title: "Each study is" }, types, {
      choose,
      size: "wide",
    }),
    list(
      place,
      { ...schema, description: "" },
      { noun: "study", required: true, first: () => ({ type }), item: innerData },
    ),
  ];
}

const objectRows = (noun) => (place, schema) =>
  rowsTable(
    place,
    schema,
    Object.entries(resolve(schema.items).properties).map((entry) => columnOf(...entry)),
    noun,
  );

/** Fields that are more than a number or a choice, by type. */
const OWN_CONTROLS = {
  anova: { factors: { draw: factorNames }, cells: { draw: cells } },
  anova_table: {
    factors: { noun: "factor", pinned: ["within"] },
    sums_of_squares: { draw: (place, schema) => namedTable(place, schema, "Term or error stratum", "Sum of squares") },
  },
  contingency: { table: { draw: matrixTable }, sampling: { size: "wide" } },
  mann_whitney: { counts: { draw: matrixTable } },
  pooled: { studies: { draw: pooledStudies } },
  proportions: { arms: { draw: objectRows("arm") } },
  regression_matrix: {
    variables: { draw: variableNames },
    correlations: { draw: matrixTable },
    outcome: { draw: (place, schema) => chosen(place, schema, asOptions(listOf(place.parent.value.variables))) },
  },
  two_proportions: { measure: { size: "wide" } },
  reported: { text: { size: "wide" } },
};

/** Which of a t test's switches go with which form and design. */
function tTestOffers(data, form) {
  const isOneGroup = ["one_sample", "paired", "within"].includes(data.design) || form === "mean";
  const among = { mean: ["one_sample", "paired"], means: ["two_groups"] }[form];
  const refused = [
    "paired",
    form !== "t" && "sign_known",
    (isOneGroup || !["means", "raw"].includes(form)) && "variances",
    isOneGroup && "n2",
  ];
  const n1 = isOneGroup ? { title: "Sample size", description: "The number of subjects, or of pairs." } : {};
  return {
    refused,
    each: {
      design: {
        among,
        size: "wide",
        blank: form === "raw" ? "Two groups, or one sample if there is one column" : "What the sizes show",
        description: "",
      },
      n1,
    },
  };
}

/** `elsewhere` are fields that the caller draws. */
function dataFields(place, formName, elsewhere = []) {
  const data = place.value;
  if (data.type === "meta_analysis") return metaFields(place);
  const schema = dataKind(data.type);
  const form = formsOf(schema).find(({ name }) => name === formName) ?? { required: [], optional: [] };
  const inForms = formsOf(schema).flatMap(({ required, optional }) => [...required, ...optional]);
  const { refused = [], each } = data.type === "t_test" ? tTestOffers(data, formName) : {};
  if (data.measure === "risk_difference") refused.push("baseline_mean", "baseline_sd");
  const only = [
    "text",
    "design",
    ...form.required,
    ...Object.keys(schema.properties).filter((key) => form.optional.includes(key) || !inForms.includes(key)),
  ].filter((key) => key in schema.properties && ![...refused, ...elsewhere].includes(key));
  if (formName === "means" && data.type === "t_test") only.unshift("mean1", "mean2", "sd1", "sd2", "n1", "n2");
  const drawn = SIDE_BY_SIDE.find((keys) => keys.every((key) => only.includes(key))) ?? [];
  const description = drawn.includes("x")
    ? "A blank is left out, with its pair if it has one."
    : "A row for each category. With no expected values, H0 is equal proportions.";
  const lone = form.required.length === 1 && { [form.required[0]]: { size: "wide" } };
  const pinned = [
    ...form.required,
    "design",
    "measure",
    "exposure",
    "estimate",
    ...(data.type === "reported" ? [] : ["n1", "n2"]),
  ];
  return el(
    "div",
    { class: "stack" },
    drawn.length > 0 &&
      columnsTable(
        place,
        { description },
        drawn.map((key) => columnOf(key, schema.properties[key])),
      ),
    fields(place, schema, {
      only,
      drawn: [...drawn, ...elsewhere],
      pinned: [...pinned, "sd1", "sd2"],
      each: { ...lone, ...OWN_CONTROLS[data.type], ...each },
    }),
  );
}

function fromTable(place) {
  const questions = askForm(place, () => dataFields(place, "raw", ["x", "y"]));
  return el("div", { class: "observations", "data-pointer": "/data" }, observationsTable(place), questions);
}

/** Data within the request, such as one of several studies. */
export function innerData(place) {
  const data = place.value;
  const schema = dataKind(data.type);
  const forms = formsOf(schema);
  const form = formAt(place, schema);
  const choose = (name) => {
    const keys = Object.keys(schema.properties).filter((key) => key !== "type");
    place.edit(inTurn(place.swap(keys, `${data.type} ${form}`, `${data.type} ${name}`), place.putDraft("form", name)));
  };
  const options = forms.map(({ name, title }) => [name, title]);
  return el(
    "div",
    { class: "stack" },
    forms.length > 0 &&
      chosen({ pointer: `${place.pointer}-form`, value: form }, { title: "Given as" }, options, { choose }),
    dataFields(inForm(place, form), form),
  );
}

export function earlierData(state) {
  const { request, form } = state;
  const place = requestPlace(state).within("given");
  const takesGiven = variantsOf(named("EarlierData")).includes(testedType(state)) && form !== "p";
  const toggle = (from, to, first) => () => edit(place.parent.swap(["given"], from, to, first));
  const type = request.data.studies?.[0]?.type ?? request.data.type;
  if (!request.given)
    return (
      takesGiven &&
      button("Add earlier data", toggle("no given", "given", { given: { type } }), { class: "quiet", id: "/given-add" })
    );
  const schema = {
    title: "Earlier data",
    description: "From an independent study. The hypotheses learn from them first.",
  };
  return group(
    place,
    schema,
    el("div", { class: "item" }, innerData(place), remover("earlier data", toggle("given", "no given"))),
  );
}

export function dataCard(state) {
  const [place, start] = [requestPlace(state).within("data"), currentStart(state)];
  if (usesTable(state)) return [el("h2", {}, "Data"), fromTable(place), earlierData(state)];
  const { type } = place.value;
  const schema = dataKind(type);
  const forms = formsOf(schema)
    .filter(({ name }) => startOf(type, name) === start)
    .map(({ name, title }) => [name, title]);
  const about = { title: "Analysis", description: schema.description };
  return [
    el("h2", {}, "Data"),
    el(
      "div",
      { class: "stack", "data-pointer": "/data" },
      chosen(place.within("type"), about, typeOptions(typesAt(start)), { choose: (next) => edit(chooseType(next)) }),
      forms.length > 1 && switcher("form", "The form of the data", forms, state.form, (name) => edit(chooseForm(name))),
      paperSwitch(state),
      dataFields(place, state.form),
    ),
    earlierData(state),
  ];
}
