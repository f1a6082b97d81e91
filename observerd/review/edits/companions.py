"""What goes with a claim in one decision: its echoes in summaries, and an emptied file with its links."""

import os
import re
from pathlib import Path

from observerd.review.edits import cutting
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.markdown import MARK
from signals.edits import members, units
from signals.edits.masking import Dead
from signals.notes import front_matter
from signals.notes.imports import imports_of
from signals.notes.index import INDEX, index_lines
from signals.notes.markup import lines_of, prose_only
from signals.text import comparing
from signals.text.comparing import Splice
from store import claims
from store.decisions import Rewrite
from store.records import Claim

# Agents and people look for these by name, so they may be emptied but are never removed.
_FIXTURES = re.compile(
    r"(?i)(?:memory|claude|agents|gemini|readme|copilot-instructions)(?:\.\w+)*|\.\w+rules"
)
_ECHO = 0.6
_ONLY_POINTS = re.compile(r"(?i)(?:\W|\b(?:see|also|related|read|for|more|details?|info|notes?)\b)*+")
_HOOK = re.compile(r"\]\([^()]*\)(\s*[—–:-].*)", re.DOTALL)


def _target(note: str, link: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(note), link))


def _index_of(changeset: Changeset, edited: EditedFile) -> EditedFile | None:
    nearby = (folder / INDEX for folder in Path(edited.file).parents[:3])
    found = next((path for path in nearby if path.is_file() and not path.is_symlink()), None)
    return changeset.open(found) if found and str(found) != edited.file else None


def _pointers(edited: EditedFile, file: str) -> list[Claim]:
    """The claims of a note that link to `file`, last first."""
    lines = {e.line for e in index_lines(edited.ledger.text) if _target(edited.file, e.target) == file}
    return [claim for claim in reversed(edited.claims()) if claim.line_start in lines]


def _hook(claim: Claim) -> Splice | None:
    """The words after the one link of an index line, with their dash."""
    found = _HOOK.search(claim.text)
    if found is None or len(index_lines(claim.text)) != 1:
        return None
    return Splice(found.end(1) - len(found[1].lstrip()), found.end(1))


def plain_description(edited: EditedFile) -> str:
    """A note needs some description, so the last resort is its name."""
    return " ".join(re.findall(r"[^\W_]+", Path(edited.file).stem)).capitalize() or "Note"


def follow_echoes(changeset: Changeset, edited: EditedFile, old: Claim, fix: str | None, false: Dead) -> None:
    """Give the note's description and its index hook the treatment that the claim got, if they repeat it."""
    index = _index_of(changeset, edited)
    if index is None and not front_matter.body_start(edited.ledger.text):
        return
    subject, present = false.words, edited.outline(0, 0).claims
    body = edited.ledger.text[front_matter.body_start(edited.ledger.text) :]
    is_name = bool(re.search(r"\w[/._]|[a-z][A-Z]", subject)) or f"`{subject}`" in old.text

    def mended(summary: str) -> str:
        """Empty if nothing is left of it. One that says more stays, and gets an alert of its own."""
        is_echo = comparing.likeness(summary.casefold(), old.text.casefold()) >= _ECHO
        is_named = is_name and bool(comparing.mentions(summary, subject))
        if fix:
            return _echo_of_fix(summary, old.text, fix) if is_echo or is_named else summary
        if is_named and comparing.mentions(body, subject):
            return summary
        is_same = comparing.plain(summary) == comparing.plain(old.text)
        if is_same or (is_named and units.is_entry(summary, [false])):
            return ""
        return (is_named and members.without(summary, false, ())) or summary

    for other in present[:1]:
        if other.kind == "description" != old.kind:
            _reword(changeset, edited, other, mended(other.text) or plain_description(edited))
    for line in _pointers(index, edited.file) if index else []:
        if index and (hook := _hook(line)):
            words = line.text[hook.start + 1 :].lstrip()
            kept = line.text.removesuffix(words) + new if (new := mended(words)) else line.text[: hook.start]
            _reword(changeset, index, line, kept.rstrip())


