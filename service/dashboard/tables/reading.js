// Choosing a file, having the service read it, and saying how it was read. The service's reader is the only one.

import { answerTo } from "../core/answers.js";
import { el, picker } from "../core/dom.js";
import { ENDINGS, formatOf, sourceOf } from "../core/files.js";
import { mapped, merged } from "../core/json.js";
import { counted } from "../words.js";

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

export const faultsIn = (problem) => (problem.errors?.length ? problem.errors : [{ detail: problem.message }]);

/** Only a cure that is an option of the query can be applied to a file. Null removes an option. */
export const withQueryCures = (fault) => ({
  ...fault,
  cures: fault.cures
    ?.filter(({ query }) => query)
    .map(({ label, query }) => ({ label, query: mapped(query, (value) => value ?? undefined) })),
});

export const readingOf = (name, source, options) =>
  answerTo(name, { path: `v1/table?${new URLSearchParams(options)}`, source });

export function fileButton(text, onSource, id) {
  const onchange = async ({ target }) => {
    const source = target.files[0] && (await sourceOf(target.files[0]));
    target.value = ""; // or the same file, chosen again, would be no change
    if (source) onSource(source);
  };
  return el(
    "label",
    { class: "file-button" },
    text,
    el("input", { id, type: "file", accept: ENDINGS.join(), onchange }),
  );
}

/** The attributes of a node on which a file can be dropped. */
export function takesDrops(onSource) {
  const over = (isOver) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.currentTarget.toggleAttribute("data-dropping", isOver);
    if (event.type !== "drop") return;
    event.stopPropagation();
    sourceOf(event.dataTransfer.files[0]).then(onSource);
  };
  return { ondragover: over(true), ondragleave: over(false), ondrop: over(false) };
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
    const pick = (value) => onChange(merged(options, { [name]: value || undefined }));
    return picker(label, [["", "Automatic"], ...choices], options[name] ?? "", pick, { id: `${id}-${name}` });
  };
  return el(
    "div",
    { class: "pickers" },
    (sheets.length > 1 || options.sheet) &&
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
