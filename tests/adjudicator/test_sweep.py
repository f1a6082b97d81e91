"""When the model is asked, and what becomes of verdicts as the repository moves."""

import os
import signal
import time

import pytest

from adjudicator import queue, sweep
from adjudicator.judge import rounds
from adjudicator.probes import search
from store import disputes, spend, verdicts
from tests.support.judge import Judge, Sweeper, citing, numbers, probe
from tests.support.model_server import HANG, Failure, Page, Stopped
from tests.support.world import Repo, wait_for

pytestmark = pytest.mark.usefixtures("in_process")

NOTE = "- A failed job is retried three times.\n"
CLEARS = Judge(probe("grep", "RETRIES"))
ACCUSES = Judge(
    probe("grep", "RETRIES"), stale={"three": citing("RETRIES = 5", false_part="three", correction="five")}
)


@pytest.fixture
def repo(world):
    return world.repo({"CLAUDE.md": NOTE, "jobs.py": "RETRIES = 3\n"})


@pytest.fixture
def sweeper(db, repo, model):
    model.respond = CLEARS
    return Sweeper(db, repo)


def break_it(sweeper, model):
    sweeper.repo.commit({"jobs.py": "RETRIES = 5\n"})
    model.respond = ACCUSES
    sweeper.sweep()
    assert [alert.level for alert in sweeper.alerts] == ["stale"]


def test_only_a_commit_that_changes_a_result_costs_a_call(repo, sweeper, model):
    sweeper.sweep()
    for change in (
        {},
        {"other.py": "x = 1\n"},
        {"jobs.py": "import os\n\nRETRIES = 3\n"},
        {"CLAUDE.md": f"\n\n{NOTE}"},
    ):
        repo.commit(change)
        assert sweeper.pending() == 0
    assert len(model.requests) == 2

    break_it(sweeper, model)
    assert len(model.requests) == 3, "the kept probe is shown at once"


def test_a_claim_of_absence_is_triggered_by_a_new_file(repo, sweeper, model):
    model.respond = Judge(probe("grep", "webhook"))
    sweeper.sweep()
    repo.commit({"api/hooks.py": "def webhook(): ...\n"})
    assert sweeper.pending() == 1
    assert sweeper.verdicts == []


def test_a_probe_that_git_cannot_finish_neither_confirms_a_verdict_nor_buys_another(
    repo, sweeper, model, monkeypatch
):
    break_it(sweeper, model)
    repo.commit({"jobs.py": "RETRIES = 5\nx = 1\n"})
    with monkeypatch.context() as patch:
        patch.setattr(search, "SECONDS", 0)
        assert sweeper.pending() == 0
        assert [alert.level for alert in sweeper.alerts] == ["suspect"]
    assert sweeper.pending() == 0
    assert [alert.level for alert in sweeper.alerts] == ["stale"]


def test_a_measured_file_that_leaves_git_reopens_its_verdict(repo, sweeper, model):
    model.respond = Judge(probe("read", path="jobs.py"))
    sweeper.sweep()
    repo.commit({"jobs.py": None, ".gitignore": "jobs.py\n"})
    assert sweeper.pending() == 1


def test_switching_branches_buys_no_verdict_twice(repo, sweeper, model):
    sweeper.sweep()
    repo.git("switch", "-qc", "side")
    break_it(sweeper, model)
    for branch, alerts in (("main", 0), ("side", 1), ("main", 0)):
        repo.git("switch", "-q", branch)
        assert sweeper.pending() == 0
        assert len(sweeper.alerts) == alerts


@pytest.mark.parametrize("asked", [probe("grep", "RETRIES"), probe("read", path="jobs.py")])
@pytest.mark.parametrize("side", ["RETRIES = int(env)\n", None])
def test_an_unverifiable_on_a_side_branch_does_not_hide_an_accusation_for_good(
    repo, sweeper, model, asked, side
):
    repo.commit({"jobs.py": "RETRIES = 5\nSLEEP = 1\n"})
    model.respond = Judge(asked, stale=ACCUSES.stale)
    sweeper.sweep()
    repo.git("switch", "-qc", "side")
    repo.commit({"jobs.py": side})
    model.reply({"unverifiable": "1"})
    sweeper.sweep()
    for branch, alerts in (("main", 1), ("side", 0)):
        repo.git("switch", "-q", branch)
        assert sweeper.pending() == 0
        assert len(sweeper.alerts) == alerts


