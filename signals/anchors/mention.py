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
    HEDGED = auto()  # the claim speaks of the past, of a condition or of what may come
    TENTATIVE = auto()  # "create X", an open box, under the heading of a plan, or an instance of a pattern
    GENERATED = auto()  # the claim speaks of what a build or a run makes, which explains only absent files
    RECORD = auto()  # says what was done, or speaks of another repository: not what is here now


class Mention(Struct, frozen=True):
    kind: AnchorKind
    value: str
    start: int  # in the claim's text
    end: int
    form: Form
    owner: str = ""  # the `Cart` of `Cart.total`; what a value, version or count is said of
    is_call: bool = False