def _echo_of_fix(summary: str, old: str, fix: str) -> str:
    """Make in the summary those of the fix's changes that plainly have one place there."""
    splices = []
    for change in comparing.differences(old, fix):
        places = comparing.mentions(summary, old[change.start : change.end])
        # Only bare names and numbers: anything else might need quoting in YAML.
        if len(places) == 1 and re.fullmatch(r"[\w./@-]+", change.new):
            splices.append(Splice(*places[0], change.new))
    return comparing.spliced(summary, list({splice.start: splice for splice in splices}.values()))


def _reword(changeset: Changeset, edited: EditedFile, claim: Claim, new: str, follows: str = "") -> None:
    if new != claim.text:
        old, edit = edited.stored(claim), changeset.edit(edited, "rewrite", follows=follows)
        edited.ledger.rewrite(edit, claim.start, claim.end, new)
        became = edited.redacted(claim.start, claim.start + len(new))
        changeset.rewrites.append(Rewrite(claim=old, became=became, stale=()))


def says_nothing(edited: EditedFile) -> bool:
    """Whether no more is left than a title, front matter and marks."""
    text = edited.ledger.text
    left = [line for line in lines_of(text[front_matter.body_start(text) :]) if line.strip()]
    left = [line for line in left if not line.startswith(MARK)]
    return len(left) <= 1 and all(line.startswith("#") for line in left)


def retire(changeset: Changeset, edited: EditedFile, proposal_id: str, *, emptied: bool = False) -> None:
    """Move a whole note to the archive, and take out what points at it."""
    if not emptied:
        said = [edited.stored(claim) for claim in edited.claims()]
        changeset.rewrites += [Rewrite(claim=claim, became="", stale=()) for claim in said]
    if _FIXTURES.fullmatch(Path(edited.file).name):
        if not emptied and edited.ledger.text:
            edit = changeset.edit(edited, "cut", proposal_id=proposal_id)
            edited.ledger.cut(edit, 0, len(edited.ledger.text))
        return
    edited.ledger.removed_by = changeset.decision_id
    changeset.touch(edited)
    stem = Path(edited.file).stem
    names = {stem, str(front_matter.parse(edited.ledger.text).get("name") or stem)}
    index, neighbours = _index_of(changeset, edited), claims.live(changeset.db, changeset.project_id)
    others = {
        claim.file for claim in neighbours if claim.file and any(name in claim.text for name in names)
    } | ({index.file} if index else set())
    for file in sorted(others - {edited.file}):
        if os.path.isfile(file) and not os.path.islink(file):
            _unlink(changeset, changeset.open(file), edited.file, names)


def _unlink(changeset: Changeset, edited: EditedFile, gone: str, names: set[str]) -> None:
    is_index = Path(edited.file).name == INDEX
    for claim in reversed(edited.claims()):
        links = _links_to(claim, gone, names) if claim.kind in ("sentence", "item", "row") else []
        if not links:
            continue
        rest = comparing.spliced(claim.text, [Splice(link.start, link.end) for link in links])
        is_entry = is_index and links[0].start == 0 and not index_lines(rest)
        shorter = members.without(claim.text, Dead(claim.text[links[0].start : links[0].end], "path"), ())
        if is_entry or _ONLY_POINTS.fullmatch(rest):
            cutting.cut(changeset, edited, claim, follows=gone)
        elif shorter and len(links) == 1:
            _reword(changeset, edited, claim, shorter, gone)
        else:
            _reword(changeset, edited, claim, comparing.spliced(claim.text, links), gone)


def _links_to(claim: Claim, gone: str, names: set[str]) -> list[Splice]:
    """Each link or import of the archived file, with the plain words to put in its place."""
    note, links = Path(claim.file or ""), []
    beside = note.parent == Path(gone).parent
    pattern = r"\[\[([^\[\]|#]+)[^\[\]]*\]\]|\[([^\[\]]*)\]\([^()]*\)|(?<!\S)@(\S+)"
    for found in re.finditer(pattern, prose_only(claim.text)):
        exact = claim.text[found.start() : found.end()]
        if (
            (found[1] and beside and found[1].strip().removesuffix(".md") in names)
            or any(_target(str(note), entry.target) == gone for entry in index_lines(exact))
            or Path(gone) in imports_of(note, exact)
        ):
            links.append(Splice(*found.span(), claim.text[slice(*found.span(found.lastindex or 0))]))
    return links
