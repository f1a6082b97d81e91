import sys

import pytest

from signals.symbols.definitions import definitions

SOURCES = {
    "a.py": "LIMIT = 5\nclass Cart:\n    def total(self):\n        local = 1\n        return 7\n",
    "a.ts": "export const LIMIT: number = 5;\n"
    "class Cart {\n  total() {\n    const local = 1;\n    return 7;\n  }\n}\n",
    "a.js": "const LIMIT = 5;\nclass Cart {\n  total = () => {\n    return 7;\n  }\n}\n",
    "a.go": "package a\nconst LIMIT = 5\ntype Cart struct{}\nfunc (c *Cart) total() int {\n\treturn 7\n}\n",
    "a.rs": "const LIMIT: u8 = 5;\nstruct Cart;\n"
    "impl Cart {\n    fn total(&self) -> u8 {\n        return 7;\n    }\n}\n",
    "a.java": "class Cart {\n  static final int LIMIT = 5;\n"
    "  int total() {\n    int local = 1;\n    return 7;\n  }\n}\n",
    "a.kt": "const val LIMIT = 5\nclass Cart {\n  fun total(): Int {\n    return 7\n  }\n}\n",
    "a.cs": "class Cart {\n  const int LIMIT = 5;\n  int total() {\n    return 7;\n  }\n}\n",
    "a.rb": "LIMIT = 5\nclass Cart\n  def total\n    return 7\n  end\nend\n",
    "a.php": "<?php\nclass Cart {\n  const LIMIT = 5;\n  function total() {\n    return 7;\n  }\n}\n",
    "a.swift": "let LIMIT = 5\nstruct Cart {\n  func total() -> Int {\n    return 7\n  }\n}\n",
    "a.cpp": "#define LIMIT 5\nclass Cart {\n  int total() {\n    return 7;\n  }\n};\n",
}


@pytest.mark.parametrize("path", SOURCES)
def test_constants_types_and_methods_are_found_and_locals_are_not(path):
    found = {definition.name: definition for definition in definitions(path, SOURCES[path])}

    assert {name: each.kind for name, each in found.items()} == {
        "LIMIT": "value",
        "Cart": "type",
        "total": "function",
    }
    assert (found["LIMIT"].value, found["total"].owner) == ("5", "Cart")


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.c", "// int old(void) {}\nstatic char *total(void) { return 0; }\n"),
        ("a.ex", "# def old do\n  def total(cart) do\n"),
        ("a.sh", "# old() {\ntotal() {\n"),
        ("a.vue", '<script lang="ts">\nfunction total() {}\n</script>\n<p>function old() {}</p>'),
    ],
)
def test_other_languages_and_embedded_scripts_are_read_too(path, source):
    assert [(found.name, found.line) for found in definitions(path, source)] == [("total", 2)]


@pytest.mark.parametrize("path", ["a.py", "a.go", "a.rs", "a.rb"])
def test_without_ast_grep_keywords_still_find_the_definitions(monkeypatch, path):
    monkeypatch.setattr("signals.symbols.definitions.can_parse", lambda: False)
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)

    assert [found.name for found in definitions(path, SOURCES[path] + "\n")] == ["LIMIT", "Cart", "total"]
