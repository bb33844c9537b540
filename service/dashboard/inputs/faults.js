// The service's refusals, each beside the field that it is about.

import { el } from "../core/dom.js";
import { commaDoubt } from "../state/parse.js";
import { plain } from "../words.js";

const childOf = (node, tags) => node.children.find(({ tag }) => tags.includes(tag));
const textOf = (node) => node?.children?.map(textOf).join("") ?? node;

/** Every node that stands for a part of the request, with the folds that it is in. */
function placesIn(node, folds = []) {
  if (!node.tag) return [];
  const pointer = node.attributes["data-pointer"];
  const inner = node.children.flatMap((child) => placesIn(child, node.tag === "details" ? [...folds, node] : folds));
  return pointer ? [{ node, pointer, folds }, ...inner] : inner;
}

/** The service names fields as a program would. Here they go by their labels. */
function inWords(detail, places, pointer) {
  const shared = (place) => [...place.pointer].findIndex((letter, at) => letter !== pointer[at]) >>> 0;
  const named = [];
  const text = detail.replace(/`(\w+)`/g, (whole, key) => {
    const [place] = places.filter((each) => each.pointer.endsWith(`/${key}`)).toSorted((a, b) => shared(b) - shared(a));
    const label = place && textOf(childOf(place.node, ["label", "legend"]));
    if (place) named.push(place);
    return label ? `“${label}”` : whole;
  });
  return { text: plain(text), named };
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
  return faults.filter(({ pointer, detail, code }, index) => {
    if (places.some(({ node }) => node.takes?.(pointer))) return false;
    const around = places.filter((each) => `${pointer}/`.startsWith(`${each.pointer}/`));
    const place = around.toSorted((a, b) => a.pointer.length - b.pointer.length).at(-1);
    if (!place) return true;
    const control = controlOf(place.node)?.attributes;
    const { text, named } = inWords(detail, places, pointer);
    const isMissing = control?.value === "" && code === "required";
    const message = isMissing ? "Fill this in." : (control && commaDoubt(control.value)) || text;
    const id = `fault-${index}`;
    place.node.children.push(el("p", { id, class: message.length > 40 ? "error fault long" : "error fault" }, message));
    if (control) Object.assign(control, { "aria-invalid": "true", "aria-describedby": id });
    // A cure often names another field, which must be in sight too.
    for (const fold of [place, ...named].flatMap(({ folds }) => folds)) fold.attributes.open = true;
    return false;
  });
}
