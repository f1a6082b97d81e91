import random
from dataclasses import replace
from pathlib import Path

from signals import watches
from signals.assess import assess
from signals.rules.registry import RULES
from signals.score import NEUTRAL
from store.records import Claim
from tests.support.scenes import assessed, claim_set_of, note, verdicts

CART = "def cart_total():\n    return 1\n"


def test_stale_outranks_suspect_outranks_touched_outranks_neutral_outranks_confirmed(world, db):
    said = ("See `a.py`.", "`cart_total()` is odd.", "See `c.py`.", "Be kind.", "See `d.py`.")
    repo = world.repo({"a.py": "a", "b.py": CART, "c.py": "c", "d.py": "d", "CLAUDE.md": note(*said)})
    repo.commit({"a.py": None, "b.py": CART.replace("1", "2"), "c.py": "cc"})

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


class NoCache:
    def get(self, namespace, key):
        return None

    def get_many(self, namespace, keys):
        return {}

    def put(self, namespace, key, value):
        pass

    def put_many(self, namespace, values):
        pass


def test_assessing_only_the_watching_claims_equals_a_fresh_audit(world, db):
    def source(number, name="load", limit=5):
        return f"LIMIT_{number} = {limit}\n\n\ndef {name}_row{number}():\n    return {limit}\n"

    said = [
        "`src/` has 4 modules.",
        "Tests are `src/*0.py`.",
        "`make lint`",
        "TODO: gift wrap",
        "Mind the parser.",
    ]
    for n in range(4):
        said += [f"See `src/m{n}.py`.", f"`LIMIT_{n}` is 5.", f"`load_row{n}()` is in `m{n}.py`."]
    files = {f"src/m{n}.py": source(n) for n in range(4)}
    repo = world.repo(files | {"Makefile": "lint:\n", "CLAUDE.md": note(*said)})
    claim_set = claim_set_of(repo.root, db)
    kept, rng, skipped = assess(claim_set, claim_set.claims), random.Random(3), 0
    for _ in range(14):
        n, since = rng.randrange(4), claim_set.repo.commit
        path = rng.choice([f"src/m{n}.py", f"src/m{n}.py", f"lib/m{n}.py", "src/gift_wrap.py"])
        text = rng.choice([None, source(n), source(n, name="read"), source(n, limit=9)])
        change = {path: text or (None if (repo.root / path).exists() else "")}
        repo.commit(
            rng.choice([change] * 4 + [{"Makefile": "check:\n"}]), rng.choice(["Tidy", "Drop the parser"])
        )
        claim_set = claim_set_of(repo.root, db)
        keys = watches.changed_keys(claim_set.repo, since)
        due = [claim for claim in claim_set.claims if keys.intersection(kept[claim.id].watches)]
        kept |= assess(claim_set, due)
        skipped += len(claim_set.claims) - len(due)

        fresh = assess(replace(claim_set_of(repo.root, db), cache=NoCache()), claim_set.claims)
        assert {key: found.signals for key, found in kept.items()} == {
            key: f.signals for key, f in fresh.items()
        }
    assert skipped > 60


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
