// The headline: the service's sentence and how it read the data, or why there is none.

import { storedKey } from "../api.js";
import { cancel, canRetry, retry, shown } from "../core/answers.js";
import { button, byId, el } from "../core/dom.js";
import { put, same } from "../core/json.js";
import { afterDraw, edit, focusAfterDraw, show } from "../core/store.js";
import { isQuestion, sentenceOf } from "../inputs/doubts.js";
import { dataKind, inLabels, wordsFor } from "../spec.js";
import { openAddress } from "../state/address.js";
import { ANSWERS, evidenceOf, missingFields } from "../state/evidence.js";
import { leftovers } from "../state/leftovers.js";
import { isExample } from "../state/state.js";
import { counted } from "../words.js";

/** `read_as` is a list for programs, and has these codes. */
const CODES = {
  "two_groups, ": "two groups of ",
  "one_sample, ": "one sample of ",
  "paired, ": "",
  "mean against mu": "mean against the stated value",
};

const MODELS = {
  binomial: "Logistic regression",
  poisson: "Poisson regression",
  negative_binomial: "Negative binomial regression",
  ordinal: "Ordinal regression",
  cox: "Cox regression",
};

export const inWords = (faults) => faults.map((each) => sentenceOf(each)).join(" ");

export const retryButton = (problem, attributes) =>
  canRetry(problem) && button(problem.isCancelled ? "Compute again" : "Try again", retry, attributes);

function readingOf({ read_as: reading, data: { type, measure, family, studies } }) {
  const inner = studies?.[0].type;
  const words = {
    ...CODES,
    ...(measure && {
      [` of ${measure}`]: ` of the ${wordsFor(measure).replace(/^./, (first) => first.toLowerCase())}`,
    }),
    ...(inner && { [`${inner} studies`]: `${dataKind(inner).title} studies` }),
  };
  const parts = Object.entries(words).reduce((text, pair) => text.replace(...pair), reading.slice(type.length + 2));
  const sentence = family in MODELS ? parts.replace(family, MODELS[family]) : `${dataKind(type).title}: ${parts}`;
  return `${sentence.replaceAll("`", "")}.`;
}

function detailOf(state, answer) {
  const { data, confirmed = [] } = answer;
  const sentences = [
    isExample(state) ? "These are example data: replace them with yours." : leftovers(state),
    readingOf(answer),
    data.dropped && data.type !== "meta_analysis" && `Left out for a gap: ${data.dropped}.`,
    confirmed.length && `You set aside ${counted(confirmed.length, "doubt")} about these data.`,
  ];
  const askAgain = () => edit(put(["request", "confirm"], undefined));
  return [
    sentences.filter(Boolean).join(" "),
    confirmed.length > 0 && [" ", button("Ask me again", askAgain, { class: "quiet" })],
  ];
}

/** A summary and its detail. `unplaced` are the faults that stand beside no field. */
function refusal(state, problem, unplaced) {
  const { unopened } = state;
  if ((unopened ?? problem)?.status === 401)
    return [storedKey() ? "The service did not accept that key." : "Enter the key to see the result."];
  if (unopened) return [unopened.summary, unopened.detail];
  const missing = missingFields(state);
  if (same(missing, [ANSWERS])) return ["Answer the questions under the table to see the result."];
  if (missing.length) return ["Enter your data to see the result.", `Still needed: ${missing.join(", ")}.`];
  if (!problem) return [];
  if (problem.isCancelled) return ["Cancelled. There is no result for these data yet."];
  if (problem.errors.some(isQuestion))
    return ["Check this before you see the result.", inWords(unplaced.filter((each) => !isQuestion(each)))];
  if (unplaced.length < problem.errors.length)
    return ["Fill in or mend what is marked to see the result.", inWords(unplaced)];
  return ["There is no result.", inWords(unplaced) || inLabels(problem.message)];
}

function toParagraph() {
  show("share", undefined);
  afterDraw(() => byId("share")?.scrollIntoView({ block: "end" }));
  focusAfterDraw("copy");
}

export function verdict(state, { unplaced, ask }, hidden) {
  const result = evidenceOf(state);
  const { value, problem } = shown(result);
  const [summary, detail] = value ? [value.summary, detailOf(state, value)] : refusal(state, problem, unplaced);
  return el(
    "section",
    { id: "verdict", hidden, class: value ? "card" : "card failed", "aria-live": "polite", "aria-label": "Result" },
    el("p", { id: "pending" }, "Working on your change… ", button("Cancel", cancel, { id: "cancel", class: "quiet" })),
    el("p", { id: "summary" }, summary),
    el("p", { id: "verdict-detail", class: "hint" }, detail),
    value && button("A paragraph for your paper", toParagraph, { id: "to-paragraph", class: "quiet" }),
    // An earlier question is about other data, and must not be answered for these.
    el("div", { id: "doubts", inert: result.isPending, class: result.isPending && "stale" }, ask(problem?.errors)),
    state.unopened?.canRetry
      ? button("Try again", openAddress, { id: "again" })
      : retryButton(result.problem, { id: "again" }),
  );
}
