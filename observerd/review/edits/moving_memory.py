"""Plans the move of stranded auto-memory into the folder that Claude Code loads now."""

import itertools
import os
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from observerd.auditing.checks.stranded import STRANDED, notes_in
from observerd.base.display import short_path
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.locating import changed
from signals.loading.caps import cut_index
from signals.notes.index import INDEX
from signals.notes.markup import lines_of
from signals.notes.memory import memory_dir
from store import projects
from store.decisions import Proposal


def is_stranded(proposal: Proposal) -> bool:
    return proposal.alert is not None and proposal.alert.rule == STRANDED


def plan_memory_move(changeset: Changeset, proposal: Proposal, root: Path) -> dict[str, str]:
    """Nothing is overwritten. Returns the new path of each note that got another name, and of the folder."""
    assert proposal.alert is not None
    old, memory = Path(proposal.alert.subject), memory_dir(root)
    notes = notes_in(old)
    if memory is None or not notes:
        raise changed(proposal)
    new = Path(os.path.realpath(memory))
    is_in_use = any(memory_dir(Path(other.root)) == old for other in projects.known(changeset.db))
    if is_in_use:
        changeset.warnings.append(
            f"Another project now uses {short_path(old)}, so its notes are copied, and stay"
        )
    names: dict[str, str] = {}
    for note in notes:
        source, name = changeset.open(note), note.relative_to(old).as_posix()
        if name == INDEX:
            _merge_index(changeset, source, changeset.open(new / INDEX), names, proposal.id)
        else:
            target = _free_place(changeset, source, old, new, Path(name))
            names[name] = Path(target.file).relative_to(new).as_posix()
            if target.before is None:
                _create(changeset, source, target, source.ledger.text, proposal.id)
        if not is_in_use:
            source.ledger.removed_by = changeset.decision_id
            changeset.touch(source)
    renamed = {str(old / name): str(new / now) for name, now in names.items() if now != name}
    return renamed | {str(old): str(new)}


def _free_place(changeset: Changeset, source: EditedFile, old: Path, new: Path, name: Path) -> EditedFile:
    """Under its own name, unless a different note has that."""
    numbered = (name.with_stem(f"{name.stem}-{number}") for number in itertools.count(2))
    for choice in itertools.chain([name], (other for other in numbered if not os.path.lexists(old / other))):
        target = changeset.open(new / choice)
        if not target.touched_by and target.before in (None, source.before):
            break
    return target


def _create(
    changeset: Changeset, source: EditedFile, target: EditedFile, text: str, proposal_id: str
) -> None:
    target.ledger = replace(source.ledger, segments=[], edits=[], created=True)
    target.mode = source.mode
    target.ledger.append(changeset.edit(target, "insert", proposal_id=proposal_id), text)


def _merge_index(
    changeset: Changeset, source: EditedFile, target: EditedFile, names: dict[str, str], proposal_id: str
) -> None:
    text = source.ledger.text
    for name, now in names.items():
        for link in {name, f"./{name}", quote(name)} if now != name else ():
            text = text.replace(f"]({link})", f"]({quote(now)})")
    if target.before is None:
        _create(changeset, source, target, text, proposal_id)
        return
    listed = {line.strip() for line in lines_of(target.ledger.text)}
    lacking = [
        line.rstrip("\r\n") for line in lines_of(text) if not line.strip() or line.strip() not in listed
    ]
    if any(map(str.strip, lacking)):
        edit = changeset.edit(target, "insert", proposal_id=proposal_id)
        target.ledger.append(edit, "".join(line + target.newline for line in lacking))
    if (cut := cut_index(target.ledger.text)).lost:
        changeset.warnings.append(f"{short_path(target.file)} will be over its cap ({cut.cap}); shorten it")
