"""Dead paths in user-level notes. No project's code can judge those notes, but this machine can."""

from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.auditing.checks.check import Audit, Result
from observerd.auditing.intake import split_notes
from observerd.auditing.survey import Survey
from signals.rules.machine_paths import dead_paths
from store.ids import digest
from store.records import Claim, alert_on

RULES: dict[str, str] = {}  # it reports as `outside-path-missing`


def run(audit: Audit) -> Result:
    """Their claims belong to no project, so the alerts propose no edit."""
    project_id, raised = audit.project.id, []
    for file, claims in user_level_claims(audit.survey, project_id).items():
        ignored = {file: ignores.find(audit.survey.notes[file].text, claims)}
        for claim in claims:
            if ignores.covers(ignored, file, claim.line_start, "outside-path-missing"):
                continue
            for signal in dead_paths(claim):
                alert = alert_on(claim, signal, project_id=project_id, origin="user_paths", score=0.4)
                raised.append(replace(alert, claim_id=None, action=None))
    return Result(raised)


def user_level_claims(found: Survey, project_id: str) -> dict[str, list[Claim]]:
    """By file. They are not stored, so they get their ids here."""
    split, _ = split_notes(
        {file: note for file, note in found.notes.items() if note.scope == "global"}, found
    )
    return {
        file: [replace(c, id=digest(project_id, file, c.key)) for c in claims]
        for file, claims in split.items()
    }
