"""The path rules on the entries of a drawn tree."""

import pytest

from tests.support.assessing import alarms, hints, verdicts


@pytest.mark.parametrize(
    "tree",
    [
        "shop/\n├── src/\n│   ├── cart.py # a\n│   ├── tax.py\n│   ├── old.py\n│   └── ship.py\n└── lib/\n",
        "src/\n  cart.py    totals\n  tax.py\n  old.py\n  ship.py\nlib/\n",
    ],
)
def test_tree_entries_are_judged_in_their_own_folder(world, db, tree):
    files = dict.fromkeys(("src/cart.py", "src/tax.py", "src/old.py", "lib/ship.py"), "")
    repo = world.repo(files | {"CLAUDE.md": f"```\n{tree}```\n"})
    repo.commit({"src/old.py": None})

    assert verdicts(repo.root, db) == [
        ("path-deleted", "stale", "old.py"),
        ("path-missing", "stale", "ship.py"),
    ]


@pytest.mark.parametrize(("top", "expected"), [("shop", ["own.vue"]), ("your-project", [])])
def test_the_tree_of_the_readers_project_is_not_this_one(world, db, top, expected):
    tree = f"```\n{top}/\n└── parts/\n" + "".join(f"    ├── {name}.vue\n" for name in ("a", "b", "c", "own"))
    repo = world.repo({f"base/parts/{name}.vue": "" for name in "abc"} | {"CLAUDE.md": f"{tree}```\n"})

    assert [signal.subject for signal in alarms(repo.root, db)] == expected


def test_the_top_of_a_tree_may_share_its_name_with_a_package(world, db):
    tree = "```\nledger (parent pom)\n├── app/\n├── docs/\n├── web/\n└── delivery/\n```\n"
    files = [f"app/src/ledger/{name}/Main.java" for name in ("app", "docs", "web")]
    files += ["delivery/pom.xml", "docs/a.md", "web/a.js"]
    repo = world.repo(dict.fromkeys(files, "") | {"CLAUDE.md": tree})

    assert verdicts(repo.root, db) == []


def test_a_tree_whose_top_has_a_child_of_the_same_name(world, db):
    tree = "```\nShop/\n├── Shop/\n│   ├── App.swift\n│   └── Old.swift\n├── ShopTests/\n└── docs/\n```\n"
    files = dict.fromkeys(("Shop/App.swift", "Shop/Old.swift", "ShopTests/A.swift", "docs/a.md"), "")
    repo = world.repo(files | {"CLAUDE.md": tree})
    assert (verdicts(repo.root, db), hints(repo.root, db)) == ([], [])

    repo.commit({"Shop/Old.swift": None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", "Old.swift")]


@pytest.mark.parametrize(
    ("home", "level"), [("src/ui/forms/new", "suspect"), ("src", "suspect"), ("src/api", "stale")]
)
def test_a_tree_is_easily_drawn_at_another_depth(world, db, home, level):
    tree = "src/ui/\n" + "".join(f"├── {name}.ts\n" for name in ("a", "b", "c", "pay"))
    files = {f"src/ui/{name}.ts": "" for name in "abc"} | {f"{home}/pay.ts": ""}

    assert verdicts(world.repo(files | {"CLAUDE.md": f"```\n{tree}```\n"}).root, db) == [
        ("path-missing", level, "pay.ts")
    ]


def test_a_tree_that_starts_with_the_projects_name_means_the_top(world, db):
    files = {"api/a.py": "1", "test/shop/api/b.py": "2", "charts/shop/a.yml": ""}
    repo = world.repo(files | {"CLAUDE.md": "```\nshop/\n├── api/\n└── test/\n```\n"})
    repo.git("mv", "test/shop", "test/e2e")
    repo.commit({})

    assert verdicts(repo.root, db) == []


def test_a_pattern_in_a_tree_is_no_file(world, db):
    tree = "src/\n" + "".join(f"├── {name}\n" for name in ("a.ts", "b.ts", "c.ts", "*Page.ts"))
    files = dict.fromkeys(("src/a.ts", "src/b.ts", "src/c.ts", "src/CartPage.ts"), "")

    assert verdicts(world.repo(files | {"CLAUDE.md": f"```\n{tree}```\n"}).root, db) == []


def test_a_tree_that_moved_with_its_note_is_wrong_only_in_its_first_line(world, db):
    files = {
        "CLAUDE.md": "```\npkg/shop/\n├── cart.py\n└── tax.py\n```\n",
        "cart.py": "A = 1\n",
        "tax.py": "B = 2\n",
    }
    repo = world.repo({f"pkg/shop/{name}": text for name, text in files.items()})
    moved = {f"pkg/store/{name}": text for name, text in files.items()}
    repo.commit({f"pkg/shop/{name}": None for name in files} | moved)

    assert verdicts(repo.root, db) == [("path-renamed", "stale", "pkg/shop/")]
