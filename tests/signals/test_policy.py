import json
import shutil

import pytest

from signals import policy
from signals.policy import Setting
from store.records import Signal
from tests.support.assessing import alarms, hints, note, verdicts

REAL = [f"src/{name}.py" for name in ("cart", "tax", "ship", "pay", "mail", "user")]
DATA = "data/totals.json"
MADE_UP = [f"lib/{name}.rb" for name in ("task", "plan", "step", "goal", "note", "tag")]


def level(proof, setting):
    return policy.judged(Signal(rule="r", subject="s", message="m", proof=proof), setting).level


@pytest.mark.parametrize("proof", sorted(policy.REFUTING))
def test_no_absence_is_an_alert_in_text_that_does_not_describe_the_repository(proof):
    assert {level(proof, each) for each in (Setting.UNGROUNDED, Setting.RECORD, Setting.DENIED)} == {None}


@pytest.mark.parametrize("words", ["Totals are in {}.", "合計は {} にある。", "Суммы лежат в {}."])
@pytest.mark.parametrize(("others", "is_stale"), [(REAL[1:], True), (MADE_UP, False), ([], True)])
def test_history_tells_a_description_from_borrowed_text_in_any_language(world, db, words, others, is_stale):
    text = note(*(words.format(f"`{path}`") for path in (DATA, *others)))
    repo = world.repo({path: path for path in (DATA, *REAL)} | {"CLAUDE.md": text})
    repo.commit({DATA: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", DATA)] * is_stale
    assert (("path-deleted", DATA) in hints(repo.root, db)) != is_stale


def test_a_note_stays_grounded_when_all_that_it_names_is_deleted(world, db):
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": note(*(f"`{path}`" for path in REAL))})
    repo.commit(dict.fromkeys(REAL))

    assert verdicts(repo.root, db) == [("path-deleted", "stale", path) for path in REAL]


def test_one_borrowed_section_does_not_excuse_the_rest(world, db):
    many = [f"{top}/{path}" for top in "ab" for path in MADE_UP]
    own = note(*(f"`{path}`" for path in (DATA, *REAL)))
    borrowed = note(*(f"See `{path}`." for path in (DATA, *many)))
    repo = world.repo(
        {path: path for path in (DATA, *REAL)} | {"CLAUDE.md": f"# One\n{own}# Two\n{borrowed}"}
    )
    repo.commit({DATA: None})

    assert [(signal.level, signal.line) for signal in alarms(repo.root, db)] == [("stale", 2)]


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


@pytest.mark.parametrize(("count", "expected"), [(1, 1), (3, 0)])
def test_a_slip_comes_alone_and_a_plan_names_many_files_that_never_were(world, db, count, expected):
    said = note(*(f"See `{path}`." for path in (*REAL, *(f"src/step{n}.py" for n in range(count)))))
    repo = world.repo({path: path for path in REAL} | {"CLAUDE.md": said})

    assert [signal.level for signal in alarms(repo.root, db)] == ["suspect"] * expected


@pytest.mark.parametrize(
    ("said", "deleted", "renamed"),
    [
        ("Totals are in `src/cart.py`.", ["stale"], ["stale"]),
        ("Use nouns (e.g. `tax`), as `src/cart.py` does.", ["stale"], ["stale"]),
        ("Use nouns, e.g. `src/cart.py`.", ["suspect"], ["stale"]),
        ("Use nouns, e.g. cart.py", [], ["stale"]),
    ],
)
def test_a_dead_example_still_makes_its_point(world, db, said, deleted, renamed):
    repo = world.repo({"src/cart.py": "TOTAL = 1\n", "CLAUDE.md": note(said)})
    repo.rename("src/cart.py", "src/basket.py")
    assert [signal.level for signal in alarms(repo.root, db)] == renamed

    repo.commit({"src/basket.py": None})
    assert [signal.level for signal in alarms(repo.root, db)] == deleted


@pytest.mark.parametrize(("folder", "is_stale"), [("docs/_archive/shop", False), ("docs/shop", True)])
def test_a_note_that_was_put_away_is_a_record(world, db, folder, is_stale):
    repo = world.repo({REAL[0]: "1", f"{folder}/AGENTS.md": note(f"Totals are in `{REAL[0]}`.")})
    repo.commit({REAL[0]: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", REAL[0])] * is_stale


@pytest.mark.parametrize(
    "said", ["| `*_view.py` | `cart_view.py` |", "| `cart_view.py` | `basket_view.py` |"]
)
def test_an_instance_of_a_pattern_and_an_old_name_beside_the_new_are_suspect(world, db, said):
    repo = world.repo({"cart_view.py": "VIEW = 1\n", "CLAUDE.md": f"| A | B |\n|---|---|\n{said}\n"})
    repo.rename("cart_view.py", "basket_view.py")

    assert verdicts(repo.root, db) == [("path-renamed", "suspect", "cart_view.py")]


@pytest.mark.parametrize(
    ("file", "levels"), [("CLAUDE.md", ["stale", "stale"]), (".cursor/rules/a.mdc", ["suspect", "stale"])]
)
def test_a_rule_says_where_things_should_go_and_only_a_whole_path_disproves_it(world, db, file, levels):
    said = note("Contexts go in `src/contexts/`.", "Logins are saved by `src/contexts/auth.ts`.")
    repo = world.repo({"src/contexts/auth.ts": "1", "src/a.ts": "", file: said})
    repo.git("rm", "src/contexts/auth.ts")
    repo.commit({})

    assert [signal.level for signal in alarms(repo.root, db)] == levels


@pytest.mark.parametrize("folder", ["pkg/backup", "pkg/rules", "pkg/history"])
def test_a_package_may_have_any_name(world, db, folder):
    files = {f"{folder}/cart.py": "1", f"{folder}/tax.py": "2", f"{folder}/CLAUDE.md": note("See `cart.py`.")}
    repo = world.repo(files)
    repo.commit({f"{folder}/cart.py": None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", "cart.py")]


def test_a_checkout_may_have_any_name(world, db):
    repo = world.repo({REAL[0]: "1", "CLAUDE.md": note(f"See `{REAL[0]}`.")}, name="journal-app")
    repo.commit({REAL[0]: None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", REAL[0])]


STORY = " The cause took a week to find, and the order of the calls turned out to matter a great deal." * 3


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Sums come from `add_totals`.", "stale"),
        (f"Sums come from `add_totals`.{STORY}", "suspect"),
        (f"Sums come from `add_totals`.\n{STORY}", "suspect"),
        (f"Sums come from `add_totals`.\n\n{STORY}", "stale"),
        (f"- `add_totals` gives the sums.{STORY}", "stale"),
        (f"Sums come from `src/cart.py`.{STORY}", "stale"),
    ],
)
def test_a_bare_name_in_a_long_paragraph_may_be_part_of_a_story(world, db, said, expected):
    repo = world.repo({"src/cart.py": "def add_totals():\n    return 0\n", "CLAUDE.md": f"{said}\n"})
    repo.commit({"src/cart.py": None})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


@pytest.mark.parametrize(
    ("sample", "expected"), [('import "src/cart.js";', "stale"), ("total(); // from src/cart.js", "suspect")]
)
def test_a_path_that_only_labels_a_sample_misleads_less_than_one_in_its_code(world, db, sample, expected):
    repo = world.repo({"src/cart.js": "export const total = 1;\n", "CLAUDE.md": f"```js\n{sample}\n```\n"})
    repo.commit({"src/cart.js": None, "src/basket.js": "export const total = 1;\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


def test_in_a_skill_only_a_build_file_proves_a_command_stale(world, db):
    def manifest(entries):
        return json.dumps({"scripts": entries, "bin": {f"shop-{name}": "x.js" for name in entries}})

    text = note("Run `npm run clean`.", "Run `shop-clean --all`.")
    repo = world.repo({"package.json": manifest({"clean": "x"}), ".claude/skills/tidy/SKILL.md": text})
    repo.commit({"package.json": manifest({"lint": "y"})})

    assert [found[1:] for found in verdicts(repo.root, db)] == [("stale", "clean"), ("suspect", "shop-clean")]


def test_a_skill_that_came_with_a_kit_is_the_project_s_own_once_it_is_edited(world, db):
    skill, said = ".claude/skills/plan/SKILL.md", note("Follow [the steps](/kit/0.md).")
    repo = world.repo({f"kit/{number}.md": "Plan." for number in range(100)} | {skill: said})
    repo.commit({"kit/0.md": None})
    assert [signal.level for signal in alarms(repo.root, db)] == ["suspect"]

    repo.commit({skill: f"{said}\nBe brief.\n"})
    assert [signal.level for signal in alarms(repo.root, db)] == ["stale"]


@pytest.mark.parametrize(("others", "expected"), [(REAL, ["stale"]), (MADE_UP, [])])
def test_a_skill_that_sets_up_another_project_names_that_one_s_tasks(world, db, others, expected):
    text = note("Run `npm run dev`.", *(f"Edit `{path}`." for path in others))
    files = {"package.json": '{"scripts": {"dev": "x"}}', ".claude/skills/start/SKILL.md": text}
    repo = world.repo(dict.fromkeys(REAL, "") | files)
    repo.commit({"package.json": '{"scripts": {"lint": "y"}}'})

    assert [signal.level for signal in alarms(repo.root, db)] == expected


@pytest.mark.parametrize(("rest", "expected"), [("", "stale"), ("include $(TOOL)/rules\n", "suspect")])
def test_a_skill_s_task_is_stale_only_if_the_build_files_can_be_read_whole(world, db, rest, expected):
    files = {"Makefile": "tidy:\n\tx\n", ".claude/skills/tidy/SKILL.md": note("Run `make tidy`.")}
    repo = world.repo(files)
    repo.commit({"Makefile": f"{rest}lint:\n\ty\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


@pytest.mark.parametrize(("new", "expected"), [("core/engine.rb", "stale"), ("gem/lib/engine.rb", "suspect")])
def test_a_skill_s_path_still_leads_to_a_file_that_moved_into_a_package(world, db, new, expected):
    repo = world.repo({"lib/engine.rb": "x = 1\n", ".claude/agents/a.md": note("Test `lib/engine.rb`.")})
    repo.commit({"lib/engine.rb": None, new: "x = 1\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


@pytest.mark.parametrize(
    ("beside", "expected"), [("It is in `src/cart.py`.", "stale"), ("Be brief.", "suspect")]
)
def test_a_name_in_a_rule_is_ours_only_beside_something_else_of_ours(world, db, beside, expected):
    said = note("Call `agent_status()` first.", beside)
    repo = world.repo({"src/cart.py": "def agent_status(): ...\n", ".cursor/rules/a.mdc": said})
    repo.commit({"src/cart.py": "x = 1\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


@pytest.mark.parametrize(
    ("file", "said", "expected"),
    [
        ("api/AGENTS.md", "Routes go in `app/routes.py`.", "suspect"),
        ("api/AGENTS.md", "Routes go in `web/app/routes.py`.", "stale"),
        ("web/AGENTS.md", "Routes go in `app/routes.py`.", "stale"),
        ("AGENTS.md", "Routes go in `app/routes.py`.", "stale"),
        ("api/AGENTS.md", "Run `make serve`.", "suspect"),
        ("web/AGENTS.md", "Run `make serve`.", "stale"),
        ("web-template/AGENTS.md", "Routes go in `web/app/routes.py`.", "suspect"),
        ("examples/shop/AGENTS.md", "Routes go in `web/app/routes.py`.", "suspect"),
        ("src/com/example/AGENTS.md", "Routes go in `web/app/routes.py`.", "stale"),
    ],
)
def test_what_another_package_lost_may_not_be_what_a_note_meant(world, db, file, said, expected):
    repo = world.repo({"web/app/routes.py": "1", "web/Makefile": "serve:\n\ttrue\n", file: note(said)})
    repo.commit({"web/app/routes.py": None, "web/Makefile": "lint:\n\tfalse\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [expected]


@pytest.mark.parametrize(
    ("said", "expected"),
    [("Reviews skip lock files: yarn.lock, go.sum.", []), ("The pins are in `yarn.lock`.", ["stale"])],
)
def test_a_bare_data_file_in_running_text_may_be_a_kind_of_file(world, db, said, expected):
    repo = world.repo({"yarn.lock": "1", "a.py": "", "CLAUDE.md": note(said)})
    repo.commit({"yarn.lock": None})

    assert [signal.level for signal in alarms(repo.root, db) if signal.kind == "path"] == expected


def test_an_old_folder_beside_its_new_name_is_suspect(world, db):
    said = note("Les modèles: `app/domain/` (avant, `app/models/`)")
    repo = world.repo({"app/models/user.py": "A = 1\n", "CLAUDE.md": said})
    repo.commit({"app/models/user.py": None, "app/domain/user.py": "A = 1\n"})

    assert verdicts(repo.root, db) == [("path-renamed", "suspect", "app/models/")]


def test_a_pattern_below_a_link_to_a_folder_is_left_alone(world, db):
    repo = world.repo({"guides/a.md": "A\n", "CLAUDE.md": note("The guides are `guides/*.md`.")})
    repo.commit({"guides/a.md": None, "shared/b.md": "B\n"})
    assert verdicts(repo.root, db) == [("glob-empty", "stale", "guides/*.md")]

    shutil.rmtree(repo.root / "guides", ignore_errors=True)
    (repo.root / "guides").symlink_to("shared")
    repo.commit({})
    assert verdicts(repo.root, db) == []
