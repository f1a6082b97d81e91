"""A claim with its known replacement, unless the rest of the claim depends on the old words."""

import posixpath
import re

from signals.anchors.names import is_compound, parts_of
from signals.edits import respelling
from signals.edits.masking import places
from signals.edits.outline import Outline
from signals.symbols.files import extension
from signals.text.comparing import Splice, mentions
from store.records import Claim, Signal

_ARCHIVE = re.compile(
    r"(?i)(?:^|/)[._]*(?:archived?|archives|attic|deprecated|obsolete|old|backups?|trash)[\w-]{0,12}/"
    r"|(?:^|/)(?:dist|_[a-z][\w-]{0,40})/"
)
_FIGURE = re.compile(r"(?<![\w.])\d[\d_,.]*")
_ABOUT_THE_VERSION = re.compile(
    r"(?i)\b(?:old|older|outdated|legacy|latest|newest|new in|lts|pinned|locked|because|due to|until|not|yet"
    r"|upgrad\w+|migrat\w+|stay|beta|alpha|rc|canary|preview|eol|ships?|introduced|compat\w*)\b"
    r"|旧|最新|固定"
)
_UNIT = re.compile(r"(?i)[`*]*\s?(?:[kmg]i?b|[km]|ms|s|secs?|seconds?|mins?|minutes?|h|hours?|days?|%)(?!\w)")
_LISTS = re.compile(r"[^.;|]*?(?:[:：]\W*$|[:：(（—–][^.;|]*[,、/，]|`, `)")
_RUN = re.compile(r"(?<![\w-])(npm|pnpm|yarn|make|task)(?= (?:run )?$)")
_TWO_TARGETS = re.compile(r" \S+ +\w[\w:-]*(?![\w=])")
_FOLDER_OPTIONS = {"npm": "--prefix", "pnpm": "--dir", "yarn": "--cwd", "make": "-C", "task": "--dir"}
_BOUND = re.compile(r"(?i)(?:[<>≤≥]=?|\b(?:under|over|than|at most|at least))[ ~]*$")
_MOST_SHRUNK = 3  # times
_NUMBERS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]


def _is_archived(old: str, new: str) -> bool:
    """What was put away, is only built, or is hidden from builds by a `_`, is not what the note says."""
    return bool(_ARCHIVE.search(new)) and not _ARCHIVE.search(old + "/")


def ticked(claim: Claim, signal: Signal) -> str | None:
    """An open task that the code has done."""
    is_open = signal.rule == "status-outdated" and claim.text.startswith("[ ] ")
    return "[x]" + claim.text[3:] if is_open else None


def corrected(
    claim: Claim, signal: Signal, new: str, outline: Outline | None, folder: str | None
) -> str | None:
    """`folder` is that of the note, if it lies in the checkout."""
    return _applied(claim, _splices(claim, signal, new, outline, folder), outline)


def run_in(claim: Claim, signal: Signal, folder: str, outline: Outline | None) -> str | None:
    """The command with its runner's option for another folder, so that the next one is not affected."""
    runner = _RUN.search(claim.text, 0, signal.span[0]) if signal.span else None
    group = outline.command_group(claim) if outline and claim.kind == "command" else [claim]
    if runner is None or " " in folder or any(re.search(r"\bcd ", one.text) for one in group):
        return None
    arguments = claim.text[runner.end() :].partition("`")[0]
    if runner[1] in ("make", "task") and _TWO_TARGETS.match(arguments):
        return None  # the option would take the command's other targets along
    option = f" {_FOLDER_OPTIONS[runner[1]]} {folder}"
    return _applied(claim, [Splice(runner.end(), runner.end(), option)], outline)


def _applied(claim: Claim, splices: list[Splice] | None, outline: Outline | None) -> str | None:
    if not splices:
        return None
    is_padded_row = False
    if outline and claim.kind == "row":
        above, row, below = (outline.line(claim.line_start + step) for step in (-1, 0, 1))
        is_padded_row = respelling.is_padded(row, above, below)
    return respelling.applied(claim, splices, is_padded_row=is_padded_row)


