"""The rule `outside-path-missing`."""

import os
from collections.abc import Iterator
from pathlib import Path

from signals.anchors.paths import is_placeholder
from signals.facts.claim import ClaimFacts
from signals.rules.rule import Remark, rule


@rule("outside-path-missing", needs_code=False)
def outside_path_missing(facts: ClaimFacts) -> Iterator[Remark]:
    """A note that was written for this machine names a path outside the repository that is not there."""
    for mention in facts.reading.of_kind("path"):
        value = mention.value
        if not value.startswith(("~/", "/")) or "*" in value or is_placeholder(value) or not facts.is_private:
            continue
        path = Path(os.path.normpath(Path.home() / value[2:] if value[0] == "~" else value))
        is_inside = facts.claim_set.repo is not None and path.is_relative_to(facts.claim_set.project.root)
        # Anything else that starts with a slash is as likely a route, or a path on some server.
        is_local = path.is_relative_to(Path.home()) or (
            len(path.parts) > 3 and os.path.isdir(path.parents[1])
        )
        if is_inside or not is_local or facts.stance(mention):
            continue
        facts.checked = True
        if not facts.on_disk(path):
            yield Remark("suspect", mention, f"{value} does not exist on this machine.", 0.4)