def test_worktrees_share_a_verdict(world, repo, sweeper, model):
    repo.git("worktree", "add", "-q", str(world.root / "second"))
    assert sweeper.sweep() == []
    assert (len(sweeper.verdicts), len(model.requests)) == (2, 2)


def test_a_parked_question_does_not_tell_a_worktree_to_audit_again(world, repo, sweeper, model):
    repo.git("worktree", "add", "-q", str(world.root / "second"))
    model.respond = lambda request: "Sure!"
    for _ in range(queue.MAX_TRIES):
        sweeper.sweep()
    [problem] = sweeper.sweep()
    assert "twice" in problem.message


def test_shared_memory_that_may_hold_in_another_checkout_is_only_a_suspect(world, db, model):
    repo = world.repo({"jobs.py": "RETRIES = 3\n"})
    repo.remember({"MEMORY.md": NOTE})
    repo.git("worktree", "add", "-q", str(world.root / "second"))
    repo.commit({"jobs.py": "RETRIES = 5\n"})
    sweeper, model.respond = Sweeper(db, repo), ACCUSES
    sweeper.sweep()
    assert [alert.level for alert in sweeper.alerts] == ["suspect"]

    Repo(world, world.root / "second").git("merge", "-q", "main")
    assert sweeper.pending() == 0
    assert [alert.level for alert in sweeper.alerts] == ["stale"]


def test_evidence_follows_its_line_and_stays_the_same_evidence(repo, sweeper, model):
    break_it(sweeper, model)
    [before] = sweeper.alerts
    repo.commit({"jobs.py": "import os\n\nRETRIES = 5\n"})
    sweeper.plan()
    [after] = sweeper.alerts
    assert (after.evidence[0].line, after.evidence_hash) == (3, before.evidence_hash)


@pytest.mark.parametrize("failure", [Failure(429), Failure(529), Stopped("{"), "I cannot help."])
def test_a_failure_neither_clears_an_accusation_nor_confirms_it(repo, sweeper, model, failure):
    break_it(sweeper, model)
    repo.commit({"jobs.py": "RETRIES = int(env)\n"})
    model.respond = lambda request: failure

    assert sweeper.sweep()

    [alert] = sweeper.alerts
    assert (alert.level, alert.fix) == ("suspect", None)
    assert "awaits a new one" in alert.remarks[0]
    model.respond = CLEARS
    assert sweeper.sweep() == sweeper.alerts == []


def test_a_batch_that_a_cap_cut_short_resumes_without_paying_again(sweeper, model):
    capped = sweeper.model(max_calls=1)
    [problem] = sweeper.sweep(capped)
    assert problem.source == capped.label
    assert sweeper.sweep() == []
    assert len(model.requests) == 2


def test_votes_that_a_cap_cut_short_are_not_bought_again(world, repo, sweeper, model):
    world.configure("[model.second_opinion]\nvotes = 3")
    repo.commit({"jobs.py": "RETRIES = 5\n"})
    model.respond = ACCUSES
    for _ in range(3):
        sweeper.sweep(sweeper.model(max_calls=2))
    assert ([alert.level for alert in sweeper.alerts], len(model.requests)) == (["stale"], 5)


@pytest.mark.parametrize(("reply", "calls"), [(Page('{"content": [{"ty'), 6), (Failure(401), 7)])
def test_calls_that_are_paid_for_and_lost_end_but_an_outage_parks_nothing(sweeper, model, reply, calls):
    model.respond = lambda request: reply
    for _ in range(7):
        assert sweeper.sweep()
    assert len(model.requests) == calls


