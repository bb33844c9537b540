export { Client } from "./client.js";
export { BayesEvidenceError, InvalidValueError, NetworkError, ProblemError, ResponseError } from "./errors.js";
