"""The size of a conversation after each compaction, from the token counts of the next reply.

The transcript readers pass over these counts, which only this report needs.
"""

from contextlib import suppress

import msgspec
from msgspec import Struct, field

from observerd.observer.transcripts.source import open_source


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int | None = None  # these two are Claude Code's; Codex counts them in
    cache_read_input_tokens: int | None = None


class _Holder(Struct):
    usage: _Usage | None = None
    last_token_usage: _Usage | None = None
    info: "_Holder | None" = None


class _Record(Struct):
    type: str = ""
    subtype: str | None = None
    timestamp: str = ""
    agent_id: str | None = field(default=None, name="agentId")
    message: _Holder = field(default_factory=_Holder)  # Claude Code
    payload: _Holder = field(default_factory=_Holder)  # Codex


def sizes_after(transcript: str) -> dict[str, int]:
    """By the compaction's timestamp."""
    sizes: dict[str, int] = {}
    waiting: _Record | None = None
    with suppress(OSError), open_source(transcript) as source:  # reading its events has reported that
        for line in source.lines(0, ended=True):
            if not isinstance(line, bytes) or not (waiting or b"compact" in line):
                continue
            with suppress(ValueError, RecursionError):
                record = msgspec.json.decode(line, type=_Record)
                if record.subtype == "compact_boundary" or record.type == "compacted":
                    waiting = record
                elif waiting and record.agent_id == waiting.agent_id and (size := _prompt_size(record)):
                    sizes[waiting.timestamp], waiting = size, None
    return sizes


def _prompt_size(record: _Record) -> int:
    usage = record.message.usage or (record.payload.info or _Holder()).last_token_usage or _Usage()
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return usage.input_tokens + cached
