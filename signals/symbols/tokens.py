"""The words of a file, found at the speed of `bytes.split`."""

import re
import string

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_SPACES = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_WORD = re.compile(r"[A-Za-z0-9_]+")


def tokens(data: bytes) -> list[bytes]:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.replace(b"\0", b"")  # UTF-16
    return [] if _is_binary(data) else data.translate(_SPACES).split()


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:2000]


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def find_word(text: str, word: str, start: int = 0) -> int:
    """Where `word` next stands by itself, or -1. A hyphenated word must not go on with a hyphen either."""
    joiners = "_-" if "-" in word else "_"
    while (at := text.find(word, start)) >= 0:
        edges = text[max(at - 1, 0) : at] + text[at + len(word) : at + len(word) + 1]
        if not any(edge in joiners or (edge.isascii() and edge.isalnum()) for edge in edges):
            return at
        start = at + 1
    return -1
