"""Notes that an agent cuts off, or that cost much in every conversation."""

from collections.abc import Iterator
from pathlib import Path

from signals.hygiene.project_notes import Fault, ProjectNotes, excerpt
from signals.loading.caps import CODEX_BYTES, NEAR
from signals.loading.records import AGENT_NAMES, Line, Loaded, Trace
from signals.loading.trace import trace
from signals.notes.index import index_lines
from signals.secrets import redact
from store.records import Evidence

COSTLY_TOKENS = 10_000
_NAMED = 5
_MAX_EVIDENCE = 500


def load_truncated(project_notes: ProjectNotes) -> Iterator[Fault]:
    for file, (agent, loaded) in _capped(project_notes).items():
        if not loaded.lost:
            continue
        first, last = loaded.lost[0].number, loaded.lost[-1].number
        names = ", ".join(map(_name, loaded.lost[:_NAMED]))
        more = f" and {len(loaded.lost) - _NAMED:,} more" if len(loaded.lost) > _NAMED else ""
        yield Fault(
            file=file,
            subject=loaded.file.name,
            message=f"{agent} cuts {loaded.file.name} off at line {first}: it needs {loaded.cap}. "
            f"Never loaded: {names}{more}.",
            strength=0.8,
            line=first,
            last_line=last,
            evidence=tuple(
                Evidence(file, line.number, excerpt(redact(line.text), 200))
                for line in loaded.lost[:_MAX_EVIDENCE]
            ),
        )


def load_near_limit(project_notes: ProjectNotes) -> Iterator[Fault]:
    capped = _capped(project_notes)
    cut_below = {top for file, (_, loaded) in capped.items() if loaded.lost for top in Path(file).parents}
    for file, (agent, loaded) in capped.items():
        if loaded.lost or not loaded.cap or loaded.cap.share < NEAR:
            continue
        if loaded.kind == "project" and loaded.file.parent in cut_below:
            continue  # the limit is already passed further down, and that alert says so
        yield Fault(
            file=file,
            subject=loaded.file.name,
            message=f"{loaded.file.name} needs {loaded.cap}. Past that, {agent} drops the last lines.",
            strength=0.4,
        )


def token_cost(project_notes: ProjectNotes) -> Iterator[Fault]:
    for found in sorted(project_notes.traces, key=lambda found: found.tokens):
        largest = sorted(found.loaded, key=lambda loaded: -loaded.tokens)
        note = next(filter(None, (project_notes.note_at(loaded.file) for loaded in largest)), None)
        if found.tokens >= COSTLY_TOKENS and note:
            yield Fault(
                file=str(note.path),
                subject="always-loaded notes",
                message=f"{AGENT_NAMES[found.agent]} is sent about {found.tokens:,} tokens of notes in every "
                f"conversation, {largest[0].tokens:,} of them from {largest[0].file.name}. "
                "`observerd trace` lists them.",
                strength=0.2,
                evidence=tuple(Evidence(str(loaded.file)) for loaded in largest[:_NAMED]),
            )


def _capped(project_notes: ProjectNotes) -> dict[str, tuple[str, Loaded]]:
    """Each note that is under a cap, with the agent whose cap it is."""
    return {
        str(note.path): (AGENT_NAMES[found.agent], loaded)
        for found in (*project_notes.traces, *_nested_codex(project_notes))
        for loaded in found.loaded
        if loaded.cap and (note := project_notes.note_at(loaded.file))
    }


def _nested_codex(project_notes: ProjectNotes) -> list[Trace]:
    """Codex's cap is shared down the tree, so each folder with a note is a start folder to try."""
    tops = {found.folder for found in project_notes.traces}
    files = [loaded for found in project_notes.traces if found.agent == "codex" for loaded in found.loaded]
    limit = min((loaded.cap.limit for loaded in files if loaded.cap), default=CODEX_BYTES)
    sizes: dict[Path, int] = {}
    for note in project_notes.notes.values():
        # Nobody starts an agent inside a folder such as .claude/skills.
        below = [note.path.parent.relative_to(top) for top in tops if note.path.is_relative_to(top)]
        if any(not any(part.startswith(".") for part in folder.parts) for folder in below):
            sizes[note.path.parent] = sizes.get(note.path.parent, 0) + len(note.text.encode())
    return [
        trace(folder, "codex", nearby=False)
        for folder in sizes.keys() - tops
        if sum(sizes.get(above, 0) for above in (folder, *folder.parents)) >= limit * NEAR
    ]


def _name(line: Line) -> str:
    text = redact(line.text)
    entry = next(iter(index_lines(text)), None)
    return f"{excerpt(entry.title, 40)} ({entry.target})" if entry else f'"{excerpt(text.lstrip("-* "), 40)}"'
