"""Finds texts of which one plainly denies the other, without comparing all pairs."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse

from signals.text.english import FILLER, word_set

MAX_LENGTH = 200  # a longer text has reasons and conditions that words alone cannot weigh
_MAX_RIVALS = 5

_NOT = frozenset({"not", "never"})
_SPELLINGS_OF_NOT = re.compile(r"(?:\bca|\bwo)?n['’]t\b|\bcannot\b|\bno longer\b")
_PAST = word_set("was were did had")
# "As" and "for" stay, since they start a purpose.
_IGNORED = FILLER - {"as"} | word_set("always must should can will we you anymore now still")
_PURPOSE = frozenset({"for", "as"})
_TOKEN = re.compile(r"`[^`]+`|[\w@]+(?:[./:-]\w+)*[+#]*|--?\w[\w-]*|[,;?]")
_BREAKS = frozenset(",;")
_NOT_OR_BREAK = _NOT | _BREAKS

Words = tuple[str, ...]


def denials(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of a text that says something, and of one that denies it.

    "Does not use Redis" denies "uses Redis for caching", but not the other way round.
    """
    denied: dict[Words, list[int]] = {}
    affirmed: list[tuple[Words, int]] = []
    for position, text in enumerate(texts):
        for words, holds in _statements(text) if len(text) <= MAX_LENGTH else ():
            if holds:
                affirmed.append((words, position))
            elif len(words) > 1:
                denied.setdefault(words, []).append(position)
    for words, position in affirmed if denied else ():
        for general in {words, words[: _purpose_start(words)]}:
            rivals = denied.get(general, [])[:_MAX_RIVALS]
            yield from ((position, rival) for rival in rivals if rival != position)


def _statements(text: str) -> Iterator[tuple[Words, bool]]:
    """What the text says, and whether it says that this holds."""
    text = text.casefold()
    may_be_respelt = "n'" in text or "n’" in text or "cannot" in text or "no longer" in text
    tokens = _TOKEN.findall(_SPELLINGS_OF_NOT.sub(" not", text) if may_be_respelt else text)
    if "?" in tokens or not _PAST.isdisjoint(tokens):
        return
    words = tuple(map(_plain, filterfalse(_IGNORED.__contains__, tokens)))
    if _NOT.isdisjoint(words):
        yield _bare(words), True
        return
    negations = [at for at, word in enumerate(words) if word in _NOT]
    if len(negations) == 1:
        yield from _with_one_negation(words, negations[0])


def _with_one_negation(words: Words, at: int) -> Iterator[tuple[Words, bool]]:
    breaks = [place for place, word in enumerate(words) if word in _BREAKS]
    if len(breaks) == 1:
        first, second = words[: breaks[0]], words[breaks[0] + 1 :]
        if _bare(first)[:1] == _bare(second)[:1]:  # "doesn't use Postgres, uses MySQL"
            yield from ((_bare(clause), _NOT.isdisjoint(clause)) for clause in (first, second))
            return
    head, tail = _bare(words[:at]), _bare(words[at:])
    choice, other = _purpose_start(head), _purpose_start(tail)
    follows_break = breaks == [at - 1]
    if choice > 1 and other == 1 and (follows_break or tail[1:]):
        # "Use npm, never pnpm", or "prefers tabs not spaces for Go": the second takes the place of the first.
        purpose = head[choice:] + tail[1:]
        yield (*head[:choice], *purpose), True
        yield (*head[: choice - 1], tail[0], *purpose), False
    if not follows_break:
        yield head + tail, False


def _purpose_start(words: Words) -> int:
    return next((at for at, word in enumerate(words) if word in _PURPOSE), len(words))


def _bare(words: Words) -> Words:
    return tuple(filterfalse(_NOT_OR_BREAK.__contains__, words))


@lru_cache(maxsize=50_000)
def _plain(token: str) -> str:
    """A verb loses its "s" when it is denied."""
    word = token.strip("`")
    if word in ("has", "have"):
        return "have"
    if not word.isalpha() or len(word) <= 2 or word in _NOT:
        return word
    root = re.sub("(?:ies|es|s|e|y)$", "", word)
    return f"{root}e" if root in _NOT else root  # "notes" denies nothing
