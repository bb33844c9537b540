// A batch as code that runs as it stands, in the file's folder.

import { addressOf, storedKey } from "../api.js";
import { el, switcher } from "../core/dom.js";
import { formatOf } from "../core/files.js";
import { show } from "../core/store.js";
import { asOptions, copyButton, fold } from "../inputs/controls.js";

const KEY = "BAYESEVIDENCE_KEY";
const text = JSON.stringify;
const word = (value) => (/^[\w.=/-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`);
const command = (parts) => parts.filter(Boolean).join(" \\\n  ");

function flag([name, value]) {
  const [, prefix, field] = name.match(/^(column|set)\.(.*)$/s) ?? [];
  return word(prefix ? `--${prefix}=${field}=${value}` : `--${name}=${value}`);
}

const LANGUAGES = {
  "Command line": ({ input, output, query }) =>
    command([`bayes-evidence batch ${word(`./${input}`)}`, ...[...query].map(flag), `-o ${word(`./${output}`)}`]),

  curl: ({ input, output, query, headers, url, key }) =>
    command([
      `curl -sS --fail-with-body ${word(`${url}?${query}`)}`,
      ...Object.entries(headers).map(([name, value]) => `-H ${word(`${name}: ${value}`)}`),
      key && `-H "Authorization: Bearer $${KEY}"`,
      `--data-binary ${word(`@./${input}`)} -o ${word(`./${output}`)}`,
    ]),

  Python: ({ input, output, query, headers, url, key }) => `${key ? "import os\n" : ""}from pathlib import Path

import httpx

options = ${text(Object.fromEntries(query), null, 4)}
headers = ${text(headers)}${key ? ` | {"Authorization": "Bearer " + os.environ["${KEY}"]}` : ""}
table = Path(${text(input)}).read_bytes()
answer = httpx.post(${text(url)}, params=options, headers=headers, content=table, timeout=None)
Path(${text(output)}).write_bytes(answer.raise_for_status().content)`,

  R: ({ input, output, query, headers, url, key }) => `library(httr2)

request(${text(url)}) |>
  req_url_query(${[...query].map((pair) => `\n    ${pair.map((each) => text(each)).join(" = ")}`).join(",")}
  ) |>
${headers["Content-Encoding"] ? '  req_headers("Content-Encoding" = "gzip") |>\n' : ""}${key ? `  req_auth_bearer_token(Sys.getenv("${KEY}")) |>\n` : ""}  req_body_file(${text(input)}, type = ${text(headers["Content-Type"])}) |>
  req_perform(path = ${text(output)})`,
};

export function batchSnippets(state, file, output, query) {
  const job = {
    input: file.name,
    output,
    query,
    headers: formatOf(file).headers,
    url: addressOf("v1/batch"),
    key: storedKey(),
  };
  const { language = "Command line" } = state.view;
  const choices = switcher("file-language", "Language", asOptions(Object.keys(LANGUAGES)), language, (name) =>
    show("language", name),
  );
  return el(
    "div",
    { class: "file-code" },
    fold(state, "file-code", "The same as code", [
      el("div", { class: "grid-tools" }, choices, copyButton(state, "file-snippet", language)),
      el("pre", { id: "file-snippet", tabindex: 0 }, LANGUAGES[language](job)),
    ]),
  );
}
