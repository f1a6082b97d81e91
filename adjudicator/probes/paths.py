"""Which files a probe's `path` selects, and which files no probe may read."""

import os
import re
import time
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from adjudicator.probes.result import SECONDS, ProbeError, Result
from signals.facts.ignores import Ignores
from signals.git.snapshot import Snapshot
from signals.manifests import dependencies, tasks
from signals.secrets.files import holds_credentials, is_template
from signals.symbols.files import SOURCE_EXTENSIONS, extension, role

# In a glob, and in one name of it. Matching one path takes time that grows with these powers.
MAX_WILDCARDS, MAX_WILDCARDS_IN_NAME = 6, 4

_SECRETS_FOLDER = re.compile(r"(?i)(^|/)(secrets|credentials)/")
_PLAIN_TYPES = SOURCE_EXTENSIONS | {"md"}
_PINS = re.compile(
    r"(?i)(^|/)(dockerfile|\.(tool-versions|nvmrc|\w+-version)|rust-toolchain[^/]*|global\.json)$"
)
_BORROWED = re.compile(r"(?:^|/)(?:vendor|third_party|dist)/")
BORROWED = 3
_RANKS = {"code": 0, "aside": 1, "prose": 2, "other": BORROWED}


def is_secret(path: str) -> bool:
    # Such a folder may hold bare keys, or a package that handles them.
    stashed = _SECRETS_FOLDER.search(path) and not (extension(path) in _PLAIN_TYPES or is_manifest(path))
    return holds_credentials(path) or bool(stashed and not is_template(path))


def is_manifest(path: str) -> bool:
    return dependencies.is_manifest(path) or tasks.is_task_file(path) or bool(_PINS.search(path))


def rank(path: str) -> int:
    """0 for code and configuration, 1 for tests, 2 for documents, 3 for generated and borrowed files."""
    return _RANKS["other" if _BORROWED.search(path) else role(path)]


def inside(path: str) -> str:
    """`path` as git names it. It is only ever looked up in a commit's tree."""
    parts = [part for part in path.strip().split("/") if part not in ("", ".")]
    if ".." in parts or path.lstrip().startswith(("/", "~")) or not path.isprintable():
        raise ProbeError("paths are relative to the repository's root, and stay inside it")
    return "/".join(parts)


class Selection:
    """Files, folders and globs, separated by spaces. An empty one selects everything."""

    def __init__(self, path: str) -> None:
        words = [inside(word) for part in path.split() for word in _alternatives(part)]
        if any(map(_too_wild, words)):
            raise ProbeError("the glob has too many wildcards")
        self.names = sorted({*words, inside(path)})  # the whole, for a name with a space in it
        self._globs = [word for word in words if re.search(r"[*?[]", word)]
        # Brackets make a class of characters, and are also common in the names of route folders.
        readings = (r"([!#\\])", r"([!#\\\[\]])")
        try:
            lines = [re.sub(special, r"\\\1", glob) for glob in self._globs for special in readings]
            self._spec = GitIgnoreSpec.from_lines(lines)
        except (ValueError, re.error) as error:
            raise ProbeError("the glob is not valid") from error
        self._folders = tuple(f"{name}/" if name else "" for name in self.names)

    def of(self, paths: Iterable[str]) -> list[str]:
        deadline = time.monotonic() + SECONDS
        return sorted(
            path
            for path in paths
            if f"{path}/".startswith(self._folders) or (self._globs and self._matches(path, deadline))
        )

    def _matches(self, path: str, deadline: float) -> bool:
        if time.monotonic() > deadline:
            raise ProbeError("the glob takes too long")
        return self._spec.match_file(path)

    @property
    def pathspecs(self) -> list[str]:
        """Literal paths that cover the selection, to spare git the rest of the tree."""
        return [] if self._globs or "" in self.names else self.names


def _too_wild(glob: str) -> bool:
    counts = [len(re.findall(r"\*+", name)) for name in glob.split("/")]
    return sum(counts) > MAX_WILDCARDS or max(counts) > MAX_WILDCARDS_IN_NAME


def _alternatives(word: str) -> list[str]:
    match = re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", word)
    return [f"{match[1]}{option}{match[3]}" for option in match[2].split(",")] if match else [word]


def require_visible(repo: Snapshot, name: str) -> None:
    """Refuse a path that the commit lacks although it may well exist."""
    if any(f"{name}/".startswith(f"{other}/") for other in repo.submodules | repo.symlinks):
        raise ProbeError(f"{name} is, or lies behind, a submodule or a symbolic link")
    real = os.path.realpath(repo.root / name)
    if name and real.startswith(f"{repo.root}/") and os.path.lexists(real):
        raise ProbeError(f"{name} exists, but is not committed")
    if name in Ignores(repo):
        raise ProbeError(f"{name} is ignored by git, so a build or a run may make it")


def nothing_at(repo: Snapshot, selection: Selection) -> Result:
    """The result for a selection with no file in it."""
    if any(re.search(r"[|!\\]|\{.*\{", name) for name in selection.names if " " not in name):
        raise ProbeError("that is not a path or a plain glob")
    for name in selection.names:
        require_visible(repo, name)
    ends = tuple(f"/{name.rpartition('/')[2].lower()}" for name in selection.names)
    alike = sorted(path for path in (*repo.files, *repo.folders) if f"/{path}".lower().endswith(ends))
    return Result(remark="no such path", aside=f"same name: {' '.join(alike[:3])}" if alike else "")
