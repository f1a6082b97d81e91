"""`setup --undo`: takes out what the receipt lists. The store and the archive stay."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from observerd.base import config, config_edits
from observerd.base.revoking import revoke_consent
from observerd.daemon.heartbeat import last_beat
from observerd.daemon.service import installing
from observerd.integrations import hook_settings, skill_files
from observerd.integrations.receipt import Receipt
from store.errors import UserError


def steps(receipt: Receipt) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each thing to take out, and the function that does so and strikes it from the receipt."""
    for root in list(receipt.allowed):
        yield f"the model's access to {root}", partial(_revoke, root, receipt)
    if receipt.backend:
        yield f"the choice of {receipt.backend}", partial(_reset_backend, receipt)
    if receipt.service:
        yield "the service", partial(_remove_service, receipt)
    for file in list(receipt.hooks):
        yield f"the hooks in {file}", partial(hook_settings.unregister, Path(file), receipt)
    for file in list(receipt.files):
        yield file, partial(skill_files.remove, Path(file), receipt)


def remove_empty_folders(receipt: Receipt) -> None:
    for folder in reversed(receipt.folders):
        with contextlib.suppress(OSError):
            Path(folder).rmdir()
    if not receipt.files and not receipt.hooks:
        receipt.folders.clear()


def _revoke(root: str, receipt: Receipt) -> None:
    revoke_consent(Path(root))
    receipt.allowed.remove(root)


def _reset_backend(receipt: Receipt) -> None:
    if config.load().model.backend == receipt.backend:
        config_edits.change(
            "model.backend", None if receipt.backend_before == "none" else receipt.backend_before
        )
    receipt.backend = ""


def _remove_service(receipt: Receipt) -> None:
    failure = installing.uninstall(installing.manager_named(None))
    receipt.service = False
    if failure and last_beat():
        raise UserError(f"The service could not be stopped: {failure}", hint="See `observerd status`.")
