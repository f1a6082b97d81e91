"""The review queue: what waits for a decision, in what order, and what is one decision."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from observerd.auditing.open_alerts import open_alerts
from observerd.base.config import Config
from observerd.base.display import short_path
from observerd.review import ranking
from signals.git.locate import checkout_of
from store import additions, claims, decisions, findings, projects
from store.db import Store
from store.decisions import Decision, Proposal
from store.errors import UserError
from store.records import Alert, Project

ORDER = ("stale", "hygiene", "add", "suspect")


def proposals(
    db: Store, config: Config, project_id: str | None = None, everything: bool = False
) -> list[Proposal]:
    """Stale claims, then hygiene, then additions. With `everything`, also suspects, twins and the snoozed."""
    found = [item for one in covered(db, config, project_id) for item in _of_project(db, one.id, config)]
    found.sort(key=lambda proposal: ORDER.index(level_of(proposal)))
    return found if everything else usual(db, found)


def usual(db: Store, found: Sequence[Proposal]) -> list[Proposal]:
    """Without suspects, twins and the snoozed."""
    asleep = snoozed(db)
    awake = [p for p in found if level_of(p) != "suspect" and (p.id, p.evidence_hash) not in asleep]
    return [p for p in awake if not (p.alert and p.alert.twin_of)]


def covered(db: Store, config: Config, project_id: str | None) -> list[Project]:
    """The projects that have a queue: all that the settings do not leave out, or only the one named."""
    chosen = [project for project in projects.known(db) if project_id in (None, project.id)]
    return [project for project in chosen if config.projects.covers(project.root)]


def level_of(proposal: Proposal) -> str:
    return proposal.alert.level if proposal.alert else "add"


def reason_for(proposal: Proposal) -> str:
    if proposal.alert:
        return proposal.alert.message
    return proposal.addition.reason if proposal.addition else ""


def place_of(proposal: Proposal, name: Callable[[str], str] = short_path) -> str:
    if proposal.file:
        line = proposal.alert.line_start if proposal.alert and proposal.claim else None
        return name(proposal.file) + (f":{line}" if line else "")
    return (
        proposal.addition.title
        if proposal.addition
        else f"finding {proposal.claim and proposal.claim.finding_id}"
    )


def snoozed(db: Store) -> dict[tuple[str, str], Decision]:
    """The snoozes that are running, by the id and the evidence hash of each proposal."""
    now = time.time()
    running = [decision for decision in decisions.in_force(db, "snooze") if (decision.until or 0) > now]
    return {(item.id, item.evidence_hash): decision for decision in running for item in decision.proposals}


def snoozes(db: Store, found: Sequence[Proposal]) -> list[Decision]:
    """Those that keep any of these proposals off the queue, the first to end first."""
    asleep = snoozed(db)
    holding = {one.id: one for p in found if (one := asleep.get((p.id, p.evidence_hash)))}
    return sorted(holding.values(), key=lambda decision: decision.until or 0)


def end_of(snooze: Decision) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(snooze.until))


def from_alert(db: Store, alert: Alert) -> Proposal | None:
    claim = claims.get(db, alert.claim_id) if alert.claim_id else None
    if alert.action is None or (claim is None and (alert.claim_id or not alert.file)):
        return None
    return Proposal(
        id=alert.id, project_id=alert.project_id, action=alert.action, alert=alert, claim=claim, fix=alert.fix
    )


def _of_project(db: Store, project_id: str, config: Config) -> list[Proposal]:
    alerts = {alert.id: alert for alert in open_alerts(db, project_id, config)}
    found = [proposal for alert in alerts.values() if (proposal := from_alert(db, alert))]
    found = ranking.with_best_edits(db, project_id, found)
    proposed = additions.proposed(db, project_id)
    if not proposed:
        return found
    from observerd.observer.proposals import ranked  # slow to import, and `status` comes here

    decided = {proposal_id for proposal_id, _ in decisions.settled(db, "approve") | decisions.silenced(db)}
    lacking = {finding.id for finding in findings.live(db, project_id)} - findings.remembered(db, project_id)
    wanted = {None, *lacking}
    for addition in ranked(db, proposed):
        # An index line is wanted for as long as the alert of the same id says that it is missing.
        alert = alerts.get(addition.id)
        if alert or (not addition.note and addition.id not in decided and addition.finding_id in wanted):
            now = replace(addition, note=alert.file) if alert else addition  # the note may have moved
            bare = Proposal(id=addition.id, project_id=project_id, action="add", alert=alert, addition=now)
            found.append(replace(bare, fix=addition.text))
    return found


def with_fix(proposal: Proposal, fix: str) -> Proposal:
    """The proposal with the user's own text. No text means that the claim goes."""
    text = fix.strip().replace("\r\n", "\n")
    if proposal.addition:
        if not text:
            raise UserError("There is no text to add; nothing was written.", hint="Reject it instead.")
        return replace(proposal, fix=text)
    if proposal.claim is None:
        raise UserError(
            f"Proposal {proposal.id} is about a whole file, so it has no text to edit.",
            hint="Approve or reject it as it is.",
        )
    return ranking.with_text(proposal, text, ranking.USER)


