"""The smallest project that can rot."""

NOTE = "# Shop\n\n- The cart lives in `src/cart.py`.\n- Prices come from `src/prices.py`.\n"
CODE = {"src/cart.py": "def add(item):\n    return [item]\n", "src/prices.py": "VAT = 20\nCURRENCY = 'EUR'\n"}
SHOP = {"CLAUDE.md": NOTE, **CODE}


def stale_subjects(repo, *args):
    return [alert["subject"] for alert in repo.alerts(*args, level="stale")]


def queue(world):
    return world.json("review", "list")["items"]
