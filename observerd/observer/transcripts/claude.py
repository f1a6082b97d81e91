"""Reads Claude Code transcripts."""

import re
from collections import deque
from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct, field

from observerd.observer.transcripts.decoding import decoded, first_text, parse, text_of, words_of
from observerd.observer.transcripts.reader import MAX_OPEN_CALLS, Format
from observerd.observer.transcripts.records import (
    REFUSED,
    Act,
    Compaction,
    Context,
    End,
    Event,
    Load,
    Role,
    Skipped,
    Step,
)
from signals.homes import claude_home
from store.ids import digest

_BOOKKEEPING = frozenset(
    """progress summary last-prompt call-started tools-used mode permission-mode cost-state atis-latch tag
    file-history-snapshot api-request api-request-route api-request-shape api-request-blob custom-title
    ai-title agent-name agent-color agent-setting pr-link worktree-state attribution-snapshot
    content-replacement task-summary frame-link relocated bridge-session""".split()  # noqa: SIM905
)
_NOTICES = frozenset(
    """local_command api_error informational microcompact_boundary away_summary bridge_status memory_saved
    scheduled_task_fire agents_killed model_refusal_fallback""".split()  # noqa: SIM905
)
_SILENT_BLOCKS = frozenset({"thinking", "redacted_thinking", "image", "document", "server_tool_use"})
_ACTS: dict[str, Act] = {
    "Bash": "run",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
}
# Subagents that the program runs for itself.
_HOUSEKEEPERS = ("acompact-", "aprompt_suggestion-")
_OUTPUT = ("<local-command-", "<bash-stdout>", "<bash-stderr>", "<system-reminder>")
_NOT_TYPED = ("<command-", "<bash-input>", "<task-notification>", "<teammate-message")
_ADDED_BY_EDITOR = ("<ide_", "<system-reminder>")
_REFUSAL = "The user doesn't want to "
_REASON_GIVEN = "the user said:\n"
_END = End()


class _Input(Struct, gc=False):
    command: object = None
    file_path: object = None
    notebook_path: object = None
    pattern: object = None
    url: object = None
    query: object = None
    description: object = None


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: _Input | str | None = None
    tool_use_id: str = ""
    content: Raw = Raw(b'""')
    is_error: bool | None = False


class _Message(Struct, gc=False):
    content: str | list[_Block] = ""
    stop_reason: str | None = None


class _File(Struct, gc=False):
    path: str = ""
    content: str = ""


class _Origin(Struct, gc=False):
    kind: str = "human"


class _Attachment(Struct, gc=False):
    origin: _Origin | str | None = None
    type: str = ""
    files: Raw = Raw()
    content: Raw = Raw()
    prompt: Raw = Raw()


class _Compacted(Struct, rename="camel"):
    trigger: str = ""
    pre_tokens: int | None = None
    post_tokens: int | None = None


class _Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str = ""
    session_id: str = ""
    agent_id: str | None = None
    timestamp: str = ""
    cwd: str = ""
    entrypoint: str | None = None
    prompt_source: str | None = None
    origin: _Origin | str | None = None
    is_sidechain: bool = False
    is_meta: bool | None = False
    is_compact_summary: bool = False
    is_error: bool = field(default=False, name="isApiErrorMessage")
    message: _Message | str | None = None
    attachment: _Attachment | None = None
    compact_metadata: _Compacted | None = None
    operation: str = ""
    content: Raw = Raw()


_decode = msgspec.json.Decoder(_Record).decode
_UNKNOWN_CALL = _Block(name="tool")


def _from_a_program(origin: _Origin | str | None) -> bool:
    return isinstance(origin, _Origin) and origin.kind != "human"


