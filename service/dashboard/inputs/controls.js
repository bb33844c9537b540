// Single controls. Each edits one place in a JSON object, and has that place's pointer as its id.

import { button, el } from "../dom.js";
import { parseNumber } from "../state/parse.js";
import { plain, spaced, titleOf } from "../words.js";

/** One place in a request. `changed(redraw, pointer)` hears of each edit, and whether the form's shape changed. */
export class Place {
  constructor(owner, key, parent, changed) {
    Object.assign(this, { owner, key, changed });
    this.pointer = `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
  }
  get value() {
    return Object.hasOwn(this.owner, this.key) ? this.owner[this.key] : undefined;
  }
  set(value, redraw = false) {
    if (value === undefined) delete this.owner[this.key];
    else this.owner[this.key] = value;
    this.changed(redraw, this.pointer);
  }
  within(key) {
    return new Place(this.value, key, this.pointer, this.changed);
  }
}

export const listOf = (value) => (value == null ? [] : Array.isArray(value) ? value : [value]);

/** A description, less the default that the empty control shows, and less what only repeats the label. */
export function helpFor({ description, title = "" }) {
  const text = plain(description?.replace(/`\w+`/g, spaced))
    .replace(title ? `${title}. ` : "", "")
    .replace(/\s*Default: [\w.-]+\.$/, "")
    .replace(/\bA null\b/, "A blank");
  const bare = text.toLowerCase().replace(/^(the number of|the|its|their) |\.$/g, "");
  return bare === title.toLowerCase() ? "" : text;
}

function labelled(place, schema, control, size) {
  const help = helpFor(schema);
  const note = help && el("p", { class: "help", id: `${place.pointer}-help` }, help);
  control.id = place.pointer;
  if (note) control.setAttribute("aria-describedby", note.id);
  return el(
    "div",
    { class: `field ${size ?? (help.length > 90 ? "wide" : "")}`, "data-pointer": place.pointer },
    el("label", { for: control.id }, titleOf(schema, place.key)),
    control,
    note || null,
  );
}

export function group(place, schema, ...content) {
  const help = helpFor(schema);
  return el(
    "fieldset",
    { class: "wide", "data-pointer": place.pointer },
    schema.title && el("legend", {}, schema.title),
    help ? el("p", { class: "help" }, help) : null,
    content,
  );
}

export function typed(place, schema, { show = String, parse = parseNumber, size, placeholder, words, onSet } = {}) {
  const list =
    words &&
    el(
      "datalist",
      { id: `${place.pointer}-words` },
      words.map((value) => el("option", { value })),
    );
  const control = el("input", { placeholder, list: list?.id, autocomplete: "off", spellcheck: "false" });
  control.value = place.value == null ? "" : show(place.value);
  control.addEventListener("input", () => {
    const value = parse(control.value);
    onSet?.(place.value, value);
    place.set(value);
  });
  const node = labelled(place, schema, control, size);
  if (list) node.append(list);
  return node;
}

/** `options` are a value, its words and perhaps its heading. A value that they lack is still shown, as it is. */
export function select(options, current, choose, attributes = {}) {
  const all = options.some(([value]) => value === current)
    ? options
    : [[current, String(current ?? "Choose…")], ...options];
  const node = el("select", { ...attributes, onchange: () => choose(all[node.selectedOptions[0].dataset.at][0]) });
  const headings = new Map();
  all.forEach(([value, text, heading], at) => {
    if (heading && !headings.has(heading)) headings.set(heading, node.appendChild(el("optgroup", { label: heading })));
    const option = el("option", { value: String(value ?? ""), "data-at": at, selected: value === current }, text);
    (headings.get(heading) ?? node).append(option);
  });
  return node;
}

export const asOptions = (names) => names.map((name) => [name, String(name)]);

export function chosen(place, schema, options, { blank, size, choose = (value) => place.set(value, true) } = {}) {
  const all = blank ? [[undefined, blank], ...options] : options;
  return labelled(place, schema, select(all, place.value ?? undefined, choose), size);
}

/** Any of some names. With none ticked the field is `empty`. */
export function ticked(place, schema, names, empty) {
  const current = listOf(place.value);
  const all = [...new Set([...names, ...current])];
  const boxes = all.map((name, at) => {
    const onchange = ({ target }) => {
      const next = all.filter((each) => (each === name ? target.checked : current.includes(each)));
      place.set(next.length ? next : empty, true);
    };
    const box = el("input", {
      type: "checkbox",
      id: `${place.pointer}-${at}`,
      checked: current.includes(name),
      onchange,
    });
    return el("label", { class: "tick" }, box, String(name));
  });
  return group(place, schema, el("div", { class: "ticks" }, boxes));
}

/** One name, or several that are joined by "or". */
export function oneOrMore(place, schema, names) {
  const { value } = place;
  const isSet =
    typeof value === "string" && !names.includes(value) && value.split(" or ").every((each) => names.includes(each));
  const members = isSet ? value.split(" or ") : listOf(value);
  const put = (at) => (name) => {
    const next = members.toSpliced(at, 1, ...listOf(name));
    place.set(next.length > 1 ? next : next[0], true);
  };
  const unused = names.filter((name) => !members.includes(name));
  const more = [...members.slice(1), ...(members.length && unused.length > 1 ? [undefined] : [])].map((name, at) =>
    select([[undefined, name ? "(remove)" : "or…"], ...asOptions([...listOf(name), ...unused])], name, put(at + 1), {
      id: `${place.pointer}-or-${at + 1}`,
      class: name ? null : "faint",
      "aria-label": `${schema.title}, or`,
    }),
  );
  const node = labelled(place, { title: schema.title }, select(asOptions(names), members[0], put(0)));
  node.append(...more);
  return node;
}

/** The ranks as they were picked. An order has no gaps, but ranks do while they are being filled in. */
const pickedRanks = new WeakMap();

/** An order, as a rank for each name. Names of one rank may come in any order. */
export function ranked(place, schema, names) {
  const ranks =
    pickedRanks.get(place.value) ??
    new Map(listOf(place.value).flatMap((step, at) => listOf(step).map((name) => [String(name), at + 1])));
  const choices = [[undefined, "–"], ...names.map((_, at) => [at + 1, at ? String(at + 1) : "1 (lowest)"])];
  const pickers = names.map((name, at) => {
    const choose = (rank) => {
      ranks.set(String(name), rank);
      const steps = names.map((_, step) => names.filter((each) => ranks.get(String(each)) === step + 1));
      const order = steps.filter((step) => step.length).map((step) => (step.length > 1 ? step : step[0]));
      pickedRanks.set(order, ranks);
      place.set(order);
    };
    const id = `${place.pointer}-${at}`;
    return el(
      "div",
      { class: "field" },
      el("label", { for: id }, String(name)),
      select(choices, ranks.get(String(name)), choose, { id }),
    );
  });
  const description = "Rank them from the lowest up. Those of one rank may come in any order.";
  return group(place, { ...schema, description }, el("div", { class: "fields narrow" }, pickers));
}

/** A second click of a double click would land on whatever took this button's place. */
export const remover = (label, remove) =>
  button("Remove", ({ detail }) => detail < 2 && remove(), { class: "quiet remove", "aria-label": `Remove ${label}` });

/** Names that other fields depend on. A name changes only to one that can stand, so that nothing under it is lost. */
export function nameList(place, schema, { noun, onRename, onRemove }) {
  const names = listOf(place.value);
  const rows = names.map((name, at) => {
    const onchange = ({ target }) => {
      const next = target.value.trim();
      if (!next || names.includes(next) || onRename?.(name, next) === false) target.value = name;
      // After the focus has moved on, so that the redraw keeps it there.
      else setTimeout(() => place.set(names.with(at, next), true));
    };
    const remove = () => {
      onRemove?.(name);
      place.set(names.toSpliced(at, 1), true);
    };
    const input = el("input", {
      id: `${place.pointer}/${at}`,
      value: name,
      "aria-label": `${noun} ${at + 1}`,
      onchange,
    });
    return el("div", { class: "row" }, input, names.length > 1 && remover(`${noun} ${at + 1}`, remove));
  });
  const add = () => place.set([...names, unusedName(names, (number) => `${noun} ${number + 1}`)], true);
  return group(place, schema, rows, button(`Add ${noun}`, add, { class: "quiet", id: `${place.pointer}-add` }));
}

export function unusedName(names, nameOf) {
  for (let number = names.length; ; number++) if (!names.includes(nameOf(number))) return nameOf(number);
}
