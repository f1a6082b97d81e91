"""Dead paths in text that is about this machine and no repository: a user-level note, or an export."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from signals import policy
from signals.anchors.extract import read_claim
from signals.anchors.paths import is_placeholder
from signals.hygiene.lookup import is_gone
from signals.rules.observe import observed
from store.records import Claim, Signal

_MAY_NAME_ONE = re.compile(r"(?<![\w/.])/[\w.]")  # spares reading most claims
_HOMES = ("/home", "/Users")  # a note may have come along from a machine that has the other


def dead_paths(claim: Claim) -> Iterator[Signal]:
    if not _MAY_NAME_ONE.search(claim.text):
        return
    reading = read_claim(claim)
    for mention in reading.of_kind("path"):
        path = _on_this_machine(mention.value)
        if path and not reading.stance(mention) and is_gone(path):
            message = f"{mention.value} does not exist on this machine."
            yield policy.judged(
                observed("outside-path-missing", "not-on-disk", mention, message, strength=0.4)
            )


def _on_this_machine(value: str) -> Path | None:
    """A path that starts in no real top folder, such as /api/users, is more likely a route."""
    if not value.startswith(("~/", "/")) or "*" in value or is_placeholder(value):
        return None
    path = Path(os.path.expanduser(value))
    top = os.path.join(*path.parts[:2])
    return path if len(path.parts) > 2 and (top in _HOMES or os.path.isdir(top)) else None
