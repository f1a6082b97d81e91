"""Tells what the person typed from what an editor, a program or the clipboard put into their message."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from observerd.observer.transcripts.records import Step

# A paragraph after a paste is taken for the person's closing request only up to this length.
_CLOSING = 300

# Whole messages that an agent's program writes in the user's name.
_GENERATED = (
    "Implement the following plan:",
    "This session is being continued from",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "The user wants to clarify these questions.",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_TASK_NOTICE = '{"task_id":'  # as early versions of Claude Code queued it
_CODEX_REQUEST = "## My request for Codex:"
_GEMINI_FILES = "--- Content from referenced files ---"
# Programs wrap what they add in tags such as <ide_selection>. HTML's own tags have no such names.
_WRAPPED = re.compile(r"<(skill|[a-z]++(?:[-_][a-z]++)++)(?: [^<>\n]{0,300}+)?>")
_ANSWER = re.compile(r'"([^"]*+)"="(.{1,2000}?)"(?=[,.] |$)', re.DOTALL)
_FENCES = ("```", "~~~", '"""')
_HEADING = re.compile(r"#{1,6} \S")
_ITEM = re.compile(r" ?(?:[-*•]|\d{1,2}[.)]) ")
_SET_OFF = (">", "  ", "\t", "|", "$ ", "❯", "⏺", "⎿", "│")


class Speech(NamedTuple):
    own: str
    pasted: str = ""  # also a plan or a brief: text that the agent was given, and the person did not write


def speech_of(step: Step) -> Speech:
    """Of a prompt. An editor's selection and other context that a program added are in neither part."""
    text = step.text.strip()
    if text.startswith(_TASK_NOTICE):
        return Speech("")
    if text.startswith("<command-") and step.role == "brief":
        return _divided(text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip())
    if step.role != "user" or text.startswith(_GENERATED):
        return Speech("", _unwrapped(text).strip())
    request = text.rpartition(_CODEX_REQUEST)[2].partition(_GEMINI_FILES)[0]
    return _divided(_unwrapped(request).strip())


def answers_in(step: Step) -> list[tuple[str, str]]:
    """The questions that Claude Code put to the user through its tool, each with their answer."""
    if step.tool != "AskUserQuestion" or step.failed:
        return []
    return _ANSWER.findall(step.text[:10_000])


def _unwrapped(text: str) -> str:
    kept, position = [], 0
    unclosed: set[str] = set()
    while tag := _WRAPPED.search(text, position):
        name = tag[1]
        end = -1 if name in unclosed or len(unclosed) > 20 else text.find(f"</{name}>", tag.end())
        if end < 0:  # a placeholder that the person typed
            unclosed.add(name)
            kept.append(text[position : tag.end()])
            position = tag.end()
        else:
            kept.append(text[position : tag.start()])
            position = end + len(f"</{name}>")
    return "".join([*kept, text[position:]])


def _divided(text: str) -> Speech:
    """No agent marks a paste, so its form must tell."""
    own: list[str] = []
    pasted: list[str] = []
    for line, is_pasted in _lines(text):
        (pasted if is_pasted else own).append(line)
    return Speech("\n".join(own).strip(), "\n".join(pasted).strip())


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Code and quotations are pasted. So is all after a heading or a colon, but for a closing remark."""
    lines = text.split("\n")
    closing = len(lines) - _closing_lines(text)
    fence = ""
    announced = False
    document_from: int | None = None
    for number, line in enumerate(lines):
        if not line.strip():
            yield line, bool(fence) or document_from is not None
            continue
        if fence or line.lstrip().startswith(_FENCES):
            marks = line.count(fence or line.lstrip()[:3])
            if marks % 2:
                fence = "" if fence else line.lstrip()[:3]
            announced = False
            yield line, True
            continue
        is_item = bool(_ITEM.match(line))
        is_set_off = line.startswith(_SET_OFF)
        starts_document = _HEADING.match(line) or (announced and not is_item and not is_set_off)
        if starts_document and document_from is None:
            document_from = number
        in_document = document_from is not None and not document_from < closing <= number
        announced = line.rstrip().endswith((":", "："))
        yield line, is_set_off or in_document


def _closing_lines(text: str) -> int:
    """How many lines the last paragraph has, if it can be the person's remark on a paste above it."""
    before, _, last = text.rpartition("\n\n")
    is_introduced = before.rstrip().endswith(":") or _HEADING.match(before.rstrip().rpartition("\n")[2])
    is_plain = not (_HEADING.match(last) or _ITEM.match(last))
    is_remark = before and is_plain and not is_introduced and len(last) <= _CLOSING
    return last.count("\n") + 1 if is_remark else 0
