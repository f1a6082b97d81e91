"""The telling words of a claim, a commit subject or a file name, in one spelling."""

import re
from functools import lru_cache

from signals.symbols.files import words

_PART = re.compile(r"[A-Za-z][a-z]{2,20}|[A-Z]{3,12}(?![a-z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ed|es|(?<!s)s|e)$")
_COMMON = words(
    """the and for with from into that this these those then than when where which while what how why who not
    are was were has have had been being does can may must should will would could all any each every both per
    via its our your their you only also just more most other same such own new old one two first last before
    after over under about between out off use using used add fix feat chore docs doc test refactor update
    change remove merge pull request branch make run get set file code src lib main index support improve
    implement create build need work bump version deps release master instead never always see like etc"""
)


def topics(text: str) -> frozenset[str]:
    return frozenset(map(_stem, _PART.findall(text))) - _COMMON_STEMS


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    word = word.lower()
    return _ENDING.sub("", word[:-3] + "y" if word.endswith("ies") else word)


_COMMON_STEMS = frozenset(map(_stem, _COMMON))
