"""Finds the parts of a claim that have to go, so that the true text beside them stays."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from observerd.review.edits import trimming
from observerd.review.edits.trimming import Trim
from signals.notes.split import split_claims
from signals.notes.trees import entry_name
from signals.text import comparing
from signals.text.comparing import Splice
from store.records import Claim

_CHECKBOX = re.compile(r"(?:\[[ xX]\][ \t]+)?")
_LABEL = re.compile(
    r"\*\*[^*\r\n]{1,60}:\*\*\s+"
    r"|(?:\*\*[^*\r\n]{1,80}\*\*|`[^`\r\n]{1,200}`)(?: \([^()\r\n]{1,80}\))?(?::| [—–-])\s+"
)
_TREE_REMARK = re.compile(r"(?<=\s)(?:#|//|←|—|–|- |\()")
# Where a sentence ends although a claim goes on: inside emphasis or quotes, or before a small letter.
_STOP = re.compile(
    r"`[^`\r\n]{1,500}`(?!\.)|(?P<stop>(?:(?<!\betc)[.!?](?:\*\*?|[_\"”)])(?=\s++[^\sa-z(])"
    r"|(?:`[^`\r\n]{1,500}`|\b(?!approx)[a-z]{5,40})\.(?=\s)))[\s>]*+"
)
_LINE_END = re.compile(r"(?P<hard> {2}|\\)?(?:\r\n|\r|\n)[ \t>]*+")
_RUNS_ON = re.compile(
    r"(?i)(?:[,;:(—–-]|\b(?:an?|the|and|or|in|of|to|for|with|by|on|at|from|is|are|via|see))$"
)
_WRAPPED = 60  # a shorter line was ended on purpose


class Part(NamedTuple):
    """A stretch of a claim. All of it goes, unless there is a trim."""

    start: int
    end: int
    trim: Trim | None = None


def false_parts(claim: Claim, name: str, *, has_children: bool = False) -> list[Part]:
    text = claim.text
    match claim.kind:
        case "tree":
            return [_of_tree_entry(text, name)]
        case "command":
            return [Part(0, len(text), trimming.trim_command(text, name))]
        case "heading":
            return [Part(0, len(text), trimming.trim_heading(text, name))]
        case "row":
            return [Part(0, len(text), trimming.trim(text, name))]
        case "item" | "sentence":
            return of_prose(text, name, has_children) or [_inside_bold(text, Splice(0, len(text)))]
    return [Part(0, len(text))]


def _of_tree_entry(text: str, name: str) -> Part:
    remark = _TREE_REMARK.search(text)
    if (
        remark
        and entry_name(text).strip("/") not in name
        and comparing.mentions(text[remark.start() :], name)
    ):
        return Part(remark.start(), len(text))
    return Part(0, len(text))


def of_prose(text: str, name: str, has_children: bool = False) -> list[Part]:
    """The statements that name the subject; none, if nothing worth keeping would be left."""
    label = _label_of(text)
    if comparing.mentions(label, name):
        return []  # all that follows a label is about it
    false, true = [], []
    for span in _statements(text, len(label)):
        said = text[span.start : span.end]
        if not comparing.mentions(said, name):
            true.append(said)
        elif trim := trimming.trim(said, name):
            false.append(Part(span.start, span.end, trim))
        else:
            false.append(_inside_bold(text, span))
    if any(text[part.start : part.end].count("**") % 2 for part in false if not part.trim):
        return []
    heads_children = has_children and label.startswith("**") and ":" in label
    return false if heads_children or any(map(_says_something, true)) or any(p.trim for p in false) else []


def _label_of(text: str) -> str:
    """The checkbox and the name that open an entry. Where each line has a name, none heads the others."""
    box = _CHECKBOX.match(text)
    assert box is not None
    label = _LABEL.match(text, box.end())
    repeats = any(_LABEL.match(text, end.end()) for end in _LINE_END.finditer(text))
    return text[: label.end() if label and not repeats else box.end()]


def _says_something(statement: str) -> bool:
    """More than a run-in title, such as "Auth." or "**Old importer.**"."""
    return len(statement.split()) > (2 if re.fullmatch(r"\*\*[^*]+\*\*", statement) else 1)


def _inside_bold(text: str, span: Splice) -> Part:
    """Bold that runs on over the next or the last sentence keeps its stars."""
    said = text[span.start : span.end]
    if said.count("**") != 1:
        return Part(span.start, span.end)
    return Part(span.start + 2 * said.startswith("**"), span.end - 2 * said.endswith("**"))


def _statements(text: str, start: int) -> list[Splice]:
    """The sentences of `text[start:]`, and its lines where each is a statement of its own."""
    sentences = split_claims(text[start:], "")
    if any(sentence.kind != "sentence" for sentence in sentences):
        return [Splice(start, len(text))]
    found = []
    for sentence in sentences:
        at = start + sentence.start
        edges = [0, *(edge for gap in sorted(_gaps(sentence.text)) for edge in gap), len(sentence.text)]
        found += [Splice(at + a, at + b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    return found


def _gaps(sentence: str) -> Iterator[tuple[int, int]]:
    stops = {stop.end(): stop.end("stop") for stop in _STOP.finditer(sentence) if stop["stop"]}
    yield from ((start, end) for end, start in stops.items())
    for above, end in pairwise([None, *_LINE_END.finditer(sentence)]):
        if end is None or end.end() in stops:
            continue
        line = sentence[above.end() if above else 0 : end.start()].rstrip()
        opening = sentence[end.end() : end.end() + 1]
        starts_anew = opening.isupper() or (opening in "`*" and line.startswith(opening))
        if (end["hard"] or (starts_anew and len(line) < _WRAPPED)) and not _RUNS_ON.search(line):
            yield end.span()
