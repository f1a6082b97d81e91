import random
import tracemalloc

import pytest
from markdown_it import MarkdownIt

from signals.notes.blocks import block_tokens
from signals.notes.markup import lines_of
from signals.notes.split import split_claims
from store.errors import UserError

NOTE = """---
description: "How carts work"
---
# Carts

Totals are exact, e.g. in `a.b`. They are cached.
<!-- observerd: superseded 7c1e9a -->

- Parent item
  that wraps
  1. Child item

| File | Job |
|---|---|
| `a.py` | sums |

```sh
make test \\
  FAST=1
```

```
src/
└── cart.py  # totals
```
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_each_kind_of_statement_is_one_claim_with_exact_lines(newline):
    claims = split_claims(NOTE.replace("\n", newline), "n.md")

    assert [(c.kind, c.text.replace(newline, "\n"), c.line_start, c.line_end) for c in claims] == [
        ("description", "How carts work", 2, 2),
        ("heading", "Carts", 4, 4),
        ("sentence", "Totals are exact, e.g. in `a.b`.", 6, 6),
        ("sentence", "They are cached.", 6, 6),
        ("item", "Parent item\n  that wraps", 9, 10),
        ("item", "Child item", 11, 11),
        ("row", "| `a.py` | sums |", 15, 15),
        ("command", "make test \\\n  FAST=1", 18, 19),
        ("tree", "src/", 23, 23),
        ("tree", "cart.py  # totals", 24, 24),
    ]
    assert claims[5].context == ("Carts", "Parent item that wraps")
    assert claims[-1].context == ("Carts", "src/")


def test_a_note_inside_a_fence_or_a_tag_is_still_read():
    for text in ("```markdown\n# A\n- one\n```\n", "<rules>\n# A\n- one\n</rules>\n"):
        assert [(claim.kind, claim.text) for claim in split_claims(text, "n.md")] == [
            ("heading", "A"),
            ("item", "one"),
        ]


def test_sentences_end_in_other_scripts_too():
    assert [claim.text for claim in split_claims("合計は正確。税は別。", "n.md")] == [
        "合計は正確。",
        "税は別。",
    ]


def test_a_key_survives_a_move_and_tells_repeats_apart():
    before, after = (
        split_claims("- a b\n- a b\n", "n.md"),
        split_claims("# New\n\n* a b\n\nx\n\n* a b\n", "n.md"),
    )

    assert before[0].key != before[1].key
    assert [claim.key for claim in before] == [claim.key for claim in after if claim.kind == "item"]


def test_spans_are_exact_and_never_overlap_whatever_the_text():
    rng = random.Random(7)
    parts = [
        *lines_of(NOTE),
        "\r",
        "\r\n",
        "> ",
        "- ",
        "    ",
        "\t",
        "<!--",
        "-->",
        "`",
        "\u2028",
        "\x0c",
        "===\n",
        "語。",
    ]
    for _ in range(500):
        text = "".join(rng.choices(parts, k=rng.randrange(25)))
        position = 0
        for claim in split_claims(text, "n.md"):
            assert position <= claim.start < claim.end, text
            assert claim.text == text[claim.start : claim.end] == claim.text.strip()
            assert claim.line_start == len(lines_of(text[: claim.start + 1]))
            position = claim.end


@pytest.mark.parametrize("marker", ["- ", "> ", "1. "])
def test_nesting_is_read_up_to_the_limit_and_refused_by_name_past_it(marker):
    def note(depth):
        return f"Before.\n\n{marker * depth}deep\n\nAfter.\n"

    assert [claim.text for claim in split_claims(note(200), "n.md")] == ["Before.", "deep", "After."]
    with pytest.raises(UserError, match=r"n\.md is nested more than 200 deep at line 3"):
        split_claims(note(201), "n.md")


def test_short_rows_of_a_wide_table_take_little_memory():
    tracemalloc.start()
    claims = split_claims("|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "row\n" * 100, "n.md")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert len(claims) == 100
    assert peak < 3_000_000


def test_the_short_cuts_of_the_parser_find_the_blocks_that_the_library_finds():
    rng = random.Random(11)
    library = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    leads = [
        "- ",
        "- ",
        "- ",
        "* ",
        "1. ",
        "",
        "",
        "  ",
        "  - ",
        "    ",
        "\t",
        "> ",
        "> - ",
        "- - ",
        "-     ",
    ]
    rests = [
        "a",
        "a",
        "`a`",
        "**a**",
        "[a]: b",
        "a | b",
        "-|-",
        "---",
        "===",
        "```",
        "```a",
        "# a",
        "* *",
        "",
    ]
    for _ in range(1500):
        text = "".join(f"{rng.choice(leads)}{rng.choice(rests)}\n" for _ in range(rng.randrange(1, 7)))

        expected = [token for token in library.parse(text) if token.tag not in ("", "td", "th")]
        assert list(map(shape, block_tokens(text, "a.md"))) == list(map(shape, expected)), text


def shape(token):
    return token.type, token.map, token.level
