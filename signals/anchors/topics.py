"""The telling words of a claim, a commit subject or a file name, in one spelling."""

import re
from functools import cache

from signals.text.english import QUALIFIERS, STOP_WORDS, stem, word_set

_PART = re.compile(r"[A-Za-z][a-z]{2,20}|[A-Z]{3,12}(?![a-z])")
_COMMON = word_set(
    """while may each every per more most other same such own new old two first last over under between off
    add fix feat chore docs doc test refactor update change remove merge pull request branch make run get set
    file code src lib main index support improve implement create build work bump version deps release master
    instead see like etc"""
)


def topics(text: str) -> frozenset[str]:
    return frozenset(stem(word.lower()) for word in _PART.findall(text)) - _common_stems()


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(map(stem, STOP_WORDS | QUALIFIERS | _COMMON))
