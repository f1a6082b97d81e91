"""Build the scripted histories of the golden set into real repositories with labelled notes."""

import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from tools.golden.cases import Case, Label, Truth, select
from tools.golden.clones import git
from tools.installed import ToolError

FIRST_COMMIT = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Commit(msgspec.Struct, forbid_unknown_fields=True):
    message: str
    move: dict[str, str] = {}
    delete: list[str] = []
    replace: list[tuple[str, str, str]] = []
    write: dict[str, str] = {}


class Claim(msgspec.Struct, forbid_unknown_fields=True):
    """`at` is text that stands on exactly one line of the notes; it spares authors counting lines."""

    at: str
    label: Truth
    kind: str
    why: str = ""
    trap: str | None = None


class Script(msgspec.Struct, forbid_unknown_fields=True):
    notes: tuple[str, ...]
    claims: list[Claim]
    commit: list[Commit]


def build_cases(scripts: Path, clones: Path, wanted: Sequence[str] = ()) -> list[Case]:
    cases = []
    for path in select(scripts, "*.toml", wanted):
        try:
            script = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Script)
            cases.append(_build(script, clones / path.stem))
        except (ValueError, OSError, ToolError, msgspec.ValidationError) as error:
            raise ToolError(f"{path} cannot be built: {error}. See golden_set/README.md.") from error
    return cases


def _build(script: Script, repo: Path) -> Case:
    """Authors and dates are fixed, so a script always gives the same commits and runs can be compared."""
    repo.mkdir(parents=True)
    git(repo, "init", "--initial-branch=main")
    for week, commit in enumerate(script.commit):
        _apply(commit, repo)
        date = (FIRST_COMMIT + timedelta(weeks=week)).isoformat()
        fields = {"NAME": "Dev", "EMAIL": "dev@example.com", "DATE": date}
        identity = {
            f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in fields.items()
        }
        git(repo, "add", "--all")
        git(repo, "commit", "--message", commit.message, extra_env=identity)
    labels = tuple(_label(claim, script.notes, repo) for claim in script.claims)
    return Case(pin=git(repo, "rev-parse", "HEAD"), files=script.notes, name=repo.name, labels=labels)


def _apply(commit: Commit, repo: Path) -> None:
    for old, new in commit.move.items():
        (repo / new).parent.mkdir(parents=True, exist_ok=True)
        git(repo, "mv", "--", old, new)
    for name in commit.delete:
        git(repo, "rm", "-r", "--", name)
    for name, old, new in commit.replace:
        text = (repo / name).read_text(encoding="utf-8")
        if old not in text:
            raise ToolError(f"{name} does not contain {old!r}")
        (repo / name).write_text(text.replace(old, new), encoding="utf-8")
    for name, text in commit.write.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text, encoding="utf-8")


def _label(claim: Claim, notes: Sequence[str], repo: Path) -> Label:
    places = [
        (note, number)
        for note in notes
        for number, line in enumerate((repo / note).read_text(encoding="utf-8").split("\n"), 1)
        if claim.at in line
    ]
    if len(places) != 1:
        raise ToolError(f"{claim.at!r} is on {len(places)} lines of the notes, not one")
    [(note, line)] = places
    return Label(note, line, line, claim.label, claim.kind, claim.at, claim.why, claim.trap)
