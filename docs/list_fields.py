"""Writes docs/fields/, the lists of fields and of doubts, from their declarations. Run: make fields"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from schemas.data import DATA
from schemas.openapi import openapi_json
from service.doubts.review import DOUBTS

Json: TypeAlias = dict[str, Any]

FOLDER = Path(__file__).parent / "fields"
NOTICE = "<!-- Generated from schemas/ by `make fields`. -->"
SPEC = json.loads(openapi_json())
SCHEMAS = SPEC["components"]["schemas"]
UNION_LINKS = {"Prior": "[a prior](priors.md)", "SimplePrior": "[a prior](priors.md) other than a mixture"}
NOUNS = {"number": "a number", "integer": "a whole number", "string": "text", "boolean": "true or false"}


def name_in(reference: str) -> str:
    return reference.rpartition("/")[2]


def variants(union: str) -> dict[str, Json]:
    """The schemas of a union, by their `type`."""
    return {tag: SCHEMAS[name_in(each)] for tag, each in SCHEMAS[union]["x-variants"].items()}


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def figure(value: float) -> str:
    exact = f"{value:g}" if float(f"{value:g}") == value else repr(value)
    text = f"{value:,.0f}" if 1000 <= abs(value) < 1e6 else re.sub(r"e\+?(-?)0*", r"e\1", exact)
    return text.replace("-", "−", 1) if value < 0 else text


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(header)
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def bounds(schema: Json) -> str:
    if "minimum" in schema and "maximum" in schema:
        return f" from {figure(schema['minimum'])} to {figure(schema['maximum'])}"
    words = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most", "exclusiveMaximum": "below"}
    return " and".join(f" {word} {figure(schema[key])}" for key, word in words.items() if key in schema)


def length(least: int | None, most: int | None) -> str:
    if most is None:
        return ""
    return f" of {most:,}" if least == most else f" of {least:,} to {most:,}" if least else f" of up to {most:,}"


def alternatives(schema: Json) -> list[Json]:
    """What a field may be. Null, and a lone value for a list, hold for all fields, and so are left out."""
    if "anyOf" in schema:
        options = [each for option in schema["anyOf"] for each in alternatives(option)]
        return options[:1] if len(options) == 2 and options[0].get("type") == "array" else options
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"] if kind != "null"]
    return [] if schema.get("type") == "null" else [schema]


def values(schema: Json) -> str:
    return ", or ".join(map(value, alternatives(schema)))


def value(schema: Json) -> str:
    if "$ref" in schema:
        name = name_in(schema["$ref"])
        if "x-variants" in SCHEMAS[name]:
            return UNION_LINKS.get(name) or f"data of one of the types {code(variants(name))}"
        return link(name)
    if "enum" in schema:
        return code(word for word in schema["enum"] if word is not None)
    if schema["type"] == "array":
        item = schema.get("items") or schema["prefixItems"][0]
        each = values(item) if "items" in schema else value(alternatives(item)[0])
        return f"a list{length(schema.get('minItems'), schema.get('maxItems'))} (each {each})"
    if schema["type"] == "object":
        member = schema.get("additionalProperties")
        size = length(None, schema.get("maxProperties"))
        return "an object" + (size and f"{size} names") + (f" (each {values(member)})" if type(member) is dict else "")
    if "maxLength" in schema:
        return f"text of up to {schema['maxLength']:,} characters"
    return NOUNS[schema["type"]] + bounds(schema)


def link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def default(name: str, record: Json) -> str:
    field = record["properties"][name]
    if name in record.get("required", ()):
        return "required"
    if field.get("readOnly"):
        return "only in answers"
    found = field.get("default")
    if found in (None, []):
        return ""
    return figure(found) if type(found) in (int, float) else code([json.dumps(found).strip('"')])


def section(heading: str, record: Json) -> Iterator[str]:
    yield heading
    yield record.get("description", "")
    rows = [
        (f"`{name}`", field.get("description", ""), values(field), default(name, record))
        for name, field in record["properties"].items()
        if name != "type"
    ]
    yield table(("field", "meaning", "values", "default"), rows)
    if "x-forms" in record:
        yield "Give one of these forms. A field that no form names goes with any of them."
        forms = [(form["title"], code(form["required"]), code(form["optional"])) for form in record["x-forms"]]
        yield table(("form", "needs", "may have"), forms)
    if "x-test" in record:
        yield f"Its `test` has the fields of {link(name_in(record['x-test']))}."
    if "x-hypothesis" in record:
        yield f"Each of its `hypotheses` has the fields of {link(name_in(record['x-hypothesis']))}."
    if beside := record.get("x-test-fields-beside-hypotheses"):
        yield f"Beside `hypotheses`, `test` may still have {code(beside)}."


def parts_of(records: Iterable[Json]) -> dict[str, Json]:
    """The records that these refer to, at any depth. Unions have their own pages."""
    found: dict[str, Json] = {}
    waiting = list(records)
    while waiting:
        for name in re.findall(r'"#/components/schemas/(\w+)"', json.dumps(waiting.pop(0))):
            if name not in found and "properties" in SCHEMAS[name]:
                found[name] = SCHEMAS[name]
                waiting.append(SCHEMAS[name])
    return found


def page(title: str, introduction: str, records: dict[str, Json]) -> str:
    blocks = [NOTICE, f"# {title}", introduction]
    for tag, record in records.items():
        blocks += section(f"## `{tag}`", record)
    for name, record in parts_of(records.values()).items():
        blocks += section(f"## {name}", record)
    return "\n\n".join(filter(None, blocks)) + "\n"


def families() -> dict[str, dict[str, Json]]:
    """A type's family is its folder in schemas/data. `pooled` is in no folder, and goes with meta-analysis."""
    found: dict[str, dict[str, Json]] = defaultdict(dict)
    for kind in DATA.variants:
        tag = str(kind.tag)
        family = "meta" if tag == "pooled" else kind.__module__.split(".")[2]
        found[family][tag] = variants("Data")[tag]
    return found


