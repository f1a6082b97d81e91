"""The rule `symbol-missing`."""

import re
from collections.abc import Iterator

from signals.anchors.mention import Mention, Stance
from signals.anchors.names import is_compound
from signals.anchors.paths import is_placeholder
from signals.facts.inquiry import Inquiry
from signals.facts.names import homes, names
from signals.facts.places import places
from signals.rules.rule import Remark, rule
from signals.symbols.files import SOURCE_EXTENSIONS, extension


@rule("symbol-missing")
def symbol_missing(inquiry: Inquiry) -> Iterator[Remark]:
    """Beside the project's own files or names, the note has one that the code does not."""
    for name in inquiry.once(names):
        mention = name.mention
        if name.state != "unseen" or mention.form != "span" or not is_compound(mention.value):
            continue
        if inquiry.stance(mention) & ~(Stance.GENERATED | Stance.OPTIONAL) or is_placeholder(mention.value):
            continue
        message = f"{mention.value} is nowhere in the code, nor was it when this was written."
        if _is_spelt_otherwise(inquiry, mention):
            continue
        if _is_among_own(inquiry, mention):
            yield Remark("suspect", mention, message, 0.4)
        else:
            yield Remark(None, mention, message, 0.35)


def _is_spelt_otherwise(inquiry: Inquiry, mention: Mention) -> bool:
    """Serialisers and settings libraries derive `max_size` from `maxSize`, and the other way round."""
    parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])", mention.value)]
    pascal = "".join(map(str.capitalize, parts))
    spellings = {"_".join(parts), pascal, pascal[:1].lower() + pascal[1:]} - {mention.value}
    return any(map(inquiry.holders, sorted(spellings)))


def _is_among_own(inquiry: Inquiry, mention: Mention) -> bool:
    if any(p.state == "present" and extension(p.path) in SOURCE_EXTENSIONS for p in inquiry.once(places)):
        return True
    others = [name.mention.value for name in inquiry.once(names) if name.state == "alive"]
    others = [word for word in others if is_compound(word) or word == mention.owner][:4]
    return any(inquiry.code.once(homes, word, tuple(inquiry.holders(word))) for word in others)
