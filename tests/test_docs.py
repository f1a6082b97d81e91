"""The manual says what the product does."""

import re
import shlex
from pathlib import Path

import pytest

from observerd.auditing.checks.registry import rule_summaries
from observerd.base import config, config_edits
from tests.support.shop import SHOP

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("golden_set/*.md")])
MANUAL = "\n".join(page.read_text() for page in PAGES)
# These wait for ever, ask questions, or reach outside the throw-away home.
NOT_RUN = re.compile(r"observerd ((setup|fix)$|run(?!.*--once)|review --web|service (un)?install)")
SOURCE_FOLDERS = "observerd|adjudicator|signals|store|tools|tests|golden_set|docs"
# A path with a <placeholder> is matched up to its folder.
SOURCE_PATH = re.compile(rf"(?<![\w/.~-])(?:{SOURCE_FOLDERS})/[\w/.-]*")
SOURCE_MODULE = re.compile(r"(?:-m |`)((?:tools|tests)(?:\.\w+)+)")


def shown_commands(page):
    for block in re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            if line.removeprefix("$ ").startswith("observerd "):
                words = shlex.split(line.removeprefix("$ "), comments=True)
                yield words[: next((at for at, word in enumerate(words) if word in ("|", ">")), None)]


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(shown_commands(page))], ids=lambda page: page.name
)
def test_the_commands_that_a_page_shows_run(world, model, page):
    """An example may name a file that only its reader has. Then it must say so, and not be misspelt."""
    model.respond = lambda request: {}
    repo = world.repo(SHOP)
    repo.rename("src/cart.py", "src/basket.py")
    for words in shown_commands(page):
        extra = ["--help"] if NOT_RUN.match(" ".join(words)) else []
        done = repo.run(*words[1:], *extra, code=None)
        assert done.returncode in (0, 1) or "\nhint: " in done.stderr, (words, done.stderr)
        if page.name in ("README.md", "commands.md", "configuration.md"):
            assert done.returncode in (0, 1), (words, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                file,
                anchor,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_path_exists(page):
    text = page.read_text()
    paths = [path.rstrip(".") for path in SOURCE_PATH.findall(text)]
    assert [path for path in paths if not (ROOT / path).exists()] == []

    modules = [ROOT / name.replace(".", "/") for name in SOURCE_MODULE.findall(text)]
    assert [path for path in modules if not path.is_dir() and not path.with_suffix(".py").exists()] == []


def test_every_setting_is_listed_with_its_default():
    rows = (ROOT / "docs/configuration.md").read_text().splitlines()
    for key, value in config_edits.flatten(config.Config()).items():
        assert any(f"`{key}`" in row and f"| `{config_edits.spell(value)}` |" in row for row in rows), key


def test_every_rule_is_described():
    assert [name for name in rule_summaries() if f"`{name}`" not in MANUAL] == []
