"""The three ways to reach a diagnosis: one model, votes, or a discussion between models."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adjudicator import voting
from adjudicator.diagnosis import judge, prompts
from adjudicator.diagnosis.chain import Chain, Diagnosis, Label
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.estimate import Estimate
from adjudicator.model import Model


@dataclass(frozen=True)
class Outcome:
    diagnosis: Diagnosis | None
    error: str = ""  # why there is no diagnosis
    votes: tuple[Label | None, ...] = ()
    failures: tuple[str, ...] = ()
    rounds: int = 1


@dataclass(frozen=True)
class Panel:
    """Votes take one round. In a discussion the seats hear each other."""

    seats: Sequence[Model]
    min_valid: int = 1
    rounds: int = 1

    def most(self, chain: Chain) -> Estimate:
        return sum([judge.most(model, chain) for model in self.seats] * self.rounds, Estimate())

    def decide(self, chain: Chain, project_id: str | None = None) -> Outcome:
        """Never raises for a call that failed: that seat has no vote in that round."""
        failures: list[str] = []
        opinions: dict[int, Diagnosis] = {}
        for number in range(1, self.rounds + 1):
            earlier, opinions = opinions, {}
            # Judges who differ only on the stage need not grade the response again.
            is_wrong = bool(earlier) and all(opinion.label for opinion in earlier.values())
            for seat, model in enumerate(self.seats, 1):
                preface = self._preface(seat, number, earlier)
                try:
                    opinions[seat] = judge.diagnose(
                        model, chain, preface=preface, project_id=project_id, is_wrong=is_wrong
                    )
                except (BadReply, OverBudget, Unavailable) as error:
                    failures.append(error.message)
            if len({opinion.label for opinion in opinions.values()}) < 2:
                break
        valid = list(opinions.values())
        winner = _majority(valid, self.min_valid)
        cause = "" if winner else self._why_undecided(len(valid), failures)
        return Outcome(winner, cause, tuple(opinion.label for opinion in valid), tuple(failures), number)

    def _preface(self, seat: int, number: int, earlier: Mapping[int, Diagnosis]) -> str:
        if len(self.seats) == 1:
            return ""
        # Each request differs, so that no cache on the way can turn one answer into several votes.
        role = f"You are judge {seat} of {len(self.seats)}."
        if not earlier:
            return role
        heard = prompts.opinions({f"judge {other}": opinion for other, opinion in earlier.items()})
        return f"{role} This is round {number}; the judges disagreed in the last one.\n{heard}"

    def _why_undecided(self, valid: int, failures: Sequence[str]) -> str:
        if valid >= self.min_valid:
            return f"No stage has a majority of the {valid} valid votes."
        if len(self.seats) == 1:
            return failures[-1]
        return f"{valid} of {len(self.seats)} votes are valid, and {self.min_valid} must be. {failures[-1]}"


def _majority(opinions: Sequence[Diagnosis], min_valid: int) -> Diagnosis | None:
    """A majority picks the stage, and its commonest label stands; of equals, the lowest."""
    depth = voting.tally((len(opinion.checks) for opinion in opinions), min_valid).winner
    agreeing = [opinion for opinion in opinions if len(opinion.checks) == depth]
    counts = Counter(opinion.label for opinion in agreeing)
    return min(agreeing, key=lambda opinion: (-counts[opinion.label], opinion.label or ""), default=None)
