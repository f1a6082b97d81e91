"""The change to one file: as lines for people, and as a patch for git."""

import difflib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from observerd.review.edits.changeset import Changeset, EditedFile
from signals.git.locate import checkout_of
from signals.notes.markup import lines_of
from signals.secrets import redact
from signals.text import comparing

_CONTEXT = 2
_ALIKE = 0.5


@dataclass(frozen=True)
class Row:
    sign: str  # "-", "+" or " "; "…" between two stretches
    number: int | None
    parts: tuple[tuple[str, bool], ...] = ()  # text, and whether it is the part to look at


@dataclass(frozen=True)
class FileDiff:
    file: str
    status: str  # edited, created or archived
    rows: list[Row]


def highlighted(line: str, spans: Iterable[tuple[int, int]]) -> tuple[tuple[str, bool], ...]:
    parts, position = [], 0
    for start, end in spans:
        parts += [(line[position:start], False), (line[start:end], True)]
        position = end
    return tuple(part for part in (*parts, (line[position:], False)) if part[0])


def shown_lines(text: str | None) -> list[str]:
    return [line.rstrip("\r\n") for line in lines_of(redact(text or ""))]


def file_diff(file: str, old_text: str | None, new_text: str | None) -> FileDiff:
    old, new = shown_lines(old_text), shown_lines(new_text)
    rows: list[Row] = []
    for hunk in difflib.SequenceMatcher(None, old, new, autojunk=len(old) > 2_000).get_grouped_opcodes(
        _CONTEXT
    ):
        if rows:
            rows.append(Row("…", None))
        for verb, a, b, c, d in hunk:
            if verb == "equal":
                rows += [Row(" ", i + 1, highlighted(old[i], ())) for i in range(a, b)]
            else:
                rows += [*_changed("-", a, old[a:b], new[c:d]), *_changed("+", c, new[c:d], old[a:b])]
    if old_text is None:
        return FileDiff(file, "created", rows)
    return FileDiff(file, "archived" if new_text is None else "edited", rows)


def _changed(sign: str, first: int, lines: list[str], others: list[str]) -> Iterator[Row]:
    for offset, line in enumerate(lines):
        nearby = others[max(offset - _CONTEXT, 0) : offset + _CONTEXT + 1]
        score, other = max(((comparing.likeness(line, other), other) for other in nearby), default=(0, ""))
        differing = comparing.differences(line, other) if score >= _ALIKE else []
        yield Row(sign, first + offset + 1, highlighted(line, ((s.start, s.end) for s in differing)))


def as_text(changes: Iterable[FileDiff]) -> str:
    lines = []
    for diff in changes:
        lines += [f"{diff.file} ({diff.status})"]
        lines += [row.sign + "".join(text for text, _ in row.parts) for row in diff.rows]
    return "\n".join(lines)


def unified(changeset: Changeset) -> list[str]:
    """The lines of a unified diff, without secrets."""
    lines: list[str] = []
    for edited in sorted(changeset.touched(), key=lambda edited: edited.file):
        checkout, new_text = checkout_of(Path(edited.file).parent), edited.ledger.render()
        name = edited.file.removeprefix(f"{checkout}/").lstrip("/")
        old = "/dev/null" if edited.before is None else f"a/{name}"
        new = "/dev/null" if new_text is None else f"b/{name}"
        lines += difflib.unified_diff(
            shown_lines(edited.old_text), shown_lines(new_text), old, new, lineterm=""
        )
    return lines


def patch(edited_files: Iterable[EditedFile]) -> bytes:
    """Exact bytes for `git apply`. A comment names the folder that the paths start from."""
    parts, folder = [], None
    for edited in sorted((s for s in edited_files if s.before != s.after()), key=lambda edited: edited.file):
        path, after = Path(edited.file), edited.after()
        base = checkout_of(path.parent) or path.parent
        if base != folder:
            folder = base
            parts.append(b"# in " + _quoted(bytes(base)) + b"\n")
        old, new = (_quoted(side + bytes(path.relative_to(base))) for side in (b"a/", b"b/"))
        parts.append(b"diff --git %s %s\n" % (old, new))
        if edited.before is None or after is None:
            verb, mode = b"new" if edited.before is None else b"deleted", 755 if edited.mode & 0o100 else 644
            parts.append(b"%s file mode 100%d\n" % (verb, mode))
        lines = [io.BytesIO(data or b"").readlines() for data in (edited.before, after)]
        names = (b"/dev/null" if edited.before is None else old, b"/dev/null" if after is None else new)
        for line in difflib.diff_bytes(difflib.unified_diff, lines[0], lines[1], *names):
            parts.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(parts)


def _quoted(name: bytes) -> bytes:
    """As git spells a path with unusual characters."""
    spelt = b"".join(bytes([c]) if 32 < c < 127 and c not in b'"\\' else b"\\%03o" % c for c in name)
    return name if spelt == name else b'"%s"' % spelt
