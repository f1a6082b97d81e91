"""Every rule, by its stable name."""

from signals.rules.path_deleted import path_deleted
from signals.rules.path_renamed import path_renamed
from signals.rules.rule import Rule

RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        path_deleted,
        path_renamed,
    )
}
