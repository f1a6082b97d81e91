"""The command lines in a claim."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from signals.anchors.mention import Mention
from signals.anchors.parts import ClaimParts, CodeSpan
from signals.symbols.files import PROSE_EXTENSIONS, extension
from signals.text.english import word_set

_TOKEN = re.compile(r"""&&|\|\||[;|]|(?:"[^"]{0,400}"|'[^']{0,400}'|[^\s;|])++""")
_NAME = re.compile(r"[A-Za-z@][\w:./@-]{0,80}(?<![:.])")
_SETTING = re.compile(r"\w{1,80}=.*|\$|sudo|time|env|\\")
_LAUNCHERS = {"python", "python3", "node", "bash", "sh", "tsx", "ts-node", "bun", "ruby", "go"}
_WRAPPERS = {"uv run", "poetry run", "pipenv run", "bundle exec", "pnpm exec", "npx", "bunx", "uvx"}
_TAKES_VALUE = word_set(
    """-C -f -F -j -w --cwd --dir --directory --extra --filter --group --prefix --project --with --workspace
    --python --package"""
)
_OWN_COMMANDS = word_set(
    """add audit bin cache ci config create dedupe deploy dlx doctor env exec fetch global i import info
    init install link list login ls outdated pack patch prune publish rebuild remove rm run set setup
    store uninstall unlink up update upgrade version view why workspace workspaces approve-builds"""
)
# The words that lead to a task's name; the runner that lists it; whether the name can be nothing else.
_RUNNERS = {
    "npm run": ("npm", True),
    "npm run-script": ("npm", True),
    "pnpm run": ("npm", True),
    "yarn run": ("npm", False),
    "bun run": ("npm", False),
    "pnpm": ("npm", False),
    "yarn": ("npm", False),
    "make": ("make", True),
    "just": ("just", True),
    "task": ("task", True),
    "poe": ("poe", True),
    "deno task": ("deno", True),
    "mise run": ("mise", False),
    "pdm run": ("pdm", False),
    "composer run": ("composer", False),
    "composer": ("composer", False),
    "rake": ("rake", False),
    "rails": ("rake", False),
}
_NAMED_BY_OPTION = {
    "cargo": {"-p": "crate", "--package": "crate", "--features": "feature", "--bin": "program"},
    "pnpm": {"--filter": "workspace", "-F": "workspace"},
    "yarn": {"workspace": "workspace"},
}
_BUILD_FILES = {
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "mvn": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts"),
    "make": ("Makefile", "CMakeLists.txt"),
    "poetry": ("pyproject.toml",),
    "mix": ("mix.exs",),
    "composer": ("composer.json",),
}


class Command(Struct, frozen=True):
    words: tuple[Mention, ...]  # the program first, after any wrapper such as `uv run`

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0].value)


class Task(Struct, frozen=True):
    mention: Mention
    runner: str
    is_certain: bool  # False where the word may as well be an installed program or a built-in command
    is_elsewhere: bool = False  # an option sends the runner to another folder or package

    @property
    def name(self) -> str:
        """As the build file lists it."""
        value = self.mention.value
        if self.runner == "program":
            return posixpath.basename(value)
        if self.runner == "just":
            return value.partition("::")[0]
        return value.rpartition(":")[2] if self.runner == "rake" else value


def commands_in(claim_parts: ClaimParts) -> Iterator[Command]:
    for code_span in claim_parts.code:
        if code_span.form in ("span", "argument"):
            for words in _split(code_span):
                if words := _unwrapped(words):
                    yield Command(tuple(words))


def tasks_in(command: Command) -> Iterator[Task]:
    words = command.words
    for option, value in pairwise(words):
        named = _NAMED_BY_OPTION.get(command.program, {}).get(option.value)
        if named and _NAME.fullmatch(value.value):
            yield Task(value, named, False)
    rest = _operands(words[1:])
    is_elsewhere = any(
        re.match(r"-[CfFwr]$|--(?!silent)\w", word.value) for word in words[1 : len(words) - len(rest)]
    )
    lead = f"{command.program} {rest[0].value}" if rest else ""
    if lead in ("npm test", "npm start"):
        yield Task(rest[0], "npm", lead == "npm test", is_elsewhere)
    elif known := _RUNNERS.get(lead) or _RUNNERS.get(command.program):
        rest = _operands(rest[1:]) if lead in _RUNNERS else rest
        name = rest[0].value if rest else ""
        runner, is_certain = known
        is_built_in = lead not in _RUNNERS and runner == "npm" and name in _OWN_COMMANDS
        if _NAME.fullmatch(name) and "/" not in name and not is_built_in:
            yield Task(rest[0], runner, is_certain or (runner == "npm" and ":" in name), is_elsewhere)


def needs_build_file(command: Command) -> tuple[str, ...]:
    """The files of which a project has one, if this command is meant for it."""
    return _BUILD_FILES.get(command.program, ()) if len(command.words) > 1 else ()


def is_run(command: Command, script: Mention) -> bool:
    """Whether the command starts that script, directly or through an interpreter."""
    starts = [word.start for word in command.words[:3]]
    if script.start not in starts or extension(script.value) in PROSE_EXTENSIONS:
        return False
    at = starts.index(script.start)
    return at == 0 or (command.program in _LAUNCHERS and (at == 1 or command.words[1].value == "run"))


def _split(code_span: CodeSpan) -> Iterator[list[Mention]]:
    words: list[Mention] = []
    for token in _TOKEN.finditer(code_span.text):
        if token[0].startswith("#"):
            break
        if token[0] in ("&&", "||", ";", "|"):
            yield words
            words = []
        elif words or not _SETTING.fullmatch(token[0]):
            start = code_span.start + token.start()
            words.append(Mention("command", token[0], start, start + len(token[0]), code_span.form))
    yield words


def _unwrapped(words: list[Mention]) -> list[Mention]:
    for length in (2, 1):
        if " ".join(word.value for word in words[:length]) in _WRAPPERS:
            return list(_operands(tuple(words[length:])))
    return words


def _operands(words: tuple[Mention, ...]) -> tuple[Mention, ...]:
    """The words from the first one that is neither an option nor an option's value."""
    at = 0
    while at < len(words) and (words[at].value.startswith("-") or "=" in words[at].value):
        at += 2 if words[at].value in _TAKES_VALUE else 1
    return words[at:]
