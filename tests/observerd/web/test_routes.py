"""The routes, as a browser without JavaScript or a program uses them."""

import html
import http.client
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlencode, urljoin, urlsplit

import pytest

from store import decisions, spend
from tests.support.judge import Judge, Sweeper, citing, probe
from tests.support.page import serving
from tests.support.reviewing import Desk, rotten
from tests.support.world import wait_for

NOTE = "- The cart lives in `src/cart.py`.\n- Be kind.\n"


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, {"CLAUDE.md": NOTE}))


@pytest.fixture
def address(world):
    with serving() as served:
        yield served


def fetch(address, route, form=None):
    """The page that the request ends on."""
    url = urlsplit(urljoin(address, route))
    with closing(http.client.HTTPConnection(url.netloc, timeout=90)) as connection:
        path, headers = f"{url.path}?{url.query}", {"Origin": f"http://{url.netloc}"}
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        body = response.read().decode()
    assert response.status in (200, 303), body
    return body if response.status == 200 else fetch(address, response.headers["location"])


def form_of(page, holding='name="shown"'):
    [form] = [form for form in page.split("<form") if holding in form.partition("</form>")[0]]
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form.partition("</form>")[0])
    return {name: html.unescape(value) for name, value in found}


def test_only_the_pages_own_requests_are_answered(world, desk):
    server = world.start("review", "--web")
    address = wait_for(lambda: re.search(r"http://\S+/ ", server.log.read_text()), "the address")[0].strip()
    url, proposal = urlsplit(address), desk.about("src/cart.py")

    def status(path, form=None, **headers):
        with closing(http.client.HTTPConnection(url.netloc, timeout=90)) as connection:
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            return connection.getresponse().status

    reject, own = {"ids": proposal.id}, f"http://{url.netloc}"
    assert url.hostname == "127.0.0.1"
    assert status(url.path) == 200
    assert status("/") == status("/%C3%A9/queue") == status(url.path[:-2] + "/") == 403
    assert status(url.path, Host=f"example.invalid:{url.port}") == 403
    assert status(url.path + "reject", reject) == 403
    assert status(url.path + "reject", reject, Origin="http://example.invalid") == 403
    assert status("/wrong/reject", reject, Origin=own) == 403
    assert status(f"{url.path}reject?ids={proposal.id}") == 405
    assert status(url.path + "approve", reject | {"shown": "another diff"}, Origin=own) == 303
    assert (desk.read(), proposal in desk.queue()) == (NOTE, True)
    assert status(url.path + "reject", reject, Origin=own) == 303
    assert proposal not in desk.queue()


@pytest.mark.parametrize("route", ["approve", "reject", "snooze"])
def test_a_repeated_submit_is_one_decision_and_gets_the_same_receipt(desk, address, route):
    def twice(route, form):
        with ThreadPoolExecutor() as pool:
            for page in pool.map(lambda _: fetch(address, route, form), range(2)):
                assert ("notice receipt" in page, "notice error" in page) == (True, False)

    twice(route, form_of(fetch(address, "queue")))
    [decision] = decisions.history(desk.db)
    twice("undo", form_of(fetch(address, "archive"), 'name="row" value="1"') | {"id": decision.id})
    assert (len(decisions.history(desk.db)), desk.read()) == (2, NOTE)


def test_a_card_that_another_tab_decided_says_so_without_an_error(desk, address):
    first, second = (form_of(fetch(address, "queue")) for _ in range(2))
    fetch(address, "approve", first)
    page = fetch(address, "reject", second)
    assert ("It has been approved" in page, "notice error" in page) == (True, False)


def test_text_that_was_typed_but_not_shown_is_shown_before_it_is_written(desk, address):
    page = fetch(address, "approve", form_of(fetch(address, "queue")) | {"typed": "Carts are gone."})
    assert ("You had not seen the diff" in page, desk.read()) == (True, NOTE)
    fetch(address, "approve", form_of(page) | {"typed": "Carts are gone."})
    assert desk.read() == "- Carts are gone.\n- Be kind.\n"


def test_a_program_previews_and_approves_its_own_fix_with_the_documented_fields(desk, address):
    asked = {"ids": desk.about("src/cart.py").id[:6], "fix": "Carts are gone."}
    fetch(address, "approve", asked | {"shown": form_of(fetch(address, "queue", asked))["shown"]})
    assert desk.read() == "- Carts are gone.\n- Be kind.\n"


def test_a_models_verdict_is_on_its_card_and_says_when_its_evidence_is_old(world, db, model, address):
    repo = world.repo({"CLAUDE.md": "- A failed job is retried three times.\n", "jobs.py": "RETRIES = 3\n"})
    judged = repo.commit({"jobs.py": "RETRIES = 5\n"})
    accusation = citing("RETRIES = 5", false_part="three", correction="five")
    model.respond = Judge(probe("grep", "RETRIES"), stale={"three": accusation})
    sweeper = Sweeper(db, repo)
    sweeper.sweep()
    page = fetch(address, "queue")
    for part in ("The code says otherwise.", "RETRIES = 5", "<mark>five</mark>", sweeper.verdicts[0].model):
        assert part in page
    assert "old:" not in page

    repo.commit({"jobs.py": "RETRIES = 7\n"})
    again = fetch(address, "approve", form_of(page))
    assert "The evidence changed" in again
    assert f"old: as it was at {judged[:7]}" in again
    assert "three" in (repo.root / "CLAUDE.md").read_text()


def test_a_removed_definition_is_quoted_as_old(world, db, address):
    code = "def round_price(cents):\n    return cents\n"
    repo = world.repo({"CLAUDE.md": "- Call `round_price()` first.\n", "money.py": "VAT = 2\n" + code})
    broke_in = repo.commit({"money.py": "VAT = 2\n"})
    Desk(db, repo)
    assert f"old: as it was before {broke_in[:7]}" in fetch(address, "queue?all=1")


def test_the_overview_shows_what_was_spent(desk, address):
    for usd in (0.25, 1.0):
        call = spend.reserve(desk.db, project_id=desk.project.id, purpose="judge", model="m", usd=9)
        spend.settle(desk.db, call, spend.Spend(usd=usd))
    assert re.search(r"\$1\.25</b>.{0,40}on 2 model calls", fetch(address, ""))
