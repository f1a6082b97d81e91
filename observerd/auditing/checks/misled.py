"""Finds the notes that sent an agent after something that was not there."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from observerd.base.display import plural
from observerd.observer.listing import when
from signals import policy
from signals.anchors.commands import tasks_in
from signals.anchors.extract import Reading, read_claim
from signals.anchors.mention import Mention
from signals.claim_set import ClaimSet
from signals.git.command import GitError, git
from signals.git.locate import checkout_of, checkouts
from signals.notes.markup import breaks_in
from signals.score import suspicion
from store import assessments, failed_attempts
from store.db import Store
from store.failed_attempts import FailedAttempt
from store.records import Alert, Assessment, Claim, Evidence, Proof, Signal, alert_on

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
    assessed = assessments.load(db, project.id)
    for claim_set in claim_sets:
        for claim in claim_set.claims:
            assessment = assessed.get(claim.id)
            if claim.file is None or assessment is None:
                continue
            for name in sorted(
                by_name.keys() & {_name(word) for word in re.findall(r"[\w@.:+-]++", claim.text)}
            ):
                if signal := _signal(claim_set, claim, assessment, by_name[name]):
                    score = suspicion([*assessment.signals, signal], checked=True)
                    yield alert_on(claim, signal, project_id=project.id, origin="transcript", score=score)


def _name(subject: str) -> str:
    return os.path.basename(subject.rstrip("/.:"))


def _signal(
    claim_set: ClaimSet, claim: Claim, assessment: Assessment, tried: list[FailedAttempt]
) -> Signal | None:
    reading = read_claim(claim)
    met = [
        (attempt, named)
        for attempt in tried
        if (named := _named(reading, attempt, claim_set.project.root))
        and _was_shown(claim_set, claim, assessment, attempt)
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


def _was_shown(claim_set: ClaimSet, claim: Claim, assessment: Assessment, attempt: FailedAttempt) -> bool:
    assert claim.file is not None
    if _among(claim.file, attempt.named_in):
        return True
    loaded = _among(claim.file, attempt.loaded)
    if not any(
        map(_loads_at_start, attempt.loaded)
    ):  # older transcripts do not say what a session began with
        folder, name = os.path.split(claim.file)
        nearby = f"{attempt.cwd}/".startswith(folder.removesuffix("/.claude") + "/") or name == "MEMORY.md"
        loaded |= nearby and _loads_at_start(name)
    return loaded and _written_by(claim_set, claim, assessment, attempt.at)


def _loads_at_start(file: str) -> bool:
    return os.path.basename(file).lower() in _ALWAYS_LOADED


def _among(file: str, loaded: Sequence[str]) -> bool:
    """Codex records every AGENTS.md from the top of the repository down as one, that of its own folder."""
    above = (f / "AGENTS.md" for name in loaded if name.endswith("/AGENTS.md") for f in Path(name).parents)
    return file in map(os.path.realpath, (*loaded, *map(str, above)))


def _written_by(claim_set: ClaimSet, claim: Claim, assessment: Assessment, moment: float) -> bool:
    note = claim_set.notes[claim.file or ""]
    if min(claim.first_seen, note.mtime) <= moment:
        return True
    # A checkout renews every file's time, so for a committed note ask git.
    if claim_set.repo and assessment.written_in and note.scope == "checkout":
        with suppress(GitError, ValueError):
            then = claim_set.repo.at(assessment.written_in)
            held = then.read(os.path.relpath(note.path, then.root)) or b""
            made = int(git(then.root, "show", "-s", "--format=%ct", then.commit))
            return made <= moment and claim.text.encode() in held
    return False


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
