"""What the model is told, and the shape of its replies."""

import itertools
import re
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from adjudicator.fence import RULE
from adjudicator.replies import Bounds
from store.verdicts import Tool

ROUNDS = 2  # of probes; one more call gives the verdicts

SYSTEM = f"""\
You check [numbered] claims in agents' notes against a git repository. First ask for `probes` alone. A reply \
with no probes is your last.
{RULE}

Probes. `path`: files, folders or globs, space-separated; "" is everywhere.
- grep: lines matching the PCRE `pattern`; `lines` "4" adds context. Variants: files, count, manifest
- read: `lines` "10-40"
- list: a folder or glob
- missing: which space-separated names in `pattern` exist nowhere
- symbol: definition and uses
- log: commits that touched `path` or `pattern`
Room is short: hunt for rot, and confirm other claims only in passing. Most rot is one false detail among \
names that exist: a value, flag, order, caller, step of a workflow, what a file holds, a problem since \
fixed. Seek the deciding lines, many claims to one `a|b|c` pattern. See that a name is still used as \
claimed, and that a command's flags do the job. Searches skip notes; … is the probe's folder.

Verdicts
- stale: results show that any part is false now, even if it always was: a name is gone (or left only in \
comments, docs, tests or code that nothing calls), renamed or elsewhere; a value, version, command, \
signature or exact count is wrong; the live code does not behave so; "all" or "only" said of a name in the \
code has an exception; or it is called open, planned, absent or current and the code has moved on. List \
every claim that repeats or presumes the false thing. `evidence`: one or two probes, each with a `quote` of \
a few exact words from one line, or "" for what a result lacks. `false_part`: the fewest false words, \
copied exactly. `correction`: words to put there, or "" if no short ones do. `reason`: the truth in a dozen \
words.
- holds: group claims by the probes that would change if they became false. `reason` is "" unless you \
overrule a rule signal.
- unverifiable: titles, advice and all else that no repository could settle, as "1-4 9".
Leave out what results did not settle.
A false alarm costs more than a miss. Not stale: advice (even if some code breaks it), placeholders, \
examples not offered as this code's own, history, lists that merely omit, overviews with a side case, rough \
counts, sizes, line numbers, paths that resolve from a heading or package, ignored or generated files, \
other software's names. A dated snapshot is history, except for what it leaves open or calls current. A \
command that works only in a sub-folder is stale unless the note points there. A CUT result proves no \
absence. Rule signals are leads, not evidence."""
HALF_WAY = (
    "Give the verdicts that results settle in every detail. Then probe doubts that they raise, claims near "
    "or akin to a stale one, and details not yet tested."
)
LAST_WORD = "No more probes. Give verdicts."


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
    unverifiable: str = ""  # numbers and ranges. A claim that is listed nowhere is unchecked

    @property
    def factless(self) -> set[int]:
        spans = re.findall(r"([0-9]{1,3})(?: ?[-\u2013] ?([0-9]{1,3}))?", self.unverifiable)
        return {claim for first, last in spans for claim in range(int(first), int(last or first) + 1)}

    @property
    def accused(self) -> set[int]:
        return {accusation.claim for accusation in self.stale}

    @property
    def measured(self) -> set[int]:
        return self.accused.union(*(group.claims for group in self.holds))

    def overruled_by(self, later: "Reply") -> "Reply":
        """The verdicts of both. Where both measured a claim, the later one counts."""
        again = later.measured
        stale = (accusation for accusation in self.stale if accusation.claim not in again)
        holds = (replace(g, claims=tuple(n for n in g.claims if n not in again)) for g in self.holds)
        factless = (self.factless - again) | (later.factless - self.measured)
        return Reply(later.probes, (*stale, *later.stale), (*holds, *later.holds), _ranges(factless))

    def standing(self, names: Mapping[int, Iterable[str]]) -> str:
        """Tells the model, which does not see its earlier replies, what is left to do.

        `names` are the paths and identifiers in each claim. One change often makes several claims false.
        """
        settled, accused = self.measured | self.factless, self.accused
        if not settled:
            return ""
        doubted = {name for claim in accused for name in names.get(claim, ())}
        akin = {claim for claim, own in names.items() if not doubted.isdisjoint(own)} - accused
        again = f" Reread {_ranges(akin)}: each shares a name with a stale one." if akin else ""
        left, stale = _ranges(names.keys() - settled) or "none", _ranges(accused) or "none"
        return f" Earlier ones stand unless changed. Stale: {stale}. Still open: {left}.{again}"


def _ranges(numbers: set[int]) -> str:
    runs = itertools.groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return " ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def bounds(claims: int, probes: int, *, must_probe: bool) -> Bounds:
    """Limits on a reply. Without them a small model says nothing, or repeats itself until it is cut off."""
    number = {"type": "integer", "minimum": 1, "maximum": claims}
    few, words = {"maxItems": 6}, {"maxLength": 400}
    verdicts = 0 if must_probe else claims
    return {
        "probes": {"minItems": int(must_probe), "maxItems": probes},
        **dict.fromkeys(("probes.pattern", "probes.path"), words),
        "probes.lines": {"maxLength": 16},
        "stale": {"maxItems": verdicts},
        "stale.claim": number,
        "stale.evidence": few,
        **dict.fromkeys(
            ("stale.evidence.quote", "stale.reason", "stale.false_part", "stale.correction"), words
        ),
        "holds": {"maxItems": verdicts},
        "holds.claims": {"minItems": 1, "maxItems": claims, "items": number},
        "holds.probes": few,
        "holds.reason": words,
        "unverifiable": {"maxLength": 4 * verdicts},
    }
