"""Finds texts that say the same thing, without comparing all pairs."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from signals.text.english import FILLER, word_set
from signals.text.spelling import composed

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
NEGATIONS = word_set("not no never cannot without avoid dont doesnt isnt 不 没 别 勿 禁")
_WORD = re.compile(r"\w+(?:[./-]\w+)*[+#]*")
_CONTRACTED = re.compile(r"n['’]t\b")
_NAME = re.compile(r"`([^`]+)`|(?<=[\w,] )([A-Z][\w-]+)")
_LITERAL = re.compile(r"[\d_./]")
_ORDERING = frozenset({"over", "than", "before", "after", "instead", "from", "not"})
# A word in at most this many texts is a key by itself; a commoner one, only with a second word.
_RARE = 24
_PARTNERS = 3
_COMPARED = 8


class Copy(NamedTuple):
    original: int
    similarity: float
    adds_nothing: bool  # each of its words that matters is in the original

    @property
    def likeness(self) -> str:
        return f"{self.similarity:.0%} of their words are the same"


def words_of(text: str) -> list[str]:
    """Lower-case words in order; a Chinese, Japanese or Korean character is a word."""
    text = composed(text)
    if not text.isascii() and max(text) >= CJK[0]:
        text = re.sub(f"[{CJK}]", r" \g<0> ", text)
    return _WORD.findall(_CONTRACTED.sub(" not", text.casefold()))


def content(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in FILLER]


def copies(texts: Sequence[str], threshold: float) -> dict[int, Copy]:
    """By position, each text that repeats an earlier one: that share of their words is common to both.

    Two such texts must share one of their few rarest words, so only those are indexed. A key keeps its
    latest `_RARE` texts, and a text is compared with the few that share most keys with it. That makes the
    work linear even where all texts are alike.
    """
    bags = [frozenset(words_of(text)) for text in texts]
    frequency = Counter(chain.from_iterable(bags))
    rank = {word: place for place, word in enumerate(sorted(frequency, key=lambda w: (frequency[w], w)))}
    holders: dict[Hashable, list[int]] = {}
    found: dict[int, Copy] = {}
    for position, bag in enumerate(bags):
        keys = list(_keys(sorted(bag, key=rank.__getitem__), frequency, threshold))
        shared = Counter(chain.from_iterable(filter(None, map(holders.get, keys))))
        likeliest = sorted(shared, key=shared.__getitem__, reverse=True)[:_COMPARED]
        for other in (*holders.get(bag, ()), *likeliest):
            common = len(bag & bags[other])
            similarity = common / (len(bag) + len(bags[other]) - common)
            if similarity >= threshold and _agree(texts[other], texts[position], bags[other], bag):
                found[position] = Copy(other, similarity, bag - FILLER <= bags[other])
                break
        else:
            for key in (*keys, bag) if bag else ():
                held = holders.setdefault(key, [])
                held.append(position)
                del held[:-_RARE]
    return found


def _keys(rarest_first: list[str], frequency: Counter[str], threshold: float) -> Iterator[Hashable]:
    size = len(rarest_first)
    for place, word in enumerate(rarest_first[: size - math.ceil(threshold * size - 1e-9) + 1]):
        if frequency[word] > _RARE:
            yield from ((word, partner) for partner in rarest_first[place + 1 : place + 1 + _PARTNERS])
        elif frequency[word] > 1:
            yield word


def _agree(first: str, second: str, first_bag: frozenset[str], second_bag: frozenset[str]) -> bool:
    """Texts that differ in a number, a name, a negation or which thing comes first are two facts."""
    only_first, only_second = first_bag - second_bag, second_bag - first_bag
    if bool(first_bag & NEGATIONS) != bool(second_bag & NEGATIONS):
        return False
    if only_first and only_second and _has_name(first, only_first) and _has_name(second, only_second):
        return False
    if not only_first and not only_second and first_bag & _ORDERING:
        return content(words_of(first)) == content(words_of(second))
    return True


def _has_name(text: str, words: frozenset[str]) -> bool:
    if any(map(_LITERAL.search, words)):
        return True
    return not words.isdisjoint(words_of(" ".join(code or name for code, name in _NAME.findall(text))))
