"""The rule `commit-lost`."""

from collections.abc import Iterator

from signals import watches
from signals.anchors.mention import Stance
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.git.command import git
from signals.git.history import Commit
from signals.git.snapshot import resolve
from signals.rules.rule import Remark, cite, rule


@rule("commit-lost")
def commit_lost(facts: ClaimFacts) -> Iterator[Remark]:
    """The note cites a commit that was reverted, or that no branch or tag holds any more."""
    code = facts.code
    for mention in facts.reading.of_kind("commit"):
        facts.watch(watches.ALWAYS)
        commit = code.once(cited_commit, mention.value)
        facts.checked |= commit is not None
        if facts.stance(mention) & (Stance.DENIED | Stance.FOREIGN) or "revert" in facts.claim.text.lower():
            continue
        if commit is None:
            if code.once(_is_orphan, mention.value):
                yield Remark(
                    "suspect", mention, f"No branch or tag holds commit {mention.value} any more.", 0.4
                )
        elif (revert := _revert_of(code, commit)) and facts.is_later(revert, mention):
            yield Remark("suspect", mention, f"{commit.short} was reverted in {cite(revert)}.", 0.9, revert)


def cited_commit(code: Codebase, prefix: str) -> Commit | None:
    return next((commit for commit in code.history.commits if commit.sha.startswith(prefix)), None)


def _is_orphan(code: Codebase, prefix: str) -> bool:
    sha = resolve(code.repo.root, prefix)
    return sha is not None and not git(code.repo.root, "for-each-ref", "--count=1", "--contains", sha)


def _revert_of(code: Codebase, commit: Commit) -> Commit | None:
    """Found by the subjects that `git revert` writes. A revert that was itself reverted does not count."""
    found, subject = None, commit.subject[:70]
    for later in code.history.commits[code.history.position[commit.sha] + 1 :]:
        if later.subject.startswith((f'Reapply "{subject}', f'Revert "Revert "{subject}')):
            found = None
        elif later.subject.startswith(f'Revert "{subject}'):
            found = later
    return found
