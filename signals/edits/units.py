"""Whether a whole unit of a note is about dead things and nothing else. In doubt it is not."""

import re
from collections.abc import Sequence

from signals.edits.masking import DEAD, OTHER, Dead, falls_with, masked
from signals.edits.outline import Outline
from signals.notes.split import split_claims
from signals.notes.trees import entry_name
from signals.symbols.files import is_test
from store.records import Claim

# An instruction can outlive the thing that it mentions.
_INSTRUCTS = re.compile(
    r"(?i)\b(?:never|always|must|should|do not|don['’]t|avoid|ensure|make sure|remember|prefer|instead|keep"
    r"|important|critical|mandatory|required? (?:before|for all)"
    r"|(?:before|after) (?:every|each|any|you|\w+ing|commit|push)"
    r"|nunca|siempre|sempre|jamais|toujours|immer|niemals|всегда|никогда|нельзя)\b"
    r"|必须|必須|禁止|不要|不得|务必|一律|必ず|ください|반드시|금지|해야"
)
_CONDITION = re.compile(r"(?i)\b(?:before|after|when|if|unless|only|not|no|then|first)\b")
_ILLUSTRATES = re.compile(
    r"(?i)(?<![\w-])(?:single|specific|individual|particular|one (?:test|file)|example|e\.g|like)\b"
    r"|特定|单个|単一|특정|例"
)
_COUNTED = re.compile(
    r"(?i)(?<![\w.-])(?:two|three|four|five|six|seven|eight|nine|ten|both|\d{1,3})(?: [\w-]+){0,2} \w+s\b"
    r"|\(\d{1,3}(?: \w+)?\)|\d{1,3} ?[个個つ개]"
)
_LEANS_BACK = re.compile(
    r"(?i)\W*(?:it|its|they|their|th(?:is|at|ese|ose|ere|en)|otherwise|or|and|also|so|but|which|each|both)\b"
)
_NUMBERED = re.compile(r"(?i)[\s>#]*(?:step )?\d{1,9}[.):]")
_ENDS_SENTENCE = re.compile(r"(?:[`)]|[a-z]{7})[.!?]\s+$|[。！？]\s*$")

_NAMES = rf"{DEAD}(?:\s*(?:[,/、，+&]|,? (?:and|or))\s*{DEAD})*"
_BRACKET = r"\s*[(（][^()（）]*[)）]"
_DASH = r"\s*(?:[:：—–→]|--|->|\s-)\s*"
_DESCRIPTION = rf"(?:{_BRACKET})?(?:{_DASH}(?P<description>.*))?[.。]?"
_HEADED = re.compile(rf"(?:(?:GET|POST|PUT|PATCH|DELETE) )?{_NAMES}(?: [a-z]+)?{_DESCRIPTION}")
_LABELLED = re.compile(
    rf"(?P<label>[^:：{DEAD}{OTHER}.。;]{{1,60}}?){_DASH}"
    rf"(?:[Ss]ee |[Rr]un )?{_NAMES}{_DESCRIPTION}"
)
_TITLED = re.compile(rf"(?:[\w-]+ ){{1,3}}[(（]{_NAMES}[)）]{_DESCRIPTION}")
_WORDS = r"[\w'/-]+"
# The few ways in which a sentence only points at a thing.
_POINTER = re.compile(
    rf"(?i)(?:(?:for(?: {_WORDS}){{1,6}}, )?(?:please )?(?:see(?: also)?|refer to|consult|read|run|use|check)"
    rf"(?: the)? {_NAMES}"
    rf"(?: (?:for|to)(?: {_WORDS}){{1,12}})?"
    rf"|(?:{_WORDS} ){{1,5}}(?:is|are|lives?|comes?|defined|located|found|documented|stored|kept)"
    rf"(?: available)? (?:in|at|under|from):? {_NAMES}"
    rf"|(?:{_WORDS} ){{1,2}}(?:with|via) {_NAMES}"
    rf"|(?:详见|参见|参考|见|詳細は|자세한 내용은)[:：]? ?{_NAMES}[^,，;；{OTHER}]{{0,14}})[.。]?"
)
_MAX_LABEL, _MAX_NAME = 7, 4  # words
_MAX_FOREIGN_LABEL = 24  # bytes; beyond English, no list of words tells an instruction


