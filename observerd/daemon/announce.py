"""Tells the service manager how the daemon is, and the user that stale claims have arrived."""

import contextlib
import os
import socket
import subprocess
import sys

from observerd.base.display import plural

QUIET_SECONDS = 5.0
MIN_GAP_SECONDS = 600.0


class ServiceManager:
    """systemd's notification protocol. Without NOTIFY_SOCKET it does nothing."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")  # no child may speak for us
        self._address = "\0" + address[1:] if address.startswith("@") else address

    def tell(self, state: str) -> None:
        if self._address:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)
                channel.sendto(state.encode(), self._address)


class Desktop:
    """One notification for a burst. It holds a count, never a note's text."""

    def __init__(self) -> None:
        self._count = 0
        self._due = 0.0

    def add(self, count: int, now: float) -> None:
        if count:
            self._count += count
            self._due = max(self._due, now + QUIET_SECONDS)

    def flush(self, now: float) -> str | None:
        """Show the notification if the burst is over. Returns the reason if that fails."""
        if not self._count or now < self._due:
            return None
        text = f"{plural(self._count, 'new stale claim')}. Run: observerd review"
        self._count, self._due = 0, now + MIN_GAP_SECONDS
        if sys.platform == "darwin":
            command = ["osascript", "-e", f'display notification "{text}" with title "observerd"']
        else:
            command = ["notify-send", "--app-name=observerd", "observerd", text]
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3, check=True)
        except (OSError, subprocess.SubprocessError) as error:
            return str(error)
        return None
