"""What the repository says about a false claim: enough to write its replacement without a guess."""

import contextlib
import posixpath
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from adjudicator.probes.paths import is_secret
from signals.assess import assess
from signals.claim_set import ClaimSet
from signals.edits import likeness
from signals.edits.masking import ABSENCES
from signals.facts.codebase import Codebase
from signals.facts.neighbours import Neighbours
from signals.git import pickaxe
from signals.git.command import GitError, fields, git, text
from signals.git.snapshot import Snapshot
from signals.manifests.tasks import is_task_file, tasks
from signals.text.files import decode
from store.records import Alert, Claim

_MAX_NAMES = 40
_MAX_FILES = 14
_MAX_ALIKE = 10
_LIKE = 0.4
_MAX_HUNKS = 3
_MAX_LINES = 6  # of one side of a hunk
_AROUND = 3  # lines of code on either side of the evidence


class Facts:
    def __init__(self, claim_set: ClaimSet, repo: Snapshot) -> None:
        self._claim_set, self._repo = claim_set, repo
        self._code = Codebase(Neighbours(claim_set), repo)
        self._files = self._code.now

    def about(self, alerts: Sequence[Alert]) -> list[str]:
        """Paragraphs. What git cannot tell is left out."""
        found: list[str] = []
        for alert in {(alert.rule, alert.subject, alert.evidence): alert for alert in alerts}.values():
            for source in (self._evidence, self._places, self._names, self._tasks, self._commit, self._hunks):
                with contextlib.suppress(GitError):
                    found += source(alert)
        return list(dict.fromkeys(found))

    def absent_in(self, claims: Sequence[Claim], known: Sequence[Alert]) -> list[str]:
        """What else these claims name that the rules cannot find, however slight their proof."""
        subjects, results = {alert.subject for alert in known}, assess(self._claim_set, claims)
        lines = {
            signal.message: f"line {claim.line_start}: {signal.message[:200]}"
            for claim in reversed(claims)
            for signal in results[claim.id].signals
            if signal.rule in (*ABSENCES, "path-renamed") and signal.subject not in subjects
        }
        heading = "Also not in the code (an example, or a name of other software, need not be):"
        return ["\n".join([heading, *list(reversed(lines.values()))[:_MAX_NAMES]])] if lines else []

    def _paths(self, alert: Alert) -> list[str]:
        top = f"{self._repo.root}/"
        return [place.path.removeprefix(top) for place in alert.evidence if place.path.startswith(top)]

    def _evidence(self, alert: Alert) -> Iterator[str]:
        for place in alert.evidence[:3]:
            path = place.path.removeprefix(f"{self._repo.root}/")
            data = self._repo.read(path) if place.line and not is_secret(path) else None
            if data and place.line:
                lines = decode(data).text.splitlines()[
                    max(place.line - 1 - _AROUND, 0) : place.line + _AROUND
                ]
                yield f"{path} now, around line {place.line}:\n" + "\n".join(line[:200] for line in lines)

    def _places(self, alert: Alert) -> Iterator[str]:
        """What is now where a dead path was, and what has a name like it."""
        if ABSENCES.get(alert.rule) != "path" and alert.rule != "path-renamed":
            return
        path = next(iter(self._paths(alert)), alert.subject).strip("/")
        folder = posixpath.dirname(path)
        while folder and not self._files.has_folder(folder):
            folder = posixpath.dirname(folder)
        names = [self._spelt(inner).removeprefix(folder + "/") for inner in self._files.inside(folder)]
        yield f"{folder or '.'}/ now holds: {_some(sorted(names), posixpath.basename(path))}"
        if alike := likeness.like_paths(self._code, path, _LIKE):
            yield f"Named like {alert.subject} now: {', '.join(map(self._spelt, alike[:_MAX_ALIKE]))}"

    def _names(self, alert: Alert) -> Iterator[str]:
        if ABSENCES.get(alert.rule) not in ("symbol", "value"):
            return
        alike = likeness.like_names(self._code, alert.subject, _LIKE).items()
        listed = [f"{name} ({path})" for name, path in alike if not is_secret(path)]
        yield f"Named like {alert.subject} now: {', '.join(listed[:_MAX_ALIKE]) or 'nothing'}"

    def _spelt(self, path: str) -> str:
        return path if path in self._files.files else path + "/"

    def _tasks(self, alert: Alert) -> Iterator[str]:
        if alert.rule != "task-missing":
            return
        own = self._paths(alert)
        for path, data in sorted(self._repo.read_many(filter(is_task_file, self._repo.files)).items()):
            names = sorted({name for listed in tasks(path, decode(data).text) for name in listed.names})
            if path in own:
                yield f"{path} now offers: {_some(names, alert.subject)}"
            elif alert.subject in names:
                yield f"{path} offers {alert.subject}."

    def _commit(self, alert: Alert) -> Iterator[str]:
        if not alert.broke_in:
            return
        root, near = self._repo.root, next(iter(self._paths(alert)), "")
        message = text(git(root, "log", "-1", "--format=%B", alert.broke_in, "--")).strip()[:500]
        flags = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "--no-commit-id")
        added = [
            path for path in fields(git(root, "diff-tree", *flags, alert.broke_in)) if path in self._files
        ]
        added.sort(key=lambda path: -len(posixpath.commonprefix([path, near])))
        files = (
            f"\nOf the files that it added, these still exist: {_some(added[:_MAX_FILES])}" if added else ""
        )
        yield f"The message of commit {alert.broke_in[:7]}:\n{message}{files}"

    def _hunks(self, alert: Alert) -> Iterator[str]:
        """How the commit changed the lines that named the dead thing."""
        word = posixpath.splitext(posixpath.basename(alert.subject.rstrip("/")))[0]
        word = word if ABSENCES.get(alert.rule) == "path" else alert.subject
        if not alert.broke_in or alert.rule not in ABSENCES or not word:
            return
        hunks = pickaxe.edits(self._repo, word, f"{alert.broke_in}^", alert.broke_in, [])
        telling = [hunk for hunk in hunks if hunk.added and hunk.removed and not is_secret(hunk.path)]
        for hunk in sorted(telling, key=lambda hunk: len(hunk.added) + len(hunk.removed))[:_MAX_HUNKS]:
            removed = [f"-{line[:200]}" for line in hunk.removed[:_MAX_LINES]]
            added = [f"+{line[:200]}" for line in hunk.added[:_MAX_LINES]]
            yield "\n".join(
                [
                    f"Commit {hunk.commit[:7]} changed {hunk.path} (it may have changed since):",
                    *removed,
                    *added,
                ]
            )


def _some(names: list[str], like: str = "") -> str:
    if len(names) <= _MAX_NAMES:
        return ", ".join(names)
    return ", ".join(sorted(get_close_matches(like, names, _MAX_NAMES, 0))) + ", and others"
