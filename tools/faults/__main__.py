"""Runs observerd through faults, and exits 1 if it does not survive one."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import installed
from tools.faults import disks, kills, rivals
from tools.faults.shop import Failed

NEED_MOUNTS = ("full-disk", "read-only")
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.faults", description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help="default: all")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    faults: dict[str, Callable[[Path], str]] = {
        "kills": partial(kills.kills, count=options.kills, seed=options.seed),
        "full-disk": disks.full_disk,
        "read-only": disks.read_only_notes,
        "locked-store": rivals.locked_store,
        "second-daemon": rivals.second_daemon,
        "named-programs": rivals.named_programs,
    }
    if set(options.faults) - faults.keys():
        parser.error(f"the faults are {', '.join(faults)}")
    survived = [
        _in_namespace(name) if name in NEED_MOUNTS and not options.in_namespace else _try(name, faults[name])
        for name in options.faults or faults
    ]
    sys.exit(not all(survived))


def _try(name: str, fault: Callable[[Path], str]) -> bool:
    try:
        with installed.throwaway_home() as home:
            print(f"{name}: passed: {fault(home)}", flush=True)
    except (Failed, installed.ToolError) as error:
        print(f"{name}: FAILED: {installed.printable(str(error))}", flush=True)
        return False
    return True


def _in_namespace(name: str) -> bool:
    try:
        subprocess.run([*PRIVATE_MOUNTS, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        print(f"{name}: skipped: this system gives no private mount namespace", flush=True)
        return True
    return (
        subprocess.run(
            [*PRIVATE_MOUNTS, sys.executable, "-m", "tools.faults", "--in-namespace", name]
        ).returncode
        == 0
    )


if __name__ == "__main__":
    main()
