"""A stored verdict stands only while its probes give the same digest. If these change, users pay again."""

from types import SimpleNamespace

import msgspec
import pytest

from adjudicator.probes.prober import Prober
from signals.git import snapshot
from store.verdicts import Measurement

FILES = {
    "src/jobs.py": "RETRIES = 3\n\n\ndef retry(job):\n    return job.run(RETRIES)\n",
    "src/limits.py": "".join(f"limit_{n} = {n}\n" for n in range(50)),
    "package.json": '{"scripts": {"test": "vitest"}}\n',
}
# As release 0.1.0 stored them for these files.
STORED = [
    ({"tool": "grep", "pattern": "RETRIES|SLEEP", "context": 2}, 2, "494b17addcb6fde1"),
    ({"tool": "grep", "pattern": "limit_"}, 30, "4e46a5fe0cbc8cec"),
    ({"tool": "files", "pattern": "RETRIES"}, 1, "53e1ac79622157e6"),
    ({"tool": "count", "pattern": "limit_"}, 1, "c56736613847d895"),
    ({"tool": "missing", "pattern": "retry gone jobs.py"}, 0, "cb9114cd1a8c6804"),
    ({"tool": "read", "path": "src/limits.py", "start": 3, "end": 9}, 7, "721e247f5f04e059"),
    ({"tool": "list", "path": "src"}, 2, "3ed5a0348151e12e"),
    ({"tool": "symbol", "pattern": "retry"}, 2, "492e65825eaec602"),
    ({"tool": "manifest", "pattern": "vitest"}, 1, "c569106cb6417f6a"),
]


@pytest.mark.parametrize(("probe", "shown", "digest"), STORED)
def test_a_released_measurement_stands_until_its_result_changes(world, probe, shown, digest):
    kept = msgspec.convert({"probe": probe, "shown": shown, "digest": digest}, Measurement)
    repo = world.repo(dict.fromkeys(FILES, "old\n") | {"src/old.py": "gone = 1\n"})
    before = snapshot.head(repo.root)
    repo.commit(FILES | {"src/old.py": None})
    now, no_notes = snapshot.head(repo.root), SimpleNamespace(notes={})

    assert Prober(no_notes, now).unchanged(kept, before.commit) is True
    assert Prober(no_notes, before).unchanged(kept, now.commit) is False
