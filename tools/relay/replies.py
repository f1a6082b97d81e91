"""Check an answerer's text against its request, and dress it as a Messages API reply."""

import json
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tools.installed import ToolError
from tools.relay.prompt import CHARACTERS_PER_TOKEN, Json, block_text, digest, reply_schema, tokens

TOOL_FORM = '{"tool": NAME, "input": {...}}, or a list of those'


def expected_form(request: Json) -> str:
    schema = reply_schema(request)
    if not request.get("tools"):
        return "JSON that fits the reply schema" if schema else "plain text"
    return f"{TOOL_FORM}; to call no tool, {'JSON that fits the reply schema' if schema else 'a JSON string'}"


def content_blocks(request: Json, text: str) -> list[Json]:
    """Raises ToolError for a reply that the API, which enforces schemas, could not have given."""
    text = text.strip()
    schema, tools = reply_schema(request), request.get("tools")
    if not text:
        raise ToolError("The reply is empty.")
    if not schema and not tools:
        return [{"type": "text", "text": text}]
    try:
        value = json.loads(text)
    except ValueError as error:
        raise ToolError(f"The reply is not JSON: {error}. Give {expected_form(request)}.") from error
    calls = value if isinstance(value, list) else [value]
    if tools and calls and all(isinstance(call, dict) and call.keys() == {"tool", "input"} for call in calls):
        return [_tool_use(request, call, position) for position, call in enumerate(calls)]
    if schema:
        _validate(value, schema)
        return [{"type": "text", "text": text}]
    if not isinstance(value, str):
        raise ToolError(f"The reply has the wrong form. Give {expected_form(request)}.")
    return [{"type": "text", "text": value}]


def _tool_use(request: Json, call: Json, position: int) -> Json:
    tool = next((tool for tool in request["tools"] if tool["name"] == call["tool"]), None)
    if tool is None:
        raise ToolError(f"The request offers no tool named {call['tool']!r}.")
    _validate(call["input"], tool.get("input_schema", {"type": "object"}))
    # The next request quotes this id, so it must be the same in a replay.
    call_id = f"toolu_{digest([len(request['messages']), position, call])}"
    return {"type": "tool_use", "id": call_id, "name": call["tool"], "input": call["input"]}


def _validate(value: Any, schema: Json) -> None:
    if error := best_match(Draft202012Validator(schema).iter_errors(value)):
        raise ToolError(f"The reply does not fit the schema at {error.json_path}: {error.message[:400]}")


def message(request: Json, request_id: str, blocks: list[Json], usage: dict[str, int]) -> Json:
    """The reply as the API gives it: cut off, as a real one is, if it is longer than `max_tokens`."""
    stop = "tool_use" if blocks[0]["type"] == "tool_use" else "end_turn"
    output = tokens(sum(len(block_text(block)) for block in blocks))
    if output > request["max_tokens"]:
        stop, output = "max_tokens", request["max_tokens"]
        blocks = [{"type": "text", "text": blocks[0].get("text", "")[: int(output * CHARACTERS_PER_TOKEN)]}]
    return {
        "id": f"msg_{request_id}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": blocks,
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": usage | {"output_tokens": output},
    }


def event_stream(reply: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(reply))


def _events(reply: Json) -> Iterator[Json]:
    usage = reply["usage"]
    opening: Json = reply | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(reply["content"]):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}
