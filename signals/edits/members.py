"""Takes out the list member, bracket or pointing sentence that holds a dead name. No word is changed."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from signals.edits import units
from signals.edits.masking import DEAD, OTHER, Dead, masked, places
from signals.notes.index import INDEX
from signals.text import comparing
from signals.text.comparing import Splice
from store.records import Claim

_NAME = rf"\*{{0,2}}[{DEAD}{OTHER}]++\*{{0,2}}"
_REMARK = r"(?: ?[(（][^()（）]{1,80}[)）])?"
_MEMBER = re.compile(rf"{_NAME}{_REMARK}|(?<![\w/.])[\w@-]++(?:[./][\w-]++)++/?")
_DEAD_MEMBER = re.compile(
    rf"\*{{0,2}}{DEAD}+(?: v?\d[\w.+]*)?\*{{0,2}}(?: ?[(（][^()（）{OTHER}]{{1,80}}[)）])?"
)
_DEAD_PHRASE = re.compile(rf"{_DEAD_MEMBER.pattern}(?: [A-Za-z]+){{0,2}}")  # as in "Echo HTTP server"
_JOINT = re.compile(r",?\s+(?:and|or|&)\s+|,\s+|\s[/+]\s|\s*[、，]\s*|\s*[和与或及]\s*")
_CONJUNCTION = re.compile(r"[^\W\d]|&")
_OPENS = re.compile(r"(?:^|[:：(（|—–]|\s#|\s--?|\b(?i:see|like|including|such as|e\.g\.,?))[\s*]*$")
_ENDS = re.compile(r"\**(?:[.;:!)）。；：](?!\w\w?\b)|\s*\||\s(?:[—–-]|--)\s|\s*$|,? etc\b)")
_PLAIN_LIST = re.compile(r"(?:[:：|]\**\s*|[(（]|\s#\s+)((?:[^:：|()（）;；。#.]|\.(?=\w)|\([^()]*\))++)")
_NEEDS_ALL = re.compile(
    r"(?i)\b(?:between|both|either|neither|together|same|in sync|each other|respectively|order"
    r"|two|three|four|five|six|seven|eight|nine|ten|(?<![\w.-])\d+ (?:[a-z]+ )?[a-z]+s)\b|→|->"
)
_BRACKET = re.compile(
    rf"(?i)[ \t]*[(（【](?P<points>(?:see(?: also)?|cf\.|per|e\.g\.,?|详见|参见|参考|见|参照)[:：]?\s*"
    r"|in |via )?"
    rf"\**{DEAD}+\**(?:\s*(?:参照|참고|참조))?[)）】]"
)
_AND_SO_ON = re.compile(r"(?i)etc\.?|e\.g\.?|i\.e\.?|others|more|so on|[.…]+|等等?|など|등")
_MAX_MEMBER = 4  # words
_MIN_STATEMENT = 8  # letters


def without(text: str, gone: Dead, dead: Sequence[Dead]) -> str | None:
    """The text without `gone`. `dead` are all its dead names: a list must keep a member that is none."""
    shape, all_dead = masked(text, [gone]), masked(text, [gone, *dead])
    names = [found.span() for found in re.finditer(f"{DEAD}+", shape)]
    if len(names) != 1:
        return None
    splices = _without_bracket(shape) or _without_member(shape, all_dead, names[0][0])
    if not splices and (sentence := units.pointing_sentence(text, [gone])):
        splices = [Splice(*sentence)]
    rest = comparing.spliced(text, splices)
    is_whole = rest.count("**") % 2 == text.count("**") % 2
    return rest if splices and is_whole and not places(rest, gone.words) else None


def without_hook(line: Claim, dead: Sequence[Dead]) -> str | None:
    """An index line keeps its link, or the note behind it would drop out of sight."""
    found = re.fullmatch(r"(\[[^\[\]]*\]\([^()]*\))\s*[—–:-]\s*(.+)", line.text, re.DOTALL)
    is_index = os.path.basename(line.file or "") == INDEX
    return found[1] if found and is_index and units.is_entry(found[2], dead) else None


def _without_bracket(shape: str) -> list[Splice]:
    bracket = _BRACKET.search(shape)
    if bracket is None:
        return []
    before = shape[: bracket.start()]
    # Straight after a title or a subject, a bare name says what the whole claim is about.
    clause = re.split(r"[:：|]", before)[-1]
    ends_statement = _ENDS.match(shape, bracket.end()) and len(clause.split()) > _MAX_MEMBER
    says_something = len(re.findall(r"\w", before)) >= _MIN_STATEMENT
    return [Splice(*bracket.span())] if says_something and (bracket["points"] or ends_statement) else []


def _without_member(shape: str, all_dead: str, at: int) -> list[Splice]:
    if _NEEDS_ALL.search(shape) or units.has_count(shape):
        return []
    for members in (*_lists_of_names(shape), *_lists_of_words(shape)):
        index = next((i for i, (start, end) in enumerate(members) if start <= at < end), None)
        pattern = _DEAD_PHRASE if len(members) > 2 else _DEAD_MEMBER
        if index is None or not pattern.fullmatch(shape, *members[index]):
            continue
        remarked = [bool(re.search(r"[(（]", shape[start:end])) for start, end in members]
        if index == len(members) - 1 and remarked[-1] and not any(remarked[:-1]):
            continue  # the one remark at the end may be about them all
        others = (all_dead[start:end] for start, end in members)
        living = sum(DEAD not in other and not _AND_SO_ON.fullmatch(other) for other in others)
        is_closed = _OPENS.search(shape[: members[0][0]]) and _ENDS.match(shape, members[-1][1])
        is_series = len(members) > 2 and (_ENDS.match(shape, members[-1][1]) or index < len(members) - 1)
        if (is_closed and living) or (is_series and living > 1):
            return _cut(shape, members, index)
    return []


def _lists_of_names(shape: str) -> Iterator[list[tuple[int, int]]]:
    """Names with only joints between them. A conjunction comes before the last."""
    run: list[tuple[int, int]] = []
    is_finished = False
    for member in _MEMBER.finditer(shape):
        joint = _JOINT.fullmatch(shape, run[-1][1], member.start()) if run and not is_finished else None
        if joint is None:
            yield run
            run = []
        run.append(member.span())
        is_finished = bool(joint and _CONJUNCTION.search(joint[0]))
    yield run
    for bracket in re.finditer(r"[(（]([^()（）]+)[)）]", shape):  # a member's remark may be a list too
        for inner in _lists_of_names(bracket[1]):
            yield [(start + bracket.start(1), end + bracket.start(1)) for start, end in inner]


def _lists_of_words(shape: str) -> Iterator[list[tuple[int, int]]]:
    """Short phrases between commas, that fill a bracket, a cell or the rest of a labelled line."""
    for found in _PLAIN_LIST.finditer(shape):
        inner = re.sub(r"\([^()]*\)", lambda remark: "_" * len(remark[0]), found[1].rstrip())
        edges = [0, *(edge for joint in _JOINT.finditer(inner) for edge in joint.span()), len(inner)]
        members = list(zip(edges[::2], edges[1::2], strict=True))
        if all(0 < len(inner[start:end].split()) <= _MAX_MEMBER for start, end in members):
            yield [(start + found.start(1), end + found.start(1)) for start, end in members]


def _cut(shape: str, members: list[tuple[int, int]], index: int) -> list[Splice]:
    """The member and one joint go. The list's last joint stays its last."""
    joints = [Splice(one[1], other[0], shape[one[1] : other[0]]) for one, other in pairwise(members)]
    start, end = members[index]
    cut = Splice(start, joints[0].end) if index == 0 else Splice(joints[index - 1].start, end)
    closing = joints[-1].new
    if len(joints) == 1 or not _CONJUNCTION.search(closing):
        return [cut]
    closing = closing.removeprefix(",") if len(joints) == 2 else closing
    return [cut, joints[-2 if index == len(joints) else -1]._replace(new=closing)]
