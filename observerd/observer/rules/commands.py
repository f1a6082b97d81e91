"""Pairs a command that failed with the variant of it that then worked."""

import os
import re
from dataclasses import dataclass

from observerd.observer.rules.failures import cause_of, cd_failed, complaint_in, ends_of, went_wrong
from observerd.observer.rules.shell import Command, command_of
from observerd.observer.transcripts.records import Step

# How many other commands may come between the two.
REACH = 3
MAX_FAILED = 20  # in one turn

_CHANGING = re.compile(
    r"\b(?:install|sync|add|ci|deps\.get|chmod|mkdir|touch|cp|mv|rm|ln"
    r"|kill|pkill|checkout|switch|stash|pull|sed -i)\b|>"
)
_PURPOSES = (
    r"test|\bjest\b|\brspec\b|\bmocha\b|\btox\b|^(?:make|just) check$",
    r"lint|\bruff check\b|\bflake8\b|\bclippy\b|\brubocop\b",
    r"format|\bfmt\b|\bprettier\b|\bblack\b",
    r"type-?check|\bmypy\b|\btsc\b|\bpyright\b",
    r"build|compile",
    r"deploy",
    r"migrat",
)
_RUNS_FILES = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|tsx")
# What is chained before a command may have mended things for good, unless it only sets up the shell.
_MENDS_FIRST = re.compile(
    r"(?:^|&& )(?!\(?(?:source|\.|export|unset|eval|cd|nvm use|conda activate) )[^&]++&&"
)
_ASKING = frozenset({"--help", "-h", "--version", "-V", "--list", "--dry-run", "--collect-only"})
_LISTING = re.compile(r"(?:npm|pnpm|yarn|bun|mise) run|\S++ help")
# An agent that has strayed from the top of the checkout meets these in any project.
_OF_PLACE = ("no such file", "no project there", "unresolved import", "no such script")
_PLAIN_WORDS = 6
_DODGING = re.compile(r"--no-verify|--force|\bsudo\b|--break-system|\|\||;|\$\(|`|<<|/tmp/| -[ce] ")
_STILL_RUNNING = re.compile(r"running in background|Process running with session")


@dataclass(eq=False)
class Attempt:
    """A command that failed."""

    command: Command
    step: Step
    cause: str | None
    reach: int = REACH
    files_changed: bool = False  # since it failed, which may be what helped
    worked: Command | None = None  # the variant of it
    worked_in: Step | None = None

    @property
    def start(self) -> str:
        """The command up to the word that the error names: what comes after that makes no other lesson."""
        words = self.command.words
        if self.cause is None:
            return self.command.text
        first = words.index(self.command.program) if self.command.program else 0
        named = set(re.findall(r"[\w@./+-]++(?::[\w-]++)*+", complaint_in(self.step.text)))
        blamed = [index for index in range(first, len(words)) if words[index].partition("=")[0] in named]
        last = blamed[-1] if blamed else first + 1
        if self.cause == "not found" and first in blamed:
            last = first
        return " ".join(words[first : last + 1])

    def teaches(self, checkout: str) -> bool:
        """Whether it is about the project, and not about where the agent's shell happened to be."""
        failed, worked = self.command, self.worked
        if not all(f"{c.folder}/".startswith(f"{checkout}/") for c in (failed, worked) if c):
            return False
        repathed = worked is None or failed.folder != worked.folder or _names(failed) == _names(worked)
        return failed.folder == checkout or not (repathed and self.cause in _OF_PLACE)


class Variants:
    """Watches the tool calls of one turn."""

    def __init__(self) -> None:
        self.failed: list[Attempt] = []
        self._open: list[Attempt] = []

    def see(self, step: Step, failed: bool) -> None:
        command = command_of(step.target, step.cwd) if step.act == "run" else None
        if command and failed:
            has_room = len(self._open) < REACH and len(self.failed) < MAX_FAILED
            if has_room and not command.only_looks and not cd_failed(step.text):
                self._open.append(Attempt(command, step, cause_of(step.text)))
                self.failed.append(self._open[-1])
        elif command:
            self.failed = [attempt for attempt in self.failed if attempt.command != command]
            self._open = [attempt for attempt in self._open if not self._settles(attempt, command, step)]
        if not self._open:
            return
        may_change_files = command is None or _CHANGING.search(command.text)  # a script may do anything
        if step.act == "edit" or (step.act == "run" and not failed and may_change_files):
            for attempt in self._open:
                attempt.files_changed = True

    def _settles(self, attempt: Attempt, command: Command, step: Step) -> bool:
        if command == attempt.command:
            return True  # it works after all
        if command.only_looks:
            return False
        attempt.reach -= 1
        repeatable = _repeatable(command) and _repeatable(attempt.command)
        if repeatable and _replaces(attempt, command) and _went_well(step):
            attempt.worked, attempt.worked_in = command, step
            return True
        return attempt.reach < 0


