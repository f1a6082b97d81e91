"""Sizes up JSON before it is parsed: each value will take some 80 bytes of memory, however short it is."""

MAX_VALUES = 1_000_000
_OTHERS = bytes(byte for byte in range(256) if byte not in b"{[,:")
_CHUNK = 256 * 1024


def has_more_values(data: bytes | str, limit: int = MAX_VALUES) -> bool:
    """Keys count as values. Each follows one of `{[,:`, so those are counted, outside strings."""
    if len(data) <= limit:
        return False
    if isinstance(data, bytes) and len(data.translate(None, _OTHERS)) <= limit:
        return False  # even with those inside strings, which is far quicker to tell
    values, in_string, escape = 0, False, b""
    for start in range(0, len(data), _CHUNK):
        part = data[start : start + _CHUNK]
        chunk = escape + (part.encode(errors="replace") if isinstance(part, str) else part)
        if b'"' in chunk or chunk.endswith(b"\\"):
            chunk = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if chunk.endswith(b"\\") else b""
        pieces = chunk.split(b'"')
        outside = b"".join(pieces[in_string::2])
        in_string ^= len(pieces) % 2 == 0
        values += len(outside.translate(None, _OTHERS))
        if values > limit:
            return True
    return False
