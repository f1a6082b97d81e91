"""Picks lasting instructions out of what a user typed. It knows English only, and prefers silence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A longer message is a specification or a paste, whose "always" and "never" are about one task.
MAX_CASUAL = 1_200
MAX_MESSAGE = 20_000
MAX_SENTENCE = 300

_CUE = re.compile(
    "always|never| ever|now on|forward|future|remember|rule|we |stop | time|this (?:repo|project|codebase)"
)
_FILLER = re.compile(
    r"(?i)(?:(?:no|nope|yes|ok|okay|oh|hey|wait|stop|thanks|actually|by the way|btw|again|important|note)"
    r" ?[,:!—–-]++ ?|(?:ok|okay|btw|also|and|but|so|please|just),? |[-*•] )*+"
)
_LASTING = re.compile(
    r"(?i)(?:from now on|going forward|in (?:the )?future|for (?:the future|future reference)|as a rule"
    r"|note for (?:the future|next time)|(?:new |house |standing )?rule(?=:)"
    r"|(?:always )?remember(?=[:,]| that )(?: that)?)[:,]? (?:please )?"
)
_LASTING_END = re.compile(r"(?i),? (?:from now on|going forward)\b")
_REMEMBER = re.compile(r"(?i)(?:please )?(?:remember|don['’]t forget) (?:that|this)\b.{0,30}")
_DO = (
    "use|run|keep|write|put|store|prefer|call|add|commit|push|merge|rebase|squash|deploy|test|edit|import|log"
    "|mock|pin|name|install|touch|modify|format|ask|check|include|avoid|update|regenerate"
)
_HERE = r"(?:in|for|throughout) this (?:repo|repository|project|codebase)"
# Before a sentence that has the form of a rule anyway.
_REMINDER = re.compile(
    r"(?i)(?:remember(?: to)?|keep in mind(?: that)?|I(?:['’]ve| have)? told you(?: to| before)?"
    r"|I prefer [^,;]{1,60}+[,;](?: so)?)[:,]? (?=(?:we )?(?:always|never) )"
)
_RULE = re.compile(
    r"(?i)(?:always|never(?: ever)?|do(?:n['’]t| not) ever) "
    r"(?!mind\b|been\b|seen\b|heard\b|had\b|thought\b|the\b|an?\b)"
    r"(?!(?:got|saw|said|did|was|knew|went|came|ran|made|felt|found|took|gave|told|meant|once|before)\b)"
    r"(?![a-z]{2,}(?:[^e]ed|ing|[^su]s)\b)[a-z]++ "
    r"|you (?:must|should) (?:always|never) "
    r"|make sure (?:to|you) (?:always|never) "
    rf"|(?:whenever|(?:every|each|any) time) you [^,]{{3,80}}+, (?:please |always |also )?(?:{_DO}) "
    rf"|next time, (?:please )?(?:{_DO}) "
    r"|stop (?:adding|using|putting|committing|creating) \S.{0,60}? (?:to|in) (?:your |the )?"
    r"(?:commits|commit messages|tests|comments|docs|pull requests|PRs)\b"
    rf"|(?:only|don['’]t|do not) (?:{_DO}) \S.{{0,80}}?(?: {_HERE}\b|, ever\b)"
    rf"|(?:use|prefer) (?=.{{1,60}}? (?:instead of|rather than|over|not) ).{{1,100}}? {_HERE}\b"
    rf"|we (?:always|never|must always|must never|should always|should never) (?:{_DO}) "
    r"|we (?:only )?use \S.{0,60}?,? (?:not|never|instead of) "
    r"|we do(?:n['’]t| not) use \S++ (?:here|in this (?:repo|project|codebase))"
    r"|in this (?:repo|repository|project|codebase),? "
    rf"(?:we )?(?:always |never |only |don['’]t |do not )?(?:{_DO}) "
    r"|(?!(?:it|this|that|these|they|the|i)\b)(?:[\w`./-]++ ){1,3}must (?:always|never) "
)
_ORDER = re.compile(rf"(?i)(?:do(?:n['’]t| not)|{_DO}) ")
_PASSING = re.compile(
    r"(?i)\b(?:for now|right now|today|tonight|this time|until|maybe|perhaps|might|could"
    r"|(?:this|the current) "
    r"(?:task|pr|session|conversation|chat|change|commit|branch|file|function|one|case))\b"
)
# Without the conversation, these leave the reader guessing.
_POINTING = re.compile(
    r"(?i)(?:\S++ ){1,3}(?:it|that|this|these|those|them)\b(?! (?:repo|project|codebase))"
    r"|.* (?:above|below|again)\b"
)
_NO_ORDER = re.compile(r"(?i)(?:i|it|this|that)\b|we(?:['’]ll| will| may)")
_FOLLOWS = re.compile(r"(?:We|Because|It|They|Otherwise|Use|Instead)\b")


class Instruction(NamedTuple):
    text: str
    quote: str


def may_hold_one(message: str) -> bool:
    return len(message) <= MAX_MESSAGE and _CUE.search(message.lower()) is not None


def instructions_in(message: str, *, headless: bool) -> Iterator[Instruction]:
    """A script's prompt is full of rules for one run, so a `headless` one counts only if meant to last."""
    casual = not headless and len(message) <= MAX_CASUAL
    for line in map(str.strip, message.splitlines()):
        sentences = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ++", line)
        for index, sentence in enumerate(sentences):
            following = sentences[index + 1 : index + 3]
            kept = any(map(_REMEMBER.fullmatch, following))
            if rule := _rule(sentence, casual=casual, kept=kept):
                reason = [s for s in following[:1] if _is_reason(s) and not _rule(s, casual=True)]
                quote = " ".join([sentence, *reason])
                yield Instruction(" ".join([rule, *reason]), quote)


def _is_reason(sentence: str) -> bool:
    return len(sentence) <= 120 and bool(_FOLLOWS.match(sentence)) and not _unfit(sentence)


def _unfit(sentence: str) -> bool:
    return sentence.endswith(("?", ":")) or bool(_PASSING.search(sentence))


def _rule(sentence: str, *, casual: bool, kept: bool = False) -> str | None:
    """In `casual` talk, the form of a rule will do. `kept`: the user went on to say "remember that"."""
    if len(sentence) > MAX_SENTENCE or _unfit(sentence):
        return None
    rule = _FILLER.sub("", sentence, count=1)
    if reminder := _REMINDER.match(rule):
        rule = rule[reminder.end() :]
    if lead := _LASTING.match(rule):
        rule = rule[lead.end() :]
    elif _LASTING_END.search(rule):
        rule = _LASTING_END.sub("", rule)
    else:
        is_rule = (casual or kept) and _RULE.match(rule)
        is_kept_order = kept and _ORDER.match(rule)
        if not (is_rule or is_kept_order):
            return None
    rule = re.sub(r"(?i)^(?:remember to|next time,) ", "", rule)
    if len(rule.split()) < 2 or _POINTING.match(rule) or _NO_ORDER.match(rule):
        return None
    first = rule.partition(" ")[0]
    return (rule[0].upper() + rule[1:] if first.isalpha() else rule).rstrip(".!;, ") + "."
