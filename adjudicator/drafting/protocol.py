"""What the model is told, and the shape of its reply."""

from typing import Literal

from msgspec import Struct

from adjudicator.fence import RULE

SYSTEM = f"""\
You mend notes that coding agents read as their memory of a repository. Some claims [numbered] in the note \
have been proven false. Write the edit that the note's maintainer would commit: the smallest one after which \
the note says nothing false about these things, and has lost nothing that is still true.
{RULE}

Give one edit for each claim, or one for several claims that share lines. Edits must not overlap. An edit \
covers the note's lines `first_line` to `last_line`, which must include the lines of its `claims`.
- replace: `text` takes the place of those lines. Write them whole, with their indentation, list markers, \
table bars and tree branches, and without line numbers. Mend every place in them that is false.
- remove: the lines go. Choose it only if all of them are about something that no longer exists.
- leave: the facts show that the claim is true as it stands, or is plainly an account of the past. Say why \
in `reason`. Not knowing a replacement is no reason to leave a claim: take the false part out.

Use only the facts that you are given: never guess a name, path, command, version or figure. If they show \
what took a thing's place, name that. If not, take out just the words about the dead thing, and mend the \
grammar. A rule, a reason or a step outlives the file or command that it mentions: keep it, and keep the \
other paths and names of the claim. Whatever depends on the false words changes with them: a count, a list, \
a unit, a pronoun, a link's label, a comment above a command, the items under an item, a lead-in or heading \
that would have nothing under it, the last branch of a tree, the numbers of a list. Write of the present, \
never "was removed" or "formerly". Keep the note's language, style and column alignment, and every \
[redacted:...] mark. Add no advice, link, import or comment."""


class Change(Struct, frozen=True):
    claims: tuple[int, ...]
    action: Literal["replace", "remove", "leave"]
    first_line: int = 0
    last_line: int = 0
    text: str = ""
    reason: str = ""


class Reply(Struct, frozen=True):
    edits: tuple[Change, ...] = ()
