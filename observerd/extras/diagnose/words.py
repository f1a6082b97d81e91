"""Tells, from words alone, whether a text states a fact or bears on its question."""

import re
import unicodedata
from collections.abc import Set
from dataclasses import dataclass

from signals.text.english import QUALIFIERS, STOP_WORDS, stem, word_set

# A version or decimal is one term; so is each character of a script that has no spaces.
_TERM = re.compile(r"\d+(?:\.\d+)+|\d+|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]+")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}(?!\d))")
_DENIAL = re.compile(r"\b(?:no|not|none|never|unknown|cannot)\b|n['’]t\b")
_YES_OR_NO = re.compile(r"\W*(yes|no)\s*(?:[,.;:!—–-]|$)", re.IGNORECASE)
_CHAT = "d don he her his kind likely ll m many me much my no now re shall she them through type us ve yes"
_COMMON = """monday tuesday wednesday thursday friday saturday sunday january february march april may june
july august september october november december true false main default day week month year hour minute"""
_STOP = STOP_WORDS | QUALIFIERS | word_set(_CHAT)

# What an answer turns on, if it has any: code, a path, a flag, a name such as MAX_SIZE, a number.
_EXACT = re.compile(r"[`\d]|\w[_/.]\w|--\w")

_TOKEN = re.compile(r"(?<![\w-])(?:--)?[\w*]++(?:[/:._-]++[\w*]++)*+/?", re.ASCII)
_CODE = re.compile(r"^--|[/_]|[a-z]{2}[:.]\w|[a-z]-?[A-Z]")

NAME = "`"  # starts the term for a whole name, whose parts are terms too
NOT = "¬"  # the term for any word of denial
_MAX_DEPTH = 8
ENOUGH = 2 / 3  # of a fact's own terms
STATED = 2  # the least weight of a text that states the fact


def words(text: str) -> frozenset[str]:
    """The words that carry meaning, without case and endings."""
    plain = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold())
    stems = {stem(word) for word in set(_TERM.findall(plain)) - _STOP}
    return frozenset(stems | {NOT} if _DENIAL.search(plain) else stems)


def code_names(text: str) -> list[str]:
    """Paths, tasks, flags and identifiers. `lint:full` is not `lint`, though it has that word."""
    return [token.strip("*").rstrip("/").lower() for token in _TOKEN.findall(text) if _CODE.search(token)]


def tails(name: str) -> list[str]:
    """The terms for a name, shortest first: notes often give only the end of a path."""
    parts = name.split("/")[-_MAX_DEPTH:]
    return [NAME + "/".join(parts[start:]) for start in reversed(range(len(parts)))]


def terms(text: str) -> frozenset[str]:
    return words(text).union(*map(tails, code_names(text)))


def only_names(found: Set[str]) -> frozenset[str]:
    return frozenset(term for term in found if term.startswith(NAME))


def without_names(text: str, kept: Set[str]) -> str:
    """The text without its names, but for those whose term is `kept`. Numbers in them stay."""

    def shown(token: re.Match[str]) -> str:
        is_other = any(kept.isdisjoint(tails(name)) for name in code_names(token[0]))
        return " ".join(numbers(words(token[0]))) if is_other else token[0]

    return _TOKEN.sub(shown, text)


_VAGUE = terms(_COMMON)


def numbers(found: Set[str]) -> frozenset[str]:
    return frozenset(term for term in found if term[0].isdigit())


@dataclass(frozen=True)
class Fact:
    topic: frozenset[str]  # what is asked
    key: frozenset[str]  # what only the right answer says
    wrong: frozenset[str]  # what only the response says
    denial: bool | None = None  # for a question of yes or no, whether the answer is no

    def stated_by(self, found: Set[str]) -> bool:
        """Most of the key terms are there, and every number among them."""
        hits = self.key & found
        if self.is_reversed_by(found):
            return False
        return bool(hits) and len(hits) >= ENOUGH * len(self.key) and numbers(self.key) <= hits

    def is_reversed_by(self, found: Set[str]) -> bool:
        return self.denial is not None and self.denial != (NOT in found)

    def asked_by(self, found: Set[str]) -> bool:
        """Half of the question's terms are there."""
        return bool(self.topic) and 2 * len(self.topic & found) >= len(self.topic)

    def is_its_question(self, found: Set[str]) -> bool:
        """The text asks this and little else, without giving the answer away."""
        shared = len(self.topic & found)
        gives_away = self.stated_by(found) and not self.key <= self.topic
        return shared >= max(1, 0.75 * len(self.topic), len(found) / 3) and not gives_away

    def may_be_in(self, text: str) -> bool:
        """A fast test that spares most texts the splitting into terms."""
        lower, key = text.casefold(), (term.removeprefix(NAME) for term in self.key)
        # A stem may end in letters that its word lacks: "policy" becomes "polici".
        return any((term[-3:] if term.isdigit() else term.rstrip("eily")) in lower for term in key)

    @property
    def distinctive(self) -> bool:
        """Whether the key says enough alone: `pnpm` does, while `5` or `Tuesday` could answer anything."""
        return any(len(term) > 1 + term.isdigit() or not term.isascii() for term in self.key - _VAGUE)

    def weight(self, found: Set[str]) -> float:
        """How far a text with these terms bears on the fact; 0 if not at all."""
        on_topic = len(self.topic & found) / max(len(self.topic), 1)
        if self.stated_by(found) and (on_topic or (self.distinctive and self.key <= found)):
            return STATED + on_topic
        if self.asked_by(found) or (on_topic and found & (self.key | self.wrong)):
            return on_topic + len(self.key & found) / max(len(self.key), 1)
        return 0


def fact_of(question: str, expected: str, response: str | None) -> Fact:
    asked, right, given = (words(text) - {NOT} for text in (question, expected, response or ""))
    wrong = only_names(terms(response or "") - terms(f"{expected} {question}")) or given - right - asked
    is_yes_or_no = bool(_YES_OR_NO.match(expected))
    if not is_yes_or_no and (names := _own_names(expected, terms(f"{question} {response or ''}"))):
        return Fact(asked or right, names | numbers(right - asked - given), wrong)
    if is_yes_or_no or right <= asked:
        # The answer has no words of its own: it picks among the question's, or denies them.
        is_choice = " or " in question and not is_yes_or_no
        denial = None if is_choice else NOT in words(expected)
        return Fact(asked, (right - given or right) if is_choice else asked, given - right, denial)
    # What the wrong response also says is not what memory lost.
    key = right - asked - given or right - asked
    if exact := key & words(" ".join(word for word in expected.split() if _EXACT.search(word))):
        key = exact | key & _VAGUE
    return Fact(topic=asked or right, key=key, wrong=wrong)


def _own_names(expected: str, others: Set[str]) -> frozenset[str]:
    """For each name of the answer, the shortest ending that the question and the response lack."""
    unshared = ([tail for tail in tails(name) if tail not in others] for name in code_names(expected))
    return frozenset(endings[0] for endings in unshared if endings)
