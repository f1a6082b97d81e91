"""A Messages API request as the sequence of parts that a model reads."""

import hashlib
import json
import math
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
    """Reply schema, system prompt and messages: the order in which prefixes are cached."""
    found = []
    if schema := reply_schema(request):
        found.append(Part("reply schema", json.dumps(schema, ensure_ascii=False, separators=(",", ":"))))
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
    """Equal for requests that a model cannot tell apart: limits and cache marks play no part."""
    content = [(part.title, part.text) for part in parts(request)]
    effort = (request.get("output_config") or {}).get("effort")
    return digest([lane, request["model"], effort, request.get("tool_choice"), content])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def tokens(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def input_tokens(request: Json) -> int:
    return tokens(sum(len(part.text) for part in parts(request)))


def _content(title: str, content: str | list[Json]) -> list[Part]:
    blocks: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [Part(title, block["text"], _marked(block)) for block in blocks]


def _marked(block: Json) -> bool:
    return bool(block.get("cache_control"))
