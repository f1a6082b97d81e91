"""The ways in which a model call can give no answer."""

from store.errors import UserError


class OverBudget(UserError):
    """A cap forbids the call, so none was made. The work stays pending."""


class Unavailable(UserError):
    """The model could not be reached, whatever the question. The work stays pending."""

    def __init__(
        self, message: str, *, hint: str = "", retry_after: float | None = None, billed: bool = False
    ) -> None:
        super().__init__(message, hint=hint or "Nothing was lost. Try again later.")
        self.retry_after = retry_after  # seconds; None where trying again at once cannot help
        self.billed = billed  # the provider may have done the work, and may charge for it


class BadReply(UserError):
    """This question got no usable answer. The result is unknown."""
