/** @import { FieldProblem, Problem } from "#schema" */

/** Any failed call, other than one that was cancelled. */
export class BayesEvidenceError extends Error {
  name = "BayesEvidenceError";

  /**
   * Each wrong field, by its JSON pointer. Empty where no field is at fault.
   * @type {FieldProblem[]}
   */
  errors = [];

  /** The code of each kind of fault, once. A doubt's code can be passed in `confirm`. */
  get codes() {
    return [...new Set(this.errors.map(({ code }) => code))];
  }
}

/** The request holds a value that JSON would change, so it was not sent. */
export class InvalidValueError extends BayesEvidenceError {
  name = "InvalidValueError";

  /** @param {FieldProblem} fault */
  constructor(fault) {
    super(describe(fault));
    this.errors = [fault];
  }
}

/** No whole answer arrived. */
export class NetworkError extends BayesEvidenceError {
  name = "NetworkError";

  /**
   * @param {URL} url
   * @param {unknown} cause
   */
  constructor(url, cause) {
    // A browser does not tell a page whether it was the network or CORS that stopped a call.
    const page = globalThis.location?.origin;
    const cors = page && page !== url.origin ? `, and that BAYES_EVIDENCE_CORS_ORIGINS lists ${page}` : "";
    super(`No answer came from ${url.origin}${url.pathname}. Check that the service is running${cors}.`, { cause });
  }
}

/** The service refused the request, and said why. */
export class ProblemError extends BayesEvidenceError {
  name = "ProblemError";

  /**
   * @param {Response} response
   * @param {Problem} problem
   */
  constructor(response, problem) {
    const errors = problem.errors ?? [];
    super(`${problem.title}. ${errors.map(describe).join(" ") || (problem.detail ?? "")}`.trim());
    this.errors = errors;
    this.problem = problem;
    this.status = response.status;
    /** The request's id in the service's log. */
    this.requestId = response.headers.get("X-Request-ID");
  }
}

/** An answer came that is not the service's, such as a proxy's error page. */
export class ResponseError extends BayesEvidenceError {
  name = "ResponseError";

  /**
   * @param {Response} response
   * @param {string} body
   */
  constructor(response, body) {
    super(
      `The answer from ${response.url.split("?")[0]} (status ${response.status}) is not one that the service gives. ` +
        "Check the address, and any proxy in between.",
    );
    this.status = response.status;
    this.body = body;
  }
}

/** @param {FieldProblem} fault */
function describe({ pointer, detail }) {
  return pointer ? `${pointer}: ${detail}` : detail;
}