def _repeatable(command: Command) -> bool:
    asks = not _ASKING.isdisjoint(command.words) or _LISTING.fullmatch(command.text)
    return len(command.text) <= 160 and not asks and not _DODGING.search(command.text)


def _went_well(step: Step) -> bool:
    output = ends_of(step.text)
    hidden = "|" in step.target and (cause_of(output) or went_wrong(step))
    return not hidden and not _STILL_RUNNING.search(output[:200])


def _replaces(attempt: Attempt, worked: Command) -> bool:
    failed, cause = attempt.command, attempt.cause
    if _MENDS_FIRST.search(worked.text) and not _MENDS_FIRST.search(failed.text):
        return False
    if cause is None:
        # Nothing says that the invocation was at fault, so only the same command, set up differently, counts.
        wrapped = worked.text.endswith(f" {failed.text}") and worked.program != "timeout"
        return wrapped and not attempt.files_changed
    absent = cause in ("not found", "no such file", "no such script")
    if attempt.files_changed and not (absent and failed.program != worked.program):
        return False
    if failed.text == worked.text:
        # Coming back from a folder that it had strayed into teaches nothing; going down into one does.
        return worked.folder.startswith(f"{failed.folder}/")
    if cause == "unknown command or option" and failed.program == worked.program:
        return _one_option_apart(failed, worked) and _alike(failed, worked)
    slip = sorted(failed.text) == sorted(worked.text)
    repair = _CHANGING.search(worked.text) and not _CHANGING.search(failed.text)
    # The same program on other files: a wrong guess at a name, or a retreat from what is broken.
    other_files = (
        cause in ("no such file", "unresolved import")
        and failed.words[0] == worked.words[0]
        and _names(failed) != _names(worked)
        and "-m" not in set(worked.words) - set(failed.words)
    )
    return not (slip or repair or other_files) and _alike(failed, worked)


def _one_option_apart(failed: Command, worked: Command) -> bool:
    """A long command is made up for the moment; and of several options that went, any may be at fault."""
    dropped = set(failed.words) - set(worked.words)
    return len(failed.words) <= _PLAIN_WORDS and sum(word.startswith("-") for word in dropped) <= 1


def _alike(failed: Command, worked: Command) -> bool:
    """They serve the same purpose, or share most of their words."""
    if _purposes(failed) & _purposes(worked):
        return True
    old, new = (_names(command) - {"run", "exec"} for command in (failed, worked))
    return old <= new or 2 * len(old & new) >= len(old | new) or failed.words[1:] == worked.words[1:] != []


def _purposes(command: Command) -> set[str]:
    """A file's name tells the purpose only if that file is what runs."""
    program = command.program
    telling = (
        w for w in command.words if w == program or _RUNS_FILES.fullmatch(program) or not {".", "/"} & set(w)
    )
    text = " ".join(telling)
    return {purpose for purpose in _PURPOSES if re.search(purpose, text)}


def _names(command: Command) -> set[str]:
    """`docker-compose` is `docker compose`."""
    program, *rest = (os.path.basename(word.rstrip("/")) for word in command.words)
    return {*program.split("-"), *rest}


def spelled(command: Command, checkout: str) -> str:
    """As it would be typed at the top of the checkout."""
    text = command.text.replace(f"{checkout}/", "" if command.folder == checkout else f"{checkout}/")
    folder = os.path.relpath(command.folder, checkout) if os.path.isabs(command.folder) else "."
    return text if folder == "." else f"cd {folder} && {text}"
