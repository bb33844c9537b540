// Forms made from schemas.

import { button, el } from "../core/dom.js";
import { inTurn, listOf } from "../core/json.js";
import { focusAfterDraw } from "../core/store.js";
import { resolve, variant, variantsOf } from "../spec.js";
import { parseCount, parseNumber, parseNumbers } from "../state/parse.js";
import { titleOf } from "../words.js";
import { chosen, fold, group, remover, typed, unusedName } from "./controls.js";

const YES_OR_NO = [
  [true, "Yes"],
  [false, "No"],
];

export const isNumeric = (schema) => schema.type === "number" || schema.type === "integer";

/** A prior of a family that was just picked. It keeps the cuts, and has its `earlier` numbers or a first shape. */
function firstPrior(schema, type, old, earlier) {
  if (type === "mixture")
    return {
      type,
      components: [
        { weight: 1, prior: old.type ? old : undefined },
        { weight: 1, prior: { type: "point" } },
      ],
      ...earlier,
    };
  const { required, properties } = variant(schema, type);
  const shapes = required.filter((key) => key !== "value").map((key) => [key, 1]);
  const cuts = ["lower", "upper", "outside"]
    .filter((key) => key in properties && key in old)
    .map((key) => [key, old[key]]);
  return { ...Object.fromEntries(shapes), ...earlier, ...Object.fromEntries(cuts), type };
}

function prior(place, schema, options) {
  const families = variantsOf(schema).filter((type) => options.families?.(type) ?? true);
  const type = place.value?.type;
  const choose = (next) =>
    place.set(next && firstPrior(schema, next, place.value ?? {}, place.recall(next)), place.shelve(type));
  const picker = chosen(
    { pointer: `${place.pointer}/type`, value: type },
    { title: schema.title },
    families.map((each) => [each, variant(schema, each).title]),
    { choose, size: "wide", blank: !options.required && (options.blank ?? "None") },
  );
  const own = variant(schema, type);
  const each = { components: { noun: "component", families: options.families, first: () => ({ weight: 1 }) } };
  const pinned = ["location", "mean", "center", ...(type === "uniform" ? ["lower", "upper"] : [])];
  const rest = own && fields(place, own, { pinned, each, families: options.families });
  return el("div", { class: "wide stack", "data-pointer": place.pointer }, picker, rest);
}

/**
 * Cards for the objects of a list. `item(place)` draws one, and `first()` makes a new one, which holds no numbers.
 * `onRemove(item)` gives a further edit.
 */
export function list(place, schema, options) {
  const {
    noun,
    required,
    first = () => ({}),
    onRemove,
    item = (own) => fields(own, resolve(schema.items), options),
  } = options;
  const items = listOf(place.value);
  const cards = items.map((each, index) => {
    const remove = () => {
      place.edit(inTurn(place.remove(index, required ? [] : undefined), onRemove?.(each)));
      focusAfterDraw(`${place.pointer}-add`);
    };
    const [own, label] = [place.within(index), `${noun} ${index + 1}`];
    const canRemove = !required || items.length > (schema.minItems ?? 0);
    return el(
      "div",
      { class: "item", role: "group", "aria-label": label, "data-pointer": own.pointer },
      item(own, index),
      canRemove && remover(label, remove),
    );
  });
  const add = () => {
    const name = options.nameOf && {
      name: unusedName(
        items.map((each) => each.name),
        options.nameOf,
      ),
    };
    place.set([...items, { ...name, ...first() }]);
  };
  const adder =
    items.length < (schema.maxItems ?? Infinity) &&
    button(`Add ${noun}`, add, { class: "quiet", id: `${place.pointer}-add` });
  return group(place, items.length ? schema : {}, cards, adder);
}

function interval(place, schema) {
  const end = (at, title) => {
    const write = (value = null) => {
      const ends = (place.value ?? [null, null]).with(at, value);
      return place.put(ends.every((each) => each == null) ? undefined : ends);
    };
    return typed(place.within(at), { title }, { write });
  };
  return group(place, schema, el("div", { class: "fields" }, end(0, "From"), end(1, "To")));
}

