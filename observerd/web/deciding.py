"""The routes that act. Each goes through `observerd.review.actions`, and returns the address to go on to."""

from collections.abc import Callable

from observerd.review import actions, drafting, queue
from observerd.review.actions import Receipt
from observerd.review.cards import Card
from observerd.review.sitting import decision_on, refresh, require_as_shown
from observerd.web.listing import after, listing
from observerd.web.queue_page import keep_typed
from observerd.web.visit import Visit
from store import claims, findings
from store.decisions import Proposal
from store.errors import UserError

Act = Callable[[Visit], Receipt | None]
_LISTS = ("archive", "findings", "fix")


def carry_out(act: Act, visit: Visit) -> str:
    """A form that is submitted twice acts once, and gets the same answer again."""
    answers, once = visit.site.answers, visit.fields.get("once")
    if once not in answers:
        address = _attempt(act, visit)
        if not once:
            return address
        answers[once] = address
    return answers[once]


def _attempt(act: Act, visit: Visit) -> str:
    outcome: Receipt | UserError | None
    keep_typed(visit.sitting, visit.fields)
    try:
        outcome = act(visit)
    except UserError as error:
        outcome = None if _is_decided(visit) else error
    done = visit.site.keep(outcome) if outcome else ""
    if (back := visit.fields.get("back")) in _LISTS:
        row = visit.fields.get("row", "")
        return visit.url(back, {"from": visit.start}, done=done) + (f"#row-{row}" if row.isdecimal() else "")
    place = _next_card(visit, outcome) if isinstance(outcome, Receipt) else _same_card(visit)
    return visit.url("queue", place, done=done)


def _is_decided(visit: Visit) -> bool:
    """In another tab, say. The card's place then says so, and that is no error."""
    first = visit.sitting.known.get(next(iter(visit.ids), ""))
    is_gone = first is not None and not visit.sitting.is_open(first.id)
    return bool(first and is_gone and "back" not in visit.fields and decision_on(visit.db, first))


def _same_card(visit: Visit) -> dict[str, str]:
    sitting = visit.sitting
    ids = [sitting.latest(one) for one in visit.ids or [visit.fields.get("at", "")]]
    kept = {name: visit.fields.get(name, "") for name in ("to", "alone")}
    return kept | {"id": next(filter(sitting.is_open, ids), ids[0])}


def _next_card(visit: Visit, receipt: Receipt) -> dict[str, str]:
    """What an undo brought back, or a copy that an approval left, or else the next in the list."""
    first = receipt.proposals[0].id
    if receipt.decision and receipt.decision.undoes:
        return {"id": first}
    if copy := next((copy.proposal_id for copy in receipt.copies if copy.proposal_id), None):
        return {"id": copy}
    return after(visit, listing(visit).groups, first)


def _card_as_shown(visit: Visit, *, with_diff: bool) -> Card:
    fix = visit.fields.get("fix")
    card = visit.sitting.card_now(visit.db, visit.config, visit.ids, fix, visit.to)
    require_as_shown(card, visit.fields.get("shown", ""), with_diff=with_diff)
    return card


def _proposals(visit: Visit) -> list[Proposal]:
    """A request that comes from a card holds only while that card does."""
    if "shown" in visit.fields:
        return list(_card_as_shown(visit, with_diff=False).proposals)
    return queue.one_decision(visit.db, visit.config, visit.ids, None)


def approve(visit: Visit) -> Receipt:
    if keep_typed(visit.sitting, visit.fields):
        raise UserError(
            "You had not seen the diff for your text; nothing was written.",
            hint="It is shown now. Approve again if it is right.",
        )
    card = _card_as_shown(visit, with_diff=True)
    if card.refusal:
        raise card.refusal
    return actions.approve_one(visit.db, visit.config, card.proposals, to=visit.to, shown=card.fingerprint)


def reject(visit: Visit) -> Receipt:
    if visit.fields.get("shared"):
        return actions.reject_shared(visit.db, visit.config, _proposals(visit))
    return actions.reject(visit.db, _proposals(visit))


def snooze(visit: Visit) -> Receipt:
    return actions.snooze(visit.db, visit.config, _proposals(visit))


def undo(visit: Visit) -> Receipt:
    return actions.undo(visit.db, visit.config, visit.fields.get("id", ""))


def draft(visit: Visit) -> None:
    proposals, model = _proposals(visit), drafting.chosen_model(visit.db, visit.config)
    for problem in drafting.draft_now(visit.db, visit.config, model, proposals):
        raise UserError(problem.message, hint=problem.hint)
    visit.sitting.fixes.pop(proposals[0].id, None)


def supersede(visit: Visit) -> Receipt:
    db, finding = visit.db, findings.get(visit.db, visit.fields.get("finding", ""))
    if finding:
        refresh(db, visit.config, finding.project_id)
        for claim in claims.live(db, finding.project_id, claims.FINDINGS):
            if claim.finding_id == finding.id:
                reason = "You superseded it."
                return actions.supersede_claim(db, visit.config, finding.project_id, claim, reason)
    raise UserError("That finding is superseded already, or its project is gone; nothing was done.")
