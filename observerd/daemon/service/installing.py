"""Installs and removes the service."""

import shlex
import subprocess
import sys
import time

from observerd.base.files import write_atomically
from observerd.base.program import own_command
from observerd.daemon.service import launchd, systemd
from observerd.daemon.service.manager import MARK, Manager, environment
from store.errors import UserError

MANAGERS: dict[str, Manager] = {"systemd": systemd, "launchd": launchd}
STOP_SECONDS = 45.0  # the daemon gets 30 to exit, and launchd takes some more to forget it


def manager_named(name: str | None) -> Manager:
    return MANAGERS[name or ("launchd" if sys.platform == "darwin" else "systemd")]


def definition(manager: Manager) -> str:
    return manager.render(own_command("run"), environment())


def install(manager: Manager, *, start: bool) -> None:
    text = definition(manager)
    if _is_installed(manager) and start:
        _run(manager.stop_commands())  # it may not be running
    manager.file().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(manager.file(), text.encode(), mode=0o644)
    if start and (failure := _run(manager.start_commands())):
        by_hand = " && ".join(map(shlex.join, manager.start_commands()))
        raise UserError(
            f"{manager.file()} was written, but the service did not start: {failure}",
            hint=f"In a login session, run: {by_hand}. Without a service manager, use `observerd run`.",
        )


def uninstall(manager: Manager) -> str | None:
    """Remove the definition and nothing else. Returns why the service could not be stopped, if so."""
    if not _is_installed(manager):
        return None
    failure = _run(manager.stop_commands())
    manager.file().unlink()
    return failure


def _is_installed(manager: Manager) -> bool:
    path = manager.file()
    if path.exists() and MARK.encode() not in path.read_bytes():
        raise UserError(
            f"{path} was not written by observerd; it was left as it is.",
            hint="Move it aside, or compare it with `observerd service print`.",
        )
    return path.exists()


def _run(commands: list[list[str]]) -> str | None:
    """Why the first command that failed did so."""
    for command in commands:
        try:
            done = _run_when_stopped(command)
        except FileNotFoundError:
            return f"{command[0]} was not found."
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        if done.returncode:
            return f"`{shlex.join(command)}` said: {done.stderr.strip() or f'exit code {done.returncode}'}"
    return None


def _run_when_stopped(command: list[str]) -> subprocess.CompletedProcess[str]:
    deadline = time.monotonic() + STOP_SECONDS
    while True:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        if not launchd.is_still_stopping(command, done.returncode) or time.monotonic() > deadline:
            return done
        time.sleep(0.25)
