"""One repository with a note for each case, audited once: what `fix` makes of each."""

import pytest

from tests.support.world import World


def body(name):
    return "".join(f"export const {name}_{number} = {number}\n" for number in range(20))


def package(scripts, dependencies):
    pairs = [
        ",\n".join(f'"{key}": "{value}"' for key, value in each.items()) for each in (scripts, dependencies)
    ]
    return '{{\n"scripts": {{\n{}\n}},\n"dependencies": {{\n{}\n}}\n}}\n'.format(*pairs)


KEPT = {f"src/{name}.py": f"{name} = 1\n" for name in ("a", "b", "c")} | {
    "design/papers/PRICES.md": "# Prices\n",
    "src/sum.ts": "function cart_total() {}\n",
}
BEFORE = {
    "src/old.py": "def load_all():\n    pass\n",
    "src/older.py": "older = 2\n",
    "src/cart.ts": body("cart") + "cart_total()\n",
    "docs/plan.md": "# Plan\n" + body("plan"),
    "legacy/x.py": "x = 3\n",
    "src/one.remote.ts": body("one"),
    "src/two.remote.ts": body("two"),
    "src/limits.py": "MAX_ITEMS = 30\nWAIT_LIMIT = 20\n\n\ndef wait_min():\n    return 1\n",
    "src/tools.py": "def export_orders():\n    return row_total()\n\n\ndef row_total():\n    return 1\n",
    "src/menu.py": 'TOOLS = {"list_orders": 1}\n',
    "app/run.py": body("run"),
    "src/ask.js": 'import { ask } from "@acme/agent-code"\n',
    "package.json": package(
        {"build": "tsc", "type-check": "tsc -p", "seed": "node seed"},
        {"react": "^18.2.0", "@acme/agent-code": "1"},
    ),
}
AFTER = dict.fromkeys(BEFORE) | {
    "web/basket.ts": body("cart"),
    "lib/app/run.py": body("run"),
    "docs/archive/plan.md": BEFORE["docs/plan.md"],
    "src/one.rpc.ts": body("one"),
    "src/two.rpc.ts": body("two"),
    "src/limits.py": "MAX_ITEMS = 500\nWAIT_LIMIT = 40\n\n\ndef wait_seconds():\n    return 1\n",
    "src/tools.py": "def export_orders():\n    return None\n",
    "src/menu.py": 'TOOLS = {"find_orders": 1}\n',
    "src/ask.js": 'import { ask } from "@acme/agent-sdk"\n',
    "package.json": package(
        {"build": "tsc", "typecheck": "tsc"}, {"react": "^19.0.0", "@acme/agent-sdk": "1"}
    ),
}
TABLE = "| File            | Does |\n|-----------------|------|\n| `src/a.py`      | tax  |\n"

EDITED = [
    # Corrections
    ("Read [src/cart.ts](../../src/cart.ts) first.", "Read [web/basket.ts](../../web/basket.ts) first."),
    ("Edit `src\\cart.ts`, and test `src/cart.ts`.", "Edit `web\\basket.ts`, and test `web/basket.ts`."),
    ("- Only `*.remote.ts` files may query.", "- Only `*.rpc.ts` files may query."),
    ("- [Prices](../../drafts/papers/PRICES.md)", "- [Prices](../../design/papers/PRICES.md)"),
    ("Start at [run](app/run.py).", "Start at [run](../../lib/app/run.py)."),
    ("Read [`src/cart.ts`][cart.ts].", "Read [`web/basket.ts`][cart.ts]."),
    ("Always call `list_orders` first.", "Always call `find_orders` first."),
    ("Run `npm run type-check` before a push.", "Run `npm run typecheck` before a push."),
    ("A cart holds `MAX_ITEMS = 30`.", "A cart holds `MAX_ITEMS = 500`."),
    ("- Stack: React 18", "- Stack: React 19"),
    (TABLE + "| `src/cart.ts`   | cart |", TABLE + "| `web/basket.ts` | cart |"),
    (
        "```sh\nnpm run build       # all\nnpm run type-check  # types\n```",
        "```sh\nnpm run build       # all\nnpm run typecheck   # types\n```",
    ),
    # Whole units
    ("- `src/a.py`\n- `src/old.py`: imports\n  - reads CSV\n- `src/b.py`", "- `src/a.py`\n- `src/b.py`"),
    ("1. `src/a.py`\n2. `src/old.py`\n3. `src/b.py`", "1. `src/a.py`\n2. `src/b.py`"),
    ("- **Import**: `src/old.py`\n- Be kind.", "- Be kind."),
    (TABLE + "| `src/old.py`  | load |", TABLE.strip()),
    ("Imports live in `src/old.py`. Be kind.", "Be kind."),
    ("## Tax\n\nBe kind.\n\n## Import\n\nFiles:\n\n- `src/old.py`", "## Tax\n\nBe kind."),
    (
        "```\nsrc/\n├── a.py\n└── old.py  # reads the\n            # CSV files\n```",
        "```\nsrc/\n└── a.py\n```",
    ),
    (
        "```sh\n# Build\nnpm run build\n\n# Fill the tables\nnpm run seed\n```",
        "```sh\n# Build\nnpm run build\n```",
    ),
    # Members and brackets
    ("- Core: `src/a.py`, `src/old.py`, and `src/b.py`.", "- Core: `src/a.py` and `src/b.py`."),
    ("- Core: `src/a.py`, `src/b.py`, and `src/old.py`.", "- Core: `src/a.py` and `src/b.py`."),
    ("- Core: `src/old.py`, `src/older.py`, `src/a.py`", "- Core: `src/a.py`"),
    (
        "- Has `src/a.py` (tax), `src/old.py` (import) and `src/b.py`.",
        "- Has `src/a.py` (tax) and `src/b.py`.",
    ),
    ("- 模块：`src/a.py`、`src/old.py`、`src/b.py`。", "- 模块：`src/a.py`、`src/b.py`。"),
    ("- Keep whole cents (see `src/old.py`).", "- Keep whole cents."),
    ("- 所有金额一律用整数分（见 `src/old.py`）。", "- 所有金额一律用整数分。"),
    ("- Never push to main. See `src/old.py` for examples.", "- Never push to main."),
]

