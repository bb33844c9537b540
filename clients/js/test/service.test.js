// Against real servers, which tests/clients/test_js.py starts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Client, ProblemError } from "bayes-evidence";

const { SERVICE_URL = "", KEYED_URL = "", SERVICE_KEY } = process.env;
const client = new Client(SERVICE_URL);

// Under a uniform prior each count of n trials has probability 1 / (n + 1), so 3 of 3 give (1/4) / (1/8) = 2.
const data = /** @type {const} */ ({ type: "binomial", successes: 3, trials: 3 });
const study = /** @type {const} */ ({ type: "binomial", trials: 3 });
const flat = /** @type {const} */ ({ prior: { type: "uniform" } });

/** @type {(actual: number | null, expected: number) => void} */
const close = (actual, expected) => assert.ok(Math.abs((actual ?? NaN) - expected) < 1e-9, `${actual} ≠ ${expected}`);

test("evidence", async () => {
  close((await client.evidence({ data, test: flat })).comparisons[0].bayes_factor, 2);
});

test("posterior", async () => {
  close((await client.posterior({ data, test: flat })).posteriors[1].mean, 4 / 5);
});

test("predictions", async () => {
  close((await client.predictions({ study, test: flat })).predictions.hypotheses[0].values[1], 3 / 8);
});

test("robustness", async () => {
  const { robustness } = await client.robustness({
    data,
    test: { prior: { type: "beta", alpha: 1, beta: 1 } },
    vary: { field: "alpha", values: [1, 3] },
  });
  close(robustness.log_bayes_factors[1], Math.log((8 * 3) / (3 + 3)));
});

test("sequential", async () => {
  const { sequential } = await client.sequential({ looks: [data, { ...data, successes: 7, trials: 7 }], test: flat });
  close(sequential.log_bayes_factors[1], Math.log(2 ** 7 / 8));
});

test("design", async () => {
  close((await client.design({ study, test: flat, threshold: 1.8 })).design.outcomes[0].for_numerator, 2 / 8);
});

test("a meta-analysis has a forest plot and a funnel plot", async () => {
  const studies = [0.1, 0.2, 0.3].map((se) => ({ estimate: 2 * se, se }));
  const request = /** @type {const} */ ({ data: { type: "meta_analysis", measure: "smd", studies } });
  assert.match(await client.chart("posterior", request, "svg", { chart: "funnel" }), /standard error/i);
  assert.match(await client.chart("posterior", request, "svg"), /Study 1/);
});

test("charts", async () => {
  assert.match(await client.chart("posterior", { data }, "svg"), /<svg/);
  assert.equal(await (await client.chart("evidence", { data }, "png")).slice(1, 4).text(), "PNG");
  assert.match((await client.chart("predictions", { study }, "vega-lite")).$schema, /vega-lite/);
});

test("JSON rows", async () => {
  const rows = [3, 4].map((successes) => ({ id: `s${successes}`, successes, trials: 3 }));
  const answer = await client.batch({ type: "binomial", test: flat, rows });
  close(answer.rows[0].bayes_factor, 2);
  assert.deepEqual([answer.failed, answer.rows[1].id], [1, "s4"]);
});

test("a table's options reach the service", async () => {
  const table = "a&b=c\tsuccesses\ttrials\n3\t0\t3\n";
  const { rows } = await client.batchFromCsv(table, {
    type: "binomial",
    test: { prior: { type: "uniform", lower: 0.5, upper: Infinity } },
    columns: { successes: "a&b=c" },
  });
  close(rows[0].bayes_factor, (8 * 2 * (1 - 0.5 ** 4)) / 4);
  const passed = await client.batchFromCsv("t,d,n1\n2,9,20\n", { type: "t_test", columns: { d: null } });
  assert.deepEqual([passed.failed, passed.columns.passed_through], [0, ["d"]]);
});

test("a file from Excel comes back as Excel reads it", async () => {
  const bytes = Buffer.from("name;successes;trials\nZoë;3;3\nbad;4;3\n", "latin1");
  const file = new File([bytes], "coins.csv", { type: "application/vnd.ms-excel" });
  const { csv, failed } = await client.batchCsv(file, { type: "binomial", test: flat });
  assert.equal(failed, 1);
  assert.match(Buffer.from(await csv.arrayBuffer()).toString("latin1"), /^name;.*\sZoë;3;3;/s);
});

