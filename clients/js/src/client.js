/** @import * as Schema from "#schema" */
import { toJson } from "./json.js";
import { JSON_TYPE, readJson, send } from "./transport.js";

/** @typedef {Extract<Schema.EstimableData, { type: "linear_model" | "anova" }>} LinearData */

/**
 * @template Request
 * @typedef {Request extends unknown ? Omit<Request, "rows"> & Pick<TableQuery, "decimal" | "encoding" | "sheet"> : never} ForFile
 */

/**
 * @typedef {object} ClientOptions
 * @property {string} [key] The bearer key, where the service asks for one.
 * @property {number} [retries] How many times a busy service is asked again. Default: 3.
 * @property {number} [maxWaitSeconds] The longest `Retry-After` to wait for. Default: 30.
 */

/**
 * @typedef {{ signal?: AbortSignal }} CallOptions
 * @typedef {Omit<Schema.BatchAnswer, "rows"> & { rows: (Schema.RowResult & Record<string, unknown>)[] }} BatchResult
 * @typedef {NonNullable<Schema.operations["batch"]["parameters"]["query"]>} TableQuery
 * @typedef {Schema.operations["batch"]["requestBody"]["content"]["application/json"]} AnyBatchRequest
 * @typedef {Pick<BatchResult, "rows" | "failed" | "confirmed">} RowsResult Rows for outcomes, pairs or statistics.
 * @typedef {ForFile<AnyBatchRequest>} TableOptions
 * @typedef {Pick<Schema.BatchRequest, "test" | "hypotheses" | "compare" | "confirm">} TextOptions
 * @typedef {"csv" | "tsv" | "xlsx" | "parquet" | "arrow"} AnswerFormat
 * @typedef {AnswerFormat | "sav" | "dta"} TableFormat
 * @typedef {CallOptions & { format?: TableFormat, gzip?: boolean }} FileOptions By default, a File's name says both.
 * @typedef {Exclude<keyof Schema.operations, "batch" | "batchPreview" | "table" | "health" | "metrics">} Analysis
 * @typedef {{ svg: string, png: Blob, "vega-lite": Schema.VegaLiteChart & Record<string, unknown> }} Charts
 */

const ANSWER_TYPES = {
  csv: "text/csv",
  tsv: "text/tab-separated-values",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  parquet: "application/vnd.apache.parquet",
  arrow: "application/vnd.apache.arrow.stream",
};
const TABLE_TYPES = { ...ANSWER_TYPES, sav: "application/x-spss-sav", dta: "application/x-stata-dta" };
const CHART_TYPES = { svg: "image/svg+xml", png: "image/png", "vega-lite": JSON_TYPE };

export class Client {
  #base;
  #authorization;
  #patience;

  /**
   * @param {string | URL} url The service's address, with any path prefix. In a page, a path such as `/bayes` will do.
   * @param {ClientOptions} [options]
   */
  constructor(url, { key, retries = 3, maxWaitSeconds = 30 } = {}) {
    if (key && !/^[!-~]+$/.test(key)) throw new TypeError("key: Give only ASCII, with no space or line break.");
    if (!Number.isInteger(retries) || retries < 0) throw new RangeError("retries: Give a whole number, 0 or more.");
    if (!(maxWaitSeconds >= 0 && maxWaitSeconds <= 86400)) throw new RangeError("maxWaitSeconds: Give 0 to 86400.");
    this.#base = baseUrl(String(url));
    this.#authorization = key ? { Authorization: `Bearer ${key}` } : undefined;
    this.#patience = { retries, maxWaitSeconds };
  }

