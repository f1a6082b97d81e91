"""The JSON schema that a reply is asked to follow, and the parser that holds it to that."""

import copy
import json
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import msgspec

from adjudicator.errors import BadReply
from signals.text.files import well_formed

T = TypeVar("T")
Bounds: TypeAlias = Mapping[str, Mapping[str, Any]]  # schema keywords by field, such as "holds.claims"

# The providers' strict modes refuse bounds and defaults. `parse` still enforces them.
_PORTABLE = ("type", "enum", "description")


def schema_of(reply: type) -> dict[str, Any]:
    """A schema in the subset that every back end takes: no references, and every field required."""
    whole = msgspec.json.schema(reply)
    return _plain(whole, whole.get("$defs", {}))


def _plain(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    plain = {key: node[key] for key in _PORTABLE if key in node}
    if "enum" in node and all(isinstance(value, str) for value in node["enum"]):
        plain["type"] = "string"
    if "items" in node:
        plain["items"] = _plain(node["items"], definitions)
    if "anyOf" in node:
        plain["anyOf"] = [_plain(option, definitions) for option in node["anyOf"]]
    if "properties" in node:
        fields = {name: _plain(field, definitions) for name, field in node["properties"].items()}
        plain |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return plain


def bounded(schema: dict[str, Any], bounds: Bounds) -> dict[str, Any]:
    result = copy.deepcopy(schema)
    for field, keywords in bounds.items():
        node = result
        for name in field.split("."):
            node = node.get("items", node)["properties"][name]
        node.update(keywords)
    return result


def parse(text: str, reply: type[T]) -> T:
    """The one JSON object in `text`. Words or a code fence around it are forgiven; a second object is not."""
    start = text.find("{")
    if start < 0:
        raise BadReply("The model's reply holds no JSON." if text.strip() else "The model's reply is empty.")
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError) as error:
        raise BadReply("The model's reply is not valid JSON.") from error
    if "{" in text[end:]:
        raise BadReply("The model gave more than one answer.")
    try:
        return msgspec.convert(_with_enum_case(value, schema_of(reply)), reply, strict=False)
    except msgspec.ValidationError as error:
        raise BadReply(f"The model's reply has the wrong shape: {str(error)[:200]}.") from error


def _with_enum_case(value: Any, schema: dict[str, Any]) -> Any:
    """Providers do not guarantee the letter case of an enum's value, even under a strict schema."""
    for option in schema.get("anyOf", ()):
        value = _with_enum_case(value, option)
    if isinstance(value, str) and value not in schema.get("enum", [value]):
        return next((name for name in schema["enum"] if str(name).casefold() == value.casefold()), value)
    if isinstance(value, list) and "items" in schema:
        return [_with_enum_case(item, schema["items"]) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        return {
            name: _with_enum_case(item, schema["properties"].get(name, {})) for name, item in value.items()
        }
    return value
