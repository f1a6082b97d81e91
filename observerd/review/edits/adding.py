"""Plans an addition: an auto-memory note with its index line, or one line of another note."""

import itertools
import json
import os
import re
from pathlib import Path
from urllib.parse import quote

from observerd.base.display import short_path
from observerd.base.review_settings import Destination
from observerd.review.edits import destinations
from observerd.review.edits.changeset import Changeset, EditedFile, read_exact
from observerd.review.edits.ledger import Ledger
from signals.loading.caps import cut_index
from signals.loading.records import AGENT_NAMES, Agent
from signals.loading.trace import trace
from signals.notes import front_matter
from signals.notes.index import INDEX, index_lines
from signals.notes.markup import lines_of
from signals.notes.memory import memory_dir
from signals.text.files import decode
from store.decisions import Proposal
from store.errors import UserError
from store.records import Addition

_HOOK_WIDTH, _LESSON_WIDTH = 120, 300
_NAME_WORDS = 6


def plan_addition(changeset: Changeset, proposal: Proposal, root: Path, to: Destination) -> None:
    addition = proposal.addition
    assert addition is not None
    text = _inert(proposal.fix or addition.text)
    if addition.note:
        _list_note(changeset, addition, Path(addition.note), text, root)
    elif addition.into or to == "agents":
        _add_to_project(changeset, addition, text, root, root / (addition.into or "AGENTS.md"))
        if destinations.is_personal(changeset.db, addition, text):
            changeset.warnings.append("This concerns one person or machine, and goes to a shared file")
    elif to == "memory":
        _add_to_memory(changeset, addition, text, root)
    else:
        _add_for_each_agent(changeset, addition, text, root)


def _add_for_each_agent(changeset: Changeset, addition: Addition, text: str, root: Path) -> None:
    audience = destinations.audience_of(changeset.db, addition)
    personal = destinations.is_personal(changeset.db, addition, text)
    for agent in audience.agents:
        loaded = trace(root, agent, edits=changeset.new_texts(), nearby=False).loaded
        written = {edited.file for edited in changeset.touched_by(changeset.decision_id)}
        if any(_item(text) in one.text and os.path.realpath(one.file) in written for one in loaded):
            continue  # it loads the file that was chosen for another agent
        try:
            with changeset.all_or_nothing():
                _add_for(agent, changeset, addition, text, root, personal=personal)
        except UserError as error:
            if agent in (audience.taught or audience.agents):
                raise
            cause = error.message.removesuffix("; nothing was written.")
            changeset.warnings.append(f"{AGENT_NAMES[agent]} is left out: {cause}")


def _add_for(
    agent: Agent, changeset: Changeset, addition: Addition, text: str, root: Path, *, personal: bool
) -> None:
    if agent == "claude" and memory_dir(root):
        if personal:
            _require_untracked(Path(os.path.realpath(memory_dir(root) or root)) / INDEX)
        _add_to_memory(changeset, addition, text, root)
    elif personal:
        place = destinations.private_place(root, agent)
        path = Path(os.path.realpath(place.file))
        _require_untracked(path)
        line = f"In `{short_path(root)}`: {text}" if place.serves_all_projects else text
        _append_items(changeset, _writable(changeset, path), [_item(line)], addition.id)
    else:
        _add_to_project(changeset, addition, text, root, destinations.shared_file(changeset, root, agent))


def _require_untracked(path: Path) -> None:
    if destinations.is_tracked(path):
        raise UserError(
            f"This concerns one person or machine, and git tracks {path}; nothing was written.",
            hint="Choose its place yourself, with `--to memory` or `--to agents`.",
        )


def _item(text: str) -> str:
    return f"- {' '.join(text.split())}"


def _inert(text: str) -> str:
    """The words come from a transcript, and must not import a file or hide what follows them."""
    parts = text.replace("<!--", "&lt;!--").split("`")
    parts[::2] = (re.sub(r"(?<!\S)@[\w./~]\S*", r"`\g<0>`", part) for part in parts[::2])
    return "`".join(parts)


def _flat(text: str, width: int) -> str:
    flat = " ".join(text.split())
    if len(flat) <= width:
        return flat
    short = flat[:width].rpartition(" ")[0] or flat[:width]
    return (short.rpartition("`")[0].rstrip() if short.count("`") % 2 else short) + "…"


