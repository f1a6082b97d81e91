"""Whether an edit would leave text beside it that rests on the old words."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from signals.anchors.names import is_compound
from signals.anchors.paths import tail_of
from signals.edits.likeness import bare
from signals.edits.masking import Dead, places
from signals.facts.codebase import Codebase
from signals.notes.trees import entry_name
from signals.symbols.tokens import find_word
from store.records import Claim, Signal

_CODE = ("command", "code")


def still_use(others: Iterable[Claim], old: Dead) -> bool:
    """After a correction: a procedure or an explanation that is half renamed is no better than before."""
    if old.kind == "symbol":
        return any(places(claim.text, old.words) for claim in others if claim.kind != "description")
    code = (claim for claim in others if claim.kind in _CODE)
    return old.kind == "path" and any(places(claim.text, old.words) for claim in code)


def strands_others(code: Codebase, fix: str, old: str, mended: Sequence[str]) -> bool:
    """Whether the corrected claim still puts something that is not there in the folder that was left."""
    folder = posixpath.dirname(tail_of(old))
    paths = re.findall(rf"(?<![\w/.-]){re.escape(folder)}/[\w./-]*\w(?![\w/.-]*[*<{{])", fix)
    missing = (path for path in paths if folder and not code.now.ending(path))
    return any(not any(f"/{one}".endswith(f"/{path}") for one in mended) for path in missing)


def is_listed(section: Iterable[Claim], claim: Claim, new: str) -> bool:
    """Whether the new name has an entry already. Then two things became one, and a correction repeats it."""
    return any(other.kind == claim.kind and _names(other.text, new) for other in section)


def has_entry(section: Iterable[Claim], claim: Claim, signal: Signal, new: str) -> bool:
    """The same for a path. In a tree, a path that leads through an entry belongs on that branch."""
    beside = [one for one in section if (one.kind, one.context) == (claim.kind, claim.context)]
    others = [one.text for one in beside if one.start != claim.start]
    old, new = signal.was_in or signal.subject.rstrip("/"), new.rstrip("/")
    name = posixpath.basename(new)
    if claim.kind == "tree":
        branch = new.removeprefix(old.removesuffix(signal.subject.strip("/"))).partition("/")[0]
        if not {branch, name}.isdisjoint(entry_name(text).rstrip("/") for text in others):
            return True
    if name == posixpath.basename(old) or claim.kind not in ("item", "row"):
        return False
    spelt = name if signal.replacement is None and "*" not in name else new
    return any(re.search(rf"(?<![\w.-]){re.escape(spelt)}(?!/?[\w.*-])", text) for text in others)


def still_speak_of(others: Iterable[Claim], rest: str, dead: Dead) -> bool:
    """After a removal: an example, a remark or the `rest` of the claim would have nothing to be about."""
    is_described = dead.kind == "path" and find_word(rest.lower(), bare(dead.words.rstrip("/")).lower()) >= 0
    # A note's description is mended with the claim that it repeats.
    return is_described or any(speaks_of(claim, dead) for claim in others if claim.kind != "description")


def keep_folder(unmended: Iterable[Signal], removed: Signal) -> bool:
    """Whether the dead file's folder is dead too, and keeps its entry. The two share one fate."""
    path = removed.was_in or ""
    return any(one.kind == "path" and one.was_in and path.startswith(one.was_in + "/") for one in unmended)


def speaks_of(claim: Claim, dead: Dead) -> bool:
    name = posixpath.basename(dead.words.rstrip("/")) if dead.kind == "path" else dead.words
    code = claim.text if claim.kind in _CODE else " ".join(re.findall(r"`[^`]+`", claim.text))
    if dead.kind != "path":
        if dead.kind == "dependency":
            return _names(claim.text.lower(), name.lower())
        is_ordinary_word = name.islower() and not is_compound(name)
        return _names(_without_comments(code) if is_ordinary_word else claim.text, name)
    is_imported = claim.kind == "code" and re.search(r"\b(?:import|require|use)\b", code) is not None
    if (is_imported or is_compound(bare(name))) and find_word(code, bare(name)) >= 0:
        return True
    return _names(claim.text, name) if "." in name else _names(code, dead.words.rstrip("/"))


def _names(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w:.-]){re.escape(name)}(?![\w:-]|\.\w)", text) is not None


def _without_comments(code: str) -> str:
    return re.sub(r"(?m)(?:^|\s)#\s.*", "", code)
