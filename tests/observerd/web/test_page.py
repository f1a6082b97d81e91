"""The page, as a person meets it in Chromium."""

import json
import shutil

import pytest

from observerd.base import config
from observerd.review import actions, queue
from store import decisions
from tests.support.page import learn, serving
from tests.support.reviewing import Desk, rotten

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=alert(1)></textarea>"
HOSTILE_LINE = f"- Deploy with `scripts/deploy.sh` {HOSTILE} \x1b[31m\u202e\n"
CART = "- The cart lives in `src/cart.py`.\n"
DEPLOY = "- Deploy with `scripts/deploy.sh`.\n"
SEED = "- Seed with `scripts/seed.py`.\n"
KIND = "- Be kind.\n"
HOSTILE_NOTE = HOSTILE_LINE + CART + KIND
NOTE = CART + DEPLOY + SEED + KIND


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed (Debian's package is `chromium`)")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing but the page.
        sealed = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=chromium, args=sealed, env=env)


class Visitor:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, proposal=None):
        self.page.goto(f"{self.address}queue?id={proposal.id if proposal else ''}")

    def pause(self):
        """As if the person had read the card: the next press is not the second half of a double one."""
        self.page.evaluate("sessionStorage.removeItem('submitted')")

    def press(self, key):
        self.pause()
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def click(self, selector):
        self.pause()
        with self.page.expect_navigation():
            self.page.click(selector)

    def write(self, text):
        self.page.keyboard.press("e")
        self.page.fill("textarea", text)

    def text(self, selector="main"):
        return self.page.inner_text(selector)

    def has(self, selector):
        return self.page.locator(selector).count() > 0


@pytest.fixture
def visit(world, browser):
    with serving() as address, browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield Visitor(context.new_page(), address)


@pytest.fixture
def desk(world, db):
    return Desk(db, rotten(world, {"CLAUDE.md": NOTE}))


def kinds(desk):
    return [decision.kind for decision in decisions.history(desk.db)]


def test_the_queue_is_worked_by_keyboard_and_the_archive_restores(world, db, visit):
    desk = Desk(db, rotten(world, {"CLAUDE.md": HOSTILE_NOTE}))
    page, address = visit.page, visit.address
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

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

    visit.press("2")
    if "deploy.sh" not in page.inner_text(".card .why"):
        visit.press("j")
    shows_hostile_text_as_text()
    assert "Drop the scripts" in page.inner_text(".card")
    assert page.input_value("textarea") == HOSTILE_LINE[2:-1]
    assert page.is_disabled("[data-key=a]")
    visit.press("x")
    visit.press("a")
    assert desk.read() == HOSTILE_NOTE.replace(HOSTILE_LINE, "")
    assert page.locator(".receipt p .pass").count() == 2

    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Carts are <b>gone</b> & done.")
    assert page.is_disabled("[data-key=a]")
    visit.press("Control+Enter")
    assert "Carts are <b>gone</b> & done." in page.inner_text(".diff .added")
    visit.press("a")
    assert desk.read() == "- Carts are <b>gone</b> & done.\n- Be kind.\n"
    visit.press("u")

    visit.press("4")
    shows_hostile_text_as_text()
    with page.expect_navigation():
        page.click("text=Restore")
    assert desk.read() == HOSTILE_NOTE

    learn(desk, f"Staging {HOSTILE}")
    page.goto(address + "findings?q=staging")
    shows_hostile_text_as_text()
    page.goto(address + "findings?q=elsewhere")
    assert "No finding matches" in page.inner_text("main")
    assert all(url.startswith(address) for url in requested)
    assert complaints == []


def test_a_double_press_is_one_decision_with_its_receipt(desk, visit):
    page = visit.page

    def twice(act):
        visit.pause()
        with page.expect_navigation():
            act()
        assert visit.has(".receipt")
        assert not visit.has(".error")

    visit.open()
    twice(lambda: page.dblclick("[data-key=a]"))
    twice(lambda: page.dblclick("[data-key=r]"))
    visit.press("4")
    twice(lambda: page.dblclick("text=Restore"))
    assert kinds(desk) == ["approve", "reject", "undo"]

    page.clock.set_fixed_time(1_000_000)  # so the second press comes at once, yet on the next card
    visit.open()
    visit.press("a")
    page.keyboard.press("a")
    assert not visit.has(".busy")
    assert kinds(desk) == ["approve", "reject", "undo", "approve"]


def test_typed_text_outlives_a_changed_note_a_reworded_claim_and_back(desk, visit):
    mine = "Baskets are in `src/basket.py`."
    visit.open(desk.about("src/cart.py"))
    visit.write(mine)
    assert "Show the diff for your text" in visit.text(".actions")
    visit.press("Control+Enter")

    desk.repo.write({"CLAUDE.md": NOTE + "- Be brief.\n"})
    visit.press("a")
    assert "The note changed" in visit.text(".card .error")
    assert visit.page.input_value("textarea") == mine

    desk.repo.write({"CLAUDE.md": NOTE.replace("lives", "is kept")})
    desk.audit()
    visit.press("a")
    assert "reworded" in visit.text(".card .error")
    assert ("is kept" in visit.text(".removed"), mine in visit.text(".added")) == (True, True)
    visit.page.go_back()
    assert visit.page.input_value("textarea") == mine
    visit.press("a")
    assert desk.read() == NOTE.replace(CART, f"- {mine}\n")


