"""The interactive review: one card at a time, one key for each decision."""

from dataclasses import dataclass, field

from rich.console import Console

from observerd.base.config import Config
from observerd.base.display import escape
from observerd.base.review_settings import NEXT_DESTINATION, Destination
from observerd.cli.terminal import keyboard, render
from observerd.review import actions, queue
from observerd.review.actions import Receipt
from observerd.review.cards import Card, card_for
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
    passed: set[str] = field(default_factory=set)  # skipped or snoozed in this session
    alone: set[str] = field(default_factory=set)  # taken out of their group
    upcoming: list[str] = field(default_factory=list)  # ids to show next, even if they are mere suspects
    fixes: dict[str, str] = field(default_factory=dict)
    seen: int = 0

    def run(self) -> None:
        try:
            while (groups := self._waiting()) or self.receipts:
                card = card_for(self.db, self.config, groups[0], self.to) if groups else None
                if keyboard.quit_was_typed_ahead() or not self._ask(card, len(groups)):
                    break
        except KeyboardInterrupt:
            self.console.print()
        left = len(queue.proposals(self.db, self.config, self.project_id, self.everything))
        self.console.print(render.tally(self.receipts, left))
        if reminder := render.reminder(self.receipts):
            self.console.print(reminder)

    def _waiting(self) -> list[list[Proposal]]:
        known = queue.proposals(self.db, self.config, self.project_id, everything=True)
        usual = known if self.everything else queue.proposals(self.db, self.config, self.project_id)
        first = [proposal for proposal in known if proposal.id in self.upcoming]
        waiting = [p for p in first + [p for p in usual if p not in first] if p.id not in self.passed]
        waiting = [queue.with_fix(p, self.fixes[p.id]) if p.id in self.fixes else p for p in waiting]
        return queue.by_cause(waiting, self.alone)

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
        try:
            if key == "u":
                self._undo()
            elif card and key in "arizs":
                self._decide(card, key)
            elif card and key != "q":
                self._adjust(card, key)
        except UserError as error:
            self.console.print(render.refusal(error), end="\n\n")
        return key != "q"

    def _decide(self, card: Card, key: str) -> None:
        if key in "sz":
            self.passed |= {proposal.id for proposal in card.proposals}
        if key == "a":
            self._keep(
                actions.approve_one(self.db, self.config, card.proposals, to=self.to, shown=card.fingerprint)
            )
        elif key == "r":
            self._keep(actions.reject(self.db, card.proposals))
        elif key == "i":
            self._keep(actions.reject_shared(self.db, self.config, card.proposals))
        elif key == "z":
            self._keep(actions.snooze(self.db, self.config, card.proposals))
        self.seen += 1

    def _keep(self, receipt: Receipt) -> None:
        self.console.print(render.receipt(receipt), end="\n\n")
        self.upcoming += [copy.proposal_id for copy in receipt.copies if copy.proposal_id]
        if receipt.decision:
            self.receipts.append(receipt)
        else:
            self.passed |= {proposal.id for proposal in receipt.proposals}

    def _adjust(self, card: Card, key: str) -> None:
        if key == "t":
            self.to = NEXT_DESTINATION[self.to][0]
        elif key == "o":
            self.alone |= {proposal.id for proposal in card.proposals}
            self.upcoming += [proposal.id for proposal in card.proposals]
        elif key == "x":
            self.fixes[card.first.id] = ""
        elif key == "d":
            self._draft(card)
        elif (fix := keyboard.edit(card.editable or "")).strip() != card.editable:
            queue.with_fix(card.first, fix)  # refuses what cannot be a fix, before it is kept
            self.fixes[card.first.id] = fix

    def _draft(self, card: Card) -> None:
        from observerd.review import drafting

        model = drafting.chosen_model(self.db, self.config)
        self.console.print(f"Asking {escape(model.label)} ...")
        for problem in drafting.draft_now(self.db, self.config, model, card.proposals):
            raise UserError(problem.message, hint=problem.hint)
        self.fixes.pop(card.first.id, None)

    def _undo(self) -> None:
        last = self.receipts[-1]
        assert last.decision is not None
        self.console.print(render.receipt(actions.undo(self.db, self.config, last.decision.id)), end="\n\n")
        self.receipts.pop()
        self.upcoming = [proposal.id for proposal in last.proposals]
        self.passed -= set(self.upcoming)
        self.seen -= 1


def review(db: Store, config: Config, project_id: str | None, everything: bool) -> None:
    with keyboard.single_keys():
        Session(db, config, project_id, everything, config.review.add_to).run()
