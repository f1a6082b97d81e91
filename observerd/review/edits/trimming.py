"""Takes one false thing out of a statement that says several: a member of a list, an aside or a clause."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from signals.text import comparing
from signals.text.comparing import Splice

_OPAQUE = re.compile(r"`[^`\r\n]{1,500}`|\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{0,200}\]\([^()\s]{0,500}\)")
_HIDDEN = "\0"
_MEMBER = re.compile(rf"(\*\*|)(?P<name>{_HIDDEN}++|[\w@.](?:[\w@/+-]|\.(?=\w))*+)\1(?: \([^()]{{1,80}}\))?")
_JOINT = re.compile(r",?\s+(?P<word>and|or|&)\s+|,\s+|\s[/+]\s")
_ENDS = re.compile(r"\**(?:[.;:!)]|\s*\||\s[—–-]\s|\s*$)")
_GOES_ON = re.compile(r"\s+(?:before|after|for|first|when|if|with|in|to|at|on|by|from|as)\b")
_VERB = re.compile(r"\s+(are|have)\b")
_SINGULAR = {"are": "is", "have": "has"}
_NEEDS_BOTH = re.compile(r"(?i)\b(?:between|both|either|neither|two|2|together|same|sync|each other)\b")
_COUNTS = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2))
_ASIDE = re.compile(r"\s++\(([^()]*+)\)")
_LEANS_BACK = re.compile(r"(?i)(?:it|its|they|their|this|that|these|those|then|otherwise|so|else|but)\b")
_SETS_UP = re.compile(r"(?:\$ )?(?:cd|pushd|source|export|test|[.\[])\s")


class Trim(NamedTuple):
    cut: Splice
    left: str  # the statement without the cut, and with its grammar mended


def trim(statement: str, subject: str) -> Trim | None:
    """The least that can go for the statement to stop naming the subject; None if all of it must."""
    places = comparing.mentions(statement, subject)
    if len(places) != 1:
        return None
    place, masked = Splice(*places[0]), _masked(statement)
    found = (way(statement, masked, place) for way in (_member, _aside, _clause))
    return next((one for one in found if one and one.left.count("**") % 2 == statement.count("**") % 2), None)


def trim_member(statement: str, place: Splice) -> Trim | None:
    """The statement without the member of a list that stands at `place`."""
    return _member(statement, _masked(statement), place)


def trim_heading(heading: str, subject: str) -> Trim | None:
    """A heading holds its section together, so even an aside that is only a name is worth cutting."""
    for aside in _ASIDE.finditer(_masked(heading)):
        rest = _without(heading, Splice(*aside.span()))
        if comparing.mentions(heading, subject) and not comparing.mentions(rest.left, subject):
            return rest
    return trim(heading, subject)


def trim_command(line: str, subject: str) -> Trim | None:
    """One command of `a && b`, if the others can do without it."""
    code = re.split(r"\s+#", line)[0]
    if re.search(r"[\"'`(){}|;\\]", code):
        return None
    steps = _between(code, re.compile(r"\s+&&\s+"))
    false = [i for i, step in enumerate(steps) if comparing.mentions(code[step.start : step.end], subject)]
    work = [i for i, step in enumerate(steps) if not _SETS_UP.match(code, step.start)]
    if (
        len(false) != 1
        or false[0] not in work
        or len(work) < 2
        or comparing.mentions(line[len(code) :], subject)
    ):
        return None
    cut = _with_joint(steps, false[0])
    return _without(line, cut._replace(start=max(cut.start, 2 * line.startswith("$ "))))


def _masked(text: str) -> str:
    """Punctuation inside code and links means nothing to the sentence."""
    return _OPAQUE.sub(lambda found: _HIDDEN * len(found[0]), text)


def _holds(outer: tuple[int, int], place: Splice) -> bool:
    return outer[0] <= place.start and place.end <= outer[1]


def _between(text: str, joint: re.Pattern[str]) -> list[Splice]:
    edges = [0, *(edge for found in joint.finditer(text) for edge in found.span()), len(text)]
    return list(map(Splice, edges[::2], edges[1::2]))


def _with_joint(parts: list[Splice], index: int) -> Splice:
    """A part with what joins it to the one before; for the first, to the one after."""
    if index == 0:
        return Splice(parts[0].start, parts[1].start)
    return Splice(parts[index - 1].end, parts[index].end)


def _without(text: str, cut: Splice, *mends: Splice) -> Trim:
    return Trim(cut, comparing.spliced(text, [cut, *mends]))


def _runs(masked: str) -> Iterator[list[re.Match[str]]]:
    """Each series of names with only commas between them, and perhaps an "and" before the last."""
    run: list[re.Match[str]] = []
    closed = False
    for member in _MEMBER.finditer(masked):
        if member[0] in ("and", "or"):
            continue
        joint = _JOINT.fullmatch(masked, run[-1].end(), member.start()) if run and not closed else None
        if not joint or (_HIDDEN in run[-1]["name"]) != (_HIDDEN in member["name"]):
            yield run
            run, joint = [], None
        run.append(member)
        closed = bool(joint and joint["word"])
    yield run


def _member(text: str, masked: str, place: Splice) -> Trim | None:
    run = next((run for run in _runs(masked) if any(_holds(one.span("name"), place) for one in run)), [])
    if len(run) < 2:
        return None
    index = next(i for i, member in enumerate(run) if _holds(member.span(), place))
    members = [Splice(*member.span()) for member in run]
    joints = [Splice(one.end, other.start, text[one.end : other.start]) for one, other in pairwise(members)]
    if not _is_list(text, masked, run, index, joints[-1].new):
        return None
    cut, mends, last = _with_joint(members, index), [], joints[-1].new
    if len(run) == 2:
        verb = _VERB.match(text, members[-1].end)
        mends += [Splice(*verb.span(1), _SINGULAR[verb[1]])] if verb else []
    else:
        mends += _recount(masked[: members[0].start], len(run))
        closing = last.removeprefix(",") if len(run) == 3 and last[1:].strip() else last
        mends.append(joints[-2 if index == len(run) - 1 else -1]._replace(new=closing))
    return _without(text, cut, *mends)


def _is_list(text: str, masked: str, run: list[re.Match[str]], index: int, last_joint: str) -> bool:
    """Names side by side may also be the end of one clause and the start of the next."""
    before, end = masked[: run[0].start()], run[-1].end()
    ends = bool(_ENDS.match(masked, end))
    opens = before.rstrip("* \t\r\n")[-1:] in ":(|—–"
    names = [text[slice(*member.span("name"))] for member in run]
    if not all(re.search(r"[`\[]|\w[/.]", name) for name in names):  # a plain word may be half of a name
        return ends and (opens or (len(run) > 2 and index > 0)) and not _NEEDS_BOTH.search(masked)
    if len(run) > 2:  # in "`a`, `b`, `c` trait, …" the last word is part of the member
        return index < len(run) - 1 or last_joint.strip() != "," or not re.match(r" \w+[,.]", masked[end:])
    alike = len({bool(re.search(r"/|\.\w{1,4}\W*$", name)) for name in names}) == 1
    joined = last_joint.strip() != "," and (_GOES_ON.match(masked, end) or _VERB.match(masked, end))
    return alike and bool(ends or joined) and not _NEEDS_BOTH.search(masked)


def _recount(lead: str, count: int) -> list[Splice]:
    """The number in "three modules: a, b and c" goes down with the list."""
    fewer = {str(count): str(count - 1), _COUNTS.get(count, ""): _COUNTS.get(count - 1, "")}
    for found in re.finditer(r"(?<![\w.])(\w+)(?=(?: [\w-]+)? \w+s\b)", lead):
        if new := fewer.get(found[1].lower()):
            return [Splice(*found.span(), new.capitalize() if found[1].istitle() else new)]
    return []


def _aside(text: str, masked: str, place: Splice) -> Trim | None:
    """Not one that is a bare name: the sentence around it is then about the very thing."""
    aside = next((aside for aside in _ASIDE.finditer(masked) if _holds(aside.span(1), place)), None)
    if aside is None:
        return None
    start, end = aside.span(1)
    inside = text[start:end], aside[1], Splice(place.start - start, place.end - start)
    if within := _member(*inside) or _clause(*inside):
        cut = Splice(start + within.cut.start, start + within.cut.end)
        return Trim(cut, text[:start] + within.left + text[end:])
    says_more = re.search(r"\w", masked[start : place.start] + masked[place.end : end])
    return _without(text, Splice(*aside.span())) if says_more and masked[:start].count(" ") > 1 else None


def _clause(text: str, masked: str, place: Splice) -> Trim | None:
    flat = _ASIDE.sub(lambda aside: _HIDDEN * len(aside[0]), masked).rstrip(".!")
    clauses = _between(flat, re.compile(r";\s+"))
    index = next((i for i, clause in enumerate(clauses) if _holds(clause[:2], place)), None)
    if index is None or len(clauses) < 2 or "|" in masked:
        return None
    if index + 1 < len(clauses) and _LEANS_BACK.match(text, clauses[index + 1].start):
        return None
    cut = _with_joint(clauses, index)
    opening = re.compile(r"[a-z]+(?=[ ,:])").match(text, cut.end)
    if index == 0 and opening and (text[0].isupper() or (text[0] == "`" and text[-1] == ".")):
        return _without(text, cut, Splice(*opening.span(), opening[0].capitalize()))
    return _without(text, cut)
