"""`python -m tools.relay`: serve the Messages API from a folder, and answer its requests from a shell."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tools.installed import ToolError, errors_reported
from tools.relay.desk import Desk
from tools.relay.folder import Folder
from tools.relay.replies import check_reply
from tools.relay.server import serving

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Existing = Annotated[Path, Argument(exists=True, file_okay=False)]
Timeout = Annotated[float, Option(min=0, help="Seconds to wait for a request.")]


@app.command()
def serve(
    folder: Path, port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 0
) -> None:
    """Print the base URL and serve until interrupted. Add /LANE to the URL to keep clients apart."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(Folder(folder), port) as relay:
        print(relay.url, flush=True)
        relay.stopping.wait()


@app.command("next")
def next_request(
    folder: Existing,
    lanes: Annotated[list[str] | None, Option("--lane", help="Repeatable; the default is all.")] = None,
    all_at_once: Annotated[bool, Option("--all", help="Print every pending request, not one.")] = False,
    desk: Annotated[str | None, Option(help="Go on at this desk, with its lanes and options.")] = None,
    page: Annotated[int, Option(min=1, help="Most characters to print at a time.")] = 28_000,
    timeout: Timeout = 100,
) -> None:
    """Wait for a request and print it, or say that the lanes are finished."""
    place = Desk.load(Folder(folder), desk) if desk else Desk(Folder(folder), lanes or [], all_at_once, page)
    print(place.next_page(timeout))


@app.command()
def reply(
    folder: Existing,
    request_id: str,
    wait: Annotated[bool, Option(help="Then go on as `next` does.")] = True,
    timeout: Timeout = 100,
) -> None:
    """Check the reply on standard input, hand it over, and print the next request."""
    exchange = Folder(folder).exchange(request_id)
    if exchange.reply() is not None and not exchange.file("pending").exists():
        raise ToolError(f"{request_id} already has a reply. Remove {exchange.file('reply')} to replace it.")
    text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    check_reply(exchange.request(), text)
    exchange.answer(text)
    print(f"Accepted {request_id}.", flush=True)
    if wait and (desk := Desk.showing(Folder(folder), exchange)):
        print(desk.next_page(timeout))


@app.command()
def finish(folder: Existing, lanes: list[str]) -> None:
    """Tell the answerers of these lanes that no more requests will come."""
    for name in lanes:
        Folder(folder).lane(name).finish()


@app.command()
def status(folder: Existing) -> None:
    """Count the answered and pending requests of each lane."""
    for lane in Folder(folder).lanes():
        answered, pending = len(lane.exchanges("reply")), len(lane.exchanges("pending"))
        state = "finished" if lane.finished else "open"
        print(f"{lane.path.name}: {answered} answered, {pending} pending, {state}")


if __name__ == "__main__":
    with errors_reported():
        app(prog_name="python -m tools.relay")
