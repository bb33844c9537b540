// Which columns of the table a t test, a correlation or a test of ranks takes.

import { el } from "../core/dom.js";
import { listOf, merged, picked, without } from "../core/json.js";
import { asOptions, chosen, typed } from "../inputs/controls.js";
import { namesIn, quoted } from "../state/formula.js";
import { tableOf } from "../state/table.js";
import { columnsOf, namesOf } from "./sheet.js";

const MOST_GROUPS = 50;
const CHOICE = ["formula", "x", "y"];

const written = (title, parts, write) => ({
  title,
  parts,
  fieldsOf: (names) =>
    parts.every((_, at) => names[at]) ? { formula: write(...names.slice(0, parts.length).map(quoted)) } : {},
});

/** How the data may lie in the table. Two groups in a column each have no formula, and are sent as `x` and `y`. */
const LAYOUTS = {
  groups: written("An outcome, and a column of groups", ["Outcome", "Groups"], (y, group) => `${y} ~ ${group}`),
  pairs: written("Pairs, in two columns", ["First of each pair", "Less the second"], (x, y) => `Pair(${x}, ${y}) ~ 1`),
  repeated: written(
    "Pairs, with a row for each measurement",
    ["Outcome", "Condition", "Subject"],
    (y, time, id) => `${y} ~ ${time} | ${id}`,
  ),
  single: written("One sample", ["Outcome"], (y) => `${y} ~ 1`),
  related: written("Two variables", ["First variable", "Second variable"], (x, y) => `~ ${x} + ${y}`),
  columns: {
    title: "Columns side by side",
    parts: ["First column", "Second column"],
    fieldsOf: ([x, y]) => (x ? merged({}, { x, y: y ?? undefined }) : {}),
  },
};
const ON_OFFER = {
  t_test: ["groups", "pairs", "repeated", "single", "columns"],
  mann_whitney: ["groups", "columns"],
  signed_rank: ["pairs", "repeated", "single"],
  correlation: ["related"],
  kendall: ["related"],
};

/** {layout, names}, or nothing for a formula that the lists cannot show. */
function choiceOf({ type, formula, x, y }) {
  if (x != null) return { layout: "columns", names: [x, y] };
  if (formula == null) return { layout: ON_OFFER[type]?.[0], names: [] };
  const names = namesIn(formula.replace(/^Pair\(/, "("));
  const layout = ON_OFFER[type]?.find(
    (each) => names.length === LAYOUTS[each].parts.length && LAYOUTS[each].fieldsOf(names).formula === formula,
  );
  return { layout, names };
}

/** The effect is the first group less the second. */
function groupLists(place, cells = []) {
  const levels = [...new Set(cells)].filter((cell) => cell != null).slice(0, MOST_GROUPS);
  return ["This group", "Less this group"].map((title, at) => {
    const choose = (level) => {
      const other = listOf(place.value)[1 - at];
      const partner = other != null && other !== level ? other : levels.find((each) => each !== level);
      place.set(level === undefined ? undefined : at ? [partner, level] : [level, partner]);
    };
    const own = { pointer: at ? `${place.pointer}/1` : place.pointer, value: place.value?.[at] };
    return chosen(own, { title }, asOptions(levels), { blank: "In their usual order", choose });
  });
}

export function samplesForm(place) {
  const [data, table] = [place.value, tableOf(place.state)];
  const fieldsOf = ({ layout, names }) => LAYOUTS[layout].fieldsOf(names);
  const { layout, names } = place.draft("columns", fieldsOf, picked(data, CHOICE)) ?? choiceOf(data);
  if (!layout) return typed(place.within("formula"), { title: "Formula" }, { parse: String, size: "wide" });
  const choose = (choice) => {
    const outdated = choice.layout === "columns" ? ["groups", "levels"] : ["groups", "design", "paired", "controls"];
    place.set({ ...without(data, [...CHOICE, ...outdated]), ...fieldsOf(choice) }, place.putDraft("columns", choice));
  };
  const layouts = [...new Set([...ON_OFFER[data.type], layout])].map((name) => [name, LAYOUTS[name].title]);
  const { parts } = LAYOUTS[layout];
  const columnList = (title, at) =>
    chosen({ pointer: `/data/column-${at}`, value: names[at] }, { title }, asOptions(namesOf(table)), {
      blank: "None",
      choose: (name) => choose({ layout, names: parts.map((_, each) => (each === at ? name : names[each]) ?? null) }),
    });
  const chooseLayout = (next) => choose({ layout: next, names: names.slice(0, LAYOUTS[next].parts.length) });
  return el(
    "div",
    { class: "fields" },
    layouts.length > 1 &&
      chosen({ pointer: "/data/layout", value: layout }, { title: "The table holds" }, layouts, {
        size: "wide",
        choose: chooseLayout,
      }),
    parts.map(columnList),
    ["groups", "repeated"].includes(layout) &&
      data.formula &&
      groupLists(place.within("groups"), columnsOf(table)[names[1]]),
  );
}
