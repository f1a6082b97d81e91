"""Splits a note into claims, with exact spans."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from markdown_it.token import Token

from signals.notes import trees
from signals.notes.blocks import block_tokens
from signals.notes.conflicts import conflict_spans
from signals.notes.front_matter import body_start, description_span
from signals.notes.markup import blank, blanked, lines_of, without_comments
from signals.notes.patterns import pattern_spans
from store.ids import digest
from store.records import Claim, ClaimKind

_SHELLS = {"bash", "sh", "shell", "zsh", "console", "fish", "powershell", "pwsh", "ps1", "cmd", "bat"}
_PLAIN = {"", "text", "txt", "plain", "plaintext", "tree"}
_MAX_CONTEXT = 300
_VERBATIM = ("description", "pattern", "conflict")

_MARKER = re.compile(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*+")
_HEADING_MARKER = re.compile(r"[ \t>]*+#*+[ \t]*+")
_TAG_LINE = re.compile(r"^[ \t]{0,40}</?[A-Za-z][\w-]{0,40}(?: [^<>\r\n]{0,200})?>[ \t]*+(?=\r?$)", re.M)
_FILE_NAME = re.compile(r"\w\.[a-z]{2,5}\b|\w/(?!\w)")
_WORD = re.compile(r"[^\W_]")
_COMMAND = re.compile(r"(?:\$ )?(?:[A-Z_]{2,40}=\S{0,200} ){0,5}(?:\./)?[a-z][\w./-]{0,100}(?: (?![=:{(])|$)")
# Code spans are matched so that no sentence ends inside one.
_BREAK = re.compile(
    r"`[^`\r\n]{1,500}`"
    r"|(?P<stop>(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bcf)(?<!\.\.)[.!?](?=\s++[^\sa-z(])|[。！？](?![)）」]))"
    r"|(?P<line>[\r\n](?=[ \t>]{0,40}(?:\*\*[^*\r\n]{1,60}(?::\*\*|\*\*:)|[A-Z][\w ]{1,24}: |[•✅❌@])))"
)

Span = tuple[ClaimKind, int, int, tuple[str, ...]]


def split_claims(text: str, file: str) -> list[Claim]:
    """The claims of a note in reading order. They never overlap. Raises UserError if it nests too deep."""
    starts = [0, *accumulate(map(len, lines_of(text)))]
    body = body_start(text)
    conflicts = [span for span in conflict_spans(text) if span[0] >= body]
    markdown = blanked(_prompts_in(text) if file.endswith(".toml") else text, [(0, body), *conflicts])
    visible = _TAG_LINE.sub(lambda tag: blank(tag[0]), without_comments(markdown))
    spans: list[Span] = [("pattern", *span, ()) for span in pattern_spans(text)]
    spans += [("conflict", *span, ()) for span in conflicts]
    if description := description_span(text):
        spans.append(("description", *description, ()))
    spans += _Blocks(visible).spans(file)
    claims, repeats = [], Counter[str]()
    for kind, rough_start, rough_end, context in sorted(spans, key=lambda span: span[1]):
        code_span = (text if kind in _VERBATIM else visible)[rough_start:rough_end]
        if not _WORD.search(code_span):
            continue
        start, end = rough_end - len(code_span.lstrip()), rough_start + len(code_span.rstrip())
        words = " ".join(text[start:end].split())
        repeats[words] += 1
        claims.append(
            Claim(
                key=digest(words, str(repeats[words])),
                kind=kind,
                text=text[start:end],
                file=file,
                line_start=bisect_right(starts, start),
                line_end=bisect_right(starts, end - 1),
                start=start,
                end=end,
                context=context,
            )
        )
    return claims


def is_measurable(claim: Claim) -> bool:
    """Whether it gives a path, a name or a command, or heads those that do. Most of a skill does neither."""
    if claim.kind in ("sentence", "item", "row", "description"):
        return "`" in claim.text or bool(_FILE_NAME.search(claim.text))
    return claim.kind != "code"


def _prompts_in(toml: str) -> str:
    """Only the whole lines of multi-line strings, so that no edit of a claim can touch the syntax."""
    kept, closing = [], None
    for line in lines_of(toml):
        quotes = [mark for mark in ([closing] if closing else ['"""', "'''"]) if line.count(mark) % 2]
        kept.append(line if closing and not quotes else blank(line))
        if quotes:
            closing = None if closing else quotes[0]
    return "".join(kept)


def _label(text: str) -> str:
    return " ".join(text[:_MAX_CONTEXT].split())


