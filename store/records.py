"""The records that pass between the layers. Paths are absolute, lines start at 1, times are epoch seconds."""

from typing import Literal

from msgspec import Struct

from store.ids import digest, short_id

Level = Literal["stale", "suspect", "hygiene"]
Action = Literal["supersede", "correct", "rewrite", "add"]
Agent = str  # the name under which the reader of its transcripts is registered
ClaimKind = Literal[
    "sentence",
    "item",
    "row",
    "tree",
    "command",
    "code",
    "heading",
    "description",
    "pattern",
    "conflict",
    "entry",
]
AnchorKind = Literal["path", "symbol", "value", "command", "dependency", "version", "count", "commit"]
Proof = str  # what a signal rests on: a row of the table in `signals.policy`
Origin = str  # the name of the check that raised an alert


class Project(Struct, frozen=True):
    """A git common directory with all its worktrees, or a plain folder."""

    id: str
    root: str  # the main checkout
    common_dir: str | None


class Claim(Struct, frozen=True, kw_only=True):
    """One statement: in a note, or a finding, or an entry of another tool's store."""

    id: str = ""  # given by the store; survives moves
    key: str  # from the text alone, and which repeat of that text in the note it is
    kind: ClaimKind
    text: str  # for a note, exactly `note.text[start:end]`; redacted once stored
    file: str | None = None
    line_start: int = 0
    line_end: int = 0
    start: int = 0
    end: int = 0
    context: tuple[str, ...] = ()  # headings, then parent items or folders, outermost first
    finding_id: str | None = None
    entry_id: str | None = None
    first_seen: float = 0.0


class Block(Struct, frozen=True):
    """Whole lines around a claim, for an edit that replaces more than the claim."""

    above: int  # how many of them come before the claim's first
    text: str  # redacted, and joined by line feeds


class Anchor(Struct, frozen=True):
    """Something that a claim names."""

    kind: AnchorKind
    value: str


class Evidence(Struct, frozen=True):
    """A place that supports an alert: in the repository, another note or a transcript."""

    path: str
    line: int | None = None
    text: str = ""


class Signal(Struct, frozen=True, kw_only=True):
    """One observation about a claim. `signals.policy` gives it a level; with none it only moves the score."""

    rule: str
    subject: str
    message: str
    proof: Proof = "changed"
    level: Level | None = None
    strength: float = 0.5  # 0 to 1, among the signals of its level
    kind: AnchorKind | None = None  # None if it is about the whole claim
    span: tuple[int, int] | None = None  # where the false words stand in the claim's text
    line: int | None = None  # the line that held them when it was observed; by default the claim's first
    broke_in: str | None = None
    was_in: str | None = None  # the file that held the thing, or the old path; relative to the checkout
    replacement: str | None = None  # what is true now: a name, a figure, or a path relative to the checkout
    action: Action | None = None  # chosen by `signals.edits`
    fix: str | None = None  # replaces the claim's whole text
    evidence: tuple[Evidence, ...] = ()


class Assessment(Struct, frozen=True, kw_only=True):
    """What the rules make of one claim."""

    score: float
    checked: bool  # some rule could measure it
    signals: tuple[Signal, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    watches: tuple[str, ...] = ()  # what must change for this to change; see `signals.watches`
    unknown: tuple[str, ...] = ()  # why a check could not run
    waiting: bool = False  # an anchor has uncommitted changes, so no model sees the claim yet
    written_in: str | None = None  # the commit that was current when the claim was written


class Alert(Struct, frozen=True, kw_only=True):
    """What an audit reports. With an action, it is also a proposal of the same id."""

    id: str
    project_id: str
    origin: Origin
    rule: str
    level: Level
    score: float
    subject: str
    message: str
    file: str | None = None
    line_start: int | None = None
    line_end: int | None = None
    claim_id: str | None = None
    finding_id: str | None = None
    entry_id: str | None = None
    broke_in: str | None = None
    replacement: str | None = None
    fix: str | None = None
    evidence: tuple[Evidence, ...] = ()
    judged_by: str = "rules"
    action: Action | None = None
    twin_of: str | None = None  # the same alert on the same note in an earlier checkout
    remarks: tuple[str, ...] = ()  # other views: a second opinion, an agent that the claim misled

    @property
    def evidence_hash(self) -> str:
        """Changes when the grounds change, and not when lines merely shift."""
        places = sorted(digest(item.path, item.text) for item in self.evidence)
        return digest(self.rule, self.level, self.subject, self.broke_in or "", self.fix or "", *places)


def alert_on(
    claim: Claim, signal: Signal, *, project_id: str, origin: Origin, score: float, judged_by: str = "rules"
) -> Alert:
    """The alert for a signal that has a level."""
    assert signal.level is not None
    # A finding states one fact, so nothing is left of one that a model has measured and cannot correct.
    fallback: Action = "supersede" if claim.finding_id and origin == "model" else "rewrite"
    action: Action = "correct" if signal.fix else fallback
    line = (signal.line or claim.line_start) if claim.file else 0
    return Alert(
        id=short_id(claim.id, signal.rule, signal.subject),
        project_id=project_id,
        origin=origin,
        rule=signal.rule,
        level=signal.level,
        score=score,
        subject=signal.subject,
        message=signal.message,
        file=claim.file,
        line_start=line or None,
        line_end=max(line, claim.line_end) or None,
        claim_id=claim.id,
        finding_id=claim.finding_id,
        entry_id=claim.entry_id,
        broke_in=signal.broke_in,
        replacement=signal.replacement,
        fix=signal.fix,
        evidence=signal.evidence,
        judged_by=judged_by,
        action=None if claim.entry_id else signal.action or action,
    )


class Addition(Struct, frozen=True, kw_only=True):
    """An `add` proposal: a fact that memory lacks, or an index line for the existing `note`."""

    id: str
    project_id: str
    title: str
    text: str
    reason: str  # why it is proposed, and where it came from
    type: Literal["user", "feedback", "project", "reference"] = "project"
    finding_id: str | None = None
    note: str | None = None
    into: str | None = None  # where auto-memory cannot serve: the name of a note at the project's root


class Problem(Struct, frozen=True):
    """An input that could not be used. The rest of the job went on."""

    source: str  # usually a file
    message: str  # names the source and the cause
    hint: str = ""
