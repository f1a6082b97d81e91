"""An audit as JSON."""

from msgspec.structs import asdict

from observerd.auditing.report import Report
from store.records import Alert


def payload(report: Report) -> dict[str, object]:
    total, checked = len(report.claims), len(report.checked)
    result: dict[str, object] = {
        "coverage": {"claims": total, "checked": checked, "unchecked": total - checked},
        "alerts": list(map(_alert, report.alerts)),
        "notes": report.notes,
        "kinds": report.kinds,
        "left_out": report.left_out,
        "revisions": report.revisions,
        "unknown": report.unknown,
        "problems": report.problems,
        "complete": not report.incomplete,
    }
    if report.scores is not None:
        result["claims"] = [
            {
                "id": claim.id,
                "file": claim.file,
                "line_start": claim.line_start or None,
                "line_end": claim.line_end or None,
                "finding_id": claim.finding_id,
                "entry_id": claim.entry_id,
                "text": claim.text,
                "score": report.scores.get(claim.id, 0.0),
                "checked": claim.id in report.checked,
            }
            for claim in report.claims.values()
        ]
    return result | report.extras


def _alert(alert: Alert) -> dict[str, object]:
    return {key: value for key, value in asdict(alert).items() if key not in ("origin", "project_id")}
