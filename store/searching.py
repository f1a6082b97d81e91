"""Prepares text and queries for SQLite's full-text index, which takes only spaces for the ends of words."""

import re

# Chinese, Japanese and Korean: their words run together, or carry their particles with them.
_CJK = (
    "\u1100-\u11ff\u3005-\u3007\u3040-\u30ff\u3130-\u318f\u31f0-\u31ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)


def spaced(text: str) -> str:
    """Each such character becomes a word, so that any run of them can be found as a phrase."""
    return re.sub(f"[{_CJK}]", r" \g<0> ", text)


def phrase(text: str) -> str:
    """A query for these words in this order. Empty if there are none."""
    words = re.findall(r"[^\W_]+", spaced(text))
    return f'"{" ".join(words)}"' if words else ""


def short_terms(word: str) -> list[str]:
    """The word itself; but a run of such characters may be a whole clause, so it gives each pair in it."""
    return re.findall(f"(?=([{_CJK}]{{2}}))", word) + re.findall(f"[^{_CJK}]{{2,40}}", word)
