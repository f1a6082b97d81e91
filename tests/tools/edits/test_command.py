"""`python -m tools.edits` with the real command, on a note with one line of each kind."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
LINES = [
    "- Totals are in `src/cart.py`.\n",
    "- `src/tax.py`: rates\n",
    "- Ask first, then run `src/seed.py`.\n",
]


def edits(*arguments, stdin="", code=0):
    command = [sys.executable, "-m", "tools.edits", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, input=stdin, capture_output=True, text=True, timeout=180)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr if code else done.stdout


def test_run_grade_and_score(world):
    files = {f"src/{name}.py": f"{name} = 1\n" for name in ("cart", "tax", "seed")}
    upstream = world.repo(files | {"CLAUDE.md": "".join(LINES)}, name="up")
    upstream.rename("src/cart.py", "src/basket.py")
    pin = upstream.commit({"src/tax.py": None, "src/seed.py": None})
    upstream.git("clone", ".", world.root / "clones/dev+shop")
    fixed = upstream.commit({"CLAUDE.md": "".join(LINES).replace("cart", "basket")})
    records = [{"repo": "dev/shop", "pin": pin, "files": ["CLAUDE.md"], "fix_commit": fixed}]
    label = {"file": "CLAUDE.md", "label": "stale", "kind": "path", "subject": ""}
    records += [label | {"line_start": line, "line_end": line} for line in (1, 2, 3)]
    (world.root / "cases").mkdir()
    (world.root / "cases/dev+shop.jsonl").write_text("\n".join(map(json.dumps, records)))
    saved, grades = world.root / "run.json", ("--grades", world.root / "grades.jsonl")
    places = "--data", world.root, "--clones", world.root / "clones", "--upstream", upstream.root
    edits("run", "--part", "golden", *places, "--save", saved)

    sheet = edits("sheet", saved, *grades)
    assert "+- Totals are in `src/basket.py`." in sheet
    assert not any(word in sheet for word in ("rules", "maintainer", "correct", "supersede"))
    questions = {part.split()[0]: part for part in sheet.split("=== ")[1:]}
    assert "Nothing was stored" in edits("grade", saved, *grades, stdin="nothing good Fine.", code=2)
    marks = {key: "good" if "+- Totals" in text else "lossy" for key, text in questions.items()}
    edits("grade", saved, *grades, stdin="".join(f"{key} {mark} So.\n" for key, mark in marks.items()))

    score = edits("score", saved, *grades)
    assert score.splitlines()[1].split()[:10] == [
        "rules",
        "3",
        "2",
        "66.7%",
        "1",
        "1",
        "0",
        "0",
        "0",
        "50.0%",
    ]
    assert "rules: the maintainers later made the same change in 1 of 1" in score
