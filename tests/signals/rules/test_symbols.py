import pytest

from tests.support.assessing import alarms, assessed, hints, note, verdicts

CART = """class Cart:
    def add_line(self, line):
        self.lines.append(line)


def cart_total(cart):
    return 1
"""


def test_a_renamed_function_is_stale_with_its_commit_and_fix(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": "Call `cart_total()` first."})
    commit = repo.commit({"cart.py": CART.replace("cart_total", "_cart_total")})

    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.broke_in) == ("symbol-removed", "stale", commit)
    assert signal.fix == "Call `_cart_total()` first."


@pytest.mark.parametrize(
    "remnant",
    [
        {"shop.py": "# cart_total was here\n"},
        {"shop.py": 'def buy():\n    """Like cart_total."""\n'},
        {"docs/cart.md": "cart_total"},
        {"tests/test_cart.py": 'patch("cart_total")\n'},
    ],
)
def test_a_name_that_survives_only_in_comments_documents_or_mocks_is_not_alive(world, db, remnant):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": "Call `cart_total()` first."})
    repo.commit({"cart.py": "", **remnant})

    assert verdicts(repo.root, db) == [("symbol-removed", "stale", "cart_total")]


def test_the_breaking_commit_is_the_removal_and_not_an_earlier_move(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": "Call `cart_total()` first."})
    repo.rename("cart.py", "basket.py")
    assert verdicts(repo.root, db) == []

    commit = repo.commit({"basket.py": "# cart_total is gone\n"})
    repo.commit({"basket.py": ""})

    assert [signal.broke_in for signal in alarms(repo.root, db)] == [commit]


def test_names_of_other_libraries_and_banned_names_are_not_stale(world, db):
    notes = note("Prefer `useMemo` here.", "Never use `oldTotal`.", "It is all TypeScript.", "Try `flatMap`.")
    code = 'import { useMemo } from "react";\nexport function oldTotal() { return useMemo(TypeScript); }\n'
    repo = world.repo({"cart.ts": code, "CLAUDE.md": notes})
    repo.commit({"cart.ts": ""})

    assert verdicts(repo.root, db) == [("symbol-removed", "suspect", "useMemo")]


def test_an_environment_variable_that_the_code_stopped_reading_is_stale(world, db):
    notes = note("Set `SHOP_TOKEN` first.", "Set `SHOP_REGION` too.")
    repo = world.repo({"env.py": 'get("SHOP_TOKEN")\nget("SHOP_REGION")\n', "CLAUDE.md": notes})
    repo.commit({"env.py": 'get("SHOP_REGION")\n'})

    assert verdicts(repo.root, db) == [("symbol-removed", "stale", "SHOP_TOKEN")]


def test_a_name_that_left_its_file_or_its_type_is_stale(world, db):
    notes = note("`cart_total()` is in `cart.py`.", "Use `Cart.add_line`.", "`Cart` is in `cart.py`.")
    repo = world.repo({"cart.py": CART, "order.py": "order.add_line(1)\n", "CLAUDE.md": notes})
    repo.commit({"cart.py": "class Cart:\n    pass\n", "sums.py": "def cart_total(cart):\n    return 1\n"})

    moved = [found for found in verdicts(repo.root, db) if found[1] == "stale"]
    assert moved == [("symbol-moved", "stale", "cart_total"), ("symbol-moved", "stale", "add_line")]


def test_a_name_among_others_may_stand_beside_a_file_for_another_reason(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": note("`cart.py` has `Cart`, as `cart_total()` needs.")})
    repo.commit({"cart.py": "class Cart:\n    pass\n", "sums.py": "def cart_total(cart):\n    return 1\n"})

    assert verdicts(repo.root, db) == [("symbol-moved", "suspect", "cart_total")]


def test_a_name_that_never_existed_is_stale_only_in_a_list_of_the_projects_own(world, db):
    own = note("`cart_total()` sums", "`CartLine` holds", "`add_line()` adds", "`drop_line()` drops")
    foreign = note(
        "`is_dataclass` asks", "`lru_cache` caches", "`total_ordering` orders", "`cached_property` keeps"
    )
    repo = world.repo(
        {
            "cart.py": CART + "class CartLine:\n    pass\nlru_cache(total_ordering, is_dataclass)\n",
            "CLAUDE.md": f"# A\n{own}# B\n{foreign}",
        }
    )

    assert verdicts(repo.root, db) == [("symbol-missing", "stale", "drop_line")]


def test_a_changed_body_is_a_hint_but_comments_spacing_and_neighbours_are_not(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": "`cart_total()` rounds down."})
    before = assessed(repo.root, db)["`cart_total()` rounds down."].score
    repo.commit(
        {"cart.py": CART.replace("    return 1", "    # One.\n    return  1").replace("append", "add")}
    )
    assert ("definition-changed", "cart_total") not in hints(repo.root, db)
    assert assessed(repo.root, db)["`cart_total()` rounds down."].score > before

    repo.commit({"cart.py": CART.replace("return 1", "return 2")})

    assert verdicts(repo.root, db) == []
    assert ("definition-changed", "cart_total") in hints(repo.root, db)


def test_a_name_in_an_uncommitted_file_is_alive(world, db):
    repo = world.repo({"cart.py": CART, "CLAUDE.md": "Call `cart_total()` first."})
    repo.commit({"cart.py": ""})
    repo.write({"sums.py": CART})

    assert verdicts(repo.root, db) == []


def test_untracked_memory_is_dated_by_its_own_date_before_its_files(world, db):
    repo = world.repo({"cart.py": CART})
    first = repo.git("log", "-1", "--format=%H %cI").split()
    repo.commit({"cart.py": ""})
    repo.remember(
        {"a.md": f"---\nmetadata:\n  modified: {first[1]}\n---\n`cart_total()` sums, as it originally did.\n"}
    )

    [result] = assessed(repo.root, db).values()
    assert (result.written_in, result.signals[0].level) == (first[0], "stale")


@pytest.mark.parametrize("call", ["loadOrders();", "shop.restock(3);"])
def test_a_removed_function_in_a_sample_is_suspect(world, db, call):
    code = "export function loadOrders() {}\nexport class Shop {\n  restock(count) {\n  }\n}\n"
    repo = world.repo({"CLAUDE.md": f"```ts\n{call}\nconsole.log(1);\n```\n", "shop.ts": code})
    repo.commit({"shop.ts": "export class Shop {}\n"})

    assert [(signal.rule, signal.level) for signal in alarms(repo.root, db)] == [
        ("symbol-removed", "suspect")
    ]


def test_a_name_that_only_a_mock_still_defines_is_stale_unless_it_moved_into_the_tests(world, db):
    mock = "class FakeCart:\n    def add_line(self, line):\n        pass\n"
    notes = note("Call `add_line()` first.", "Call `cart_total()` last.")
    repo = world.repo({"cart.py": CART, "tests/fakes.py": mock, "CLAUDE.md": notes})
    repo.commit({"cart.py": "", "tests/helpers.py": "def cart_total(cart):\n    return 1\n"})

    assert verdicts(repo.root, db) == [("symbol-removed", "stale", "add_line")]


@pytest.mark.parametrize(
    ("said", "levels"),
    [
        (["`SHOP_TOKEN` (deprecated)"], []),
        (["Set `SHOP_TOKEN` first.", "`SHOP_TOKEN` is deprecated."], ["suspect"]),
        (["Set `SHOP_TOKEN` first.", "The rest is deprecated."], ["stale"]),
    ],
)
def test_a_variable_that_the_note_calls_deprecated_may_go(world, db, said, levels):
    repo = world.repo({"env.py": 'get("SHOP_TOKEN")\n', "CLAUDE.md": note(*said)})
    repo.commit({"env.py": ""})

    assert [signal.level for signal in alarms(repo.root, db)] == levels


def test_a_variable_that_a_dependency_reads_by_itself_is_not_stale(world, db):
    files = {"package.json": '{"dependencies": {"@sentry/node": "9"}}', "CLAUDE.md": "Set `SENTRY_DSN`."}
    repo = world.repo(files | {"app.ts": "init(process.env.SENTRY_DSN);\n"})
    repo.commit({"app.ts": "init();\n"})

    assert verdicts(repo.root, db) == [("symbol-removed", "suspect", "SENTRY_DSN")]


@pytest.mark.parametrize(
    ("sample", "prose", "levels"),
    [
        ("new Shop(loadOrders);", "", []),
        ("function loadOrders() {}\nloadOrders();", "", []),
        ("new Shop(loadOrders);", "Call `loadOrders` first.", ["stale", "suspect"]),
    ],
)
def test_a_sample_may_just_happen_to_share_a_name(world, db, sample, prose, levels):
    code = {"src/a.js": "export function loadOrders() {}\n"}
    repo = world.repo(code | {"CLAUDE.md": f"{prose}\n\n```js\n{sample}\n```\n"})
    repo.commit({"src/a.js": "export {}\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == levels


@pytest.mark.parametrize(
    ("script", "is_stale"), [("GPU_HOME=/usr make\n", False), ('cd "$GPU_HOME"\n', True)]
)
def test_a_variable_that_the_project_only_set_is_another_programs(world, db, script, is_stale):
    repo = world.repo({"run.sh": script, "CLAUDE.md": note("Set `GPU_HOME` first.")})
    repo.commit({"run.sh": "make\n"})

    assert (("symbol-removed", "stale", "GPU_HOME") in verdicts(repo.root, db)) == is_stale


@pytest.mark.parametrize(
    ("source", "said", "level"),
    [
        ("class JsonName {}\n", "Use `JsonName`.", "stale"),
        ("class JsonName {}\n", "We once had trouble with JsonName.", "suspect"),
        (
            "import a.JsonName;\nclass A {\n  @JsonName int b;\n  JsonName c;\n}\n",
            "Use `JsonName`.",
            "suspect",
        ),
    ],
)
def test_a_name_is_stale_only_if_it_is_set_apart_and_was_the_projects(world, db, source, said, level):
    repo = world.repo({"src/A.java": source, "CLAUDE.md": note(said)})
    repo.commit({"src/A.java": "class B {}\n"})

    assert [signal.level for signal in alarms(repo.root, db)] == [level]


@pytest.mark.parametrize(("helper", "level"), [("tests/helpers.py", "suspect"), ("tests/mocks.py", "stale")])
def test_a_name_that_the_tests_define_may_be_their_own(world, db, helper, level):
    code = "def wait_turn():\n    pass\n"
    repo = world.repo({"src/a.py": code, helper: code, "CLAUDE.md": note("Call `wait_turn`.")})
    repo.commit({"src/a.py": "pass\n"})

    assert verdicts(repo.root, db) == [("symbol-removed", level, "wait_turn")]


def test_a_setting_that_was_dropped_may_be_its_tools_default(world, db):
    repo = world.repo({"lint.yaml": "noSecrets: on\n", "CLAUDE.md": note("`noSecrets` is on.")})
    repo.commit({"lint.yaml": "extends: all\n"})

    assert verdicts(repo.root, db) == [("symbol-removed", "suspect", "noSecrets")]
