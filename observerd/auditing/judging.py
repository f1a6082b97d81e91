"""The paid part of a one-off audit: the whole job within the cap, or no call at all."""

from collections.abc import Sequence
from contextlib import ExitStack

from adjudicator import sweep
from adjudicator.estimate import Estimate
from adjudicator.model import Model
from observerd.auditing.checks import advice
from observerd.auditing.checks.check import Result, record
from observerd.auditing.checks.contradictions import Contradictions
from observerd.auditing.project import Audited
from observerd.auditing.report import Report
from observerd.base import consent, locks
from observerd.base.config import Config
from observerd.base.display import cost_of
from observerd.base.output import notice
from store.db import Store


def judge(
    db: Store, config: Config, audits: Sequence[Audited], model: Model, report: Report, *, advise: bool
) -> None:
    allowed = [audited for audited in audits if consent.may_see(model, config, audited.project.root)]
    report.problems += [consent.not_allowed(a.project.root) for a in audits if a not in allowed]
    with ExitStack() as held:
        # Without the locks, the daemon might buy the same verdicts.
        for project_id in sorted({audited.project.id for audited in allowed}):
            held.enter_context(locks.exclusive(f"model-{project_id}"))
        plans = [sweep.plan(db, audited.claim_sets, model.settings, audited.named) for audited in allowed]
        advised = allowed if advise else []
        estimates = [advice.estimate(db, audited.claim_sets, model.settings) for audited in advised]
        paired = [(each, Contradictions(db, each, model, {})) for a in advised for each in a.claim_sets]
        estimates += [pairs.estimate() for _, pairs in paired]
        sweep.trim(plans, model.calls_left - sum(estimate.calls for estimate in estimates))
        estimates += [plan.estimate for plan in plans]
        estimate = report.extras["estimate"] = sum(estimates, Estimate())
        if refused := consent.over_cap(model, estimate):
            report.give_up(refused)
        else:
            if estimate.calls:
                notice(f"Asking {model.label}: at most {cost_of(estimate)}.")
            met = [problem for plan in plans for problem in sweep.run(db, plan, model)]
            met += [
                problem for audited in advised for problem in advice.advise(db, audited.claim_sets, model)
            ]
            for claim_set, pairs in paired:
                raised, failures = pairs.alerts()
                about = [claim.id for claim in claim_set.claims]
                record(db, claim_set.project.id, "pairing", Result(raised, about))
                met += failures
            # A claim that got no usable answer is merely unknown. A cap or an outage cut the job short.
            report.problems += [problem for problem in met if problem.source != model.label]
            report.give_up(*(problem for problem in met if problem.source == model.label))
    report.extras["spend"] = model.spent
