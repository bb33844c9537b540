// A request as code that runs as it stands.

const JSON_STYLE = { object: ["{", "}"], list: ["[", "]"], pair: ": ", true: "true", false: "false" };
const PYTHON_STYLE = { ...JSON_STYLE, true: "True", false: "False" };
const R_STYLE = {
  object: ["list(", ")"],
  list: ["list(", ")"],
  pair: " = ",
  true: "TRUE",
  false: "FALSE",
  bare: /^[a-z][a-z_0-9]*$/,
};
const R_RESERVED = /^(if|else|repeat|while|function|for|next|break|in)$/;

function literal(value, style, indent = "") {
  if (typeof value === "boolean") return style[value];
  if (value === null) return style === JSON_STYLE ? "null" : style === R_STYLE ? "NULL" : "None";
  if (typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const name = (key) => (style.bare?.test(key) && !R_RESERVED.test(key) ? key : JSON.stringify(key));
  const parts = Object.entries(value).map(
    ([key, item]) => (isList ? "" : name(key) + style.pair) + literal(item, style, `${indent}  `),
  );
  const [open, close] = isList ? style.list : style.object;
  const line = open + parts.join(", ") + close;
  const isFlat = isList && value.every((item) => typeof item !== "object");
  return line.length < 78 - indent.length || (isFlat && line.length < 2000)
    ? line
    : `${open}\n${indent}  ${parts.join(`,\n${indent}  `)}\n${indent}${close}`;
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each takes the address, the request, the answer's field to print, and whether a key is needed. */
export const SNIPPETS = {
  curl: (url, request, _, key) => `curl -sS ${shellWord(url)} -H 'Content-Type: application/json' \\
${key ? '  -H "Authorization: Bearer $BAYESEVIDENCE_KEY" \\\n' : ""}  -d ${shellWord(literal(request, JSON_STYLE))}`,

  R: (url, request, field, key) => `library(httr2)

body <- ${literal(request, R_STYLE)}
answer <- request(${JSON.stringify(url)}) |>
${key ? '  req_auth_bearer_token(Sys.getenv("BAYESEVIDENCE_KEY")) |>\n' : ""}  req_body_json(body, digits = I(17)) |>
  req_error(body = function(response) resp_body_json(response)$detail) |>
  req_perform() |>
  resp_body_json()
str(answer$${field}, digits.d = 10)`,

  JavaScript: (url, request, field, key) => `const response = await fetch(${JSON.stringify(url)}, {
  method: "POST",
  headers: { "Content-Type": "application/json"${key ? ", Authorization: `Bearer ${process.env.BAYESEVIDENCE_KEY}`" : ""} },
  body: JSON.stringify(${literal(request, JSON_STYLE, "  ")}),
});
const answer = await response.json();
if (!response.ok) throw new Error(answer.detail);
console.log(answer.${field});`,

  Python: (url, request, field, key) => {
    const [, service, analysis] = url.match(/^(.*)\/v1\/(\w+)$/);
    const fields = Object.entries(request).map(
      ([name, value]) => `    ${name}=${literal(value, PYTHON_STYLE, "    ")},\n`,
    );
    return `${key ? "import os\n\n" : ""}from bayesevidence import Client

client = Client(${JSON.stringify(service)}${key ? ', os.environ["BAYESEVIDENCE_KEY"]' : ""})
answer = client.${analysis}(
${fields.join("")})
print(answer.summary)
print(answer["${field}"])`;
  },
};
