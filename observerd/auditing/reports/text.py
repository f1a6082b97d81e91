"""An audit for people: each stale claim as a diagnostic, the lesser alerts a line each, then a summary."""

import re
from collections import Counter
from collections.abc import Iterator

from observerd.auditing.report import Report
from observerd.base.display import one_line, plural, short_path
from observerd.base.output import say
from store.records import Alert, Claim

BRIEF_LIMIT = 10
_KINDS = {
    "instructions": "instruction file",
    "steering": "steering file",
    "memory": "memory file",
    "skill": "skill file",
    "subagent": "subagent",
    "command": "command",
    "document": "linked document",
}
_STYLES = {"stale": "red", "suspect": "yellow", "hygiene": "blue"}


def print_report(report: Report, *, complete: bool) -> None:
    """Unless `complete`, long lists of lesser alerts are cut short."""
    for level in ("hygiene", "suspect"):
        lesser = _by_cause(report, level)
        shown = lesser if complete else lesser[:BRIEF_LIMIT]
        for alerts in shown:
            places = ", ".join(dict.fromkeys(map(_place, alerts)))
            say(_label(alerts[0]), f" {places}: {one_line(alerts[0].message, 400)}")
        if len(shown) < len(lesser):
            say((f"... and {len(lesser) - len(shown):,} more; --all shows them.", "dim"))
        if lesser:
            say()
    for alerts in _by_cause(report, "stale"):
        _diagnostic(alerts, report)
    if report.scores is not None:
        _every_claim(report, report.scores)
    _summary(report)
    if report.incomplete:
        say(("The audit is incomplete, so stale notes may have been missed. See the errors above.", "red"))


def _by_cause(report: Report, level: str) -> list[list[Alert]]:
    """Alerts that say the same are one alert with several places."""
    causes: dict[tuple[str, str, str], list[Alert]] = {}
    for alert in report.alerts:
        if alert.level == level:
            causes.setdefault((alert.project_id, alert.rule, alert.message), []).append(alert)
    return list(causes.values())


def _label(alert: Alert) -> tuple[str, str]:
    return f"{alert.level}[{alert.rule}]", _STYLES[alert.level]


def _place(about: Alert | Claim) -> str:
    if about.finding_id:
        return f"finding {about.finding_id}"
    file = short_path(about.file or "")
    if about.entry_id:
        return one_line(f"{file} entry {about.entry_id}", 400)
    return one_line(f"{file}:{about.line_start}" if about.line_start else file, 400)


def _diagnostic(alerts: list[Alert], report: Report) -> None:
    """The cause once, then each place with its own fix and id."""
    margin = " " * max(len(str(alert.line_start or "")) for alert in alerts)
    say(_label(alerts[0]), (f" {one_line(alerts[0].message, 600)}", "bold"))
    said: set[tuple[str, str]] = set()
    for alert in alerts:
        say((f"{margin}--> ", "dim"), _place(alert))
        if claim := report.claims.get(alert.claim_id or ""):
            number = str(alert.line_start or "").rjust(len(margin))
            say((f"{number} | ", "dim"), one_line(_line_of(alert, claim)))
        for name, value in _details(alert):
            if name == "fix" or (name, value) not in said:
                say((f"{margin} = {name}: ", "dim"), (one_line(value, 400), "green" if name == "fix" else ""))
            said.add((name, value))
    say()


def _line_of(alert: Alert, claim: Claim) -> str:
    lines = re.split(r"\r\n|\r|\n", claim.text)
    offset = (alert.line_start or 0) - claim.line_start
    return lines[offset] if alert.line_start and 0 <= offset < len(lines) else claim.text


def _details(alert: Alert) -> Iterator[tuple[str, str]]:
    if alert.broke_in:
        yield "since", alert.broke_in[:10]
    for item in alert.evidence[:3]:
        where = short_path(item.path) + (f":{item.line}" if item.line else "")
        yield "evidence", f"{where}  {one_line(item.text, 100)}"
    yield from (("note", remark) for remark in alert.remarks)
    if alert.fix:
        yield "fix", alert.fix
    yield "id", f"{alert.id}, judged by {alert.judged_by}"


def _every_claim(report: Report, scores: dict[str, float]) -> None:
    for claim in sorted(report.claims.values(), key=lambda claim: -scores.get(claim.id, 0)):
        state = "checked  " if claim.id in report.checked else "unchecked"
        say(
            (f"{scores.get(claim.id, 0):.2f} {state} ", "dim"), f"{_place(claim)}  {one_line(claim.text, 80)}"
        )
    say()


def _summary(report: Report) -> None:
    if not report.claims and not report.alerts:
        where = ", ".join(map(short_path, report.roots))
        say(
            f"No claims to check in {where}."
            if report.notes or report.problems
            else f"No agent notes found in {where}."
        )
        if not report.notes and not report.problems:
            say("It reads CLAUDE.md, AGENTS.md, auto-memory and the like; --note FILE names another.")
        _coverage(report)
        return
    counts = ", ".join(f"{report.count(level):,} {level}" for level in _STYLES)
    revisions = sorted({f"{revision.ref} ({revision.commit[:7]})" for revision in report.revisions})
    against = f", against {' and '.join(revisions)}" if 0 < len(revisions) < 3 else ""
    say(
        (f"{counts}.", "bold"),
        f" {plural(len(report.claims), 'claim')} in {plural(len(report.notes), 'file')}{against}.",
    )
    say(
        f"{len(report.checked):,} checked; {len(report.claims) - len(report.checked):,} could not be checked."
    )
    _coverage(report)
    for reason, count in report.unknown.most_common(3):
        say((f"  unknown for {plural(count, 'claim')}: {one_line(reason)}", "dim"))


def _coverage(report: Report) -> None:
    kinds = Counter(report.kinds.values())
    if len(kinds) > 1:
        audited = (plural(kinds[kind], name) for kind, name in _KINDS.items() if kinds[kind])
        say((f"Audited: {', '.join(audited)}.", "dim"))
    if reasons := Counter(report.left_out.values()):
        left_out = (f"{plural(count, 'note')} {reason}" for reason, count in reasons.items())
        say((f"Left out: {', '.join(left_out)}. --format json lists them.", "dim"))
