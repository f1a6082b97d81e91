"""Starting the real daemon, and waiting for it."""

import time

from observerd.daemon import heartbeat
from tests.support.world import wait_for


def start(world, *repos, **options):
    process = world.start("run", *(f"--project={repo.root}" for repo in repos), **options)
    wait_for(
        lambda: "caught_up" in process.log.read_text() or "nothing_to" in process.log.read_text(), "start-up"
    )
    return process


def settle():
    """Wait until the daemon has had nothing to do for a moment."""
    began = time.monotonic()
    wait_for(lambda: (beat := heartbeat.last_beat()).at > began + 0.6 and not beat.jobs, "an idle daemon")
