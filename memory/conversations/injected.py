"""Blocks that a program put into a conversation: recalled memories, and a harness's notes to its model.

Stored again, a recalled memory would become fresh proof of itself on every turn.
"""

import re
from collections.abc import Iterator

TAGS = (
    r"hindsight[_-][a-z_-]{1,30}|(?:relevant|recalled)[_-]memories|system[_-]reminder|environment_context"
    r"|user_instructions|(?:local-)?command-(?:name|message|args|stdout|stderr|caveat)|task-notification"
    r"|ide_(?:opened_file|selection)|bash-(?:input|stdout|stderr)|user-prompt-submit-hook|turn_aborted"
)
OPENING = re.compile(rf"<({TAGS})(?: [^<>\n]{{0,200}})?>")


def injected_spans(text: str) -> Iterator[tuple[int, int]]:
    """A tag that is never closed is only being talked about."""
    at, unclosed = 0, set()
    while opening := OPENING.search(text, at):
        at, closing = opening.end(), f"</{opening[1]}>"
        if closing not in unclosed and (end := text.find(closing, at)) >= 0:
            at = end + len(closing)
            yield opening.start(), at
        else:
            unclosed.add(closing)


def split_injected(text: str) -> Iterator[tuple[str, bool]]:
    """Slices that join up into `text`, each with whether it is such a block."""
    at = 0
    for start, end in injected_spans(text):
        yield text[at:start], False
        yield text[start:end], True
        at = end
    yield text[at:], False


def blanked(text: str) -> str:
    """`text` with spaces in place of those blocks, so that every offset still holds."""
    return "".join(" " * len(part) if injected else part for part, injected in split_injected(text))


def without_injected(text: str) -> str:
    return "".join(part for part, injected in split_injected(text) if not injected)
