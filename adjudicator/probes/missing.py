"""Which of many names are neither a path nor a word of the code. Cheap, and slow to change."""

import posixpath
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from adjudicator.probes import paths, search
from adjudicator.probes.result import ProbeError, Result
from signals.git.snapshot import Snapshot
from signals.symbols.files import DATA_EXTENSIONS, SOURCE_EXTENSIONS, extension, is_test

MAX_NAMES = 300
NO_WORD = "no such word"
UNKNOWN = "unknown to git, so may exist"
FILE_TYPES = SOURCE_EXTENSIONS | DATA_EXTENSIONS

_TOKEN = re.compile(r"[^\s`'\"()\[\],;|=#]+")
_PLAIN_PATH = re.compile(
    r"(?:\./|@)?(\.?\w[\w.-]{0,80}(?:/[\w.-]{1,80}){0,12}/?)(?::[\d:L-]+)?[.:!?]?", re.ASCII
)
_IDENTIFIER = re.compile(r"\b(?=\w*(?:[a-z][A-Z][a-z]|[^\W_]_[^\W_]))[A-Za-z_]\w{3,60}\b", re.ASCII)
_PRODUCT = re.compile(r"[A-Z][a-z]+[A-Z][A-Za-z]+")


class _State(NamedTuple):
    """Both are empty for a name that is there."""

    measured: str = ""  # stored verdicts hold a digest of these words, so they never change
    told: str = ""


def names_in(texts: Iterable[str]) -> list[str]:
    """The paths in some claims, and the words that are spelt as only code spells them."""
    names: list[str] = []
    for token in (token.removeprefix("**").removesuffix("**") for t in texts for token in _TOKEN.findall(t)):
        path = _PLAIN_PATH.fullmatch(token)
        name = path[1].rstrip(".") if path else ""
        if extension(name) in FILE_TYPES or name.endswith("/"):
            names.append(name)
        elif not re.search(r"[/*<{$]", token):
            names += _IDENTIFIER.findall(token)
    return list(dict.fromkeys(names))[:MAX_NAMES]


def shapes(names: Iterable[str]) -> list[str]:
    """The kinds of these names. `names_in` takes every plain name of such a kind."""
    return sorted({_shape(name) for name in names})


def _shape(name: str) -> str:
    if name.endswith("/"):
        return "*/"
    if "." in name:
        return f"*.{name.rpartition('.')[2]}"
    return "a_b" if "_" in name else "aBc"


def look_up(repo: Snapshot, pattern: str, path: str, readable: Collection[str]) -> Result:
    names = list(dict.fromkeys(pattern.split()))
    if not 0 < len(names) <= MAX_NAMES:
        raise ProbeError(f"give 1 to {MAX_NAMES} names")
    base = paths.inside(path) if paths.inside(path) in repo.folders else ""
    packages = [name.lower() for name in names if _PRODUCT.fullmatch(name)]
    words = search.Words(repo, [*names, *packages], readable, paths.Selection(path).pathspecs)
    measured, told = [], {}
    for name in names:
        try:
            state = _state(repo, name, posixpath.join(base, name.lstrip("/")), words)
        except ProbeError:
            told[name] = UNKNOWN
            continue
        if state.measured:
            measured.append(f"{name}: {state.measured}")
        if state.told:
            told[name] = state.told
    lacks = any(state != UNKNOWN for state in told.values())
    return Result(remark="; ".join(measured) or "none is missing", lacks=lacks, unfound=told)


def _state(repo: Snapshot, name: str, path: str, words: search.Words) -> _State:
    is_word = "/" not in name and extension(name) not in FILE_TYPES
    if is_word and (best := words.best_file(name)) and not paths.rank(best):
        return _State()
    selection = paths.Selection(path)
    if paths.inside(path) in repo.files or selection.of(repo.files):
        return _State()
    elsewhere = paths.nothing_at(repo, selection).aside
    if is_word:
        return _word_state(repo, name, words)
    measured = f"no such path, {elsewhere}" if elsewhere else "no such path"
    ending = f"/{paths.inside(path)}"
    if any(each.endswith(ending) for each in (*repo.files, *repo.folders)):
        return _State(measured)  # it resolves from some folder
    if (best := words.best_file(name)) and not paths.rank(best):
        return _State(measured, "no file, but the code names it")
    return _State(measured, f"absent here ({elsewhere})" if elsewhere else "absent")


def _word_state(repo: Snapshot, name: str, words: search.Words) -> _State:
    best = words.best_file(name)
    measured = f"only outside the main code, as in {best}" if best else NO_WORD
    if any(f"/{name}." in f"/{file}" and not paths.rank(file) for file in repo.files):
        return _State(measured)  # a module
    if _PRODUCT.fullmatch(name) and (package := words.best_file(name.lower())) and not paths.rank(package):
        return _State(measured)  # as TypeScript, whose package is typescript
    if not best:
        return _State(measured, "absent")
    return _State(measured, "only in tests" if is_test(best) else "only in docs, CI or the like")
