import pytest

from observerd.review.edits.ledger import Edit, begin
from signals.notes.split import split_claims
from signals.text.files import Decoded

MARK = "<!-- observerd: superseded 7c1e9a -->\n"


def cut(text, mark=""):
    ledger = begin(Decoded(text))
    [claim] = [claim for claim in split_claims(text, "") if "Old" in claim.text or "old" in claim.text]
    ledger.cut(Edit(id="e", decision_id="d", how="cut", kind=claim.kind, mark=mark), claim.start, claim.end)
    return ledger.render()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Old one. Two.\n", "Two.\n"),
        ("One. Old two. Three.\n", "One. Three.\n"),
        ("One. Old\ntwo.\nThree.\n", "One.\nThree.\n"),
        ("A.\n\nOld.\n\nB.\n", "A.\n\nB.\n"),
        ("A.\n\nOld.", "A."),
        ("A.\r\n\r\nOld.\r\n", "A.\r\n"),
        ("> A.\n>\n> Old.\n\nB.\n", "> A.\n\nB.\n"),
        ("A.\n## Old\nB.\n", "A.\n\nB.\n"),
        ("Old\n===\n\nB.\n", "B.\n"),
        ("- a\n- old\n  wrapped\n- b\n", "- a\n- b\n"),
        ("- a\n- [ ] old\n", "- a\n"),
        ("- a\n- old\n  - b\n    - c\n", "- a\n- b\n  - c\n"),
        ("```markdown\n- a\n- old\n  - b\n```\n", "```markdown\n- a\n- b\n```\n"),
        ("- old\n\n  More.\n", "- More.\n"),
        ("Do:\n1. old\n2. b\n3. c\n", "Do:\n1. b\n2. c\n"),
        ("1. a\n2. old\n3. c\n", "1. a\n2. c\n"),
        ("1. a\n2. old\n3. c, as in step 3\n", "1. a\n3. c, as in step 3\n"),
        ("1. a\n1. old\n1. c\n", "1. a\n1. c\n"),
        ("| A |\n|---|\n| old |\n| b |\n", "| A |\n|---|\n| b |\n"),
        ("A.\n\n| A |\n|---|\n| old |\n\nB.\n", "A.\n\nB.\n"),
        ("```sh\nmake a\nmake old \\\n  --flag\n```\n", "```sh\nmake a\n```\n"),
        ("A.\n\n```sh\nmake old\n```\n\nB.\n", "A.\n\nB.\n"),
        ("```\nsrc/\n├── a/\n│   └── b.py\n└── old.py\n```\n", "```\nsrc/\n└── a/\n    └── b.py\n```\n"),
        ("```\nsrc/\n|-- a.py\n`-- old.py\n```\n", "```\nsrc/\n`-- a.py\n```\n"),
    ],
)
def test_a_cut_leaves_good_markdown(before, after):
    assert cut(before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [("A.\n\nOld.\n\nB.\n", f"A.\n\n{MARK}\nB.\n"), ("- a\n- old\n- b\n", f"- a\n{MARK}- b\n")],
)
def test_a_whole_paragraph_or_bullet_leaves_a_mark(before, after):
    assert cut(before, "7c1e9a") == after


@pytest.mark.parametrize(
    "before",
    [
        "One. Old two.\n",
        "One.\nOld two.\nThree.\n",
        "- a\n  - old\n  - b\n",
        "1. a\n2. old\n3. b\n",
        "> Old.\n",
        "| A |\n|---|\n| old |\n| b |\n",
        "```sh\nmake old\nmake b\n```\n",
    ],
)
def test_no_mark_is_left_where_it_would_change_the_markdown(before):
    assert cut(before, "7c1e9a") == cut(before)
