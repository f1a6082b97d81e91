"""The commits that a note cites."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Stance
from signals.facts.claim import ClaimFacts
from signals.facts.commits import cited_commit, is_orphan, remote_holding, revert_of
from signals.rules.observe import cite, observed
from store.records import Signal

_UNPUSHED = re.compile(r"(?i)\bnot (?:yet |been )*pushed|\bunpushed")


def check_commits(facts: ClaimFacts) -> Iterator[Signal]:
    code, mentions = facts.code, facts.reading.of_kind("commit")
    for mention in mentions:
        commit = code.once(cited_commit, mention.value)
        facts.checked |= commit is not None
        is_unpushed = len(mentions) == 1 and _UNPUSHED.search(facts.claim.text)
        if commit and is_unpushed and (remote := remote_holding(code, commit)):
            message = f"{commit.short} has been pushed: {remote} holds it."
            yield observed("status-outdated", "fulfilled", mention, message, strength=0.8)
        if Stance.DENIED in facts.stance(mention) or "revert" in facts.claim.text.lower():
            continue
        if commit is None:
            if code.once(is_orphan, mention.value):
                message = f"No branch or tag holds commit {mention.value} any more."
                yield observed("commit-lost", "undone", mention, message, strength=0.4)
        elif (revert := revert_of(code, commit)) and facts.is_later(revert, mention):
            message = f"{commit.short} was reverted in {cite(revert)}."
            yield observed("commit-lost", "undone", mention, message, revert, strength=0.9)
