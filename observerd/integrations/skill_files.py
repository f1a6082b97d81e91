"""Writes the skill into an agent's folder, and removes it again."""

from pathlib import Path

from observerd.base.files import write_atomically
from observerd.integrations.agents import Agent
from observerd.integrations.receipt import Receipt
from store.errors import UserError
from store.ids import digest


def plan(agent: Agent, receipt: Receipt) -> dict[Path, str]:
    """The files that are missing or out of date, with their texts."""
    planned = {}
    for name, text in agent.skill_files().items():
        file = agent.home() / name
        if file.exists() and file.read_bytes() == text.encode():
            continue
        _require_ours(file, receipt)
        planned[file] = text
    return planned


def write(planned: dict[Path, str], receipt: Receipt) -> None:
    for file, text in planned.items():
        receipt.make_folder_for(file)
        receipt.files[str(file)] = digest(text.encode())
        receipt.save()
        write_atomically(file, text.encode(), mode=0o644)


def remove(file: Path, receipt: Receipt) -> None:
    _require_ours(file, receipt)
    file.unlink(missing_ok=True)
    del receipt.files[str(file)]


def _require_ours(file: Path, receipt: Receipt) -> None:
    if file.exists() and digest(file.read_bytes()) != receipt.files.get(str(file)):
        raise UserError(
            f"{file} is not as observerd wrote it; it was left as it is.",
            hint="If you do not need your version, remove it and run this again.",
        )
