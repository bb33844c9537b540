/** @import { Problem } from "#schema" */
import { NetworkError, ProblemError, ResponseError } from "./errors.js";

export const JSON_TYPE = "application/json";

/**
 * Send a request, again while the service is busy, and read the whole answer.
 * @param {URL} url
 * @param {RequestInit & { headers: { Accept: string } }} init
 * @param {{ retries: number, maxWaitSeconds: number }} patience
 * @returns {Promise<{ response: Response, body: Blob }>}
 */
export async function send(url, init, { retries, maxWaitSeconds }) {
  for (let attempt = 0; ; attempt++) {
    const { response, body } = await exchange(url, init);
    if (response.ok && mediaType(response) === init.headers.Accept) return { response, body };
    const seconds = retryAfter(response);
    if (seconds === undefined || seconds > maxWaitSeconds || attempt >= retries) throw await refusal(response, body);
    // The spread keeps clients that were refused together from coming back together.
    await sleep(Math.min(seconds * (1 + Math.random() / 4), maxWaitSeconds), init.signal);
  }
}

/**
 * @param {{ response: Response, body: Blob }} answer
 * @returns {Promise<any>}
 */
export async function readJson({ response, body }) {
  const text = await body.text();
  try {
    return JSON.parse(text);
  } catch {
    throw new ResponseError(response, text);
  }
}

/**
 * @param {URL} url
 * @param {RequestInit} init
 */
async function exchange(url, init) {
  try {
    const response = await fetch(url, init);
    return { response, body: await response.blob() };
  } catch (cause) {
    init.signal?.throwIfAborted();
    throw new NetworkError(url, cause);
  }
}

/**
 * @param {Response} response
 * @param {Blob} body
 */
async function refusal(response, body) {
  if (mediaType(response) === "application/problem+json") {
    /** @type {Problem | null} */
    const problem = await readJson({ response, body });
    if (problem?.title && Array.isArray(problem.errors ?? [])) return new ProblemError(response, problem);
  }
  return new ResponseError(response, await body.text());
}

/** @param {Response} response */
function mediaType(response) {
  return response.headers.get("Content-Type")?.split(";")[0].trim().toLowerCase();
}

/**
 * The seconds that a 503 asks us to wait, which it may give as a number or as a date.
 * @param {Response} response
 */
function retryAfter(response) {
  const header = response.headers.get("Retry-After");
  if (response.status !== 503 || header === null) return undefined;
  const seconds = /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

/**
 * @param {number} seconds
 * @param {AbortSignal | null | undefined} signal
 * @returns {Promise<void>}
 */
function sleep(seconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const cancel = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", cancel);
      resolve();
    }, seconds * 1000);
    signal?.addEventListener("abort", cancel, { once: true });
  });
}
