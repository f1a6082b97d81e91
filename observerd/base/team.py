"""`.observerd.toml`: what a team settles for its repository. It cannot name a model, address or program."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from observerd.base.config import MAX_CONFIG, Config
from signals.settings import RuleSettings
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError
from store.records import Problem

FILE = ".observerd.toml"
# More stars than this make a pattern slow to match.
_Globs = Annotated[
    tuple[Annotated[str, Meta(max_length=200, pattern=r"^(?:[^*]*\*+){0,4}[^*]*$")], ...],
    Meta(max_length=500),
]
_HINT = "It takes `[rules.levels]`, and `exclude` and `notes`: lists of patterns with up to four wildcards."


class TeamSettings(Struct, frozen=True):
    exclude: _Globs = ()
    notes: _Globs = ()
    rules: RuleSettings = RuleSettings()


def load(checkout: Path) -> tuple[TeamSettings, list[Problem]]:
    """The settings that can be used, and why the others cannot."""
    file = checkout / FILE
    try:
        table = _table(file)
    except FileNotFoundError:
        return TeamSettings(), []
    except UserError as error:
        return TeamSettings(), [Problem(str(file), error.message, error.hint)]
    usable, problems = {}, []
    for key, value in table.items():
        if fault := _fault(key, value):
            problems.append(Problem(str(file), f"{file}: `{key}` was not used: {fault}.", _HINT))
        else:
            usable[key] = value
    return msgspec.convert(usable, TeamSettings), problems


def with_levels(config: Config, root: str) -> Config:
    """The user's settings, and the team's level for each rule that the user has not set."""
    levels = load(Path(root))[0].rules.levels
    return structs.replace(config, rules=RuleSettings(levels | config.rules.levels)) if levels else config


def matching(patterns: tuple[str, ...], paths: list[str]) -> set[str]:
    """Patterns are those of `.gitignore`, and paths are relative to the checkout."""
    if not patterns:
        return set()
    from pathspec import GitIgnoreSpec

    return set(map(str, GitIgnoreSpec.from_lines(patterns, backend="simple").match_files(paths)))


def _table(file: Path) -> dict[str, Any]:
    if os.path.islink(file):
        raise UserError(f"{file} was not read: it is a link.", hint="Commit the file itself.")
    try:
        return tomllib.loads(unicode_text(read_bytes(file, MAX_CONFIG)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{file} is not valid TOML: {error}.", hint="Correct it.") from error


def _fault(key: str, value: object) -> str:
    if key not in TeamSettings.__struct_fields__:
        return "a repository cannot set it"
    try:
        settings = msgspec.convert({key: value}, TeamSettings)
        matching((*settings.exclude, *settings.notes), [])
    except (msgspec.ValidationError, ValueError, re.error) as error:
        return str(error).replace("`$.", "`")
    return ""
