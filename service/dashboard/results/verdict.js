// The headline: the service's sentence and how it read the data, or why there is none.

import { storedKey } from "../api.js";
import { cancel, canRetry, retry, shown } from "../core/answers.js";
import { button, el } from "../core/dom.js";
import { edit } from "../core/store.js";
import { confirmButtons, isDoubt } from "../inputs/doubts.js";
import { openAddress } from "../state/address.js";
import { evidenceOf, missingFields } from "../state/evidence.js";
import { leftovers } from "../state/leftovers.js";
import { confirm, isExample } from "../state/state.js";
import { plain, spaced } from "../words.js";

export const inWords = (faults) => faults.map(({ detail }) => plain(detail)).join(" ");

export const offerToConfirm = (problem) =>
  confirmButtons(
    problem?.errors.map(({ code }) => code),
    (code) => edit(confirm(code)),
  );

export const retryButton = (problem, attributes) => canRetry(problem) && button("Compute again", retry, attributes);

function detailOf(state, { read_as: reading, data, confirmed }) {
  return [
    isExample(state) ? "These are example data: replace them with yours." : leftovers(state),
    `Read as: ${reading.replace(/^\w+|\b(t_test|two_groups|one_sample)\b/g, spaced)}.`,
    data.dropped && `Left out for a gap: ${data.dropped}.`,
    confirmed?.length && `Answered despite a doubt: ${confirmed.map(spaced).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A summary and its detail. `unplaced` are the faults that stand beside no field. */
function refusal(state, problem, unplaced) {
  const { unopened } = state;
  if ((unopened ?? problem)?.status === 401)
    return [storedKey() ? "The service did not accept that key." : "Enter the key to see the result."];
  if (unopened) return [unopened.summary, unopened.detail];
  const missing = missingFields(state);
  if (missing.length) return ["Enter your data to see the result.", `Still needed: ${missing.join(", ")}.`];
  if (!problem) return [];
  if (problem.isCancelled) return ["Cancelled. There is no result for these data yet."];
  const doubts = problem.errors.filter(({ code }) => isDoubt(code));
  if (doubts.length) return ["Check this before you see the result.", inWords(doubts)];
  if (unplaced.length < problem.errors.length)
    return ["Fill in or mend what is marked to see the result.", inWords(unplaced)];
  return ["There is no result.", inWords(unplaced) || problem.message];
}

export function verdict(state, unplaced, hidden) {
  const result = evidenceOf(state);
  const { value, problem } = shown(result);
  const [summary, detail] = value ? [value.summary, detailOf(state, value)] : refusal(state, problem, unplaced);
  return el(
    "section",
    { id: "verdict", hidden, class: value ? "card" : "card failed", "aria-live": "polite", "aria-label": "Result" },
    el("p", { id: "pending" }, "Working on your change… ", button("Cancel", cancel, { id: "cancel", class: "quiet" })),
    el("p", { id: "summary" }, summary),
    el("p", { id: "verdict-detail", class: "hint" }, detail),
    // An earlier doubt is about other data, and must not be confirmed for these.
    el("div", { id: "doubts" }, offerToConfirm(result.problem)),
    state.unopened?.canRetry
      ? button("Try again", openAddress, { id: "again" })
      : retryButton(result.problem, { id: "again" }),
  );
}
