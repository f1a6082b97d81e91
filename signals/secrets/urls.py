"""Passwords, tokens and signatures in URLs."""

import re
from collections.abc import Iterator

from signals.secrets import values, wording
from signals.secrets.spans import Secret

# The password runs to the last `@`, since people do not escape the `/`, `#` and `@` in it.
_USERINFO = r"://([^\s:/\[]{0,100}+):(\S{1,400})@(?=[\w\[$<{%/])"
_GO_DSN = r"(?<![\w.-])[\w.-]{1,60}+:(?<!mysql:)(?<!mariadb:)(\S{1,200})@(?:tcp|unix)\("
_BY_LOOKS = {
    "://": r"://([\w-]{20,200}+)(?::|:x-oauth-basic)?@",
    "sig": r"(?i:[?&;-]sig(?:nature)?)=([\w%+/=-]{20,}+)",
    "auth=": r"(?i:auth)=([\w%+/=-]{20,}+)",
    "hooks.slack.com": r"hooks\.slack\.com/services/([\w/-]{20,}+)",
    "/api/webhooks/": r"/api/webhooks/([\w/-]{20,}+)",
}


def find(text: str, lowered: str) -> Iterator[Secret]:
    if "://" in text and "@" in text:
        yield from _passwords(text)
    for dsn in re.finditer(_GO_DSN, text) if "@tcp(" in text or "@unix(" in text else ():
        if values.is_secret(dsn[1], "password", "literal"):
            yield Secret("password", *dsn.span(1))
    for hint, pattern in _BY_LOOKS.items():
        for match in re.finditer(pattern, text) if hint in lowered else ():
            if not wording.is_written(match[1][: values.WINDOW]):
                yield Secret("token", *match.span(1))


def _passwords(text: str) -> Iterator[Secret]:
    position = 0
    while url := re.compile(_USERINFO).search(text, position):
        position = url.start(2)
        # In JSON or a list, the last `@` may belong to the next item.
        own = re.split(r"""["'],["'][a-z_]{2}|[a-z]{3}://""", f"{url[2]}@", maxsplit=1)[0]
        password = own.rpartition("@")[0]
        if not _is_port_and_path(url[1], password) and values.is_secret(password, "password", "literal"):
            yield Secret("password", url.start(2), url.start(2) + len(password))
            position += len(password)


def _is_port_and_path(host: str, rest: str) -> bool:
    """As in `http://localhost:5173/@vite/client`."""
    port = re.fullmatch(r"(?:\d{2,5}|\$\{?[A-Z_]+\}?)[/?](.*)", rest)
    if port is None:
        return False
    return "." in host or host == "localhost" or len(port[1]) < 4 or wording.is_written(port[1])
