import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.shop import NOTE, SHOP, stale_subjects
from tests.support.world import OBSERVERD, Repo

pytestmark = pytest.mark.usefixtures("in_process")

ROOT = Path(__file__).parents[4]


@pytest.fixture
def repo(world):
    """Old rot on main, and new rot on a branch."""
    repo = world.repo(SHOP)
    repo.commit({"src/prices.py": None})
    repo.git("checkout", "-q", "-b", "feature")
    repo.rename("src/cart.py", "src/basket.py")
    return repo


def test_since_reports_only_what_the_change_broke_or_wrote(repo):
    assert stale_subjects(repo, "--since", "main") == ["src/cart.py"]
    repo.run("audit", "--since", "HEAD")
    assert "no such commit" in repo.run("audit", "--since", "--output=x", code=2).stderr

    repo.rename("CLAUDE.md", "AGENTS.md")
    repo.run("audit", "--since", "HEAD~1")

    repo.commit({"AGENTS.md": NOTE + "- Tax is set in `src/prices.py` too.\n"})
    assert [alert["line_start"] for alert in repo.alerts("--since", "HEAD~1")] == [5]


def test_max_stale_rate_tolerates_a_share(repo):
    repo.commit({"CLAUDE.md": NOTE + "".join(f"- Be kind, rule {n}.\n" for n in range(8))})
    repo.run("audit", "--max-stale-rate", "0.25")
    repo.run("audit", "--max-stale-rate", "0.1", code=1)


def test_sarif_gives_each_alert_a_rule_and_a_place_in_the_repository(repo):
    [run] = json.loads(repo.run("audit", "--format", "sarif", code=1).stdout)["runs"]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {r["ruleId"] for r in run["results"]}
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert sorted((p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places) == [
        ("CLAUDE.md", 3),
        ("CLAUDE.md", 4),
    ]


def test_sarif_fixes_give_what_fix_writes_and_paths_start_at_the_workspace(world):
    repo = world.repo(
        {**SHOP, "CLAUDE.md": "- `src/prices.py`\r\n  - rates\r\n- Be kind.\r\n- See `src/cart.py`.\r\n"}
    )
    repo.commit({"src/prices.py": None})
    repo.rename("src/cart.py", "src/basket.py")
    done = repo.run("audit", "--format", "sarif", code=1, env={"GITHUB_WORKSPACE": str(world.root)})
    [run] = json.loads(done.stdout)["runs"]
    assert all(f"ignore {rule['id']}" in rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])

    changes = [change for result in run["results"] for change in result["fixes"][0]["artifactChanges"]]
    assert [change["artifactLocation"]["uri"] for change in changes] == ["shop/CLAUDE.md"] * 2
    lines = (repo.root / "CLAUDE.md").read_bytes().decode().splitlines(keepends=True)
    edits = [edit for change in changes for edit in change["replacements"]]
    for edit in sorted(edits, key=lambda edit: -edit["deletedRegion"]["startLine"]):
        region = edit["deletedRegion"]
        lines[region["startLine"] - 1 : region["endLine"] - 1] = [edit["insertedContent"]["text"]]
    repo.run("fix", "--yes")
    assert "".join(lines).encode() == (repo.root / "CLAUDE.md").read_bytes()


def test_sarif_offers_no_fix_that_would_show_a_secret(world):
    repo = world.repo({**SHOP, "CLAUDE.md": "- See `src/cart.py`. DB_PASSWORD=Hw7dKq2mZp91\n"})
    repo.rename("src/cart.py", "src/basket.py")
    shown = repo.run("audit", "--format", "sarif", code=1).stdout
    assert ("basket" in shown, "Hw7dKq2mZp91" in shown) == (True, False)


def test_the_action_puts_the_patch_in_the_job_summary(repo):
    summary = repo.world.root / "summary.md"
    assert action_step("Summarise", repo, PROJECT=".", GITHUB_STEP_SUMMARY=str(summary)).returncode == 0
    assert "\n    +- The cart lives in `src/basket.py`.\n" in summary.read_text()
    assert repo.git("status", "--short") == ""


