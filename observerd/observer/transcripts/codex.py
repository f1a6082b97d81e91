"""Reads Codex rollouts: the view of finished items where there is one, else the model's own messages."""

import os
import re
import shlex
from collections.abc import Sequence
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from observerd.observer.transcripts.decoding import decoded, first_text, parse, text_of
from observerd.observer.transcripts.reader import MAX_OPEN_CALLS, Format
from observerd.observer.transcripts.records import Act, Compaction, Context, End, Event, Load, Skipped, Step
from signals.homes import codex_home
from store.ids import digest

_QUIET_EVENTS = frozenset(
    """thread_settings_applied agent_reasoning agent_reasoning_raw_content context_compacted error
    entered_review_mode exited_review_mode thread_rolled_back thread_name_updated undo_completed item_started
    exec_command_end patch_apply_end mcp_tool_call_end web_search_end view_image_tool_call
    image_generation_end thread_goal_updated guardian_assessment sub_agent_activity collab_agent_spawn_end
    collab_agent_interaction_end collab_waiting_end collab_close_end dynamic_tool_call_request
    dynamic_tool_call_response""".split()  # noqa: SIM905
)
_QUIET_ITEMS = frozenset(
    """Reasoning ContextCompaction Plan WebSearch ImageView ImageGeneration HookPrompt CollabAgentToolCall
    EnteredReviewMode ExitedReviewMode""".split()  # noqa: SIM905
)
_QUIET_RESPONSES = frozenset(
    """reasoning additional_tools web_search_call ghost_snapshot compaction compaction_summary
    tool_search_call tool_search_output image_generation_call""".split()  # noqa: SIM905
)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_INSTRUCTIONS = "# AGENTS.md instructions for "


class _Item(Struct, gc=False):
    type: str = ""
    content: Raw = Raw()
    command: object = None
    cwd: str | None = None
    status: object = None
    exit_code: int | None = None
    aggregated_output: Raw = Raw()
    changes: Raw = Raw()
    tool: object = None


class _Payload(Struct, gc=False):
    type: str = ""
    id: str | None = None
    turn_id: str | None = None
    cwd: str | None = None
    source: object = None
    originator: str | None = None
    item: _Item | None = None
    message: object = None
    role: str = ""
    content: Raw = Raw()
    name: str | None = None
    call_id: str | None = None
    arguments: Raw = Raw()
    action: Raw = Raw()
    output: Raw = Raw()
    info: Raw = Raw()


class _Record(Struct, gc=False):
    type: str = ""
    timestamp: str = ""
    payload: _Payload | None = None
    record_type: str = ""


class _Arguments(Struct):
    command: object = None
    cmd: object = None
    workdir: str | None = None


class _Usage(Struct):
    last_token_usage: dict[str, int] = {}


class _Exit(Struct):
    exit_code: int = 0


class _Output(Struct):
    output: str
    metadata: _Exit


_decode = msgspec.json.Decoder(_Record).decode
_decode_bare = msgspec.json.Decoder(_Payload).decode


def _command(words: object) -> str:
    if not isinstance(words, list):
        return first_text(words)
    if len(words) == 3 and words[1] in ("-lc", "-c"):
        return first_text(words[2])
    return shlex.join(map(str, words))


