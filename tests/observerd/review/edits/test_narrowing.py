import itertools
import random

import pytest

from observerd.review.edits import cutting, narrowing
from observerd.review.edits.changeset import Changeset, EditedFile
from observerd.review.edits.ledger import begin
from signals.text import comparing
from signals.text.files import Decoded


def edited_file_of(text):
    return EditedFile("CLAUDE.md", text.encode(), 0o644, begin(Decoded(text)), foreign=False)


def supersede(edited, subject):
    """Cut what the note says of the subject, and return the edits that it took."""
    [claim] = [claim for claim in edited.claims() if comparing.mentions(claim.text, subject)]
    parts = narrowing.false_parts(claim, subject, has_children=bool(cutting.children_of(edited, claim)))
    cutting.cut(Changeset(None, subject, ""), edited, claim, parts, proposal_id=subject)
    return [edit for edit in edited.ledger.edits if edit.decision_id == subject]


def undo(edited, edits):
    for edit in reversed(edits):
        assert edited.ledger.blocker(edit) is None
        edited.ledger.take_back(edit)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Core: `a.py`, `old.py`, and `b.py`.", "- Core: `a.py` and `b.py`."),
        ("- Core: `old.py`, `a.py`, and `b.py`.", "- Core: `a.py` and `b.py`."),
        ("- Core: `a.py`, `b.py`, and `old.py`.", "- Core: `a.py` and `b.py`."),
        ("Use `a.py`, `b.py`, `c.py`, or `old.py`.", "Use `a.py`, `b.py`, or `c.py`."),
        ("Core: `a.py`, `b.py`, `old.py`", "Core: `a.py`, `b.py`"),
        ("Core: a.py, old.py", "Core: a.py"),
        ("Has `a.py` (tax), `old.py` (import) and `b.py` (pay).", "Has `a.py` (tax) and `b.py` (pay)."),
        ("Three core files: `a.py`, `old.py`, `b.py`.", "Two core files: `a.py`, `b.py`."),
        ("`old.py` and `a.py` are generated.", "`a.py` is generated."),
        ("Run `a.py` and `old.py` before a push.", "Run `a.py` before a push."),
        ("See [tax](a.py) and [import](old.py).", "See [tax](a.py)."),
        ("- **Auth**: Uses `old.py`. Tokens last a day.", "- **Auth**: Tokens last a day."),
        ("- [ ] Ask first. Run `old.py`.\n- b", "- [ ] Ask first.\n- b"),
        ("- Auth. Uses `old.py`.\n- b", "- b"),
        ("**Use `old.py`. Be kind.**", "**Be kind.**"),
        ("Stack: React, old.py, Vite", "Stack: React, Vite"),
        ("Tax is in `a.py`; import is in `old.py`.", "Tax is in `a.py`."),
        ("- Import is in `old.py`; never push to main.", "- Never push to main."),
        ("- **Jobs**: run `old.py`; never on Fridays", "- **Jobs**: never on Fridays"),
        ("Tax is in `a.py` (import is in `old.py`).", "Tax is in `a.py`."),
        ("Our modules (`a.py`, `old.py`) are small.", "Our modules (`a.py`) are small."),
        ("`old.py` imports; never push to main.", "Never push to main."),
        ("- `a.py` — Calls `old.py`. Rounds down.", "- `a.py` — Rounds down."),
        ("`old.py` - import\n`a.py` - tax", "`a.py` - tax"),
        ("Keep whole cents (see `old.py`).", "Keep whole cents."),
        ("**Never push to main.** Import is in `old.py`.", "**Never push to main.**"),
        ("- **Never push to main.** Use `old.py`.", "- **Never push to main.**"),
        ("- **Use `old.py`. Never push to main.**", "- **Never push to main.**"),
        ("- import is in `old.py`. never push to main.", "- never push to main."),
        ("Import is in `old.py`  \nnever push  \nbe kind", "never push  \nbe kind"),
        ("Use tabs\nImport is in `old.py`\nNever push", "Use tabs\nNever push"),
        ("> Use tabs\n> Import is in `old.py`\n> Never push", "> Use tabs\n> Never push"),
        ("`a.py` - tax\n`old.py` - import", "`a.py` - tax"),
        ("- **Import**: `old.py`\n  - parses CSV", "- **Import**:\n  - parses CSV"),
        ("## Import (`old.py`)\n\nIt parses CSV.", "## Import\n\nIt parses CSV."),
        ("| A | B |\n|-|-|\n| `a.py`, `old.py` | tax |", "| A | B |\n|-|-|\n| `a.py` | tax |"),
        ("```sh\nmake a && python old.py  # all\n```", "```sh\nmake a  # all\n```"),
        ("```sh\n$ python old.py && make a\n```", "```sh\n$ make a\n```"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_true_text_beside_the_false_is_kept(before, after, newline):
    edited = edited_file_of(before.replace("\n", newline))
    edits = supersede(edited, "old.py")
    assert edited.ledger.render() == after.replace("\n", newline)
    undo(edited, edits)
    assert edited.ledger.render() == before.replace("\n", newline)


@pytest.mark.parametrize(
    "claim",
    [
        "Keep `a.py` and `old.py` in sync.",
        "Data moves between `a.py` and `old.py`.",
        "`a.py` calls `old.py` and `b.py` calls `c.py`.",
        "In `a.py`, `old.py` is imported.",
        "The importer (`old.py`) parses CSV.",
        "Import is in `old.py`; it parses CSV.",
        "Import lives in the file\n`old.py` and in\nRedis.",
        "- `old.py` — Parses CSV. Never blocks; logs all.",
        "We have `a.py`, `b.py`, `old.py` stubs, and more.",
        "- **Old importer.** It is `old.py`.",
        "- **`old.py`**: Parses CSV. Never blocks.",
        "| A | B |\n|-|-|\n| `old.py` | reads; writes |",
        "```sh\ncd web && python old.py\n```",
    ],
)
def test_a_statement_that_means_nothing_without_the_false_part_goes_whole(claim):
    edited = edited_file_of(f"First.\n\n{claim}\n\nLast.\n")
    supersede(edited, "old.py")
    assert edited.ledger.render() == "First.\n\nLast.\n"


@pytest.mark.parametrize(
    "note",
    [
        "- Core: `a.py`, `b.py`, and `c.py`.\n",
        "Three files, `a.py`, `b.py` and `c.py`, are ours.\n",
        "Tax is `a.py`; pay is `b.py`; ship is `c.py`.\n",
        "- Use `a.py` and `b.py` (see `c.py`).\n- Next.\n",
    ],
)
def test_trims_of_one_sentence_can_be_made_and_undone_in_any_order(note):
    names = ["a.py", "b.py", "c.py"]
    for first, then in itertools.product(itertools.permutations(names), repeat=2):
        edited, made = edited_file_of(note), {}
        for name in first:
            made[name] = supersede(edited, name) if name in edited.ledger.text else []
        for name in then:
            undo(edited, made[name])
        assert edited.ledger.render() == note, (first, then)


def test_a_trim_never_invents_or_keeps_a_name():
    rng = random.Random(1)
    bits = [", ", " and ", "; ", ". ", " (", ")", "**", "\n", "  \n", " see ", " are ", ": ", " | ", "Three"]
    for _ in range(400):
        names = [f"n{number}.py" for number in range(4)]
        note = (
            "Use " + "".join(f"`{name}`{rng.choice(bits)}{rng.choice(['', *bits])}" for name in names) + "x\n"
        )
        edited, name = edited_file_of(note), rng.choice(names)
        edits = supersede(edited, name)
        assert name not in edited.ledger.text, note
        assert all(edited.ledger.text.count(other) <= 1 for other in names), note
        undo(edited, edits)
        assert edited.ledger.render() == note
