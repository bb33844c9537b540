"""Records and unions, as the named schemas of an OpenAPI document."""

import inspect
import re

from schemas.labels import RECORDS, choice_title, field_title
from schemas.wire.fields import Choice, Json, NumberOrWord, OrNull, is_echo, or_null
from schemas.wire.record import REQUIRED, Declaration, Record, Union, declarations


class Components:
    """Collects the named schemas, adding each when it is first referenced."""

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
        if union.variants[0].tag is None:
            return {"description": union.description, "anyOf": [self.refer(kind) for kind in union.variants]}
        mapping = {kind.tag: self.refer(kind)["$ref"] for kind in union.variants}
        others = [self.refer(other) for kind in union.variants for other in kind.alternatives()]
        return {
            "description": union.description,
            "oneOf": [*({"$ref": reference} for reference in mapping.values()), *others],
            "x-variants": mapping,
            # A discriminator gives each tag one schema, so it cannot describe a type that has two.
            **({} if others else {"discriminator": {"propertyName": "type", "mapping": mapping}}),
        }

    def _record(self, kind: type[Record]) -> Json:
        declared = {each.field.data_key or name: each for name, each in declarations(kind).items()}
        tag = {"type": {"type": "string", "enum": [kind.tag], "description": "Selects this variant."}}
        properties = (tag if kind.tag else {}) | {
            key: self._property(each) | self._wording(kind, key, each) | kind.field_extensions(key)
            for key, each in declared.items()
        }
        required = [key for key in properties if key not in declared or declared[key].default is REQUIRED]
        description = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(kind) or "")
        schema = {
            "type": "object",
            "description": description,
            "properties": properties,
            **kind.spec_extensions(self.refer),
        }
        if forms := getattr(kind, "forms", ()):
            schema["x-forms"] = [form.described() for form in forms]
        if title := RECORDS.get(kind.__name__):
            schema["title"] = title
        # Requests reject unknown fields. Answers stay open, so that later versions can add fields.
        closed = {"additionalProperties": kind.is_open} if self._in_request or kind.is_open else {}
        return schema | ({"required": required} if required else {}) | closed

    def _wording(self, kind: type[Record], key: str, declaration: Declaration) -> Json:
        """Annotations for the dashboard: a field's title and choice labels, or `readOnly`."""
        field = declaration.field
        if not self._in_request:
            return {}
        if is_echo(field):
            return {"readOnly": True}
        choice = field.word if isinstance(field, NumberOrWord) else field
        words = {each: choice_title(each, key) for each in choice.options} if isinstance(choice, Choice) else None
        return {"title": field_title(kind.__name__, key)} | ({"x-words": words} if words else {})

    def _property(self, declaration: Declaration) -> Json:
        field, description, default = declaration
        schema = field.json_schema(self.refer)
        if default is not REQUIRED and self._in_request and not isinstance(field, OrNull):
            schema = or_null(schema)
        has_default = default is not REQUIRED and default is not None
        return schema | {"description": description} | ({"default": default} if has_default else {})