def test_no_probe_starts_once_a_round_has_used_up_its_time(sweeper, model, monkeypatch):
    monkeypatch.setattr(rounds, "ROUND_SECONDS", -1)
    sweeper.sweep()
    assert "used up the time" in model.requests[-1].text
    assert (sweeper.verdicts, sweeper.pending()) == ([], 1)


@pytest.mark.parametrize("remedy", ['name = "claude-opus-5-6"', "max_output_tokens = 32_000"])
def test_a_question_that_keeps_failing_is_parked_in_plain_sight(world, repo, sweeper, model, remedy):
    model.respond = lambda request: Stopped("")
    for _ in range(4):
        [problem] = sweeper.sweep()
        repo.commit()
    assert len(model.requests) == queue.MAX_TRIES
    assert "failed on them twice" in problem.message
    assert "max_tokens" in problem.message

    world.configure(f"[model]\n{remedy}")
    sweeper.sweep()
    assert sweeper.pending() == 1


def test_a_claim_on_uncommitted_work_waits(repo, sweeper):
    repo.commit({"CLAUDE.md": "- Retries are set in `jobs.py`.\n"})
    repo.write({"jobs.py": "RETRIES = 4\n"})
    assert sweeper.pending() == 0
    repo.commit()
    assert sweeper.pending() == 1


def test_holds_does_not_outlast_an_alert_that_the_model_never_saw(repo, sweeper):
    repo.commit(
        {"CLAUDE.md": "- Retries are logged by `src/log.py`.\n", "src/log.py": "x = 1\n", "src/a.py": ""}
    )
    sweeper.sweep()
    assert len(sweeper.verdicts) == 1
    repo.commit({"src/log.py": None})
    assert sweeper.pending() == 0
    assert sweeper.verdicts == []


def test_a_flood_of_suspects_does_not_starve_a_plain_claim(world, repo, sweeper, model):
    world.configure("[model]\nmax_output_tokens = 128")  # two claims to a batch
    repo.commit({"CLAUDE.md": "".join(f"- Plain fact number {n}.\n" for n in range(6))})
    sweeper.plan()
    for turn in range(3):
        names = [f"src/part_{turn}_{n}.py" for n in range(4)]
        note = "".join(f"- See `{name}`.\n" for name in names)
        repo.commit({f".claude/rules/{turn}.md": note, "src/a.py": ""} | dict.fromkeys(names, "x = 1\n"))
        repo.commit(dict.fromkeys(names))
        sweeper.sweep(sweeper.model(max_calls=2))
    asked = {text for request in model.requests for text in numbers(request).values()}
    assert sum(text.startswith("Plain") for text in asked) == 6


def test_a_claim_too_long_for_one_question_is_named_and_the_rest_go_on(world, repo, sweeper):
    world.configure("[model]\nmax_input_tokens = 4000")
    repo.commit({"CLAUDE.md": f"{NOTE}- {'word ' * 3_000}\n"})
    [problem] = sweeper.sweep()
    assert "too long" in problem.message
    assert len(sweeper.verdicts) == 1


def test_a_secret_in_a_note_is_neither_sent_nor_kept(world, repo, sweeper, model):
    token = "ghp_" + "aB3dE6gH9" * 4
    repo.commit({"CLAUDE.md": f"{NOTE}- Deploy with {token} today.\n<!-- {token} -->\n"})
    sweeper.sweep()
    assert token[4:] not in str([request.body for request in model.requests])


def test_a_secret_file_is_sent_neither_as_an_import_nor_in_a_rule_s_message(repo, sweeper, model):
    note = "@secrets.txt\n\n- `API_SALT` is `old` in `secrets.json`.\n"
    repo.commit(
        {"CLAUDE.md": note, "secrets.txt": "Ours is swordfish.\n", "secrets.json": '{"API_SALT": "old"}'}
    )
    repo.commit({"secrets.json": '{"API_SALT": "swordfish"}'})
    sweeper.sweep()
    assert "API_SALT" in model.requests[0].text
    assert "swordfish" not in str([request.body for request in model.requests])