def index() -> str:
    options = {each["name"]: each["schema"] for each in SPEC["paths"]["/v1/batch"]["post"]["parameters"]}
    takers = variants("EstimableData"), variants("Study"), options["type"]["enum"]
    rows = [
        (f"[`{tag}`]({family}.md#{tag})", record["title"], *("yes" if tag in each else "" for each in takers))
        for family, records in families().items()
        for tag, record in records.items()
    ]
    introduction = "Each type links to its fields, defaults and limits. The [priors](priors.md) have their own list."
    listing = table(("`type`", "title", "posterior", "design", "batch"), rows)
    return "\n\n".join([NOTICE, "# Fields of every data type", introduction, listing]) + "\n"


def doubts() -> str:
    blocks = [
        "<!-- Generated from service/doubts/ by `make fields`. -->",
        "# Every doubt",
        "[Doubts and error codes](../doubts.md) says what a doubt is, and how to confirm one.",
    ]
    for name, doubt in DOUBTS.items():
        blocks += [f"## `{name}`", doubt.arises, f"**What it would do.** {doubt.effect}", f"**The cure.** {doubt.cure}"]
        if doubt.example:
            blocks += ["This request to `/v1/evidence` raises it:", f"    {json.dumps(doubt.example)}"]
    return "\n\n".join(blocks) + "\n"


def pages() -> dict[str, str]:
    found = {"README.md": index(), "priors.md": page("Priors", SCHEMAS["Prior"]["description"], variants("Prior"))}
    found["doubts.md"] = doubts()
    for family, records in families().items():
        introduction = f"The [family's page](../families/{family}.md) has examples, and explains the models."
        found[f"{family}.md"] = page(f"Fields: {family}", introduction, records)
    return found


if __name__ == "__main__":
    texts = pages()
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for file_name, text in texts.items():
        (FOLDER / file_name).write_text(text, encoding="utf-8")
