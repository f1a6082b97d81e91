"""The one way to run git: read-only, and without any program that the repository names.

Only GitPython's command wrapper is used. Its `Repo` keeps child processes, and is not safe with threads.
"""

import os
import shutil
import sys
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from weakref import WeakValueDictionary

from store.errors import UserError

_CONFIG = {
    # Programs that a repository's configuration can name.
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.alternateRefsCommand": "true",
    "log.showSignature": "false",
    "diff.submodule": "short",
    "submodule.recurse": "false",
    # Preferences that would change the output we parse.
    "color.ui": "never",
    "color.diff": "never",
    "color.grep": "never",
    "core.quotePath": "false",
    "diff.noprefix": "false",
    "diff.relative": "false",
    "format.pretty": "medium",
    "grep.column": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.follow": "false",
    "log.showRoot": "true",
}
_NO_DRIVERS = ("--no-textconv", "--no-ext-diff")
_FLAGS = {
    "log": _NO_DRIVERS,
    "show": _NO_DRIVERS,
    "diff": _NO_DRIVERS,
    "diff-tree": _NO_DRIVERS,
    "blame": ("--no-textconv", "--no-ignore-revs-file"),
    "grep": ("--no-textconv",),
}
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "",  # with the next, stops the lazy fetch of a partial clone
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# These say where the user's own configuration is, and with it `safe.directory`.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")

_loading = threading.Lock()
_started: WeakValueDictionary[int, Popen[bytes]] = WeakValueDictionary()


class GitError(UserError):
    """Git could not answer. That is "unknown", never "no"."""


def git(
    folder: Path,
    command: str,
    *args: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    timeout: float = 60,
    config: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    literal: bool = True,
) -> bytes:
    """Run a git command in `folder` and return its output.

    Pathspecs are literal unless told otherwise. Put text from outside after `--` or `-e`, or on stdin.
    Name a commit for `blame`, `diff` and `grep`: on the work tree they run the repository's filters.
    """
    with start(folder, command, *args, config=config, env=env, literal=literal) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except TimeoutExpired as error:
            message = f"git {command} took over {timeout:.0f} s in {folder}."
            raise GitError(message, hint="Run `git gc` there, and try again.") from error
        finally:
            process.kill()
    if process.returncode not in ok:
        cause = text(errors).strip().partition("\n")[0] or f"exit code {process.returncode}"
        raise GitError(
            f"git {command} failed in {folder}: {cause}", hint="Check the repository with `git fsck`."
        )
    return output


def start(
    folder: Path,
    command: str,
    *args: str,
    config: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    literal: bool = True,
) -> Popen[bytes]:
    """Start a git command with three pipes. The caller ends it."""
    if not shutil.which("git"):
        raise GitError("git was not found on PATH.", hint="Install git 2.31 or newer.")
    _load_gitpython()
    from git.cmd import Git
    from git.exc import GitCommandNotFound

    variables = {**_VARIABLES, **_as_variables({**_CONFIG, **(config or {})}), **(env or {})}
    options = ["--no-pager", "--literal-pathspecs"] if literal else ["--no-pager"]
    line = ["git", *options, "-C", str(folder), command, *_FLAGS.get(command, ()), *args]
    try:
        started = Git().execute(
            [*_unsetting(kept={*variables, *_INHERITED}), *line], istream=PIPE, as_process=True, env=variables
        )
    except (OSError, ValueError, GitCommandNotFound) as error:
        raise GitError(f"git {command} could not start in {folder}: {error}.") from error
    process, started.proc = started.proc, None  # or GitPython ends it when the wrapper is collected
    assert process is not None
    _started[process.pid] = process
    return process


def _load_gitpython() -> None:
    """Load the command wrapper without the package's `__init__`, which is a sixth of an unchanged audit.

    That would load `Repo` with all its parts, and run `git version` twice.
    """
    with _loading:
        if "git.cmd" not in sys.modules and (package := find_spec("git")):
            sys.modules["git"] = module_from_spec(package)
            try:
                import_module("git.cmd")
            finally:
                del sys.modules["git"]  # a later `import git` gets the whole package


@contextmanager
def extra_objects(folder: Path) -> Iterator[None]:
    """Inside the block, every command also finds the objects in this folder."""
    name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
    _VARIABLES[name] = '"{}"'.format(str(folder).replace("\\", "\\\\").replace('"', '\\"'))
    try:
        yield
    finally:
        del _VARIABLES[name]


def stop_all() -> None:
    """End the commands that were started ahead of need, so that exit does not wait for them."""
    for reference in _started.valuerefs():
        if process := reference():
            process.kill()


def _unsetting(kept: Collection[str]) -> list[str]:
    """The prefix that hides our GIT_ variables, such as a hook's GIT_DIR, from one command.

    GitPython can only add variables. Ours stay as they are, for the programs that we start for the user.
    """
    hidden = [f"-u{name}" for name in os.environ if name.startswith("GIT_") and name not in kept]
    return ["/usr/bin/env", *hidden] if hidden else []


def _as_variables(config: Mapping[str, str]) -> dict[str, str]:
    """Settings given this way outrank every file. Of the user's own, only `safe.directory` is kept."""
    settings = list(config.items())
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    for index in range(min(int(count), len(os.environ)) if count.isdecimal() else 0):
        if os.environ.get(f"GIT_CONFIG_KEY_{index}", "").lower() == "safe.directory":
            settings.append(("safe.directory", os.environ.get(f"GIT_CONFIG_VALUE_{index}", "")))
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for index, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def text(output: bytes) -> str:
    """Git's output as text that can be stored and shown."""
    return output.decode("utf-8", "replace")


def fields(output: bytes) -> list[str]:
    """The items of `-z` output."""
    return text(output).split("\0")[:-1]
