"""The rule `glob-empty`."""

from collections.abc import Iterator

from signals import watches
from signals.anchors.paths import has_extension, is_placeholder
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.moves import last_removal
from signals.facts.places import places
from signals.git.history import Commit
from signals.rules.rule import Remark, cite, level_of_loss, rule


@rule("glob-empty")
def glob_empty(facts: ClaimFacts) -> Iterator[Remark]:
    """A pattern in the note matched files once, and matches none now."""
    code = facts.code
    for place in facts.once(places):
        glob, mention = place.tail, place.mention
        is_of_files = has_extension(glob) or ("/" in glob and not mention.value.startswith("/"))
        if place.state != "pattern" or is_placeholder(glob) or not is_of_files or mention.form == "snippet":
            continue
        facts.watch(watches.LAYOUT)
        if code.once(_has_match, glob):
            facts.checked = True
        elif last := code.once(_last_match, glob):
            path, commit = last
            was_true = facts.is_later(commit, mention)
            level = level_of_loss(facts.stance(mention), was_true)
            is_file_type = glob.replace("**/", "").startswith("*.") and glob.count(".") == 1
            if level and path not in code.ignores and (was_true or "/" in glob):
                message = f"{glob} matches no file. The last one, {path}, went in {cite(commit)}."
                level = "suspect" if is_file_type else level
                yield Remark(level, mention, message, 0.7, commit, evidence=(code.evidence(path),))


def _has_match(code: Codebase, glob: str) -> bool:
    return bool(code.now.matching(glob) or code.dirty.matching(glob))


def _last_match(code: Codebase, glob: str) -> tuple[str, Commit] | None:
    return last_removal(code, [path for path in code.gone.matching(glob) if path in code.gone.files])
