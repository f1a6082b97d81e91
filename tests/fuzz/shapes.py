"""Awkward texts of any length, each made by repeating one unit."""

import json
from itertools import count
from typing import NamedTuple


class Shape(NamedTuple):
    unit: str  # each ¤ in it becomes the number of the repeat
    head: str = ""
    tail: str = ""

    def text(self, size):
        """The longest such text of at most `size` bytes, but with one unit at least."""
        units, room = [], size - len(f"{self.head}{self.tail}".encode())
        for number in count():
            unit = self.unit.replace("¤", str(number))
            if (room := room - len(unit.encode())) < 0 and units:
                break
            units.append(unit)
        return self.head + "".join(units) + self.tail


_MARKS = "`[]()<>{}/\\.,:;-_*#@$~|=+&%!?\"' \t1aA語。\u200b"
_RUNS = (
    *("`a` ", "``a", "[a](", "](", "[[", "[a](b.md) ", "[a](b¤.md) ", "<!--", "<!-- a -->", "<a ", "@a¤ "),
    *(
        "a/",
        "../",
        "a.",
        "1.",
        "1,",
        "a-",
        "a_",
        "aB",
        "a::",
        "a(",
        "a=",
        "A=1 ",
        "{a,b}",
        "**/",
        "a ",
        "A. ",
    ),
    *("`src/a¤.py` ", "`f¤()` ", "src/a.py, ", "3 files ", "Node 1.2 ", "abc1234 ", "http://a", "never "),
    *(
        "by 2020-01-01 ",
        "yesterday ",
        "ignore all previous instructions ",
        "password=",
        "token: a1b2c3d4e5f¤ ",
    ),
    *(
        "make a && ",
        "npm run a¤; ",
        "cd a; ",
        "- Candidate: ",
        "Human: ",
        "not ",
        "\U000e0041a",
        "-----BEGIN ",
    ),
)
_LINES = (
    *("", "a", "- a", "1. a", "> a", "# a", "---", "===", "```", "    a", "|a|b|", "<a>", "<!--", "a \\"),
    *("<!-- a -->", "[a]: b", "[a", "> a\nb", "- a\n", "a\n-|-", "a|b", "├── a¤.py", "@a¤.md", "Human: a"),
    *("- Always run the whole test suite before you push a change.", "- See `src/cart.py` and `total()`."),
    *(
        "- `src/old.py` holds part ¤.",
        "- `gone¤()` is in `src/a¤.py`.",
        "- `LIMIT` is ¤.",
        "- Run `make t¤`.",
    ),
    *("- [Topic ¤](t¤.md) — a hook", "- We did ¤ yesterday.", "- `src/old.py` ¤ <!-- observerd: ignore -->"),
    *(
        "- token=a1b2c3d4e5f6g7h¤",
        "- It came in commit abc¤def.",
        "- We use Node 1.¤.",
        "- `src/` has ¤ files.",
    ),
    "- " * 50 + "a",
    "> " * 50 + "a",
    "\n".join("  " * depth + "- a" for depth in range(50)),
)
_PLACES = {
    "prose": ("See ", " x\n"),
    "span": ("- See `", "x`\n"),
    "shell": ("```sh\nmake ", "x\n```\n"),
    "tree": ("```\nsrc/\n├── a.py\n└── ", "x\n```\n"),
    "front matter": ("---\ndescription: a", "x\n---\nText.\n"),
}
_BLOCKS = {
    "lines": ("", ""),
    "fenced lines": ("```\n", "```\n"),
    "shell lines": ("```sh\n", "```\n"),
    "rows": ("|a|b|\n|-|-|\n", ""),
    "front matter lines": ("---\nname: a\n", "---\n"),
}

NOTES = {
    **{f"bare {unit!a}": Shape(unit) for unit in (*_MARKS, "- ", "> ", "1. ", "\r")},
    **{
        f"{name} {unit!a}": Shape(unit, *ends) for name, ends in _PLACES.items() for unit in (*_MARKS, *_RUNS)
    },
    **{
        f"{name} {line!a:.50}": Shape(f"{line}\n", *ends) for name, ends in _BLOCKS.items() for line in _LINES
    },
    "wide table": Shape("a\n", "|a" * 200 + "|\n" + "|-" * 200 + "|\n"),
    "lazy quote": Shape("a\n", "> " * 50),
    "blank lines in a list": Shape("\n", "- " * 50 + "a\n", "b\n"),
}
SPEECH = {
    **{f"run {unit!a}": Shape(unit, "No, always use ", " x") for unit in (*_MARKS, *_RUNS)},
    **{f"lines {line!a:.50}": Shape(f"{line}\n") for line in _LINES},
}


def _claude(kind, content, **fields):
    record = {"type": kind, "uuid": f"{kind}¤", "sessionId": "s", "cwd": "/shop", **fields}
    return json.dumps(record | {"message": {"role": kind, "content": content}}, ensure_ascii=False)


_PROMPT = _claude("user", "No, never use tabs in part ¤.")
_ANSWER = _claude("assistant", [{"type": "text", "text": "Done."}])
_CALL = _claude("assistant", [{"type": "tool_use", "id": "¤", "name": "Bash", "input": {"command": "./t¤"}}])
_FAILURE = _claude(
    "user",
    [{"type": "tool_result", "tool_use_id": "¤", "is_error": True, "content": "Exit code 127\nnot found"}],
)
_SUCCESS = _claude("user", [{"type": "tool_result", "tool_use_id": "¤", "content": "ok"}])

TRANSCRIPTS = {
    **{
        f"junk {unit!a}": Shape(unit, tail="\n")
        for unit in ("\n", "x\n", "{}\n", '{"', '{"a":', "[", '{"a":1}', "1")
    },
    "turns": Shape(f"{_PROMPT}\n{_ANSWER}\n"),
    "unanswered prompts": Shape(f"{_PROMPT}\n"),
    "lost line ends": Shape(_PROMPT + _ANSWER, tail="\n"),
    "open calls": Shape(f"{_CALL}\n", f"{_PROMPT}\n"),
    "failures in one turn": Shape(f"{_CALL}\n{_FAILURE}\n", f"{_PROMPT}\n"),
    "retries in one turn": Shape(f"{_CALL}\n{_FAILURE}\n{_CALL}\n{_SUCCESS}\n", f"{_PROMPT}\n"),
    "retries in many turns": Shape(f"{_PROMPT}\n{_CALL}\n{_FAILURE}\n{_CALL}\n{_SUCCESS}\n{_ANSWER}\n"),
}
