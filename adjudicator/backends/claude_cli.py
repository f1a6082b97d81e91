"""Claude Code's one-shot mode, for people with a subscription and no key."""

import json
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct

from adjudicator.backends import access, logins, process
from adjudicator.backends.anthropic import AnthropicUsage
from adjudicator.backends.base import Backend, Completion, Request, brief
from adjudicator.errors import Unavailable
from adjudicator.settings import CLAUDE, ModelSettings

# No settings, memory, hooks, tools, servers or transcript. `--bare` would also drop the login.
_CLEAN = (
    *("--safe-mode", "--setting-sources", "", "--tools", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
)
# The one form of output that no setting changes. It also holds the replies that Claude Code rejects.
_OUTPUT = ("--output-format", "stream-json", "--verbose")
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",  # or `@/path` in a note would send that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # the budget counts attempts, so they must be ours
    # Each of these would outrank our flags, and could lift a call over the cost that is held back for it.
    "CLAUDE_CODE_EXTRA_BODY": "",
    "MAX_THINKING_TOKENS": "",
}


class _Block(Struct):
    text: str = ""


class _Message(Struct):
    content: list[_Block] = []


class _Event(Struct):
    type: str = "result"
    message: _Message | None = None
    is_error: bool = False
    subtype: str = ""
    result: str | None = None
    structured_output: Any = None
    usage: AnthropicUsage | None = None  # of all turns


class Client(Backend):
    default_model = CLAUDE
    turns = 2  # if the first reply is not a call of its tool for structured output, it asks again

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._program = access.program(settings, "claude")
        self._login, self._login_variables = logins.of_claude()

    def complete(self, request: Request) -> Completion:
        pinned = _ENVIRONMENT | {
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens),
            "CLAUDE_CODE_EFFORT_LEVEL": self.settings.effort,
        }
        with tempfile.TemporaryDirectory(prefix="observerd-") as private:
            # In a file, because other users can read a command line. Its `env` outranks every other.
            settings = Path(private, "settings.json")
            settings.write_text(json.dumps(self._login | {"env": pinned}))
            empty = Path(private, "work")
            empty.mkdir()
            done = process.run(
                self._command(request, settings),
                prompt=request.prompt,
                folder=empty,
                env=self._login_variables | pinned,
                seconds=self.settings.timeout_seconds,
            )
        events = process.json_lines(done.stdout, _Event)
        result = next((event for event in events if event.type == "result"), None)
        if result is None:
            raise _failed(done.stderr or done.stdout or f"exit code {done.returncode}", billed=True)
        if result.subtype == "error_max_budget_usd":  # its usage then leaves the last turn out
            text = _last_json_text(events)
            return Completion(text, None, "" if text else "it was cut off")
        usage = result.usage.counted() if result.usage else None
        if result.subtype == "error_max_turns" and (text := _last_json_text(events)):
            return Completion(text, usage)
        if result.is_error or done.returncode:
            if usage and usage.output:  # the model answered, and Claude Code gave up on the answer
                return Completion("", usage, brief(result.result or result.subtype))
            raise _failed(result.result or done.stderr, billed=False)
        if result.structured_output is None:
            return Completion(_last_json_text(events) or result.result or "", usage)
        return Completion(json.dumps(result.structured_output), usage)

    def _command(self, request: Request, settings: Path) -> list[str]:
        # It goes on with a cut-off reply, beyond its limit on turns, until it has spent this much.
        one_turn = request.max_usd / self.turns
        return [
            *(self._program, "-p", *_CLEAN, *_OUTPUT, "--settings", str(settings)),
            *("--model", self.model_name, "--max-turns", str(self.turns)),
            *("--system-prompt", request.system, "--json-schema", json.dumps(request.schema)),
            *(("--max-budget-usd", f"{one_turn:.6f}") if one_turn else ()),
        ]


def _last_json_text(events: list[_Event]) -> str:
    """An answer that the model wrote as text, in place of calling the tool."""
    messages = [event.message for event in events if event.type == "assistant" and event.message]
    texts = [block.text for message in messages for block in message.content if "{" in block.text]
    return texts[-1] if texts else ""


def _failed(said: str, *, billed: bool) -> Unavailable:
    return Unavailable(
        f"`claude` failed: {brief(said)}. The work stays pending.",
        hint="Check that `claude -p hello` works, and that Claude Code is up to date.",
        billed=billed,
    )
