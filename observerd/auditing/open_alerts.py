"""The alerts as the user sees them: every check's view of a claim merged, and the settled ones dropped."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from observerd.auditing import ignores
from observerd.base import team
from observerd.base.config import Config
from signals import policy
from signals.git.locate import checkouts
from store import alerts, claims, decisions, projects, turns, verdicts
from store.db import Store
from store.records import Alert

LEVELS = ("stale", "suspect", "hygiene")  # gravest first


def open_alerts(db: Store, project_id: str, config: Config) -> list[Alert]:
    """Gravest first, then by score; among equals, notes that agents load more often come first."""
    if project := projects.get(db, project_id):
        config = team.with_levels(config, project.root)
    raised = apply_settings(alerts.raised(db, project_id), config)
    if not raised:
        return []
    ignored = ignores.load(db, project_id)
    judged = verdicts.current(db, project_id)
    by_claim: dict[str, list[Alert]] = {}
    for alert in raised:
        if not ignores.covers(ignored, alert.file, alert.line_start, alert.rule, alert.subject):
            by_claim.setdefault(alert.claim_id or alert.id, []).append(alert)
    merged = [alert for claim_id, group in by_claim.items() for alert in _merge(group, judged.get(claim_id))]
    merged = _pair_twins(db, project_id, merged)
    rejected = {alert.twin_of or alert.id for alert in _rejected(db, project_id, merged)}
    merged = [alert for alert in merged if (alert.twin_of or alert.id) not in rejected]
    loads = turns.load_counts(db, project_id)

    def rank(alert: Alert) -> tuple[object, ...]:
        weight = (-round(alert.score, 1), -loads.get(alert.file or "", 0), -alert.score)
        return LEVELS.index(alert.level), *weight, alert.file or "", alert.line_start or 0, alert.id

    return sorted(merged, key=rank)


def gravest_first(found: Iterable[Alert]) -> list[Alert]:
    return sorted(found, key=lambda alert: LEVELS.index(alert.level))


def apply_settings(raised: Sequence[Alert], config: Config) -> list[Alert]:
    """Drop the rules that are off, and lower those that are capped."""
    levels = config.rules.levels
    return [
        replace(alert, level=policy.disputed(alert.level)) if levels.get(alert.rule) == "suspect" else alert
        for alert in raised
        if levels.get(alert.rule) != "off"
    ]


def _rejected(db: Store, project_id: str, found: list[Alert]) -> Iterator[Alert]:
    silenced = decisions.silenced(db)
    earlier: dict[tuple[str, str], list[Alert]] = {}
    for decision in decisions.in_force(db, "reject", project_id) if silenced else ():
        for old in filter(None, (proposal.alert for proposal in decision.proposals)):
            earlier.setdefault((old.claim_id or old.id, old.subject), []).append(old)
    for alert in found:
        olds = earlier.get((alert.claim_id or alert.id, alert.subject), ())
        if (alert.id, alert.evidence_hash) in silenced or any(_has_same_cause(old, alert) for old in olds):
            yield alert


def _has_same_cause(old: Alert, new: Alert) -> bool:
    """For two alerts on one subject of one claim. Messages, levels and fixes may differ between releases."""
    if old.origin != "rules" or new.origin != "rules":
        return old.id == new.id and _grounds(old) == _grounds(new)
    if old.replacement not in (None, new.replacement):
        return False  # the code has changed again
    if old.broke_in and new.broke_in:
        return old.broke_in == new.broke_in
    return old.rule == new.rule


def _grounds(alert: Alert) -> set[tuple[str, str]]:
    return {(item.path, item.text) for item in alert.evidence}


def _pair_twins(db: Store, project_id: str, found: list[Alert]) -> list[Alert]:
    """Each worktree has its own copy of a tracked note. The user should be asked about it only once."""
    project = projects.get(db, project_id)
    tops = [f"{checkout}/" for checkout in checkouts(project)] if project else []
    if len(tops) < 2:
        return found
    places = {
        alert.id: max((top for top in tops if (alert.file or "").startswith(top)), key=len, default="")
        for alert in found
    }
    firsts: dict[tuple[object, ...], str] = {}
    paired = []
    for alert in sorted(found, key=lambda alert: [*tops, ""].index(places[alert.id])):
        claim = claims.get(db, alert.claim_id) if alert.claim_id and places[alert.id] else None
        note = (alert.file or "").removeprefix(places[alert.id])
        grounds = (
            (note, claim.key, alert.rule, alert.level, alert.subject, alert.broke_in)
            if claim
            else (alert.id,)
        )
        first = firsts.setdefault(grounds, alert.id)
        paired.append(alert if first == alert.id else replace(alert, twin_of=first))
    return paired


def _merge(group: list[Alert], verdict: verdicts.Verdict | None) -> Iterator[Alert]:
    """One claim's alerts. Once it is proven stale, the other doubts about it become remarks."""
    yield from (alert for alert in group if alert.level == "hygiene")
    doubts = [alert for alert in group if alert.level != "hygiene"]
    stale = [alert for alert in doubts if alert.level == "stale"]
    proven = [alert for alert in stale if alert.origin != "model"]
    holds = verdict if verdict and verdict.outcome == "holds" else None
    if not stale:
        # What befell a real agent outranks a model's reading of the code.
        yield from (alert for alert in doubts if not holds or alert.origin != "rules")
        return
    leaders = proven or stale
    others = [alert for alert in doubts if alert not in leaders]
    remarks = [alert.message for alert in others if alert.origin == "transcript"]
    agreeing = [alert for alert in others if alert.origin == "model"]
    remarks += [f"{alert.judged_by} agrees: {alert.message}" for alert in agreeing]
    if holds and proven:
        remarks.append(f"{holds.model} disagrees: {holds.reason or 'it found that the claim holds.'}")
    for alert in leaders:
        judged_by = f"{alert.judged_by}+model" if agreeing else alert.judged_by
        is_disputed = holds and alert.origin == "rules" and _has_measured(holds, alert.subject)
        level = policy.disputed(alert.level) if is_disputed else alert.level
        yield replace(alert, level=level, judged_by=judged_by, remarks=(*alert.remarks, *remarks))


def _has_measured(verdict: verdicts.Verdict, subject: str) -> bool:
    """Whether the model asked for the very thing, by its own name and not merely by a folder above it."""
    name = subject.partition(" ")[0].rstrip("/").rpartition("/")[2]
    wanted = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    probes = (measurement.probe for measurement in verdict.measurements)
    asked = (re.sub(r"\\b|\\(?=\W)", "", f"{probe.pattern} {probe.path}") for probe in probes)
    return bool(name) and any(map(wanted.search, asked))
