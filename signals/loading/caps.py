"""The limits past which an agent silently drops the end of a note."""

from signals.loading.records import Cap, Cut, Line
from signals.loading.visible import joined, numbered, visible_lines

INDEX_LINES = 200
INDEX_CHARACTERS = 25_000
CODEX_BYTES = 32 * 1024
NEAR = 0.9


def cut_index(text: str) -> Cut:
    """What Claude Code keeps of a MEMORY.md with this text."""
    lines = visible_lines(text)
    whole = joined(lines).strip()
    caps = Cap(len(lines), INDEX_LINES, "lines"), Cap(_units(whole), INDEX_CHARACTERS, "characters")
    tightest = max(caps, key=lambda cap: cap.share)
    if tightest.share <= 1:
        return Cut(whole, cap=tightest)
    kept = used = 0
    for line in lines[:INDEX_LINES]:
        if used + _units(line.text.removesuffix("\n")) > INDEX_CHARACTERS:
            break
        kept, used = kept + 1, used + _units(line.text)
    # Only a first line that is too long by itself is cut in the middle.
    sent = joined(lines[:kept]).strip() if kept else whole[:INDEX_CHARACTERS]
    return Cut(sent, _filled(lines[kept:]), tightest)


def cut_codex(text: str, used: int = 0, limit: int = CODEX_BYTES) -> Cut:
    """What Codex keeps of a project file, when the files above it have taken `used` bytes."""
    data = text.encode()
    sent = data[: max(limit - used, 0)].decode(errors="ignore")
    lost = []
    end = 0
    for line in numbered(text) if sent != text else ():
        if end + len(line.text.rstrip()) > len(sent):
            lost.append(line)
        end += len(line.text)
    return Cut(sent, _filled(lost), Cap(used + len(data), limit, "bytes", used))


def _units(text: str) -> int:
    """JavaScript's length, in which an emoji counts twice."""
    return len(text.encode("utf-16-le")) // 2


def _filled(lines: list[Line]) -> tuple[Line, ...]:
    return tuple(line for line in lines if line.text.strip())
