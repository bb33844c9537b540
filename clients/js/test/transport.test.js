// Against a scripted server, for what a healthy service does not do on demand.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Client } from "bayes-evidence";

/** @typedef {(response: import("node:http").ServerResponse) => void} Reply */

const data = /** @type {const} */ ({ type: "t_test", t: 2, n1: 20 });

/** @type {(status: number, type: string, body: string, headers?: object) => Reply} */
const reply = (status, type, body, headers) => (response) =>
  response.writeHead(status, { "Content-Type": type, ...headers }).end(body);
const fine = reply(200, "application/json", '{"version": "1"}');
/** @param {string} [wait] */
const busy = (wait) =>
  reply(503, "application/problem+json", '{"title": "Busy"}', wait === undefined ? {} : { "Retry-After": wait });

/**
 * A server that gives these replies in turn, and then repeats the last.
 * @param {import("node:test").TestContext} t
 * @param {Reply[]} replies
 */
async function scripted(t, ...replies) {
  /** @type {{ path?: string, body: string, at: number }[]} */
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ path: request.url, body: await text(request), at: performance.now() });
    replies[Math.min(seen.length, replies.length) - 1](response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return { url, seen, client: new Client(url) };
}

test("a path prefix is kept", async (t) => {
  const { url, seen } = await scripted(t, fine);
  await new Client(`${url}/lab/bayes`).evidence({ data });
  await new Client(new URL(`${url}/lab/bayes/`)).health();
  assert.deepEqual([seen[0].path, seen[1].path], ["/lab/bayes/v1/evidence", "/lab/bayes/health"]);
});

test("a 503 is sent again, whole, after Retry-After", async (t) => {
  const { client, seen } = await scripted(t, busy("1"), busy(new Date(0).toUTCString()), fine);
  const { signal } = new AbortController();
  await client.batchFromCsv(new Blob(["t,n\n2,20"]), { type: "t_test" }, { signal });
  assert.deepEqual(seen.map(({ body }) => body), Array(3).fill("t,n\n2,20"));
  assert.ok(seen[1].at - seen[0].at >= 990);
});

for (const [wait, retries, requests] of /** @type {const} */ ([
  ["0", undefined, 4],
  ["0", 0, 1],
  ["31", 3, 1],
  ["soon", 3, 1],
  [undefined, 3, 1],
])) {
  test(`Retry-After ${wait} with retries ${retries} makes ${requests} requests`, async (t) => {
    const { url, seen } = await scripted(t, busy(wait));
    await assert.rejects(new Client(url, { retries }).evidence({ data }), { name: "ProblemError", status: 503 });
    assert.equal(seen.length, requests);
  });
}

/** @type {Record<string, Reply>} */
const stalls = {
  "for an answer": () => {},
  "for the rest of an answer": (response) => response.writeHead(200).write("{"),
  "to retry": busy("25"),
};
for (const [what, stall] of Object.entries(stalls)) {
  test(`a signal ends the wait ${what}`, { timeout: 10_000 }, async (t) => {
    const controller = new AbortController();
    const { client, seen } = await scripted(t, (response) => {
      stall(response);
      setTimeout(() => controller.abort(), 100);
    });
    await assert.rejects(client.evidence({ data }, controller), (error) => error === controller.signal.reason);
    await assert.rejects(client.evidence({ data }, controller), { name: "AbortError" });
    assert.equal(seen.length, 1);
  });
}

for (const [status, type, body] of /** @type {const} */ ([
  [502, "text/html", "<h1>Bad gateway</h1>"],
  [200, "text/html", "<h1>Sign in</h1>"],
  [200, "application/json", '{"cut": '],
  [403, "application/json", '{"message": "no"}'],
  [500, "application/problem+json", "null"],
])) {
  test(`a proxy's ${status} in ${type} is a ResponseError`, async (t) => {
    const { client } = await scripted(t, reply(status, type, body));
    const expected = { name: "ResponseError", status, body, errors: [] };
    await assert.rejects(client.evidence({ data }), expected);
    await assert.rejects(client.batchCsv("t,n", { type: "t_test" }), expected);
    await assert.rejects(client.chart("evidence", { data }, "svg"), expected);
  });
}

test("a connection lost before or within an answer is a NetworkError", async (t) => {
  const { client } = await scripted(
    t,
    (response) => response.destroy(),
    (response) => response.writeHead(200).write("{", () => response.destroy()),
  );
  const expected = { name: "NetworkError", message: /Check that the service is running\.$/, errors: [] };
  await assert.rejects(client.evidence({ data }), expected);
  await assert.rejects(client.evidence({ data }), expected);
});

test("a value that JSON would change is named, and nothing is sent", async (t) => {
  const { client, seen } = await scripted(t, fine);
  /** @type {(call: Promise<unknown>, pointer: string) => Promise<void>} */
  const refused = async (call, pointer) => {
    const error = /** @type {any} */ (await call.catch((error) => error));
    assert.deepEqual([error.name, error.errors[0].pointer], ["InvalidValueError", pointer]);
  };
  /** @type {any[]} */
  const lost = [NaN, Infinity, -Infinity, Object(NaN), () => 1, Symbol(), 1n, new Date(NaN), new Map()];
  for (const n2 of lost) await refused(client.evidence({ test: {}, data: { ...data, n2 } }), "/data/n2");
  for (const lower of [NaN, Infinity]) {
    await refused(client.evidence({ data, test: { prior: { type: "uniform", lower } } }), "/test/prior/lower");
    await refused(client.evidence({ data, test: { null_interval: [lower, 1] } }), "/test/null_interval/0");
  }
  await refused(client.posterior({ data, at: Array(1) }), "/at/0");
  await refused(client.sequential({ looks: [data, data], threshold: NaN }), "/threshold");
  await refused(client.batch({ type: "t_test", rows: [{ a: null }, { "a/b~": NaN }] }), "/rows/1/a~1b~0");
  await refused(client.batch({ type: "t_test", rows: [{ upper: Infinity }] }), "/rows/0/upper");
  await refused(client.batchCsv("t,n", { type: "t_test", test: { scale: NaN } }), "/test/scale");
  assert.equal(seen.length, 0);

  await client.evidence({ data: { ...data, n2: undefined, t: 0.1 + 0.2 } });
  assert.equal(seen[0].body, '{"data":{"type":"t_test","t":0.30000000000000004,"n1":20}}');
});

test("bad settings are refused at once", () => {
  const url = "http://127.0.0.1:8000";
  for (const bad of ["localhost:8000", "/bayes", "", `${url}?a=1`]) assert.throws(() => new Client(bad), /url: /);
  assert.throws(() => new Client(url, { key: "secret\n" }), /key: /);
  assert.throws(() => new Client(url, { retries: NaN }), /retries: /);
  assert.throws(() => new Client(url, { maxWaitSeconds: -1 }), /maxWaitSeconds: /);
});
