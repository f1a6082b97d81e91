"""Audits another tool's memory store. That store is not changed, and ours keeps only where it lies."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from signals.rules.machine_paths import dead_paths
from store import cursors
from store.cache import Cache
from store.db import Store
from store.errors import UserError
from store.ids import digest
from store.records import Alert, Claim, Problem, alert_on

if TYPE_CHECKING:
    from adjudicator.model import Model

_MAX_NAMED = 50
_MAX_REMEMBERED = 20


class Scored(Struct, frozen=True, kw_only=True, gc=False):
    entry_id: str
    file: str
    text: str
    score: float
    action: checks.Advice
    reasons: tuple[str, ...]
    fix: str | None
    written: float | None  # when it was last written or confirmed


class Source(Struct, frozen=True):
    """An export, as it was named to `audit`."""

    path: str
    repo: str | None
    table: str | None


@dataclass(frozen=True)
class ExportAudit:
    report: Report
    entries: list[Scored]  # in the order of the source

    def ranked(self) -> list[Scored]:
        """The gravest action first, then the highest score. Among equals, the oldest comes first."""
        return sorted(
            self.entries, key=lambda e: (checks.ACTIONS.index(e.action), -e.score, e.written or math.inf)
        )


def audited_exports(db: Store) -> list[Source]:
    """The exports that were audited and still exist, the latest first."""
    known = cursors.load(db, "exports", list[Source]) or []
    return [source for source in known if os.path.exists(source.path)]


def ranked_entries(db: Store, config: Config, source: Source) -> list[Scored]:
    """An audited export's entries as they are now. No model is called. Raises UserError."""
    repo = Path(source.repo) if source.repo else None
    return audit_export(db, Path(source.path), config, repo, source.table).ranked()


def _remember(db: Store, source: Source) -> None:
    others = [other for other in audited_exports(db) if other.path != source.path]
    cursors.save(db, "exports", [source, *others][:_MAX_REMEMBERED])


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
    report.gates_on_any_alert = True
    report.checked = set(report.claims)  # for hygiene, at least
    _report_problems(report, path, export)
    if claims:
        _remember(db, Source(str(path), str(code.root) if code else None, table))
    claim_set = ClaimSet(
        project=project_of(repo or path), repo=code, claims=claims, notes={}, cache=Cache(db)
    )

    raised = [
        alert_on(claims[at], signal, project_id=claim_set.project.id, origin="hygiene", score=signal.strength)
        for at, signal in checks.check_entries(export.entries, time.time())
    ]
    raised += [
        alert_on(claim, signal, project_id=claim_set.project.id, origin="rules", score=signal.strength)
        for claim in claims
        for signal in dead_paths(claim)
    ]
    if code:
        report.revisions.append(Revision(str(code.root), code.ref, code.commit))
        raised += _against_code(claim_set, report)
    if model:
        entries = zip(claims, export.entries, strict=True)
        owners = {
            claim.id: claim.id if entry.deleted else (entry.user, entry.agent) for claim, entry in entries
        }
        raised += _advice(db, claim_set, config, model, report, owners)
    raised = apply_settings(list({alert.id: alert for alert in raised}.values()), config)
    report.alerts = sorted(raised, key=lambda alert: (LEVELS.index(alert.level), -alert.score))

    scored = list(_scored(export.entries, claims, report.alerts))
    if every_claim:
        report.scores = {claim.id: entry.score for claim, entry in zip(claims, scored, strict=True)}
    counts = Counter(entry.action for entry in scored)
    report.extras |= {"entries": scored, "actions": {action: counts[action] for action in checks.ACTIONS}}
    report.extras["flagged_rate"] = report.stale_rate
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
        text=entry.redacted,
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
        report.problems.append(Problem(str(path), f"{path} holds no entries.", hint))
    report.problems += export.doubts[:_MAX_NAMED]


def _against_code(claim_set: ClaimSet, report: Report) -> Iterator[Alert]:
    from signals.assess import assess
    from signals.edits.step import with_edits

    results = with_edits(claim_set, claim_set.claims, assess(claim_set, claim_set.claims))
    for gap in GAPS:
        if hidden := sum(gap.key in result.watches for result in results.values()):
            report.give_up(gap.problem(claim_set.project.root, hidden))
    report.extras["checked_against_code"] = sum(result.checked for result in results.values())
    for claim_id, result in results.items():
        if result.unknown and not result.checked:
            report.checked.discard(claim_id)
        report.unknown.update(result.unknown)
        for signal in result.signals:
            # That rule would compare the entries of different users; `check_entries` keeps them apart.
            if signal.level and signal.rule != "notes-disagree":
                claim = report.claims[claim_id]
                yield alert_on(
                    claim, signal, project_id=claim_set.project.id, origin="rules", score=result.score
                )


def _advice(
    db: Store,
    claim_set: ClaimSet,
    config: Config,
    model: "Model",
    report: Report,
    owners: Mapping[str, object],
) -> list[Alert]:
    from observerd.auditing.checks import advice
    from observerd.auditing.checks.contradictions import Contradictions
    from observerd.base.consent import refusal

    pairs = Contradictions(db, claim_set, model, owners)
    estimate = report.extras["estimate"] = advice.estimate(db, [claim_set], model.settings) + pairs.estimate()
    raised: list[Alert] = []
    if refused := refusal(model, config, [claim_set.project.root], estimate):
        report.give_up(refused)
    else:
        raised, problems = advice.alerts_for(db, claim_set, model)
        contradicted, failures = pairs.alerts()
        raised += contradicted
        report.give_up(*problems, *failures)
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
            written=entry.affirmed,
        )
