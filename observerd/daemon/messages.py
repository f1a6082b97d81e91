"""What the daemon and its workers say to each other, one JSON line at a time."""

import time
from typing import Literal

from msgspec import Struct, field

from adjudicator.settings import BackendName
from observerd.base.config import Config
from observerd.base.failures import explain
from observerd.daemon.watched_paths import WatchedPaths
from store.records import Problem

Kind = Literal["discover", "verify", "ingest", "settle", "audit", "consult"]


class Flags(Struct, frozen=True, kw_only=True):
    """The arguments of `observerd run`."""

    roots: tuple[str, ...] = ()
    once: bool = False
    backend: BackendName | None = None
    model: str | None = None
    max_calls: int | None = None
    calls_before: int = 0  # that the store had counted when the run began
    allowed: tuple[str, ...] = ()  # the roots that --yes consents to
    began: float = field(default_factory=time.time)

    def consents(self, root: str, config: Config) -> bool:
        """Whether a model may see this project."""
        if (self.backend or config.model.backend) == "none":
            return False
        by_flag = self.backend is not None if self.once else root in self.allowed
        return by_flag or config.projects.allows(root)


class Job(Struct, frozen=True):
    kind: Kind
    project_id: str = ""
    paths: tuple[str, ...] = ()  # the transcripts to ingest; empty: all


class Order(Struct, frozen=True):
    job: Job
    config: Config
    flags: Flags


class Outcome(Struct, frozen=True, kw_only=True):
    project_ids: tuple[str, ...] = ()  # that were discovered, or have new turns
    watched_paths: WatchedPaths | None = None  # of the audited project; None if it is not to be watched
    changed: bool = False
    turns: int = 0
    calls: int = 0
    blocked: bool = False  # a cap or an outage stopped the model
    new_stale: int = 0
    rewound: dict[str, str] = {}  # why each of these transcripts was read again from its start
    again_in: float | None = None  # seconds until turns that were left waiting can be dealt with
    problems: tuple[Problem, ...] = ()
    failure: Problem | None = None  # the job must be tried again

    @classmethod
    def of_failure(cls, job: Job, error: Exception) -> "Outcome":
        failure = explain(error)
        return cls(failure=Problem(job.kind, failure.message, failure.hint))
