import pytest

from observerd.base import config, config_edits
from store.errors import UserError

pytestmark = pytest.mark.usefixtures("in_process")


def test_set_keeps_the_users_comments_and_unset_restores_the_default(world):
    world.configure("# mine\n[model]\ndaily_calls = 5  # careful\n")
    world.run("config", "set", "model.daily_usd", "0.25")

    assert "# careful" in (world.state / "config.toml").read_text()
    assert world.json("config")["settings"]["model"]["daily_usd"] == 0.25
    world.run("config", "unset", "model.daily_calls")
    assert world.run("config", "get", "model.daily_calls").stdout == "50\n"


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("model.daily_call", "1", "Did you mean model.daily_calls?"),
        ("model.daily_calls", "-1", "model.daily_calls"),
        ("model.backend", "gpt", "model.backend"),
        ("rules.levels.nonsense", "off", "no such rule"),
    ],
)
def test_a_bad_setting_is_named_and_not_written(world, key, value, said):
    assert said in world.run("config", "set", key, value, code=2).stderr
    assert not (world.state / "config.toml").exists()


def test_what_defaults_prints_is_a_valid_file_of_defaults(world):
    assert config.parse(world.run("config", "defaults").stdout) == config.Config()


def test_values_need_no_quotes_and_keys_may_have_them(world):
    for key, text in [
        ("model.name", "4"),
        ("review.marks", "False"),
        ("projects.exclude", "/work"),
        ('model.prices."gpt-4.1"', "{input = 1, output = 2}"),
    ]:
        config_edits.check_key(key)
        config_edits.change(key, config_edits.from_text(key, text))
    loaded = config.load()
    assert (loaded.model.name, loaded.review.marks, loaded.projects.exclude) == ("4", False, ("/work",))
    assert loaded.model.prices["gpt-4.1"].output == 2


def test_a_broken_file_stops_commands_but_not_status(world):
    world.configure("[model\n")
    assert "config.toml is not valid" in world.run("config", "validate", code=2).stderr
    assert "config.toml is not valid" in world.json("status")["errors"][0]["message"]
    with pytest.raises(UserError, match="cannot be changed"):
        config_edits.change("model.name", "x")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(world, encoding):
    world.configure("")
    (world.state / "config.toml").write_bytes("[model]\r\ndaily_calls = 7\r\n".encode(encoding))
    assert config.load().model.daily_calls == 7


def test_a_file_in_a_code_page_is_refused_and_not_guessed_at(world):
    world.configure("")
    (world.state / "config.toml").write_bytes('[projects]\nexclude = ["/code/naïve"]\n'.encode("cp1252"))
    with pytest.raises(UserError, match=r"Line 2 of .*config.toml is not UTF-8"):
        config.load()


def test_exclusion_covers_what_lies_below_and_beats_inclusion():
    projects = config.ProjectSettings(include=("/code",), exclude=("/code/client-*",))
    folders = ["/code/shop/src", "/code/client-a/app", "/codex", "/other"]
    assert [projects.covers(folder) for folder in folders] == [True, False, False, False]


def test_allow_shows_the_estimate_and_needs_a_yes(world):
    repo = world.repo({"CLAUDE.md": "Orders are retried three times.\n"})
    assert "first sweep" in repo.run("config", "allow", code=2).stdout
    assert not config.load().projects.allows(str(repo.root))

    repo.run("config", "allow", "--yes")
    assert config.load().projects.allows(str(repo.root))
    assert not config.load().projects.allows(str(repo.root / "nested"))
    repo.run("config", "revoke")
    assert not config.load().projects.allows(str(repo.root))
