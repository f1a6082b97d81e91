"""Finds the notes that sent an agent after something that was not there."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from observerd.base.display import plural
from observerd.observer.listing import when
from observerd.observer.transcripts.locations import agent_of
from signals import policy
from signals.anchors.commands import tasks_in
from signals.anchors.extract import Reading, read_claim
from signals.anchors.mention import Mention
from signals.claim_set import ClaimSet
from signals.git.command import GitError, git
from signals.git.locate import checkout_of, checkouts
from signals.loading.trace import AGENTS, trace
from signals.notes.markup import breaks_in
from signals.score import suspicion
from store import assessments, failed_attempts
from store.db import Store
from store.failed_attempts import FailedAttempt
from store.records import Agent, Alert, Assessment, Claim, Evidence, Proof, Signal, alert_on

RULE = "misled-agent"

_MET = {"path": "no such file", "script": "no such script", "program": "command not found"}
_ALWAYS_LOADED = ("claude.md", "claude.local.md", "agents.md", "gemini.md", "memory.md")


def alerts(db: Store, claim_sets: Sequence[ClaimSet]) -> Iterator[Alert]:
    project = claim_sets[0].project
    by_name: dict[str, list[FailedAttempt]] = {}
    for attempt in failed_attempts.latest(db, project.id):
        by_name.setdefault(_name(attempt.subject), []).append(attempt)
    if not by_name:
        return
    assessed, shown = assessments.load(db, project.id), _Shown()
    for claim_set in claim_sets:
        for claim in claim_set.claims:
            assessment = assessed.get(claim.id)
            if claim.file is None or assessment is None:
                continue
            for name in sorted(
                by_name.keys() & {_name(word) for word in re.findall(r"[\w@.:+-]++", claim.text)}
            ):
                if signal := _signal(claim_set, claim, assessment, by_name[name], shown):
                    score = suspicion([*assessment.signals, signal], checked=True)
                    yield alert_on(claim, signal, project_id=project.id, origin="transcript", score=score)


def _name(subject: str) -> str:
    return os.path.basename(subject.rstrip("/.:"))


def _signal(
    claim_set: ClaimSet, claim: Claim, assessment: Assessment, tried: list[FailedAttempt], shown: "_Shown"
) -> Signal | None:
    reading = read_claim(claim)
    met = [
        (attempt, named)
        for attempt in tried
        if (named := _named(reading, attempt, claim_set.project.root))
        and shown.to(attempt, claim_set, claim, assessment)
    ]
    if not met:
        return None
    (latest, named), (first, _) = met[0], met[-1]
    doubts = [signal for signal in assessment.signals if _calls_absent(signal, named)]
    if not doubts and not _still_missing(claim_set, claim, assessment, latest, named):
        return None
    times = f" {plural(len(met), 'time')}, last" if len(met) > 1 else ""
    signal = Signal(
        rule=RULE,
        proof=_proof(claim_set, claim, named, doubts),
        strength=0.9,
        subject=named,
        message=f"This note misled an agent{times} on {when(latest.at)}: "
        f'it went for `{named}` and met "{_MET[latest.kind]}".',
        line=claim.line_start + breaks_in(claim.text[: max(claim.text.find(named), 0)]),
        # The first time alone, so that each repeat does not bring back an alert that the user rejected.
        evidence=(Evidence(first.transcript, first.line, _MET[first.kind]),),
    )
    return policy.judged(signal)


def _calls_absent(signal: Signal, named: str) -> bool:
    is_doubt = signal.level is not None or signal.proof in policy.REFUTING
    return is_doubt and _name(signal.subject) == _name(named)


def _named(reading: Reading, attempt: FailedAttempt, root: str) -> str | None:
    """The claim's own words for what the agent tried, if the claim puts it forward as being there."""
    if attempt.kind == "path":
        tried = os.path.normpath(os.path.join(attempt.cwd, attempt.subject))
        named = [m for m in reading.of_kind("path") if _leads_to(m.value, tried, root)]
    elif attempt.kind == "script":
        tasks = (task for command in reading.commands for task in tasks_in(command))
        named = [task.mention for task in tasks if task.mention.value == attempt.subject]
    else:
        program = re.search(rf"(?:`|^)({re.escape(attempt.subject)})[` ]", reading.claim.text)
        plain = program and (reading.claim.kind == "command" or program[0].startswith("`"))
        named = [Mention("command", attempt.subject, *program.span(1), "span")] if program and plain else []
    return next((mention.value for mention in named if not reading.stance(mention)), None)


