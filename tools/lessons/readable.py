"""A Claude Code transcript as a labeller reads it. It owes nothing to the observer's own selection."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Json = dict[str, Any]

_SHOWN = {"USER": 4_000, "AGENT": 3_000, "INJECTED": 300, "CALL": 200, "ERROR": 600, "OUTPUT": 200}


def records(text: str) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(text.split("\n"), 1):
        with suppress(ValueError):
            if isinstance(record := json.loads(line), dict):
                yield number, record


def entries(text: str) -> Iterator[tuple[int, str, str]]:
    """The line, kind and text of each message, call and result. Only shell output and errors are shown."""
    tools: dict[str, str] = {}
    for number, record in records(text):
        if record.get("operation") == "enqueue" and isinstance(record.get("content"), str):
            yield number, "USER", f"(queued) {record['content']}"
        if record.get("type") not in ("user", "assistant"):
            continue
        for block in _blocks(record.get("message", {}).get("content")):
            if block.get("type") == "text":
                yield number, _speaker(record), block["text"]
            elif block.get("type") == "tool_use":
                tools[block["id"]] = block["name"]
                given = block["input"]
                target = given.get("command") or given.get("file_path") or json.dumps(given)
                yield number, "CALL", f"{block['name']} {target}"
            elif block.get("type") == "tool_result":
                output = "\n".join(part.get("text", "") for part in _blocks(block.get("content")))
                tool = tools.get(block["tool_use_id"])
                if block.get("is_error"):
                    yield number, "ERROR", output
                elif tool == "AskUserQuestion":
                    yield number, "USER", output
                elif tool == "Bash":
                    yield number, "OUTPUT", output


def _blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _speaker(record: Json) -> str:
    if record["type"] == "assistant":
        return "AGENT"
    return "INJECTED" if record.get("isMeta") or record.get("isCompactSummary") else "USER"


def turn_count(text: str) -> int:
    """Prompts that got an answer."""
    count, asked = 0, False
    for _, kind, _ in entries(text):
        if kind == "USER":
            asked = True
        elif asked and kind in ("AGENT", "CALL"):
            count, asked = count + 1, False
    return count


def readable(text: str) -> Iterator[str]:
    for number, kind, said in entries(text):
        room = _SHOWN[kind]
        shown = said if len(said) <= room else f"{said[: room // 2]} […] {said[-room // 2 :]}"
        yield f"{number} {kind}: " + "\n  ".join(line for line in shown.splitlines() if line.strip())