class CodexReader:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.patience: float | None = None
        self._calls: dict[str | None, tuple[str, str, str]] = {}
        self._task: str | None = None  # the turn under way, in versions that mark turns
        self._prompted = False
        self._said = ""
        self._line = b""
        self._usage = Raw()
        self._timestamp = ""

    def read(self, line: bytes) -> Sequence[Event]:
        record = decoded(_decode, line, "codex")
        self._line, self._timestamp = line, record.timestamp or self._timestamp
        payload = record.payload
        if payload is None:
            return () if record.record_type else self._bare(decoded(_decode_bare, line, "codex"))
        match record.type:
            case "event_msg":
                return self._event(payload)
            case "response_item":
                return self._response(payload)
            case "session_meta":
                self._begin(payload)
            case "turn_context":
                self.context = replace(self.context, cwd=payload.cwd or self.context.cwd)
            case "compacted":
                tokens = (parse(self._usage, _Usage) or _Usage()).last_token_usage.get("total_tokens")
                return [Compaction("", first_text(payload.message), tokens, self._timestamp)]
            case "world_state" | "token_usage_record":
                pass  # the instructions are taken from the message that carries them, as in all versions
            case _:
                return [Skipped("codex record of unknown type")]
        return ()

    def _begin(self, meta: _Payload) -> None:
        if self.context.session:  # an early fork copies its origin's records, this one included
            self.context = replace(self.context, origin=meta.id or "", prompts=0)
            return
        self.context = Context(
            session=meta.id or "",
            folder=meta.cwd or "",
            cwd=meta.cwd or "",
            headless=meta.source in ("exec", "mcp") or meta.originator == "codex_exec",
            subagent=isinstance(meta.source, dict) and "subagent" in meta.source,
            origin=meta.id or "",
        )

    def _bare(self, item: _Payload) -> Sequence[Event]:
        """The first versions wrote a header and then the model's items, with no envelope and no events."""
        if not item.type and item.id:
            self._begin(item)
            return ()
        if item.type != "message":
            return self._response(item)
        text = text_of(item.content)
        if item.role == "assistant":
            return self._answer(text)
        if text.startswith("<environment_context>") and (cwd := re.search(r"<cwd>([^<]++)</cwd>", text)):
            self.context = replace(self.context, cwd=cwd[1], folder=self.context.folder or cwd[1])
        return () if text.startswith("<") else self._prompt(text)

    def _event(self, event: _Payload) -> Sequence[Event]:
        if event.type == "item_completed" and event.item:
            self._task = event.turn_id or self._task
            return self._item(event.item)
        if event.type in ("user_message", "agent_message"):
            text = first_text(event.message)
            return self._prompt(text) if event.type == "user_message" else self._answer(text)
        if event.type in ("task_started", "turn_started"):
            self._task, self._prompted, self._said = event.turn_id or "", False, ""
        elif event.type in ("task_complete", "turn_complete", "turn_aborted"):
            self._task, self._prompted, self._said = None, False, ""
            return [End()]
        elif event.type == "token_count":
            self._usage = event.info
        elif event.type not in _QUIET_EVENTS:
            return [Skipped("codex event of unknown type")]
        return ()

    def _item(self, item: _Item) -> Sequence[Event]:
        failed = bool(item.exit_code) or item.status == "failed"
        match item.type:
            case "UserMessage":
                self.context = replace(self.context, items=True)
                return self._prompt(text_of(item.content))
            case "AgentMessage":
                return self._answer(text_of(item.content))
            case "CommandExecution":
                cwd = unquote(item.cwd[7:]) if item.cwd and item.cwd.startswith("file://") else item.cwd
                act: Act = "other" if item.status == "declined" else "run"
                return [self._tool("shell", act, _command(item.command), item.aggregated_output, failed, cwd)]
            case "FileChange":
                paths = parse(item.changes, dict[str, Raw]) or ()
                return [self._tool("apply_patch", "edit", path, "", failed) for path in paths]
            case "McpToolCall" | "DynamicToolCall":
                return [self._tool(first_text(item.tool), "other", "", "", failed)]
        return () if item.type in _QUIET_ITEMS else [Skipped("codex item of unknown type")]

    def _response(self, item: _Payload) -> Sequence[Event]:
        if item.type == "message":
            return self._instructions(item) if item.role == "user" else ()
        if item.type not in _CALLS + _OUTPUTS:
            return () if item.type in _QUIET_RESPONSES else [Skipped("codex item of unknown type")]
        if self.context.items:
            return ()
        if item.type in _OUTPUTS:
            return [self._output(item)]
        given = parse(text_of(item.arguments) or item.action, _Arguments) or _Arguments()
        if len(self._calls) >= MAX_OPEN_CALLS:
            self._calls.clear()
        self._calls[item.call_id] = (
            item.name or "shell",
            _command(given.command or given.cmd),
            given.workdir or "",
        )
        self.patience = None
        return ()

    def _instructions(self, message: _Payload) -> Sequence[Event]:
        text = text_of(message.content)
        if not text.startswith(_INSTRUCTIONS):
            return ()
        folder, _, rest = text.removeprefix(_INSTRUCTIONS).partition("\n")
        content = rest.partition("<INSTRUCTIONS>\n")[2].partition("</INSTRUCTIONS>")[0]
        return [Load(os.path.join(folder, "AGENTS.md"), content, self._timestamp)]

    def _output(self, item: _Payload) -> Step:
        name, command, cwd = self._calls.pop(item.call_id, ("tool", "", ""))
        text = text_of(item.output)
        if wrapped := parse(text, _Output):
            text, failed = wrapped.output, wrapped.metadata.exit_code != 0
        else:
            failed = bool(re.search(r"(?m)^(?:Exit code:|Process exited with code) (?!0$)", text[:300]))
        act: Act = "run" if command else "other"
        if name == "apply_patch" or command.startswith("apply_patch"):
            act = "edit"
        return self._tool(name, act, command, text, failed, os.path.join(self.context.cwd, cwd).rstrip("/"))

    def _prompt(self, text: str) -> Sequence[Event]:
        if self._prompted and self._said == text:  # some versions write both views
            return ()
        old = self.context
        self.context = replace(old, prompts=old.prompts + 1)
        # A copy in an early fork has a new time, so the key cannot rest on that.
        key = digest(self._task or f"{old.origin}:{old.prompts}", text[:1000])
        opens = not (self._prompted and self._task is not None)
        self._prompted, self._said, self.patience = True, text, None
        return [Step("brief" if old.subagent else "user", key, self._timestamp, text, opens)]

    def _answer(self, text: str) -> Sequence[Event]:
        if self._said == f"agent:{text}":
            return ()
        self._said, self.patience = f"agent:{text}", 120 if self._task is None else None
        return [Step("assistant", self._key(), self._timestamp, text)]

    def _tool(
        self, name: str, act: Act, target: str, body: str | Raw, failed: bool, cwd: str | None = ""
    ) -> Step:
        self._said, self.patience = "", None
        where = cwd or self.context.cwd
        return Step("tool", self._key(), self._timestamp, body, False, name, act, target, failed, where)

    def _key(self) -> str:
        return digest(f"{self.context.origin}:{self.context.prompts}", self._line[:600])


FORMAT = Format(
    title="Codex",
    roots=lambda: [codex_home() / "sessions", codex_home() / "archived_sessions"],
    names_one=lambda path: path.endswith((".jsonl", ".jsonl.zst")),
    reader=CodexReader,
)
