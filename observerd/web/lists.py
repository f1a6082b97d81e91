"""The pages that list things: findings, past decisions, and the entries of an audited export."""

from collections import Counter
from dataclasses import dataclass

from observerd.auditing import exports
from observerd.review import queue
from observerd.review.sitting import refresh
from observerd.web.visit import Page, Visit
from signals.foreign.checks import ACTIONS
from store import additions, decisions, findings
from store.decisions import Decision, Proposal
from store.errors import UserError
from store.findings import Finding
from store.ids import digest


@dataclass(frozen=True)
class FindingState:
    """What has become of a finding."""

    finding: Finding
    status: str
    tone: str = ""
    proposal: Proposal | None = None  # that awaits a decision
    decision: Decision | None = None  # that can be undone
    successor: Finding | None = None


def show_findings(visit: Visit) -> Page:
    db, query = visit.db, visit.fields.get("q", "").strip()
    if query:
        found = findings.search(db, query, visit.project_id, superseded=True)
    else:
        found = findings.latest(db, visit.project_id, superseded=True)
    shown = visit.screenful(found)
    states: dict[str, FindingState] = {}
    for project_id in {finding.project_id for finding in shown}:
        states |= _states(visit, project_id, [one for one in shown if one.project_id == project_id])
    return Page("findings", visit.part(found) | {"states": states})


def _finding_of(proposal: Proposal) -> str | None:
    about = proposal.addition or proposal.claim
    return about.finding_id if about else None


def _states(visit: Visit, project_id: str, own: list[Finding]) -> dict[str, FindingState]:
    db = visit.db
    met = findings.remembered(db, project_id) | {one.finding_id for one in additions.proposed(db, project_id)}
    if any(finding.superseded is None and finding.id not in met for finding in own):
        refresh(db, visit.config, project_id)  # they were found after the last audit
    remembered, asleep = findings.remembered(db, project_id), queue.snoozed(db)
    waiting = {_finding_of(p): p for p in reversed(visit.sitting.proposals(db, visit.config, project_id))}
    decided = {
        (_finding_of(proposal), decision.kind, proposal.action == "add"): decision
        for decision in decisions.in_force(db, project_id=project_id)
        for proposal in decision.proposals
    }

    def state_of(finding: Finding) -> FindingState:
        if finding.superseded is not None:
            successor = findings.get(db, finding.superseded.rpartition(" ")[2])
            decision = decided.get((finding.id, "approve", False))
            return FindingState(finding, "superseded", decision=decision, successor=successor)
        if proposal := waiting.get(finding.id):
            snooze = asleep.get((proposal.id, proposal.evidence_hash))
            status = f"snoozed until {queue.end_of(snooze)}" if snooze else "waits for review"
            return FindingState(finding, status, "suspect", proposal=proposal)
        added = decided.get((finding.id, "approve", True))
        if added or finding.id in remembered:
            return FindingState(finding, "in memory", "pass", decision=added)
        rejection = decided.get((finding.id, "reject", True))
        return FindingState(finding, "rejected" if rejection else "not in memory", decision=rejection)

    return {finding.id: state_of(finding) for finding in own}


def show_archive(visit: Visit) -> Page:
    return Page("archive", visit.part(decisions.in_force(visit.db, project_id=visit.project_id)[::-1]))


def show_export(visit: Visit) -> Page:
    """A large export is slow to read, so moving within one uses what was read on entering it."""
    sources = {digest(source.path): source for source in exports.audited_exports(visit.db)}
    key = visit.fields.get("export") or next(iter(sources), "")
    values: dict[str, object] = {"sources": sorted(sources.items(), key=lambda one: one[1].path), "key": key}
    source, site, action = sources.get(key), visit.site, visit.fields.get("action")
    if source is None:
        return Page("exports", values)
    if source not in site.entries or not (action or visit.start):
        try:
            site.entries = {source: exports.ranked_entries(visit.db, visit.config, source)}
        except UserError as error:
            return Page("exports", values | {"error": error})
    entries = site.entries[source]
    counts = Counter(entry.action for entry in entries)
    values |= {"source": source, "counts": {name: counts[name] for name in ACTIONS}}
    return Page("exports", values | visit.part([one for one in entries if action in (None, one.action)]))
