"""What kind of thing a sentence says, and what a query asks for, as judged by a small trained network.

It reads English, needs no embedder and downloads nothing. `training/kinds/` rebuilds its weights.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from memory.kinds.network import scores


class Kind(IntEnum):
    """The first three also cover notes about the speaker, such as "The user is a nurse"."""

    CONSTRAINT = 0  # Lasting, and to be respected in any help: an allergy, a diet, a limit, a firm dislike.
    FACT = 1  # Any other lasting fact about the speaker's life.
    INSTRUCTION = 2  # How the assistant is to answer from now on, or the lifting of such a rule.
    EVENT = 3  # What the speaker did, met with, plans or decided.
    REQUEST = 4  # A question, or a request for this once.
    ADVICE = 5  # A suggestion, a how-to step or a generic explanation.
    DENIAL = 6  # Not knowing, or being unable to help.
    FILLER = 7  # A greeting, thanks, a reaction or a lead-in, with no content.
    STATEMENT = 8  # Any other content, and all that cannot be read.


class Intent(IntEnum):
    ABOUT_ME = 0  # The person as a whole.
    RECALL = 1  # A remembered fact, rather than help, advice or a task.
    ASSISTANT_SAID = 2  # What the assistant said earlier.
    WHEN = 3  # A date or a duration.
    EARLIER = 4  # A value that has since been replaced.
    EVENT = 5  # One thing that happened, rather than what holds now.
    MANY = 6  # Several memories: a list, a count, a total or an order.


def classify(sentences: Sequence[str]) -> np.ndarray:
    """A row for each sentence and a column for each `Kind`: probabilities that sum to 1.

    Give sentences without their speaker's name. One that both asks and discloses shares its weight between kinds.
    """
    logits, readable = scores(sentences, "kinds")
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds[~readable] = np.arange(len(Kind)) == Kind.STATEMENT
    return odds / odds.sum(axis=1, keepdims=True)


def intents(requests: Sequence[str]) -> np.ndarray:
    """A row for each request and a column for each `Intent`: independent probabilities, 0 for unreadable text."""
    logits, readable = scores(requests, "intents")
    return np.exp(-np.logaddexp(0, -logits)) * readable[:, None]
