import json
import random
import shutil
import subprocess
import sys

import pytest

from tests.support.shop import CODE, NOTE, SHOP, queue, stale_subjects

pytestmark = pytest.mark.usefixtures("in_process")


def test_a_rename_is_reported_with_its_commit_and_fix_and_withdrawn_when_it_is_undone(world):
    repo = world.repo(SHOP)
    assert repo.json("audit")["alerts"] == []
    commit = repo.rename("src/cart.py", "src/basket.py")

    result = repo.json("audit", code=1)
    [alert] = result["alerts"]
    assert alert | {"id": 0, "score": 0, "message": 0, "evidence": 0} == alert | {
        **dict.fromkeys(("id", "score", "message", "evidence"), 0),
        "file": str(repo.root / "CLAUDE.md"),
        "line_start": 3,
        "line_end": 3,
        "rule": "path-renamed",
        "level": "stale",
        "subject": "src/cart.py",
        "broke_in": commit,
        "fix": "The cart lives in `src/basket.py`.",
        "judged_by": "rules",
    }
    assert result["coverage"]["claims"] == result["coverage"]["checked"] + result["coverage"]["unchecked"]
    assert (repo.root / "CLAUDE.md").read_text() == NOTE

    repo.rename("src/basket.py", "src/cart.py")
    assert repo.json("audit")["alerts"] == []


