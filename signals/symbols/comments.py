"""Blanks comments, docstrings and sentences in strings: what is left is the code that runs."""

import re

from signals.symbols.files import extension

# Each alternative starts with a plain character, which lets `re` skip to the next such one.
_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+\'"""
_KEPT = r"`(?:[^`\\]|\\.){0,5000}+`"
_BLOCK = r"/\*(?<![\w*\\\]]/\*)(?:[^*]++|\*(?!/))*+(?:\*/)?"
_TRIPLE = r'''"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?|\'\'\'(?:[^'\\]++|\\.|'(?!\'\'))*+(?:\'\'\')?'''
_MARKUP = r"<!--(?:[^-]++|-(?!->))*+(?:-->)?"
_SLASHES = rf"//(?<![:\\]//)[^\n]*|{_BLOCK}"
_HASH = r"#(?<!\S#)[^\n]*"

_SYNTAX = (
    ("py pyi ex exs", rf"{_TRIPLE}|#[^\n]*|{_STRING}"),
    ("ts tsx mts cts js jsx mjs cjs go", rf"{_SLASHES}|{_KEPT}|{_STRING}"),
    (
        "java kt kts scala groovy gradle cs fs swift m mm c h cc cpp cxx hpp hh dart php sol",
        rf"{_SLASHES}|{_STRING}",
    ),
    ("rs zig", rf'{_SLASHES}|"(?:[^"\\\n]|\\.){{0,2000}}+"'),
    ("rb rake", rf"{_HASH}|{_STRING}"),
    ("proto prisma css scss less jsonc json5 pkl", _SLASHES),
    ("vue svelte astro html xml xaml csproj props razor cshtml", rf"{_MARKUP}|{_SLASHES}"),
    ("sql lua hs", r"--(?<!\S--)[^\n]*"),
    ("json", r"\0(?!)"),
)
_BY_EXTENSION = {suffix: pattern for suffixes, pattern in _SYNTAX for suffix in suffixes.split()}
_SENTENCE = 3  # spaces, from which a string is prose rather than a name or a key


def live_code(path: str, source: str, keep_strings: bool = False) -> str:
    """The source with the same line numbers, and without the text that only people read."""

    def replacement(found: re.Match[str]) -> str:
        text = found[0]
        is_string = text[0] in "\"'" and not text.startswith(text[0] * 3)
        if text[0] == "`" or (is_string and (keep_strings or text.count(" ") < _SENTENCE)):
            return text
        return " " + "\n" * text.count("\n")

    return re.sub(_BY_EXTENSION.get(extension(path), _HASH), replacement, source, flags=re.DOTALL)
