"""Every check, in the order in which they run. A check's module is imported only when it is due."""

from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType

from msgspec import Struct

from observerd import __version__
from observerd.auditing.checks.check import Audit, record
from observerd.auditing.checks.inputs import (
    assessed_claims,
    earlier_places,
    model_verdicts,
    note_texts,
    review_decisions,
    rule_settings,
    today,
    transcript_turns,
    user_level_paths,
)
from store import cursors
from store.ids import digest

Input = Callable[[Audit], str]


class Check(Struct, frozen=True):
    name: str  # of its module, and the `origin` of its alerts
    inputs: Sequence[Input] = ()  # it runs when one of them has changed; with none, in every audit
    needs: Input | None = None  # one more input, without which there is nothing to check
    on_request: bool = False  # a command of its own runs it, and calls `record`

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.name}")


CHECKS = (
    Check("rules"),
    Check("model", [assessed_claims], needs=model_verdicts),
    Check("hygiene", [note_texts, rule_settings, today]),
    Check("common_memory", [note_texts]),
    Check("stranded", needs=earlier_places),
    Check("transcript", [note_texts, assessed_claims], needs=transcript_turns),
    Check("rewritten", [note_texts, assessed_claims], needs=review_decisions),
    Check("denials", [note_texts]),
    Check("pairing", [note_texts]),
    Check("user_paths", [note_texts, today], needs=user_level_paths),
    Check("advice", on_request=True),
    Check("diagnose", on_request=True),
)


def run_checks(audit: Audit) -> None:
    key = f"checks:{audit.project.id}"
    last_run = cursors.load(audit.db, key, dict[str, str]) or {}
    for check in CHECKS:
        needed = check.needs(audit) if check.needs else "nothing"
        if check.on_request or not needed:
            continue
        state = digest(__version__, needed, *(read(audit) for read in check.inputs))
        is_new = last_run.get(check.name) != state
        if is_new or not check.inputs:
            record(audit.db, audit.project.id, check.name, check.module.run(audit))
        if is_new:
            last_run[check.name] = state
            cursors.save(audit.db, key, last_run)


def rule_summaries() -> dict[str, str]:
    """Every name that an alert's rule can have, with one sentence about it."""
    return {name: summary for check in CHECKS for name, summary in check.module.RULES.items()}
