"""Shows the whole loop on a throw-away project: set up, catch, notice, fix, draft, undo."""

import argparse
import shlex
from contextlib import nullcontext
from pathlib import Path

from tools import installed, scratch

NOTE = """\
# Shop

- The cart logic lives in `src/cart.py`.
- Prices are whole cents. Call `round_price()` in `src/money.py` before you show one.
- `MAX_ITEMS` is 50.
- Run `make lint` before a commit, and `make test` before a push.
- Never edit an imported order, as `scripts/import_orders.py` explains.
"""
FILES = {
    "CLAUDE.md": NOTE,
    "Makefile": "lint:\n\truff check .\n\ntest:\n\tpytest\n",
    "src/cart.py": "MAX_ITEMS = 50\n\n\ndef add(cart, item):\n    return [*cart, item][:MAX_ITEMS]\n",
    "src/money.py": "def round_price(cents):\n    return cents // 5 * 5\n",
    "scripts/import_orders.py": "import sys\n\nprint(len(sys.argv))\n",
}


def step(title: str) -> None:
    print(f"\n=== {title}\n", flush=True)


def show(shop: scratch.Repository, *arguments: str) -> None:
    done = installed.run(arguments, shop.home, cwd=shop.root)
    print(f"$ observerd {shlex.join(arguments)}\n{done.stdout}{done.stderr}", flush=True)


def play(home: Path) -> None:
    shop = scratch.Repository(home, "shop")
    shop.commit(FILES, "Open the shop")
    (home / ".claude").mkdir()
    step("A small project, with a note that is true. No model is used.")
    print(NOTE)
    step("One command sets things up. Here a daemon in the foreground stands for the service.")
    show(shop, "setup", "--yes", "--no-service")
    with scratch.daemon(home, "--project", shop.root):
        scratch.wait_until_idle(home)
        move_on(shop)
        mend(shop)
    step("Undo takes out what setup added.")
    show(shop, "setup", "--undo")
    print("To try your own repository: .venv/bin/observerd setup")


def move_on(shop: scratch.Repository) -> None:
    step("A file is renamed. The pre-commit hook runs this, and would stop the commit.")
    shop.git("mv", "src/cart.py", "src/basket.py")
    show(shop, "audit", "--staged")

    step("Without the hook, three commits move the code on. Nobody thinks of the note.")
    shop.commit({}, "Call the cart a basket")
    shop.commit({"src/basket.py": FILES["src/cart.py"].replace("50", "200")}, "Allow larger baskets")
    shop.git("rm", "--quiet", "scripts/import_orders.py")
    shop.commit({}, "Drop the order import")
    print(shop.git("log", "--oneline", "-3"))
    scratch.wait_for(lambda: scratch.ask(shop.home, "status")["queue"] >= 3, "the daemon to notice")

    step("The daemon has noticed. Your agent's next session starts with this line, for you alone.")
    show(shop, "status", "--short")


def mend(shop: scratch.Repository) -> None:
    note = shop.root / "CLAUDE.md"
    step("The known edits are one diff. A standing rule is not thrown away with a dead path.")
    show(shop, "fix", "--yes")

    step("You type /observerd, and your agent hands in a draft like this one. You approve it.")
    [item] = scratch.ask(shop.home, "review", "list")["items"]
    show(shop, "review", "draft", item["id"], "--fix", "Never edit an imported order.")
    show(shop, "review", "approve", item["id"])
    print(note.read_text())

    step("Undo brings back the exact bytes.")
    for decision in scratch.ask(shop.home, "review", "history")["decisions"]:
        show(shop, "review", "undo", decision["id"])
    if note.read_text() != NOTE:
        raise installed.ToolError(f"{note} was not restored.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="use this new folder as the home, and keep it"
    )
    keep = parser.parse_args().keep
    with (
        installed.errors_reported(),
        nullcontext(keep.resolve()) if keep else installed.throwaway_home() as home,
    ):
        play(home)


if __name__ == "__main__":
    main()