def dead_unit(outline: Outline, claim: Claim, dead: Sequence[Dead]) -> list[Claim] | None:
    """The claims that can go together. The caller checks that they name nothing that lives."""
    unit = outline.unit(claim)
    if not _is_about(outline, claim, dead) or any(instructs(one.text) for one in unit):
        return None
    if claim.kind in ("item", "row") and claim.context and has_count(claim.context[-1]):
        return None
    if claim.kind in ("item", "row") and _is_list_leant_on(outline, claim):
        return None
    is_in_step = any(_NUMBERED.match(label) for label in claim.context[-2:])
    if claim.kind == "command" and is_in_step:
        return None
    return unit if all(map(is_label, outline.emptied_by(unit))) else None


def _is_list_leant_on(outline: Outline, entry: Claim) -> bool:
    """The sentence after a list may speak of all its entries."""
    below = next((other for other in outline.after(entry) if other.kind != entry.kind), None)
    return below is not None and below.kind == "sentence" and _LEANS_BACK.match(below.text) is not None


def has_count(text: str) -> bool:
    return _COUNTED.search(text) is not None


def instructs(text: str) -> bool:
    return _INSTRUCTS.search(text) is not None


def is_label(claim: Claim) -> bool:
    """Whether a lead-in or heading only names what stands under it."""
    is_short = len(claim.text.split()) <= _MAX_LABEL + 1
    return is_short and "`" not in claim.text and not instructs(claim.text)


def heads(claim: Claim, dead: Sequence[Dead]) -> bool:
    """Whether the claim is an entry for a dead thing, so that all the rest of it describes that."""
    if claim.kind == "tree":
        name = entry_name(claim.text)
        return any(one.kind == "path" and name.strip("/") == one.words.strip("/") for one in dead)
    if claim.kind == "command":
        return any(falls_with(_code_of(claim), one) for one in dead)
    shape = _shape(claim.text, dead)
    if claim.kind == "row":
        return _is_dead_row(shape)
    return shape.startswith(DEAD) or bool(_LABELLED.fullmatch(shape) or _TITLED.fullmatch(shape))


def _is_about(outline: Outline, claim: Claim, dead: Sequence[Dead]) -> bool:
    match claim.kind:
        case "tree":
            if not heads(claim, dead):
                return False
            rest = claim.text.partition(entry_name(claim.text))[2]
            lists_more = re.match(r"\s*[,/+&]\s*[\w.]|/? +[\w.-]+(?:/|\.[a-z]+)(?:\s|$)", rest) is not None
            return not lists_more
        case "command":
            if any(one.kind == "dependency" for one in dead):
                return False  # another program may do the same job
            return heads(claim, dead) and _is_free_command(outline, claim, dead)
        case "row":
            opens_row = _shape(claim.text, dead).lstrip("| ").startswith(DEAD)
            return heads(claim, dead) and (opens_row or not any(map(_is_folder, dead)))
        case "item":
            is_step = _NUMBERED.match(outline.lead(claim)) is not None
            return is_entry(claim.text, dead, may_point=not is_step)
        case "sentence":
            return is_entry(claim.text, dead) and _stands_apart(outline, claim)
    return False


def _is_folder(dead: Dead) -> bool:
    return dead.kind == "path" and dead.words.endswith("/")


def _shape(text: str, dead: Sequence[Dead]) -> str:
    """One character for each name, and no emphasis, check box or opening symbol."""
    shape = re.sub(rf"([{DEAD}{OTHER}])\1+", r"\1", masked(text, dead)).replace("*", "")
    return re.sub(rf"^(?:\[[ xX]\]|[^\w{DEAD}{OTHER}|(])+", "", " ".join(shape.split()))


def is_entry(text: str, dead: Sequence[Dead], *, may_point: bool = True) -> bool:
    shape = _shape(text, dead)
    if headed := _HEADED.fullmatch(shape) or (may_point and _TITLED.fullmatch(shape)):
        description = headed["description"] or ""
        is_step = not may_point and any(one.kind == "command" for one in dead)
        return not is_step and not re.search(r"→|->|[.;。；]\s*\S.*[.;。；]\s+\S", description)
    if not may_point:
        return False
    if labelled := _LABELLED.fullmatch(shape):
        if any(one.kind == "dependency" or _is_folder(one) for one in dead):
            return False  # the label names a job, which another package or place may have taken over
        label, description = labelled["label"], labelled["description"] or ""
        is_plain = _only_names(label, dead) and not _CONDITION.search(label)
        return (
            is_plain and not _ILLUSTRATES.search(label) and not re.search(r"→|->|[.;] |[。；].", description)
        )
    return _only_points(shape)


