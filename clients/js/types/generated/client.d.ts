export class Client {
    /**
     * @param {string | URL} url The service's address, with any path prefix. In a page, a path such as `/bayes` will do.
     * @param {ClientOptions} [options]
     */
    constructor(url: string | URL, { key, retries, maxWaitSeconds }?: ClientOptions);
    /**
     * How strongly do the data favor each hypothesis?
     * @param {Schema.EvidenceRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.EvidenceAnswer>}
     */
    evidence(request: Schema.EvidenceRequest, options?: CallOptions): Promise<Schema.EvidenceAnswer>;
    /**
     * Which values of the parameter gained belief?
     * @overload
     * @param {Schema.PosteriorRequest & { data: Exclude<Schema.EstimableData, LinearData | { type: "proportions" }> }} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.PosteriorAnswer>}
     */
    posterior(request: Schema.PosteriorRequest & {
        data: Exclude<Schema.EstimableData, LinearData | {
            type: "proportions";
        }>;
    }, options?: CallOptions | undefined): Promise<Schema.PosteriorAnswer>;
    /**
     * How large are the effects of a linear model?
     * @overload
     * @param {Schema.PosteriorRequest & { data: LinearData }} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.EffectsAnswer>}
     */
    posterior(request: Schema.PosteriorRequest & {
        data: LinearData;
    }, options?: CallOptions | undefined): Promise<Schema.EffectsAnswer>;
    /**
     * Which arm is best, and by how much?
     * @overload
     * @param {Schema.PosteriorRequest & { data: { type: "proportions" } }} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.ArmsAnswer>}
     */
    posterior(request: Schema.PosteriorRequest & {
        data: {
            type: "proportions";
        };
    }, options?: CallOptions | undefined): Promise<Schema.ArmsAnswer>;
    /**
     * Data whose type is not known until the call are taken to have one parameter.
     * @overload
     * @param {Schema.PosteriorRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.PosteriorAnswer>}
     */
    posterior(request: Schema.PosteriorRequest, options?: CallOptions | undefined): Promise<Schema.PosteriorAnswer>;
    /**
     * What did each hypothesis predict?
     * @param {Schema.PredictionsRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.PredictionsAnswer>}
     */
    predictions(request: Schema.PredictionsRequest, options?: CallOptions): Promise<Schema.PredictionsAnswer>;
    /**
     * How does the Bayes factor change with the prior?
     * @param {Schema.RobustnessRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.RobustnessAnswer>}
     */
    robustness(request: Schema.RobustnessRequest, options?: CallOptions): Promise<Schema.RobustnessAnswer>;
    /**
     * How did the evidence grow from look to look?
     * @param {Schema.SequentialRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.SequentialAnswer>}
     */
    sequential(request: Schema.SequentialRequest, options?: CallOptions): Promise<Schema.SequentialAnswer>;
    /**
     * How likely is a study to give compelling evidence?
     * @param {Schema.DesignRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.DesignAnswer>}
     */
    design(request: Schema.DesignRequest, options?: CallOptions): Promise<Schema.DesignAnswer>;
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
    chart<Name extends Analysis | "batch", Format extends keyof Charts>(analysis: Name, request: Schema.operations[Name]["requestBody"]["content"]["application/json"], format: Format, options?: CallOptions & {
        chart?: "forest" | "funnel";
    }): Promise<Charts[Format]>;
    /**
     * A paragraph for a paper: the data, the model, every prior, the result and the service's version.
     * @template {Analysis} Name
     * @param {Name} analysis
     * @param {Schema.operations[Name]["requestBody"]["content"]["application/json"]} request
     * @param {CallOptions} [options]
     * @returns {Promise<string>}
     */
    report<Name extends Analysis>(analysis: Name, request: Schema.operations[Name]["requestBody"]["content"]["application/json"], options?: CallOptions): Promise<string>;
    /**
     * One comparison for each row. A row that the service refuses has a `problem`, and spoils no other.
     * @overload
     * @param {Schema.BatchRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<BatchResult>}
     */
    batch(request: Schema.BatchRequest, options?: CallOptions | undefined): Promise<BatchResult>;
    /**
     * With a `formula` or `outcomes`, the rows are observations. The answer has a row for each outcome or pair.
     * @overload
     * @param {AnyBatchRequest} request
     * @param {CallOptions} [options]
     * @returns {Promise<RowsResult>}
     */
    batch(request: AnyBatchRequest, options?: CallOptions | undefined): Promise<RowsResult>;
    /**
     * As `batch`, for the rows of a table: CSV, TSV, or another `format`.
     * @overload
     * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
     * @param {ForFile<Schema.BatchRequest>} request
     * @param {FileOptions} [options]
     * @returns {Promise<BatchResult>}
     */
    batchFromCsv(table: string | Blob, request: ForFile<Schema.BatchRequest>, options?: FileOptions | undefined): Promise<BatchResult>;
    /**
     * The same, for a table of observations.
     * @overload
     * @param {string | Blob} table
     * @param {TableOptions} request
     * @param {FileOptions} [options]
     * @returns {Promise<RowsResult>}
     */
    batchFromCsv(table: string | Blob, request: TableOptions, options?: FileOptions | undefined): Promise<RowsResult>;
    /**
     * A row for each statistic that is found in a text, such as a Results section.
     * @param {string} text
     * @param {TextOptions} [request]
     * @param {CallOptions} [options]
     * @returns {Promise<RowsResult>}
     */
    batchFromText(text: string, request?: TextOptions, options?: CallOptions): Promise<RowsResult>;
    /**
     * The table with its result columns added, ready to save, and the number of rows that have a `problem`.
     * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
     * @param {TableOptions} request
     * @param {FileOptions} [options]
     * @returns {Promise<{ csv: Blob, failed: number }>}
     */
    batchCsv(table: string | Blob, request: TableOptions, options?: FileOptions): Promise<{
        csv: Blob;
        failed: number;
    }>;
    /**
     * As `batchCsv`, in the table's own format, or in the one that `to` names. SPSS and Stata files get CSV.
     * @param {string | Blob} table Its text, or a File or Blob, whose bytes go as they are.
     * @param {TableOptions} request
     * @param {FileOptions & { to?: AnswerFormat }} [options]
     * @returns {Promise<{ table: Blob, failed: number }>}
     */
    batchTable(table: string | Blob, request: TableOptions, options?: FileOptions & {
        to?: AnswerFormat;
    }): Promise<{
        table: Blob;
        failed: number;
    }>;
    /**
     * Is the service up?
     * @param {CallOptions} [options]
     * @returns {Promise<Schema.Health>}
     */
    health(options?: CallOptions): Promise<Schema.Health>;
    #private;
}
export type LinearData = Extract<Schema.EstimableData, {
    type: "linear_model" | "anova";
}>;
export type ForFile<Request> = Request extends unknown ? Omit<Request, "rows"> & Pick<TableQuery, "decimal" | "encoding" | "sheet"> : never;
export type ClientOptions = {
    /**
     * The bearer key, where the service asks for one.
     */
    key?: string | undefined;
    /**
     * How many times a busy service is asked again. Default: 3.
     */
    retries?: number | undefined;
    /**
     * The longest `Retry-After` to wait for. Default: 30.
     */
    maxWaitSeconds?: number | undefined;
};
export type CallOptions = {
    signal?: AbortSignal;
};
export type BatchResult = Omit<Schema.BatchAnswer, "rows"> & {
    rows: (Schema.RowResult & Record<string, unknown>)[];
};
export type TableQuery = NonNullable<Schema.operations["batch"]["parameters"]["query"]>;
export type AnyBatchRequest = Schema.operations["batch"]["requestBody"]["content"]["application/json"];
/**
 * Rows for outcomes, pairs or statistics.
 */
export type RowsResult = Pick<BatchResult, "rows" | "failed" | "confirmed">;
export type TableOptions = ForFile<AnyBatchRequest>;
export type TextOptions = Pick<Schema.BatchRequest, "test" | "hypotheses" | "compare" | "confirm">;
export type AnswerFormat = "csv" | "tsv" | "xlsx" | "parquet" | "arrow";
export type TableFormat = AnswerFormat | "sav" | "dta";
/**
 * By default, a File's name says both.
 */
export type FileOptions = CallOptions & {
    format?: TableFormat;
    gzip?: boolean;
};
export type Analysis = Exclude<keyof Schema.operations, "batch" | "batchPreview" | "table" | "health" | "metrics">;
export type Charts = {
    svg: string;
    png: Blob;
    "vega-lite": Schema.VegaLiteChart & Record<string, unknown>;
};
import type * as Schema from "#schema";
