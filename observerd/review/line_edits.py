"""The edit of each alert as whole lines, for a report that another program applies. Nothing is written."""

import contextlib
import difflib
from collections.abc import Iterator

from observerd.auditing.report import LineEdit, Report
from observerd.base.config import Config
from observerd.review import planning
from observerd.review.edits.changeset import EditedFile
from signals.notes.markup import lines_of
from signals.secrets import redact
from store import projects
from store.db import Store
from store.decisions import Proposal
from store.errors import UserError

MAX_ALERTS = 500  # each is planned by itself, so that it can be applied by itself


def line_edits(db: Store, config: Config, report: Report) -> dict[str, list[LineEdit]]:
    """By alert id. An edit that approval would refuse, or that would show a secret, is left out."""
    found = {}
    ready = [alert for alert in report.alerts if alert.file and alert.action in ("correct", "supersede")]
    alerts = [alert for alert in ready if projects.get(db, alert.project_id)]
    for alert in alerts[:MAX_ALERTS]:
        assert alert.action is not None
        claim = report.claims.get(alert.claim_id or "")
        proposal = Proposal(
            id=alert.id,
            project_id=alert.project_id,
            action=alert.action,
            alert=alert,
            claim=claim,
            fix=alert.fix,
        )
        with contextlib.suppress(UserError):
            files = planning.plan_approval(db, config, [proposal]).touched()
            found[alert.id] = [edit for edited in files for edit in _changed_lines(edited)]
    return found


def _changed_lines(edited: EditedFile) -> Iterator[LineEdit]:
    text = edited.ledger.render() or ""
    old, new, hidden = lines_of(edited.old_text or ""), lines_of(text), lines_of(redact(text))
    for verb, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if verb == "equal":
            continue
        if new[new_start:new_end] != hidden[new_start:new_end]:
            raise UserError(f"The edit of {edited.file} would show a secret.")
        yield LineEdit(edited.file, start + 1, end + 1, "".join(new[new_start:new_end]))
