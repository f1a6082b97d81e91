"""Faults of a clone that keep claims from being checked, as opposed to claims that are merely unknown.

A claim that met one watches its key. So a repeated audit still knows of it, and can try again.
"""

from msgspec import Struct

from store.records import Problem


class Gap(Struct, frozen=True):
    key: str
    cause: str
    remedy: str

    def problem(self, root: str, claims: int, detail: str = "") -> Problem:
        counted = "1 claim" if claims == 1 else f"{claims:,} claims"
        return Problem(root, f"{root}: {counted} could not be checked: {self.cause}.{detail}", self.remedy)


SHALLOW = Gap(
    "gap:shallow",
    "this is a shallow clone, which lacks older commits",
    "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`.",
)
PARTIAL = Gap(
    "gap:partial",
    "this is a partial clone, which lacks old files or folders",
    "Run `git fetch --refetch --no-filter`, or clone without --filter.",
)
DAMAGED = Gap(
    "gap:damaged",
    "git cannot read some objects of this repository",
    "Find them with `git fsck`, and restore them or clone again.",
)
GIT_FAILED = Gap(
    "gap:git-failed",
    "a git command failed",
    "Check the repository with `git status` and `git fsck`. If git was too slow, run `git gc`.",
)
GAPS = (SHALLOW, PARTIAL, DAMAGED, GIT_FAILED)
# These can be mended without a trace that an audit would notice. Deepening a clone leaves one.
RETRIED = frozenset(gap.key for gap in GAPS if gap != SHALLOW)
