"""The sub-commands and flags that a source file declares, in the common command-line libraries."""

import re
from collections.abc import Iterator

from msgspec import Struct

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
# Each alternative starts with a plain character, which lets `re` skip to the next such one.
_SUBCOMMAND = re.compile(
    r"(?:add_parser\(|command\((?<=[.\s]command\()|Command(?:::new)?\(|===?"
    r"|Use:(?<!\wUse:)|Name:(?<!\wName:)|command:(?<!\wcommand:)|case(?<!\wcase)|desc(?<!\wdesc))"
    rf"\s{{0,40}}[\"'`]({_NAME})"
)
_SHELL_CASE = re.compile(rf"\n[ \t]{{1,20}}+(?:[\w-]{{1,30}}+\|){{0,4}}({_NAME})\)")
_FLAGS = {  # by a word without which the pattern cannot match
    "--": re.compile(r"--(?<=[\"'`|\s]--)([a-z][\w-]{1,60})"),
    "lag": re.compile(r"(?:lags?(?:\(\))?|fs)\.\w{1,30}\((?:&[\w.]{1,60}, )?\"([\w-]{2,60})\""),
    "typer.Option": re.compile(r"(?m)^ {1,12}(\w{1,60}) ?:[^\n]{0,80}typer\.Option"),
    "Flag{": re.compile(r"Flag\{\s{0,40}Name:\s{0,40}\"([\w-]{2,60})\""),
    "#[": re.compile(r"#\[(?:arg|clap)\([^\]]{0,300}\]\s{0,40}(?:pub )?(\w{1,60}):"),
}
_VARIANTS = re.compile(r"Subcommand[^{]{0,300}\benum \w{1,60} \{(.{0,20000}?)\n\}", re.DOTALL)
_ROOTS = {"", "app", "cli", "main", "root", "click", "typer", "self", "group", "parser"}


class Declared(Struct, frozen=True):
    name: str  # with hyphens; a flag starts with two
    group: str = ""  # the command that it belongs to, where the code shows that


def declared(path: str, source: str) -> frozenset[Declared]:
    code = live_code(path, source, keep_strings=True)
    flags = (f"--{name}" for sign, flag in _FLAGS.items() if sign in code for name in flag.findall(code))
    plain = [] if path.endswith(".py") else _SUBCOMMAND.findall(code) + _SHELL_CASE.findall("\n" + code)
    parsers = re.findall(rf"add_parser\(\s{{0,40}}[\"']({_NAME})", code)
    variants = (name for body in _VARIANTS.findall(code) for name in re.findall(r"\n {4}([A-Z]\w*)", body))
    found = {Declared(_hyphenated(name)) for name in (*flags, *plain, *parsers, *variants)}
    return frozenset(found.union(_grouped(code)))


def _grouped(code: str) -> Iterator[Declared]:
    for receiver, arguments, function in _DECORATED.findall(code):
        given = re.search(rf"(?:^\s*|name=)[\"']({_NAME})[\"']", arguments)
        yield Declared(_hyphenated(given[1] if given else function), _group(receiver))
    is_mounting = ".add_typer(" in code or ".add_command(" in code  # the pattern is tried at every letter
    for receiver, name in _MOUNTED.findall(code) if is_mounting else ():
        yield Declared(_hyphenated(name), _group(receiver))


def _group(receiver: str) -> str:
    name = re.sub(r"_(?:app|cli|group|cmd|commands?)$", "", receiver)
    return "" if name in _ROOTS else _hyphenated(name)


def _hyphenated(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", "-", name).lower()
