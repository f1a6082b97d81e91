"""All that a person needs to decide, gathered once for the terminal and the page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from observerd.base.config import Config
from observerd.base.display import plural, short_path
from observerd.base.review_settings import Destination
from observerd.review import planning, queue, ranking, sharing
from observerd.review.edits import destinations, diffs
from observerd.review.edits.changeset import Changeset
from observerd.review.edits.diffs import FileDiff, Row
from observerd.review.edits.moving_memory import is_stranded
from observerd.review.evidence import DatedEvidence, dated_evidence
from signals.edits.checks import Outcome
from signals.git.command import GitError, git, text
from signals.git.locate import checkout_of
from signals.loading.records import AGENT_NAMES, Agent
from signals.loading.trace import AGENTS, trace
from signals.secrets import redact
from signals.text import comparing
from store.db import Store
from store.decisions import Decision, Proposal
from store.errors import UserError
from store.ids import digest
from store.records import Addition

DIFF = "The note"  # the aspect of a card that stands for its diff


@dataclass(frozen=True)
class Commit:
    sha: str
    subject: str = ""
    author: str = ""
    day: str = ""


@dataclass(frozen=True, kw_only=True)
class Card:
    proposals: Sequence[Proposal]
    root: Path  # of the project
    checkouts: list[str]  # where a decision would write, in words
    context: tuple[str, ...] = ()
    excerpt: list[Row] = field(default_factory=list)
    evidence: Sequence[DatedEvidence] = ()
    commit: Commit | None = None
    snooze: Decision | None = None
    diffs: list[FileDiff] = field(default_factory=list)
    readers: Sequence[Agent] = ()  # the agents that would be sent an addition
    warnings: Sequence[str] = ()
    refusal: UserError | None = None  # why it cannot be approved as it is
    fingerprint: str = ""

    @property
    def first(self) -> Proposal:
        return self.proposals[0]

    @property
    def level(self) -> str:
        return queue.level_of(self.first)

    @property
    def title(self) -> str:
        return title_of(self.proposals)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(map(queue.reason_for, self.proposals)))

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(remark for p in self.proposals if p.alert for remark in p.alert.remarks))

    @property
    def aspects(self) -> dict[str, str]:
        """A digest of each thing that a decision rests on, by its name in a message."""
        hashes, ages = [p.evidence_hash for p in self.proposals], [one.age for one in self.evidence]
        return {
            "The branch": digest(*self.checkouts),
            "The evidence": digest(*hashes, *ages),
            DIFF: digest(self.fingerprint, *(p.fix or "" for p in self.proposals)),
        }

    @property
    def stamp(self) -> str:
        return ".".join(self.aspects.values())

    @property
    def judge(self) -> str:
        alert = self.first.alert
        return f"{alert.judged_by} · {alert.rule} · score {alert.score:.2f}" if alert else ""

    @property
    def editable(self) -> str | None:
        """The text to start from when the user writes the fix."""
        is_one_text = all(proposal.claim == self.first.claim for proposal in self.proposals)
        if not is_one_text or not (self.first.claim or self.first.addition):
            return None
        own = None if self.first.block else self.first.fix
        return own or (self.first.claim.text if self.first.claim else "")

    @property
    def lacks_edit(self) -> bool:
        """The claim is false, and nobody has written what should stand in its place."""
        return self.first.action == "rewrite"

    @property
    def author(self) -> str | None:
        return {ranking.USER: "you", ranking.COPY: "you, for a copy of this claim"}.get(
            self.first.author or "", self.first.author
        )

    @property
    def can_share(self) -> bool:
        return all(map(sharing.can_share, self.proposals))

    @property
    def is_about_one_claim(self) -> bool:
        return self.first.claim is not None and self.editable is not None

    @property
    def has_destination(self) -> bool:
        return self.first.addition is not None and not (self.first.addition.note or self.first.addition.into)

    @property
    def loaded_by(self) -> str:
        return ", ".join(AGENT_NAMES[agent] for agent in self.readers)

    def name(self, file: str) -> str:
        """Short: `checkouts` has the folders in full."""
        path = Path(file)
        if path.is_relative_to(self.root):
            return str(path.relative_to(self.root))
        return f"memory/{path.name}" if path.parent.name == "memory" else short_path(path)


def title_of(proposals: Sequence[Proposal]) -> str:
    first = proposals[0]
    if first.addition:
        return "List a note in the index" if first.addition.note else "Add to memory"
    if is_stranded(first):
        return "Bring auto-memory along"
    if first.claim is None:
        return "Archive a whole note"
    count = len({proposal.claim.id for proposal in proposals if proposal.claim})
    noun = "finding" if all(proposal.file is None for proposal in proposals) else "claim"
    return f"{first.action.capitalize()} {plural(count, noun) if count > 1 else 'a ' + noun}"


def cards_for(
    db: Store, config: Config, groups: Sequence[Sequence[Proposal]], to: Destination | None
) -> list[Card]:
    outcomes = planning.check_texts(db, config, [proposal for group in groups for proposal in group])
    return [card_for(db, config, group, to, outcomes) for group in groups]


def card_for(
    db: Store,
    config: Config,
    proposals: Sequence[Proposal],
    to: Destination | None = None,
    outcomes: Mapping[str, Outcome] | None = None,
) -> Card:
    first, root = proposals[0], planning.root_of(db, proposals[0].project_id)
    try:
        changeset, refusal = planning.plan_approval(db, config, proposals, to, outcomes), None
        fingerprint = planning.fingerprint(changeset)
    except UserError as error:
        changeset, refusal, fingerprint = Changeset(db, "", first.project_id), error, ""
    edited_files = sorted(changeset.touched(), key=lambda edited: (edited.file != first.file, edited.file))
    shown = [diffs.file_diff(edited.file, edited.old_text, edited.ledger.render()) for edited in edited_files]
    shown += [
        diffs.file_diff("observerd's findings", p.claim.text, p.fix or "")
        for p in proposals
        if p.claim and not p.file and p.action != "rewrite"
    ]
    readers, missed = _reach(changeset, first.addition, root) if first.addition and not refusal else ([], [])
    unreached = [f"This came up with {AGENT_NAMES[agent]}, which would not be sent it" for agent in missed]
    files = [edited.file for edited in edited_files] + [p.file for p in proposals if p.file and p.claim]
    return Card(
        proposals=proposals,
        root=root,
        checkouts=[_place(folder) for folder in dict.fromkeys(map(_base, dict.fromkeys(files)))],
        context=tuple(label for label in first.claim.context if label[:3] != "```") if first.claim else (),
        excerpt=_excerpt(first),
        evidence=dated_evidence(db, [proposal.alert for proposal in proposals if proposal.alert]),
        snooze=next(iter(queue.snoozes(db, proposals)), None),
        commit=_commit(root, first.alert.broke_in if first.alert else None),
        diffs=[diff for diff in shown if diff.rows],
        readers=readers,
        warnings=[*changeset.warnings, *unreached],
        refusal=refusal,
        fingerprint=fingerprint,
    )


def _reach(changeset: Changeset, addition: Addition, root: Path) -> tuple[list[Agent], list[Agent]]:
    """The agents that would be sent it, and those that had to be taught it and would not."""
    traces = [trace(root, agent, edits=changeset.new_texts(), nearby=False) for agent in AGENTS]
    readers = destinations.readers(changeset.touched(), traces)
    taught = destinations.audience_of(changeset.db, addition).taught
    return readers, [agent for agent in taught if agent not in readers]


def _excerpt(proposal: Proposal) -> list[Row]:
    """The claim, with the doubted words picked out. The diff shows the lines around it."""
    claim, subject = proposal.claim, proposal.alert.subject if proposal.alert else ""
    lines = diffs.shown_lines(claim.text if claim else proposal.fix)
    first = claim.line_start if claim and claim.file else None
    return [
        Row(" ", first and first + offset, diffs.highlighted(line, comparing.mentions(line, subject)))
        for offset, line in enumerate(lines)
    ]


def _base(file: str) -> Path:
    return checkout_of(Path(file).parent) or Path(file).parent


def _place(folder: Path) -> str:
    if checkout_of(folder) is None:
        return f"{short_path(folder)} (outside git)"
    try:
        branch = text(git(folder, "symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1))).strip()
    except GitError:
        return short_path(folder)
    return f"{short_path(folder)} ({f'on {branch}' if branch else 'detached HEAD'})"


def _commit(root: Path, sha: str | None) -> Commit | None:
    if not sha or not re.fullmatch(r"[0-9a-f]{7,64}", sha):
        return None
    try:
        line = text(git(root, "log", "-1", "--format=%s%x00%an%x00%as", sha, "--"))
    except GitError:
        return Commit(sha)
    return Commit(sha, *redact(line).strip().split("\0")[:3])
