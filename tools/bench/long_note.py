"""An audit after one line is added to a long note, against the first audit of that note."""

from functools import partial
from statistics import median

from tools import installed, scratch
from tools.bench import generated
from tools.bench.figure import Figure, seconds

CLAIMS = 3_000
RUNS = 3


def added_line() -> list[Figure]:
    first, added = map(median, zip(*(_run() for _ in range(RUNS)), strict=True))
    work = f"One line added to a note of {CLAIMS:,} claims, against its first audit"
    measured = f"{added:.3f} s against {first:.3f} s ({added / first:.1%})"
    return [Figure(work, measured, "under 20%", added < first / 5)]


def _run() -> tuple[float, float]:
    """The line goes in the middle, so half the claims move. Like most notes, this one is not plain ASCII."""
    top = "# Shop — notes\n\n" + generated.claims(range(CLAIMS // 2))
    bottom = generated.claims(range(CLAIMS // 2, CLAIMS))
    line = generated.claims(range(CLAIMS, CLAIMS + 1))
    with installed.throwaway_home() as home:
        repo = generated.build(home, CLAIMS + 1, {"CLAUDE.md": top + bottom})
        audit = partial(scratch.ask, home, "audit", repo.root)
        first = seconds(audit)
        (repo.root / "CLAUDE.md").write_text(top + line + bottom, encoding="utf-8")
        return first, seconds(audit)
