"""A thing that lives on is corrected if its place is known, and is never removed."""

import pytest

from tests.support.scenes import alarms

CLASS = "class OrderStore:\n    def load(self):\n        return {}\n"
OTHER = "class PriceList:\n    rows = ()\n"
CLI = "import typer\napp = typer.Typer()\n\n@app.command()\ndef {}():\n    pass\n"
PROGRAM = {"pyproject.toml": '[project.scripts]\nshop = "cli:app"\n'}
FILLER = "".join(f"LIMIT_{number} = {number}\n" for number in range(40))


@pytest.mark.parametrize(
    ("claim", "before", "after", "edit"),
    [
        ("`src/store.py`: orders", {"src/store.py": CLASS}, {}, ("supersede", None)),
        (
            "`src/store.py`: orders",
            {"src/store.py": CLASS},
            {"lib/db.py": FILLER + CLASS},
            ("correct", "`lib/db.py`: orders"),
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
            "`make check`: all tests",
            {"Makefile": "check:\n\ttrue\n"},
            {"Makefile": "check-all: lint\n\tfalse\n"},
            (None, None),
        ),
        (
            "`shop tools`: lists the tools",
            PROGRAM | {"cli.py": CLI.format("tools")},
            PROGRAM | {"cli.py": CLI.format("tool")},
            ("correct", "`shop tool`: lists the tools"),
        ),
    ],
)
def test_what_lives_on_is_not_removed(world, db, claim, before, after, edit):
    repo = world.repo({"CLAUDE.md": f"- {claim}\n", "src/app.py": "run()\n", **before})
    repo.commit(dict.fromkeys(before) | after)
    [signal] = alarms(repo.root, db)
    assert (signal.action, signal.fix) == edit