def test_an_additions_text_outlives_a_new_destination_and_a_link(desk, visit):
    learn(desk, "Staging needs the VPN.")
    visit.open(desk.queue()[-1])
    visit.write("Staging needs the office VPN.")
    visit.page.keyboard.press("Escape")
    visit.press("t")
    assert "AGENTS.md" in visit.text(".diff")
    assert "office VPN" in visit.text(".diff")

    with visit.page.expect_response("**/keep"):
        visit.write("Staging needs any VPN.")
    visit.page.keyboard.press("Escape")
    visit.press("k")
    visit.press("j")
    assert visit.page.input_value("textarea") == "Staging needs any VPN."


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"CLAUDE.md": NOTE.replace(CART, "- The cart lives in the database.\n")}, "lives in the database"),
        ({"src/cart.py": "def add(item): ...\n"}, "no longer holds"),
        ({"CLAUDE.md": None}, "CLAUDE.md no longer exists"),
    ],
    ids=["reworded", "true again", "deleted"],
)
def test_a_refusal_stays_in_its_place_and_a_second_key_decides_nothing(world, desk, visit, change, why):
    other = world.repo({"CLAUDE.md": "- See `old.py`.\n", "old.py": "x = 1\n"}, name="other")
    other.rename("old.py", "new.py")
    Desk(desk.db, other)
    visit.open(desk.about("src/cart.py"))
    visit.write("My own words.")
    visit.press("Control+Enter")
    desk.repo.commit(change)
    visit.press("a")
    assert "nothing was written" in visit.text(".gone .error")
    assert why in visit.text(".gone")
    assert visit.page.input_value("textarea") == "My own words."
    assert not visit.has("[data-key=a]")
    assert kinds(desk) == []


def test_after_skips_comes_the_next_undecided_card_and_then_done(world, db, visit):
    files = {f"lib/{name}.py": f"def {name}():\n    return '{name * 9}'\n" for name in "abcd"}
    note = "- See `lib/a.py`.\n- Use `lib/b.py` with `lib/c.py`.\n- Run `lib/d.py`.\n"
    repo = world.repo({**files, "CLAUDE.md": note})
    for name in "abcd":
        repo.rename(f"lib/{name}.py", f"lib/new_{name}.py")
    desk = Desk(db, repo)
    visit.open(desk.about("lib/a.py"))
    assert "1 of 3" in visit.text(".card h1")
    visit.press("s")
    visit.press("a")
    assert "CLAUDE.md:3" in visit.text(".card dl")
    visit.press("a")
    assert "Done, but for 1 decision that you skipped" in visit.text(".empty")
    assert desk.read() == note.replace("lib/", "lib/new_").replace("new_a", "a")


def test_undo_repeats_and_back_shows_the_present(desk, visit):
    visit.open(desk.about("src/cart.py"))
    visit.press("a")
    visit.press("i")
    assert "<!-- observerd: ignore" in desk.read()
    visit.press("u")
    visit.press("u")
    assert (desk.read(), visit.has("[data-key=u]")) == (NOTE, False)
    for _ in range(3):
        visit.page.go_back()
        assert not any(word in visit.text() for word in ("Approved", "Rejected", "PASS"))


@pytest.mark.parametrize("key", ["a", "r", "z"])
def test_another_branch_or_new_evidence_shows_the_card_again_first(world, db, visit, key):
    repo = world.repo({"CLAUDE.md": "- `MAX_ITEMS` is 50.\n", "cart.py": "MAX_ITEMS = 50\n"})
    repo.commit({"cart.py": "MAX_ITEMS = 80\n"})
    desk = Desk(db, repo)
    visit.open()
    repo.git("switch", "-qc", "side")
    visit.press(key)
    assert "The branch changed" in visit.text(".card .error")
    assert "on side" in visit.text(".card dl")
    repo.commit({"cart.py": "MAX_ITEMS = 90\n"})
    visit.press(key)
    assert "The evidence changed" in visit.text(".card .error")
    assert "90" in visit.text(".added")
    assert kinds(desk) == []
    visit.press(key)
    assert len(kinds(desk)) == 1


def test_a_line_fixed_by_hand_loses_its_card_on_reload(desk, visit):
    visit.open(desk.about("src/cart.py"))
    desk.repo.write({"CLAUDE.md": NOTE.replace("cart.py", "basket.py")})
    visit.page.reload()
    assert not visit.has(".card")
    assert "audit" not in visit.text()
    assert (visit.text("nav .count"), visit.text(".total")) == ("2", "2 decisions")


