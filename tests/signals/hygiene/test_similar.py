import random
import unicodedata

import pytest

from signals.hygiene import similar
from signals.hygiene.similar import copies

BASE = "Run the whole test suite with the release profile before you open a pull request on {}"


@pytest.mark.parametrize(
    ("first", "second", "is_copy"),
    [
        (BASE.format("main"), BASE.format("main, please!").upper(), True),
        ("提交代码之前先运行全部单元测试和检查", "提交代码之前请先运行全部单元测试和检查", True),
        ("Le café ouvre en été", unicodedata.normalize("NFD", "Le café ouvre en été"), True),
        (BASE.format("port 80"), BASE.format("port 81"), False),
        (BASE.format("`api`"), BASE.format("`web`"), False),
        (BASE.format("Linux"), BASE.format("Windows"), False),
        (BASE.format("main"), "Don't " + BASE.format("main"), False),
        ("She prefers tea over coffee", "She prefers coffee over tea", False),
    ],
)
def test_a_copy_differs_in_no_fact(first, second, is_copy):
    assert bool(copies([first, second], 0.8)) is is_copy


def sentences(count, vocabulary, seed=1):
    chance = random.Random(seed)
    words = ["".join(chance.choices("bcdfghjklm", k=8)) for _ in range(vocabulary)]
    return [chance.sample(words, 12) for _ in range(count)]


@pytest.mark.parametrize("vocabulary", [150, 20_000])
def test_planted_copies_are_found_among_thousands(vocabulary):
    originals = sentences(2_000, vocabulary)
    texts = [" ".join(words) for words in originals] + [
        " ".join([*words[1:], "new"]) for words in originals[:50]
    ]
    found = {position: copy.original for position, copy in copies(texts, 0.8).items()}
    assert found == {2_000 + n: n for n in range(50)}


def test_texts_that_are_all_alike_are_not_compared_in_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(similar, "_agree", lambda *pair: compared.append(pair))
    copies([BASE.format(f"shard {n % 40} row {n // 40}") for n in range(1_600)], 0.8)
    assert 0 < len(compared) < 1_600 * 10
