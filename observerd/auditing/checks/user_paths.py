"""Dead paths in user-level notes. No project's code can judge those notes, but this machine can."""

from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.auditing.checks.check import Audit, Result
from observerd.auditing.intake import split_notes
from signals.rules.machine_paths import dead_paths
from store.ids import digest
from store.records import alert_on

RULES: dict[str, str] = {}  # it reports as `outside-path-missing`


def run(audit: Audit) -> Result:
    """Their claims belong to no project, so the alerts propose no edit."""
    notes = {file: note for file, note in audit.survey.notes.items() if note.scope == "global"}
    split, _ = split_notes(notes, audit.survey)
    project_id, raised = audit.project.id, []
    for file, claims in split.items():
        ignored = {file: ignores.find(notes[file].text, claims)}
        for claim in claims:
            named = replace(claim, id=digest(project_id, file, claim.key))
            for signal in dead_paths(claim):
                if not ignores.covers(ignored, file, claim.line_start, signal.rule):
                    alert = alert_on(
                        named, signal, project_id=project_id, origin="user_paths", score=signal.strength
                    )
                    raised.append(replace(alert, claim_id=None, action=None))
    return Result(raised)
