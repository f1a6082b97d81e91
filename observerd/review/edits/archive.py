"""The private, plain-text archive: for each decision, every file as it was and as it became.

This is the one place where text is kept exact, secrets included, because undo needs it so.
"""

import time
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path

import msgspec

from observerd.base import home
from observerd.base.files import sync_folder, write_atomically
from observerd.review.edits.ledger import Ledger
from store.decisions import Decision
from store.errors import UserError
from store.moves import renamed


def folder(decision: Decision) -> Path:
    return home.archive_dir() / decision.archive_id


def _path(decision: Decision, file: str, suffix: str) -> Path:
    # No agent loads a name that ends like this.
    number = next(
        change.number or place for place, change in enumerate(decision.changes, 1) if change.file == file
    )
    named = folder(decision) / f"{number}-{Path(file).name[:50]}.{suffix}"
    # A note that has moved since may have got another name.
    return next(named.parent.glob(f"{number}-*.{suffix}"), named) if decision.renames else named


def save(decisions: Sequence[Decision], files: Mapping[str, tuple[bytes | None, Ledger]]) -> None:
    """The decisions share one folder. `files` has each file's old bytes and its new ledger."""
    target = home.private_dir(folder(decisions[0]))
    writers = {change.file: decision for decision in decisions for change in decision.changes}
    for file, (before, ledger) in files.items():
        kept = {"before": before, "after": ledger.to_bytes(), "ledger": msgspec.json.encode(ledger)}
        for suffix, data in kept.items():
            if data is not None:
                write_atomically(_path(writers[file], file, suffix), data)
    summaries = (
        _summary(decision, {file: ledger for file, (_, ledger) in files.items()}) for decision in decisions
    )
    write_atomically(target / "superseded.txt", "\n".join(summaries).encode(errors="backslashreplace"))
    sync_folder(target.parent)


def _summary(decision: Decision, ledgers: Mapping[str, Ledger]) -> str:
    parts = [f"{decision.kind} {' '.join(p.id for p in decision.proposals)}, {time.ctime(decision.at)}"]
    for change in decision.changes:
        ledger = ledgers[change.file]
        parts += [change.file, *(ledger.words_of(e)[0] for e in ledger.edits if e.decision_id == decision.id)]
    return "\n\n".join(filter(None, parts)) + "\n"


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
        f"The archive folder {folder(decision)} is missing or damaged; nothing was written.",
        hint="Restore it from a backup. `observerd review history` still shows the superseded text.",
    )
