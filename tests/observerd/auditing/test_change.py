import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from tests.support.shop import NOTE, SHOP
from tests.support.world import OBSERVERD, Repo

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(params=["known", "unknown"])
def repo(world, request):
    """With old rot: src/prices.py is gone."""
    repo = world.repo(SHOP)
    repo.commit({"src/prices.py": None})
    if request.param == "known":
        repo.alerts()
    return repo


def subjects(repo, flag="--staged", code=None):
    return [alert["subject"] for alert in repo.json("audit", flag, code=code)["alerts"]]


def everything_in(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def test_a_staged_rename_fails_with_its_edit_and_leaves_no_trace(world, repo):
    queue = repo.json("review", "list")
    repo.git("mv", "src/cart.py", "src/basket.py")
    before = everything_in(repo.root)

    [alert] = repo.json("audit", "--staged", code=1)["alerts"]
    shown = repo.run("audit", "--staged", code=1).stdout

    assert (alert["subject"], alert["action"], alert["broke_in"]) == ("src/cart.py", "correct", None)
    assert "src/basket.py" in alert["fix"]
    assert ("the staged change" in shown, alert["fix"] in shown, "prices" in shown) == (True, True, False)
    assert everything_in(repo.root) == before
    assert repo.json("review", "list") == queue


def test_old_rot_fails_no_change_even_one_that_rewords_or_moves_it(repo):
    assert subjects(repo, code=0) == []
    repo.write(
        {"src/tax.py": "RATE = 1\n", "CLAUDE.md": NOTE.replace("`src/prices.py`", "the file `src/prices.py`")}
    )
    repo.git("add", "-A")
    assert subjects(repo, code=0) == []
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    assert subjects(repo, code=0) == []


def test_old_rot_in_an_imported_note_does_not_fail_its_move(world):
    repo = world.repo(SHOP | {"CLAUDE.md": "Read @docs/shop.md first.\n", "docs/shop.md": NOTE})
    repo.commit({"src/prices.py": None})
    repo.git("mv", "docs/shop.md", "docs/store.md")
    repo.write({"CLAUDE.md": "Read @docs/store.md first.\n"})
    assert subjects(repo, "--worktree", code=0) == []
    repo.write({"src/cart.py": None})
    assert subjects(repo, "--worktree", code=1) == ["src/cart.py"]


@pytest.mark.parametrize("how", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_its_history_stops_the_guilty_change_and_no_other(world, how):
    note = NOTE + "\nCall `open_till()` first.\n"
    origin = world.repo(SHOP | {"src/till.py": "def open_till():\n    pass\n", "CLAUDE.md": note})
    origin.commit({"src/prices.py": None, "CLAUDE.md": note + "\nBe brief.\n"})
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", how, origin.root.as_uri(), str(world.root / "clone"))
    repo = Repo(world, world.root / "clone")

    repo.write({"README.md": "Hello.\n"})
    done = repo.run("audit", "--worktree", code=0)
    assert ("warning:" in done.stderr, "as far as could be checked" in done.stdout) == (True, True)
    repo.write({"src/cart.py": None, "src/till.py": "def start():\n    pass\n"})
    assert subjects(repo, "--worktree", code=1) == ["src/cart.py", "open_till"]


def test_a_change_passes_once_the_mended_note_is_part_of_it(repo):
    repo.git("mv", "src/cart.py", "src/basket.py")
    repo.write({"CLAUDE.md": NOTE.replace("cart.py", "basket.py")})
    assert (subjects(repo, code=1), subjects(repo, "--worktree", code=0)) == (["src/cart.py"], [])
    repo.git("add", "-A")
    assert subjects(repo, code=0) == []


def test_rewording_the_line_does_not_hide_what_the_change_breaks(repo):
    repo.write({"src/cart.py": None, "CLAUDE.md": NOTE.replace("`src/cart.py`", "the file `src/cart.py`")})
    assert subjects(repo, "--worktree", code=1) == ["src/cart.py"]


def test_only_the_index_counts_for_staged_and_only_the_disk_for_worktree(repo):
    repo.git("rm", "-q", "--cached", "src/cart.py")
    assert (subjects(repo), subjects(repo, "--worktree")) == (["src/cart.py"], [])
    repo.git("reset", "-q")
    (repo.root / "src/cart.py").rename(repo.root / 'src/a "b" é.py')
    assert (subjects(repo), subjects(repo, "--worktree")) == ([], ["src/cart.py"])


def test_a_dead_link_that_the_change_writes_is_reported(repo):
    repo.write({"AGENTS.md": "Read [the cart](src/cart.py) and [the guide](src/guide.md) first.\n"})
    repo.git("add", "-A")
    assert subjects(repo, code=1) == ["src/guide.md"]


def test_ignore_comments_and_the_teams_settings_count(repo):
    repo.git("mv", "src/cart.py", "src/basket.py")
    for files in (
        {".observerd.toml": 'exclude = ["CLAUDE.md"]'},
        {".observerd.toml": '[rules.levels]\npath-renamed = "off"'},
        {".observerd.toml": "", "CLAUDE.md": "<!-- observerd: ignore-file path-renamed -->\n" + NOTE},
    ):
        repo.write(files)
        assert subjects(repo, "--worktree", code=0) == []


def test_no_filter_or_hook_of_the_repository_runs(world, repo):
    trap = f"touch {world.root}/ran; cat"
    repo.git("mv", "src/cart.py", "src/basket.py")
    for key in ("filter.x.clean", "filter.x.smudge", "diff.x.textconv", "core.fsmonitor"):
        repo.git("config", key, trap)
    repo.write({".gitattributes": "* filter=x diff=x\n", "src/basket.py": SHOP["src/cart.py"] + "\n"})
    assert subjects(repo) == subjects(repo, "--worktree") == ["src/cart.py"]
    assert not (world.root / "ran").exists()


def test_a_merge_is_not_blamed_for_the_rot_of_its_other_side(repo):
    repo.git("checkout", "-qb", "side")
    repo.rename("src/cart.py", "src/basket.py")
    repo.git("checkout", "-q", "main")
    repo.commit({"README.md": "Hello.\n"})
    repo.git("merge", "--no-commit", "side")
    assert subjects(repo, code=0) == []


def test_the_first_commit_can_be_checked(world):
    repo = world.repo()
    repo.write(SHOP)
    repo.git("add", "-A")
    assert subjects(repo, code=0) == subjects(repo, "--worktree", code=0) == []


def test_what_cannot_be_checked_exits_2(world):
    repo = world.repo(SHOP)
    assert "--since" in repo.run("audit", "--staged", "--since", "HEAD", code=2).stderr
    assert "not in a git checkout" in world.run("audit", "--staged", code=2).stderr
    repo.write({"CLAUDE.md": NOTE + "x y\n" * 600_000})
    assert "CLAUDE.md is over 2 MB" in repo.run("audit", "--worktree", code=2).stderr


@pytest.mark.parametrize("how", [["-a"], ["src/cart.py"]])
def test_a_commit_hook_sees_the_index_that_git_hands_it(world, how):
    repo = world.repo(SHOP)
    hook = repo.root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec {OBSERVERD} audit --staged\n")
    hook.chmod(0o755)
    repo.write({"src/cart.py": None})
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-m", "Drop", *how]
    done = subprocess.run(command, cwd=repo.root, env=world.env, capture_output=True, text=True)
    assert (done.returncode, "src/cart.py" in done.stderr) == (1, True)


@pytest.mark.parametrize("seed", range(5))
def test_it_reports_what_the_commit_then_adds_to_a_full_audit(world, seed):
    chance = random.Random(seed)
    code = {
        f"pkg/part{n}.py": f"def work_{n}():\n    return {n}\n\n\nLIMIT_{n} = {n + 10}\n" for n in range(8)
    }
    note = "".join(f"- `work_{n}()` is in `pkg/part{n}.py`.\n- `LIMIT_{n}` is {n + 10}.\n" for n in range(8))
    repo = world.repo({**code, "CLAUDE.md": note})
    seen = {(a["line_start"], a["subject"]) for a in repo.alerts(level="stale")}
    for name in chance.sample(sorted(code), 3):
        edits = [None, code[name].replace("work_", "job_"), code[name].replace("= 1", "= 9")]
        edits.append(code[name].replace("def ", "# def ").replace("    return", "# return"))
        repo.write({name: chance.choice(edits)})
        foreseen = {(a["line_start"], a["subject"]) for a in repo.alerts("--worktree", level="stale")}
        repo.commit()
        now = {(a["line_start"], a["subject"]) for a in repo.alerts(level="stale")}
        assert foreseen == now - seen != set()
        seen = now


@pytest.mark.optin
def test_the_real_pre_commit_stops_the_guilty_commit_and_no_other(world):
    """It installs the hook from this checkout's HEAD, so it needs a package index."""
    if not (program := os.environ.get("OBSERVERD_TEST_PRE_COMMIT")):
        pytest.skip("OBSERVERD_TEST_PRE_COMMIT is not set")
    ours = Repo(world, Path(__file__).parents[3])
    source = {"repo": str(ours.root), "rev": ours.git("rev-parse", "HEAD"), "hooks": [{"id": "observerd"}]}
    repo = world.repo(SHOP | {".pre-commit-config.yaml": json.dumps({"repos": [source]})})
    repo.commit({"src/prices.py": None})
    subprocess.run([program, "install", "--install-hooks"], cwd=repo.root, env=world.env, check=True)

    repo.commit({"README.md": "Hello.\n"})
    with pytest.raises(AssertionError, match=r"\+ The cart lives in `src/basket.py`"):
        repo.rename("src/cart.py", "src/basket.py")
    repo.commit({"CLAUDE.md": NOTE.replace("cart.py", "basket.py")})
