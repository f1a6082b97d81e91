"""Fuzzes the transcript readers, the rules behind them and the redaction. It needs atheris:

python -m tests.fuzz.transcripts -max_total_time=60 -timeout=5
"""

import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["observerd", "signals"]):
    from tests.fuzz.transcript_checks import check_transcript

from tests.support.transcripts import Claude, Codex, Gemini


def write_seeds(home, corpus):
    world, failing = SimpleNamespace(home=home), ("./test", "./test: No such file or directory", 127)
    chats = [kind(world, "/shop", old=old) for kind in (Claude, Codex) for old in (False, True)]
    for number, chat in enumerate([*chats, Gemini(world, "/shop")]):
        chat.turn("No, never use tabs. We use spaces.", failing, "cd web && TOKEN=x make test | tail")
        chat.path.rename(corpus / str(number))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        write_seeds(Path(scratch), corpus)
        atheris.Setup(
            [*sys.argv, f"-artifact_prefix={tempfile.gettempdir()}/", str(corpus)], check_transcript
        )
        atheris.Fuzz()
