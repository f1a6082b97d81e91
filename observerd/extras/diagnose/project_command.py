"""`observerd diagnose --question`: diagnoses one miss in a project's history and prints the result."""

import os
from pathlib import Path

from msgspec.structs import replace

from adjudicator.diagnosis.chain import LABELS, Chain, Quote
from adjudicator.diagnosis.panel import Outcome, Panel
from observerd.base.config import Config
from observerd.base.consent import may_see
from observerd.base.display import one_line, plural, short_path
from observerd.base.output import notice, say, say_json, warn
from observerd.extras.diagnose import judges, lookup
from observerd.extras.diagnose.history.case import Case, build
from observerd.extras.diagnose.history.lineage import flat
from observerd.extras.diagnose.history.remedy import Remedies, Remedy
from observerd.extras.diagnose.results import Method, Result, result_of
from observerd.review import queue
from signals.loading.records import Agent
from signals.secrets import redact
from signals.text.files import well_formed
from store.db import Store
from store.errors import UserError
from store.ids import short_id
from store.spend import Spend


def ask(question: str, expected: str, response: str | None) -> Chain:
    def clean(text: str) -> str:
        return flat(redact(well_formed(text)))

    return Chain(question=clean(question), expected=clean(expected), response=clean(response or "") or None)


def run(
    db: Store,
    config: Config,
    asked: Chain,
    panel: Panel | None,
    *,
    folder: Path,
    agent: Agent | None,
    as_json: bool,
) -> None:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.", hint="Give --project the folder where the agent ran.")
    case = build(db, config, Path(os.path.realpath(folder)), asked, agent)
    warn(case.problems)
    if panel and not may_see(panel.seats[0], config, case.project.root):
        notice("This project is not allowed for the configured model; --backend allows it for one run.")
        panel = None
    if case.stale:  # proven already, so no call is paid for
        panel = None
    outcome, failure = _judge(panel, case)
    method = judges.method_of(None if failure else panel)
    key = short_id(asked.question, asked.expected)
    result = result_of(outcome, key, case.project.root, key)
    is_guess = not (method.models or case.stale)
    if is_guess and outcome.diagnosis and (doubt := lookup.doubt(case.chain, outcome.diagnosis)):
        result = replace(result, status="undecided", label=None, stage=None, reason=doubt, checks=())
    remedy = _offer(db, config, case, result, method)
    if as_json:
        say_json(
            {
                "results": [result],
                "method": method,
                "spent": panel.seats[0].spent if panel else Spend(),
                "remedy": remedy,
                "agent": case.agent,
                "chain": case.chain,
                "asked_in": case.asking.reply if case.asking else None,
                "recorded_since": case.recorded_since,
                "problems": case.problems,
            }
        )
    else:
        _print(config, case, result, method, remedy)
    if failure:
        raise failure


def _judge(panel: Panel | None, case: Case) -> tuple[Outcome, UserError | None]:
    """If the models cannot answer, lookup does, and the failure is raised once that is printed."""
    if case.stale:
        return Outcome(case.stale.diagnosis), None
    try:
        if panel:
            judges.announce(panel, [case.chain])
        outcome = judges.decide(panel, case.chain, case.project.id)
        if not outcome.diagnosis:
            hint = "What is printed is by lookup alone. Run it again for a model's view."
            raise UserError(outcome.error, hint=hint)
    except UserError as failure:
        return judges.decide(None, case.chain), failure
    return outcome, None


def _offer(db: Store, config: Config, case: Case, result: Result, method: Method) -> Remedy | None:
    if not result.label:
        return None
    remedy = Remedies(db, case, result.checks[-1], ", ".join(method.models) or "rules").offer()
    waiting = {proposal.id for proposal in queue.proposals(db, config, case.project.id, everything=True)}
    if remedy.proposal and remedy.proposal not in waiting:
        return Remedy(f"{remedy.advice} Proposal {remedy.proposal} is already decided or ignored.")
    return remedy


def _print(config: Config, case: Case, result: Result, method: Method, remedy: Remedy | None) -> None:
    if result.label:
        say((f"Failed at {result.stage} ({result.label}): {LABELS[result.label]}.", "bold"))
        say()
        _print_chain(case, result)
    elif result.status == "undecided":
        say(("Lookup cannot tell. ", "bold"), result.reason, " The nearest claims:")
        for quote in case.chain.extracted[:3]:
            _print_quote(quote)
        say("Give --expected the exact name, path or number, or let a model judge.")
    else:
        say(("Nothing failed. ", "bold"), one_line(result.reason, 400))
    if remedy:
        say()
        say(("Remedy: ", "bold"), remedy.advice)
        if remedy.proposal:
            say(f"  observerd review show {remedy.proposal}")
    say()
    searched = f"Searched {plural(case.turns, 'turn')} and the history of {plural(case.notes, 'note')}."
    if case.stale:
        say((f"{searched} The audit shows this, so no model was needed.", "dim"))
        return
    if not method.models:
        say((f"{searched} {judges.no_model(config)}", "dim"))
        return
    votes = f"{result.votes.count(result.label)} of {plural(len(result.votes), 'valid vote')}"
    say((f"{searched} Judged by {', '.join(method.models)}: {votes}, {len(result.failures)} failed.", "dim"))


def _print_chain(case: Case, result: Result) -> None:
    say(f"{'said':<19}", "In a transcript." if case.chain.said else "In no transcript that is still on disk.")
    for quote in case.chain.said[:2]:
        _print_quote(quote)
    shown: set[Quote] = set()
    for check in result.checks:
        mark = ("FAILED ", "red") if check.label else ("ok     ", "green")
        say(f"{check.stage:<12}", mark, one_line(check.reason, 400))
        for quote in (quote for quote in check.quotes if check.label or quote not in shown):
            _print_quote(quote)
        shown.update(check.quotes)
    if case.asking:
        say(f"{'answered':<19}", "In this session.")
        _print_quote(case.asking.reply)
    if result.stage in ("retrieval", "reasoning") and not (case.asking and case.asking.is_recorded):
        say(("No transcript records what was loaded for this question, so today's files stand in.", "dim"))
    for quote in case.recorded_since[:1]:
        say(f"{'since':<19}", "Written after that session.")
        _print_quote(quote)


def _print_quote(quote: Quote) -> None:
    place = short_path(quote.file) + (f":{quote.line}" if quote.line else "")
    say(("    " + ", ".join(filter(None, (place, quote.when, quote.remark))), "dim"))
    if quote.before:
        say((f"    - {one_line(quote.before, 400)}", "red"))
    if quote.text:
        say(f"    {'+' if quote.before else '>'} {one_line(quote.text, 400)}")
