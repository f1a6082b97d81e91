"""How a rule words what it saw. It chooses no level: see `signals.policy`."""

from collections.abc import Sequence

from signals.anchors.mention import Mention
from signals.facts.claim import ClaimFacts
from signals.git.history import Commit
from store.records import Evidence, Proof, Signal

_SUBJECT = 50  # characters of a commit's subject that a message quotes


def observed(
    rule: str,
    proof: Proof,
    mention: Mention | None,
    message: str,
    commit: Commit | None = None,
    evidence: Sequence[Evidence] = (),
    was_in: str | None = None,
    replacement: str | None = None,
    subject: str = "",
    strength: float = 0.5,
) -> Signal:
    """The subject is the mention unless it is given. It is part of the alert's id."""
    return Signal(
        rule=rule,
        proof=proof,
        kind=mention.kind if mention else None,
        span=(mention.start, mention.end) if mention else None,
        subject=mention.value if mention and not subject else subject,
        message=message,
        broke_in=commit.sha if commit else None,
        was_in=was_in,
        replacement=replacement,
        evidence=tuple(evidence),
        strength=0.9 if proof == "broke" else strength,
    )


def proof_of_loss(held: bool, is_sure: bool = True) -> Proof:
    """`held`: the thing was there when the note named it. `is_sure`: the words can mean nothing else."""
    if held:
        return "broke" if is_sure else "probably-broke"
    return "predates" if is_sure else "unseen"


def held(facts: ClaimFacts, mention: Mention, true_in: Commit, cut: Commit | None) -> bool:
    """For a thing that was found in the commit `true_in`, and that `cut` took away."""
    if true_in == facts.written(mention) or facts.is_later(true_in, mention):
        return True
    return facts.held_until(cut, mention)


def since(commit: Commit | None) -> str:
    """The words that date a change, if its commit is known."""
    return f" in {cite(commit)}" if commit else ""


def cite(commit: Commit) -> str:
    subject = commit.subject
    if len(subject) > _SUBJECT:
        subject = subject[:_SUBJECT].rstrip() + "…"
    return f'{commit.short} ("{subject}")'
