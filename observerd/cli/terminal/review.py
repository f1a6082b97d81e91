"""The interactive review: one card at a time, one key for each decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Console

from observerd.base.config import Config
from observerd.base.display import escape
from observerd.base.review_settings import NEXT_DESTINATION, Destination
from observerd.cli.terminal import keyboard, render
from observerd.review import actions, partners, queue
from observerd.review.actions import Receipt
from observerd.review.cards import Card, card_for
from observerd.review.sitting import CardChanged, Sitting, refresh, require_as_shown, why_gone
from store.db import Store
from store.decisions import Proposal
from store.errors import UserError


@dataclass
class Session:
    db: Store
    config: Config
    project_id: str | None
    everything: bool
    to: Destination
    console: Console = field(default_factory=render.open_console)
    receipts: list[Receipt] = field(default_factory=list)
    sitting: Sitting = field(default_factory=Sitting)
    alone: set[str] = field(default_factory=set)  # taken out of their group
    upcoming: list[str] = field(default_factory=list)  # ids to show next, even if they are mere suspects
    seen: int = 0

    def run(self) -> None:
        try:
            while (groups := self._waiting()) or self.receipts:
                card = card_for(self.db, self.config, groups[0], self.to) if groups else None
                if keyboard.quit_was_typed_ahead() or not self._ask(card, len(groups)):
                    break
        except KeyboardInterrupt:
            self.console.print()
        known = self.sitting.proposals(self.db, self.config, self.project_id)
        listed = known if self.everything else queue.usual(self.db, known)
        left = partners.by_cause(self.db, self.config, listed, self.alone)
        self.console.print(render.tally(self.receipts, len(left)))
        if asleep := queue.snoozes(self.db, known):
            self.console.print(render.snoozes(asleep))
        if reminder := render.reminder(self.receipts):
            self.console.print(reminder)

    def _waiting(self) -> list[list[Proposal]]:
        """The first one's project has just been audited."""
        audited = set()
        while (groups := self._listed()) and groups[0][0].project_id not in audited:
            audited.add(groups[0][0].project_id)
            refresh(self.db, self.config, groups[0][0].project_id)
        return groups

    def _listed(self) -> list[list[Proposal]]:
        sitting = self.sitting
        known = sitting.proposals(self.db, self.config, self.project_id)
        usual = known if self.everything else queue.usual(self.db, known)
        by_id, wanted = {p.id: p for p in known}, dict.fromkeys(map(sitting.latest, self.upcoming))
        ordered = [by_id[one] for one in wanted if one in by_id] + [p for p in usual if p.id not in wanted]
        waiting = [sitting.with_own_text(p) for p in ordered if p.id not in sitting.passed]
        alone = set(map(sitting.latest, self.alone))
        return partners.by_cause(self.db, self.config, waiting, alone, sitting.passed)

    def _choices(self, card: Card | None) -> dict[str, str]:
        choices: dict[str, str] = {}
        if card:
            several = len(card.proposals) > 1
            choices |= {} if card.refusal else {"a": "approve all" if several else "approve"}
            choices |= {"o": "one by one"} if several else {}
            choices |= {} if card.editable is None else {"e": "edit"}
            if card.is_about_one_claim and self.config.model.backend != "none":
                choices["d"] = "have it drafted"
            if card.is_about_one_claim and card.first.fix != "":
                choices["x"] = "remove the whole claim"
            choices |= {"t": NEXT_DESTINATION[self.to][1]} if card.has_destination else {}
            choices["r"] = "reject"
            choices |= {"i": "ignore for everybody"} if card.can_share else {}
            choices |= {"s": "skip", "z": "snooze"}
        return choices | ({"u": "undo"} if self.receipts else {}) | {"q": "quit"}

    def _ask(self, card: Card | None, waiting: int) -> bool:
        """Show the card and act on one key. False ends the session."""
        choices = self._choices(card)
        self.console.print(
            render.card(card, f"{self.seen + 1} of {self.seen + waiting}")
            if card
            else "That was the last one."
        )
        self.console.print(render.keys(choices))
        while (key := keyboard.read_key()) not in choices:
            if card is None:
                return False
        self.console.print()
        if card:  # whatever happens to the queue meanwhile, this card comes again until it is dealt with
            self._put_first(card.proposals)
        try:
            if key == "u":
                self._undo()
            elif card and key in "arizs":
                self._decide(card, key)
            elif card and key != "q":
                self._adjust(card, key)
        except UserError as error:
            self.console.print(render.refusal(error), end="\n\n")
            if card and isinstance(error, CardChanged):
                return self._explain_if_gone(card)
        return key != "q"

    def _put_first(self, proposals: Sequence[Proposal]) -> None:
        self.upcoming = [*(proposal.id for proposal in proposals), *self.upcoming]

    def _explain_if_gone(self, card: Card) -> bool:
        """Waits for a key that decides nothing, so that a second `a` does not approve another card."""
        sitting = self.sitting
        if any(sitting.is_open(sitting.latest(proposal.id)) for proposal in card.proposals):
            return True
        words = sitting.words.get(card.first.id, "")
        self.console.print(render.gone(card.first, why_gone(self.db, card.first), words), end="\n\n")
        self.console.print(render.keys({"n": "next", "q": "quit"}))
        while (key := keyboard.read_key()) not in ("n", "q"):
            pass
        return key == "n"

    def _decide(self, shown: Card, key: str) -> None:
        ids = [proposal.id for proposal in shown.proposals]
        if key != "s":
            card = self.sitting.card_now(self.db, self.config, ids, self.sitting.fixes.get(ids[0]), self.to)
            require_as_shown(card, shown.stamp, with_diff=key == "a")
            self._keep(self._carry_out(card, key))
        if key in "sz":
            self.sitting.passed.update(ids)
        self.seen += 1

    def _carry_out(self, card: Card, key: str) -> Receipt:
        db, config = self.db, self.config
        if key == "a":
            return actions.approve_one(db, config, card.proposals, to=self.to, shown=card.fingerprint)
        if key == "i":
            return actions.reject_shared(db, config, card.proposals)
        return (
            actions.reject(db, card.proposals) if key == "r" else actions.snooze(db, config, card.proposals)
        )

    def _keep(self, receipt: Receipt) -> None:
        self.console.print(render.receipt(receipt), end="\n\n")
        self.upcoming += [copy.proposal_id for copy in receipt.copies if copy.proposal_id]
        if receipt.decision:
            self.receipts.append(receipt)
        else:
            self.sitting.passed |= {proposal.id for proposal in receipt.proposals}

    def _adjust(self, card: Card, key: str) -> None:
        if key == "t":
            self.to = NEXT_DESTINATION[self.to][0]
        elif key == "o":
            self.alone |= {proposal.id for proposal in card.proposals}
            self.upcoming += [proposal.id for proposal in card.proposals]
        elif key == "x":
            self.sitting.write(card.first.id, "")
        elif key == "d":
            self._draft(card)
        else:
            fix = keyboard.edit(self.sitting.words.get(card.first.id, card.editable or "").strip())
            if fix.strip() != card.editable:
                queue.with_fix(card.first, fix)  # refuses what cannot be a fix, before it is kept
                self.sitting.write(card.first.id, fix)

    def _draft(self, card: Card) -> None:
        from observerd.review import drafting

        model = drafting.chosen_model(self.db, self.config)
        self.console.print(f"Asking {escape(model.label)} ...")
        for problem in drafting.draft_now(self.db, self.config, model, card.proposals):
            raise UserError(problem.message, hint=problem.hint)
        self.sitting.fixes.pop(card.first.id, None)

    def _undo(self) -> None:
        last = self.receipts[-1]
        assert last.decision is not None
        self.console.print(render.receipt(actions.undo(self.db, self.config, last.decision.id)), end="\n\n")
        self.receipts.pop()
        self.upcoming = [proposal.id for proposal in last.proposals]
        self.sitting.passed -= set(self.upcoming)
        self.seen -= 1


def review(db: Store, config: Config, project_id: str | None, everything: bool) -> None:
    with keyboard.single_keys():
        Session(db, config, project_id, everything, config.review.add_to).run()
