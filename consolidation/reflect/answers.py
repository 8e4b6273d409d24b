"""What an answer writer is asked, and what it returns."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from consolidation.models import Directive, MentalModel
from memory.api import Recalled, recall
from memory.inputs.scope import Scope
from memory.models import Bank

CITATION = re.compile(r"( ?)\[([mp]\d+(?:, ?[mp]\d+)*)\]")


@dataclass(frozen=True)
class Question:
    bank: Bank
    query: str
    scope: Scope
    max_tokens: int
    budget: str
    context: str = ""
    response_schema: dict[str, Any] | None = None
    exclude_mental_models: bool = False
    exclude_mental_model_ids: list[str] = field(default_factory=list)  # Slugs.
    apply_all_directives: bool = False
    as_page: bool = False  # For a mental model.
    as_of: datetime | None = None
    setting: str = ""  # Of the messages before the query.

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "user", "content": text} for text in (self.setting, self.query)]

    def recall(self, query: str | None = None, **options: Any) -> list[Recalled]:
        """Search inside the question's scope."""
        scope = self.scope
        options = {"types": scope.types, "budget": self.budget, "as_of": self.as_of, **options}
        tags = {"tags": scope.tags or None, "tags_match": scope.tags_match, "tag_groups": scope.tag_groups}
        asked = query if query and query != self.query else self.messages
        return recall(self.bank.pk, asked, **tags, **options).results  # type: ignore[arg-type]


@dataclass(frozen=True)
class BasedOn:
    """All that the writer was shown. An LLM cites `memories[0]` as [m1] and `mental_models[0]` as [p1]."""

    memories: list[Recalled] = field(default_factory=list)
    mental_models: list[MentalModel] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Step:
    """One retrieval on the way to an answer."""

    tool: str
    query: str
    found: int
    milliseconds: int = 0


@dataclass(frozen=True)
class Answer:
    text: str
    based_on: BasedOn
    extractive: bool = False  # Quoted from memories, with no LLM.
    structured_output: Any = None
    usage: Usage = field(default_factory=Usage)
    steps: list[Step] = field(default_factory=list)
    structured_output_error: str = ""  # Why there is no `structured_output` although a schema was given.
