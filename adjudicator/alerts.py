"""The alerts that accusations make."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudicator import recheck
from adjudicator.judge import corrections
from adjudicator.judge.batch import Case
from adjudicator.probes import tree
from adjudicator.probes.prober import Prober
from adjudicator.probes.result import ProbeError
from signals import policy
from signals.git import locate, snapshot
from signals.git.command import GitError
from signals.secrets import redact
from store import alerts
from store.db import Store
from store.records import Alert, Claim, Evidence, Signal, alert_on
from store.verdicts import Verdict

RULES = {"decayed": "model-decayed", "born_invalid": "model-born-invalid"}
STALE_SCORE, SUSPECT_SCORE = 0.9, 0.6
MAX_SUBJECT = 80


def publish(db: Store, prober: Prober, cases: Sequence[Case]) -> None:
    """Make the model's alerts on these claims agree with their verdicts."""
    about = {case.claim.id for case in cases}
    alerts.replace(db, prober.claim_set.project.id, "model", of_verdicts(prober, cases), about=about)


def of_verdicts(prober: Prober, cases: Sequence[Case]) -> list[Alert]:
    accused = [(case, case.last) for case in cases if case.last and case.last.accuses]
    others = list(_other_checkouts(prober)) if accused else []
    return [_alert(case, verdict, prober, others) for case, verdict in accused]


def _alert(case: Case, verdict: Verdict, prober: Prober, others: Sequence[Prober]) -> Alert:
    claim, doubts = case.claim, list(_doubts(case, verdict, prober, others))
    sure = not doubts and not verdict.disputed
    text = redact(claim.text)
    words = corrections.locate(verdict.subject, text)
    signal = Signal(
        rule=RULES[verdict.outcome],
        proof="verdict" if sure else "doubted-verdict",
        strength=STALE_SCORE if sure else SUSPECT_SCORE,
        subject=" ".join(verdict.subject.split()).strip("`")[:MAX_SUBJECT],
        message=verdict.reason,
        line=claim.line_start + (len(f"{text[: words.start()]}.".splitlines()) - 1 if words else 0),
        broke_in=next(
            (s.broke_in for s in case.assessment.signals if s.level == "stale" and s.broke_in), None
        ),
        fix=verdict.fix if case.state.current else None,
        evidence=tuple(_placed(place, verdict, prober) for place in verdict.evidence),
    )
    project_id, signal = prober.claim_set.project.id, policy.judged(signal)
    alert = alert_on(
        claim, signal, project_id=project_id, origin="model", score=signal.strength, judged_by=verdict.model
    )
    return replace(alert, remarks=(*verdict.remarks, *doubts))


def _doubts(case: Case, verdict: Verdict, prober: Prober, others: Sequence[Prober]) -> Iterator[str]:
    if not case.state.current:
        yield "What this verdict measured has changed since; it awaits a new one."
    elif case.state.commit != prober.repo.commit:
        yield "The probes of this verdict could not be run again."
    elif _is_shared(case.claim, prober):
        for other in others:
            if recheck.stands(verdict, other, prober.repo.commit) is False:
                yield f"The code that was measured differs in {other.repo.root}, where the claim may hold."


def _is_shared(claim: Claim, prober: Prober) -> bool:
    note = prober.claim_set.notes.get(claim.file or "")
    return note is None or note.scope != "checkout"


def _other_checkouts(prober: Prober) -> Iterator[Prober]:
    if any(_is_shared(claim, prober) for claim in prober.claim_set.claims):
        for root in locate.checkouts(prober.claim_set.project):
            with contextlib.suppress(GitError):
                if (head := snapshot.head(root)) and head.commit != prober.repo.commit:
                    yield Prober(prober.claim_set, head)


def _placed(place: Evidence, verdict: Verdict, prober: Prober) -> Evidence:
    """With a full path, and the line where the text stands now."""
    line = place.line
    if line and verdict.commit != prober.repo.commit:
        with contextlib.suppress(ProbeError, GitError):
            lines = tree.numbered(prober.repo, place.path)
            now = [each.number or 0 for each in lines if each.text.strip() == place.text]
            line = min(now, key=lambda number: abs(number - (place.line or 0)), default=line)
    return Evidence(str(Path(prober.repo.root, place.path)), line, place.text)
