"""What a rule is, and the judgement that most of them share."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from signals.anchors.mention import Mention, Stance
from signals.facts.claim import ClaimFacts
from signals.git.history import Commit
from store.records import Evidence, Level, Signal

_SUBJECT = 50  # characters of a commit's subject that a message quotes


class Remark(Struct, frozen=True):
    """A signal before it is given the rule's name and the note's line."""

    level: Level | None
    mention: Mention | None
    message: str
    strength: float = 0.5  # among the signals of its level
    broke_in: Commit | None = None
    fix: str | None = None
    evidence: tuple[Evidence, ...] = ()
    subject: str = ""  # by default, the mention


class Rule(Struct, frozen=True):
    name: str
    summary: str
    check: Callable[[ClaimFacts], Iterable[Remark]]
    needs_code: bool = True

    def signals(self, facts: ClaimFacts) -> Iterable[Signal]:
        for remark in self.check(facts):
            yield Signal(
                rule=self.name,
                level=remark.level,
                strength=remark.strength,
                subject=remark.subject or (remark.mention.value if remark.mention else ""),
                message=remark.message,
                line=facts.line_of(remark.mention) if facts.claim.file else None,
                broke_in=remark.broke_in.sha if remark.broke_in else None,
                fix=remark.fix,
                evidence=remark.evidence,
            )


def rule(name: str, needs_code: bool = True) -> Callable[[Callable[[ClaimFacts], Iterable[Remark]]], Rule]:
    """Make a rule of a function. The first line of its docstring is the summary."""
    return lambda check: Rule(name, (check.__doc__ or name).partition("\n")[0], check, needs_code)


def level_of_loss(stance: Stance, was_true: bool) -> Level | None:
    """How bad it is that something is gone. `was_true`: it was still there when the note named it.

    A writer who names what is already gone often knows it, so then any such hint in the wording counts.
    """
    if Stance.DENIED in stance:
        return None
    if was_true:
        return "suspect" if stance & (Stance.RECORD | Stance.FOREIGN) else "stale"
    if stance & (Stance.PAST | Stance.RECORD | Stance.FOREIGN):
        return None
    return "suspect" if stance else "stale"


def since(commit: Commit | None) -> str:
    """The words that date a change, if its commit is known."""
    return f" in {cite(commit)}" if commit else ""


def cite(commit: Commit) -> str:
    subject = commit.subject if len(commit.subject) <= _SUBJECT else commit.subject[:_SUBJECT].rstrip() + "…"
    return f'{commit.short} ("{subject}")'