def _splices(
    claim: Claim, signal: Signal, new: str, outline: Outline | None, folder: str | None
) -> list[Splice] | None:
    text, span = claim.text, signal.span
    if span is None:
        return None
    if signal.rule == "symbol-moved":
        return _of_move(claim, signal, new, folder)
    if signal.kind == "path" and "*" not in signal.subject:
        return _of_path(claim, signal, span, new, outline, folder)
    if signal.kind == "version":
        return _of_version(text, span, new)
    if signal.kind == "count":
        return _of_count(claim, span, new, outline)
    if signal.rule == "value-changed":
        return _of_value(text, span, new, signal.subject) if _is_assigned(signal, new) else None
    if signal.kind == "symbol" and claim.kind == "code":
        return None  # what was renamed may be called differently too
    if mentions(text, new) or _explains_old_name(text, text[slice(*span)], new):
        return None
    return respelling.of_name(text, span, new)


def _of_path(
    claim: Claim, signal: Signal, span: tuple[int, int], new: str, outline: Outline | None, folder: str | None
) -> list[Splice] | None:
    text = claim.text
    old = signal.was_in or _meant(claim, signal.subject, span, folder)
    cites_line = re.match(r":\d", text[span[1] :])  # which need not be right in the new file
    if cites_line or _is_archived(old, new) or mentions(text, new):
        return None
    kind = extension(old)
    if kind != extension(new) and kind.upper() in re.findall(r"(?<![\w.])\w+", text):
        return None  # the claim also names the old format
    has_entries = claim.kind == "tree" and outline is not None and len(outline.unit(claim)) > 1
    if has_entries and posixpath.basename(old) != posixpath.basename(new.rstrip("/")):
        return None  # under another name, the folder may hold other things
    has_become_folder = new.endswith("/") and "." in posixpath.basename(old)
    if has_become_folder and respelling.is_in_command(claim, span[0]):
        return None
    if _leans_on_its_folder(claim, span, old, new) or _is_named_again(claim, span, old, new):
        return None
    return respelling.of_path(claim, span, old, new, folder)


def _leans_on_its_folder(claim: Claim, span: tuple[int, int], old: str, new: str) -> bool:
    """A bare name after another path is said to lie there, which is no longer so once it has moved away."""
    is_bare = "/" not in claim.text[slice(*span)].rstrip("/") and "/" in old
    has_left = posixpath.dirname(old) != posixpath.dirname(new.rstrip("/"))
    return is_bare and has_left and re.search(r"`[^`]*/[^`]*`", claim.text[: span[0]]) is not None


def _is_named_again(claim: Claim, span: tuple[int, int], old: str, new: str) -> bool:
    """A longer path of the claim starts with it, or the words above name a folder that it has left."""
    written = claim.text[slice(*span)].rstrip("/")
    if "/" in written and re.search(rf"(?<![\w./-]){re.escape(written)}/\w", claim.text):
        return True
    left = set(old.split("/")[:-1]) - set(new.split("/"))
    above = re.sub(r"\S*/\S*", " ", " ".join(claim.context[-2:]))  # a path there has an alert of its own
    return any(is_compound(name) and places(above, name) for name in left)


def _meant(claim: Claim, written: str, span: tuple[int, int], folder: str | None) -> str:
    """Where the note puts a path that never existed."""
    base = ""
    if claim.kind == "tree":
        base = claim.context[-1]
    elif folder and (claim.text[: span[0]].endswith("](") or written.startswith("../")):
        base = folder
    return posixpath.normpath(posixpath.join(base, written)).strip("/")


def _explains_old_name(text: str, old: str, new: str) -> bool:
    """Whether the claim spells out a part that the name has lost, as "minutes" does for `wait_min`."""
    lost = [part for part in parts_of(old) if len(part) > 2 and part not in new.lower()]
    words = re.findall(r"[a-z]+", re.sub(r"`[^`]*[/.][^`]*`", " ", text).replace(old, " ").lower())
    return any(word.startswith(part) for part in lost for word in words)


