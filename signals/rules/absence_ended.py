"""The rule `absence-ended`."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.facts.claim import ClaimFacts
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.facts.usage import candidates, uses
from signals.git.history import Commit
from signals.rules.rule import Remark, rule, since
from signals.symbols.files import role
from store.records import Level

_AWAITED = re.compile(
    r"(?i)\A\[ \]|\bnot? (?:\w+ ){0,3}yet\b|n['’]t (?:\w+ ){0,2}yet\b|\bto be (?:created|written)|未実装|尚未"
)


@rule("absence-ended")
def absence_ended(facts: ClaimFacts) -> Iterator[Remark]:
    """The note says that something is gone, banned or still to be made, and since then it has appeared."""
    prose = " ".join(facts.reading.claim_parts.prose.split())
    is_awaited = bool(_AWAITED.search(prose))
    for mention, path, commit in (*_new_paths(facts), *_new_names(facts)):
        if is_awaited or Stance.DENIED in facts.stance(mention):
            message = f"{mention.value} was absent when this was written, and appeared{since(commit)}."
            level: Level = "stale" if is_awaited and commit else "suspect"
            yield Remark(level, mention, message, 0.6, commit, evidence=(facts.code.evidence(path),))


def _new_paths(facts: ClaimFacts) -> Iterator[tuple[Mention, str, Commit | None]]:
    code = facts.code
    for place in facts.once(places):
        if place.state == "present" and len(place.paths) == 1 and place.path in code.now.files:
            written = facts.written(place.mention).sha
            later = code.history.changes_after(place.path, written)
            if later and later[0].status == "A" and not code.files_at(written).ending(place.tail):
                yield place.mention, place.path, later[0].commit


def _new_names(facts: ClaimFacts) -> Iterator[tuple[Mention, str, Commit | None]]:
    code = facts.code
    for name in facts.once(names):
        mention, word = name.mention, name.mention.value
        if name.state != "alive" or not is_compound(word):
            continue
        written = facts.written(mention).sha
        paths = [path for path in facts.holders(word) if role(path) == "code"]
        if not paths or not all(code.history.changes_after(path, written) for path in paths):
            continue
        if not facts.stance(mention) & (Stance.DENIED | Stance.PLANNED):
            continue
        then = [path for path in candidates(code, word, written) if role(path) == "code"]
        if next(uses(code, word, then, written), None) is None:
            path = next((home.path for home in code.once(homes, word, tuple(paths))), None)
            if path:
                later = code.history.changes_after(path, written)
                yield mention, path, later[0].commit if len(later) == 1 or later[0].status == "A" else None
