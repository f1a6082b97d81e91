import random

import pytest

from signals.facts import word_index
from signals.facts.words import Words
from signals.git import objects
from signals.git.snapshot import head
from store.cache import Cache


@pytest.fixture(autouse=True)
def indexing_small_repositories(monkeypatch):
    monkeypatch.setattr(word_index, "_MIN_FILES", 0)


@pytest.fixture
def blobs_read(monkeypatch):
    asked, read = [], objects.ObjectReader.read

    def counting(reader, ids, limit):
        asked.extend(ids)
        return read(reader, ids, limit)

    monkeypatch.setattr(objects.ObjectReader, "read", counting)
    return asked


def test_a_new_word_is_found_without_reading_every_file(world, db, blobs_read):
    repo = world.repo({f"src/part{number}.py": f"LIMIT_{number} = 1\n" for number in range(600)})
    assert Words(head(repo.root), Cache(db)).holders("LIMIT_1") == ["src/part1.py"]
    repo.commit({"src/part2.py": "print(LIMIT_350)\n"})
    blobs_read.clear()

    assert Words(head(repo.root), Cache(db)).holders("LIMIT_350") == ["src/part2.py", "src/part350.py"]
    assert len(blobs_read) == 101  # one group of the index, and the file that changed
    assert not any(b"LIMIT_400" in value for (value,) in world.sql("SELECT value FROM cache"))


def test_the_index_hides_no_file_while_files_change_and_move(world, db):
    chance = random.Random(1)
    unasked = [f"word_{number}" for number in range(60)]
    files = {}
    repo = world.repo({"README.md": "A shop.\n"})
    for edits in (400, 5, 150, 300, 5, 120):
        names = [f"src/part{number}.py" for number in chance.sample(range(450), edits)]
        texts = [f"{chance.choice(unasked)} = {chance.random()}\n" for _ in names]
        changed = dict(zip(names, [*list(files.values())[:3], *texts], strict=False))  # with some copies
        files |= changed
        repo.commit(changed)

        for word in (unasked.pop(), unasked.pop()):
            expected = sorted(name for name, text in files.items() if text.startswith(f"{word} "))
            assert expected
            assert Words(head(repo.root), Cache(db)).holders(word) == expected
