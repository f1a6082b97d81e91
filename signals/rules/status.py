"""Claims that something is absent or unfinished, and later work on any claim's subject."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.anchors.status import is_awaited, is_called_awaited, is_called_untested, status_of
from signals.anchors.topics import topics
from signals.facts.activity import echoes, files_named_after, later_commits, touches
from signals.facts.claim import ClaimFacts
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.facts.usage import product_files, uses
from signals.git.history import Commit
from signals.rules.observe import cite, observed, since
from signals.symbols.files import is_test, role
from store.records import Signal

Arrival = tuple[Mention, str, Commit | None]  # what appeared, in which file, and when

_UNDOES = re.compile(r"(?i)\b(?:remov|replac|drop|delet|renam|migrat|switch|rewrit|revert|instead)")


def check_absences(facts: ClaimFacts) -> Iterator[Signal]:
    for mention, path, commit in (*_new_paths(facts), *_new_names(facts)):
        if commit and is_called_awaited(facts.reading, mention):
            proof = "fulfilled"
        elif is_awaited(facts.reading):
            proof = "probably-done"
        elif Stance.DENIED in facts.stance(mention):
            proof = "returned"
        else:
            continue
        message = f"{mention.value} was absent when this was written, and appeared{since(commit)}."
        yield observed("absence-ended", proof, mention, message, commit, [facts.code.evidence(path)])
    yield from _tested(facts)


def _new_paths(facts: ClaimFacts) -> Iterator[Arrival]:
    code = facts.code
    for place in facts.once(places):
        if place.state != "present" or len(place.paths) != 1:
            continue
        written = facts.written(place.mention).sha
        later = code.changes(place.path, written)
        if not later or later[0].status != "A":
            continue
        namesakes = code.now.ending(place.tail) + code.gone.ending(place.tail)
        if not any(code.existed(path, written) for path in namesakes):
            yield place.mention, place.path, later[0].commit


def _new_names(facts: ClaimFacts) -> Iterator[Arrival]:
    code = facts.code
    for name in facts.once(names):
        mention, word = name.mention, name.mention.value
        if name.state != "alive" or not is_compound(word):
            continue
        written = facts.written(mention).sha
        paths = [path for path in code.holders(word) if role(path) == "code"]
        if not all(code.history.changes_after(path, written) for path in paths):
            continue
        if Stance.DENIED not in facts.stance(mention) and not is_awaited(facts.reading):
            continue
        if any(uses(code, word, product_files(code, word, written), written)):
            continue
        for home in code.once(homes, word, tuple(paths))[:1]:
            first, *others = code.changes(home.path, written)
            yield mention, home.path, first.commit if first.status == "A" or not others else None


def _tested(facts: ClaimFacts) -> Iterator[Signal]:
    code = facts.code
    for mention in facts.reading.of_kind("symbol")[:1]:
        word = mention.value
        if not is_compound(word) or not is_called_untested(facts.reading, mention):
            continue
        written = facts.written(mention).sha
        tests = [path for path in code.holders(word) if is_test(path)]
        use = next((u for u in uses(code, word, tests) if re.search(rf"{word}\(|<{word}\b", u.text)), None)
        if use is None or any(map(is_test, code.holders(word, written))):
            continue
        commit = next((change.commit for change in code.changes(use.path, written)), None)
        message = f"{word} has a test now, in {use.path}."
        evidence = [code.evidence(use.path, use.line, use.text)]
        yield observed("status-outdated", "fulfilled", mention, message, commit, evidence)


def check_status(facts: ClaimFacts) -> Iterator[Signal]:
    status = status_of(facts.reading)
    if status is None or not later_commits(facts):
        return
    code, touched = facts.code, facts.once(touches)
    heard = [echo.commit for echo in facts.once(echoes) if echo.shared >= 2]
    proof, strength = "changed", 0.8 if status.is_plain else 0.5
    if added := files_named_after(facts):
        path, words, commit = added[0].path, added[0].words, added[0].commit
        reason, evidence = f"{path} was added in {cite(commit)}", [code.evidence(path)]
        if status.is_own and _says_together(facts, words - topics(status.words)):
            proof = "probably-done"
    elif touched:
        path = min(touched)
        reason, evidence = f"{path} changed in {cite(touched[path][0])}", [code.evidence(path)]
    elif heard:
        reason, evidence = f"{cite(heard[0])} speaks of it", [code.evidence("", text=heard[0].subject)]
    else:
        reason, evidence, strength = "work has gone on", [], 0.3
    message = f'This reports a status ("{status.words}"), and since then {reason}.'
    yield observed(
        "status-outdated", proof, None, message, None, evidence, subject=status.words, strength=strength
    )


def _says_together(facts: ClaimFacts, words: frozenset[str]) -> bool:
    """Whether the claim has all these words, at least two, side by side in its prose."""
    said = facts.reading.claim_parts.prose.split()
    phrases = (" ".join(said[at : at + len(words)]) for at in range(len(said)))
    return len(words) >= 2 and any(words <= topics(phrase) for phrase in phrases)


def check_activity(facts: ClaimFacts) -> Iterator[Signal]:
    if facts.claim.kind in ("heading", "code"):
        return
    touched, heard = facts.once(touches), facts.once(echoes)
    commits = len({commit.sha for later in touched.values() for commit in later})
    weight = max((echo.shared + bool(_UNDOES.search(echo.commit.subject)) for echo in heard), default=0)
    strength = 1 - (1 - 0.4 * commits / (commits + 4)) * 0.8 ** max(weight - 1, 0)
    if touched:
        subject = max(touched, key=lambda path: len(touched[path]))
        message = f"{subject} has changed since this was written, last in {cite(touched[subject][-1])}."
    elif strength:
        subject = heard[0].commit.short
        message = f"A later commit speaks of the same things: {cite(heard[0].commit)}."
    else:
        return
    yield observed("subject-touched", "changed", None, message, subject=subject, strength=strength)
