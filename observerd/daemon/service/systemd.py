"""A systemd user unit."""

import os
from pathlib import Path

from observerd.daemon.service.manager import MARK

NAME = "observerd.service"

# The hardening is what a user unit can have. Options that need a mount namespace (ProtectSystem,
# PrivateTmp) fail where unprivileged user namespaces are off, and would hide projects from the daemon.
_UNIT = """\
# {mark}
[Unit]
Description=observerd: checks coding agents' notes against the code
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={command}
WorkingDirectory=/
{environment}
WatchdogSec=120
Restart=on-failure
RestartSec=30
KillMode=mixed
TimeoutStopSec=30

Nice=10
CPUSchedulingPolicy=batch
IOSchedulingClass=best-effort
IOSchedulingPriority=7

UMask=0077
NoNewPrivileges=yes
LockPersonality=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
SystemCallArchitectures=native

[Install]
WantedBy=default.target
"""


def file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user", NAME)


def render(command: list[str], environment: dict[str, str]) -> str:
    program, *arguments = command
    return _UNIT.format(
        mark=MARK,
        command=" ".join([_quote(program), *(_quote(word.replace("$", "$$")) for word in arguments)]),
        environment="\n".join(
            f"Environment={_quote(f'{name}={value}')}" for name, value in environment.items()
        ),
    )


def start_commands() -> list[list[str]]:
    return [_systemctl("daemon-reload"), _systemctl("enable", NAME), _systemctl("restart", NAME)]


def stop_commands() -> list[list[str]]:
    return [_systemctl("disable", "--now", NAME)]


def _systemctl(*words: str) -> list[str]:
    return ["systemctl", "--user", *words]


def _quote(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"' if escaped != word or " " in word or "'" in word else word
