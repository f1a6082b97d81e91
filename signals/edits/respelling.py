"""Puts a known replacement into a claim: everywhere, in the note's own style, and with its columns kept."""

import posixpath
import re
import unicodedata
from urllib.parse import quote, unquote

from signals.text import comparing
from signals.text.comparing import Splice
from signals.text.spelling import composed
from store.records import Claim

_PATH = re.compile(r"(?:[A-Za-z0-9_.@~%+\u00c0-\u036f\u0386-\u04ff/-]|\\(?=[\w.]))++")
_PREFIX = re.compile(r"(?:@/?|\./|/)?")
_GAP = re.compile(r" {2,}(?=\S)")
_CELL_END = re.compile(r" *(?<!\\)\|")


def of_path(
    claim: Claim, span: tuple[int, int], old: str, new: str, folder: str | None
) -> list[Splice] | None:
    """`old` and `new` are relative to the checkout, and so is the note's `folder`, if it lies there."""
    text, splices = claim.text, []
    others = (found.span() for found in _PATH.finditer(text))
    for start, end in [span, *(other for other in others if other[1] <= span[0] or other[0] >= span[1])]:
        is_own = (start, end) == span
        written = text[start:end] if is_own else text[start:end].rstrip(".")
        is_target = text[:start].endswith(("](", "](<", "](mdc:"))
        if text[:start].endswith("]["):
            continue  # the name of a link's definition
        is_link = is_target and not text[:start].endswith("mdc:")
        if not is_own and not re.search(r"[./\\]", written):
            continue
        spelt = _respelt(unquote(written) if is_target else written, old, new, folder, is_link)
        if spelt and not is_own and not re.search(r"[/\\]", written) and not is_target:
            spelt = posixpath.basename(new.rstrip("/"))  # a label
        if is_own and (
            spelt in (None, written) or (_has_a_base(claim, start) and not _stays(written, old, new))
        ):
            return None
        if spelt and spelt != written:
            if " " in spelt and not is_target and not text[:start].endswith("`"):
                return None
            splices.append(
                Splice(start, start + len(written), quote(spelt) if is_target and " " in spelt else spelt)
            )
    return splices


def _has_a_base(claim: Claim, start: int) -> bool:
    """An entry that opens with a short path is in a list of one folder's files. A command runs in one."""
    is_entry = claim.kind in ("item", "row") and not claim.text[:start].strip("|*` ")
    has_cd = re.search(r"\bcd [\w.]", claim.text) is not None
    return is_entry or claim.kind == "tree" or is_in_command(claim, start) or has_cd


def is_in_command(claim: Claim, start: int) -> bool:
    """The claim is a command, or the words at `start` follow others in a code span."""
    is_in_span = claim.text.count("`", 0, start) % 2 == 1
    return claim.kind == "command" or (is_in_span and claim.text[start - 1] == " ")


def _stays(written: str, old: str, new: str) -> bool:
    """Whether the path is still below the folder that it is written from."""
    tail = composed(written).replace("\\", "/").removeprefix("./").strip("/")
    return not composed(old).endswith(tail) or composed(new).startswith(composed(old).removesuffix(tail))


def _respelt(written: str, old: str, new: str, folder: str | None, is_link: bool) -> str | None:
    """None unless `written` is a way to name `old`."""
    if "\\" in written and "\\_" not in written:
        spelt = _respelt(written.replace("\\", "/"), old, new, folder, is_link)
        return spelt and spelt.replace("/", "\\")
    slash = "/" if written.endswith("/") or (new.endswith("/") and "." in posixpath.basename(old)) else ""
    prefix = _PREFIX.match(written)
    assert prefix is not None
    core, old, new = composed(written[prefix.end() :].rstrip("/")), composed(old), new.rstrip("/")
    is_relative = folder is not None and posixpath.normpath(posixpath.join(folder, core)) == old
    is_relative |= is_link and folder is not None and f"/{old}".endswith(f"/{core}")  # it was astray before
    if is_relative and prefix[0] != "/" and (is_link or core.startswith("../") or prefix[0] in ("./", "@")):
        relative = posixpath.relpath(f"/{new}", f"/{folder}")
        return ("" if relative.startswith("../") and prefix[0] == "./" else prefix[0]) + relative + slash
    if written.startswith("/") and core.endswith("/" + old):  # from the top of the disk
        return "/" + core.removesuffix(old) + new + slash
    if not f"/{old}".endswith(f"/{core}"):
        stem, suffix = posixpath.splitext(old)
        is_import = "/" in core and suffix and new.endswith(suffix) and f"/{stem}".endswith(f"/{core}")
        return _respelt(written, stem, new.removesuffix(suffix), folder, is_link) if is_import else None
    base = old.removesuffix(core)
    if composed(new).startswith(base):
        return prefix[0] + new.split("/", base.count("/"))[-1] + slash
    if prefix[0] == "@/":
        return None  # the alias does not reach it
    return prefix[0] + new + slash


def of_name(text: str, span: tuple[int, int], new: str) -> list[Splice]:
    """A name that is also an ordinary word is replaced only where it is marked as code."""
    old = text[slice(*span)]
    pattern = rf"(?<![A-Za-z0-9_/-]){re.escape(old)}(?![A-Za-z0-9_/-]|[:.][a-z]+\b(?![.(]))"
    others = [found.span() for found in re.finditer(pattern, text)]
    if old.isalpha() and old.islower():
        others = [place for place in others if text.count("`", 0, place[0]) % 2]
    return [Splice(*place, new) for place in {span, *others}]


def applied(claim: Claim, splices: list[Splice], *, is_padded_row: bool = False) -> str:
    """What follows a replacement in a column stays in that column, as far as there is room."""
    text = claim.text
    for splice in sorted(splices, reverse=True):
        growth = _width(splice.new) - _width(text[splice.start : splice.end])
        line_end = re.compile(r"[^\r\n]*").match(text, splice.end)
        assert line_end is not None
        gap = None
        if is_padded_row:
            gap = _CELL_END.search(text, splice.end, line_end.end())
        elif claim.kind in ("tree", "command", "code"):
            gap = _GAP.search(text, splice.end, line_end.end())
        if gap:
            spaces = len(gap[0].rstrip("|"))
            least = min(spaces, 1 if is_padded_row else 2)
            text = text[: gap.start()] + " " * max(spaces - growth, least) + text[gap.start() + spaces :]
        text = comparing.spliced(text, [splice])
    return text


def is_padded(row: str, *neighbours: str) -> bool:
    """Whether the row's bars stand under those of a row beside it."""
    return any(_bars(row) == _bars(other) for other in neighbours)


def _bars(row: str) -> list[int]:
    return [_width(row[: bar.start()]) for bar in re.finditer(r"(?<!\\)\|", row)]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
