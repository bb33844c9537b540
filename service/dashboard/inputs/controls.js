// Single controls. Each edits one place in the state, and has that place's pointer as its id.

import { button, byId, checkbox, el, nameInput, once, select } from "../core/dom.js";
import { inTurn, listOf } from "../core/json.js";
import { show } from "../core/store.js";
import { parseCount, parseNumber, readingsOf } from "../state/parse.js";
import { plain, spaced, titleOf } from "../words.js";

/** A description, less the default that the empty control shows, and less what only repeats the label. */
function helpFor({ description, title = "" }) {
  const text = plain(description?.replace(/`\w+`/g, spaced))
    .replace(title ? `${title}. ` : "", "")
    .replace(/\s*Default: [\w.-]+\.$/, "")
    .replace(/\bA null\b/, "A blank");
  const bare = text.toLowerCase().replace(/^(the number of|the|its|their) |\.$/g, "");
  return bare === title.toLowerCase() ? "" : text;
}

function labelled(place, schema, control, size, ...more) {
  const [id, help] = [place.pointer, helpFor(schema)];
  return el(
    "div",
    { class: `field ${size ?? (help.length > 90 ? "wide" : "")}`, "data-pointer": id },
    el("label", { for: id }, titleOf(schema, place.key)),
    el(control.tag, { "aria-describedby": help ? `${id}-help` : null, ...control.attributes, id }, control.children),
    help && el("p", { class: "help", id: `${id}-help` }, help),
    more,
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

/** A field to type in. `write(value)` gives the edit, if that is more than to put the value in its place. */
export function typed(place, schema, options = {}) {
  const {
    format = String,
    parse = schema.type === "integer" ? parseCount : parseNumber,
    write = (value) => place.put(value),
    size,
    placeholder,
    words,
    rows,
  } = options;
  const value = place.draft("text", parse) ?? (place.value == null ? "" : format(place.value));
  const oninput = ({ target: { value: text } }) =>
    place.edit(inTurn(write(parse(text)), place.putDraft("text", text)), place.pointer);
  const list = words && `${place.pointer}-words`;
  const attributes = {
    value,
    oninput,
    placeholder,
    list,
    rows,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  };
  const offers =
    words &&
    el(
      "datalist",
      { id: list },
      words.map((word) => el("option", { value: word })),
    );
  const readings = [parseCount, parseNumber].includes(parse) && readingsOf(value, parse === parseCount);
  if (!readings) return labelled(place, schema, el(rows ? "textarea" : "input", attributes), size, offers);
  const questionId = `${place.pointer}-question`;
  const question = el(
    "p",
    { class: "error fault long" },
    el("span", { id: questionId }, `This could be ${readings.join(" or ")}. `),
    readings.map((each) =>
      button(`Use ${each}`, () => place.edit(inTurn(write(each), place.putDraft("text"))), { class: "grid-link" }),
    ),
  );
  const control = el("input", { ...attributes, "aria-invalid": "true", "aria-describedby": questionId });
  return { ...labelled(place, schema, control, size, offers, question), takes: (pointer) => pointer === place.pointer };
}

export const asOptions = (names) => names.map((name) => [name, String(name)]);

export function chosen(place, schema, options, { blank, size, choose = (value) => place.set(value) } = {}) {
  const all = blank ? [[undefined, blank], ...options] : options;
  return labelled(place, schema, select(all, place.value ?? undefined, choose), size);
}

/** Any of some names. With none ticked the field is `empty`. */
export function ticked(place, schema, names, empty) {
  const current = listOf(place.value);
  const all = [...new Set([...names, ...current])];
  const toggle = (name) => (isOn) => {
    const next = all.filter((each) => (each === name ? isOn : current.includes(each)));
    place.set(next.length ? next : empty);
  };
  const boxes = all.map((name, at) => checkbox(`${place.pointer}-${at}`, name, current.includes(name), toggle(name)));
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
    place.set(next.length > 1 ? next : next[0]);
  };
  const unused = names.filter((name) => !members.includes(name));
  const more = [...members.slice(1), ...(members.length && unused.length > 1 ? [undefined] : [])].map((name, at) =>
    select([[undefined, name ? "(remove)" : "or…"], ...asOptions([...listOf(name), ...unused])], name, put(at + 1), {
      id: `${place.pointer}-or-${at + 1}`,
      class: name ? null : "faint",
      "aria-label": `${schema.title}, or`,
    }),
  );
  return labelled(place, { title: schema.title }, select(asOptions(names), members[0], put(0)), undefined, more);
}

/** An order, as a rank for each name. An order has no gaps, but its draft may while the ranks are being picked. */
export function ranked(place, schema, names) {
  const orderOf = (ranks) =>
    names
      .map((_, step) => names.filter((_, at) => ranks[at] === step + 1))
      .filter((step) => step.length)
      .map((step) => (step.length > 1 ? step : step[0]));
  const rankOf = (name) => listOf(place.value).findIndex((step) => listOf(step).map(String).includes(String(name))) + 1;
  const ranks = place.draft("ranks", orderOf) ?? names.map(rankOf);
  const choices = [[undefined, "–"], ...names.map((_, at) => [at + 1, at ? String(at + 1) : "1 (lowest)"])];
  const pickers = names.map((name, at) => {
    const choose = (rank = 0) => {
      const next = names.map((_, each) => (each === at ? rank : (ranks[each] ?? 0)));
      place.set(orderOf(next), place.putDraft("ranks", next));
    };
    return chosen(
      { pointer: `${place.pointer}-${at}`, value: ranks[at] || undefined },
      { title: String(name) },
      choices,
      { choose },
    );
  });
  const description = "Rank them from the lowest up. Those of one rank may come in any order.";
  return group(place, { ...schema, description }, el("div", { class: "fields narrow" }, pickers));
}

export const remover = (label, remove) =>
  button("Remove", once(remove), { class: "quiet remove", "aria-label": `Remove ${label}` });

/** Names that other fields depend on. `follow(old, name)` gives the edit of those fields; a removal has no `name`. */
export function nameList(place, schema, { noun, reserved = [], follow }) {
  const names = listOf(place.value);
  const rows = names.map((name, at) => {
    const label = `${noun} ${at + 1}`;
    const rename = (next) =>
      [...names, ...reserved].includes(next) || place.set(names.with(at, next), follow(name, next));
    return el(
      "div",
      { class: "row" },
      nameInput(name, rename, { id: `${place.pointer}/${at}`, "aria-label": label }),
      names.length > 1 && remover(label, () => place.set(names.toSpliced(at, 1), follow(name))),
    );
  });
  const add = () => place.set([...names, unusedName(names, (number) => `${noun} ${number + 1}`)]);
  return group(place, schema, rows, button(`Add ${noun}`, add, { class: "quiet", id: `${place.pointer}-add` }));
}

export function unusedName(names, nameOf) {
  for (let number = names.length; ; number++) if (!names.includes(nameOf(number))) return nameOf(number);
}

/** `state.view[id]` is false once the user has closed it, and `opened` once they have opened it. */
export function fold(state, id, title, content, { isOpen = false, opened = true } = {}) {
  const open = Boolean(state.view[id] ?? isOpen);
  const ontoggle = ({ target }) => target.open !== open && show(id, target.open && opened);
  return el("details", { id, open, ontoggle }, el("summary", {}, title), content);
}

/** What came of the last press of a button that edits nothing, such as a download. The next edit clears it. */
export const showOutcome = (name, text) => show("outcome", { name, text });
export const outcomeOf = ({ view: { outcome } }, name) => (outcome?.name === name ? outcome.text : undefined);

/** Copies the text of the element with this id. `form` names what that text now is. */
export function copyButton(state, id, form, attributes) {
  const copy = async () => {
    getSelection().selectAllChildren(byId(id));
    // There is no clipboard API on plain HTTP beyond this machine, and the selection then has to do.
    const isCopied = await navigator.clipboard?.writeText(byId(id).textContent).then(
      () => true,
      () => false,
    );
    showOutcome(`${id} ${form}`, isCopied ? "Copied" : "Selected: now copy it");
  };
  return button(outcomeOf(state, `${id} ${form}`) ?? "Copy", copy, { "aria-live": "polite", ...attributes });
}
