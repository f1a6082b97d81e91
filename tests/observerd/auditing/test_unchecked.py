"""An audit that could not check exits 2, and one that met a few unknown claims does not."""

import json

import pytest

from observerd import audit
from observerd.api import AuditError
from signals.git import history
from tests.support.shop import CODE, NOTE, SHOP, queue, stale_subjects
from tests.support.world import Repo

pytestmark = pytest.mark.usefixtures("in_process")

MONEY = "def round_price(cents):\n    return cents\n"


@pytest.fixture
def origin(world):
    """Only the old contents of a file show that the note is stale."""
    repo = world.repo({"CLAUDE.md": "Call `round_price()` first.\n", "src/money.py": MONEY})
    repo.commit({"src/money.py": "VAT = 20\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo


def clone(origin, *flags):
    origin.git("clone", "-q", *flags, origin.root.as_uri(), str(origin.world.root / "clone"))
    return Repo(origin.world, origin.world.root / "clone")


def object_file(repo, name):
    sha = repo.git("rev-parse", name)
    return repo.root / ".git/objects" / sha[:2] / sha[2:]


@pytest.mark.parametrize(
    ("flag", "cause", "remedy"),
    [
        ("--depth=1", "shallow clone", "fetch --unshallow"),
        ("--filter=tree:0", "partial clone", "fetch --refetch --no-filter"),
        ("--filter=blob:none", "partial clone", "fetch --refetch --no-filter"),
    ],
)
def test_a_clone_that_hides_the_proof_fails_until_its_remedy_is_run(origin, flag, cause, remedy):
    repo = clone(origin, flag)
    for _ in range(2):
        done = repo.run("audit", "--fail-on", "never", code=2)
        assert cause in done.stderr
        assert f"`git {remedy}`" in done.stderr
        assert "incomplete" in done.stdout

    repo.git(*remedy.split())
    assert stale_subjects(repo) == ["round_price"]


def test_a_clone_without_the_old_manifests_fails(world):
    manifest = '{"dependencies": {"%s": "1.0.0"}}'
    origin = world.repo({"CLAUDE.md": "We cache in Redis.\n", "package.json": manifest % "redis"})
    origin.commit({"package.json": manifest % "react"})
    origin.git("config", "uploadpack.allowFilter", "true")
    assert origin.alerts()
    assert "partial clone" in clone(origin, "--filter=blob:none").run("audit", code=2).stderr


def test_every_format_gives_the_cause_and_the_remedy(origin):
    repo = clone(origin, "--depth=1")
    result = repo.json("audit", code=2)
    assert result["complete"] is False
    assert "--unshallow" in result["problems"][0]["hint"]

    [run] = json.loads(repo.run("audit", "--format", "sarif", code=2).stdout)["runs"][0]["invocations"]
    [notice] = run["toolExecutionNotifications"]
    assert (run["executionSuccessful"], notice["level"]) == (False, "error")
    assert "--unshallow" in notice["message"]["text"]

    [line] = repo.run("audit", "--format", "github", code=2).stdout.splitlines()
    assert line.startswith("::error ")
    assert "--unshallow" in line
    with pytest.raises(AuditError, match=r"(?s)shallow clone.*--unshallow"):
        audit(repo.root)


def test_a_shallow_clone_that_hides_nothing_passes(world):
    origin = world.repo(CODE)
    origin.commit({"README.md": "Shop\n"})
    origin.commit({"CLAUDE.md": NOTE})
    assert clone(origin, "--depth=2").json("audit")["complete"] is True


def test_a_clone_without_its_large_files_audits_normally(origin):
    origin.commit({"src/table.py": "x = 1\n" * 400_000, "CLAUDE.md": "VAT is in `src/money.py`.\n"})
    origin.commit({"src/table.py": None, "CLAUDE.md": "Call `round_price()` and `old_helper()`.\n"})
    assert clone(origin, "--filter=blob:limit=2m").json("audit", "--fail-on", "never")["complete"] is True


def test_a_copy_of_such_a_clone_audits_normally_where_blame_stumbles_on_a_large_file(world):
    origin = world.repo({**CODE, "table.txt": "x = 1\n" * 400_000})
    origin.commit({"table.txt": None, "CLAUDE.md": NOTE})
    origin.git("config", "uploadpack.allowFilter", "true")
    repo = clone(origin, "--filter=blob:limit=2m")
    repo.git("config", "--remove-section", "remote.origin")
    assert repo.json("audit")["complete"] is True


def test_a_git_command_that_fails_is_quoted(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    repo.git("config", "status.showUntrackedFiles", "junk")
    assert "git status failed" in repo.run("audit", "--format", "github", code=2).stdout


@pytest.mark.parametrize("content", [None, b"junk"])
@pytest.mark.parametrize("name", ["HEAD", "HEAD~1", "HEAD~1^{tree}", "HEAD~1:src/money.py"])
def test_a_lost_or_corrupt_object_fails_until_it_is_back(origin, name, content):
    file = object_file(origin, name)
    kept = file.read_bytes()
    file.unlink()
    if content:
        file.write_bytes(content)
    for _ in range(2):
        assert "git fsck" in origin.run("audit", code=2).stderr

    file.write_bytes(kept)
    assert stale_subjects(origin) == ["round_price"]


def test_a_corrupt_index_fails_a_repeated_audit_and_loses_no_note(world):
    repo = world.repo({**CODE, "src/CLAUDE.md": NOTE})
    repo.commit({"src/cart.py": None})
    repo.run("audit", code=1)
    repo.write({".git/index": "junk"})
    assert "git reset" in repo.run("audit", code=2).stderr
    assert len(queue(world)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x y\n" * 600_000, "too large"),
        (">" * 300 + " deep\n" + NOTE, "nested more than"),
        ("Run:\n\n```sh\nmake\n\n" + NOTE, "AGENTS.md:3: this code fence is not closed"),
        ("<!-- draft\n\n" + NOTE + "\n<!-- end -->\n", "AGENTS.md:1: this comment is not closed"),
        ("---\nname: shop\n\n" + NOTE + "\n---\n", "this front matter is not closed"),
        ("- " + "word " * 2000 + "`src/cart.py`\n", "4,000 characters"),
    ],
    ids=["large", "deep", "fence", "comment", "front matter", "long claim"],
)
def test_a_note_that_cannot_be_read_whole_fails_every_audit_that_covers_it(world, text, cause):
    repo = world.repo({**SHOP, "AGENTS.md": text})
    for _ in range(2):
        assert cause in repo.run("audit", code=2).stderr
    repo.run("audit", "--note", "CLAUDE.md")


def test_untidy_notes_that_lose_no_text_pass(world):
    untidy = {
        "AGENTS.md": NOTE + "\n```sh\n# Build\nmake\n",
        "GEMINI.md": "- Run:\n  ```\n  make\n\n" + NOTE + "\n<!-- left open\n",
        "CLAUDE.md": "```markdown\n" + NOTE,
    }
    repo = world.repo(CODE | untidy)
    Repo(world, world.home).write({".claude/CLAUDE.md": b"\0\1\2" * 9})
    assert repo.json("audit")["complete"] is True


def test_a_claim_in_a_submodule_is_unknown_and_no_failure(world):
    repo = world.repo({"lib/cart.py": MONEY, "CLAUDE.md": "See `lib/cart.py`.\n"})
    repo.git("rm", "-rq", "lib")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    repo.git("commit", "-qm", "Use a submodule")
    assert "submodule" in str(repo.json("audit")["unknown"])


def test_a_submodule_that_was_updated_is_no_missing_object(world):
    repo = world.repo({"cart.py": "def add_item():\n    pass\n", "CLAUDE.md": "Call `add_item`.\n"})
    for digit, files in (("1", {"CLAUDE.md": "Call `add_item()`.\n"}), ("2", {"cart.py": "A = 1\n"})):
        repo.write(files)
        repo.git("add", *files)
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        repo.git("commit", "-qm", "Update the submodule")
    result = repo.json("audit", code=1)
    assert ([alert["subject"] for alert in result["alerts"]], result["complete"]) == (["add_item"], True)


def test_the_cap_on_commits_is_stated_and_is_no_missing_history(world, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 3)
    repo = world.repo({**CODE, "CLAUDE.md": NOTE + "- Tax is in `src/tax.py`.\n"})
    for number in range(3):
        repo.commit({"count.txt": str(number)})
    repo.commit({"src/cart.py": None})

    result = repo.json("audit", code=1)
    assert {alert["subject"] for alert in result["alerts"]} == {"src/cart.py", "src/tax.py"}
    [reason] = result["unknown"]
    assert "older than the last" in reason
    assert "none of the last" in str(result["alerts"])
