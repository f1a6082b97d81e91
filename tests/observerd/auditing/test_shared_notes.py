"""Notes that serve more than one project are not judged against just one."""

import pytest

from tests.support.shop import CODE, NOTE, SHOP, queue, stale_subjects
from tests.support.world import Repo

pytestmark = pytest.mark.usefixtures("in_process")


def dotfiles(world, root, notes):
    """A repository against which each of the notes would be stale."""
    repo = Repo(world, root)
    repo.write({".gitignore": "observerd/\n", **CODE, **notes})
    repo.git("init", "-q", "-b", "main")
    repo.commit()
    repo.commit({"src/cart.py": None})
    return repo


def everything_queued(world):
    return world.json("review", "list", "--all")["items"]


def test_no_note_is_judged_against_a_home_folder_under_git(world):
    names = [".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"]
    names += ["CLAUDE.md", "work/CLAUDE.md", ".claude/projects/-x/memory/CLAUDE.md"]
    home = dotfiles(world, world.home, dict.fromkeys(names, NOTE))
    home.remember({"MEMORY.md": NOTE})

    assert stale_subjects(home) == []
    assert stale_subjects(home, "--note", ".claude/CLAUDE.md", "--note", "work/CLAUDE.md") == []
    assert everything_queued(world) == []


def test_a_plain_folder_below_such_a_home_is_said_to_be_unchecked(world):
    home = dotfiles(world, world.home, {})
    home.write({"shop/CLAUDE.md": NOTE})
    assert "git init" in world.run("audit", cwd=world.home / "shop", code=2).stderr
    assert everything_queued(world) == []


@pytest.mark.parametrize(("folder", "name"), [(".claude", "CLAUDE.md"), (".codex", "AGENTS.md")])
def test_an_agents_folder_under_git_is_no_code_for_its_notes(world, folder, name):
    repo = dotfiles(world, world.home / folder, {name: NOTE, "projects/-x/memory/CLAUDE.md": NOTE})
    assert stale_subjects(repo) == []
    assert everything_queued(world) == []


@pytest.mark.parametrize(
    ("link", "target"),
    [(".claude", "mine"), (".claude/CLAUDE.md", "mine/CLAUDE.md"), ("CLAUDE.md", "mine/CLAUDE.md")],
)
def test_a_note_that_is_linked_into_dotfiles_leaves_the_queue_and_their_own_stays(world, link, target):
    notes = {"AGENTS.md": NOTE, "mine/CLAUDE.md": NOTE + "\n@style.md\n", "mine/style.md": NOTE}
    repo = dotfiles(world, world.home / "dotfiles", notes)
    assert len(stale_subjects(repo)) == 3

    (world.home / link).parent.mkdir(exist_ok=True)
    (world.home / link).symlink_to(repo.root / target)
    assert stale_subjects(repo) == ["src/cart.py"]
    assert [item["file"] for item in queue(world)] == [str(repo.root / "AGENTS.md")]


def test_a_project_below_such_a_home_keeps_its_own_notes_and_memory(world):
    dotfiles(world, world.home, {})
    repo = world.repo(SHOP, "home/shop")
    repo.remember({"MEMORY.md": NOTE})
    assert stale_subjects(repo) == []
    repo.commit({"src/prices.py": None})
    assert stale_subjects(repo) == ["src/prices.py"] * 2


@pytest.mark.parametrize("names", [("my-shop", "my_shop"), ("my-shop", "my/shop"), ("商店", "仓库")])
def test_memory_of_two_projects_is_false_only_if_it_is_false_for_both(world, names):
    one, two = (world.repo(CODE, name) for name in names)
    one.remember({"MEMORY.md": NOTE})
    one.commit({"src/cart.py": None})
    assert one.alerts() == []

    two.commit({"src/cart.py": None})
    assert stale_subjects(one) == ["src/cart.py"]


def test_a_claim_about_one_of_them_is_judged_by_that_one(world):
    one = world.repo({"src/cart.py": "def cart_total():\n    return 1\n"}, "my-shop")
    two = world.repo({"src/blog.py": "POSTS = 1\n"}, "my_shop")
    one.remember({"MEMORY.md": "- The cart lives in `src/cart.py`.\n- Call `cart_total()`.\n"})
    assert (one.alerts(), two.alerts()) == ([], [])

    one.commit({"src/cart.py": None, "README.md": "Shop\n"})
    assert sorted(stale_subjects(one)) == ["cart_total", "src/cart.py"]


def test_a_namesake_without_git_can_bear_a_claim_out_but_not_refute_it(world):
    repo = world.repo(CODE, "my-shop")
    Repo(world, world.root / "my_shop").write({"src/cart.py": ""})
    repo.remember({"MEMORY.md": NOTE})
    repo.commit({"src/cart.py": None, "src/prices.py": None, "README.md": "Shop\n"})
    assert [(alert["level"], alert["subject"]) for alert in repo.alerts()] == [("suspect", "src/prices.py")]
