"""The OpenAPI document, made from the records. `python -m schemas.openapi` prints it."""

import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache

import yaml

from schemas import VERSION
from schemas.codec import dump_json, parse_json
from schemas.endpoints import ENDPOINTS, Endpoint
from schemas.fields import Json, OrNull, Text, or_null
from schemas.problem import MEDIA_TYPE, PROBLEM_KINDS, Problem
from schemas.record import REQUIRED, Declaration, Record, Union, declarations, wire

_DESCRIPTION = (
    "Send a data summary and rival hypotheses. Get marginal likelihoods, Bayes factors and posterior odds, "
    "computed without sampling. Logs are natural. In a request, `null` stands for an absent field."
)


class Health(Record):
    """The service is up."""

    status: str = wire(Text(), "Always `ok`.")
    version: str = wire(Text(), "The version of the service.")


class _Components:
    """The named schemas, gathered as they are referred to."""

    def __init__(self) -> None:
        self.schemas: Json = {}
        self._in_request = False

    def request(self, kind: type[Record]) -> Json:
        self._in_request = True
        reference = self.refer(kind)
        self._in_request = False
        return reference

    def refer(self, target: type[Record] | Union) -> Json:
        name = target.name if isinstance(target, Union) else target.__name__
        if name not in self.schemas:
            self.schemas[name] = self._union(target) if isinstance(target, Union) else self._record(target)
        return {"$ref": f"#/components/schemas/{name}"}

    def _union(self, union: Union) -> Json:
        mapping = {kind.tag: self.refer(kind)["$ref"] for kind in union.variants}
        return {
            "description": union.description,
            "oneOf": [{"$ref": reference} for reference in mapping.values()],
            "discriminator": {"propertyName": "type", "mapping": mapping},
        }

    def _record(self, kind: type[Record]) -> Json:
        declared = {each.field.data_key or name: each for name, each in declarations(kind).items()}
        tag = {"type": {"type": "string", "enum": [kind.tag], "description": "Selects this variant."}}
        properties = (tag if kind.tag else {}) | {key: self._property(each) for key, each in declared.items()}
        required = [key for key in properties if key not in declared or declared[key].default is REQUIRED]
        description = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(kind) or "")
        schema = {"type": "object", "description": description, "properties": properties}
        # Answers may gain fields; requests may not.
        closed = {"additionalProperties": False} if self._in_request else {}
        return schema | ({"required": required} if required else {}) | closed

    def _property(self, declaration: Declaration) -> Json:
        field, description, default = declaration
        schema = field.json_schema(self.refer)
        if default is not REQUIRED and self._in_request and not isinstance(field, OrNull):
            schema = or_null(schema)
        has_default = default is not REQUIRED and default is not None
        return schema | {"description": description} | ({"default": default} if has_default else {})


def _named(examples: Mapping[str, Json]) -> Json:
    return {re.sub(r"\W+", "_", title.lower()): {"summary": title, "value": value} for title, value in examples.items()}


def _problems(statuses: Iterable[int], components: _Components) -> Json:
    content = {MEDIA_TYPE: {"schema": components.refer(Problem)}}
    return {str(status): {"description": f"{PROBLEM_KINDS[status].title}.", "content": content} for status in statuses}


def _answer(kind: type[Record], components: _Components) -> Json:
    return {
        "description": inspect.getdoc(kind),
        "content": {"application/json": {"schema": components.refer(kind)}},
    }


def _analysis(endpoint: Endpoint, components: _Components) -> Json:
    body = {"schema": components.request(endpoint.request), "examples": _named(endpoint.request.examples)}
    return {
        "operationId": endpoint.name,
        "summary": endpoint.summary,
        "requestBody": {"required": True, "content": {"application/json": body}},
        "responses": {"200": _answer(endpoint.answer, components)} | _problems((400, 413, 415, 422), components),
    }


@cache
def openapi_json() -> bytes:
    components = _Components()
    paths: Json = {endpoint.path: {"post": _analysis(endpoint, components)} for endpoint in ENDPOINTS.values()}
    health = {"200": _answer(Health, components)}
    paths["/health"] = {"get": {"operationId": "health", "summary": "Is the service up?", "responses": health}}
    license_ = {"name": "MIT", "identifier": "MIT"}
    return dump_json(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "bayes-evidence",
                "version": VERSION,
                "description": _DESCRIPTION,
                "license": license_,
            },
            "paths": paths,
            "components": {"schemas": dict(sorted(components.schemas.items()))},
        }
    )


@cache
def openapi_yaml() -> str:
    document = yaml.safe_dump(parse_json(openapi_json()), sort_keys=False, allow_unicode=True, width=110)
    return f"# Generated from schemas/ by `make openapi`.\n{document}"


if __name__ == "__main__":
    sys.stdout.buffer.write(openapi_yaml().encode())
