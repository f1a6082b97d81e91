"""What the model is told, and the shape of its replies."""

from msgspec import Struct

from adjudicator.fence import RULE
from adjudicator.replies import Bounds
from store.verdicts import Tool

ROUNDS = 2  # of probes; one more call gives the verdicts

SYSTEM = f"""\
You check [numbered] claims in notes for coding agents against a git repository. Reply with `probes` alone \
for up to {ROUNDS} rounds, then with no probes and a verdict on every claim.
{RULE}

Probes. `path`: files, folders or globs, space-separated; "" is everywhere.
- grep: lines matching the PCRE `pattern`; `lines` "6" adds context
- files, count: grep for just the files, or the number of lines
- missing: which space-separated names and paths in `pattern` exist nowhere. Cheapest
- read: `lines` "10-40" of a file
- list: a folder or glob
- symbol: a name's definition and uses
- manifest: grep in package and build files
- log: commits that touched `path`, or added or removed `pattern`
Room for results is tight: ask for the deciding lines, and test many claims with one short `a|b|c` pattern. \
Spend it where rot is likely: behaviour, values, commands, status, known issues, and beside claims that \
proved false. Once any has, use the last round on facts that no result has touched. A name that exists may \
not do what is claimed: see that it is still called, and that a command's flags do the job. Searches skip \
notes. In results, … is the probe's folder.

Verdicts
- stale: results show that any part is false now: a name is gone (or left only in comments, docs or tests), \
renamed or elsewhere; a value, version, command, signature or exact count is wrong; the live code does not \
behave so; or it is called open, planned, absent or current and the code has moved on. List every claim that \
states, repeats or depends on the false thing. `evidence`: one or two probes, each with a `quote` of a few \
exact words from one result line, or "" for what a result lacks. `false_part`: the fewest false words, \
copied exactly. `correction`: words to put in their place, or "" if no short ones make it true. `reason`: \
what is true, in a dozen words.
- holds: group claims by the probes whose results would change if they became false. To overrule a rule \
signal, probe its name and give a `reason`; else that is "".
- unverifiable: states no fact that a repository could settle.
- unchecked: states one that your results did not settle.
A false alarm costs more than a miss. Not stale: advice, examples, placeholders, history, lists that merely \
omit, overviews with a side case, rough counts, file sizes, line numbers, paths that resolve from a heading \
or package, ignored or generated files, other software's names. A dated snapshot is history, except for what \
it leaves open or calls current. A convention that some code breaks is advice, but "all" or "only" about \
named code is a fact. A command that works only in a sub-folder is stale unless the note points there. A CUT \
result proves no absence. Rule signals are leads, not evidence."""
LAST_WORD = "No more probes. Give a verdict on every claim."


class Ask(Struct, frozen=True):
    tool: Tool
    pattern: str = ""
    path: str = ""
    lines: str = ""


class Citation(Struct, frozen=True):
    probe: int
    quote: str = ""


class Accusation(Struct, frozen=True):
    claim: int
    evidence: tuple[Citation, ...] = ()
    reason: str = ""
    false_part: str = ""
    correction: str = ""


class Group(Struct, frozen=True):
    claims: tuple[int, ...]
    probes: tuple[int, ...] = ()
    reason: str = ""


class Reply(Struct, frozen=True):
    probes: tuple[Ask, ...] = ()
    stale: tuple[Accusation, ...] = ()
    holds: tuple[Group, ...] = ()
    unverifiable: tuple[int, ...] = ()
    unchecked: tuple[int, ...] = ()


def bounds(claims: int, probes: int) -> Bounds:
    """Limits on a reply. Without them a small model repeats itself until it is cut off."""
    number = {"type": "integer", "minimum": 1, "maximum": claims}
    each, few, words = {"maxItems": claims}, {"maxItems": 6}, {"maxLength": 400}
    numbers = {"maxItems": claims, "items": number}
    return {
        "probes": {"maxItems": probes},
        **dict.fromkeys(("probes.pattern", "probes.path"), words),
        "probes.lines": {"maxLength": 16},
        "stale": each,
        "stale.claim": number,
        "stale.evidence": few,
        **dict.fromkeys(
            ("stale.evidence.quote", "stale.reason", "stale.false_part", "stale.correction"), words
        ),
        "holds": each,
        "holds.claims": numbers | {"minItems": 1},
        "holds.probes": few,
        "holds.reason": words,
        "unverifiable": numbers,
        "unchecked": numbers,
    }
