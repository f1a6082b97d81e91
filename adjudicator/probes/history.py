"""The commits that touched a path, or that added or removed a string."""

import re

from msgspec.structs import replace

from adjudicator.probes import paths
from adjudicator.probes.result import SECONDS, Line, ProbeError, Result, clip
from signals.git.command import GitError, git, text
from signals.git.snapshot import Snapshot
from signals.secrets import redact
from store.verdicts import Probe

MAX_COMMITS = 6


def log(repo: Snapshot, string: str, selection: paths.Selection) -> Result:
    words = [
        f"--max-count={MAX_COMMITS + 1}",
        "--format=%x01%H %as %s",
        "--name-status",
        "--no-renames",
        "-z",
    ]
    words += [f"-S{string}"] if string else []
    output = git(repo.root, "log", *words, repo.commit, "--", *selection.pathspecs, timeout=SECONDS)
    commits = text(output).split("\x01")[1:]
    lines = []
    for commit in commits[:MAX_COMMITS]:
        title, *fields = commit.split("\0")
        statuses = {path: status.strip() for status, path in zip(fields[::2], fields[1::2], strict=False)}
        # That a string is in a secret file is itself a secret.
        touched = [path for path in selection.of(statuses) if not (string and paths.is_secret(path))]
        if touched:
            sha, _, rest = title.partition(" ")
            changes = ", ".join(f"{statuses[path]} {path}" for path in touched[:3])
            lines.append(Line(touched[0], None, f"{sha[:9]} {clip(redact(rest))[:80]} [{changes}]\n"))
    partial = repo.shallow or len(commits) > MAX_COMMITS
    aside = "older commits were not searched" if partial else ""
    return Result(tuple(lines), remark="" if lines else "no commit", aside=aside, more=int(partial))


def follow(repo: Snapshot, probe: Probe, since: str) -> Probe:
    """A `read` of some lines at the commit `since`, moved to where they, or what replaced them, are now."""
    if probe.tool != "read" or not probe.end:
        return probe
    try:
        options = ("--unified=0", "--inter-hunk-context=0", "--no-color", since, repo.commit)
        patch = text(git(repo.root, "diff", *options, "--", paths.inside(probe.path), timeout=SECONDS))
    except (GitError, ProbeError):
        return probe
    start, end = probe.start, probe.end
    for hunk in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", patch):
        first, removed, added = (int(figure or 1) for figure in hunk)
        last = first + max(removed - 1, 0)  # a pure addition comes after the line `first`
        if last < probe.start:
            start += added - removed
        elif first < probe.start:
            start -= probe.start - first
        if first <= probe.end:
            end += added - removed + max(0, last - probe.end)
    return replace(probe, start=start, end=max(start, end))
