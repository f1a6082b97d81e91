import subprocess
import sys
from pathlib import Path

import pytest


def tool(*args):
    return subprocess.run(
        [sys.executable, "-m", *args], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "fault", ["kills", "full-disk", "read-only", "locked-store", "second-daemon", "named-programs"]
)
def test_observerd_survives(fault):
    done = tool("tools.faults", fault, "--kills", "10", "--seed", "3")
    if ": skipped: " in done.stdout:
        pytest.skip(done.stdout)
    assert done.stdout.startswith(f"{fault}: passed"), done.stdout + done.stderr


def test_the_demo_goes_round_the_whole_loop():
    done = tool("tools.demo")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "- The cart logic lives in `src/basket.py`.\n" in done.stdout
