"""The rule `path-missing`."""

import posixpath
from collections.abc import Iterator

from signals import watches
from signals.anchors import cues
from signals.anchors.commands import is_run
from signals.anchors.paths import has_extension, is_placeholder
from signals.facts.claim import ClaimFacts
from signals.facts.places import Place, places
from signals.facts.runtime import is_made_at_run_time
from signals.facts.siblings import is_listed_with_real_paths
from signals.git.history import MAX_COMMITS
from signals.rules.rule import Remark, rule
from signals.symbols.files import PROSE_EXTENSIONS, SOURCE_EXTENSIONS, extension
from store.records import Level


@rule("path-missing")
def path_missing(facts: ClaimFacts) -> Iterator[Remark]:
    """The note names a path that is not there, is not ignored, and is in no commit."""
    code = facts.code
    for place in facts.once(places):
        if place.state != "missing" or not _is_meant_literally(facts, place):
            continue
        if any(path in code.ignores for path in place.paths) or is_made_at_run_time(facts, place):
            continue
        namesakes = code.now.ending(posixpath.basename(place.tail))
        hint = f" There is {namesakes[0]}." if len(namesakes) == 1 else ""
        never = f"none of the last {MAX_COMMITS:,} commits" if code.history.capped else "no commit ever"
        message = f"{place.tail} does not exist, and {never} had it.{hint}"
        evidence = tuple(code.evidence(path) for path in namesakes[:3] or place.paths[:1])
        yield Remark(
            _level(facts, place, len(namesakes) == 1), place.mention, message, 0.35, evidence=evidence
        )


def _is_meant_literally(facts: ClaimFacts, place: Place) -> bool:
    mention = place.mention
    if mention.form == "snippet" or is_placeholder(place.tail) or "[" in place.tail:
        return False
    is_folder = mention.value.endswith("/") and mention.form != "prose"
    is_file = has_extension(place.tail) and (
        mention.form != "prose" or "/" in place.tail or place.tail[0].islower()
    )
    is_suffix = posixpath.basename(place.tail).startswith((".", "_")) and "/" not in place.tail
    is_chain = any(map(has_extension, place.tail.split("/")[:-1]))  # as in "read.py/write.py"
    return (is_folder or is_file) and not (is_suffix or is_chain or facts.stance(mention))


def _level(facts: ClaimFacts, place: Place, has_namesake: bool) -> Level | None:
    """Stale takes a second observation, which shows that the note means this very repository."""
    mention, suffix, now = place.mention, extension(place.tail), facts.code.now
    is_authored = suffix in SOURCE_EXTENSIONS or suffix in PROSE_EXTENSIONS
    if mention.form == "link":
        return "stale" if not facts.is_private and not mention.value.startswith("/") else None
    if mention.form == "entry" and _is_in_missing_folder(facts, place):
        return None  # the folder's own line is judged, with the remark that may call it a plan
    if is_listed_with_real_paths(facts, mention):
        return "stale" if is_authored or not suffix else "suspect"
    if "/" not in place.tail:
        return "stale" if _is_reference(facts, place) or _is_beside_real_files(facts, place) else None
    facts.watch(*map(watches.name_key, place.tail.split("/")))
    has_folder = any(posixpath.dirname(path) in now.folders for path in place.paths)
    has_top = any(path.removesuffix(place.tail) + place.tail.partition("/")[0] in now for path in place.paths)
    is_operand = mention.form == "argument" and not any(is_run(c, mention) for c in facts.reading.commands)
    if mention.form == "span" and not suffix and _has_source_beside(facts, place):
        return "stale"
    if is_authored and not is_operand and (has_folder or (has_top and has_namesake)):
        return "stale"
    return "suspect" if has_folder or has_top else None


def _is_in_missing_folder(facts: ClaimFacts, place: Place) -> bool:
    folder, code = posixpath.dirname(place.tail.removesuffix(place.mention.value.strip("/"))), facts.code
    facts.watch(watches.name_key(folder))
    return bool(folder) and not (code.now.ending(folder) or code.gone.ending(folder))


def _has_source_beside(facts: ClaimFacts, place: Place) -> bool:
    """Then the folder would be one of source code, and not one that a run makes."""
    now = facts.code.now
    files = (file for path in place.paths for file in now.below(posixpath.dirname(path)))
    is_nested = place.tail.partition("/")[0] in now.folders and not place.tail.startswith(".")
    return is_nested and any(extension(file) in SOURCE_EXTENSIONS for file in files)


def _is_beside_real_files(facts: ClaimFacts, place: Place) -> bool:
    suffix = extension(place.tail)
    states = [other.state for other in facts.once(places) if extension(other.tail) == suffix]
    return suffix in SOURCE_EXTENSIONS and states.count("present") >= max(2, states.count("missing"))


def _is_reference(facts: ClaimFacts, place: Place) -> bool:
    """As in "see `design.md`"."""
    before = facts.reading.claim_parts.prose[: place.mention.start].split()[-2:]
    is_document = extension(place.tail) in PROSE_EXTENSIONS and place.mention.form == "span"
    return is_document and not facts.is_private and bool(cues.POINTS_TO.search(" ".join(before)))
