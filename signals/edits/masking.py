"""Shows the shape of a claim: which of its names are dead, which are not, and the words between them."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from signals.text import comparing
from store.records import Alert, AnchorKind

DEAD, OTHER = "\x01", "\x02"  # fill the place of a name, so that every offset is kept

# The rules which say that a thing does not exist, and its kind. Others say that a thing is different.
ABSENCES: dict[str, AnchorKind] = {
    "dependency-removed": "dependency",
    "glob-empty": "path",
    "literal-removed": "value",
    "module-removed": "path",
    "outside-path-missing": "path",
    "path-deleted": "path",
    "path-missing": "path",
    "subcommand-missing": "command",
    "symbol-missing": "symbol",
    "symbol-removed": "symbol",
    "task-missing": "command",
}

_MARKED = re.compile(
    r"\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{0,200}\]\([^()\s]{0,500}\)|``.{1,500}?``|`[^`]{1,500}`"
)
_CHANGES_FOLDER = re.compile(r"(?:\$ )?(?:cd \S+ && )?")
_RUNNERS = re.compile(
    r"(?:\w+=\S* )*(?:(?:uv|poetry|pipenv|bundle|npx|pnpm|yarn|bunx?|deno|go|cargo|dotnet|sudo)"
    r"(?: run| exec| test| build)? )?"
    r"(?:(?:python[\d.]*(?: -m)?(?: pytest)?|node|tsx|ts-node"
    r"|bash|sh|zsh|pwsh|ruby|php|perl|pytest|cat|open) )?"
)
_PLACE_IN_FILE = re.compile(r"/?\**(?:(?:::?|#)[\w.:,#()~–-]*)?")
_OWNERS = re.compile(r"[@$&<#.]?(?:\w+(?:\.|::|#|->))*")
_AFTER_SYMBOL = re.compile(r"(?:\.\w+)*[!?]?(?:\(.*|<.*>| ?/?>| ?[=:] ?[^=].*)?", re.DOTALL)


class Dead(NamedTuple):
    """Words of a claim that name something which does not exist."""

    words: str
    kind: AnchorKind | None


def false_words_of(alert: Alert) -> list[Dead]:
    """Its subject first. A name that has moved also makes its old file false."""
    kind = "path" if alert.rule == "path-renamed" else ABSENCES.get(alert.rule)
    left = alert.evidence[:1] if alert.rule == "symbol-moved" else ()
    return [Dead(alert.subject.strip("`"), kind), *(Dead(posixpath.basename(e.path), "path") for e in left)]


def places(text: str, words: str) -> list[tuple[int, int]]:
    """As a whole name, or else as the end of a longer one: a note may say `./run.sh` or `Cart.total`."""
    longer = re.finditer(rf"(?<![A-Za-z0-9_]){re.escape(words)}(?![A-Za-z0-9_-])", text) if words else ()
    return comparing.mentions(text, words) or [found.span() for found in longer]


def masked(text: str, dead: Sequence[Dead]) -> str:
    """A code span or link is DEAD only if all of it falls with a dead name."""
    shape = list(text)
    marked = [found.span() for found in _MARKED.finditer(text)]
    for start, end in marked:
        is_dead = any(_is_all_about(text[start:end], one) for one in dead)
        shape[start:end] = (DEAD if is_dead else OTHER) * (end - start)
    # An ordinary word that the claim also has as code is meant as a word where it stands bare.
    bare = [one for one in dead if not (one.words.isalpha() and one.words.islower() and _is_code(text, one))]
    for start, end in (place for one in bare for place in places(text, one.words)):
        if not any(first <= start < last for first, last in marked):
            first = start - 1 if text[:start].endswith("@") else start
            last = end + 2 if text.startswith("()", end) else end
            shape[first:last] = DEAD * (last - first)
    return "".join(shape)


def _is_code(text: str, dead: Dead) -> bool:
    return any(places(marked, dead.words) for marked in _MARKED.findall(text))


def _is_all_about(marked: str, dead: Dead) -> bool:
    if marked.startswith("["):
        return marked == dead.words or bool(places(marked.rpartition("](")[2], dead.words))
    return falls_with(marked.strip("` "), dead)


def falls_with(code: str, dead: Dead) -> bool:
    """Whether a name or a command is of no use at all without the dead thing."""
    found = places(code, dead.words)
    if not found:
        return False
    before, after = code[: found[-1][0]], code[found[-1][1] :]
    if code == dead.words:
        return "," not in code  # braces may list living files too
    before = before[len(_matched(_CHANGES_FOLDER, before)) :]
    if re.search(r"&&|[;|]", before + after):
        return False
    if dead.kind == "command":
        return not dead.words.startswith("-")  # the command lives on without one of its options
    if dead.kind == "path":
        is_run = _RUNNERS.fullmatch(before.removesuffix("./").removesuffix("@")) is not None
        return is_run and after[len(_matched(_PLACE_IN_FILE, after)) :][:1] in ("", " ")
    if dead.kind == "dependency":
        return _RUNNERS.fullmatch(before) is not None and after[:1] in ("", " ", "@")
    return _OWNERS.fullmatch(before) is not None and _AFTER_SYMBOL.fullmatch(after) is not None


def _matched(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""