def _leads_to(named: str, tried: str, root: str) -> bool:
    """The agent tried this path, or a folder that it should lie in."""
    path = os.path.normpath(named)
    return f"/{tried}".endswith(f"/{path}") or os.path.join(root, path).startswith(f"{tried}/")


class _Shown:
    """Whether an agent had been given a claim. It keeps its answers, so it must not outlive one audit."""

    def __init__(self) -> None:
        self._usual_notes = cache(_usual_notes)
        self._commit_time = cache(_commit_time)

    def to(self, attempt: FailedAttempt, claim_set: ClaimSet, claim: Claim, assessment: Assessment) -> bool:
        assert claim.file is not None
        if _among(claim.file, attempt.named_in):
            return True
        loaded = _among(claim.file, attempt.loaded)
        # Older transcripts do not say what a session began with.
        if not loaded and not any(map(_loads_at_start, attempt.loaded)):
            loaded = claim.file in self._usual_notes(agent_of(attempt.transcript), attempt.cwd)
        return loaded and self._written_by(claim_set, claim, assessment, attempt.at)

    def _written_by(self, claim_set: ClaimSet, claim: Claim, assessment: Assessment, moment: float) -> bool:
        note = claim_set.notes[claim.file or ""]
        if min(claim.first_seen, note.mtime) <= moment:
            return True
        # A checkout renews every file's time, so for a committed note ask git.
        if claim_set.repo and assessment.written_in and note.scope == "checkout":
            with suppress(GitError, ValueError):
                then = claim_set.repo.at(assessment.written_in)
                held = then.read(os.path.relpath(note.path, then.root)) or b""
                return self._commit_time(then.root, then.commit) <= moment and claim.text.encode() in held
        return False


def _usual_notes(agent: Agent | None, cwd: str) -> set[str]:
    """What this agent loads in this folder, or in the nearest one above it that is still there."""
    if agent not in AGENTS or not os.path.isabs(cwd):
        return set()
    folder = next(one for one in (Path(cwd), *Path(cwd).parents) if os.path.isdir(one))
    return {os.path.realpath(one.file) for one in trace(folder, agent, nearby=False).loaded}


def _commit_time(root: Path, commit: str) -> int:
    return int(git(root, "show", "-s", "--format=%ct", commit))


def _loads_at_start(file: str) -> bool:
    return os.path.basename(file).lower() in _ALWAYS_LOADED


def _among(file: str, loaded: Sequence[str]) -> bool:
    """Codex records every AGENTS.md from the top of the repository down as one, that of its own folder."""
    above = (f / "AGENTS.md" for name in loaded if name.endswith("/AGENTS.md") for f in Path(name).parents)
    return file in map(os.path.realpath, (*loaded, *map(str, above)))


def _still_missing(
    claim_set: ClaimSet, claim: Claim, assessment: Assessment, attempt: FailedAttempt, named: str
) -> bool:
    """With no rule in doubt, the agent may just have been in the wrong folder, or it was mended since."""
    if attempt.kind == "program":
        return shutil.which(attempt.subject) is None and not assessment.checked
    if attempt.kind == "script":
        return not assessment.checked
    bases = (attempt.cwd, os.path.dirname(claim.file or ""), *map(str, checkouts(claim_set.project)))
    if any(os.path.lexists(os.path.join(base, os.path.expanduser(named))) for base in bases):
        return False
    with suppress(GitError):
        tail = "/" + os.path.normpath(named)
        known = (*claim_set.repo.files, *claim_set.repo.folders) if claim_set.repo else ()
        return not any(f"/{path}".endswith(tail) for path in known)
    return False


def _proof(claim_set: ClaimSet, claim: Claim, named: str, doubts: list[Signal]) -> Proof:
    """An agent's failure confirms what a rule suspects. A proven claim needs no second proof."""
    levels = {doubt.level for doubt in doubts}
    if "suspect" not in levels or "stale" in levels or claim_set.repo is None:
        return "misled"
    if named.startswith(("/", "~", "../")) or claim_set.notes[claim.file or ""].scope != "checkout":
        return "misled"
    root = checkout_of(Path(claim.file or ""))
    return "misled-confirmed" if root and not os.path.lexists(root / named) else "misled"