def test_an_alert_keeps_its_id_when_its_line_moves(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    [before] = repo.alerts()
    repo.write({"CLAUDE.md": NOTE.replace("\n\n", "\n\nBe brief.\n\n")})

    [after] = repo.alerts()
    assert (after["id"], after["line_start"]) == (before["id"], before["line_start"] + 2)


def test_a_commit_rescores_only_the_claims_that_it_can_affect(world):
    repo = world.repo(SHOP)
    repo.run("audit")
    world.sql("CREATE TABLE spy (text)")
    world.sql(
        """CREATE TRIGGER spying AFTER INSERT ON assessments
        BEGIN INSERT INTO spy SELECT text FROM claims WHERE id = NEW.claim_id; END"""
    )
    repo.commit({"docs/other.txt": "unrelated"})
    repo.run("audit")
    assert world.sql("SELECT text FROM spy") == []

    repo.commit({"src/prices.py": None})
    repo.run("audit", code=1)
    assert world.sql("SELECT text FROM spy") == [("Prices come from `src/prices.py`.",)]


def test_audits_step_by_step_end_where_a_fresh_audit_does(world):
    chance = random.Random(7)
    names = [f"mod{number}" for number in range(5)]
    lines = [f"- `src/{n}.py` defines `load_{n}()`.\n- `LIMIT_{n.upper()}` is 10.\n" for n in names]

    def source(name, limit=10, verb="load"):
        return f"LIMIT_{name.upper()} = {limit}\n\n\ndef {verb}_{name}():\n    return '{name * 9}'\n"

    repo = world.repo({"CLAUDE.md": "".join(lines), **{f"src/{name}.py": source(name) for name in names}})
    for _ in range(8):
        repo.alerts()
        name = chance.choice(names)
        gone = [None] if (repo.root / f"src/{name}.py").exists() else []
        repo.commit(
            {
                f"src/{name}.py": chance.choice(
                    [*gone, source(name), source(name, 99), source(name, verb="get")]
                )
            }
        )

    fresh = repo.json("audit", code=None, env={"OBSERVERD_HOME": str(world.root / "fresh")})["alerts"]
    assert fresh
    assert repo.alerts() == fresh


def test_note_limits_the_report_and_leaves_the_rest_for_a_later_audit(world):
    repo = world.repo({**SHOP, "AGENTS.md": "Tax is in `src/prices.py`.\n"})
    repo.run("audit")
    repo.commit({"src/prices.py": None})

    assert [a["file"] for a in repo.alerts("--note", "AGENTS.md")] == [str(repo.root / "AGENTS.md")]
    assert len(repo.alerts(level="stale")) == 2


def test_a_named_note_outside_the_project_reaches_the_queue_but_no_later_report(world):
    repo = world.repo(CODE)
    note = repo.remember({"../../../../elsewhere.md": NOTE}).parents[3] / "elsewhere.md"
    repo.commit({"src/cart.py": None})

    assert world.json("audit", "--note", note, "--repo", repo.root, code=1)["alerts"][0]["file"] == str(note)
    assert repo.alerts() == []
    assert [item["file"] for item in queue(world)] == [str(note)]


def test_outside_a_repository_every_known_project_is_audited(world):
    assert "knows no project yet" in world.run("audit", code=2).stderr
    repos = [world.repo(SHOP, name) for name in ("one", "two")]
    for repo in repos:
        repo.run("audit")
        repo.commit({"src/cart.py": None})

    files = [alert["file"] for alert in world.json("audit", code=1)["alerts"]]
    assert files == [str(repo.root / "CLAUDE.md") for repo in repos]


def test_ignore_comments_and_rule_settings_silence_just_what_they_name(world):
    note = (
        "- One `a/one.py`. <!-- observerd: ignore -->\n"
        "<!-- observerd: ignore path-deleted -->\n"
        "- Two `a/two.py`.\n"
        "- Three `a/three.py`. <!-- observerd: ignore path-renamed -->\n"
        "- Four `a/four.py`, with `<!-- observerd: ignore -->` quoted.\n"
    )
    files = {f"a/{name}.py": f"{name} = 1\n" for name in ("one", "two", "three", "four")}
    repo = world.repo({"CLAUDE.md": note, "a/kept.py": "", **files})
    repo.commit(dict.fromkeys(files))
    assert stale_subjects(repo) == ["a/three.py", "a/four.py"]

    repo.run("config", "set", "rules.levels.path-deleted", "suspect")
    assert [alert["level"] for alert in repo.json("audit")["alerts"]] == ["suspect", "suspect"]
    repo.run("audit", "--fail-on", "suspect", code=1)
    repo.run("config", "set", "rules.levels.path-deleted", "off")
    assert repo.alerts() == []

    repo.run("config", "unset", "rules.levels.path-deleted")
    repo.write({"CLAUDE.md": note + "\n<!-- observerd: ignore-file -->\n"})
    assert repo.alerts() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_note_saved_on_windows_reads_like_a_clean_one(world, encoding):
    repo = world.repo({**CODE, "CLAUDE.md": NOTE.replace("\n", "\r\n").encode(encoding)})
    repo.commit({"src/prices.py": None})
    assert [(a["line_start"], a["subject"]) for a in repo.alerts()] == [(4, "src/prices.py")]


def test_an_unusable_note_is_named_and_the_others_are_audited(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    repo.write({"AGENTS.md": "x" * (2 * 1024 * 1024 + 1), "GEMINI.md": b"\x89PNG\0\0\x01\x02" * 40})

    done = repo.run("audit", code=2)
    assert "AGENTS.md is too large" in done.stderr
    assert "GEMINI.md is not a text file" in done.stderr
    assert "src/cart.py" in done.stdout
    assert "missing.md does not exist" in repo.run("audit", "--note", "missing.md", code=2).stderr


def test_without_history_nothing_is_accused_and_the_reason_is_given(world):
    empty = world.repo(name="empty")
    empty.write({"CLAUDE.md": NOTE})
    assert "has no commit yet" in empty.run("audit").stderr

    shutil.rmtree(empty.root / ".git")
    assert "is not a git repository" in world.run("audit", empty.root, code=2).stderr
    assert "is not a git repository" in world.run("audit", world.home, code=2).stderr
    assert "does not exist" in world.run("audit", "nowhere", code=2).stderr


def test_a_shallow_clone_says_so_and_is_audited_again_once_it_is_deepened(world):
    origin = world.repo(SHOP)
    origin.commit({"src/cart.py": None})
    origin.git("clone", "--depth=1", origin.root.as_uri(), str(world.root / "clone"))

    assert "is a shallow clone" in world.run("audit", world.root / "clone", code=2).stderr
    origin.git("-C", str(world.root / "clone"), "fetch", "--unshallow")
    world.run("audit", world.root / "clone", code=1)


def test_a_missing_git_is_named_and_clears_no_alert(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    repo.run("audit", code=1)

    assert "git was not found" in repo.run("audit", code=2, env={"PATH": str(world.home)}).stderr
    assert len(queue(world)) == 1


def test_a_missing_key_still_gives_the_free_results(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})

    done = repo.run("audit", "--backend", "anthropic", "--format", "json", code=2)
    assert "ANTHROPIC_API_KEY" in done.stderr
    assert len(json.loads(done.stdout)["alerts"]) == 1


def test_terminal_escapes_in_a_note_are_shown_as_text(world):
    repo = world.repo({**CODE, "CLAUDE.md": "- \x1b[2JSee `src/cart.py` \u202e now.\n"})
    repo.commit({"src/cart.py": None}, "Remove \x1b]0;title\x07")
    shown = repo.run("audit", "--all", code=1).stdout
    assert r"\x1b[2JSee" in shown
    assert not set(shown) & set("\x1b\x07\u202e")


def test_a_project_with_its_own_store_and_signals_has_neither_imported(world):
    trap = "raise SystemExit('imported from the project')\n"
    repo = world.repo({**SHOP, "store/__init__.py": trap, "signals.py": trap, "adjudicator.py": trap})
    repo.commit({"src/cart.py": None})

    shadowed = world.start("audit", cwd=repo.root, env={"PYTHONPATH": f"{repo.root}:."})
    assert (shadowed.wait(), "1 stale" in shadowed.log.read_text()) == (1, True)
    script = "from observerd import audit; [a] = audit('.').alerts; print(a.subject, a.line_start)"
    for args, expected in ((["-m", "observerd", "audit"], "1 stale"), (["-c", script], "src/cart.py 3")):
        done = subprocess.run([sys.executable, *args], cwd=repo.root, capture_output=True, text=True)
        assert expected in done.stdout, done.stderr


def test_after_an_amend_an_alert_names_the_commit_that_exists(world):
    repo = world.repo(SHOP)
    repo.commit({"src/cart.py": None})
    repo.alerts()
    repo.git("commit", "--amend", "-m", "Reworded")
    assert [alert["broke_in"] for alert in repo.alerts("--since", "HEAD~1")] == [
        repo.git("rev-parse", "HEAD")
    ]


def test_no_secret_of_a_note_or_of_the_code_reaches_the_store_or_the_report(world):
    body, token = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2
    fence = "-----{} RSA PRIVATE " + "KEY-----"
    note = "\n".join(
        ["`TOKEN` is `none`.\n\n```", fence.format("BEGIN"), body, body[::-1], fence.format("END"), "```"]
    )
    repo = world.repo({"CLAUDE.md": note, "app.py": 'TOKEN = "none"\n'})
    repo.commit({"app.py": f'TOKEN = "{token}"\n'})

    shown = repo.run("audit", "--all", "--format", "json", code=None).stdout
    stored = b"".join(file.read_bytes() for file in world.state.glob("store.db*"))
    assert "TOKEN" in shown
    for secret in (body, token):
        assert secret not in shown
        assert secret.encode() not in stored
