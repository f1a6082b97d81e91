"""An edit needs proof from history: of where the thing is now, or that it is gone for good."""

import shutil

import pytest

from tests.support.assessing import alarms

CLASS = "class OrderStore:\n    def load(self):\n        return {}\n"
OTHER = "class PriceList:\n    rows = ()\n"
CLI = "import typer\napp = typer.Typer()\n\n@app.command()\ndef {}():\n    pass\n"
PROGRAM = {"pyproject.toml": '[project.scripts]\nshop = "cli:app"\n'}
CASES = "".join(f"check_the_total_of_order({number})\n" for number in range(10, 55))
FILLER = "".join(f"LIMIT_{number} = {number}\n" for number in range(40))


def test_commands_outlive_the_package_that_ran_them(world, db):
    package = '{{"devDependencies": {{{}"vite": "5"}}}}\n'
    note = "```sh\nprettier --write .\n```\n"
    repo = world.repo({"CLAUDE.md": note, "package.json": package.format('\n"prettier": "3",\n')})
    repo.commit({"package.json": package.format("")})
    assert [signal.action for signal in alarms(repo.root, db)] == [None]


def test_an_item_stays_if_one_of_its_children_has_only_moved(world, db):
    note = "- `src/store.py`: orders\n  - sums are in `src/sums.py`\n"
    repo = world.repo({"CLAUDE.md": note, "src/store.py": CLASS, "src/sums.py": FILLER})
    repo.commit({"src/store.py": None})
    repo.rename("src/sums.py", "src/totals.py")
    assert [signal.action for signal in alarms(repo.root, db)] == [None, "correct"]


@pytest.mark.parametrize(("folder", "action"), [("core", None), ("post", "correct")])
def test_a_folder_is_not_succeeded_by_an_older_one_that_took_it_in(world, db, folder, action):
    files = {"src/outbox/send.py": CASES, "src/core/app.py": CLASS}
    repo = world.repo({"CLAUDE.md": "- `src/outbox/`: sends letters\n", **files})
    shutil.rmtree(repo.root / "src/outbox")
    repo.commit({f"src/{folder}/send.py": CASES})
    assert [signal.action for signal in alarms(repo.root, db)] == [action]


@pytest.mark.parametrize(("text", "fix"), [(CASES, "`lib/cases.py`: all cases"), (FILLER, None)])
def test_a_namesake_succeeds_a_file_only_if_it_has_its_text(world, db, text, fix):
    repo = world.repo(
        {"CLAUDE.md": "- `src/cases.py`: all cases\n", "src/cases.py": CASES, "src/a.py": CLASS}
    )
    repo.commit({"lib/cases.py": text})
    repo.commit({"src/cases.py": None})
    assert [(signal.action, signal.fix) for signal in alarms(repo.root, db)] == [(fix and "correct", fix)]


def test_a_folder_that_was_shared_out_has_no_successor(world, db):
    files = {f"src/routes/{name}.py": f"{name}()\n" for name in ("cart", "tax", "mail")}
    repo = world.repo({"CLAUDE.md": "- `src/routes/`: all routes\n", **files})
    shutil.rmtree(repo.root / "src/routes")
    repo.commit(
        {path.replace("src", "post" if "mail" in path else "shop"): text for path, text in files.items()}
    )
    assert [signal.action for signal in alarms(repo.root, db)] == [None]


def test_a_link_that_was_astray_is_written_from_its_note(world, db):
    repo = world.repo({"docs/ci/AGENTS.md": "Read [the plan](PLAN.md).\n", "docs/PLAN.md": CASES})
    repo.rename("docs/PLAN.md", "docs/tools/plan-a.md")
    assert [signal.fix for signal in alarms(repo.root, db)] == ["Read [the plan](../tools/plan-a.md)."]


@pytest.mark.parametrize("line", ["- `make dev`: installs it", "See @testing.md"])
def test_history_proves_nothing_of_a_task_or_an_import_that_never_existed(world, db, line):
    repo = world.repo({"CLAUDE.md": f"{line}\n", "Makefile": "install:\n\ttrue\n", "a/b/testing.md": CASES})
    assert [signal.action for signal in alarms(repo.root, db)] == [None]