def _only_names(label: str, dead: Sequence[Dead]) -> bool:
    """A long label may be a statement of its own. Before a command, it says what that does."""
    if not label.isascii():
        return len(label.split()) <= 2 and len(label.encode()) <= _MAX_FOREIGN_LABEL
    has_room = label.startswith("For ") or any(one.kind == "command" for one in dead)
    return len(label.split()) <= (_MAX_LABEL if has_room else _MAX_NAME)


def _only_points(shape: str) -> bool:
    return bool(_POINTER.fullmatch(shape)) and not (_CONDITION.search(shape) or instructs(shape))


def pointing_sentence(text: str, dead: Sequence[Dead]) -> tuple[int, int] | None:
    """In a claim of several sentences, one that only points at a dead thing, with the space beside it."""
    sentences = split_claims(text, "")
    if len(sentences) < 2 or any(one.kind != "sentence" for one in sentences):
        return None
    for index, one in enumerate(sentences):
        starts_clearly = index == 0 or one.text.startswith("See ") or _ENDS_SENTENCE.search(text[: one.start])
        is_leant_on = _LEANS_BACK.match(text, one.end) or "**" in one.text
        if starts_clearly and not is_leant_on and _only_points(_shape(one.text, dead)):
            return (sentences[index - 1].end, one.end) if index else (0, sentences[1].start)
    return None


def _is_dead_row(shape: str) -> bool:
    """The first name of the row fills a cell, and is dead."""
    cells = [cell.strip() for cell in shape.strip("| ").split("|")]
    index = next((i for i, cell in enumerate(cells) if DEAD in cell or OTHER in cell), None)
    if index is None or not re.fullmatch(rf"{_NAMES}(?:{_BRACKET})?", cells[index]):
        return False
    labels = " ".join(cells[:index])
    return index == 0 or (len(cells) <= 3 and len(labels.split()) <= _MAX_LABEL)


def _code_of(command: Claim) -> str:
    return " ".join(re.split(r"\s#\s", command.text)[0].replace("\\\n", " ").split())


def _is_free_command(outline: Outline, claim: Claim, dead: Sequence[Dead]) -> bool:
    """An entry of its own: it stands alone or has its own comment. Any other may be a step."""
    group = outline.command_group(claim)
    own_comments = re.split(r"\s#\s", claim.text)[1:]
    comments = [*(one.text.lstrip("# ") for one in group if one.kind == "code"), *own_comments]
    following = outline.line(group[-1].line_end + 1).strip()
    if any(_NUMBERED.match(text) or _LEANS_BACK.match(text) for text in comments):
        return False
    if following.startswith("#") and _LEANS_BACK.match(following):
        return False
    runs_a_test = any(one.kind == "path" and is_test(one.words) for one in dead)
    if runs_a_test or any(_ILLUSTRATES.search(text) for text in comments):
        return False  # it also shows how to run any other
    is_alone = sum(one.kind == "command" for one in group) == 1
    return is_alone or len(outline.unit(claim)) > 1 or bool(own_comments)


def _stands_apart(outline: Outline, claim: Claim) -> bool:
    """A full stop may be an abbreviation's, and the next sentence may lean on this one."""
    above, below = outline.before(claim), next(iter(outline.after(claim)), None)
    if any(one.text.rstrip("*").endswith((":", "：")) for one in (claim, above) if one):
        return False
    if outline.lead(claim).strip(" \t>") and not _ENDS_SENTENCE.search(outline.lead(claim)):
        return False
    follows_line = above and above.kind == "sentence" and above.line_end + 1 == claim.line_start
    if (
        above
        and follows_line
        and not (claim.text.startswith("**") or _ENDS_SENTENCE.search(above.text + " "))
    ):
        return False
    if below is None or below.kind == "heading":
        return True
    if below.line_start == claim.line_end and not _ENDS_SENTENCE.search(claim.text + " "):
        return False
    is_title = claim.text.startswith(("**", "`")) and below.kind != "sentence"
    return not is_title and not (below.kind == "sentence" and _LEANS_BACK.match(below.text))
