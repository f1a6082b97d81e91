"""The tasks, scripts and programs that a build file offers."""

import posixpath
import re
from collections.abc import Callable

from msgspec import Struct

from signals.manifests.documents import load, strings, table


class Tasks(Struct, frozen=True):
    runner: str
    names: frozenset[str]
    is_complete: bool = True  # False if includes, patterns or plug-ins can add to the names


_MAKE_RULE = re.compile(r"^([^\s:=#][^:=#\n]{0,300})::?(?!=)", re.MULTILINE)
_JUST_RECIPE = re.compile(r"^(?:alias +|mod\?? +|@)?([A-Za-z_][\w-]{0,80})", re.MULTILINE)
_RAKE_TASK = re.compile(r"\b(?:task|namespace)[ (]+[:'\"]?(\w{1,80})")


def tasks(path: str, text: str) -> list[Tasks]:
    """One entry for each runner that reads this file."""
    reader = _reader(path)
    return reader(path, text) if reader and text else []


def is_task_file(path: str) -> bool:
    return _reader(path) is not None


def _reader(path: str) -> Callable[[str, str], list[Tasks]] | None:
    name = posixpath.basename(path).lower().lstrip(".")
    return _READERS.get(name) or _READERS.get("*." + name.rpartition(".")[2])


def _package(path: str, text: str) -> list[Tasks]:
    document = load(path, text)
    programs = list(table(document, "bin")) or strings(document.get("name") if "bin" in document else None)
    return [
        Tasks("npm", frozenset(table(document, "scripts")), bool(document)),
        Tasks("workspace", frozenset(strings(document.get("name"))), False),
        Tasks("program", frozenset(name.rpartition("/")[2] for name in programs), False),
    ]


def _pyproject(path: str, text: str) -> list[Tasks]:
    document = load(path, text)
    programs = table(document, "project", "scripts") | table(document, "tool", "poetry", "scripts")
    found = [Tasks("program", frozenset(programs), False)]
    if poe := table(document, "tool", "poe"):
        found.append(Tasks("poe", frozenset(table(poe, "tasks")), not any("include" in key for key in poe)))
    if pdm := table(document, "tool", "pdm", "scripts"):
        found.append(Tasks("pdm", frozenset(pdm), False))
    return found


def _cargo(path: str, text: str) -> list[Tasks]:
    document = load(path, text)
    package = strings(table(document, "package").get("name"))
    listed = document.get("bin")
    entries = listed if isinstance(listed, list) else []
    programs = [name for entry in entries for name in strings(table(entry).get("name"))]
    return [
        Tasks("crate", frozenset(package), False),
        Tasks("feature", frozenset([*table(document, "features"), *table(document, "dependencies")]), False),
        Tasks("program", frozenset(programs + package), False),
    ]


def _go_module(_: str, text: str) -> list[Tasks]:
    modules = re.findall(r"^module (\S{1,200})", text, re.MULTILINE)
    return [Tasks("program", frozenset(re.sub(r"/v\d+$", "", m).rpartition("/")[2] for m in modules), False)]


def _make(_: str, text: str) -> list[Tasks]:
    names = {name for targets in _MAKE_RULE.findall(text) for name in targets.split()}
    is_open = re.search(r"^[-s]?include\s|\$\(eval\b|^\.DEFAULT:", text, re.MULTILINE)
    is_open_pattern = any(re.fullmatch(r"[\w-]*%[\w-]*|\$[({][\w:%=-]+[)}]", name) for name in names)
    return [Tasks("make", frozenset(names), not (is_open or is_open_pattern))]


def _just(_: str, text: str) -> list[Tasks]:
    is_open = re.search(r"^(?:import|set fallback)", text, re.MULTILINE)
    return [Tasks("just", frozenset(_JUST_RECIPE.findall(text)), not is_open)]


def _taskfile(path: str, text: str) -> list[Tasks]:
    document = load(path, text)
    listed = table(document, "tasks")
    aliases = [alias for task in listed.values() for alias in strings(table(task).get("aliases"))]
    is_complete = bool(listed) and "includes" not in document and not any("*" in name for name in listed)
    return [Tasks("task", frozenset([*listed, *aliases]), is_complete)]


def _keyed(runner: str, key: str, is_complete: bool) -> Callable[[str, str], list[Tasks]]:
    def read(path: str, text: str) -> list[Tasks]:
        names = frozenset(table(load(path, text), key))
        return [Tasks(runner, names, is_complete and bool(names))]

    return read


def _commented_deno(_: str, text: str) -> list[Tasks]:
    """Any key will do: the names can only excuse."""
    return [Tasks("deno", frozenset(re.findall(r'"([\w:-]{1,80})" ?:', text)), False)]


def _rake(_: str, text: str) -> list[Tasks]:
    return [Tasks("rake", frozenset(_RAKE_TASK.findall(text)), False)]


_READERS: dict[str, Callable[[str, str], list[Tasks]]] = {
    "package.json": _package,
    "pyproject.toml": _pyproject,
    "cargo.toml": _cargo,
    "go.mod": _go_module,
    "makefile": _make,
    "gnumakefile": _make,
    "*.mk": _make,
    "justfile": _just,
    "*.just": _just,
    "taskfile.yml": _taskfile,
    "taskfile.yaml": _taskfile,
    "mise.toml": _keyed("mise", "tasks", False),
    "deno.json": _keyed("deno", "tasks", True),
    "deno.jsonc": _commented_deno,
    "composer.json": _keyed("composer", "scripts", False),
    "rakefile": _rake,
    "*.rake": _rake,
}
