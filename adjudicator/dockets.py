"""Works out, without a model, which verdicts still stand."""

import time
from collections.abc import Mapping

from msgspec.structs import replace

from adjudicator.hearing import brief, rulings
from adjudicator.hearing.batch import Case
from adjudicator.probes.prober import Prober
from signals.secrets import redact
from store import verdicts
from store.db import Store
from store.ids import digest
from store.records import Assessment, Claim
from store.verdicts import Docket, Verdict

MAX_EARLIER = 12  # verdicts on one question that are tried for a match


def update(db: Store, prober: Prober, assessments: Mapping[str, Assessment]) -> list[Case]:
    """Bring the docket of each of the scene's claims up to its commit."""
    project_id = prober.scene.project.id
    stored = verdicts.dockets(db, project_id)
    cases, now = [], time.time()
    for claim in prober.scene.claims:
        if assessment := assessments.get(claim.id):
            question = _question(claim, prober)
            docket, last = stored.get(claim.id, (Docket(question=question, waiting_since=now), None))
            if not docket.question:  # only its redaction has changed
                docket = replace(docket, question=question)
            elif docket.question != question:  # it has moved, and may mean something else there
                docket = Docket(question=question, verdict=docket.verdict, waiting_since=now)
            cases.append(_recheck(db, prober, Case(claim, assessment, docket, last), now))
    moved = {c.claim.id: c.docket for c in cases if c.docket != stored.get(c.claim.id, (None,))[0]}
    verdicts.save_dockets(db, project_id, moved)
    return cases


def _question(claim: Claim, prober: Prober) -> str:
    # Outer headings are left out, so that a new title does not buy every verdict again.
    return digest(
        prober.scene.project.id,
        brief.name_of(claim, prober),
        *redact(claim.text).split(),
        *claim.context[-1:],
    )


def _recheck(db: Store, prober: Prober, case: Case, now: float) -> Case:
    docket, last, commit = case.docket, case.last, prober.repo.commit
    same = stands(last, prober, docket.commit) if last and docket.current else False
    if same is None:  # unknown neither confirms the verdict nor buys another
        return case
    if not same:
        earlier = verdicts.earlier(db, prober.scene.project.id, docket.question, MAX_EARLIER)
        match = next((seq for seq, old in earlier.items() if stands(old, prober, old.commit)), None)
        if match is None:
            since = now if docket.current else docket.waiting_since
            return Case(
                case.claim, case.assessment, replace(docket, current=False, waiting_since=since), last
            )
        docket, last = replace(docket, verdict=match), earlier[match]
    assert last is not None
    overtaken = not set(rulings.alarms(case.assessment)) <= set(last.signals)
    settled = Docket(
        question=docket.question, verdict=docket.verdict, commit=commit, current=True, overtaken=overtaken
    )
    return Case(case.claim, case.assessment, settled, last)


def stands(verdict: Verdict, prober: Prober, since: str) -> bool | None:
    """Whether every probe gives what it gave at the commit `since`. None if one could not run."""
    answers = {prober.unchanged(kept, since) for kept in verdict.measurements}
    return False if False in answers else None if None in answers else True
