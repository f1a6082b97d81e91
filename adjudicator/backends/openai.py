"""Any server that speaks OpenAI's chat completions, such as llama.cpp, Ollama or vLLM."""

import asyncio
import json
import re
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from adjudicator.backends import access
from adjudicator.backends.base import Backend, Completion, Request, Usage, brief, foreign, refused, timed_out
from adjudicator.errors import Unavailable
from adjudicator.replies import bounded
from adjudicator.settings import ModelSettings
from store.errors import UserError

if TYPE_CHECKING:
    import httpx2

WHO = "The model server"
# A lower count is no context size: a server may report nothing, or only what it had not cached.
SMALLEST_CONTEXT = 1_024
# Tokenizers split text about here before they look anything up, so each match is at least one token.
_TOKEN = re.compile(r"[^A-Za-z0-9\s]?[A-Za-z]+|[0-9]{1,3}|[!-/:-@\[-`{-~]+")
TOKEN_MARGIN = 0.9
# Ollama cuts to its context, or to half of it and two more.
_CONTEXT_SIZES = frozenset(2**power + offset for power in range(11, 18) for offset in (0, 2))


class _Details(Struct):
    cached_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int
    completion_tokens: int
    prompt_tokens_details: _Details | None = None

    def counted(self) -> Usage:
        cached = (self.prompt_tokens_details or _Details()).cached_tokens or 0  # a part of prompt_tokens
        return Usage(max(0, self.prompt_tokens - cached), 0, cached, self.completion_tokens)


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Response(Struct):
    choices: tuple[_Choice]
    usage: _Usage | None = None


class Client(Backend):
    key_variable = "OPENAI_API_KEY"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._key = access.api_key(settings, self.key_variable)
        self._url = access.address(settings, "OPENAI_BASE_URL")
        if not self._url:
            raise UserError(
                "The openai back end has no server address.",
                hint="Set `model.base_url` or OPENAI_BASE_URL to it; it usually ends in /v1.",
            )
        self._local = access.is_local(self._url)

    def complete(self, request: Request) -> Completion:
        import httpx2

        body = self._body(request)
        try:
            response = asyncio.run(self._post(body))
        except TimeoutError as error:
            raise timed_out(WHO, self.settings.timeout_seconds) from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(
                f"{WHO} could not be reached: {brief(str(error)) or type(error).__name__}.",
                hint="Nothing was lost. Start the server, or correct `model.base_url` or OPENAI_BASE_URL.",
                billed=not isinstance(error, httpx2.ConnectError),
            ) from error
        if response.status_code != 200:
            return refused(WHO, response.status_code, response.text, response.headers)
        completion = _read(response.content)
        if completion.usage:
            sent = "\n".join(message["content"] for message in body["messages"])
            _require_whole(sent, completion.usage.input + completion.usage.cache_read, local=self._local)
        return completion

    async def _post(self, body: dict[str, Any]) -> "httpx2.Response":
        import httpx2

        headers = {"authorization": f"Bearer {self._key}"} if self._key else {}
        with access.network():
            # What is meant for a local model must not leave through a proxy.
            client = httpx2.AsyncClient(
                timeout=None, trust_env=not self._local, headers=headers, verify=access.certificates()
            )
        async with asyncio.timeout(self.settings.timeout_seconds), client:
            return await client.post(f"{self._url}/chat/completions", json=body)

    def _body(self, request: Request) -> dict[str, Any]:
        # Local servers enforce the schema without showing it to the model.
        system = f"{request.system}\n\nReply with JSON of this schema: {json.dumps(request.schema)}"
        # A small model needs bounds, but a gateway may lead to a provider that refuses them.
        schema = bounded(request.schema, request.bounds) if self.settings.free else request.schema
        # OpenAI's own service refuses the older name, which is the only one that some other servers know.
        limit = "max_completion_tokens" if "//api.openai.com/" in self._url else "max_tokens"
        return {
            "model": self.model_name,
            limit: request.max_tokens,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.prompt}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        }


def _require_whole(sent: str, tokens_read: int, *, local: bool) -> None:
    """Ollama drops what does not fit its context, and answers as if it had read it all."""
    fewest = int(len(_TOKEN.findall(sent)) * TOKEN_MARGIN)
    # A smaller cut shows only in that the count is the size of a context, to the token.
    fills_context = local and tokens_read in _CONTEXT_SIZES
    if fills_context or SMALLEST_CONTEXT <= tokens_read < fewest:
        raise Unavailable(
            f"{WHO} read only {tokens_read:,} tokens of the request, so its reply was not used. "
            "The work stays pending.",
            hint="Give the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), and set "
            "`model.max_input_tokens` and `model.max_output_tokens` to fit it together.",
            billed=True,
        )


def _read(body: bytes) -> Completion:
    try:
        response = msgspec.json.decode(body, type=_Response)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise foreign(WHO, body) from error
    [choice] = response.choices
    stop = "a refusal" if choice.message.refusal else str(choice.finish_reason)
    fault = "" if stop == "stop" else f"it stopped with {brief(stop)}"
    return Completion(
        choice.message.content or "", response.usage.counted() if response.usage else None, fault
    )
