"""`observerd hook`."""

import contextlib
import json
import sys


def command() -> None:
    """Answer a coding agent's hook, whose JSON comes on standard input. `observerd setup` registers it.

    At the start of a session it tells you, and not the model, what waits. It always exits 0.

    Examples:

    echo '{"hook_event_name": "SessionStart"}' | observerd hook
    """
    # To an agent, a failing hook is an error to show, or an order to stop. `status` names the cause.
    with contextlib.suppress(Exception):
        from observerd.integrations.hook import answer

        if not sys.stdin.isatty() and (reply := answer(sys.stdin.buffer.read())):
            print(json.dumps(reply))
