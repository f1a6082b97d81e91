"""`observerd diagnose FILE...`: runs MemEval records and prints the result."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from adjudicator.diagnosis.chain import LABELS, STAGES, stage_of
from adjudicator.diagnosis.panel import Panel
from observerd.base.config import Config
from observerd.base.display import one_line, plural, short_path
from observerd.base.output import notice, say, say_json, warn
from observerd.extras.diagnose import batch, judges, memeval, run_folder
from observerd.extras.diagnose.results import Method, Result, Summary, summarise
from store.errors import UserError
from store.spend import Spend


def run(
    config: Config,
    patterns: Sequence[str],
    panel: Panel | None,
    *,
    only: Sequence[str],
    output: Path | None,
    jobs: int,
    as_json: bool,
) -> None:
    records, problems = memeval.load(patterns)
    warn(problems)
    if not records:
        raise UserError("There is no record to diagnose.", hint="Name MemEval files, or give --question.")
    records = batch.select(records, only)
    method, path = judges.method_of(panel), (output or run_folder.default_path()).absolute()
    results = run_folder.completed(path, method)
    waiting = [record for record in records if record.key not in results]
    if len(waiting) < len(records):
        notice(f"Resuming: {len(records) - len(waiting):,} of {plural(len(records), 'record')} are done.")
    if panel:
        judges.announce(panel, [record.chain for record in waiting])
    else:
        notice(judges.no_model(config))
    with run_folder.open_run(path, method, tuple(dict.fromkeys(r.file for r in records))):
        notice(f"Saving to {short_path(path)}; to resume, give that folder as --output.")
        try:
            batch.run(waiting, panel, path, results, jobs)
        finally:
            ordered = [results[record.key] for record in records if record.key in results]
            summary = summarise(ordered, records=len(records), skipped=len(problems))
            spent = panel.seats[0].spent if panel else Spend()
            report = {"method": method, "summary": summary, "spent": spent, "problems": problems}
            run_folder.write_json(path / run_folder.SUMMARY, {"schema": 1, **report})
    if as_json:
        say_json({"results": ordered, **report, "run": path})
    else:
        _print(ordered, summary, method, spent)
    if not summary.completed:
        message = f"No record could be diagnosed. {ordered[-1].reason}"
        raise UserError(message, hint=f"Mend the cause, then resume with --output {short_path(path)}.")


def _print(results: Sequence[Result], summary: Summary, method: Method, spent: Spend) -> None:
    several_files = len({result.file for result in results}) > 1
    for result in results:
        name = f"{short_path(result.file)} {result.id}" if several_files else result.id
        if result.status == "error":
            say(f"{name:<7} ", ("error", "red"), f"  {one_line(result.reason, 300)}")
        elif result.label:
            say(f"{name:<7} ", (f"{result.label} {result.stage}", "yellow"), f"  {one_line(result.reason)}")
    say()
    by = ", ".join(method.models) or "lookup alone, with no model"
    errors = plural(summary.errors, "error")
    say((f"{summary.completed:,} of {plural(summary.records, 'record')} diagnosed by {by}; {errors}", "bold"))
    counts = Counter[str](result.stage or "right" for result in results if result.status == "completed")
    for row in ("right", *STAGES) if summary.completed else ():
        say(f"  {row:<11}{counts[row]:>6,} {counts[row] / summary.completed:>5.0%}")
        for label, count in summary.labels.items():
            if stage_of(label) == row:
                say((f"    {label}      {count:>6,}        {LABELS[label]}", "dim"))
    if summary.errors:
        say(f"  {'error':<11}{summary.errors:>6,}        ", ("no stage, and in none of the shares", "dim"))
    if summary.skipped:
        say(f"Skipped: {plural(summary.skipped, 'input')}, named in the warnings.")
    if method.models:
        failed = plural(summary.failed_votes, "failed vote")
        say(f"Spent: {plural(spent.calls, 'call')} and ${spent.usd:.2f}; {failed}.")
