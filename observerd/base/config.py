"""The user's settings. They come from one file in observerd's own folder, never from a repository."""

import fnmatch
import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from adjudicator.settings import ModelSettings
from observerd.base import home
from observerd.base.review_settings import ReviewSettings
from signals.settings import RuleSettings
from signals.text.files import read_bytes, unicode_text
from store.errors import UserError

MAX_CONFIG = 1024 * 1024


class ProjectSettings(Struct, frozen=True, forbid_unknown_fields=True):
    include: tuple[str, ...] = ()  # folders or globs; empty: every project
    exclude: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()  # exact roots that the daemon may show to a model

    def covers(self, folder: str) -> bool:
        """Whether the user wants this folder watched and its transcripts read."""
        return not self.excludes(folder) and (not self.include or _matches(folder, self.include))

    def excludes(self, path: str) -> bool:
        return _matches(path, self.exclude)

    def allows(self, root: str) -> bool:
        """Asks the file as it is now, since consent follows a repository that moves during a run."""
        try:
            now = load().projects if home.config_file().exists() else self
        except UserError:
            return False
        return root in {expand(path) for path in now.allowed}


class ObserverSettings(Struct, frozen=True, forbid_unknown_fields=True):
    read_headless: bool = False
    propose_additions: bool = True
    small_calls_per_hour: Annotated[int, Meta(ge=0, le=1_000)] = 3


class DaemonSettings(Struct, frozen=True, forbid_unknown_fields=True):
    rescan_seconds: Annotated[float, Meta(ge=1, le=86_400)] = 600
    poll_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 10
    worker_idle_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 30
    model_quiet_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 60


class AgentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    end_of_turn_check: bool = False


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    model: ModelSettings = ModelSettings()
    seats: dict[str, ModelSettings] = {}  # models for the panels of `diagnose`, by name
    projects: ProjectSettings = ProjectSettings()
    rules: RuleSettings = RuleSettings()
    observer: ObserverSettings = ObserverSettings()
    review: ReviewSettings = ReviewSettings()
    daemon: DaemonSettings = DaemonSettings()
    agents: AgentSettings = AgentSettings()


def read_text() -> str:
    try:
        text = unicode_text(read_bytes(home.config_file(), MAX_CONFIG))
    except FileNotFoundError:
        return ""
    if "\ufffd" in text:  # a misread path would exclude nothing
        line = text.partition("\ufffd")[0].count("\n") + 1
        raise UserError(f"Line {line} of {home.config_file()} is not UTF-8.", hint="Save the file as UTF-8.")
    return text


def parse(text: str) -> Config:
    try:
        return msgspec.convert(tomllib.loads(text), Config)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise UserError(
            f"{home.config_file()} is not valid: {str(error).replace('`$.', '`')}.",
            hint="Correct that setting; `observerd config defaults` lists them all.",
        ) from error


def load() -> Config:
    return parse(read_text())


def expand(path: str) -> str:
    """The same whatever the current folder: a relative path starts at the home folder."""
    return path if path.startswith("*") else os.path.realpath(Path.home() / os.path.expanduser(path))


def _matches(folder: str, patterns: tuple[str, ...]) -> bool:
    if not patterns:
        return False
    places = [folder, *map(str, Path(folder).parents)]
    return any(
        place == pattern or fnmatch.fnmatchcase(place, pattern)
        for pattern in map(expand, patterns)
        for place in places
    )