def _of_move(claim: Claim, signal: Signal, new: str, folder: str | None) -> list[Splice] | None:
    """The file can be swapped only if the claim says nothing of it but that it holds the name."""
    old = signal.was_in or ""
    spans = list(re.finditer(r"`([^`]+)`", claim.text))
    files = [span for span in spans if f"/{old}".endswith("/" + span[1].removeprefix("./"))]
    if len(spans) != 2 or len(files) != 1 or files[0] is spans[0]:
        return None
    is_said_of_name = re.fullmatch(
        r"[\w\s*]{0,30}\b(?:in|from) |\W*", claim.text[spans[0].end() : spans[1].start()]
    )
    return respelling.of_path(claim, files[0].span(1), old, new, folder) if is_said_of_name else None


def _of_version(text: str, span: tuple[int, int], new: str) -> list[Splice] | None:
    old = text[slice(*span)]
    clause = re.split(r"[,;|、]\s|\.\s", text[span[1] :])[0]
    is_range = re.match(r"[`*]*\s*(?:[-–/]|or|to|and)\s*v?\d|\S*\s*\([^()]*\b\d+\.\d", clause)
    if is_range or _ABOUT_THE_VERSION.search(text):
        return None
    figure = rf"(?<![\w.]){re.escape(old.rstrip('+'))}(?!\w)"
    if len(re.findall(figure, text)) > 1:
        return None  # the other one may be about something else
    return [Splice(*span, new + "+" if old.endswith("+") and not new.endswith("+") else new)]


def _of_count(claim: Claim, span: tuple[int, int], new: str, outline: Outline | None) -> list[Splice] | None:
    old, rest = claim.text[slice(*span)], claim.text[span[1] :]
    counts_lines = re.match(r"(?i)\+?\s*(?:lines|loc)\b", rest)
    has_children = outline is not None and (claim.kind == "heading" or len(outline.unit(claim)) > 1)
    if not counts_lines and (_LISTS.match(rest) or has_children):
        return None
    if _is_more_than_a_figure(claim.text[: span[0]], old, new):
        return None
    if old[0].isalpha() and new.isdecimal() and int(new) < len(_NUMBERS):
        new = _NUMBERS[int(new)].capitalize() if old.istitle() else _NUMBERS[int(new)]
    return None if new in ("1", "one", "One") else [Splice(*span, new)]  # the noun would have to change


def _is_more_than_a_figure(before: str, old: str, new: str) -> bool:
    """A bound makes a point. And what has shrunk to a fraction was split or emptied, and is another thing."""
    return bool(_BOUND.search(before[-20:])) or _count(new) * _MOST_SHRUNK < _count(old)


def _count(figure: str) -> int:
    return (
        _NUMBERS.index(figure.lower()) if figure.lower() in _NUMBERS else int(re.sub(r"\D", "", figure) or 0)
    )


def _is_assigned(signal: Signal, new: str) -> bool:
    """A string that only stands after the name may be another argument."""
    value = re.escape(new.strip("\"'"))
    assignment = rf"{re.escape(signal.subject)}[\"']?\s*(?::[^=]*=|:?=|:)\s*[\"']?{value}"
    return bool(_FIGURE.fullmatch(new)) or any(re.search(assignment, one.text) for one in signal.evidence)


def _of_value(text: str, span: tuple[int, int], new: str, name: str) -> list[Splice] | None:
    """Another figure may be worked out from this one, and a unit may not be the code's."""
    after = re.split(r"[,;]\s+(?=`?[A-Za-z_]\w+`?[ =:]+\d)", text[span[1] :])[0]
    unit = _UNIT.match(after)
    is_code_unit = unit and re.search(rf"(?i){re.escape(unit[0].strip('`* '))[:3]}[a-z]*$", name)
    if _FIGURE.search(after) or (unit and not is_code_unit):
        return None
    is_explained = not _FIGURE.fullmatch(new) and re.match(r"[`*\"']*\s*[(（]", after)
    before = re.sub(r"`?[A-Za-z_]\w+`?[ =:]+\d\S*[,;]", "", text[: span[0]])  # other names with their values
    is_repeated = places(before + after, text[slice(*span)])
    return None if is_explained or is_repeated else [Splice(*span, new)]
