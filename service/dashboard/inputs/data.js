// The data: what the user has, which test it is for, the form that it takes, and that form's fields.

import { asOptions, chosen, group, listOf, nameList, Place, remover, select } from "./controls.js";
import { button, byId, el, fill, switcher } from "../dom.js";
import { fields, list } from "./form.js";
import { columnOf, columnsTable, matrixTable, namedTable, rowsTable } from "./grids.js";
import { observationsForm } from "./observations.js";
import { dataKind, examples, formOf, formsOf, named, needsFormula, resolve, startOf, variantsOf } from "../spec.js";
import {
  chooseForm,
  chooseStart,
  chooseType,
  currentStart,
  shelfLabel,
  showExample,
  swap,
  testedType,
  typesAt,
  work,
} from "../state/state.js";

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
/** The form picked for each study within the data, while it has too few fields to show it. */
const pickedForms = new WeakMap();

const then = (changed, step) => (value) => {
  step(value);
  changed(true);
};

export function drawStarts(changed) {
  const cards = STARTS.map(([start, title, text]) =>
    button([el("strong", {}, title), el("span", {}, text)], () => then(changed, chooseStart)(start), {
      id: `start-${start}`,
      "aria-pressed": String(start === currentStart()),
    }),
  );
  fill(byId("starts"), cards);
  const options = [...examples].map(([title, { data }]) => [title, title, dataKind(data.type)["x-purpose"]]);
  const choose = then(changed, (title) => showExample(examples.get(title)));
  fill(
    byId("examples"),
    select([[undefined, "Examples"], ...options], undefined, choose, { id: "example", "aria-label": "Examples" }),
  );
}

function typeOptions(types) {
  const purposes = [...new Set(["t_test", "correlation", ...types].map((type) => dataKind(type)["x-purpose"]))];
  return types
    .map((type) => [type, dataKind(type).title, dataKind(type)["x-purpose"]])
    .toSorted((a, b) => purposes.indexOf(a[2]) - purposes.indexOf(b[2]));
}

function cells(place, schema) {
  const factors = listOf(place.owner.factors).map((key) => ({ key, label: key, type: "text" }));
  const statistics = Object.entries(resolve(schema.items).properties).map((entry) => columnOf(...entry));
  return rowsTable(place, schema, [...factors, ...statistics], "cell");
}

function factorNames(place, schema) {
  const rows = () => listOf(place.owner.cells);
  const onRemove = (name) => rows().forEach((cell) => delete cell[name]);
  const onRename = (name, next) => {
    if (next in named("CellStatistics").properties) return false;
    for (const cell of rows()) cell[next] = cell[name];
    onRemove(name);
  };
  return nameList(place, schema, { noun: "factor", onRename, onRemove });
}

function variableNames(place, schema) {
  const onRename = (name, next) => {
    if (place.owner.outcome === name) place.owner.outcome = next;
  };
  return nameList(place, schema, { noun: "variable", onRename });
}

function metaStudies(place, schema) {
  const study = resolve(schema.items);
  const rows = listOf(place.value);
  const form = pickedForms.get(place.owner) ?? formOf(study, rows[0] ?? {}).name;
  const keys = new Set([
    "label",
    ...formsOf(study).find(({ name }) => name === form).required,
    ...rows.flatMap(Object.keys),
  ]);
  const choose = (name) => {
    pickedForms.set(place.owner, name);
    const measure = { r: "fisher_z", d: "smd" }[name] ?? place.owner.measure;
    swap(place.owner, ["studies", "measure"], `studies as ${form}`, `studies as ${name}`, { studies: [], measure });
    place.changed(true);
  };
  const columns = [...keys].filter((key) => key in study.properties).map((key) => columnOf(key, study.properties[key]));
  return [
    chosen(
      { pointer: `${place.pointer}-form`, value: form },
      { title: "Each study gives" },
      formsOf(study).map(({ name, title }) => [name, title]),
      { choose, size: "wide" },
    ),
    rowsTable(place, schema, columns, "study"),
  ];
}

