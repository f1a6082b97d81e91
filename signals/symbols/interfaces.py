"""The sub-commands and flags that a source file declares, in the common command-line libraries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from signals.symbols.comments import live_code

# A file that parses a command line holds one of these words.
MARKERS = (
    *("typer", "click", "argparse", "add_argument", "add_parser", "argv", "cobra", "urfave", "flag", "Args"),
    *("clap", "Subcommand", "commander", "yargs", "parseArgs", "OptionParser", "Thor", "getopts", "esac"),
)

_NAME = r"[\w:-]{1,60}"
_DECORATED = re.compile(
    r"@(\w{1,60})\.(?:command|group)\(([^)]{0,300})\)(?:(?!\bdef ).){0,2000}\bdef (\w{1,60})", re.DOTALL
)
_MOUNTED = re.compile(rf"(\w{{1,60}})\.add_(?:typer|command)\([^()]{{0,100}}?[\"']({_NAME})[\"']")
_SUBCOMMAND = re.compile(
    rf"(?:add_parser\(|[.\s]command\(|Command(?:::new)?\(|\bUse:|\bName:|\bcommand:|\bcase|\bdesc|===?)"
    rf"\s{{0,40}}[\"'`]({_NAME})|^[ \t]{{1,20}}(?:[\w-]{{1,30}}\|){{0,4}}({_NAME})\)",
    re.MULTILINE,
)
_FLAG = re.compile(
    r"[\"'`|\s]--([a-z][\w-]{1,60})"
    r"|(?:[fF]lags?(?:\(\))?|\bfs)\.\w{1,30}\((?:&[\w.]{1,60}, )?\"([\w-]{2,60})\""
    r"|\b(\w{1,60})\s{0,4}:[^\n]{0,80}typer\.Option|Flag\{\s{0,40}Name:\s{0,40}\"([\w-]{2,60})\""
    r"|#\[(?:arg|clap)\([^\]]{0,300}\]\s{0,40}(?:pub )?(\w{1,60}):"
)
_VARIANTS = re.compile(r"Subcommand[^{]{0,300}\benum \w{1,60} \{(.{0,20000}?)\n\}", re.DOTALL)
_ROOTS = {"", "app", "cli", "main", "root", "click", "typer", "self", "group", "parser"}


@dataclass(frozen=True, slots=True)
class Declared:
    name: str  # with hyphens; a flag starts with two
    group: str = ""  # the command that it belongs to, where the code shows that


def declared(path: str, source: str) -> frozenset[Declared]:
    code = live_code(path, source, keep_strings=True)
    flags = ("--" + "".join(groups) for groups in _FLAG.findall(code))
    plain = ("".join(groups) for groups in _SUBCOMMAND.findall(code) if not path.endswith(".py"))
    parsers = re.findall(rf"add_parser\(\s{{0,40}}[\"']({_NAME})", code)
    variants = (name for body in _VARIANTS.findall(code) for name in re.findall(r"\n {4}([A-Z]\w*)", body))
    found = {Declared(_hyphenated(name)) for name in (*flags, *plain, *parsers, *variants)}
    return frozenset(found.union(_grouped(code)))


def _grouped(code: str) -> Iterator[Declared]:
    for receiver, arguments, function in _DECORATED.findall(code):
        given = re.search(rf"(?:^\s*|name=)[\"']({_NAME})[\"']", arguments)
        yield Declared(_hyphenated(given[1] if given else function), _group(receiver))
    for receiver, name in _MOUNTED.findall(code):
        yield Declared(_hyphenated(name), _group(receiver))


def _group(receiver: str) -> str:
    name = re.sub(r"_(?:app|cli|group|cmd|commands?)$", "", receiver)
    return "" if name in _ROOTS else _hyphenated(name)


def _hyphenated(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", "-", name).lower()
