import pytest

from observerd.base.config import Config
from observerd.observer.ingest import ingest
from store import findings
from tests.support.transcripts import Claude

EDIT = object()
NO_SCRIPT = ("./check_tests.sh", "bash: ./check_tests.sh: No such file or directory", 127)
NO_PYTEST = ("pytest -q", "bash: pytest: command not found", 127)
RED = ("pytest", "2 failed", 1)


def found(world, db, *calls):
    for _ in range(2):
        chat = Claude(world, "/shop").prompt("Go.")
        for call in calls:
            chat.edit("/shop/a.py") if call is EDIT else chat.run(
                *([call] if isinstance(call, str) else call)
            )
        chat.answer()
    ingest(db, Config())
    return [finding.text for finding in findings.latest(db, None)]


@pytest.mark.parametrize(
    ("calls", "text"),
    [
        (
            [NO_PYTEST, "ls", "uv run pytest -q 2>&1 | tail"],
            "Run `uv run pytest -q`, not `pytest -q`, which fails (not found).",
        ),
        (
            [NO_SCRIPT, EDIT, "make test"],
            "Run `make test`, not `./check_tests.sh`, which fails (no such file).",
        ),
        (
            [NO_PYTEST, ". venv/bin/activate && pytest -q"],
            "Run `. venv/bin/activate && pytest -q`, not `pytest -q`, which fails (not found).",
        ),
        ([RED, "TZ=UTC pytest"], "Run `TZ=UTC pytest`, not `pytest`, which fails."),
        (
            [("npm test", 'npm error Missing script: "test"', 1), "npm run test:unit"],
            "Run `npm run test:unit`, not `npm test`, which fails (no such script).",
        ),
        (
            [("python gen.py | tail", "sh: python: command not found"), "python3 gen.py"],
            "Run `python3`, not `python`, which fails (not found).",
        ),
        (
            [("node web/pack.js", "Cannot find module 'x'", 1), "cd /shop/web && node pack.js"],
            "Run `cd web && node pack.js`, not `node web/pack.js`, which fails (unresolved import).",
        ),
        (
            [("cargo test", "error: could not find `Cargo.toml` in `/shop`", 101), "cd core && cargo test"],
            "Run `cd core && cargo test`, not `cargo test`, which fails (no project there).",
        ),
        (
            [("npm i", "npm error code ERESOLVE", 1), "npm i --legacy-peer-deps"],
            "Run `npm i --legacy-peer-deps`, not `npm i`, which fails (conflicting dependencies).",
        ),
        (
            [("docker-compose up", "docker-compose: command not found", 127), "docker compose up"],
            "Run `docker compose up`, not `docker-compose up`, which fails (not found).",
        ),
        (
            [("pytest -n 4", "error: unrecognized arguments: -n", 4), "pytest"],
            "Run `pytest`, not `pytest -n 4`, which fails (unknown command or option).",
        ),
    ],
)
def test_the_variant_that_worked_is_kept(world, db, calls, text):
    assert found(world, db, *calls) == [text]


@pytest.mark.parametrize(
    "calls",
    [
        [RED, EDIT, "pytest"],
        [RED, EDIT, "TZ=UTC pytest"],
        [RED, "pytest tests/test_a.py"],
        [NO_PYTEST, "pip install pytest", "pytest -q"],
        [NO_PYTEST, "python -m pytest -q", "pytest -q"],
        [NO_PYTEST, "make docs"],
        [NO_PYTEST, "yamlview ci/tests.yml"],
        [("make docs", "not trusted", 1), "direnv allow && make docs"],
        [NO_PYTEST, ("uv run pytest -q", "Wall time: 10 seconds\nProcess running with session ID 7")],
        [("pytest", "No module named yaml", 2), "pytest tests/test_a.py"],
        [NO_PYTEST, "uv run pytest --version"],
        [NO_PYTEST, ("uv run pytest -q | tail", "sh: uv: command not found")],
        [NO_PYTEST, "cd /elsewhere && uv run pytest -q"],
        [("pytets", "pytets: command not found", 127), "pytest"],
        [("pytest a_test.py", "ERROR: file or directory not found: a_test.py", 4), "pytest b_test.py"],
        [("ls tests", "ls: tests: No such file or directory", 2), "ls src/tests"],
        [("git commit", "hook failed", 1), "SKIP=1 git commit"],
        [("make test", "denied", 1), "sudo make test"],
        [("npm test", "Missing script: test", 1), "npm run"],
        [("cd api && go test", "(eval):cd:1: no such file or directory: api", 1), "make test"],
        [("lint --all --fast --out=x", "unknown flag: --out", 1), "lint"],
    ],
)
def test_a_fix_a_slip_or_a_dodge_is_not(world, db, calls):
    assert found(world, db, *calls) == []


def test_a_shell_that_had_strayed_into_a_folder_teaches_nothing(world, db):
    for _ in range(2):
        chat = Claude(world, world.root).prompt("Go.")
        chat.cwd = str(world.root / "docs")
        chat.run("ruff check src/a.py", "src/a.py: No such file or directory", 1)
        chat.run(f"ruff check {world.root}/src/a.py").answer()
    assert ingest(db, Config()).findings == 0


def wrapped(arguments):
    return f"wrap bun {arguments}", "error: unrecognized subcommand 'bun'", 2


def test_a_failure_is_reported_once_it_recurs_with_its_count_and_what_worked_most(world, db):
    chat = Claude(world, "/shop").turn("Test.", wrapped("test src/"), "bun test src/")
    assert ingest(db, Config()).findings == 0

    chat.turn("Test.", wrapped("run test"), "bun run test").turn("Build.", wrapped("run build"))
    Claude(world, "/shop").turn("Test.", wrapped("run test"), wrapped("run test"), "bun run test")
    ingest(db, Config())
    [finding] = findings.latest(db, None, superseded=True)
    assert finding.text.startswith("Run `bun run test`, not `wrap bun run test`")
    assert findings.tally(db, finding.id) == findings.Tally(4, 2, 5, 0)

    findings.supersede(db, finding.id, "mended")
    chat.turn("Lint.", wrapped("run lint"), "bun run lint").turn("Lint.", wrapped("run lint"), "bun run lint")
    ingest(db, Config())
    assert findings.latest(db, None) == []


def test_two_faults_of_one_program_are_two_lessons(world, db):
    chat = Claude(world, "/shop")
    for script in ("test", "lint") * 2:
        chat.turn("Go.", (f"npm run {script}", f'Missing script: "{script}"', 1), f"npm run {script}:all")
    assert ingest(db, Config()).findings == 2


def test_a_missing_program_is_another_lesson_than_its_wrong_option(world, db):
    chat = Claude(world, "/shop")
    for _ in range(2):
        chat.turn("Go.", ("pytest -n 4", "error: unrecognized arguments: -n", 4), "pytest")
    for _ in range(2):
        chat.turn("Go.", NO_PYTEST, "uv run pytest -q")
    assert ingest(db, Config()).findings == 2
