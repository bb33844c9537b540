export * from "./generated/index.js";
export type * from "./generated/schema.js";
export type { BatchResult, CallOptions, ClientOptions, RowsResult, TableOptions, TextOptions } from "./generated/client.js";