@pytest.mark.parametrize(
    ("claim", "before", "after", "edit"),
    [
        ("`src/store.py`: orders", {"src/store.py": CLASS}, {}, ("supersede", None)),
        ("`OrderStore`: orders", {"src/store.py": CLASS}, {}, ("supersede", None)),
        ("`OrderStore`: orders", {"src/store.py": CLASS + OTHER}, {"src/store.py": OTHER}, (None, None)),
        ("`src/store.py`: orders", {"src/store.py": CLASS}, {"src/vault.py": FILLER}, (None, None)),
        ("`src/store.py`: orders", {"src/store.py": CLASS}, {"lib/vault.py": FILLER}, ("supersede", None)),
        ("`src/store.py`: orders", {"src/store.py": CLASS}, {"lib/store.py": FILLER}, (None, None)),
        (
            "`docs/plan.md`: the plan",
            {"docs/plan.md": CASES, "GUIDE.md": FILLER},
            {"GUIDE.md": FILLER + CASES},
            (None, None),
        ),
        (
            '`RETRY_MODE = "slow"`',
            {"src/a.py": 'RETRY_MODE = "slow"\n'},
            {"src/a.py": 'RETRY_MODE = read()\nsend(RETRY_MODE, "utf8")\n'},
            (None, None),
        ),
        (
            "`src/store.py`: orders",
            {"src/store.py": CLASS},
            {"lib/db.py": FILLER + CLASS},
            (None, None),
        ),
        (
            "`src/store.py`: orders",
            {"src/store.py": CLASS + OTHER},
            {"lib/db.py": FILLER + CLASS, "lib/money.py": FILLER + OTHER},
            (None, None),
        ),
        (
            "`src/store.rb`: state",
            {"src/store.rb": "a()\n"},
            {"src/store.ts": FILLER},
            ("correct", "`src/store.ts`: state"),
        ),
        (
            "`src/mail_out.py`: sends",
            {"src/mail_out.py": "a()\n"},
            {"src/mail_out_v2.py": FILLER},
            (None, None),
        ),
        (
            "`createUseQuery()`: makes hooks",
            {"src/a.ts": "export function createUseQuery() {}\n"},
            {"src/b.ts": "export const buildUseQueryHook = (op) => op\n"},
            (None, None),
        ),
        (
            "`OrderReaderBase`, `PriceList`",
            {"src/a.py": "class OrderReaderBase:\n    pass\n"},
            {"src/b.py": OTHER + "class OrderReadingBase:\n    rows = ()\n"},
            (None, None),
        ),
        (
            "`src/mail_reader.py`: mail",
            {"src/mail_reader.py": "a()\n"},
            {"src/inbox/reader.py": FILLER},
            (None, None),
        ),
        (
            "`make docker_up`: starts it",
            {"Makefile": "docker_up:\n\tstart\n"},
            {"Makefile": "docker_build:\n\tbuild\n"},
            (None, None),
        ),
        (
            "`make launch`: starts it",
            {"Makefile": "launch:\n\tstart\n"},
            {"Makefile": "serve:\n\tstart\n"},
            ("correct", "`make serve`: starts it"),
        ),
        (
            "`make test_web`: tests",
            {"Makefile": "test_web:\n\ttrue\n"},
            {"Makefile": "all:\n\tfalse\n", "web/Makefile": "test:\n\tjest\n"},
            (None, None),
        ),
        (
            "`src/cases.py`: all cases",
            {"src/cases.py": CASES},
            {"src/cases_a.py": CASES[:900], "src/cases_b.py": CASES[900:]},
            (None, None),
        ),
        (
            "`src/cases.py`: all cases",
            {"src/cases.py": CASES},
            {"src/cases_a.py": CASES[:900]},
            (None, None),
        ),
        ("`src/marker.py`: a marker", {"src/marker.py": ""}, {"lib/__init__.py": ""}, (None, None)),
        (
            "`src/mail-out.py`: sends",
            {"src/mail-out.py": "a()\n"},
            {"src/mail_out.py": FILLER},
            ("correct", "`src/mail_out.py`: sends"),
        ),
        (
            "`src/mail_reeder.py`: mail",
            {"src/mail_header.txt": "a\n"},
            {"src/mail_reeders.py": FILLER},
            (None, None),
        ),
        (
            "`bin/utils.sh`: helpers",
            {"bin/utils.sh": "a\n", "bin/shop_utils.sh": "b\n", "bin/go.sh": "source utils.sh\n"},
            {"bin/shop_utils.sh": "b\n", "bin/go.sh": "source shop_utils.sh\n"},
            (None, None),
        ),
        (
            "`src/cases.py`: all cases",
            {"src/cases.py": CASES},
            {"src/cases/big.py": CASES[:900], "src/cases/small.py": CASES[900:], "src/cases/a.py": FILLER},
            ("correct", "`src/cases/`: all cases"),
        ),
        (
            "`make seed`: fills it",
            {"Makefile": "seed:\n\tfill\nall:\n\ttrue\n"},
            {"Makefile": "all:\n\ttrue\n", "api/Makefile": "seed:\n\tfill\n"},
            ("correct", "`make -C api seed`: fills it"),
        ),
        (
            "`make seed all`: fills it",
            {"Makefile": "seed:\n\tfill\nall:\n\ttrue\n"},
            {"Makefile": "all:\n\ttrue\n", "api/Makefile": "seed:\n\tfill\n"},
            (None, None),
        ),
        (
            "Run `bin/backup.sh` before you release.",
            {"bin/backup.sh": "a\n", "bin/go.sh": "source backup.sh\n"},
            {"bin/wipe.sh": "b\n", "bin/go.sh": "source wipe.sh\n"},
            (None, None),
        ),
        (
            "Run `bin/install_service.sh` before you release.",
            {"bin/go.sh": "a\n"},
            {"bin/go.sh": "a\n", "bin/uninstall_service.sh": "b\n"},
            (None, None),
        ),
        (
            "`mise run db-up`: starts it",
            {"mise.toml": '[tasks.db-up]\nrun = "start"\n'},
            {"mise.toml": '[tasks.db-test]\nrun = "check"\n'},
            (None, None),
        ),
        (
            "`wait_time`: how long",
            {"src/a.py": "def wait(wait_time):\n    pause(wait_time)\n"},
            {"src/a.py": "def wait():\n    pause(pause_time)\n"},
            (None, None),
        ),
        (
            "`shop export`: writes a file",
            PROGRAM | {"cli.py": CLI.format("export") + CLI.format("load")},
            PROGRAM | {"cli.py": CLI.format("load")},
            (None, None),
        ),
        (
            "`make tidy`: formats",
            {"Makefile": "tidy:\n\tblack\n"},
            {"Makefile": "fmt:\n\truff\n"},
            (None, None),
        ),
        (
            "`docs/07-editor-stack.md`: the editor",
            {"docs/07-editor-stack.md": "a\n", "docs/05-editor-stack.md": "b\n"},
            {"docs/05-editor-stack.md": "b\n"},
            (None, None),
        ),
        (
            "`docs/errors.md`: errors",
            {"docs/errors.md": "a\n", "guide/error-handling.md": "b\n"},
            {"guide/error-handling.md": "b\na\n"},
            (None, None),
        ),
        (
            "XML routes are in `conf/routes.xml`",
            {"conf/routes.xml": "<a/>\n"},
            {"conf/routes.yaml": "a:\n"},
            (None, None),
        ),
        ("`src/*.rb`: scripts", {"src/a.rb": "a()\n"}, {}, (None, None)),
        (
            "`make check`: all tests",
            {"Makefile": "check:\n\ttrue\n"},
            {"Makefile": "check-all: lint\n\tfalse\n"},
            (None, None),
        ),
        (
            "`make db-up`: starts it",
            {"Makefile": "db-up:\n\tstart\ndb-build:\n\tbuild\n"},
            {"Makefile": "db-build: \n\tbuild\n"},
            (None, None),
        ),
        (
            "`make lint`: checks",
            {"Makefile": "lint:\n\ttrue\n"},
            {"Makefile": "_lint:\n\ttrue\n"},
            (None, None),
        ),
        (
            "`shop tools`: lists the tools",
            PROGRAM | {"cli.py": CLI.format("tools")},
            PROGRAM | {"cli.py": CLI.format("tool")},
            (None, None),
        ),
    ],
)
def test_an_edit_needs_proof(world, db, claim, before, after, edit):
    repo = world.repo({"CLAUDE.md": f"- {claim}\n", "src/app.py": "run()\n", **before})
    repo.commit(dict.fromkeys(before) | after)
    [signal] = alarms(repo.root, db)
    assert (signal.action, signal.fix) == edit