/** A mapping, or a list of names, needs a control of its own. Without one it can only be removed. */
function hasControl(schema) {
  if (schema["x-variants"] || schema.prefixItems || !["array", "object"].includes(schema.type)) return true;
  const item = schema.items && resolve(schema.items);
  return Boolean(item && (isNumeric(item) || item.properties));
}

/** One field. `options.draw(place, schema)` takes over, and `title` and `description` replace the schema's. */
export function field(place, rawSchema, options = {}) {
  const { title, description } = options;
  const schema = {
    ...resolve(rawSchema),
    ...(title != null && { title }),
    ...(description != null && { description }),
  };
  if (options.draw) return options.draw(place, schema);
  const usual =
    String(schema.default ?? "") || resolve(rawSchema).description?.match(/Default: `?([\w.-]+?)`?\.$/)?.[1];
  if (schema["x-variants"]) return prior(place, schema, options);
  if (schema.type === "boolean" || schema.enum) {
    const all = schema.enum ? Object.entries(schema["x-words"]) : YES_OR_NO;
    const offered = all.filter(([value]) => options.among?.includes(value) ?? true);
    const named = all.find(([value]) => String(value) === usual);
    const blank = !options.required && (named ? `${named[1]} (default)` : (options.blank ?? "Not stated"));
    return chosen(
      place,
      schema,
      offered.filter((each) => each !== named || place.value === each[0]),
      { blank, size: options.size },
    );
  }
  const common = { placeholder: usual, size: options.size, write: options.write?.(place) };
  if (isNumeric(schema))
    return typed(place, schema, { ...common, words: schema.words?.length > 1 ? schema.words : undefined });
  if (schema.type === "string") return typed(place, schema, { ...common, parse: (text) => text || undefined });
  if (schema.prefixItems) return interval(place, schema);
  if (!hasControl(schema))
    return group(
      place,
      schema,
      remover(titleOf(schema, place.key), () => place.set(undefined)),
    );
  if (isNumeric(resolve(schema.items)))
    return typed(place, schema, {
      format: (values) => listOf(values).join("  "),
      parse: (text) => parseNumbers(text, resolve(schema.items).type === "integer" ? parseCount : parseNumber),
      size: "wide",
      placeholder: "Numbers, with spaces between",
    });
  return list(place, schema, options);
}

/**
 * The fields of an object. Those that are required, filled in or `pinned` are shown, and the rest are folded away.
 * `only` lists those on offer, and `each` holds options by name. One that is not on offer but has a value is still
 * shown, unless it is `drawn` elsewhere, so that nothing is sent unseen.
 */
export function fields(place, schema, { only, drawn = [], pinned = [], each = {}, families } = {}) {
  const { value = {}, state } = place;
  // Fields that were in the fold when it was opened stay there, so that none jumps while it is typed in.
  const foldId = `${place.pointer}-more`;
  const staying = state.view[foldId] || [];
  const all = Object.keys(schema.properties);
  const keys = [...new Set([...(only ?? all), ...all.filter((key) => value[key] != null)])].filter(
    (key) => all.includes(key) && key !== "type" && !schema.properties[key].readOnly && !drawn.includes(key),
  );
  const [shown, folded] = [[], []];
  for (const key of keys) {
    const property = schema.properties[key];
    if (value[key] == null && !each[key] && !hasControl(resolve(property))) continue;
    const required = schema.required?.includes(key);
    const node = field(place.within(key), property, { required, families, ...each[key] });
    const isSet = value[key] != null && value[key] !== property.default && !staying.includes(key);
    (required || isSet || pinned.includes(key) ? shown : folded).push({
      key,
      node,
      title: each[key]?.title ?? titleOf(property, key),
    });
  }
  const nodes = (group) => group.map(({ node }) => node);
  const preview =
    folded
      .slice(0, 3)
      .map(({ title }) => title)
      .join(" · ") + (folded.length > 3 ? " · …" : "");
  const opened = folded.map(({ key }) => key);
  const more =
    folded.length > 0 && fold(state, foldId, preview, el("div", { class: "fields" }, nodes(folded)), { opened });
  return el("div", { class: "fields" }, nodes(shown), more);
}
