"""The judgement that `path-deleted` and `path-renamed` share."""

from msgspec import Struct

from signals import watches
from signals.anchors.mention import Mention, Stance
from signals.anchors.paths import has_extension
from signals.facts.claim import ClaimFacts
from signals.facts.moves import successor
from signals.facts.places import Place, places
from signals.facts.runtime import is_made_at_run_time
from signals.facts.siblings import is_listed_with_real_paths
from signals.facts.usage import candidates, uses
from signals.git.history import Commit
from signals.rules.rule import level_of_loss
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role
from store.records import Level


class LostPath(Struct, frozen=True):
    place: Place
    commit: Commit
    level: Level
    successor: str | None
    strength: float


def lost_paths(facts: ClaimFacts) -> list[LostPath]:
    found = []
    for place in facts.once(places):
        if place.state != "gone" or place.removed_in is None:
            continue
        was_true = facts.is_later(place.removed_in, place.mention)
        if level := _level(facts, place, was_true):
            new = facts.code.once(successor, place.path, place.removed_in)
            facts.watch(watches.name_key(new or place.path))
            if place.path in facts.code.ignores:  # each checkout may have its own, which git cannot show
                if not (new and was_true):
                    continue
                level = "suspect"
            found.append(LostPath(place, place.removed_in, level, new, 0.9 if was_true else 0.6))
    return found


def _level(facts: ClaimFacts, place: Place, was_true: bool) -> Level | None:
    mention, stance = place.mention, facts.stance(place.mention)
    is_file = has_extension(place.tail)
    is_source = extension(place.tail) in SOURCE_EXTENSIONS
    level = level_of_loss(stance & ~Stance.INCIDENTAL if is_source else stance, was_true)
    is_vague = not is_file and not mention.value.endswith("/") and mention.form != "entry"
    if level is None or (is_vague and not place.is_exact and (mention.value[0] == "/" or not was_true)):
        return None  # a route, a branch or "and/or" that happens to spell an old path
    if mention.value.endswith("/") and place.path in facts.code.gone.files:
        return None
    if mention.form == "module" and not (was_true and _is_unspelt(facts, mention)):
        return None
    is_specific = "/" in place.tail or mention.form in ("entry", "link")
    if not (was_true or is_specific or _is_recent(facts, place) or is_listed_with_real_paths(facts, mention)):
        return None
    if is_made_at_run_time(facts, place):
        return "suspect" if was_true else None
    is_word = not is_file and "/" not in place.tail and mention.form != "entry"
    is_doubtful = not place.is_exact and (is_word or (is_vague and mention.form == "prose"))
    is_sample = mention.form == "snippet" and (
        not was_true or "/" not in place.tail or mention.value[0] == "."
    )
    return "suspect" if is_sample or is_doubtful else level


def _is_recent(facts: ClaimFacts, place: Place) -> bool:
    """Whether the path went so shortly before the note was committed that its writer may have seen it."""
    assert place.removed_in is not None
    return facts.written(place.mention).time - place.removed_in.time < 30 * 86_400


def _is_unspelt(facts: ClaimFacts, mention: Mention) -> bool:
    """A dotted name that the code still has is an attribute, or is exported from elsewhere."""
    dotted = mention.value.replace("/", ".")
    facts.watch(*map(watches.word_key, dotted.split(".")))
    product = [path for path in candidates(facts.code, dotted) if role(path) == "code"]
    return next(uses(facts.code, dotted, product), None) is None
