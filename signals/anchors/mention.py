"""An anchor at its place in a claim."""

from enum import Flag, auto
from typing import Literal

from msgspec import Struct

from store.records import AnchorKind

# How the note sets the words apart: as a tree entry, a link's target, a code span, a word of a command,
# part of a longer piece of code, a dotted module path, or not at all.
Form = Literal["entry", "link", "span", "argument", "snippet", "module", "prose"]


class Stance(Flag):
    """Reasons why a claim may name something that is not there, and still be true."""

    PLAIN = 0
    DENIED = auto()  # "never use X", "X was removed"
    EXAMPLE = auto()
    PLANNED = auto()  # "create X", "TODO"
    OPTIONAL = auto()  # "if X exists"
    GENERATED = auto()  # made by a build or a run
    PAST = auto()  # the claim speaks of removals or of how things used to be
    RECORD = auto()  # an entry of a log: it says what was done, not what is
    FOREIGN = auto()  # about another repository, branch or machine
    DISCURSIVE = auto()  # deep in a long explanation, which may well be of the past
    # Words such as "writes" and "if" are everywhere, and explain only why a file may be absent.
    INCIDENTAL = OPTIONAL | GENERATED


class Mention(Struct, frozen=True):
    kind: AnchorKind
    value: str
    start: int  # in the claim's text
    end: int
    form: Form
    owner: str = ""  # the `Cart` of `Cart.total`; what a value, version or count is said of
    is_call: bool = False
