"""Files that are meant to load, and that an agent drops or misreads without a word."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from signals.hygiene.project_notes import Fault, ProjectNotes
from signals.loading.listing import entry_of
from signals.loading.records import AGENT_NAMES, Agent, ListedKind
from signals.loading.trace import trace
from signals.loading.visible import joined, visible_lines
from signals.notes import front_matter
from signals.notes.imports import imports_of
from signals.notes.note import Note
from signals.text.comparing import Splice, spliced
from store.records import Claim, Evidence

# The files whose reader was measured. A file without front matter among the subagents may be their README.
_READERS: tuple[tuple[str, Agent, ListedKind], ...] = (
    (r"/\.claude/skills/[^/]+/SKILL\.md$", "claude", "skill"),
    (r"/\.claude/commands/.+\.md$", "claude", "command"),
    (r"/\.claude/agents/.+\.md$", "claude", "subagent"),
    (r"/\.(?:agents|codex)/skills/.+/SKILL\.md$", "codex", "skill"),
    (r"/\.gemini/skills/[^/]+/SKILL\.md$", "gemini", "skill"),
)
_STUB = 500  # characters
_POINTER = re.compile(
    r"\[[^\[\]]{0,60}\]\((?:\./)?AGENTS\.md\)|`@?(?:\./)?AGENTS\.md`|(?<!\S)(?:\./)?AGENTS\.md"
)


def front_matter_invalid(project_notes: ProjectNotes) -> Iterator[Fault]:
    for file, note in project_notes.on_request.items():
        reader = next(((agent, kind) for place, agent, kind in _READERS if re.search(place, file)), None)
        if reader is None or (reader[1] == "subagent" and not note.text.lstrip().startswith("---")):
            continue
        agent, kind = reader
        entry = entry_of(agent, kind, note.path, note.text)
        if entry.fault:
            ignores = f"ignores this {kind}'s description and settings"
            effect = f"drops this {kind}" if entry.is_dropped else ignores
            message = f"{AGENT_NAMES[agent]} {effect}: {entry.fault}."
            yield Fault(file=file, subject="front matter", message=message, strength=0.8)
    for file, note in project_notes.notes.items():
        if "/.claude/rules/" in file and "\npaths:" in note.text[: front_matter.body_start(note.text)]:
            yield from _unscoped_rule(note, [c for c in project_notes.claims[file] if c.kind == "pattern"])


def _unscoped_rule(rule: Note, patterns: list[Claim]) -> Iterator[Fault]:
    error = front_matter.parse_as_agents_do(rule.text).error
    if error is None:
        return

    def is_mended_by_quotes(claim: Claim) -> bool:
        quoted = spliced(rule.text, [Splice(claim.start, claim.end, json.dumps(claim.text))])
        return front_matter.parse_as_agents_do(quoted).error is None

    claim = next(filter(is_mended_by_quotes, patterns[:20]), None)
    yield Fault(
        file=str(rule.path),
        subject="front matter",
        message=f"Claude Code ignores `paths:`, and always loads this rule: it is not valid YAML ({error}).",
        strength=0.6,
        line=claim.line_start if claim else 1,
        claim=claim,
        action="correct" if claim else None,
        fix=json.dumps(claim.text) if claim else None,
    )


def agents_md_shadowed(project_notes: ProjectNotes) -> Iterator[Fault]:
    for agents in project_notes.notes.values():
        if agents.path.name != "AGENTS.md" or agents.scope != "checkout":
            continue
        folder = agents.path.parent
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        own = [note for name in names if (note := project_notes.note_at(folder / name)) and _sent(note)]
        if not own or agents in own or not all(_is_stub(note, agents) for note in own):
            continue
        loaded = {os.path.realpath(each.file) for each in trace(folder, "claude", nearby=False).loaded}
        if str(agents.path) not in loaded and str(own[0].path) in loaded:
            yield _shadowing(project_notes, own[0], agents)


def _sent(note: Note) -> str:
    return joined(visible_lines(note.text))


def _is_stub(note: Note, agents: Note) -> bool:
    """It cannot be meant to replace AGENTS.md: it is one person's additions, or says next to nothing."""
    if note.path.name == "CLAUDE.local.md":
        return True
    size = len(_sent(note))
    return size <= _STUB and ("AGENTS.md" in note.text or size * 5 <= len(agents.text))


def _shadowing(project_notes: ProjectNotes, stub: Note, agents: Note) -> Fault:
    name = os.path.relpath(agents.path, stub.path.parent)
    claim, fix = None, None
    for each in project_notes.prose(str(stub.path)):
        new = _POINTER.sub(f"@{name}", each.text, count=1)
        if Path(agents.path) in imports_of(stub.path, new):
            claim, fix = each, new
            break
    return Fault(
        file=str(stub.path),
        subject="AGENTS.md",
        message=f"{stub.path.name} keeps Claude Code from loading AGENTS.md. Import it with @{name}.",
        strength=0.8,
        line=claim.line_start if claim else 1,
        claim=claim,
        action="correct" if claim else None,
        fix=fix,
        evidence=(Evidence(str(agents.path)),),
    )
