"""Probes on a real repository."""

import random

import pytest

from adjudicator.judge import probe_outputs
from adjudicator.probes import history, missing, paths, search
from adjudicator.probes.prober import Prober
from signals.claim_set import ClaimSet
from signals.git import snapshot
from signals.git.command import GitError, git
from signals.git.locate import project_of
from store.cache import Cache
from store.verdicts import Probe

CART = "# total is the sum\nimport os\n\nLIMIT = 3\n\n\ndef total(items):\n    return sum(items)\n"
FILES = {
    "CLAUDE.md": "`total` adds up. So does `ghost`.\n",
    "README.md": "Call total() or legacy().\n",
    "package.json": '{"scripts": {\n"total": "node a.js"\n}}\n',
    "src/app.py": "from cart import total\n\nprint(total([1]))\n",
    "src/cart.py": CART,
    "src/[id] page.tsx": "export const page = 1\r\n",
    ".env": "total=hunter\n",
}


@pytest.fixture
def repo(world):
    return world.repo(FILES)


@pytest.fixture
def prober(db, repo):
    """Makes a prober at the repository's HEAD."""

    def make():
        head = snapshot.head(repo.root)
        return Prober(
            ClaimSet(project=project_of(repo.root), repo=head, claims=[], notes={}, cache=Cache(db)), head
        )

    return make


def texts(result):
    return [line.text.strip() for line in result.lines]


def test_grep_puts_definitions_first_and_passes_over_notes_and_secrets(prober):
    result = prober().run(Probe("grep", r"\btotal\b"))
    found = texts(result)
    order = ["def total(items):", "print(total([1]))", "from cart import total", "# total is the sum"]
    assert [line for line in found if line in order] == order
    assert found[-1] == "Call total() or legacy()."
    assert {line.path for line in result.lines}.isdisjoint({".env", "CLAUDE.md"})


def test_grep_names_the_alternatives_that_match_nothing(prober):
    result = prober().run(Probe("grep", r"(?i)limit|ghost|(a|b)zz|[|]q"))
    assert texts(result) == ["LIMIT = 3"]
    assert result.remark == "no match for (?i)ghost|(?i)(a|b)zz|(?i)[|]q"


@pytest.mark.parametrize(
    ("probe", "expected"),
    [
        (Probe("grep", "def total", context=1), ["def total(items):", "return sum(items)"]),
        (Probe("grep", "= 1$", "src/[id] page.tsx"), ["export const page = 1"]),
        (Probe("files", "total", "*.{py,md}"), ["src/app.py", "src/cart.py", "README.md"]),
        (Probe("count", "total", "src/"), ["4 lines in 2 files"]),
        (Probe("read", path="./src/cart.py", start=2, end=4), ["import os", "LIMIT = 3"]),
        (Probe("list", path="src"), ["[id] page.tsx", "app.py", "cart.py"]),
        (Probe("list", path="src/*.py"), ["app.py", "cart.py"]),
        (Probe("list", path="src/[a-b]*.py"), ["app.py"]),
        (Probe("list", path="src/[id]*"), ["[id] page.tsx"]),
        (
            Probe("list", path="src README.md"),
            ["README.md", "src/[id] page.tsx", "src/app.py", "src/cart.py"],
        ),
        (Probe("manifest", "total"), ['"total": "node a.js"']),
        (
            Probe("symbol", "cart.total()", "src/app.py src/cart.py"),
            [
                "def total(items):",
                "return sum(items)",
                "print(total([1]))",
                "from cart import total",
                "# total is the sum",
            ],
        ),
    ],
)
def test_each_tool_measures(prober, probe, expected):
    assert texts(prober().run(probe)) == expected


def test_missing_tells_absent_from_merely_uncommitted(repo, prober):
    repo.commit({".gitignore": "dist/\n"})
    repo.write({"build/out.js": ""})
    result = prober().run(Probe("missing", "LIMIT tot legacy src/cart.py lib/cart.py build/out.js dist/a.js"))
    assert result.remark.split("; ") == [
        "tot: no such word",
        "legacy: only outside the main code, as in README.md",
        "lib/cart.py: no such path, same name: src/cart.py",
    ]
    assert result.unfound["build/out.js"] == result.unfound["dist/a.js"] == missing.UNKNOWN