class _Blocks:
    """Walks the blocks of a note, keeping track of what each one stands under."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = lines_of(text)
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.headings: list[tuple[int, str]] = []
        # For the note and then each open list item: its own text, and the paragraph that leads in.
        self.levels = [["", ""]]

    @property
    def context(self) -> tuple[str, ...]:
        parents = (label for level in self.levels[:8] for label in level if label)
        return (*(heading for _, heading in self.headings), *parents)

    def spans(self, file: str) -> Iterator[Span]:
        tokens = block_tokens(self.text, file)
        if tokens and tokens[0].type == "fence" and self._wraps_note(tokens[0], len(tokens)):
            rows = [row for row, line in enumerate(self.lines) if line.strip()]
            for row in (rows[0], rows[-1]):
                if self.lines[row].lstrip().startswith(tokens[0].markup):
                    self.lines[row] = blank(self.lines[row])
            tokens = block_tokens("".join(self.lines), file)
        for token, before in zip(tokens, [None, *tokens], strict=False):
            yield from self._visit(token, before.type if before else "")

    def _wraps_note(self, fence: Token, blocks: int) -> bool:
        language = fence.info.strip().lower()
        return language in ("md", "markdown") or (blocks == 1 and not language and "\n## " in fence.content)

    def _visit(self, token: Token, before: str) -> Iterator[Span]:
        first, last = token.map or (0, 0)
        last = min(last, len(self.lines))
        match token.type:
            case "heading_open":
                yield self._heading(int(token.tag[1]), first)
            case "list_item_open":
                self.levels.append(["", ""])
            case "list_item_close":
                self.levels.pop()
            case "bullet_list_close" | "ordered_list_close" | "table_close":
                self.levels[-1][1] = ""
            case "paragraph_open":
                yield from self._paragraph(first, last, is_item=before == "list_item_open")
            case "tr_open" if before == "thead_open":
                self.levels[-1][1] = _label(f"{self.levels[-1][1][-150:]} {self.lines[first]}")
            case "tr_open":
                yield "row", self._after(_MARKER, first), self.starts[first + 1], self.context
            case "fence":
                is_closed = last - first > 1 and not self.lines[last - 1].strip(" \t\r\n>`~")
                language = token.info.strip().lower().partition(" ")[0]
                yield from self._code(first + 1, last - is_closed, language)
            case "code_block":
                yield from self._code(first, last, "")

    def _after(self, prefix: re.Pattern[str], row: int) -> int:
        found = prefix.match(self.lines[row])
        return self.starts[row] + (found.end() if found else 0)

    def _heading(self, depth: int, row: int) -> Span:
        start, end = self._after(_HEADING_MARKER, row), self.starts[row + 1]
        self.headings = [heading for heading in self.headings if heading[0] < depth]
        self.levels[0] = ["", ""]
        context = self.context
        self.headings.append((depth, _label(self.text[start:end])))
        return "heading", start, end, context

    def _paragraph(self, first: int, last: int, is_item: bool) -> Iterator[Span]:
        start, end = self._after(_MARKER, first), self.starts[last]
        if is_item:
            yield "item", start, end, self.context
            self.levels[-1][0] = _label(self.text[start:end])
        elif any(map(trees.is_drawn, self.lines[first:last])) and trees.is_tree(self.lines[first:last]):
            yield from self._tree(first, last)
        else:
            self.levels[-1][1] = ""
            context = self.context
            stops = [found.end() for found in _BREAK.finditer(self.text, start, end) if found.lastgroup]
            lead = ""
            for begin, stop in zip([start, *stops], [*stops, end], strict=True):
                sentence = self.text[begin:stop].lstrip(" \t\r\n>")
                yield "sentence", stop - len(sentence), stop, context
                lead = sentence.strip() or lead
            if lead.rstrip("*_").endswith((":", "：")) or (lead.startswith("**") and last - first == 1):
                self.levels[-1][1] = _label(lead)

    def _tree(self, first: int, last: int) -> Iterator[Span]:
        context = self.context
        for entry in trees.entries(self.lines[first:last]):
            row = first + entry.row
            parent = (entry.parent or "./",)
            yield "tree", self.starts[row] + entry.column, self.starts[row + 1], context + parent

    def _code(self, first: int, last: int, language: str) -> Iterator[Span]:
        lines = self.lines[first:last]
        if language in _PLAIN | _SHELLS and trees.is_tree(lines):
            yield from self._tree(first, last)
        elif language in _SHELLS or (language in _PLAIN and _are_commands(lines)):
            yield from self._commands(first, last)
        else:
            context = (*self.context, f"```{language[:20]}")
            for row in range(first, last):
                yield "code", self.starts[row], self.starts[row + 1], context
        self.levels[-1][1] = ""

    def _commands(self, first: int, last: int) -> Iterator[Span]:
        context, begin, folder, remark = self.context, first, "", ""
        for row in range(first, last):
            line = self.lines[row].strip()
            if line.endswith("\\") and row + 1 < last:
                continue
            if line.startswith("#"):
                yield "code", self.starts[begin], self.starts[row + 1], (*context, "```sh")
                remark = _label(line)
            elif line:
                above = tuple(label for label in (remark, folder) if label)
                yield "command", self.starts[begin], self.starts[row + 1], context + above
                folder = _label(line) if line.removeprefix("$ ").startswith("cd ") else folder
            else:
                remark = ""
            begin = row + 1


def _are_commands(lines: Sequence[str]) -> bool:
    texts = [text for line in lines if (text := line.strip()) and not text.startswith(("#", "-"))]
    commands = sum(bool(_COMMAND.match(text)) and not text.endswith((";", "{", ",", ":")) for text in texts)
    return commands * 3 >= len(texts) * 2
