// The service's questions about the data, each with a button for every cure, and for a doubt one that confirms it.

import { button, el, hint, once } from "../core/dom.js";
import { inLabels } from "../spec.js";

export const isQuestion = ({ is_doubt: isDoubt, cures }) => isDoubt || cures?.length > 0;

/** What a fault says to a person. */
export const sentenceOf = ({ question, detail }, labelOf) => inLabels(question ?? detail, labelOf);

/** Faults of one code with the same cures are one question, as when two columns have one code for a missing value. */
export function questions(faults, { onCure, onConfirm }) {
  const alike = Map.groupBy(faults.filter(isQuestion), ({ code, cures }) => JSON.stringify([code, cures]));
  const all = [...alike.values()];
  return all.map((group, at) => {
    const [{ code, pointer, cures = [], is_doubt: isDoubt }] = group;
    // One confirmation answers every doubt of its code, so it comes after the last of them.
    const confirms = isDoubt && all.findLastIndex(([each]) => each.code === code) === at;
    const isOneOfSeveral = all.findIndex(([each]) => each.code === code) < at;
    const cureButton = (cure) =>
      button(
        cure.label,
        once(() => onCure(cure, group[0])),
        { class: "cure" },
      );
    return el(
      "div",
      { class: "question", role: "group", "aria-label": "A question about the data" },
      [...new Set(group.map((each) => sentenceOf(each)))].map((text) => el("p", {}, text)),
      // Otherwise, confirming would seem the only way on.
      !cures.length &&
        pointer?.startsWith("/data/table") &&
        hint("If that is not as you meant, change the table or your answers. The − beside a row excludes it."),
      el(
        "div",
        { class: "buttons" },
        cures.map(cureButton),
        confirms &&
          button(
            isOneOfSeveral ? "They are all as I meant" : "It is as I meant",
            once(() => onConfirm(code)),
            { "data-confirms": code },
          ),
      ),
    );
  });
}
