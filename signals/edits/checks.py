"""Checks an edit against the code: it passes the rules, drops what was false, and keeps what lives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from signals.anchors.extract import read_claim
from signals.anchors.mention import Mention
from signals.assess import assess
from signals.claim_set import ClaimSet
from signals.edits import fitting, structure, units
from signals.edits.masking import DEAD, Dead, false_words_of, masked, places
from signals.notes.split import split_claims
from signals.policy import REFUTING
from signals.secrets import redact
from signals.text import comparing
from store.errors import UserError
from store.records import Alert, Assessment, Block, Claim


@dataclass(frozen=True, kw_only=True)
class Edit:
    claim: Claim
    new: str  # replaces the claim, or the block; empty if that goes
    block: Block | None = None
    along: Sequence[Claim] = ()  # other claims that go with it
    flagged: Sequence[str] = ()  # the subjects of the rules' alerts that it is to end
    false: Sequence[Dead] = ()  # words that are false, and need not be kept
    quoted: Sequence[str] = ()  # false words that no rule can measure, and that must go
    may_drop_entry: bool = False  # what an entry for a dead thing says of living ones may go with it


@dataclass
class Outcome:
    faults: list[str] = field(default_factory=list)  # each completes "It cannot be used: ..."
    dropped: list[str] = field(default_factory=list)  # living names that the old text had
    is_measured: bool = True  # the rules could run
    watches: set[str] = field(default_factory=set)  # what must change for the outcome to change

    @property
    def objection(self) -> str | None:
        lost = [f"it drops what the claim says of {', '.join(self.dropped)}"] if self.dropped else []
        return "; ".join([*self.faults, *lost]) or None


def for_alerts(claim: Claim, new: str, block: Block | None, alerts: Sequence[Alert]) -> Edit:
    """An edit that someone has written, to end these alerts."""
    against = [alert for alert in alerts if alert.level != "hygiene"]
    return Edit(
        claim=claim,
        new=new,
        block=block,
        flagged=[alert.subject for alert in against],
        false=[words for alert in against for words in false_words_of(alert)],
        quoted=[alert.subject for alert in against if alert.origin == "model"],
        may_drop_entry=True,
    )


def check(claim_set: ClaimSet, edits: Sequence[Edit]) -> list[Outcome]:
    """One outcome for each edit. The rules run once, for all of them."""
    trials = [_Trial(claim_set, edit, number) for number, edit in enumerate(edits)]
    results = assess(claim_set, [claim for trial in trials for claim in (*trial.new, *trial.names.values())])
    return [trial.outcome(results) for trial in trials]


def names_in(claim: Claim, false: Sequence[Dead] = ()) -> list[str]:
    """The paths and marked names of a claim, apart from those that fall with its false words."""
    if units.heads(claim, false) and claim.kind == "command":
        return []
    shape = masked(claim.text, false)
    return [
        claim.text[mention.start : mention.end]
        for mention in read_claim(claim).mentions
        if (mention.kind == "path" and ("." in mention.value or mention.form != "prose"))
        or (mention.kind == "symbol" and (mention.form == "span" or _is_named(claim.text, mention)))
        if DEAD not in shape[mention.start : mention.end] or claim.text.startswith("](", mention.end)
        if not any(_overlap(claim.text[mention.start : mention.end], one.words) for one in false)
    ]


def _is_named(text: str, mention: Mention) -> bool:
    """A bare word counts if it is a label, or is spelt as only code is. "TypeScript" is neither."""
    is_label = text[: mention.start].endswith(("**", "[")) and text.startswith(("**", "]"), mention.end)
    return mention.form == "prose" and (is_label or "_" in mention.value or mention.value[0].islower())


def _overlap(name: str, false_words: str) -> bool:
    return bool(places(name, false_words) or comparing.mentions(false_words, name))


class _Trial:
    """The new text, and each name that it lacks, as claims in the old one's place and of its date."""

    def __init__(self, claim_set: ClaimSet, edit: Edit, number: int) -> None:
        self._edit, self._number, self._made = edit, number, 0
        self._has_code = claim_set.repo is not None
        self._faults: list[str] = []
        self._elsewhere = ""  # the note outside the edit's block
        claim, note = edit.claim, claim_set.notes.get(edit.claim.file or "")
        self._old, new = [claim, *edit.along], [replace(claim, text=edit.new)] if edit.new else []
        try:
            if note and edit.block:
                self._old, new = self._blocks(redact(note.text), edit.block)
            if edit.block and not edit.new and structure.splits_code(claim, edit.block.text):
                self._faults.append("it leaves a bracket unmatched")
            if note and edit.new:
                change = fitting.fitted(note.text, claim, edit.new, edit.block)
                self._faults += filter(None, [structure.damage(note.text, claim, change)])
        except UserError:
            self._faults.append("it is nested too deep")
        self.new = [self._in_place(one) for one in new]
        self.names = {name: self._in_place(one) for name, one in self._lacking().items()}

    def _blocks(self, text: str, block: Block) -> tuple[list[Claim], list[Claim]]:
        claim = self._edit.claim
        change = fitting.fitted(text, claim, self._edit.new, block)
        self._elsewhere = f"{text[: change.start]}\n{text[change.end :]}"
        old = split_claims(text, claim.file or "")
        new = split_claims(comparing.spliced(text, [change]), claim.file or "")
        return (
            [one for one in old if one.end > change.start and one.start < change.end],
            [one for one in new if one.end > change.start and one.start < change.start + len(change.new)],
        )

    def _in_place(self, text: Claim) -> Claim:
        self._made += 1
        name = f"trial-{self._number}-{self._made}"
        return replace(
            self._edit.claim, id=name, key=name, text=text.text, kind=text.kind, context=text.context
        )

    def _lacking(self) -> dict[str, Claim]:
        edit, lacking = self._edit, {}
        kept = [one.text for one in self.new]
        entry = None
        for old in self._old:
            if entry and len(old.context) > len(entry.context):
                continue
            entry = old if edit.may_drop_entry and units.heads(old, edit.false) else None
            if entry:
                continue
            is_flagged = any(places(old.text, one.words) for one in edit.false)
            for name in names_in(old, edit.false):
                if (not is_flagged or not edit.new) and places(self._elsewhere, name):
                    continue  # named in passing, in text that goes with the dead thing
                if not any(name.strip("./").rpartition("/")[2] in text for text in kept):
                    is_entry = old.kind == "tree" and old.text.startswith(name)
                    lacking[name] = (
                        replace(old, text=name) if is_entry else replace(old, kind="item", text=f"`{name}`")
                    )
        return lacking

    def outcome(self, results: dict[str, Assessment]) -> Outcome:
        edit, found = self._edit, Outcome(self._faults, is_measured=self._has_code)
        old_text = "\n".join(one.text for one in self._old)
        for claim in self.new:
            result = results[claim.id]
            found.is_measured &= not result.unknown
            found.watches.update(result.watches)
            for signal in result.signals:
                words = claim.text[slice(*signal.span)] if signal.span else signal.subject
                is_refuted = signal.level or (signal.proof in REFUTING and signal.strength > 0)
                if is_refuted and signal.subject in edit.flagged:
                    found.faults.append(f"it is still false ({signal.message.rstrip('.')})")
                elif is_refuted and signal.proof != "unseen" and words not in old_text:
                    found.faults.append(f"it fails the rule {signal.rule} ({signal.message.rstrip('.')})")
        old_words, new_words = comparing.plain(old_text), comparing.plain(edit.new)
        for words in filter(None, map(comparing.plain, edit.quoted)):
            if 0 < len(places(old_words, words)) <= len(places(new_words, words)):
                found.faults.append(f'it still says "{words}"')
        for name, claim in self.names.items():
            result = results[claim.id]
            found.watches.update(result.watches)
            is_lost = any(signal.level or signal.proof in REFUTING for signal in result.signals)
            has_moved = edit.along and any(signal.replacement for signal in result.signals)
            if (result.checked and not is_lost) or has_moved or result.unknown or not self._has_code:
                found.dropped.append(name)
        return found
