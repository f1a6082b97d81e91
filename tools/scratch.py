"""Throw-away repositories and daemons, for the demo, the fault run and the benchmark."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tools import installed
from tools.installed import ToolError

T = TypeVar("T")


class Repository:
    def __init__(self, home: Path, name: str) -> None:
        self.home, self.root = home, home / name
        self.root.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *args: str, stdin: str = "") -> str:
        identity = (
            "-c",
            "user.name=observerd",
            "-c",
            "user.email=observerd@example.invalid",
            "-c",
            "gc.auto=0",
        )
        env = installed.environment(self.home)
        done = subprocess.run(
            ["git", *identity, *args], cwd=self.root, env=env, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            raise ToolError(f"git {args[0]} failed in {self.root}: {done.stderr.strip()}")
        return done.stdout.strip()

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, files: Mapping[str, str], message: str) -> None:
        """Commit these files, and whatever is staged."""
        self.write(files)
        if files:
            self.git("add", "--pathspec-from-file=-", stdin="\n".join(files))
        self.git("commit", "--quiet", "--allow-empty", "--message", message)


def ask(home: Path, *arguments: str | Path) -> Any:
    """The JSON result of a command that must succeed."""
    done = installed.run([*arguments, "--format", "json"], home)
    if done.returncode:
        raise ToolError(f"observerd {arguments[0]} exited {done.returncode}: {done.stderr.strip()}")
    return json.loads(done.stdout)


def start(
    home: Path, *arguments: str | Path, extra_env: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start observerd in a process group of its own. Its output goes to `output.log` in `home`."""
    with (home / "output.log").open("ab") as output:
        return subprocess.Popen(
            [installed.command(), *arguments],
            cwd=home,
            env=installed.environment(home, extra_env),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


@contextmanager
def daemon(
    home: Path, *arguments: str | Path, extra_env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    process = start(home, "run", *arguments, extra_env=extra_env)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_for(condition: Callable[[], T], what: str, *, seconds: float = 120, every: float = 0.1) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise ToolError(f"Gave up waiting for {what} after {seconds:.0f} s.")
        time.sleep(every)
    return value


def wait_until_idle(home: Path, *, seconds: float = 120) -> None:
    def idle() -> bool:
        state = ask(home, "status")["daemon"]
        return bool(state["running"] and not state["jobs"])

    wait_for(idle, "the daemon to catch up", seconds=seconds, every=0.5)


def children(pid: int) -> list[int]:
    """The live processes that `pid` started."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True)
    pairs = (map(int, line.split()) for line in listing.stdout.splitlines())
    return [child for child, parent in pairs if parent == pid]
