import pytest

from signals.notes import front_matter


def parse(block):
    return front_matter.parse(f"---\n{block}\n---\nText.\n")


@pytest.mark.parametrize(
    "line",
    [
        *("x: !!bool maybe", "x: !!timestamp soon", 'x: !!int ""', 'x: "\\UFFFFFFFF"'),
        *("x: " + "1:" * 200 + "1.5", "? 0x" + "f" * 5000, "x: " + "[" * 5000),
    ],
    ids=lambda line: line[:20],
)
def test_a_value_that_cannot_be_built_does_not_cost_the_other_fields(line):
    assert parse(f"name: carts\n{line}").get("name") == "carts"


def test_a_list_is_never_spelled_out_as_a_field():
    assert parse("a: &a [x, x]\nb: &b [*a, *a]\nname: [*b, *b]").get("name") is None


@pytest.mark.parametrize(
    "spelling", ["2024-03-15T14:30:00Z", "2024-03-15 16:30:00 +02:00", "'2024-03-15 14:30'"]
)
def test_the_time_of_the_last_change_is_read(spelling):
    assert parse(f"metadata:\n  modified: {spelling}").modified == 1710513000