def _add_to_memory(changeset: Changeset, addition: Addition, text: str, root: Path) -> None:
    folder = memory_dir(root)
    if folder is None:
        raise UserError(
            f"Auto-memory is turned off for {root}; nothing was written.",
            hint="Add the line to AGENTS.md instead, with `--to agents`.",
        )
    folder = Path(os.path.realpath(folder))
    base = "-".join(re.findall(r"[^\W_]{1,12}", addition.title.lower())[:_NAME_WORDS])[:60] or "note"
    names = (base if number == 1 else f"{base}-{number}" for number in itertools.count(1))
    name = next(n for n in names if n != "memory" and not os.path.lexists(folder / f"{n}.md"))
    description = json.dumps(_flat(text, _HOOK_WIDTH), ensure_ascii=False)
    header = f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {addition.type}\n---\n"
    note = _writable(changeset, folder / f"{name}.md")
    note.ledger.append(changeset.edit(note, "insert", proposal_id=addition.id), f"{header}\n{text}\n")
    _list_note(changeset, addition, Path(note.file), text, root)


def _list_note(changeset: Changeset, addition: Addition, note: Path, hook: str, root: Path) -> None:
    memory = Path(os.path.realpath(memory_dir(root) or note.parent))
    folder = memory if note.is_relative_to(memory) else note.parent
    index, target = _writable(changeset, folder / INDEX), note.relative_to(folder).as_posix()
    if addition.note and (not note.is_file() or target in {e.target for e in index_lines(index.ledger.text)}):
        raise UserError(
            f"{note} is gone, or is already listed in {INDEX}; nothing was written.",
            hint="Reject the proposal.",
        )
    # With no index Claude Code lists every note itself, so a new one must leave none out.
    unlisted = sorted(set(folder.rglob("*.md")) - {note}) if index.before is None else []
    targets = {other.relative_to(folder).as_posix(): other for other in unlisted}
    lines = [
        _index_line(other.stem, name, _description(other))
        for name, other in targets.items()
        if "/." not in f"/{name}"
    ]
    # Only the index is sure to be loaded, so a lesson stands in it whole.
    lines.append(
        _index_line(addition.title, target, hook, _LESSON_WIDTH if addition.finding_id else _HOOK_WIDTH)
    )
    _append_items(changeset, index, lines, addition.id if addition.note else "")
    if (cut := cut_index(index.ledger.text)).lost:
        raise UserError(
            f"{index.file} is full ({cut.cap}), so no agent would see the new line; nothing was written.",
            hint="Shorten the index first, or add the line to AGENTS.md with `--to agents`.",
        )


def _index_line(title: str, target: str, hook: str, width: int = _HOOK_WIDTH) -> str:
    label = re.sub(r"[\[\]]", "", _flat(_inert(title), 60))
    link = re.sub(r"[ ()<>#%:]", lambda found: quote(found[0]), target)
    return f"- [{label}]({link})" + (f" — {_flat(hook, width)}" if hook else "")


def _description(note: Path) -> str:
    try:
        text = decode(read_exact(str(note)) or b"").text
    except UserError:
        return ""  # it is listed all the same
    return _inert(str(front_matter.parse(text).get("description") or ""))


def _add_to_project(changeset: Changeset, addition: Addition, text: str, root: Path, named: Path) -> None:
    path = Path(os.path.realpath(named))
    if not path.is_relative_to(root):
        raise UserError(
            f"{named} is a link to {path}, outside the project; nothing was written.",
            hint="Add the note to auto-memory instead, with `--to memory`.",
        )
    _append_items(changeset, _writable(changeset, path), [_item(text)], addition.id)
    for loaded in trace(root, "codex", edits=changeset.new_texts(), nearby=False).loaded:
        if loaded.truncated and os.path.realpath(loaded.file) == str(path):
            raise UserError(
                f"{path} is full ({loaded.cap}), so Codex would not see the new line; nothing was written.",
                hint="Shorten it first, or add the note to auto-memory with `--to memory`.",
            )


def _writable(changeset: Changeset, path: Path) -> EditedFile:
    edited = changeset.open(path)
    if edited.ledger.removed_by:
        edited.ledger = Ledger(created=True)
    return edited


def _append_items(changeset: Changeset, edited: EditedFile, items: list[str], proposal_id: str) -> None:
    last = "".join(lines_of(edited.ledger.text)[-1:])
    in_list = not last.strip() or last.startswith(("- ", " ", "<!--"))
    lines = "".join(item + edited.newline for item in items)
    edit = changeset.edit(edited, "insert", proposal_id=proposal_id)
    edited.ledger.append(edit, lines, gap="" if in_list else edited.newline)