def test_the_manuals_workflow_opens_a_pull_request(world, repo):
    text = (ROOT / "docs/teams.md").read_text().rpartition("```yaml\n")[2].partition("```")[0]
    script = yaml.safe_load(text)["jobs"]["notes"]["steps"][-1]["run"]
    repo.git("init", "-q", "--bare", "../origin")
    repo.git("remote", "add", "origin", "../origin")
    stand_in = f'gh() {{ [ "$2" = list ] || echo "$@" > {world.root}/asked; }}\n'
    env = world.env | {"PATH": f"{Path(OBSERVERD).parent}:{world.env['PATH']}"}
    subprocess.run(["bash", "-e", "-c", stand_in + script], cwd=repo.root, env=env, check=True)
    assert "src/basket.py" in repo.git("-C", "../origin", "show", "update-notes:CLAUDE.md")
    assert (world.root / "asked").read_text().startswith("pr create --head update-notes")


@pytest.mark.optin
def test_sarif_passes_the_official_schema(repo):
    import jsonschema

    schema = json.loads(Path(os.environ["OBSERVERD_TEST_SARIF_SCHEMA"]).read_text())
    repo.remember({"MEMORY.md": "- [Gone](gone.md) - a dangling line\n", "orphan.md": "Unlisted.\n"})
    repo.write({"AGENTS.md": b"\0\x01\x02" * 9})
    result = json.loads(repo.run("audit", "--format", "sarif", code=2).stdout)
    assert len(result["runs"][0]["results"]) > 2
    jsonschema.validate(result, schema)


def test_a_note_cannot_smuggle_a_workflow_command(world):
    repo = world.repo(
        {**SHOP, "a,b/CLAUDE.md": "See `src/cart.py`, 100%\n::stop-commands::now.\n", "CLAUDE.md": ""}
    )
    repo.rename("src/cart.py", "src/basket.py")
    [line] = repo.run("audit", "--format", "github", code=1).stdout.splitlines()
    assert line.startswith("::error file=a%2Cb/CLAUDE.md,line=1,")
    assert "100%25%0A::stop-commands" in line


def action_step(name, repo, **variables):
    [step] = [
        s for s in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if s.get("name") == name
    ]
    program = repo.world.root / "observerd" / "bin" / "observerd"
    if not program.exists():
        program.parent.mkdir(parents=True)
        program.symlink_to(OBSERVERD)
    env = dict.fromkeys(step["env"], "") | repo.world.env | {"RUNNER_TEMP": str(repo.world.root)} | variables
    return subprocess.run(
        ["bash", "-e", "-c", step["run"]], cwd=repo.root, env=env, capture_output=True, text=True
    )


def test_the_action_annotates_new_rot_and_fails(repo):
    done = action_step("Audit", repo, PROJECT=".", SINCE="main", FAIL_ON="stale", SARIF="out.sarif")
    assert (done.returncode, done.stdout.count("::error ")) == (1, 1)
    assert len(json.loads((repo.root / "out.sarif").read_text())["runs"][0]["results"]) == 1


@pytest.mark.parametrize("flags", [["--depth=1"], ["--depth=1", "--filter=blob:none"], ["--filter=tree:0"]])
def test_the_action_completes_the_checkout(repo, flags):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *flags, repo.root.as_uri(), "../runner")
    runner = Repo(repo.world, repo.world.root / "runner")

    assert action_step("Fetch the history", runner, PROJECT=".").returncode == 0
    done = action_step("Audit", runner, PROJECT=".", SINCE=repo.git("rev-parse", "main"), FAIL_ON="stale")
    assert (done.returncode, done.stdout.count("::error ")) == (1, 1)


def test_the_action_fails_with_the_remedy_where_it_cannot_fetch(repo):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../runner")
    runner = Repo(repo.world, repo.world.root / "runner")
    runner.git("remote", "remove", "origin")

    assert action_step("Fetch the history", runner, PROJECT=".").returncode == 0
    done = action_step("Audit", runner, PROJECT=".", FAIL_ON="never", SARIF="out.sarif")
    assert (done.returncode, "fetch-depth: 0" in done.stdout) == (2, True)
    assert "shallow clone" in (runner.root / "out.sarif").read_text()


def test_the_action_runs_a_scenario_and_leaves_its_bundle(repo):
    assert action_step("Prove", repo, SCENARIO="reference-leaky").returncode == 1
    assert list((repo.world.root / "observerd-proof").rglob("report.html"))


def test_the_pre_commit_hook_runs_the_audit(repo):
    staged, hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    repo.run(*staged["entry"].split()[1:], code=0)
    assert (
        "2 stale"
        in repo.run(*hook["entry"].split()[1:], code=1, env={"GIT_INDEX_FILE": "x", "GIT_DIR": "x"}).stdout
    )
