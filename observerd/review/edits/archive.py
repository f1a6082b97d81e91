"""The private, plain-text archive: for each decision, every file as it was and as it became.

This is the one place where text is kept exact, secrets included, because undo needs it so.
"""

import time
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

import msgspec

from observerd.base import home
from observerd.base.files import sync_folder, write_atomically
from observerd.review.edits.ledger import Ledger
from store.decisions import Decision
from store.errors import UserError
from store.moves import renamed


def folder(decision_id: str) -> Path:
    return home.archive_dir() / decision_id


def _path(decision: Decision, file: str, suffix: str) -> Path:
    # No agent loads a name that ends like this.
    number = [change.file for change in decision.changes].index(file) + 1
    named = folder(decision.id) / f"{number}-{Path(file).name[:50]}.{suffix}"
    # A note that has moved since may have got another name.
    return next(named.parent.glob(f"{number}-*.{suffix}"), named) if decision.renames else named


def save(decision: Decision, files: Mapping[str, tuple[bytes | None, Ledger]]) -> None:
    """`files` has each file's old bytes and its new ledger."""
    target = home.private_dir(folder(decision.id))
    summary = [f"{decision.kind} {' '.join(p.id for p in decision.proposals)}, {time.ctime(decision.at)}\n"]
    for change in decision.changes:
        before, ledger = files[change.file]
        versions = {"before": before, "after": ledger.to_bytes()}
        for suffix, data in (versions | {"ledger": msgspec.json.encode(ledger)}).items():
            if data is not None:
                write_atomically(_path(decision, change.file, suffix), data)
        summary.append(f"\n{change.file}\n")
        removed = (ledger.words_of(edit)[0] for edit in ledger.edits if edit.decision_id == decision.id)
        summary += [f"\n{words}\n" for words in removed if words]
    write_atomically(target / "superseded.txt", "".join(summary).encode(errors="backslashreplace"))
    sync_folder(target.parent)


def versions(decision: Decision, file: str) -> tuple[bytes | None, bytes | None]:
    """The file's bytes before the decision and after it; None for no file."""
    change = next(change for change in decision.changes if change.file == file)
    try:
        before = _path(decision, file, "before").read_bytes() if change.before else None
        return before, _path(decision, file, "after").read_bytes() if change.after else None
    except OSError as error:
        raise _damaged(decision) from error


def ledger(decision: Decision, file: str) -> Ledger:
    try:
        kept = msgspec.json.decode(_path(decision, file, "ledger").read_bytes(), type=Ledger)
    except (OSError, msgspec.DecodeError) as error:
        raise _damaged(decision) from error
    for edit in kept.edits:
        edit.follows_removal_of = reduce(renamed, decision.renames, edit.follows_removal_of)
    return kept


def _damaged(decision: Decision) -> UserError:
    return UserError(
        f"The archive folder {folder(decision.id)} is missing or damaged; nothing was written.",
        hint="Restore it from a backup. `observerd review history` still shows the superseded text.",
    )
