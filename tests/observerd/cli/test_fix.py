import pytest

from tests.support.reviewing import Desk, contents, rotten

pytestmark = pytest.mark.usefixtures("in_process")

LEFT = "- Ask first, then run `scripts/seed.py`.\n"
NOTE = f"- The cart lives in `src/cart.py`.\n- Deploy with `scripts/deploy.sh`.\n{LEFT}"
FIXED = f"- The cart lives in `src/basket.py`.\n{LEFT}"


@pytest.fixture
def repo(world):
    return rotten(world, {"CLAUDE.md": NOTE})


def note_of(repo):
    return (repo.root / "CLAUDE.md").read_text()


def test_it_shows_one_diff_asks_once_and_makes_one_decision(world, repo):
    done = repo.run("fix", stdin="y\n")
    assert "+- The cart lives in `src/basket.py`." in done.stdout
    assert "Apply 2 edits?" in done.stderr
    assert "1 proposal left to rewrite" in done.stdout
    assert note_of(repo) == FIXED
    assert "No edit is ready" in repo.run("fix").stdout
    [decision] = world.json("review", "history")["decisions"]
    assert f"observerd review undo {decision['id']}" in done.stdout
    world.run("review", "undo", decision["id"])
    assert note_of(repo) == NOTE


@pytest.mark.parametrize(("answer", "code"), [("n\n", 0), ("\n", 0), ("", 2)])
def test_without_a_yes_nothing_is_written(repo, answer, code):
    repo.run("fix", stdin=answer, code=code)
    assert note_of(repo) == NOTE


def test_diff_prints_only_a_patch(world, repo):
    (world.root / "fix.patch").write_text(repo.run("fix", "--diff").stdout)
    assert note_of(repo) == NOTE
    repo.git("apply", world.root / "fix.patch")
    assert note_of(repo) == FIXED


def test_a_note_that_cannot_be_written_is_left_and_stops_no_other(world):
    repo = rotten(world, {"CLAUDE.md": NOTE, "AGENTS.md": "Totals are in `src/cart.py`.\n"})
    (repo.root / "AGENTS.md").chmod(0o444)
    assert "AGENTS.md is read-only" in repo.run("fix", "--yes").stdout
    assert note_of(repo) == FIXED


def test_inside_a_repository_fix_and_review_cover_only_that(world, repo):
    other = world.repo({"CLAUDE.md": "Use `lib/tax.py`.\n", "lib/tax.py": "rate = 1\n"}, name="other")
    other.rename("lib/tax.py", "lib/vat.py")
    other.alerts()
    repo.git("worktree", "add", "-b", "side", world.root / "side")
    assert "tax.py" not in repo.run("review").stdout
    assert "tax.py" in repo.run("review", "list").stdout
    repo.run("fix", "--yes")
    assert (note_of(other), (world.root / "side/CLAUDE.md").read_text()) == ("Use `lib/tax.py`.\n", NOTE)
    world.run("fix", world.root / "side", "--yes")
    assert (world.root / "side/CLAUDE.md").read_text() == FIXED


def test_the_approvals_of_one_command_share_an_archive_and_are_undone_one_by_one(world, db):
    files = {f"src/m{number}.py": f"m = {number}\n" for number in range(12)}
    lines = [f"- `{name}`: a module\n" for name in files]
    repo = world.repo(files | {"CLAUDE.md": "".join(lines)})
    repo.commit(dict.fromkeys(list(files)[::2]))
    desk = Desk(db, repo)
    made = world.json("review", "approve", *(proposal.id for proposal in desk.queue()))["decisions"]
    assert (len(made), note_of(repo)) == (6, "".join(lines[1::2]))
    assert len(contents(world.state / "archive")) == 4
    repo.commit()
    repo.git("branch", "copy")
    for decision in made[3:] + made[:3]:
        world.run("review", "undo", decision["id"])
    assert note_of(repo) == "".join(lines)
