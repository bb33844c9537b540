// What people type, as JSON values. Text that is not clearly a number stays text, and the service names the fault.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;

export function parseNumber(typed) {
  const text = typed.trim().replace(/^[−–]/, "-");
  if (!text) return undefined;
  const pointed = THOUSANDS_OR_DECIMAL.test(text) ? text : text.replace(",", ".");
  return NUMBER.test(pointed) && Number.isFinite(Number(pointed)) ? Number(pointed) : text;
}

/** A whole number. Much of the world writes ten thousand as 10.000, so that stays text. */
export const parseCount = (typed) => (readingsOf(typed, true) ? typed.trim() : parseNumber(typed));

/** The two numbers that a text could be, if its mark could be for thousands or for decimals. */
export function readingsOf(typed, isCount) {
  const [, whole, mark, rest] = typed.trim().match(/^([+-]?[1-9]\d{0,2})([.,])(\d{3})$/) ?? [];
  return mark === "," || (mark && isCount) ? [Number(whole + rest), Number(`${whole}.${rest}`)] : undefined;
}

/** Why a typed number was not read, where its comma could mean two things. */
export function commaDoubt(typed) {
  const text = typed.trim();
  if (THOUSANDS_OR_DECIMAL.test(text))
    return `The comma could mark thousands or decimals. Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`;
  if (/^[+-]?\d{1,3}([, ]\d{3})+(\.\d+)?$/.test(text) && typeof parseNumber(text) === "string")
    return `Leave out the commas and spaces between thousands: write ${text.replace(/[, ]/g, "")}.`;
}

/** A short list of settings, with spaces or semicolons between. A comma within a number is its decimal mark. */
export const parseNumbers = (typed, parse = parseNumber) =>
  typed.trim()
    ? typed
        .trim()
        .split(/,?[\s;]+/)
        .filter(Boolean)
        .map((each) => parse(each))
    : undefined;
