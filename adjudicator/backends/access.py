"""Keys, addresses and programs. They come from the user's settings and environment, and nowhere else."""

import ipaddress
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from adjudicator.backends.base import brief
from adjudicator.errors import Unavailable
from adjudicator.settings import ModelSettings
from signals.text.files import decode, read_bytes
from store.errors import UserError

if TYPE_CHECKING:
    import ssl


def api_key(settings: ModelSettings, variable: str) -> str:
    """From the environment, else from the key file; empty if there is neither."""
    key, source = os.environ.get(variable, "").strip(), variable
    if not key and settings.key_file:
        key, source = _read_key(settings.key_file), settings.key_file
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UserError(f"{source} does not hold an API key.", hint="Put the key there alone, on one line.")
    return key


def _read_key(name: str) -> str:
    path = Path(os.path.expanduser(name))
    if not path.is_absolute():
        raise UserError(f"`model.key_file` is a relative path: {name}.", hint="Give its full path.")
    try:
        key = decode(read_bytes(path, 16_384)).text.strip()
    except FileNotFoundError as error:
        raise UserError(f"The key file {path} does not exist.", hint="Correct `model.key_file`.") from error
    if path.stat().st_mode & 0o077:
        raise UserError(f"The key file {path} is open to other users.", hint=f"Run `chmod 600 {path}`.")
    return key


def address(settings: ModelSettings, variable: str) -> str:
    """From the settings, else from the environment; empty if there is neither."""
    url = (settings.base_url or os.environ.get(variable, "")).strip().rstrip("/")
    if url and not _host(url):
        raise UserError(
            f"{'`model.base_url`' if settings.base_url else variable} is not an http or https address.",
            hint="Write it in full, with the scheme and any port.",
        )
    return url


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable()
        return (parts.hostname or "") if usable else ""
    except ValueError:
        return ""


def is_local(url: str) -> bool:
    """Whether the server is on this machine or its private network."""
    host = _host(url)
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost" or host.endswith(".local")


@cache
def certificates() -> "ssl.SSLContext":
    """Shared by all calls: each new context would hold most of a megabyte until a full collection."""
    import httpx2

    return httpx2.create_ssl_context()


@contextmanager
def network() -> Iterator[None]:
    """Build an HTTP client in here. It reads proxies and certificates from the environment."""
    import httpx2

    try:
        yield
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        raise Unavailable(
            f"The network settings cannot be used: {brief(str(error))}. No request was sent.",
            hint="Check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE. A proxy must speak HTTP.",
        ) from error


def program(settings: ModelSettings, name: str) -> str:
    """The program's full path. Relative folders on PATH are passed over: they could lie in a repository."""
    wanted = os.path.expanduser(settings.command or name)
    folders = os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    found = shutil.which(wanted, path=folders)
    if not found or not os.path.isabs(found):
        raise UserError(
            f"The program `{wanted}` was not found.",
            hint=f"Install `{name}` and log in, or set `model.command` to its full path.",
        )
    return found
