// The service's answers, as a cache keyed by the request. Views ask while they are drawn; the store then starts the
// requests that are new, and aborts those that no view wants any more.
//
// A result is {value}, {problem} or {isPending, earlier}. `earlier` is the last result under the same name.

import { post, Problem } from "../api.js";
import { fileOf, formatOf } from "./files.js";
import { memo } from "./json.js";

const MOST_KEPT = 40;
const LONG_LIST = 200;

const entries = new Map();
const latest = new Map();
let wanted = new Map();
let names = new Set();
let notify;

export const onAnswer = (listener) => (notify = listener);

const recentLists = new Map();
let listCount = 0;

/**
 * Stands for a long column in a key, so that it is gone through once and not at each key press. Lists share a number
 * only if they have the same text, and no number is used twice, so one table never gets another's answer.
 */
const standInFor = memo((list) => {
  const text = JSON.stringify(list);
  const number = recentLists.get(text) ?? ++listCount;
  recentLists.delete(text);
  recentLists.set(text, number);
  if (recentLists.size > MOST_KEPT) recentLists.delete(recentLists.keys().next().value);
  return { "long list": number };
});

const keyOf = memo((body) =>
  JSON.stringify(body, (_, value) => (Array.isArray(value) && value.length > LONG_LIST ? standInFor(value) : value)),
);

/** The result for a request that cannot be made yet, because it depends on one that is pending. */
export function waiting(name) {
  names.add(name);
  return { isPending: true, earlier: latest.get(name) ?? {} };
}

/** `request` has a `path`, and a JSON `body` or a file's `source`. `as` is "json" or "text". */
export function answerTo(name, request) {
  const key = `${request.path} ${keyOf(request.body ?? request.source)}`;
  wanted.set(key, request);
  const result = entries.get(key)?.result;
  if (!result) return waiting(name);
  names.add(name);
  latest.set(name, result);
  return result;
}

/** What to show, dimmed if it is pending. No request may be derived from this. */
export const shown = (result) => result.earlier ?? result;

export function collectWanted(view) {
  [wanted, names] = [new Map(), new Set()];
  return view();
}

export const hasPending = () => [...wanted.keys()].some((key) => !entries.get(key)?.result);

/** Whether asking again could give another result. */
export const canRetry = (problem) => Boolean(problem) && ![413, 415, 422].includes(problem.status);

async function start(key, { path, body, source, as = "json" }) {
  const entry = { controller: new AbortController() };
  const { signal } = entry.controller;
  entries.set(key, entry);
  try {
    const response = await post(path, body ?? fileOf(source), signal, source && formatOf(source).headers);
    entry.result = { value: await response[as]() };
  } catch (error) {
    entry.result ??= {
      problem: error instanceof Problem ? error : new Problem({ detail: "The answer was cut short." }),
    };
  }
  if (!signal.aborted) notify();
}

export function startWanted() {
  for (const [key, { result, controller }] of entries) {
    if (wanted.has(key) || (result && !canRetry(result.problem) && entries.size <= MOST_KEPT)) continue;
    controller?.abort();
    entries.delete(key);
  }
  for (const [key, request] of wanted) if (!entries.has(key)) start(key, request);
  if (!hasPending()) for (const name of latest.keys()) if (!names.has(name)) latest.delete(name);
}

export function cancel() {
  const problem = Object.assign(new Problem({ detail: "Cancelled." }), { isCancelled: true });
  for (const key of wanted.keys()) {
    if (entries.get(key)?.result) continue;
    entries.get(key)?.controller.abort();
    entries.set(key, { result: { problem } });
  }
  notify();
}

export function retry() {
  for (const [key, { result }] of entries) if (canRetry(result?.problem)) entries.delete(key);
  latest.clear();
  notify();
}
