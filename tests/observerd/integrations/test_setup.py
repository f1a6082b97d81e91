import json
import tomllib

import pytest

from tests.support.shop import SHOP
from tests.support.transcripts import Claude

SETTINGS = {
    ".claude/settings.json": '{\n    "model": "opus",\n    "hooks": {"SessionStart": [{"hooks": []}]}\n}\n',
    ".gemini/settings.json": '{\r\n  // my theme\r\n  "ui": {"theme": "é"}\r\n}',
    ".codex/config.toml": "",
}


@pytest.fixture
def repo(world):
    for name, text in SETTINGS.items():
        (world.home / name).parent.mkdir()
        (world.home / name).write_bytes(text.encode())
    repo = world.repo(SHOP)
    repo.rename("src/cart.py", "src/basket.py")
    return repo


def agents_files(world):
    paths = (path for path in world.home.rglob("*") if not path.is_relative_to(world.state))
    return {str(path.relative_to(world.home)): path.is_file() and path.read_bytes() for path in paths}


def fake_program(world, name, script="exit 0"):
    folder = world.root / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    world.env["PATH"] = f"{folder}:/usr/bin:/bin"


def test_setup_audits_adds_once_and_undoes_to_the_same_bytes(world, repo):
    fake_program(world, "systemctl")
    fake_program(world, "launchctl")
    before = agents_files(world)

    shown = repo.run("setup", "--yes").stdout
    assert "Claude Code, Codex, Gemini CLI" in shown
    assert "1 stale" in shown
    assert '"SessionStart"' in shown
    assert "/hooks" in shown  # how to trust it in Codex

    added = agents_files(world)
    claude = json.loads(added[".claude/settings.json"])
    assert (claude["model"], claude["hooks"]["SessionStart"][0]) == ("opus", {"hooks": []})
    assert claude["hooks"]["SessionStart"][1]["hooks"][0]["command"].endswith("/observerd hook")
    assert set(json.loads(added[".codex/hooks.json"])["hooks"]) == {"SessionStart", "Stop"}
    assert b"// my theme" in added[".gemini/settings.json"]
    assert b"disable-model-invocation: true" in added[".claude/skills/observerd/SKILL.md"]
    assert "review draft" in tomllib.loads(added[".gemini/commands/observerd.toml"].decode())["prompt"]
    assert any("observerd" in name and name.endswith((".service", ".plist")) for name in added)
    assert repo.run("config", "get", "model.backend").stdout == "none\n"

    repo.run("setup", "--yes")
    assert agents_files(world) == added

    repo.run("setup", "--undo")
    assert agents_files(world) == before
    assert "added nothing" in repo.run("setup", "--undo").stdout


