"""Makes a state folder in which release 0.1.0 stored secrets. They are made up.

python -m tests.store.released.make_leaky PATH_OF_THAT_RELEASES_OBSERVERD
"""

import sys
import tarfile
from pathlib import Path

from tests.support import world as worlds
from tests.support.judge import Judge, citing, probe
from tests.support.model_server import ModelServer
from tests.support.transcripts import Claude

PACKED = Path(__file__).with_name("0.1.0-leaky.tar.xz")
ROOT = Path("/tmp/observerd-leaky")  # ids are made from paths, so the tests unpack it in the same place
SECRETS = [
    "Tq4r/Vb8u2svfhV7Vrgzh",
    "k3Tv9xnTx7k63",
    "Cx9vHjHkm1x7",
    "Hw7dKq2mZp91",
    "9g3b1rx0z7q",
    "Zr8k2Lm4Qp",
    "Bn5w8Xc2",
    "Jd4h7Fs9Gk2L5w",
]
NOTE = f"""# Shop

- `src/cart.py` connects to postgres://app:{SECRETS[0]}@db/shop at start.
- `src/prices.py` needs DB_PASSWORD=AQ&{SECRETS[1]} to run.
- `src/tax.py` uses Server=db;Uid=sa;Pwd={SECRETS[2]};Encrypt=true for rates.
- Payments are retried three times, with 密码：{SECRETS[3]} each time.
- `src/stock.py` signs with SECRET_KEY=django-insecure-j4r5s8&{SECRETS[4]} always.
- `src/orders.py` is run with mysql -p{SECRETS[6]} and GITHUB_TOKEN={SECRETS[7]} set.
- `src/mail.py` takes its secret: config/v2/mail_secret.yml from the disk.
"""
NAMES = ("cart", "prices", "tax", "stock", "orders", "mail")


def history(world):
    """The same commits wherever it is made."""
    world._clock = 1_700_000_000
    code = {f"src/{name}.py": f"{name.upper()} = True\n" for name in NAMES}
    repo = world.repo({"CLAUDE.md": NOTE, "src/retry.py": "ATTEMPTS = 5\n", **code})
    for name in NAMES:
        repo.rename(f"src/{name}.py", f"lib/{name}.py")
    return repo


def main(root, program):
    root.mkdir(parents=True)
    worlds.OBSERVERD = program
    world, model = worlds.World(root), ModelServer()
    world.env |= model.env
    repo = history(world)
    Claude(world, repo.root).turn(f"From now on, always run redis-cli -a {SECRETS[5]} for the cache.")
    model.respond = Judge(probe("read", path="src/retry.py"), stale={"three times": citing("ATTEMPTS = 5")})
    repo.run("run", "--once")
    repo.run("audit", "--backend", "anthropic", code=1)
    items = world.json("review", "list", "--all")["items"]
    for item in items:
        if item["subject"] not in ("src/prices.py", "src/tax.py") and item["level"] != "add":
            world.run("review", "reject", item["id"])
    world.run("review", "approve", next(item["id"] for item in items if item["subject"] == "src/prices.py"))
    with tarfile.open(PACKED, "w:xz") as packed:
        for path in (world.state / "store.db", world.state / "archive", repo.root / "CLAUDE.md"):
            packed.add(path, path.relative_to(root), filter=_anonymous)


def _anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main(ROOT, sys.argv[1])
