"""The rule `path-renamed`."""

import posixpath
from collections.abc import Iterator

from signals.facts.claim import ClaimFacts
from signals.facts.places import Place
from signals.rules.lost_paths import lost_paths
from signals.rules.rule import Remark, cite, rule
from signals.text.spelling import as_in


@rule("path-renamed")
def path_renamed(facts: ClaimFacts) -> Iterator[Remark]:
    """The note names a file or folder by a path that it no longer has."""
    for lost in facts.once(lost_paths):
        if (new := lost.successor) is not None:
            place = lost.place
            is_split = place.path in facts.code.gone.files and new not in facts.code.now.files
            verb = f"was split into {new}/" if is_split else f"was renamed to {new}"
            spelling = _respelt(facts, place, new)
            yield Remark(
                lost.level,
                place.mention,
                f"{place.path} {verb} in {cite(lost.commit)}.",
                lost.strength + 0.05,
                lost.commit,
                facts.replaced(place.mention, spelling + "/" * is_split) if spelling else None,
                (facts.code.evidence(new),),
            )


def _respelt(facts: ClaimFacts, place: Place, new: str) -> str | None:
    """The new path, written from the same folder and in the same style as the old one."""
    mention = place.mention
    written = facts.claim.text[mention.start : mention.end]
    core = written.rstrip("/").removeprefix(f"{facts.code.repo.root}/").lstrip("@/").removeprefix("./")
    if written != mention.value or any(character.isspace() for character in new):
        return None  # one of several choices in braces, or escaped
    own = as_in(place.path, core)
    if core.startswith("../") or (mention.form == "link" and place.path != own):
        base = posixpath.dirname(facts.note_path or "")
        return written.replace(core, posixpath.relpath(f"/{new}", f"/{base}"))
    if not place.path.endswith(own):
        return None
    base = place.path.removesuffix(own)
    inner = new.removeprefix(base)
    if mention.form == "entry" and not new.startswith(base):
        return None  # it belongs on another branch of the tree
    before, _, after = written.rpartition(core)
    return before + inner + after
