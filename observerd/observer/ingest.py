"""Brings the store up to date with the transcripts. No model is called."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from observerd.base.config import Config
from observerd.observer import recurring
from observerd.observer.harvest import Harvester, failed_attempts_of, failed_commands_of, keep
from observerd.observer.places import Home, Places, is_own_call
from observerd.observer.rules.notice import Noticed
from observerd.observer.tail import Tail, load_cursor, stamp_of
from observerd.observer.transcripts import locations
from observerd.observer.transcripts.history import unreadable
from observerd.observer.transcripts.records import Span
from observerd.observer.transcripts.source import open_source
from signals.text.files import well_formed
from store import failed_attempts, projects, transcripts, turns
from store.db import Store, transaction
from store.failed_attempts import FailedAttempt
from store.failed_commands import FailedCommand
from store.findings import Finding
from store.ids import digest
from store.records import Agent, Problem, Project
from store.transcripts import Tailed

# Turns and files in one transaction: enough to be quick, and few enough to hold the write lock briefly.
BATCH = 5_000


@dataclass
class Ingested:
    turns: int = 0  # new ones, as are the findings
    findings: int = 0
    excluded: int = 0  # turns of other projects than those wanted
    project_ids: set[str] = field(default_factory=set)  # of the new turns
    rewound: dict[str, str] = field(default_factory=dict)  # by path, why it was read again from the start
    problems: list[Problem] = field(default_factory=list)


class _Turn(msgspec.Struct, gc=False):
    place: turns.Place
    home: Home | None
    loads: list[str]
    findings: list[Finding]
    failed_attempts: list[FailedAttempt]
    failed_commands: list[FailedCommand]


def ingest(
    db: Store, config: Config, paths: Iterable[Path | str] | None = None, *, only: Project | None = None
) -> Ingested:
    """Read what is new in these transcripts, or in all. Two processes may do so at once.

    Turns left out, by `only` or by the settings, are read by the first pass that wants them.
    """
    job = _Job(db, config, only)
    for path, agent in job.changed(paths):
        job.read(path, agent)
    job.commit()
    return job.result


class _Job:
    def __init__(self, db: Store, config: Config, only: Project | None) -> None:
        self.result = Ingested()
        self._db = db
        self._filter = digest(repr((config.projects.include, config.projects.exclude, only)))
        self._places = Places(db, config.projects, only)
        self._harvester = Harvester()
        self._batch: list[tuple[Tailed, bool, list[_Turn]]] = []
        self._size = 0
        self._homes: set[Home] = set()

    def changed(self, paths: Iterable[Path | str] | None) -> Iterator[tuple[str, Agent]]:
        """Oldest first, so that an original comes before its fork, and a statement before its repeat."""
        errors: list[OSError] = []
        if paths is None:
            found, known = dict(locations.scan(errors)), transcripts.stamps(self._db, self._filter)
        else:
            found = {name: agent for name in map(str, paths) if (agent := locations.agent_of(name))}
            known = transcripts.stamps(self._db, self._filter, found)
        changed = []
        for path in list(found):
            try:
                status = os.stat(path)
            except FileNotFoundError:
                del found[path]
            except OSError as error:
                errors.append(error)
            else:
                if stamp_of(status) != known.get(path):
                    changed.append((status.st_mtime, path, _inode(status)))
        self.result.problems += [unreadable(well_formed(error.filename), error) for error in errors]
        transcripts.mark_gone(self._db, known.keys() - found.keys())
        inodes = set()
        for _, path, inode in sorted(changed):
            if path != well_formed(path):
                message = f"The name of the transcript {well_formed(path)} is not UTF-8, so it was not read."
                self.result.problems.append(Problem(well_formed(path), message, "Rename it."))
            elif path in known or (inode not in inodes and not self._is_link(path, inode)):
                inodes.add(inode)
                yield path, found[path]

    def _is_link(self, path: str, inode: str) -> bool:
        """Whether the file is read under another name. One that has moved takes its cursor along."""
        for other in transcripts.names_of(self._db, inode):
            try:
                if other != path and os.path.samefile(other, path):
                    return True
            except OSError:
                if os.path.basename(other) == os.path.basename(path):
                    transcripts.rename(self._db, other, path)
        return False

    def read(self, path: str, agent: Agent) -> None:
        try:
            with open_source(path) as source:
                saved = load_cursor(transcripts.cursor(self._db, path))
                tail = Tail(path, agent, source, saved, self._filter)
                read: list[_Turn] = []
                for span, noticed in tail.turns():
                    if turn := self._turn(span, noticed, tail):
                        read.append(turn)
                    if len(read) >= BATCH:
                        self._queue(tail, read, "")
                        read = []
                self._queue(tail, read, tail.cursor.stamp)
        except FileNotFoundError:
            return
        except OSError as error:
            self.result.problems.append(unreadable(path, error))
            return
        self.result.problems += tail.problems
        if tail.rewound:
            self.result.rewound[path] = tail.rewound

    def _turn(self, span: Span, noticed: Noticed, tail: Tail) -> _Turn | None:
        context = span.context
        if is_own_call(context):
            return None
        if not self._places.wanted(context, noticed.folders):
            if not span.continues:
                self.result.excluded += 1
            tail.cursor.filter = self._filter
            return None
        home = self._places.home(context)
        place = turns.Place(
            span.id,
            span.last,
            span.steps,
            home.project.id if home else "",
            span.at,
            int(context.headless),
            int(span.continues),
            span.start,
            span.stop,
            span.line,
            msgspec.json.encode(span.before).decode(),
        )
        turn = _Turn(place, home, noticed.loads, [], [], [])
        if home and (noticed.messages or noticed.commands or noticed.absences):
            turn.findings += self._harvester.instructions(span, noticed, home, tail)
            turn.failed_commands += failed_commands_of(span, noticed, home, tail)
            turn.failed_attempts += failed_attempts_of(span, noticed, tail.path)
        return turn

    def _queue(self, tail: Tail, read: list[_Turn], stamp: str) -> None:
        tailed = Tailed(
            path=tail.path,
            agent=tail.agent,
            inode=_inode(tail.source.status),
            stamp=stamp,
            due=tail.due,
            filter=tail.cursor.filter,
            skipped=dict(tail.cursor.skipped),
            cursor=tail.mark(),
        )
        self._batch.append((tailed, tail.afresh, read))
        tail.afresh = False
        self._size += 1 + len(read)
        if self._size >= BATCH:
            turns.expect_many(self._db)
            self.commit()

    def commit(self) -> None:
        """Turns, what they showed and the cursors past them are stored together, or not at all."""
        if not self._batch:
            return
        loads: Counter[tuple[str, str]] = Counter()
        with transaction(self._db):
            for tailed, afresh, read in self._batch:
                transcript = transcripts.save(self._db, tailed)
                if afresh:
                    turns.unplace(self._db, transcript)
                for turn in read:
                    outcome = turns.add(self._db, transcript, turn.place)
                    if outcome == "new":
                        if not turn.place.continues:
                            self.result.turns += 1
                        loads.update((turn.place.project_id, file) for file in turn.loads)
                    if outcome != "known" and turn.home:
                        self._keep(turn, turn.home)
            for (project_id, file), times in loads.items():
                turns.count_loads(self._db, project_id, os.path.realpath(file), times)
        self._batch, self._size = [], 0

    def _keep(self, turn: _Turn, home: Home) -> None:
        project = home.project
        if home not in self._homes:
            self._homes.add(home)
            self.result.project_ids.add(project.id)
            projects.remember(self._db, project)
            transcripts.remember_folder(self._db, home.checkout, project.id)
            if not os.path.isdir(project.root):
                projects.mark_missing(self._db, project.id)
        for finding in turn.findings:
            if keep(self._db, finding):
                self.result.findings += 1
        for failed in turn.failed_commands:
            if recurring.record(self._db, project.id, failed):
                self.result.findings += 1
        for attempt in turn.failed_attempts:
            failed_attempts.add(self._db, project.id, turn.place.id, attempt)


def _inode(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}"
