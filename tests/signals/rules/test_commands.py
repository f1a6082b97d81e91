import json

import pytest

from tests.support.assessing import alarms, assessed, note, verdicts


def scripts(*names):
    return json.dumps({"scripts": dict.fromkeys(names, "true")}, indent=1)


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("package.json", scripts("ship"), "npm run ship"),
        ("package.json", scripts("ship"), "CI=1 pnpm ship --dry"),
        ("Makefile", "ship: build\n\techo\n", "make -j 4 ship"),
        ("justfile", "ship target:\n  echo\n", "just ship"),
        ("Taskfile.yml", "tasks:\n  ship:\n    cmds: [echo]\n", "task ship"),
        ("pyproject.toml", '[tool.poe.tasks]\nship = "echo"\n', "uv run poe ship"),
        ("pyproject.toml", '[project.scripts]\nship = "shop:main"\n', "uv run ship --now"),
        ("Cargo.toml", '[package]\nname = "ship"\n', "cargo test -p ship"),
    ],
)
def test_a_renamed_task_is_stale_with_its_commit_and_fix(world, db, file, text, command):
    repo = world.repo({file: text, "CLAUDE.md": f"```sh\n{command}\n```\n"})
    assert verdicts(repo.root, db) == []
    commit = repo.commit({file: text.replace("ship", "release")})

    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.broke_in) == ("task-missing", "stale", commit)
    assert signal.fix == command.replace("ship", "release")


def test_a_task_that_never_existed_is_stale_only_where_the_list_is_complete(world, db):
    notes = note(
        "`npm run lint`", "`pnpm install`", "`pnpm vitest`", "`make docs`", "`npm run <name>`", "`just go`"
    )
    repo = world.repo({"package.json": scripts("test"), "Makefile": "include $(RULES)\n", "CLAUDE.md": notes})

    assert verdicts(repo.root, db) == [("task-missing", "stale", "lint")]


def test_a_script_that_is_left_only_in_another_package_is_stale(world, db):
    notes = note("`npm run lint`", "`cd web && npm run lint`", "`pnpm --filter web run lint`")
    repo = world.repo(
        {"package.json": scripts("lint"), "web/package.json": scripts("lint"), "CLAUDE.md": notes}
    )
    repo.commit({"package.json": scripts("test")})

    assert [(signal.level, signal.line) for signal in alarms(repo.root, db)] == [("stale", 1)]


CLI = """import typer
@app.command()
def sync(watch: bool): ...
@app.command()
def status(
    verbose: bool = typer.Option(False, "--verbose"),
): ...
app.add_typer(cloud_app, name="cloud")
@cloud_app.command()
def login(): ...
@cloud_app.command("sync")
def cloud_sync(): ...
"""


def test_the_projects_own_sub_commands_and_flags_are_checked_in_their_group(world, db):
    notes = note(
        *("`shop sync`", "`shop cloud sync`", "`shop status --verbose`", "`shop cloud mount`"),
        *("`shop status orders`", "`git sync --verbose`"),
    )
    repo = world.repo(
        {"pyproject.toml": '[project.scripts]\nshop = "cli:app"\n', "cli.py": CLI, "CLAUDE.md": notes}
    )
    repo.commit({"cli.py": CLI.replace("def sync(", "def pull(").replace("verbose", "loud")})

    assert verdicts(repo.root, db) == [
        ("subcommand-missing", "stale", word) for word in ("sync", "--verbose", "mount")
    ]


def test_a_sub_command_that_is_still_spelt_out_was_not_removed(world, db):
    files = {"package.json": '{"bin": {"shop": "cli.js"}}', "CLAUDE.md": note("`shop sync`", "`shop pull`")}
    repo = world.repo(files | {"cli.js": 'switch (process.argv[2]) { case "sync": case "pull": }\n'})
    repo.commit({"cli.js": 'export const run = (word) => { switch (word) { case "sync": } };\n'})

    assert verdicts(repo.root, db) == [("subcommand-missing", "stale", "pull")]


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("package.json", scripts("lint", "test"), "pnpm lint"),
        ("package.json", scripts("lint", "test"), "bun run lint"),
        ("Makefile", "lint:\ntest:\n", "make lint"),
    ],
)
def test_a_task_that_left_the_root_for_a_package_is_stale(world, db, file, text, command):
    repo = world.repo({file: text, "CLAUDE.md": note(f"Run `{command}`.")})
    repo.commit({file: text.replace("lint", "all"), f"web/{file}": text})

    assert verdicts(repo.root, db) == [("task-missing", "stale", "lint")]


@pytest.mark.parametrize(("others", "found"), [("`cargo test` or ", 0), ("", 1)])
def test_a_list_of_commands_for_several_kinds_of_project_accuses_none(world, db, others, found):
    repo = world.repo({"package.json": scripts("build"), "CLAUDE.md": note(f"Run {others}`npm test`.")})

    assert len(verdicts(repo.root, db)) == found


def test_a_manifest_that_does_not_parse_is_unknown(world, db):
    manifest = '{"scripts": {"build": "tsc"}, "dependencies": {"left-pad": "1"}}'
    repo = world.repo({"package.json": manifest, "CLAUDE.md": note("`npm run build`", "We use left-pad.")})
    repo.commit({"package.json": manifest[:-1] + ",}"})

    assert verdicts(repo.root, db) == []
    [reason] = assessed(repo.root, db)["`npm run build`"].unknown
    assert reason == "package.json does not parse, so what it declares is unknown"


