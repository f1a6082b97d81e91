"""The one way to run git: read-only, and without any program that the repository names.

This wraps `subprocess` directly. GitPython's wrapper costs as much to import as a whole repeated audit,
fails to import where git is missing, and can only add to the environment, not scrub it.
"""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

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
    "blame": ("--no-textconv", "--ignore-revs-file="),
    "grep": ("--no-textconv",),
}


class GitError(UserError):
    """Git could not answer. That is "unknown", never "no"."""


def environment(config: Mapping[str, str]) -> dict[str, str]:
    """Our environment without its GIT_ variables, with `config` outranking every configuration file."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for index, (key, value) in enumerate(config.items()):
        env[f"GIT_CONFIG_KEY_{index}"], env[f"GIT_CONFIG_VALUE_{index}"] = key, value
    return env | {
        "GIT_CONFIG_COUNT": str(len(config)),
        "GIT_ALLOW_PROTOCOL": "",  # with the next, stops the lazy fetch of a partial clone
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "LC_ALL": "C",
    }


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
    options = ["--no-pager", "--literal-pathspecs"] if literal else ["--no-pager"]
    try:
        done = subprocess.run(
            ["git", *options, "-C", str(folder), command, *_FLAGS.get(command, ()), *args],
            input=stdin,
            capture_output=True,
            timeout=timeout,
            env=environment({**_CONFIG, **(config or {})}) | dict(env or {}),
        )
    except FileNotFoundError as error:
        raise GitError("git was not found on PATH.", hint="Install git 2.31 or newer.") from error
    except subprocess.TimeoutExpired as error:
        message = f"git {command} took over {timeout:.0f} s in {folder}."
        raise GitError(message, hint="Run `git gc` there, and try again.") from error
    except (OSError, ValueError) as error:
        raise GitError(f"git {command} could not start in {folder}: {error}.") from error
    if done.returncode not in ok:
        cause = text(done.stderr).strip().partition("\n")[0] or f"exit code {done.returncode}"
        raise GitError(
            f"git {command} failed in {folder}: {cause}", hint="Check the repository with `git fsck`."
        )
    return done.stdout


def start(folder: Path, command: str, *args: str) -> "subprocess.Popen[bytes]":
    """Start a git command that is fed and read through pipes. The caller ends it."""
    try:
        return subprocess.Popen(
            ["git", "--no-pager", "-C", str(folder), command, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(_CONFIG),
        )
    except (OSError, ValueError) as error:
        raise GitError(f"git {command} could not start in {folder}: {error}.") from error


def text(output: bytes) -> str:
    """Git's output as text that can be stored and shown."""
    return output.decode("utf-8", "replace")


def fields(output: bytes) -> list[str]:
    """The items of `-z` output."""
    return text(output).split("\0")[:-1]
