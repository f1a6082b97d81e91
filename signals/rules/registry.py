"""The functions that observe a claim. One may report under several of the names in `summaries`."""

from signals.rules import (
    commands,
    commits,
    counts,
    dependencies,
    lists,
    loading,
    notes,
    paths,
    status,
    symbols,
    values,
)

AGAINST_CODE = (
    loading.check_imports,
    loading.check_links,
    paths.check_paths,
    paths.check_modules,
    symbols.check_symbols,
    values.check_values,
    values.check_literals,
    commands.check_tasks,
    commands.check_subcommands,
    dependencies.check_dependencies,
    dependencies.check_versions,
    counts.check_counts,
    lists.check_lists,
    commits.check_commits,
    status.check_absences,
    status.check_status,
    status.check_activity,
)
# For skills and linked documents. Their other names and values are too often examples, or their own.
OF_PATHS_AND_COMMANDS = (
    loading.check_links,
    paths.check_paths,
    commands.check_tasks,
    commands.check_subcommands,
)
WITHOUT_CODE = (paths.check_outside_paths, notes.check_agreement, notes.check_summaries)
# Claims of these kinds are syntax and no statements, so that one rule is all that reads them.
OF_SYNTAX = {"pattern": loading.check_pattern, "conflict": loading.check_conflict}
