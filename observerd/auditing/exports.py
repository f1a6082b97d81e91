"""Audits another tool's memory store. Neither that store nor ours is changed."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from observerd.auditing.open_alerts import LEVELS, apply_settings
from observerd.auditing.report import Report, Revision
from observerd.base.config import Config
from observerd.base.display import plural
from observerd.base.files import existing_folder
from signals.claim_set import ClaimSet
from signals.foreign import checks
from signals.foreign.entries import Entry, Export, read_export
from signals.gaps import GAPS
from signals.git.branches import default_branch
from signals.git.locate import checkout_of, project_of
from signals.git.snapshot import Snapshot, head
from signals.secrets import redact
from store.cache import Cache
from store.db import Store
from store.errors import UserError
from store.ids import digest
from store.records import Alert, Claim, Problem, alert_on

if TYPE_CHECKING:
    from adjudicator.model import Model

_MAX_NAMED = 50


class Scored(Struct, frozen=True, kw_only=True, gc=False):
    entry_id: str
    file: str
    text: str
    score: float
    action: checks.Advice
    reasons: tuple[str, ...]
    fix: str | None


@dataclass(frozen=True)
class ExportAudit:
    report: Report
    entries: list[Scored]  # in the order of the source


def audit_export(
    db: Store,
    path: Path,
    config: Config,
    repo: Path | None = None,
    table: str | None = None,
    model: "Model | None" = None,
    every_claim: bool = False,
) -> ExportAudit:
    path = Path(os.path.realpath(path))
    code = _code(repo) if repo else None
    export = read_export(path, table)
    claims = [_claim(position, entry) for position, entry in enumerate(export.entries)]
    report = Report(roots=[str(path)], notes=export.files, claims={claim.id: claim for claim in claims})
    _report_problems(report, path, export)
    claim_set = ClaimSet(
        project=project_of(repo or path), repo=code, claims=claims, notes={}, cache=Cache(db)
    )

    raised = [
        alert_on(claims[at], signal, project_id=claim_set.project.id, origin="hygiene", score=signal.strength)
        for at, signal in checks.check_entries(export.entries, time.time())
    ]
    if code:
        report.revisions.append(Revision(str(code.root), code.ref, code.commit))
        raised += _against_code(claim_set, report)
    elif claims:
        report.unknown["without --repo, entries are checked for hygiene and not against code"] = len(claims)
    if model:
        raised += _advice(db, claim_set, config, model, report)
    report.alerts = sorted(apply_settings(raised, config), key=lambda a: (LEVELS.index(a.level), -a.score))

    scored = list(_scored(export.entries, claims, report.alerts))
    if every_claim:
        report.scores = {claim.id: entry.score for claim, entry in zip(claims, scored, strict=True)}
    counts = Counter(entry.action for entry in scored)
    report.extras |= {"entries": scored, "actions": {action: counts[action] for action in checks.ACTIONS}}
    return ExportAudit(report, scored)


def _code(repo: Path) -> Snapshot:
    """Another store is shared by every worktree, so it is judged against the default branch."""
    top = checkout_of(existing_folder(repo))
    if top and (code := default_branch(top) or head(top)):
        return code
    raise UserError(
        f"{repo} is not a git repository with a commit.", hint="Give --repo one, or leave it out."
    )


def _claim(position: int, entry: Entry) -> Claim:
    key = digest(entry.file, str(position), entry.id)
    return Claim(
        id=key,
        key=key,
        kind="entry",
        text=redact(entry.text),
        file=entry.file,
        line_start=entry.line or 0,
        line_end=entry.line or 0,
        entry_id=entry.id,
        first_seen=entry.created or 1.0,  # undated, it may be as old as the repository
    )


def _report_problems(report: Report, path: Path, export: Export) -> None:
    report.extras["malformed"] = len(export.malformed)
    report.give_up(*export.malformed[:_MAX_NAMED])
    if export.malformed:
        unnamed = len(export.malformed) > _MAX_NAMED
        message = (
            f"{path}: {len(export.malformed):,} malformed"
            f"{f' (the first {_MAX_NAMED} are named)' if unnamed else ''}; "
            f"{plural(len(export.entries), 'entry', 'entries')} could be read."
        )
        report.give_up(Problem(str(path), message))
    elif not export.entries:
        hint = "Check that the export succeeded, and that its filters match something."
        report.give_up(Problem(str(path), f"{path} holds no entries, so nothing was checked.", hint))
    report.problems += export.doubts[:_MAX_NAMED]


def _against_code(claim_set: ClaimSet, report: Report) -> Iterator[Alert]:
    from signals.assess import assess

    results = assess(claim_set, claim_set.claims)
    for gap in GAPS:
        if hidden := sum(gap.key in result.watches for result in results.values()):
            report.give_up(gap.problem(claim_set.project.root, hidden))
    for claim_id, result in results.items():
        if result.checked:
            report.checked.add(claim_id)
        for reason in result.unknown:
            report.unknown[reason] = report.unknown.get(reason, 0) + 1
        for signal in result.signals:
            # That rule would compare the entries of different users; `check_entries` keeps them apart.
            if signal.level and signal.rule != "notes-disagree":
                claim = report.claims[claim_id]
                yield alert_on(
                    claim, signal, project_id=claim_set.project.id, origin="rules", score=result.score
                )


def _advice(db: Store, claim_set: ClaimSet, config: Config, model: "Model", report: Report) -> list[Alert]:
    from observerd.auditing.checks import advice
    from observerd.base.consent import refusal

    estimate = report.extras["estimate"] = advice.estimate(db, [claim_set], model.settings)
    raised: list[Alert] = []
    if refused := refusal(model, config, [claim_set.project.root], estimate):
        report.give_up(refused)
    else:
        raised, problems = advice.alerts_for(db, claim_set, model)
        report.give_up(*problems)
    report.extras["spend"] = model.spent
    return raised


def _scored(entries: Sequence[Entry], claims: Sequence[Claim], alerts: Sequence[Alert]) -> Iterator[Scored]:
    by_claim: dict[str | None, list[Alert]] = {}
    for alert in alerts:
        by_claim.setdefault(alert.claim_id, []).append(alert)
    for entry, claim in zip(entries, claims, strict=True):
        own = by_claim.get(claim.id, [])
        yield Scored(
            entry_id=entry.id,
            file=entry.file,
            text=claim.text,
            score=checks.score(entry, own),
            action=checks.action(own),
            reasons=tuple(f"{alert.rule}: {alert.message}" for alert in own),
            fix=next((alert.fix for alert in own if alert.fix), None),
        )
