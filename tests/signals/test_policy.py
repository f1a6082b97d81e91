import pytest

from signals import policy
from signals.policy import Setting
from store.records import Signal
from tests.support.scenes import hints, note, verdicts

REAL = [f"src/{name}.py" for name in ("cart", "tax", "ship", "pay", "mail", "user")]
MADE_UP = [f"lib/{name}.rb" for name in ("task", "plan", "step", "goal", "note", "tag")]


def level(proof, setting):
    return policy.judged(Signal(rule="r", subject="s", message="m", proof=proof), setting).level


@pytest.mark.parametrize("proof", sorted(policy.REFUTING))
def test_no_absence_is_an_alert_in_text_that_does_not_describe_the_repository(proof):
    assert {level(proof, each) for each in (Setting.UNGROUNDED, Setting.RECORD, Setting.DENIED)} == {None}


@pytest.mark.parametrize("words", ["Totals are in {}.", "合計は {} にある。", "Суммы лежат в {}."])
@pytest.mark.parametrize(("others", "is_stale"), [(REAL[1:], True), (MADE_UP, False), ([], True)])
def test_history_tells_a_description_from_borrowed_text_in_any_language(world, db, words, others, is_stale):
    text = note(*(words.format(f"`{path}`") for path in (REAL[0], *others)))
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": text})
    repo.commit({REAL[0]: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", REAL[0])] * is_stale
    assert (("path-deleted", REAL[0]) in hints(repo.root, db)) != is_stale


def test_a_note_stays_grounded_when_all_that_it_names_is_deleted(world, db):
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": note(*(f"`{path}`" for path in REAL))})
    repo.commit(dict.fromkeys(REAL))

    assert verdicts(repo.root, db) == [("path-deleted", "stale", path) for path in REAL]


def test_one_borrowed_section_does_not_excuse_the_rest(world, db):
    own, borrowed = (note(*(f"`{path}`" for path in paths)) for paths in (REAL, [REAL[0], *MADE_UP]))
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": f"# One\n{own}# Two\n{borrowed}"})
    repo.commit({REAL[0]: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", REAL[0])]


@pytest.mark.parametrize(
    ("name", "is_stale"),
    [("phase2_details", False), ("cart_refactoring", False), ("cart_plan", False), ("structure", True)],
)
def test_the_record_of_a_piece_of_work_may_name_what_has_gone(world, db, name, is_stale):
    repo = world.repo({REAL[0]: "1", f".serena/memories/{name}.md": note(f"Totals are in `{REAL[0]}`.")})
    repo.commit({REAL[0]: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", REAL[0])] * is_stale


def test_a_file_that_never_existed_is_stale_among_real_ones_but_not_in_a_recipe(world, db):
    listed = note(*(f"`{path}`" for path in (*REAL, "src/gift.py")))
    recipe = "1. Create `src/coupon.py`\n2. Register it in `src/cart.py`\n"
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": f"# One\n{listed}# Two\n{recipe}"})

    assert verdicts(repo.root, db) == [("path-missing", "stale", "src/gift.py")]
