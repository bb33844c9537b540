/**
 * Send a request, again while the service is busy, and read the whole answer.
 * @param {URL} url
 * @param {RequestInit & { headers: { Accept: string } }} init
 * @param {{ retries: number, maxWaitSeconds: number }} patience
 * @returns {Promise<{ response: Response, body: Blob }>}
 */
export function send(url: URL, init: RequestInit & {
    headers: {
        Accept: string;
    };
}, { retries, maxWaitSeconds }: {
    retries: number;
    maxWaitSeconds: number;
}): Promise<{
    response: Response;
    body: Blob;
}>;
/**
 * @param {{ response: Response, body: Blob }} answer
 * @returns {Promise<any>}
 */
export function readJson({ response, body }: {
    response: Response;
    body: Blob;
}): Promise<any>;
export const JSON_TYPE: "application/json";
