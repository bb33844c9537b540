// Compiled, never run. Each @ts-expect-error fails the check if its line compiles.
import { BayesEvidenceError, Client, ProblemError, type Data, type Prior, type Problem } from "bayes-evidence";

const client = new Client("http://127.0.0.1:8000");
const data = { type: "t_test", t: 2, n1: 20 } satisfies Data;

const answer = await client.evidence({ data, test: { null_interval: [-Infinity, 0.1] } });
if (answer.data.type === "binomial" && !("formula" in answer.data)) answer.data.successes satisfies number;
// @ts-expect-error Only some data have successes.
answer.data.successes;
// @ts-expect-error A Bayes factor may be null.
answer.comparisons[0].bayes_factor satisfies number;

export function spread(prior: Prior): number {
  if (prior.type === "normal") return prior.sd;
  // @ts-expect-error A Cauchy prior has no sd.
  return prior.type === "cauchy" ? prior.sd : 0;
}

// @ts-expect-error There is no such type.
client.evidence({ data: { type: "ttest", t: 2, n1: 20 } });
// @ts-expect-error The trials are missing.
client.evidence({ data: { type: "binomial", successes: 3 } });
// @ts-expect-error The field belongs to another type.
client.evidence({ data: { type: "binomial", successes: 3, trials: 9, n1: 9 } });
// @ts-expect-error Text is not a number.
client.evidence({ data: { type: "t_test", t: "2", n1: 20 } });
// @ts-expect-error A regression has no one parameter.
client.posterior({ data: { type: "regression", n: 50, r_squared: 0.1, predictors: 2 } });
// @ts-expect-error A design takes a study.
client.chart("design", { data }, "svg");
// @ts-expect-error There is no such format.
client.chart("evidence", { data }, "pdf");
// @ts-expect-error A table needs its type.
client.batchCsv("t,n", {});

(await client.chart("posterior", { data }, "svg")) satisfies string;
(await client.chart("posterior", { data }, "svg", { chart: "funnel" })) satisfies string;
(await client.chart("posterior", { data }, "png")) satisfies Blob;
// @ts-expect-error A PNG is not text.
(await client.chart("posterior", { data }, "png")) satisfies string;
(await client.batch({ type: "t_test", rows: [] })).rows[0].study satisfies unknown;

(await client.report("robustness", { data, threshold: 6 })) satisfies string;
client.evidence({ data: { type: "t_test", x: [1, null, 3] }, test: { null_value: 2, units: "raw" } });
client.evidence({ data, compare: [{ numerator: ["H1", "H2"], denominator: "H0" }] });
client.batchTable(new Blob(), { type: "t_test", sheet: "a", set: { design: "paired" } }, { format: "xlsx" });
// @ts-expect-error There is no such format.
client.batchTable("t,n1", { type: "t_test" }, { to: "ods" });

export function explain(error: BayesEvidenceError): string[] {
  if (error instanceof ProblemError) error.problem satisfies Problem;
  // @ts-expect-error Not every error has a problem.
  error.problem;
  return error.errors.map((fault) => fault.pointer);
}

(await client.posterior({ data })).averaged.median satisfies number | null;
const linear = await client.posterior({ data: { type: "linear_model", formula: "y ~ x", table: { y: [1], x: [2] } } });
linear.effects[0].probability_positive satisfies number;
// @ts-expect-error A linear model has effects, and no one parameter.
linear.averaged;
// @ts-expect-error A misspelt field of the data is still caught.
client.posterior({ data: { type: "t_test", t: 2, n1: 20, n22: 20 } });

const table = { y: [1, 2], arm: ["new", "old"] };
client.evidence({ data: { type: "t_test", formula: "y ~ arm", table, groups: ["new", "old"] } });
client.batchTable(new Blob(), { type: "linear_model", formula: "~ arm", outcomes: ["y"] }, { format: "sav" });
client.chart("batch", { type: "correlation", outcomes: ["*"], rows: table }, "svg");
client.evidence({ data: { type: "meta_analysis", moderators: ["dose"], studies: [{ yi: 0.2, vi: 0.1, dose: 5 }] } });
// @ts-expect-error SPSS files are read, and never written.
client.batchTable("t,n1", { type: "t_test" }, { to: "sav" });
