import pytest

from signals.anchors.extract import anchors_of, read_claim
from signals.anchors.mention import Stance
from store.records import Claim


def claim(text):
    return Claim(key="k", kind="item", text=text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See src/cart.py:12, or https://a.io/b/c.py.", [("path", "src/cart.py")]),
        ("`src/{a,b}.ts`", [("path", "src/a.ts"), ("path", "src/b.ts")]),
        ("`Cart.total()` since 3fa9c21", [("symbol", "Cart"), ("symbol", "total"), ("commit", "3fa9c21")]),
        ("`MAX_SIZE` is 10", [("symbol", "MAX_SIZE"), ("value", "MAX_SIZE=10")]),
        ("Run `CI=1 npm run lint`", [("command", "npm lint")]),
        ("Needs Python 3.11+", [("version", "Python=3.11+")]),
        ("Six crates", [("count", "crates=6")]),
        ("Be kind <!-- src/cart.py --> to all", []),
    ],
)
def test_anchors_are_found(text, expected):
    assert [(anchor.kind, anchor.value) for anchor in anchors_of(claim(text))] == expected


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Use `new_way`, not `old_way`", ["old_way"]),
        ("Do not use `old_way`, use `new_way`", ["old_way"]),
        ("`old_way` and `odd_way` were both removed", ["old_way", "odd_way"]),
        ("~~`old_way`~~ `new_way`", ["old_way"]),
        ("Never edit `gen_file` by hand", []),
        ("No locks in `new_way`", []),
        ("不要使用 `old_way`", ["old_way"]),
    ],
)
def test_a_denial_covers_only_what_it_is_about(text, denied):
    reading = read_claim(claim(text))

    assert [m.value for m in reading.of_kind("symbol") if Stance.DENIED in reading.stance(m)] == denied
