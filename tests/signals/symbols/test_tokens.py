import random

from signals.symbols.tokens import holds, tokens


def test_holds_agrees_with_splitting_the_whole_file():
    draw = random.Random(7)
    answers = set()
    for _ in range(3000):
        data = b"".join(draw.choices([b"a", b"ab", b"b", b"_", b" ", b".", b"\n", "é".encode()], k=8))
        word = draw.choice([b"a", b"aa", b"ab", b"aba", b"a_b"])
        answers.add(answer := holds(data, word))
        assert answer == (word in tokens(data)), (data, word)
    assert answers == {True, False}


def test_a_binary_file_holds_no_word():
    assert not holds(b"\0 total ", b"total")
