"""A launchd agent."""

import os
import plistlib
from pathlib import Path

from observerd.daemon.service.manager import MARK

LABEL = "dev.observerd.daemon"
_STILL_LOADED = 5  # launchctl calls it "Input/output error"


def file() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"


def render(command: list[str], environment: dict[str, str]) -> str:
    # No StandardErrorPath: launchd never rotates it, and the daemon's own log holds the same lines.
    agent = {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        "WorkingDirectory": "/",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
        "ExitTimeOut": 30,
        "ProcessType": "Background",
        "Nice": 10,
        "LowPriorityIO": True,
        "Umask": 0o077,
    }
    return plistlib.dumps(agent, sort_keys=False).decode().replace("<plist", f"<!-- {MARK} -->\n<plist", 1)


def start_commands() -> list[list[str]]:
    domain = f"gui/{os.getuid()}"
    return [["launchctl", "enable", f"{domain}/{LABEL}"], ["launchctl", "bootstrap", domain, str(file())]]


def stop_commands() -> list[list[str]]:
    return [["launchctl", "bootout", f"gui/{os.getuid()}/{LABEL}"]]


def is_still_stopping(command: list[str], exit_code: int) -> bool:
    """`bootout` returns before the job is gone, where systemctl waits."""
    return command[:2] == ["launchctl", "bootstrap"] and exit_code == _STILL_LOADED
