"""Puts bytes through all that reads a note, and asserts what must hold of any note."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from signals.anchors.extract import read_claim
from signals.hygiene.project_notes import ProjectNotes
from signals.hygiene.registry import RULES
from signals.loading.caps import CODEX_BYTES, INDEX_CHARACTERS, cut_codex, cut_index
from signals.notes import front_matter
from signals.notes.imports import imports_of
from signals.notes.index import INDEX, index_lines, wiki_links
from signals.notes.markup import lines_of, prose_only
from signals.notes.note import Note
from signals.notes.split import split_claims
from signals.text.files import decode
from store.errors import UserError

MEMORY = Path("/nowhere/memory")
NOW = 1.8e9


def check_note(data):
    content = decode(data)
    text = content.text
    if "\0" in text:
        return  # `read_note` refuses it
    lines = lines_of(text)
    assert "".join(lines) == text
    try:
        claims = split_claims(text, str(MEMORY / INDEX))
    except UserError as error:
        if "nested" not in error.message:
            raise
        return
    _check_claims(text, lines, claims)
    _check_links(text, lines)
    _check_caps(text)
    _check_hygiene(content, len(lines), claims)


def _check_claims(text, lines, claims):
    starts, position = [0, *accumulate(map(len, lines))], 0
    assert len({claim.key for claim in claims}) == len(claims)
    for claim in claims:
        assert position <= claim.start < claim.end <= len(text)
        assert claim.text == text[claim.start : claim.end] == claim.text.strip()
        assert starts[claim.line_start - 1] <= claim.start < starts[claim.line_start]
        assert starts[claim.line_end - 1] < claim.end <= starts[claim.line_end]
        position = claim.end
        reading = read_claim(claim)
        assert all(anchor.value for anchor in reading.anchors)
        for mention in reading.mentions:
            reading.stance(mention)


def _check_links(text, lines):
    matter = front_matter.parse(text)
    assert matter.end in (starts := [0, *accumulate(map(len, lines))])
    assert isinstance(matter.modified, float | None)
    assert len(prose_only(text)) == len(text)
    for entry in index_lines(text):
        assert (entry.line, entry.end) == (bisect_right(starts, entry.start), starts[entry.line])
    assert all(1 <= link.line <= len(lines) for link in wiki_links(text))
    assert all(path.is_absolute() for path in imports_of(MEMORY / INDEX, text))


def _check_caps(text):
    assert len(cut_index(text).text) <= INDEX_CHARACTERS
    sent = cut_codex(text).text
    assert text.startswith(sent)
    assert len(sent.encode()) <= CODEX_BYTES


def _check_hygiene(content, line_count, claims):
    """The text serves as an index and as a topic beside it."""
    paths = MEMORY / INDEX, MEMORY / "topic.md"
    notes = {str(path): Note(path, "shared", content.encode(content.text), "", NOW) for path in paths}
    project_notes = ProjectNotes(
        notes=notes, claims={str(paths[0]): claims}, traces=(), claim_sets=(), now=NOW
    )
    for rule in RULES.values():
        for fault in rule.check(project_notes) if rule.check else ():
            assert 1 <= fault.line <= (fault.last_line or fault.line) <= line_count
            assert f"{fault.subject}{fault.message}{fault.fix}".encode()  # the store takes only sound UTF-8
