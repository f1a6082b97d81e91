"""The functions that observe a claim. One may report under several of the names in `summaries`."""

from signals.rules import commands, commits, counts, dependencies, notes, paths, status, symbols, values

AGAINST_CODE = (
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
    commits.check_commits,
    status.check_absences,
    status.check_status,
    status.check_activity,
)
WITHOUT_CODE = (paths.check_outside_paths, notes.check_agreement, notes.check_summaries)
