"""The queue as one visit sees it: its decisions, filtered, and which of them comes next."""

from collections.abc import Sequence
from dataclasses import dataclass

from observerd.review import partners, queue
from observerd.web.visit import Visit
from store.decisions import Decision, Proposal

Group = list[Proposal]


@dataclass(frozen=True)
class Listing:
    groups: list[Group]
    total: int  # before the filters
    project_ids: list[str]  # that have anything open
    snoozes: list[Decision]

    def index_of(self, proposal_id: str) -> int | None:
        places = (i for i, group in enumerate(self.groups) if any(p.id == proposal_id for p in group))
        return next(places, None)


def listing(visit: Visit, wanted: str = "") -> Listing:
    """The proposal that is `wanted` is listed whatever would hide it."""
    sitting = visit.sitting
    scope = visit.site.project_id and visit.project_id
    known = sitting.proposals(visit.db, visit.config, scope)
    wanted = sitting.latest(wanted)
    usual = known if visit.everything else queue.usual(visit.db, known)
    extra = [p for p in known if p.id == wanted and p not in usual]
    groups = partners.by_cause(
        visit.db,
        visit.config,
        [sitting.with_own_text(proposal) for proposal in extra + usual],
        alone=[wanted] if visit.fields.get("alone") else [],
    )
    return Listing(
        [group for group in groups if any(p.id == wanted or _passes(visit, p) for p in group)],
        len(groups),
        list(dict.fromkeys(proposal.project_id for proposal in known)),
        queue.snoozes(visit.db, [proposal for proposal in known if _passes(visit, proposal)]),
    )


def _passes(visit: Visit, proposal: Proposal) -> bool:
    about = [proposal.id, queue.place_of(proposal), queue.reason_for(proposal)]
    about.append(proposal.claim.text if proposal.claim else proposal.fix or "")
    about.append(proposal.alert.rule if proposal.alert else "")
    text, words = " ".join(about).casefold(), visit.fields.get("q", "").casefold().split()
    return visit.project_id in (None, proposal.project_id) and all(word in text for word in words)


def mark_shown(visit: Visit, groups: Sequence[Group], index: int) -> None:
    below = [proposal.id for group in groups[index + 1 :] for proposal in group]
    for proposal in groups[index]:
        visit.site.followers[proposal.id] = below
        visit.sitting.passed.add(proposal.id)


def after(visit: Visit, groups: Sequence[Group], proposal_id: str) -> dict[str, str]:
    """The query for the next card below this one, else for one that was never shown, else for the end."""
    sitting = visit.sitting
    listed = [proposal.id for group in groups for proposal in group]
    below, still_listed = map(sitting.latest, visit.site.followers.get(proposal_id, ())), set(listed)
    following = next((one for one in below if one in still_listed), None)
    following = following or next((one for one in listed if one not in sitting.passed), None)
    return {"id": following} if following else {"end": "1"}
