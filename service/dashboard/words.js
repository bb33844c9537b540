// Names, and the numbers of tables and axes. Sentences and Bayes factors come worded from the service.

export const spaced = (name) => name.replaceAll("_", " ");
export const plain = (description = "") => description.replaceAll("`", "");
export const plainName = (name) => name.toLowerCase().replace(/[\s_]+/g, "");
export const titleOf = (schema, key) => schema.title ?? spaced(String(key));
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;

/** A chance. One that is not 0 or 1 is never rounded to either. */
export function percent(chance) {
  if (chance == null) return "–";
  if (chance > 0 && chance < 1e-4) return "< 0.01%";
  if (chance < 1 && chance >= 0.9995) return "> 99.9%";
  return `${rounded(100 * chance)}%`;
}

/** A level that the user set, with all its digits. */
export const exactPercent = (level) => `${Number((100 * level).toPrecision(14))}%`;

export function rounded(value, digits = 3) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential(digits - 1).replace("e+", "e");
  return Number(value.toPrecision(digits)).toLocaleString("en-US", { maximumSignificantDigits: digits });
}

/** With the digits that a spread of this size leaves meaningful. */
export function roundedBeside(value, spread) {
  const extra = spread > 0 && value ? Math.ceil(Math.log10(Math.abs(value) / spread)) : 1;
  return rounded(value, Math.min(Math.max(extra + 2, 3), 16));
}

/** The same, to one decimal place for all the numbers of an estimate, so that they line up. */
export function inColumn(value, spread) {
  const decimals = 2 - Math.floor(Math.log10(spread));
  if (!(decimals >= 0 && decimals <= 6) || Math.abs(value) >= 1e9) return roundedBeside(value, spread);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en-US", { ...digits, signDisplay: "negative" });
}

/** A likelihood or a ratio that may be too large or too small for a double, given its log. */
export function magnitude(value, log, shown = 4) {
  if (log == null) return value === 0 ? "0" : "∞";
  if (Math.abs(log) < 700) return rounded(Math.exp(log), shown);
  const digits = log / Math.LN10;
  return Math.abs(digits) > 1e7
    ? `10^${rounded(digits)}`
    : `${(10 ** (digits - Math.floor(digits))).toFixed(2)}e${Math.floor(digits)}`;
}
