"""Keeps a run on this machine unless the user allows more."""

import ipaddress
import socket
from typing import Any
from urllib.parse import urlsplit

from store.errors import UserError


def is_loopback(host: str) -> bool:
    """By its spelling alone: looking a name up would already use the network."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_loopback(addresses: dict[str, str]) -> None:
    """`addresses` maps the name of each setting to its URL."""
    for setting, url in addresses.items():
        try:
            host = urlsplit(url if "://" in url else f"//{url}").hostname or ""
        except ValueError:
            host = ""
        if not is_loopback(host):
            raise UserError(
                f"{setting} names {host or 'an address'}, which is not loopback; nothing was sent.",
                hint="Pass --allow-network to write canaries to that store.",
            )


def refuse_outside(event: str, args: tuple[Any, ...]) -> None:
    """An audit hook. It stops what no setting shows: redirects, telemetry and model downloads."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and args[0].family != socket.AF_UNIX:
        host = args[1][0]
    else:
        return
    name = host.decode() if isinstance(host, bytes) else str(host or "localhost")
    if not is_loopback(name):
        raise PermissionError(f"{name} is not loopback, and --allow-network was not given")
