"""`observerd config test`."""

import pytest

from tests.support.model_server import Failure

pytestmark = pytest.mark.usefixtures("in_process")

OK = {"status": "ok"}


def test_one_tiny_counted_call_shows_that_the_model_works(world, model):
    world.configure('[model]\nbackend = "anthropic"')
    model.reply(OK)

    done = world.run("config", "test")

    [request] = model.requests
    assert len(request.system + request.text) < 100
    assert "anthropic:claude-sonnet-5-6 works" in done.stdout
    assert "service does not inherit" in done.stderr
    assert world.json("status")["spend"]["today"]["calls"] == 1


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (Failure(401), "API key"),
        (Failure(404), "model's id"),
        (Failure(529), "later"),
        ("Hi!", "JSON schema"),
    ],
)
def test_a_failure_takes_one_call_and_says_what_to_do(world, model, reply, remedy):
    model.respond = lambda request: reply
    result = world.json("config", "test", "--backend", "anthropic", code=2)
    assert (result["works"], len(model.requests)) == (False, 1)
    assert remedy in result["problem"]["hint"]


@pytest.mark.parametrize(
    ("flags", "remedy"), [((), "model.backend"), (("--backend", "anthropic"), "key_file")]
)
def test_what_is_missing_is_named_without_a_call(world, flags, remedy):
    assert remedy in world.run("config", "test", *flags, code=2).stderr


def test_a_model_of_unknown_price_works_with_a_warning_until_it_is_called_free(world, model):
    model.respond = lambda request: OK
    assert "model.free" in world.run("config", "test", "--backend", "openai").stderr
    world.run("config", "set", "model.free", "true")
    assert world.run("config", "test", "--backend", "openai").stderr == ""


def test_the_model_for_second_opinions_is_tried_too(world, model):
    world.configure('[model]\nbackend = "anthropic"\n[model.second_opinion]\nname = "claude-misspelt"')
    model.reply(OK, Failure(404))
    assert world.json("config", "test", code=2)["problem"]["source"] == "anthropic:claude-misspelt"
