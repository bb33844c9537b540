/**
 * `JSON.stringify`, but it refuses what that would drop or turn into `null`. The service reads either as an absent
 * field, so `n2: NaN` would make a two-sample test a one-sample one.
 * @param {unknown} request
 * @param {string[]} root The path of `request` within a larger one.
 * @returns {string}
 */
export function toJson(request: unknown, root?: string[]): string;
