/** @import { FieldProblem, Problem } from "#schema" */
/** Any failed call, other than one that was cancelled. */
export class BayesEvidenceError extends Error {
    /**
     * Each wrong field, by its JSON pointer. Empty where no field is at fault.
     * @type {FieldProblem[]}
     */
    errors: FieldProblem[];
    /** The code of each kind of fault, once. A doubt's code can be passed in `confirm`. */
    get codes(): string[];
}
/** The request holds a value that JSON would change, so it was not sent. */
export class InvalidValueError extends BayesEvidenceError {
    /** @param {FieldProblem} fault */
    constructor(fault: FieldProblem);
}
/** No whole answer arrived. */
export class NetworkError extends BayesEvidenceError {
    /**
     * @param {URL} url
     * @param {unknown} cause
     */
    constructor(url: URL, cause: unknown);
}
/** The service refused the request, and said why. */
export class ProblemError extends BayesEvidenceError {
    /**
     * @param {Response} response
     * @param {Problem} problem
     */
    constructor(response: Response, problem: Problem);
    problem: {
        type: string;
        title: string;
        status: number;
        detail: string;
        errors?: import("#schema").components["schemas"]["FieldProblem"][];
    };
    status: number;
    /** The request's id in the service's log. */
    requestId: string | null;
}
/** An answer came that is not the service's, such as a proxy's error page. */
export class ResponseError extends BayesEvidenceError {
    /**
     * @param {Response} response
     * @param {string} body
     */
    constructor(response: Response, body: string);
    status: number;
    body: string;
}
import type { FieldProblem } from "#schema";
import type { Problem } from "#schema";
