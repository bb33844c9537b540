// The service's refusals, each beside the field that it is about.

import { el } from "../dom.js";
import { commaDoubt } from "../state/parse.js";
import { plain } from "../words.js";

const controlOf = (node) => node.querySelector(":scope > :is(input, select)");

function clear(section) {
  for (const node of section.querySelectorAll(".fault")) node.remove();
  for (const control of section.querySelectorAll(".field > [aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.setAttribute("aria-describedby", `${control.id}-help`);
  }
}

/** The service names fields as a program would. Here they go by their labels. */
function inWords(detail, places, pointer) {
  const shared = ({ dataset }) => [...dataset.pointer].findIndex((letter, at) => letter !== pointer[at]) >>> 0;
  const named = [];
  const text = detail.replace(/`(\w+)`/g, (whole, key) => {
    const [node] = places
      .filter(({ dataset }) => dataset.pointer.endsWith(`/${key}`))
      .toSorted((a, b) => shared(b) - shared(a));
    const label = node?.querySelector(":scope > :is(label, legend)")?.textContent;
    if (node) named.push(node);
    return label ? `“${label}”` : whole;
  });
  return { text: plain(text), named };
}

/**
 * Returns the faults that have no place in these sections. A node with `takes(pointer)` and `takeFaults(faults)`, such
 * as a grid, shows its own.
 */
export function showFaults(sections, faults) {
  sections.forEach(clear);
  const places = sections.flatMap((section) => [...section.querySelectorAll("[data-pointer]")]);
  const takers = places.filter((node) => node.takeFaults);
  for (const node of takers) node.takeFaults(faults.filter(({ pointer }) => node.takes(pointer)));
  return faults.filter(({ pointer, detail }, index) => {
    if (takers.some((node) => node.takes(pointer))) return false;
    const around = places.filter((node) => `${pointer}/`.startsWith(`${node.dataset.pointer}/`));
    const place = around.toSorted((a, b) => a.dataset.pointer.length - b.dataset.pointer.length).at(-1);
    if (!place) return true;
    const control = controlOf(place) ?? place.querySelector(":scope.stack > .field:only-child > select");
    const { text, named } = inWords(detail, places, pointer);
    const isMissing =
      control?.value === "" && /^(This field is required|Missing|Add )|needs `\w+`: add it\.$/.test(detail);
    const message = isMissing ? "Fill this in." : (control && commaDoubt(control.value)) || text;
    const note = el("p", { class: "error fault", id: `fault-${sections[0].id}-${index}` }, message);
    if (message.length > 40) note.classList.add("long");
    place.append(note);
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", note.id);
    // A cure often names another field, which must be in sight too.
    for (const node of [place, ...named])
      for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    return false;
  });
}
