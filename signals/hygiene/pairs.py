"""Pairs the claims that are about one subject, through an index of their rarer words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from signals.hygiene.similar import NEGATIONS, words_of
from signals.text.english import QUALIFIERS, STOP_WORDS, stem
from store.records import Claim

MAX_LENGTH = 400
_RARE = 12  # a word in more claims names no one subject, and following it would cost too much
_SHARED = 0.5  # of the shorter claim's words


def on_one_subject(claims: Sequence[Claim], owners: Mapping[str, object]) -> Iterator[tuple[Claim, Claim]]:
    """Each claim with the likeliest of those before it. Claims of different `owners` (by id) never meet."""
    short = [claim for claim in claims if len(claim.text) <= MAX_LENGTH]
    bags = [{(owners.get(claim.id), word) for word in _words(claim.text)} for claim in short]
    frequency = Counter(chain.from_iterable(bags))
    holders: dict[tuple[object, str], list[int]] = {}
    for position, (claim, bag) in enumerate(zip(short, bags, strict=True)):
        keys = [key for key in bag if frequency[key] <= _RARE]
        met = {other for key in keys for other in holders.get(key, ()) if _may_differ(claim, short[other])}
        near = [
            other
            for other in sorted(met)
            if len(bag & bags[other]) >= _SHARED * min(len(bag), len(bags[other]))
        ]
        if near:
            yield short[max(near, key=lambda other: len(bag & bags[other]) / len(bag | bags[other]))], claim
        for key in keys:
            holders.setdefault(key, []).append(position)


def _words(text: str) -> set[str]:
    return {stem(word) for word in set(words_of(text)) - STOP_WORDS - QUALIFIERS - NEGATIONS}


def _may_differ(claim: Claim, other: Claim) -> bool:
    """The statements of one section were written together, and are alike because they form a list."""
    is_one_section = (claim.file, claim.context) == (other.file, other.context) and len(claim.context) > 1
    return not is_one_section and words_of(claim.text) != words_of(other.text)
