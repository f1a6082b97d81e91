"""The definitions in a source file: by parsing where a grammar is known, and otherwise by their keywords."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from msgspec import Struct

from signals.symbols.comments import live_code
from signals.symbols.grammars import Grammar, Kind, grammar_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_KEYWORD = (
    r"(?m)^[ \t]{0,40}(?:(?:export|pub|public|private|local|async|static|final|abstract|default)[ \t]+){0,3}"
    r"(?:(?P<function>def[pn]?|defmacro|fn|func|function|proc|sub|rpc)|(?P<value>const|let|var|val)"
    r"|(?P<type>class|struct|enum|interface|trait|type|module|defmodule|message|service|model|object|mixin|contract))"
    r"[ \t]+(?:\([^()\n]{1,80}\) )?(?:\w{1,80}[.:]){0,6}(?P<name>\w{1,80})(?P<rest>[^\n]{0,300})"
    r"|^(?:export[ \t]+)?(?P<plain>\w{1,80})(?P<tail>\(\)[ \t]*\{| ?=[^\n]{0,300})"
)
_SCRIPT = re.compile(r"<script[^<>]{0,200}>|\A---")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_MAX_VALUE = 300
_MAX_OWNERS = 12


class Definition(Struct, frozen=True, array_like=True):
    name: str
    kind: Kind
    line: int
    end_line: int
    owner: str = ""  # the class or type that it lies in
    value: str | None = None  # of a constant, field or default, as written


@cache
def can_parse() -> bool:
    """False where ast-grep has no build for this Python. Then every language is read by its keywords."""
    return find_spec("ast_grep_py") is not None


def definitions(path: str, source: str, name: str = "") -> list[Definition]:
    """In source order, without local variables. Asking for one name is much quicker than for all."""
    if path.endswith((".vue", ".svelte", ".astro")) and (script := _SCRIPT.search(source)):
        code = re.split(r"</script>|\n---", source[script.end() :], maxsplit=1)[0]
        path, source = "script.ts", "\n" * source.count("\n", 0, script.end()) + code
    grammar = grammar_of(path)
    if grammar is None or not can_parse():
        found = _by_keyword(live_code(path, source, keep_strings=True))
        return [definition for definition in found if name in ("", definition.name)]
    spans = _nodes(source, path.rpartition(".")[2])
    if name:
        spans = [(start, end, node) for start, end, node in spans if source.find(name, start, end) >= 0]
    return list(_by_grammar((node for _, _, node in spans), grammar, name))


@lru_cache(maxsize=24)
def _nodes(source: str, suffix: str) -> "list[tuple[int, int, SgNode]]":
    from ast_grep_py import SgRoot

    grammar = grammar_of(f"file.{suffix}")
    assert grammar is not None
    nodes = SgRoot(source, grammar.language).root().find_all(any=[{"kind": kind} for kind in grammar.kinds])
    return [((span := node.range()).start.index, span.end.index, node) for node in nodes]


def _by_grammar(nodes: "Iterable[SgNode]", grammar: Grammar, wanted: str) -> Iterator[Definition]:
    around: list[tuple[int, Kind, str]] = []  # the definitions that are still open: end, kind, name
    for node in nodes:
        span = node.range()
        while around and around[-1][0] <= span.start.index:
            around.pop()
        kind, name = grammar.kinds[node.kind()], _name(node)
        is_local = any(outer == "function" for _, outer, _ in around)
        if not name or len(around) > _MAX_OWNERS:
            continue
        value = _value(node) if kind == "value" else None
        if value is not None and re.match(
            r"(?:async\s*)?(?:function\b|(?:\([^()]*\)|\w+)[^=\n]{0,80}=>)", value
        ):
            kind, value = "function", None
        if is_local and kind == "value" and not (name.isupper() or node.text().startswith("self.")):
            continue
        owner = _receiver(node) or next((outer for _, of, outer in reversed(around) if of != "value"), "")
        if kind != "value":
            around.append((span.end.index, kind, name))
        if kind != "scope" and wanted in ("", name):
            yield Definition(name, kind, span.start.line + 1, span.end.line + 1, owner, value)


def _name(node: "SgNode") -> str:
    named = node.field("name") or node.field("left") or node.field("key") or node.field("property")
    if named is None and (named := node.field("declarator")):
        while inner := named.field("declarator") or named.field("name"):
            named = inner
    if named is None and node.kind() == "impl_item":
        named = node.field("type")
    if named is None:
        kinds = ("identifier", "variable_declaration", "name")
        named = next((child for child in node.children() if child.kind().endswith(kinds)), None)
    text = re.split(r"[<(]|:\s", named.text()[:200])[0] if named else ""
    return names[-1] if (names := _IDENTIFIER.findall(text)) and not re.search(r"[\[{,]", text) else ""


def _value(node: "SgNode") -> str | None:
    found = node.field("value") or node.field("right") or node.field("default_value")
    if found is not None:
        return found.text()[:_MAX_VALUE].strip()
    _, equals, rest = node.text()[: 2 * _MAX_VALUE].partition("=")
    return rest.strip().rstrip(";")[:_MAX_VALUE] if equals else None


def _receiver(node: "SgNode") -> str:
    receiver = node.field("receiver")
    names = _IDENTIFIER.findall(receiver.text().partition("[")[0]) if receiver else []
    return names[-1] if names else ""


def _by_keyword(code: str) -> Iterator[Definition]:
    line, position = 1, 0
    for found in re.finditer(_KEYWORD, code):
        line, position = line + code.count("\n", position, found.start()), found.start()
        rest = found["rest"] or found["tail"] or ""
        is_value = bool(found["value"]) or (bool(found["plain"]) and rest.lstrip().startswith("="))
        kind: Kind = "value" if is_value else "type" if found["type"] else "function"
        value = rest.partition("=")[2].strip().rstrip(";") if is_value and "=" in rest else None
        yield Definition(found["name"] or found["plain"], kind, line, line, value=value)
