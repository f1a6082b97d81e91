"""The rule `path-missing`."""

import posixpath
from collections.abc import Iterator

from signals import watches
from signals.anchors.paths import has_extension, is_placeholder
from signals.facts.inquiry import Inquiry
from signals.facts.listing import stem
from signals.facts.places import Place, places
from signals.facts.runtime import is_made_at_run_time
from signals.facts.siblings import OPENING, is_among_real_paths
from signals.rules.rule import Remark, rule
from signals.symbols.files import PROSE_EXTENSIONS, SOURCE_EXTENSIONS, extension
from store.records import Level


@rule("path-missing")
def path_missing(inquiry: Inquiry) -> Iterator[Remark]:
    """The note names a path that is not there, is not ignored, and is in no commit."""
    code = inquiry.code
    for place in inquiry.once(places):
        if place.state != "missing" or not _is_meant_literally(inquiry, place):
            continue
        if any(path in code.ignores for path in place.paths) or is_made_at_run_time(inquiry, place):
            continue
        namesakes = [p for p in code.now.alike(place.tail) if extension(p) == extension(place.tail)]
        hint = f" There is {namesakes[0]}." if len(namesakes) == 1 else ""
        message = f"{place.tail} does not exist, and no commit ever had it.{hint}"
        evidence = tuple(code.evidence(path) for path in namesakes[:3] or place.paths[:1])
        yield Remark(_level(inquiry, place), place.mention, message, 0.35, evidence=evidence)


def _is_meant_literally(inquiry: Inquiry, place: Place) -> bool:
    mention = place.mention
    if mention.form == "snippet" or is_placeholder(place.tail) or "[" in place.tail:
        return False
    is_folder = mention.value.endswith("/") and mention.form != "prose"
    is_file = has_extension(place.tail) and (mention.form != "prose" or "/" in place.tail)
    return (is_folder or is_file) and not inquiry.stance(mention)


def _level(inquiry: Inquiry, place: Place) -> Level | None:
    """Stale takes a second observation: the note is known to describe the very folder that lacks the path."""
    mention, suffix = place.mention, extension(place.tail)
    is_authored = suffix in SOURCE_EXTENSIONS or suffix in PROSE_EXTENSIONS
    if mention.form == "link":
        return "stale" if not inquiry.is_private and not mention.value.startswith("/") else None
    is_listed = mention.start <= OPENING and inquiry.claim.kind in ("tree", "item", "row")
    if is_listed and is_among_real_paths(inquiry):
        return "stale" if is_authored or not suffix else "suspect"
    if "/" not in place.tail:
        return None
    folder = posixpath.dirname(place.tail)
    inquiry.watch(watches.name_key(folder))
    if not any(posixpath.dirname(path) in inquiry.code.now.folders for path in place.paths):
        return "suspect" if stem(place.tail.partition("/")[0]) in inquiry.code.now else None
    return "stale" if is_authored and mention.form == "span" else "suspect"
