import json

import pytest

from observerd.auditing.checks.contradictions import FIND, SETTLE
from signals.hygiene.pairs import on_one_subject
from store.records import Claim

pytestmark = pytest.mark.usefixtures("in_process")

OLD, NEW = "Sessions are cached in Memcached.", "Redis is the cache for sessions."
CLASH = {"pair": 1, "reason": "One cache or the other.", "search": ["redis", "memcache("]}


def script(model, holds="second", line=1):
    def respond(request):
        if FIND[:60] in request.system:
            return {"contradictions": [CLASH]}
        if SETTLE[:60] in request.system:
            return {"rulings": [{"pair": 1, "holds": holds, "line": line}]}
        return {"remarks": []} if "You review numbered" in request.system else "no verdict"

    model.respond = respond


def asked(model):
    return [request for request in model.requests if "pair 1" in request.text]


@pytest.fixture
def repo(world):
    return world.repo({"AGENTS.md": f"- {OLD}\n", "CLAUDE.md": f"- {NEW}\n", "cache.py": "import redis\n"})


@pytest.fixture
def export(world):
    entries = [{"id": "old", "text": OLD}, {"id": "new", "text": NEW}, {"text": NEW, "user_id": "other"}]
    (world.root / "export.json").write_text(json.dumps(entries))
    return world.root / "export.json"


def found(report, key):
    return sorted(alert[key] for alert in report["alerts"] if alert["rule"] == "claims-contradict")


def test_the_code_says_which_note_holds_and_the_alert_goes_with_the_other_claim(repo, model):
    script(model)
    for _ in range(2):
        report = repo.json("audit", "--advice", "--backend", "anthropic")
    assert found(report, "file") == [str(repo.root / "AGENTS.md")]
    assert "cache.py:1 bears the other one out" in found(report, "message")[0]
    assert ["import redis" in request.text for request in asked(model)] == [False, True]

    assert found(repo.json("audit"), "level") == ["suspect"]
    repo.commit({"CLAUDE.md": "- Prefer small commits.\n"})
    assert found(repo.json("audit"), "level") == []


def test_without_code_both_entries_are_for_review(world, model, export):
    script(model)
    report = world.json("audit", export, "--backend", "anthropic")
    assert [entry["action"] for entry in report["entries"]] == ["review", "review", "keep"]
    [request] = asked(model)
    assert "pair 2" not in request.text


@pytest.mark.parametrize(("line", "flagged"), [(1, ["old"]), (7, ["new", "old"])])
def test_a_ruling_counts_only_with_a_line_that_was_shown(world, repo, model, export, line, flagged):
    script(model, line=line)
    report = world.json("audit", export, "--repo", repo.root, "--backend", "anthropic")
    assert found(report, "entry_id") == flagged


def test_the_pairs_count_against_the_cap(world, repo, model, export):
    arguments = ("audit", export, "--repo", repo.root, "--backend", "anthropic", "--max-calls", "2")
    assert world.json(*arguments, code=2)["estimate"]["calls"] == 3
    assert model.requests == []


def test_pairs_grow_no_faster_than_the_claims():
    texts = [f"Team t{number // 2} deploys on {('Monday', 'Friday')[number % 2]}" for number in range(2_000)]
    claims = [Claim(id=str(at), key="", kind="entry", text=text) for at, text in enumerate(texts)]
    pairs = [(int(first.id), int(second.id)) for first, second in on_one_subject(claims, {})]
    assert pairs == [(number, number + 1) for number in range(0, 2_000, 2)]
