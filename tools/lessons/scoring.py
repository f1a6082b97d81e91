"""Counts graded findings against the labelled lessons."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.installed import ToolError
from tools.lessons.readable import Json

TARGET = 0.85


@dataclass(frozen=True)
class Score:
    must: int  # must-have lessons that no note states
    missed: list[Json]
    findings: int
    worth_keeping: int
    repeats: int

    @property
    def found(self) -> int:
        return self.must - len(self.missed)

    @property
    def meets_targets(self) -> bool:
        finds_enough = self.found >= TARGET * self.must
        keeps_little_else = self.worth_keeping >= TARGET * self.findings
        return finds_enough and keeps_little_else and not self.repeats

    def __str__(self) -> str:
        return (
            f"{_share(self.found, self.must)} must-have lessons found; "
            f"{_share(self.worth_keeping, self.findings)} findings worth keeping; {self.repeats} repeats"
        )


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"


def score(lessons: Sequence[Json], findings: Sequence[Json]) -> Score:
    """A lesson is found if a finding that is worth keeping states it."""
    projects = {lesson["id"]: lesson["project"] for lesson in lessons}
    for finding in findings:
        if not {"worth_keeping", "states", "repeats"} <= finding.keys():
            raise ToolError(f"Finding {finding['id']} is not graded. See golden_set/lessons/grading.md.")
        if any(projects.get(lesson) != finding["project"] for lesson in finding["states"]):
            raise ToolError(f"Finding {finding['id']} names a lesson of another half or project.")
    kept = [finding for finding in findings if finding["worth_keeping"]]
    stated = {lesson for finding in kept for lesson in finding["states"]}
    must = [lesson for lesson in lessons if lesson["worth"] == "must" and not lesson["noted"]]
    missed = [lesson for lesson in must if lesson["id"] not in stated]
    return Score(len(must), missed, len(findings), len(kept), sum(bool(f["repeats"]) for f in findings))
