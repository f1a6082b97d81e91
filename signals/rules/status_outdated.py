"""The rule `status-outdated`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from signals import watches
from signals.anchors import cues
from signals.anchors.names import is_compound
from signals.anchors.topics import topics
from signals.facts.activity import echoes, touches
from signals.facts.claim import ClaimFacts
from signals.facts.codebase import Codebase
from signals.facts.usage import uses
from signals.git.command import git
from signals.git.history import Commit
from signals.rules.commit_lost import cited_commit
from signals.rules.rule import Remark, cite, rule
from signals.symbols.files import is_test, role

_SEVERITY = re.compile(r"\W{0,4}(?:CRITICAL|WARNING|HIGH|MEDIUM|BUG|OPEN|NEXT)\b")
# A standing order reports no status, whether it is stressed with CRITICAL or speaks of bugs.
_ORDER = re.compile(
    r"\W{0,4}(?:[A-Z]{3,9}\W{1,6})?(?:If|When|Always|Never|ALWAYS|NEVER)\b|[^.]{0,80}\bmust\b"
)
_LABEL = re.compile(  # set apart, as in "Blocked: the key" or "| pending |"
    rf"(?i:(?:^|[|(:—–])[\s*_]{{0,4}}(?:{cues.UNFINISHED_LABEL.words})[\s*_]{{0,4}}(?:[|):—–]|\.?$))|\bTODO\b"
)
_SETTLED = re.compile(r"(?i)\A\[x\]|\A\W{0,4}(?:fixed|resolved|done)\b|✅|~~")
_CHECKLIST = re.compile(
    r"(?i)checklist|before|verify|when |definition of done|quality|review|pre-commit|adding|how to|add an? "
)
_UNTESTED = re.compile(r"(?i)\bno (?:unit )?tests? (?:yet |exists? )?(?:for|of) +$")
_UNPUSHED = re.compile(r"(?i)\bnot (?:yet |been )*pushed|\bunpushed")


@rule("status-outdated")
def status_outdated(facts: ClaimFacts) -> Iterator[Remark]:
    """The note calls something open, next or not yet done, and its subject has changed since."""
    if (found := _cue(facts)) is None:
        return
    cue, is_plain = found
    facts.watch(watches.ALWAYS)
    if proofs := [*_pushed(facts), *_tested(facts)]:
        yield from proofs
        return
    code, touched = facts.code, facts.once(touches)
    heard = [echo for echo in facts.once(echoes) if echo.shared >= 2]
    if touched:
        path = min(touched)
        commit = touched[path][0]
        reason, evidence = f"{path} changed in {cite(commit)}", (code.evidence(path),)
    elif added := _added_for_it(facts):
        path, commit = added
        reason, evidence = f"{path} was added in {cite(commit)}", (code.evidence(path),)
    elif heard:
        commit = heard[0].commit
        reason, evidence = f"{cite(commit)} speaks of it", (code.evidence("", text=commit.subject),)
    else:
        if code.history.after(facts.written().sha):
            yield Remark(
                None, None, f'This reports a status ("{cue}"), and work has gone on since.', 0.3, subject=cue
            )
        return
    message = f'This reports a status ("{cue}"), and since then {reason}.'
    yield Remark("suspect" if is_plain else None, None, message, 0.5, evidence=evidence, subject=cue)


def _cue(facts: ClaimFacts) -> tuple[str, bool] | None:
    """The words that report a status, and whether they plainly do."""
    claim, prose = facts.claim, " ".join(facts.reading.claim_parts.prose.split())
    if claim.kind in ("heading", "code", "command") or _SETTLED.search(prose):
        return None
    if prose.startswith("[ ]"):
        return None if any(map(_CHECKLIST.search, claim.context[-2:])) else ("unticked", True)
    labels = [label[:60] for label in claim.context[-2:]]
    own = _SEVERITY.match(prose) or cues.UNFINISHED.search(prose) or _LABEL.search(prose)
    above = (cue.search(label) for label in labels for cue in (cues.UNFINISHED, cues.UNFINISHED_LABEL))
    plain = next(filter(None, (None if _ORDER.search(prose) else own, *above)), None)
    found = plain or own or cues.UNFINISHED_LABEL.search(prose)
    return (found[0].strip("*_:|( ").lower(), bool(plain)) if found else None


def _pushed(facts: ClaimFacts) -> Iterator[Remark]:
    mentions = facts.reading.of_kind("commit")
    if len(mentions) == 1 and _UNPUSHED.search(facts.claim.text):
        facts.watch(watches.UNCOMMITTED)  # a push makes no commit
        if commit := facts.code.once(cited_commit, mentions[0].value):
            flags = ("--count=1", "--format=%(refname:short)", "--contains", commit.sha, "refs/remotes")
            if remote := git(facts.code.repo.root, "for-each-ref", *flags).decode(errors="replace").strip():
                yield Remark("stale", mentions[0], f"{commit.short} has been pushed: {remote} holds it.", 0.8)


def _tested(facts: ClaimFacts) -> Iterator[Remark]:
    code, prose = facts.code, facts.reading.claim_parts.prose
    for mention in facts.reading.of_kind("symbol")[:1]:
        if not is_compound(mention.value) or not _UNTESTED.search(
            prose[max(0, mention.start - 40) : mention.start]
        ):
            continue
        word, written = mention.value, facts.written(mention).sha
        tests = [path for path in facts.holders(word) if is_test(path)]
        calls = (use for use in uses(code, word, tests) if re.search(rf"{word}\(|<{word}\b", use.text))
        if (use := next(calls, None)) and not any(map(is_test, code.words.holders_at(word, written))):
            commit = next((change.commit for change in code.history.changes_after(use.path, written)), None)
            evidence = (code.evidence(use.path, use.line, use.text),)
            yield Remark(
                "stale", mention, f"{word} has a test now, in {use.path}.", 0.5, commit, evidence=evidence
            )


def _added_for_it(facts: ClaimFacts) -> tuple[str, Commit] | None:
    """A later file whose name is made mostly of the claim's words."""
    said, written = topics(facts.reading.claim_parts.text), facts.written().sha
    index = facts.code.once(_added_after, written)
    fits = [
        (len(named & said), path, commit)
        for word in said
        for path, named, commit in index.get(word, ())
        if len(named & said) * 3 >= len(named) * 2
    ]
    return max(fits, key=lambda fit: fit[:2])[1:] if fits else None


def _added_after(code: Codebase, written: str) -> dict[str, list[tuple[str, frozenset[str], Commit]]]:
    index = defaultdict(list)
    for change in code.words.since(written):
        if change.old is None and role(change.path) == "code":
            named = topics(posixpath.basename(change.path).partition(".")[0])
            for later in code.history.changes_after(change.path, written)[:1]:
                for word in named:
                    index[word].append((change.path, named, later.commit))
    return index
