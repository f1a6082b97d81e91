"""Reads from an error message why a call failed."""

import re
from typing import NamedTuple

from observerd.observer.rules.shell import command_of
from observerd.observer.transcripts.records import Step
from store.failed_attempts import Missing

_NAME = r"""["'`‘“]?([\w@~./][\w@~./:+-]{0,200})["'`’”]?"""
_NO_FILE = r"(?:No such file or directory|no such file or directory)"
_MISSING: tuple[tuple[Missing, tuple[str, ...], str], ...] = (
    (
        "script",
        ("script",),
        rf"(?:[Mm]issing|[Uu]nknown) script:? {_NAME}|(?:[Ss]cript not found|script named) {_NAME}",
    ),
    ("script", ("no rule",), rf"No rule to make target {_NAME}"),
    ("script", ("recipe",), rf"does not contain recipe {_NAME}"),
    ("script", ("task", "command"), rf"(?:Command|[Tt]ask) {_NAME} (?:not|could not be) found"),
    ("script", ("task",), rf"how to build task {_NAME}"),
    (
        "program",
        ("not found",),
        rf"command not found: {_NAME}|(?m:: ([\w./+-]{{1,200}}+): (?:command )?not found\s?$)",
    ),
    (
        "path",
        ("no such file",),
        rf"(?:^|(?<=\s)){_NAME}: (?:\[Errno 2\] )?{_NO_FILE}|{_NO_FILE}(?::|, \w++) {_NAME}",
    ),
    ("path", ("not found", "cannot find"), rf"(?:file or directory not found:|Cannot find module) {_NAME}"),
)
# Why a command could not even start, in our own words: no part of the output is kept.
_CAUSES = (
    ("not found", r"command not found|: not found\s?$"),
    (
        "no such script",
        r"(?:missing|unknown) script|script not found|no rule to make target|does not contain recipe",
    ),
    ("no such file", r"no such file or directory|file or directory not found"),
    (
        "unknown command or option",
        r"(?:unknown|unrecognized|invalid|no such|unexpected) "
        r"(?:sub)?(?:option|flag|argument|command|choice)",
    ),
    ("unresolved import", r"no module named|cannot find module|could not resolve \"|cannot load such file"),
    ("not executable", r"^\S*sh: .{0,200}permission denied"),
    (
        "a variable is not set",
        r"environment variable.{0,80}(?:not set|missing|required)|(?-i:[A-Z_]{4}) (?:is not|must be) set",
    ),
    (
        "no project there",
        r"could not (?:find|read).{0,12}(?:cargo\.toml|package\.json|mix\.project|go\.mod)|no makefile found",
    ),
    ("the system's Python is locked", r"externally-managed-environment"),
    ("conflicting dependencies", r"\bERESOLVE\b"),
    (
        "wrong package manager",
        r"EUNSUPPORTEDPROTOCOL|\b(?:uses?|using) \W?(?:pnpm|yarn|bun)\b|only-allow",
    ),
    ("a build tag or feature is needed", r"build constraints exclude|requires the .{0,40}features?\b"),
)
_COMPLAINT = re.compile("no such|not found|no rule|missing script|unknown|unrecognized|no module|denied")
_WENT_WRONG = re.compile(
    r"(?m)\b(?:FAIL(?:ED)?|[1-9]\d{0,5} (?:failed|failures?|errors?))\b|^(?:error|Error|ERROR|Traceback)\b"
)


class Absence(NamedTuple):
    kind: Missing
    subject: str
    folder: str


def ends_of(output: str) -> str:
    """Errors stand at the start or at the end."""
    return output if len(output) <= 1_600 else f"{output[:800]}\n{output[-800:]}"


def cause_of(output: str) -> str | None:
    ends = ends_of(output)
    return next((cause for cause, pattern in _CAUSES if re.search(pattern, ends, re.I | re.M)), None)


def complaint_in(output: str) -> str:
    """The line that gives the cause."""
    return next((line for line in ends_of(output).splitlines() if cause_of(line)), "")


def cd_failed(output: str) -> bool:
    """Then the command after it never ran."""
    return bool(re.search(r"(?im)\bcd:.{0,300}no such file", output[:800]))


def failed_quietly(step: Step) -> bool:
    """A pipe hides the exit code, so a short output that starts with a complaint counts too."""
    if step.act != "run" or len(step.body) > 400:
        return False
    first = step.text.lstrip().partition("\n")[0]
    return bool(_COMPLAINT.search(first.lower())) and cause_of(first) is not None


def went_wrong(step: Step) -> bool:
    """It failed, by its exit code or, where a pipe hides that, by its output."""
    if step.failed or step.act != "run" or "|" not in step.target:
        return step.failed
    if (command := command_of(step.target, step.cwd)) is None or command.only_looks:
        return False  # its output may quote any error
    return failed_quietly(step) or bool(_WENT_WRONG.search(ends_of(step.text)))


def absence(step: Step) -> Absence | None:
    """What the failed call named and did not find. It is always a part of the call, never of its output."""
    output = ends_of(step.text)
    lowered = output.lower()
    if step.act == "read":
        gone = any(sign in lowered[:200] for sign in ("does not exist", "file not found", "no such file"))
        return Absence("path", step.target, step.cwd) if gone and 0 < len(step.target) < 400 else None
    command = command_of(step.target, step.cwd) if step.act == "run" else None
    if command is None:
        return None
    for kind, hints, pattern in _MISSING:
        if not any(hint in lowered for hint in hints):
            continue
        for match in re.finditer(pattern, output):
            named = match[match.lastindex or 0].rstrip(".:")
            for word in step.target.split():
                typed = word.strip("\"';")
                if typed == named or (kind == "path" and named.endswith("/" + typed.removeprefix("./"))):
                    folder = command.folder if typed in command.text else step.cwd
                    return Absence("path" if "/" in typed and kind == "program" else kind, typed, folder)
    return None
