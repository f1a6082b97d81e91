"""Diagnoses many records, a few at a time, saving each result as it arrives."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from rich import progress
from rich.console import Console

from adjudicator.diagnosis.panel import Panel
from observerd.base.output import notice
from observerd.extras.diagnose import judges, run_folder
from observerd.extras.diagnose.memeval import Record
from observerd.extras.diagnose.results import Result, result_of
from store.errors import UserError


def select(records: Sequence[Record], only: Sequence[str]) -> list[Record]:
    """The records whose ids are in these comma-separated lists; with no list, all."""
    wanted = {name.strip() for names in only for name in names.split(",")} - {""}
    if missing := sorted(wanted - {record.id for record in records}):
        message = f"No usable record has the id {', '.join(missing[:5])}."
        raise UserError(message, hint="An id is <conversation>_<index>, and the index starts at 0.")
    return [record for record in records if record.id in wanted or not only]


def run(
    records: Sequence[Record], panel: Panel | None, folder: Path, results: dict[str, Result], jobs: int
) -> None:
    """Add each record's result to `folder` and `results`. An interrupt still saves those under way."""
    lock = threading.Lock()

    def work(record: Record) -> Result:
        result = result_of(judges.decide(panel, record.chain), record.id, record.file, record.key)
        with lock:
            run_folder.append(folder, result)
            results[result.key] = result
        return result

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    console, hidden = Console(stderr=True), not sys.stderr.isatty()
    bar = progress.Progress(*columns, "{task.fields[errors]} errors", console=console, disable=hidden)
    task, errors = bar.add_task("", total=len(records), errors=0), 0
    pool = ThreadPoolExecutor(jobs if panel else 1)
    try:
        with bar:
            for future in as_completed([pool.submit(work, record) for record in records]):
                errors += future.result().status == "error"
                bar.update(task, advance=1, errors=errors)
    except KeyboardInterrupt:
        pool.shutdown(wait=False, cancel_futures=True)
        notice("Stopping once the records under way are saved.")
        raise
    finally:
        pool.shutdown(cancel_futures=True)
