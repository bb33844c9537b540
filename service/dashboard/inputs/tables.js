// Files and pasted text go to the service, whose reader is the only one. This sends them, and says how they were read.

import { post } from "../api.js";
import { el } from "../dom.js";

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
const CHOICES = {
  header: ["First row", { true: "Names the columns", false: "Is data" }],
  separator: [
    "Between cells",
    { tab: "Tabs, or one column", comma: "Commas", semicolon: "Semicolons", space: "Spaces", bar: "Bars" },
  ],
  decimal: ["Decimal mark", { point: "Point: 1.5", comma: "Comma: 1,5" }],
  encoding: [
    "Encoding",
    {
      "utf-8": "UTF-8",
      cp1252: "Western European",
      cp1250: "Central European",
      cp1251: "Cyrillic",
      cp1253: "Greek",
      cp1254: "Turkish",
      cp932: "Japanese",
      gb18030: "Chinese",
      cp949: "Korean",
    },
  ],
};
// The service words its cures for a query and a command line. Here they are lists.
const CURES = [
  [/^No header names any of: .*Add a header\./s, "No column has a name that this type knows."],
  [/, or set the option `decimal` to [^.]*\./g, ", or choose the decimal mark."],
  [/Set `separator` to .*/g, "Choose what stands between cells."],
  [/If a column has another name, map it: .*?NAME`\./g, "Choose what each column holds."],
  [/To give a field to every row, use .*?VALUE`\./g, "What no column holds can be set for every row."],
  [/pass the column through: .*?null in `columns`/g, "choose “Ignore” for it"],
  [/`/g, ""],
];

export const inPageWords = (detail) => CURES.reduce((text, [from, to]) => text.replace(from, to), detail);
export const messagesOf = (problem) =>
  (problem.errors?.length ? problem.errors.map((each) => each.detail) : [problem.message]).map(inPageWords);
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
export const plainName = (name) => name.toLowerCase().replace(/[\s_]+/g, "");

/** What a file's name says of it. Pasted text has none, and is CSV. */
export function formatOf({ name = "" }) {
  const [, stem, ending = ".csv", packing] = name.match(/^(.*?)(\.(?!gz$)\w+)?(\.gz)?$/is);
  const type = MEDIA_TYPES[ending.toLowerCase()] ?? MEDIA_TYPES[".csv"];
  const headers = { "Content-Type": type, ...(packing && { "Content-Encoding": "gzip" }) };
  const answerEnding = [SPSS, STATA].includes(type) ? ".csv" : ending;
  return { stem, answerEnding, headers, isText: type.startsWith("text/"), isSheet: type === MEDIA_TYPES[".xlsx"] };
}

export const sendTable = (path, source, query, signal) =>
  post(`${path}?${new URLSearchParams(query)}`, source, signal, formatOf(source).headers);

export const readTable = async (source, options, signal) =>
  (await sendTable("v1/table", source, options, signal)).json();

/** A file's bytes as they are now. A browser's own File cannot be read again once it has changed on disk. */
export const copyOf = async (file) => new File([await file.arrayBuffer()], file.name);

export function fileButton(text, onFile, attributes = {}) {
  const onchange = async ({ target }) => {
    const file = target.files[0] && (await copyOf(target.files[0]));
    target.value = ""; // or the same file, chosen again, would be no change
    if (file) onFile(file);
  };
  const accept = [...Object.keys(MEDIA_TYPES), ".gz"].join();
  return el("label", { class: "file-button" }, text, el("input", { type: "file", accept, onchange, ...attributes }));
}

export function takeDrops(node, onFile) {
  const over = (isOver) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    node.classList.toggle("dropping", isOver);
  };
  node.addEventListener("dragover", over(true));
  node.addEventListener("dragleave", over(false));
  node.addEventListener("drop", over(false));
  node.addEventListener("drop", ({ dataTransfer: { files } }) => files[0] && copyOf(files[0]).then(onFile));
}

/** A list under its label. `choices` are pairs of a value and its words. */
export function picker(label, choices, chosen, onPick, attributes = {}) {
  const options = choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  const select = el(
    "select",
    { "aria-label": label, onchange: ({ target }) => onPick(target.value), ...attributes },
    options,
  );
  return el("label", { class: "picker" }, el("span", {}, label), select);
}

export function readingSentence({ rows, columns, read_as: how }) {
  const parts = [
    how.sheet && `the sheet “${how.sheet}”`,
    how.header_line ? `names from line ${how.header_line}` : !how.has_names && "no names",
    how.separator && `${how.separator}s between cells`,
    how.decimal === "comma" && "a decimal comma",
  ].filter(Boolean);
  const size = `${counted(rows, "row")} and ${counted(columns.length, "column")}`;
  return `Read ${size}${parts.length ? `, with ${new Intl.ListFormat("en-GB").format(parts)}` : ""}.`;
}

/** Lists for those of the `wanted` options that this source's format has. `onChange` gets all the options. */
export function readingChoices({ id, source, options, sheets = [], wanted, onChange }) {
  const { isText, isSheet } = formatOf(source);
  const applies = { header: isText || isSheet, separator: isText, decimal: true, encoding: isText && source.name };
  const list = (name, label, choices) => {
    const pick = (value) =>
      onChange(Object.fromEntries(Object.entries({ ...options, [name]: value }).filter(([, v]) => v)));
    return picker(label, [["", "Automatic"], ...choices], options[name] ?? "", pick, { id: `${id}-${name}` });
  };
  return el(
    "div",
    { class: "pickers" },
    sheets.length > 1 &&
      list(
        "sheet",
        "Sheet",
        sheets.map((name) => [name, name]),
      ),
    wanted
      .filter((name) => applies[name])
      .map((name) => list(name, CHOICES[name][0], Object.entries(CHOICES[name][1]))),
  );
}