@pytest.mark.parametrize(
    ("said", "new", "action"),
    [
        ("- The cases are in `web/NewCart/cases.py`.", "web/Cart/cases.py", "correct"),
        ("- The cases are in `web/NewCart/cases.py`.", "web/_drafts/cases.py", None),
        ("## NewCart\n\n- The cases are in `web/NewCart/cases.py`.", "web/Cart/cases.py", None),
        ("- Try `pnpm -C web test NewCart/cases.py` first.", "spec/cases.py", None),
    ],
)
def test_a_move_is_no_correction_if_more_than_the_path_would_have_to_change(world, db, said, new, action):
    repo = world.repo({"CLAUDE.md": f"{said}\n", "web/NewCart/cases.py": CASES, "web/app.py": CLASS})
    repo.commit({"web/NewCart/cases.py": None, new: CASES})
    assert [signal.action for signal in alarms(repo.root, db) if signal.kind == "path"] == [action]


def test_a_folder_is_not_corrected_beside_a_longer_path_that_keeps_its_old_name(world, db):
    files = {"apps/web/cases.py": CASES, "apps/web/app.py": CLASS, "apps/web/limits.py": FILLER}
    repo = world.repo({"CLAUDE.md": "- **apps/web**: see [the limits](apps/web/limits.py)\n", **files})
    repo.git("mv", "apps/web", "apps/site")
    repo.commit({"apps/site/limits.py": "LIMITS = {}\n"})
    assert {signal.subject: signal.action for signal in alarms(repo.root, db)}["apps/web"] is None


