"""Check an answerer's text against its request, and dress it as a Messages API reply."""

import json

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tools.installed import ToolError
from tools.relay.prompt import CHARACTERS_PER_TOKEN, Json, reply_schema, tokens


def expected_form(request: Json) -> str:
    return "JSON that fits the reply schema" if reply_schema(request) else "plain text"


def check_reply(request: Json, text: str) -> None:
    """Raises ToolError for a reply that the API, which enforces schemas, could not have given."""
    if not text.strip():
        raise ToolError("The reply is empty.")
    schema = reply_schema(request)
    if not schema:
        return
    try:
        value = json.loads(text)
    except ValueError as error:
        raise ToolError(f"The reply is not JSON: {error}. Give {expected_form(request)}.") from error
    if mismatch := best_match(Draft202012Validator(schema).iter_errors(value)):
        where, why = mismatch.json_path, mismatch.message[:400]
        raise ToolError(f"The reply does not fit the schema at {where}: {why}")


def message(request: Json, request_id: str, text: str, usage: dict[str, int]) -> Json:
    """The reply as the API gives it: cut off, as a real one is, if it is longer than `max_tokens`."""
    stop, output = "end_turn", tokens(len(text))
    if output > request["max_tokens"]:
        stop, output = "max_tokens", request["max_tokens"]
        text = text[: int(output * CHARACTERS_PER_TOKEN)]
    return {
        "id": f"msg_{request_id}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": usage | {"output_tokens": output},
    }
