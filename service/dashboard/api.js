// Calls to the public API, by paths relative to the page.

const KEY_ITEM = "bayes-evidence key";
const MOST_TRIES = 4;

export class Problem extends Error {
  constructor({ status, detail, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

export const storedKey = () => sessionStorage.getItem(KEY_ITEM);
export const storeKey = (key) => sessionStorage.setItem(KEY_ITEM, key);
export const addressOf = (path) => new URL(path, document.baseURI).href;

export async function post(path, body, signal, ownHeaders = {}) {
  const headers = {
    "Content-Type": "application/json",
    ...ownHeaders,
    ...(storedKey() && { Authorization: `Bearer ${encodeURI(storedKey())}` }),
  };
  for (let tries = 1; ; tries++) {
    let response;
    try {
      response = await fetch(path, {
        method: "POST",
        headers,
        signal,
        body: body instanceof Blob ? body : JSON.stringify(body),
      });
    } catch {
      signal?.throwIfAborted();
      throw new Problem({ detail: "The service cannot be reached. Check that it is running, and try again." });
    }
    if (response.ok) return response;
    if (response.status !== 503 || tries === MOST_TRIES) {
      const fallback = { status: response.status, detail: `The service answered with status ${response.status}.` };
      throw new Problem(await response.json().catch(() => fallback));
    }
    await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(response.headers.get("Retry-After")) || 1)));
  }
}

export const ask = async (analysis, request) => (await post(`v1/${analysis}`, request)).json();