def by_cause(queue: Sequence[Proposal], alone: Collection[str] = ()) -> list[list[Proposal]]:
    """The queue as decisions: proposals with one cause go together, where the first of them stood."""
    groups: dict[object, list[Proposal]] = {}
    causes: dict[object, object] = {}
    for proposal in queue:
        # Two checks may propose the very same edit.
        subject = proposal.alert.subject if proposal.alert else ""
        edit = (proposal.claim.id if proposal.claim else proposal.id, proposal.fix or subject, proposal.fix)
        cause = proposal.id if proposal.id in alone else causes.setdefault(edit, _cause(proposal))
        groups.setdefault(cause, []).append(proposal)
    return list(groups.values())


def _cause(proposal: Proposal) -> object:
    alert = proposal.alert
    if alert is None or alert.level != "stale" or alert.origin != "rules":
        return proposal.id
    if proposal.author or proposal.action == "rewrite":  # each is read on its own
        return proposal.id
    # Someone else may be at work in a linked worktree, so its notes are a decision of their own.
    checkout = checkout_of(Path(proposal.file).parent) if proposal.file else None
    worktree = checkout if checkout and (checkout / ".git").is_file() else None
    # One commit may delete many unrelated things. What it renamed is one cause, since no text is lost.
    subject = None if alert.broke_in and alert.action == "correct" else alert.subject
    return alert.project_id, worktree, alert.rule, alert.broke_in, alert.action, subject


def full_id(prefix: str, ids: Collection[str]) -> str | None:
    """The one id that starts with `prefix`, if there is one."""
    wanted = prefix.strip().lower()
    if wanted in ids:
        return wanted
    matches = sorted({known for known in ids if wanted and known.startswith(wanted)})
    if len(matches) > 1:
        raise UserError(
            f"{prefix} could mean {' or '.join(matches[:5])}; nothing was done.", hint="Type more of the id."
        )
    return matches[0] if matches else None


def find(db: Store, config: Config, prefixes: Iterable[str]) -> list[Proposal]:
    """The proposals with these ids or unique prefixes, each once. One unknown id fails them all."""
    approvals = decisions.in_force(db, "approve")
    decided = {item.id: decision for decision in decisions.in_force(db) for item in decision.proposals}
    known = {p.id: p for decision in approvals for p in decision.displaced if p.id not in decided}
    known |= {proposal.id: proposal for proposal in proposals(db, config, everything=True)}
    found: dict[str, Proposal] = {}
    for prefix in prefixes:
        if match := full_id(prefix, known):
            found[match] = known[match]
        elif match := full_id(prefix, decided):
            raise UserError(
                f"Proposal {match} is already decided; nothing was done.",
                hint=f"Run `observerd review undo {match}` to take that decision back.",
            )
        else:
            raise UserError(
                f"No proposal has the id {prefix}; nothing was done.",
                hint="Its note or the code may have changed, or your settings may leave its project out. "
                "`observerd review list` shows the queue.",
            )
    return list(found.values())


def one_decision(db: Store, config: Config, prefixes: Sequence[str], fix: str | None) -> list[Proposal]:
    """The proposals that are to be decided together, with the user's own text if there is one."""
    found = find(db, config, prefixes or [""])
    several_texts = fix is not None and any(one.claim != found[0].claim or one.addition for one in found[1:])
    if len({proposal.project_id for proposal in found}) > 1 or several_texts:
        raise UserError("These proposals are not one decision.", hint="Decide on them one by one.")
    return found if fix is None else [with_fix(found[0], fix)]
