"""A note's text with every review edit still in it, so that any one of them can be taken back.

The text is a row of segments. Removed ones stay in place, hidden, and each names the edit that added or
removed it. An edit's own words carry its id; the Markdown tidied around them carries the id and `TIDY`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from observerd.review.edits.markdown import tidy
from signals.text.comparing import Splice, differences, tokens
from signals.text.files import Decoded
from store.records import ClaimKind

TIDY = "~"


class Segment(Struct, array_like=True):
    text: str
    added: str = ""
    removed: str = ""
    due: str = ""  # only while edits are made again: the cut that is about to remove it

    def part(self, start: int, end: int | None = None) -> "Segment":
        return Segment(self.text[start:end], self.added, self.removed, self.due)


class Edit(Struct, kw_only=True):
    id: str
    decision_id: str
    how: Literal["cut", "rewrite", "insert"]
    kind: ClaimKind | None = None  # what a cut is tidied as; with none it is not tidied
    old: str = ""  # the whole text that was cut or rewritten
    mark: str = ""  # the id that a cut shows in its mark, if it may leave one
    proposal_id: str = ""  # empty for an edit that only follows from another
    follows_removal_of: str = ""  # the archived file that this edit took a link to


class Ledger(Struct, kw_only=True):
    """While it is edited the text always ends a line; `open_end` says that the file does not."""

    segments: list[Segment] = field(default_factory=list, name="pieces")  # its name in the archive
    edits: list[Edit] = []  # oldest first
    open_end: bool = False
    encoding: str = "utf-8"
    bom: bytes = b""
    created: bool = False  # review made the file
    removed_by: str = ""  # the decision that archived it

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments if not segment.removed)

    def copy(self) -> "Ledger":
        return replace(self, segments=[segment.part(0) for segment in self.segments], edits=[*self.edits])

    def render(self) -> str | None:
        """What the file holds; None if there is no file."""
        if self.removed_by:
            return None
        return self.text.removesuffix("\n").removesuffix("\r") if self.open_end else self.text

    def to_bytes(self) -> bytes | None:
        """Raises UnicodeEncodeError if the file's encoding cannot hold the text."""
        text = self.render()
        return None if text is None else Decoded(text, self.encoding, self.bom).encode(text)

    def cut(self, edit: Edit, start: int, end: int) -> None:
        edit.old = self.text[start:end]
        self.edits.append(edit)
        self._cut(edit, start, end)

    def rewrite(self, edit: Edit, start: int, end: int, new: str) -> None:
        """Only the words that differ are touched, so that another correction can stand beside this one."""
        old = edit.old = self.text[start:end]
        splices = [_with_edge_word(old, splice) for splice in differences(old, new)]
        if any(first.end > second.start for first, second in pairwise(splices)):
            splices = [Splice(0, len(old), new)]
        self.edits.append(edit)
        self._apply((Splice(start + s.start, start + s.end, s.new), edit.id) for s in splices)

    def insert(self, edit: Edit, at: int, text: str) -> None:
        self.edits.append(edit)
        self._apply([(Splice(at, at, text), edit.id)])

    def append(self, edit: Edit, lines: str, gap: str = "") -> None:
        self.edits.append(edit)
        if gap:
            self.segments.append(Segment(gap, edit.id + TIDY))
        self.segments.append(Segment(lines, edit.id))

    def take_back(self, edit: Edit) -> None:
        """Make the text what it would be had this edit never been made. Ask `blocker` first.

        How a cut is tidied depends on what stood around it, so the later cuts are made again.
        """
        later = [other for other in self.edits[self.edits.index(edit) + 1 :] if other.how == "cut"]
        for other in later:
            self._revert(other.id + TIDY)
            for segment in self.segments:
                if segment.removed == other.id:
                    segment.removed, segment.due = "", other.id
        if edit.how == "rewrite":  # words that return inside a superseded claim stay superseded
            for segment, following in reversed(list(pairwise(self.segments))):
                segment.due = following.due if segment.removed == edit.id else segment.due
        self._revert(edit.id + TIDY)
        self._revert(edit.id)
        self.edits.remove(edit)
        for other in later:
            while span := self._take_due(other):
                self._cut(other, *span)

    def blocker(self, edit: Edit) -> Edit | None:
        """A later edit of the words that this one wrote, which has to be taken back first."""
        takers = {segment.removed for segment in self.segments if segment.added == edit.id}
        # Words that were taken out side by side, as members of a list are, fit together in one order only.
        beside = {one.removed for pair in pairwise(self.segments) for one in pair if _both_cut(pair, edit.id)}
        if edit.how == "rewrite":
            takers |= beside & {other.id for other in self.edits[self.edits.index(edit) + 1 :]}
        later = (other for other in self.edits if other.id in takers)
        return next((other for other in later if (edit.how, other.how) != ("rewrite", "cut")), None)

    def _cut(self, edit: Edit, start: int, end: int) -> None:
        around = tidy(self.text, start, end, edit.kind, edit.mark) if edit.kind else []
        self._apply([(Splice(start, end), edit.id), *((splice, edit.id + TIDY) for splice in around)])

    def _take_due(self, edit: Edit) -> tuple[int, int] | None:
        """The last stretch of text that the cut has yet to remove."""
        span = None
        for _, segment, at in reversed(list(self._placed())):
            if segment.due == edit.id:
                segment.due = ""
                if not segment.removed:
                    span = (at, span[1] if span else at + len(segment.text))
            elif span and not segment.removed and re.search(r"\w", segment.text):
                break
        return span

    def _revert(self, tag: str) -> None:
        self.segments = [segment for segment in self.segments if segment.added != tag]
        for segment in self.segments:
            segment.removed = "" if segment.removed == tag else segment.removed

    def _apply(self, splices: Iterable[tuple[Splice, str]]) -> None:
        """Make each splice in the name of its tag. Offsets are in `text` as it is before any of them."""
        for splice, tag in sorted(splices, reverse=True):
            first, last = self._boundary(splice.start), self._boundary(splice.end)
            for index in range(first, last):
                if not self.segments[index].removed:
                    self.segments[index].removed, first = tag, index + 1
            if splice.new:
                self.segments.insert(first, Segment(splice.new, added=tag))

    def _boundary(self, offset: int) -> int:
        """The index of the visible segment that starts at `offset`, splitting one if need be."""
        for index, segment, start in self._placed():
            if not segment.removed and offset < start + len(segment.text):
                if offset == start:
                    return index
                self.segments[index : index + 1] = [
                    segment.part(0, offset - start),
                    segment.part(offset - start),
                ]
                return index + 1
        return len(self.segments)

    def _placed(self) -> Iterator[tuple[int, Segment, int]]:
        position = 0
        for index, segment in enumerate(self.segments):
            yield index, segment, position
            position += 0 if segment.removed else len(segment.text)

    def forget(self, edit: Edit) -> None:
        """Make the edit part of the text for good."""
        tags = (edit.id, edit.id + TIDY)
        for segment, following in pairwise(self.segments):
            if segment.removed == following.added == tags[1]:  # a number changed twice still has one original
                following.added = segment.added
        self.segments = [segment for segment in self.segments if segment.removed not in tags]
        for segment in self.segments:
            segment.added = "" if segment.added in tags else segment.added
        self.edits.remove(edit)

    def words_of(self, edit: Edit) -> tuple[str, str]:
        """What the edit itself removed, and what it added."""
        removed = "".join(segment.text for segment in self.segments if segment.removed == edit.id)
        return removed, "".join(segment.text for segment in self.segments if segment.added == edit.id)


def _both_cut(pair: tuple[Segment, Segment], tag: str) -> bool:
    return all(segment.removed for segment in pair) and tag in (pair[0].removed, pair[1].removed)


def _with_edge_word(old: str, splice: Splice) -> Splice:
    """An insertion at either end of a claim takes in one of its words, to stay on that claim's side."""
    if splice.end == 0:
        word = tokens(old)[0]
        return Splice(0, len(word), splice.new + word)
    if splice.start == len(old):
        word = tokens(old)[-1]
        return Splice(len(old) - len(word), len(old), word + splice.new)
    return splice


def closed(text: str, newline: str) -> tuple[str, bool]:
    """The text with its last line ended, and whether that took a line end."""
    if text and not text.endswith(("\n", "\r")):
        return text + newline, True
    return text, False


def begin(content: Decoded) -> Ledger:
    whole, open_end = closed(content.text, content.newline)
    segments = [Segment(whole)] if whole else []
    return Ledger(segments=segments, open_end=open_end, encoding=content.encoding, bom=content.bom)
