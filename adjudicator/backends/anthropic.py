"""The Anthropic Messages API, through its SDK."""

import asyncio
import os
import re
from typing import Any

import msgspec
from msgspec import Struct

from adjudicator.backends import access
from adjudicator.backends.base import Backend, Completion, Request, Usage, brief, foreign, refused, timed_out
from adjudicator.errors import Unavailable
from adjudicator.settings import CLAUDE, ModelSettings
from store.errors import UserError

WHO = "The Anthropic API"
_CACHE = {"cache_control": {"type": "ephemeral"}}


class AnthropicUsage(Struct):
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None

    def counted(self) -> Usage:
        written, read = self.cache_creation_input_tokens or 0, self.cache_read_input_tokens or 0
        return Usage(self.input_tokens, written, read, self.output_tokens)


class _Block(Struct):
    type: str
    text: str = ""


class _Message(Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: AnthropicUsage | None = None


class Client(Backend):
    default_model = CLAUDE
    key_variable = "ANTHROPIC_API_KEY"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._url = access.address(settings, "ANTHROPIC_BASE_URL")
        self._key = access.api_key(settings, self.key_variable)
        self._workspace = (settings.workspace_id or os.environ.get("ANTHROPIC_WORKSPACE_ID", "")).strip()
        if not re.fullmatch(r"[\w-]*", self._workspace, re.ASCII):
            raise UserError(
                "`model.workspace_id` or ANTHROPIC_WORKSPACE_ID does not hold a workspace id.",
                hint="Copy the id from the Claude Console. It starts with wrkspc_.",
            )
        if not self._key:
            raise UserError(
                "The anthropic back end has no API key.",
                hint="Set ANTHROPIC_API_KEY, or name a private file that holds the key in `model.key_file`. "
                "With a subscription and no key, use the claude-cli back end.",
            )

    def complete(self, request: Request) -> Completion:
        import anthropic

        try:
            body = asyncio.run(self._post(request))
        except anthropic.APIStatusError as error:
            return refused(WHO, error.status_code, error.response.text, error.response.headers)
        except (TimeoutError, anthropic.APITimeoutError) as error:
            raise timed_out(WHO, self.settings.timeout_seconds) from error
        except anthropic.AnthropicError as error:
            import httpx2

            cause = error.__cause__ or error
            raise Unavailable(
                f"{WHO} could not be reached: {brief(str(cause)) or type(cause).__name__}.",
                hint="Nothing was lost. Check the network and ANTHROPIC_BASE_URL, then try again.",
                billed=not isinstance(cause, httpx2.ConnectError),
            ) from error
        return _read(body)

    async def _post(self, request: Request) -> bytes:
        """Asynchronous for the deadline alone: the SDK's time-out restarts with every byte."""
        import anthropic

        seconds = self.settings.timeout_seconds
        with access.network():
            # A redirect would take the key and the code to an address that the user did not choose.
            http = anthropic.DefaultAsyncHttpxClient(verify=access.certificates(), follow_redirects=False)
        client = anthropic.AsyncAnthropic(
            api_key=self._key,
            base_url=self._url or None,
            max_retries=0,
            timeout=seconds,
            open_telemetry=False,
            http_client=http,
            default_headers={"anthropic-workspace-id": self._workspace} if self._workspace else None,
        )
        async with asyncio.timeout(seconds), client:
            response = await client.messages.with_raw_response.create(**self._body(request))
            return bytes(await response.http_response.aread())

    def _body(self, request: Request) -> dict[str, Any]:
        name = self.model_name
        parts: list[dict[str, Any]] = [{"type": "text", "text": part} for part in request.parts]
        if request.cache:
            parts[-1] |= _CACHE
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.schema}}
        if self.settings.effort and not name.startswith("claude-haiku-4"):  # which has no such control
            output["effort"] = self.settings.effort
        return {
            "model": name,
            "max_tokens": request.max_tokens,
            "system": [{"type": "text", "text": request.system} | _CACHE],
            "messages": [{"role": "user", "content": parts}],
            "output_config": output,
        }


def _read(body: bytes) -> Completion:
    try:
        message = msgspec.json.decode(body, type=_Message)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise foreign(WHO, body) from error
    text = "".join(block.text for block in message.content if block.type == "text")
    fault = "" if message.stop_reason == "end_turn" else f"it stopped with {brief(str(message.stop_reason))}"
    return Completion(text, message.usage.counted() if message.usage else None, fault)
