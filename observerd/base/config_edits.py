"""Changes the settings file, keeping the user's comments and order."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from observerd.base import config, home, locks
from observerd.base.files import write_atomically
from store.errors import UserError
from store.moves import renamed


def flatten(settings: config.Config) -> dict[str, Any]:
    """Every setting, by its dotted key."""
    return dict(_leaves(msgspec.to_builtins(settings), ""))


def _leaves(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{tomlkit.key(name).as_string()}.")
        else:
            yield prefix + tomlkit.key(name).as_string(), value


def spell(value: object) -> str:
    if value == {}:
        return "{}"
    return tomlkit.item(list(value) if isinstance(value, tuple) else value).as_string()


def check_key(key: str) -> None:
    defaults = flatten(config.Config())
    if key in defaults or any(value == {} and key.startswith(f"{name}.") for name, value in defaults.items()):
        return
    close = difflib.get_close_matches(key, defaults, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`observerd config defaults` lists them."
    raise UserError(f"There is no setting {key}; nothing was changed.", hint=hint)


def from_text(key: str, text: str) -> object:
    """The value that the user means by `text`: quotes are optional, and one item makes a list."""
    default = flatten(config.Config()).get(key)
    if isinstance(default, tuple) and not text.startswith("["):
        return [text] if text else []
    try:
        value = tomllib.loads(f"value = {text.lower() if isinstance(default, bool) else text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    return text if isinstance(default, str) and not isinstance(value, str) else value


def change(key: str, value: object | None) -> None:
    """Set `key`, or with None go back to its default. A result that is not valid is not written."""
    with locks.exclusive("config"):
        try:
            document = tomlkit.parse(config.read_text())
            *tables, name = _parts(key)
            table: Any = document
            for part in tables:
                table = table.setdefault(part, tomlkit.table())
            if value is None:
                table.pop(name, None)
            else:
                table[name] = value
        except (TOMLKitError, tomllib.TOMLDecodeError, AttributeError, TypeError) as error:
            message = f"{key} cannot be changed in {home.config_file()}: {error}."
            raise UserError(message, hint="Correct the file in an editor.") from error
        text = tomlkit.dumps(document)
        try:
            config.parse(text)
        except UserError as error:
            message = error.message.replace(" is not valid", " was not changed, as it would not be valid", 1)
            raise UserError(message, hint=error.hint) from error
        home.private_dir(home.config_file().parent)
        write_atomically(home.config_file(), text.encode())


def allow(root: str) -> None:
    settings = config.load().projects
    if not settings.allows(root):
        change("projects.allowed", [*settings.allowed, root])


def revoke(root: str) -> None:
    change("projects.allowed", [one for one in config.load().projects.allowed if config.expand(one) != root])


def extend_filters(old: str, new: str) -> None:
    """Include or exclude a moved folder as before. The old entries stay, since transcripts name that path."""
    settings = config.load().projects
    for key, entries in (("projects.include", settings.include), ("projects.exclude", settings.exclude)):
        paths = [config.expand(entry) for entry in entries]
        if lacking := [moved for path in paths if (moved := renamed(path, {old: new})) not in paths]:
            change(key, [*entries, *lacking])


def _parts(key: str) -> list[str]:
    parts, nested = [], tomllib.loads(f"{key} = 0")
    while isinstance(nested, dict):
        [(name, nested)] = nested.items()
        parts.append(name)
    return parts