  /**
   * How strongly do the data favor each hypothesis?
   * @param {Schema.EvidenceRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.EvidenceAnswer>}
   */
  async evidence(request, options) {
    return readJson(await this.#post("v1/evidence", request, options));
  }

  /**
   * Which values of the parameter gained belief?
   * @overload
   * @param {Schema.PosteriorRequest & { data: Exclude<Schema.EstimableData, LinearData | { type: "proportions" }> }} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.PosteriorAnswer>}
   */
  /**
   * How large are the effects of a linear model?
   * @overload
   * @param {Schema.PosteriorRequest & { data: LinearData }} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.EffectsAnswer>}
   */
  /**
   * Which arm is best, and by how much?
   * @overload
   * @param {Schema.PosteriorRequest & { data: { type: "proportions" } }} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.ArmsAnswer>}
   */
  /**
   * Data whose type is not known until the call are taken to have one parameter.
   * @overload
   * @param {Schema.PosteriorRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.PosteriorAnswer>}
   */
  /**
   * @param {Schema.PosteriorRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.PosteriorAnswer | Schema.EffectsAnswer | Schema.ArmsAnswer>}
   */
  async posterior(request, options) {
    return readJson(await this.#post("v1/posterior", request, options));
  }

  /**
   * What did each hypothesis predict?
   * @param {Schema.PredictionsRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.PredictionsAnswer>}
   */
  async predictions(request, options) {
    return readJson(await this.#post("v1/predictions", request, options));
  }

  /**
   * How does the Bayes factor change with the prior?
   * @param {Schema.RobustnessRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.RobustnessAnswer>}
   */
  async robustness(request, options) {
    return readJson(await this.#post("v1/robustness", request, options));
  }

  /**
   * How did the evidence grow from look to look?
   * @param {Schema.SequentialRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.SequentialAnswer>}
   */
  async sequential(request, options) {
    return readJson(await this.#post("v1/sequential", request, options));
  }

  /**
   * How likely is a study to give compelling evidence?
   * @param {Schema.DesignRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.DesignAnswer>}
   */
  async design(request, options) {
    return readJson(await this.#post("v1/design", request, options));
  }

  /**
   * The chart of an analysis: SVG as text, PNG as a Blob, or Vega-Lite as an object.
   * A `batch` has one if it is a correlation matrix.
   * @template {Analysis | "batch"} Name
   * @template {keyof Charts} Format
   * @param {Name} analysis
   * @param {Schema.operations[Name]["requestBody"]["content"]["application/json"]} request
   * @param {Format} format
   * @param {CallOptions & { chart?: "forest" | "funnel" }} [options] `chart` picks a meta-analysis's posterior plot.
   * @returns {Promise<Charts[Format]>}
   */
  async chart(analysis, request, format, options) {
    if (!Object.hasOwn(CHART_TYPES, format)) throw new TypeError("format: Give 'svg', 'png' or 'vega-lite'.");
    const query = new URLSearchParams({ format, ...(options?.chart && { chart: options.chart }) });
    const path = `v1/${encodeURIComponent(analysis)}?${query}`;
    const answer = await this.#post(path, request, options, CHART_TYPES[format]);
    if (format === "vega-lite") return readJson(answer);
    return /** @type {Charts[Format]} */ (format === "svg" ? await answer.body.text() : answer.body);
  }

  /**
   * A paragraph for a paper: the data, the model, every prior, the result and the service's version.
   * @template {Analysis} Name
   * @param {Name} analysis
   * @param {Schema.operations[Name]["requestBody"]["content"]["application/json"]} request
   * @param {CallOptions} [options]
   * @returns {Promise<string>}
   */
  async report(analysis, request, options) {
    const { body } = await this.#post(
      `v1/${encodeURIComponent(analysis)}?format=report`,
      request,
      options,
      "text/plain",
    );
    return (await body.text()).trimEnd();
  }

  /**
   * One comparison for each row. A row that the service refuses has a `problem`, and spoils no other.
   * @overload
   * @param {Schema.BatchRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<BatchResult>}
   */
  /**
   * With a `formula` or `outcomes`, the rows are observations. The answer has a row for each outcome or pair.
   * @overload
   * @param {AnyBatchRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<RowsResult>}
   */
  /**
   * @param {AnyBatchRequest} request
   * @param {CallOptions} [options]
   * @returns {Promise<RowsResult>}
   */
  async batch(request, options) {
    return readJson(await this.#post("v1/batch", request, options));
  }

  /**
   * As `batch`, for the rows of a table: CSV, TSV, or another `format`.
   * @overload
   * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
   * @param {ForFile<Schema.BatchRequest>} request
   * @param {FileOptions} [options]
   * @returns {Promise<BatchResult>}
   */
  /**
   * The same, for a table of observations.
   * @overload
   * @param {string | Blob} table
   * @param {TableOptions} request
   * @param {FileOptions} [options]
   * @returns {Promise<RowsResult>}
   */
  /**
   * @param {string | Blob} table
   * @param {TableOptions} request
   * @param {FileOptions} [options]
   * @returns {Promise<RowsResult>}
   */
  async batchFromCsv(table, request, options) {
    return readJson(await this.#postTable(table, request, options, JSON_TYPE));
  }

  /**
   * A row for each statistic that is found in a text, such as a Results section.
   * @param {string} text
   * @param {TextOptions} [request]
   * @param {CallOptions} [options]
   * @returns {Promise<RowsResult>}
   */
  async batchFromText(text, request, options) {
    const headers = { "Content-Type": "text/plain; charset=utf-8", Accept: JSON_TYPE };
    const query = tableQuery({ type: "reported", find: true, ...request });
    return readJson(await this.#send(`v1/batch?${query}`, { method: "POST", headers, body: text }, options));
  }

  /**
   * The table with its result columns added, ready to save, and the number of rows that have a `problem`.
   * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
   * @param {TableOptions} request
   * @param {FileOptions} [options]
   * @returns {Promise<{ csv: Blob, failed: number }>}
   */
  async batchCsv(table, request, options) {
    const { table: csv, failed } = await this.batchTable(table, request, { ...options, to: "csv" });
    return { csv, failed };
  }

  /**
   * As `batchCsv`, in the table's own format, or in the one that `to` names. SPSS and Stata files get CSV.
   * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
   * @param {TableOptions} request
   * @param {FileOptions & { to?: AnswerFormat }} [options]
   * @returns {Promise<{ table: Blob, failed: number }>}
   */
  async batchTable(table, request, options) {
    const own = tableHeaders(table, options)["Content-Type"];
    const usual = Object.values(ANSWER_TYPES).includes(own) ? own : ANSWER_TYPES.csv;
    const accept = options?.to ? mediaType(ANSWER_TYPES, options.to, "to") : usual;
    const { response, body } = await this.#postTable(table, request, options, accept);
    return { table: body, failed: Number(response.headers.get("X-Failed-Rows") ?? NaN) };
  }

  /**
   * Is the service up?
   * @param {CallOptions} [options]
   * @returns {Promise<Schema.Health>}
   */
  async health(options) {
    return readJson(await this.#send("health", { headers: { Accept: JSON_TYPE } }, options));
  }

  /**
   * @param {string} path
   * @param {object} request
   * @param {CallOptions | undefined} options
   */
  #post(path, request, options, accept = JSON_TYPE) {
    const headers = { "Content-Type": JSON_TYPE, Accept: accept };
    return this.#send(path, { method: "POST", headers, body: toJson(request) }, options);
  }

  /**
   * @param {string | Blob} table
   * @param {TableOptions} request
   * @param {FileOptions | undefined} options
   * @param {string} accept
   */
  #postTable(table, request, options, accept) {
    const headers = { ...tableHeaders(table, options), Accept: accept };
    return this.#send(`v1/batch?${tableQuery(request)}`, { method: "POST", headers, body: table }, options);
  }

  /**
   * @param {string} path
   * @param {RequestInit & { headers: { Accept: string } }} init
   * @param {CallOptions | undefined} options
   */
  #send(path, init, options) {
    const headers = { ...init.headers, ...this.#authorization };
    return send(new URL(path, this.#base), { ...init, headers, signal: options?.signal }, this.#patience);
  }
}

/** @param {string} address */
function baseUrl(address) {
  const page = address.startsWith("/") ? globalThis.location?.href : undefined;
  const url = URL.canParse(address, page) ? new URL(address, page) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new TypeError("url: Give an address such as http://127.0.0.1:8000, with no login or query.");
  }
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

/**
 * @param {Record<string, string>} types
 * @param {string} format
 * @param {string} option
 */
function mediaType(types, format, option) {
  if (Object.hasOwn(types, format)) return types[format];
  throw new TypeError(`${option}: Give one of ${Object.keys(types).join(", ")}.`);
}

/**
 * A File's own type is of no use: Windows calls a CSV file an Excel one. In text, the service finds the separator.
 * @param {string | Blob} table
 * @param {FileOptions | undefined} options
 */
function tableHeaders(table, options) {
  const name = typeof table === "object" && "name" in table ? String(table.name).toLowerCase() : "";
  const named = name.match(/\.z?(xlsx|parquet|arrow|sav|dta)s?(\.gz)?$/)?.[1];
  const type = mediaType(TABLE_TYPES, options?.format ?? named ?? "csv", "format");
  return { "Content-Type": type, ...((options?.gzip ?? name.endsWith(".gz")) && { "Content-Encoding": "gzip" }) };
}

/** @param {Pick<Schema.BatchRequest, "columns" | "set"> & Record<string, unknown>} request */
function tableQuery({ columns, set, ...rest }) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(rest)) {
    if (value != null) query.set(name, typeof value === "string" ? value : toJson(value, [name]));
  }
  for (const [field, column] of Object.entries(columns ?? {})) {
    if (column !== undefined) query.set(`column.${field}`, column ?? "");
  }
  for (const [field, value] of Object.entries(set ?? {})) {
    if (value != null) query.set(`set.${field}`, typeof value === "string" ? value : toJson(value, ["set", field]));
  }
  return query;
}