@pytest.mark.parametrize(
    ("reply", "code", "calls"),
    [("Sure!", 1, 1), ({"verdict": "stale"}, 1, 1), (Page("<html>"), 2, 1), (Failure(529), 2, 3)],
)
def test_the_free_results_are_printed_whatever_the_server_says(repo, model, reply, code, calls):
    repo.commit({"CLAUDE.md": f"{NOTE}- See `src/a.py`.\n", "src/a.py": "x = 1\n", "src/b.py": ""})
    repo.commit({"src/a.py": None})
    model.respond = lambda request: reply
    report = repo.json("audit", "--backend", "anthropic", code=code)
    assert [(alert["subject"], alert["judged_by"]) for alert in report["alerts"]] == [("src/a.py", "rules")]
    assert len(model.requests) == calls


def test_an_audit_over_its_cap_makes_no_call(repo, model):
    done = repo.run("audit", "--backend", "anthropic", "--max-calls", "2", code=2)
    assert "3 calls" in done.stderr + done.stdout
    assert model.requests == []


def test_a_kill_in_mid_call_leaves_the_call_counted_and_the_claim_pending(world, db, repo, sweeper, model):
    repo.commit({"jobs.py": "RETRIES = 5\n"})
    model.respond = lambda request: ACCUSES(request) if len(model.requests) != 2 else HANG
    audit = world.start("audit", "--backend", "anthropic", cwd=repo.root)
    wait_for(lambda: len(model.requests) == 2, "the second call")
    os.kill(audit.pid, signal.SIGKILL)
    audit.wait()

    assert spend.today(db).calls == 2
    assert spend.today(db).usd > 0.08
    assert sweeper.alerts == sweeper.verdicts == []
    [alert] = repo.alerts("--backend", "anthropic", level="stale")
    assert alert["fix"] == "A failed job is retried five times."
    assert len(model.requests) == 3


def test_a_claim_that_had_no_room_is_asked_once_more_and_one_with_no_fact_is_not(repo, sweeper, model):
    repo.commit({"CLAUDE.md": f"{NOTE}- Be kind.\n- Mail goes out at night.\n- Be brief.\n- Be bold.\n"})
    model.reply({"unverifiable": "2, 4-5"})

    report = repo.json("audit", "--backend", "anthropic")

    assert (report["coverage"]["checked"], sweeper.pending()) == (0, 2)
    assert "2 claims are still unchecked" in str(report)
    model.reply({"probes": CLEARS.probes}, {"holds": [{"claims": [1], "probes": [1]}]})
    assert sweeper.sweep() == []
    assert list(numbers(model.requests[-1]).values()) == [NOTE[2:-1], "Mail goes out at night."]
    assert "Be brief" not in model.requests[-1].text
    assert "No more probes" in model.requests[-1].text, "a second hearing has one round"
    assert sorted(verdict.outcome for verdict in sweeper.verdicts) == ["holds", *["unverifiable"] * 4]
    assert sweeper.pending() == 0


def test_the_second_question_about_an_unchecked_claim_is_not_answered_from_the_first(sweeper, model):
    model.respond = lambda request: {} if "probe results" in request.text else {"probes": CLEARS.probes}
    for _ in range(3):
        sweeper.sweep()
    assert len(model.requests) == 2 * queue.MAX_UNCHECKED


def test_a_model_that_says_nothing_at_all_has_failed_and_settles_no_claim(sweeper, model):
    model.respond = lambda request: {}
    for _ in range(3):
        [problem] = sweeper.sweep()
    assert ("no probes and no verdicts" in problem.message, sweeper.verdicts) == (True, [])


def test_only_a_heading_that_states_something_gets_a_verdict(repo, sweeper, model):
    titles = "# CLAUDE.md\n\n# Jobs\n\n**Key points:**\n\nFor example:\n\n"
    repo.commit({"CLAUDE.md": f"{titles}{NOTE}\n## The 3 queues\n\n## Status: beta\n"})
    sweeper.sweep()
    assert list(numbers(model.requests[0]).values()) == [NOTE[2:-1], "The 3 queues", "Status: beta"]
    assert "# Jobs" in model.requests[0].text
    assert sweeper.pending() == 0


