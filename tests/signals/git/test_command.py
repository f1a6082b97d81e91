import os
import subprocess

import pytest

from signals.git.blame import blame
from signals.git.changes import differences
from signals.git.command import GitError, git, start, stop_all
from signals.git.objects import ObjectReader
from signals.git.pickaxe import edits
from signals.git.snapshot import head


@pytest.fixture
def shop(world, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(world.home))
    return world.repo({"a.txt": "one\n"})


def test_the_variables_of_a_hook_reach_other_programs_but_not_git(shop, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, "elsewhere")
    before = dict(os.environ)

    assert git(shop.root, "ls-files") == b"a.txt\n"
    assert dict(os.environ) == before
    assert subprocess.check_output(["printenv", "GIT_INDEX_FILE"]) == b"elsewhere\n"


def test_no_program_that_the_repository_names_is_run(shop, tmp_path):
    shop.commit({".gitattributes": "*.txt diff=own filter=own\n", "a.txt": "two\n"})
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for key in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"):
        shop.git("config", key, str(program))
    shop.write({"a.txt": "six\n"})

    assert head(shop.root).uncommitted == {"a.txt"}
    assert b"+two" in git(shop.root, "log", "-p")
    assert len(blame(head(shop.root), "a.txt")) == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("place", ["home", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT"])
def test_the_users_safe_directory_counts(shop, world, monkeypatch, place):
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    with pytest.raises(GitError, match=r"dubious ownership|unsafe repository"):
        git(shop.root, "ls-files", env=foreign)

    file = world.home / (".gitconfig" if place == "home" else "other-config")
    file.write_text(f"[safe]\ndirectory = {shop.root}\n")
    if place == "GIT_CONFIG_GLOBAL":
        monkeypatch.setenv(place, str(file))
    if place == "GIT_CONFIG_COUNT":
        monkeypatch.setenv(place, "1")
        monkeypatch.setenv("GIT_CONFIG_KEY_0", "safe.directory")
        monkeypatch.setenv("GIT_CONFIG_VALUE_0", str(shop.root))
    assert git(shop.root, "ls-files", env=foreign) == b"a.txt\n"


def test_a_missing_ignore_revs_file_does_not_spoil_blame(shop):
    first, second = shop.git("rev-parse", "HEAD"), shop.commit({"a.txt": "one\ntwo\n"})
    shop.git("config", "blame.ignoreRevsFile", "absent")

    assert blame(head(shop.root), "a.txt") == [first, second]


def test_without_git_the_error_says_so(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="not found on PATH"):
        git(shop.root, "status")


def test_a_command_that_hangs_is_ended(shop):
    os.mkfifo(shop.root / "pipe")
    with pytest.raises(GitError, match="took over"):
        git(shop.root, "config", "--file=pipe", "--list", timeout=0.1)


def test_commands_still_running_at_exit_are_ended(shop):
    with start(shop.root, "cat-file", "--batch") as process:
        stop_all()
        assert process.wait(30) < 0


def test_many_complaints_do_not_block_the_reading_of_blobs(shop):
    good, bad = shop.git("rev-parse", "HEAD:a.txt"), "ab" * 20
    shop.write({f".git/objects/ab/{bad[2:]}": ""})
    reader = ObjectReader(shop.root)

    assert reader.read([bad] * 2000 + [good], 100) == {good: b"one\n"}
    reader.close()


def test_a_blob_that_never_comes_ends_its_reader(shop, monkeypatch):
    monkeypatch.setattr("signals.git.objects._TIMEOUT", 0.1)
    (shop.root / ".git/objects/ab").mkdir(exist_ok=True)
    os.mkfifo(shop.root / ".git/objects/ab" / ("ab" * 19))

    with pytest.raises(GitError, match="cannot read some files"):
        ObjectReader(shop.root).read(["ab" * 20], 100)


def test_one_process_compares_many_commits_and_survives_unknown_ones(shop):
    first = shop.git("rev-parse", "HEAD")
    shop.commit({"a.txt": "two\n", "odd\n/\nname": ""})
    second = shop.git("rev-parse", "HEAD")
    shop.git("commit", "--allow-empty", "-m", "Nothing")
    repo, unknown = head(shop.root), "ab" * 20

    with repo.kept_open():
        assert [change.path for change in differences(repo, first, repo.commit)] == ["a.txt", "odd\n/\nname"]
        assert differences(repo, second, repo.commit) == []
        for pair in [(unknown, first), (first, unknown), (f"{second}^", second)]:
            with pytest.raises(GitError):
                differences(repo, *pair)
        assert [bool(change.new) for change in differences(repo, second, first)] == [True, False]


def test_a_hyphenated_word_is_found_at_the_start_of_a_removed_line(shop):
    shop.commit({"Makefile": "db-up:\nlint:\n"})
    before = shop.git("rev-parse", "HEAD")
    shop.commit({"Makefile": "lint:\n"})
    repo = head(shop.root)

    assert [edit.removed for edit in edits(repo, "db-up", before, repo.commit, [])] == [["db-up:"]]
