"""The daemon's log: JSON lines in a rotating file, and readable lines on stderr."""

import logging
import os
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, WrappedLogger

from observerd.base import home
from observerd.base.display import one_line
from observerd.daemon.messages import Job, Outcome
from observerd.observer.transcripts import locations
from signals.secrets import redact
from store.records import Problem

MAX_BYTES, BACKUPS = 2 * 1024 * 1024, 3

log: FilteringBoundLogger = structlog.get_logger()


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        os.close(os.open(self.baseFilename, os.O_CREAT | os.O_WRONLY, 0o600))
        return super()._open()


def start() -> None:
    home.private_dir(home.log_file().parent)
    to_file = _PrivateFile(
        home.log_file(), maxBytes=MAX_BYTES, backupCount=BACKUPS, encoding="utf-8", delay=True
    )
    to_file.setFormatter(structlog.stdlib.ProcessorFormatter(structlog.processors.JSONRenderer()))
    to_console = logging.StreamHandler(sys.stderr)
    readable = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty() and not os.environ.get("NO_COLOR"), pad_event_to=16, sort_keys=False
    )
    to_console.setFormatter(structlog.stdlib.ProcessorFormatter(readable))
    logging.raiseExceptions = False  # a full disk must not bury its own message under tracebacks
    logger = logging.getLogger("observerd")
    logger.setLevel(logging.INFO)
    logger.handlers = [to_file, to_console]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ", utc=True),
            _make_safe,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=lambda *_: logger,
    )


def _make_safe(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    return {
        key: one_line(redact(value), 1000) if isinstance(value, str) else value
        for key, value in event.items()
    }


def caught_up(projects: int, hint_if_none: str) -> None:
    if projects:
        log.info("caught_up", projects=projects, next="observerd review")
    else:
        log.info("nothing_to_watch", looked_in=", ".join(map(str, locations.roots())), hint=hint_if_none)


class JobLog:
    """Logs what jobs did. A problem that persists is logged once, not at every job that meets it."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], set[Problem]] = {}

    def record(self, job: Job, outcome: Outcome, root: str = "") -> None:
        if outcome.turns:
            log.info("observed", turns=outcome.turns)
        for path, reason in outcome.rewound.items():
            log.warning("transcript_rewound", transcript=path, reason=reason)
        if outcome.changed:
            log.info("audited", project=root, new_stale=outcome.new_stale)
        if outcome.calls:
            log.info("consulted", project=root, calls=outcome.calls, new_stale=outcome.new_stale)
        self.problems(job.kind, job.project_id, [outcome.failure] if outcome.failure else outcome.problems)

    def problems(self, job: str, subject: str, met: Iterable[Problem]) -> None:
        known = self._known.pop((job, subject), set())
        for problem in met:
            self._known.setdefault((job, subject), set()).add(problem)
            if problem not in known:
                log.warning("problem", job=job, message=problem.message, hint=problem.hint)
