// The service's refusals, each beside the field that it is about.

import { el } from "../core/dom.js";
import { edit } from "../core/store.js";
import { applyCure } from "../state/cures.js";
import { commaDoubt } from "../state/parse.js";
import { confirm } from "../state/state.js";
import { isQuestion, questions, sentenceOf } from "./doubts.js";

const childOf = (node, tags) => node.children.find(({ tag }) => tags.includes(tag));
const textOf = (node) => node?.children?.map(textOf).join("") ?? node;

/** Every node that stands for a part of the request, with the folds that it is in. */
function placesIn(node, folds = []) {
  if (!node.tag) return [];
  const pointer = node.attributes["data-pointer"];
  const inner = node.children.flatMap((child) => placesIn(child, node.tag === "details" ? [...folds, node] : folds));
  return pointer ? [{ node, pointer, folds }, ...inner] : inner;
}

/** Of the fields with a name that the fault mentions, it means the nearest. */
function inWords(fault, places) {
  const shared = (place) => [...place.pointer].findIndex((letter, at) => letter !== fault.pointer[at]) >>> 0;
  const named = [];
  const text = sentenceOf(fault, (key) => {
    const [place] = places.filter((each) => each.pointer.endsWith(`/${key}`)).toSorted((a, b) => shared(b) - shared(a));
    if (place) named.push(place);
    return place && textOf(childOf(place.node, ["label", "legend"]));
  });
  return { text, named };
}

/** The questions among these faults, with buttons that edit the data of these sections. */
export function questionsAbout(sections, faults = []) {
  const gridsOfData = () =>
    sections
      .flatMap((section) => placesIn(section))
      .filter(({ node, pointer }) => node.grid && pointer.startsWith("/data/"))
      .map(({ node }) => node.grid);
  return questions(faults, {
    onCure: (cure) => edit(applyCure(cure, gridsOfData())),
    onConfirm: (code) => edit(confirm(code)),
  });
}

/** A prior with no family yet has only the list of families. */
const controlOf = (node) =>
  childOf(node, ["input", "select", "textarea"]) ??
  (node.children.length === 1 && node.children[0].tag === "div" ? childOf(node.children[0], ["select"]) : undefined);

/**
 * Adds the faults to nodes that were just made, and returns those that have no place in them.
 * A node with `takes(pointer)`, such as a grid, shows those faults itself.
 */
export function markFaults(sections, faults) {
  const places = faults.length ? sections.flatMap((section) => placesIn(section)) : [];
  return faults.filter((fault, index) => {
    const { pointer, code } = fault;
    if (places.some(({ node }) => node.takes?.(pointer))) return false;
    const around = places.filter((each) => `${pointer}/`.startsWith(`${each.pointer}/`));
    const place = around.toSorted((a, b) => a.pointer.length - b.pointer.length).at(-1);
    if (!place) return true;
    const control = controlOf(place.node)?.attributes;
    const { text, named } = inWords(fault, places);
    const isMissing = control?.value === "" && code === "required";
    const message = isMissing ? "Fill this in." : (control && commaDoubt(control.value)) || text;
    const id = `fault-${index}`;
    // A question stands with its buttons in the result's place. Here it only describes the field to a screen reader.
    const hidden = Boolean(isQuestion(fault));
    const kind = message.length > 40 && !hidden ? "error fault long" : "error fault";
    place.node.children.push(el("p", { id, hidden, class: kind }, message));
    if (control) Object.assign(control, { "aria-invalid": "true", "aria-describedby": id });
    // A cure often names another field, which must be in sight too.
    for (const fold of [place, ...named].flatMap(({ folds }) => folds)) fold.attributes.open = true;
    return false;
  });
}
