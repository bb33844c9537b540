// Files and pasted text. The state holds a source: {text} for a paste, or {id, name} for a file, whose bytes are here.
// The bytes are also kept in the browser's own storage for a day, so that a reload has them.

import { digest } from "./json.js";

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

const KEPT_MS = 24 * 60 * 60 * 1000;

const files = new Map();

/** Runs one transaction on the stored files. Where a browser allows no storage, a reload asks for the file again. */
function inStorage(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("bayes-evidence");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "id" });
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      Object.assign(transaction, { oncomplete: resolve, onabort: reject });
      use(transaction.objectStore("files"));
      opening.result.close();
    };
  }).catch(() => {});
}

await inStorage((store) => {
  store.getAll().onsuccess = ({ target }) => {
    for (const { id, bytes, chosenAt } of target.result)
      if (Date.now() - chosenAt < KEPT_MS) files.set(id, bytes);
      else store.delete(id);
  };
});

/** Keeps a file's bytes as they are now. A browser's own File cannot be read again once it has changed on disk. */
export async function sourceOf(file) {
  const content = new Uint8Array(await file.arrayBuffer());
  const [id, bytes] = [digest(content.length, (at) => content[at]), new Blob([content])];
  files.set(id, bytes);
  await inStorage((store) => store.put({ id, bytes, chosenAt: Date.now() }));
  return { id, name: file.name };
}

export const fileOf = ({ id, text }) => (text == null ? files.get(id) : new Blob([text]));

/** A link has a file's id and name, but not its bytes. */
export const isAtHand = (source) => source?.text != null || files.has(source?.id);

/** What a file's name says of it. Pasted text has none, and is CSV. */
export function formatOf({ name = "" }) {
  const [, stem, ending = ".csv", packing] = name.match(/^(.*?)(\.(?!gz$)\w+)?(\.gz)?$/is);
  const type = MEDIA_TYPES[ending.toLowerCase()] ?? MEDIA_TYPES[".csv"];
  const headers = { "Content-Type": type, ...(packing && { "Content-Encoding": "gzip" }) };
  const answerEnding = [SPSS, STATA].includes(type) ? ".csv" : ending;
  return { stem, answerEnding, headers, isText: type.startsWith("text/"), isSheet: type === MEDIA_TYPES[".xlsx"] };
}
