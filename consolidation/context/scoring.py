"""Scoring recall and `context()` on a user's own questions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from consolidation.context.block import context
from memory.api import recall
from memory.errors import InvalidInput
from memory.inputs.values import parse_choice, parse_list, parse_text
from memory.text.words import count_tokens, fold

OPTIONS = ("tags", "tags_match", "tag_groups", "types", "as_of", "query_timestamp", "metadata")
FIELDS = ("question", "expected", "unexpected", *OPTIONS)
TOP = 10


@dataclass(frozen=True)
class Score:
    question: Any
    expected: list[str]
    first: bool  # Recall's first result holds some of it.
    recalled: list[str]  # What its first ten hold.
    quoted: list[str]  # What `context()` does.
    unwanted: list[str]  # What `context()` holds of the unexpected text.
    tokens: int

    @property
    def right(self) -> bool:
        return self.quoted == self.expected and not self.unwanted


def score(bank_id: str, case: Any, max_tokens: int) -> Score:
    if not isinstance(case, dict):
        raise InvalidInput("It must be a JSON object.")
    for name in case:
        parse_choice(name, "A field", FIELDS)
    expected, unexpected = (texts(case.get(name), name) for name in ("expected", "unexpected"))
    if not expected and not unexpected:
        raise InvalidInput("It needs `expected` or `unexpected` text.")
    question: Any = case.get("question")
    options = {name: case[name] for name in OPTIONS if name in case}
    results = [result.text for result in recall(bank_id, question, limit=TOP, **options).results]
    block = context(bank_id, question, max_tokens=max_tokens, **options).text
    return Score(
        question,
        expected,
        first=any(found_in(results[:1], expected)),
        recalled=list(found_in(results, expected)),
        quoted=list(found_in([block], expected)),
        unwanted=list(found_in([block], unexpected)),
        tokens=count_tokens(block),
    )


def texts(value: Any, name: str) -> list[str]:
    return [
        parse_text(each, name) for each in ([value] if isinstance(value, str) else parse_list(value, name))
    ]


def found_in(sources: list[str], wanted: Iterable[str]) -> Iterator[str]:
    """Whatever the case, accents and spacing."""
    plain = [" ".join(fold(text).split()) for text in sources]
    return (text for text in wanted if any(" ".join(fold(text).split()) in source for source in plain))
