"""What one run of the terminal or the page remembers: the user's words, place and decisions.

A proposal gets a new id when its line is reworded. All that is remembered then passes to that successor.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from observerd.auditing.project import audit_project
from observerd.base.config import Config
from observerd.base.display import one_line, short_path
from observerd.base.review_settings import Destination
from observerd.review import cards, queue
from observerd.review.cards import Card
from signals.text.comparing import likeness
from store import claims, decisions, projects
from store.db import Store
from store.decisions import Decision, Proposal
from store.errors import UserError

_ALIKE = 0.4


class CardChanged(UserError):
    """The card that the user decided on no longer shows how things are."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} while this card was open; nothing was written.")


@dataclass
class Sitting:
    known: dict[str, Proposal] = field(default_factory=dict)  # all that were met, as they last were
    words: dict[str, str] = field(default_factory=dict)  # what the user last typed for each
    fixes: dict[str, str] = field(default_factory=dict)  # what each card would write: those words, or nothing
    passed: set[str] = field(default_factory=set)  # not to be offered again unasked
    made: list[Decision] = field(default_factory=list)
    _present: dict[str, set[str]] = field(default_factory=dict)  # by project
    _successors: dict[str, str] = field(default_factory=dict)

    def proposals(self, db: Store, config: Config, project_id: str | None) -> list[Proposal]:
        """Everything that is open, as the store has it."""
        found = queue.proposals(db, config, project_id, everything=True)
        for one in [project_id] if project_id else {*self._present, *(p.project_id for p in found)}:
            self._follow(one, [proposal for proposal in found if proposal.project_id == one])
        return found

    def _follow(self, project_id: str, found: Sequence[Proposal]) -> None:
        before, now = self._present.get(project_id, set()), {proposal.id for proposal in found}
        arrived = [proposal for proposal in found if proposal.id not in before]
        for proposal in arrived:
            self._successors.pop(proposal.id, None)
        for old in (self.known[gone] for gone in sorted(before - now)):
            if successor := _successor(old, arrived):
                arrived.remove(successor)
                self._hand_over(old.id, successor.id)
        self._present[project_id] = now
        self.known |= {proposal.id: proposal for proposal in found}

    def _hand_over(self, old: str, new: str) -> None:
        self._successors[old] = new
        for texts in (self.words, self.fixes):
            if old in texts:
                texts[new] = texts[old]
        if old in self.passed:
            self.passed.add(new)

    def latest(self, proposal_id: str) -> str:
        """The id that this proposal goes by now."""
        while proposal_id in self._successors:
            proposal_id = self._successors[proposal_id]
        return proposal_id

    def is_open(self, proposal_id: str) -> bool:
        return any(proposal_id in ids for ids in self._present.values())

    def write(self, proposal_id: str, text: str) -> None:
        """No text means that the claim goes. Earlier words are still there to go back to."""
        self.fixes[proposal_id] = text
        if text.strip():
            self.words[proposal_id] = text

    def with_own_text(self, proposal: Proposal) -> Proposal:
        try:
            return queue.with_fix(proposal, self.fixes[proposal.id])
        except (KeyError, UserError):
            return proposal

    def last_in_force(self, db: Store) -> Decision | None:
        """What `u` takes back."""
        in_force = {decision.id for decision in decisions.in_force(db)} if self.made else set()
        return next((decision for decision in reversed(self.made) if decision.id in in_force), None)

    def card_now(
        self, db: Store, config: Config, ids: Sequence[str], fix: str | None, to: Destination
    ) -> Card:
        """The card of these proposals after a fresh audit. Raises CardChanged if one of them has gone."""
        met = [self.known[one] for one in ids if one in self.known]
        for project_id in {proposal.project_id for proposal in met or queue.find(db, config, ids)}:
            refresh(db, config, project_id)
            self.proposals(db, config, project_id)
        for proposal in met:
            if self.latest(proposal.id) != proposal.id:
                raise CardChanged("The claim was reworded, or its alert replaced,")
            if not self.is_open(proposal.id):
                raise CardChanged("The proposal was withdrawn")
        return cards.card_for(db, config, queue.one_decision(db, config, ids, fix), to)


def refresh(db: Store, config: Config, project_id: str) -> None:
    """With no daemon running, nothing else notices a commit or an edit by hand."""
    if project := projects.get(db, project_id):
        audit_project(db, project, config, patient=True)


def require_as_shown(card: Card, shown: str, *, with_diff: bool) -> None:
    """`shown` is the stamp of the card that the user saw. Only an approval depends on the diff."""
    seen = dict(zip(card.aspects, shown.split("."), strict=False))
    for aspect, digest in card.aspects.items():
        if seen.get(aspect) != digest and (with_diff or aspect != cards.DIFF):
            raise CardChanged(f"{aspect} changed")


def _successor(old: Proposal, arrived: Sequence[Proposal]) -> Proposal | None:
    if old.claim is None or old.alert is None:
        return None
    claim, subject = old.claim, old.alert.subject
    alike = [
        (likeness(claim.text, new.claim.text), new)
        for new in arrived
        if new.claim and new.alert and new.file == old.file
        if new.claim.id == claim.id or new.alert.subject == subject
    ]
    return max(alike, key=lambda pair: pair[0])[1] if alike else None


def decision_on(db: Store, proposal: Proposal) -> Decision | None:
    """The approval or rejection, still in force, that took it off the queue."""
    for decision in reversed(decisions.in_force(db, project_id=proposal.project_id)):
        is_about_it = any(one.id == proposal.id for one in (*decision.proposals, *decision.displaced))
        if is_about_it and decision.kind != "snooze":
            return decision
    return None


def why_gone(db: Store, proposal: Proposal) -> str:
    if decision := decision_on(db, proposal):
        return "It has been approved." if decision.kind == "approve" else "It has been rejected."
    if proposal.file and not os.path.lexists(proposal.file):
        return f"{short_path(proposal.file)} no longer exists."
    if proposal.addition:
        return "Memory says this now, or what it was taken from has been superseded."
    claim = proposal.claim
    if claim is None or claims.get(db, claim.id):
        return "The code or the note has changed, and the alert no longer holds."
    if claim.file is None:
        return "The finding has been superseded."
    texts = (other.text for other in claims.live(db, proposal.project_id, claim.file))
    score, text = max(((likeness(claim.text, other), other) for other in texts), default=(0, ""))
    if score < _ALIKE:
        return "The line is no longer in the note."
    return f"The line has changed. The nearest one now reads: {one_line(text, 300)}"
