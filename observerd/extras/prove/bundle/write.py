"""Writes a bundle."""

import os
import tempfile
from pathlib import Path

import msgspec

from observerd import __version__
from observerd.base.files import write_atomically
from observerd.extras.prove.bundle import reports
from observerd.extras.prove.bundle.layout import CHECKSUMS, FORMAT, HASH, MANIFEST, REPORT
from observerd.extras.prove.privacy import digest
from observerd.extras.prove.results import Event, Results
from observerd.extras.prove.scenarios.files import as_yaml
from observerd.extras.prove.scenarios.shape import Scenario
from store.errors import UserError


def reserve(folder: Path) -> Path:
    """Make sure, before any canary is written, that the evidence will have a place."""
    folder = Path(os.path.abspath(folder))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            f"{folder} is not an empty folder, and evidence is never overwritten.",
            hint="Give --output a new folder, or leave it out.",
        )
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


def write(folder: Path, scenario: Scenario, events: list[Event], results: Results) -> str:
    """Return the bundle hash."""
    files = {
        "scenario.lock.json": _json(scenario),
        "scenario.lock.yml": as_yaml(scenario).encode(),
        "events.ndjson": msgspec.json.Encoder().encode_lines(events),
        "results.json": _json(results),
        REPORT: reports.html(results, scenario.metadata.description).encode(),
        "junit.xml": reports.junit(results),
    }
    about = ("run_id", "scenario_hash", "adapter", "adapter_mode", "backend", "protocol")
    files[MANIFEST] = _json(
        {
            "format": FORMAT,
            "generator": f"observerd {__version__}",
            "created_at_ms": events[-1].at_ms if events else 0,
            **{name: getattr(results, name) for name in about},
            "files": sorted([MANIFEST, *files]),
        }
    )
    files[CHECKSUMS] = "".join(f"{digest(files[name])}  {name}\n" for name in sorted(files)).encode()
    bundle_hash = digest(files[CHECKSUMS])
    files[HASH] = f"{bundle_hash}\n".encode()
    for name, data in files.items():
        write_atomically(folder / name, data, mode=0o644)
    return bundle_hash


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