def test_on_a_phone_the_next_diff_is_in_view_and_nothing_scrolls_sideways(desk, visit):
    page = visit.page
    page.set_viewport_size({"width": 390, "height": 667})
    visit.open()
    visit.click("[data-key=a]")
    diff, buttons = page.locator(".diff").bounding_box(), page.locator(".actions").bounding_box()
    assert 0 < diff["y"] < diff["y"] + diff["height"] <= buttons["y"] < 667
    for name in ("queue", "fix", "archive", ""):
        page.goto(visit.address + name)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    for selector in (".projects .stale", ".projects .button"):
        box = page.locator(selector).bounding_box()
        assert box["x"] + box["width"] <= 390


def test_a_finding_says_what_became_of_it_and_can_be_acted_on(desk, visit):
    learn(desk, "Staging needs the VPN.")
    search = visit.address + "findings?q=staging"
    visit.page.goto(search)
    assert visit.text(".status") == "waits for review"
    visit.click(".rows >> text=Supersede")
    assert (visit.text(".status"), visit.page.input_value("[name=q][type=search]")) == (
        "superseded",
        "staging",
    )
    visit.click(".rows >> text=Restore")
    visit.click(".rows .primary")
    visit.press("a")
    visit.page.goto(search)
    assert visit.text(".status") == "in memory"


def test_snoozed_cards_are_listed_with_their_date_and_can_be_woken(desk, visit):
    visit.open()
    for _ in range(3):
        visit.press("z")
    assert "Nothing to review" not in visit.text()
    assert visit.text(".snoozed").count(queue.end_of(decisions.history(desk.db)[0])) == 3
    visit.click("text=Wake")
    assert (visit.has(".card"), len(desk.queue())) == (True, 1)


def test_the_queue_is_filtered_and_counted_in_decisions(world, db, visit):
    Desk(db, rotten(world, {"CLAUDE.md": NOTE + "- Totals are in `src/cart.py`.\n"}))
    other = world.repo({"CLAUDE.md": "- See `old.py`.\n", "old.py": "x = 1\n"}, name="other")
    other.rename("old.py", "new.py")
    Desk(db, other)
    visit.open()
    assert (visit.text("nav .count"), visit.text(".total")) == ("4", "4 decisions")
    with visit.page.expect_navigation():
        visit.page.select_option("select", label="shop")
    assert visit.text(".total") == "3 of 4 decisions"
    visit.page.fill("[type=search]", "SEED")
    visit.press("Enter")
    assert "seed.py" in visit.text(".card .why")
    visit.press("r")
    assert "Done with these" in visit.text(".empty")


def test_restore_keeps_the_scroll_position(desk, visit):
    for proposal in desk.queue():
        for _ in range(8):
            actions.snooze(desk.db, config.load(), [proposal])
    visit.page.goto(visit.address + "archive")
    visit.page.evaluate("scrollTo(0, 700)")
    in_view = "[...document.querySelectorAll('.rows li')].find(row => row.offsetTop > 800).id"
    visit.click(f"#{visit.page.evaluate(in_view)} button")
    assert visit.page.evaluate("scrollY") == 700
    assert 0 < visit.page.locator(".receipt").bounding_box()["y"] < 720


def test_a_rewrite_says_why_it_cannot_be_approved_and_its_draft_joins_the_one_diff(world, db, model, visit):
    rule = "- Ask first, then run `scripts/deploy.sh`.\n"
    desk = Desk(db, rotten(world, {"CLAUDE.md": rule + CART + KIND}))
    world.configure(f'[model]\nbackend = "anthropic"\n[projects]\nallowed = ["{desk.repo.root}"]\n')
    change = {"claims": [1], "action": "replace", "first_line": 1, "last_line": 1, "text": "- Ask first."}
    model.reply({"edits": [change]})
    visit.open(desk.about("scripts/deploy.sh"))
    assert visit.page.is_disabled("[data-key=a]")
    assert "no safe edit yet" in visit.text(".actions")
    visit.press("d")
    assert "Drafted by" in visit.text(".card")
    visit.press("f")
    visit.press("a")
    assert desk.read() == "- Ask first.\n" + CART.replace("cart.py", "basket.py") + KIND
    assert kinds(desk) == ["approve"]


@pytest.mark.usefixtures("in_process")
def test_an_audited_export_is_listed_by_action_and_score(world, visit):
    entries = [
        {"id": str(n), "memory": text} for n, text in enumerate(["Likes tea.", *["Lives in Oslo."] * 2])
    ]
    (world.home / "mem0.json").write_text(json.dumps({"results": entries}))
    world.run("audit", "mem0.json", code=None)
    visit.open()
    visit.press("5")
    assert visit.page.locator(".rows .badge").all_inner_texts() == ["merge", "keep", "keep"]
    visit.click(".chips >> text=Merge")
    assert "Likes tea." not in visit.text(".rows")
