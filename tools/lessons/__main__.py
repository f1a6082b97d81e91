"""`python -m tools.lessons`: measure the observer on public conversations. See golden_set/lessons/."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from tools.installed import errors_reported, printable
from tools.lessons import conversations, scoring
from tools.lessons.conversations import Conversation
from tools.lessons.observing import observe
from tools.lessons.readable import Json, readable
from tools.observer_bench.stand_in import standing_in, tokens_of
from tools.relay.folder import Folder
from tools.relay.server import serving

LESSONS = Path(__file__).parents[2] / "golden_set" / "lessons"

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Half = Literal["tune", "test"]
Clones = Annotated[Path, typer.Argument(exists=True, help="Holds a bare clone OWNER+NAME of each project.")]


def _rows(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def _samples(half: Half) -> dict[str, list[Conversation]]:
    samples: dict[str, list[Conversation]] = {}
    for row in _rows(LESSONS / "conversations.jsonl"):
        if row["half"] == half:
            samples.setdefault(row["project"], []).append(Conversation(**row))
    return samples


def _print_cost(project: str, report: Json, tokens: list[int]) -> None:
    read = f"{report['model']['turns']:,} turns in {len(tokens):,} calls"
    print(f"{project}: {read}, {sum(tokens):,} input tokens, at most {max(tokens, default=0):,} a call")


@app.command()
def draw(clones: Clones, project: str, turns: int = 95) -> None:
    """Print new `test` lines for conversations.jsonl: about TURNS, from conversations that it lacks."""
    used = [*_samples("tune").get(project, []), *_samples("test").get(project, [])]
    for conversation in conversations.draw(clones, project, turns, used):
        print(json.dumps(asdict(conversation)))


@app.command()
def show(clones: Clones, half: Half) -> None:
    """Print the conversations as a labeller or grader reads them."""
    for project, sample in _samples(half).items():
        source = conversations.repository(clones, project)
        for conversation in sample:
            lines = readable(conversations.git(source, "cat-file", "blob", conversation.blob))
            print(printable("\n".join([f"===== CONVERSATION {conversation.session} of {project}", *lines])))


@app.command()
def cost(clones: Clones, half: Half) -> None:
    """Count the input tokens, against a stand-in that finds nothing."""
    for project, sample in _samples(half).items():
        with standing_in(lambda call, conversation: []) as server:
            report, _ = observe(clones, sample, server.url)
        _print_cost(project, report, server.tokens)


@app.command()
def run(
    clones: Clones,
    half: Half,
    save: Path,
    relay: Annotated[Path | None, typer.Option(help="The relay's folder. Without it, rules alone.")] = None,
) -> None:
    """Observe each project, in a lane of its own, and save the findings for grading."""

    def findings_in(project: str) -> list[Json]:
        if relay is None:
            return observe(clones, samples[project], None)[1]
        lane = Folder(relay).lane(project.replace("/", "+"))
        with serving(Folder(relay)) as server:
            report, found = observe(clones, samples[project], f"{server.url}/{lane.path.name}")
        _print_cost(project, report, [tokens_of(exchange.request()) for exchange in lane.exchanges("json")])
        return found

    samples = _samples(half)
    with ThreadPoolExecutor(len(samples)) as pool:
        found = [finding for findings in pool.map(findings_in, samples) for finding in findings]
    save.write_text("".join(json.dumps(finding) + "\n" for finding in found))


@app.command()
def score(half: Half, graded: Path, misses: bool = False) -> None:
    """Score graded findings. Exits 1 if a target is missed."""
    lessons, findings = _rows(LESSONS / f"labels-{half}.jsonl"), _rows(graded)
    total = scoring.score(lessons, findings)
    for project in _samples(half):
        own = ([row for row in rows if row["project"] == project] for rows in (lessons, findings))
        print(f"{project}: {scoring.score(*own)}")
    print(f"all: {total}")
    for lesson in total.missed if misses else ():
        print(printable(f"missed {lesson['id']}: {lesson['lesson']}"))
    raise typer.Exit(0 if total.meets_targets else 1)


if __name__ == "__main__":
    with errors_reported():
        app(prog_name="python -m tools.lessons")
