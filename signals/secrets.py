"""Finds credentials in text and replaces them with marks, in linear time and without moving any line."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

MARK = "[redacted:"


class Secret(NamedTuple):
    """A span of one line."""

    kind: str
    start: int
    end: int


class _Shape(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # lower case; the pattern is neither compiled nor run unless one is there
    pattern: str  # the last group that matched is the secret, or else the whole match
    real: Callable[[str], bool]


_PLACEHOLDER = (
    r"(?i)^[$%<{\[(*~]|^\.{0,2}/|\.\.\.|…|xxxx|\*\*\*|your[-_ ]|[-_]here$|^example|placeholder|change[-_]?me"
    r"|^(?:pass(?:word|wd)?|secret|token|true|false|null|none|nil|undefined|str(?:ing)?|required|optional)$"
)
_REFERENCE = r"[A-Za-z_][\w.:]*[(\[<].*|[A-Za-z_]+(?:(?:\??\.|::|->)\w+)+!?|[A-Z]+(?:_[A-Z0-9]+)+|[\d._-]{1,9}|\w+://.*"
# Words, or the name of a type with what follows it in a signature.
_WORDS = (
    r"(?:[A-Z]?[a-z]{2,}+(?:8|16|32|64|128|256|512)(?=[A-Z][a-z])|[A-Z]?[a-z]{2,}+[-_./]?|[A-Z]{2,}+)++"
    r"(?:[|)>][\]\[|)>:{=A-Za-z]*+)?"
)


def _varied(value: str) -> bool:
    return len(set(value[-16:])) > 4


def _literal(value: str) -> bool:
    return not re.search(_PLACEHOLDER, value)


def _random(value: str) -> bool:
    return _varied(value) and _literal(value) and not re.fullmatch(r"[a-z_./-]+|[A-Z_]+|[A-Z]?[a-z]+", value)


def _assigned(value: str) -> bool:
    """A value, rather than a word or the code that fetches one."""
    wordy = re.fullmatch(_WORDS, value)
    return _literal(value) and not wordy and not re.fullmatch(_REFERENCE, value)


def _noisy(value: str) -> bool:
    """It falls into many short runs of letters and digits, as names and words do not."""
    runs = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]+(?![a-z]{2})|[A-Za-z]|\d+", value)
    numbers = sum(run.isdigit() for run in runs)
    longest_mean = 2.2 if numbers == 0 else 2.9 if numbers < 3 else 5
    return len(runs) >= 5 and sum(map(len, runs)) < longest_mean * len(runs) and _literal(value)


def _password(value: str) -> bool:
    return _literal(value) and not re.fullmatch(_REFERENCE, value)


def _prefixed(kind: str, prefixes: str, rest: str) -> _Shape:
    names = prefixes.split()
    pattern = rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{'|'.join(map(re.escape, names))}){rest}"
    return _Shape(kind, tuple(name.lower() for name in names), pattern, _varied)


_PASSWORD = r"(?i:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd)"
_KEY = r"(?i:secret|token|credentials?|api[_ -]?key|[_-]key|(?:access|account|private|secret)key)"
_GETS = r"""(?:\\?["'`]|\*\*)?[ \t]{0,8}(?::=|=>|[:=]|(?<= )is:?(?= ))(?:\*\*(?= ))?[ \t]{0,8}"""
_KEY_HINTS = ("secret", "token", "credential", "key")
_QUOTED = r"""\\?(?:"([^"\r\n\\]{4,200}+)\\?"|'([^'\r\n]{4,200}+)')"""
_BARE = r"""\\?["'`]?([^\s"'`,;&\\]{6,4096})(?<![.)}\]])"""

_SHAPES = (
    _Shape("api-key", ("sk-",), r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))sk-[A-Za-z0-9_-]{20,}+", _random),
    _prefixed("api-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ gsk_ xai- pplx-", "[A-Za-z0-9]{20,}+"),
    _prefixed("api-key", "AIza GOCSPX- ya29. sk-ant-", "[A-Za-z0-9_-]{20,}+"),
    _prefixed("api-key", "SG.", r"[A-Za-z0-9_-]{16,64}+\.[A-Za-z0-9_-]{16,}+"),
    _prefixed("aws-key", "AKIA ASIA", "[A-Z0-9]{16}(?![A-Z0-9])"),
    _prefixed("token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "[A-Za-z0-9_]{20,}+"),
    _prefixed("token", "npm_ hf_ dop_v1_ shpat_ lin_api_ sbp_ ntn_", "[A-Za-z0-9]{30,}+"),
    _prefixed("token", "glpat- pypi-Ag hvs. xoxa- xoxb- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9_-]{16,}+"),
    _prefixed("token", "dckr_pat_ tskey- sntrys_ sntryu_ glsa_ glc_ ATATT3", "[A-Za-z0-9_=-]{24,}+"),
    _prefixed("token", "r8_ secret_", "[A-Za-z0-9]{36,}+"),
    _prefixed("api-key", "dapi key-", "[a-f0-9]{32}(?![a-f0-9])"),
    _Shape("token", (":aa",), r"(?<=\d{8}:)AA[\w-]{30,}+", _varied),
    _prefixed("private-key", "AGE-SECRET-KEY-", "[A-Z0-9]{20,}+"),
    _Shape("token", ("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+", _varied),
    _Shape(
        "token",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,}+)",
        _random,
    ),
    _Shape("password", ("://",), r"://[^\s:/@\[]{0,100}+:([^\s/]{3,200})@", _literal),
    _Shape("token", ("://",), r"://([\w-]{20,200}+)@", _noisy),
    _Shape("token", ("sig", "auth="), r"(?i:[?&;-]sig(?:nature)?|auth)=([\w%+/=-]{20,}+)", _noisy),
    _Shape("password", (" login ",), r""" login .{0,200}?(?<= )-p ["']?([^\s"']{6,}+)""", _assigned),
    _Shape(
        "password",
        (" -u ", "--user "),
        r"""curl .{0,200}?(?:-u|--user) ["']?[\w.@-]++:([^\s"']++)""",
        _literal,
    ),
    _Shape("password", ("mysql",), r"""mysql\w{0,5} .{0,200}?(?<= )-p["']?([^\s"']{4,}+)""", _literal),
    _Shape("password", ("sshpass",), r"""sshpass -p ?["']?([^\s"']{4,}+)""", _literal),
    _Shape("token", ("bearer ",), r"(?i:bearer) ([A-Za-z0-9._~+/=-]{12,}+)", _random),
    _Shape(
        "token",
        ("authorization",),
        rf"(?i:authorization{_GETS}.?(?:basic|token)) ([\w.+/=-]{{8,}}+)",
        _random,
    ),
    _Shape("token", ("cookie:",), r"""(?i:cookie): ?[\w.-]{1,100}+=([^\r\n"']{12,}+)""", _random),
    _Shape("password", ("pass", "pwd"), _PASSWORD + _GETS + _QUOTED, _password),
    _Shape("password", ("pass", "pwd"), rf"(?:PASS(?:WORD|WD)?=|[?&;][Pp]assword=){_BARE}", _password),
    _Shape("password", ("pass", "pwd"), rf"(?:{_PASSWORD}{_GETS}|--password ){_BARE}", _assigned),
    _Shape(
        "secret",
        _KEY_HINTS,
        rf"(?:{_KEY}{_GETS}|--(?:token|secret|api-key) ){_BARE}",
        lambda value: len(value) >= 12 and _assigned(value) and _random(value),
    ),
    # In prose nothing but a space follows the name, so the value itself must look like no word.
    _Shape("password", ("pass", "pw"), rf"(?:{_PASSWORD}|\b(?i:pwd?)) [\"'`]?([\w!@#%^*+=-]{{8,}}+)", _noisy),
    _Shape(
        "secret",
        _KEY_HINTS,
        r"""(?i:secret|token|(?:api|access|secret|license)[_ -]?key) ["'`]?([\w+=-]{16,}+)""",
        _noisy,
    ),
)
_HINTS = tuple({hint for shape in _SHAPES for hint in shape.hints})

_KEY_BLOCK = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"((?:[\s\\\"',+>]|[\w/=]++(?= *+(?:[\r\n\\\"'+\t]|--|$))|[\w/=]{16,}+|(?:Proc-Type|DEK-Info):.*+|→)*+)"
)


