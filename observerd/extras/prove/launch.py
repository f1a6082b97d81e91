"""Decides which program speaks for the store, and refuses a run that would leave the machine unasked."""

import json
import os
import shlex
import sys
from pathlib import Path

from observerd.extras.prove import protocol
from observerd.extras.prove.adapters.registry import ADAPTERS, Entry
from observerd.extras.prove.connection import Program
from observerd.extras.prove.network import require_loopback
from observerd.extras.prove.scenarios.shape import AdapterChoice
from store.errors import UserError


def program(choice: AdapterChoice, command: str | None, scratch: Path, *, allow_network: bool) -> Program:
    """Only `command`, which the user typed, can name a program: a scenario is data."""
    argv = _split(command) if command is not None else _built_in(choice)
    env = dict(os.environ)
    if not allow_network:
        require_loopback(addresses(choice, built_in=command is None))
        # A proxy on loopback would carry requests anywhere.
        env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
        env["no_proxy"] = "*"
    env |= {
        protocol.NAME_VARIABLE: choice.name,
        protocol.MODE_VARIABLE: choice.mode,
        protocol.CONFIG_VARIABLE: json.dumps(choice.config),
        protocol.NETWORK_VARIABLE: "1" if allow_network else "0",
        protocol.SCRATCH_VARIABLE: str(scratch),
    }
    return Program(argv, env, built_in=command is None)


def addresses(choice: AdapterChoice, *, built_in: bool) -> dict[str, str]:
    found = {
        f"spec.adapter.config.{key}": value
        for key, value in choice.config.items()
        if "://" in value or key in ("base_url", "host")
    }
    if (entry := ADAPTERS.get(choice.name)) and "base_url" not in choice.config:
        if given := os.environ.get(entry.url_variable):
            found[entry.url_variable] = given
        elif built_in and (usual := entry.base_url(choice)):
            found[f"The adapter `{choice.name}`"] = usual
    return found


def _split(command: str) -> list[str]:
    try:
        argv = shlex.split(command)
    except ValueError:
        argv = []
    if not argv:
        raise UserError(
            "--adapter-command is empty, or has an unclosed quote.",
            hint='Give a program and its arguments, as in "python3 my_adapter.py".',
        )
    return argv


def _built_in(choice: AdapterChoice) -> list[str]:
    entry = ADAPTERS.get(choice.name)
    if entry is None:
        raise UserError(
            f"spec.adapter.name: `{choice.name}` is not built in.",
            hint=f"Use one of {', '.join(ADAPTERS)}, or name its program with --adapter-command.",
        )
    _check_settings(entry, choice)
    if entry.needs_client(choice) and not entry.installed:
        raise UserError(
            f"The adapter `{choice.name}` needs the Python package {entry.package}.",
            hint=f"Install observerd with its `{choice.name}` extra, or add that package beside it.",
        )
    return [sys.executable, "-P", "-m", "observerd.extras.prove.adapters"]


def _check_settings(entry: Entry, choice: AdapterChoice) -> None:
    # An adapter that runs in one way has no use for a mode, which other runners' scenarios still give.
    if len(entry.modes) > 1 and choice.mode not in ("default", *entry.modes):
        raise UserError(
            f"spec.adapter.mode: `{choice.name}` has no mode `{choice.mode}`.",
            hint=f"Use {' or '.join(entry.modes)}.",
        )
    for key in choice.config:
        if key not in entry.settings:
            raise UserError(
                f"spec.adapter.config.{key}: `{choice.name}` has no such setting.",
                hint=f"It takes {', '.join(entry.settings) or 'none'}.",
            )
