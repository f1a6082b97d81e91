"""Carries a ledger over what others have done to its file since review last wrote it."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from observerd.review.edits.ledger import TIDY, Ledger, Segment, closed
from observerd.review.edits.markdown import MARK
from signals.notes.markup import lines_of
from signals.text.comparing import likeness, tokens
from signals.text.files import Decoded

Row = list[Segment]
_ALIKE = 0.5
_NEAR = 3  # lines
_MAX_PAIRS = 2_500


def catch_up(ledger: Ledger, content: Decoded) -> None:
    """Make the ledger show exactly `content`. An edit whose place or words did not survive is forgotten."""
    if ledger.render() == content.text:
        return
    _follow_line_ends(ledger, content)
    old_text = ledger.text
    new_text, ledger.open_end = closed(content.text, content.newline)
    words = {edit.id: ledger.words_of(edit) for edit in ledger.edits}
    old, new = lines_of(old_text), lines_of(new_text)
    rows, hidden_lines = _rows(ledger.segments)
    match = _match(old, new)
    new_rows = [[Segment(line)] for line in new]
    for before, after in match.items():
        new_rows[after] = _carry(rows[before], old[before], new[after])
    new_rows.append([])
    for before in sorted(hidden_lines, reverse=True):
        marked = before < len(rows) and bool(rows[before][0].added)
        if (place := _place(before, old, new, match, marked)) is not None:
            new_rows[place][:0] = hidden_lines[before]
    ledger.segments = _joined([segment for row in new_rows for segment in row])

    for edit in list(ledger.edits):
        if f"{MARK} {edit.mark}" in old_text and f"{MARK} {edit.mark}" not in new_text:
            edit.mark = ""  # a mark that was tidied away stays away
        if edit.old and new_text.count(edit.old) > old_text.count(edit.old):
            ledger.forget(edit)  # someone put the text back; an undo must not double it
    while damaged := [edit for edit in ledger.edits if ledger.words_of(edit) != words[edit.id]]:
        ledger.forget(damaged[0])


def _follow_line_ends(ledger: Ledger, content: Decoded) -> None:
    was, now = Decoded("".join(segment.text for segment in ledger.segments)).newline, content.newline
    if was != now and now in content.text:
        for segment in ledger.segments:
            segment.text = segment.text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", now)


def _rows(segments: list[Segment]) -> tuple[list[Row], dict[int, Row]]:
    """The segments of each visible line, and the wholly hidden lines that stand before each."""
    rows: list[Row] = []
    hidden_lines: dict[int, Row] = {}
    row: Row = []
    for segment in segments:
        for line in lines_of(segment.text):
            row.append(Segment(line, segment.added, segment.removed))
            if not line.endswith(("\n", "\r")):
                continue
            if not segment.removed:
                rows.append(row)
                row = []
            elif all(part.removed for part in row):
                hidden_lines.setdefault(len(rows), []).extend(row)
                row = []
    return rows, hidden_lines


def _match(old: list[str], new: list[str]) -> dict[int, int]:
    """Which new line each old one became: kept in order, moved, or lightly edited."""
    opcodes = SequenceMatcher(None, old, new, autojunk=len(old) > 2_000).get_opcodes()
    match = {a + i: c + i for verb, a, b, c, _ in opcodes if verb == "equal" for i in range(b - a)}
    taken = set(match.values())
    old_count, new_count = Counter(old), Counter(new)
    arrived = {line: index for index, line in enumerate(new) if index not in taken and new_count[line] == 1}
    match |= {i: arrived[line] for i, line in enumerate(old) if line in arrived and old_count[line] == 1}
    taken = set(match.values())
    for verb, a, b, c, d in opcodes:
        if verb != "replace" or (b - a) * (d - c) > _MAX_PAIRS:
            continue
        pairs = [(likeness(old[i], new[j]), i, j) for i in range(a, b) for j in range(c, d)]
        for score, before, after in sorted(pairs, reverse=True):
            if score >= _ALIKE and before not in match and after not in taken:
                match[before] = after
                taken.add(after)
    return match


def _carry(row: Row, old: str, new: str) -> Row:
    """The row of an edited line: its unchanged start and end keep their segments."""
    if old == new:
        return row
    before, after = tokens(old), tokens(new)
    same = _shared(before, after)
    head = len("".join(before[:same]))
    tail = len("".join(before[len(before) - _shared(before[same:][::-1], after[same:][::-1]) :]))
    stop = len(old) - tail
    starts = accumulate((0 if segment.removed else len(segment.text) for segment in row), initial=0)
    cuts = {segment.removed for segment in row}
    left: Row = []
    right: Row = []
    for segment, at in zip(row, starts, strict=False):
        if not segment.removed:
            left.append(segment.part(0, max(head - at, 0)))
            right.append(segment.part(max(stop - at, 0)))
        elif segment.removed.endswith(TIDY) and segment.removed[:-1] not in cuts and head <= at <= stop:
            continue  # their numbering or indentation replaces ours
        elif at >= stop and at >= len(old.rstrip("\r\n")) and tail:
            right.append(segment)
        elif at <= head:
            left.append(segment)
        elif at >= stop and tail:
            right.append(segment)
    return [*left, Segment(new[head : len(new) - tail]), *right]


def _shared(one: list[str], other: list[str]) -> int:
    """How many items the two start with in common."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))


def _place(index: int, old: list[str], new: list[str], match: dict[int, int], marked: bool) -> int | None:
    """The new line before which to put the hidden lines that stood before `old[index]`."""
    if not any(line.strip() for line in old):
        return 0
    above = [i for i in range(index - 1, max(index - 1 - _NEAR, -1), -1) if i in match]
    below = [i for i in range(index, index + _NEAR) if i in match]
    if not any(old[i].strip() for i in above + below):
        return None
    if below and (not above or (below[0] == index and (marked or above[0] != index - 1))):
        return match[below[0]]
    place, kept = match[above[0]] + 1, set(match.values())
    while place < len(new) and place not in kept and _indent(new[place]) > _indent(new[match[above[0]]]):
        place += 1  # new lines that continue the line above stay with it
    return place


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _joined(segments: list[Segment]) -> list[Segment]:
    joined: list[Segment] = []
    for segment in segments:
        if joined and (joined[-1].added, joined[-1].removed) == (segment.added, segment.removed):
            joined[-1].text += segment.text
        elif segment.text:
            joined.append(segment)
    return joined
