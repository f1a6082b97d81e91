"""Turns events and rescans into the jobs that they call for."""

from collections.abc import Callable, Iterable

from observerd.daemon.messages import Job
from observerd.daemon.watched_paths import WatchedPaths, fingerprint
from observerd.daemon.watcher import Watcher, ancestors
from observerd.observer.transcripts import locations


class ChangeDetector:
    def __init__(self, wake: Callable[[], None]) -> None:
        self.watched_by_project: dict[str, WatchedPaths] = {}  # by project id
        self.roots = [str(root) for root in locations.roots()]
        self.watcher = Watcher(wake)
        self._owners: dict[str, set[str]] = {}  # the projects that watch each folder
        self._seen: dict[str, int] = {}  # fingerprints, by project id; "" for the transcripts
        self._rewatch()

    def starting(self, job: Job) -> None:
        """Remember how things stood before the job looked, so that no change falls between the two."""
        if job.kind == "audit" and job.project_id in self.watched_by_project:
            self._seen[job.project_id] = self.watched_by_project[job.project_id].fingerprint()
        elif job.kind == "ingest" and not job.paths:
            self._seen[""] = _transcripts()

    def follow(self, project_id: str, watched_paths: WatchedPaths | None) -> list[Job]:
        """Watch a project's places from now on. Those that are new to us need one more look."""
        if watched_paths == self.watched_by_project.get(project_id):
            return []
        if watched_paths is None:
            del self.watched_by_project[project_id]
            return self._jobs_for(self._rewatch())
        self.watched_by_project[project_id] = watched_paths
        return [Job("audit", project_id), *self._jobs_for(self._rewatch())]

    def events(self) -> list[Job]:
        paths, lost = self.watcher.drain()
        return self._jobs_for(paths) + (self.rescan() if lost else [])

    def rescan(self, *, only_unwatched: bool = False) -> list[Job]:
        unwatched = set(self.watcher.refused)
        jobs = self._jobs_for(self.watcher.repair())
        everything = not only_unwatched or not unwatched.isdisjoint(self.roots)
        for project_id, watched_paths in self.watched_by_project.items():
            is_polled = everything or not unwatched.isdisjoint(watched_paths.watches())
            if is_polled and watched_paths.fingerprint() != self._seen.get(project_id):
                jobs.append(Job("audit", project_id))
        if everything and _transcripts() != self._seen.get(""):
            jobs.append(Job("ingest"))
        return jobs

    def _rewatch(self) -> set[str]:
        wanted = dict.fromkeys(self.roots, True)
        self._owners = {}
        for project_id, watched_paths in self.watched_by_project.items():
            for folder, recursive in watched_paths.watches().items():
                wanted[folder] = recursive or wanted.get(folder, False)
                self._owners.setdefault(folder, set()).add(project_id)
        return self.watcher.want(wanted)

    def _jobs_for(self, paths: Iterable[str]) -> list[Job]:
        jobs = []
        for path in paths:
            if path in self.roots:
                jobs.append(Job("ingest"))
                inside = (ids for folder, ids in self._owners.items() if folder.startswith(f"{path}/"))
                jobs += [Job("audit", project_id) for ids in inside for project_id in ids]
            elif locations.is_transcript(path):
                # A name that is not UTF-8 cannot go into an order; a full scan finds the file.
                jobs.append(Job("ingest", paths=(path,) if path.isprintable() else ()))
            else:
                near = {owner for folder in ancestors(path) for owner in self._owners.get(folder, ())}
                concerned = {owner for owner in near if self.watched_by_project[owner].concerns(path)}
                jobs += [Job("audit", owner) for owner in concerned | self._owners.get(path, set())]
        return jobs


def _transcripts() -> int:
    return fingerprint(path for path, _ in locations.scan([]))
