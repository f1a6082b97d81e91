"""Find the installed `observerd` command and run it away from the user's own files and keys."""

import ipaddress
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit


class ToolError(Exception):
    """An expected failure of a tool. The message gives the cause and the remedy."""


@contextmanager
def errors_reported() -> Iterator[None]:
    """Turn an expected failure into one line and exit status 2."""
    try:
        yield
    except (ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def printable(text: str) -> str:
    """Show control characters as escapes, so that a note cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def command() -> Path:
    """The program that `OBSERVERD_COMMAND` names, else the one beside this Python, else the one on PATH."""
    if chosen := os.environ.get("OBSERVERD_COMMAND"):
        found = shutil.which(chosen)
    else:
        found = shutil.which("observerd", path=Path(sys.executable).parent) or shutil.which("observerd")
    if found is None:
        raise ToolError(
            f"{chosen or 'observerd'} is not installed. Run `make setup` or set OBSERVERD_COMMAND."
        )
    return Path(found).absolute()


@contextmanager
def throwaway_home() -> Iterator[Path]:
    """An empty home folder that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="observerd-home-") as folder:
        yield Path(folder).resolve()


def environment(home: Path, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """A whole environment in which only PATH is inherited: no key, agent folder or git setting."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "OBSERVERD_HOME": str(home / "observerd"),
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        **(extra or {}),
    }


def model_environment(base_url: str) -> dict[str, str]:
    """The variables that point the anthropic back end at a server on this machine."""
    if not _is_loopback(base_url):
        raise ToolError(f"{base_url} is not a loopback address. Use one like http://127.0.0.1:8787.")
    return {"ANTHROPIC_BASE_URL": base_url, "ANTHROPIC_API_KEY": "no-key-needed"}


def _is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def run(
    arguments: Sequence[str | Path],
    home: Path,
    *,
    cwd: Path | None = None,
    extra_env: Mapping[str, str] | None = None,
    timeout: float | None = 600,
) -> subprocess.CompletedProcess[str]:
    """Run `observerd ARGUMENTS` in `home` and capture its output. The caller reads the exit status."""
    return subprocess.run(
        [command(), *arguments],
        cwd=cwd or home,
        env=environment(home, extra_env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
