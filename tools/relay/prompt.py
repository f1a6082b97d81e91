"""A Messages API request as the sequence of parts that a model reads."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

CHARACTERS_PER_TOKEN = 2.5


@dataclass(frozen=True)
class Part:
    title: str
    text: str
    cache_mark: bool = False


def parts(request: Json) -> list[Part]:
    """Tools, reply schema, system prompt and messages: the order in which prefixes are cached."""
    found = [Part("tool", _compact(tool), _marked(tool)) for tool in request.get("tools") or []]
    if schema := reply_schema(request):
        found.append(Part("reply schema", _compact(schema)))
    found += _content("system", request.get("system") or [])
    for message in request["messages"]:
        found += _content(message["role"], message["content"])
    if found and _marked(request):
        found[-1] = Part(found[-1].title, found[-1].text, cache_mark=True)
    return found


def reply_schema(request: Json) -> Json | None:
    return ((request.get("output_config") or {}).get("format") or {}).get("schema")


def readable(request: Json) -> str:
    return "".join(f"----- {part.title} -----\n{part.text}\n" for part in parts(request))


def request_id(lane: str, request: Json) -> str:
    """Equal for requests that a model cannot tell apart: streaming, limits and cache marks play no part."""
    content = [(part.title, part.text) for part in parts(request)]
    effort = (request.get("output_config") or {}).get("effort")
    return digest([lane, request["model"], effort, request.get("tool_choice"), content])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def tokens(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def input_tokens(request: Json) -> int:
    return tokens(sum(len(part.text) for part in parts(request)))


def block_text(block: Json) -> str:
    return str(block["text"]) if block["type"] == "text" else _compact(block)


def _content(title: str, content: str | list[Json]) -> Iterator[Part]:
    blocks: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for block in blocks:
        if block["type"] == "tool_result":
            text = "\n".join(part.text for part in _content(title, block.get("content") or []))
            outcome = "error" if block.get("is_error") else "result"
            yield Part(f"{outcome} of {block['tool_use_id']}", text, _marked(block))
        else:
            yield Part(title, block_text(block), _marked(block))


def _marked(block: Json) -> bool:
    return bool(block.get("cache_control"))


def _compact(block: Json) -> str:
    content = {key: value for key, value in block.items() if key != "cache_control"}
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))
