"""A throw-away home with real repositories, in which tests run the real command."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

OBSERVERD = str(Path(sys.executable).with_name("observerd"))
# Without the last, each commit starts one more process.
_SETTINGS = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "maintenance.auto=false")


def wait_for(condition, what="the condition", seconds=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return value


class Repo:
    def __init__(self, world, root):
        self.world, self.root = world, root

    def git(self, *args):
        stamp = f"{self.world.tick()} +0000"
        env = self.world.env | {"GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp}
        done = subprocess.run(
            ["git", *_SETTINGS, *args], cwd=self.root, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write text or bytes by relative path; None removes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def rename(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
        return self.commit(message=f"Move {old}")

    @property
    def claude_dir(self):
        """Where Claude Code keeps this repository's transcripts."""
        slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(self.root))
        return self.world.home / ".claude" / "projects" / slug

    def remember(self, files):
        """Write auto-memory files, dated like a commit made now, and return their folder."""
        folder = self.claude_dir / "memory"
        Repo(self.world, folder).write(files)
        now = self.world.tick()
        for name in (name for name, content in files.items() if content is not None):
            os.utime(folder / name, (now, now))
        return folder

    def run(self, *args, **options):
        return self.world.run(*args, cwd=self.root, **options)

    def json(self, *args, **options):
        return self.world.json(*args, cwd=self.root, **options)

    def alerts(self, *args, level=None):
        found = self.json("audit", "--fail-on", "never", *args)["alerts"]
        return [alert for alert in found if level in (None, alert["level"])]


class World:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.home.mkdir()
        self.state = self.home / "observerd"
        self.env = {
            "HOME": str(self.home),
            "OBSERVERD_HOME": str(self.state),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
        }
        self._clock = int(time.time()) - 7 * 86_400
        self._processes = []

    def tick(self):
        """A time, a minute after the last one, so that history has a clear order."""
        self._clock += 60
        return self._clock

    def repo(self, files=None, name="shop"):
        repo = Repo(self, self.root / name)
        repo.root.mkdir(parents=True)
        repo.git("init", "-q", "-b", "main")
        if files is not None:
            repo.commit(files, "Start")
        return repo

    def configure(self, toml):
        self.state.mkdir(mode=0o700, exist_ok=True)
        (self.state / "config.toml").write_text(toml)

    def run(self, *args, cwd=None, code=0, stdin="", env=None):
        """Run the command to its end. `code` is the expected exit code, or None for any."""
        done = subprocess.run(
            [OBSERVERD, *map(str, args)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )
        return self.checked(done, code)

    def checked(self, done, code):
        assert "Traceback" not in done.stderr, done.stderr
        assert "met a bug" not in done.stderr, done.stderr + self._crash()
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--format", "json", **options).stdout)

    def start(self, *args, cwd=None, env=None):
        """Start the command in the background. Its output goes to the file `process.log`."""
        log = self.root / f"process-{len(self._processes)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [OBSERVERD, *map(str, args)],
                cwd=cwd or self.home,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self._processes.append(process)
        return process

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.state / "store.db", timeout=30)) as db, db:
            return db.execute(query, values).fetchall()

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def _crash(self):
        path = self.state / "logs" / "last-crash.txt"
        return path.read_text() if path.exists() else ""
