// What the OpenAPI document says. The page takes its data types and priors from here.

const spec = await (await fetch("openapi.json")).json();

export const named = (name) => spec.components.schemas[name];

/** A schema with its reference followed, and without the null that stands for "absent". */
export function resolve(schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...named($ref.split("/").pop()), ...own };
  if (anyOf) {
    const [first, ...others] = anyOf.filter((each) => each.type !== "null");
    return { ...resolve(first), words: others.flatMap((each) => each.enum ?? []), ...own };
  }
  return Array.isArray(own.type) ? { ...own, type: own.type[0], enum: own.enum?.filter((each) => each !== null) } : own;
}

export const variantsOf = (union) => Object.keys(union["x-variants"]);
export const variant = (union, type) =>
  variantsOf(union).includes(type) ? resolve({ $ref: union["x-variants"][type] }) : null;

const bodyOf = (analysis) => spec.paths[`/v1/${analysis}`].post.requestBody.content["application/json"];
export const requestOf = (analysis) => resolve(bodyOf(analysis).schema);
/** The schema of a parameter in an analysis's query. */
export function queryOf(analysis, name) {
  const { schema, description } = spec.paths[`/v1/${analysis}`].post.parameters.find((each) => each.name === name);
  return { ...schema, description };
}
export const questionOf = (analysis) => spec.paths[`/v1/${analysis}`].post.summary;

export const dataKind = (type) => variant(named("Data"), type);
/** Whether a type is given only as a table and a formula. */
export const needsFormula = (type) => dataKind(type)?.required.includes("formula") ?? false;

const tableKinds = named("Data")
  .oneOf.map(resolve)
  .filter(({ required }) => required.includes("formula"));
export const TABLE_TYPES = tableKinds.map(({ properties }) => properties.type.enum[0]);
/** The schema of a type when it is given as a table and a formula. */
export const tableKind = (type) => tableKinds[TABLE_TYPES.indexOf(type)];

export const examples = new Map(
  Object.values(bodyOf("evidence").examples)
    .filter(({ value: { data } }) => !data.formula || needsFormula(data.type))
    .map(({ summary, value }) => [summary, value]),
);

/** An example of a data type, the plainest first. */
export function exampleOf(type) {
  const all = [...examples.values()].filter((example) => example.data.type === type && !example.given);
  return all.find((example) => !example.hypotheses) ?? all[0] ?? { data: { type } };
}

/** The data types that an analysis takes. */
export function typesFor(analysis) {
  const { data, study, looks } = requestOf(analysis).properties;
  return variantsOf(resolve(data ?? study ?? looks.items));
}

export const formsOf = (schema) => schema["x-forms"] ?? [];

/** The form that a value is most like: first by the fields that it would not take, then by those that it lacks. */
export function formOf(schema, value) {
  const forms = formsOf(schema);
  const given = [...new Set(forms.flatMap((form) => [...form.required, ...form.optional]))].filter(
    (key) => value[key] != null,
  );
  const distance = ({ required, optional }) =>
    100 * given.filter((key) => !required.includes(key) && !optional.includes(key)).length +
    required.filter((key) => !given.includes(key)).length;
  return forms.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** What a user has in hand, who gives this type in this form. */
export const startOf = (type, form) => (form === "raw" ? "observations" : dataKind(type)["x-start"]);

/** The title of each field, and the words for each type and choice. */
const WORDS = new Map([
  ...Object.values(spec.components.schemas)
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .flatMap(([key, { title, "x-words": words = {} }]) => [...Object.entries(words), ...(title ? [[key, title]] : [])]),
  ...variantsOf(named("Data")).map((type) => [type, dataKind(type).title]),
]);

export const wordsFor = (name) => WORDS.get(name) ?? name;

/** The service puts a field's name in backticks. Here it goes by its label, which `labelOf(name)` may know better. */
export const inLabels = (sentence, labelOf) =>
  sentence
    .split("`")
    .map((part, at) => (at % 2 ? `“${labelOf?.(part) || wordsFor(part)}”` : part))
    .join("");
