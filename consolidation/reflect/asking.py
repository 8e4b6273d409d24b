"""Reflect: check the question, and hand it to the engine in use."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from consolidation.reflect.answers import Answer, Question
from consolidation.reflect.digest import write_digest
from memory.banks.configuration import get_bank
from memory.conf import conf
from memory.events.reads import one_read, record_read
from memory.inputs.scope import DEFAULT_TAG_MODE, Scope
from memory.inputs.values import parse_as_of, parse_choice, parse_count, parse_list, parse_text
from memory.recall.request import MAX_CHARACTERS, Asked, last_message
from memory.recall.search import BUDGETS


def reflect(
    bank_id: str,
    query: Asked,
    *,
    tags: Sequence[str] | None = None,
    tags_match: str = DEFAULT_TAG_MODE,
    tag_groups: Sequence[dict[str, Any]] | None = None,
    types: Sequence[str] | None = None,
    budget: str = "low",
    max_tokens: int = 4096,
    context: str | None = None,
    response_schema: dict[str, Any] | None = None,
    exclude_mental_models: bool = False,
    exclude_mental_model_ids: Sequence[str] | None = None,
    apply_all_directives: bool = False,
    as_of: datetime | date | str | None = None,
) -> Answer:
    """Answer a question from what the bank holds inside the given scope, or held at `as_of`."""
    excluded = parse_list(exclude_mental_model_ids, "exclude_mental_model_ids")
    message, setting = last_message(query)
    return answer(
        Question(
            query=parse_text(message, "The query", limit=MAX_CHARACTERS),
            setting=setting,
            scope=Scope.parse(tags, tags_match, tag_groups, types),
            max_tokens=parse_count(max_tokens, "max_tokens", least=1),
            budget=parse_choice(budget, "budget", BUDGETS),
            context=parse_text(context, "context", limit=10_000, required=False),
            response_schema=response_schema,
            exclude_mental_models=exclude_mental_models,
            exclude_mental_model_ids=[parse_text(str(slug), "A mental model id") for slug in excluded],
            apply_all_directives=apply_all_directives,
            as_of=parse_as_of(as_of),
            bank=get_bank(bank_id),
        )
    )


def answer(question: Question) -> Answer:
    with one_read():
        written = write(question)
    record_read(question.bank.pk, "reflect", [memory.id for memory in written.based_on.memories])
    return written


def write(question: Question) -> Answer:
    if not conf.uses_llm:
        return write_digest(question)
    from consolidation.reflect.reasoning import write_answer  # Without an LLM, pydantic stays unloaded.

    return write_answer(question)
