"""Which files a probe's `path` selects, and which files no probe may read."""

import os
import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from adjudicator.probes.result import ProbeError, Result
from signals.facts.ignores import Ignores
from signals.git.snapshot import Snapshot
from signals.manifests import dependencies, tasks
from signals.symbols.files import role

MAX_WILDCARDS = 6  # matching takes time that grows with this power

_SECRET = re.compile(
    r"""(?ix) (^|/) (
      \.env(rc)?([._-][^/]*)? | [^/]*\.env | \.dev\.vars
    | \.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials)
    | id_(rsa|dsa|ecdsa|ed25519)[^/.]* | kubeconfig
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate)
    | ([^/]*[._-])? (secrets?|credentials?|service[-_]?account) (\.[\w-]+)??
      \.(json|ya?ml|toml|ini|txt|conf|properties)
    | \.?(secrets?|credentials?)
    | (\.ssh|\.aws|\.gnupg|\.secrets)/.*
    ) $"""
)
_TEMPLATE = re.compile(r"(?i)[._-](example|sample|template|dist)$")
_PINS = re.compile(
    r"(?i)(^|/)(dockerfile|\.(tool-versions|nvmrc|\w+-version)|rust-toolchain[^/]*|global\.json)$"
)
_BORROWED = re.compile(r"(?:^|/)(?:vendor|third_party|dist)/")
BORROWED = 3
_RANKS = {"code": 0, "aside": 1, "prose": 2, "other": BORROWED}


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _TEMPLATE.search(path)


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
        if any(len(re.findall(r"\*+", word)) > MAX_WILDCARDS for word in words):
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
        return sorted(
            path
            for path in paths
            if f"{path}/".startswith(self._folders) or (self._globs and self._spec.match_file(path))
        )

    @property
    def pathspecs(self) -> list[str]:
        """Literal paths that cover the selection, to spare git the rest of the tree."""
        return [] if self._globs or "" in self.names else self.names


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


def nothing_at(repo: Snapshot, selection: Selection, *, past: bool) -> Result:
    """The result for a selection with no file in it."""
    if any(re.search(r"[|!\\]|\{.*\{", name) for name in selection.names if " " not in name):
        raise ProbeError("that is not a path or a plain glob")
    for name in () if past else selection.names:
        require_visible(repo, name)
    ends = tuple(f"/{name.rpartition('/')[2].lower()}" for name in selection.names)
    alike = sorted(path for path in (*repo.files, *repo.folders) if f"/{path}".lower().endswith(ends))
    return Result(remark="no such path", aside=f"same name: {' '.join(alike[:3])}" if alike else "")
