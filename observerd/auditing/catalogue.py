"""Every name that an alert's rule can have."""

from signals.hygiene.registry import RULES as HYGIENE_RULES
from signals.rules.registry import RULES


def rule_summaries() -> dict[str, str]:
    summaries = {name: rule.summary for name, rule in RULES.items()}
    return summaries | {name: rule.summary for name, rule in HYGIENE_RULES.items()}
