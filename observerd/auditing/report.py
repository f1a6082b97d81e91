"""What one run of `audit` found."""

from collections import Counter
from typing import Literal

from msgspec import Struct, field

from observerd.auditing.open_alerts import LEVELS
from store.records import Alert, Claim, Problem

FailOn = Literal["stale", "suspect", "hygiene", "never"]


class Revision(Struct, frozen=True):
    """Code that claims were judged against."""

    root: str
    ref: str
    commit: str


class LineEdit(Struct, frozen=True):
    """`text` replaces the lines from `start` up to, but without, `end`."""

    file: str
    start: int
    end: int
    text: str


class Report(Struct):
    roots: list[str] = []
    revisions: list[Revision] = []
    notes: list[str] = []
    kinds: dict[str, str] = {}  # of each note
    left_out: dict[str, str] = {}  # notes that were not checked, with the reason
    claims: dict[str, Claim] = {}
    checked: set[str] = set()  # claim ids
    scores: dict[str, float] | None = None  # by claim id, where every claim is to be listed
    alerts: list[Alert] = []
    unknown: Counter[str] = field(default_factory=Counter)  # claims, by why a check could not run
    problems: list[Problem] = []
    failures: list[Problem] = []  # those that left a part of the job undone
    edits: dict[str, list[LineEdit]] = {}  # by alert id, for SARIF
    change: str = ""  # "staged" or "uncommitted", if only that was checked
    extras: dict[str, object] = {}  # JSON keys that only some runs have
    gates_on_any_alert: bool = False  # for an export, where little can be proven stale

    def give_up(self, *problems: Problem) -> None:
        """Note parts of the job that could not be done. Each replaces the warning that it repeats."""
        repeated = {(problem.source, problem.hint) for problem in problems}
        self.problems = [p for p in self.problems if (p.source, p.hint) not in repeated or p in self.failures]
        self.problems += problems
        self.failures += problems

    @property
    def incomplete(self) -> bool:
        return bool(self.failures)

    def count(self, level: str) -> int:
        return sum(alert.level == level for alert in self.alerts)

    @property
    def stale_rate(self) -> float:
        counted = (alert for alert in self.alerts if alert.level == "stale" or self.gates_on_any_alert)
        stale = {alert.claim_id or alert.entry_id for alert in counted}
        return len(stale) / max(len(self.claims), 1)

    def fails(self, fail_on: FailOn, max_stale_rate: float | None) -> bool:
        levels = set() if fail_on == "never" else set(LEVELS[: LEVELS.index(fail_on) + 1])
        if max_stale_rate is not None:
            if self.stale_rate > max_stale_rate:
                return True
            levels.discard("stale")
        return any(alert.level in levels for alert in self.alerts)
