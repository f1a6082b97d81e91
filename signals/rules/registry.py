"""Every rule, by its stable name."""

from signals.rules.absence_ended import absence_ended
from signals.rules.commit_lost import commit_lost
from signals.rules.count_changed import count_changed
from signals.rules.definition_changed import definition_changed
from signals.rules.dependency_removed import dependency_removed
from signals.rules.glob_empty import glob_empty
from signals.rules.literal_removed import literal_removed
from signals.rules.module_removed import module_removed
from signals.rules.notes_disagree import notes_disagree
from signals.rules.outside_path_missing import outside_path_missing
from signals.rules.path_deleted import path_deleted
from signals.rules.path_missing import path_missing
from signals.rules.path_renamed import path_renamed
from signals.rules.rule import Rule
from signals.rules.status_outdated import status_outdated
from signals.rules.subcommand_missing import subcommand_missing
from signals.rules.subject_touched import subject_touched
from signals.rules.summary_disagrees import summary_disagrees
from signals.rules.symbol_missing import symbol_missing
from signals.rules.symbol_moved import symbol_moved
from signals.rules.symbol_removed import symbol_removed
from signals.rules.task_missing import task_missing
from signals.rules.value_changed import value_changed
from signals.rules.version_mismatch import version_mismatch

RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        path_deleted,
        path_renamed,
        path_missing,
        glob_empty,
        outside_path_missing,
        symbol_removed,
        module_removed,
        symbol_moved,
        symbol_missing,
        definition_changed,
        value_changed,
        literal_removed,
        task_missing,
        subcommand_missing,
        dependency_removed,
        version_mismatch,
        count_changed,
        commit_lost,
        absence_ended,
        status_outdated,
        notes_disagree,
        summary_disagrees,
        subject_touched,
    )
}
