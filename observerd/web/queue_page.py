"""The queue with one card, and the page with every ready edit as one diff."""

from collections.abc import Mapping

from observerd.base.review_settings import NEXT_DESTINATION
from observerd.review import cards, fixing, planning, queue
from observerd.review.sitting import Sitting, decision_on, refresh, why_gone
from observerd.web.listing import Listing, after, listing, mark_shown
from observerd.web.visit import Page, Visit
from store.decisions import Proposal
from store.errors import UserError


def keep_typed(sitting: Sitting, fields: Mapping[str, str]) -> bool:
    """Remember what is in a card's text box, if the user has changed it. True if so."""
    if "typed" not in fields or fields["typed"].strip() == fields.get("untyped", "").strip():
        return False
    sitting.write(sitting.latest(fields.get("ids", "").partition(" ")[0]), fields["typed"])
    return True


def show(visit: Visit) -> Page:
    """Posting to it decides nothing: it shows the card with another text or destination."""
    values: dict[str, object] = {}
    wanted = next(iter(visit.ids), visit.fields.get("id", ""))
    try:
        wanted = _take_text(visit) or wanted
    except UserError as error:
        values["error"] = error
    listed, index = _fresh_listing(visit, wanted)
    values |= {"listed": listed, "index": index, "ready": _is_worth_one_diff(listed)}
    if index is not None:
        values |= _card(visit, listed, index)
    elif gone := visit.sitting.known.get(visit.sitting.latest(wanted)):
        values |= _gone(visit, listed, gone)
    return Page("queue", values)


def _take_text(visit: Visit) -> str | None:
    """Put in force the text that the request asks for. Returns the id of its proposal."""
    sitting, fields = visit.sitting, visit.fields
    if "use" not in fields and "fix" in fields:
        [proposal] = queue.one_decision(visit.db, visit.config, visit.ids, fields["fix"])
        sitting.write(proposal.id, fields["fix"])
        return proposal.id
    keep_typed(sitting, fields)
    first, use = sitting.latest(next(iter(visit.ids), "")), fields.get("use")
    if use == "proposed":
        sitting.fixes.pop(first, None)
    elif use in ("typed", "nothing") and first in sitting.known:
        text = fields.get("typed", "") if use == "typed" else ""
        queue.with_fix(sitting.known[first], text)  # refuses what cannot be a fix
        sitting.write(first, text)
    return first


def _fresh_listing(visit: Visit, wanted: str) -> tuple[Listing, int | None]:
    """With the place of the card to show, whose project has just been audited."""
    audited = set()
    while True:
        listed = listing(visit, wanted)
        index = listed.index_of(visit.sitting.latest(wanted))
        met = visit.sitting.known.get(wanted)
        if index is None and met is None and listed.groups and not visit.fields.get("end"):
            index = 0
        about = met if index is None else listed.groups[index][0]
        project_id = about.project_id if about else visit.project_id
        if project_id is None or project_id in audited:
            return listed, index
        audited.add(project_id)
        refresh(visit.db, visit.config, project_id)


def _card(visit: Visit, listed: Listing, index: int) -> dict[str, object]:
    group, sitting = listed.groups[index], visit.sitting
    card = cards.card_for(visit.db, visit.config, group, visit.to)
    mark_shown(visit, listed.groups, index)
    return {
        "card": card,
        "own_fix": card.first.fix if card.first.id in sitting.fixes else None,
        "words": sitting.words.get(card.first.id),
        "following": after(visit, listed.groups, card.first.id),
        "next_to": NEXT_DESTINATION[visit.to],
        "has_model": visit.config.model.backend != "none",
    }


def _gone(visit: Visit, listed: Listing, proposal: Proposal) -> dict[str, object]:
    return {
        "gone": proposal,
        "why": why_gone(visit.db, proposal),
        "decided": decision_on(visit.db, proposal),
        "words": visit.sitting.words.get(proposal.id),
        "following": after(visit, listed.groups, proposal.id),
    }


def _has_edit(proposal: Proposal) -> bool:
    is_proven = queue.level_of(proposal) != "suspect"
    return is_proven and proposal.file is not None and proposal.action in ("correct", "supersede")


def _is_worth_one_diff(listed: Listing) -> bool:
    return sum(_has_edit(group[0]) for group in listed.groups) > 1


def one_diff(visit: Visit) -> Page:
    """As `observerd fix`. A proposal for which the user has typed a text stays on its own card."""
    db, config, sitting = visit.db, visit.config, visit.sitting
    waiting = sitting.proposals(db, config, visit.project_id)
    sections = []
    for project_id in dict.fromkeys(proposal.project_id for proposal in waiting if _has_edit(proposal)):
        for plan in fixing.plans(db, config, planning.root_of(db, project_id)):
            ready = [one for one in plan.ready if one.id not in sitting.fixes]
            typed = [one for one in plan.ready if one.id in sitting.fixes]
            if ready:
                sections.append((cards.card_for(db, config, ready), plan.left + typed))
    return Page("fix", {"sections": sections})