def test_missing_does_not_call_absent_what_exists_in_another_form(repo, prober):
    repo.commit({"lib/shop/tax/Rates.kt": 'load("rates.toml")\n', "tests/test_a.py": "fake_cart = 1\n"})
    result = prober().run(Probe("missing", "tax/Rates.kt tax/ Rates rates.toml fake_cart Rate ax/Rates.kt"))
    assert result.unfound == {
        "rates.toml": "no file, but the code names it",
        "fake_cart": "only in tests",
        "Rate": "absent",
        "ax/Rates.kt": "absent here (same name: lib/shop/tax/Rates.kt)",
    }


def test_only_paths_and_words_spelt_as_code_are_looked_up_unasked():
    claim = (
        "**Run** `cart.add_item()` (see ./docs/a.md.) in `src/`, and/or https://x.io/a_b.md; fooBar, src/*.py"
    )
    assert missing.names_in([claim]) == ["add_item", "docs/a.md", "src/", "fooBar"]


def test_files_without_a_pattern_lists_them(prober):
    assert "cart.py" in texts(prober().run(Probe("files", path="src")))


def test_probes_read_the_pinned_commit_or_a_past_one_and_never_the_work_tree(repo, prober):
    first = repo.git("rev-parse", "HEAD")
    second = repo.commit({"src/cart.py": CART.replace("= 3", "= 5")}, "Raise the limit")
    pinned = prober()
    repo.commit({"src/cart.py": CART.replace("= 3", "= 7")})
    repo.write({"src/cart.py": "LIMIT = 9"})

    assert texts(pinned.run(Probe("grep", "LIMIT"))) == ["LIMIT = 5"]
    assert texts(pinned.at(first).run(Probe("grep", "LIMIT"))) == ["LIMIT = 3"]
    [line] = texts(pinned.run(Probe("log", "LIMIT = 5")))
    assert line.startswith(second[:9])
    assert line.endswith("Raise the limit [M src/cart.py]")


def test_no_probe_leaves_the_repository_or_reads_a_secret(world, repo, prober):
    outside = world.root / "outside.txt"
    outside.write_text("hunter")
    (repo.root / "link").symlink_to(outside)
    (repo.root / "up").symlink_to(world.root)
    repo.commit({"config/secrets.yml": "hunter", "tls/site.pem": "hunter"})
    measuring = prober()

    for path in (
        "../outside.txt",
        str(outside),
        "link",
        "up/outside.txt",
        ".git/config",
        ".env",
        "tls/site.pem",
    ):
        assert measuring.run(Probe("read", path=path)).failed, path
    for tool in ("grep", "files", "count", "log"):
        assert not measuring.run(Probe(tool, "hunter")).lines, tool


@pytest.mark.parametrize(
    "path",
    [
        ".env.example",
        "src/secrets.py",
        "src/env.ts",
        "keys.go",
        "docs/credentials.md",
        "pkg/secrets/vault.go",
        "secrets/package.json",
    ],
)
def test_code_about_secrets_is_not_a_secret_file(path):
    assert not paths.is_secret(path)


@pytest.mark.parametrize(
    "path",
    [
        "secrets/db_password",
        "deploy/secrets/prod.yaml",
        "terraform.tfstate.backup",
        "prod.tfvars.json",
        "tls/site.key.bak",
        "client_secret_12.apps.json",
        "serviceAccountKey.json",
        ".kube/config",
        ".vault_pass.txt",
    ],
)
def test_the_usual_homes_of_bare_keys_are_secret_files(path):
    assert paths.is_secret(path)


def test_a_glob_that_backtracks_is_refused_or_stopped(prober, monkeypatch):
    assert prober().run(Probe("list", path="*?*?*?*?*?*")).failed
    monkeypatch.setattr(paths, "SECONDS", -1)
    assert prober().run(Probe("list", path="*?*?*?*")).failed


def test_a_key_in_a_source_file_is_redacted_even_where_only_its_middle_matches(repo, prober):
    body = "MIIE" + "aB3dE6gH9" * 6
    begin, end = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
    repo.commit({"src/tls.py": f'KEY = """{begin}\n{body}\n{end}"""\n'})
    [line] = texts(prober().run(Probe("grep", "^MIIE")))
    assert body not in line


@pytest.mark.parametrize(
    "probe",
    [
        Probe("grep", "(a+)+$", "slow.py"),
        Probe("grep", "("),
        Probe("grep", "a\nb"),
        Probe("grep", "a" * 50_000),
        Probe("list", path="*a" * 30),
        Probe("list", path="src/(app|cart).py"),
        Probe("list", path="src/[z-a].py"),
        Probe("read", path="logo.png"),
        Probe("read", path="src/cart.py", start=900),
    ],
)
def test_a_probe_that_cannot_run_fails_rather_than_finding_nothing(repo, prober, probe, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 2)
    repo.commit({"slow.py": "a" * 200 + "!\n", "logo.png": b"\x89PNG\0\0\1"})
    assert prober().run(probe).failed