def test_a_recheck_shows_the_lines_where_they_are_now_and_leaves_the_whole_allowance(repo, sweeper, model):
    body = [f"value_{n} = {n}\n" for n in range(300)]
    repo.commit({"jobs.py": "".join(body)})
    model.respond = Judge(probe("read", path="jobs.py", lines="101-200"))
    sweeper.sweep()
    body[150] = "value_150 = changed()\nadded = 1\n"
    repo.commit({"jobs.py": "import os\n" * 40 + "".join(body)})

    sweeper.sweep()

    first, recheck = model.requests[0].text, model.requests[-1].text
    assert "141:value_100 = 100" in recheck
    assert "value_199 = 199\n</data>" in recheck
    assert first.rpartition("Round 1")[2] == recheck.rpartition("Round 1")[2]


def test_a_claim_that_the_user_calls_wrong_is_asked_again_first_and_once(world, db, repo, sweeper, model):
    world.configure("[model]\nmax_output_tokens = 64")  # one claim to a batch
    sweeper.sweep()
    [claim_id] = verdicts.current(db, sweeper.project.id)
    repo.commit({"CLAUDE.md": f"- Be kind.\n{NOTE}"})
    sweeper.plan()
    dispute = disputes.Dispute(claim_id, "That is out of date.", "session.jsonl", 1, "turn", time.time())
    disputes.add(db, sweeper.project.id, dispute)

    sweeper.sweep()

    assert "[1] The user said of this claim: “That is out of date.”" in model.requests[2].text
    assert sweeper.pending() == 0


SKILL = ".claude/skills/deploy/SKILL.md"


@pytest.fixture
def with_a_skill(world, repo, sweeper):
    """Three batches: a skill, a note that loads on demand, and the note that is always loaded."""
    world.configure("[model]\nmax_output_tokens = 64")  # one claim to a batch
    skill = "Deploy with `ops/deploy.sh`.\n\nDeploys are manual.\n"
    repo.commit({SKILL: skill, "ops/deploy.sh": "", "A/CLAUDE.md": "Mail is queued.\n"})
    repo.commit({"ops/deploy.sh": None})


def asked_first(model):
    return [numbers(request)[1] for request in model.requests if "probe results" not in request.text]


@pytest.mark.usefixtures("with_a_skill")
def test_a_first_sweep_takes_what_is_always_loaded_first_and_skills_last(sweeper, model):
    sweeper.sweep()
    assert asked_first(model) == [NOTE[2:-1], "Mail is queued.", "Deploy with `ops/deploy.sh`."]


def test_skills_and_documents_that_no_rule_doubts_cost_an_allowed_project_nothing(repo, sweeper, model):
    sweeper.sweep()
    calls = len(model.requests)
    repo.commit({SKILL: "See [more](../../../docs/ops.md).\n", "docs/ops.md": "We ship `daily`.\n"})
    sweeper.sweep()
    assert str(repo.root / "docs/ops.md") in repo.json("audit")["notes"]
    assert (len(model.requests), sweeper.pending()) == (calls, 0)


@pytest.mark.parametrize(("cap", "asked", "left_out"), [(6, 2, True), (9, 3, False)])
@pytest.mark.usefixtures("with_a_skill")
def test_skills_wait_rather_than_put_an_audit_over_its_cap(sweeper, model, cap, asked, left_out):
    plan = sweeper.plan()
    sweep.trim([plan], cap)
    problems = sweep.run(sweeper.db, plan, sweeper.model(max_calls=cap))
    assert (plan.estimate.calls, len(asked_first(model))) == (cap, asked)
    assert ("cap has no room" in str(problems)) == left_out


@pytest.mark.parametrize("flags", [("--max-calls", "5"), ("--max-calls", "2", "--note", SKILL)])
@pytest.mark.usefixtures("with_a_skill")
def test_other_notes_and_a_skill_that_was_named_are_judged_whole_or_not_at_all(repo, model, flags):
    assert "no call was made" in repo.run("audit", "--backend", "anthropic", *flags, code=2).stderr
    assert model.requests == []
