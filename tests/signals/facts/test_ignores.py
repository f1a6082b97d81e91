from signals.facts.ignores import Ignores
from signals.git.snapshot import head


def test_valid_patterns_count_beside_invalid_ones(world):
    repo = world.repo({"README": "A shop.\n"})
    repo.commit({".gitignore": "[z-a]\n!\nstray\\\n[Bb]uild-*/\n\\#draft\n"})
    ignored = Ignores(head(repo.root))

    assert "Build-x86/app" in ignored
    assert "#draft" in ignored
    assert "src/app.py" not in ignored
