"""Stems and stop words, for comparing texts by their words."""

from functools import lru_cache

_MAX_WORD = 40  # anything longer is a hash or a name


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Leaving these out never changes what a statement says.
FILLER = word_set(
    """a an the is are was were be been do does did to of in on at by with as and that this it its their very
    really also just please s"""
)
# These do not tell what a text is about.
STOP_WORDS = FILLER | word_set(
    """or but if so for from into these those we you i our your they have has had will would can should must
    always use uses using used here there then than when because only t"""
)
# Nor do these, but two statements that differ in one of them may be two facts.
QUALIFIERS = word_set(
    """about after all any before being both could how need never not one out via what where which who why"""
)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Of a word in lower case."""
    if len(word) > _MAX_WORD or not word.isalpha():
        return word
    import snowballstemmer

    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer has state: threads share none
