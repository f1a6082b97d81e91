"""The process that does the daemon's jobs, so that their memory is given back when it exits."""

import os
import queue
import signal
import sys
import threading
from contextlib import ExitStack
from typing import NoReturn

import msgspec

from observerd.base.opening import open_store
from observerd.daemon.jobs import perform
from observerd.daemon.messages import Order, Outcome
from store.db import Store


def serve() -> None:
    """Answer each order on stdin with an outcome on stdout. The end of stdin ends the job under way too."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that no stray print can be taken for a reply
    signal.signal(signal.SIGTERM, _leave)
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    with ExitStack() as opened:
        db: Store | None = None
        while True:
            order = msgspec.json.decode(orders.get(), type=Order)
            try:
                db = db or opened.enter_context(open_store())
                outcome = perform(db, order)
            except Exception as error:
                outcome = Outcome.of_failure(order.job, error)
                opened.close()
                db = None
            try:
                replies.write(msgspec.json.encode(outcome) + b"\n")
                replies.flush()
            except BrokenPipeError:
                os._exit(0)


def _listen(orders: "queue.SimpleQueue[bytes]") -> None:
    # Unbuffered, because a thread that holds a buffer's lock at exit aborts the interpreter.
    received = b""
    while chunk := os.read(0, 1 << 16):
        *lines, received = (received + chunk).split(b"\n")
        for line in lines:
            orders.put(line)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _leave(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)  # unwinds, so that transactions roll back and child processes are ended
