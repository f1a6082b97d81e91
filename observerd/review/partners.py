"""The rules' edits that are made together: one without the other would leave a passage half mended."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from observerd.base.config import Config
from observerd.review import queue
from signals.edits.sections import section_of
from store import claims
from store.db import Store
from store.decisions import Proposal
from store.records import Alert


def groups(db: Store, config: Config, chosen: Sequence[Proposal]) -> list[list[Proposal]]:
    """Each proposal, and after it the edits of the same claim, or of the same thing in its section."""
    asleep, by_claim = queue.snoozed(db), defaultdict(list)
    for project_id in {one.project_id for one in chosen if _is_edit_by_rules(one)}:
        for one in filter(_is_edit_by_rules, queue.proposals(db, config, project_id, everything=True)):
            if one.claim and (one.id, one.evidence_hash) not in asleep:
                by_claim[one.claim.id].append(one)
    note = cache(lambda project_id, file: claims.live(db, project_id, file))

    def partners(own: Proposal) -> list[Proposal]:
        if not (own.claim and own.alert and _is_edit_by_rules(own)):
            return []
        return [
            other
            for claim in section_of(own.claim, note(own.project_id, own.file))
            for other in by_claim.get(claim.id, ())
            if other.id != own.id and _goes_with(other, own)
        ]

    return [[own, *partners(own)] for own in chosen]


def decisions(db: Store, config: Config, chosen: Sequence[Proposal]) -> list[list[Proposal]]:
    """As `groups`, with no proposal twice. Each chosen one stays a decision of its own."""
    taken, found = {one.id for one in chosen}, []
    for own, *others in groups(db, config, chosen):
        found.append([own, *(other for other in others if other.id not in taken)])
        taken.update(other.id for other in others)
    return found


def by_cause(
    db: Store,
    config: Config,
    waiting: Sequence[Proposal],
    alone: Collection[str],
    passed: Collection[str] = (),
) -> list[list[Proposal]]:
    """The queue as cards: each cause, with the edits that go with it. The user may have set some apart."""
    apart = {*alone, *passed, *(one.id for one in waiting if one.author)}
    related = {own.id: others for own, *others in groups(db, config, waiting) if own.id not in apart}
    taken, found = set[str](), []
    for cause in queue.by_cause(waiting, alone):
        own = [one for one in cause if one.id not in taken]
        others = [other for one in own for other in related.get(one.id, ()) if other.id not in apart]
        card = {one.id: one for one in (*own, *others) if one.id not in taken}
        taken.update(card)
        found += [list(card.values())] if card else []
    return found


def _is_edit_by_rules(proposal: Proposal) -> bool:
    alert = proposal.alert
    if alert is None or alert.origin != "rules" or alert.level == "hygiene":
        return False
    return bool(proposal.file) and not proposal.author and proposal.action != "rewrite"


def _goes_with(other: Proposal, own: Proposal) -> bool:
    """A sentence may be a mere suspect because it tells of the past. A line of code tells of none."""
    if not (other.alert and other.claim and own.alert and own.claim):
        return False
    is_same_thing = _is_same_thing(other.alert, own.alert)
    if other.alert.level in ("stale", own.alert.level):
        return is_same_thing or other.claim.id == own.claim.id
    return is_same_thing and other.claim.kind in ("command", "code")


def _is_same_thing(other: Alert, own: Alert) -> bool:
    """A note may spell one path in several ways. A deleted folder's entry goes with that of its file."""
    if other.rule != own.rule or not (own.rule.startswith("path-") and own.evidence and other.evidence):
        return (other.rule, other.subject) == (own.rule, own.subject)
    path, other_path = own.evidence[0].path, other.evidence[0].path
    return path == other_path or (own.rule == "path-deleted" and path.startswith(other_path + "/"))
