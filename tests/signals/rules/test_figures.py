import json

import pytest

from tests.support.assessing import alarms, note, verdicts


@pytest.mark.parametrize(
    ("said", "fixed"),
    [
        ("`MAX_LINES = 40_000`", "`MAX_LINES = 60_000`"),
        ("`MAX_LINES` (default: 40000)", "`MAX_LINES` (default: 60_000)"),
        ("`MAX_LINES` stops it at 40 thousand.", None),
    ],
)
def test_a_changed_constant_is_stale_with_its_new_value(world, db, said, fixed):
    repo = world.repo({"limits.py": "MAX_LINES = 40_000\n", "CLAUDE.md": said})
    assert verdicts(repo.root, db) == []
    commit = repo.commit({"limits.py": "MAX_LINES = 60_000\n"})

    [signal] = [signal for signal in alarms(repo.root, db) if signal.level == "stale"]
    assert (signal.rule, signal.broke_in, signal.fix) == ("value-changed", commit, fixed)


def test_a_value_that_was_never_right_is_stale_but_settings_units_and_dates_are_not(world, db):
    notes = note("`RETRIES` is 5.", "Try `RETRIES=9` once.", "`WAIT_MS` is 30 s.", "`START_AT` (2025-01-02).")
    repo = world.repo(
        {"limits.py": "RETRIES = 3\nWAIT_MS = 30000\nSTART_AT = 1735776000\n", "CLAUDE.md": notes}
    )

    assert verdicts(repo.root, db) == [("value-changed", "stale", "RETRIES")]


def test_a_port_and_a_key_that_left_the_code_are_stale_but_a_rejoined_route_is_suspect(world, db):
    notes = note("Open localhost:8042.", "Send `x-shop-key`.", "Call `/api/carts`.", "Not `x-other-key`.")
    code = 'listen({ port: 8042 });\nheader("x-shop-key");\nget("/api/carts");\n'
    repo = world.repo({"server.ts": code, "CLAUDE.md": notes})
    repo.commit({"server.ts": 'listen({ port: 9000 });\nmount("/api");\nget("/carts");\n'})

    assert verdicts(repo.root, db) == [
        ("literal-removed", "stale", "8042"),
        ("literal-removed", "stale", "x-shop-key"),
        ("literal-removed", "suspect", "/api/carts"),
    ]


def test_sample_data_is_no_authority_for_a_literal(world, db):
    repo = world.repo(
        {"log.json": '{"cwd": "/home/shop-cli/"}', "a.ts": "", "CLAUDE.md": "This is `shop-cli`."}
    )
    repo.commit({"log.json": None})

    assert verdicts(repo.root, db) == []


def test_a_count_is_stale_only_if_it_was_right_and_is_off_by_over_a_fifth(world, db):
    notes = note("`jobs/` has 5 workers.", "`jobs/` serves 9 regions.")
    repo = world.repo({f"jobs/{name}.py": "" for name in "abcde"} | {"CLAUDE.md": notes})
    repo.commit({"jobs/f.py": ""})
    assert verdicts(repo.root, db) == []

    repo.commit({"jobs/g.py": ""})

    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.fix) == ("count-changed", "stale", "`jobs/` has 7 workers.")


def package(**dependencies):
    return json.dumps({"engines": {"node": ">=20"}, "dependencies": dependencies}, indent=1)


def test_a_version_that_the_manifest_rules_out_is_stale(world, db):
    notes = note("React 18", "React 17+", "Node 16+", "Vite 5.1.0", "Step 3 is last")
    repo = world.repo({"package.json": package(react="^18.2.0", vite="5.1.0"), "CLAUDE.md": notes})
    commit = repo.commit({"package.json": package(react="^19.0.0", vite="5.2.4")})

    found = [(signal.level, signal.fix, signal.broke_in) for signal in alarms(repo.root, db)]
    assert found == [
        ("stale", "React 19", commit),
        ("stale", "Node 20+", None),
        ("suspect", "Vite 5.2.4", commit),
    ]


def test_a_dropped_dependency_is_stale_unless_it_is_still_imported_or_is_just_a_word(world, db):
    notes = note("Terminals use node-pty.", "Colours come from `chalk`.", "Then open the page.")
    files = {"package.json": package(**{"node-pty": "1", "chalk": "5", "open": "9"}), "CLAUDE.md": notes}
    repo = world.repo(files | {"ui.ts": 'import chalk from "chalk";\n'})
    commit = repo.commit({"package.json": package()})

    found = [(s.rule, s.level, s.subject, s.broke_in) for s in alarms(repo.root, db)]
    assert found == [("dependency-removed", "stale", "node-pty", commit)]


def test_a_package_manager_goes_with_its_lock_file(world, db):
    repo = world.repo({"poetry.lock": "", "CLAUDE.md": note("Run `poetry install`.")})
    repo.commit({"poetry.lock": None, "uv.lock": "version = 1\n"})

    assert verdicts(repo.root, db) == [("dependency-removed", "stale", "poetry")]


def test_a_version_named_for_contrast_is_left_alone(world, db):
    text = "# Ours\n- We are on React 18.\n- Skip React 19 advice.\n"
    repo = world.repo({"package.json": package(react="^18.3.1"), "CLAUDE.md": text, "AGENTS.md": "React 17"})

    assert verdicts(repo.root, db) == [("version-mismatch", "stale", "React 17")]


