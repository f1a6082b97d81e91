"""What happened to a claim's subject after the claim was written."""

from collections import Counter, defaultdict
from heapq import nsmallest

from msgspec import Struct

from signals import watches
from signals.anchors.topics import topics
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.names import names
from signals.facts.places import places
from signals.git.history import Commit
from signals.symbols.files import role

_FEW_HOLDERS = 5  # a name in more files than this does not point at any of them
_MAX_TOPICS = 24
_MAX_ECHOES = 20
_MAX_COMMITS = 1500


class Echo(Struct, frozen=True):
    """A later commit whose subject has words of the claim."""

    commit: Commit
    shared: int


def touches(facts: ClaimFacts) -> dict[str, list[Commit]]:
    """The later commits to each file that the claim names, or that holds a rare name of the claim."""
    code, written = facts.code, facts.written().sha
    paths = [path for place in facts.once(places) if place.state == "present" for path in place.paths[:2]]
    for name in facts.once(names):
        holders = [path for path in facts.holders(name.mention.value) if role(path) == "code"]
        paths += holders if len(holders) <= _FEW_HOLDERS else ()
    later = {path: code.history.changes_after(path, written) for path in paths}
    return {path: [change.commit for change in changes] for path, changes in later.items() if changes}


def echoes(facts: ClaimFacts) -> list[Echo]:
    """Best first."""
    said = sorted(topics(facts.reading.claim_parts.text))[:_MAX_TOPICS]
    facts.watch(*map(watches.topic_key, said))
    later = facts.code.history.after(facts.written().sha)
    if not later:
        return []
    index = facts.code.once(_by_topic)
    counts = Counter(sha for topic in said for sha in index.get(topic, ()) if sha in later)
    ranked = nsmallest(_MAX_ECHOES, counts.items(), key=lambda item: (-item[1], item[0]))
    return [Echo(facts.code.history.by_sha[sha], shared) for sha, shared in ranked]


def _by_topic(code: Codebase) -> dict[str, list[str]]:
    index = defaultdict(list)
    for commit in code.history.commits[-_MAX_COMMITS:]:
        for topic in topics(commit.subject):
            index[topic].append(commit.sha)
    return index
