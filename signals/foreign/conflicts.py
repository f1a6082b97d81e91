"""Finds entries that cannot both be true. Each is filed under a few keys, so that no pairs are compared."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from signals.foreign.entries import Entry
from signals.hygiene.similar import NEGATIONS, content, words_of
from signals.text.denials import denials
from signals.text.english import stem

_OPPOSITES = {
    "dislike": "like",
    "hate": "like",
    "disabled": "enabled",
    "off": "enabled",
    "false": "true",
    "forbidden": "allowed",
    "optional": "required",
    "single": "married",
    "inactive": "active",
    "unsupported": "supported",
    "unavailable": "available",
}
_SYNONYMS = {"love": "like", "enjoy": "like"}
_EMPHASIS = frozenset({"always", "longer", "anymore", "now", "still", "currently", "can", "ca"})
_VALUE = r"(?P<value>[\w.:/+#@-]+(?: [A-Z][\w.]*| v?\d[\w.]*){0,3})"
# Frames that have room for one value. People like, own and use many things, so those verbs are not here.
# Before each stands what a text that fits it has in lower case, which is far quicker to look for.
_ONE_VALUE = [
    (re.compile(hint), re.compile(frame.replace("VALUE", _VALUE)))
    for hint, frame in (
        (
            "live|work|born|married|hosted|deployed",
            r"\b(?i:lives? in|works? (?:at|for)|born (?:in|on)|married to"
            r"|(?:hosted|deployed) on) (?=[A-Z\d])VALUE",
        ),
        (
            " is ",
            r"(?i:\b(?:favou?rite|preferred|default|primary|current)\b[\w ]{1,40}?"
            r"|\b(?:name|time ?zone|email|address|birthday|deadline|build tool|package manager)) is VALUE",
        ),
        ("work", r"\b(?i:works? as an?) VALUE"),
        (" is ", r"(?:\b[Tt]he|\b[Oo]ur|['’]s) [\w ]{1,40}? is (?=[A-Z])VALUE"),
        (r" v?\d", r"(?:\b(?i:is|are|has|set to|port|version|after)| =|:) (?=v?\d)VALUE"),
        ("use|prefer", r"\b(?i:uses?|prefers?) VALUE(?= (?:for|as) \w)"),
        ("use|prefer", r"\b(?i:prefers?|uses?) (?P<value>(?i:dark|light|tabs|spaces|metric|imperial))\b"),
        ("prefer", r"\b(?i:prefers?) (?P<value>\w+ (?:over|to) \w+)"),
    )
]
_PEOPLE = frozenset({"user", "self", "me", "i", "assistant", "agent"})
_MANY_VALUED = frozenset({"likes", "loves", "enjoys", "has", "owns", "knows", "wants", "visited"})
_PLURAL = re.compile(r"(?i)(?<![sui])(?<!preference)(?<!setting)s$")
_MOVED = re.compile(r"\b(?i:(?:moved|relocated) to|(?:is )?(?:living|located|based) in|resides in)(?= [A-Z])")
_SWITCHED_ON = re.compile(r"\bis (?:turned )?on\.?$")
_MAX_STATEMENT = 400
# A list of readings or events under one wording is a log, not a disagreement.
_MAX_VALUES = 5


class Conflict(NamedTuple):
    rule: str
    other: int


def conflicts(entries: Sequence[Entry]) -> dict[int, Conflict]:
    """By position, each entry that disagrees with another, and the best supported of those others."""
    filed: dict[tuple[str, Hashable], dict[Hashable, list[int]]] = {}
    for position, entry in enumerate(entries):
        for rule, key, value in _stances(entry):
            filed.setdefault((rule, key), {}).setdefault(value, []).append(position)
    found: dict[int, Conflict] = {}
    for (rule, _), sides in filed.items():
        if not 1 < len(sides) <= _MAX_VALUES:
            continue
        leaders = {value: max(side, key=lambda at: support(entries[at])) for value, side in sides.items()}
        for value, side in sides.items():
            rivals = [at for other, at in leaders.items() if not _compatible(value, other)]
            for position in side if rivals else ():
                if position not in found or rule == "subject-conflict":
                    found[position] = Conflict(rule, max(rivals, key=lambda at: support(entries[at])))
    for pair in denials([entry.text for entry in entries]):
        for position, rival in (pair, pair[::-1]):
            found.setdefault(position, Conflict("entry-conflict", rival))
    return found


def support(entry: Entry) -> tuple[int, float]:
    """The more often, then the more lately, an entry was affirmed, the likelier it is the one to keep."""
    return entry.confirmations, entry.affirmed or 0


def _compatible(one: Hashable, other: Hashable) -> bool:
    """A statement agrees with one that only adds detail to it."""
    if isinstance(one, frozenset) and isinstance(other, frozenset):
        return (one <= other or other <= one) and (one ^ other).isdisjoint(NEGATIONS)
    return one == other


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in content(words_of(text)) if word not in _EMPHASIS]


def _stem(word: str) -> str:
    """The past keeps its ending, since "lived in" does not contradict "lives in"."""
    return word if word.endswith("ed") or word in NEGATIONS else stem(word)


@cache
def _stemmed_tables() -> list[dict[str, str]]:
    return [{_stem(word): _stem(other) for word, other in table.items()} for table in (_OPPOSITES, _SYNONYMS)]


def _stances(entry: Entry) -> Iterator[tuple[str, Hashable, Hashable]]:
    """The questions that an entry answers, each with its answer."""
    stems = _stems(_SWITCHED_ON.sub("is enabled", entry.text))
    if entry.subject and (question := _question(_stems(entry.subject.replace("_", " ")), entry)):
        yield "subject-conflict", question, frozenset(stems)
    if len(entry.text) > _MAX_STATEMENT:
        return
    opposites, synonyms = _stemmed_tables()
    denied = sum(word in NEGATIONS or word in opposites for word in stems) % 2
    gist = tuple(opposites.get(word) or synonyms.get(word, word) for word in stems if word not in NEGATIONS)
    if len(gist) > 1:
        yield "entry-conflict", gist, denied
    if denied:
        return
    text = _MOVED.sub("lives in", " ".join(entry.text.split()))
    lowered = text.lower()
    for number, (hint, frame) in enumerate(_ONE_VALUE):
        if found := hint.search(lowered) and frame.search(text):
            rest = text[: found.start("value")] + " " + text[found.end("value") :]
            value = _stems(found["value"])
            if found["value"].split()[1:2] in (["over"], ["to"]):
                yield "entry-conflict", (*sorted(value), *_stems(rest)), tuple(value)
            else:
                yield "entry-conflict", (number, *_stems(rest)), frozenset(value)


def _question(subject: list[str], entry: Entry) -> tuple[str, ...] | None:
    """A subject such as "diet" has one answer. Of one that acts, such as "Alice", each verb has its own."""
    if _PEOPLE.issuperset(subject):
        return None
    words = [word for word in words_of(entry.text) if word not in ("the", "our")]
    if _stems(" ".join(words[: len(subject)])) != subject or len(words) == len(subject):
        # Under "pets", "has a dog" and "has a cat" are a list.
        is_list = _PLURAL.search(entry.subject) and not _MANY_VALUED.isdisjoint(words[:2])
        return None if is_list else tuple(subject)
    verb = words[len(subject)]
    if verb == "s":  # "Alice's birthday"
        return (*subject, *words[len(subject) + 1 : len(subject) + 2])
    return None if verb in _MANY_VALUED else (*subject, verb)
