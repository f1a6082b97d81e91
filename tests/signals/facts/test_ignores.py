import random

from pathspec import GitIgnoreSpec

from signals.facts.ignores import Ignores
from signals.git.snapshot import head


def test_valid_patterns_count_beside_invalid_ones(world):
    repo = world.repo({"README": "A shop.\n"})
    repo.commit({".gitignore": "[z-a]\n!\nstray\\\n[Bb]uild-*/\n\\#draft\n"})
    ignored = Ignores(head(repo.root))

    assert "Build-x86/app" in ignored
    assert "#draft" in ignored
    assert "src/app.py" not in ignored


def test_leaving_out_patterns_that_cannot_match_changes_no_answer(world):
    chance = random.Random(1)
    pieces = ["ab", "cd", "e f", "_", "/", "/", "*", "**/", "?", "[a-c]", "[!a]", "\\ ", ".o"]
    names = ["ab", "cd", "abcd", "e f", "b.o", "cd.o", "ab "]
    files = {
        f"d{number}": [
            chance.choice(["", "", "!"]) + "".join(chance.choices(pieces, k=chance.randint(1, 3)))
            for _ in range(6)
        ]
        for number in range(40)
    }
    repo = world.repo({f"{folder}/.gitignore": "\n".join(lines) for folder, lines in files.items()})
    repo.git("add", "--force", ".")  # some of them ignore themselves
    repo.git("commit", "-m", "Ignore")
    ignored, answers = Ignores(head(repo.root)), set()

    for folder, lines in files.items():
        whole = GitIgnoreSpec.from_lines(lines, backend="simple")
        for _ in range(30):
            path = "/".join(chance.choices(names, k=chance.randint(1, 3)))
            expected = any(whole.match_file(path + ending) for ending in ("", "/", "/_"))
            assert (f"{folder}/{path}" in ignored) == expected, (lines, path)
            answers.add(expected)
    assert answers == {True, False}
