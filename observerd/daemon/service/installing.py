"""Installs and removes the service."""

import re
import shlex
import subprocess
import sys
import time

from observerd.base import home
from observerd.base.files import write_atomically
from observerd.base.output import complain
from observerd.base.program import own_command
from observerd.daemon.service import launchd, systemd
from observerd.daemon.service.manager import MARK, Manager, environment
from store.errors import UserError
from store.ids import digest

MANAGERS: dict[str, Manager] = {"systemd": systemd, "launchd": launchd}
STOP_SECONDS = 45.0  # the daemon gets 30 to exit, and launchd takes some more to forget it
_CHECKSUM = re.compile(rb", checksum ([0-9a-f]{16})")


def manager_named(name: str | None) -> Manager:
    return MANAGERS[name or ("launchd" if sys.platform == "darwin" else "systemd")]


def definition(manager: Manager) -> str:
    """Its first comment holds a checksum of the rest, which shows whether the user has edited it."""
    text = manager.render(own_command("run"), environment())
    return text.replace(MARK, f"{MARK}, checksum {digest(text)}", 1)


def install(manager: Manager, *, start: bool) -> None:
    text = definition(manager)
    if (old := _installed(manager)) is not None:
        if _CHECKSUM.search(old) and not _is_as_written(old):
            raise UserError(
                f"{manager.file()} has been edited since observerd wrote it; it was left as it is.",
                hint="Compare it with `observerd service print`. To replace it, first run "
                "`observerd service uninstall`, which keeps a copy.",
            )
        _keep_edits(manager, old)
        if start:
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
    if (old := _installed(manager)) is None:
        return None
    _keep_edits(manager, old)
    failure = _run(manager.stop_commands())
    manager.file().unlink()
    return failure


def _installed(manager: Manager) -> bytes | None:
    """The content of the service's file, if there is one."""
    path = manager.file()
    if not path.exists():
        return None
    content = path.read_bytes()
    if MARK.encode() not in content:
        raise UserError(
            f"{path} was not written by observerd; it was left as it is.",
            hint="Move it aside, or compare it with `observerd service print`.",
        )
    return content


def _is_as_written(content: bytes) -> bool:
    stated = _CHECKSUM.search(content)
    return stated is not None and stated[1].decode() == digest(content.replace(stated[0], b"", 1))


def _keep_edits(manager: Manager, content: bytes) -> None:
    """Copy a file that was edited, or may have been: release 0.1.0 wrote no checksum."""
    if _is_as_written(content):
        return
    copy = home.private_dir(home.data_dir()) / f"{manager.file().name}.{digest(content, length=8)}.bak"
    write_atomically(copy, content)
    message = f"{manager.file()} may have held edits of yours, so it was copied to {copy}."
    complain("warning", message, "Compare that with `observerd service print`.")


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
