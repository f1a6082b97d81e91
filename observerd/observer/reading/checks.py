"""Holds a model's reply against the turn and the repository. What fails a check is dropped."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from observerd.observer import memory
from observerd.observer.reading.excerpts import Excerpt
from observerd.observer.reading.prompt import MAX_FINDINGS, Found, Mention, Question, Reply
from observerd.observer.wording import ECHO, Statements
from signals.anchors.extract import anchors_of
from signals.git.command import GitError, git
from signals.git.snapshot import Snapshot, head
from signals.secrets import may_hold_secret, redact
from store import findings
from store.findings import Finding
from store.records import Anchor, Claim, Project

MAX_TEXT = 500
MIN_QUOTE, MAX_QUOTE = 8, 240


@dataclass
class Accepted:
    findings: list[tuple[Finding, list[Finding]]] = field(default_factory=list)  # with those it supersedes
    confirmed: list[tuple[Finding, Excerpt]] = field(default_factory=list)
    disproved: list[tuple[Finding, Excerpt]] = field(default_factory=list)
    dropped: int = 0


def locate(quote: str, excerpts: Sequence[Excerpt]) -> tuple[Excerpt, str] | None:
    """The excerpt that holds the quote, spacing aside, and the quote to store. The user's come first."""
    flat = " ".join(quote.split())
    if len(flat) >= MIN_QUOTE:
        for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.source != "user"):
            if flat in " ".join(excerpt.text.split()):
                return excerpt, flat[:MAX_QUOTE]
    return None


def _may_overrule(excerpt: Excerpt, old: Finding) -> bool:
    """Only the user takes back what the user said: a web page or a log that the agent read cannot."""
    return old.source != "user" or excerpt.source == "user"


class Checker:
    def __init__(self, project: Project, found_by: str) -> None:
        self._project, self._found_by = project, found_by

    @cached_property
    def _notes(self) -> Statements:
        return memory.statements_of(self._project)

    @cached_property
    def _repo(self) -> Snapshot | None:
        with suppress(GitError):
            return head(Path(self._project.root)) if self._project.common_dir else None
        return None

    def accept(self, reply: Reply, question: Question) -> Accepted:
        accepted = Accepted()
        for found in reply.findings[:MAX_FINDINGS]:
            if checked := self._finding(found, question):
                accepted.findings.append(checked)
        accepted.dropped = len(reply.findings) - len(accepted.findings)
        accepted.confirmed = _mentioned(reply.confirmed, question)
        disproved = _mentioned(reply.disproved, question)
        accepted.disproved = [(old, excerpt) for old, excerpt in disproved if _may_overrule(excerpt, old)]
        return accepted

    def _finding(self, found: Found, question: Question) -> tuple[Finding, list[Finding]] | None:
        text, located = redact(" ".join(found.text.split())), locate(found.quote, question.excerpts)
        if located is None or not 0 < len(text) <= MAX_TEXT or may_hold_secret(text):
            return None
        excerpt, quote = located
        contradicts = tuple(
            question.notes[label].id for label in found.contradicts if label in question.notes
        )
        if found.kind == "correction" and excerpt.source != "user":
            return None
        if not contradicts and self._notes.state(text, ECHO):
            return None
        anchors = anchors_of(Claim(key="", kind="sentence", text=text))
        verified = tuple(anchor for anchor in anchors if self._in_repository(anchor))
        seen = "\n".join([e.text for e in question.excerpts] + [f.text for f in question.findings.values()])
        if any(_invented(anchor, seen) for anchor in anchors if anchor not in verified):
            return None
        finding = Finding(
            id=findings.id_of(self._project.id, text),
            project_id=self._project.id,
            kind=found.kind,
            text=text,
            quote=quote,
            source=excerpt.source,
            found_by=self._found_by,
            anchors=verified,
            contradicts=contradicts,
            agent=excerpt.turn.agent,
            session=redact(excerpt.session[:100]),
            transcript=excerpt.turn.path,
            line=excerpt.line,
            turn_id=excerpt.turn.id,
            at=excerpt.turn.at,
        )
        shown = (question.findings[label] for label in found.supersedes if label in question.findings)
        replaced = [old for old in shown if old.id != finding.id and _may_overrule(excerpt, old)]
        # Under the id of a known finding that says the same, it is stored as a confirmation of that one.
        same = (old for old in question.findings.values() if Statements([old.text]).state(text, ECHO))
        if not replaced and not contradicts and (known := next(same, None)):
            finding = replace(finding, id=known.id)
        return finding, replaced

    def _in_repository(self, anchor: Anchor) -> bool:
        path = anchor.value.removeprefix("./").rstrip("/")
        if anchor.kind == "path" and os.path.lexists(os.path.join(self._project.root, path)):
            return True
        if (repo := self._repo) is None:
            return False
        with suppress(GitError):
            if anchor.kind == "path":
                return any(f"/{known}".endswith(f"/{path}") for known in (*repo.files, *repo.folders))
            if anchor.kind == "symbol":
                return bool(git(repo.root, "grep", "-lIwF", "-e", _last_name(path), repo.commit, ok=(0, 1)))
        return False


def _last_name(symbol: str) -> str:
    return str([symbol, *re.findall(r"[^\W\d]\w*+", symbol.partition("(")[0])][-1])


def _invented(anchor: Anchor, seen: str) -> bool:
    """A name that the repository lacks may be on a branch, or gone; but then the conversation has it."""
    if anchor.kind == "path":
        return not all(part in seen for part in re.findall(r"[\w.-]++", anchor.value))
    return anchor.kind == "symbol" and _last_name(anchor.value) not in seen


def _mentioned(mentions: list[Mention], question: Question) -> list[tuple[Finding, Excerpt]]:
    return [
        (question.findings[mention.id], located[0])
        for mention in mentions[: len(question.findings)]
        if mention.id in question.findings and (located := locate(mention.quote, question.excerpts))
    ]