def test_a_search_that_cannot_read_a_file_fails_rather_than_finding_nothing(repo, prober):
    blob = repo.git("rev-parse", "HEAD:src/cart.py")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert prober().run(Probe("grep", "LIMIT")).failed
    assert not prober().run(Probe("grep", "print", "src/app.py")).failed


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_file_in_another_encoding_is_never_said_to_lack_what_it_has(repo, prober, encoding):
    repo.commit({"setup.ps1": "Retries = 3\r\n".encode(encoding)})
    assert texts(prober().run(Probe("read", path="setup.ps1"))) == ["Retries = 3"]
    result = prober().run(Probe("grep", "Retries", "setup.ps1"))
    assert result.failed or texts(result) == ["Retries = 3"]


def test_a_git_without_pcre_refuses_what_it_would_misread(prober, monkeypatch):
    def without_pcre(folder, command, *args, **options):
        if "-P" in args:
            raise GitError("cannot use Perl-compatible regexes when not compiled with USE_LIBPCRE")
        return git(folder, command, *args, **options)

    monkeypatch.setattr(search, "git", without_pcre)
    assert texts(prober().run(Probe("grep", "LIMIT = [0-9]+"))) == ["LIMIT = 3"]
    assert prober().run(Probe("grep", r"LIMIT = \d")).failed


@pytest.mark.parametrize(
    ("probe", "harmless", "telling"),
    [
        (Probe("grep", "LIMIT"), "\n\n" + CART, CART.replace("3", "4")),
        (Probe("grep", "retry"), CART + "x = 1\n", CART + "retry = 1\n"),
        (
            Probe("read", path="src/cart.py", start=4, end=8),
            "import re\n" * 9 + CART,
            CART.replace("sum(", "max("),
        ),
        (Probe("read", path="src/cart.py", start=1, end=50), "\n" + CART, CART + "LIMIT = 4\n"),
        (Probe("missing", "LIMIT"), CART + "print(LIMIT)\n", CART.replace("LIMIT", "CAP")),
        (Probe("list", path="src"), "", None),
    ],
)
def test_a_result_changes_with_its_substance_and_not_with_its_line_numbers(
    repo, prober, probe, harmless, telling
):
    before = prober()
    kept = before.keep(probe, len(before.run(probe).lines))

    repo.commit({"src/cart.py": harmless})
    assert prober().unchanged(kept, before.repo.commit) is True
    repo.commit({"src/cart.py": telling})
    assert prober().unchanged(kept, before.repo.commit) is False


def test_results_never_overrun_their_room_and_say_when_they_are_cut(repo, prober):
    repo.commit({"big.py": "".join(f"value_{n} = {n}\n" for n in range(500))})
    measuring, rng = prober(), random.Random(2)
    choices = [Probe("read", path="big.py"), Probe("grep", "value"), Probe("grep", "LIMIT"), Probe("list")]
    for _ in range(40):
        asked, room = rng.choices(choices, k=rng.randint(1, 12)), rng.randint(0, 4_000)
        fitted = probe_outputs.fit([(probe, measuring.run(probe)) for probe in asked], 1, room)
        assert len("\n".join(map(str, fitted))) <= room
        assert all("CUT" in str(each) for each in fitted if each.probe in choices[:2])


def test_a_range_of_lines_is_followed_through_any_edits(world):
    rng = random.Random(3)
    before = [f"line {n}\n" for n in range(1, 41)]
    repo = world.repo({"a.txt": "".join(before)})
    since = snapshot.head(repo.root).commit
    for attempt in range(12):
        after = list(before)
        for edit in range(4):
            at = rng.randrange(len(after))
            after[at : at + rng.randrange(4)] = [
                f"new {attempt} {edit} {n}\n" for n in range(rng.randrange(4))
            ]
        repo.commit({"a.txt": "".join(after)})

        moved = history.follow(snapshot.head(repo.root), Probe("read", path="a.txt", start=15, end=25), since)

        shown = after[moved.start - 1 : moved.end]
        assert [line for line in shown if line in before] == [line for line in before[14:25] if line in after]
