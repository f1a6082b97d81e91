"""Claude Code's one-shot mode, for people with a subscription and no key."""

import json
import tempfile
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from adjudicator.backends import access, process
from adjudicator.backends.anthropic import AnthropicUsage
from adjudicator.backends.base import Backend, Completion, Request, brief
from adjudicator.errors import Unavailable
from adjudicator.settings import CLAUDE, ModelSettings

# No memory, hooks, tools, servers or transcript. `--bare` would also drop the login.
_CLEAN = (
    *("--safe-mode", "--tools", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
)
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",  # or `@/path` in a note would send that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # the budget counts attempts, so they must be ours
}


class _Result(Struct):
    is_error: bool
    subtype: str = ""
    result: str | None = None
    structured_output: Any = None
    usage: AnthropicUsage | None = None


class Client(Backend):
    default_model = CLAUDE

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._program = access.program(settings, "claude")

    def complete(self, request: Request) -> Completion:
        command = [
            *(self._program, "-p", *_CLEAN, "--model", self.model_name),
            *("--system-prompt", request.system, "--max-turns", "1"),
            *("--output-format", "json", "--json-schema", json.dumps(request.schema)),
            *(("--effort", self.settings.effort) if self.settings.effort else ()),
        ]
        env = _ENVIRONMENT | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)}
        with tempfile.TemporaryDirectory(prefix="observerd-") as empty:
            seconds = self.settings.timeout_seconds
            done = process.run(command, prompt=request.prompt, folder=Path(empty), env=env, seconds=seconds)
        try:
            result = msgspec.json.decode(done.stdout, type=_Result)
        except (msgspec.DecodeError, RecursionError) as error:
            raise _failed(
                done.stderr or done.stdout or f"exit code {done.returncode}", billed=True
            ) from error
        usage = result.usage.counted() if result.usage else None
        if result.is_error or done.returncode:
            if usage and usage.output:  # the model answered, and Claude Code gave up on the answer
                return Completion("", usage, brief(result.result or result.subtype))
            raise _failed(result.result or done.stderr, billed=False)
        if result.structured_output is None:
            return Completion(result.result or "", usage)
        return Completion(json.dumps(result.structured_output), usage)


def _failed(said: str, *, billed: bool) -> Unavailable:
    return Unavailable(
        f"`claude` failed: {brief(said)}. The work stays pending.",
        hint="Check that `claude -p hello` works, and that Claude Code is up to date.",
        billed=billed,
    )
