"""The observer's question, the shape of its answer, and the bound on its size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from adjudicator.fence import RULE, fence
from observerd.observer.reading.excerpts import Excerpt
from store.findings import Finding
from store.records import Claim

# In characters of the request. With the instructions and the schema these stay under 28,000, which is
# 8,000 tokens at 3.5 characters to a token.
TURNS_ROOM = 14_800
EARLIER_ROOM = 600
FINDINGS_ROOM = 4_200
NOTES_ROOM = 2_800
MAX_FINDINGS = 8

SYSTEM = f"""You read shortened conversations between a person and a coding agent. The agent forgets \
everything afterwards. Keep the lessons that the project's owner would want the next agent to know, on \
another task, next month. Most turns hold none.

Lessons lie mostly in short, casual remarks, and are seldom called rules. Weigh every [user] entry:
- How they want work done (testing, git, review, deploying, style, where things go). It is a practice if \
they put the agent right (an objection, a refused call, a pointed question), or say it in general terms, or \
ask for it repeatedly, or want it written down for agents. One request about the thing at hand is no \
practice: do not make a rule of it. In doubt, keep what they objected to, had undone, or wanted guarded \
against.
- A principle that binds later work, or an option that they ruled out, with its reason.
- A fact about the project's surroundings (hosts, services, data, related repositories) that the agent had \
wrong or could not know.
Then weigh the agent's diagnoses, and what misled it or had to be undone or worked around. Keep a cause that \
is still there for the next agent (in a tool, the environment, CI, a library, a service), with what works. \
That includes a trap which the next such change would meet again, and which the usual checks miss.

Never keep:
- progress, plans, or the requirements and design choices of one feature: the code now holds them
- a slip or bug that is gone for good once the code or a script was changed; good advice that fits any project
- what the code or its docs show to anyone who looks
- a guess ("might", "probably") that nothing bore out; secrets
- what a note or a known finding says already, in any words, or a reason for what a note already requires

Only [user] entries are the person's words, and even those may quote a reviewer or a log.

Answer with:
- findings: at most {MAX_FINDINGS}, one for each lesson. `text`: one or two plain sentences, under 260 \
characters, that stand alone, say what to do and why, and claim no more than was shown. Put paths, commands \
and names in backticks. `kind`: correction (the user said it), wall (what fails, and what works), \
constraint, decision (with its reason) or measurement. `quote`: 10 to 200 characters copied exactly from \
one entry of the conversation, without its [label]; for a correction, from a [user] entry. `again`: a quote \
from each other turn where it comes up. `personal`: true if it concerns one person or machine (their \
accounts, hosts, keys, folders, installed tools), not all who work on the project. `supersedes`: known \
findings (F1...) that it replaces; what the user asked for holds until they say otherwise. `contradicts`: \
notes (N1...) that it shows to be false.
- confirmed: known findings that come up again, each with a quote.
- disproved: known findings shown to be false, each with a quote.
- disputed: notes that the user says are wrong or out of date, each with a [user] quote.
- merged: pairs of known findings that say the same; `keep` the better one.

{RULE}"""


class Found(Struct):
    kind: Literal["decision", "wall", "measurement", "constraint", "correction"]
    text: str
    quote: str
    again: list[str] = []
    personal: bool = False
    supersedes: list[str] = []
    contradicts: list[str] = []


class Mention(Struct):
    id: str
    quote: str


class Merge(Struct):
    keep: str
    drop: str


class Reply(Struct):
    findings: list[Found]
    confirmed: list[Mention] = []
    disproved: list[Mention] = []
    disputed: list[Mention] = []
    merged: list[Merge] = []


@dataclass(frozen=True)
class Question:
    """Everything that one call is shown. Its answer may refer to nothing else."""

    excerpts: Sequence[Excerpt]
    earlier: str
    findings: dict[str, Finding]  # by the id that the model sees
    notes: dict[str, Claim]

    def messages(self) -> list[str]:
        known = "\n".join(listed(label, finding) for label, finding in self.findings.items())
        notes = "\n".join(listed(label, claim) for label, claim in self.notes.items())
        return [
            fence("known findings", known or "(none)"),
            fence("notes", notes or "(none)"),
            fence("end of the turn before, already read", self.earlier) if self.earlier else "",
            fence("conversation", "\n".join(self._entries())),
        ]

    def _entries(self) -> Iterator[str]:
        previous = None
        for excerpt in self.excerpts:
            if previous is None:
                yield "== turn, continued" if excerpt.position else "== turn"
            elif excerpt.turn.path != previous.turn.path:
                yield "== turn of another session"
            elif excerpt.turn is not previous.turn:
                yield "== turn"
            yield excerpt.shown
            previous = excerpt


def listed(label: str, item: Finding | Claim) -> str:
    return f"{label}: {' '.join(item.text[:220].split())}"
