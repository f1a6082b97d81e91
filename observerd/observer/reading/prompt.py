"""The observer's question, the shape of its answer, and the bound on its size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from adjudicator.fence import RULE, fence
from observerd.observer.reading.excerpts import Excerpt
from store.findings import Finding
from store.records import Claim

# In characters of the request. With the instructions and the schema these stay under 36,000, which is
# 12,000 tokens even at three characters to a token.
TURNS_ROOM = 24_000
FINDINGS_ROOM = 3_400
NOTES_ROOM = 2_400
MAX_FINDINGS = 6

SYSTEM = f"""You read part of a coding agent's conversation and keep the few facts that an agent starting \
work on the same project next month would regret not knowing. Most excerpts hold none. An empty answer is \
a good answer, and one worthless finding does more harm than one missed.

Being true and hard-won is not enough. Ask of each candidate: will an agent with an unrelated task run \
into this again, and lose real time without it? If it takes the same task, or the same mistake, to meet \
it again, leave it out.

Keep only:
- decision: a choice between real alternatives, with the reason that was given
- wall: an approach that failed for a reason that will hold next time too, with what worked instead
- measurement: a measured figure that later work would rely on, with its conditions
- constraint: a lasting rule of the project, its tools or its environment that is not plain from the code
- correction: the user put the agent right, or told it how to work from now on

Never keep:
- progress, plans, to-dos, what was built or fixed, test counts, branches, tickets
- what the code, its configuration or the git log shows to anyone who looks
- a task's own requirements; a design choice or a review remark that the task then builds into the code
- what the known findings or the notes already say, in any words: confirm the known finding instead
- a slip, a bug or a misused interface that was then put right: the code now holds that lesson
- an error whose own message, or one look, gives the remedy; common knowledge of a language or tool
- a detail of a single function, test or data file
- a guess or diagnosis that the excerpt does not go on to bear out, or a problem still open at its end
- secrets or personal data

Answer with:
- findings: at most {MAX_FINDINGS}. `text` is one fact in one or two plain sentences, under 300 \
characters, that stand alone, in the present tense, and claim no more than the excerpt shows: a remark on \
one case is not a rule for all. Put paths (relative to the repository), commands and names in backticks. \
`quote` is 10 to 200 characters copied exactly from one entry of the conversation, without its [label], \
that bear the finding out. `supersedes` has the ids (F1...) of known findings that it replaces. \
`contradicts` has the ids (N1...) of notes that it shows to be false.
- confirmed: known findings that this excerpt shows afresh to be true, each with such a quote.
- disproved: known findings that this excerpt shows to be false and that nothing replaces, each with such \
a quote.

{RULE}"""


class Found(Struct):
    kind: Literal["decision", "wall", "measurement", "constraint", "correction"]
    text: str
    quote: str
    supersedes: list[str] = []
    contradicts: list[str] = []


class Mention(Struct):
    id: str
    quote: str


class Reply(Struct):
    findings: list[Found]
    confirmed: list[Mention] = []
    disproved: list[Mention] = []


@dataclass(frozen=True)
class Question:
    """Everything that one call is shown. Its answer may refer to nothing else."""

    excerpts: Sequence[Excerpt]
    findings: dict[str, Finding]  # by the id that the model sees
    notes: dict[str, Claim]

    def messages(self) -> list[str]:
        known = "\n".join(listed(label, finding.text) for label, finding in self.findings.items())
        notes = "\n".join(listed(label, claim.text) for label, claim in self.notes.items())
        return [
            fence("known findings", known or "(none)"),
            fence("notes", notes or "(none)"),
            fence("conversation", "\n".join(self._entries())),
        ]

    def _entries(self) -> Iterator[str]:
        previous = None
        for excerpt in self.excerpts:
            if previous is None or excerpt.turn is not previous.turn:
                same = previous is None or excerpt.turn.path == previous.turn.path
                heading = "== turn" if same else "== turn of another session"
                yield f"{heading}, continued" if excerpt.index else heading
            yield excerpt.shown
            previous = excerpt


def listed(label: str, text: str) -> str:
    return f"{label}: {' '.join(text[:400].split())}"
