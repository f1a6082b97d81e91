"""What the repository's build files declare, now and at earlier commits."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from signals import watches
from signals.anchors.names import parts_of
from signals.facts.codebase import Codebase
from signals.git.command import GitError
from signals.git.pickaxe import ask_removed_lines, removed_lines
from signals.manifests.dependencies import LOCK_FILES, dependencies, is_manifest
from signals.manifests.documents import is_malformed
from signals.manifests.tasks import Tasks, is_task_file, tasks
from signals.symbols.files import is_test, may_be_build_file
from signals.symbols.tokens import find_word
from store.ids import digest

_MAX_FILES = 300
_PARSED = ("package.json", "composer.json", "deno.json", ".toml", "file.yml", "file.yaml", "pubspec.yaml")
_GO_PROGRAM = re.compile(r"(?:^|/)cmd/([\w-]+)/main\.go$|(?:^|/)src/bin/([\w-]+)(?:/main)?\.rs$")

_DECLARED = re.compile(r"""(?m)(?:^\s{0,20}(?:require |\[)?|["':>])(@?[A-Za-z][\w./-]{1,100})""")


def build_files(code: Codebase) -> list[str]:
    """Those of any commit, nearest to the top first."""
    return code.repo.derived("build files", lambda: _build_files(code))


def _build_files(code: Codebase) -> list[str]:
    paths = chain(code.repo.files, code.gone.files)
    found = [path for path in filter(may_be_build_file, paths) if is_build_file(path)]
    found = [
        path for path in found if "node_modules/" not in path and (not is_test(path) or path.count("/") < 3)
    ]
    return sorted(found, key=lambda path: (path not in code.repo.files, path.count("/"), path))[:_MAX_FILES]


def is_build_file(path: str) -> bool:
    return is_manifest(path) or is_task_file(path) or bool(_manager(path))


def require_well_formed(code: Codebase) -> None:
    """A build file that does not parse may hold anything, so nothing can be called absent from it."""
    with code.reads.covered_by(watches.BUILD):
        for path in code.once(build_files):
            if path.endswith(_PARSED) and path in code.repo.files and code.parsed(is_malformed, path):
                raise GitError(f"{path} does not parse, so what it declares is unknown")


def task_lists(code: Codebase, commit: str | None) -> dict[str, dict[str, Tasks]]:
    """By runner, then by file."""
    with code.reads.covered_by(watches.BUILD):
        paths = [path for path in code.once(build_files) if is_task_file(path) and code.blob(path, commit)]
        code.preload(paths, commit)
        found = _by_runner(code, paths, commit)
        for path, name in code.once(_built_programs).items():
            if code.blob(path, commit):
                found["program"][path] = Tasks("program", frozenset([name]), False)
    return dict(found)


def task_lists_in(code: Codebase, folder: str) -> dict[str, dict[str, Tasks]]:
    """As `task_lists`, for today's files of one folder."""
    return dict(_by_runner(code, filter(is_task_file, code.now.inside(folder)), None))


def _by_runner(
    code: Codebase, paths: Iterable[str], commit: str | None
) -> defaultdict[str, dict[str, Tasks]]:
    found: defaultdict[str, dict[str, Tasks]] = defaultdict(dict)
    for path in paths:
        for listed in code.parsed(tasks, path, commit):
            found[listed.runner][path] = listed
    return found


def _built_programs(code: Codebase) -> dict[str, str]:
    paths = (path for path in code.history.paths if path.endswith(("/main.go", ".rs")))
    return {path: found[1] or found[2] for path in paths if (found := _GO_PROGRAM.search(path))}


def requirements(code: Codebase, commit: str | None) -> dict[str, dict[str, str]]:
    """By dependency, then by file: the version that is asked for."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    with code.reads.covered_by(watches.BUILD):
        paths = [path for path in code.once(build_files) if code.blob(path, commit)]
        code.preload([path for path in paths if is_manifest(path)], commit)
        for path in paths:
            if manager := _manager(path):
                found[manager][path] = ""
            elif is_manifest(path):
                for name, version in code.parsed(dependencies, path, commit).items():
                    found[name][path] = version
    return dict(found)


def aliases(package: str) -> set[str]:
    """How prose names a package, in the form that `squeezed` gives."""
    last = re.sub(r"/v\d+$", "", package).rpartition("/")[2]
    scope = package[1:].partition("/")[0] if package.startswith("@") else ""
    if scope == "types":
        return set()
    found = {package, *([scope] if last in ("core", "client", "sdk", "kit", "test", "node") else [])}
    if not scope and last not in ("framework", "core", "client", "sdk", "api", "cli"):
        found.add(last)
    elif scope:
        found |= {f"{scope}{last}", f"{scope}{last.removeprefix('react-')}"}
    return {
        squeezed(name) for name in found | {package.removesuffix("/framework"), package.removesuffix("css")}
    } - {""}


def squeezed(name: str) -> str:
    """One spelling for "Next.js" and "next", "Tailwind CSS" and "tailwindcss"."""
    text = name.lower()
    return {".net": "dotnet", "golang": "go", "nodejs": "node"}.get(text) or re.sub(
        r"\.js$|[\s_.@/-]", "", text
    )


def by_alias(code: Codebase, commit: str | None) -> dict[str, list[str]]:
    found = defaultdict(list)
    for package in code.once(requirements, commit):
        for alias in aliases(package):
            found[alias].append(package)
    return dict(found)


def read_ahead(code: Codebase) -> None:
    """Start the search of history that `once_declared` needs, so that git works while claims are read."""
    with suppress(GitError):  # the rule that needs it meets the same failure
        texts, key = code.once(_edited_by_hand)
        if texts and code.cache.get("once-declared-1", key) is None:
            ask_removed_lines(code.repo, texts)


def _edited_by_hand(code: Codebase) -> tuple[list[str], str]:
    """The build files that are no lock files, and a key that changes with them."""
    texts = [path for path in code.once(build_files) if not _manager(path)]
    return texts, digest(*(change.commit.sha for path in texts for change in code.history.changes(path)[-1:]))


def _manager(path: str) -> str:
    """Empty unless it is a lock file."""
    return LOCK_FILES.get(posixpath.basename(path).lower(), "")


def once_declared(code: Codebase) -> frozenset[str]:
    """Words that commits took out of build files: only for these is it worth parsing old versions."""
    code.reads.add(watches.BUILD)
    managers = map(_manager, code.once(build_files))
    texts, key = code.once(_edited_by_hand)
    saved = code.cache.get("once-declared-1", key)
    if saved is None:
        saved = "\n".join(set(_DECLARED.findall(removed_lines(code.repo, texts)))).encode()
        code.cache.put("once-declared-1", key, saved)
    return frozenset([*saved.decode().split(), *filter(None, managers), *code.once(_built_programs).values()])


def may_be_package(code: Codebase, alias: str) -> bool:
    """Whether a manifest has this name, or had it. Most words of a note fail this, and depend on nothing."""
    return alias in code.once(_all_aliases)


def _all_aliases(code: Codebase) -> frozenset[str]:
    with code.reads.covered_by():
        words = (word.lower().removeprefix("tool.") for word in code.once(once_declared))
        past = frozenset(alias for word in words for alias in aliases(word))
        return past.union(code.once(by_alias, None))


def is_in_a_manifest(code: Codebase, word: str) -> bool:
    with code.reads.covered_by(watches.BUILD):
        texts = (code.live(path).lower() for path in code.once(build_files) if is_manifest(path))
        return any(find_word(text, word) >= 0 for text in texts)


def package_words(code: Codebase) -> frozenset[str]:
    """The first word of each dependency's name."""
    return frozenset(part for name in code.once(requirements, None) for part in parts_of(name)[:1])


def project_words(code: Codebase) -> frozenset[str]:
    """The first word of each program's name, unless a dependency has it too."""
    programs = code.once(task_lists, None).get("program", {}).values()
    firsts = {part for listed in programs for name in listed.names for part in parts_of(name)[:1]}
    return frozenset(firsts - {part for name in code.once(requirements, None) for part in parts_of(name)})
