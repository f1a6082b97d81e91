"""Tells by their words whether a text says what another already does."""

import re
from collections import Counter
from collections.abc import Iterable

from signals.text.english import STOP_WORDS, stem

# The share of a text's words that one statement of a note must have, to make it an echo.
ECHO = 0.85

_WORD = re.compile(r"[^\W_]++")
_EMPTY = STOP_WORDS | {"run"}
_NEGATION = re.compile(r"(?i)\b(?:never|not|no|avoid|without)\b|n['’]t\b")


def words(text: str) -> list[str]:
    """Those that carry meaning, in lower case."""
    return [word for word in _WORD.findall(text.casefold()) if word not in _EMPTY]


def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(_NEGATION.sub(" ", text)))


def negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _denied(text: str) -> frozenset[str]:
    """What directly follows each negation: in "use a, not b", it is b."""
    return frozenset(stem(word) for rest in _NEGATION.split(text)[1:] for word in words(rest[:60])[:1])


class Statements:
    """The statements of some notes, indexed by their words."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        self._holding: dict[str, list[int]] = {}
        for index, text in enumerate(self.texts):
            for word in stems(text):
                self._holding.setdefault(word, []).append(index)

    def state(self, text: str, share: float) -> bool:
        """Whether one of them has this share of the text's words, and does not say the opposite."""
        wanted = stems(text)
        if len(wanted & self._holding.keys()) < share * len(wanted):
            return False
        shared = Counter(index for word in wanted for index in self._holding.get(word, ()))
        return any(
            count >= share * len(wanted) and _agree(text, self.texts[index])
            for index, count in shared.items()
        )

    def nearest(self, text: str, limit: int) -> list[int]:
        """The positions of those that share the rarest words with the text."""
        scores: dict[int, float] = {}
        for word in sorted(stems(text)):
            holders = self._holding.get(word, ())
            for index in holders:
                scores[index] = scores.get(index, 0) + 1 / len(holders)
        return sorted(scores, key=lambda index: -scores[index])[:limit]


def _agree(text: str, other: str) -> bool:
    mine, theirs = _denied(text), _denied(other) & stems(text)
    numbers = set(re.findall(r"\d++", text)) <= set(re.findall(r"\d++", other))
    return numbers and (bool(mine & theirs) or not (theirs or mine & stems(other)))


def opposite(text: str, other: str) -> bool:
    """The same words with something else denied, or "a, not b" against the same with b alone."""
    if stems(text) == stems(other):
        return not _agree(text, other)
    return _displaces(text, other) or _displaces(other, text)


def _displaces(choice: str, plain: str) -> bool:
    if negative(plain) or len(denied := _denied(choice)) != 1:
        return False
    chosen = stems(_NEGATION.split(choice)[0]) - stems(plain)
    return len(chosen) == 1 and denied <= stems(plain) and stems(choice) - chosen == stems(plain)


def paragraphs(note: str) -> list[str]:
    """A note's list items and paragraphs: a rough split, which needs no Markdown parser."""
    return [part for part in re.split(r"\n(?=[ \t]{0,12}(?:[-*+#|>\r\n]|\d{1,3}\.))", note) if part.strip()]
