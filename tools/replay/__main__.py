"""`python -m tools.replay REPO`. Whether a result changed is asked of git here, not of observerd."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tools import installed
from tools.golden.clones import git
from tools.relay.folder import Folder
from tools.relay.server import serving
from tools.replay.stand_in import Probe, StandIn, answering

NOTES = ("CLAUDE.md", "AGENTS.md")
UNCHANGED = "changed no result"


@dataclass(frozen=True)
class Step:
    commit: str
    cause: str
    calls: int


def replay(source: Path, count: int, home: Path) -> Iterator[Step]:
    """The first audit, then one step for each commit on the first-parent line."""
    commits = git(source, "rev-list", "--first-parent", f"--max-count={count + 1}", "HEAD").split()[::-1]
    repo, folder = home / "repo", Folder(home / "relay")
    git(home, "clone", "--quiet", "--shared", "--no-checkout", str(source.absolute()), str(repo))
    git(repo, "remote", "remove", "origin")
    stand_in = StandIn(repo)
    with serving(folder) as relay, answering(folder.lane("replay"), stand_in):
        for before, commit in zip([None, *commits], commits, strict=False):
            git(repo, "checkout", "--quiet", "-B", "main", commit)
            cause = _cause(repo, before, commit, stand_in.cited) if before else "first audit"
            yield Step(commit, cause, _audit(repo, home, f"{relay.url}/replay"))


def _audit(repo: Path, home: Path, url: str) -> int:
    notes = [word for name in NOTES if (repo / name).is_file() for word in ("--note", name)]
    if not notes:
        raise installed.ToolError(f"A commit has no {' or '.join(NOTES)}. Replay fewer commits.")
    arguments = ["audit", *notes, "--backend", "anthropic", "--yes", "--fail-on", "never", "--format", "json"]
    done = installed.run(arguments, home, cwd=repo, extra_env=installed.model_environment(url))
    if done.returncode:
        raise installed.ToolError(f"observerd audit exited {done.returncode}: {done.stderr.strip()}")
    return int(json.loads(done.stdout).get("spend", {}).get("calls", 0))


def _cause(repo: Path, before: str, commit: str, cited: set[Probe]) -> str:
    changed = set(git(repo, "diff", "--name-only", "--no-renames", "-z", before, commit).split("\0"))
    if changed.intersection(NOTES):
        return "edited the note"
    patch = git(repo, "diff", "--unified=0", "--no-renames", before, commit)
    edited = "\n".join(re.findall(r"^[+-](?![+-]{2} ).*", patch, re.MULTILINE))
    hit = any(probe.subject in (changed if probe.tool == "read" else edited) for probe in cited)
    return "touched a probed line or file" if hit else UNCHANGED


def main(
    repo: Annotated[Path, typer.Argument(help="A clone with a CLAUDE.md or AGENTS.md. It is left as it is.")],
    commits: Annotated[int, typer.Option(min=1, help="How many commits, ending at HEAD.")] = 50,
) -> None:
    """Print the calls of each commit. Exits 1 if one that changed no probe result cost a call."""
    steps: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    with installed.errors_reported(), installed.throwaway_home() as home:
        for step in replay(repo, commits, home):
            print(f"{step.commit[:9]}  {step.calls:2} calls  {step.cause}", flush=True)
            steps[step.cause] += 1
            calls[step.cause] += step.calls
    print()
    for cause, count in steps.items():
        print(f"{cause}: {count} commits, {calls[cause]} calls")
    later = calls.total() - calls["first audit"]
    print(f"{later / max(1, steps.total() - 1):.2f} calls per commit after the first audit")
    raise typer.Exit(bool(calls[UNCHANGED]))


if __name__ == "__main__":
    typer.run(main)
