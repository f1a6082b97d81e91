"""Notes that the memory index leaves out, and index lines that lead nowhere."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from signals.hygiene.lookup import is_gone
from signals.hygiene.project_notes import Fault, ProjectNotes, excerpt
from signals.loading.caps import cut_index
from signals.loading.visible import visible_lines
from signals.notes import front_matter
from signals.notes.index import IndexLine, index_lines, wiki_links
from signals.notes.markup import without_comments
from signals.notes.note import Note
from signals.secrets import redact
from signals.text.spelling import as_on_disk
from store.records import Action, Claim, Evidence

_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,200}\.md\b", re.IGNORECASE)


def index_orphan(project_notes: ProjectNotes) -> Iterator[Fault]:
    for index, topics in project_notes.memories():
        planned, fits = index.text.rstrip(), True
        for note in _unlisted(index, topics):
            name = note.path.relative_to(index.path.parent).as_posix()
            hook = _hook(note)
            # No edit of ours may push an entry past the cap.
            planned += f"\n- [{title_of(note)}]({name}) — {hook}"
            fits = fits and not cut_index(planned).lost
            yield Fault(
                file=str(note.path),
                subject=name,
                message=f"{index.path.name} does not list {name}, so the agent does not know that it exists."
                + ("" if fits else " The index is full: shorten it first."),
                strength=0.5,
                action="add" if fits else None,
                fix=hook if fits else None,
                evidence=(Evidence(str(index.path)),),
            )


def index_dangling(project_notes: ProjectNotes) -> Iterator[Fault]:
    for index, topics in project_notes.memories():
        entries = index_lines(index.text)
        links_on = Counter(entry.line for entry in entries)
        claims = {claim.line_start: claim for claim in project_notes.claims.get(str(index.path), ())}
        by_name: dict[str, list[Path]] = {}
        for note in topics:
            by_name.setdefault(note.path.name.lower(), []).append(note.path)
        for entry in entries:
            if is_gone(_target(index, entry)):
                claim = claims.get(entry.line) if links_on[entry.line] == 1 else None
                yield _dangling(index, entry, claim, by_name.get(Path(entry.target).name.lower(), []))


def title_of(note: Note) -> str:
    name = front_matter.parse(note.text).get("name")
    return excerpt(re.sub(r"[\[\]]", "", redact(name or "")), 60) or note.path.stem


def _hook(note: Note) -> str:
    description = front_matter.parse(note.text).get("description")
    if not description or not description.strip():
        lines = [line.text for line in visible_lines(note.text) if line.text.strip()]
        description = next((line for line in lines if not line.startswith("#")), lines[0]).lstrip("#-* ")
    return excerpt(redact(description), 150)


def _target(note: Note, entry: IndexLine) -> Path:
    written = os.path.expanduser(entry.target.replace("\0", "").replace("\\", "/"))
    return as_on_disk(note.path.parent / written)


def _unlisted(index: Note, topics: list[Note]) -> list[Note]:
    """A link from a listed note counts, as a long index is often split; so does a name in the index."""
    waiting = {str(note.path): note for note in topics}
    reached = [index]
    for note in reached:
        targets = (os.path.realpath(_target(note, entry)) for entry in index_lines(note.text))
        reached += [waiting.pop(target) for target in targets if target in waiting]
    linked = {Path(entry.target).name.lower() for entry in index_lines(index.text)}
    names = {name.lower() for name in _FILE_NAME.findall(without_comments(index.text))}
    names |= {link.name.lower() for link in wiki_links(index.text)}
    # A link to the right name in the wrong folder is reported, and mended, as a dangling one.
    names -= linked & {note.path.name.lower() for note in reached}
    return [
        note
        for note in waiting.values()
        if visible_lines(note.text)
        and not names & {note.path.name.lower(), note.path.stem.lower(), title_of(note).lower()}
    ]


def _dangling(index: Note, entry: IndexLine, claim: Claim | None, moved: list[Path]) -> Fault:
    message = f"{index.path.name} links to {entry.target}, which does not exist."
    fix = None
    if len(moved) == 1:
        name = moved[0].relative_to(index.path.parent).as_posix()
        message += f" There is a {name}."
        if claim and f"]({entry.target}" in claim.text:
            fix = claim.text.replace(f"]({entry.target}", f"]({quote(name)}")
    # Only a line that is nothing but this entry can go without taking other facts with it.
    is_entry = bool(claim and claim.line_start == claim.line_end and claim.text.lstrip("*")[:1] == "[")
    can_go = is_entry and not moved
    without_fix: Action | None = "supersede" if can_go else None
    return Fault(
        file=str(index.path),
        subject=entry.target,
        message=message,
        strength=0.6,
        line=entry.line,
        claim=claim,
        action="correct" if fix else without_fix,
        fix=fix,
    )
