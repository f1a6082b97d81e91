"""Works out what each agent is sent after an approval, from the files as they are on disk."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from observerd.auditing.checks import rewritten
from observerd.base.config import Config
from observerd.base.display import plural, short_path
from observerd.review import queue
from observerd.review.edits.changeset import Changeset, read_exact, stored_form
from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES, Agent, Trace
from signals.loading.trace import AGENTS, trace
from signals.notes.markup import lines_of
from signals.notes.split import split_claims
from signals.secrets import redact
from signals.text import comparing
from signals.text.files import decode
from store.db import Store
from store.decisions import Decision
from store.errors import UserError

Result = Literal["PASS", "FAIL", "UNKNOWN"]
QUESTIONS = {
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


def check(changeset: Changeset, decision: Decision, root: Path) -> list[Check]:
    if not decision.changes:
        return []
    places = _sessions(decision, root)
    after = [trace(folder, agent) for folder, agent in places]
    before = [trace(folder, agent, edits=changeset.old_texts(), nearby=False) for folder, agent in places]
    if decision.brought:  # every note leaves its file, so there are no neighbours to ask about
        return [_loaded(changeset, after)]
    checks = []
    if any(proposal.addition for proposal in decision.proposals):
        checks.append(_loaded(changeset, after))
    elif any(rewritten.false_rewrites(decision)):
        checks.append(_gone(decision, after))
    return [*checks, _neighbours(changeset, before, after)]


def check_again(checks: list[Check], decision: Decision, root: Path) -> list[Check]:
    """A copy that failed the check may have gone with a later decision of the same command."""
    if not any(one.question == "gone" and one.result == "FAIL" for one in checks):
        return checks
    traces = [trace(folder, agent) for folder, agent in _sessions(decision, root)]
    return [_gone(decision, traces) if one.question == "gone" else one for one in checks]


def _sessions(decision: Decision, root: Path) -> list[tuple[Path, Agent]]:
    folders = _start_folders((change.file for change in decision.changes), root)
    return [(folder, agent) for folder in folders for agent in AGENTS]


def _names(agents: Iterable[Agent]) -> str:
    return ", ".join(dict.fromkeys(agents))


def _gone(decision: Decision, traces: Sequence[Trace]) -> Check:
    copies, unreadable = _copies(decision, traces)
    if copies:
        places = (short_path(c.file) + (f":{c.line}" if c.line else "") for c in copies)
        return Check("gone", "FAIL", f"still in {', '.join(places)}")
    if unreadable:
        return Check("gone", "UNKNOWN", unreadable[0])
    return Check("gone", "PASS", _names(one.agent for one in traces))


def _copies(decision: Decision, traces: Sequence[Trace]) -> tuple[list[Copy], list[str]]:
    """Where the stale text can still be loaded from, and why some files could not be searched."""
    sent = {os.path.realpath(f.file): "" for one in traces for f in one.on_demand}
    sent |= {change.file: "" for change in decision.changes}
    for loaded in (loaded for one in traces for loaded in one.loaded):
        sent[os.path.realpath(loaded.file)] = sent.get(os.path.realpath(loaded.file), "") + loaded.text
    unreadable = [problem.message for one in traces for problem in one.problems]
    copies: list[Copy] = []
    for file, text in sent.items():
        try:
            copies += _copies_in(decision, file, text)
        except UserError as error:
            unreadable.append(error.message)
    return list(dict.fromkeys(copies)), unreadable


def _copies_in(decision: Decision, file: str, sent: str) -> Iterator[Copy]:
    note = decode(read_exact(file) or b"").text
    present = [stored_form(claim, note) for claim in split_claims(note, file)]
    flat = comparing.plain(redact(sent))
    for alert, rewrite in rewritten.false_rewrites(decision):
        lines = [claim.line_start for claim in present if rewritten.repeats(claim, rewrite, alert.subject)]
        yield from (Copy(file, line) for line in lines)
        # Some agents are sent comments too, which are no claims.
        long = [old for old in map(comparing.plain, rewrite.stale) if len(old.split()) >= rewritten.OWN_WORDS]
        if not lines and any(
            comparing.mentions(flat, old) and old not in comparing.plain(rewrite.became) for old in long
        ):
            yield Copy(file, None)


def surviving_copies(db: Store, config: Config, decision: Decision) -> list[Copy]:
    """The copies for which the queue has a proposal. Call it once the project has been audited again."""
    copies: dict[str, Copy] = {}
    gone = list(rewritten.false_rewrites(decision))
    for proposal in queue.proposals(db, config, decision.project_id, everything=True) if gone else []:
        claim = proposal.claim
        if claim and claim.file and any(rewritten.repeats(claim, r, alert.subject) for alert, r in gone):
            copies.setdefault(claim.id, Copy(claim.file, claim.line_start, proposal.id))
    return list(copies.values())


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
        for claim in split_claims(edited.old_text or "", edited.file):
            said = comparing.plain(stored_form(claim, edited.old_text or "").text)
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


def _loaded(changeset: Changeset, traces: Sequence[Trace]) -> Check:
    texts = {edited.file: (edited.ledger.render() or "").strip() for edited in changeset.touched()}
    last_lines = {file: lines_of(text)[-1].strip() for file, text in texts.items() if text}
    agents = [one.agent for one in traces if any(line in _sent(one, f) for f, line in last_lines.items())]
    return (
        Check("loaded", "PASS", _names(agents)) if agents else Check("loaded", "FAIL", "no agent is sent it")
    )
