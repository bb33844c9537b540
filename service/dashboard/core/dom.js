// Views make plain nodes, and `patch` brings the DOM into line with them. There is no markup, so text stays text.

const SVG_TAGS = new Set(["svg", "path", "line", "text"]);
/** The user changes these, so they are compared with the DOM and not with the last view. */
const LIVE = ["value", "checked"];

export const nodesOf = (children) =>
  [children]
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child.tag ? child : String(child)));

/** `key`, or else `id`, tells a node from its siblings. Attributes that start with "on" are handlers. */
export const el = (tag, attributes = {}, ...children) => ({ tag, attributes, children: nodesOf(children) });

export const byId = (id) => document.getElementById(id);

function keyed(nodes) {
  const counts = new Map();
  return nodes.map((node) => {
    const { key, id, "data-pointer": pointer } = node.attributes ?? {};
    const name = `${node.tag} ${key ?? id ?? pointer}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [`${name} ${counts.get(name)}`, node];
  });
}

function create({ tag }) {
  if (!tag) return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function patchElement(element, { tag, attributes, children }) {
  const old = element.drawn ?? {};
  element.drawn = attributes;
  for (const name of Object.keys({ ...old, ...attributes })) {
    const value = attributes[name];
    if (value === old[name] || name === "key" || (LIVE.includes(name) && tag !== "option")) continue;
    if (name.startsWith("on")) element[name] = value || null;
    else if (name === "style") Object.assign(element.style, value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  patchChildren(element, children);
  // A name counts once its field is left, and must not be wiped while it is being typed.
  const isBeingTyped = tag === "input" && element === document.activeElement && attributes.onchange;
  for (const name of LIVE) {
    if (!(name in attributes) || element[name] === attributes[name]) continue;
    if (name !== "value" || !isBeingTyped || old.value !== attributes.value) element[name] = attributes[name];
  }
}

function patchChildren(parent, nodes) {
  const wanted = new Map(keyed(nodes));
  for (const child of [...parent.childNodes]) if (!wanted.has(child.key)) child.remove();
  const kept = new Map([...parent.childNodes].map((child) => [child.key, child]));
  let next = parent.firstChild;
  for (const [key, node] of wanted) {
    const child = kept.get(key) ?? Object.assign(create(node), { key });
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
    if (node.tag) patchElement(child, node);
    else if (child.data !== node) child.data = node;
    if (node.attributes?.autofocus && !kept.has(key)) child.focus();
  }
}

/** A control that had to move, or be made again, gets the keyboard and its caret back. */
export function patch(parent, nodes) {
  const { id, selectionStart, selectionEnd } = document.activeElement ?? {};
  patchChildren(parent, nodesOf(nodes));
  const control = id && document.activeElement === document.body && byId(id);
  if (!control) return;
  control.focus({ preventScroll: true });
  if (selectionStart != null && control.selectionStart != null) control.setSelectionRange(selectionStart, selectionEnd);
}

export const button = (text, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, text);

export const hint = (text) => text && el("p", { class: "hint" }, text);

/** After a removal, the next item's button slides under a double click's second half. */
export const once = (action) => (event) => event.detail > 1 || action();

/** Buttons of which one is pressed. `options` are a value, its words and perhaps its button's attributes. */
export function switcher(id, label, options, current, choose) {
  const buttons = options.map(([value, text, attributes]) =>
    button(text, () => value !== current && choose(value), {
      id: `${id}-${value}`,
      "aria-pressed": String(value === current),
      ...attributes,
    }),
  );
  return el("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

/** `options` are a value, its words and perhaps its heading. A value that they lack is still shown, as it is. */
export function select(options, current, choose, attributes = {}) {
  const all = options.some(([value]) => value === current)
    ? options
    : [[current, String(current ?? "Choose…")], ...options];
  const option = ([value, text]) => el("option", { value: String(value ?? "") }, text);
  const groups = [...Map.groupBy(all, ([, , heading]) => heading)];
  const onchange = ({ target }) => choose(groups.flatMap(([, members]) => members)[target.selectedIndex][0]);
  const children = groups.map(([label, members]) =>
    label ? el("optgroup", { label }, members.map(option)) : members.map(option),
  );
  return el("select", { ...attributes, value: String(current ?? ""), onchange }, children);
}

/** A list under its label. */
export const picker = (label, options, current, choose, attributes = {}) =>
  el(
    "label",
    { class: "picker" },
    el("span", {}, label),
    select(options, current, choose, { "aria-label": label, ...attributes }),
  );

/** A field for a name that others depend on. `rename` hears of it when the field is left, and may refuse it. */
export function nameInput(value, rename, attributes) {
  const onchange = ({ target }) => {
    const name = target.value.trim();
    target.value = value;
    if (name && name !== value) rename(name);
  };
  return el("input", { ...attributes, value, onchange });
}

export function checkbox(id, text, checked, toggle) {
  const onchange = ({ target }) => toggle(target.checked);
  return el("label", { class: "tick" }, el("input", { type: "checkbox", id, checked, onchange }), text);
}

export function table(headings, rows, attributes = {}) {
  const head = headings.map((heading) => el("th", { scope: "col" }, heading));
  const line = (row) => el("tr", {}, ...row.map((cell) => el("td", {}, cell)));
  const parts = [el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows.map(line))];
  return el("div", { class: "scroll", tabindex: 0 }, el("table", attributes, parts));
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