def test_a_long_sentence_without_spaces_is_as_doubtful_as_one_with(world, db):
    text = note("凡是需要 React 19 才能使用的写法都应当先改写成等价的形式再采用")
    repo = world.repo({"package.json": package(react="^18.3.1"), "CLAUDE.md": text})

    assert verdicts(repo.root, db) == [("version-mismatch", "suspect", "React 19")]


@pytest.mark.parametrize(
    ("before", "after", "said", "expected"),
    [
        ({"a.jsx": '<a data-test="x" />'}, {"a.jsx": "<a />"}, "Prefer `data-test`.", []),
        ({"a.js": 'emit("data-test")'}, {"a.js": "emit()"}, "Prefer `data-test`.", ["stale"]),
        ({"a.py": "max_size = 30\n"}, {"a.py": "max_size = 50\n"}, "Call `cut(max_size=30)`.", []),
        (
            {".ruby-version": "3.3.0\n", ".rubocop.yml": "Target: 3.3\n"},
            {".ruby-version": "4.0.0\n"},
            "`.rubocop.yml` targets Ruby 3.3.",
            [],
        ),
        ({"go.mod": "module a\ngo 1.26\n"}, {"a.go": ""}, "Prefer contexts (Go 1.21+).", []),
        ({"go.mod": "module a\ngo 1.26\n"}, {"a.go": ""}, "`any`: Go 1.18+\n- `min`: Go 1.21+", []),
        ({"go.mod": "module a\ngo 1.26\n"}, {"a.go": ""}, "Go 1.21+, says `CLAUDE.md`", ["stale"]),
        ({"go.mod": "module a\ngo 1.26\n"}, {"a.go": ""}, "Needs Go 1.21+", ["stale"]),
        ({"a.py": 'WEST_SIDE = "west_side"\n'}, {"b.py": ""}, "`WEST_SIDE`: `left/far`", []),
        ({"requirements.txt": "celery\n"}, {"requirements.txt": ""}, "Then mock Celery.", ["suspect"]),
        ({"requirements.txt": "celery\n"}, {"requirements.txt": ""}, "Run `celery worker`.", ["stale"]),
        ({".ruby-version": "3.3.0\n"}, {".ruby-version": "4.0.0\n"}, "We target Ruby 3.3.", ["stale"]),
        (
            {"requirements.txt": "ollama\n", "a.py": 'NAME = "Ollama"\n'},
            {"requirements.txt": "litellm\n"},
            "It talks to Ollama.",
            ["suspect"],
        ),
    ],
)
def test_words_that_may_mean_something_else_are_not_stale(world, db, before, after, said, expected):
    repo = world.repo(before | {"CLAUDE.md": note(said)})
    repo.commit(after)

    assert [signal.level for signal in alarms(repo.root, db)] == expected


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"devDependencies": {"vite": "^7"}, "peerDependencies": {"vite": "^5 || ^7"}}'},
        {
            "a/package.json": '{"dependencies": {"vite": "7"}}',
            "package.json": '{"dependencies": {"vite": "catalog:"}}',
        },
        {"build.gradle": 'api "io.vite:vite:7.0.1"\napi "io.vite:vite-next:$viteVersion"\n'},
    ],
)
def test_a_version_holds_if_another_declaration_allows_it_or_may(world, db, files):
    repo = world.repo(files | {"CLAUDE.md": note("Vite 5")})
    assert verdicts(repo.root, db) == []

    repo.commit(dict.fromkeys(files) | {"package.json": '{"dependencies": {"vite": "^7"}}'})
    assert [found[:2] for found in verdicts(repo.root, db)] == [("version-mismatch", "stale")]


def test_a_constant_that_spells_its_own_name_has_no_value_to_compare(world, db):
    code = "export enum Name {\n  THEMES_ENABLED = 'THEMES_ENABLED',\n}\n"
    repo = world.repo({"names.ts": code, "CLAUDE.md": note("`THEMES_ENABLED` is `true`.")})
    assert verdicts(repo.root, db) == []


def test_a_flag_that_the_code_stopped_passing_may_be_another_program_s(world, db):
    repo = world.repo(
        {"ci.sh": "bun install --frozen-lockfile\n", "CLAUDE.md": note("`--frozen-lockfile` fails.")}
    )
    repo.commit({"ci.sh": "bun install\n"})
    assert verdicts(repo.root, db) == [("literal-removed", "suspect", "--frozen-lockfile")]


@pytest.mark.parametrize("peer", ["*", "^{}.0.0"])
def test_a_peer_range_hides_neither_a_new_version_nor_its_commit(world, db, peer):
    def manifest(major):
        ranges = {
            "devDependencies": {"react": f"^{major}.1.0"},
            "peerDependencies": {"react": peer.format(major)},
        }
        return json.dumps(ranges, indent=1)

    repo = world.repo({"package.json": manifest(17), "CLAUDE.md": note("React 17")})
    repo.commit({"package.json": manifest(19)})
    [signal] = alarms(repo.root, db)
    assert signal.message.startswith("package.json asks for React ^19.1.0, not 17. It changed in ")
