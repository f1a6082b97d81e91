"""The error that every layer raises for a failure the user can act on."""


class UserError(Exception):
    """What happened (naming the file and the cause), and what to do next."""

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
