"""The process of a built-in adapter. The runner says which, in the environment."""

import importlib
import json
import logging
import os
import sys
import warnings
from pathlib import Path

from observerd.extras.prove import protocol
from observerd.extras.prove.adapters.base import Adapter, Setup
from observerd.extras.prove.adapters.registry import ADAPTERS
from observerd.extras.prove.adapters.server import Server
from observerd.extras.prove.network import refuse_outside
from observerd.extras.prove.scenarios.shape import AdapterChoice


def _connect(choice: AdapterChoice) -> Adapter:
    entry = ADAPTERS[choice.name]
    module, name = entry.target.split(":")
    scratch = Path(os.environ[protocol.SCRATCH_VARIABLE])
    setup = Setup(entry.mode(choice), entry.base_url(choice), choice.config, scratch)
    adapter: Adapter = getattr(importlib.import_module(f"{__package__}.{module}"), name)(setup)
    return adapter


def main() -> None:
    # Vendors' clients print and log freely; none of it may end up among the frames.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    logging.disable()
    warnings.simplefilter("ignore")
    if os.environ[protocol.NETWORK_VARIABLE] != "1":
        sys.addaudithook(refuse_outside)
    config = json.loads(os.environ[protocol.CONFIG_VARIABLE])
    choice = AdapterChoice(os.environ[protocol.NAME_VARIABLE], os.environ[protocol.MODE_VARIABLE], config)
    Server(choice.name, lambda: _connect(choice)).serve(sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
