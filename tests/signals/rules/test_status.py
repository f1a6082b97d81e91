import pytest

from tests.support.assessing import alarms, assessed, hints, note, verdicts


def test_an_open_item_is_a_hint_once_its_files_change_and_suspect_once_a_file_is_named_after_it(world, db):
    notes = note("TODO: rounding in `cart.py`", "TODO: rates in `tax.py`", "[ ] Build the gift voucher page")
    repo = world.repo({"cart.py": "", "tax.py": "", "CLAUDE.md": notes + note("[x] Rounding in `cart.py`")})
    assert verdicts(repo.root, db) == []

    repo.commit({"cart.py": "round(1)\n", "gift_voucher.py": "pass\n"})

    found = [(signal.rule, signal.level, signal.line) for signal in alarms(repo.root, db)]
    assert found == [("status-outdated", "suspect", 3)]
    assert ("status-outdated", "todo") in hints(repo.root, db)


def test_not_pushed_is_stale_once_a_remote_branch_holds_the_commit(world, db):
    repo = world.repo({"cart.py": ""})
    commit = repo.commit({"cart.py": "1"})
    repo.remember({"work.md": f"Commit {commit} is not pushed."})
    assert verdicts(repo.root, db) == []

    repo.git("update-ref", "refs/remotes/origin/main", commit)

    assert verdicts(repo.root, db) == [("status-outdated", "stale", commit)]


def test_what_was_removed_holds_while_absent_and_is_suspect_when_it_returns(world, db):
    notes = note("`src/cache.py` was removed.", "Never use `fast_total()`.", "Never edit `src/cart.py`.")
    repo = world.repo({"src/cart.py": "", "CLAUDE.md": notes})
    assert verdicts(repo.root, db) == []

    repo.commit({"src/cache.py": "def fast_total():\n    return 1\n"})

    assert verdicts(repo.root, db) == [
        ("absence-ended", "suspect", name) for name in ("src/cache.py", "fast_total")
    ]


def test_not_yet_built_is_stale_once_it_appears(world, db):
    repo = world.repo({"src/cart.py": "", "CLAUDE.md": note("`src/refund.py` does not exist yet.")})
    commit = repo.commit({"src/refund.py": "pass\n"})

    stale = [(signal.rule, signal.broke_in) for signal in alarms(repo.root, db) if signal.level == "stale"]
    assert stale == [("absence-ended", commit)]


def test_a_reverted_or_orphaned_commit_is_suspect(world, db):
    repo = world.repo({"cart.py": ""})
    orphan = repo.commit({"cart.py": "0"}, "Try")
    repo.git("reset", "-q", "--hard", "HEAD^")
    kept, undone = repo.commit({"tax.py": "1"}, "Add tax"), repo.commit({"cart.py": "2"}, "Round up")
    repo.remember({"log.md": note(*(f"See {sha}." for sha in (orphan, kept, undone, "0123abc")))})
    repo.git("revert", "--no-edit", undone)

    assert verdicts(repo.root, db) == [("commit-lost", "suspect", sha) for sha in (orphan, undone)]


def test_both_sides_of_a_contradiction_are_suspect_even_outside_git(world, db):
    (world.root / "plain").mkdir()
    first = note("`MAX_SIZE` is 10.", "`WAIT_TIME` is 5.", "Call `sync_all()` nightly.")
    second = note("`MAX_SIZE` is 20.", "`WAIT_TIME` = 5", "`sync_all()` was removed.", "Try `WAIT_TIME=9`.")
    (world.root / "plain/CLAUDE.md").write_text(first)
    (world.root / "plain/AGENTS.md").write_text(second)

    both = [("notes-disagree", "suspect", subject) for subject in ("MAX_SIZE", "sync_all")]
    assert verdicts(world.root / "plain", db) == both * 2


def test_an_index_line_and_a_description_are_held_against_their_note(world, db):
    repo = world.repo({"cart.py": ""})
    index = note("[Probe](probe.md) - the probe is polled every 30 seconds", "[Disk](disk.md) - keeps 7 days")
    repo.remember(
        {
            "MEMORY.md": index,
            "probe.md": "The probe is polled every 5 seconds.\n",
            "disk.md": "---\ndescription: pruning is still open\n---\nIt keeps 7 days.\n\nStatus: done.\n",
        }
    )

    doubted = {text for text, result in assessed(repo.root, db).items() if result.score >= 0.6}
    assert doubted == {
        "[Probe](probe.md) - the probe is polled every 30 seconds",
        "The probe is polled every 5 seconds.",
        "pruning is still open",
        "Status: done.",
    }


def test_no_tests_is_stale_once_a_test_calls_it_and_not_when_one_only_mocks_it(world, db):
    notes = note("No unit tests for `cart_total`.", "No tests for `cart_size`.")
    repo = world.repo({"cart.py": "def cart_total(): ...\ndef cart_size(): ...\n", "CLAUDE.md": notes})
    commit = repo.commit({"tests/test_cart.py": 'patch("cart_size")\nassert cart_total()\n'})

    stale = [(s.rule, s.subject, s.broke_in) for s in alarms(repo.root, db) if s.level == "stale"]
    assert stale == [("status-outdated", "cart_total", commit)]


@pytest.mark.parametrize(
    ("said", "is_status"),
    [
        ("- `cart.py` returns 0 for a missing price.", False),
        ("- CRITICAL: Always round in `cart.py`.", False),
        ("# Adding a tax\n- [ ] Register it in `cart.py`", False),
        ("- Missing: rounding in `cart.py`", True),
        ("- Rounding in `cart.py` (pending)", True),
        ("- CRITICAL: `cart.py` rounds twice.", True),
        ("# Next steps\n- Round in `cart.py`", True),
    ],
)
def test_a_status_word_counts_as_a_label_and_not_in_an_order_or_a_description(world, db, said, is_status):
    repo = world.repo({"cart.py": "", "CLAUDE.md": said})
    repo.commit({"cart.py": "round(1)\n"})

    result = list(assessed(repo.root, db).values())[-1]
    assert (result.score > 0.5, verdicts(repo.root, db)) == (is_status, [])


def test_the_place_of_a_removed_thing_was_not_itself_removed(world, db):
    notes = note("Totals are in `cart.py`.", "The cache in `cart.py` has been removed.")

    assert verdicts(world.repo({"cart.py": "", "CLAUDE.md": notes}).root, db) == []


def test_pending_work_is_suspect_once_a_file_is_named_after_it(world, db):
    notes = note("CSV export is pending.", "PDF export is pending.", "Export fails if the CSV is missing.")
    repo = world.repo({"app.py": "", "CLAUDE.md": notes})
    repo.commit({"csv_export.py": "pass\n"})

    assert [(s.rule, s.level, s.line) for s in alarms(repo.root, db)] == [("status-outdated", "suspect", 1)]
