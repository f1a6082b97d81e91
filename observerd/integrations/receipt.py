"""What `setup` has added, so that `setup --undo` takes out that and nothing else."""

from pathlib import Path

import msgspec
from msgspec import Struct

from observerd.base import home
from observerd.base.files import write_atomically
from store.errors import UserError


class AddedHooks(Struct):
    command: str
    texts: list[str]  # what was put into the settings file, in order
    made_file: bool
    blank: str | None = None  # what the file held, if that was only white space


class Receipt(Struct):
    hooks: dict[str, AddedHooks] = {}  # by settings file
    files: dict[str, str] = {}  # the digest of each file that it wrote whole
    folders: list[str] = []  # that it made, outermost first
    service: bool = False
    backend: str = ""  # that it chose
    backend_before: str = "none"
    allowed: list[str] = []  # the projects that it allowed

    def save(self) -> None:
        home.private_dir(home.data_dir())
        write_atomically(_file(), msgspec.json.format(msgspec.json.encode(self)))

    def make_folder_for(self, file: Path) -> None:
        for folder in reversed(file.parents):
            if not folder.exists():
                self.folders.append(str(folder))
                folder.mkdir()


def load() -> Receipt:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=Receipt)
    except FileNotFoundError:
        return Receipt()
    except msgspec.DecodeError as error:
        message = f"{_file()}, which lists what setup has added, is damaged: {error}."
        raise UserError(message, hint="Move it aside, and take out earlier additions yourself.") from error


def _file() -> Path:
    return home.data_dir() / "setup.json"