def test_a_claim_that_offers_a_working_alternative_holds(world, db):
    files = {"package.json": scripts("dev"), "composer.json": scripts("dev")}
    repo = world.repo(files | {"CLAUDE.md": note("`npm run dev` or `composer run dev`", "`npm run dev`")})
    repo.commit({"package.json": scripts("build")})

    assert [(signal.level, signal.line) for signal in alarms(repo.root, db)] == [("stale", 2)]


def test_a_sub_command_that_a_shared_builder_declares_was_not_removed(world, db):
    files = {"pyproject.toml": '[project.scripts]\nshop = "cli:app"\n', "cli.py": CLI}
    repo = world.repo(files | {"CLAUDE.md": note("`shop status`")})
    repo.commit({"cli.py": CLI.replace("def status(", "def other("), "modes.py": 'build("status")\n'})

    assert verdicts(repo.root, db) == []


def test_a_task_of_a_test_application_counts(world, db):
    files = {"package.json": scripts("lint"), "gem/spec/dummy/package.json": scripts("e2e")}
    said = note("`cd gem/spec/dummy && npm run e2e`", "`cd gem/spec/dummy && npm run none`")

    assert verdicts(world.repo(files | {"CLAUDE.md": said}).root, db) == [("task-missing", "stale", "none")]


@pytest.mark.parametrize(("installer", "is_stale"), [("link shop-clean\n", False), ("link shop\n", True)])
def test_a_program_that_an_installer_provides_was_not_removed(world, db, installer, is_stale):
    manifest = '[project.scripts]\nshop = "a:b"\n'
    said = note("`shop-clean --all`")
    repo = world.repo({"pyproject.toml": f'{manifest}shop-clean = "a:c"\n', "CLAUDE.md": said})
    repo.commit({"pyproject.toml": manifest, "install.sh": installer})

    assert verdicts(repo.root, db) == [("task-missing", "stale", "shop-clean")] * is_stale


@pytest.mark.parametrize(("home", "is_stale"), [("tools/cli.py", True), ("other/cli.py", False)])
def test_another_programs_options_say_nothing_about_a_script(world, db, home, is_stale):
    repo = world.repo(
        {"tools/run.py": "go()\n", home: CLI, "CLAUDE.md": note("`python tools/run.py status`")}
    )
    repo.commit({home: CLI.replace("def status(", "def other(")})

    assert verdicts(repo.root, db) == [("subcommand-missing", "stale", "status")] * is_stale


def test_a_task_may_have_moved_to_an_included_file_of_any_name(world, db):
    said = note("`just format`", "`just docs`")
    repo = world.repo({"justfile": "format:\n  ruff\n\ndocs:\n  mkdocs\n", "CLAUDE.md": said})
    repo.commit({"justfile": "import 'tasks/lint.recipes'\n", "tasks/lint.recipes": "format:\n  ruff\n"})
    repo.commit({"compose.yml": "services:\n  docs:\n    image: nginx\n"})

    assert verdicts(repo.root, db) == [("task-missing", "stale", "docs")]


@pytest.mark.parametrize(("said", "level"), [("Go 1.21+", "stale"), ("Use the Go 1.21+ `min()`.", "suspect")])
def test_a_floor_that_qualifies_the_next_words_says_since_when_they_work(world, db, said, level):
    repo = world.repo({"go.mod": "module shop\n\ngo 1.21\n", "CLAUDE.md": note(said)})
    repo.commit({"go.mod": "module shop\n\ngo 1.24\n"})

    assert verdicts(repo.root, db) == [("version-mismatch", level, "Go 1.21+")]


@pytest.mark.parametrize(("include", "level"), [("include $(RULES)", "suspect"), ("-include .env", "stale")])
def test_a_target_may_come_from_rules_that_lie_outside_the_repository(world, db, include, level):
    repo = world.repo({"Makefile": f"{include}\ncheck:\n\ttrue\n", "CLAUDE.md": note("`make check`")})
    repo.commit({"Makefile": f"{include}\nall:\n\tcc a.c\n"})

    assert verdicts(repo.root, db) == [("task-missing", level, "check")]


def test_a_target_in_a_fragment_counts_for_the_makefile_at_the_top(world, db):
    repo = world.repo({"Makefile": "check:\n\ttrue\n", "CLAUDE.md": note("`make check`")})
    repo.commit({"Makefile": "all:\n\t$(MAKE) -f tools/a.mk\n", "tools/a.mk": "check:\n\ttrue\n"})

    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize(("file", "is_stale"), [("CLAUDE.md", True), (".claude/commands/db.md", False)])
def test_a_guide_may_be_followed_in_the_package_that_took_over_a_script(world, db, file, is_stale):
    repo = world.repo({"package.json": scripts("seed"), file: note("`npm run seed`")})
    repo.commit({"package.json": scripts("lint"), "app/package.json": scripts("seed")})

    assert verdicts(repo.root, db) == [("task-missing", "stale", "seed")] * is_stale


def test_a_version_is_that_of_the_package_and_not_of_its_companion(world, db):
    manifest = '{"dependencies": {"inngest": "^3.1.0"}, "devDependencies": {"@inngest/test": "^0.1.9"}}'
    repo = world.repo(
        {"package.json": '{"dependencies": {"inngest": "^3.0.0"}}', "CLAUDE.md": note("Inngest 3")}
    )
    repo.commit({"package.json": manifest})

    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize(("value", "is_stale"), [("...", False), ("0.9.1", True)])
def test_dots_stand_for_any_value(world, db, value, is_stale):
    repo = world.repo(
        {"a.js": "const APP_VERSION = '1.2.3';\n", "CLAUDE.md": note(f"`APP_VERSION = '{value}'`")}
    )

    assert verdicts(repo.root, db) == [("value-changed", "stale", "APP_VERSION")] * is_stale
