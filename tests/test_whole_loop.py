"""The main job, with a real daemon, real git, and the real SDK against a scripted server."""

import signal

from tests.support.daemon import settle, start
from tests.support.judge import Judge, citing, probe
from tests.support.model_server import Failure
from tests.support.shop import NOTE, SHOP, queue
from tests.support.transcripts import Claude
from tests.support.world import wait_for

FACT = "Failed payments are retried with a linear back-off, because the bank bans bursts."
LINEAR = "def delay(attempt):\n    return attempt * 5\n"
EXPONENTIAL = "def delay(attempt):\n    return 2**attempt\n"
SETTINGS = '[model]\nbackend = "anthropic"\n[daemon]\nmodel_quiet_seconds = 0\n'


def scripted(request):
    """Finds FACT in a turn, and accuses it once the probe of the code shows the other formula."""
    if "findings" in request.fields:
        found = [{"kind": "decision", "text": FACT, "quote": FACT}]
        return {"findings": found if FACT in request.text else []}
    stale = {"linear back-off": citing("return 2**attempt")} if "2**attempt" in request.text else {}
    return Judge(probe("read", path="src/retry.py"), stale=stale)(request)


def waiting(world, action):
    return wait_for(
        lambda: [item for item in queue(world) if item["action"] == action], f"a proposal to {action}"
    )


def test_a_note_and_a_finding_make_the_whole_trip(world, model):
    model.respond = scripted
    world.configure(SETTINGS)
    repo = world.repo({**SHOP, "src/retry.py": LINEAR})
    note = repo.root / "CLAUDE.md"
    session = Claude(world, repo.root).turn("Look at the payment retries.", answer=FACT)
    session.fork(world)

    daemon = start(world)
    assert world.json("status")["turns"] == 1
    assert model.requests == [], "nothing may be sent before the project is allowed"
    repo.run("config", "allow", "--yes")
    wait_for(lambda: world.sql("SELECT count(*) FROM verdicts")[0][0] >= 3, "the first sweep")

    settle()
    daemon.send_signal(signal.SIGTERM)
    assert daemon.wait(30) == 0
    calls = len(model.requests)
    breaking = repo.rename("src/cart.py", "src/basket.py")  # while the daemon is down
    start(world)
    [correction] = waiting(world, "correct")
    assert (correction["line_start"], correction["broke_in"]) == (3, breaking)
    world.run("review", "approve", correction["id"])
    assert note.read_text() == NOTE.replace("cart.py", "basket.py")
    world.run("review", "undo", correction["id"])
    assert note.read_bytes() == NOTE.encode()
    assert not any("findings" in request.fields for request in model.requests[calls:]), (
        "a turn was read twice"
    )

    repo.commit({"src/retry.py": EXPONENTIAL})
    [accusation] = waiting(world, "supersede")
    [finding] = world.json("findings")["findings"]
    assert (accusation["finding_id"], accusation["file"]) == (finding["id"], None)
    world.run("review", "approve", accusation["id"])

    status = world.json("status")
    assert (status["turns"], status["findings"], status["decisions"]["reversed"]) == (1, 0, 1)
    assert FACT in world.run("findings", "--all").stdout
    assert note.read_bytes() == NOTE.encode()


def test_the_daemon_stops_at_its_daily_cap_even_after_a_restart(world, model):
    model.respond = lambda request: "not JSON"
    world.configure(SETTINGS.replace("[daemon]", "daily_calls = 1\n[daemon]"))
    repo = world.repo(SHOP)
    for _ in range(2):
        daemon = world.start("run", "--project", repo.root, "--yes")
        wait_for(lambda log=daemon.log: "Today's cap of 1" in log.read_text(), "the cap to be logged")
        daemon.terminate()
        daemon.wait()
    assert len(model.requests) == world.json("status")["spend"]["today"]["calls"] == 1


def test_an_audit_over_its_cap_makes_no_call_and_still_prints_its_free_results(world, model):
    repo = world.repo(SHOP)
    repo.rename("src/cart.py", "src/basket.py")

    done = repo.run("audit", "--backend", "anthropic", "--max-calls", "1", code=2)
    assert "no call was made" in done.stderr
    assert "src/basket.py" in done.stdout
    assert model.requests == []


def test_a_configured_model_sees_no_project_that_was_not_allowed(world, model):
    world.configure(SETTINGS)
    repo = world.repo(SHOP)
    Claude(world, repo.root).turn(answer=FACT)

    assert "not allowed" in repo.run("audit", "--yes").stderr
    repo.run("run", "--once", "--yes")
    assert model.requests == []

    model.respond = scripted
    repo.run("run", "--once", "--backend", "anthropic", "--max-calls", "2")
    assert len(model.requests) == 2


def test_once_gives_up_on_a_model_that_refuses_and_says_why(world, model):
    model.respond = lambda request: Failure(401)
    repo = world.repo(SHOP)
    assert "401" in repo.run("run", "--once", "--backend", "anthropic", "--yes").stderr
    assert len(model.requests) == 1


def test_yes_consents_for_the_named_project_and_not_for_the_current_one(world, model):
    model.respond = scripted
    world.configure(SETTINGS)
    named, here = world.repo(SHOP, "named"), world.repo({"CLAUDE.md": "Hush about `a.py`.\n", "a.py": ""})
    world.start("run", "--project", named.root, "--yes", cwd=here.root)
    wait_for(lambda: len(model.requests) >= 2, "the first sweep")
    settle()
    assert not any("Hush" in request.text for request in model.requests)
