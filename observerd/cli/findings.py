"""`observerd findings`: list or search what the observer has kept."""

from pathlib import Path
from typing import Annotated

import typer

from observerd.cli import options


def command(
    query: Annotated[
        list[str] | None, typer.Argument(help="Words that a finding must hold.", show_default=False)
    ] = None,
    project: Annotated[
        Path | None, typer.Option("--project", metavar="PATH", help="Only this project's.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also the superseded ones.")] = False,
    output_format: options.Format = "text",
) -> None:
    """List or search the facts kept from transcripts, each with where it came from.

    Examples:

    observerd findings

    observerd findings docker cache --project .
    """
    from observerd.base.opening import open_store
    from observerd.observer import listing
    from observerd.observer.places import project_at
    from store import findings

    project_id = project_at(project).id if project else None
    with open_store() as db:
        if words := " ".join(query or ()).strip():
            found = findings.search(db, words, project_id, superseded=everything)
        else:
            latest = findings.latest(db, project_id, superseded=everything)
            found = sorted(latest, key=lambda finding: -finding.confirmations)
        listing.show(db, found, searched=bool(words), as_json=output_format == "json")