LEFT = [
    "- Modules (3): `src/a.py`, `src/old.py`, `src/b.py`",
    "- `src/a.py`: tax\n- `src/old.py`: imports\n\nBoth are slow.",
    "Ask with `@acme/agent-code`.",
    "- [Prices](../../drafts/PRICES.md) has the sums.",
    "```sh\nnpm run build\nnpm run seed\n```",
    "- Code: `src/old.py` or `importers/`",
    "- `src/old.py`: imports\n- Be kind.\n\n## Use\n\n```python\nfrom old import load\n```",
    "Use floats for money, as `src/old.py` explains.",
    "- Import with helpers: `src/old.py`, etc.",
    "Sums are rounded at `src/cart.ts:12`, always.",
    "Keep `src/a.py` and `src/old.py` in sync.",
    "- Three files: `src/a.py`, `src/old.py`, `src/b.py`.",
    "Two modules:\n\n- `src/a.py`\n- `src/old.py`",
    "- `src/old.py`: imports. Always back up first.",
    "- `src/old.py`: calls `src/a.py`",
    "- `src/old.py`: imports\n  - uses `src/a.py`",
    "| Tool | Does |\n|---|---|\n| `export_orders` | Returns `row_total` |",
    "Totals incl. VAT are in `src/old.py`. Be kind.",
    "Imports live in `src/old.py`. They are slow.",
    "1. Write a test\n2. Run `src/old.py`\n3. Push",
    "Always run this before a push:\n\n```sh\nnpm run seed\n```",
    "```sh\nnpm run build && npm run seed\n```",
    "```sh\npytest src/old.py  # a single file\n```",
    "- Pages: React 18 for 18 shops",
    "- React 18 here; the portal embeds us in React 18 too",
    "- Start: `cd app && python run.py`",
    "Copy `src/cart.ts` to `src/cart.local.ts`.",
    "Follow `docs/plan.md` when you add a page.",
    "The limit is `WAIT_LIMIT = 20` (about 3 tries).",
    "`wait_min` gives the wait in minutes.",
    "- Stack: React 18 (the old version)",
    "- `docs/plan.md` — the plan\n- Be kind.",
    "- `src/old.py`: imports\n\n```python\nfrom old import load\n```",
    "- `src/old.py`, `src/a.py` — old and new prices",
    "```\nsrc/\n├── old.py a.py  # prices\n└── b.py\n```",
    "`cart_total` is in `src/cart.ts`.",
    "- `list_orders`\n- `find_orders`",
    "- Core: `src/a.py`, `src/old.py` (the ends of a sale)",
    "## Step 1: Fill\n\n```sh\nnpm run seed\n```\n\n## Step 2: Look\n\nBe kind.",
    "## The importer in `src/old.py`\n\nIt reads CSV.",
]
CASES = [*EDITED, *((text, text) for text in LEFT)]


@pytest.fixture(scope="module", params=["\n", "\r\n"], ids=["LF", "CRLF"])
def fixed(request, tmp_path_factory):
    """For each case: the actions of its alerts, its note after `fix`, and its note after the undo."""
    world, newline = World(tmp_path_factory.mktemp("w")), request.param
    names = [f".notes/n{number}/AGENTS.md" for number in range(len(CASES))]
    notes = {
        name: f"{before}\n".replace("\n", newline) for name, (before, _) in zip(names, CASES, strict=True)
    }
    repo = world.repo(KEPT | BEFORE | notes)
    repo.commit(AFTER)
    alerts = [alert for alert in repo.alerts() if alert["level"] != "hygiene"]
    world.configure('[rules.levels]\nduplicate = "off"\n')
    [decision] = repo.json("fix", "--yes")["decisions"]

    def read():
        return [(repo.root / name).read_bytes().decode() for name in names]

    after = read()
    repo.run("review", "undo", decision["id"])
    assert read() == list(notes.values())
    actions = [{a["action"] for a in alerts if a["file"] == str(repo.root / name)} for name in names]
    assert all(text.count("\n") == text.count(newline) for text in after)
    return list(zip(actions, (text.replace(newline, "\n") for text in after), strict=True))


@pytest.mark.parametrize("number", range(len(CASES)), ids=[before[:40] for before, _ in CASES])
def test_a_claim_gets_a_safe_edit_or_none(fixed, number):
    (before, after), (actions, note) = CASES[number], fixed[number]
    assert note == f"{after}\n"
    assert actions == {"rewrite"} if before == after else actions <= {"correct", "supersede"}
