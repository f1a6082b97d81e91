"""Checkouts of the cases, from which no commit later than the pin can be reached."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from tools.golden.cases import Case
from tools.installed import ToolError, environment, throwaway_home


def git(repo: Path, *arguments: str, extra_env: Mapping[str, str] | None = None) -> str:
    """Run git without the user's configuration, so that hooks, filters and line-end settings play no part."""
    with throwaway_home() as home:
        done = subprocess.run(
            ["git", "-C", repo, *arguments],
            env=environment(home, {"GIT_TERMINAL_PROMPT": "0", **(extra_env or {})}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        raise ToolError(f"git {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout.strip()


def clone_all(cases: Iterable[Case], folder: Path, source: str, *, shared: bool = False) -> bool:
    """Clone what is missing and check the rest. False if any failed."""
    complete = True
    for case in cases:
        try:
            if not (folder / case.name).exists():
                clone(case, folder, source, shared=shared)
            require_pinned(case, folder / case.name)
            print(f"{case.name}: at {case.pin[:10]}")
        except ToolError as error:
            print(f"FAILED {case.name}: {error}")
            complete = False
    return complete


def clone(case: Case, folder: Path, source: str, *, shared: bool = False) -> None:
    """Fetch the pin and its history into `folder/<case>`. The folder appears only when it is complete.

    With `shared`, the source is a repository on this machine, whose objects are used where they lie.
    """
    folder.mkdir(parents=True, exist_ok=True)
    url = source.replace("{repo}", case.repo).replace("{case}", case.name)
    proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    with tempfile.TemporaryDirectory(dir=folder, prefix=".cloning-") as scratch:
        repo = Path(scratch, case.name)
        repo.mkdir()
        git(repo, "init", "--initial-branch=main")
        if shared:
            objects = git(Path(url), "rev-parse", "--path-format=absolute", "--git-path", "objects")
            (repo / ".git/objects/info/alternates").write_text(f"{objects}\n", encoding="utf-8")
        git(repo, "fetch", "--no-tags", "--no-write-fetch-head", "--", url, case.pin, extra_env=proxies)
        git(repo, "checkout", "-B", "main", case.pin)
        repo.rename(folder / case.name)


def require_pinned(case: Case, repo: Path) -> None:
    """Refuse a checkout that the labels do not describe, or that shows a checker the future."""
    remedy = "Make a fresh one with the `clone` command."
    if not (repo / ".git").exists():
        raise ToolError(f"{repo} is not a clone. {remedy}")
    if git(repo, "rev-parse", "HEAD") != case.pin:
        raise ToolError(f"{repo} is not at {case.pin[:10]}. {remedy}")
    if git(repo, "rev-list", "--max-count=1", "--all", "--not", case.pin):
        raise ToolError(f"{repo} has refs that lead past the pin. {remedy}")
    if changed := git(repo, "diff", "--name-only", "HEAD", "--", *case.files):
        raise ToolError(f"{repo} has edited notes ({', '.join(changed.splitlines())}). {remedy}")
