"""`python -m tools.precision` with the real command, on a repository with one true and one false line."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
NOTE = "# Shop\n\n- Totals are in `src/cart.py`.\n- Tax is in `src/tax.py`.\n"


def precision(*arguments, stdin="", code=0):
    command = [sys.executable, "-m", "tools.precision", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, text=True, timeout=180)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout if code < 2 else done.stderr


def test_clone_run_label_and_score(world, monkeypatch):
    upstream = world.repo({"CLAUDE.md": NOTE, "src/cart.py": "A = 1\n", "src/tax.py": "B = 2\n"}, name="up")
    upstream.git("rm", "src/cart.py")
    upstream.commit({"README.md": "Shop\n"})
    pin = upstream.git("rev-parse", "HEAD")
    upstream.commit({"CLAUDE.md": "# Shop\n"})
    data, clones, saved = world.root / "data", world.root / "clones", world.root / "run.json"
    data.mkdir()
    (data / "repositories.jsonl").write_text(json.dumps({"repo": "dev/shop", "pin": pin, "part": "tune"}))
    where = "--data", data
    run = "run", "--part", "tune", "--clones", clones, *where, "--save"

    assert "is not a clone" in precision(*run, saved, code=1)
    precision("clone", clones, "--source", world.root / "up", "--shared", *where)
    assert not list((clones / "dev+shop/.git/objects").glob("pack/*.pack"))
    precision(*run, saved)

    sheet = precision("sheet", saved, "--clones", clones, *where)
    [question] = [line for line in sheet.splitlines() if ">>" in line]
    assert "3| - Totals are in `src/cart.py`.\n" + question in sheet
    assert "path-deleted" not in sheet
    assert "stale" not in sheet

    precision("label", saved, *where, stdin=f"{question.split()[1]} right The file is gone.\n")
    assert "Totals" not in (data / "labels-tune.jsonl").read_text()
    assert "0 of 0 unlabelled" in precision("sheet", saved, "--clones", clones, *where)
    score = precision("score", saved, "--against", saved, *where)
    assert score.splitlines()[1].split()[:8] == ["stale", "1", "1", "1", "0", "0", "0", "100.0%"]
    assert "Still stale: 1 of the other run's 1" in score
    assert "dev/shop" not in score

    monkeypatch.setenv("OBSERVERD_COMMAND", "false")
    crashed = world.root / "crashed.json"
    assert "FAILED dev/shop" in precision(*run, crashed, code=1)
    score = precision("score", crashed, "--against", saved, "--list", "lost", *where)
    assert "dev/shop CLAUDE.md:3" in score
    assert "1 failed" in score
    assert "Still stale: 0 of the other run's 1" in score
