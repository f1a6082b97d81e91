"""A name is the same name whether its accents are composed (NFC) or not (NFD)."""

from functools import partial
from unicodedata import normalize

import pytest

from tests.support.assessing import alarms, verdicts

NAMES = ["résumé/café.py", "docs/ガイド.md", "docs/안내서.md", "docs/новый.md"]


@pytest.fixture(params=[("NFC", "NFD"), ("NFD", "NFC"), ("NFD", "NFD")], ids="-".join)
def forms(request):
    """How the note spells a name, and how the repository does."""
    return [partial(normalize, form) for form in request.param]


def test_a_file_that_is_there_raises_nothing(world, db, forms):
    said, kept = forms
    lines = [f"- See `{name}` and [this]({name}).\n" for name in [*NAMES, "out/été.md"]]
    lines += [
        "- See `café.py`, `résumé/*.py` and résumé/café.py first.\n",
        "- Run `python résumé/café.py`.\n",
    ]
    repo = world.repo({kept(name): name for name in NAMES} | {".gitignore": "out\n"})
    repo.commit({"CLAUDE.md": said("".join(lines))})
    repo.write({kept("out/été.md"): ""})
    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize("line", ["See `{}`.", "See [this]({})."])
def test_deletions_are_found(world, db, forms, line):
    said, kept = forms
    note = "".join(f"- {line.format(name)}\n" for name in NAMES)
    repo = world.repo({kept(name): name for name in NAMES} | {"CLAUDE.md": said(note)})
    commit = repo.commit({kept(name): None for name in NAMES})
    found = [(signal.rule, signal.level, signal.broke_in) for signal in alarms(repo.root, db)]
    assert found == [("path-deleted", "stale", commit)] * len(NAMES)


@pytest.mark.parametrize("line", ["See `résumé/café.py`.", "See `café.py`.", "Run `python résumé/café.py`."])
def test_a_rename_is_followed(world, db, forms, line):
    said, kept = forms
    repo = world.repo({kept("résumé/café.py"): "print(1)\n", "CLAUDE.md": said(line)})
    repo.rename(kept("résumé/café.py"), kept("résumé/tea.py"))
    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level) == ("path-renamed", "stale")
    assert kept("renamed to résumé/tea.py") in signal.message
    assert normalize("NFC", signal.fix) == line.replace("café", "tea")


@pytest.mark.usefixtures("in_process")
def test_memory_finds_its_topics_and_files_outside_the_repository(world, forms):
    said, kept = forms
    (world.home / kept("données")).mkdir()
    (world.home / kept("données/été.csv")).touch()
    repo = world.repo({"src/cart.py": ""})
    topic = said("Prices are in `~/données/été.csv`.\n")
    repo.remember({"MEMORY.md": said("- [Prices](café.md)\n"), kept("café.md"): topic})
    assert repo.alerts() == []


def test_a_commit_that_only_changes_the_form_breaks_nothing(world, db):
    old, new = normalize("NFD", "docs/café.md"), normalize("NFC", "docs/café.md")
    repo = world.repo({old: "Menu\n", "CLAUDE.md": f"See `{old}`.\n"})
    repo.rename(old, new)
    assert verdicts(repo.root, db) == []


@pytest.mark.usefixtures("in_process")
def test_a_later_commit_has_the_claim_assessed_again(world, forms):
    said, kept = forms
    repo = world.repo({kept("docs/café.md"): "Menu\n", "CLAUDE.md": said("See `docs/café.md`.\n")})
    assert repo.alerts(level="stale") == []
    repo.commit({kept("docs/café.md"): None})
    assert [alert["rule"] for alert in repo.alerts(level="stale")] == ["path-deleted"]
