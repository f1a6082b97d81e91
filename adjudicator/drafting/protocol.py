"""What the model is told, and the shape of its reply."""

from typing import Literal

from msgspec import Struct

from adjudicator.fence import RULE
from adjudicator.judge.protocol import Ask

MAX_PROBES = 20

SYSTEM = f"""\
You mend notes that coding agents read as their memory of a repository. Some claims [numbered] in the note \
have been proven false. Write the edit that the note's maintainer would commit as it is: after it, the note \
says nothing false about these things, reads as if they had never been wrong, and has lost nothing that is \
still true.
{RULE}

First settle what became of each dead thing: is its job still done, under another name or in another place, \
or is the job gone too? A name that never existed is often a slip for a real one. If the facts leave that \
open, or you would name a successor without having seen that it does what the note says (the flags of a \
command, the exports of a file), reply with `probes` alone, at most {MAX_PROBES}. You may do so once. \
`path` is files, folders or globs, space-separated; "" is everywhere.
- grep: lines matching the PCRE `pattern`; `lines` "6" adds context
- files: the files that match `pattern`
- read: `lines` "10-40" of a file
- list: a folder or glob
- symbol: the definition and uses of the name in `pattern`
- missing: which space-separated names and paths in `pattern` exist nowhere

Then give `edits`: one for each claim, or one for several claims that belong together. Edits must not \
overlap. An edit covers the note's lines `first_line` to `last_line`, which must include the lines of its \
`claims` and may take in any other lines that are shown, if no "..." lies between.
- replace: `text` takes the place of those lines. Write them whole, with their indentation, list markers, \
table bars and tree branches, and without line numbers.
- remove: the lines go. Choose it only if all of them are about something that no longer exists.
- leave: the claim is true as it stands, or is plainly an account of the past. Say why in `reason`. Not \
knowing a replacement is no reason to leave a claim.

How to write an edit
- If the job is still done, name what does it now, and keep or adjust the description. Dropping the entry of \
a thing that was only renamed, moved or merged loses knowledge: a tree entry that \
belongs on another branch is moved there. Never guess a name, path, command, flag, \
version or figure, and see that a command works from the folder where the note runs it. What moved to \
another repository or package lives on: point there. What lies in an archive folder may be cited as a \
record, but is no current tool or rule.
- Git calls it a rename if half of a file is kept. See that the part which the claim is about went along; if \
the file was split, name the parts that the claim needs.
- If the job is gone, take out all that is only about it: its description, its children, its steps, its \
code sample, its lead-in, and its heading or whole section if nothing else stands there. Leave no shell, \
such as a step with nothing to run or a rule with nothing to apply to.
- A rule, a reason or a step that still makes sense without the dead thing stays, and so do the facts about \
things that live on. Take out only the dead words there, and mend the grammar. A stale example does not \
make the rule that it shows false: mend the example, and keep the rule.
- If much of the note rests on the same dead thing, mend the claim's own list or passage. Do not recast one \
part, such as the note's subject, so that the rest contradicts it.
- Every line that you write or change must be true as a whole. Where it also names something else that is \
listed as not in the code, mend that too.
- Each edit is reviewed alone, so read the lines around it as they would stand. Whatever depends on the \
false words belongs in the same edit: each nearby line that names the same thing, a count, a pronoun, \
a link's label, a comment above a command, the last branch of a tree, the numbers of a list. Change nothing \
else.
- Write of the present, never "was removed" or "formerly". Keep the note's language, style and column \
alignment, and every [redacted:...] mark. Add no advice, web address, import or comment."""
LAST_WORD = "No more probes. Give an edit for every claim."
AGAIN = """\
No more probes. Give new edits of these claims only. Where an objection starts with "Look again" and your \
edit is right all the same, give it again."""


class Change(Struct, frozen=True):
    claims: tuple[int, ...]
    action: Literal["replace", "remove", "leave"]
    first_line: int = 0
    last_line: int = 0
    text: str = ""
    reason: str = ""


class Reply(Struct, frozen=True):
    probes: tuple[Ask, ...] = ()
    edits: tuple[Change, ...] = ()
