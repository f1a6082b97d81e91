"""An audit that assesses only what a change can affect finds what a first audit would."""

import json
import os
import random
from dataclasses import replace

import pytest

from observerd.auditing.checks import rules
from observerd.auditing.project import audit_project
from observerd.base import config
from signals.assess import assess
from signals.git.locate import project_of
from store import assessments

SEEDS = int(os.environ.get("INCREMENTAL_SEEDS", "4"))
MODULES = range(4)
SAID = [
    "`src/` has 4 modules.",
    "Tests are `src/*0.py`.",
    "Run `make lint` or `npm run ship`.",
    "Run `shop sync --fast`.",
    "We use left-pad and React 18.",
    "Send `x-shop-key`.",
    "[ ] Gift wrap",
    "Mind the parser.",
    "`src/never.py`",
    "`lib/m1.py` was removed.",
    "`LIMIT_0` is 9.",
    "`drop_row()`",
    *(f"`src/m{n}.py`" for n in MODULES),
    *(f"`LIMIT_{n}` is 5." for n in MODULES),
    *(f"`load_row{n}()` is in `m{n}.py`." for n in MODULES),
]
CLI = "import argparse\nsub.add_parser('sync')\nparser.add_argument('--fast')\nKEY = 'x-shop-key'\n"


class NoCache:
    def get(self, namespace, key):
        return None

    def get_many(self, namespace, keys):
        return {}

    def put(self, namespace, key, value):
        pass

    def put_many(self, namespace, values):
        pass


def source(number, name="load", limit=5):
    return f"LIMIT_{number} = {limit}\n\n\ndef {name}_row{number}():\n    return {limit}\n"


def manifest(script="ship", **dependencies):
    return json.dumps(
        {"bin": {"shop": "cli.py"}, "scripts": {script: "1"}, "dependencies": dependencies}, indent=1
    )


FIRST = {f"src/m{n}.py": source(n) for n in MODULES} | {
    "Makefile": "lint:\n",
    "cli.py": CLI,
    "package.json": manifest(**{"left-pad": "1", "react": "^18.0.0"}),
}


def change_code(rng, repo):
    n = rng.choice(MODULES)
    modules = [None, source(n), source(n, name="read"), source(n, limit=9)]
    path, texts = rng.choice(
        [
            *[(f"src/m{n}.py", modules)] * 3,
            (f"lib/m{n}.py", modules),
            (f"tests/test_m{n}.py", modules),
            (rng.choice(["src/gift_wrap.py", "src/never.py"]), [None, "def drop_row():\n    pass\n"]),
            ("Makefile", [None, "check:\n", "lint:\n"]),
            ("cli.py", [CLI, CLI.replace("sync", "pull"), CLI.replace("fast", "quick").replace("x-", "y-")]),
            ("package.json", [FIRST["package.json"], manifest("send", react="^19.0.0"), "{"]),
        ]
    )
    text = rng.choice(texts)
    return {path: "" if text is None and not (repo.root / path).exists() else text}


def change_note(rng, lines):
    at = rng.randrange(len(lines))
    if rng.random() < 0.4:
        del lines[at]
    else:
        unsaid = [f"- {said}\n" for said in SAID if f"- {said}\n" not in lines]
        lines.insert(at, rng.choice([*unsaid, f"# Part {rng.random()}\n"]))
    return {"CLAUDE.md": "".join(lines)}


def findings(results):
    """A stored signal keeps the line of its day; its alert follows the claim."""
    return {
        key: [
            (s.rule, s.subject, s.level, s.proof, s.message, s.broke_in, s.evidence) for s in result.signals
        ]
        for key, result in results.items()
    }


@pytest.mark.parametrize("seed", range(SEEDS))
def test_after_any_commits_the_stored_assessments_are_those_of_a_fresh_audit(world, db, monkeypatch, seed):
    rng, lines = random.Random(seed), [f"- {said}\n" for said in SAID[seed % 2 :: 1 + seed % 2]]
    repo = world.repo(FIRST | {"CLAUDE.md": "".join(lines)})
    project, counts, assess_claims = project_of(repo.root), [], rules.assess_claims

    def counting(claim_set, claims):
        counts.append(len(claims) / len(claim_set.claims))
        return assess_claims(claim_set, claims)

    monkeypatch.setattr(rules, "assess_claims", counting)
    audit_project(db, project, config.load())
    for _ in range(12):
        change = change_note(rng, lines) if rng.random() < 0.3 else change_code(rng, repo)
        repo.commit(change, rng.choice(["Tidy", "Drop the parser"]))

        [claim_set] = audit_project(db, project, config.load()).claim_sets

        fresh = assess(replace(claim_set, cache=NoCache()), claim_set.claims)
        assert findings(assessments.load(db, project.id)) == findings(fresh), change
    assert sum(counts[1:]) / len(counts[1:]) < 0.6
