import http.client
import re
import shutil
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest

from store import findings
from tests.support.reviewing import Desk, rotten
from tests.support.world import wait_for

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=alert(1)></textarea>"
DEPLOY = f"- Deploy with `scripts/deploy.sh` {HOSTILE} \x1b[31m\u202e\n"
CART = "- The cart lives in `src/cart.py`.\n"
NOTE = f"{DEPLOY}{CART}- Be kind.\n"


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, {"CLAUDE.md": NOTE}))


@pytest.fixture
def address(world, desk):
    server = world.start("review", "--web")
    return wait_for(lambda: re.search(r"http://\S+/ ", server.log.read_text()), "the address")[0].strip()


@pytest.fixture
def page(world):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed (Debian's package is `chromium`)")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing but the page.
        sealed = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=chromium, args=sealed).new_page()
        page.set_default_timeout(90_000)
        yield page


def test_only_the_pages_own_requests_are_answered(desk, address):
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


def test_the_queue_is_worked_by_keyboard_and_the_archive_restores(desk, address, page):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def shows_hostile_text_as_text():
        assert HOSTILE in page.inner_text("main")
        assert page.locator("main script, main img").count() == 0
        assert "\u202e" not in page.inner_text("main")

    page.goto(address)
    assert page.inner_text(".projects .badge.stale") == "2"
    assert page.locator("figure svg").count() == 3
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light

    press("2")
    if "deploy.sh" not in page.inner_text(".card dl"):
        press("j")
    shows_hostile_text_as_text()
    assert "Drop the scripts" in page.inner_text(".card")
    assert page.input_value("textarea") == DEPLOY[2:-1]
    assert page.is_disabled("[data-key=a]")
    press("x")
    press("a")
    assert desk.read() == NOTE.replace(DEPLOY, "")
    assert page.inner_text(".receipt").count("PASS") == 2

    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Carts are <b>gone</b> & done.")
    assert page.is_disabled("[data-key=a]")
    press("Control+Enter")
    assert "Carts are <b>gone</b> & done." in page.inner_text(".diff .added")
    press("a")
    assert desk.read() == "- Carts are <b>gone</b> & done.\n- Be kind.\n"
    press("u")

    press("4")
    shows_hostile_text_as_text()
    with page.expect_navigation():
        page.click("text=Restore")
    assert desk.read() == NOTE

    fields = dict.fromkeys(["id", "quote", "session", "transcript", "turn_id"], "f")
    about = {"project_id": desk.project.id, "kind": "wall", "source": "user", "agent": "claude"}
    findings.add(desk.db, findings.Finding(**fields, **about, text=f"Staging {HOSTILE}", line=1, at=1))
    page.goto(address + "findings?q=staging")
    shows_hostile_text_as_text()
    page.goto(address + "findings?q=elsewhere")
    assert "No finding matches" in page.inner_text("main")
    assert all(url.startswith(address) for url in requested)
    assert complaints == []
