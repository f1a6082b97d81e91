import json
import os
import pty
import signal
import subprocess
import threading
from contextlib import closing

import pytest

from tests.support.memeval import FACT, OTHER, always, record, save
from tests.support.model_server import HANG, Failure, ModelServer
from tests.support.world import OBSERVERD, wait_for

pytestmark = pytest.mark.usefixtures("in_process")

MODEL = ("--backend", "openai", "--model", "small")


def outcomes(report):
    return [(result["id"], result["status"], result["label"]) for result in report["results"]]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def answer(label, *, unless="", then=None):
    """The openai back end starts fast; its requests are told apart by their instructions."""

    def respond(request):
        request.body["output_config"] = {"format": request.body["response_format"]["json_schema"]}
        return then if unless and unless in request.text else always(label)(request)

    return respond


@pytest.fixture
def three(world):
    return save(world.root / "a.json", *(record(response=name) for name in ("Pickle", "Olive", "Caper")))


def test_without_a_model_lookup_labels_each_stage_and_says_so(world):
    path = save(
        world.root / "a.json",
        record(response="He is Biscuit."),
        record(extracted=OTHER, retrieved=[OTHER]),
        record(update=("DELETE", FACT), retrieved=[]),
        {"qa_question": "alone"},
        record(retrieved=[OTHER]),
        record(),
    )
    done = world.run("diagnose", path, "--format", "json")
    labels = {record_id: label for record_id, _, label in outcomes(json.loads(done.stdout))}
    assert labels == {"7_0": None, "7_1": "1.1", "7_2": "2.2", "7_4": "3.1", "7_5": "4.1"}
    assert "skipped record 7_3" in done.stderr
    assert "No model was used" in done.stderr
    assert "5 of 5 records diagnosed by lookup alone" in world.run("diagnose", path).stdout


def test_over_the_cap_it_shows_the_estimate_and_spends_nothing(world, model, three):
    done = world.run("diagnose", three, *MODEL, "--votes", "4", "--output", "run", code=2)
    assert "Estimate: at most 24 model calls" in done.stderr
    assert "--max-calls 24" in done.stderr
    assert model.requests == []
    assert not (world.home / "run").exists()


def test_a_failed_record_is_counted_and_resuming_asks_for_it_alone(world, model, three):
    run = world.home / "run"
    model.respond = answer("3.1", unless="Olive", then=Failure(400))
    first = world.json("diagnose", three, *MODEL, "--output", run)
    assert outcomes(first) == [
        ("7_0", "completed", "3.1"),
        ("7_1", "error", None),
        ("7_2", "completed", "3.1"),
    ]
    summary = json.loads((run / "summary.json").read_text())["summary"]
    assert (summary["completed"], summary["errors"], summary["right"]) == (2, 1, 0)
    saved = (run / "results.jsonl").read_bytes()

    model.requests.clear()
    model.respond = answer("1.1")
    second = world.json("diagnose", three, *MODEL, "--output", run, "--max-calls", "2")
    assert [label for _, _, label in outcomes(second)] == ["3.1", "1.1", "3.1"]
    assert len(model.requests) == 2
    assert (run / "results.jsonl").read_bytes().startswith(saved)
    assert [error["id"] for error in lines(run / "errors.jsonl")] == ["7_1"]


def test_a_run_in_which_every_record_fails_exits_2_with_its_results(world, model, three):
    model.respond = lambda request: "no idea"
    report = world.json("diagnose", three, *MODEL, code=2)
    assert {(status, label) for _, status, label in outcomes(report)} == {("error", None)}


def test_a_kill_loses_only_the_record_under_way(world, model, three):
    run = world.home / "run"
    model.respond = answer("3.1", unless="Caper", then=HANG)
    process = world.start("diagnose", three, *MODEL, "--output", run, "--jobs", "1")
    wait_for(lambda: any("Caper" in request.text for request in model.requests))
    assert "Another run" in world.run("diagnose", three, *MODEL, "--output", run, code=2).stderr
    process.send_signal(signal.SIGKILL)
    process.wait()
    with (run / "results.jsonl").open("a") as results:
        results.write('{"id": "7_2", "sta')

    model.respond = answer("1.1")
    for _ in range(2):
        model.requests.clear()
        report = world.json("diagnose", three, *MODEL, "--output", run)
        assert [label for _, _, label in outcomes(report)] == ["3.1", "3.1", "1.1"]
    assert model.requests == []


