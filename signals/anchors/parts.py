"""Cuts a claim into its code and its prose."""

import re

from msgspec import Struct

from signals.anchors.mention import Form
from signals.notes.markup import blank, without_comments
from signals.notes.trees import drawing_width, entry_name
from store.records import Claim

MAX_CLAIM = 4000  # characters that are searched for anchors

_MARKED = re.compile(
    r"``(?P<double>(?:[^`]|`(?!`)){1,400})``|`(?P<span>[^`]{1,400})`"
    r"|\]\(<?(?P<link>(?<=<)[^<>\n]{1,400}|(?:[^()\s<>]|\([^()\s]{0,60}\)){1,400})>?(?: \"[^\"]{0,200}\")?\)"
    r"|\b[a-z]{2,10}://\S{1,2000}"
)
_EXTERNAL_LINK = re.compile(r"\[[^\[\]]{1,200}\](?=\(http)")
_REMARK = re.compile(r"(?:^|\s)(?:#|//)(?:\s|$)")


class CodeSpan(Struct, frozen=True):
    text: str
    start: int
    form: Form


class ClaimParts(Struct, frozen=True):
    text: str  # the claim without its comments
    code: tuple[CodeSpan, ...]
    prose: str  # `text` with the code blanked


def parts_of_claim(claim: Claim) -> ClaimParts:
    text = without_comments(claim.text[:MAX_CLAIM])
    if "](http" in text:
        text = _EXTERNAL_LINK.sub(_plain_label, text)
    code, position = _leading(claim, text)
    prose = [blank(text[:position])]
    for found in _MARKED.finditer(text, position):
        if found.lastgroup:
            inner = found[found.lastgroup]
            is_drawn = inner.lstrip().startswith(("├", "└", "│"))
            start = found.start(found.lastgroup) + (drawing_width(inner) if is_drawn else 0)
            content = text[start : found.end(found.lastgroup)]
            start += len(content) - len(content.lstrip())
            code.append(CodeSpan(content.strip(), start, "link" if found.lastgroup == "link" else "span"))
        prose += [text[position : found.start()], blank(found[0])]
        position = found.end()
    return ClaimParts(text, tuple(code), "".join(prose) + text[position:])


def _plain_label(label: re.Match[str]) -> str:
    """A path or a name that labels a link to the web belongs to the page behind it."""
    return blank(label[0][:-1]) + "]" if re.search(r"[`/_]|\.\w", label[0]) else label[0]


def _leading(claim: Claim, text: str) -> tuple[list[CodeSpan], int]:
    """The code with which a line of a fence starts, and where its remark begins."""
    if claim.kind == "tree" and (name := entry_name(text)) and not text.startswith("//"):
        if text.lstrip("`").startswith(f"*{name}") and not name.endswith("*"):
            name = f"*{name}"  # a pattern, and no emphasis
        start = text.index(name)
        return [CodeSpan(name, start, "entry")], start + len(name) + text.startswith("`")
    if claim.kind in ("command", "code"):
        end = remark.start() if (remark := _REMARK.search(text)) else len(text)
        return [CodeSpan(text[:end].rstrip(), 0, "argument" if claim.kind == "command" else "snippet")], end
    return [], 0
