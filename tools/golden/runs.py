"""Run a checker over cases, and keep what it said so that it can be scored or compared later."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from tools.golden.cases import Case
from tools.golden.clones import require_pinned
from tools.installed import ToolError
from tools.saved_runs import load_as


class Alert(msgspec.Struct, frozen=True):
    file: str | None
    line_start: int | None
    rule: str
    message: str = ""
    level: str = "stale"


class RankedClaim(msgspec.Struct, frozen=True):
    file: str | None
    line_start: int | None
    line_end: int | None
    score: float


class Spend(msgspec.Struct, frozen=True):
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0


class Output(msgspec.Struct, frozen=True):
    """What a checker said about one case: the part of `audit`'s JSON that is scored."""

    alerts: list[Alert]
    claims: list[RankedClaim] = []
    spend: Spend | None = None


class CaseRun(msgspec.Struct, frozen=True):
    case: Case
    notes: dict[str, list[str]]
    output: Output
    seconds: float = 0.0
    error: str | None = None


class Run(msgspec.Struct, frozen=True):
    checker: str
    cases: list[CaseRun]


Checker = Callable[[Case, Path], Output]


def total_spend(outputs: Sequence[Output]) -> Spend:
    spends = [msgspec.structs.astuple(output.spend) for output in outputs if output.spend]
    return Spend(*map(sum, zip(*spends, strict=True)))


def run_cases(checker: Checker, cases: Sequence[Case], clones: Path, jobs: int = 1) -> list[CaseRun]:
    pool = ThreadPoolExecutor(jobs)
    try:
        return list(pool.map(lambda case: _run_case(checker, case, (clones / case.name).resolve()), cases))
    finally:
        # After Ctrl-C an audit may be waiting on the relay, which stops only once this has returned.
        pool.shutdown(wait=False, cancel_futures=True)


def _run_case(checker: Checker, case: Case, repo: Path) -> CaseRun:
    """A failure is recorded with no alerts, so the claims of the case stay in the denominator."""
    notes: dict[str, list[str]] = {}
    output, error = Output(alerts=[]), None
    started = time.monotonic()
    try:
        require_pinned(case, repo)
        notes = {name: _lines(repo / name) for name in case.files}
        started = time.monotonic()
        output = _within_notes(checker(case, repo), case, repo)
    except (ToolError, OSError, subprocess.TimeoutExpired) as failure:
        error = str(failure)
    seconds = time.monotonic() - started
    print(f"{case.name}: {'failed' if error else 'done'} in {seconds:.1f} s", file=sys.stderr)
    return CaseRun(case, notes, output, seconds, error)


def _lines(note: Path) -> list[str]:
    return note.read_text(encoding="utf-8", errors="replace").removesuffix("\n").split("\n")


def _within_notes(output: Output, case: Case, repo: Path) -> Output:
    """Name files as the labels do, and drop what concerns other files: nothing is known about those."""
    names = {(repo / name).resolve(): name for name in case.files}

    def labelled(file: str | None) -> str | None:
        return names.get((repo / file).resolve()) if file else None

    replace = msgspec.structs.replace
    return Output(
        alerts=[replace(alert, file=name) for alert in output.alerts if (name := labelled(alert.file))],
        claims=[replace(claim, file=name) for claim in output.claims if (name := labelled(claim.file))],
        spend=output.spend,
    )


def load_run(path: Path) -> Run:
    return load_as(Run, path, made_by="score --save")
