"""An audit for code hosts: SARIF 2.1.0, and GitHub Actions annotations."""

import os
from pathlib import Path
from urllib.parse import quote

from observerd import __version__
from observerd.auditing.checks.registry import rule_summaries
from observerd.auditing.report import LineEdit, Report
from observerd.base.display import escape
from store.records import Alert, Problem

_SARIF_LEVELS = {"stale": "error", "suspect": "warning", "hygiene": "note"}
_GITHUB_LEVELS = {"stale": "error", "suspect": "warning", "hygiene": "notice"}


def sarif(report: Report) -> dict[str, object]:
    summaries = rule_summaries()
    rules = [
        _rule(name, summaries.get(name, name)) for name in sorted({alert.rule for alert in report.alerts})
    ]
    notifications = [
        {"level": _level_of(problem, report), "message": _sarif_message(_with_remedy(problem))}
        for problem in report.problems
    ]
    run = {
        "tool": {"driver": {"name": "observerd", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not report.incomplete, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(alert, report) for alert in report.alerts],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(name: str, summary: str) -> dict[str, object]:
    advice = (
        "Run `observerd fix` for the known edits, and `observerd review` for the rest. "
        f"If the note is right, add `<!-- observerd: ignore {name} -->` to its line."
    )
    return {
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": f"{summary} {advice}", "markdown": f"{summary}\n\n{advice}"},
    }


def _result(alert: Alert, report: Report) -> dict[str, object]:
    locations = []
    if alert.file:
        place: dict[str, object] = {"artifactLocation": _artifact(alert.file, report)}
        if alert.line_start:
            place["region"] = {"startLine": alert.line_start, "endLine": alert.line_end or alert.line_start}
        locations.append({"physicalLocation": place})
    result: dict[str, object] = {
        "ruleId": alert.rule,
        "level": _SARIF_LEVELS[alert.level],
        "message": _sarif_message(_wording(alert)),
        "locations": locations,
        "properties": {"id": alert.id, "score": alert.score, "broke_in": alert.broke_in},
    }
    if edits := report.edits.get(alert.id):
        files = dict.fromkeys(edit.file for edit in edits)
        changes = [
            {
                "artifactLocation": _artifact(file, report),
                "replacements": [_replacement(edit) for edit in edits if edit.file == file],
            }
            for file in files
        ]
        title = "Correct the claim." if alert.action == "correct" else "Remove the false text."
        result["fixes"] = [{"description": {"text": title}, "artifactChanges": changes}]
    return result


def _artifact(file: str, report: Report) -> dict[str, str]:
    path = _in_workspace(file, report)
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(path)}


def _replacement(edit: LineEdit) -> dict[str, object]:
    region = {"startLine": edit.start, "startColumn": 1, "endLine": edit.end, "endColumn": 1}
    return {"deletedRegion": region, "insertedContent": {"text": edit.text}}


def _sarif_message(text: str) -> dict[str, str]:
    """In SARIF, square brackets make links."""
    return {"text": escape(text).replace("[", r"\[").replace("]", r"\]")}


def annotations(report: Report) -> list[str]:
    lines = [
        f"::{_level_of(problem, report)} title=observerd::{_encode(_with_remedy(problem))}"
        for problem in report.problems
    ]
    for alert in report.alerts:
        properties = {
            "file": alert.file and _in_workspace(alert.file, report),
            "line": alert.line_start,
            "endLine": alert.line_end,
            "title": f"observerd {alert.rule}",
        }
        listed = ",".join(
            f"{name}={_encode(str(value), ':,')}" for name, value in properties.items() if value
        )
        lines.append(f"::{_GITHUB_LEVELS[alert.level]} {listed}::{_encode(_wording(alert))}")
    return lines


def _level_of(problem: Problem, report: Report) -> str:
    return "error" if problem in report.failures else "warning"


def _with_remedy(problem: Problem) -> str:
    return f"{problem.message} {problem.hint}".strip()


def _encode(text: str, also: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in "%\n" + also else char for char in escape(text))


def _wording(alert: Alert) -> str:
    return alert.message + (f"\nFix: {alert.fix}" if alert.fix else "")


def _in_workspace(file: str, report: Report) -> str:
    """Relative to GitHub's workspace, or else to the audited checkout, if the file lies in it."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if workspace and Path(file).is_relative_to(os.path.realpath(workspace)):
        return os.path.relpath(file, os.path.realpath(workspace))
    root = next((root for root in report.roots if Path(file).is_relative_to(root)), None)
    return os.path.relpath(file, root) if root and len(report.roots) == 1 else file
