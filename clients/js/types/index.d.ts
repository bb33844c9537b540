export * from "./generated/index.js";
export type * from "./generated/schema.js";
export type { BatchResult, CallOptions, ClientOptions, TableOptions } from "./generated/client.js";