def test_undo_keeps_what_the_user_has_added_since(world, repo):
    repo.run("setup", "--yes", "--no-service")
    file, skill = world.home / ".codex/hooks.json", world.home / ".claude/skills/observerd/SKILL.md"
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "beep"})
    file.write_text(json.dumps(settings))
    skill.write_text("Mine now.\n")

    assert str(skill) in repo.run("setup", "--undo", code=2).stderr

    assert json.loads(file.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "beep"}]}]}
    }
    assert skill.read_text() == "Mine now.\n"
    assert (world.home / ".claude/settings.json").read_text() == SETTINGS[".claude/settings.json"]


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("blank", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_a_blank_settings_file_comes_back_as_it_was(world, blank):
    file = world.home / ".claude/settings.json"
    file.parent.mkdir()
    file.write_bytes(blank)
    world.run("setup", "--yes", "--no-service")
    assert set(json.loads(file.read_text())["hooks"]) == {"SessionStart", "Stop"}
    world.run("setup", "--undo")
    assert file.read_bytes() == blank


@pytest.mark.usefixtures("in_process")
def test_a_comment_in_a_settings_file_that_setup_made_outlives_undo(world):
    file = world.home / ".gemini/settings.json"
    file.parent.mkdir()
    world.run("setup", "--yes", "--no-service")
    file.write_text("// try the dark theme\n" + file.read_text())
    world.run("setup", "--undo")
    assert file.read_text() == "// try the dark theme\n{}\n"


def test_a_hook_that_the_user_wrote_is_neither_doubled_nor_removed(world, repo):
    own = {"hooks": [{"type": "command", "command": "observerd hook"}]}
    text = json.dumps({"hooks": {"SessionStart": [own], "Stop": [own]}})
    (world.home / ".claude/settings.json").write_text(text)
    for flags in (["--yes", "--no-service"], ["--undo"]):
        repo.run("setup", *flags)
        assert (world.home / ".claude/settings.json").read_text() == text


@pytest.mark.parametrize("text", ['{"model": ', "[]", '{"hooks": {"Stop": 1}}'])
def test_a_broken_settings_file_is_named_and_kept_and_the_rest_goes_on(world, repo, text):
    file = world.home / ".claude/settings.json"
    file.write_text(text)
    assert str(file) in repo.run("setup", "--yes", "--no-service", code=2).stderr
    assert file.read_text() == text
    assert (world.home / ".codex/hooks.json").exists()


def test_a_linked_settings_file_stays_a_link(world, repo):
    file, real = world.home / ".claude/settings.json", world.root / "dotfiles.json"
    file.rename(real)
    file.symlink_to(real)
    repo.run("setup", "--yes", "--no-service")
    assert (file.is_symlink(), "observerd hook" in real.read_text()) == (True, True)


def test_undo_empties_a_file_of_its_own_that_has_become_a_link(world, repo):
    repo.run("setup", "--yes", "--no-service")
    file, real = world.home / ".codex/hooks.json", world.root / "dotfiles.json"
    file.rename(real)
    file.symlink_to(real)
    repo.run("setup", "--undo")
    assert (file.is_symlink(), json.loads(real.read_text())) == (True, {})


def test_a_model_and_consent_from_earlier_are_named_and_not_widened(world, repo):
    world.configure('[model]\nbackend = "codex-cli"\n')
    assert "The model stays codex-cli" in repo.run("setup", "--yes", "--no-service").stdout
    assert repo.json("config")["settings"]["projects"]["allowed"] == []

    world.configure(f'[projects]\nallowed = ["{world.root}/other"]\n')
    shown = repo.run("setup", "--no-service", "--backend", "anthropic", stdin="n\n" * 20).stdout
    assert shown.index(f"allowed already: {world.root}/other") < shown.index("Use anthropic")


def test_nothing_is_written_without_an_answer(world, repo):
    before = agents_files(world)
    assert "--yes" in repo.run("setup", code=2).stderr
    repo.run("setup", stdin="n\n" * 20)
    assert agents_files(world) == before


def test_the_agent_that_is_logged_in_is_named_first(world, repo):
    fake_program(world, "claude")
    fake_program(world, "codex")
    (world.home / ".codex/auth.json").write_text("{}")
    repo.commit({"AGENTS.md": "Prices are rounded down.\n"})
    shown = repo.run("setup", "--no-service", stdin="n\n" * 20).stdout
    assert shown.index("Use codex-cli (your Codex login)") < shown.index("Use claude-cli")
    assert "`observerd setup --backend codex-cli`" in shown
    assert "--backend codex-cli" in repo.run("audit", code=1).stdout


def test_a_model_is_tested_chosen_and_allowed_for_this_project_alone(world, repo, model):
    other = world.repo(SHOP, name="other")
    Claude(world, other.root).turn("Hello.", answer="Hi.")
    model.reply({"status": "ok"})

    shown = repo.run("setup", "--yes", "--no-service", "--backend", "anthropic").stdout

    assert len(model.requests) == 1
    assert "cart" not in json.dumps(model.requests[0].body)
    assert (str(other.root) in shown, "first sweep" in shown, "50 calls or $1.00" in shown) == (True,) * 3
    settings = repo.json("config")["settings"]
    assert (settings["model"]["backend"], settings["projects"]["allowed"]) == ("anthropic", [str(repo.root)])

    repo.run("setup", "--undo")
    settings = repo.json("config")["settings"]
    assert (settings["model"]["backend"], settings["projects"]["allowed"]) == ("none", [])


def test_a_model_that_fails_its_test_is_not_chosen(world, repo):
    repo.run("setup", "--yes", "--no-service", "--backend", "anthropic", code=2)
    settings = repo.json("config")["settings"]
    assert (settings["model"]["backend"], settings["projects"]["allowed"]) == ("none", [])
