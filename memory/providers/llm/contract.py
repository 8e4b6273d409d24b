"""What a provider is given and what it returns. Retries, deadlines and the ledger are not its job."""

from dataclasses import dataclass, field
from typing import Any

from memory.errors import BadReply, ProviderUnavailable

# Hidden reasoning is paid from the same allowance as the answer, and would otherwise leave it no room.
REASONING_TOKENS = 4096


@dataclass(frozen=True)
class Request:
    messages: list[dict[str, str]]
    max_tokens: int
    timeout: float
    schema: dict[str, Any] | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    format_step: int = 0  # How many replies came in prose. Each calls for a looser way to ask for JSON.


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    cut_off: bool = False
    refused: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    fault: BadReply | None = None  # Why a reply that was paid for must not be used.


class Provider:
    """One instance serves every thread of a process."""

    def complete(self, request: Request) -> Reply:
        """Ask once. Raise `ProviderUnavailable` if asking again may help, otherwise `ProviderError`."""
        raise NotImplementedError

    def allowance(self, answer_tokens: int) -> int:
        """The most output to pay for when the answer itself should take `answer_tokens`."""
        return answer_tokens + REASONING_TOKENS

    def answered(self, request: Request) -> None:
        """Called when the reply to `request` has passed every check."""


class Unanswered(ProviderUnavailable):
    """The request was sent and no answer came, so the service may have billed all of it."""


class TooLong(BadReply):
    """The prompt or the reply did not fit. Less input may help; the same request will not."""


class PromptTooLong(TooLong):
    pass


class Declined(BadReply):
    """The model or its filter declined this text. Other text may pass; the same request will not."""


class NotJSON(BadReply):
    pass
