"""Finds the claim, already flagged by the audit, from which the agent took its wrong answer."""

from collections.abc import Iterable
from typing import NamedTuple

from adjudicator.diagnosis.chain import Chain, Check, Diagnosis
from observerd.extras.diagnose.history.lineage import quote_of
from observerd.extras.diagnose.lookup import agrees
from observerd.extras.diagnose.words import ENOUGH, code_names, fact_of, terms, words
from store.records import Alert, Claim


class Flagged(NamedTuple):
    alert: Alert
    claim: Claim

    @property
    def diagnosis(self) -> Diagnosis:
        reason = f"The agent is given a note that the code does not bear out. {self.alert.message}"
        quotes = (quote_of(self.claim),)
        if self.alert.broke_in:
            return Diagnosis(reason, (Check("update", "2.4", reason, quotes),))
        return Diagnosis(reason, (Check("extraction", "1.2", reason, quotes),))


def source_of(asked: Chain, loaded: Iterable[Flagged]) -> Flagged | None:
    """`loaded` are the flagged claims that reach the agent, gravest first."""
    if asked.response is None:
        return next((each for each in loaded if _nearly_answers(each, asked)), None)
    if agrees(asked.question, asked.expected, asked.response):
        return None
    return next((each for each in loaded if _names_subject(each, asked) or _repeats(each, asked)), None)


def _names_subject(flagged: Flagged, asked: Chain) -> bool:
    """The response has the very name that was flagged, and the right answer has not."""
    return _has_name(asked.response or "", flagged.alert) and not _has_name(asked.expected, flagged.alert)


def _has_name(text: str, alert: Alert) -> bool:
    pairs = ((f"/{name}", f"/{own}") for name in code_names(text) for own in code_names(alert.subject))
    return any(name.endswith(own) or own.endswith(name) for name, own in pairs)


def _repeats(flagged: Flagged, asked: Chain) -> bool:
    """The claim is on the subject, and has all that is wrong in the response, which its fix takes out."""
    fact = fact_of(asked.question, asked.expected, asked.response)
    false = terms(flagged.claim.text) - terms(flagged.alert.fix or "")
    is_proven = flagged.alert.level == "stale"
    return is_proven and bool(fact.wrong) and fact.wrong <= false and _is_on_subject(flagged, asked)


def _nearly_answers(flagged: Flagged, asked: Chain) -> bool:
    """With no response to go by: the claim has most words of the answer, and is false among those."""
    wanted, alert = words(asked.expected), flagged.alert
    if alert.level != "stale" or _has_name(asked.expected, alert) or not _is_on_subject(flagged, asked):
        return False
    has_most = len(wanted & words(flagged.claim.text)) >= ENOUGH * len(wanted)
    return has_most and bool(wanted & words(alert.subject))


def _is_on_subject(flagged: Flagged, asked: Chain) -> bool:
    return bool(words(asked.question) & words(" ".join([*flagged.claim.context, flagged.claim.text])))
