"""Which agents a lesson is for, and which file each of them would load it from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from observerd.observer.personal import holds_personal_detail
from observerd.review.edits.changeset import Changeset, EditedFile
from signals.git.command import git
from signals.git.locate import checkout_of
from signals.homes import claude_home, codex_home
from signals.loading.gemini import memory_file
from signals.loading.records import Agent, Loaded, Trace
from signals.loading.trace import trace
from signals.loading.tracer import Tracer
from signals.notes.markup import lines_of
from store import findings, turns
from store.db import Store
from store.records import Addition

# Claude Code comes last: it may load a file that was chosen for another, and then needs none of its own.
_ORDER: tuple[Agent, ...] = ("codex", "gemini", "claude")
_USUAL_NAMES: dict[Agent, str] = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md"}


class Audience(NamedTuple):
    taught: list[Agent]  # those in whose conversations the lesson came up
    agents: list[Agent]  # and all others that have worked in the project


class Place(NamedTuple):
    file: Path
    serves_all_projects: bool = False


def audience_of(db: Store, addition: Addition) -> Audience:
    finding = findings.get(db, addition.finding_id) if addition.finding_id else None
    taught = findings.agents_of(db, finding) if finding else set()
    agents = (taught | turns.agents(db, addition.project_id)) or {"claude"}
    return Audience([one for one in _ORDER if one in taught], [one for one in _ORDER if one in agents])


def is_personal(db: Store, addition: Addition, text: str) -> bool:
    finding = findings.get(db, addition.finding_id) if addition.finding_id else None
    return holds_personal_detail(text) or bool(finding and finding.personal)


def shared_file(changeset: Changeset, root: Path, agent: Agent) -> Path:
    """The project's note that the agent loads, or else the one that it would."""
    loaded = trace(root, agent, edits=changeset.new_texts(), nearby=False).loaded
    own = [one for one in loaded if one.kind in ("project", "import") and one.file.parent == root]
    # A note that only imports AGENTS.md leaves the lessons to that file.
    imported = [one.file for one in own if one.file.name == "AGENTS.md"]
    named = [one.file for one in own if one.kind == "project"]
    return [*imported, *named, root / _USUAL_NAMES[agent]][0]


def private_place(root: Path, agent: Agent) -> Place:
    """Outside the project. Claude Code's auto-memory is better still, where it is turned on."""
    if agent == "gemini":
        return Place(memory_file(Tracer(agent, root, {})))
    if agent == "claude":
        return Place(claude_home() / "CLAUDE.md", serves_all_projects=True)
    # Codex has no private note for one project: AGENTS.override.md would hide the project's AGENTS.md.
    loaded = (one.file for one in trace(root, agent, nearby=False).loaded if one.kind == "user")
    return Place(next(loaded, codex_home() / "AGENTS.md"), serves_all_projects=True)


def is_tracked(file: Path) -> bool:
    checkout = checkout_of(file.parent)
    return bool(checkout and git(checkout, "ls-files", "--", str(file)))


def readers(files: Sequence[EditedFile], traces: Sequence[Trace]) -> list[Agent]:
    """The agents that are sent the last line of one of these files, which is where an addition goes."""
    texts = {edited.file: (edited.ledger.render() or "").strip() for edited in files}
    last_lines = {file: lines_of(text)[-1].strip() for file, text in texts.items() if text}

    def holds_one(note: Loaded) -> bool:
        line = last_lines.get(os.path.realpath(note.file))
        return line is not None and line in map(str.strip, lines_of(note.text))

    return list(dict.fromkeys(one.agent for one in traces if any(map(holds_one, one.loaded))))
