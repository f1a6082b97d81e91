"""Every name that an alert's rule can have."""

from adjudicator import alerts
from observerd.auditing.checks import transcripts, written_back
from signals.hygiene.registry import RULES as HYGIENE_RULES
from signals.rules.registry import RULES


def rule_summaries() -> dict[str, str]:
    summaries = {name: rule.summary for name, rule in RULES.items()}
    summaries |= {name: rule.summary for name, rule in HYGIENE_RULES.items()}
    summaries |= {
        name: f"A model measured the claim, and found it {outcome}." for outcome, name in alerts.RULES.items()
    }
    summaries["diagnosed"] = "`observerd diagnose` traced a wrong answer to this claim."
    return summaries | transcripts.RULES | written_back.RULES
