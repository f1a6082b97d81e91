"""Works out, without a model, which verdicts still stand."""

import dataclasses
import time
from collections.abc import Mapping

from msgspec.structs import replace

from adjudicator import priority
from adjudicator.judge import brief, rulings
from adjudicator.judge.batch import Case
from adjudicator.probes.prober import Prober
from signals.secrets import redact
from store import disputes, verdicts
from store.db import Store
from store.ids import digest
from store.records import Assessment, Claim
from store.verdicts import Verdict, VerdictState

MAX_EARLIER = 12  # verdicts on one question that are tried for a match


def update(db: Store, prober: Prober, assessments: Mapping[str, Assessment]) -> list[Case]:
    """Bring each claim's verdict state up to the commit that it is judged against."""
    project_id = prober.claim_set.project.id
    stored = verdicts.states(db, project_id)
    said = {claim_id: dispute.quote for claim_id, dispute in disputes.latest(db, project_id).items()}
    cases, now = [], time.time()
    for claim in prober.claim_set.claims:
        assessment = assessments.get(claim.id)
        is_followed = claim.id in stored or claim.id in said
        if assessment and (is_followed or priority.is_for_a_model(claim, assessment, prober)):
            question = _question(claim, prober)
            state, last = stored.get(claim.id, (VerdictState(question=question, waiting_since=now), None))
            if not state.question:  # only its redaction has changed
                state = replace(state, question=question)
            elif state.question != question:  # it has moved, and may mean something else there
                state = VerdictState(question=question, verdict=state.verdict, waiting_since=now)
            case = Case(claim, assessment, state, last, said.get(claim.id, ""))
            cases.append(_recheck(db, prober, case, now))
    moved = {c.claim.id: c.state for c in cases if c.state != stored.get(c.claim.id, (None,))[0]}
    verdicts.save_states(db, project_id, moved)
    return cases


def _question(claim: Claim, prober: Prober) -> str:
    # Outer headings are left out, so that a new title does not buy every verdict again.
    return digest(
        prober.claim_set.project.id,
        brief.name_of(claim, prober),
        *redact(claim.text).split(),
        *claim.context[-1:],
    )


def _recheck(db: Store, prober: Prober, case: Case, now: float) -> Case:
    state, last, commit = case.state, case.last, prober.repo.commit
    same = stands(last, prober, state.commit) if last and state.current and _answers(last, case) else False
    if same is None:  # unknown neither confirms the verdict nor buys another
        return case
    if not same:
        earlier = verdicts.earlier(db, prober.claim_set.project.id, state.question, MAX_EARLIER)
        usable = {seq: old for seq, old in earlier.items() if _answers(old, case)}
        match = next((seq for seq, old in usable.items() if stands(old, prober, old.commit)), None)
        if match is None:
            since = now if state.current else state.waiting_since
            return dataclasses.replace(case, state=replace(state, current=False, waiting_since=since))
        state, last = replace(state, verdict=match), earlier[match]
    assert last is not None
    overtaken = not set(rulings.alarms(case.assessment)) <= set(last.signals)
    settled = VerdictState(
        question=state.question, verdict=state.verdict, commit=commit, current=True, overtaken=overtaken
    )
    return dataclasses.replace(case, state=settled, last=last)


def _answers(verdict: Verdict, case: Case) -> bool:
    """A claim that the user calls wrong is asked about again, unless the model agrees already."""
    return verdict.accuses or not case.dispute or verdict.lead == rulings.lead(case)


def stands(verdict: Verdict, prober: Prober, since: str) -> bool | None:
    """Whether every probe gives what it gave at the commit `since`. None if one could not run."""
    answers = {prober.unchanged(kept, since) for kept in verdict.measurements}
    if False in answers:
        return False
    return None if None in answers else True