def _candidates(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    present = {hint for hint in _HINTS if hint in lowered}
    for shape in _SHAPES if present else ():
        if not present.isdisjoint(shape.hints):
            for match in re.finditer(shape.pattern, text):
                group = match.lastindex or 0
                if MARK not in match[group] and shape.real(match[group][:200]):
                    yield Secret(shape.kind, *match.span(group))
    if "private key" in lowered:
        for block in re.finditer(_KEY_BLOCK, text):
            for line in re.finditer(r"\\[nr]|([A-Za-z0-9+/=]{16,})", block[1]):
                if line[1]:
                    yield Secret("private-key", block.start(1) + line.start(), block.start(1) + line.end())


def find_secrets(text: str) -> list[Secret]:
    """In reading order, never overlapping."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def redact(text: str) -> str:
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], f"{MARK}{secret.kind}]"]
        position = secret.end
    return "".join([*parts, text[position:]]) if parts else text


def may_hold_secret(redacted: str) -> bool:
    """A mark, or a long random word that nothing names. For text that can just as well be dropped."""
    return MARK in redacted or any(map(_noisy, re.findall(r"[A-Za-z0-9]{20,}+", redacted)))


def restore(redacted_fix: str, exact_original: str) -> str | None:
    """Put the original's secrets back into a rewrite of it; None if it is unclear which goes where."""
    mark = re.escape(MARK) + r"[a-z-]{1,20}\]"
    wanted = re.findall(mark, redacted_fix)
    if not wanted:
        return redacted_fix
    secrets = find_secrets(exact_original)
    if wanted != [f"{MARK}{secret.kind}]" for secret in secrets]:
        return None
    values = (exact_original[secret.start : secret.end] for secret in secrets)
    return re.sub(mark, lambda _: next(values), redacted_fix)
