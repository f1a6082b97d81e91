"""Single keys, and the user's editor."""

import os
import select
import shlex
import subprocess
import sys
import tempfile
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from signals.notes.note import MAX_NOTE
from signals.text.files import decode, read_bytes
from store.errors import UserError

_QUIT = "q"


@contextmanager
def single_keys() -> Iterator[None]:
    saved = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, saved)


def read_key() -> str:
    """One key. An arrow key's escape sequence or a paste is none, though it may hold an `a`."""
    typed = os.read(sys.stdin.fileno(), 4096)
    if typed in (b"", b"\x04"):
        return _QUIT
    key = typed.decode(errors="replace").rstrip("\r\n")
    return key if len(key) == 1 else ""


def quit_was_typed_ahead() -> bool:
    """Throw away every other key typed before a card is drawn: nobody decides on what they have not seen."""
    while select.select([sys.stdin], [], [], 0)[0]:
        if read_key() == _QUIT:
            return True
    return False


def edit(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    hint = "Set $EDITOR to an editor that waits until the file is closed."
    with tempfile.TemporaryDirectory(prefix="observerd-") as folder:
        path = Path(folder, "fix.md")
        path.write_bytes(text.encode() + b"\n")
        try:
            code = subprocess.run([*shlex.split(editor), path]).returncode
            if code == 0:
                return decode(read_bytes(path, MAX_NOTE)).text
        except (OSError, ValueError) as error:
            raise UserError(f"The editor {editor} could not be used: {error}.", hint=hint) from error
    raise UserError(f"The editor {editor} ended with code {code}; the fix is unchanged.", hint=hint)
