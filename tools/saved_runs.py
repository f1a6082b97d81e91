"""Keep a measuring run in a JSON file, so that it can be scored or compared later."""

from pathlib import Path
from typing import TypeVar

import msgspec

from tools.installed import ToolError

Shape = TypeVar("Shape")


def save_run(run: object, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.encode(run))


def load_as(shape: type[Shape], path: Path, made_by: str) -> Shape:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except msgspec.DecodeError as error:
        raise ToolError(f"{path} is not a saved run: {error}. Make one with `{made_by}`.") from error
