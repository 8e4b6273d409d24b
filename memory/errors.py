"""The errors that callers may catch. Each message is one line that names the cause."""

from datetime import datetime


class HindsightError(Exception):
    pass


class InvalidInput(HindsightError, ValueError):
    """The call was refused and nothing was written."""


class NotFound(HindsightError, LookupError):
    pass


class NoSuchBank(NotFound):
    pass


class Conflict(HindsightError):
    """The data is not, or is no longer, in the state that the call needs."""


class TryLater(HindsightError):
    """Nothing was changed, and the same call may succeed after `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class BankBusy(TryLater):
    """Another transaction held the bank for longer than the caller could wait."""


class Misconfigured(HindsightError):
    """A setting or the installation needs attention; the message says what to do."""


class ProviderError(HindsightError):
    """A model service refused the call, and would refuse it again."""


class ProviderUnavailable(ProviderError):
    """A model service is down or busy. Background work backs off and blames no fact."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class BadReply(ProviderError):
    """The model answered, but the answer cannot be used."""


class SpendingCapReached(ProviderError):
    """A daily token cap leaves no room for the call. Background work waits until `resumes_at`."""

    def __init__(self, message: str, resumes_at: datetime) -> None:
        super().__init__(message)
        self.resumes_at = resumes_at