function pooledStudies(place, schema) {
  const type = listOf(place.value)[0]?.type ?? "t_test";
  const choose = (next) => {
    swap(place.owner, ["studies"], `studies of ${type}`, `studies of ${next}`, { studies: [{ type: next }] });
    place.changed(true);
  };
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
  meta_analysis: { studies: { draw: metaStudies }, measure: { size: "wide" } },
  pooled: { studies: { draw: pooledStudies } },
  proportions: { arms: { draw: objectRows("arm") } },
  regression_matrix: {
    variables: { draw: variableNames },
    correlations: { draw: matrixTable },
    outcome: { draw: (place, schema) => chosen(place, schema, asOptions(listOf(place.owner.variables))) },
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

function dataFields(place, formName) {
  const data = place.value;
  const schema = dataKind(data.type);
  if (needsFormula(data.type)) return observations(place);
  const form = formsOf(schema).find(({ name }) => name === formName) ?? { required: [], optional: [] };
  const inForms = formsOf(schema).flatMap(({ required, optional }) => [...required, ...optional]);
  const { refused = [], each } = data.type === "t_test" ? tTestOffers(data, formName) : {};
  if (data.measure === "risk_difference") refused.push("baseline_mean", "baseline_sd");
  const only = [
    "text",
    "design",
    ...form.required,
    ...Object.keys(schema.properties).filter((key) => form.optional.includes(key) || !inForms.includes(key)),
  ].filter((key) => key in schema.properties && !refused.includes(key));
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
      drawn,
      pinned: [...pinned, "sd1", "sd2"],
      each: { ...lone, ...OWN_CONTROLS[data.type], ...each },
    }),
  );
}

function observations(place) {
  const keptAs = shelfLabel(place.pointer);
  const form = observationsForm({ data: place.value, onChange: (data) => place.set(data), keptAs });
  return Object.assign(el("div", { "data-pointer": place.pointer }, form), {
    takes: (pointer) => `${pointer}/`.startsWith(`${place.pointer}/`),
    takeFaults: (faults) => form.showFaults(faults),
  });
}

/** Data within the request, such as one of several studies. */
export function innerData(place) {
  const data = place.value;
  const schema = dataKind(data.type);
  const forms = formsOf(schema);
  const form = pickedForms.get(data) ?? formOf(schema, data)?.name;
  const choose = (name) => {
    pickedForms.set(data, name);
    const keys = Object.keys(schema.properties).filter((key) => key !== "type");
    swap(data, keys, `${place.pointer} ${data.type} as ${form}`, `${place.pointer} ${data.type} as ${name}`);
    place.changed(true);
  };
  const options = forms.map(({ name, title }) => [name, title]);
  return el(
    "div",
    { class: "stack" },
    forms.length > 0 &&
      chosen({ pointer: `${place.pointer}-form`, value: form }, { title: "Given as" }, options, { choose }),
    dataFields(place, form),
  );
}

function earlierData(changed) {
  const { request, form } = work;
  const place = new Place(request, "given", "", changed);
  const takesGiven = variantsOf(named("EarlierData")).includes(testedType()) && form !== "p";
  const toggle = (from, to, first) => () => {
    swap(request, ["given"], from, to, first);
    changed(true);
  };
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

/** The labels of what the chosen forms still need. Sent without it, the data could be read as another form. */
export function missingFields() {
  const { request, form } = work;
  const inner = [request.given, ...[request.data, request.given].flatMap((data) => listOf(data?.studies))];
  const picked = inner.filter((data) => pickedForms.has(data)).map((data) => [data, pickedForms.get(data)]);
  const labels = [[request.data, form], ...picked].flatMap(([data, formName]) => {
    const schema = dataKind(data.type);
    const { required = [] } = formsOf(schema).find(({ name }) => name === formName) ?? {};
    return required.filter((key) => listOf(data[key]).length === 0).map((key) => schema.properties[key].title);
  });
  return [...new Set(labels)];
}

export function drawData(changed) {
  const { request, form } = work;
  const start = currentStart();
  if (start === "file") return fill(byId("data"), earlierData(changed));
  const { type } = request.data;
  const edited = (...edit) => {
    work.isExample = false;
    changed(...edit);
  };
  const schema = dataKind(type);
  const forms = formsOf(schema).filter(({ name }) => startOf(type, name) === start);
  const picker = chosen(
    { pointer: "/data/type", value: type },
    { title: "Analysis", description: schema.description },
    typeOptions(typesAt(start)),
    {
      choose: then(changed, chooseType),
    },
  );
  fill(
    byId("data"),
    el("h2", {}, "Data"),
    el(
      "div",
      { class: "stack", "data-pointer": "/data" },
      picker,
      forms.length > 1 &&
        switcher(
          "form",
          "The form of the data",
          forms.map(({ name, title }) => [name, title]),
          form,
          then(changed, chooseForm),
        ),
      dataFields(new Place(request, "data", "", edited), form),
    ),
    earlierData(changed),
  );
}
