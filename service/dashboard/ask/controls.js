// The controls that the questions about a table share.

import { button, el, hint } from "../core/dom.js";
import { edit } from "../core/store.js";
import { asOptions, chosen } from "../inputs/controls.js";
import { profile } from "./columns.js";
import { answered, withOrder } from "./edits.js";

export const MOST_LEVELS = 50;

export const answer = (change) => edit(answered(change));

export const section = (title, attributes, ...content) => el("fieldset", attributes, el("legend", {}, title), content);

/** A request may give a level that is a number as text. */
export const optionFor = (options, value) => options.find(([each]) => String(each) === String(value))?.[0] ?? value;

/** A list whose choice is `change(value)` of the study. One that `isAsked` stands out while it has no value. */
export function list(pointer, title, options, value, change, { blank, isAsked = !blank } = {}) {
  const size = `wide ${isAsked && value == null ? "asked" : ""}`;
  return chosen({ pointer, value: value == null ? undefined : optionFor(options, value) }, { title }, options, {
    blank,
    size,
    choose: (next) => answer(change(next)),
  });
}

export const levelOptions = (study, name) =>
  asOptions(study.data.levels?.[name] ?? profile(study, name).values.slice(0, MOST_LEVELS));

/** Levels are put in order by pressing them in turn. The request has an order only once it is whole. */
export function order(place, study, name, title) {
  const { values } = profile(study, name);
  const stated = study.data.levels?.[name];
  const kind = `order of ${name}`;
  const pressed = (place.draft(kind, () => undefined, stated ?? null) ?? []).filter((each) => values.includes(each));
  const rest = values.filter((each) => !pressed.includes(each));
  const write = (levels) => (state) => answered(withOrder(name, levels))(place.putDraft(kind, undefined)(state));
  const press = (level) => () => {
    const [next, left] = [[...pressed, level], rest.filter((each) => each !== level)];
    edit(left.length > 1 ? place.putDraft(kind, next) : write([...next, ...left]));
  };
  const shown = stated ?? pressed;
  const isRating = study.question.kind === "ordinal" && name === study.question.outcome;
  const lead = isRating ? "From the lowest up:" : `The levels of ${name} are in the order`;
  const again = button("Start again", () => edit(write(undefined)), { class: "quiet", id: `ask-reorder-${name}` });
  return el(
    "div",
    {
      class: "order",
      role: "group",
      "aria-label": `Order of ${name}`,
      "data-pointer": place.within("levels").within(name).pointer,
    },
    !stated && el("span", {}, title),
    shown.length === 0 &&
      study.labels[name] &&
      hint(`Until you do, the file’s order holds: ${study.labels[name].join(", ")}.`),
    shown.length > 0 && el("p", {}, stated ? `${lead} ${stated.join(", ")}. ` : `${pressed.join(", ")}, … `, again),
    !stated && values.length > MOST_LEVELS && hint("There are too many to put in order."),
    !stated &&
      values.length <= MOST_LEVELS &&
      el(
        "div",
        { class: "switcher" },
        rest.map((level, at) => button(String(level), press(level), { id: `ask-order-${name}-${at}` })),
      ),
  );
}
