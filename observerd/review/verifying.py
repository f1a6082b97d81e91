"""Works out what each agent is sent after an approval, from the files as they are on disk."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

from observerd.auditing.checks import rewritten
from observerd.base.display import plural, short_path
from observerd.review.edits.changeset import Changeset, read_exact, stored_form
from observerd.review.edits.destinations import audience_of, readers
from signals.edits.checks import Outcome
from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES, Agent, Trace
from signals.loading.trace import AGENTS, trace
from signals.notes.markup import lines_of
from signals.notes.split import split_claims
from signals.secrets import redact
from signals.text import comparing
from signals.text.files import decode
from store.decisions import Decision, Proposal, Rewrite
from store.errors import UserError
from store.records import Claim

Result = Literal["PASS", "FAIL", "UNKNOWN"]
QUESTIONS = {
    "edit": "The new text passes the rules, and keeps the claim's other names",
    "gone": "The stale text is gone from every load path",
    "neighbours": "Its neighbours are still there",
    "loaded": "The new text is loaded",
}
RUNNING = "Conversations that are already running keep the old text until they compact or start afresh."


class Check(Struct, frozen=True):
    question: str  # a key of QUESTIONS
    result: Result
    detail: str


class Copy(Struct, frozen=True):
    """A place that still says what was superseded."""

    file: str
    line: int | None
    proposal_id: str | None = None  # the proposal that would supersede it too


def _start_folders(files: Iterable[str], root: Path) -> list[Path]:
    """Where a session would start, to be sent these notes."""
    folders = set()
    for path in map(Path, files):
        checkout = checkout_of(path.parent)
        inside = checkout and (checkout == root or not root.is_relative_to(checkout))
        if checkout and inside and checkout != Path.home():
            folders.add(checkout)
            if path.name.lower().endswith(("agents.md", "gemini.md")):
                folders.add(path.parent)
        else:
            folders.add(root)
    return sorted(folders) or [root]


def side_effects(changeset: Changeset, root: Path) -> list[str]:
    """Warnings about files that the changeset would switch on or off."""
    files = {edited.file for edited in changeset.touched()}
    warnings = []
    for folder in _start_folders(files, root) if files else []:
        before, after = (
            {os.path.realpath(one.file) for one in trace(folder, "claude", edits=edits, nearby=False).loaded}
            for edits in ({}, changeset.new_texts())
        )
        others = (before ^ after) - files
        warnings += [
            f"Claude Code will {'start' if file in after else 'stop'} loading {short_path(file)}"
            for file in sorted(others)
        ]
    return list(dict.fromkeys(warnings))


def check(
    changeset: Changeset, made: Sequence[Decision], root: Path, outcomes: Mapping[str, Outcome]
) -> dict[str, list[Check]]:
    """By decision id. The decisions were written at once, so one trace for each agent serves them all."""
    found = {decision.id: _edit(decision, outcomes) for decision in made}
    if not changeset.touched():
        return found
    folders = _start_folders((edited.file for edited in changeset.touched()), root)
    places = [(folder, agent) for folder in folders for agent in AGENTS]
    after = [trace(folder, agent) for folder, agent in places]
    before = [trace(folder, agent, edits=changeset.old_texts(), nearby=False) for folder, agent in places]
    neighbours, loadable = _neighbours(changeset, before, after), _Loadable(changeset, after)
    for decision in (decision for decision in made if decision.changes):
        if decision.brought or any(proposal.addition for proposal in decision.proposals):
            found[decision.id].append(_loaded(changeset, decision, after))
        elif any(rewritten.false_rewrites(decision)):
            found[decision.id].append(loadable.gone(decision))
        if not decision.brought:  # then every note leaves its file, and there are no neighbours to ask about
            found[decision.id].append(neighbours)
    return found


def _edit(decision: Decision, outcomes: Mapping[str, Outcome]) -> list[Check]:
    measured = [outcomes[proposal.id] for proposal in decision.proposals if proposal.id in outcomes]
    if dropped := [name for outcome in measured for name in outcome.dropped]:
        return [Check("edit", "FAIL", f"it drops {', '.join(dropped)}")]
    if not all(outcome.is_measured for outcome in measured):
        return [Check("edit", "UNKNOWN", "the rules could not read the code")]
    return [Check("edit", "PASS", plural(len(measured), "new text"))] if measured else []


def _names(agents: Iterable[Agent]) -> str:
    return ", ".join(dict.fromkeys(agents))


class _Loadable:
    """All that an agent can be sent, at the start or on demand."""

    def __init__(self, changeset: Changeset, traces: Sequence[Trace]) -> None:
        self._agents = _names(one.agent for one in traces)
        self._unreadable = [problem.message for one in traces for problem in one.problems]
        self._sent = {os.path.realpath(f.file): "" for one in traces for f in one.on_demand}
        self._sent |= {edited.file: "" for edited in changeset.touched()}
        for loaded in (loaded for one in traces for loaded in one.loaded):
            file = os.path.realpath(loaded.file)
            self._sent[file] = self._sent.get(file, "") + loaded.text

    def gone(self, decision: Decision) -> Check:
        copies = dict.fromkeys(copy for file in self._files for copy in self._copies(decision, file))
        if copies:
            places = (short_path(c.file) + (f":{c.line}" if c.line else "") for c in copies)
            return Check("gone", "FAIL", f"still in {', '.join(places)}")
        if self._unreadable:
            return Check("gone", "UNKNOWN", self._unreadable[0])
        return Check("gone", "PASS", self._agents)

    @cached_property
    def _files(self) -> dict[str, tuple[list[Claim], str]]:
        """The claims of each file, and the plain words that are sent of it."""
        files = {}
        for file, sent in self._sent.items():
            try:
                note = decode(read_exact(file) or b"").text
                claims = [stored_form(claim, note) for claim in split_claims(note, file)]
                files[file] = claims, comparing.plain(redact(sent))
            except UserError as error:
                self._unreadable.append(error.message)
        return files

    def _copies(self, decision: Decision, file: str) -> Iterator[Copy]:
        claims, sent = self._files[file]
        for alert, rewrite in rewritten.false_rewrites(decision):
            lines = [claim.line_start for claim in _repeating(claims, rewrite, alert.subject)]
            yield from (Copy(file, line) for line in lines)
            # Some agents are sent comments too, which are no claims.
            for old in () if lines else map(comparing.plain, rewrite.stale):
                is_telling = len(old.split()) >= rewritten.OWN_WORDS and old not in comparing.plain(
                    rewrite.became
                )
                if is_telling and old in sent and comparing.mentions(sent, old):
                    yield Copy(file, None)


def _repeating(claims: Iterable[Claim], rewrite: Rewrite, subject: str) -> list[Claim]:
    """The longest word spares nearly every claim the full comparison."""
    clues = [max(comparing.plain(stale).split() or [""], key=len) for stale in rewrite.stale]
    likely = (claim for claim in claims for clue in clues if clue in claim.text.casefold())
    return [claim for claim in dict.fromkeys(likely) if rewritten.repeats(claim, rewrite, subject)]


def surviving_copies(decision: Decision, waiting: Sequence[Proposal]) -> list[Copy]:
    """The copies that have a proposal. `waiting` is the queue once the project has been audited again."""
    offered = {one.claim: one.id for one in reversed(waiting) if one.claim and one.claim.file}
    gone = rewritten.false_rewrites(decision)
    claims = (claim for alert, rewrite in gone for claim in _repeating(offered, rewrite, alert.subject))
    return [Copy(claim.file or "", claim.line_start, offered[claim]) for claim in dict.fromkeys(claims)]


def _sent(one: Trace, file: str) -> set[str]:
    texts = (loaded.text for loaded in one.loaded if os.path.realpath(loaded.file) == file)
    return {line.strip() for text in texts for line in lines_of(text)} - {""}


def _neighbours(changeset: Changeset, before: Sequence[Trace], after: Sequence[Trace]) -> Check:
    """Every claim that the decision did not set out to change must be in its note, and sent as before."""
    meant = {(rewrite.claim.file, comparing.plain(rewrite.claim.text)) for rewrite in changeset.rewrites}
    try:
        now = {edited.file: read_exact(edited.file) for edited in changeset.touched()}
    except UserError as error:
        return Check("neighbours", "UNKNOWN", error.message)
    count = 0
    for edited in (edited for edited in changeset.touched() if not edited.ledger.removed_by):
        text = comparing.plain(redact(decode(now[edited.file] or b"").text))
        old_text = edited.old_text or ""
        for claim in split_claims(old_text, edited.file):
            said = comparing.plain(stored_form(claim, old_text).text)
            count += (edited.file, said) not in meant
            if (edited.file, said) not in meant and said not in text:
                return Check("neighbours", "FAIL", f"{short_path(edited.file)}:{claim.line_start} is missing")
    for old, new in zip(before, after, strict=True):
        for file in {os.path.realpath(loaded.file) for loaded in old.loaded}:
            lost = _sent(old, file) - _sent(new, file)
            if file in now:
                lost &= {line.strip() for line in lines_of(decode(now[file] or b"").text)}
            if lost:
                return Check(
                    "neighbours", "FAIL", f"{AGENT_NAMES[new.agent]} is sent less of {short_path(file)}"
                )
    return Check("neighbours", "PASS", plural(count, "other claim"))


def _loaded(changeset: Changeset, decision: Decision, traces: Sequence[Trace]) -> Check:
    """A lesson has not arrived until the agents that had to be taught it are sent it."""
    agents = readers(changeset.touched_by(decision.id), traces)
    if not agents:
        return Check("loaded", "FAIL", "no agent is sent it")
    added = (proposal.addition for proposal in decision.proposals if proposal.addition)
    taught = (agent for addition in added for agent in audience_of(changeset.db, addition).taught)
    if missed := [agent for agent in taught if agent not in agents]:
        return Check(
            "loaded", "FAIL", f"it came up with {_names(missed)}, but only {_names(agents)} is sent it"
        )
    return Check("loaded", "PASS", _names(agents))
