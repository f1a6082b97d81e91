"""The rule `subject-touched`."""

import re
from collections.abc import Iterator

from signals.facts.activity import echoes, touches
from signals.facts.claim import ClaimFacts
from signals.rules.rule import Remark, cite, rule

_UNDOES = re.compile(r"(?i)\b(?:remov|replac|drop|delet|renam|migrat|switch|rewrit|revert|instead)")


@rule("subject-touched")
def subject_touched(facts: ClaimFacts) -> Iterator[Remark]:
    """Later commits touch the claim's files or speak of its subject. This only raises the score."""
    if facts.claim.kind in ("heading", "code"):
        return
    touched = facts.once(touches)
    commits = {commit.sha for later in touched.values() for commit in later}
    heard = facts.once(echoes)
    weight = max((echo.shared + bool(_UNDOES.search(echo.commit.subject)) for echo in heard), default=0)
    strength = 1 - (1 - 0.4 * len(commits) / (len(commits) + 4)) * 0.8 ** max(weight - 1, 0)
    if touched:
        path = max(touched, key=lambda path: len(touched[path]))
        message = f"{path} has changed since this was written, last in {cite(touched[path][-1])}."
        yield Remark(None, None, message, strength, evidence=(facts.code.evidence(path),), subject=path)
    elif strength:
        message = f"A later commit speaks of the same things: {cite(heard[0].commit)}."
        yield Remark(None, None, message, strength, subject=heard[0].commit.short)
