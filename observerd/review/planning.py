"""Turns proposals into one changeset, in memory. A diff and its approval are planned in the same way."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from observerd.base.config import Config
from observerd.base.display import short_path
from observerd.base.review_settings import Destination
from observerd.review import checking, guards, recovery, verifying
from observerd.review.edits.adding import plan_addition
from observerd.review.edits.changeset import Changeset, new_changeset
from observerd.review.edits.moving_memory import is_stranded, plan_memory_move
from observerd.review.edits.superseding import no_edit, plan_alert, unusable
from signals.edits.checks import Outcome
from signals.notes.index import INDEX
from store import projects
from store.db import Store
from store.decisions import Proposal
from store.errors import UserError
from store.ids import digest


def root_of(db: Store, project_id: str) -> Path:
    project = projects.get(db, project_id)
    assert project is not None
    return Path(project.root)


def position(proposal: Proposal) -> tuple[bool, str, float, int]:
    """Edits are made from the end of a note, so that none moves the next; indexes come after their notes.

    A block is replaced before the claims inside it, whose edits it would not survive.
    """
    file, claim, block = proposal.file or "", proposal.claim, proposal.block
    line = claim.line_start if claim else -1
    last_line = line - block.above + block.text.count("\n") + 0.5 if block else line
    return os.path.basename(file) != INDEX, file, last_line, claim.start if claim else -1


def fingerprint(changeset: Changeset) -> str:
    """Stands for a diff, so that what is approved is what was shown."""
    return digest(*(change.file + change.before + change.after for change in changeset.changes()))


class Planner:
    """Adds one project's proposals to a changeset. What is refused leaves no trace in it."""

    def __init__(
        self,
        db: Store,
        config: Config,
        project_id: str,
        to: Destination | None,
        outcomes: Mapping[str, Outcome],
    ) -> None:
        self.changeset, self.root = new_changeset(db, project_id), root_of(db, project_id)
        self._db, self._config, self._to, self.outcomes = db, config, to or config.review.add_to, outcomes
        self._calm: set[str | None] = set()

    def require_calm(self, files: Sequence[str | None]) -> None:
        if unchecked := set(files) - self._calm:
            guards.require_calm(self._db, self.changeset.project_id, unchecked)
            self._calm |= unchecked

    def add(self, proposals: Sequence[Proposal]) -> None:
        changeset = self.changeset
        self.require_calm([proposal.file for proposal in proposals])
        with changeset.all_or_nothing():
            for proposal in sorted(proposals, key=position, reverse=True):
                self._plan(proposal)
            for edited in changeset.touched_by(changeset.decision_id):
                self.require_calm([edited.file])
                if edited.before != edited.after():
                    guards.require_writable(Path(edited.file))

    def _plan(self, proposal: Proposal) -> None:
        changeset, outcome = self.changeset, self.outcomes.get(proposal.id, Outcome())
        if is_stranded(proposal):
            changeset.brought |= plan_memory_move(changeset, proposal, self.root)
        elif proposal.addition:
            plan_addition(changeset, proposal, self.root, self._to)
        elif proposal.file:
            plan_alert(changeset, proposal, marks=self._config.review.marks)
        elif proposal.action == "rewrite":
            raise no_edit(proposal)
        if outcome.faults:
            raise unusable(proposal, "; ".join(outcome.faults))
        if outcome.dropped:
            changeset.warnings.append(f"The fix drops what the claim says of {', '.join(outcome.dropped)}")

    def last_warnings(self) -> list[str]:
        """About the files as a whole."""
        linked = [
            e.file for e in self.changeset.touched() if e.before is not None and os.stat(e.file).st_nlink > 1
        ]
        warnings = [f"{short_path(file)} has hard links, which will keep the old text" for file in linked]
        return warnings + verifying.side_effects(self.changeset, self.root)


def check_texts(db: Store, config: Config, proposals: Sequence[Proposal]) -> dict[str, Outcome]:
    """By id, with one audit for each project. The rules' own fixes were checked when they were chosen."""
    unchecked = [
        one for one in proposals if one.fix and one.alert and (one.author or one.alert.origin != "rules")
    ]
    outcomes: dict[str, Outcome] = {}
    for project_id in dict.fromkeys(one.project_id for one in unchecked):
        outcomes |= checking.measure(recovery.audit_again(db, config, project_id), unchecked)
    return outcomes


def plan_approval(
    db: Store,
    config: Config,
    proposals: Sequence[Proposal],
    to: Destination | None = None,
    outcomes: Mapping[str, Outcome] | None = None,
) -> Changeset:
    """What approving these proposals as one decision would do. Nothing is written."""
    changeset, refused = plan_what_fits(db, config, proposals, to, outcomes)
    for error in refused.values():
        raise error
    return changeset


def plan_what_fits(
    db: Store,
    config: Config,
    proposals: Sequence[Proposal],
    to: Destination | None = None,
    outcomes: Mapping[str, Outcome] | None = None,
) -> tuple[Changeset, dict[str, UserError]]:
    """As `plan_approval`, without the proposals that are refused. Those are returned too, by id."""
    project_id, refused = proposals[0].project_id, {}
    outcomes = check_texts(db, config, proposals) if outcomes is None else outcomes
    planner = Planner(db, config, project_id, to, outcomes)
    for proposal in sorted(proposals, key=position, reverse=True):
        try:
            planner.add([proposal])
        except UserError as error:
            refused[proposal.id] = error
    planner.changeset.warnings += planner.last_warnings()
    return planner.changeset, refused
