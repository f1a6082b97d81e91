import pytest

from signals.manifests.dependencies import dependencies
from signals.manifests.tasks import tasks


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "package.json",
            '{"devDependencies": {"vite": "^5"}, "packageManager": "pnpm@9+x"}',
            {"vite": "^5", "pnpm": "9"},
        ),
        (
            "pyproject.toml",
            '[project]\nrequires-python = ">=3.11"\ndependencies = ["My_Lib[x]>=2; a"]',
            {"python": ">=3.11", "my-lib": ">=2"},
        ),
        ("requirements-dev.txt", "-r base.txt\n# no\npytest==8.1\n", {"pytest": "==8.1"}),
        ("Cargo.toml", '[dependencies]\nserde = { version = "1" }', {"serde": "1"}),
        (
            "go.mod",
            "go 1.22\nrequire (\n\ta.io/b v1.2.0\n\ta.io/c v1.0.0 // indirect\n)",
            {"go": "1.22", "a.io/b": "1.2.0"},
        ),
        ("Gemfile", 'gem "rails", "~> 7.1"', {"rails": "~> 7.1"}),
        ("a.csproj", '<PackageReference Include="Polly" Version="8.0" />', {"polly": "8.0"}),
        ("build.gradle.kts", 'implementation("com.x:okhttp:4.1")', {"okhttp": "4.1"}),
        (".tool-versions", "nodejs 20.1\n", {"node": "20.1"}),
    ],
)
def test_names_and_versions_are_read(path, text, expected):
    assert dependencies(path, text) == expected


@pytest.mark.parametrize("text", ["{", "[]", '{"dependencies": [1]}', "[" * 5000])
def test_a_malformed_manifest_declares_nothing_and_rules_nothing_out(text):
    for path in ("package.json", "pyproject.toml", "Cargo.toml"):
        assert dependencies(path, text) == {}
    assert not any(listed.is_complete for listed in tasks("Taskfile.yml", text))
