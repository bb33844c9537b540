// Files and pasted text. The state holds a source: {text} for a paste, or {id, name} for a file, whose bytes are here.

const ARROW = "application/vnd.apache.arrow.stream";
const SPSS = "application/x-spss-sav";
const STATA = "application/x-stata-dta";
const MEDIA_TYPES = {
  ".csv": "text/csv",
  ".txt": "text/csv",
  ".tsv": "text/tab-separated-values",
  ".tab": "text/tab-separated-values",
  ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  ".parquet": "application/vnd.apache.parquet",
  ".arrows": ARROW,
  ".arrow": ARROW,
  ".sav": SPSS,
  ".zsav": SPSS,
  ".dta": STATA,
};
export const ENDINGS = [...Object.keys(MEDIA_TYPES), ".gz"];

const files = new Map();

/** Keeps a file's bytes as they are now. A browser's own File cannot be read again once it has changed on disk. */
export async function sourceOf(file) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  files.set(id, new Blob([await file.arrayBuffer()]));
  return { id, name: file.name };
}

export const fileOf = ({ id, text }) => (text == null ? files.get(id) : new Blob([text]));

/** A reload keeps the state, but not the bytes. */
export const isAtHand = (source) => source?.text != null || files.has(source?.id);

/** What a file's name says of it. Pasted text has none, and is CSV. */
export function formatOf({ name = "" }) {
  const [, stem, ending = ".csv", packing] = name.match(/^(.*?)(\.(?!gz$)\w+)?(\.gz)?$/is);
  const type = MEDIA_TYPES[ending.toLowerCase()] ?? MEDIA_TYPES[".csv"];
  const headers = { "Content-Type": type, ...(packing && { "Content-Encoding": "gzip" }) };
  const answerEnding = [SPSS, STATA].includes(type) ? ".csv" : ending;
  return { stem, answerEnding, headers, isText: type.startsWith("text/"), isSheet: type === MEDIA_TYPES[".xlsx"] };
}
