"""Words that may be paths. Whether they are is for the repository and its history to say."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from signals.anchors.mention import Form, Mention
from signals.anchors.parts import ClaimParts
from signals.symbols.files import DATA_EXTENSIONS, SOURCE_EXTENSIONS, extension
from signals.text.english import word_set

# The accents and other marks that a decomposed name holds, and that `\w` leaves out.
MARKS = "\u0300-\u036f\u0653-\u0655\u3099\u309a"
# Latin, Greek and Cyrillic. In scripts without spaces, a letter next to a path is no part of it.
_LETTERS = f"A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0386-\u04ff\u1e00-\u1eff{MARKS}"
_BARE = rf"(?:[{_LETTERS}0-9_.@~$*/+-]|[\[{{<][\w.,*-]{{1,60}}[\]}}>]|(?<=/)\([\w-]{{1,40}}\)(?=/))"
_WORD = re.compile(rf"{_BARE}++")
_WHOLE = re.compile(rf"([\w{MARKS}.@~$*/\\+\[\]{{}}<>(),?-]{{1,300}})(?:(?:::?|#)[\w.:,#()~–-]{{0,100}})?")
_URL = re.compile(r"\b[a-z]{2,10}://\S+|\bgit@\S+")
_HOST = re.compile(r"[\w.-]{1,100}\.(?:com|org|net|io|dev|ai|app|in|co|cloud|land)(?:/|$)")
_MODULE = re.compile(
    r"(?:-m |\bfrom |\bimport |\A(?=[a-z_.]{1,200}\Z))([a-z_]{2,40}(?:\.[a-z_]\w{1,40}){1,8})(?![\w.(])"
)
_PART = rf"[\w{MARKS}.()&+/-]{{1,200}}"
_RUN = rf"{_PART}+(?: {_PART}+){{1,8}}"
_SPACED = re.compile(rf"\A({_RUN})\Z|[\"']({_RUN})[\"']")
_SPACED_ENTRY = re.compile(rf"((?:{_PART}+ ){{1,8}}?{_PART}(?:\.\w{{1,10}}|/))")
_BRACES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")
_PLACEHOLDER = re.compile(
    r"[<>{}$?]|\.\.\.|…|path/to|YYYY|NNN|XX|(?:^|[/_.-])(?:[XN]|xxx?|foo|bar|baz|xyz|abc|some|something)(?:$|[/_.-])"
    r"|(?:^|[/_-])(?:[Mm]y|[Yy]our|[Nn]ew|[Ss]ome)(?:[A-Z_-])|Xxx|Foo|[a-z]X\b|Here\b|specific|/path/|(?<![a-z])(?:[a-z]+[_-]name|[A-Z][a-z]+Name)\b"
)
_WELL_KNOWN = word_set("Makefile Dockerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile")


def path_mentions(claim_parts: ClaimParts) -> Iterator[Mention]:
    for code_span in claim_parts.code:
        text = code_span.text.removeprefix("mdc:") if code_span.form == "link" else code_span.text
        start = code_span.start + len(code_span.text) - len(text)
        if code_span.form == "link":
            if (target := text.partition("#")[0].partition("?")[0]) and ":" not in target:
                yield Mention("path", unquote(target), start, start + len(target), "link")
        elif code_span.form == "entry":
            yield from _mentions(text, start, "entry")
        elif code_span.form == "span" and (whole := _WHOLE.fullmatch(text)) and not text.endswith(")"):
            yield from _mentions(whole[1], start, "span")
        else:
            yield from _words(text, start, "snippet" if re.search(r"[(;]|\s=\s", text) else "argument")
        for module in _MODULE.finditer(text) if code_span.form != "link" and "." in text else ():
            if not has_extension(module[1]):
                begin, end = start + module.start(1), start + module.end(1)
                yield Mention("path", module[1].replace(".", "/"), begin, end, "module")
    yield from _words(claim_parts.prose, 0, "prose")


def spaced_paths(claim_parts: ClaimParts) -> Iterator[Mention]:
    """Runs of words that may be one path with spaces in it."""
    for code_span in claim_parts.code:
        if code_span.form == "entry":
            if run := _SPACED_ENTRY.match(claim_parts.text, code_span.start):
                yield Mention("path", run[1], *run.span(), "entry")
        elif " " in code_span.text:
            for run in _SPACED.finditer(code_span.text):
                start, words = code_span.start + run.start(run.lastindex or 0), run[1] or run[2]
                if has_extension(words) or "/" in words:
                    yield Mention("path", words, start, start + len(words), "span")


def has_extension(path: str) -> bool:
    return extension(path) in SOURCE_EXTENSIONS or extension(path) in DATA_EXTENSIONS


def tail_of(path: str) -> str:
    """How the path ends, wherever it starts from: `lib/db` of `../../lib/db/`."""
    return posixpath.normpath(path).rpartition("../")[2].strip("/")


def is_placeholder(path: str) -> bool:
    return bool(_PLACEHOLDER.search(path))


def _words(text: str, offset: int, form: Form) -> Iterator[Mention]:
    if "/" not in text and "." not in text:
        return
    for found in _WORD.finditer(_URL.sub(lambda url: " " * len(url[0]), text)):
        word, start = found[0], found.start()
        if form == "prose":
            stripped = word.lstrip("*") if word.startswith("**") or word.rstrip(".").endswith("*") else word
            start += len(word) - len(stripped)
            word = stripped.rstrip(".").removesuffix("**").rstrip(".")
            if word.startswith("[") and word.endswith("]"):
                continue  # the label of a link, whose target is judged
        if not text.startswith("(", start + len(word)):
            yield from _mentions(word.removesuffix("/..."), offset + start, form)


def _mentions(word: str, start: int, form: Form) -> Iterator[Mention]:
    has_letter = re.search(r"[^\W\d]", word)
    if not 1 < len(word) <= 300 or not has_letter or word.startswith("-") or _HOST.match(word):
        return
    path = word.replace("\\", "/") if has_extension(word) and "\\_" not in word else word
    is_dotfile = form == "span" and path.startswith(".") and len(path) > 5 and path.islower()
    if not ("/" in path or has_extension(path) or is_dotfile or path in _WELL_KNOWN or form == "entry"):
        return
    choices = _BRACES.search(path)
    for choice in choices[1].split(",")[:20] if choices else [""]:
        value = path[: choices.start()] + choice + path[choices.end() :] if choices else path
        yield Mention("path", value, start, start + len(word), form)
