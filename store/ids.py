"""Stable identifiers, derived from content."""

import hashlib


def digest(*parts: str | bytes, length: int = 16) -> str:
    """Hash the parts to hex digits. Moving a boundary between two parts changes the result."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:length]


def short_id(*parts: str | bytes) -> str:
    """An id that people type: of an alert, a proposal or a finding."""
    return digest(*parts, length=10)
