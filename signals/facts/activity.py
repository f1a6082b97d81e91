"""What happened to a claim's subject after the claim was written."""

import posixpath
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


class Addition(Struct, frozen=True):
    path: str
    words: frozenset[str]  # of its name
    commit: Commit


def touches(facts: ClaimFacts) -> dict[str, list[Commit]]:
    """The later commits to each file that the claim names, or that holds a rare name of the claim."""
    code, written = facts.code, facts.written().sha
    paths = [path for place in facts.once(places) if place.state == "present" for path in place.paths[:2]]
    for name in facts.once(names):
        holders = [path for path in code.holders(name.mention.value) if role(path) == "code"]
        paths += holders if len(holders) <= _FEW_HOLDERS else ()
    later = {path: code.changes(path, written) for path in paths}
    return {path: [change.commit for change in changes] for path, changes in later.items() if changes}


def echoes(facts: ClaimFacts) -> list[Echo]:
    """Best first."""
    said = sorted(topics(facts.reading.claim_parts.text))[:_MAX_TOPICS]
    facts.code.reads.add(*map(watches.topic_key, said))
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


def later_commits(facts: ClaimFacts) -> frozenset[str]:
    facts.code.reads.add(watches.ALWAYS)
    return facts.code.history.after(facts.written().sha)


def files_named_after(facts: ClaimFacts) -> list[Addition]:
    """The product's later files whose names are made mostly of the claim's words, best first."""
    said = topics(facts.reading.claim_parts.text)
    index = facts.code.once(_added_after, facts.written().sha)
    near = {added for word in said for added in index.get(word, ())}
    fitting = [added for added in near if len(added.words & said) * 3 >= len(added.words) * 2]
    return sorted(fitting, key=lambda added: (not added.words <= said, -len(added.words), added.path))


def _added_after(code: Codebase, written: str) -> dict[str, list[Addition]]:
    code.reads.add(watches.LAYOUT)
    index = defaultdict(list)
    for change in code.words.since(written):
        if change.old or role(change.path) != "code":
            continue
        words = topics(posixpath.basename(change.path).partition(".")[0])
        for first in code.history.changes_after(change.path, written)[:1]:
            for word in words:
                index[word].append(Addition(change.path, words, first.commit))
    return index
