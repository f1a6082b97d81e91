"""Reads Gemini CLI chats."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from observerd.observer.transcripts.decoding import decoded, first_text, parse, text_of
from observerd.observer.transcripts.reader import Format
from observerd.observer.transcripts.records import Act, Context, Event, Role, Skipped, Step
from signals.homes import gemini_home
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError
from store.ids import digest

_ACTS: dict[str, Act] = {
    "run_shell_command": "run",
    "read_file": "read",
    "write_file": "edit",
    "replace": "edit",
}
_TARGETS = ("command", "file_path", "absolute_path", "pattern", "dir_path", "query")
_ADDED = ("<session_context>", "<state_snapshot>")


class _Response(Struct):
    response: dict[str, object] = {}


class _Part(Struct, rename="camel"):
    function_response: _Response | None = None


class _Call(Struct):
    id: str = ""
    name: str = ""
    args: dict[str, object] | None = None
    status: str = ""
    result: Raw = Raw()


class _Record(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: Raw = Raw()
    display_content: Raw = Raw()  # what was typed, where the program expanded it
    tool_calls: list[_Call] | None = None
    session_id: str = ""
    kind: str = ""
    patch: Raw = field(default=Raw(), name="$set")
    rewind: Raw = field(default=Raw(), name="$rewindTo")


class _Projects(Struct):
    projects: dict[str, str] = {}


_decode = msgspec.json.Decoder(_Record).decode


def _small_file(path: Path) -> str:
    try:
        return unicode_text(read_bytes(path, 16 * 1024 * 1024))
    except (FileNotFoundError, UserError):
        return ""


def _folder_of(transcript: str) -> str:
    """The folder that the chat started in, which the chat itself does not record; empty if unknown."""
    own = Path(transcript.partition("/chats/")[0])
    known = parse(_small_file(gemini_home() / "projects.json"), _Projects) or _Projects()
    for folder, name in known.projects.items():
        if own.name in (name, hashlib.sha256(folder.encode()).hexdigest()):  # early versions used the hash
            return folder
    return _small_file(own / ".project_root").strip()


class GeminiReader:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.patience: float | None = None
        # A message is written again each time one of its calls progresses.
        self._message = ""
        self._told: set[str] = set()

    def read(self, line: bytes) -> Sequence[Event]:
        record = decoded(_decode, line, "gemini")
        if record.type in ("user", "gemini"):
            key = record.id or digest(line)
            if key != self._message:
                self._message, self._told = key, set()
            return self._prompt(record) if record.type == "user" else self._answer(record)
        if record.session_id:
            self.context = replace(
                self.context, session=record.session_id, subagent=record.kind == "subagent"
            )
        elif not (record.patch or record.rewind or record.type in ("info", "warning", "error")):
            return [Skipped("gemini record of unknown type")]
        return ()

    def _first(self, part: str) -> bool:
        first = part not in self._told
        self._told.add(part)
        return first

    def _prompt(self, record: _Record) -> Sequence[Event]:
        text = text_of(record.content)
        if not text or text.startswith(_ADDED) or not self._first(""):
            return ()
        self.patience = None
        typed = text_of(record.display_content) or text
        role: Role = "brief" if self.context.subagent else "user"
        return [Step(role, self._message, record.timestamp, typed, True)]

    def _answer(self, record: _Record) -> Sequence[Event]:
        text, calls = text_of(record.content), record.tool_calls or []
        self.patience = 0 if text and not calls else None
        steps = [Step("assistant", self._message, record.timestamp, text)] if text and self._first("") else []
        ended = (call for call in calls if call.status in ("success", "error", "cancelled"))
        return steps + [self._tool(call, record) for call in ended if self._first(f"call:{call.id}")]

    def _tool(self, call: _Call, record: _Record) -> Step:
        replies = [
            p.function_response.response for p in parse(call.result, list[_Part]) or () if p.function_response
        ]
        text = "\n".join(first_text(reply.get("error"), reply.get("output")) for reply in replies)
        act = "other" if call.status == "cancelled" else _ACTS.get(call.name, "other")
        # A command that exits with an error is still a successful call.
        failed = call.status == "error" or (
            act == "run" and bool(re.search(r"(?m)^Exit Code: [1-9]", text[-500:]))
        )
        target = first_text(*((call.args or {}).get(name) for name in _TARGETS))
        key = f"{self._message}:{call.id}"
        return Step(
            "tool", key, record.timestamp, text, False, call.name, act, target, failed, self.context.cwd
        )


FORMAT = Format(
    title="Gemini CLI",
    roots=lambda: [gemini_home() / "tmp"],
    names_one=lambda path: path.endswith((".jsonl", ".json")) and "/chats/" in path,
    reader=GeminiReader,
    folder_of=_folder_of,
)
