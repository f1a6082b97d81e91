"""Other checkers, each reduced to its findings that a note is wrong about the repository."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.golden.cases import Case
from tools.golden.runs import Alert, Output
from tools.installed import ToolError, environment, throwaway_home

# Peers are other people's programs: where the system can, they get no network.
OFFLINE = ["unshare", "--map-root-user", "--net"] if sys.platform == "linux" else []


@dataclass(frozen=True)
class Job:
    """One peer at work on one case. `prefix` holds a virtual environment `py` and an npm prefix `node`."""

    prefix: Path
    repo: Path
    notes: Sequence[str]
    home: Path

    def program(self, name: str) -> Path:
        for folder in ("py/bin", "node/node_modules/.bin"):
            if (path := self.prefix / folder / name).exists():
                return path
        raise ToolError(f"{name} is not installed under {self.prefix}. See docs/measuring.md.")

    def file(self, name: str, text: str) -> Path:
        (self.home / name).write_text(text, encoding="utf-8")
        return self.home / name

    def report(self, name: str, *arguments: str | Path) -> Any:
        """The JSON that the program prints, or None if it succeeds in silence."""
        printed = self.home / "stdout"  # Node may exit before a pipe has taken all its output.
        with printed.open("wb") as sink:
            done = subprocess.run(
                [*OFFLINE, self.program(name), *arguments],
                cwd=self.repo,
                env=environment(self.home, {"DO_NOT_TRACK": "1", "GIT_OPTIONAL_LOCKS": "0"}),
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.PIPE,
                timeout=300,
            )
        text = printed.read_bytes().strip()
        if done.returncode not in ((0, 1) if text else (0,)):
            raise ToolError(f"{name} exited {done.returncode}: {done.stderr.decode(errors='replace')[-800:]}")
        return json.loads(text) if text else None


def ctxlint(job: Job) -> Iterator[Alert]:
    config = job.file("config.json", json.dumps({"contextFiles": job.notes}))
    checks = ("paths", "commands", "contradictions")
    report = job.report(
        "ctxlint", job.repo, "--config", config, "--format=json", "--checks", ",".join(checks)
    )
    for note in report["files"]:
        for issue in note["issues"]:
            places = [(note["path"], issue["line"])]
            if issue["check"] == "contradictions":  # Reported on the project; the text names the lines.
                places = re.findall(r"(\S+):(\d+) says", issue.get("detail", "")) or places
            elif issue["check"] not in checks or issue["severity"] == "info":
                continue
            yield from (Alert(file, int(line), issue["ruleId"], issue["message"]) for file, line in places)


def agentslint(job: Job) -> Iterator[Alert]:
    about_the_repository = re.compile(
        r"path-exists|document-anchor|creation-parent|npm-script|dbt-selector|tool-declared|template-prefix"
        r"|(link|make|python|pytest|go)-target|(glob|template)-match"
    )
    config = job.file("config.toml", f"files = {json.dumps(job.notes)}\n")
    for found in job.report("agentslint", "check", job.repo, "--config", config, "--format=json")[
        "diagnostics"
    ]:
        if found["severity"] == "error" and about_the_repository.fullmatch(found["rule"]):
            yield Alert(found["file"], found["line"], found["rule"], found["message"])


def agents_md_lint(job: Job) -> Iterator[Alert]:
    for note in job.notes:
        report = job.report("agents-md-lint", "check", "--json", note)
        for checked in report["reports"] if report else []:
            for found in checked["findings"]:
                if "on PATH" not in found["reason"]:  # That is a fact about the machine.
                    message = f"{found['reason']}: {found['value']}"
                    yield Alert(checked["file"], found["line"], found["kind"], message)


def helicon(job: Job) -> Iterator[Alert]:
    """Its command cannot be given notes and may run what they say, so call its static checks instead."""
    for check in ("pointers", "commands", "versions"):
        script = (
            f"import json, sys, helicon.{check} as module\n"
            f"json.dump(module.check_{check}(sys.argv[1], sys.argv[2:]), sys.stdout, default=str)"
        )
        for found in job.report("python", "-I", "-c", script, job.repo, *job.notes).get("receipts", []):
            if check != "versions" or found.get("verdict") == "CONTRADICTED":
                file, line, message = re.split(r":(\d+)\b", found["receipt"], maxsplit=1)
                yield Alert(file, int(line), check, message.strip())


def agnix(job: Job) -> Iterator[Alert]:
    about_the_repository = re.compile(r"CC-MEM-00[14]|REF-00[12]|XP-00[45]")
    for found in job.report("agnix", "--format=json", *job.notes)["diagnostics"]:
        if about_the_repository.fullmatch(found["rule"]):
            yield Alert(found["file"], found["line"], found["rule"], found["message"])


ADAPTERS: dict[str, Callable[[Job], Iterator[Alert]]] = {
    "ctxlint": ctxlint,
    "agentslint": agentslint,
    "agents-md-lint": agents_md_lint,
    "helicon": helicon,
    "agnix": agnix,
}


@dataclass(frozen=True)
class Peer:
    name: str
    prefix: Path

    def __post_init__(self) -> None:
        if self.name not in ADAPTERS:
            raise ToolError(f"There is no peer {self.name!r}. Choose from: {', '.join(ADAPTERS)}.")

    def __call__(self, case: Case, repo: Path) -> Output:
        with throwaway_home() as home:
            try:
                return Output(list(ADAPTERS[self.name](Job(self.prefix.absolute(), repo, case.files, home))))
            except (LookupError, TypeError, ValueError) as error:
                raise ToolError(f"{self.name} printed a report of an unknown form: {error!r}") from error
