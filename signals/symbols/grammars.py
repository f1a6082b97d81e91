"""The languages that are parsed, and which of their nodes define a name."""

from typing import Literal

from msgspec import Struct

from signals.symbols.files import extension

Kind = Literal["function", "type", "value", "scope"]  # a scope only lends its name, like Rust's `impl`


class Grammar(Struct, frozen=True):
    language: str
    kinds: dict[str, Kind]


def _grammar(language: str, function: str, type: str, value: str, scope: str = "") -> Grammar:
    groups: dict[Kind, str] = {"function": function, "type": type, "value": value, "scope": scope}
    return Grammar(language, {node: kind for kind, nodes in groups.items() for node in nodes.split()})


_JS_FUNCTIONS = "function_declaration generator_function_declaration method_definition"
_TS = (
    f"{_JS_FUNCTIONS} method_signature abstract_method_signature function_signature",
    "class_declaration abstract_class_declaration interface_declaration type_alias_declaration"
    " enum_declaration",
    "variable_declarator public_field_definition property_signature enum_assignment pair",
)
_GRAMMARS = {
    "py pyi": _grammar("python", "function_definition", "class_definition", "assignment"),
    "ts mts cts": _grammar("typescript", *_TS),
    "tsx": _grammar("tsx", *_TS),
    "js jsx mjs cjs": _grammar(
        "javascript", _JS_FUNCTIONS, "class_declaration", "variable_declarator field_definition pair"
    ),
    "go": _grammar(
        "go",
        "function_declaration method_declaration method_elem",
        "type_spec type_alias",
        "const_spec var_spec field_declaration",
    ),
    "rs": _grammar(
        "rust",
        "function_item function_signature_item macro_definition",
        "struct_item enum_item trait_item type_item union_item mod_item",
        "const_item static_item field_declaration enum_variant",
        "impl_item",
    ),
    "java": _grammar(
        "java",
        "method_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration"
        " annotation_type_declaration",
        "variable_declarator enum_constant",
    ),
    "kt kts": _grammar(
        "kotlin",
        "function_declaration",
        "class_declaration object_declaration type_alias",
        "property_declaration enum_entry class_parameter",
    ),
    "cs": _grammar(
        "csharp",
        "method_declaration local_function_statement",
        "class_declaration interface_declaration struct_declaration enum_declaration record_declaration"
        " delegate_declaration",
        "variable_declarator property_declaration enum_member_declaration",
    ),
    "rb rake": _grammar("ruby", "method singleton_method", "class module", "assignment"),
    "php": _grammar(
        "php",
        "function_definition method_declaration",
        "class_declaration interface_declaration trait_declaration enum_declaration",
        "const_element property_element enum_case",
    ),
    "swift": _grammar(
        "swift",
        "function_declaration protocol_function_declaration",
        "class_declaration protocol_declaration typealias_declaration",
        "property_declaration enum_entry",
    ),
    "c": _grammar(
        "c",
        "function_definition preproc_function_def",
        "struct_specifier enum_specifier union_specifier type_definition",
        "preproc_def init_declarator field_declaration enumerator",
    ),
    "h cc cpp cxx hpp hh": _grammar(
        "cpp",
        "function_definition preproc_function_def",
        "class_specifier struct_specifier enum_specifier union_specifier type_definition alias_declaration",
        "preproc_def init_declarator field_declaration enumerator",
    ),
}
_BY_EXTENSION = {suffix: grammar for suffixes, grammar in _GRAMMARS.items() for suffix in suffixes.split()}


def grammar_of(path: str) -> Grammar | None:
    return _BY_EXTENSION.get(extension(path))