@pytest.mark.parametrize(
    ("said", "lines", "action"), [("~45", 90, "correct"), ("~45", 5, None), ("under 45", 90, None)]
)
def test_a_bound_or_a_collapse_is_more_than_a_new_count(world, db, said, lines, action):
    repo = world.repo({"CLAUDE.md": f"- `src/cases.py` has {said} lines\n", "src/cases.py": CASES})
    repo.commit({"src/cases.py": "check()\n" * lines})
    assert [signal.action for signal in alarms(repo.root, db)] == [action]


def test_a_dead_name_does_not_list_a_successor_that_it_merely_starts_with(world, db):
    note = "- `src/ui/useCart.tsx` - cart state\n- `src/ui/app.ts` - start\n"
    repo = world.repo({"CLAUDE.md": note, "src/ui/useCart.tsx": CASES, "src/ui/app.ts": CLASS})
    repo.commit({"src/ui/useCart.tsx": None, "src/hooks/useCart.ts": FILLER})
    assert [signal.action for signal in alarms(repo.root, db)] == [None]


@pytest.mark.parametrize(
    ("remark", "script", "action"),
    [
        ("Seed", "tools/seed.js", "supersede"),
        ("Test", "tests/cart.test.js", None),
        ("A single job", "tools/seed.js", None),
    ],
)
def test_a_command_that_shows_how_to_run_others_stays(world, db, remark, script, action):
    note = f"```sh\n# {remark}\nnode {script}\n\n# Start\nnode app.js\n```\n"
    repo = world.repo({"CLAUDE.md": note, script: CASES, "app.js": CLASS})
    repo.commit({script: None})
    assert [signal.action for signal in alarms(repo.root, db)] == [action]


def test_a_package_is_not_gone_for_good_if_another_came_since_the_note(world, db):
    package = '{{"dependencies": {{\n{}"vite": "5"}}}}\n'
    note = "## Dependencies\n\n- `moment` - all date handling\n- `vite` - builds\n"
    repo = world.repo({"CLAUDE.md": note, "package.json": package.format('"moment": "2",\n')})
    repo.commit({"package.json": package.format('"moment": "2",\n"dayjs": "1",\n')})
    repo.commit({"package.json": package.format('"dayjs": "1",\n')})
    assert [signal.action for signal in alarms(repo.root, db)] == [None]
