"""Makes up Claude Code transcripts with the records, fields and sizes of real ones."""

import json
import random
import re
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

_PROSE = """the cart total is worked out from each line so we read the module first and then check its
callers before any change to the invoice queue worker retry schema handler cache → naïve"""
_CODE = (
    "    def {0}_{1}(self, {2}):",
    '        return self.{0}.get("{1}", {2})',
    "        if not {0}:  # {1} {2}",
    '            raise ValueError(f"no {0}: {{{1}}}")',
    "from shop.{0} import {1}, {2}",
    "",
)
_COMMANDS = ("pytest -q tests/test_{0}.py 2>&1 | tail -20", "git status", "grep -rn {0} src", "make {0}")


class Session:
    """One transcript. `turn()` gives the bytes of one finished turn, which the caller appends to `path`."""

    def __init__(self, home: Path, cwd: Path, seed: int, *, progress: bool = True) -> None:
        """With `progress`, two records in three report on hooks and commands, as in version 2.1.39."""
        self._random = random.Random(seed)
        self._cwd, self._progress = str(cwd), progress
        self._id, self._parent = self._uuid(), self._uuid()
        self._words = _PROSE.split()
        self._lines = [self._random.choice(_CODE).format(*self._some(3)) for _ in range(600)]
        slug = re.sub(r"[^A-Za-z0-9]", "-", self._cwd)
        self.path = home / ".claude" / "projects" / slug / f"{self._id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def turn(self, calls: int | None = None, prompt: str | None = None) -> bytes:
        return b"".join(self.records(calls, prompt))

    def records(self, calls: int | None = None, prompt: str | None = None) -> Iterator[bytes]:
        """One turn, a line at a time. By default it has 12 tool calls on average."""
        yield self._record("user", message={"role": "user", "content": prompt or self._prose(25)})
        for _ in range(int(self._random.expovariate(1 / 12.5)) if calls is None else calls):
            if self._random.random() < 0.5:
                yield self._assistant({"type": "text", "text": self._prose(25)}, "tool_use")
            yield from self._call()
        yield self._assistant({"type": "text", "text": self._prose(120)}, "end_turn")
        yield self._record("system", subtype="turn_duration", durationMs=4_000, isMeta=False)

    def _call(self) -> Iterator[bytes]:
        call, word, roll = f"toolu_{self._uuid()}", self._some(1)[0], self._random.random()
        file, failed = f"{self._cwd}/src/{word}.py", False
        result: object
        if roll < 0.45:
            name, given = "Bash", {"command": self._random.choice(_COMMANDS).format(word)}
            failed = self._random.random() < 0.09
            output = "Exit code 1\n" * failed + self._code(25)
            result = output if failed else {"stdout": output, "stderr": "", "interrupted": False}
        elif roll < 0.75:
            name, given, output = "Read", {"file_path": file}, self._code(170)
            result = {"type": "text", "file": {"filePath": file, "content": output, "startLine": 1}}
        else:
            name, given = (
                "Edit",
                {"file_path": file, "old_string": self._code(8), "new_string": self._code(14)},
            )
            output = f"{file} was updated."
            patch = [{"oldStart": 1, "newStart": 1, "lines": self._code(25).split("\n")}]
            result = {"filePath": file, "originalFile": self._code(220), "structuredPatch": patch}
        yield self._assistant({"type": "tool_use", "id": call, "name": name, "input": given}, "tool_use")
        for _ in range(6 * self._progress):
            hook = {
                "type": "hook_progress",
                "hookEvent": "PostToolUse",
                "hookName": name,
                "command": "lint.sh",
            }
            yield self._record("progress", data=hook, parentToolUseID=call, toolUseID=call)
        block = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        yield self._record("user", message={"role": "user", "content": [block]}, toolUseResult=result)

    def _assistant(self, block: dict[str, object], stop: str) -> bytes:
        usage = {
            "input_tokens": 3,
            "cache_creation_input_tokens": 412,
            "cache_read_input_tokens": 61_000,
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 412},
            "output_tokens": 90,
            "service_tier": "standard",
        }
        head = {"model": "some-model", "id": f"msg_{self._uuid()}", "type": "message", "role": "assistant"}
        message = {**head, "content": [block], "stop_reason": stop, "stop_sequence": None, "usage": usage}
        return self._record("assistant", message=message, requestId=f"req_{self._uuid()}")

    def _record(self, kind: str, **fields: object) -> bytes:
        parent, self._parent = self._parent, self._uuid()
        record = {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": self._cwd,
            "sessionId": self._id,
            "version": "2.1.39" if self._progress else "2.1.358",
            "gitBranch": "main",
            "type": kind,
            **fields,
            "uuid": self._parent,
            "timestamp": datetime.fromtimestamp(time.time(), UTC).isoformat()[:23] + "Z",
        }
        return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _some(self, count: int) -> list[str]:
        return self._random.choices(self._words, k=count)

    def _prose(self, mean: int) -> str:
        return " ".join(self._some(3 + int(self._random.expovariate(1 / mean)))).capitalize() + "."

    def _code(self, mean: int) -> str:
        start = self._random.randrange(200)
        return "\n".join(self._lines[start : start + 1 + int(self._random.expovariate(1 / mean))])


def fill(session: Session, size: int, *, calls: int | None = None) -> int:
    """Append turns until the file has `size` bytes, and return how many."""
    turns = 0
    with session.path.open("ab") as file:
        while file.tell() < size:
            file.writelines(session.records(calls))
            turns += 1
    return turns
