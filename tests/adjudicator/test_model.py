"""Asking a model: what is sent, what counts as an answer, and what it costs."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pytest
from msgspec import Struct

from adjudicator import estimate
from adjudicator.backends import access, registry
from adjudicator.backends.base import Backend
from adjudicator.errors import BadReply, OverBudget, Unavailable
from adjudicator.settings import ModelSettings, Price, Service
from observerd.base import config, models
from store import spend
from store.db import StoreError
from store.errors import UserError
from tests.support.model_server import HANG, Failure, Page, Stopped

both = pytest.mark.parametrize("backend", ["anthropic", "openai"])


class Answer(Struct):
    value: int


def ask(asked, text="How many?"):
    return asked.ask(system="Count.", messages=[text], reply=Answer, purpose="test", project_id="shop")


def one_off(db, backend="anthropic", name=None, max_calls=None, yes=False):
    return models.for_run(db, config.load(), backend, name, max_calls, yes)


def daemon(db):
    return models.for_daemon(db, config.load(), "anthropic")


@both
def test_a_call_is_billed_once_for_each_kind_of_token(world, db, model, backend):
    world.configure("[model.prices]\nsmall = {input = 2, output = 10}")
    model.usage = {"input": 1000, "output": 100, "cached": 5000}
    model.reply({"value": 3})
    asked = one_off(db, backend, "small")

    assert ask(asked) == Answer(3)

    assert asked.spent == spend.today(db) == spend.by_project(db)["shop"]
    assert asked.spent == spend.Spend(1, 1000, 5000, 100, pytest.approx(0.004))
    assert list(spend.by_day(db)) == [time.strftime("%Y-%m-%d")]


@both
def test_secrets_and_broken_characters_are_not_sent(db, model, backend):
    token = "ghp_" + "aB3dE6gH9" * 4
    model.reply({"value": 1})

    ask(one_off(db, backend), f"use {token} \ud800 here")

    assert token not in str(model.requests[0].body)
    assert "here" in model.requests[0].text


@both
@pytest.mark.parametrize(
    "reply",
    [Stopped('{"value": 1}'), Stopped('{"value": 1}', "refusal"), "", "No.", '{"value": "x"}', Failure(413)],
)
def test_an_unclean_reply_is_unknown_and_still_counted(db, model, backend, reply):
    model.reply(reply)
    with pytest.raises(BadReply):
        ask(one_off(db, backend))
    assert spend.today(db).calls == len(model.requests) == 1


@both
def test_a_run_sits_out_short_rate_limits_and_counts_each_attempt(db, model, backend):
    model.reply(Failure(429), Failure(529), {"value": 1})
    asked = one_off(db, backend)

    assert ask(asked) == Answer(1)
    assert (asked.spent.calls, asked.spent.input_tokens, asked.calls_left) == (3, 1000, 17)


@pytest.mark.parametrize(
    ("failure", "max_calls", "attempts"),
    [
        (Failure(529), 20, 3),
        (Failure(529), 2, 2),
        (Failure(429, retry_after=4_000_000), 20, 1),
        (Failure(401), 20, 1),
    ],
)
def test_retries_end(db, model, failure, max_calls, attempts):
    model.respond = lambda request: failure
    with pytest.raises(Unavailable, match=str(failure.status)):
        ask(one_off(db, max_calls=max_calls))
    assert len(model.requests) == attempts
    assert spend.today(db).usd == 0


@both
def test_a_server_that_trickles_for_ever_is_left_and_counted_at_the_worst(world, db, model, backend):
    world.configure("[model]\ntimeout_seconds = 0.3\n[model.prices]\nsmall = {input = 2, output = 10}")
    model.reply(HANG)
    with pytest.raises(Unavailable, match="did not answer"):
        ask(one_off(db, backend, "small"))
    assert spend.today(db).calls == 1
    assert spend.today(db).usd >= 16_000 * 10 / 1e6


@both
def test_a_server_that_is_down_costs_nothing(db, model, backend):
    model.close()
    with pytest.raises(Unavailable, match="could not be reached"):
        ask(one_off(db, backend, "claude-opus-5-6"))
    assert spend.today(db) == spend.Spend(calls=1)


@both
@pytest.mark.parametrize("page", [Page("<html>Log in"), Page("", 307, "/elsewhere/messages")])
def test_a_login_page_or_a_redirect_is_an_outage_that_costs_nothing(db, model, backend, page):
    model.reply(page, {"value": 1})
    with pytest.raises(Unavailable):
        ask(one_off(db, backend, "claude-opus-5-6"))
    assert (spend.today(db), len(model.requests)) == (spend.Spend(calls=1), 1)


@pytest.mark.parametrize(
    ("variable", "value"), [("ALL_PROXY", "socks://127.0.0.1:{port}"), ("SSL_CERT_FILE", "{home}/absent.pem")]
)
def test_network_settings_that_cannot_work_are_named_and_cost_nothing(
    world, db, model, monkeypatch, variable, value
):
    monkeypatch.setenv(variable, value.format(port=model.url.rpartition(":")[2], home=world.home))
    access.certificates.cache_clear()
    with pytest.raises(Unavailable) as raised:
        ask(one_off(db))
    assert variable in raised.value.hint
    assert spend.today(db).usd == len(model.requests) == 0


@pytest.mark.parametrize("tokens", [-(10**7), 10**30])
def test_usage_that_cannot_be_true_counts_at_the_worst(db, model, tokens):
    model.usage["output"] = tokens
    model.reply({"value": 1})
    ask(one_off(db))
    assert 0.16 < spend.today(db).usd < 0.17


def test_the_longest_reply_that_may_be_set_needs_no_streaming(world, db, model):
    world.configure("[model]\nmax_output_tokens = 128_000")
    model.reply({"value": 1})
    assert ask(one_off(db)) == Answer(1)


def test_a_call_that_no_day_can_pay_for_does_not_promise_to_wait(world, db, model):
    world.configure("[model]\ndaily_usd = 0.1")
    with pytest.raises(OverBudget, match="waiting will not help"):
        ask(daemon(db))


def test_a_dated_id_has_its_model_s_price():
    settings = ModelSettings(backend="anthropic", name="claude-haiku-4-5-20251001")
    assert estimate.price_of(settings) == estimate.PRICES["claude-haiku-4-5"]


@pytest.mark.parametrize("name", get_args(Service))
def test_each_registered_name_has_a_back_end(name):
    assert issubclass(registry.find(name), Backend)


def test_settings_and_a_first_estimate_load_no_back_end():
    code = (
        "import sys; from adjudicator import estimate, settings;"
        "estimate.first_sweep(9, 1, settings.ModelSettings());"
        "print(*(name for name in sys.modules if name.startswith('adjudicator.backends.')))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [registry.__name__]


def test_threads_cannot_pass_the_run_cap(db, model):
    model.respond = lambda request: {"value": 1}
    asked = one_off(db, max_calls=3)
    with ThreadPoolExecutor(6) as pool:
        errors = [job.exception() for job in [pool.submit(ask, asked) for _ in range(6)]]
    assert sum(isinstance(error, OverBudget) for error in errors) == 3
    assert len(model.requests) == 3


def test_yes_lifts_only_the_default_cap(db, model):
    assert one_off(db).calls_left == 20
    assert one_off(db, yes=True).calls_left > 10**6
    assert one_off(db, max_calls=5, yes=True).calls_left == 5


def test_the_daily_cap_on_calls_survives_a_restart_and_ends_with_the_day(world, db, model, monkeypatch):
    world.configure("[model]\ndaily_calls = 2")
    model.respond = lambda request: {"value": 1}
    ask(daemon(db))
    ask(daemon(db))
    with pytest.raises(OverBudget, match="2 model calls"):
        ask(daemon(db))

    monkeypatch.setattr(spend, "_day", lambda: "2999-01-01")
    assert daemon(db).calls_left == 2


def test_the_daily_cap_on_money_holds_even_if_every_reply_is_as_long_as_it_may_be(db, model):
    model.usage["output"] = 16_000
    model.usage["input"] = 10
    model.respond = lambda request: {"value": 1}
    for _ in range(6):
        ask(daemon(db))
    with pytest.raises(OverBudget, match=r"\$1\.00"):
        ask(daemon(db))
    assert 0.9 < spend.today(db).usd <= 1


@pytest.mark.parametrize(
    ("settings", "price"),
    [
        ({"backend": "anthropic", "name": "claude-future"}, (10, 50)),
        ({"backend": "anthropic", "name": "claude-haiku-5-5"}, (0.1, 0.5)),
        ({"backend": "anthropic", "name": "claude-sonnet-5"}, (2, 10)),
        ({"backend": "openai", "base_url": "http://127.0.0.1:4000"}, (10, 50)),
        ({"backend": "openai", "base_url": "http://127.0.0.1:4000", "free": True}, (0, 0)),
        ({"backend": "openai", "name": "anthropic/claude-sonnet-5.5", "free": True}, (2, 10)),
        ({"backend": "codex-cli"}, (0, 0)),
        ({"backend": "codex-cli", "base_url": "http://127.0.0.1:4000"}, (10, 50)),
    ],
)
def test_a_model_is_free_only_by_subscription_or_on_the_user_s_word(world, settings, price):
    assert estimate.price_of(ModelSettings(**settings)) == Price(*price)


def test_the_word_that_one_model_is_free_does_not_cover_another_back_end():
    local = ModelSettings(backend="openai", free=True)
    assert estimate.price_of(local.using("anthropic", "claude-future")) == estimate.UNLISTED


def test_a_long_prompt_is_billed_at_its_higher_price(db, model):
    model.usage = {"input": 200_000, "output": 0, "cached": 0}
    model.reply({"value": 1})
    ask(one_off(db, name="claude-haiku-5-5"))
    assert spend.today(db).usd == pytest.approx(0.1)


def test_a_token_is_two_and_a_half_characters():
    assert estimate.tokens("x" * 1_000) == 400


@pytest.mark.parametrize("source", ["setting", "variable"])
def test_a_key_of_several_workspaces_works_once_one_is_named(world, db, model, monkeypatch, source):
    def strict(request):
        if request.headers.get("anthropic-workspace-id") == "wrkspc_1":
            return {"value": 1}
        return Failure(400, message="anthropic-workspace-id is required for this key")

    model.respond = strict
    with pytest.raises(Unavailable) as raised:
        ask(one_off(db))
    assert "model.workspace_id" in raised.value.hint

    if source == "setting":
        world.configure('[model]\nworkspace_id = "wrkspc_1"')
    else:
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    assert ask(one_off(db)) == Answer(1)


@pytest.mark.parametrize(("read", "whole"), [(3_000, False), (8_192, False), (6_100, True), (0, True)])
def test_a_reply_to_a_request_that_the_server_cut_short_is_not_used(db, model, read, whole):
    model.usage["input"] = read
    model.reply({"value": 1})
    question = "the job is retried three times " * 1_000
    if whole:
        assert ask(one_off(db, "openai"), question) == Answer(1)
        return
    with pytest.raises(Unavailable, match="read only") as raised:
        ask(one_off(db, "openai"), question)
    assert "OLLAMA_CONTEXT_LENGTH" in raised.value.hint


def test_the_daemon_backs_off_across_restarts_for_longer_each_time(db, model, monkeypatch):
    start = time.time()
    model.reply(Failure(529), Failure(429), {"value": 1})
    for seconds, calls in [(0, 1), (29, 1), (31, 2), (89, 2)]:
        monkeypatch.setattr(time, "time", lambda now=start + seconds: now)
        with pytest.raises(Unavailable):
            ask(daemon(db))
        assert len(model.requests) == calls
    monkeypatch.setattr(time, "time", lambda: start + 92)
    assert ask(daemon(db)) == Answer(1)


@pytest.mark.parametrize("change", ["DELETE FROM calls", "UPDATE bills SET usd = 0"])
def test_spending_cannot_be_rewritten(db, model, change):
    model.reply({"value": 1})
    ask(one_off(db))
    with pytest.raises(StoreError, match="append-only"):
        db.execute(change)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_private_key_file_serves_where_the_environment_has_no_key(world, db, model, monkeypatch, encoding):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    key = world.home / "key"
    key.write_bytes("from-the-file\r\n".encode(encoding))
    world.configure('[model]\nbackend = "anthropic"\nkey_file = "~/key"')
    key.chmod(0o644)
    with pytest.raises(UserError, match="open to other users"):
        one_off(db)

    key.chmod(0o600)
    model.reply({"value": 1}, {"value": 1})
    ask(one_off(db))
    ask(one_off(db, "openai"))

    assert "from-the-file" in str(model.requests[0].headers)
    assert "from-the-file" not in str(model.requests[1].headers)


@pytest.mark.parametrize(
    ("backend", "settings", "cause"),
    [
        ("anthropic", "", "no API key"),
        ("anthropic", 'key_file = "~/absent"', "does not exist"),
        ("anthropic", 'key_file = "key"', "relative path"),
        ("openai", "", "no server address"),
        ("openai", 'base_url = "nowhere"', "not an http"),
        ("claude-cli", 'command = "~/absent"', "was not found"),
        ("codex-cli", 'command = "./codex"', "was not found"),
    ],
)
def test_a_back_end_that_cannot_work_says_so_before_any_call(world, db, backend, settings, cause):
    world.configure(f"[model]\n{settings}")
    with pytest.raises(UserError, match=cause) as raised:
        one_off(db, backend)
    assert raised.value.hint
