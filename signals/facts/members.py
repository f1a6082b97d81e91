"""The set that some names belong to, learnt from how the code declares them.

The members of an enum, a command group or a set of tools are each declared in the same words. So the words
around the names that a note lists find the other members, in any language.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from signals.facts.codebase import Codebase
from signals.symbols.files import is_product_source
from signals.symbols.tokens import words_in

# What leads up to a name: the decorator above or the block around, and the start of its line.
Shape = tuple[str, str]
Members = dict[str, str]  # the file of each name

_MAX_FILES = 60
_MAX_SIZE = 400_000  # characters of a file
_LINE = re.compile(
    r"(?m)^(?P<indent>[ \t]*)(?:"
    r"(?P<call>[^\n\"'`]{0,80}[\"'`])(?P<quoted>[A-Za-z][\w:-]{1,60})[\"'` ]"
    r"|(?:async )?(?:def|fn|function) (?P<defined>[A-Za-z]\w{1,60})"
    r"|(?:case )?(?P<bare>[A-Z]\w{1,60})(?= *(?:[=,({]|$)| [A-Z]\w+ =)"
    r"|\S.{0,100})"
)
_DECORATOR = re.compile(r"@[\w.]{1,80}")
_ASSIGNMENT = re.compile(r"^\w+ = ")
_REGISTERS = re.compile(r"(?i)tool|command|parser|\buse\b|\bname\b")
_ENUM = re.compile(r"\benum\b|Enum\)|^const \($|\btype \w+ =")


def normal(name: str) -> str:
    """`list-items`, `list_items` and `ListItems` are one member."""
    return re.sub(r"[_-]", "", name).lower()


def search_word(name: str) -> str:
    return max(words_in(name), key=len)


def sets_with(code: Codebase, names: Sequence[str]) -> Iterable[tuple[Shape, list[str]]]:
    """Each shape in which today's code declares most of the names, with the files to look for it in."""
    files = sorted({path for name in names for path in _few(code.holders(search_word(name)))})[:_MAX_FILES]
    code.preload(files)
    wanted, found = set(map(normal, names)), defaultdict[Shape, Members](dict)
    for path in files:
        for shape, declared in code.parsed(_declarations, path).items():
            found[shape] |= {normal(name): path for name in declared if normal(name) in wanted}
    for shape, members in found.items():
        if len(members) * 5 >= len(wanted) * 4:
            yield shape, _with_siblings(code, sorted(set(members.values())))


def members_of(code: Codebase, shape: Shape, files: Sequence[str], commit: str | None = None) -> Members:
    code.preload(list(files), commit)
    return {name: path for path in files for name in code.parsed(_declarations, path, commit).get(shape, ())}


def _few(paths: list[str]) -> list[str]:
    """A common word says nothing about where the set is."""
    sources = [path for path in paths if is_product_source(path)]
    return sources if len(sources) <= _MAX_FILES // 4 else []


def _with_siblings(code: Codebase, files: list[str]) -> list[str]:
    """A set that is spread over several files grows by new ones."""
    if len(files) == 1:
        return files
    folders = sorted({posixpath.dirname(path) for path in files})
    beside = (path for folder in folders for path in code.now.inside(folder) if is_product_source(path))
    return list(dict.fromkeys([*files, *beside]))[:_MAX_FILES]


def _declarations(_: str, source: str) -> dict[Shape, list[str]]:
    found = defaultdict(list)
    blocks: list[tuple[int, str]] = []  # the open ones: their indentation and first line
    decorator = ""
    for line in _LINE.finditer(source if len(source) <= _MAX_SIZE else ""):
        depth, text = len(line["indent"]), line[0].strip()
        while blocks and blocks[-1][0] >= depth:
            blocks.pop()
        block = blocks[-1][1] if blocks else ""
        blocks.append((depth, source[line.start() : source.find("\n", line.start())].strip()[:120]))
        if (marked := _DECORATOR.match(text)) and _REGISTERS.search(marked[0]):
            decorator = marked[0]
        if line["defined"] and decorator:
            found[decorator, ""].append(line["defined"])
        elif line["quoted"] and _REGISTERS.search(line["call"]):
            if shape := _registration(line["call"], "" if decorator else block):
                found[shape].append(line["quoted"])
                decorator = ""  # the name that is given replaces the function's
        elif _is_first_argument(line, block):
            found[_ASSIGNMENT.sub("", block), ""].append(line["quoted"])
            blocks[-2] = (blocks[-2][0], "")  # the later arguments are no names
        elif (name := line["bare"] or line["quoted"]) and _ENUM.search(block):
            found[block, ""].append(name)
        if line["defined"]:
            decorator = ""
    return found


def _registration(before: str, block: str) -> Shape | None:
    """Of a name in a call, as in `add_parser("pay")`, or in a field, as in `name: "pay"`."""
    lead = _ASSIGNMENT.sub("", before[:-1])
    lead = "".join(lead.split())
    if lead.endswith("("):
        return "", lead
    return (re.sub(r"^.*[=:] *", "", block), lead) if lead.endswith((":", "=")) else None


def _is_first_argument(line: re.Match[str], block: str) -> bool:
    """Of a call that is spread over several lines."""
    opens_line = bool(line["quoted"]) and len(line["call"]) == 1
    return opens_line and block.endswith("(") and bool(_REGISTERS.search(block))
