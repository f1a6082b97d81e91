"""Shows the whole loop on a throw-away project: watch, notice, review, supersede, undo."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from tools import installed, scratch

NOTE = """\
# Shop

- The cart logic lives in `src/cart.py`.
- Prices are whole cents. Call `round_price()` in `src/money.py` before you show one.
- `MAX_ITEMS` is 50.
- Run `make lint` before a commit, and `make test` before a push.
- Old orders are imported by `scripts/import_orders.py`.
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
    print(f"$ observerd {' '.join(arguments)}\n{done.stdout}{done.stderr}", flush=True)


def play(home: Path) -> None:
    shop = scratch.Repository(home, "shop")
    shop.commit(FILES, "Open the shop")
    note = shop.root / "CLAUDE.md"
    step("A small project, with a note that is true. The daemon watches it. No model is used.")
    print(NOTE)
    with scratch.daemon(home, "--project", shop.root):
        scratch.wait_until_idle(home)
        step("Three commits move the code on. Nobody thinks of the note.")
        shop.git("mv", "src/cart.py", "src/basket.py")
        shop.commit({}, "Call the cart a basket")
        shop.commit({"src/basket.py": FILES["src/cart.py"].replace("50", "200")}, "Allow larger baskets")
        shop.git("rm", "--quiet", "scripts/import_orders.py")
        shop.commit({}, "Drop the order import")
        print(shop.git("log", "--oneline", "-3"))
        scratch.wait_for(lambda: scratch.ask(home, "status")["queue"] >= 3, "the daemon to notice")

        step("The daemon has noticed.")
        show(shop, "review", "list")
        ids = [item["id"] for item in scratch.ask(home, "review", "list")["items"]]
        show(shop, "review", "show", ids[0])

        step("Approval corrects or removes the false text, archives it, and checks that no agent loads it.")
        show(shop, "review", "approve", *ids)
        print(note.read_text())

        step("Undo brings back the exact bytes.")
        for proposal in ids:
            if note.read_text() != NOTE:
                show(shop, "review", "undo", proposal)
        if note.read_text() != NOTE:
            raise installed.ToolError(f"{note} was not restored.")
        show(shop, "status")
    print("To try your own repository: .venv/bin/observerd audit PATH")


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
