"""Compares the version in a note with what a manifest asks for. In a note, `3.9+` is a lower bound."""

import re
from typing import Literal

# For each runtime, how many numbers make a release that matters.
_RUNTIMES = dict.fromkeys(("python", "go", "rust", "ruby", "php", "bun"), 2)
_RUNTIMES |= dict.fromkeys(("node", "java", "dotnet"), 1)


def numbers(text: str) -> tuple[int, ...]:
    found = re.search(r"\d{1,9}(?:\.\d{1,9}){0,2}", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def allows(package: str, spec: str, version: str) -> bool:
    return any(_allows(package, part.strip(), version) for part in spec.split("||"))


def _allows(package: str, spec: str, version: str) -> bool:
    length = min(len(numbers(version)), len(numbers(spec)))
    said, asked = numbers(version)[:length], numbers(spec)[:length]
    if said == asked:
        return True
    if said > asked:
        is_compatible = spec.startswith(("^", "~")) and said[0] == asked[0]
        return is_compatible or spec.startswith(">") or package in _RUNTIMES
    if not version.endswith("+"):
        return False
    # "React 18+" stays true of 19. "Python 3.9+" does not once 3.12 is the least that works.
    is_least = spec.startswith((">", "^")) or package in ("go", "rust")
    return package not in _RUNTIMES or not is_least


def size_of_difference(package: str, spec: str, version: str) -> Literal["major", "minor", "patch"]:
    said, asked = numbers(version), numbers(spec)
    major = _RUNTIMES.get(package, 2 if said[0] == 0 else 1)
    if said[:major] != asked[:major]:
        return "major"
    return "patch" if said[:2] == asked[:2] else "minor"
