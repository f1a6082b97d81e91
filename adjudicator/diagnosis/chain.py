"""The way of one fact through a memory system, and what a diagnosis says about it."""

from typing import Literal

from msgspec import Struct

Stage = Literal["extraction", "update", "retrieval", "reasoning"]
MemEvalLabel = Literal["1.1", "1.2", "1.3", "2.1", "2.2", "2.3", "3.1", "3.2", "4.1", "4.2", "4.3"]
Label = Literal[MemEvalLabel, "2.4"]  # only an audit can prove 2.4, so no model is offered it

STAGES: tuple[Stage, ...] = ("extraction", "update", "retrieval", "reasoning")
LABELS: dict[Label, str] = {
    "1.1": "never recorded",
    "1.2": "recorded wrongly",
    "1.3": "recorded too vaguely",
    "2.1": "an update added a wrong detail",
    "2.2": "an update removed it",
    "2.3": "an update weakened it",
    "2.4": "the code changed, and the note did not",
    "3.1": "stored, but not recalled",
    "3.2": "crowded out by other entries",
    "4.1": "recalled, but ignored",
    "4.2": "an unsupported inference",
    "4.3": "a slip of format or detail",
}


def stage_of(label: Label) -> Stage:
    return STAGES[int(label[0]) - 1]


class Quote(Struct, frozen=True, omit_defaults=True):
    """A piece of evidence. In an update, `before` is the text that was replaced; no `text` means removal."""

    text: str
    when: str = ""
    file: str = ""
    line: int | None = None
    under: str = ""  # its headings
    before: str = ""
    remark: str = ""


class Chain(Struct, frozen=True, kw_only=True):
    question: str
    expected: str  # empty: the question has no answer, and the right response says so
    response: str | None  # None: known to be wrong, but not given
    said: tuple[Quote, ...] = ()
    extracted: tuple[Quote, ...] = ()
    updated: tuple[Quote, ...] = ()
    retrieved: tuple[Quote, ...] = ()

    def sections(self) -> dict[str, dict[str, Quote]]:
        """The evidence by section, each quote under the name that a model cites it by."""
        parts = {"said": self.said, "extracted": self.extracted, "updated": self.updated}
        return {
            name: {f"{name[0].upper()}{number}": quote for number, quote in enumerate(quotes, 1)}
            for name, quotes in (parts | {"retrieved": self.retrieved}).items()
        }


class Check(Struct, frozen=True):
    """What one stage showed. Without a label, the fact got through it."""

    stage: Stage
    label: Label | None
    reason: str
    quotes: tuple[Quote, ...] = ()


class Diagnosis(Struct, frozen=True):
    """The stages in order, up to the first that failed. There are none if the response was right."""

    reason: str
    checks: tuple[Check, ...] = ()

    @property
    def label(self) -> Label | None:
        return self.checks[-1].label if self.checks else None
