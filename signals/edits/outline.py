"""How the claims of a note hang together: what goes with a claim, and what is left empty without it."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import takewhile

from msgspec.structs import replace

from signals.notes.front_matter import body_start
from signals.notes.markup import breaks_in, lines_of
from signals.notes.split import split_claims
from store.records import Claim

# Fences and comments are matched so that no block starts inside one.
_BLOCK_START = re.compile(
    r"(?ms)^[ \t>*+\d.)-]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)[`~]*+\s*?$|\Z)"
    r"|<!--.*?(?:-->|\Z)"
    r"|(?P<block>^(?:[-*+]|#{1,6}) |(?:(?<=\n\n)|(?<=\n\r\n))(?:[^\W\d]|\*\*))"
)
_REACH = 4  # blocks on either side: enough for a lead-in and the headings above it
_SETS_UP = re.compile(r"(?:\$ )?(?:cd|pushd|source|export|\.)\s[^&;|]*$")


def surroundings(text: str, start: int, end: int) -> tuple[int, int]:
    """A few whole blocks around a stretch. They parse alone as they do in the note, and far more quickly."""
    starts = _block_starts(text)
    first, last = bisect_right(starts, start) - 1 - _REACH, bisect_left(starts, end) + _REACH
    return starts[first] if first > 0 else 0, starts[last] if last < len(starts) else len(text)


@lru_cache(maxsize=4)
def _block_starts(text: str) -> list[int]:
    return [found.start() for found in _BLOCK_START.finditer(text, body_start(text)) if found["block"]]


class Outline:
    """The claims near a stretch of a note. Their places are the note's; their contexts are only local."""

    def __init__(self, text: str, file: str, start: int, end: int) -> None:
        first, last = surroundings(text, start, end)
        self._lines, self._above = lines_of(text[first:last]), breaks_in(text[:first])
        self._text = text
        self.claims = [
            replace(
                claim,
                start=claim.start + first,
                end=claim.end + first,
                line_start=claim.line_start + self._above,
                line_end=claim.line_end + self._above,
            )
            for claim in split_claims(text[first:last], file)
        ]

    def line(self, number: int) -> str:
        index = number - self._above - 1
        return self._lines[index].rstrip("\r\n") if 0 <= index < len(self._lines) else ""

    def lead(self, claim: Claim) -> str:
        """What stands before the claim on its first line."""
        before = max(self._text.rfind("\n", 0, claim.start), self._text.rfind("\r", 0, claim.start))
        return self._text[before + 1 : claim.start]

    def before(self, claim: Claim) -> Claim | None:
        return next((other for other in reversed(self.claims) if other.start < claim.start), None)

    def after(self, claim: Claim) -> list[Claim]:
        return [other for other in self.claims if other.start > claim.start]

    def unit(self, claim: Claim) -> list[Claim]:
        """The claim with all that has no meaning without it, in reading order."""
        if claim.kind == "item":
            depth = self._indent(claim)
            return [claim, *takewhile(lambda other: self._indent(other) > depth, self.after(claim))]
        if claim.kind == "tree":
            unit = [claim, *takewhile(lambda other: self._hangs_from(claim, other), self.after(claim))]
            above = self.before(claim)
            is_comment = above and above.text.startswith("#") and self.lead(above) == self.lead(claim)
            is_alone = not self.line(unit[-1].line_end + 1).strip(" `")
            return [above, *unit] if above and is_comment and is_alone else unit
        if claim.kind == "command":
            group = self.command_group(claim)
            others = [other for other in group if other.kind == "command" and other.start != claim.start]
            is_last = self.line(group[-1].line_end + 1).lstrip(" \t>").startswith(("```", "~~~"))
            if not others or (is_last and all(map(_sets_up, others))):
                return group
        return [claim]

    def command_group(self, command: Claim) -> list[Claim]:
        """The commands that stand together with this one, and the comments on them."""
        index = next(i for i, claim in enumerate(self.claims) if claim.start >= command.start)
        first = last = index
        for kind in ("command", "code"):
            while self._adjoins(first) and self.claims[first - 1].kind == kind:
                first -= 1
        while self._adjoins(last + 1) and self.claims[last + 1].kind == "command":
            last += 1
        tail = last
        while self._adjoins(tail + 1) and self.claims[tail + 1].kind == "code":
            tail += 1
        heads_next_command = self._adjoins(tail + 1)
        return self.claims[first : (last if heads_next_command else tail) + 1]

    def emptied_by(self, unit: list[Claim]) -> list[Claim]:
        """The lead-ins and headings that would have nothing under them, innermost first."""
        following = next(iter(self.after(unit[-1])), None)
        found, first = [], unit[0]
        while (above := self.before(first)) and self._leads_in(above, first):
            if following and self._leads_in(above, following):
                break
            found.append(above)
            first = above
        return found

    def _leads_in(self, lead: Claim, claim: Claim) -> bool:
        if lead.kind == "heading":
            depth = self.lead(lead).count("#")
            is_inside = claim.kind != "heading" or self.lead(claim).count("#") > depth
            return depth > 1 and is_inside
        if not re.search(r"[:：][*_]*$|^\*\*[^*]+\*\*$", lead.text):
            return False
        if lead.kind == "item":
            return self._indent(claim) > self._indent(lead)
        words = " ".join(lead.text.split())[-40:]
        local = next((other for other in self.claims if other.start == claim.start), claim)
        return lead.kind == "sentence" and any(words in label for label in local.context[len(lead.context) :])

    def _indent(self, claim: Claim) -> int:
        line = self.line(claim.line_start).expandtabs(4)
        return len(line) - len(line.lstrip(" >"))

    def _hangs_from(self, entry: Claim, other: Claim) -> bool:
        between = self._text[entry.end : other.start]
        if other.kind != "tree" or "```" in between or "~~~" in between:
            return False
        # A column of slack, because hand-drawn siblings do not always line up.
        return len(self.lead(other).expandtabs(4)) > len(self.lead(entry).expandtabs(4)) + 1

    def _adjoins(self, index: int) -> bool:
        """Whether the claim at `index` is a line of code straight after another."""
        if not 0 < index < len(self.claims):
            return False
        above, claim = self.claims[index - 1 : index + 1]
        return above.line_end + 1 == claim.line_start and {above.kind, claim.kind} <= {"command", "code"}


def _sets_up(command: Claim) -> bool:
    return bool(_SETS_UP.match(command.text))
