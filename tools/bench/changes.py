"""`audit --staged` on a known project, against agentslint. The staged change is each case's last commit."""

from functools import partial
from pathlib import Path
from statistics import median

from tools import installed, scratch
from tools.bench.commands import RUNS, ratio
from tools.bench.figure import Figure, seconds
from tools.golden.cases import GOLDEN_SET, Case, load_cases
from tools.golden.clones import git
from tools.golden.peers import Peer


def staged(clones: Path, peers: Path) -> list[Figure]:
    cases = [_case(case, clones.absolute() / case.name, peers) for case in load_cases(GOLDEN_SET / "cases")]
    ours, theirs = map(median, zip(*cases, strict=True))
    return [ratio("`audit --staged` on a known project", ours, theirs, "agentslint", 1)]


def _case(case: Case, clone: Path, peers: Path) -> tuple[float, ...]:
    with installed.throwaway_home() as home:
        repo = home / case.name
        git(home, "clone", "--quiet", "--shared", "--no-checkout", str(clone), str(repo))
        git(repo, "checkout", "--quiet", "-B", "main", f"{case.pin}^")
        audit = [
            "audit",
            str(repo),
            *(f"--note={repo / name}" for name in case.files if (repo / name).exists()),
        ]
        installed.run(audit, home)
        git(repo, "read-tree", "-u", "--reset", case.pin)
        check = partial(scratch.ask, home, *audit, "--staged", "--fail-on=never")
        runs = [
            (seconds(check), seconds(partial(Peer("agentslint", peers), case, repo))) for _ in range(RUNS)
        ]
    return tuple(map(median, zip(*runs, strict=True)))