class ClaudeReader:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.patience: float | None = None
        self._calls: dict[str, tuple[_Block, str]] = {}
        self._queue: deque[str] = deque(maxlen=50)
        self._typed: deque[str] = deque(maxlen=50)
        self._compaction: Compaction | None = None
        self._entrypoint: str | None = None

    def read(self, line: bytes) -> Sequence[Event]:
        if line.startswith(b'{"type":"api-request'):  # copies of the conversation, and much of the file
            return ()
        record = decoded(_decode, line, "claude")
        kind = record.type
        if kind in _BOOKKEEPING or (record.agent_id and record.agent_id.startswith(_HOUSEKEEPERS)):
            return ()
        if kind in ("assistant", "user"):
            message = record.message
            if not isinstance(message, _Message):
                return [Skipped("claude record of unknown shape")]
            if record.cwd != self.context.cwd or record.entrypoint != self._entrypoint:
                self._follow(record)
            key = record.uuid or digest(line)
            read = self._user if kind == "user" else self._assistant
            return read(record, message, key)
        if kind == "attachment":
            return self._attachment(record)
        if kind == "system":
            return self._system(record)
        if kind == "queue-operation":
            return self._queued(record)
        return [Skipped("claude record of unknown type")]

    def _follow(self, record: _Record) -> None:
        old = self.context
        self._entrypoint = record.entrypoint
        self.context = Context(
            session=record.session_id or old.session,
            folder=old.folder or record.cwd,
            cwd=record.cwd or old.cwd,
            headless=record.entrypoint.startswith("sdk") if record.entrypoint else old.headless,
            subagent=old.subagent if old.folder else record.is_sidechain,
        )

    def _inline(self, record: _Record) -> bool:
        """Early versions wrote a subagent's records among its parent's."""
        return record.is_sidechain and not self.context.subagent

    def _assistant(self, record: _Record, message: _Message, key: str) -> Sequence[Event]:
        if record.is_error:
            return [_END]
        events: list[Event] = []
        spoke = False
        blocks = [_Block("text", message.content)] if isinstance(message.content, str) else message.content
        for block in blocks:
            spoke = block.type == "text"
            if spoke:
                events.append(Step("assistant", key, record.timestamp, block.text))
            elif block.type == "tool_use":
                if len(self._calls) >= MAX_OPEN_CALLS:
                    self._calls.clear()
                self._calls[block.id] = (block, self.context.cwd)
            elif block.type not in _SILENT_BLOCKS and not block.type.endswith("_tool_result"):
                events.append(Skipped("claude content of unknown type"))
        self.patience = None
        if spoke and not self._inline(record):
            if message.stop_reason in ("end_turn", "stop_sequence", "refusal"):
                events.append(_END)
            elif message.stop_reason is None:  # versions up to 2.1 often recorded none
                self.patience = 120
        return events

    def _user(self, record: _Record, message: _Message, key: str) -> Sequence[Event]:
        self.patience = None
        if isinstance(message.content, str):
            return self._prompt(record, message.content, key)
        events: list[Event] = []
        texts = []
        for block in message.content:
            if block.type == "tool_result":
                events += self._result(record, block, key)
            elif block.type == "text":
                if not block.text.startswith(_ADDED_BY_EDITOR):
                    texts.append(block.text)
            elif block.type not in _SILENT_BLOCKS:
                events.append(Skipped("claude content of unknown type"))
        if texts or not events:
            events += self._prompt(record, "\n".join(texts), key, opens=not events)
        return events

    def _result(self, record: _Record, block: _Block, key: str) -> Sequence[Event]:
        call, cwd = self._calls.pop(block.tool_use_id, (_UNKNOWN_CALL, record.cwd))
        given, target = call.input, ""
        if isinstance(given, _Input):
            paths = given.command or given.file_path or given.notebook_path
            target = first_text(paths, given.pattern, given.url, given.query, given.description)
        act = _ACTS.get(call.name, "other")
        failed = bool(block.is_error)
        step = Step("tool", key, record.timestamp, block.content, False, call.name, act, target, failed, cwd)
        if failed and (text := step.text).startswith(_REFUSAL):
            # Nothing ran, so nothing failed; but the user may have said why not.
            step.body, step.act, step.failed = REFUSED, "other", False
            reason = text.partition(_REASON_GIVEN)[2]
            return [step, Step("user", key, record.timestamp, reason)] if reason else [step]
        if act == "read" and target.endswith(".md") and "/memory/" in target and not failed:
            content = re.sub(r"(?m)^ {0,8}\d{1,8}[\t→]", "", step.text)
            return [step, Load(target, content, record.timestamp, on_demand=True)]
        return [step]

    def _prompt(self, record: _Record, text: str, key: str, *, opens: bool = True) -> Sequence[Event]:
        if record.is_compact_summary:
            boundary, self._compaction = self._compaction, None
            if boundary is None:  # early versions wrote none
                return [Compaction("", text, None, record.timestamp)]
            boundary.summary = text
            return ()
        if text.startswith("<system-reminder>"):
            text = text.rpartition("</system-reminder>")[2].lstrip() or text
        if record.is_meta or text.startswith(_OUTPUT):
            return ()
        if text.startswith("[Request interrupted"):
            return () if self._inline(record) else [_END]
        self._typed.clear()
        generated = record.prompt_source == "system" or _from_a_program(record.origin)
        typed = not (generated or record.is_sidechain or text.startswith(_NOT_TYPED))
        opens = opens and not self._inline(record)
        return [Step("user" if typed else "brief", key, record.timestamp, text, opens)]

    def _attachment(self, record: _Record) -> Sequence[Event]:
        attachment = record.attachment
        if attachment is None:
            return [Skipped("claude record of unknown shape")]
        if attachment.type == "instructions":
            files = parse(attachment.files, list[_File]) or []
            return [Load(file.path, file.content, record.timestamp) for file in files]
        if attachment.type == "nested_memory" and (file := parse(attachment.content, _File)):
            return [Load(file.path, file.content, record.timestamp, on_demand=True)]
        if attachment.type == "queued_command" and not record.is_sidechain:
            role: Role = "brief" if _from_a_program(attachment.origin) else "user"
            return self._mid_turn(text_of(attachment.prompt), record.timestamp, role)
        return ()  # the many other kinds are context that the program adds

    def _queued(self, record: _Record) -> Sequence[Event]:
        """In older versions, the only trace of a message typed in mid-turn is its leaving the queue."""
        if record.operation == "enqueue":
            self._queue.append(words_of(parse(record.content, object)))
        elif record.operation == "popAll":
            self._queue.clear()
        elif self._queue:
            text = self._queue.popleft()
            # Versions that name their entry point also write `queued_command`.
            if record.operation == "remove" and self._entrypoint is None:
                return self._mid_turn(text, record.timestamp)
        return ()

    def _mid_turn(self, text: str, timestamp: str, role: Role = "user") -> Sequence[Event]:
        if not text or text in self._typed or text.startswith(_NOT_TYPED):
            return ()
        self._typed.append(text)
        return [Step(role, digest(timestamp, text), timestamp, text)]

    def _system(self, record: _Record) -> Sequence[Event]:
        if record.subtype in ("turn_duration", "stop_hook_summary"):
            return [_END]
        if record.subtype == "compact_boundary":
            done = record.compact_metadata or _Compacted()
            self._compaction = Compaction(
                done.trigger, "", done.pre_tokens, record.timestamp, done.post_tokens
            )
            return [self._compaction]
        if record.subtype and record.subtype not in _NOTICES:
            return [Skipped("claude system record of unknown type")]
        return ()


FORMAT = Format(
    title="Claude Code",
    roots=lambda: [claude_home() / "projects"],
    names_one=lambda path: path.endswith(".jsonl"),
    reader=ClaudeReader,
)
