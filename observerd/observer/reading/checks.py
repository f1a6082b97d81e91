"""Holds a model's reply against the turn and the repository. What fails a check is dropped."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from observerd.observer import memory
from observerd.observer.reading.excerpts import Excerpt
from observerd.observer.reading.prompt import MAX_FINDINGS, Found, Mention, Merge, Question, Reply
from observerd.observer.wording import ECHO, Statements, stems
from signals.anchors.extract import anchors_of
from signals.git.command import GitError, git
from signals.git.snapshot import Snapshot, head
from signals.secrets import may_hold_secret, redact
from store import findings
from store.findings import Finding, Sighting
from store.records import Anchor, Claim, Project

T = TypeVar("T")

MAX_TEXT = 500
_MAX_MENTIONS = 40
MIN_QUOTE, MAX_QUOTE = 8, 240


@dataclass
class Checked:
    finding: Finding
    sightings: list[Sighting]  # the first is its own
    replaces: list[Finding]


@dataclass
class Accepted:
    findings: list[Checked] = field(default_factory=list)
    confirmed: list[tuple[Finding, Sighting]] = field(default_factory=list)
    disproved: list[tuple[Finding, Excerpt]] = field(default_factory=list)
    disputed: list[tuple[Claim, Excerpt, str]] = field(default_factory=list)  # with the user's words
    merged: list[tuple[Finding, Finding]] = field(default_factory=list)  # the one to keep, and its repeat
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
            if checked := self._checked(found, question):
                accepted.findings.append(checked)
        accepted.dropped = len(reply.findings) - len(accepted.findings)
        for old, excerpt, _ in _mentioned(reply.confirmed, question.findings, question):
            accepted.confirmed.append((old, _sighting(excerpt)))
        for old, excerpt, _ in _mentioned(reply.disproved, question.findings, question):
            if _may_overrule(excerpt, old):
                accepted.disproved.append((old, excerpt))
        implied = [Mention(n, f.quote) for f in reply.findings[:MAX_FINDINGS] for n in f.contradicts]
        disputed = _mentioned([*reply.disputed, *implied], question.notes, question)
        accepted.disputed = [(claim, said, quote) for claim, said, quote in disputed if said.source == "user"]
        accepted.merged = list(mergeable(reply.merged, question.findings))
        return accepted

    def _checked(self, found: Found, question: Question) -> Checked | None:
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
        seen = "\n".join(question.messages())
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
            personal=found.personal,
            agent=excerpt.turn.agent,
            session=redact(excerpt.session[:100]),
            transcript=excerpt.turn.path,
            line=excerpt.line,
            turn_id=excerpt.turn.id,
            at=excerpt.turn.at,
        )
        shown = (question.findings[label] for label in found.supersedes if label in question.findings)
        replaced = [old for old in shown if old.id != finding.id and _may_overrule(excerpt, old)]
        again = filter(None, (locate(other, question.excerpts) for other in found.again[:_MAX_MENTIONS]))
        return Checked(finding, [_sighting(excerpt), *(_sighting(other) for other, _ in again)], replaced)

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


def _sighting(excerpt: Excerpt) -> Sighting:
    failures = excerpt.trouble.failures if excerpt.trouble else 0
    return Sighting(excerpt.turn.id, excerpt.turn.at, failures, excerpt.source == "user")


def _mentioned(
    mentions: list[Mention], shown: Mapping[str, T], question: Question
) -> Iterator[tuple[T, Excerpt, str]]:
    for mention in mentions[:_MAX_MENTIONS]:
        if mention.id in shown and (located := locate(mention.quote, question.excerpts)):
            yield shown[mention.id], *located


def mergeable(merges: list[Merge], shown: Mapping[str, Finding]) -> Iterator[tuple[Finding, Finding]]:
    """A merge has no quote behind it, so it must not be a way to take back what the user said."""
    for merge in merges[:_MAX_MENTIONS]:
        kept, repeat = shown.get(merge.keep), shown.get(merge.drop)
        if kept is None or repeat is None or stems(kept.text).isdisjoint(stems(repeat.text)):
            continue
        yield (repeat, kept) if repeat.source == "user" and kept.source != "user" else (kept, repeat)
