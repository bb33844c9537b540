// Elements are built from nodes and plain text, never from markup, so users' text stays text.

const SVG_TAGS = new Set(["svg", "path", "line", "text"]);

export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const button = (text, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, text);

export const hint = (text) => text && el("p", { class: "hint" }, text);

/** Buttons of which one is pressed. `options` are pairs of a value and its words. */
export const switcher = (id, label, options, current, choose) =>
  el(
    "div",
    { class: "switcher", role: "group", "aria-label": label },
    options.map(([value, text]) =>
      button(text, () => value !== current && choose(value), {
        id: `${id}-${value}`,
        "aria-pressed": String(value === current),
      }),
    ),
  );

/** Redraw part of the page, and leave the keyboard where it was. */
export function keepingFocus(redraw, keepsText = false) {
  const old = document.activeElement;
  const { id, value, selectionStart, selectionEnd } = old ?? {};
  redraw();
  // A grid is put back as it was, but loses the focus on the way.
  const control = old?.isConnected ? old : id && byId(id);
  if (!control || control === document.activeElement) return;
  control.focus({ preventScroll: true });
  // A number that is half typed, such as "0.", must stay as it is.
  if (selectionStart != null && control.selectionStart != null && keepsText) {
    control.value = value;
    control.setSelectionRange(selectionStart, selectionEnd);
  }
}

export function table(headings, rows, attributes = {}) {
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((heading) => el("th", { scope: "col" }, heading)),
    ),
  );
  const body = el(
    "tbody",
    {},
    rows.map((row) =>
      el(
        "tr",
        {},
        row.map((cell) => el("td", {}, cell)),
      ),
    ),
  );
  return el("div", { class: "scroll", tabindex: 0 }, el("table", attributes, head, body));
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
