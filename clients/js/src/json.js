import { InvalidValueError } from "./errors.js";

/**
 * `JSON.stringify`, but it refuses what that would drop or turn into `null`. The service reads either as an absent
 * field, so `n2: NaN` would make a two-sample test a one-sample one.
 * @param {unknown} request
 * @param {string[]} root The path of `request` within a larger one.
 * @returns {string}
 */
export function toJson(request, root = []) {
  /** @type {{ key: string, value: unknown }[]} */
  const ancestors = [];
  return JSON.stringify(request, function (key, value) {
    while (ancestors.length > 0 && ancestors.at(-1)?.value !== this) ancestors.pop();
    const lost = lostValue(this[key], Array.isArray(this));
    if (lost === undefined) {
      if (typeof value === "object") ancestors.push({ key, value });
      return value;
    }
    // JSON.stringify gives the request itself a key too.
    const path = [...root, ...[...ancestors.map((each) => each.key), key].slice(1)];
    if (value === openEnd(path)) return value < 0 ? "-Inf" : "Inf";
    throw new InvalidValueError({
      code: "invalid",
      is_doubt: false,
      pointer: path.map((part) => `/${part.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""),
      detail: `JSON cannot carry ${lost}. Give a finite number or other plain value, or null if it is absent.`,
    });
  });
}

/**
 * What to call a value that JSON cannot carry; undefined for any other.
 * @param {unknown} value
 * @param {boolean} inArray
 */
function lostValue(value, inArray) {
  if (typeof value === "number" || value instanceof Number) return Number.isFinite(+value) ? undefined : String(value);
  if (value === undefined) return inArray ? "undefined" : undefined;
  if (typeof value === "function" || typeof value === "symbol" || typeof value === "bigint") return `a ${typeof value}`;
  if (value instanceof Date) return Number.isNaN(+value) ? "an invalid date" : undefined;
  if (value instanceof Map || value instanceof Set || value instanceof Promise) return `a ${value.constructor.name}`;
  return undefined;
}

/**
 * The infinity that leaves this field open if it is a bound; otherwise NaN, which equals no value.
 * @param {string[]} path
 */
function openEnd(path) {
  // The keys within these may be the user's own names.
  if (["rows", "data", "looks", "given", "set"].includes(path[0])) return NaN;
  const [lower, upper] = path.at(-2) === "null_interval" ? ["0", "1"] : ["lower", "upper"];
  if (path.at(-1) === lower) return -Infinity;
  return path.at(-1) === upper ? Infinity : NaN;
}
