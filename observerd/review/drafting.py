"""Attaches a rewrite to a proposal: the user's text, or a model's. No note is changed."""

import posixpath
import time
from collections.abc import Iterator, Sequence
from itertools import groupby

from adjudicator.drafting.writer import MAX_CLAIMS, Task, Writer, Written
from adjudicator.errors import OverBudget, Unavailable
from adjudicator.model import Model
from adjudicator.settings import BackendName
from observerd.base import consent, models
from observerd.base.config import Config
from observerd.review import checking, planning, queue, ranking, recovery
from observerd.review.edits.superseding import unusable
from signals.claim_set import ClaimSet
from signals.secrets import redact
from store import assessments, drafts
from store.db import Store
from store.decisions import Proposal
from store.drafts import Draft
from store.errors import UserError
from store.records import Problem

_OF_FIGURES = ("version-mismatch", "value-changed", "count-changed")


def attach(db: Store, config: Config, proposal: Proposal, text: str) -> None:
    """Raises UserError unless the text passes every check."""
    _require_claim(proposal)
    drafted = queue.with_fix(proposal, text)
    outcome = checking.measure(recovery.audit_again(db, config, proposal.project_id), [drafted]).get(
        proposal.id
    )
    if outcome and outcome.objection:
        raise unusable(proposal, outcome.objection)
    changeset = planning.plan_approval(db, config, [drafted])
    # As its note would hide it: a column's heading can mark a secret.
    hidden = next((one.became for one in changeset.rewrites if one.proposal_id == proposal.id), drafted.fix)
    fix = drafted.fix and redact(hidden or "")
    draft = Draft(
        proposal_id=proposal.id,
        evidence_hash=proposal.evidence_hash,
        author=ranking.USER,
        at=time.time(),
        fix=fix,
    )
    drafts.add(db, proposal.project_id, [draft])


def chosen_model(
    db: Store,
    config: Config,
    backend: BackendName | None = None,
    name: str | None = None,
    max_calls: int | None = None,
    yes: bool = False,
) -> Model:
    model = models.for_run(db, config, backend, name, max_calls, yes)
    if model is None:
        raise UserError(
            "No model is chosen, so none can write a draft.",
            hint="Pass --backend, or give your own text with --fix.",
        )
    return model


def draft_now(db: Store, config: Config, model: Model, proposals: Sequence[Proposal]) -> list[Problem]:
    """Have the model draft these proposals. Each one that gets no draft is a problem."""
    for proposal in proposals:
        _require_claim(proposal)
    problems = []
    for project_id in dict.fromkeys(proposal.project_id for proposal in proposals):
        root = str(planning.root_of(db, project_id))
        if not consent.may_see(model, config, root):
            problems.append(consent.not_allowed(root))
            continue
        claim_sets = recovery.audit_again(db, config, project_id)
        waiting = queue.proposals(db, config, project_id, everything=True)
        wanted = {proposal.claim.id for proposal in proposals if proposal.claim}
        problems += _draft(db, model, claim_sets, waiting, wanted, {proposal.id for proposal in proposals})
    return problems


def draft_waiting(db: Store, config: Config, model: Model, claim_sets: Sequence[ClaimSet]) -> list[Problem]:
    """For the daemon: one attempt at each stale claim that has no certain edit. The caller has consent."""
    if not claim_sets:
        return []
    project_id = claim_sets[0].project.id
    waiting = queue.proposals(db, config, project_id)
    tried = {(draft.proposal_id, draft.evidence_hash) for draft in drafts.of_project(db, project_id)}
    wanted = {
        one.claim.id
        for one in waiting
        if one.claim and queue.level_of(one) == "stale" and not _is_certain(one) and not one.author
        if (one.id, one.evidence_hash) not in tried
    }
    if not wanted:
        return []
    wanted -= {claim_id for claim_id, found in assessments.load(db, project_id).items() if found.waiting}
    problems = _draft(db, model, claim_sets, waiting, wanted, set())
    return [problem for problem in problems if problem.source == model.label]


def _is_certain(proposal: Proposal) -> bool:
    """A new figure, or a new place for the same name. What has another name may do another job."""
    if proposal.action != "correct" or proposal.alert is None:
        return False
    name = posixpath.basename(proposal.alert.subject.rstrip("/"))
    return proposal.alert.rule in _OF_FIGURES or name in (proposal.fix or "")


def _require_claim(proposal: Proposal) -> None:
    if proposal.claim is None:
        raise UserError(
            f"Proposal {proposal.id} is not about a claim, so there is nothing to rewrite.",
            hint="Approve or reject it as it is.",
        )


def _draft(
    db: Store,
    model: Model,
    claim_sets: Sequence[ClaimSet],
    waiting: Sequence[Proposal],
    claim_ids: set[str],
    asked: set[str],
) -> list[Problem]:
    """A draft is to end all that is proven against its claim, and the doubts that the user `asked` about."""
    problems = []
    for claim_set, tasks in _batches(claim_sets, waiting, claim_ids, asked):
        try:
            for written in Writer(claim_set, tasks).write(model):
                drafts.add(db, claim_set.project.id, _drafts_of(written, model))
                if written.edit is None:
                    first = written.task.alerts[0].id
                    message = (
                        f"{model.label} gave no draft for proposal {first}: {written.reason.rstrip('.')}."
                    )
                    problems.append(Problem(first, message, "Give your own text with --fix."))
        except (OverBudget, Unavailable) as error:
            return [*problems, Problem(model.label, error.message, error.hint)]
    return problems


def _batches(
    claim_sets: Sequence[ClaimSet], waiting: Sequence[Proposal], claim_ids: set[str], asked: set[str]
) -> Iterator[tuple[ClaimSet, list[Task]]]:
    alerts = [one.alert for one in waiting if one.alert and (one.id in asked or one.alert.level == "stale")]
    for claim_set in claim_sets:
        claims = (claim for claim in claim_set.claims if claim.id in claim_ids)
        tasks = [
            Task(claim, own) for claim in claims if (own := [a for a in alerts if a.claim_id == claim.id])
        ]
        for _, of_note in groupby(tasks, lambda task: task.claim.file or task.claim.id):
            together = list(of_note)
            for first in range(0, len(together), MAX_CLAIMS):
                yield claim_set, together[first : first + MAX_CLAIMS]


def _drafts_of(written: Written, model: Model) -> list[Draft]:
    edit = written.edit
    return [
        Draft(
            proposal_id=alert.id,
            evidence_hash=alert.evidence_hash,
            author=model.label,
            at=time.time(),
            fix=edit.new if edit else None,
            block=edit.block if edit else None,
            reason=redact(written.reason),
        )
        for alert in written.task.alerts
    ]
