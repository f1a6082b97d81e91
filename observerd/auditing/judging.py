"""The paid part of a one-off audit: the whole job within the cap, or no call at all."""

from collections.abc import Sequence
from contextlib import ExitStack

from adjudicator import sweep
from adjudicator.estimate import Estimate
from adjudicator.model import Model
from observerd import locks
from observerd.auditing.project import Audited
from observerd.auditing.report import Report
from observerd.cli.output import notice
from observerd.config import Config
from observerd.display import cost_of, plural
from observerd.health import advice
from store.db import Store
from store.records import Problem


def judge(
    db: Store, config: Config, audits: Sequence[Audited], model: Model, report: Report, *, advise: bool
) -> None:
    allowed = []
    for audited in audits:
        root = audited.project.root
        if model.chosen_by_flag or config.projects.allows(root):
            allowed.append(audited)
        else:
            hint = "Run `observerd config allow` there, or pass --backend to consent for one run."
            report.problems.append(
                Problem(root, f"{root} was shown to no model: it is not allowed yet.", hint)
            )

    with ExitStack() as held:
        for project_id in sorted(audited.project.id for audited in allowed):
            held.enter_context(
                locks.exclusive(f"model-{project_id}")
            )  # or the daemon might buy the same verdicts
        plans = [sweep.plan(db, audited.scenes, model.settings) for audited in allowed]
        estimates = [plan.estimate for plan in plans]
        if advise:
            estimates += [advice.estimate(db, audited.scenes, model.settings) for audited in allowed]
        estimate = report.extras["estimate"] = sum(estimates, Estimate())
        if estimate.calls > model.calls_left:
            message = (
                f"{model.label} could need up to {cost_of(estimate)}, over this run's cap of "
                f"{plural(model.calls_left, 'call')}; no call was made."
            )
            hint = f"Pass --max-calls {estimate.calls} or --yes, or name fewer notes with --note."
            report.give_up(Problem("model", message, hint))
        else:
            if estimate.calls:
                notice(f"Asking {model.label}: at most {cost_of(estimate)}.")
            for audited, plan in zip(allowed, plans, strict=True):
                met = sweep.run(db, plan, model) + (
                    advice.advise(db, audited.scenes, model) if advise else []
                )
                # A claim that got no usable answer is merely unknown. A cap or an outage cut the job short.
                report.problems += [problem for problem in met if problem.source != model.label]
                report.give_up(*(problem for problem in met if problem.source == model.label))
    report.extras["spend"] = model.spent