test("an infinite bound is an open one", async () => {
  /** @type {(lower: number | null, upper: number | null) => Promise<unknown>} */
  const weigh = async (lower, upper) => {
    const data = /** @type {const} */ ({ type: "t_test", t: 2, n1: 20 });
    return [
      await client.evidence({ data, test: { null_interval: [lower, 0.1] } }),
      await client.evidence({ data, test: { null_interval: [-0.1, upper] } }),
      await client.evidence({ data, test: { prior: { type: "normal", sd: 1, lower, upper } } }),
    ];
  };
  assert.deepEqual(await weigh(-Infinity, Infinity), await weigh(null, null));
});

test("a refusal carries its problem and pointers", async () => {
  const error = await client.evidence({ data: { ...data, successes: 1.5 } }).catch((error) => error);
  assert.ok(error instanceof ProblemError);
  assert.deepEqual([error.status, error.problem.type], [422, "urn:bayes-evidence:problem:invalid"]);
  assert.equal(error.errors[0].pointer, "/data/successes");
  assert.match(error.message, /\/data\/successes: Give a whole number/);
  assert.ok(error.requestId);
});

test("keys", async () => {
  assert.equal((await new Client(KEYED_URL).health()).status, "ok");
  await assert.rejects(new Client(KEYED_URL).evidence({ data }), { name: "ProblemError", status: 401 });
  const answer = await new Client(KEYED_URL, { key: SERVICE_KEY }).evidence({ data, test: flat });
  close(answer.comparisons[0].bayes_factor, 2);
});

test("a report holds the answer's summary", async () => {
  const request = { data: { type: /** @type {const} */ ("t_test"), x: [1, null, 3, 4] } };
  const [answer, text] = await Promise.all([client.evidence(request), client.report("evidence", request)]);
  assert.ok(text.includes(answer.summary));
  assert.match(text, /one sample of 3 values, after leaving out 1 missing value/);
});

test("a table takes fields for every row, and earlier data", async () => {
  const given = { type: /** @type {const} */ ("t_test"), t: 2, n1: 15 };
  const { rows } = await client.batchFromCsv("t,n\n2.1,40\n", { type: "t_test", set: { design: "between" }, given });
  const single = await client.evidence({ data: { type: "t_test", t: 2.1, n1: 20, n2: 20 }, given });
  assert.equal(rows[0].read_as, single.read_as);
  assert.ok(Math.abs(Number(rows[0].log_bayes_factor) - Number(single.comparisons[0].log_bayes_factor)) < 1e-9);
});

test("a table may be gzipped, or in a binary format that its name shows", async () => {
  const request = { type: /** @type {const} */ ("t_test") };
  const packed = new File([gzipSync("t,n1\n2.1,20\n2,0\n")], "results.csv.gz");
  for (const to of /** @type {const} */ (["xlsx", "parquet", "arrow"])) {
    const { table, failed } = await client.batchTable(packed, request, { to });
    assert.equal(failed, 1);
    // Only a service that has read the file can find its bad row again.
    assert.equal((await client.batchTable(new File([table], `again.${to}`), request)).failed, 1);
  }
});

test("a table of observations gives a row for each outcome, or for each pair", async () => {
  const table = "g,a,b\nu,1,2.5\nv,4,1.5\nu,2,3.5\nv,6,4\nu,3,0.5\nv,5,2\n";
  const request = { formula: "~ g", outcomes: ["a"], groups: ["v", "u"], variances: /** @type {const} */ ("equal") };
  const test = /** @type {const} */ ({ alternative: "greater" });
  const { rows } = await client.batchFromCsv(table, { type: "t_test", ...request, test });
  const single = await client.evidence({ data: { type: "t_test", t: 3 * Math.sqrt(1.5), n1: 3, n2: 3 }, test });
  close(rows[0].log_bayes_factor, Number(single.comparisons[0].log_bayes_factor));
  const pairs = await client.batchFromCsv(table, { type: "correlation", outcomes: ["a", "b"] });
  assert.deepEqual(
    pairs.rows.map((row) => [row.x, row.y, row.n]),
    [["a", "b", 6]],
  );
});

test("results are found in a text", async () => {
  const { rows } = await client.batchFromText("In Study 2, a paired test gave t(19) = −2.5.", { test: { scale: 1 } });
  const single = await client.evidence({ data: { type: "t_test", t: -2.5, n1: 20 }, test: { scale: 1 } });
  assert.equal(rows.length, 1);
  close(rows[0].log_bayes_factor, Number(single.comparisons[0].log_bayes_factor));
});
