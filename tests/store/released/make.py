"""Makes the populated store that every later release must open. Run it once for each release.

python -m tests.store.released.make /srv/example     # a new folder with a neutral name: its path is stored
"""

import json
import lzma
import sys
from pathlib import Path

from observerd import __version__
from tests.support.judge import Judge, citing, probe
from tests.support.model_server import ModelServer
from tests.support.transcripts import Claude
from tests.support.world import World

HERE = Path(__file__).parent
REPORTS = ["review list --all", "review history", "findings --all"]
NAMES = ("cart", "prices", "tax", "stock", "orders")


def populate(world, model):
    note = "".join(f"- See `src/{name}.py`.\n" for name in NAMES) + "- Payments are retried three times.\n"
    code = {f"src/{name}.py": f"{name.upper()} = True\n" for name in NAMES}
    repo = world.repo({"CLAUDE.md": note, "src/retry.py": "ATTEMPTS = 5\n", **code})
    repo.remember({"MEMORY.md": "- [Gone](gone.md) - a dangling line\n"})
    repo.rename("src/cart.py", "src/basket.py")
    repo.commit({f"src/{name}.py": None for name in NAMES[1:]})
    session = Claude(world, repo.root).load(repo.root / "CLAUDE.md")
    session.turn(
        "From now on, never use floats for money.",
        ("cat src/tax.py", "cat: src/tax.py: No such file or directory", 1),
    )
    model.respond = Judge(probe("read", path="src/retry.py"), stale={"three times": citing("ATTEMPTS = 5")})
    repo.run("run", "--once")
    repo.run("audit", "--backend", "anthropic", code=1)

    ids = {item["subject"]: item["id"] for item in world.json("review", "list")["items"]}
    for verb, name in [("approve", "cart"), ("approve", "prices"), ("undo", "prices"), ("reject", "stock")]:
        world.run("review", verb, ids[f"src/{name}.py"])


def main(root):
    root.mkdir(parents=True)
    world, model = World(root), ModelServer()
    world.env |= model.env
    populate(world, model)
    reports = {command: world.json(*command.split()) for command in REPORTS}
    world.sql("VACUUM INTO ?", str(root / "copy.db"))
    (HERE / f"{__version__}.db.xz").write_bytes(lzma.compress((root / "copy.db").read_bytes()))
    (HERE / f"{__version__}.json").write_text(json.dumps(reports, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