def test_an_interrupt_starts_no_more_records_and_keeps_what_was_paid_for(world, model, three):
    run, release = world.home / "run", threading.Event()
    model.respond = lambda request: release.wait(60) and answer("3.1")(request)
    process = world.start("diagnose", three, *MODEL, "--output", run, "--jobs", "1")
    wait_for(lambda: model.requests)
    process.send_signal(signal.SIGINT)
    wait_for(lambda: "Stopping" in process.log.read_text())
    release.set()
    assert process.wait(60) == 130
    assert [result["id"] for result in lines(run / "results.jsonl")] == ["7_0"]
    assert json.loads((run / "summary.json").read_text())["summary"]["pending"] == 2


def test_a_folder_is_not_shared_with_another_method_or_with_other_files(world, model, three):
    world.run("diagnose", three, "--output", "run")
    assert "other settings" in world.run("diagnose", three, *MODEL, "--output", "run", code=2).stderr
    (world.home / "summary.json").write_text("mine")
    world.run("diagnose", three, "--output", ".", code=2)
    assert (world.home / "summary.json").read_text() == "mine"


def test_exactly_as_many_records_as_jobs_are_under_way(world, model):
    path = save(world.root / "a.json", *(record(response=f"Pickle {n}") for n in range(6)))
    together, under_way, seen = threading.Barrier(2), [], []

    def respond(request):
        under_way.append(request)
        together.wait(60)
        seen.append(len(under_way))
        together.wait(60)
        under_way.remove(request)
        return answer("4.1")(request)

    model.respond = respond
    assert world.json("diagnose", path, *MODEL, "--jobs", "2")["summary"]["completed"] == 6
    assert set(seen) == {2}


def test_a_discussion_asks_each_model_from_one_budget(world, model, three):
    model.respond = answer("4.2")
    members = ("--discuss", "openai:small", "--discuss", "openai:large:70b")
    report = world.json("diagnose", three, *members, "--only", "7_1", "--rounds", "2")
    assert [result["votes"] for result in report["results"]] == [["4.2", "4.2"]]
    assert {request.body["model"] for request in model.requests} == {"small", "large:70b"}
    assert (report["method"]["mode"], report["spent"]["calls"]) == ("discussion", 4)


@pytest.mark.parametrize(("option", "mode"), [("--voter", "votes"), ("--discuss", "discussion")])
def test_each_seat_has_its_own_address_and_key(world, model, three, option, mode):
    key = world.root / "other.key"
    key.write_text("key-of-the-other\n")
    key.chmod(0o600)
    with closing(ModelServer(answer("4.2"))) as other, closing(ModelServer(answer("4.2"))) as local:
        model.respond = answer("4.2")
        seat = '[seats.{}]\nbackend = "openai"\nname = "small"\nbase_url = "{}/v1"\n'
        world.configure(
            seat.format("local", local.url) + seat.format("other", other.url) + f'key_file = "{key}"'
        )
        seats = (option, "other", option, "local", option, "openai:small")
        report = world.json("diagnose", three, *seats, "--only", "7_1", env={"OPENAI_API_KEY": "usual-key"})

    assert (report["method"]["mode"], report["results"][0]["votes"]) == (mode, ["4.2"] * 3)
    sent = [
        {request.headers.get("authorization") for request in each.requests} for each in (other, local, model)
    ]
    assert sent == [{"Bearer key-of-the-other"}, {None}, {"Bearer usual-key"}]


def test_a_terminal_gets_a_progress_bar(world, three):
    ours, theirs = pty.openpty()
    subprocess.run([OBSERVERD, "diagnose", three], env=world.env, stdout=subprocess.DEVNULL, stderr=theirs)
    assert b"3/3" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--votes", "3"], "need a model"),
        ([*MODEL, "--votes", "2", "--min-valid", "3"], "cannot be met"),
        (["--discuss", "openai:small"], "two models"),
        (["--voter", "nobody"], "no seat"),
        (["--only", "7_9"], "7_9"),
        (["--question", "Why?"], "one or the other"),
    ],
)
def test_options_that_cannot_work_are_refused_with_the_cause(world, three, options, cause):
    assert cause in world.run("diagnose", three, *options, code=2).stderr
