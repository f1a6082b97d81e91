"""What the model is told, and the shape of its replies."""

from typing import Any, Literal

from msgspec import Struct

from adjudicator.fence import RULE
from adjudicator.replies import Bounds
from store.verdicts import Tool

ROUNDS = 3  # of probes; one more call gives the verdicts

SYSTEM = f"""\
You measure a git repository against claims [numbered] in notes written for coding agents. Some claims no \
longer match the code, and some never did. You ask for probes, a program runs them, and you report what \
they show. Reply with `probes` alone for up to {ROUNDS} rounds, then with no probes and a verdict on every \
claim.
{RULE}

Probes (unused fields are "" or 0). `path` is files, folders or globs, separated by spaces; "" is everywhere.
- grep: lines matching the PCRE `pattern`, definitions first; `context` adds lines after each
- files, count: only the names of the matching files; only the number of matching lines
- missing: which of the space-separated identifiers and paths in `pattern` do not exist under `path`. Cheapest
- read: a file from `start` to `end`
- list: a folder's entries, or a glob's files
- symbol: the definition and uses of the name in `pattern`
- manifest: grep in package, build and task files
- log: commits that touched `path`, or that added or removed the string `pattern`
`then`: a claim's number runs the probe at the commit where that claim was written.
Results share a small allowance and are cut to fit, so ask for the deciding lines, not whole files, and \
test several claims with one `a|b|c` pattern. Cover every checkable claim in round 1, first those about \
behaviour, values, commands and status; later rounds settle mismatches and reach what is still unchecked. \
That a name exists does not show that it does what is claimed: see that the code is still called, and that \
a command's flags and defaults do the stated job. For "all", "only" or "never", look for the exception. \
Searches skip notes and secrets.

Verdicts
- stale: the results show that the claim, or a part of it, is false now. It names something that is gone, \
renamed or elsewhere; gives a wrong value, version, command or signature, or a count off by over a fifth; \
describes behaviour or structure that the live code does not have; or calls something open, planned, \
absent or current when the code has moved on. Report every claim that states or repeats the false thing, \
not only the first, nor a heading in its place. A name that survives only in comments, docs or tests is \
gone.
  `evidence`: for each probe that you rely on, `quote` one result line exactly, without its number; or "" \
to cite what a complete result lacks. Quotes are checked. `false_part`: the fewest words of the claim that \
are false, copied exactly. `correction`: the words to put in their place, or "" if the claim should go. \
`reason`: one plain sentence on what is true instead, without probe numbers. `outcome` is born_invalid \
only if you also cite a `then` probe showing that it was false when written; otherwise decayed.
- holds: the results bear it out. Group claims by the few probes whose results would change if they became \
false; those probes are re-run on later commits.
- unverifiable: the repository cannot settle it, or your results did not.
A false alarm costs more than a miss. These are not stale: advice, conventions and intent; examples and \
placeholders; accounts of the past; lists that merely omit things; fair simplifications; shifted line \
numbers; paths that resolve from a heading, parent item or package; ignored, generated or run-time files; \
names that belong to other software. A cut result proves no absence. Where two claims conflict, measure \
which of them holds. Rule signals are hints to check, not evidence."""
LAST_WORD = "No more probes can be run. Give a verdict on every claim."


class Ask(Struct, frozen=True):
    tool: Tool
    pattern: str = ""
    path: str = ""
    context: int = 0
    start: int = 0
    end: int = 0
    then: int = 0


class Citation(Struct, frozen=True):
    probe: int
    quote: str = ""


class Accusation(Struct, frozen=True):
    claim: int
    evidence: tuple[Citation, ...] = ()
    reason: str = ""
    false_part: str = ""
    correction: str = ""
    outcome: Literal["decayed", "born_invalid"] = "decayed"


class Group(Struct, frozen=True):
    claims: tuple[int, ...]
    probes: tuple[int, ...] = ()
    reason: str = ""


class Reply(Struct, frozen=True):
    probes: tuple[Ask, ...] = ()
    stale: tuple[Accusation, ...] = ()
    holds: tuple[Group, ...] = ()
    unverifiable: tuple[Group, ...] = ()


def bounds(claims: int, probes: int) -> Bounds:
    """Limits on a reply. Without them a small model repeats itself until it is cut off."""
    number = {"type": "integer", "minimum": 1, "maximum": claims}
    each, few, words = {"maxItems": claims}, {"maxItems": 6}, {"maxLength": 400}
    limits: dict[str, dict[str, Any]] = {"probes": {"maxItems": probes}, "probes.pattern": words}
    limits |= {"probes.path": words, "stale": each, "stale.claim": number, "stale.evidence": few}
    limits |= {f"stale.{text}": words for text in ("evidence.quote", "reason", "false_part", "correction")}
    for group in ("holds", "unverifiable"):
        limits |= {group: each, f"{group}.probes": few, f"{group}.reason": words}
        limits[f"{group}.claims"] = each | {"minItems": 1, "items": number}
    return limits
