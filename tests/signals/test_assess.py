import random
from dataclasses import replace
from pathlib import Path

from signals.assess import assess
from signals.rules.summaries import RULES
from signals.score import NEUTRAL
from store.records import Claim
from tests.support.assessing import assessed, claim_set_of, note, verdicts

CART = "def cart_total():\n    return 1\n"


def test_stale_outranks_suspect_outranks_touched_outranks_neutral_outranks_confirmed(world, db):
    said = ("See `a.py`.", "See `src/e.py`.", "See `c.py`.", "Be kind.", "See `d.py`.")
    repo = world.repo({"a.py": "a", "src/b.py": CART, "c.py": "c", "d.py": "d", "CLAUDE.md": note(*said)})
    repo.commit({"a.py": None, "c.py": "cc"})

    scores = [result.score for result in assessed(repo.root, db).values()]
    assert scores == sorted(set(scores), reverse=True)


def test_age_and_shifted_lines_add_nothing(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": note("Be kind.", "See `cart.py:99`.")})
    before = {text: result.score for text, result in assessed(repo.root, db).items()}
    for number in range(3):
        repo.commit({"other.txt": str(number)})

    after = assessed(repo.root, db)
    assert {text: result.score for text, result in after.items()} == before
    assert (after["Be kind."].score, after["Be kind."].checked) == (NEUTRAL, False)


def test_a_shallow_clone_gives_unknown_and_never_stale(world, db):
    repo = world.repo(
        {"src/cart.py": CART, "src/tax.py": "", "CLAUDE.md": note("`src/cart.py`", "`cart_total()`")}
    )
    repo.commit({"src/cart.py": None})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(world.root / "shallow"))

    results = assessed(world.root / "shallow", db).values()
    assert [(bool(result.unknown), result.checked) for result in results] == [(True, False)] * 2


def test_a_missing_object_gives_unknown_and_never_stale(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": note("Call `cart_total()`.")})
    repo.commit({"cart.py": CART + "\n"})
    blob = repo.git("rev-parse", "HEAD:cart.py")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()

    [result] = assessed(repo.root, db).values()
    assert result.unknown
    assert not [signal for signal in result.signals if signal.level]


def test_a_path_or_a_name_that_went_into_a_submodule_is_unknown(world, db):
    repo = world.repo({"lib/cart.py": CART, "CLAUDE.md": note("See `lib/cart.py`.", "Call `cart_total()`.")})
    repo.git("rm", "-rq", "lib")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    repo.git("commit", "-qm", "Use a submodule")

    assert verdicts(repo.root, db) == []
    assert all(result.unknown for result in assessed(repo.root, db).values())


def test_a_finding_is_dated_by_when_it_was_first_seen(world, db):
    repo = world.repo({"cart.py": CART})
    finding = Claim(
        id="f", key="f", kind="sentence", text="`cart_total()` sums.", finding_id="f", first_seen=world.tick()
    )
    commit = repo.commit({"cart.py": ""})

    result = assess(replace(claim_set_of(repo.root, db), claims=[finding]), [finding])["f"]
    assert (result.signals[0].level, result.signals[0].broke_in) == ("stale", commit)


def test_hostile_text_is_assessed_like_any_other(world, db):
    rng = random.Random(1)
    parts = [
        *"`/.*-_$~{}[]()<>|\\:#=\"' \n",
        "src/cart.py",
        "cart_total",
        "--x",
        "npm run ",
        "../",
        "é",
        "\x1b",
        "12",
    ]
    text = "\n".join("- " + "".join(rng.choices(parts, k=rng.randrange(1, 25))) for _ in range(400))
    files = {"src/cart.py": CART, "package.json": '{"scripts": [], "bin": 3}', ".gitignore": "[z-a]\n!\n\\\n"}
    repo = world.repo(files | {"CLAUDE.md": text + "\n\n`" + "a/" * 1900 + "`\n\n" + "(" * 9000})
    repo.commit({"src/cart.py": None})

    results = assessed(repo.root, db).values()
    assert all(0 < result.score <= 1 and not result.unknown for result in results)


def test_every_rule_has_a_docs_entry():
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text()
    assert [name for name in RULES if f"### `{name}`" not in page] == []
