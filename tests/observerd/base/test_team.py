import pytest

from tests.support.shop import NOTE, SHOP

pytestmark = pytest.mark.usefixtures("in_process")


def broken(world, files):
    repo = world.repo(SHOP | files)
    repo.commit({"src/cart.py": None})
    return repo


def flagged(repo):
    return sorted(alert["file"].removeprefix(f"{repo.root}/") for alert in repo.alerts(level="stale"))


def test_it_adds_and_excludes_notes_and_the_queue_follows(world):
    repo = broken(world, {"docs/guide.md": NOTE, "docs/old/a.md": NOTE, "samples/CLAUDE.md": NOTE})
    assert flagged(repo) == ["CLAUDE.md", "samples/CLAUDE.md"]
    repo.write(
        {".observerd.toml": '\ufeffexclude = ["samples", "docs/old/**"]\r\nnotes = ["docs/**/*.md"]\r\n'}
    )
    assert flagged(repo) == ["CLAUDE.md", "docs/guide.md"]
    assert len(repo.json("review", "list")["items"]) == 2


def test_it_sets_levels_and_the_users_own_win(world):
    repo = broken(world, {".observerd.toml": '[rules.levels]\npath-deleted = "suspect"\n'})
    assert (flagged(repo), repo.json("review", "list")["items"]) == ([], [])
    world.configure('[rules.levels]\npath-deleted = "on"\n')
    assert flagged(repo) == ["CLAUDE.md"]


def test_it_cannot_name_a_model_and_the_rest_still_counts(world, model):
    repo = broken(world, {".observerd.toml": 'exclude = ["CLAUDE.md"]\n[model]\nbackend = "anthropic"\n'})
    done = repo.run("audit", code=2)
    assert (".observerd.toml: `model`" in done.stderr, "cart.py" in done.stdout) == (True, False)
    assert model.requests == []


def test_it_reaches_no_file_that_the_repository_does_not_hold(world):
    (world.root / "diary.md").write_text("Private `src/cart.py`.\n")
    repo = broken(world, {".gitignore": "private.md\n", ".observerd.toml": 'notes = ["../*.md", "*"]\n'})
    (repo.root / "link.md").symlink_to(world.root / "diary.md")
    repo.commit({"private.md": NOTE})
    assert repo.json("audit", code=1)["notes"] == [str(repo.root / "CLAUDE.md")]


@pytest.mark.parametrize(
    "text", ["exclude = [", 'exclude = "a"', 'notes = ["*a*a*a*a*a*a*b"]', 'notes = ["a\\\\"]']
)
def test_a_faulty_file_is_named_and_the_audit_goes_on(world, text):
    done = broken(world, {".observerd.toml": text}).run("audit", code=2)
    assert (".observerd.toml" in done.stderr, "src/cart.py" in done.stdout) == (True, True)
